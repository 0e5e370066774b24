"""Lift a test on symbols into the same predicates that a sentence becomes."""

import math
from collections.abc import Callable, Collection, Iterator, KeysView, Mapping, Sequence
from dataclasses import dataclass, field

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities
from slice_engine.contract.conditions import Operator, Predicate, Step
from slice_engine.contract.kinds import Kind
from slice_engine.contract.logic import NEVER, both, opposite
from slice_engine.interpreter.facts import TESTS
from slice_engine.interpreter.values import (
    Class,
    Container,
    Distinct,
    Undecided,
    Unknown,
    Value,
    in_order,
    is_same,
    operator_of,
    symbols_in,
)

NOT_READ = c.Holds("")
SIGNS: dict[str, Operator] = {
    "Lt": "<", "LtE": "<=", "Gt": ">", "GtE": ">=", "Eq": "==", "NotEq": "!=",
}  # fmt: skip
RESPELLINGS = ("lower", "upper", "casefold", "title", "capitalize", "strip")
QUALITIES = {
    "isfinite": qualities.FINITE, "isnan": qualities.NAN, "isinf": qualities.INFINITE,
    "isdigit": qualities.DIGIT, "isalpha": qualities.LETTER, "isalnum": qualities.ALPHANUMERIC,
    "isidentifier": qualities.IDENTIFIER, "isascii": qualities.ASCII,
    "isspace": qualities.WHITE_SPACE, "strip": opposite(qualities.BLANK),
    "is_integer": c.MultipleOf(c.Constant(1)), "callable": c.IsType((Kind.CALLABLE,)),
}  # fmt: skip

_MOST_STEPS = 120
"""The limit for one test. Each value that depends on an earlier branch doubles the work."""
_MOST_PARTS = 40
_ARITHMETIC = {"Add": "+", "Sub": "-", "Mult": "*"}
_CONVERSIONS = ("float", "array", "list", "tuple", "index")
"""Conversions that change a value's type, and keep its size and its items."""
_ELEMENTWISE = (*SIGNS, *QUALITIES, "BitAnd", "BitOr", "Invert")
_OF_TYPES = ("isinstance", "type", "hasattr", "Is", "IsNot", "dtype", "device", "__class__")
_FOLDED: dict[str, Callable[..., Value]] = TESTS | {
    "len": len,
    "abs": abs,
    "float": float,
    "int": int,
}
_KINDS: list[tuple[set[str], Kind]] = [
    *(({name}, Kind.NUMBER) for name in ("Real", "Number")),
    ({"int", "float"}, Kind.NUMBER),
    *(({name}, Kind.INTEGER) for name in ("int", "Integral")),
    ({"list", "tuple"}, Kind.LIST),
    *(({name}, Kind.MAPPING) for name in ("dict", "Mapping")),
    ({"set", "frozenset"}, Kind.SET),
    ({"str"}, Kind.STRING), ({"bool"}, Kind.BOOL), ({"tuple"}, Kind.TUPLE),
    ({"Iterable"}, Kind.ITERABLE), ({"Sequence"}, Kind.SEQUENCE), ({"Sized"}, Kind.SIZED),
    ({"Collection"}, Kind.COLLECTION), ({"Callable"}, Kind.CALLABLE), ({"PathLike"}, Kind.PATH),
]  # fmt: skip
_COVERED = {Kind.INTEGER: {"int", "Integral", "integer"}}
_COVERED[Kind.NUMBER] = _COVERED[Kind.INTEGER] | {"float", "floating", "number", "Decimal"}

_Target = Callable[[Predicate], Predicate]
"""Makes a predicate speak of one part of one argument."""


@dataclass
class Lifter:
    """Lifts one test, and notes what it had to leave out."""

    spellings: Mapping[int, tuple[Value, str]]
    """For the `id` of a global, how the code names it."""
    integers: Collection[str] = ()
    """The parameters that `int` leaves as they are."""
    unread: set[str] = field(default_factory=set)
    """The arguments whose values are tested in a way that could not be lifted."""
    untyped: set[str] = field(default_factory=set)
    """The arguments whose types are tested in such a way."""
    is_case_blind: bool = False
    """Whether the test accepts more spellings than the predicate lists, as after `lower()`."""
    _is_negated: bool = False
    _steps: int = 0
    _looped: Value = None
    """The collection that the enclosing `any` or `all` runs over."""

    def lift(self, test: Value) -> Predicate:
        if type(test) is not Unknown:
            try:
                return c.ANYTHING if test else NEVER
            except Undecided:
                return self._leave_out(test)
        if not symbols_in(test) and test.operator not in ("And", "Or", "Not"):
            return NOT_READ
        self._steps += 1
        if self._steps > _MOST_STEPS:
            self.unread |= symbols_in(test)
            return NOT_READ
        match test:
            case Unknown("Not" | "Invert", (inner,)):
                self._is_negated = not self._is_negated
                predicate = opposite(self.lift(inner))
                self._is_negated = not self._is_negated
                return predicate
            case Unknown("And" | "BitAnd", parts) if _is_logical(test):
                return self._all(parts)
            case Unknown("Or" | "BitOr", parts) if _is_logical(test):
                return c.any_of(map(self.lift, parts))
            case Unknown("IfExp", (choice, if_true, if_false)):
                chosen, taken, other = map(self.lift, (choice, if_true, if_false))
                return (
                    taken
                    if taken == other
                    else c.any_of([both([chosen, taken]), both([opposite(chosen), other])])
                )
            case Unknown("each", (premises, _)) if len(premises) > 1:
                return self._all(premises)
            case Unknown("any", (Unknown("each", (premises, item)),)):
                return self._all([*premises, item])
            case Unknown("all", (Unknown("each", (premises, item)),)):
                return self.lift(negated(Unknown("And", (*premises, negated(item)))))
            case Unknown("any" | "all", (inner,)) if _is_elementwise(test):
                # One bad element must be enough, which in `if np.all(x < 0): raise` it is not.
                is_enough = (test.operator == "all") == self._is_negated
                return self.lift(inner) if is_enough else self._leave_out(test)
        if (simple := self._simple(test)) is not None:
            return simple
        values = parts_of(test)
        for fork in filter(_is_fork, values if len(values) < _MOST_PARTS else ()):
            ways = (_replaced(test, fork, value) for value in fork.operands[-2:])
            return self.lift(Unknown("IfExp", (fork.operands[0], *ways)))
        return self._leave_out(test)

    def _leave_out(self, test: Value) -> Predicate:
        names = (name for part in parts_of(test) for name in (part.operator, *part.operands[1:]))
        is_of_types = any(type(name) is str and name in _OF_TYPES for name in names)
        (self.untyped if is_of_types else self.unread).update(symbols_in(test))
        return NOT_READ

    def _all(self, tests: Sequence[Value]) -> Predicate:
        """What follows a loop's turn is to hold in some turn."""
        for index, test in enumerate(tests):
            if operator_of(test) == "turn":
                earlier = map(self.lift, tests[:index])
                return both([*earlier, self._some(test.operands[0], tests[index + 1 :])])
        return both(map(self.lift, tests))

    def _some(self, source: Value, tests: Sequence[Value]) -> Predicate:
        parts = (part for test in tests for part in parts_of(test))
        if not any(part.operator == "item" and part.operands[0] is source for part in parts):
            return both([NOT_READ, self._all(tests)])
        operator = operator_of(source)
        is_view = operator in ("enumerate", "items", "values", "keys")
        if not (place := self._place(source.operands[0] if is_view else source)):
            return self._leave_out((source, *tests))
        outer, self._looped = self._looped, source
        inner = self._all(tests)
        self._looped = outer
        step = Step.VALUES if operator in ("items", "values") else Step.EACH
        return place(opposite(c.Of(step, opposite(inner))))

    def _simple(self, test: Unknown) -> Predicate | None:
        match test:
            case Unknown("NotIn" | "IsNot" as name, operands):
                positive = self._simple(Unknown(name.replace("Not", ""), operands))
                return positive and opposite(positive)
            case Unknown(name, (left, right)) if name in SIGNS:
                sign = SIGNS[name]
                return self._compare(left, sign, right) or self._compare(
                    right, c.MIRRORED[sign], left
                )
            case Unknown("In", (item, container)):
                return self._member(item, container)
            case Unknown("isinstance", (subject, kind)) | Unknown(
                "Is", (Unknown("type", (subject,)), kind)
            ):
                return self._instance(subject, kind)
            case Unknown("Is", (subject, None)):
                return self._about(subject, c.IsNone(), is_exact=True)
            case Unknown("Is", (subject, bool(flag))):
                is_flag = c.AllOf((c.IsType((Kind.BOOL,)), c.OneOf((c.Constant(flag),))))
                return self._about(subject, is_flag, is_exact=True)
            case Unknown("Is", (subject, sentinel)) if name := self._name_of(sentinel):
                return self._about(subject, c.IsDefault(name), is_exact=True)
            case Unknown("startswith" | "endswith" as name, (subject, affixes)):
                choices = self._constants(affixes if type(affixes) is tuple else [affixes])
                side = c.Affix("start" if name == "startswith" else "end", choices)
                return self._about(subject, side) if choices else None
            case Unknown(name, (subject,)) if name in QUALITIES:
                return self._about(subject, QUALITIES[name])
            case Unknown("len" | "ndim" | "Mod") | Unknown("Subscript", (Unknown("shape"), int())):
                return self._compare(test, "!=", 0)
            case Unknown("list" | "tuple", (items,)):
                return self._compare(Unknown("len", (items,)), "!=", 0)
        return self._about(test, qualities.TRUTHY, is_exact=True)

    def _compare(self, left: Value, sign: Operator, right: Value) -> Predicate | None:
        if sign in ("==", "!=") and (equality := self._equality(left, right)):
            return equality if sign == "==" else opposite(equality)
        if not (operand := self._operand(right)):
            return None
        if sign in ("==", "!="):
            subject = self._as_written(left) if isinstance(operand, c.Constant) else left
            return self._about(subject, c.Compare(sign, operand))
        match left, right:
            case Unknown("abs", (subject,)), int() | float():
                is_strict = sign in ("<", ">=")
                within = c.Between(c.Constant(-right), operand, is_strict, is_strict)
                return self._about(subject, within if sign[0] == "<" else opposite(within))
            case Unknown("min" | "max" as end, parts), _:
                # `min(xs) > 0` says that each is, and `min(xs) < 0` that not each is at least 0.
                is_of_all = (end == "min") == (sign[0] == ">")
                test = c.Compare(sign if is_of_all else c.OPPOSITE[sign], operand)
                tests = [
                    self._about(part, test if len(parts) > 1 else c.Of(Step.EACH, test))
                    for part in parts
                ]
                each = both(filter(None, tests))
                return None if not all(tests) else each if is_of_all else opposite(each)
        if isinstance(calculation := self._operand(left), c.Arithmetic):
            first = next(iter(c.mentioned(c.Compare("==", calculation))), None)
            return c.About(first, c.Of(calculation, c.Compare(sign, operand))) if first else None
        return self._about(left, c.Compare(sign, operand))

    def _equality(self, left: Value, right: Value) -> Predicate | None:
        """Lift the equalities that say something other than "is equal to"."""
        match left, right:
            case Unknown("type", (subject,)), _:
                return self._instance(subject, right)
            case Unknown("int", (subject,)), _ if subject is right:
                return self._about(subject, c.MultipleOf(c.Constant(1)))
            case Unknown("Mod", (subject, divisor)), int(0):
                operand = self._operand(divisor)
                return self._about(subject, c.MultipleOf(operand)) if operand else None
            case Unknown("Mod", (subject, int(2))), int(1):
                return self._about(subject, opposite(c.MultipleOf(c.Constant(2))))
            case _, bool() | None:
                same = c.IsNone() if right is None else c.OneOf((c.Constant(right),))
                return self._about(left, same, is_exact=True)
            case Unknown("shape", (subject,)), Unknown("shape", (Unknown("symbol", (other,)),)):
                return self._about(subject, c.SameShape(c.Argument(other)))
            case Unknown("shape", (subject,)), tuple():
                return self._shape(subject, (), right)
            case Unknown("Subscript", (Unknown("shape", (subject,)), slice() as axes)), tuple():
                is_ending = axes == slice(-len(right), None)
                return self._shape(subject, (c.Free.MANY,), right) if is_ending else None
        return None

    def _shape(
        self, subject: Value, opening: tuple[c.Free, ...], sizes: Sequence[Value]
    ) -> Predicate | None:
        known = tuple(filter(None, map(self._operand, sizes)))
        return (
            self._about(subject, c.HasShape((*opening, *known)))
            if len(known) == len(sizes)
            else None
        )

    def _member(self, item: Value, container: Value) -> Predicate | None:
        match container:
            case range(step=1):
                within = c.Between(c.Constant(container.start), c.Constant(container.stop - 1))
                return self._about(item, c.AllOf((within, c.MultipleOf(c.Constant(1)))))
            case Unknown("symbol", (name,)) if "." not in name:
                if type(item) in (str, int):
                    return c.About(name, c.Contains(c.Constant(item)))
                return self._about(item, c.MemberOf(c.Argument(name)))
        is_listed = (
            type(container) is Container and container.is_known and container.type is not Iterator
        )
        if not (is_listed or isinstance(container, tuple | frozenset | KeysView)):
            return None
        options = [*in_order(container)]
        choices = self._constants(options)
        if choices and operator_of(item) not in ("type", "shape"):
            return self._about(self._as_written(item), c.OneOf(choices))
        return (
            c.any_of(self.lift(Unknown("Eq", (item, option))) for option in options)
            if options
            else None
        )

    def _instance(self, subject: Value, classes: Value) -> Predicate | None:
        spellings = [self._name_of(cls) for cls in _flattened(classes)]
        if not all(spellings):
            return None
        names = {spelling.rpartition(".")[2]: spelling for spelling in spellings}
        kinds = []
        for needed, kind in _KINDS:
            if needed <= names.keys():
                kinds.append(kind)
                gone = needed | _COVERED.get(kind, set())
                names = {name: spelling for name, spelling in names.items() if name not in gone}
        options: list[Predicate] = [c.IsType(tuple(dict.fromkeys(kinds)))] if kinds else []
        options += [c.InstanceOf(tuple(names.values()))] if names else []
        return self._about(subject, c.any_of(options), is_exact=True)

    def _about(
        self, subject: Value, predicate: Predicate, is_exact: bool = False
    ) -> Predicate | None:
        """`is_exact` is for tests that can tell a value from what `float` or `asarray` makes of it."""
        if is_exact and operator_of(subject) in (*_CONVERSIONS, "int"):
            return None
        place = self._place(subject)
        return place(predicate) if place else None

    def _place(self, value: Value) -> _Target | None:
        step: Step | int | c.Axis
        is_paired = operator_of(self._looped) in ("enumerate", "items")
        match value:
            case Unknown("item", (source,)) if source is self._looped and not is_paired:
                return lambda predicate: predicate
            case Unknown("Subscript", (Unknown("item", (source,)), int(1))) if (
                source is self._looped and is_paired
            ):
                return lambda predicate: predicate
            case Unknown("symbol", (name,)):
                return lambda predicate: c.About(name, predicate)
            case Unknown(name, (inner,)) if name in _CONVERSIONS:
                return self._place(inner)
            case Unknown("int", (Unknown("symbol", (name,)) as inner,)) if name in self.integers:
                return self._place(inner)
            case Unknown("len", (Unknown("shape", (inner,)),)) | Unknown("ndim", (inner,)):
                step = Step.NDIM
            case Unknown("len", (inner,)):
                step = Step.LENGTH
            case Unknown("Subscript", (Unknown("shape", (inner,)), int(axis))):
                step = c.Axis(axis)
            case Unknown("Subscript", (inner, int(index))):
                step = index
            case _:
                return None
        outer = self._place(inner)
        return outer and (lambda predicate: outer(c.Of(step, predicate)))

    def _operand(self, value: Value) -> c.Operand | None:
        match value:
            case Unknown("symbol", (name,)) | Unknown(
                "float" | "array", (Unknown("symbol", (name,)),)
            ):
                return c.Argument(name)
            case Unknown("int", (Unknown("symbol", (name,)),)) if name in self.integers:
                return c.Argument(name)
            case Unknown("len", (Unknown("array" | "list", (inner,)) | inner,)) if symbols_in(
                inner
            ):
                return c.LengthOf(*inner.operands) if operator_of(inner) == "symbol" else None
            case Unknown("Subscript", (Unknown("shape", (inner,)), int(axis))):
                array = self._operand(inner)
                return c.SizeOf(array.name, axis) if isinstance(array, c.Argument) else None
            case Unknown(name, (left, right)) if name in _ARITHMETIC:
                first, second = self._operand(left), self._operand(right)
                parts = (
                    (*_bracketed(first), _ARITHMETIC[name], *_bracketed(second))
                    if first and second
                    else ()
                )
                return c.Arithmetic(parts) if parts else None
        return next(iter(self._constants([value])), None)

    def _constants(self, values: Sequence[Value]) -> tuple[c.Constant, ...]:
        """Return none unless each is a constant, or has a name."""
        constants = []
        for value in values:
            if (
                value is None
                or type(value) in (bool, int, str)
                or (type(value) is float and not math.isnan(value))
            ):
                constants.append(c.Constant(value))
            elif name := self._name_of(value):
                constants.append(c.Constant(c.Named(name)))
        return tuple(constants) if len(constants) == len(values) else ()

    def _name_of(self, value: Value) -> str:
        if id(value) in self.spellings:
            return self.spellings[id(value)][1]
        return (
            value.name
            if type(value) is Class
            else value.__name__
            if isinstance(value, type)
            else ""
        )

    def _as_written(self, value: Value) -> Value:
        """See the choice in `mode.lower()`."""
        peeled: tuple[str, ...] = RESPELLINGS
        while operator_of(value) in peeled and len(value.operands) == 1:
            value, peeled, self.is_case_blind = value.operands[0], (*RESPELLINGS, "str"), True
        return value


def negated(test: Value) -> Unknown:
    return Unknown("Not", (test,))


def parts_of(value: Value) -> list[Unknown]:
    """Return an unknown value and its operands, recursively, up to a limit."""
    pending, found = [value], list[Unknown]()
    for part in pending:  # The list grows during the loop.
        if len(found) == _MOST_PARTS:
            break
        if type(part) is tuple:
            pending += part
        elif type(part) is Unknown:
            found.append(part)
            pending += part.operands
    return found


def _is_logical(test: Unknown) -> bool:
    """`(x < 0) | (x > 1)` joins tests, and `flags | 4` does not."""
    operators = (operator_of(part) for part in test.operands)
    return not test.operator.startswith("Bit") or all(name in _ELEMENTWISE for name in operators)


def _is_elementwise(test: Unknown) -> bool:
    """Whether it is `np.any(x < 0)` or the like. A bound on an array is a bound on each element."""
    operators = [part.operator for part in parts_of(test.operands[0])]
    is_about_others = ("Eq" if test.operator == "all" else "NotEq") in operators
    return (
        type(test.operands[0]) is Unknown and operators[0] in _ELEMENTWISE and not is_about_others
    )


def _is_fork(value: Unknown) -> bool:
    """Whether a value depends on the way taken, as `n or 1` does."""
    return (value.operator, len(value.operands)) in (("IfExp", 3), ("Or", 2))


def _replaced(value: Value, old: Unknown, new: Value, depth: int = 6) -> Value:
    """Work out whatever becomes known, too."""
    if value is old:
        return new
    if (
        type(value) is not Unknown
        or not value.operands
        or value.operator in ("symbol", "item")
        or not depth
    ):
        return value
    operands = tuple(_replaced(operand, old, new, depth - 1) for operand in value.operands)
    if value.operator in ("Is", "IsNot") and (same := is_same(*operands)) is not None:
        return same == (value.operator == "Is")
    if value.operator in _FOLDED and not any(
        isinstance(operand, Unknown | Distinct) for operand in operands
    ):
        try:
            return _FOLDED[value.operator](*operands)
        except (Undecided, TypeError, ValueError, OverflowError):
            return Unknown()
    is_same_as_before = all(
        one is other for one, other in zip(operands, value.operands, strict=True)
    )
    return value if is_same_as_before else Unknown(value.operator, operands, value.type)


def _flattened(classes: Value) -> Iterator[Value]:
    is_union = operator_of(classes) == "BitOr"
    if is_union or type(classes) is tuple:
        yield from (
            cls for part in (classes.operands if is_union else classes) for cls in _flattened(part)
        )
    else:
        yield classes


def _bracketed(operand: c.Operand) -> tuple[c.Operand | str, ...]:
    return ("(", *operand.parts, ")") if isinstance(operand, c.Arithmetic) else (operand,)
