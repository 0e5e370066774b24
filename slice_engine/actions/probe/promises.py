"""Judge a result by the promises. In doubt, a promise is kept."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from slice_engine.actions.probe.attempts import Attempt
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Predicate, Step
from slice_engine.contract.evaluate import Arguments, Truth, judge
from slice_engine.readers.docstring.specification import specify
from slice_engine.readers.promises.phrases import RESULT
from slice_engine.readers.promises.reading import Promises, read_promises
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import UNKNOWN, literal_value, parse_expression
from slice_engine.syntax.signature import Signature
from slice_engine.witnesses.calls import RECEIVER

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
    kept = (promise for promise in promises.conditions if promise not in misread)
    return replace(promises, conditions=tuple(kept))


def broken_in(attempt: Attempt, promises: Promises, signature: Signature) -> list[Condition]:
    """Return the promises that a call in the sandbox has broken."""
    call, length = attempt.call, attempt.length
    result = attempt.value if length is None else [None] * length
    if not attempt.has_returned or result is UNKNOWN:
        return []
    return [
        promise
        for promise in broken_by(result, call.arguments, promises, signature)
        if length is None or _is_about_length(promise.predicate)
        # Beside a guess, only a promise that ties the result to other arguments can be judged.
        if not call.guessed or (promise.parameters[1:] and call.guessed == [RECEIVER])
    ]


def broken_by(
    result: object, arguments: Arguments, promises: Promises, signature: Signature
) -> list[Condition]:
    is_flag = isinstance(result, bool)
    if any(result == value and is_flag == isinstance(value, bool) for value in promises.special):
        return []
    # An option may change what is returned, and say so only in its own entry.
    options = {
        own.name
        for own in signature.parameters
        if own.default and arguments.get(own.name, own.default_value) != own.default_value
    }
    return [
        promise
        for promise in promises.conditions
        if options <= set(promise.parameters)
        and _is_broken(promise, result, arguments)
        and all(
            judge(Condition(RESULT, premise, promise.span), arguments) is Truth.HOLDS
            for premise in _premises(promise, promises.conditions)
        )
    ]


def _is_broken(promise: Condition, result: object, arguments: Arguments) -> bool:
    kinds = set(map(type, c.walk(promise.predicate)))
    if isinstance(result, set | dict) and c.Has in kinds:
        return False  # These have no order to keep.
    if result is None:  # A path that forgets to return keeps no promise.
        return not (promise.when or promise.unless or c.IsNone in kinds)
    verdicts = (judge(promise, {**arguments, RESULT: own}) for own in (result, _rounded(result)))
    return all(verdict is Truth.BROKEN for verdict in verdicts)


def _rounded(value: object) -> object:
    """Return what the result is within rounding, and within a list, regardless of case."""
    if isinstance(value, list | tuple):
        return [item.lower() if isinstance(item, str) else _rounded(item) for item in value]
    return round(value, _DIGITS) if isinstance(value, float) else value


def _is_about_length(predicate: Predicate) -> bool:
    return isinstance(predicate, c.Of) and predicate.step is Step.LENGTH


def _premises(promise: Condition, others: Sequence[Condition]) -> Iterator[Predicate]:
    """Yield what the arguments must be for any result to keep the promise and the others."""
    yield from filter(None, map(_premise, c.walk(promise.predicate)))
    for other in others:
        match promise.predicate, other.predicate:
            case (c.Compare(">=", low), c.Compare("<=", high)) | (
                c.Compare("<=", high),
                c.Compare(">=", low),
            ):
                yield _compared(low, "<=", high)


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
