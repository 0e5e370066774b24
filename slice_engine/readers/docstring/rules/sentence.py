"""Turn sentences into conditions, each with what the earlier sentences have established."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise, takewhile
from typing import Any

from msgspec.structs import replace

from slice_engine.base.limits import LONGEST_SENTENCE
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Grade, Predicate
from slice_engine.contract.kinds import Kind
from slice_engine.readers.docstring.document import DocstringDocument
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.constraints import Constraint, to_checked
from slice_engine.readers.docstring.rules.cues import is_worth_reading
from slice_engine.readers.docstring.rules.forms import GRAMMAR
from slice_engine.readers.docstring.rules.meaning import passed
from slice_engine.readers.docstring.rules.parser import Parser
from slice_engine.readers.docstring.rules.scope import Subjects, TextScope, named
from slice_engine.readers.docstring.rules.structure import (
    CONSTRAINING,
    PREMISES,
    SKIPPED,
    Constituent,
    after_premise,
    may_parse,
    parse_sentence,
    type_assumed,
)
from slice_engine.readers.docstring.rules.tokens import Token, splits_figure, tokenize, tokens_of
from slice_engine.readers.docstring.segments import Context, Segment
from slice_engine.syntax.text import Span

_OTHER_VALUES = r"\d|\b(?:larger|higher|bigger|greater|smaller|lower|above|below|beyond)\b"
_JOINING = (",", "and", "--")
_EXPLAINING = {"gloss", "naming", "purpose", "resumption", "remark"}
_WITHIN_RULE = {*CONSTRAINING, *PREMISES, "purpose", "denial"}


class Sentence:
    """A sentence, with the result of parsing it."""

    def __init__(self, segment: Segment, scope: TextScope, has_cue: bool = False) -> None:
        self.segment, self.scope, self.has_cue = segment, scope, has_cue
        self.text, self.span, self.context = segment.text, segment.span, segment.context
        self.parts: Sequence[Constituent] = ()
        """Empty unless the whole sentence parsed."""
        self.skipped: Sequence[Constituent] = ()
        """The parts that were left unread."""
        self.conditions: list[Condition] = []
        self.exceptions: dict[str, str] = {}
        """For some parameters, the exception for breaking any of their rules."""
        self.exempts = False
        """Whether it has loosened or cancelled a condition."""
        self._found: dict[str, list[Any]] = {}

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenize(self.text, self.span.start, self.scope.document.spellings)

    @cached_property
    def parser(self) -> Parser:
        return Parser(GRAMMAR, self.tokens[:LONGEST_SENTENCE], self.scope)

    @property
    def is_about_instances(self) -> bool:
        """Whether it is a class's prose, and names no parameter."""
        is_prose = self.context.is_of_class and not self.context.parameters
        return is_prose and not any(token.name for token in self.tokens)

    @property
    def grades(self) -> set[Grade]:
        return {condition.grade for condition in self.conditions}

    @property
    def is_only_contract(self) -> bool:
        names = (part.name for part in self.parts)
        return self.grades == {Grade.STATED} and not self.skipped and _EXPLAINING.isdisjoint(names)

    def span_of(self, part: Constituent) -> Span:
        """Return where a part stands, without the words that join it to the one before."""
        tokens = self.tokens[part.start : part.end]
        first = next((token for token in tokens if token.word not in _JOINING), tokens[0])
        return Span(first.span.start, tokens[-1].span.end)

    def find(self, table: str) -> list[Any]:
        """Return the meanings of a table's phrases, outside the parts that state a rule."""
        if table not in self._found:
            rules = (part for part in self.parts if part.name in _WITHIN_RULE)
            taken = {index for part in rules for index in range(part.start, part.end)}
            self._found[table] = [
                meaning
                for start, end, meaning in self.parser.anywhere(table, skipped=taken)
                if not (splits_figure(self.tokens, start) or splits_figure(self.tokens, end))
            ]
        return self._found[table]


def parse_sentences(segments: Sequence[Segment], document: DocstringDocument) -> list[Sentence]:
    """Read the sentences of one entry, or of one stretch of prose."""
    context = segments[0].context if segments else Context()
    entry_text = " ".join(segment.text for segment in segments) if context.parameters else ""
    scope = TextScope(document, context, entry_text)
    sentences: list[Sentence] = []
    for segment in segments:
        previous = sentences[-1] if sentences else None
        is_first = bool(context.parameters) and not (previous or segment.is_bullet)
        if has_cue := is_worth_reading(segment, is_first):
            scope = replace(scope, opens_entry=is_first, has_demand=False, topic=_topic(previous))
        sentence = Sentence(segment, scope, has_cue)
        if has_cue and not (previous and _limits_next(previous)):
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
    first = next(tokens_of(previous.text, 0, previous.scope.document.spellings), None)
    return named(first.name) if first and first.name else None


def _limits_next(previous: Sentence) -> bool:
    """Whether its case covers the next sentence: "If mode is 'a', do this; n must be even"."""
    if not (previous.text.endswith(";") and previous.tokens):
        return False
    first = previous.tokens[0]
    return bool(first.value or previous.segment.lead_in) or first.word in ("if", "when", "unless")


def _read(sentence: Sentence, earlier: list[Sentence]) -> None:
    otherwise = re.match(r"(?i)otherwise,?", sentence.text) if sentence.scope.entry else None
    rest = sentence.tokens[1 + otherwise[0].endswith(",") :] if otherwise else None
    for tokens in _wordings(sentence) if rest is None else [rest]:
        if len(tokens) > LONGEST_SENTENCE:
            continue
        is_as_written = tokens is sentence.tokens
        parser = sentence.parser if is_as_written else Parser(GRAMMAR, tokens, sentence.scope)
        with suppress(RecursionError):
            if may_parse(parser) and (premise := _premise_for(sentence, earlier, bool(otherwise))):
                if premise != c.ANYTHING:
                    parser = Parser(GRAMMAR, tokens, after_premise(premise, sentence.scope))
                if any(
                    _accept(sentence, tokens, parts, premise) for parts in parse_sentence(parser)
                ):
                    return


def _premise_for(sentence: Sentence, earlier: list[Sentence], is_else: bool) -> Predicate | None:
    """Return the case that earlier sentences limit this one to, or None if it cannot be read."""
    premise: Predicate | None
    if heading := _heading_over(sentence, earlier):
        premise = dict(heading.parser.matches("premise", 0)).get(len(heading.tokens) - 1)
    else:
        premise = (_carried_premise(earlier[-1]) if earlier else None) or c.ANYTHING
    return premise and (_remaining_case(earlier) if is_else else premise)


def _heading_over(sentence: Sentence, earlier: list[Sentence]) -> Sentence | None:
    """Return the line, such as "If a float:", under which a sentence is indented."""
    text = sentence.scope.document.text

    def indent(other: Sentence) -> int:
        line = text[text.rfind("\n", 0, other.span.start) + 1 : other.span.end]
        return len(line) - len(line.lstrip())

    for other in reversed(earlier) if not sentence.segment.lead_in else ():
        if re.match(r"(?:If|When|For) [^\n]*:(?:\n|$)", other.text):
            return other if indent(other) < indent(sentence) else None
    return None


def _carried_premise(previous: Sentence) -> Predicate | None:
    """Return a premise that still holds: "If a float, the share of samples. Must be below 1."."""
    names = previous.scope.entry
    if not (names and previous.text.startswith("If")):
        return None
    premises = (premise for _, premise in previous.parser.matches("premise", 0))
    found = next(filter(type_assumed, premises), None)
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
    """Yield the tokens to try: its own, or those joined with its bullets or its lead-in."""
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
    end = sentence.span.end
    yield sentence.tokens + choices[1:]
    yield [
        *takewhile(lambda token: token.word != ":", sentence.tokens),
        Token(":", ":", Span(end, end)),
        *choices[1:],
    ]


def _accept(
    sentence: Sentence, tokens: list[Token], parts: list[Constituent], carried: Predicate
) -> bool:
    """Give the sentence the conditions of a parse, if any. A part that cannot be checked is skipped."""
    premises = [part.meaning for part in parts if part.name in PREMISES] or [carried]
    if len(premises) > 1 or any(_is_cut_short(*pair, tokens) for pair in pairwise(parts)):
        return False
    # Without a final "or", "If a, b, and c" lists the parts of one case.
    if [part.meaning for part in parts if part.name == "or_else"][-1:] == [","]:
        return False
    is_if_given = any(part.name == "if_given" for part in parts)
    conditions, skipped, exceptions = [], [], dict[str, str]()
    for part in parts:
        constraints = part.meaning if part.name in CONSTRAINING else ()
        span = Span(tokens[part.start].span.start, tokens[part.end - 1].span.end)
        rules = [constraint for constraint in constraints if not constraint.is_only_an_exception]
        found = [
            _conditions(rule, span, sentence.scope, premises[0], is_if_given) for rule in rules
        ]
        if None in found or part.name in SKIPPED:
            skipped.append(part)
            continue
        conditions += [condition for some in found for condition in some or ()]
        others = (constraint for constraint in constraints if constraint.is_only_an_exception)
        exceptions |= {other.demand.parameter: other.exception for other in others}
    if conditions or exceptions:
        sentence.parts, sentence.tokens, sentence.skipped = parts, tokens, skipped
        sentence.conditions, sentence.exceptions = conditions, exceptions
    return bool(sentence.parts)


def _conditions(
    rule: Constraint, span: Span, scope: TextScope, premise: Predicate, is_if_given: bool
) -> list[Condition] | None:
    if scope.context.is_of_class and rule.grade is Grade.DESCRIBED:
        return None  # An attribute is described as it is after the constructor has run.
    cases = [case for case in (premise, rule.when) if case and case != c.ANYTHING]
    # A rule on the entry's own parameter needs no "if given": it lets None through anyway.
    if is_if_given and set(c.mentioned(rule.demand)).isdisjoint(scope.entry):
        if not (given := passed(scope, scope.own())):
            return None
        cases.append(given)
    when = c.all_of(cases) if cases else None
    return to_checked(rule._replace(when=when), span, scope)


def _is_cut_short(part: Constituent, following: Constituent, tokens: list[Token]) -> bool:
    """Whether skipped words may go on with a list, as in "only letters and emoji"."""
    if following.name != "rest" or part.name not in CONSTRAINING:
        return False
    rules: list[Constraint] = part.meaning
    if following.meaning == "that":  # It narrows a noun, so it is safe to skip only after one.
        return not all(p.type_of(rule.said) or isinstance(rule.said, c.OneOf) for rule in rules)
    # "0-1: a share, 2-100: a count" lists ranges.
    rest = " ".join(token.word for token in tokens[following.start : following.end])
    if rules[0].grade is Grade.DESCRIBED and re.search(_OTHER_VALUES, rest):
        return True
    tests = [test for rule in rules for test in c.walk(rule.demand)]
    is_of_items = any(isinstance(test, c.Of) and test.step is c.Step.EACH for test in tests)
    lists: tuple[type, ...] = (c.OneOf, c.AnyOf, c.Affix)
    if following.meaning == "," or is_of_items:
        lists += (p.TypeNoun, c.Has)
    return any(isinstance(test, lists) or p.values_of(test) for test in tests)
