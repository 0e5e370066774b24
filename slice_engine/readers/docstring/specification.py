"""Stage 1 by rules alone: everything that can be known from a docstring without a model."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from slice_engine.base.limits import LONGEST_DOCSTRING, LimitError, limit_docstring
from slice_engine.base.wording import listed, one_line
from slice_engine.contract.conditions import Condition
from slice_engine.contract.contradictions import contradictions
from slice_engine.contract.evaluate import holds
from slice_engine.contract.facts import Facts, gather_facts
from slice_engine.contract.words import to_words
from slice_engine.readers.docstring.examples import Example, find_examples
from slice_engine.readers.docstring.layout import lay_out
from slice_engine.readers.docstring.rules.rules import read_rules
from slice_engine.readers.docstring.segments import Segment, split_segments, to_sentences
from slice_engine.readers.docstring.sentences import Cancelled, Context, Reading, Section, Sentence
from slice_engine.readers.docstring.view import functional_view
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.syntax.signature import Signature
from slice_engine.syntax.text import Span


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
            return f"{self._culprit} breaks it"
        others = [f'"{to_words(rival)}"' for rival in self.rivals]
        return f"it contradicts {listed(others)}" if others else "no value can keep it"

    @property
    def message(self) -> str:
        if self.rivals is None:
            return f"{self._culprit} breaks the contract: {to_words(self.condition)}"
        return f"{to_words(self.condition)}, but {self.reason}"

    @property
    def _culprit(self) -> str:
        if self.example:
            return f"the example {one_line(self.example.snippet.source, 60)}"
        return f"the default of {self.default_of}"


@dataclass(frozen=True)
class Specification:
    text: str
    signature: Signature
    facts: Facts
    segments: tuple[Segment, ...] = ()
    examples: tuple[Example, ...] = ()
    conditions: tuple[Condition, ...] = ()
    contract_only: tuple[Segment, ...] = ()
    unread: tuple[Span, ...] = ()
    cancelled: tuple[Cancelled, ...] = ()
    conflicts: tuple[Conflict, ...] = ()
    refusal: str | None = None
    """Which limit kept the docstring from being read."""

    @property
    def view(self) -> str:
        return functional_view(self.text, list(self.segments), set(self.contract_only))

    @property
    def example_count(self) -> int:
        return sum(not example.is_setup for example in self.examples)


def specify(function: Function) -> Specification:
    return read_specification(function.docstring, function.signature_with_uses)


# Every keystroke in a docstring adds an entry, of 5 KB or so.
@functools.lru_cache(maxsize=2048)
def read_specification(text: str, signature: Signature) -> Specification:
    try:
        return _read(text, signature)
    except LimitError as error:
        facts, whole = gather_facts(signature, {}, []), Span(0, len(text)).stripped(text)
        return Specification(text, signature, facts, unread=(whole,), refusal=str(error))


def _read(text: str, signature: Signature) -> Specification:
    limit_docstring(len(text), LONGEST_DOCSTRING, "characters")
    passages, labels = lay_out(text, signature.names)
    segments = split_segments(text, passages, signature.names)
    examples = find_examples(text, passages, signature)
    working = [
        call for example in examples if not example.expects_exception for call in example.calls
    ]
    facts = gather_facts(signature, labels, working, text)
    within_examples = {offset for example in examples for offset in range(*example.span)}
    prose = [segment for segment in segments if segment.span.start not in within_examples]
    reading = read_rules(to_sentences(prose), signature, facts)
    conditions = _with_tracebacks(reading, examples, signature, facts)
    conflicts = find_conflicts(conditions, signature, examples)
    broken = [conflict.condition for conflict in conflicts]
    contract_only = [
        segment
        for segment in segments
        if segment.span in reading.exhausted
        and not segment.is_labelled
        and not any(segment.span.overlaps(condition.span) for condition in broken)
    ]
    return Specification(
        text,
        signature,
        facts,
        tuple(segments),
        tuple(examples),
        tuple(condition for condition in conditions if condition not in broken),
        tuple(contract_only),
        reading.unread,
        reading.cancelled,
        tuple(conflicts),
    )


def _with_tracebacks(
    reading: Reading, examples: list[Example], signature: Signature, facts: Facts
) -> list[Condition]:
    """Add what the examples that expect an exception say: its type, its message, even its rule."""
    conditions = list(reading.conditions)
    for example in examples:
        error = re.match(r"([\w.]+)(?:: *(.*))?", example.snippet.exception or "")
        if not error or len(example.calls) != 1:
            continue
        name, message, call = error[1], error[2], example.calls[0]
        broken = [it for it in conditions if holds(it, call) is False]
        if message and not broken:
            words = re.sub(r"[,;:]? \(?(?:but )?(?:got|not|was|received)\b[^,]*$", "", message)
            sentence = Sentence(words, Span(0, len(words)), Context(Section.TEXT))
            stated = read_rules([sentence], signature, facts).conditions
            # The example proves the reading: its input must break what the message seems to say.
            if any(holds(condition, call) is False for condition in stated):
                new = [replace(it, span=example.span, exception=name) for it in stated]
                conditions += new
                broken = [it for it in new if holds(it, call) is False]
        broken.sort(key=lambda condition: not condition.is_type_check)
        for condition in broken[:1]:
            if condition.message is None:
                documented = replace(condition, exception=name, message=message)
                conditions[conditions.index(condition)] = documented
    return conditions


def find_conflicts(
    conditions: Sequence[Condition], signature: Signature, examples: Sequence[Example]
) -> list[Conflict]:
    found = {it: x for it in conditions if (x := _shown_conflict(it, signature, examples))}
    # Where an example takes one side of a contradiction, the other side stands.
    for group in contradictions([it for it in conditions if it not in found]):
        for it in group:
            found.setdefault(it, Conflict(it, rivals=tuple(x for x in group if x is not it)))
    return list(found.values())


def _shown_conflict(
    condition: Condition, signature: Signature, examples: Sequence[Example]
) -> Conflict | None:
    defaults = {
        p.name: p.default_value for p in signature.parameters if p.default_value is not UNKNOWN
    }
    # "One of a and b must be given" is meant to refuse the defaults.
    is_about_presence = all(defaults.get(name) is None for name in condition.parameters)
    if not is_about_presence and holds(condition, defaults) is False:
        return Conflict(
            condition, default_of=next(n for n in condition.parameters if n in defaults)
        )
    for example in examples:
        if not example.expects_exception and any(
            holds(condition, c) is False for c in example.calls
        ):
            return Conflict(condition, example=example)
    return None
