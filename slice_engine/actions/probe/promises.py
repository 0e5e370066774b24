"""Judge a result by the promises. In doubt, a promise is kept."""

import re
from collections.abc import Iterator
from dataclasses import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Predicate, Step
from slice_engine.contract.evaluate import Arguments, Truth, judge
from slice_engine.readers.docstring.specification import specify
from slice_engine.readers.promises.phrases import RESULT
from slice_engine.readers.promises.reading import Promises, read_promises
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import UNKNOWN, literal_value, parse_expression
from slice_engine.syntax.signature import Signature

_DIGITS = 9


def promises_of(function: Function) -> Promises:
    """A promise that the author's own example breaks must mean something else, and is left out."""
    promises, signature = read_promises(function), function.signature
    misread = {
        promise
        for example in (specify(function).examples if promises.conditions else ())
        if re.fullmatch(rf"(?:list\()?[\w.]*{signature.called_as}\(.*\)", example.snippet.source)
        and (result := literal_value(parse_expression(example.snippet.expected))) is not UNKNOWN
        for arguments in example.calls[:1]
        for promise in broken_by(result, arguments, promises, signature)
    }
    return replace(
        promises, conditions=tuple(it for it in promises.conditions if it not in misread)
    )


def broken_by(
    result: object, arguments: Arguments, promises: Promises, signature: Signature
) -> list[Condition]:
    if any(
        result == it and isinstance(result, bool) == isinstance(it, bool) for it in promises.special
    ):
        return []
    # An option may change what is returned, and say so only in its own entry.
    options = {
        it.name
        for it in signature.parameters
        if it.default is not None and arguments.get(it.name, it.default_value) != it.default_value
    }
    return [
        promise
        for promise in promises.conditions
        if options <= set(promise.parameters)
        and _is_broken(promise, result, arguments)
        and all(judge(it, arguments) is Truth.HOLDS for it in _premises(promise))
    ]


def _is_broken(promise: Condition, result: object, arguments: Arguments) -> bool:
    if isinstance(result, set | dict) and any(
        isinstance(p, c.Has) for p in c.walk(promise.predicate)
    ):
        return False  # These have no order to keep.
    if result is None:  # A path that forgets to return keeps no promise.
        return promise.when is None and not any(
            isinstance(p, c.IsNone) for p in c.walk(promise.predicate)
        )
    verdicts = (judge(promise, {**arguments, RESULT: it}) for it in (result, _rounded(result)))
    return all(verdict is Truth.BROKEN for verdict in verdicts)


def _rounded(value: object) -> object:
    """Return what the result is within rounding, and within a list, regardless of case."""
    if isinstance(value, list | tuple):
        return [it.lower() if isinstance(it, str) else _rounded(it) for it in value]
    return round(value, _DIGITS) if isinstance(value, float) else value


def _premises(promise: Condition) -> Iterator[Condition]:
    """Yield what the arguments must be for any result to keep the promise."""
    for part in c.walk(promise.predicate):
        if premise := _premise(part):
            yield Condition(RESULT, premise, promise.span)


def _premise(predicate: Predicate) -> Predicate | None:
    match predicate:
        case c.Between(low, high, excludes_low, excludes_high):
            return _compared(low, "<" if excludes_low or excludes_high else "<=", high)
        case c.Of(Step.LENGTH, c.Compare("==" | "<=" | "<" as operator, limit)):
            return _compared(c.Constant(0), "<" if operator == "<" else "<=", limit)
        case c.MemberOf(container):
            return c.About(container.name, c.NON_EMPTY)
        case c.MultipleOf(divisor):
            return _compared(c.Constant(0), "!=", divisor)
    return None


def _compared(left: c.Operand, operator: c.Operator, right: c.Operand) -> Predicate:
    return c.Of(c.Arithmetic((left,)), c.Compare(operator, right))
