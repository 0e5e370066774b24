"""Everything that the rules can read from a docstring, without a model."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from slice_engine.base.limits import LONGEST_DOCSTRING, MOST_EXAMPLES, LimitError, limit_docstring
from slice_engine.base.wording import listed, one_line
from slice_engine.contract.conditions import Condition, Grade, Of
from slice_engine.contract.contradictions import contradictions
from slice_engine.contract.evaluate import Truth, holds, judge
from slice_engine.contract.facts import Facts
from slice_engine.contract.words import to_words
from slice_engine.readers.docstring.document import DocstringDocument
from slice_engine.readers.docstring.entries import (
    NamedEntry,
    documented_exceptions,
    unknown_parameters,
)
from slice_engine.readers.docstring.examples import Example
from slice_engine.readers.docstring.layout import DocstringLayout
from slice_engine.readers.docstring.rules.reading import (
    Reading,
    read_docstring,
    read_sentence,
)
from slice_engine.readers.docstring.segments import Section, Segment
from slice_engine.readers.docstring.view import functional_view
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.syntax.signature import Parameter, Signature
from slice_engine.syntax.text import Span

_MODAL = re.compile(
    r"must|should|shall|can ?not|can't|ha(?:s|ve) to|needs? to|require|only|never|야\b|안 ?(?:된|됩)",
    re.I,
)


@dataclass(frozen=True)
class Conflict:
    """A default, an example or other conditions rule out a condition, so it gets no guard."""

    condition: Condition
    default_of: str | None = None
    example: Example | None = None
    rivals: tuple[Condition, ...] | None = None
    """The conditions that it contradicts. With none, it contradicts itself."""

    @property
    def reason(self) -> str:
        if self.rivals is None:
            return f"{self._cause} breaks it"
        others = [f'"{to_words(rival)}"' for rival in self.rivals]
        return f"it contradicts {listed(others)}" if others else "no value can keep it"

    @property
    def message(self) -> str:
        if self.rivals is None:
            return f"{self._cause} breaks the contract: {to_words(self.condition)}"
        return f"{to_words(self.condition)}, but {self.reason}"

    @property
    def _cause(self) -> str:
        if self.example:
            return f"the example {one_line(self.example.snippet.source, 60)}"
        return f"the default of {self.default_of}"


@dataclass(frozen=True)
class Specification(Reading):
    document: DocstringDocument
    conflicts: tuple[Conflict, ...] = ()
    doubts: tuple[Conflict, ...] = ()
    """Conflicts that more likely show a misreading than a fault. Their clauses count as unread."""
    refusal: str | None = None
    """Which limit kept the docstring from being read."""

    @property
    def text(self) -> str:
        return self.document.text

    @property
    def signature(self) -> Signature:
        """Has the parameters' uses only if there is a condition, since they need the body analysed."""
        is_of_use = self.conditions or self.conflicts or self.unread
        return self.document.signature_with_uses if is_of_use else self.document.signature

    @property
    def facts(self) -> Facts:
        return self.document.facts

    @property
    def segments(self) -> tuple[Segment, ...]:
        return self.document.segments

    @property
    def examples(self) -> tuple[Example, ...]:
        return self.document.examples

    @property
    def example_count(self) -> int:
        return sum(not example.is_setup for example in self.examples)

    @functools.cached_property
    def contract_only(self) -> tuple[Segment, ...]:
        segments = self.segments if self.exhausted else ()
        exhausted = (segment for segment in segments if segment.span in self.exhausted)
        return tuple(segment for segment in exhausted if not segment.is_labelled)

    @property
    def view(self) -> str:
        return functional_view(self.text, list(self.segments), set(self.contract_only))

    @functools.cached_property
    def raises(self) -> tuple[NamedEntry, ...]:
        """The exceptions that it documents, whether or not their cases were read."""
        return tuple(documented_exceptions(self.document))

    def stale_rules(self) -> list[NamedEntry]:
        """Return the entries that give a rule for a parameter that the function does not have."""
        entries, signature = list(unknown_parameters(self.document)), self.document.signature
        # A long list of unknown names describes another callable, such as a wrapped one.
        if not 0 < len(entries) <= len(signature.parameters) + 1:
            return []
        restored = (*signature.parameters, *map(Parameter, {entry.name for entry in entries}))
        rules = read_specification(self.text, replace(signature, parameters=restored)).conditions
        return [entry for entry in entries if entry.name in (rule.parameter for rule in rules)]

    @property
    def not_read(self) -> list[Span]:
        """Every clause that may hold a rule and gave none, in order."""
        return sorted({*self.unread, *self.passed_over})

    def why_unread(self, sentence: Span) -> str:
        """Say what kept one of the unread sentences from being read."""
        if self.refusal:
            return self.refusal
        for doubt in self.doubts:
            if doubt.condition.span == sentence:
                return f'this seems to say "{to_words(doubt.condition)}", but {doubt.reason}'
        parts = (span.of(self.text) for span in self.left_over if span.overlaps(sentence))
        if words := [f'"{one_line(part, 60)}"' for part in parts][:3]:
            return f"this sounds like a condition, but {listed(words)} could not be read"
        return "this sounds like a condition, but it could not be turned into a check"


# A `Function` is immutable, so these cannot go stale. Several features ask for the same one in turn.
@functools.lru_cache(maxsize=64)
def document_of(function: Function) -> DocstringDocument:
    return DocstringDocument(
        function.docstring, function.signature, lambda: function.signature_with_uses
    )


@functools.lru_cache(maxsize=64)
def specify(function: Function) -> Specification:
    return _read_within_limits(document_of(function))


def read_specification(text: str, signature: Signature) -> Specification:
    return _read_within_limits(DocstringDocument(text, signature))


def _read_within_limits(document: DocstringDocument) -> Specification:
    text = document.text
    try:
        limit_docstring(len(text), LONGEST_DOCSTRING, "characters")
        # Only a long text can hold too many examples, and it must be refused now.
        if len(text) > MOST_EXAMPLES * len(">>>1"):
            limit_docstring(len(document.examples), MOST_EXAMPLES, "examples")
        return _read(document)
    except LimitError as error:
        document = DocstringDocument(text, document.signature)
        document.layout, document.examples = DocstringLayout([], []), ()
        whole = Span(0, len(text)).stripped(text)
        return Specification(document, unread=(whole,), refusal=str(error))


def _read(document: DocstringDocument) -> Specification:
    reading = read_docstring(document)
    conditions = list(reading.conditions)
    if conditions or "Traceback" in document.text:
        conditions = _with_tracebacks(conditions, document)
    if not conditions:
        return Specification(document, **vars(reading))
    conflicts = find_conflicts(conditions, document.signature, document.examples)
    broken = [conflict.condition for conflict in conflicts]
    kept = tuple(condition for condition in conditions if condition not in broken)
    spans = [condition.span for condition in broken]
    exhausted = tuple(span for span in reading.exhausted if not any(map(span.overlaps, spans)))
    certain = tuple(conflict for conflict in conflicts if _is_certain(conflict, document))
    doubts = tuple(conflict for conflict in conflicts if conflict not in certain)
    unread = dict.fromkeys([*reading.unread, *(doubt.condition.span for doubt in doubts)])
    reading = replace(reading, conditions=kept, exhausted=exhausted, unread=tuple(unread))
    return Specification(document, certain, doubts, **vars(reading))


def _is_certain(conflict: Conflict, document: DocstringDocument) -> bool:
    """Whether both sides are explicit demands. Otherwise we have probably misread one."""

    def is_demanded(side: Condition) -> bool:
        around = (part.text for part in document.segments if part.span.overlaps(side.span))
        is_explicit = side.exception or any(map(_MODAL.search, around))
        return side.grade is Grade.STATED and bool(is_explicit)

    condition, example = conflict.condition, conflict.example
    calls = example.calls if example else [_defaults(document.signature)]
    is_of_another_type = any(judge(condition, call) is Truth.CRASHES for call in calls)
    sides = (condition, *(conflict.rivals or ()))
    # A type of the argument and a rule for its items are most likely two options of one list.
    is_of_items = any(isinstance(side.predicate, Of) for side in sides)
    are_options = is_of_items and any(side.is_type_check for side in sides)
    if conflict.rivals is not None and (condition.when or are_options):
        return False
    return all(map(is_demanded, sides)) and not (is_of_another_type or condition.is_about_presence)


def _with_tracebacks(conditions: list[Condition], document: DocstringDocument) -> list[Condition]:
    """Add what the examples that expect an exception say: its type, its message, even its rule."""
    for example in document.examples:
        error = re.match(r"([\w.]+)(?:: *(.*))?", example.snippet.exception or "")
        if not error or len(example.calls) != 1:
            continue
        name, message, call = error[1], error[2], example.calls[0]
        broken = [condition for condition in conditions if holds(condition, call) is False]
        if message and not broken:
            words = re.sub(r"[,;:]? \(?(?:but )?(?:got|not|was|received)\b[^,]*$", "", message)
            stated = read_sentence(words, Section.TEXT, document).conditions
            # The example proves the reading: its input must break what the message seems to say.
            if any(holds(condition, call) is False for condition in stated):
                new = [structs.replace(rule, span=example.span, exception=name) for rule in stated]
                conditions += new
                broken = [rule for rule in new if holds(rule, call) is False]
        broken.sort(key=lambda condition: not condition.is_type_check)
        for condition in broken[:1]:
            if condition.message is None:
                documented = structs.replace(condition, exception=name, message=message)
                conditions[conditions.index(condition)] = documented
    return conditions


def find_conflicts(
    conditions: Sequence[Condition], signature: Signature, examples: Sequence[Example]
) -> list[Conflict]:
    shown = (_shown_conflict(condition, signature, examples) for condition in conditions)
    found = {conflict.condition: conflict for conflict in shown if conflict}
    # Where an example takes one side of a contradiction, the other side stands.
    for group in contradictions([condition for condition in conditions if condition not in found]):
        for condition in group:
            rivals = tuple(rival for rival in group if rival is not condition)
            found.setdefault(condition, Conflict(condition, rivals=rivals))
    return list(found.values())


def _defaults(signature: Signature) -> dict[str, object]:
    return {parameter.name: parameter.default_value for parameter in signature.parameters}


def _shown_conflict(
    condition: Condition, signature: Signature, examples: Sequence[Example]
) -> Conflict | None:
    defaults = {name: value for name, value in _defaults(signature).items() if value is not UNKNOWN}
    # "One of a and b must be given" is meant to refuse the defaults.
    is_about_presence = all(defaults.get(name) is None for name in condition.parameters)
    if not is_about_presence and holds(condition, defaults) is False:
        return Conflict(condition, next(name for name in condition.parameters if name in defaults))
    for example in examples:
        calls = () if example.expects_exception else example.calls
        if any(holds(condition, call) is False for call in calls):
            return Conflict(condition, example=example)
    return None
