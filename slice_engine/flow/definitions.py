"""Describe a function as its callers see it."""

import ast
import re
from collections.abc import Callable

from slice_engine.flow.annotations import Load, annotated, is_self, yielded
from slice_engine.flow.outline import Definition, Slot, Wrapping
from slice_engine.flow.scope import statements_within
from slice_engine.flow.wrapping import wrapping_of
from slice_engine.syntax.function import OPTION_DECORATORS, Function
from slice_engine.syntax.nodes import defaults_of, dotted_name, last_name
from slice_engine.syntax.signature import Parameter, Passing
from slice_engine.syntax.terms import Term, without_variables

_ENTRY = re.compile(r"^\s*(?::param (?:\S+ )?)?(\w+(?:, \w+)*) ?[:(]", re.MULTILINE)


def describe(
    function: Function, term_of: Callable[[ast.AST], Term | None], load: Load
) -> Definition:
    """`load` reads names in the scope that holds the definition."""
    node, signature = function.node, function.signature
    defaults = {name: term_of(default) for name, default in defaults_of(node).items()}
    gathering = {it.passing: it.name for it in signature.parameters}
    slots = tuple(
        _slot(it, defaults.get(it.name), signature.is_coercing)
        for it in signature.parameters
        if it.passing in (Passing.POSITIONAL, Passing.KEYWORD_ONLY)
    )
    results = [it.value for it in statements_within(node.body) if isinstance(it, ast.Return)]
    may_wrap = any(isinstance(it, ast.Name | ast.Call) for it in results)
    has_options = not OPTION_DECORATORS.isdisjoint(function.decorators)
    return Definition(
        function.qualified_name,
        slots,
        has_receiver=signature.receiver is not None,
        decorators=tuple(without_variables(term_of(it)) for it in node.decorator_list),
        returns=annotated(node.returns, load),
        returns_receiver=is_self(node.returns) or _is_receiver(results, signature.receiver),
        yields=yielded(node.returns, load),
        is_async=isinstance(node, ast.AsyncFunctionDef),
        is_setter=any(map(is_accessor, node.decorator_list)),
        is_overload="overload" in function.decorators,
        variadic=gathering.get(Passing.VARIADIC),
        keywords=gathering.get(Passing.KEYWORDS),
        is_partial=signature.is_partial,
        is_generated=function.definition is not node,
        is_coercing=signature.is_coercing,
        has_options=has_options,
        # A click command's docstring lists its options, but a call passes it a command line.
        documents_parameters=bool(node.decorator_list and not has_options)
        and _are_listed(slots, function.docstring),
        wrapping=wrapping_of(node, bool(signature.receiver)) if may_wrap else Wrapping.UNKNOWN,
    )


def is_accessor(decorator: ast.expr) -> bool:
    return isinstance(decorator, ast.Attribute) and last_name(decorator) in ("setter", "deleter")


def _slot(parameter: Parameter, default: Term | None, is_coercing: bool) -> Slot:
    return Slot(
        parameter.name,
        is_positional=parameter.passing is Passing.POSITIONAL,
        keyword=None if parameter.is_positional_only else parameter.keyword,
        is_required=parameter.default is None,
        default=default,
        is_converted=parameter.is_converted,
        aliases=parameter.aliases,
        annotation=parameter.annotation if is_coercing else None,
    )


def _is_receiver(results: list[ast.expr | None], receiver: str | None) -> bool:
    return bool(results) and all(
        isinstance(it, ast.Name) and dotted_name(it) == receiver for it in results
    )


def _are_listed(slots: tuple[Slot, ...], docstring: str) -> bool:
    listed = {name for entry in _ENTRY.findall(docstring) for name in entry.split(", ")}
    return bool(slots) and all(
        it.name in listed for it in slots if it.is_required or it is slots[0]
    )
