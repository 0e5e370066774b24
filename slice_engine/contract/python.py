"""Turn a condition into a Python expression."""

import ast
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from itertools import count
from typing import NamedTuple

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Kind, Operand, Predicate, Step
from slice_engine.contract.facts import Facts, Shape
from slice_engine.syntax.nodes import parse_expression

Names = Callable[[str], str]
"""Says how to spell a global such as `len` or `math.isfinite` where the code will stand."""

_CLASSES = {
    Kind.INTEGER: ["numbers.Integral"],
    Kind.NUMBER: ["numbers.Real", "decimal.Decimal"],
    Kind.COMPLEX: ["numbers.Number"],
    Kind.BOOL: ["bool"],
    Kind.STRING: ["str"],
    Kind.BYTES: ["bytes", "bytearray", "memoryview"],
    Kind.LIST: ["list", "tuple"],
    Kind.TUPLE: ["tuple"],
    Kind.SET: ["set", "frozenset"],
    Kind.MAPPING: ["collections.abc.Mapping"],
    Kind.ITERABLE: ["collections.abc.Iterable"],
    Kind.SIZED: ["collections.abc.Sized"],
    Kind.COLLECTION: ["collections.abc.Collection"],
    Kind.SEQUENCE: ["collections.abc.Sequence"],
}
# Type checkers do not know that an int is Integral, and would take the body for unreachable.
_FOR_TYPE_CHECKERS = {
    Kind.INTEGER: ["int"],
    Kind.NUMBER: ["int", "float"],
    Kind.COMPLEX: ["complex"],
}
_GLOBAL = re.compile(r"\$([\w.]+)")


class _Binding(IntEnum):
    OR = 0
    AND = 1
    TIGHT = 2


class _Code(NamedTuple):
    text: str
    binding: _Binding = _Binding.TIGHT


def plain_names(name: str) -> str:
    """Spell globals for a reader: modules of functions qualified, types bare."""
    last = name.rpartition(".")[2]
    return name if last.islower() else last


def to_python(
    condition: Condition, facts: Facts, names: Names = plain_names, *, negated: bool = False
) -> str:
    """Return the test that a valid call passes or, if negated, that an invalid one does."""
    if isinstance(condition.predicate, c.Holds):
        return _model_written(condition.predicate.expression, negated).text
    escapes = [*condition.unless, *map(c.Not, condition.only_for)]
    if condition.when:
        escapes.append(c.Not(condition.when))
    whole = c.any_of([*escapes, condition.predicate])
    return _Writer(facts, names).write(whole, condition.parameter, not negated).text


def operand_code(operand: Operand | str, names: Names = plain_names) -> str:
    match operand:
        case c.Constant(value):
            return literal_code(value)
        case c.Argument(name):
            return name
        case c.LengthOf(name):
            return f"{names('len')}({name})"
        case c.SizeOf(name, axis):
            return f"{name}.shape[{axis}]"
        case c.Arithmetic(parts):
            code = " ".join(operand_code(part, names) for part in parts)
            return code.replace("( ", "(").replace(" )", ")")
    return operand


def literal_code(value: object) -> str:
    """Return a literal, in double quotes where that needs no more escapes."""
    code = repr(value)
    if isinstance(value, str) and code.startswith("'") and '"' not in value:
        return f'"{code[1:-1]}"'
    return code


@dataclass
class _Writer:
    facts: Facts
    names: Names

    def write(self, predicate: Predicate, subject: str, holds: bool) -> _Code:
        match predicate:
            case c.Not(c.Compare() as inner) if self._may_be_nan(subject, inner):
                # "Not negative" lets NaN through, and `x >= 0` would not.
                return _negate(self.write(inner, subject, True), not holds)
            case c.Not(inner):
                return self.write(inner, subject, not holds)
            case c.About(parameter, inner):
                return self.write(inner, parameter, holds)
            case c.AllOf(parts) | c.AnyOf(parts):
                is_and = isinstance(predicate, c.AllOf) == holds
                return _join((self.write(part, subject, holds) for part in parts), is_and)
            case c.Of(c.Arithmetic() as calculation, inner):
                return self._total(inner, operand_code(calculation, self.names), holds)
            case c.Of(Step() | int() as step, inner):
                return self._part(step, inner, subject, holds)
            case c.IsType(kinds):
                return self._type(kinds, subject, holds)
            case c.Compare("==", c.Constant(bool(flag))):
                return _negate(_Code(subject), holds == flag)
            case c.Compare(operator, operand) if holds or not self._may_be_nan(subject, predicate):
                operator = operator if holds else c.OPPOSITE[operator]
                return _Code(f"{subject} {operator} {operand_code(operand, self.names)}")
            case c.MultipleOf(divisor):
                return self._multiple(divisor, subject, holds)
            case c.IsNone() | c.IsDefault():
                other = predicate.name if isinstance(predicate, c.IsDefault) else "None"
                return _Code(f"{subject} {'is' if holds else 'is not'} {other}")
            case c.OneOf() | c.MemberOf() | c.Contains():
                member, container = self._membership(predicate, subject)
                return _Code(f"{member} {'in' if holds else 'not in'} {container}")
        return _negate(self._positive(predicate, subject), holds)

    def _positive(self, predicate: Predicate, subject: str) -> _Code:
        match predicate:
            case c.Compare():
                return self.write(predicate, subject, True)
            case c.Between(low, high):
                first, last = (operand_code(end, self.names) for end in (low, high))
                above, below = (end.operator for end in predicate.ends)
                return _Code(f"{first} {c.MIRRORED[above]} {subject} {below} {last}")
            case c.Affix(side, choices):
                return _Code(f"{subject}.{side}swith({_tuple(map(operand_code, choices))})")
            case c.Matches(pattern):
                return _Code(f"{self.names('re.search')}({literal_code(pattern)}, {subject})")
            case c.Has(quality):
                code = _GLOBAL.sub(lambda name: self.names(name[1]), quality.code)
                return _Code(code.replace("@", subject), _binding_of(quality.code))
        raise TypeError(f"no code for {predicate!r}")

    def _membership(self, predicate: Predicate, subject: str) -> tuple[str, str]:
        match predicate:
            case c.Contains(member):
                return operand_code(member), subject
            case c.MemberOf(container):
                return subject, container.name
            case c.OneOf(choices):
                codes = [operand_code(choice) for choice in choices]
                return subject, f"({', '.join(codes)}{',' * (len(codes) == 1)})"
        raise TypeError(f"no members in {predicate!r}")

    def _multiple(self, divisor: Operand, subject: str, holds: bool) -> _Code:
        code = operand_code(divisor, self.names)
        code = f"({code})" if isinstance(divisor, c.Arithmetic) else code
        test = _Code(f"{subject} % {code} {'==' if holds else '!='} 0")
        if isinstance(divisor, c.Constant):
            return test
        return _join([_Code(f"{code} {'!=' if holds else '=='} 0"), test], is_and=holds)

    def _part(self, step: Step | int, inner: Predicate, subject: str, holds: bool) -> _Code:
        if isinstance(step, int):
            is_there = c.Of(Step.LENGTH, c.Compare(">", c.Constant(step if step >= 0 else ~step)))
            parts = [(is_there, subject), (inner, f"{subject}[{step}]")]
            return _join((self.write(p, s, holds) for p, s in parts), is_and=holds)
        if step is Step.LENGTH and inner == c.Compare(">", c.Constant(0)) and not holds:
            return _Code(f"{self.names('len')}({subject}) == 0")
        if step is Step.LENGTH:
            return self.write(inner, f"{self.names('len')}({subject})", holds)
        if step is Step.SUM:
            return self._total(inner, f"{self.names('sum')}({subject})", holds)
        item = self._item_name(step, inner, subject)
        source = f"{subject}.values()" if step is Step.VALUES else subject
        function = self.names("all" if (step is Step.SOME) != holds else "any")
        return _Code(f"{function}({self.write(inner, item, holds).text} for {item} in {source})")

    def _total(self, inner: Predicate, total: str, holds: bool) -> _Code:
        if not (isinstance(inner, c.Compare) and inner.operator == "=="):
            needs_brackets = " " in total and any(
                isinstance(p, c.MultipleOf | c.Has) for p in c.walk(inner)
            )
            return self.write(inner, f"({total})" if needs_brackets else total, holds)
        # Ten times 0.1 is not 1.0, and single-precision inputs are further off still.
        target = operand_code(inner.operand, self.names)
        close = f"{self.names('math.isclose')}({total}, {target}, rel_tol=1e-6, abs_tol=1e-6)"
        return _negate(_Code(close), holds)

    def _type(self, kinds: tuple[Kind, ...], subject: str, holds: bool) -> _Code:
        is_typed = self.facts.is_annotated
        builtins = [n for kind in kinds if is_typed for n in _FOR_TYPE_CHECKERS.get(kind, ())]
        classes = dict.fromkeys(builtins + [n for kind in kinds for n in _CLASSES.get(kind, ())])
        tests = []
        if classes:
            options = _tuple(map(self.names, classes))
            # isinstance narrows Any, after which a body that passed mypy may not.
            if is_typed and subject in self.facts.untyped:
                test = f"{self.names('issubclass')}({self.names('type')}({subject}), {options})"
            else:
                test = f"{self.names('isinstance')}({subject}, {options})"
            tests.append(_negate(_Code(test), holds))
        if Kind.CALLABLE in kinds:
            tests.append(_negate(_Code(f"{self.names('callable')}({subject})"), holds))
        if Kind.BOOLEAN in kinds:
            tests.append(self.write(c.OneOf((c.Constant(True), c.Constant(False))), subject, holds))
        return _join(tests, is_and=not holds)

    def _item_name(self, step: Step, inner: Predicate, subject: str) -> str:
        is_nested = any(isinstance(part, c.Of) and part.step is Step.EACH for part in c.walk(inner))
        is_text = subject in self.facts and self.facts[subject].shape is Shape.TEXT
        usual = "row" if is_nested else "char" if is_text else "item"
        base = {Step.KEYS: "key", Step.VALUES: "value"}.get(step, usual)
        taken = {*self.facts.names, *re.findall(r"\w+", subject)}
        options = (base + (str(number) if number > 1 else "") for number in count(1))
        return next(name for name in options if name not in taken)

    def _may_be_nan(self, subject: str, comparison: c.Compare) -> bool:
        is_order = comparison.operator[0] in "<>" and isinstance(comparison.operand, c.Constant)
        return is_order and subject in self.facts and self.facts[subject].is_float


def _tuple(codes: Iterable[str]) -> str:
    items = list(codes)
    return items[0] if len(items) == 1 else f"({', '.join(items)})"


def _join(parts: Iterable[_Code], is_and: bool) -> _Code:
    codes = list(parts)
    if len(codes) <= 1:
        return codes[0] if codes else _Code(str(is_and))
    binding = _Binding.AND if is_and else _Binding.OR
    texts = (p.text if p.binding in (binding, _Binding.TIGHT) else f"({p.text})" for p in codes)
    return _Code((" and " if is_and else " or ").join(texts), binding)


def _negate(code: _Code, holds: bool) -> _Code:
    if holds:
        return code
    if code.binding is not _Binding.TIGHT:
        return _Code(f"not ({code.text})")
    match parse_expression(code.text):
        case ast.UnaryOp(op=ast.Not()):
            return _Code(code.text.removeprefix("not "))
        case ast.Compare(ops=[ast.Eq()]) if code.text.count(" == ") == 1:
            return _Code(code.text.replace(" == ", " != "))
        case ast.Compare(ops=[ast.IsNot()]) if code.text.count(" is not ") == 1:
            return _Code(code.text.replace(" is not ", " is "))
    return _Code(f"not {code.text}")


def _binding_of(template: str) -> _Binding:
    return _Binding.AND if " and " in template else _Binding.TIGHT


def _model_written(expression: str, negated: bool) -> _Code:
    is_loose = isinstance(parse_expression(expression), ast.BoolOp | ast.IfExp)
    return _negate(_Code(expression, _Binding.OR if is_loose else _Binding.TIGHT), not negated)
