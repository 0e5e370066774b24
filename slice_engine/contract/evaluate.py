"""Decide a condition for known argument values. None of the user's code runs."""

import ast
import functools
import math
import operator
import pkgutil
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from enum import Enum, auto
from numbers import Number
from typing import Any

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import Condition, Operand, Predicate, Step
from slice_engine.contract.domains import is_elementwise, is_for_numbers
from slice_engine.contract.kinds import CLASSES, Kind
from slice_engine.syntax.nodes import UNKNOWN, literal_value
from slice_engine.syntax.text import Span

Arguments = Mapping[str, object]

LONGEST_LITERAL = 2000

_MOST_BITS = 100_000
_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Pow: operator.pow,
    ast.Div: operator.truediv, ast.FloorDiv: operator.floordiv,
}  # fmt: skip
_BOUNDS = (c.Compare, c.Between, c.Not, c.AllOf, c.AnyOf)


class Truth(Enum):
    HOLDS = auto()
    BROKEN = auto()
    CRASHES = auto()
    UNKNOWN = auto()


class _Unknown(Exception):
    """The answer depends on something that is not known."""


def literal_arguments(bound: Mapping[str, ast.expr]) -> dict[str, object]:
    """Return the values of those arguments that are literals."""
    values = {name: literal_value(node) for name, node in bound.items()}
    return {name: value for name, value in values.items() if value is not UNKNOWN}


def holds(condition: Condition, arguments: Arguments) -> bool | None:
    """Return whether the arguments keep the condition, or None if that cannot be known.

    A test that crashes counts as broken, since its guard would stop the call.
    """
    truth = judge(condition, arguments)
    return None if truth is Truth.UNKNOWN else truth is Truth.HOLDS


def judge(condition: Condition, arguments: Arguments) -> Truth:
    whole = c.AnyOf((*condition.exemptions, condition.predicate))
    try:
        is_kept = _Evaluator(arguments, condition.arrays).of_argument(whole, condition.parameter)
    except (_Unknown, OverflowError, RecursionError):
        return Truth.UNKNOWN
    except Exception:
        return Truth.CRASHES
    return Truth.HOLDS if is_kept else Truth.BROKEN


def is_true_of(predicate: Predicate, value: object) -> bool | None:
    return holds(Condition("subject", predicate, Span(0, 0)), {"subject": value})


def value_of(operand: Operand, arguments: Arguments) -> object:
    """Return what an operand comes to, or UNKNOWN."""
    try:
        return _Evaluator(arguments, ()).value(operand)
    except Exception:
        return UNKNOWN


@dataclass
class _Evaluator:
    arguments: Arguments
    arrays: tuple[str, ...]

    def of_argument(self, predicate: Predicate, name: str) -> bool:
        return self._test(predicate, self.arguments.get(name, UNKNOWN), name in self.arrays)

    def _test(self, predicate: Predicate, value: Any, is_array: bool = False) -> bool:
        if self.arrays and is_for_numbers(predicate):
            limits = map(self.value, c.operands(predicate))
            if any(isinstance(limit, list | tuple) for limit in limits):
                raise _Unknown
            if is_array:
                return self._every(predicate, _known(value))
        match predicate:
            case c.Not(inner):
                return not self._test(inner, value, is_array)
            case c.About(parameter, inner):
                return self.of_argument(inner, parameter)
            case c.AllOf(parts) | c.AnyOf(parts):
                return self._joined(parts, value, is_array, isinstance(predicate, c.AnyOf))
            case c.Of(c.Arithmetic() as calculation, inner):
                return self._total(inner, self.value(calculation), is_array=False)
            case c.Of(Step() | int() | c.Axis() as step, inner):
                return self._part(step, inner, _known(value), is_array)
        return bool(self._simple(predicate, _known(value), is_array))

    def _joined(self, parts: Iterable[Predicate], value: Any, is_array: bool, is_or: bool) -> bool:
        is_open = False
        for part in parts:
            try:
                if self._test(part, value, is_array) == is_or:
                    return is_or
            except _Unknown:
                is_open = True
            except Exception:
                if not is_open:
                    raise  # After an unknown part, this one may never have been reached.
        if is_open:
            raise _Unknown
        return not is_or

    def _simple(self, predicate: Predicate, value: Any, is_array: bool) -> object:
        match predicate:
            case c.Affix() | c.Contains() if _mixes_bytes_with_text(predicate, value):
                raise _Unknown  # Where both are documented, the guard decodes the bytes.
            case c.Compare("==", c.Constant(bool(flag))):
                return bool(value) == flag
            case c.Compare(name, operand):
                return c.COMPARISONS[name](value, self.value(operand))
            case c.Between():
                return all(self._simple(end, value, is_array) for end in predicate.ends)
            case c.IsNone():
                return value is None
            case c.IsType(kinds):
                return any(_is_of(kind, value) for kind in kinds)
            case c.OneOf(choices):
                # A named constant has no known value, so it matters only if no literal matches.
                listed = [choice.value for choice in choices]
                return value in listed or value in map(self.value, choices)
            case c.MemberOf(container):
                return value in self.value(container)
            case c.Contains(member):
                return self.value(member) in (_elements(value) if is_array else value)
            case c.MultipleOf(divisor):
                return _is_multiple(value, self.value(divisor))
            case c.Affix(side, choices):
                return getattr(value, f"{side}swith")(tuple(map(self.value, choices)))
            case c.HasShape():
                return self._has_shape(predicate, _shape_of(value))
            case c.SameShape(other):
                return _shape_of(value) == _shape_of(self.value(other))
            case c.HasColumns(names) if isinstance(value, dict):
                return all(name in value for name in names)
            case c.Has(quality) if quality.is_pure:
                if is_array and len(_shape_of(value)) != (2 if predicate == q.SQUARE else 1):
                    raise _Unknown
                return _compiled(quality.code)(value)
        # A user's pattern can take exponential time, a model's expression is unbounded, and
        # the rest name objects or files that only the running program has.
        raise _Unknown

    def _part(
        self, step: Step | int | c.Axis, inner: Predicate, value: Any, is_array: bool
    ) -> bool:
        match step:
            case c.Axis(index):
                return self._test(inner, _shape_of(value)[index])
            case int():
                return len(value) > max(step, ~step) and self._test(inner, value[step])
            case Step.LENGTH:
                return self._test(inner, len(value))
            case Step.NDIM:
                return self._test(inner, len(_shape_of(value)))
            case Step.SUM:
                values = value.values() if isinstance(value, Mapping) else value
                numbers = _elements(values) if is_array else (n for n in values if n is not None)
                return self._total(inner, sum(numbers), is_array)
            case Step.EACH | Step.SOME if is_array and is_elementwise(inner):
                is_each = step is Step.EACH
                return self._every(inner if is_each else c.Not(inner), value) == is_each
            case Step.SOME:
                return any(self._test(inner, item) for item in value)
            case Step.ROWS | Step.COLUMNS if is_array and len(_shape_of(value)) != 2:
                raise _Unknown
            case Step.COLUMNS:
                value = zip(*value, strict=False)
            case Step.VALUES:
                value = value.values()
        is_table = is_array and step in (Step.ROWS, Step.COLUMNS)
        return all(self._test(inner, item, is_table) for item in value)

    def _every(self, predicate: Predicate, array: object) -> bool:
        """In an array, NaN is a missing value and an integer may be stored as a float."""
        while isinstance(predicate, c.Of):
            predicate = predicate.predicate
        if predicate == c.IsType((Kind.INTEGER,)):
            predicate = c.MultipleOf(c.Constant(1))
        plain = _Evaluator(self.arguments, ())
        is_bound = all(isinstance(part, _BOUNDS) for part in c.walk(predicate))
        return all((is_bound and x != x) or plain._test(predicate, x) for x in _elements(array))

    def _total(self, inner: Predicate, total: Any, is_array: bool) -> bool:
        if not (isinstance(inner, c.Compare) and inner.operator == "=="):
            return self._test(inner, total)
        tolerance = 1e-5 if is_array else 1e-6
        return math.isclose(total, self.value(inner.operand), rel_tol=tolerance, abs_tol=1e-6)

    def _has_shape(self, wanted: c.HasShape, shape: tuple[int, ...]) -> bool:
        def expected(size: Operand | str) -> object:
            return shape[wanted.first_axis(size)] if isinstance(size, str) else self.value(size)

        sizes = ((axis, size) for axis, size in wanted.axes.items() if not isinstance(size, c.Free))
        has_rank = self._test(wanted.rank, len(shape))
        return has_rank and all(shape[axis] == expected(size) for axis, size in sizes)

    def value(self, operand: Operand) -> Any:
        match operand:
            case c.Constant(value):
                return _known(value)
            case c.Arithmetic(parts):
                terms = [part if isinstance(part, str) else self.value(part) for part in parts]
                # Python's parser settles the precedence. Each operand is written as its index.
                code = (part if isinstance(part, str) else str(i) for i, part in enumerate(parts))
                return _calculated(ast.parse(" ".join(code), mode="eval").body, terms)
        value = _known(self.arguments.get(operand.name, UNKNOWN))
        if isinstance(operand, c.SizeOf):
            return _shape_of(value)[operand.axis]
        return len(value) if isinstance(operand, c.LengthOf) else value


def _known(value: object) -> Any:
    is_large = isinstance(value, list | tuple) and len(value) > LONGEST_LITERAL
    if value is UNKNOWN or is_large or isinstance(value, c.Named):
        raise _Unknown
    return value


def _calculated(node: ast.expr, terms: Sequence[object]) -> Any:
    match node:
        case ast.Constant(int(index)):
            return terms[index]
        case ast.BinOp(first, sign, second) if type(sign) in _ARITHMETIC:
            left, right = _calculated(first, terms), _calculated(second, terms)
            if isinstance(sign, ast.Mult) and any(isinstance(x, Sized) for x in (left, right)):
                raise TypeError("`*` would repeat a sequence")
            if isinstance(sign, ast.Pow) and abs(right) * math.log2(abs(left) + 2) > _MOST_BITS:
                raise OverflowError("the result is too large to work out")
            return _ARITHMETIC[type(sign)](left, right)
    raise _Unknown


def _mixes_bytes_with_text(predicate: Predicate, value: object) -> bool:
    has_text = any(isinstance(constant.value, str) for constant in c.constants(predicate))
    return has_text and isinstance(value, bytes)


def _is_of(kind: Kind, value: object) -> bool:
    match kind:
        case Kind.BOOLEAN:
            return value in (True, False)
        case Kind.CALLABLE:
            return callable(value)
        case Kind.ARRAY:
            if isinstance(value, list | tuple):
                raise _Unknown  # It may stand for an array, or be one of the other documented types.
            return False
    return isinstance(value, CLASSES[kind])


def _is_multiple(value: Any, divisor: Any) -> bool:
    if not isinstance(value, Number):
        raise TypeError("`%` would format a string")
    if divisor and isinstance(divisor, float):
        ratio = float(value) / divisor  # type: ignore[arg-type]
        return math.isclose(ratio, round(ratio), abs_tol=1e-9)
    return bool(divisor != 0 and value % divisor == 0)


def _elements(array: object) -> Iterator[Any]:
    if isinstance(array, list | tuple):
        for item in array:
            yield from _elements(item)
    elif isinstance(array, set | frozenset | dict):
        raise _Unknown
    else:
        yield array


def _shape_of(array: object) -> tuple[int, ...]:
    if not isinstance(array, list | tuple):
        return ()
    inner = {_shape_of(item) for item in array} or {()}
    if len(inner) > 1:
        raise _Unknown
    return (len(array), *inner.pop())


@functools.cache
def _compiled(template: str) -> Callable[[object], object]:
    """Return the function for the code of one of our own qualities."""
    scope: dict[str, object] = {"__builtins__": {}}

    def bound(match: re.Match[str]) -> str:
        module, _, name = match[1].rpartition(".")
        scope[name] = pkgutil.resolve_name(f"{module or 'builtins'}:{name}")
        return name

    code = q.GLOBAL.sub(bound, template).replace("@", "subject")
    function: Callable[[object], object] = eval(f"lambda subject: {code}", scope)
    return function
