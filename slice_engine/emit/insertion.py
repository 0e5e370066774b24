"""The change that puts guards into a function, with the imports that they need."""

from collections.abc import Sequence
from dataclasses import replace

from slice_engine.base.errors import SliceError
from slice_engine.emit.decorators import own_contracts
from slice_engine.emit.formatting import formatted, formatted_decorators
from slice_engine.emit.guard import Guard
from slice_engine.emit.linting import linted
from slice_engine.syntax.change import Change
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import FunctionKey, Module
from slice_engine.syntax.placement import LayOut, with_guards


def insert_guards(
    guards: Sequence[Guard], module: Module, function: Function, after: int = 0
) -> Change:
    """Put the guards below the first `after` statements, formatted and linted as the project is."""

    def lay_out(code: str, within: Function) -> str:
        return formatted(code, module, within)

    statements = [guard.code for guard in guards if not guard.decorator]
    change = _insert(statements, guards, module, function, lay_out, after)
    if decorating := [guard for guard in guards if guard.decorator]:
        change = _with_decorators(change, decorating, module, function)
    return linted(change, module) if guards else change


def with_stand_ins(
    statements: Sequence[str],
    guards: Sequence[Guard],
    module: Module,
    key: FunctionKey,
    after: int = 0,
) -> Module | None:
    """Return a copy of the module for a trial run, with other statements where the guards would go.

    Return None if the function cannot be changed. Inserting its real guards will report why.
    """
    try:
        change = _insert(statements, guards, module, module.keyed(key), lambda code, _: code, after)
        return change.applied(module)[0]
    except (SliceError, RecursionError):
        return None


def _with_decorators(
    change: Change, guards: Sequence[Guard], module: Module, function: Function
) -> Change:
    """The lowest decorator is checked first, so ours go in reverse, above those that are there."""
    if present := own_contracts(module, function):
        below = module.text.rindex("@", 0, function.span_of(present[0]).start)
    else:
        below = function.span_of(function.node).start
    offset = max(module.lines.around(below).start - function.span.start, 0)
    lines = formatted_decorators((guard.decorator for guard in reversed(guards)), module, function)
    imports = [*change.imports, *(item for guard in guards for item in guard.decorator_imports)]
    text = change.after[:offset] + lines + change.after[offset:]
    return replace(change, after=text, imports=tuple(dict.fromkeys(imports)))


def _insert(
    statements: Sequence[str],
    guards: Sequence[Guard],
    module: Module,
    function: Function,
    lay_out: LayOut,
    after: int,
) -> Change:
    placed = with_guards(module, function, statements, lay_out, after)
    imports = [*(item for guard in guards for item in guard.imports), *placed.imports]
    return Change.of(module, function, placed.text, dict.fromkeys(imports))
