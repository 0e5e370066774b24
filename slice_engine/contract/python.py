"""Turn a condition into a Python expression that is right for each kind of value it may meet."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import count
from typing import NamedTuple

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.array_code import ArrayCode
from slice_engine.contract.conditions import Condition, Operand, Predicate, Step
from slice_engine.contract.domains import domain_of, is_elementwise, is_for_numbers
from slice_engine.contract.expressions import iterator_tests
from slice_engine.contract.facts import Facts, ValueFacts
from slice_engine.contract.fragments import (
    Names,
    UnwritableError,
    as_wanted,
    bracketed,
    joined,
    one_or_tuple,
    tuple_code,
)
from slice_engine.contract.kinds import CLASSES, NUMBERS, Kind
from slice_engine.contract.precautions import is_symbolic
from slice_engine.contract.spelling import calculation_code, literal_code, operand_code

_EXACT_MODULES = ("decimal", "fractions")
_BUILT_IN = re.compile(r"(?i)(?:list|tuple|set|frozenset|bytes)\b[^|]*(?:\| None)?$")
_IS_NUMBER = c.IsType((Kind.NUMBER,))
_IS_COLLECTION = c.IsType((Kind.COLLECTION,))
_SQUARE = c.AnyOf((c.Of(Step.NDIM, c.Compare(">", c.Constant(2))), c.HasShape(("n", "n"))))
# Type checkers do not know that an int is Integral, and would take the body for unreachable.
_FOR_TYPE_CHECKERS = {
    Kind.INTEGER: ["int"],
    Kind.NUMBER: ["int", "float"],
    Kind.COMPLEX: ["complex"],
}
# What a number can do, for a project whose own numbers.py hides the standard one.
_NUMBER_METHODS = {Kind.INTEGER: "__index__", Kind.NUMBER: "__float__", Kind.COMPLEX: "__abs__"}


class Dialect(NamedTuple):
    """What the place of a guard allows it to use."""

    has_pairwise: bool = True
    has_numbers: bool = True


def plain_names(name: str) -> str:
    """Spell globals for a reader: modules of functions qualified, types bare."""
    last = name.rpartition(".")[2]
    return name.replace("numpy.", "np.") if last.islower() else last


def to_python(
    condition: Condition, facts: Facts, names: Names = plain_names, *, negated: bool = False
) -> str:
    """Return the test that a valid call passes or, if negated, that an invalid one does.

    It is empty where no test can be written, and `obstacles.obstacle` then says why.
    """
    try:
        return Writer(condition, facts, names).test(negated=negated)
    except UnwritableError:
        return ""


@dataclass
class Writer:
    """Writes one condition. It raises UnwritableError where it cannot do that faithfully."""

    condition: Condition
    facts: Facts
    names: Names = plain_names
    dialect: Dialect = field(default_factory=Dialect)

    def test(self, *, negated: bool = False) -> str:
        whole = c.any_of([*self.condition.exemptions, self.condition.predicate])
        return self._write(whole, self.facts[self.condition.parameter], not negated)

    def array(self, name: str) -> ArrayCode:
        return ArrayCode(self.facts[name], self.facts, self.names, self.operand)

    def is_array(self, name: str) -> bool:
        fact = self.facts[name]
        is_plain = self._is_nested_list(fact) or fact.is_one_or_several
        return name in self.condition.arrays and not is_plain

    def skips_items(self, fact: ValueFacts) -> bool:
        """Whether some of its items may be rows, symbols or text, where numbers are expected."""
        is_open = is_symbolic(self.facts) or fact.may_be_array
        return self._is_nested_list(fact) or fact.is_parsed or (is_open and not fact.annotation)

    def operand(self, operand: Operand | str) -> str:
        match operand:
            case c.LengthOf(name):
                return self.length(self.facts[name])
            case c.SizeOf(name, axis):
                return f"{self.array(name).measure('shape')}[{axis}]"
            case c.Arithmetic(parts):
                return calculation_code([self.operand(part) for part in parts])
        return operand_code(operand)

    def length(self, fact: ValueFacts) -> str:
        if Kind.SPARSE in fact.declared:
            return f"{self.array(fact.name).measure('shape')}[0]"
        return f"{self.names('len')}({self._text(fact)})"

    def total(self, fact: ValueFacts) -> str:
        subject = fact.name
        if self.is_array(fact.name):
            return self.array(fact.name).total()
        if fact.kind is Kind.MAPPING:
            subject += ".values()"
        elif Kind.MAPPING in fact.declared or (fact.kind is Kind.ANY and subject in self.facts):
            is_mapping = self._type((Kind.MAPPING,), fact, True)
            subject = f"{subject}.values() if {is_mapping} else {subject}"
        if Kind.NONE in fact.items:
            subject = f"{self.names('filter')}(None, {subject})"
        return f"{self.names('sum')}({subject})"

    def _write(self, predicate: Predicate, fact: ValueFacts, holds: bool) -> str:
        """Return code that is true where the predicate holds or, unless `holds`, where it fails."""
        if code := self._on_array(predicate, fact, holds):
            return code
        if self._reads_every_row(predicate, fact):
            has_iterators = c.Of(Step.SOME, c.Not(_IS_COLLECTION))
            tests = [self._write(has_iterators, fact, holds), self._plain(predicate, fact, holds)]
            return joined(tests, is_and=not holds)
        return self._plain(predicate, fact, holds)

    def _reads_every_row(self, predicate: Predicate, fact: ValueFacts) -> bool:
        """Whether the test takes all the rows at once, and so cannot skip an iterator."""
        is_by_column = isinstance(predicate, c.Of) and predicate.step is Step.COLUMNS
        is_of_rows = is_by_column or predicate in (q.SQUARE, q.EVEN_LENGTHS)
        return is_of_rows and not self.is_array(fact.name) and fact.items != {Kind.STRING}

    def _plain(self, predicate: Predicate, fact: ValueFacts, holds: bool) -> str:
        subject = fact.name
        match predicate:
            case c.Not(c.Compare() as inner) if _may_be_nan(fact, inner):
                # "Not negative" lets NaN through, and `x >= 0` would not.
                return as_wanted(self._write(inner, fact, True), not holds)
            case c.Not(inner):
                return self._write(inner, fact, not holds)
            case c.About(parameter, inner):
                return self._write(inner, self.facts[parameter], holds)
            case c.AllOf(parts) | c.AnyOf(parts):
                is_and = isinstance(predicate, c.AllOf) == holds
                return joined((self._write(part, fact, holds) for part in parts), is_and)
            case c.Of(step, inner):
                return self._part(step, inner, fact, holds)
            case c.IsType(kinds):
                return self._type(kinds, fact, holds)
            case c.Compare("==", c.Constant(bool(flag))):
                return as_wanted(subject, holds == flag)
            case c.Compare(operator, operand) if holds or not _may_be_nan(fact, predicate):
                operator = operator if holds else c.OPPOSITE[operator]
                return f"{self._number(fact, predicate)} {operator} {self.operand(operand)}"
            case c.MultipleOf(divisor):
                return self._multiple(divisor, fact, holds)
            case c.IsNone() | c.IsDefault():
                other = predicate.name if isinstance(predicate, c.IsDefault) else "None"
                return f"{subject} {'is' if holds else 'is not'} {other}"
            case c.OneOf([choice]) if isinstance(choice.value, str):
                return self._write(c.Compare("==", choice), fact, holds)
            case c.OneOf() | c.MemberOf() | c.Contains():
                return self._membership(predicate, fact, holds)
            case c.Holds(expression):
                tests = [*iterator_tests(expression, self.names), expression]
                return as_wanted(joined(tests, is_and=False), holds)
            case c.HasShape():
                return self.array(fact.name).has_shape(predicate, holds)
        return as_wanted(self._positive(predicate, fact), holds)

    def _on_array(self, predicate: Predicate, fact: ValueFacts, holds: bool) -> str | None:
        """Return the test where the subject or its limit may be an array, and needs its own."""
        is_special = predicate in self.condition.unless and isinstance(predicate, c.Compare)
        may_be_array = fact.is_array or self.is_array(fact.name)
        if may_be_array and (is_special or _compares_whole(predicate)):
            return self._special_value(predicate, fact, holds)
        if is_for_numbers(predicate) and (code := self._on_elements(predicate, fact, holds)):
            return code
        if not self.is_array(fact.name):
            return None
        array = self.array(fact.name)
        match predicate:
            case c.Of(Step.EACH | Step.SOME as step, inner) if is_elementwise(inner):
                is_each = step is Step.EACH
                return array.every(inner if is_each else c.Not(inner), holds == is_each)
            case c.Of(Step.EACH, c.IsType()):
                raise UnwritableError(
                    "the type of an array's elements is not that of a Python value"
                )
            case c.Of(Step.ROWS | Step.COLUMNS as step, c.Of(Step.SUM, inner)):
                if isinstance(inner, c.Compare) and inner.operator == "==":
                    close = array.is_close(array.total(step), self.operand(inner.operand))
                    return as_wanted(close, holds)
                return array.every(inner, holds, array.total(step))
            case c.Of(Step.ROWS | Step.COLUMNS, c.Of(Step.EACH) as inner):
                return self._write(inner, fact, holds)
            case c.Contains(member) if Kind.FRAME not in fact.declared:
                return array.every(c.Compare("!=", member), not holds)
            case c.Has() if predicate in q.ORDERS:
                return array.in_order(q.ORDERS[predicate], holds)
            case q.SQUARE:
                return self._write(_SQUARE, fact, holds)
            case q.UNIQUE if own := array.unique(holds):
                return own
        return None

    def _on_elements(self, predicate: Predicate, fact: ValueFacts, holds: bool) -> str | None:
        if fact.name in self.condition.arrays and not self.is_array(fact.name):
            return self._write(c.Of(Step.EACH, predicate), fact, holds)
        if self.is_array(fact.name):
            is_whole = isinstance(predicate, c.Compare) and predicate.operator in ("==", "!=")
            if is_whole and fact.is_array and fact.declared.isdisjoint(NUMBERS):
                raise UnwritableError("it may be meant of the whole array, or of each element")
        elif not any(map(self.is_array, c.compared_with(predicate))):
            return None
        return self.array(fact.name).every(predicate, holds)

    def _special_value(self, predicate: Predicate, fact: ValueFacts, holds: bool) -> str:
        """`x == "auto"` has no truth value where x is an array."""
        is_text = all(isinstance(value.value, str) for value in c.constants(predicate))
        plain = Writer(replace(self.condition, arrays=()), self.facts, self.names, self.dialect)
        kind = c.IsType((Kind.STRING,)) if is_text else c.Not(c.IsType((Kind.ARRAY,)))
        test = plain._write(predicate, ValueFacts(fact.name), holds)
        known = (*self.condition.only_for, *c.conjuncts(self.condition.when or c.ANYTHING))
        if c.About(fact.name, kind) in known and predicate == self.condition.predicate:
            return test
        return joined([self._write(kind, fact, holds), test], is_and=holds)

    def _positive(self, predicate: Predicate, fact: ValueFacts) -> str:
        subject = fact.name
        match predicate:
            case c.Compare():
                return self._write(predicate, fact, True)
            case c.Between(low, high):
                above, below = (end.operator for end in predicate.ends)
                middle = f"{c.MIRRORED[above]} {self._number(fact, predicate)} {below}"
                return f"{self.operand(low)} {middle} {self.operand(high)}"
            case c.Affix(side, choices):
                return f"{self._text(fact)}.{side}swith({one_or_tuple(map(self.operand, choices))})"
            case c.Matches(pattern):
                code = literal_code(pattern.encode() if fact.declared == {Kind.BYTES} else pattern)
                return f"{self.names('re.search')}({code}, {self._text(fact)})"
            case c.InstanceOf(classes):
                return f"{self.names('isinstance')}({subject}, {one_or_tuple(classes)})"
            case c.SameShape(other):
                shapes = (self.array(name).measure("shape") for name in (fact.name, other.name))
                return " == ".join(shapes)
            case c.HasColumns([name]):
                return f"{literal_code(name)} in {subject}"
            case c.HasColumns(names):
                column = self._fresh("column", subject)
                wanted = tuple_code(map(literal_code, names))
                return f"{self.names('all')}({column} in {subject} for {column} in {wanted})"
            case c.Has(quality):
                template = q.code_for(predicate, fact, has_pairwise=self.dialect.has_pairwise)
                code = q.GLOBAL.sub(lambda name: self.names(name[1]), template)
                subject = self._text(fact) if quality.domain is Kind.STRING else subject
                return code.replace("@", subject)
        raise UnwritableError("it has no form as a test")

    def _text(self, fact: ValueFacts) -> str:
        subject = fact.name
        if not fact.may_be_path:
            return subject
        is_text = bool(fact.annotation) and Kind.BYTES not in fact.declared
        return f"{self.names('os.fspath' if is_text else 'os.fsdecode')}({subject})"

    def _number(self, fact: ValueFacts, comparison: Predicate) -> str:
        subject = fact.name
        if self._may_be_exact(fact) and any(map(_is_rounded, c.operands(comparison))):
            # Decimal("0.01") is less than the float 0.01.
            return f"{self.names('float')}({subject})"
        if Kind.DURATION not in fact.declared or domain_of(comparison) is not Kind.NUMBER:
            return subject
        if fact.declared != {Kind.DURATION}:
            test = f"{self.names('isinstance')}({subject}, {self.names('datetime.timedelta')})"
            return f"({subject}.total_seconds() if {test} else {subject})"
        return f"{subject}.total_seconds()"

    def _may_be_exact(self, fact: ValueFacts) -> bool:
        is_open = fact.declared <= {Kind.NUMBER} and not is_symbolic(self.facts)
        return Kind.EXACT in fact.declared or (is_open and self.facts.imports_any(_EXACT_MODULES))

    def _membership(self, predicate: Predicate, fact: ValueFacts, holds: bool) -> str:
        member, containers = fact.name, [tuple_code(map(self.operand, c.operands(predicate)))]
        match predicate:
            case c.Contains(item):
                member, containers = self.operand(item), [self._text(fact)]
                is_text = isinstance(item, c.Constant) and isinstance(item.value, str | bytes)
                if not (is_text and fact.kind is Kind.ANY):
                    containers += self._values_of(fact)
            case c.MemberOf(container):
                containers = [container.name, *self._values_of(self.facts[container.name])]
        tests = (f"{member} {'in' if holds else 'not in'} {code}" for code in containers)
        # The words may mean either, so the guard refuses only what both refuse.
        is_forbidden = c.Not(predicate) in c.walk(self.condition.predicate)
        return joined(tests, is_and=is_forbidden == holds)

    def _values_of(self, fact: ValueFacts) -> list[str]:
        """Return the code for its values if it may be a Series, whose own `in` tests the index."""
        is_vague = not _BUILT_IN.match(fact.annotation)
        may_be_series = fact.kind not in (Kind.STRING, Kind.MAPPING) and not fact.may_be_path
        may_be_series &= not fact.is_gathered and (is_vague or self.facts.imports_any({"pandas"}))
        return [f"{self.names('list')}({fact.name})"] * may_be_series

    def _multiple(self, divisor: Operand, fact: ValueFacts, holds: bool) -> str:
        subject, code = fact.name, bracketed(self.operand(divisor))
        is_inexact = isinstance(divisor, c.Constant) and isinstance(divisor.value, float)
        is_inexact |= any(self.facts[name].is_float for name in c.mentioned(c.MultipleOf(divisor)))
        test = f"{subject} % {code} {'==' if holds else '!='} 0"
        if is_inexact:
            # 0.3 % 0.1 is nearly 0.1, and a Decimal cannot be divided by a float.
            number = subject if fact.is_float else f"{self.names('float')}({subject})"
            ratio = f"{number} / {code}"
            whole = f"{self.names('round')}({ratio})"
            test = as_wanted(f"{self.names('math.isclose')}({ratio}, {whole}, abs_tol=1e-9)", holds)
        if isinstance(divisor, c.Constant):
            return test
        return joined([f"{code} {'!=' if holds else '=='} 0", test], is_and=holds)

    def _part(
        self,
        step: Step | int | c.Axis | c.Arithmetic,
        inner: Predicate,
        fact: ValueFacts,
        holds: bool,
    ) -> str:
        match step:
            case c.Arithmetic():
                return self._total(inner, self.operand(step), holds)
            case c.Axis(index):
                return self._write(
                    inner, ValueFacts(self.operand(c.SizeOf(fact.name, index))), holds
                )
            case int():
                is_there = c.Of(Step.LENGTH, c.Compare(">", c.Constant(max(step, ~step))))
                item = ValueFacts(
                    f"{fact.name}{'.iloc' * (fact.declared == {Kind.SERIES})}[{step}]"
                )
                inner = _sparing_items(inner)
                parts = [self._write(is_there, fact, holds), self._write(inner, item, holds)]
                return joined(parts, is_and=holds)
            case Step.NDIM:
                return self._write(inner, ValueFacts(self.array(fact.name).measure("ndim")), holds)
            case Step.LENGTH if c.Of(step, inner) == c.NON_EMPTY and not holds:
                return f"{self.length(fact)} == 0"
            case Step.LENGTH:
                return self._write(inner, ValueFacts(self.length(fact)), holds)
            case Step.SUM:
                return self._total(inner, self.total(fact), holds)
        return self._loop(step, inner, fact, holds)

    def _loop(self, step: Step, inner: Predicate, fact: ValueFacts, holds: bool) -> str:
        source = self._text(fact)
        item = self._fresh(_item_name(step, inner, fact), source)
        if step in (Step.ROWS, Step.COLUMNS) and self.is_array(fact.name):
            source = self.array(fact.name).rows(step)
        elif step is Step.COLUMNS:
            source = f"{self.names('zip')}(*{source}{', strict=False' * self.dialect.has_pairwise})"
        elif step is Step.VALUES:
            source += ".values()"
        elif fact.is_one_or_several and fact.name in self.condition.arrays:
            is_several = self._type((Kind.ITERABLE,), fact, True)
            source = f"({source} if {is_several} else [{source}])"
        if step is Step.EACH and self.skips_items(fact) and domain_of(inner) is Kind.NUMBER:
            inner = c.any_of([c.Not(_IS_NUMBER), inner])
        kinds = frozenset() if step is Step.KEYS else fact.items - {Kind.NONE}
        is_own_row = step is Step.COLUMNS or (step is Step.ROWS and self.is_array(fact.name))
        if step is not Step.KEYS and not is_own_row and kinds != {Kind.STRING}:
            inner = _sparing_items(inner)
        part = ValueFacts(
            item, Kind.MAPPING if kinds == {Kind.MAPPING} else Kind.ANY, declared=kinds
        )
        function = self.names("all" if (step is Step.SOME) != holds else "any")
        return f"{function}({self._write(inner, part, holds)} for {item} in {source})"

    def _total(self, inner: Predicate, total: str, holds: bool) -> str:
        if not (isinstance(inner, c.Compare) and inner.operator == "=="):
            binds = any(isinstance(part, c.MultipleOf | c.Has) for part in c.walk(inner))
            return self._write(inner, ValueFacts(bracketed(total) if binds else total), holds)
        # Ten times 0.1 is not 1.0, and single-precision inputs are further off still.
        target = self.operand(inner.operand)
        if arrays := [name for name in self.condition.arrays if self.is_array(name)]:
            return as_wanted(self.array(arrays[0]).is_close(total, target), holds)
        close = f"{self.names('math.isclose')}({total}, {target}, rel_tol=1e-6, abs_tol=1e-6)"
        return as_wanted(close, holds)

    def _type(self, kinds: tuple[Kind, ...], fact: ValueFacts, holds: bool) -> str:
        codes = [as_wanted(test, holds) for test in self._class_tests(kinds, fact.name)]
        if Kind.BOOLEAN in kinds:
            codes.append(self._write(c.OneOf((c.Constant(True), c.Constant(False))), fact, holds))
        if Kind.ARRAY in kinds:
            codes.append(self.array(fact.name).has_dimensions(holds))
        return joined(codes, is_and=not holds)

    def _class_tests(self, kinds: tuple[Kind, ...], subject: str) -> Iterator[str]:
        """Yield tests of which one must hold."""
        names, is_annotated = self.names, self.facts.is_annotated
        methods = {Kind.SIZED: "__len__"} | ({} if self.dialect.has_numbers else _NUMBER_METHODS)
        for kind in (kind for kind in kinds if kind in methods):
            yield f'{names("hasattr")}({subject}, "{methods[kind]}")'
        by_class = [kind for kind in kinds if kind not in methods]
        found = (cls for kind in by_class for cls in CLASSES.get(kind, ()))
        classes = [f"{cls.__module__}.{cls.__name__}".removeprefix("builtins.") for cls in found]
        if is_annotated:
            classes[:0] = [name for kind in by_class for name in _FOR_TYPE_CHECKERS.get(kind, ())]
        elif by_class == [Kind.NUMBER] and c.IsType(kinds) not in c.walk(self.condition.predicate):
            classes = ["numbers.Number"]  # It is only a precaution, so one class will do.
        if classes:
            options = one_or_tuple(map(names, dict.fromkeys(classes)))
            # isinstance narrows Any, after which a body that passed mypy may not.
            if is_annotated and subject in self.facts.untyped:
                yield f"{names('issubclass')}({names('type')}({subject}), {options})"
            else:
                yield f"{names('isinstance')}({subject}, {options})"
        if Kind.CALLABLE in kinds:
            yield f"{names('callable')}({subject})"

    def _is_nested_list(self, fact: ValueFacts) -> bool:
        """Whether it is an "array" or a "matrix" in a module that knows only lists."""
        is_loose = Kind.ARRAY in fact.declared and fact.declared <= {Kind.ARRAY, Kind.COLLECTION}
        return is_loose and not self.facts.has_numpy

    def _fresh(self, base: str, code: str) -> str:
        taken = {*self.facts.names, *re.findall(r"\w+", code)}
        options = (base + (str(number) if number > 1 else "") for number in count(1))
        return next(name for name in options if name not in taken)


def _item_name(step: Step, inner: Predicate, fact: ValueFacts) -> str:
    is_nested = any(isinstance(part, c.Of) and part.step is Step.EACH for part in c.walk(inner))
    usual = "row" if is_nested else "char" if fact.kind is Kind.STRING else "item"
    special = {Step.KEYS: "key", Step.VALUES: "value", Step.ROWS: "row", Step.COLUMNS: "column"}
    return special.get(step, usual)


def _sparing_items(predicate: Predicate) -> Predicate:
    """Let an item pass untested if it is an iterator, and the test would read or measure it."""
    match predicate:
        case c.AllOf(parts) | c.AnyOf(parts):
            return type(predicate)(tuple(map(_sparing_items, parts)))
    if domain_of(predicate) in (Kind.COLLECTION, Kind.SIZED):
        return c.AnyOf((c.Not(_IS_COLLECTION), predicate))
    return predicate


def _compares_whole(predicate: Predicate) -> bool:
    match predicate:
        case c.OneOf() | c.Compare("==", c.Constant(str())):
            return True
    return False


def _is_rounded(operand: Operand) -> bool:
    """Whether it is a float that differs from the number written, as 0.1 does and 0.5 does not."""
    value = operand.value if isinstance(operand, c.Constant) else None
    return isinstance(value, float) and Decimal(value) != Decimal(repr(value))


def _may_be_nan(fact: ValueFacts, comparison: c.Compare) -> bool:
    is_bound = comparison.operator[0] in "<>" and isinstance(comparison.operand, c.Constant)
    return fact.is_float and is_bound
