"""Apply Python's own pure operations to known data, within limits of size and time."""

import ast
import datetime
import decimal
import fractions
import operator
import re
import warnings
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from msgspec.structs import replace

from slice_engine.interpreter.machine import Machine
from slice_engine.interpreter.values import (
    CONTENT,
    MOST_ITEMS,
    VIEWS,
    Abstract,
    Arguments,
    Container,
    Raised,
    Undecided,
    Value,
    in_order,
    is_plain,
    is_too_large,
)
from slice_engine.syntax.nodes import MUTATORS

LONGEST_TEXT = 5000
_LARGEST_COUNT = 10_000
_MOST_BITS = 512
_WIDE_FIELD = re.compile(r"[%:][^%{}]{0,6}(?:\d{5}|\*)|\{[^}]*\{")
_REPEAT = re.compile(r"[*+?{]")
CONSTANT_TYPES = frozenset(
    [type(None), type(...), type(NotImplemented), bool, int, float, complex, str, bytes, range, slice, frozenset,
     decimal.Decimal, fractions.Fraction, re.Pattern, re.Match, re.RegexFlag,
     datetime.date, datetime.time, datetime.datetime, datetime.timedelta]
)  # fmt: skip
_IMPURE_METHODS = frozenset("now today utcnow astimezone timestamp fromtimestamp strftime".split())
_COUNTING_METHODS = frozenset("center ljust rjust zfill expandtabs to_bytes".split())
_KEYED = (sorted, min, max)
_ANY_ARGUMENT = frozenset(
    "get append insert pop setdefault keys values items copy clear reverse".split()
)
OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.Pow: operator.pow,
    ast.LShift: operator.lshift, ast.RShift: operator.rshift, ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_, ast.BitXor: operator.xor, ast.MatMult: operator.matmul,
    ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Invert: operator.invert,
}  # fmt: skip


def fold(
    machine: Machine, function: Callable[..., Any], arguments: Arguments, refuses: bool = False
) -> Value:
    """Call a pure function, or raise `Undecided`. `refuses` makes its ValueError one to report."""
    if arguments.is_open:
        raise Undecided
    positional = [*map(_unwrapped, arguments.positional)]
    keywords = arguments.keywords
    if not any(keywords.get("key") is cheap for cheap in (None, str, float)) and function in _KEYED:
        raise Undecided
    try:
        return wrapped(machine, function(*positional, **keywords))
    except (Undecided, RecursionError, MemoryError):
        raise Undecided from None
    except Exception as error:
        # Python takes our own objects for the wrong type, where the real ones may be right.
        if not isinstance(error, LookupError) and not is_plain(arguments.values):
            raise Undecided from None
        if refuses and isinstance(error, ValueError | re.error):
            raised = Raised(machine.exception(error), None)
            raised.is_compiled = True
            raise raised from None
        return machine.fail(error)


def wrapped(machine: Machine, result: Any) -> Value:
    """Return what Python has made as a value of ours."""
    kind = type(result)
    if kind in CONSTANT_TYPES:
        is_long = kind in (str, bytes) and len(result) > LONGEST_TEXT
        if is_long or (kind is int and result.bit_length() > _MOST_BITS) or _is_huge(result):
            raise Undecided
        return result
    if kind in (list, dict, set):
        return machine.heap.container(kind, result)
    if isinstance(result, (Abstract, type, *VIEWS)) or (
        kind is tuple and len(result) <= MOST_ITEMS
    ):
        return result
    if isinstance(result, Iterator):
        return machine.heap.container(Iterator, list(islice(result, MOST_ITEMS + 1)))
    if callable(result):  # One of our own values, taken out of a container.
        return result
    raise Undecided


def calculate(machine: Machine, kind: type[ast.AST], *operands: Value) -> Value:
    """Apply a unary or a binary operator."""
    left, right = operands[0], operands[-1]
    if kind is ast.Mult:
        for items, count in ((left, right), (right, left)):
            is_run = type(items) in (str, bytes, tuple, Container) and type(count) is int
            if is_run and len(items) * count > LONGEST_TEXT:
                raise Undecided
    elif kind in (ast.Pow, ast.LShift) and not isinstance(right, Abstract | float):
        if not isinstance(right, int) or abs(right) > _MOST_BITS:
            raise Undecided
    elif kind is ast.Mod and type(left) in (str, bytes):
        check_format(left if type(left) is str else repr(left))
    elif kind is ast.BitOr and isinstance(left, type):
        raise Undecided
    return fold(machine, OPERATORS[kind], Arguments(operands))


def check_format(template: str) -> None:
    if _WIDE_FIELD.search(template):
        raise Undecided


def call_method(machine: Machine, receiver: Value, name: str, arguments: Arguments) -> Value:
    """Call a method of a constant or of a built-in container."""
    if name in _IMPURE_METHODS or name.startswith("_"):
        raise Undecided
    if name in _COUNTING_METHODS or type(receiver) in (decimal.Decimal, fractions.Fraction):
        check_counts(arguments)
    if name.startswith("format") and type(receiver) is str:
        check_format(receiver)
        if re.search(r"\{[^}]*[.\[]", receiver):  # The method would inspect our models of values.
            raise Undecided
    if type(receiver) is re.Pattern:
        check_search(receiver.pattern, *arguments.values)
    if name in ("replace", "join") and type(receiver) in (str, bytes):
        check_counts(Arguments((len(receiver) // 10 * sum(map(_size, arguments.values)),)))
    if type(receiver) is not Container:
        return fold(machine, getattr(receiver, name), _consumed(machine, arguments))
    if (name == "pop" and receiver.type is set) or (name == "sort" and "key" in arguments.keywords):
        raise Undecided
    is_mutator = name in MUTATORS
    content = receiver.content.copy() if is_mutator else receiver.content
    if name in _ANY_ARGUMENT and not arguments.is_open:
        # These methods keep or return an argument, so a container must keep its identity.
        method, given = getattr(content, name), arguments.positional
        result = (
            fold(machine, lambda: method(*given), Arguments()) if name != "get" else method(*given)
        )
    else:
        result = fold(machine, getattr(content, name), _consumed(machine, arguments))
    if is_mutator:
        replace_content(machine, receiver, content)
    return result


def replace_content(machine: Machine, container: Container, content: Any) -> None:
    machine.heap.write(container, CONTENT, content)
    if is_too_large(content):
        machine.heap.escape(container)


def items_of(machine: Machine, value: Value) -> list[Value]:
    """Return all that a loop over a value would get, or raise `Undecided`."""
    kind = type(value)
    if kind is Container and value.type is Iterator and value.is_known and value.born >= 0:
        items: list[Value] = value.entries[CONTENT]
        machine.heap.write(value, CONTENT, [])
        return items
    if kind in (Container, tuple, frozenset, str, bytes, range) or isinstance(value, VIEWS):
        items = list(islice(in_order(value), MOST_ITEMS + 1))
        if len(items) <= MOST_ITEMS:
            return items
    raise Undecided


def state_of(value: Value) -> object:
    """Return an object that stays the same for as long as a container is known to be unchanged."""
    return value.entries[CONTENT] if type(value) is Container and value.is_known else None


def over_items(machine: Machine, function: Callable[..., Any], arguments: Arguments) -> Value:
    """Call a function that reads through its arguments, such as `sorted`."""
    return fold(machine, function, _consumed(machine, arguments))


def check_counts(arguments: Arguments) -> None:
    """Give up where an argument could ask for a huge result, as in `"".zfill(10**9)`."""
    if any(type(value) is int and abs(value) > _LARGEST_COUNT for value in arguments.values):
        raise Undecided


def check_search(pattern: Value, *others: Value) -> None:
    """Give up where matching could take exponential or high polynomial time."""
    text = pattern.pattern if type(pattern) is re.Pattern else pattern
    if type(text) is not str or len(_REPEAT.findall(text)) > 4 or re.search(r"\)[*+{]", text):
        raise Undecided
    if text.count("|") > 8 or any(_size(other) > 60 for other in others):
        raise Undecided


def quietly(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*positional: Any, **keywords: Any) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Warnings about the user's code are not ours to show.
            return function(*positional, **keywords)

    return call


def _consumed(machine: Machine, arguments: Arguments) -> Arguments:
    def read(value: Value) -> Value:
        is_lazy = type(value) is Container and value.type in (Iterator, set)
        return items_of(machine, value) if is_lazy or type(value) in (range, frozenset) else value

    return replace(arguments, positional=tuple(map(read, arguments.positional)))


def _unwrapped(value: Value) -> Any:
    return value.content if type(value) is Container else value


def _size(value: Value) -> int:
    return len(value) if type(value) in (str, bytes, tuple, list, Container) else 0


def _is_huge(value: object) -> bool:
    if type(value) is decimal.Decimal:
        return value.is_finite() and abs(value.adjusted()) > _MOST_BITS
    return (
        type(value) is fractions.Fraction
        and value.denominator.bit_length() + value.numerator.bit_length() > _MOST_BITS
    )
