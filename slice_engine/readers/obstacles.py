"""Reasons not to write a guard that can be seen in the function's own definition."""

import ast
import re
from collections.abc import Iterator

from slice_engine.base.secrecy import shown
from slice_engine.contract.conditions import Condition, OneOf
from slice_engine.contract.obstacles import obstacle
from slice_engine.contract.ordering import is_about_types
from slice_engine.readers.annotations import CONTRACT_DECORATORS, ENFORCING_DECORATORS, VALIDATING
from slice_engine.readers.docstring.specification import Specification
from slice_engine.syntax.compiled import has_compiling_decorator
from slice_engine.syntax.constructor import Constructor
from slice_engine.syntax.conversions import changes_argument
from slice_engine.syntax.function import OPTION_DECORATORS, Function
from slice_engine.syntax.nodes import last_name, literal_value, parameter_nodes, walk

_HARMLESS_DECORATORS = frozenset(
    "lru_cache cache wraps retry timeout deprecated staticmethod classmethod setter".split()
)
_READ_DECORATORS = CONTRACT_DECORATORS | ENFORCING_DECORATORS | OPTION_DECORATORS
_OPERATOR = re.compile(
    r"__[ri]?(?:add|sub|mul|matmul|truediv|floordiv|mod|divmod|pow|[lr]shift|and|x?or|[lg][te])__"
)
_TAKE_ANYTHING = frozenset(
    f"__{name}__"
    for name in "eq ne contains exit aexit get instancecheck subclasscheck subclasshook".split()
)
_OWN_EXCEPTIONS = {
    "__getitem__": ("IndexError", "KeyError", "LookupError"),
    "__missing__": ("KeyError",),
    "__getattr__": ("AttributeError",),
    "__getattribute__": ("AttributeError",),
}


def converters(function: Function) -> Iterator[tuple[str, str]]:
    """Yield each parameter that may be changed or checked before the body sees it, and by what."""
    names = function.signature.names
    for parameter in function.signature.parameters:
        if parameter.is_converted:
            yield parameter.name, "the class"
    for decorator in function.node.decorator_list:
        name = last_name(decorator)
        for argument in parameter_nodes(function.node) if name in VALIDATING else ():
            if changes_argument(decorator, argument):
                yield argument.arg, f"@{name}"
        if name in _HARMLESS_DECORATORS | _READ_DECORATORS:
            continue
        if isinstance(decorator, ast.Call):
            # As in `@validate("n")` or `@open_file(0)`, it may name a parameter or give its index.
            marks = [node.value for node in walk(*decorator.args) if isinstance(node, ast.Constant)]
            marks += [keyword.arg for keyword in decorator.keywords]
            shift = bool(function.signature.receiver)
            for index, parameter_name in enumerate(names):
                if {parameter_name, index, index + shift}.intersection(marks):
                    yield parameter_name, f"@{name}"


def local_obstacle(condition: Condition, function: Function, spec: Specification) -> str | None:
    if has_compiling_decorator(function):
        return "a decorator compiles the function"
    if isinstance(function, Constructor) and function.obstacle:
        return function.obstacle
    for name, converter in converters(function):
        if name in condition.parameters:
            return f"{converter} may check or change the argument first"
    if function.signature.is_coercing and is_about_types(condition.predicate):
        return "the argument is converted to its annotated type first"
    wrappers = function.decorators - _HARMLESS_DECORATORS - CONTRACT_DECORATORS
    if wrappers and not function.uses(condition.parameter):
        return "the body never uses the argument, so a decorator may"
    return (
        _protocol(condition, function)
        or _hidden_exception(condition, function, spec)
        or _unlisted_choice(condition, function)
        or obstacle(condition, spec.facts)
    )


def _unlisted_choice(condition: Condition, function: Function) -> str | None:
    """Look for a dict in the body with most of the choices and some more: the list is incomplete."""
    if not isinstance(condition.predicate, OneOf):
        return None
    values = (choice.value for choice in condition.predicate.choices)
    listed = {value for value in values if isinstance(value, str)}
    for table in walk(*function.node.body) if len(listed) > 1 else ():
        if isinstance(table, ast.Dict):
            known = {key for key in map(literal_value, table.keys) if isinstance(key, str)}
            if 2 * len(known & listed) > len(listed) and (more := known - listed):
                extra = shown(min(more), condition.parameter, is_choice=True)
                return f"a table in the body also has {extra}"
    return None


def _protocol(condition: Condition, function: Function) -> str | None:
    name = function.name
    if not function.is_method:
        return None
    if name in _TAKE_ANYTHING:
        return f"{name} must answer for any argument"
    if _OPERATOR.fullmatch(name) and (
        is_about_types(condition.predicate) or "NotImplemented" in function.text
    ):
        return f"{name} must leave the other operand its turn, by returning NotImplemented"
    expected = _OWN_EXCEPTIONS.get(name)
    if expected and condition.exception not in expected:
        return f"Python relies on {name} to raise {expected[0]}"
    return None


def _hidden_exception(condition: Condition, function: Function, spec: Specification) -> str | None:
    """Look for an unread `Raises` entry on the parameter, whose exception a guard could pre-empt."""
    if condition.exception or not (spec.raises and function.uses(condition.parameter)):
        return None
    for entry in spec.raises:
        is_read = any(
            rule.span.overlaps(entry.span) or rule.exception == entry.name
            for rule in spec.conditions
        )
        if not is_read and condition.parameter in re.findall(r"\w+", entry.span.of(spec.text)):
            return f"a guard could take the place of the documented {entry.name}"
    return None
