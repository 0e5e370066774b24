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
from slice_engine.readers.docstring.rules import notions as n
from slice_engine.readers.docstring.rules.claims import Claim, to_checked
from slice_engine.readers.docstring.rules.cues import is_worth_reading
from slice_engine.readers.docstring.rules.forms import GRAMMAR
from slice_engine.readers.docstring.rules.matching import Parser
from slice_engine.readers.docstring.rules.meaning import passed
from slice_engine.readers.docstring.rules.roles import (
    CLAIMING,
    PREMISES,
    SKIPPED,
    Role,
    after_premise,
    assign_roles,
    sort_assumed,
)
from slice_engine.readers.docstring.rules.scope import Scope, Subjects, named
from slice_engine.readers.docstring.rules.tokens import Token, tokenize
from slice_engine.readers.docstring.segments import Context, Segment
from slice_engine.syntax.text import Span

_OTHER_VALUES = r"\d|\b(?:larger|higher|bigger|greater|smaller|lower|above|below|beyond)\b"
_JOINING = (",", "and", "--")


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
    skipped: list[Role] = field(default_factory=list)
    """The clauses that were left unread, where others were read."""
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
        return (
            is_stated and not self.skipped and telling.isdisjoint(role.name for role in self.roles)
        )

    @property
    def has_demand(self) -> bool:
        return any(condition.grade is Grade.STATED for condition in self.conditions)

    def span_of(self, role: Role) -> Span:
        """Return where a role stands, without the words that join it to the one before."""
        tokens = self.tokens[role.start : role.end]
        first = next((token for token in tokens if token.word not in _JOINING), tokens[0])
        return Span(first.span.start, tokens[-1].span.end)


def scan_sentences(sentences: Sequence[Segment], document: Document) -> list[Scan]:
    """Read the sentences of one entry, or of one stretch of prose."""
    context = sentences[0].context if sentences else Context()
    entry_text = " ".join(sentence.text for sentence in sentences) if context.parameters else ""
    scope = Scope(document, context, entry_text)
    scans: list[Scan] = []
    for index, sentence in enumerate(sentences):
        previous = scans[-1] if scans else None
        is_opening = bool(scope.entry) and index == 0 and not sentence.is_bullet
        if is_cued := is_worth_reading(sentence, is_opening):
            scope = replace(scope, is_opening=is_opening, has_spoken=False, topic=_topic(previous))
        scan = Scan(sentence, scope, is_candidate=is_cued)
        if is_cued and not (previous and _is_limited_by(previous)):
            _read(scan, scans)
        scans.append(scan)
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


def _read(scan: Scan, earlier: list[Scan]) -> None:
    if heading := _heading_over(scan, earlier):
        premise = dict(heading.parser.matches("premise", 0)).get(len(heading.tokens) - 1)
        if not premise:
            return
    else:
        premise = _standing_premise(earlier[-1]) if earlier else None
    wordings = _wordings(scan)
    if scan.scope.entry and (words := re.match(r"(?i)otherwise,?", scan.sentence.text)):
        premise = _remaining_case(earlier)
        wordings = iter([scan.tokens[1 + words[0].endswith(",") :]] if premise else [])
    scope = after_premise(premise, scan.scope) if premise else scan.scope
    for tokens in wordings:
        if len(tokens) > LONGEST_SENTENCE:
            continue
        is_as_written = tokens is scan.tokens and scope is scan.scope
        parser = scan.parser if is_as_written else Parser(GRAMMAR, tokens, scope)
        with suppress(RecursionError):
            if any(_take(scan, tokens, roles, premise) for roles in assign_roles(parser)):
                return


def _heading_over(scan: Scan, earlier: list[Scan]) -> Scan | None:
    """Return the line, such as "If a float:", under which a sentence is indented."""
    text = scan.scope.document.text

    def indent(other: Scan) -> int:
        line = text[text.rfind("\n", 0, other.sentence.span.start) + 1 : other.sentence.span.end]
        return len(line) - len(line.lstrip())

    for other in reversed(earlier) if not scan.sentence.lead_in else ():
        if re.match(r"(?:If|When|For) [^\n]*:(?:\n|$)", other.sentence.text):
            return other if indent(other) < indent(scan) else None
    return None


def _standing_premise(previous: Scan) -> Predicate | None:
    """After "If a float, the share of samples.", "Must be below 1." is about floats."""
    names = previous.scope.entry
    if not (names and previous.sentence.text.startswith("If")):
        return None
    premises = (premise for _, premise in previous.parser.matches("premise", 0))
    found = next((premise for premise in premises if sort_assumed(premise)), None)
    return found if found and previous.scope.kind(names[0]) is Kind.MIXED else None


def _remaining_case(earlier: list[Scan]) -> Predicate | None:
    """Return what "otherwise" leaves, if every case before it opens its sentence and can be read."""
    cases = []
    for scan in earlier:
        end, premise = next(iter(scan.parser.matches("premise", 0)), (0, None))
        words = [token.word for token in scan.tokens[end:]]
        if premise and words[:1] == [","] and words[1:2] != ["or"]:
            cases.append(premise)
        elif {"if", "when"} & {*words} or any(token.value for token in scan.tokens):
            return None
    return c.all_of(map(n.negation, cases)) if cases else None


def _wordings(scan: Scan) -> Iterator[list[Token]]:
    """Yield the sentence as a whole, which a list makes of several parts of the docstring."""
    sentence, scope = scan.sentence, scan.scope
    if scan.is_about_instances:
        return
    if sentence.bullets:
        yield from _with_choices(scan)
    if not (sentence.is_bullet or sentence.lead_in):
        is_leader = sentence.bullets and sentence.text.endswith(":")
        yield scan.tokens[:-1] if is_leader else scan.tokens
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
    """Turn the roles into conditions. A clause whose claim cannot be checked is skipped."""
    scope = scan.scope
    premises = [role.meaning for role in roles if role.name in PREMISES]
    if len(premises) > 1 or any(_is_cut_short(*pair, tokens) for pair in pairwise(roles)):
        return False
    # "If a, b, and c" lists the parts of one case.
    commas = [role.end for role in roles if role.name == "or_else" and role.meaning == ","]
    if commas and "or" not in (role.meaning for role in roles if role.start > commas[-1]):
        return False
    is_if_given = any(role.name == "if_given" for role in roles)
    premise = premises[0] if premises else standing
    conditions, exceptions, skipped = [], [], []
    for role in roles:
        claims = role.meaning if role.name in CLAIMING else ()
        span = Span(tokens[role.start].span.start, tokens[role.end - 1].span.end)
        rules = [claim for claim in claims if not claim.is_only_an_exception]
        found = [_conditions(claim, span, scope, premise, is_if_given) for claim in rules]
        if None in found or role.name in SKIPPED:
            skipped.append(role)
            continue
        conditions += [condition for some in found for condition in some or ()]
        exceptions += [
            (claim.demand.parameter, claim.exception) for claim in claims if claim not in rules
        ]
    if conditions or exceptions:
        scan.roles, scan.tokens, scan.skipped = roles, tokens, skipped
        scan.conditions, scan.exceptions = conditions, exceptions
    return bool(scan.roles)


def _conditions(
    claim: Claim, span: Span, scope: Scope, premise: Predicate | None, is_if_given: bool
) -> list[Condition] | None:
    if scope.context.is_of_class and claim.grade is Grade.DESCRIBED:
        return None  # An attribute is described as it is after the constructor has run.
    cases = [premise, claim.when]
    if is_if_given and set(c.mentioned(claim.demand)).isdisjoint(scope.entry):
        # A rule on the entry's own parameter lets None through anyway.
        if not (given := passed(scope, scope.own())):
            return None
        cases.append(given)
    when = c.all_of(filter(None, cases)) if any(cases) else None
    return to_checked(claim._replace(when=when), span, scope)


def _is_cut_short(role: Role, following: Role, tokens: list[Token]) -> bool:
    """Whether skipped words may go on with a list, as in "only letters and emoji"."""
    if following.name != "rest" or role.name not in CLAIMING:
        return False
    if following.meaning == "that":  # It narrows a noun, which helps only if that is demanded.
        return not all(
            n.sort_of(claim.said) or isinstance(claim.said, c.OneOf) for claim in role.meaning
        )
    # "0-1: a share, 2-100: a count" lists ranges.
    rest = " ".join(token.word for token in tokens[following.start : following.end])
    if role.meaning[0].grade is Grade.DESCRIBED and re.search(_OTHER_VALUES, rest):
        return True
    parts = [part for claim in role.meaning for part in c.walk(claim.demand)]
    lists: tuple[type, ...] = (c.OneOf, c.AnyOf, c.Affix)
    if following.meaning == "," or any(
        getattr(part, "step", None) is c.Step.EACH for part in parts
    ):
        lists += (n.ProseType, c.Has)
    return any(isinstance(part, lists) or n.values_of(part) for part in parts)
