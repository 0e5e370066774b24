"""What a condition or an existing test is about, coarsely enough that spelling does not matter."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Operator, Step
from slice_engine.syntax.nodes import UNKNOWN, last_name, literal_value, names_in


class Aspect(Enum):
    TYPE = auto()
    LOWER = auto()
    UPPER = auto()
    VALUE = auto()
    """Equal to, or among, certain values."""
    EXCLUDED = auto()
    RELATION = auto()
    DIVISIBILITY = auto()
    PRESENCE = auto()
    OTHER = auto()
    """Something that we cannot see through, which may be anything."""


class Part(Enum):
    ITEM = auto()
    LENGTH = auto()
    DERIVED = auto()


@dataclass(frozen=True)
class Facet:
    parameter: str
    path: tuple[Part, ...] = ()
    aspect: Aspect = Aspect.OTHER
    limit: float | None = None
    is_strict: bool = False

    def at(self, part: Part) -> "Facet":
        return replace(self, path=(*self.path, part))

    def covers(self, wanted: "Facet") -> bool:
        """Whether a check of this may well enforce that. In doubt it does, and nothing is added."""
        if self.parameter != wanted.parameter:
            return False
        if self.aspect is Aspect.OTHER or Part.DERIVED in self.path:
            own = tuple(part for part in self.path if part is not Part.DERIVED)
            return wanted.path[: len(own)] == own and wanted.aspect is not Aspect.TYPE
        if self.path != wanted.path:
            return (
                wanted.aspect is Aspect.OTHER
                and self.path[:1] == (Part.ITEM,)
                and self.aspect is not Aspect.TYPE
            )
        if self.aspect is Aspect.VALUE:
            return True
        if wanted.aspect is Aspect.OTHER:
            return self.aspect in (Aspect.RELATION, Aspect.DIVISIBILITY)
        if self.aspect is not wanted.aspect:
            return (
                self.aspect is Aspect.RELATION
                and wanted.aspect in (Aspect.LOWER, Aspect.UPPER)
                and wanted.limit is None
            )
        if self.limit is None or wanted.limit is None or self.aspect is Aspect.EXCLUDED:
            return True
        return self.tightness >= wanted.tightness

    def is_same_test(self, other: "Facet") -> bool:
        if (self.parameter, self.path, self.aspect) != (other.parameter, other.path, other.aspect):
            return False
        if self.aspect in (Aspect.LOWER, Aspect.UPPER) and None not in (self.limit, other.limit):
            return self.tightness == other.tightness
        return self.limit == other.limit

    @property
    def tightness(self) -> float:
        """Rank bounds as integers would, for which `> 0` and `>= 1` are one."""
        assert self.limit is not None
        return (self.limit if self.aspect is Aspect.LOWER else -self.limit) + self.is_strict


Aliases = Mapping[str, list[Facet]]
"""For each local name, the parts of the parameters that it stands for."""

_OPERATORS: dict[type, Operator] = {
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
}  # fmt: skip
_TYPE_TESTS = {"isinstance", "issubclass", "type", "hasattr", "callable", "is_integer", "isscalar"}
_SAME_VALUE = {"int", "float", "list", "tuple", "index", "str", "sorted", "asarray", "enumerate"}


def facets_of_condition(condition: Condition) -> list[Facet]:
    return list(_demanded(condition.predicate, Facet(condition.parameter), holds=True))


def facets_of_test(test: ast.expr, holds: bool, aliases: Aliases) -> Iterator[Facet]:
    """Yield what a test demands, if a valid call is one for which it comes out as `holds`."""
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=inner):
            yield from facets_of_test(inner, not holds, aliases)
        case ast.BoolOp(values=parts):
            for part in parts:
                yield from facets_of_test(part, holds, aliases)
        case ast.Call(args=[ast.GeneratorExp() | ast.ListComp() as loop]) if last_name(test) in (
            "all",
            "any",
        ):
            for clause in loop.generators:
                aliases = {**aliases, **items_bound(clause.target, clause.iter, aliases)}
            yield from facets_of_test(loop.elt, holds, aliases)
        case ast.Call() if last_name(test) in _TYPE_TESTS:
            yield from _all_of(test.args[0] if test.args else test.func, Aspect.TYPE, aliases)
        case ast.Compare(left=left, ops=operators, comparators=others):
            for first, operator, second in zip([left, *others], operators, others, strict=False):
                yield from _comparison(first, operator, second, holds, aliases)
        case ast.BinOp(op=ast.Mod()):
            yield from _comparison(test, ast.NotEq(), ast.Constant(0), holds, aliases)
        case ast.Name() | ast.Call(func=ast.Name(id="len")) if holds:
            for subject in subjects_of(test, aliases):
                yield _bound(subject, "!=", 0)
                yield _bound(subject.at(Part.LENGTH), ">", 0)
                yield replace(subject, aspect=Aspect.PRESENCE)
                if subject.path[-1:] == (Part.LENGTH,):
                    yield _bound(subject, ">", 0)
        case ast.Name():
            yield from _all_of(test, Aspect.PRESENCE, aliases)
        case _:
            yield from _all_of(test, Aspect.OTHER, aliases)


def subjects_of(node: ast.expr, aliases: Aliases) -> list[Facet]:
    """Return the parts of parameters that an expression stands for."""
    match node:
        case ast.Name(id=name):
            return aliases.get(name, [])
        case ast.NamedExpr(value=inner):
            return subjects_of(inner, aliases)
        case ast.Call(func=ast.Name(id="len"), args=[inner]) if isinstance(
            inner, ast.Name | ast.Subscript
        ):
            return [subject.at(Part.LENGTH) for subject in subjects_of(inner, aliases)]
        case ast.Call(func=ast.Name(id="min" | "max"), args=[inner]) | ast.Subscript(value=inner):
            return [subject.at(Part.ITEM) for subject in subjects_of(inner, aliases)]
        case ast.Call(func=ast.Name(id="min" | "max"), args=several):
            return [subject for inner in several for subject in subjects_of(inner, aliases)]
        case ast.Call(args=[inner], keywords=[]) if last_name(node) in _SAME_VALUE:
            return subjects_of(inner, aliases)
        case ast.Call(func=ast.Attribute(value=inner, attr="values" | "keys" | "items")):
            return subjects_of(inner, aliases)
    derived = (
        subject.at(Part.DERIVED)
        for name in sorted(names_in(node))
        for subject in aliases.get(name, [])
    )
    return list(
        dict.fromkeys(replace(s, path=s.path[: s.path.index(Part.DERIVED) + 1]) for s in derived)
    )


def items_bound(target: ast.expr, source: ast.expr, aliases: Aliases) -> dict[str, list[Facet]]:
    """Return what the variables of `for target in source` stand for."""
    if isinstance(source, ast.Tuple | ast.List):
        items = [subject for element in source.elts for subject in subjects_of(element, aliases)]
    else:
        items = [subject.at(Part.ITEM) for subject in subjects_of(source, aliases)]
    return dict.fromkeys(names_in(target), items)


def _all_of(node: ast.expr, aspect: Aspect, aliases: Aliases) -> Iterator[Facet]:
    if isinstance(node, ast.Call) and last_name(node) == "type" and node.args:
        node = node.args[0]
    node = node.value if isinstance(node, ast.Attribute) and aspect is Aspect.TYPE else node
    return (replace(subject, aspect=aspect) for subject in subjects_of(node, aliases))


def _comparison(
    left: ast.expr, operator: ast.cmpop, right: ast.expr, holds: bool, aliases: Aliases
) -> Iterator[Facet]:
    sign = _OPERATORS.get(type(operator))
    sign = sign if holds or not sign else c.OPPOSITE[sign]
    for own, other, direction in ((left, right, sign), (right, left, sign and c.MIRRORED[sign])):
        subjects, limit = subjects_of(own, aliases), literal_value(other)
        if isinstance(own, ast.BinOp) and isinstance(own.op, ast.Mod):
            is_whole = literal_value(own.right) == 1
            yield from _all_of(own.left, Aspect.TYPE if is_whole else Aspect.DIVISIBILITY, aliases)
        elif last_name(own) == "type" or (
            subjects
            and subjects == subjects_of(other, aliases)
            and "int" in (last_name(own), last_name(other))
        ):
            yield from _all_of(own, Aspect.TYPE, aliases)
        elif limit is None:
            yield from _all_of(own, Aspect.PRESENCE, aliases)
        elif not direction:
            is_among = isinstance(operator, ast.In | ast.Is) == holds
            aspect = (
                (Aspect.VALUE if is_among else Aspect.EXCLUDED) if own is left else Aspect.OTHER
            )
            yield from _all_of(own, aspect, aliases)
        elif subjects_of(other, aliases):
            yield from _all_of(own, Aspect.RELATION, aliases)
        else:
            for subject in subjects:
                yield _bound(subject, direction, limit)
                if direction == "!=" and limit is not UNKNOWN and not limit:
                    is_length = subject.path[-1:] == (Part.LENGTH,)
                    yield _bound(subject if is_length else subject.at(Part.LENGTH), ">", 0)


def _bound(subject: Facet, operator: Operator, limit: object) -> Facet:
    aspect = {"=": Aspect.VALUE, "!": Aspect.EXCLUDED, ">": Aspect.LOWER, "<": Aspect.UPPER}[
        operator[0]
    ]
    number = limit if isinstance(limit, int | float) else None
    return replace(subject, aspect=aspect, limit=number, is_strict=len(operator) == 1)


def _demanded(predicate: c.Predicate, subject: Facet, holds: bool) -> Iterator[Facet]:
    match predicate:
        case c.Not(inner):
            yield from _demanded(inner, subject, not holds)
        case c.About(name, inner):
            yield from _demanded(inner, Facet(name), holds)
        case c.AllOf(parts) | c.AnyOf(parts):
            # A check of any alternative is a check of the choice, so the first stands for all.
            for part in parts if isinstance(predicate, c.AllOf) else parts[-1:]:
                yield from _demanded(part, subject, holds)
        case c.Of(Step.SUM | c.Arithmetic()):
            yield subject
        case c.Of(step, inner):
            yield from _demanded(
                inner, subject.at(Part.LENGTH if step is Step.LENGTH else Part.ITEM), holds
            )
        case c.Between():
            for end in predicate.ends:
                yield from _demanded(end, subject, holds)
        case c.Compare(operator, c.Constant(value)):
            yield _bound(subject, operator if holds else c.OPPOSITE[operator], value)
        case c.Compare() | c.OneOf() | c.MemberOf() | c.IsType() | c.MultipleOf() | c.IsNone():
            aspects = {
                c.Compare: Aspect.RELATION, c.IsType: Aspect.TYPE, c.MultipleOf: Aspect.DIVISIBILITY,
                c.IsNone: Aspect.PRESENCE,
            }  # fmt: skip
            yield replace(
                subject,
                aspect=aspects.get(type(predicate), Aspect.VALUE if holds else Aspect.EXCLUDED),
            )
        case _:
            yield subject
