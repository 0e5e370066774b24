"""Read the conditions that a docstring's sentences state."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from operator import attrgetter

from msgspec.structs import replace

from slice_engine.base.limits import MOST_CONDITIONS, limit_docstring
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Grade
from slice_engine.contract.shapes import shared_dimensions
from slice_engine.readers.docstring.document import DocstringDocument
from slice_engine.readers.docstring.rules.cues import may_hold_rule
from slice_engine.readers.docstring.rules.exemptions import (
    Cancelled,
    is_validator,
    share_special_values,
    with_exemptions,
)
from slice_engine.readers.docstring.rules.options import read_options
from slice_engine.readers.docstring.rules.sentence import Sentence, parse_sentences
from slice_engine.readers.docstring.rules.unread import left_over, unread_demands, unread_limits
from slice_engine.readers.docstring.segments import Context, Section, Segment
from slice_engine.readers.docstring.sentences import to_sentences
from slice_engine.syntax.text import Span

_READ_SECTIONS = (Section.TEXT, Section.PARAMETERS, Section.PRECONDITIONS, Section.RAISES)
_KEYED_BULLET = r"[-*] [`*]*\w+[`*]* ?:"


@dataclass(frozen=True, kw_only=True)
class Reading:
    conditions: tuple[Condition, ...] = ()
    unread: tuple[Span, ...] = ()
    """Clauses that sound like a demand and were not understood."""
    passed_over: tuple[Span, ...] = ()
    """Other clauses of an entry that hold a number, a comparison or choices, and gave nothing."""
    unparsed: tuple[Sentence, ...] = ()
    """The unread clauses that are whole sentences."""
    exhausted: tuple[Span, ...] = ()
    """Sentences that state conditions and nothing else."""
    cancelled: tuple[Cancelled, ...] = ()

    @property
    def left_over(self) -> list[Span]:
        """The words of the unread clauses that no phrase covers. Computed lazily, for hints."""
        whole = {sentence.span: sentence for sentence in self.unparsed}
        parts = (left_over(whole[span]) if span in whole else [span] for span in self.unread)
        return list(chain.from_iterable(parts))


def read_docstring(document: DocstringDocument) -> Reading:
    if not document.signature.names:
        return Reading()
    labels = [
        sentence
        for label in document.layout.labels
        if may_hold_rule(label.text, label.context)
        for sentence in parse_sentences([_without_default(label)], document)
    ]
    groups = _groups(document)
    parsed = [_parsed(group, document) if _has_cue(group) else [] for group in groups]
    if any(sentence.conditions or unread_demands(sentence) for sentence in chain(labels, *parsed)):
        # The text without a cue matters only now, since it may take a rule back.
        parsed = [
            done or _parsed(group, document) for group, done in zip(groups, parsed, strict=True)
        ]
    return _read(labels, list(chain(*parsed)), document)


def read_sentence(text: str, section: Section, document: DocstringDocument) -> Reading:
    """Read words that are not in the docstring as if they stood in that section."""
    segment = Segment(text, Span(0, len(text)), Context(section))
    return _read([], parse_sentences([segment], document), document)


def weigh_in_context(conditions: Sequence[Condition], document: DocstringDocument) -> Reading:
    """Apply the docstring's exemptions to conditions that another reader found."""
    prose = _all_sentences(document)
    results = []
    for condition in conditions:
        source = next((found for found in prose if found.span.overlaps(condition.span)), None)
        results.append(with_exemptions(condition, source, prose) if source else condition)
    return Reading(
        conditions=tuple(result for result in results if isinstance(result, Condition)),
        cancelled=tuple(result for result in results if isinstance(result, Cancelled)),
    )


def open_sentences(document: DocstringDocument) -> list[Span]:
    """Return the sentences that could hold a condition, and that the rules could not parse."""
    prose = _all_sentences(document) if document.signature.parameters else []
    if is_validator(prose, document):
        return []
    return [sentence.span for sentence in prose if sentence.skipped or not sentence.parts]


def _groups(document: DocstringDocument) -> list[list[Segment]]:
    """Return the passages of each entry, and of each stretch of text, that may hold a rule."""
    return [
        list(group)
        for context, group in groupby(document.layout.passages, key=attrgetter("context"))
        if context.section in _READ_SECTIONS and not context.is_label
    ]


def _all_sentences(document: DocstringDocument) -> list[Sentence]:
    return [sentence for group in _groups(document) for sentence in _parsed(group, document)]


def _has_cue(group: list[Segment]) -> bool:
    prose, context = " ".join([part.text for part in group if part.is_prose]), group[0].context
    is_keyed = context.parameters and ":" in prose and len(re.findall(_KEYED_BULLET, prose)) > 1
    return bool(is_keyed or (prose and may_hold_rule(prose, context)))


def _parsed(group: list[Segment], document: DocstringDocument) -> list[Sentence]:
    segments = to_sentences(document.text, group, document.signature.names)
    sentences = parse_sentences(segments, document)
    read_options(sentences)
    return sentences


def _read(labels: list[Sentence], prose: list[Sentence], document: DocstringDocument) -> Reading:
    count = sum(len(sentence.conditions) for sentence in labels + prose)
    limit_docstring(count, MOST_CONDITIONS, "conditions")
    unread = {span: sentence for sentence in labels + prose for span in unread_demands(sentence)}
    if (unread or count) and is_validator(prose, document):
        labels, unread = [], {}
        prose = [sentence for sentence in prose if sentence.context.section is Section.RAISES]
    sentences = labels + prose
    conditions, cancelled = _conditions_of(sentences, prose) if count else ([], [])
    if conditions and "broadcast" not in document.text:
        conditions += shared_dimensions(conditions, document.facts)
    taken_back = {entry.condition for entry in cancelled}
    limits = chain(*(unread_limits(sentence) for sentence in sentences if not sentence.exempts))
    explained = [*unread, *(condition.span for condition in conditions)]
    return Reading(
        conditions=tuple(_with_exceptions(conditions, sentences)),
        unread=tuple(unread),
        passed_over=tuple(span for span in limits if not any(map(span.overlaps, explained))),
        # Copies, so that the parsers' tables are not kept in memory.
        unparsed=tuple(
            Sentence(old.segment, old.scope) for old in unread.values() if not old.parts
        ),
        exhausted=tuple(
            sentence.span
            for sentence in (sentences if count else ())
            if sentence.is_only_contract and taken_back.isdisjoint(sentence.conditions)
        ),
        cancelled=tuple(cancelled),
    )


def _without_default(label: Segment) -> Segment:
    default = re.search(r"(?i)[,;.]?\s*[(\[]?\b(?:by )?defaults?\b(?![\"'])", label.text)
    is_last = default and not re.match(r"[)\]].*\w", label.text[default.end() :])
    text = label.text[: default.start()] if default and is_last else label.text
    return Segment(text.rstrip(", "), label.span, label.context)


def _conditions_of(
    sentences: list[Sentence], prose: list[Sentence]
) -> tuple[list[Condition], list[Cancelled]]:
    """Return each rule once, with its special values, apart from those that are taken back."""
    found = [(condition, sentence) for sentence in sentences for condition in sentence.conditions]
    # No other rule can be tested before it is known that the argument is there.
    found.sort(key=lambda pair: (pair[0].predicate != c.GIVEN or bool(pair[0].when), pair[0].span))
    stated = [condition for condition, _ in found if condition.grade is Grade.STATED]
    conditions: dict[object, Condition] = {}
    cancelled = []
    for condition, source in found:
        if any(_overrules(demand, condition) for demand in stated):
            continue
        result = with_exemptions(condition, source, prose)
        if isinstance(result, Cancelled):
            cancelled.append(result)
        else:
            key = _canonical(result)
            conditions[key] = _merged(conditions.get(key, result), result)
    return share_special_values(list(conditions.values())), cancelled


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
    documented = dict(chain(*(sentence.exceptions.items() for sentence in sentences)))
    for condition in conditions:
        exception = documented.get(condition.parameter)
        fits = (exception == "TypeError") == condition.is_type_check
        applies = fits and not (condition.exception or condition.is_about_presence)
        yield replace(condition, exception=exception) if exception and applies else condition


def _overrules(stated: Condition, described: Condition) -> bool:
    """Whether a demand limits everything that a description does, and so replaces it."""
    if described.grade is not Grade.DESCRIBED:
        return False
    is_same_case = stated.parameter == described.parameter and stated.when in (None, described.when)
    return is_same_case and _aspects(described.predicate) <= _aspects(stated.predicate)


def _aspects(predicate: c.Predicate) -> set[object]:
    """Return what a predicate limits, such as the lower bound or the type, but not how far."""
    match predicate:
        case c.Of(step, inner):
            return {(step, aspect) for aspect in _aspects(inner)}
        case c.Between():
            return {aspect for end in predicate.ends for aspect in _aspects(end)}
        case c.Not(c.Compare(operator, operand)):
            return _aspects(c.Compare(c.OPPOSITE[operator], operand))
        case c.Compare(operator, operand):
            return {(operator[0], None if isinstance(operand, c.Constant) else operand)}
    return {c.IsType if isinstance(predicate, c.IsType) else predicate}


def _canonical(condition: Condition) -> object:
    """Return a key that is the same for two wordings of one rule."""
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
