"""Lift a formula into the same predicates that a sentence becomes."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities
from slice_engine.contract.conditions import Kind, Operator, Predicate, Step
from slice_engine.contract.logic import NEVER, both, opposite
from slice_engine.readers.code import formulas as f
from slice_engine.readers.code.formulas import Apply, Fixed, Formula, Mention, Passed, apply

NOT_READ = c.Holds("")

_MOST_FORKS = 12
"""Each value that depends on the way taken doubles the test that holds it."""
_SIGNS: dict[str, Operator] = {
    "Lt": "<", "LtE": "<=", "Gt": ">", "GtE": ">=", "Eq": "==", "NotEq": "!=",
}  # fmt: skip
_ARITHMETIC = {"Add": "+", "Sub": "-", "Mult": "*"}
_CONVERSIONS = ("float", "array", "list")
"""These change a value's type, and leave its size and its items as they are."""
_QUALITIES = {
    "isfinite": qualities.FINITE, "isnan": qualities.NAN, "isinf": qualities.INFINITE,
    "isdigit": qualities.DIGIT, "isalpha": qualities.LETTER, "isalnum": qualities.ALPHANUMERIC,
    "isidentifier": qualities.IDENTIFIER, "isascii": qualities.ASCII,
    "isspace": qualities.WHITE_SPACE, "strip": opposite(qualities.BLANK),
    "is_integer": c.MultipleOf(c.Constant(1)), "callable": c.IsType((Kind.CALLABLE,)),
}  # fmt: skip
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

_Place = Callable[[Predicate], Predicate]
"""Makes a predicate speak of one part of one argument."""


class Lifted(NamedTuple):
    predicate: Predicate
    unread: frozenset[str]
    """The arguments whose values it tests in a way that could not be lifted."""
    untyped: frozenset[str]
    """Those whose types it tests in such a way."""


def lift(test: Formula, integers: Collection[str] = ()) -> Lifted:
    """`integers` are the parameters that `int` leaves as they are."""
    lifter = _Lifter(integers)
    return Lifted(lifter.test(test), frozenset(lifter.unread), frozenset(lifter.untyped))


def needs_the_unread(test: Formula, wanted: bool = True) -> bool:
    """Whether nothing that can be read makes a test come out as wanted. It is quicker than lifting."""
    if type(test) is not Apply:
        return type(test) is f.Opaque
    name, parts = test.operator, test.operands
    if name in ("And", "Or"):
        needed = any if (name == "And") == wanted else all
        return needed(needs_the_unread(it, wanted) for it in parts)
    if name in ("Not", f.PAST):
        return needs_the_unread(parts[0], wanted != (name == "Not"))
    return name != "IfExp" and any(type(it) is f.Opaque for it in parts)


def is_case_blind(test: Formula) -> bool:
    """Whether it takes other spellings of a string than those that its predicate names."""
    return any(f.is_applied(it, f.CASED, "strip") for it in f.parts_of(test))


def test_of(path: Sequence[Formula]) -> Formula:
    """Return the test that control gets to the end of a path, in some round of each loop."""
    tests: list[Formula] = []
    for index, step in enumerate(path):
        if type(step) is Apply and step.operator == f.LOOP:
            tests.append(apply(f.SOME, step.operands[0], test_of(path[index + 1 :])))
            break
        tests.append(step.operands[0] if type(step) is Apply and step.operator == f.PAST else step)
    return f.joined("And", tests)


class _Lifter:
    def __init__(self, integers: Collection[str]) -> None:
        self.integers = integers
        self.is_negated = False
        self.forks = 0
        self.unread: set[str] = set()
        self.untyped: set[str] = set()
        self.item: Formula | None = None
        """Within a quantifier, what a bare predicate is about."""

    def test(self, formula: Formula) -> Predicate:
        match formula:
            case Fixed(value):
                return c.ANYTHING if value else NEVER
            case Apply("Not" | "Invert", (inner,)):
                self.is_negated = not self.is_negated
                predicate = opposite(self.test(inner))
                self.is_negated = not self.is_negated
                return predicate
            case Apply("bool", (inner,)):
                return self.test(inner)
            case Apply("And" | "BitAnd", parts) if _is_logical(formula):
                return both(map(self.test, parts))
            case Apply("Or" | "BitOr", parts) if _is_logical(formula):
                return c.any_of(map(self.test, parts))
            case Apply("IfExp", (test, if_true, if_false)):
                self.forks += 1
                if self.forks > _MOST_FORKS:
                    return self._unread(formula)
                chosen = self.test(test)
                taken = both([chosen, self.test(if_true)])
                return c.any_of([taken, both([opposite(chosen), self.test(if_false)])])
            case Apply(f.SOME, (source, test)):
                return self._some(source, test) or self._unread(formula)
            case Apply("each", (source, wanted, _)) if wanted != f.TRUE:
                return self.test(f.simplified(apply(f.SOME, source, wanted)))
            case Apply("any", (Apply("each", (source, wanted, test)),)):
                return self.test(
                    f.simplified(apply(f.SOME, source, f.joined("And", [wanted, test])))
                )
            case Apply("all", (Apply("each", (source, wanted, test)),)):
                failing = apply("each", source, wanted, f.negated(test))
                return self.test(f.negated(apply("any", failing)))
            case Apply("any" | "all", (Apply("Tuple", parts),)):
                return self.test(Apply("Or" if formula.operator == "any" else "And", parts))
            case Apply("any" | "all", (inner,)) if _is_elementwise(formula):
                # One bad element must be enough, which in `if np.all(x < 0): raise` it is not.
                is_enough = (formula.operator == "all") == self.is_negated
                return self.test(inner) if is_enough else self._unread(formula)
        if choice := _choice_in(formula):
            ways = (f.replaced(formula, choice, value) for value in choice.operands[-2:])
            return self.test(apply("IfExp", choice.operands[0], *ways))
        return self._simple(formula) or self._unread(formula)

    def _unread(self, formula: Formula) -> Predicate:
        is_about_type = (
            formula.is_about_type
            if type(formula) is f.Opaque
            else any(f.is_applied(it, "isinstance", "type", "Is") for it in f.parts_of(formula))
        )
        (self.untyped if is_about_type else self.unread).update(f.parameters_in(formula))
        return NOT_READ

    def _some(self, source: Formula, test: Formula) -> Predicate | None:
        item, step = apply(f.ITEM, source), Step.SOME
        if item not in f.parts_of(test):
            return both([NOT_READ, self.test(test)])
        if type(source) is Apply and source.operator in ("values", "keys"):
            step, source = Step.VALUES if source.operator == "values" else step, source.operands[0]
        if not (place := self._place(source)):
            return None
        outer, self.item = self.item, item
        inner = self.test(test)
        self.item = outer
        return place(opposite(c.Of(Step.EACH if step is Step.SOME else step, opposite(inner))))

    def _simple(self, formula: Formula) -> Predicate | None:
        match formula:
            case Apply(name, (left, right)) if name in _SIGNS:
                sign = _SIGNS[name]
                return self._compare(left, sign, right) or self._compare(
                    right, c.MIRRORED[sign], left
                )
            case Apply("In", (item, container)):
                return self._member(item, container)
            case Apply("Is", (Apply("type", (subject,)), kind)):
                return self._instance(subject, kind)
            case Apply("Is", (subject, Fixed(None))):
                return self._about(subject, c.IsNone(), is_exact=True)
            case Apply("Is", (subject, Fixed(bool(flag)))):
                is_flag = c.AllOf((c.IsType((Kind.BOOL,)), c.OneOf((c.Constant(flag),))))
                return self._about(subject, is_flag, is_exact=True)
            case Apply("Is", (subject, Mention(_, spelling))):
                return self._about(subject, c.IsDefault(spelling), is_exact=True)
            case Apply("isinstance", (subject, kinds)):
                return self._instance(subject, kinds)
            case Apply("startswith" | "endswith" as name, (subject, affixes)):
                choices = _constants(
                    affixes if f.is_applied(affixes, "Tuple") else apply("Tuple", affixes)
                )
                side = c.Affix("start" if name == "startswith" else "end", choices or ())
                return self._about(subject, side) if choices else None
            case Apply(name, (subject,)) if name in _QUALITIES:
                return self._about(subject, _QUALITIES[name])
            case Apply("len" | "Mod" | "ndim", _):
                return self._compare(formula, "!=", Fixed(0))
            case Apply("list", (items,)):
                return self._simple(apply("len", items))
        return self._about(formula, qualities.TRUTHY, is_exact=True)

    def _compare(self, left: Formula, sign: Operator, right: Formula) -> Predicate | None:
        is_equality = sign in ("==", "!=")

        def signed(predicate: Predicate | None) -> Predicate | None:
            return predicate and (predicate if sign == "==" else opposite(predicate))

        match left, right:
            case Apply(f.CASED | "strip", _), Fixed(str(text)) if is_equality and text:
                return self._about(_as_written(left), c.Compare(sign, c.Constant(text)))
            case Apply("type", (subject,)), _ if is_equality:
                return signed(self._instance(subject, right))
            case Apply("int", (subject,)), _ if is_equality and subject == right:
                return signed(self._about(subject, c.MultipleOf(c.Constant(1))))
            case Apply("Mod", (subject, divisor)), Fixed(0 | 1 as rest) if is_equality:
                operand = self._operand(divisor)
                if not operand or (rest and divisor != Fixed(2)):
                    return None
                multiple = c.MultipleOf(operand)
                return signed(self._about(subject, opposite(multiple) if rest else multiple))
            case Apply("abs", (subject,)), Fixed(int() | float() as limit) if not is_equality:
                is_strict = sign in ("<", ">=")
                within = c.Between(c.Constant(-limit), c.Constant(limit), is_strict, is_strict)
                return self._about(subject, within if sign[0] == "<" else opposite(within))
            case Apply("min" | "max" as end, parts), _ if not is_equality:
                return self._extreme(end, parts, sign, right)
            case Apply("shape" | "Slice", _), _ if is_equality:
                return signed(self._shape(left, right))
            case _, Fixed(bool() | None as value) if is_equality:
                same = c.IsNone() if value is None else c.OneOf((c.Constant(value),))
                return signed(self._about(left, same, is_exact=True))
        if not (operand := self._operand(right)):
            return None
        if isinstance(calculation := self._operand(left), c.Arithmetic) and not is_equality:
            first = next(iter(c.mentioned(c.Compare("==", calculation))), None)
            return c.About(first, c.Of(calculation, c.Compare(sign, operand))) if first else None
        return self._about(left, c.Compare(sign, operand))

    def _extreme(
        self, end: str, parts: tuple[Formula, ...], sign: Operator, limit: Formula
    ) -> Predicate | None:
        """`min(xs) > 0` says that each is, and `min(xs) < 0` that not each is at least 0."""
        is_of_all = (end == "min") == (sign[0] == ">")
        each_sign = sign if is_of_all else c.OPPOSITE[sign]
        if len(parts) > 1:
            tests = [self._compare(part, each_sign, limit) for part in parts]
            each = both(filter(None, tests)) if all(tests) else None
        else:
            operand = self._operand(limit)
            each = (
                self._about(parts[0], c.Of(Step.EACH, c.Compare(each_sign, operand)))
                if operand
                else None
            )
        return each and (each if is_of_all else opposite(each))

    def _shape(self, left: Formula, right: Formula) -> Predicate | None:
        match left, right:
            case Apply("shape", (subject,)), Apply("shape", (Passed(other),)):
                return self._about(subject, c.SameShape(c.Argument(other)))
            case Apply("shape", (subject,)), Apply("Tuple", sizes):
                opening: tuple[c.Dimension, ...] = ()
            case Apply("Slice", (Apply("shape", (subject,)), Fixed(low), Fixed(None))), Apply(
                "Tuple", sizes
            ) if low == -len(sizes):
                opening = (c.Free.MANY,)
            case _:
                return None
        known = tuple(filter(None, map(self._operand, sizes)))
        is_read = len(known) == len(sizes)
        return self._about(subject, c.HasShape((*opening, *known))) if is_read else None

    def _member(self, item: Formula, container: Formula) -> Predicate | None:
        match container:
            case Apply("range", ends) if len(ends) <= 2:
                low, high = ends if len(ends) == 2 else (Fixed(0), ends[0])
                first = self._operand(low)
                last = self._operand(f.simplified(apply("Sub", high, Fixed(1))))
                if not (first and last):
                    return None
                whole = c.MultipleOf(c.Constant(1))
                return self._about(item, c.AllOf((c.Between(first, last), whole)))
            case Apply("Tuple" | "Dict", options) if options:
                if not (choices := _constants(container)) or f.is_applied(item, "type", "shape"):
                    return self.test(f.joined("Or", [apply("Eq", item, it) for it in options]))
                return self._about(_as_written(item), c.OneOf(choices))
            case Passed(name) if "." not in name:
                if type(item) is Fixed:
                    return c.About(name, c.Contains(c.Constant(item.value)))
                return self._about(item, c.MemberOf(c.Argument(name)))
        return None

    def _instance(self, subject: Formula, kinds: Formula) -> Predicate | None:
        parts = [it for it in f.parts_of(kinds) if not f.is_applied(it, "Tuple", "BitOr")]
        spellings = [it.spelling for it in parts if type(it) is Mention]
        if not parts or len(spellings) != len(parts):
            return None
        names = {spelling.rpartition(".")[2]: spelling for spelling in spellings}
        found = []
        for classes, kind in _KINDS:
            if classes <= names.keys():
                found.append(kind)
                gone = classes | _COVERED.get(kind, set())
                names = {name: it for name, it in names.items() if name not in gone}
        options: list[Predicate] = [c.IsType(tuple(dict.fromkeys(found)))] if found else []
        options += [c.InstanceOf(tuple(names.values()))] if names else []
        return self._about(subject, c.any_of(options), is_exact=True)

    def _about(
        self, subject: Formula, predicate: Predicate, is_exact: bool = False
    ) -> Predicate | None:
        """`is_exact` is for tests that can tell a value from what `float` or `asarray` makes of it."""
        if is_exact and f.is_applied(subject, *_CONVERSIONS, "int", "sorted"):
            return None
        place = self._place(subject)
        return place(predicate) if place else None

    def _place(self, formula: Formula) -> _Place | None:
        if formula == self.item:
            return lambda predicate: predicate
        step: Step | int | c.Axis
        match formula:
            case Passed(name):
                return lambda predicate: c.About(name, predicate)
            case Apply(name, (inner,)) if name in _CONVERSIONS:
                return self._place(inner)
            case Apply("int", (Passed(name) as inner,)) if name in self.integers:
                return self._place(inner)
            case Apply("len", (Apply("shape", (inner,)),)) | Apply("ndim", (inner,)):
                step = Step.NDIM
            case Apply("len", (inner,)):
                step = Step.LENGTH
            case Apply("Subscript", (Apply("shape", (inner,)), Fixed(int(axis)))):
                step = c.Axis(axis)
            case Apply("Subscript", (inner, Fixed(int(index)))):
                step = index
            case _:
                return None
        outer = self._place(inner)
        return outer and (lambda predicate: outer(c.Of(step, predicate)))

    def _operand(self, formula: Formula) -> c.Operand | None:
        match formula:
            case Fixed(value):
                return c.Constant(value)
            case Mention(_, spelling):
                return c.Constant(c.Named(spelling))
            case Passed(name) | Apply("float" | "array", (Passed(name),)):
                return c.Argument(name)
            case Apply("int", (Passed(name),)) if name in self.integers:
                return c.Argument(name)
            case Apply("len", (Passed(name) | Apply("array" | "list", (Passed(name),)),)):
                return c.LengthOf(name)
            case Apply("Subscript", (Apply("shape", (inner,)), Fixed(int(axis)))):
                array = self._operand(inner)
                return c.SizeOf(array.name, axis) if isinstance(array, c.Argument) else None
            case Apply(name, (left, right)) if name in _ARITHMETIC:
                first, second = self._operand(left), self._operand(right)
                if first and second:
                    return c.Arithmetic(
                        (*_bracketed(first), _ARITHMETIC[name], *_bracketed(second))
                    )
        return None


def _as_written(formula: Formula) -> Formula:
    """See the choice in `mode.lower()`. `is_case_blind` tells whoever uses the result."""
    peeled: tuple[str, ...] = (f.CASED, "strip")
    while type(formula) is Apply and formula.operator in peeled:
        formula, peeled = formula.operands[0], (f.CASED, "strip", "str")
    return formula


def _is_logical(formula: Apply) -> bool:
    """`(x < 0) | (x > 1)` joins tests, and `flags | 4` does not."""
    return not formula.operator.startswith("Bit") or all(
        f.is_applied(it, *_SIGNS, *_QUALITIES, "BitAnd", "BitOr", "Invert")
        for it in formula.operands
    )


def _is_elementwise(formula: Apply) -> bool:
    """Whether it is `np.any(x < 0)` or the like. A bound on an array is a bound on each element."""
    parts = f.parts_of(formula.operands[0])
    is_about_others = any(
        f.is_applied(it, "Eq" if formula.operator == "all" else "NotEq") for it in parts
    )
    return (
        f.is_applied(parts[0], *_SIGNS, *_QUALITIES, "BitAnd", "BitOr", "Invert")
        and not is_about_others
    )


def _choice_in(formula: Formula) -> Apply | None:
    """Return a value within a test that depends on the way taken, as `n or 1` does."""
    for part in f.parts_of(formula)[1:]:
        if type(part) is Apply and (part.operator, len(part.operands)) in (("IfExp", 3), ("Or", 2)):
            return part
    return None


def _constants(container: Formula) -> tuple[c.Constant, ...] | None:
    options = container.operands if type(container) is Apply else ()
    constants = tuple(
        c.Constant(it.value if isinstance(it, Fixed) else c.Named(it.spelling))
        for it in options
        if isinstance(it, Fixed | Mention)
    )
    return constants if len(constants) == len(options) else None


def _bracketed(operand: c.Operand) -> tuple[c.Operand | str, ...]:
    return ("(", *operand.parts, ")") if isinstance(operand, c.Arithmetic) else (operand,)
