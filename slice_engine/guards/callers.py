"""Calls whose literal arguments break the callee's contract."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import literal_arguments, satisfies
from slice_engine.source.calls import CallSite
from slice_engine.source.function import Function
from slice_engine.source.module import Module
from slice_engine.source.project import modules_calling
from slice_engine.source.text import Span
from slice_engine.spec.specification import specify


class Violation(NamedTuple):
    module: Module
    call: Span
    condition: Condition


def violations(module: Module, function: Function) -> list[Violation]:
    """Return what the module's own calls break, leaving out calls that are meant to fail."""
    has_contract = specify(function).conditions
    return list(_broken(module, module.calls_to(function), function)) if has_contract else []


def violations_elsewhere(module: Module, function: Function) -> Iterator[Violation]:
    """Yield what calls in the project's other files break. They are matched by name alone."""
    name = function.signature.called_as
    for other in modules_calling(name, module.path) if module.path else ():
        if not any(namesake.signature.called_as == name for namesake in other.functions):
            yield from _broken(other, other.calls_named(name), function)


def _broken(module: Module, sites: Iterable[CallSite], function: Function) -> Iterator[Violation]:
    for site in sites:
        if not site.is_expected_to_fail and (bound := function.signature.bind(site.node)):
            arguments = literal_arguments(bound)
            for condition in specify(function).conditions:
                if satisfies(condition, arguments) is False:
                    yield Violation(module, site.span, condition)
