"""Stage 1 with a model: the published reader, alone or after the rules."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from slice_engine.base.settings import Settings
from slice_engine.base.wording import one_line
from slice_engine.contract.conditions import Condition, Grade, Holds
from slice_engine.contract.words import to_words
from slice_engine.readers.docstring.graph import SegmentLink, content_words, ground
from slice_engine.readers.docstring.input_clauses import Clause, clauses_of
from slice_engine.readers.docstring.model_reader import (
    CONDITIONS,
    PUBLISHED_CONDITIONS,
    list_claims,
)
from slice_engine.readers.docstring.rules.exemptions import Cancelled
from slice_engine.readers.docstring.rules.reading import (
    open_sentences,
    read_sentence,
    weigh_in_context,
)
from slice_engine.readers.docstring.segments import Section, Segment
from slice_engine.readers.docstring.specification import Specification, find_conflicts
from slice_engine.readers.docstring.support import (
    accounts_for,
    is_plain_demand,
    says_more,
    supporting,
)
from slice_engine.runtime.models.protocol import Embedder, Model, Request
from slice_engine.syntax.text import Span

_JOINT = re.compile(r"^\W*(?:(?:and|but|where)\s+)?")
_OF_THE_INPUT = re.compile(
    r"\b(?:inputs?|arguments?|where \w+) (?:\S+ )?(?:must|should|ha\w+ to)\b"
)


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
    links: tuple[SegmentLink, ...] = ()
    invented: tuple[str, ...] = ()

    def with_inventions(self) -> "ModelReading":
        """Take the model's word for every condition, as the published method does."""
        extra = (Statement(text, Span(0, 0)) for text in self.invented)
        return replace(self, statements=(*self.statements, *extra), invented=())


def possible_conditions(spec: Specification) -> tuple[Span, ...]:
    """Return the unread sentences, and every other that may say more than the rules took from it."""
    unparsed, considered = open_sentences(spec.document), _considered(spec)
    read = " ".join(map(to_words, _all_that_was_read(spec)))

    def is_possible(segment: Segment) -> bool:
        clauses = [clause for clause in clauses_of(segment, spec.signature.names) if clause.grade]
        if any(map(segment.span.overlaps, unparsed)):
            return bool(clauses)
        if not (any(map(segment.span.overlaps, considered)) or _OF_THE_INPUT.search(segment.text)):
            return False
        return says_more(clauses, read, spec.signature)

    others = (part for part in _prose(spec) if not any(map(part.span.overlaps, spec.unread)))
    return tuple(sorted([*spec.unread, *(part.span for part in others if is_possible(part))]))


def left_to_the_model(spec: Specification) -> Specification:
    """Return the specification as it would be if the rules knew none of its wordings."""
    taken = [*spec.unread, *(condition.span for condition in _all_that_was_read(spec))]
    unread = (
        segment.span
        for segment in _prose(spec, within=taken)
        if any(clause.grade for clause in clauses_of(segment, spec.signature.names))
    )
    return replace(_without_rules(spec), unread=tuple(unread))


def read_alone(
    spec: Specification, model: Model, embedder: Callable[[], Embedder | None], settings: Settings
) -> ModelReading:
    """The published reader."""
    spec = _without_rules(spec)
    segments = _prose(spec)
    if not (segments and spec.signature.parameters):
        return ModelReading(spec)
    claims = list_claims(model, PUBLISHED_CONDITIONS, question_on(segments, spec)) or []
    links = ground(claims, segments, spec.signature, embedder() if claims else None, settings)
    best_links = _best_links(claims, [link for link in links if link.is_supported])
    return ModelReading(
        replace(
            spec, exhausted=tuple(link.segment.span for link in best_links.values() if link.is_edge)
        ),
        tuple(Statement(claim, link.segment.span) for claim, link in best_links.items()),
        tuple(links),
        tuple(claim for claim in claims if claim not in best_links),
    )


def read_after_rules(
    spec: Specification,
    sentences: Sequence[Span],
    model: Model,
    embedder: Callable[[], Embedder | None],
    settings: Settings,
    followed_by: Request | None = None,
) -> ModelReading:
    """Have the model read those sentences. Each stays unread until all its demands are listed."""
    clauses = {segment: _clauses(segment, spec) for segment in _prose(spec, within=sentences)}
    if not (clauses and spec.signature.parameters):
        return ModelReading(spec)
    # Only a sentence that is all contract can leave the view, and only that needs the embedder.
    removable = [
        segment
        for segment in _prose(spec, within=spec.unread)
        if all(clause.grade for clause in clauses[segment])
    ]
    is_view_final = all(segment.is_labelled for segment in removable)
    question = question_on(list(clauses), spec) + _sample_call(spec)
    answer = list_claims(model, CONDITIONS, question, followed_by if is_view_final else None)
    claims = list(dict.fromkeys(part for claim in answer or () for part in _parts(claim, spec)))
    wanted = embedder() if claims and removable else None
    links = ground(claims, list(clauses), spec.signature, wanted, settings)
    sources = {
        link: supporting(link, clauses[link.segment], spec.signature, link.segment in removable)
        for link in links
    }
    best_links = _best_links(claims, [link for link in links if sources[link]])
    statements = [_statement(link, sources[link]) for link in best_links.values()]
    covered = {
        (link.segment, clause)
        for link in links
        for clause in sources[link]
        if accounts_for(link.statement, clause, spec.signature)
    }
    # A small model may skip one demand among several. The docstring's own words then stand in.
    for segment in dict.fromkeys(link.segment for link in best_links.values()):
        for clause in clauses[segment]:
            if (segment, clause) not in covered and is_plain_demand(clause, segment.text):
                statements.append(Statement(_JOINT.sub("", clause.text).rstrip(".;"), segment.span))
                covered.add((segment, clause))
    # The model's "none" may overrule our guess about a description, but not about a demand.
    owed = (Grade.STATED,) if answer == [] else tuple(Grade)
    read = [
        segment.span
        for segment, parts in clauses.items()
        if all((segment, clause) in covered for clause in parts if clause.grade in owed)
    ]
    edges = (
        link.segment for link in best_links.values() if link.is_edge and link.segment in removable
    )
    spec, untyped = _with_typed(spec, statements)
    spec = replace(
        spec,
        exhausted=(*spec.exhausted, *(edge.span for edge in edges if edge.span in read)),
        unread=tuple(span for span in sentences if not any(map(span.overlaps, read))),
        passed_over=tuple(
            span for span in spec.passed_over if not any(map(span.overlaps, sentences))
        ),
    )
    invented = (claim for claim in claims if claim not in best_links)
    return ModelReading(spec, tuple(untyped), tuple(links), tuple(invented))


def question_on(segments: Sequence[Segment], spec: Specification) -> str:
    header = f"{spec.signature.name}({', '.join(spec.signature.names)})"
    return "\n".join([header, *map(_with_subject, segments)])


def _sample_call(spec: Specification) -> str:
    """An example's arguments show which parameter "the list" or "the limit" means."""
    working = (example for example in spec.examples if not example.expects_exception)
    calls = [call for example in working for call in example.calls]
    if not calls or len(spec.signature.names) < 2:
        return ""
    shown = [
        one_line(repr(calls[0][name]), 30) for name in spec.signature.names if name in calls[0]
    ]
    is_whole = len(shown) == len(spec.signature.names)
    return f"\nA call: {spec.signature.name}({', '.join(shown)})" if is_whole else ""


def _without_rules(spec: Specification) -> Specification:
    return replace(
        spec, conditions=(), exhausted=(), unread=(), passed_over=(), cancelled=(), conflicts=()
    )


def _all_that_was_read(spec: Specification) -> list[Condition]:
    cancelled = (entry.condition for entry in spec.cancelled)
    return [*spec.conditions, *cancelled, *(conflict.condition for conflict in spec.conflicts)]


def _considered(spec: Specification) -> list[Span]:
    """Return what the rules read or failed on. They set the rest aside, as a validator's tests."""
    read = (condition.span for condition in _all_that_was_read(spec))
    return [*read, *spec.unread, *open_sentences(spec.document)]


def _prose(spec: Specification, within: Sequence[Span] | None = None) -> list[Segment]:
    return [
        part
        for part in spec.segments
        if part.is_prose and (within is None or any(map(part.span.overlaps, within)))
    ]


def _clauses(segment: Segment, spec: Specification) -> list[Clause]:
    clauses = clauses_of(segment, spec.signature.names)
    if any(clause.grade for clause in clauses):
        return clauses
    return [Clause(one_line(segment.text), Grade.STATED)]  # The rules took it for a demand.


def _parts(claim: str, spec: Specification) -> list[str]:
    """Split "n must be a positive integer", since one half may be stated and the other invented."""
    typed = typed_reading(claim, Span(0, 0), spec)
    return list(map(to_words, typed)) if len(typed) > 1 else [claim]


def _statement(link: SegmentLink, sources: Sequence[Clause]) -> Statement:
    segment = link.segment
    is_stated = any(clause.grade is Grade.STATED for clause in sources)
    named = re.search(r"\b(?:Value|Type)Error\b", segment.text)
    exception = named[0] if named else segment.context.exception
    grade = Grade.STATED if is_stated else Grade.DESCRIBED
    return Statement(link.statement, segment.span, grade, exception)


def _with_typed(
    spec: Specification, statements: Sequence[Statement]
) -> tuple[Specification, list[Statement]]:
    """Add the statements that the rules can read to the conditions, and return the others."""
    conditions, cancelled, untyped = list(spec.conditions), list(spec.cancelled), []
    considered = _considered(spec)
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
        claimed = graded or [opaque]
        is_set_aside = not any(map(statement.span.overlaps, considered))
        if is_set_aside and not all(new.is_type_check for new in claimed):
            # A validator's job is to answer for bad values, so it may refuse only a wrong type.
            cancelled += [Cancelled(new, spec.segments[0].span) for new in claimed]
            continue
        weighed = weigh_in_context(claimed, spec.document)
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


def _best_links(claims: Sequence[str], supported: Sequence[SegmentLink]) -> dict[str, SegmentLink]:
    """Return the best link of each claim that has one."""
    links = {claim: [link for link in supported if link.statement == claim] for claim in claims}
    return {claim: max(own, key=_fit) for claim, own in links.items() if own}


def _fit(link: SegmentLink) -> tuple[int, bool, float]:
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
