"""Read sentences one by one, each with what the ones before it have established."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from msgspec.structs import replace

from slice_engine.base.limits import LONGEST_SENTENCE
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Grade, Predicate
from slice_engine.contract.facts import Shape
from slice_engine.readers.docstring.document import Document
from slice_engine.readers.docstring.rules.claims import to_checked
from slice_engine.readers.docstring.rules.cues import is_worth_reading
from slice_engine.readers.docstring.rules.forms import GRAMMAR
from slice_engine.readers.docstring.rules.matching import Parser
from slice_engine.readers.docstring.rules.meaning import passed
from slice_engine.readers.docstring.rules.roles import (
    CLAIMING,
    PREMISES,
    Role,
    after_premise,
    assign_roles,
    sort_assumed,
)
from slice_engine.readers.docstring.rules.scope import Scope, Subjects, named
from slice_engine.readers.docstring.rules.tokens import Token, tokenize
from slice_engine.readers.docstring.segments import Context, Segment
from slice_engine.syntax.text import Span


@dataclass(eq=False)
class Scan:
    """A sentence, with what was made of it."""

    sentence: Segment
    scope: Scope
    roles: list[Role] = field(default_factory=list)
    """Empty unless every token has one."""
    conditions: list[Condition] = field(default_factory=list)
    exceptions: list[tuple[str, str]] = field(default_factory=list)
    """Parameters, each with the exception for breaking any of its rules."""
    is_candidate: bool = False

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenize(self.sentence.text, self.sentence.span.start, self.scope.document.spellings)

    @cached_property
    def parser(self) -> Parser:
        return Parser(GRAMMAR, self.tokens[:LONGEST_SENTENCE], self.scope)

    @property
    def is_about_instances(self) -> bool:
        """Whether it is a class's prose, and names no parameter."""
        context = self.sentence.context
        is_prose = context.is_of_class and not context.parameters
        return is_prose and not any(token.name for token in self.tokens)

    @property
    def is_only_contract(self) -> bool:
        is_stated = {condition.grade for condition in self.conditions} == {Grade.STATED}
        telling = {"gloss", "naming", "purpose", "resumption", "remark"}
        return is_stated and telling.isdisjoint(role.name for role in self.roles)


def scan_sentences(sentences: Sequence[Segment], document: Document) -> list[Scan]:
    """Read the sentences of one entry, or of one stretch of prose."""
    context = sentences[0].context if sentences else Context()
    entry_text = " ".join(sentence.text for sentence in sentences) if context.parameters else ""
    scope = Scope(document, context, entry_text)
    scans: list[Scan] = []
    for index, sentence in enumerate(sentences):
        previous = scans[-1] if scans else None
        is_opening = bool(scope.entry) and index == 0 and not sentence.is_bullet
        if is_cued := is_worth_reading(sentence, scope.names, is_opening):
            scope = replace(scope, is_opening=is_opening, has_spoken=False, topic=_topic(previous))
        scan = Scan(sentence, scope, is_candidate=is_cued)
        scans.append(scan)
        if is_cued and not (previous and _is_limited_by(previous)):
            _read(scan, previous)
        if scan.conditions and not any(condition.when for condition in scan.conditions):
            scope = scan.roles[-1].scope
    return scans


def _topic(previous: Scan | None) -> Subjects | None:
    """What "it" means at the start of a sentence, where that is not the entry's parameter."""
    if not previous or previous.scope.entry:
        return None
    if previous.roles:
        return previous.roles[-1].scope.topic
    first = previous.tokens[0].name if previous.tokens else None
    return named(first) if first else None


def _is_limited_by(previous: Scan) -> bool:
    """Whether what follows is the same thought: "If mode is 'a', do this; n must be even"."""
    if not (previous.sentence.text.endswith(";") and previous.tokens):
        return False
    first = previous.tokens[0]
    return bool(first.value or previous.sentence.lead_in) or first.word in ("if", "when", "unless")


def _read(scan: Scan, previous: Scan | None) -> None:
    premise = _standing_premise(previous) if previous else None
    scope = after_premise(premise, scan.scope) if premise else scan.scope
    for tokens in _wordings(scan):
        if len(tokens) > LONGEST_SENTENCE:
            continue
        is_as_written = tokens is scan.tokens and scope is scan.scope
        with suppress(RecursionError):
            roles = assign_roles(scan.parser if is_as_written else Parser(GRAMMAR, tokens, scope))
            if roles and _take(scan, tokens, roles, premise):
                return


def _standing_premise(previous: Scan) -> Predicate | None:
    """After "If a float, the share of samples.", "Must be below 1." is about floats."""
    names = previous.scope.entry
    if not (names and previous.sentence.text.startswith("If")):
        return None
    premises = (premise for _, premise in previous.parser.matches("premise", 0))
    found = next((premise for premise in premises if sort_assumed(premise)), None)
    return found if found and previous.scope.shape(names[0]) is Shape.MIXED else None


def _wordings(scan: Scan) -> Iterator[list[Token]]:
    """Yield the sentence as a whole, which a list makes of several parts of the docstring."""
    sentence, scope = scan.sentence, scan.scope
    if scan.is_about_instances:
        return
    if sentence.bullets:
        yield from _with_choices(scan)
    if not (sentence.is_bullet or sentence.lead_in):
        yield scan.tokens
        return
    here = Span(sentence.span.start, sentence.span.start)
    words = tokenize(sentence.lead_in.rstrip(":"), 0, scope.document.spellings)
    lead_in = [replace(token, span=here) for token in words]
    # A bullet of an entry is about one option. Any other must make sense after its lead-in.
    if not (lead_in or scope.entry) or Parser(GRAMMAR, lead_in, scope).matches("list_of_rules", 0):
        yield scan.tokens
    elif lead_in:
        yield lead_in + scan.tokens


def _with_choices(scan: Scan) -> Iterator[list[Token]]:
    """Put the values that open each bullet after the words that lead into the list."""
    choices: list[Token] = []
    for bullet in scan.sentence.bullets:
        keys = Scan(bullet, scan.scope).parser.matches("bullet_key", 0)
        if not keys:
            return
        for token in keys[0][1]:
            choices += [Token("or", "or", token.span), token]
    end = scan.sentence.span.end
    yield scan.tokens + choices[1:]
    yield [
        *takewhile(lambda token: token.word != ":", scan.tokens),
        Token(":", ":", Span(end, end)),
        *choices[1:],
    ]


def _take(scan: Scan, tokens: list[Token], roles: list[Role], standing: Predicate | None) -> bool:
    """Turn the roles into conditions, if every claim among them can be checked."""
    scope = scan.scope
    premises = [role.meaning for role in roles if role.name in PREMISES]
    if len(premises) > 1:
        return False
    is_if_given = any(role.name == "if_given" for role in roles)
    conditions, exceptions = [], []
    for role in (role for role in roles if role.name in CLAIMING):
        span = Span(tokens[role.start].span.start, tokens[role.end - 1].span.end)
        for claim in role.meaning:
            if claim.is_only_an_exception:
                exceptions.append((claim.demand.parameter, claim.exception))
                continue
            if scope.context.is_of_class and claim.grade is Grade.DESCRIBED:
                return False  # An attribute is described as it is after the constructor has run.
            cases = [*(premises or [standing]), claim.when]
            if is_if_given and set(c.mentioned(claim.demand)).isdisjoint(scope.entry):
                # A rule on the entry's own parameter lets None through anyway.
                if not (given := passed(scope, scope.own())):
                    return False
                cases.append(given)
            when = c.all_of(filter(None, cases)) if any(cases) else None
            found = to_checked(claim._replace(when=when), span, scope)
            if found is None:
                return False
            conditions += found
    if conditions or exceptions:
        scan.roles, scan.tokens = roles, tokens
        scan.conditions, scan.exceptions = conditions, exceptions
    return bool(scan.roles)
