"""An expression of the user's code in terms of the arguments, as plain data.

A check is kept in this form until it is judged, because its limits may be constants of another
file, or the arguments of whoever calls the helper that holds it.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any, Final, TypeAlias

from msgspec import Struct

from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.syntax.terms import Term


class _Formula(Struct, frozen=True, tag=True, array_like=True):
    pass


class Passed(_Formula, frozen=True):
    """An argument as it was passed, or what `self.name` held on entry."""

    name: str


class Fixed(_Formula, frozen=True):
    value: bool | int | float | str | None


class Mention(_Formula, frozen=True):
    """A name from outside the function: a constant, a class or a function."""

    term: Term
    spelling: str


class Apply(_Formula, frozen=True):
    operator: str
    """A class of `ast` such as Lt or Tuple, a function such as len, or one of the markers below."""
    operands: "tuple[Formula, ...]"


class Opaque(_Formula, frozen=True):
    """Something that we cannot read, with the arguments that it depends on."""

    parameters: tuple[str, ...] = ()
    is_about_type: bool = False


Formula: TypeAlias = Passed | Fixed | Mention | Apply | Opaque

LOOP: Final = "for"
"""In a path: what follows is tested for each item of the operand."""
ITEM: Final = "item"
PAST: Final = "past"
"""In a path: the test that keeps control from leaving earlier."""
SOME: Final = "some"
"""Whether the second operand is true of any item of the first."""
CASED: Final = "cased"
"""A string in upper or in lower case."""
KEYWORD: Final = "keyword"
"""Among the operands of a call: a name and its value."""
VALUES: Final = "Values"
"""A dictionary of which only the values are kept."""

TRUE: Final = Fixed(True)
FALSE: Final = Fixed(False)
NONE: Final = Fixed(None)
UNREAD: Final = Opaque()

_MOST_ITEMS = 200
_LARGEST_NUMBER = 2**63
_CALCULATIONS: dict[str, Callable[..., Any]] = {
    "Add": operator.add, "Sub": operator.sub, "Div": operator.truediv, "USub": operator.neg,
    "FloorDiv": operator.floordiv, "Lt": operator.lt, "LtE": operator.le, "Gt": operator.gt,
    "GtE": operator.ge, "Eq": operator.eq, "NotEq": operator.ne, "Not": operator.not_,
    "In": lambda item, items: item in items, "len": len, "abs": abs, "bool": bool, "float": float,
    "Subscript": operator.getitem, "Slice": lambda items, low, high: items[low:high],
    "Mult": lambda a, b: (a + 0) * (b + 0), "Mod": lambda a, b: (a + 0) % b,
    "Pow": lambda a, b: a**b if abs(b) <= 64 else UNKNOWN, "RShift": operator.rshift,
    "LShift": lambda a, b: a << b if b <= 64 else UNKNOWN,
}  # fmt: skip


def apply(operator: str, *operands: Formula) -> Apply:
    return Apply(operator, operands)


def negated(test: Formula) -> Formula:
    if type(test) is Fixed:
        return Fixed(not test.value)
    return test if type(test) is Opaque else Apply("Not", (test,))


def joined(operator: str, tests: Iterable[Formula]) -> Formula:
    """Join tests with And or Or. Only the truth of the result is right, not its value."""
    is_and = operator == "And"
    kept = []
    for test in tests:
        if type(test) is not Fixed:
            kept.append(test)
        elif bool(test.value) != is_and:
            return Fixed(not is_and)
    return Apply(operator, tuple(kept)) if len(kept) > 1 else kept[0] if kept else Fixed(is_and)


def parts_of(*formulas: Formula) -> list[Formula]:
    found = list(formulas)
    for part in found:  # It grows as it is read.
        if type(part) is Apply:
            found += part.operands
    return found


def parameters_in(*formulas: Formula) -> set[str]:
    names: set[str] = set()
    for part in parts_of(*formulas):
        if type(part) is Passed:
            names.add(part.name)
        elif type(part) is Opaque:
            names.update(part.parameters)
    return names


def opaque(*formulas: Formula, is_about_type: bool = False) -> Opaque:
    """Return something unreadable that is made from these."""
    names = parameters_in(*formulas)
    return Opaque(tuple(sorted(names)), is_about_type) if names else UNREAD


def is_applied(formula: Formula, *operators: str) -> bool:
    return type(formula) is Apply and formula.operator in operators


def formula_of(value: object) -> Formula:
    """Return the formula of a constant. A dictionary stands for its keys."""
    if value is None or type(value) in (bool, float):
        return Fixed(value)  # type: ignore[arg-type]
    if type(value) is int:
        return Fixed(value) if abs(value) < _LARGEST_NUMBER else UNREAD
    if type(value) is str:
        return Fixed(value) if value.isascii() or value.isprintable() else UNREAD
    if isinstance(value, range) and value.step == 1:
        return apply("range", formula_of(value.start), formula_of(value.stop))
    if isinstance(value, tuple | list | set | frozenset | dict) and len(value) <= _MOST_ITEMS:
        items = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
        return Apply("Dict" if isinstance(value, dict) else "Tuple", tuple(map(formula_of, items)))
    return UNREAD


def value_of(formula: Formula) -> object:
    """Return the constant that a formula is, or UNKNOWN."""
    if type(formula) is Fixed:
        return formula.value
    if type(formula) is Apply and formula.operator == "Tuple":
        items = tuple(map(value_of, formula.operands))
        return UNKNOWN if any(item is UNKNOWN for item in items) else items
    return UNKNOWN


def substituted(formula: Formula, leaf: Callable[[Formula], Formula]) -> Formula:
    """Replace each leaf, and work out whatever becomes known."""
    if type(formula) is not Apply:
        return leaf(formula)
    return folded(formula.operator, [substituted(it, leaf) for it in formula.operands])


def simplified(formula: Formula) -> Formula:
    return substituted(formula, lambda leaf: leaf)


def replaced(formula: Formula, old: Formula, new: Formula) -> Formula:
    if formula == old:
        return new
    if type(formula) is not Apply:
        return formula
    return folded(formula.operator, [replaced(it, old, new) for it in formula.operands])


def folded(name: str, operands: list[Formula]) -> Formula:
    first = operands[0] if operands else UNREAD
    if name in ("And", "Or"):
        return _short_circuited(name, operands)
    if name == "IfExp" and type(first) is Fixed:
        return operands[1 if first.value else 2]
    if (
        name == "Is"
        and operands[1] == NONE
        and (type(first) is Fixed or is_applied(first, "Tuple", "float"))
    ):
        return Fixed(first == NONE)
    if type(first) is Apply and first.operator in ("Tuple", "Dict"):
        if name in ("sorted", "list", "keys"):
            return Apply("Tuple", first.operands)
        if name == SOME:
            item = apply(ITEM, first)
            return joined("Or", (replaced(operands[1], item, it) for it in first.operands))
        index = value_of(operands[-1])
        if name == "Subscript" and first.operator == "Tuple" and type(index) is int:
            return first.operands[index] if 0 <= index < len(first.operands) else opaque(first)
    if name == "values" and type(first) is Apply and first.operator == VALUES:
        return Apply("Tuple", first.operands)
    if name in _CALCULATIONS:
        values = list(map(value_of, operands))
        if not any(value is UNKNOWN for value in values):
            try:
                return formula_of(_CALCULATIONS[name](*values))
            except (ArithmeticError, LookupError, TypeError, ValueError):
                return UNREAD
    return Apply(name, tuple(operands))


def _short_circuited(name: str, operands: list[Formula]) -> Formula:
    """Unlike `joined`, this keeps the value, as `n or 1` needs."""
    kept = []
    for operand in operands[:-1]:
        if type(operand) is not Fixed:
            kept.append(operand)
        elif bool(operand.value) == (name == "Or"):
            return Apply(name, (*kept, operand)) if kept else operand
    return Apply(name, (*kept, operands[-1])) if kept else operands[-1]
