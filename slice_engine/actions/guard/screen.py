"""Screening: try each guard by itself on the inputs of the examples that expect a result."""

from collections.abc import Sequence

from slice_engine.base.settings import Settings
from slice_engine.base.wording import one_line
from slice_engine.contract.conditions import Condition
from slice_engine.contract.ordering import in_guard_order
from slice_engine.emit.formatting import formatted
from slice_engine.emit.guard import Dropped, Guard
from slice_engine.emit.write import write_guard
from slice_engine.readers.docstring.specification import Specification
from slice_engine.runtime.sandbox.child import SCREEN
from slice_engine.runtime.sandbox.run import run_snippets
from slice_engine.syntax.change import Change
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.placement import Placed, with_guards


def screened_guards(
    conditions: Sequence[Condition],
    spec: Specification,
    module: Module,
    function: Function,
    settings: Settings,
    *,
    may_run: bool,
) -> tuple[list[Guard], list[Dropped]]:
    """Return the guards that stop no example, in order, and the others with the reason."""
    remaining = list(dict.fromkeys(conditions))
    dropped: list[Dropped] = []
    while True:
        pairs = in_guard_order(remaining)
        guards = [write_guard(it, spec.facts, module, function, settings.style) for it in pairs]
        faults = _faults(guards, spec, module, function, settings) if may_run and guards else {}
        # Later guards were written relying on the type checks, so without one they are redone.
        of_types = {index: why for index, why in faults.items() if pairs[index].is_type_check}
        dropped += [
            Dropped(guards[index].words, why) for index, why in (of_types or faults).items()
        ]
        if not of_types:
            return [guard for index, guard in enumerate(guards) if index not in faults], dropped
        remaining = _without(remaining, [pairs[index] for index in of_types])


def insert_guards(
    guards: Sequence[Guard], module: Module, function: Function, after: int = 0
) -> Change:
    def lay_out(code: str, within: Function) -> str:
        return formatted(code, module, within)

    placed = with_guards(module, function, [guard.code for guard in guards], lay_out, after)
    return _insertion(guards, module, function, placed)


def _insertion(
    guards: Sequence[Guard], module: Module, function: Function, placed: Placed
) -> Change:
    imports = [*(item for guard in guards for item in guard.imports), *placed.imports]
    return Change.of(module, function, placed.text, dict.fromkeys(imports))


def _without(conditions: list[Condition], unwanted: list[Condition]) -> list[Condition]:
    keys = {condition.rule for condition in unwanted}
    return [it for it in conditions if it.rule not in keys]


def _faults(
    guards: list[Guard], spec: Specification, module: Module, function: Function, settings: Settings
) -> dict[int, str]:
    examples = [example for example in spec.examples if not example.expects_exception]
    if not examples:
        return {}
    hook = f"{SCREEN}({', '.join(f'lambda: ({guard.test})' for guard in guards)})"
    placed = with_guards(module, function, [hook], lambda code, _: code)
    watched = _insertion(guards, module, function, placed).applied(module)
    outcomes = run_snippets(
        *watched, [example.snippet for example in examples], settings, give_up=True
    )
    faults: dict[int, str] = {}
    for example, outcome in zip(examples, outcomes, strict=True):
        # An example that catches an exception passes bad input on purpose.
        if not example.snippet.source.startswith(("try:", "with ")):
            for index, how in outcome.refusals:
                faults.setdefault(
                    index, f"it {how} the example {one_line(example.snippet.source, 60)}"
                )
    return dict(sorted(faults.items()))
