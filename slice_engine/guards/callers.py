"""Calls whose arguments break the callee's contract."""

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import Arguments, literal_arguments, satisfies
from slice_engine.guards.likely_calls import likely_arguments
from slice_engine.source.calls import CallSite
from slice_engine.source.function import Function
from slice_engine.source.imports import imports_in
from slice_engine.source.module import Module
from slice_engine.source.project import modules_calling
from slice_engine.source.syntax import first_name
from slice_engine.source.text import Span
from slice_engine.spec.specification import specify


class Violation(NamedTuple):
    module: Module
    call: Span
    condition: Condition


def violations(module: Module, function: Function) -> list[Violation]:
    """Return what the module's own calls break, leaving out calls that are meant to fail."""
    sites = module.calls_to(function) if specify(function).conditions else ()
    return list(_broken(module, sites, function, lambda _, __, it: [literal_arguments(it)]))


def possible_violations(module: Module, function: Function) -> Iterator[Violation]:
    """Yield what any call in the project may break. Imports are not traced."""
    yield from _broken(module, module.calls_to(function), function, likely_arguments)
    name = function.signature.called_as
    for other in (
        modules_calling(name, function.signature.owner, module.path) if module.path else ()
    ):
        if not any(name in namesake.qualified_name.split(".") for namesake in other.functions):
            sites = (site for site in other.calls_named(name) if _may_reach(site, other, function))
            yield from _broken(other, sites, function, likely_arguments)


def _may_reach(site: CallSite, caller: Module, function: Function) -> bool:
    statements = caller.bindings.get(first_name(site.node)) or caller.bindings.get("*", [])
    return function.is_method or any(map(imports_in, statements))


def _broken(
    module: Module,
    sites: Iterable[CallSite],
    function: Function,
    arguments_of: Callable[[Module, CallSite, Mapping[str, ast.expr]], Iterable[Arguments]],
) -> Iterator[Violation]:
    for site in sites:
        if not site.is_expected_to_fail and (bound := function.signature.bind(site.node)):
            calls = list(arguments_of(module, site, bound))
            for condition in specify(function).conditions:
                if any(satisfies(condition, arguments) is False for arguments in calls):
                    yield Violation(module, site.span, condition)
