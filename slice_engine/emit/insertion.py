"""The change that puts guards into a function, with the imports that they need."""

from collections.abc import Sequence

from slice_engine.emit.formatting import formatted
from slice_engine.emit.guard import Guard
from slice_engine.emit.linting import linted
from slice_engine.syntax.change import Change
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.placement import LayOut, with_guards


def insert_guards(
    guards: Sequence[Guard], module: Module, function: Function, after: int = 0
) -> Change:
    """They go after that many statements, as the project's formatter and linter want them."""

    def lay_out(code: str, within: Function) -> str:
        return formatted(code, module, within)

    change = placing([guard.code for guard in guards], guards, module, function, lay_out, after)
    return linted(change, module) if guards else change


def placing(
    statements: Sequence[str],
    guards: Sequence[Guard],
    module: Module,
    function: Function,
    lay_out: LayOut = lambda code, _: code,
    after: int = 0,
) -> Change:
    """Put statements that use the guards' tests where the guards belong."""
    placed = with_guards(module, function, statements, lay_out, after)
    imports = [*(item for guard in guards for item in guard.imports), *placed.imports]
    return Change.of(module, function, placed.text, dict.fromkeys(imports))
