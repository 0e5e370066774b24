"""What is said of `*args` or `**kwargs`, which Python always makes a tuple and a dict."""

from collections.abc import Iterator

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Domain, Kind, Predicate, Step
from slice_engine.contract.facts import Shape
from slice_engine.readers.docstring.rules.pending import Counted, Plural
from slice_engine.readers.docstring.rules.scope import Scope, Subject, singular

_KINDS_OF_A_TUPLE = frozenset(
    {Kind.LIST, Kind.TUPLE, Kind.ITERABLE, Kind.SIZED, Kind.COLLECTION, Kind.SEQUENCE}
)


def meant_subject(scope: Scope, subject: Subject, predicate: Predicate) -> Subject | None:
    """In "names must be a string", `*names` stands for each name. Return None if it is unclear."""
    fact = scope.facts[subject.parameter]
    parts = list(_simple_parts(predicate))
    others = [scope.facts[part.parameter] for part in parts if isinstance(part, c.About)]
    is_about_presence = bool(others) or (parts == [c.IsNone()] and not subject.steps)
    if is_about_presence and any(it.is_gathered for it in (fact, *others)):
        return None  # It is never None, so "given" and "exclusive" mean something else.
    if subject.steps or not fact.is_gathered:
        return subject
    if fact.shape is Shape.MAPPING:
        return None if any(map(_is_of_one_argument, parts)) else subject
    if any(map(_fits_one_or_all, parts)):
        return None
    return subject.then(Step.EACH) if any(map(_is_of_one_argument, parts)) else subject


def _simple_parts(predicate: Predicate) -> Iterator[Predicate]:
    match predicate:
        case c.AllOf(parts) | c.AnyOf(parts):
            for part in parts:
                yield from _simple_parts(part)
        case c.Not(inner):
            yield from _simple_parts(inner)
        case _:
            yield predicate


def _is_of_one_argument(predicate: Predicate) -> bool:
    match predicate:
        case c.Has(quality):
            return quality.domain in (Domain.TEXT, Domain.PATH)
        case Counted(_, noun):
            return singular(noun) in ("character", "char")
        case Plural() | c.Compare("==" | "!=", c.Constant(str())):
            return True
    return isinstance(predicate, c.IsType | c.OneOf | c.Affix | c.Matches)


def _fits_one_or_all(predicate: Predicate) -> bool:
    if isinstance(predicate, c.IsType):
        return not _KINDS_OF_A_TUPLE.isdisjoint(predicate.kinds)
    return isinstance(predicate, c.Contains)
