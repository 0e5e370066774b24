"""Stage 1 with a model: the published reader, alone or after the rules."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from slice_engine.base.settings import Settings
from slice_engine.base.wording import one_line
from slice_engine.contract.conditions import Condition, Grade, Holds
from slice_engine.contract.words import to_words
from slice_engine.readers.docstring.graph import Link, content_words, ground
from slice_engine.readers.docstring.input_clauses import Clause, clauses_of
from slice_engine.readers.docstring.model_reader import list_conditions
from slice_engine.readers.docstring.rules.reading import (
    open_sentences,
    read_sentence,
    weigh_in_context,
)
from slice_engine.readers.docstring.segments import Section, Segment
from slice_engine.readers.docstring.specification import Specification, find_conflicts
from slice_engine.readers.docstring.support import supporting
from slice_engine.runtime.models.protocol import Embedder, Model
from slice_engine.syntax.text import Span


@dataclass(frozen=True)
class Statement:
    """A condition in the model's words, whose assertion the model must write too."""

    text: str
    span: Span
    grade: Grade = Grade.STATED
    exception: str | None = None


@dataclass(frozen=True)
class ModelReading:
    """A specification, with whatever a model added to it."""

    specification: Specification
    statements: tuple[Statement, ...] = ()
    links: tuple[Link, ...] = ()
    invented: tuple[str, ...] = ()

    def with_inventions(self) -> "ModelReading":
        """Take the model's word for every condition, as the published method does."""
        extra = (Statement(text, Span(0, 0)) for text in self.invented)
        return replace(self, statements=(*self.statements, *extra), invented=())


def possible_conditions(spec: Specification) -> tuple[Span, ...]:
    """Return the unread sentences, and every other that the rules left and that may limit an input."""
    unparsed = open_sentences(spec.document)
    possible = (
        segment.span
        for segment in _prose(spec, within=unparsed)
        if not any(map(segment.span.overlaps, spec.unread))
        and any(clause.grade for clause in clauses_of(segment, spec.signature.names))
    )
    return tuple(sorted([*spec.unread, *possible]))


def read_alone(
    spec: Specification, model: Model, embedder: Callable[[], Embedder | None], settings: Settings
) -> ModelReading:
    """The published reader."""
    spec = replace(
        spec, conditions=(), exhausted=(), unread=(), passed_over=(), cancelled=(), conflicts=()
    )
    segments = _prose(spec, within=[Span(0, len(spec.text))])
    if not (segments and spec.signature.parameters):
        return ModelReading(spec)
    claims = _ask(model, spec, segments) or []
    links = ground(claims, segments, spec.signature, embedder() if claims else None, settings)
    homes = _homes(claims, [link for link in links if link.is_supported])
    return ModelReading(
        replace(
            spec, exhausted=tuple(home.segment.span for home in homes.values() if home.is_edge)
        ),
        tuple(Statement(claim, home.segment.span) for claim, home in homes.items()),
        tuple(links),
        tuple(claim for claim in claims if claim not in homes),
    )


def read_after_rules(
    spec: Specification,
    sentences: Sequence[Span],
    model: Model,
    embedder: Callable[[], Embedder | None],
    settings: Settings,
) -> ModelReading:
    """Have the model read those sentences. Each stays unread until all its demands are listed."""
    clauses = {segment: _clauses(segment, spec) for segment in _prose(spec, within=sentences)}
    if not (clauses and spec.signature.parameters):
        return ModelReading(spec)
    answer = _ask(model, spec, list(clauses))
    claims = list(dict.fromkeys(part for claim in answer or () for part in _parts(claim, spec)))
    # Only a sentence that is all contract can leave the view, and only that needs the embedder.
    removable = [
        segment
        for segment in _prose(spec, within=spec.unread)
        if all(clause.grade for clause in clauses[segment])
    ]
    wanted = embedder() if claims and removable else None
    links = ground(claims, list(clauses), spec.signature, wanted, settings)
    sources = {
        link: supporting(link, clauses[link.segment], spec.signature, link.segment in removable)
        for link in links
    }
    homes = _homes(claims, [link for link in links if sources[link]])
    covered = {(home.segment, clause) for home in homes.values() for clause in sources[home]}
    # The model's "none" may overrule our guess about a description, but not about a demand.
    owed = (Grade.STATED,) if answer == [] else tuple(Grade)
    read = [
        segment.span
        for segment, parts in clauses.items()
        if all((segment, clause) in covered for clause in parts if clause.grade in owed)
    ]
    edges = (home.segment for home in homes.values() if home.is_edge and home.segment in removable)
    spec = replace(
        spec,
        exhausted=(*spec.exhausted, *(edge.span for edge in edges if edge.span in read)),
        unread=tuple(span for span in sentences if not any(map(span.overlaps, read))),
        passed_over=tuple(
            span for span in spec.passed_over if not any(map(span.overlaps, sentences))
        ),
    )
    spec, untyped = _with_typed(spec, [_statement(home, sources[home]) for home in homes.values()])
    invented = (claim for claim in claims if claim not in homes)
    return ModelReading(spec, tuple(untyped), tuple(links), tuple(invented))


def _prose(spec: Specification, within: Sequence[Span]) -> list[Segment]:
    return [
        part for part in spec.segments if part.is_prose and any(map(part.span.overlaps, within))
    ]


def _clauses(segment: Segment, spec: Specification) -> list[Clause]:
    clauses = clauses_of(segment, spec.signature.names)
    if any(clause.grade for clause in clauses):
        return clauses
    return [Clause(one_line(segment.text), Grade.STATED)]  # The rules heard a demand in it.


def _ask(model: Model, spec: Specification, segments: Sequence[Segment]) -> list[str] | None:
    return list_conditions(model, spec.signature, "\n".join(map(_with_subject, segments)))


def _parts(claim: str, spec: Specification) -> list[str]:
    """Split "n must be a positive integer", since one half may be stated and the other invented."""
    typed = typed_reading(claim, Span(0, 0), spec)
    return list(map(to_words, typed)) if len(typed) > 1 else [claim]


def _statement(home: Link, sources: Sequence[Clause]) -> Statement:
    segment = home.segment
    is_stated = any(clause.grade is Grade.STATED for clause in sources)
    named = re.search(r"\b(?:Value|Type)Error\b", segment.text)
    exception = named[0] if named else segment.context.exception
    grade = Grade.STATED if is_stated else Grade.DESCRIBED
    return Statement(home.statement, segment.span, grade, exception)


def _with_typed(
    spec: Specification, statements: Sequence[Statement]
) -> tuple[Specification, list[Statement]]:
    """Add the statements that the rules can read to the conditions, and return the others."""
    conditions, cancelled, untyped = list(spec.conditions), list(spec.cancelled), []
    for statement in statements:
        typed = typed_reading(statement.text, statement.span, spec)
        # Until its assertion is written, a statement is weighed as a test that we cannot read.
        names = spec.signature.names
        subject = next(filter(names.__contains__, re.findall(r"\w+", statement.text)), names[0])
        opaque = Condition(subject, Holds("False"), statement.span, message=statement.text)
        graded = [
            structs.replace(each, grade=statement.grade, exception=statement.exception)
            for each in typed
        ]
        weighed = weigh_in_context(graded or [opaque], spec.document)
        cancelled += weighed.cancelled
        if typed:
            known = {condition.rule for condition in conditions}
            conditions += [new for new in weighed.conditions if new.rule not in known]
        elif weighed.conditions:
            untyped.append(statement)
    conflicts = find_conflicts(conditions, spec.signature, spec.examples)
    broken = [conflict.condition for conflict in conflicts]
    spec = replace(
        spec,
        conditions=tuple(condition for condition in conditions if condition not in broken),
        conflicts=(*spec.conflicts, *conflicts),
        cancelled=tuple(cancelled),
    )
    return spec, untyped


def _with_subject(segment: Segment) -> str:
    entry = ", ".join(segment.context.parameters)
    return f"{entry}: {one_line(segment.text)}" if entry else one_line(segment.text)


def _homes(claims: Sequence[str], supported: Sequence[Link]) -> dict[str, Link]:
    """Return the best link of each claim that has one."""
    links = {claim: [link for link in supported if link.statement == claim] for claim in claims}
    return {claim: max(own, key=_fit) for claim, own in links.items() if own}


def _fit(link: Link) -> tuple[int, bool, float]:
    shared = content_words(link.statement) & content_words(link.segment.text)
    return len(shared), link.is_edge, link.cosine or link.overlap


def typed_reading(text: str, span: Span, spec: Specification) -> list[Condition]:
    """Pass the model's words through the rule reader, so that it need only rephrase."""
    reading = read_sentence(text, Section.PRECONDITIONS, spec.document)
    return [
        structs.replace(condition, span=span)
        for condition in reading.conditions
        if not reading.unread
    ]
