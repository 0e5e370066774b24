"""Calls within a module whose literal arguments break the callee's contract."""

from typing import NamedTuple

from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import literal_arguments, satisfies
from slice_engine.source.function import Function
from slice_engine.source.module import Module
from slice_engine.source.text import Span
from slice_engine.spec.specification import specify


class Violation(NamedTuple):
    call: Span
    condition: Condition


def violations(module: Module, function: Function) -> list[Violation]:
    """Return the conditions that each call breaks, leaving out calls that are meant to fail."""
    conditions = specify(function).conditions
    found = []
    for site in module.calls_to(function) if conditions else ():
        if not site.is_expected_to_fail and (bound := function.signature.bind(site.node)):
            arguments = literal_arguments(bound)
            found += [
                Violation(site.span, it) for it in conditions if satisfies(it, arguments) is False
            ]
    return found
