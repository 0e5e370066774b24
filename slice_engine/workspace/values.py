"""Work out a term's value, within fixed limits and without running any of the user's code."""

import math
import operator
from collections.abc import Callable, Sized
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

from slice_engine.syntax import terms as t
from slice_engine.syntax.nodes import UNKNOWN, literal_value, parse_expression
from slice_engine.syntax.terms import Term
from slice_engine.workspace import known
from slice_engine.workspace.file import File
from slice_engine.workspace.meanings import Expression, Known
from slice_engine.workspace.resolver import Resolver

_LONGEST = 10_000
"""In items, or in the bits of a number."""
_MOST_STEPS = 2_000
_WORDS = {"None": None, "True": True, "False": False, "inf": math.inf, "-inf": -math.inf}


class _NotKnownError(Exception):
    pass


class Evaluation:
    """Values that are asked for together, and what they rest on."""

    def __init__(self, resolver: Resolver) -> None:
        self.via: set[tuple[File, str]] = set()
        """The names that other code could have set, each with the file that gave the value."""
        self._resolver = resolver
        self._steps = 0

    def value(self, file: File, term: Term | None) -> object:
        self._steps = 0
        try:
            return self._of(file, term)
        except (
            _NotKnownError,
            ArithmeticError,
            LookupError,
            TypeError,
            ValueError,
            RecursionError,
        ):
            return UNKNOWN

    def _of(self, file: File, term: Term | None) -> Any:
        self._steps += 1
        match term:
            case _ if self._steps > _MOST_STEPS:
                raise _NotKnownError
            case t.Literal(code):
                return _literal(code)
            case t.Operation(name, operands):
                return self._operate(file, name, operands)
            case t.Variable(value=value, is_fresh=is_fresh):
                return self._shared(self._of(file, value), is_fresh)
            case t.Declared(value):
                return self._of(file, value)
            case t.Result(t.Attribute(name=name)) if name not in _MAKERS_NAMES:
                pass  # Looking it up could mean reading a library.
            case t.Result(callee, arguments) if arguments is not None:
                maker = self._resolver.meaning(file, callee)
                if isinstance(maker, Known):
                    return _MAKERS[maker.name](*(self._of(file, it) for it in arguments))
            case t.Global() | t.Attribute() | t.Imported():
                return self._named(file, term)
        raise _NotKnownError

    def _named(self, file: File, term: Term) -> object:
        match self._resolver.meaning(file, term):
            case Expression(origin, inner, via):
                self.via.update((origin, name) for name in via)
                return self._shared(self._of(origin, inner), is_fresh=False)
            case Known(name) if name in known.CONSTANTS:
                return getattr(math, name.removeprefix("math."))
        raise _NotKnownError

    def _shared(self, value: object, is_fresh: bool) -> object:
        if not is_fresh and _is_mutable(value) and not value:  # It is there to be filled.
            raise _NotKnownError
        return value

    def _operate(self, file: File, name: str, operands: tuple[Term, ...]) -> object:
        if name in ("And", "Or"):
            return self._logic(file, operands, deciding=name == "Or")
        if name == "IfExp":
            return self._of(file, operands[1 if self._of(file, operands[0]) else 2])
        values = [self._of(file, it) for it in operands]
        if name in ("Is", "IsNot") and not any(it is None or type(it) is bool for it in values):
            raise _NotKnownError
        if name in _GROWING and _size(name, *values) > _LONGEST:
            raise _NotKnownError
        return _OPERATORS[name](*values)

    def _logic(self, file: File, operands: tuple[Term, ...], deciding: bool) -> object:
        for operand in operands[:-1]:
            if bool(value := self._of(file, operand)) == deciding:
                return value
        return self._of(file, operands[-1])


def _literal(code: str) -> object:
    if code in _WORDS:
        return _WORDS[code]
    value = int(code) if code.isdecimal() else literal_value(parse_expression(code))
    if value is UNKNOWN or value is ...:
        raise _NotKnownError
    return value


def _is_mutable(value: object) -> bool:
    if isinstance(value, tuple):
        return any(map(_is_mutable, value))
    return isinstance(value, list | dict | set)


def _size(name: str, left: Any, right: Any) -> float:
    """Say roughly how large a result will be."""
    sizes = [len(it) for it in (left, right) if isinstance(it, Sized)]
    if name == "Mod":
        return math.inf if sizes else 0  # Formatting can ask for any width.
    if name in ("Pow", "LShift"):
        return float(abs(right) * math.log2(abs(left) + 2))
    if name == "Mult" and len(sizes) == 1:
        return float(sizes[0] * (right if isinstance(left, Sized) else left))
    return sum(sizes) or sum(it.bit_length() for it in (left, right) if isinstance(it, int))


def _exact(kind: Callable[..., object]) -> Callable[..., object]:
    """An exponent such as 1e999999999 is cheap to write, and very dear to calculate with."""

    def make(*arguments: Any) -> object:
        if any(
            isinstance(it, str) and "/" not in it and abs(Decimal(it).adjusted()) > 400
            for it in arguments
        ):
            raise _NotKnownError
        return kind(*arguments)

    return make


def _short(kind: Callable[[Any], object]) -> Callable[[Any], object]:
    def make(items: Sized) -> object:
        if len(items) > _LONGEST:
            raise _NotKnownError
        return kind(items)

    return make


_GROWING = frozenset({"Add", "Mult", "Pow", "LShift", "Mod"})
_OPERATORS: dict[str, Callable[..., Any]] = {
    "Add": operator.add, "Sub": operator.sub, "Mult": operator.mul, "Div": operator.truediv,
    "FloorDiv": operator.floordiv, "Mod": operator.mod, "Pow": operator.pow,
    "LShift": operator.lshift, "RShift": operator.rshift, "BitOr": operator.or_,
    "BitAnd": operator.and_, "USub": operator.neg, "UAdd": operator.pos, "Not": operator.not_,
    "Lt": operator.lt, "LtE": operator.le, "Gt": operator.gt, "GtE": operator.ge,
    "Eq": operator.eq, "NotEq": operator.ne, "Is": operator.is_, "IsNot": operator.is_not,
    "In": lambda item, items: item in _short(lambda it: it)(items),  # type: ignore[operator]
    "NotIn": lambda item, items: not _OPERATORS["In"](item, items),
    "Subscript": operator.getitem,
    "Unpack": lambda items, index: (items if type(items) in (tuple, list, str) else None)[index],  # type: ignore[index]
    "Tuple": lambda *items: items,
    "List": lambda *items: list(items),
    "Set": lambda *items: set(items),
    "Dict": lambda *parts: dict(zip(parts[::2], parts[1::2], strict=True)),
}  # fmt: skip
_MAKERS: dict[str, Callable[..., object]] = {
    "decimal.Decimal": _exact(Decimal),
    "fractions.Fraction": _exact(Fraction),
    "datetime.timedelta": timedelta,
    "builtins.range": range,
    "builtins.len": len,
    "builtins.abs": abs,
    "builtins.float": float,
    "builtins.int": int,
    "builtins.tuple": _short(tuple),
    "builtins.list": _short(list),
    "builtins.set": _short(set),
    "builtins.frozenset": _short(frozenset),
}
_MAKERS_NAMES = frozenset(name.rpartition(".")[2] for name in _MAKERS)
