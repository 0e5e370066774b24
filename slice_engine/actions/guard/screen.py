"""Screening: try each guard by itself on the inputs of the examples that expect a result."""

from collections.abc import Sequence

from slice_engine.base.settings import Settings
from slice_engine.base.wording import one_line
from slice_engine.contract.conditions import Condition
from slice_engine.contract.fragments import UnwritableError
from slice_engine.contract.ordering import in_guard_order
from slice_engine.contract.words import to_words
from slice_engine.emit.conventions import conventions_for
from slice_engine.emit.formatting import formatted
from slice_engine.emit.guard import Dropped, Guard
from slice_engine.emit.linting import linted
from slice_engine.emit.write import GuardWriter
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
    if not conditions:
        return [], []
    writer = GuardWriter(spec.facts, module, function, conventions_for(module.path, settings))
    remaining = list(dict.fromkeys(map(writer.in_place, conditions)))
    dropped: list[Dropped] = []
    while True:
        guards, faults = _written(in_guard_order(remaining), writer)
        if may_run and guards and not faults:
            tripped = _faults(guards, spec, module, function, settings)
            faults = {guards[index].condition: why for index, why in tripped.items()}
            # Later guards were written relying on the type checks, so without one they are redone.
            of_types = {it: why for it, why in faults.items() if it.is_type_check}
            if not of_types:
                dropped += [Dropped(to_words(it), why) for it, why in faults.items()]
                return [guard for guard in guards if guard.condition not in faults], dropped
            faults = of_types
        if not faults:
            return guards, dropped
        dropped += [Dropped(to_words(it), why) for it, why in faults.items()]
        remaining = _without(remaining, list(faults))


def _written(
    conditions: Sequence[Condition], writer: GuardWriter
) -> tuple[list[Guard], dict[Condition, str]]:
    guards, reasons = [], {}
    for condition in conditions:
        try:
            guards.append(writer.write(condition))
        except UnwritableError as error:
            reasons[condition] = str(error)
    return guards, reasons


def insert_guards(
    guards: Sequence[Guard], module: Module, function: Function, after: int = 0
) -> Change:
    def lay_out(code: str, within: Function) -> str:
        return formatted(code, module, within)

    placed = with_guards(module, function, [guard.code for guard in guards], lay_out, after)
    change = _insertion(guards, module, function, placed)
    return linted(change, module) if guards else change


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
