"""Write the guard for a typed condition."""

import builtins
from collections.abc import Iterable, Sequence
from dataclasses import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Kind
from slice_engine.contract.facts import Facts
from slice_engine.contract.python import literal_code, to_python
from slice_engine.contract.words import to_words
from slice_engine.guards.guard import Guard
from slice_engine.settings import Style
from slice_engine.source.function import Function
from slice_engine.source.imports import Namespace
from slice_engine.source.module import Module

_SEQUENCE = {Kind.SIZED, Kind.COLLECTION, Kind.SEQUENCE}
_IMPLIED = {
    Kind.INTEGER: {Kind.NUMBER},
    Kind.STRING: _SEQUENCE,
    Kind.BYTES: _SEQUENCE,
    Kind.LIST: _SEQUENCE,
    Kind.TUPLE: _SEQUENCE,
    Kind.SET: {Kind.SIZED, Kind.COLLECTION},
    Kind.MAPPING: {Kind.SIZED, Kind.COLLECTION},
}


def in_guard_order(conditions: Iterable[Condition]) -> list[Condition]:
    """Put type checks first, outer ones before inner, and drop the precautions they make idle."""
    ordered = sorted(conditions, key=_rank)
    return [_relying_on(ordered[:index], condition) for index, condition in enumerate(ordered)]


def write_guard(
    condition: Condition, facts: Facts, module: Module, function: Function, style: Style
) -> Guard:
    names = Namespace(module, function)
    words = to_words(condition)
    test = to_python(condition, facts, names)
    if isinstance(condition.predicate, c.Holds) and "math." in test:
        names("math.inf")
    message = literal_code(condition.message or words)
    exception = condition.exception and exception_in_scope(condition.exception, module)
    if not exception and style is Style.RAISE:
        exception = names("TypeError" if _is_about_types(condition.predicate) else "ValueError")
    if exception and exception != "AssertionError":
        refusal = to_python(condition, facts, names, negated=True)
        code = f"if {refusal}:\n    raise {exception}({message})"
    else:
        code = f"assert {test}, {message}"
    is_model_written = isinstance(condition.predicate, c.Holds)
    return Guard(words, test, code, tuple(names.imports), condition.is_type_check, is_model_written)


def exception_in_scope(name: str, module: Module) -> str | None:
    """Return how the module spells a documented exception, if it can."""
    last = name.rpartition(".")[2]
    if name.partition(".")[0] in module.bindings:
        return name
    builtin = getattr(builtins, last, None)
    is_builtin = isinstance(builtin, type) and issubclass(builtin, Exception)
    # The Unicode errors cannot be made from a message alone.
    return last if last in module.bindings or (is_builtin and "Unicode" not in last) else None


def _rank(condition: Condition) -> tuple[int, int]:
    if not _is_about_types(condition.predicate):
        return 1, 0
    return 0, sum(isinstance(part, c.Of) for part in c.walk(condition.predicate))


def _is_about_types(predicate: c.Predicate) -> bool:
    match predicate:
        case c.Of(predicate=inner) | c.Not(predicate=inner):
            return _is_about_types(inner)
        case c.Holds(expression):
            return expression.startswith(("isinstance(", "type(", "all(isinstance("))
    return isinstance(predicate, c.IsType)


def _relying_on(earlier: Sequence[Condition], condition: Condition) -> Condition:
    proven = {
        c.About(check.parameter, c.IsType((kind,)))
        for check in earlier
        if isinstance(check.predicate, c.IsType)
        and not check.when
        and (
            not check.unless
            or (check.parameter == condition.parameter and {*check.unless} <= {*condition.unless})
        )
        for kind in set.intersection(*({k} | _IMPLIED.get(k, set()) for k in check.predicate.kinds))
    }
    return replace(condition, only_for=tuple(p for p in condition.only_for if p not in proven))
