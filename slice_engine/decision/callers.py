"""Calls whose arguments break the callee's contract."""

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import Arguments, holds, literal_arguments
from slice_engine.decision.likely_calls import likely_arguments
from slice_engine.readers.code.project import modules_calling
from slice_engine.readers.docstring.specification import specify
from slice_engine.syntax.blocks import Block
from slice_engine.syntax.calls import CallSite, calls_from
from slice_engine.syntax.function import Function
from slice_engine.syntax.imports import imports_in
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import first_name
from slice_engine.syntax.text import Span


class Violation(NamedTuple):
    module: Module
    call: Span
    callee: Function
    condition: Condition


def violations(module: Module, block: Block) -> Iterator[Violation]:
    """Yield what a block's calls surely break, leaving out calls that are meant to fail."""
    for name in block.code.called_names & module.functions_by_name.keys():
        if any(map(has_conditions, module.functions_by_name[name])):
            for site in calls_from(block, name):
                callee = module.callee(site.node, module.innermost(site.span.start))
                if callee and has_conditions(callee):
                    yield from _broken(
                        module, [site], callee, lambda *it: [literal_arguments(it[2])]
                    )


def has_conditions(function: Function) -> bool:
    return bool(function.docstring and specify(function).conditions)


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
                if any(holds(condition, arguments) is False for arguments in calls):
                    yield Violation(module, site.span, function, condition)
