"""Read the conditions that a docstring's sentences state."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby

from msgspec.structs import replace

from slice_engine.base.limits import MOST_CONDITIONS, limit_docstring
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Grade
from slice_engine.contract.shapes import shared_dimensions
from slice_engine.readers.docstring.document import Document
from slice_engine.readers.docstring.rules.cues import may_hold_rule
from slice_engine.readers.docstring.rules.exemptions import Exemptions, is_validator
from slice_engine.readers.docstring.rules.options import read_options
from slice_engine.readers.docstring.rules.parsing import Sentence, parse_sentences
from slice_engine.readers.docstring.rules.special_values import shared_among
from slice_engine.readers.docstring.rules.unread import left_over, unread_demands, unread_limits
from slice_engine.readers.docstring.segments import Context, Section, Segment
from slice_engine.readers.docstring.sentences import to_sentences
from slice_engine.syntax.text import Span

_READ_SECTIONS = (Section.TEXT, Section.PARAMETERS, Section.PRECONDITIONS, Section.RAISES)
_KEYED_BULLET = r"[-*] [`*]*\w+[`*]* ?:"


@dataclass(frozen=True)
class Cancelled:
    """A condition that other words of the docstring take back."""

    condition: Condition
    by: Span


@dataclass(frozen=True, kw_only=True)
class Reading:
    conditions: tuple[Condition, ...] = ()
    unread: tuple[Span, ...] = ()
    """Clauses that sound like a demand and were not understood."""
    passed_over: tuple[Span, ...] = ()
    """Other clauses of an entry that hold a number, a comparison or choices, and gave nothing."""
    left_over: tuple[Span, ...] = ()
    """The words, within the unread sentences, that were given no role."""
    exhausted: tuple[Span, ...] = ()
    """Sentences that state conditions and nothing else."""
    cancelled: tuple[Cancelled, ...] = ()


def read_docstring(document: Document) -> Reading:
    if not document.signature.names:
        return Reading()
    labels = [
        sentence
        for label in document.layout.labels
        if may_hold_rule(label.text, label.context)
        for sentence in parse_sentences([_without_default(label)], document)
    ]
    groups = _groups(document)
    cued = [_parsed(group, document) if _is_cued(group) else [] for group in groups]
    if any(sentence.conditions or unread_demands(sentence) for sentence in chain(labels, *cued)):
        # The rest matters only now, since it may take a rule back.
        cued = [
            sentences or _parsed(group, document)
            for group, sentences in zip(groups, cued, strict=True)
        ]
    return _read(list(chain(labels, *cued)), document)


def read_sentence(text: str, section: Section, document: Document) -> Reading:
    """Read words that are not in the docstring as if they stood in that section."""
    segment = Segment(text, Span(0, len(text)), Context(section))
    return _read(parse_sentences([segment], document), document)


def weigh_in_context(conditions: Sequence[Condition], document: Document) -> Reading:
    """Weigh conditions that another reader found against the rest of the docstring."""
    sentences = _all_sentences(document)
    exemptions = Exemptions(sentences)
    kept, cancelled = [], []
    for condition in conditions:
        home = next(
            (sentence for sentence in sentences if sentence.segment.span.overlaps(condition.span)),
            None,
        )
        weighed = exemptions.weigh(condition, home) if home else condition
        if isinstance(weighed, Sentence):
            cancelled.append(Cancelled(condition, weighed.segment.span))
        else:
            kept.append(weighed)
    return Reading(conditions=tuple(kept), cancelled=tuple(cancelled))


def open_sentences(document: Document) -> list[Span]:
    """Return the sentences that could hold a condition, and that the rules could not parse."""
    sentences = _all_sentences(document) if document.signature.parameters else []
    if is_validator(sentences, document):
        return []
    return [
        sentence.segment.span for sentence in sentences if sentence.skipped or not sentence.parts
    ]


def _groups(document: Document) -> list[list[Segment]]:
    """Return the passages of each entry, and of each stretch of text, that may hold a rule."""
    passages = (
        passage
        for passage in document.layout.passages
        if passage.context.section in _READ_SECTIONS and not passage.context.is_label
    )
    return [list(group) for _, group in groupby(passages, key=lambda passage: passage.context)]


def _all_sentences(document: Document) -> list[Sentence]:
    return [sentence for group in _groups(document) for sentence in _parsed(group, document)]


def _is_cued(group: list[Segment]) -> bool:
    prose = " ".join(passage.text for passage in group if passage.is_prose)
    is_keyed = group[0].context.parameters and len(re.findall(_KEYED_BULLET, prose)) > 1
    return bool(is_keyed or (prose and may_hold_rule(prose, group[0].context)))


def _parsed(group: list[Segment], document: Document) -> list[Sentence]:
    sentences = parse_sentences(
        to_sentences(document.text, group, document.signature.names), document
    )
    read_options(sentences)
    return sentences


def _read(sentences: list[Sentence], document: Document) -> Reading:
    if not sentences:
        return Reading()
    limit_docstring(
        sum(len(sentence.conditions) for sentence in sentences), MOST_CONDITIONS, "conditions"
    )
    unread = {span: sentence for sentence in sentences for span in unread_demands(sentence)}
    if (unread or any(sentence.conditions for sentence in sentences)) and is_validator(
        sentences, document
    ):
        sentences = [
            sentence for sentence in sentences if sentence.segment.context.section is Section.RAISES
        ]
        unread = {}
    exemptions = Exemptions(sentences)
    conditions, cancelled = _weighed(sentences, exemptions)
    if conditions and "broadcast" not in document.text:
        conditions += shared_dimensions(conditions, document.facts)
    taken_back = {entry.condition for entry in cancelled}
    exhausted = (
        sentence
        for sentence in sentences
        if sentence.is_only_contract and taken_back.isdisjoint(sentence.conditions)
    )
    limits = (
        span
        for sentence in sentences
        if sentence not in exemptions.heeded
        for span in unread_limits(sentence)
    )
    explained = [*unread, *(condition.span for condition in conditions)]
    return Reading(
        conditions=tuple(_with_exceptions(conditions, sentences)),
        unread=tuple(unread),
        passed_over=tuple(span for span in limits if not any(map(span.overlaps, explained))),
        left_over=tuple(
            part
            for span, sentence in unread.items()
            for part in ([span] if sentence.parts else left_over(sentence))
        ),
        exhausted=tuple(sentence.segment.span for sentence in exhausted),
        cancelled=tuple(cancelled),
    )


def _without_default(label: Segment) -> Segment:
    default = re.search(r"(?i)[,;.]?\s*[(\[]?\b(?:by )?defaults?\b(?![\"'])", label.text)
    is_last = default and not re.match(r"[)\]].*\w", label.text[default.end() :])
    text = label.text[: default.start()] if default and is_last else label.text
    return Segment(text.rstrip(", "), label.span, label.context)


def _weighed(
    sentences: list[Sentence], exemptions: Exemptions
) -> tuple[list[Condition], list[Cancelled]]:
    """Return each rule once, with its special values, apart from those that are taken back."""
    found = [(condition, sentence) for sentence in sentences for condition in sentence.conditions]
    # No other rule can be tested before it is known that the argument is there.
    found.sort(key=lambda pair: (pair[0].predicate != c.GIVEN or bool(pair[0].when), pair[0].span))
    stated = [condition for condition, _ in found if condition.grade is Grade.STATED]
    conditions: dict[object, Condition] = {}
    cancelled = []
    for condition, home in found:
        if any(_overrules(demand, condition) for demand in stated):
            continue
        weighed = exemptions.weigh(condition, home)
        if isinstance(weighed, Sentence):
            cancelled.append(Cancelled(condition, weighed.segment.span))
            continue
        sense = _sense(weighed)
        conditions[sense] = _merged(conditions.get(sense, weighed), weighed)
    return shared_among(list(conditions.values())), cancelled


def _merged(first: Condition, again: Condition) -> Condition:
    """Join two wordings of one rule. Of two lists of choices, either may be the incomplete one."""
    predicate = first.predicate
    if isinstance(predicate, c.OneOf) and isinstance(again.predicate, c.OneOf):
        predicate = c.OneOf(tuple(dict.fromkeys(predicate.choices + again.predicate.choices)))
    return replace(
        first,
        predicate=predicate,
        when=first.when or again.when,
        unless=tuple(dict.fromkeys(first.unless + again.unless)),
        exception=first.exception or again.exception,
        grade=again.grade if again.grade is Grade.STATED else first.grade,
    )


def _with_exceptions(conditions: list[Condition], sentences: list[Sentence]) -> Iterator[Condition]:
    """Apply "ValueError: if n is out of range" to the rules on the value of n."""
    documented = {
        name: exception for sentence in sentences for name, exception in sentence.exceptions
    }
    for condition in conditions:
        exception = documented.get(condition.parameter)
        is_of_its_kind = (exception == "TypeError") == condition.is_type_check
        is_apt = is_of_its_kind and not (condition.exception or condition.is_about_presence)
        yield replace(condition, exception=exception) if exception and is_apt else condition


def _overrules(stated: Condition, described: Condition) -> bool:
    """Whether a demand speaks to every point that a description does."""
    if described.grade is not Grade.DESCRIBED:
        return False
    is_same_case = stated.parameter == described.parameter and stated.when in (None, described.when)
    return is_same_case and _points(described.predicate) <= _points(stated.predicate)


def _points(predicate: c.Predicate) -> set[object]:
    match predicate:
        case c.Of(step, inner):
            return {(step, point) for point in _points(inner)}
        case c.Between():
            return {point for end in predicate.ends for point in _points(end)}
        case c.Not(c.Compare(operator, operand)):
            return _points(c.Compare(c.OPPOSITE[operator], operand))
        case c.Compare(operator, operand):
            return {(operator[0], None if isinstance(operand, c.Constant) else operand)}
    return {c.IsType if isinstance(predicate, c.IsType) else predicate}


def _sense(condition: Condition) -> object:
    """Return what two wordings of one rule have in common."""
    name, predicate, when = condition.parameter, condition.predicate, condition.when
    match predicate:
        case c.OneOf() if set(c.mentioned(when or c.ANYTHING)) <= {name}:
            return name, c.OneOf
        case c.Not(c.Compare(operator, operand)):
            predicate = c.Compare(c.OPPOSITE[operator], operand)
        case c.AnyOf(parts):
            # "a excludes b" is "b excludes a".
            sides = (part if isinstance(part, c.About) else c.About(name, part) for part in parts)
            return frozenset(sides), when
    match predicate:
        case c.Compare(operator, c.Argument(other)) if other < name:
            return other, c.Compare(c.MIRRORED[operator], c.Argument(name)), when
    return name, predicate, when
