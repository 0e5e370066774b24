"""Read sentences one by one, each with what the ones before it have established."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, takewhile

from msgspec.structs import replace

from slice_engine.base.limits import LONGEST_SENTENCE
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Grade, Predicate
from slice_engine.contract.kinds import Kind
from slice_engine.readers.docstring.document import Document
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.constraints import Constraint, to_checked
from slice_engine.readers.docstring.rules.cues import is_worth_reading
from slice_engine.readers.docstring.rules.forms import GRAMMAR
from slice_engine.readers.docstring.rules.grammar import Parser
from slice_engine.readers.docstring.rules.meaning import passed
from slice_engine.readers.docstring.rules.scope import Subjects, TextScope, named
from slice_engine.readers.docstring.rules.structure import (
    CONSTRAINING,
    PREMISES,
    SKIPPED,
    Constituent,
    after_premise,
    parse_sentence,
    type_assumed,
)
from slice_engine.readers.docstring.rules.tokens import Token, tokenize
from slice_engine.readers.docstring.segments import Context, Segment
from slice_engine.syntax.text import Span

_OTHER_VALUES = r"\d|\b(?:larger|higher|bigger|greater|smaller|lower|above|below|beyond)\b"
_JOINING = (",", "and", "--")


@dataclass(eq=False)
class Sentence:
    """A sentence, with what was made of it."""

    segment: Segment
    scope: TextScope
    parts: list[Constituent] = field(default_factory=list)
    """Empty unless every token has one."""
    conditions: list[Condition] = field(default_factory=list)
    exceptions: list[tuple[str, str]] = field(default_factory=list)
    """Parameters, each with the exception for breaking any of its rules."""
    skipped: list[Constituent] = field(default_factory=list)
    """The clauses that were left unread, where others were read."""
    is_candidate: bool = False

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenize(self.segment.text, self.segment.span.start, self.scope.document.spellings)

    @cached_property
    def parser(self) -> Parser:
        return Parser(GRAMMAR, self.tokens[:LONGEST_SENTENCE], self.scope)

    @property
    def is_about_instances(self) -> bool:
        """Whether it is a class's prose, and names no parameter."""
        context = self.segment.context
        is_prose = context.is_of_class and not context.parameters
        return is_prose and not any(token.name for token in self.tokens)

    @property
    def is_only_contract(self) -> bool:
        is_stated = {condition.grade for condition in self.conditions} == {Grade.STATED}
        telling = {"gloss", "naming", "purpose", "resumption", "remark"}
        return (
            is_stated and not self.skipped and telling.isdisjoint(part.name for part in self.parts)
        )

    @property
    def has_demand(self) -> bool:
        return any(condition.grade is Grade.STATED for condition in self.conditions)

    def span_of(self, part: Constituent) -> Span:
        """Return where a role stands, without the words that join it to the one before."""
        tokens = self.tokens[part.start : part.end]
        first = next((token for token in tokens if token.word not in _JOINING), tokens[0])
        return Span(first.span.start, tokens[-1].span.end)


def parse_sentences(segments: Sequence[Segment], document: Document) -> list[Sentence]:
    """Read the sentences of one entry, or of one stretch of prose."""
    context = segments[0].context if segments else Context()
    entry_text = " ".join(segment.text for segment in segments) if context.parameters else ""
    scope = TextScope(document, context, entry_text)
    sentences: list[Sentence] = []
    for index, segment in enumerate(segments):
        previous = sentences[-1] if sentences else None
        opens_entry = bool(scope.entry) and index == 0 and not segment.is_bullet
        if is_cued := is_worth_reading(segment, opens_entry):
            scope = replace(
                scope, opens_entry=opens_entry, has_demand=False, topic=_topic(previous)
            )
        sentence = Sentence(segment, scope, is_candidate=is_cued)
        if is_cued and not (previous and _is_limited_by(previous)):
            _read(sentence, sentences)
        sentences.append(sentence)
        if sentence.conditions and not any(condition.when for condition in sentence.conditions):
            scope = sentence.parts[-1].scope
    return sentences


def _topic(previous: Sentence | None) -> Subjects | None:
    """What "it" means at the start of a sentence, where that is not the entry's parameter."""
    if not previous or previous.scope.entry:
        return None
    if previous.parts:
        return previous.parts[-1].scope.topic
    first = previous.tokens[0].name if previous.tokens else None
    return named(first) if first else None


def _is_limited_by(previous: Sentence) -> bool:
    """Whether what follows is the same thought: "If mode is 'a', do this; n must be even"."""
    if not (previous.segment.text.endswith(";") and previous.tokens):
        return False
    first = previous.tokens[0]
    return bool(first.value or previous.segment.lead_in) or first.word in ("if", "when", "unless")


def _read(sentence: Sentence, earlier: list[Sentence]) -> None:
    if heading := _heading_over(sentence, earlier):
        premise = dict(heading.parser.matches("premise", 0)).get(len(heading.tokens) - 1)
        if not premise:
            return
    else:
        premise = _standing_premise(earlier[-1]) if earlier else None
    wordings = _wordings(sentence)
    if sentence.scope.entry and (words := re.match(r"(?i)otherwise,?", sentence.segment.text)):
        premise = _remaining_case(earlier)
        wordings = iter([sentence.tokens[1 + words[0].endswith(",") :]] if premise else [])
    scope = after_premise(premise, sentence.scope) if premise else sentence.scope
    for tokens in wordings:
        if len(tokens) > LONGEST_SENTENCE:
            continue
        is_as_written = tokens is sentence.tokens and scope is sentence.scope
        parser = sentence.parser if is_as_written else Parser(GRAMMAR, tokens, scope)
        with suppress(RecursionError):
            if any(_take(sentence, tokens, parts, premise) for parts in parse_sentence(parser)):
                return


def _heading_over(sentence: Sentence, earlier: list[Sentence]) -> Sentence | None:
    """Return the line, such as "If a float:", under which a sentence is indented."""
    text = sentence.scope.document.text

    def indent(other: Sentence) -> int:
        line = text[text.rfind("\n", 0, other.segment.span.start) + 1 : other.segment.span.end]
        return len(line) - len(line.lstrip())

    for other in reversed(earlier) if not sentence.segment.lead_in else ():
        if re.match(r"(?:If|When|For) [^\n]*:(?:\n|$)", other.segment.text):
            return other if indent(other) < indent(sentence) else None
    return None


def _standing_premise(previous: Sentence) -> Predicate | None:
    """After "If a float, the share of samples.", "Must be below 1." is about floats."""
    names = previous.scope.entry
    if not (names and previous.segment.text.startswith("If")):
        return None
    premises = (premise for _, premise in previous.parser.matches("premise", 0))
    found = next((premise for premise in premises if type_assumed(premise)), None)
    return found if found and previous.scope.kind(names[0]) is Kind.MIXED else None


def _remaining_case(earlier: list[Sentence]) -> Predicate | None:
    """Return what "otherwise" leaves, if every case before it opens its sentence and can be read."""
    cases = []
    for sentence in earlier:
        end, premise = next(iter(sentence.parser.matches("premise", 0)), (0, None))
        words = [token.word for token in sentence.tokens[end:]]
        if premise and words[:1] == [","] and words[1:2] != ["or"]:
            cases.append(premise)
        elif {"if", "when"} & {*words} or any(token.value for token in sentence.tokens):
            return None
    return c.all_of(map(p.negation, cases)) if cases else None


def _wordings(sentence: Sentence) -> Iterator[list[Token]]:
    """Yield the sentence as a whole, which a list makes of several parts of the docstring."""
    segment, scope = sentence.segment, sentence.scope
    if sentence.is_about_instances:
        return
    if segment.bullets:
        yield from _with_choices(sentence)
    if not (segment.is_bullet or segment.lead_in):
        is_leader = segment.bullets and segment.text.endswith(":")
        yield sentence.tokens[:-1] if is_leader else sentence.tokens
        return
    here = Span(segment.span.start, segment.span.start)
    words = tokenize(segment.lead_in.rstrip(":"), 0, scope.document.spellings)
    lead_in = [replace(token, span=here) for token in words]
    # A bullet of an entry is about one option. Any other must make sense after its lead-in.
    if not (lead_in or scope.entry) or Parser(GRAMMAR, lead_in, scope).matches("list_of_rules", 0):
        yield sentence.tokens
    elif lead_in:
        yield lead_in + sentence.tokens


def _with_choices(sentence: Sentence) -> Iterator[list[Token]]:
    """Put the values that open each bullet after the words that lead into the list."""
    choices: list[Token] = []
    for bullet in sentence.segment.bullets:
        keys = Sentence(bullet, sentence.scope).parser.matches("bullet_key", 0)
        if not keys:
            return
        for token in keys[0][1]:
            choices += [Token("or", "or", token.span), token]
    end = sentence.segment.span.end
    yield sentence.tokens + choices[1:]
    yield [
        *takewhile(lambda token: token.word != ":", sentence.tokens),
        Token(":", ":", Span(end, end)),
        *choices[1:],
    ]


def _take(
    sentence: Sentence, tokens: list[Token], parts: list[Constituent], standing: Predicate | None
) -> bool:
    """Turn the roles into conditions. A clause whose claim cannot be checked is skipped."""
    scope = sentence.scope
    premises = [part.meaning for part in parts if part.name in PREMISES]
    if len(premises) > 1 or any(_is_cut_short(*pair, tokens) for pair in pairwise(parts)):
        return False
    # "If a, b, and c" lists the parts of one case.
    commas = [part.end for part in parts if part.name == "or_else" and part.meaning == ","]
    if commas and "or" not in (part.meaning for part in parts if part.start > commas[-1]):
        return False
    is_if_given = any(part.name == "if_given" for part in parts)
    premise = premises[0] if premises else standing
    conditions, exceptions, skipped = [], [], []
    for part in parts:
        constraints = part.meaning if part.name in CONSTRAINING else ()
        span = Span(tokens[part.start].span.start, tokens[part.end - 1].span.end)
        rules = [constraint for constraint in constraints if not constraint.is_only_an_exception]
        found = [_conditions(constraint, span, scope, premise, is_if_given) for constraint in rules]
        if None in found or part.name in SKIPPED:
            skipped.append(part)
            continue
        conditions += [condition for some in found for condition in some or ()]
        exceptions += [
            (constraint.demand.parameter, constraint.exception)
            for constraint in constraints
            if constraint not in rules
        ]
    if conditions or exceptions:
        sentence.parts, sentence.tokens, sentence.skipped = parts, tokens, skipped
        sentence.conditions, sentence.exceptions = conditions, exceptions
    return bool(sentence.parts)


def _conditions(
    constraint: Constraint,
    span: Span,
    scope: TextScope,
    premise: Predicate | None,
    is_if_given: bool,
) -> list[Condition] | None:
    if scope.context.is_of_class and constraint.grade is Grade.DESCRIBED:
        return None  # An attribute is described as it is after the constructor has run.
    cases = [premise, constraint.when]
    if is_if_given and set(c.mentioned(constraint.demand)).isdisjoint(scope.entry):
        # A rule on the entry's own parameter lets None through anyway.
        if not (given := passed(scope, scope.own())):
            return None
        cases.append(given)
    when = c.all_of(filter(None, cases)) if any(cases) else None
    return to_checked(constraint._replace(when=when), span, scope)


def _is_cut_short(part: Constituent, following: Constituent, tokens: list[Token]) -> bool:
    """Whether skipped words may go on with a list, as in "only letters and emoji"."""
    if following.name != "rest" or part.name not in CONSTRAINING:
        return False
    if following.meaning == "that":  # It narrows a noun, which helps only if that is demanded.
        return not all(
            p.type_of(constraint.said) or isinstance(constraint.said, c.OneOf)
            for constraint in part.meaning
        )
    # "0-1: a share, 2-100: a count" lists ranges.
    rest = " ".join(token.word for token in tokens[following.start : following.end])
    if part.meaning[0].grade is Grade.DESCRIBED and re.search(_OTHER_VALUES, rest):
        return True
    parts = [part for constraint in part.meaning for part in c.walk(constraint.demand)]
    lists: tuple[type, ...] = (c.OneOf, c.AnyOf, c.Affix)
    if following.meaning == "," or any(
        getattr(part, "step", None) is c.Step.EACH for part in parts
    ):
        lists += (p.TypeNoun, c.Has)
    return any(isinstance(part, lists) or p.values_of(part) for part in parts)
