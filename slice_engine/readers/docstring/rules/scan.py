"""Find the clauses of one sentence, and what is left over."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

from slice_engine.contract.conditions import About, Condition, mentioned
from slice_engine.contract.normalise import to_conditions
from slice_engine.readers.docstring.rules import (
    bounds,
    characters,
    clauses,
    korean,
    predicates,
    restraint,
    subjects,
    values,
)
from slice_engine.readers.docstring.rules.builders import GIVEN
from slice_engine.readers.docstring.rules.clauses import Clause
from slice_engine.readers.docstring.rules.grammar import Grammar, Parser
from slice_engine.readers.docstring.rules.scope import Scope, Subjects, named
from slice_engine.readers.docstring.rules.tokens import Token
from slice_engine.readers.docstring.sentences import Section, Sentence
from slice_engine.syntax.text import Span

GRAMMAR = Grammar(
    values.PHRASES,
    bounds.PHRASES,
    characters.PHRASES,
    predicates.PHRASES,
    subjects.PHRASES,
    clauses.PHRASES,
    korean.PHRASES,
)
_HANGUL = re.compile("[가-힣]")
_GLUE = frozenset(", and but where : ( ) -- - note that".split())
_LONGEST_ANTECEDENT = 6


@dataclass
class Scan:
    sentence: Sentence
    tokens: list[Token]
    scope: Scope
    """As it stands after the sentence."""
    stated: list[Condition] = field(default_factory=list)
    implied: list[Condition] = field(default_factory=list)
    read: set[int] = field(default_factory=set)
    """The positions of the tokens that were understood."""

    _parsers: list[Parser] = field(default_factory=list)

    def parser(self, scope: Scope | None = None) -> Parser:
        """Parsers remember what they read, and each condition asks about each sentence."""
        scope = scope or self.scope
        if not (parser := next((it for it in self._parsers if it.scope == scope), None)):
            self._parsers.append(parser := Parser(GRAMMAR, self.tokens, scope))
        return parser

    @cached_property
    def is_korean(self) -> bool:
        return bool(_HANGUL.search(self.sentence.text))

    @property
    def left_over(self) -> list[Token]:
        return [token for index, token in enumerate(self.tokens) if index not in self.read]

    @property
    def unread_words(self) -> str:
        return self.unread_words_from(0)

    def unread_words_from(self, offset: int) -> str:
        spaced = " ".join(token.word for token in self.left_over if token.span.start >= offset)
        return re.sub(r"(?<=[가-힣]) (?=[가-힣])", "", spaced)

    @property
    def is_exhausted(self) -> bool:
        return not self.implied and all(token.word in _GLUE for token in self.left_over)


def scan_sentence(sentence: Sentence, tokens: list[Token], scope: Scope) -> Scan:
    scan = Scan(sentence, tokens, scope)
    parser = scan.parser()
    position = 0
    while position < len(tokens):
        found = _clause_at(scan, parser, position)
        if not found:
            position += 1
            continue
        end, clause, conditions = found
        (scan.implied if clause.is_implied else scan.stated).extend(conditions)
        scan.read.update(range(position, end))
        scan.scope = replace(scan.scope.learning(clause.predicate), topic=clause.subjects)
        parser = scan.parser()
        position = end
    if not scan.read:
        scan.scope = replace(scope, topic=_opening_subject(parser, scope, tokens))
    return scan


def _clause_at(
    scan: Scan, parser: Parser, start: int
) -> tuple[int, Clause, list[Condition]] | None:
    tokens, context = scan.tokens, scan.sentence.context
    readings = _readings(scan, parser, start)
    if not readings:
        return None
    before = [token for index, token in enumerate(tokens[:start]) if index not in scan.read]
    is_relative = tokens[start].word in ("which", "that")
    if restraint.is_limited_by(before + tokens[start : start + is_relative]):
        return None
    speaks_of_result = any(token.word in restraint.RESULT_WORDS for token in before)
    for end, clause in readings:
        if clause.subjects.is_vague and speaks_of_result and not scan.read:
            continue
        is_followed_by_relative = any(t.word in ("that", "which") for t in tokens[end : end + 1])
        is_free = restraint.may_end(tokens, end, clause.is_implied) or (
            clause.is_implied and not context.parameters and is_followed_by_relative
        )
        if clause.is_implied and any(
            token.word in ("must", "should") for token in tokens[start:end]
        ):
            continue  # The demand within it is read by itself, with its types.
        if clause.when and restraint.is_only_if(tokens[start:end]):
            continue
        if clause.is_case and not restraint.may_end_case(tokens, end):
            continue
        if not (is_free or clause.is_case or korean.may_end(tokens, end)):
            continue
        clause = _in_entry(
            replace(clause, exception=clause.exception or context.exception), scan.scope
        )
        span = Span(
            max(tokens[start].span.start, scan.sentence.span.start), tokens[end - 1].span.end
        )
        if span.start < span.end and (
            conditions := to_conditions(
                clause.predicate,
                span,
                scan.scope.facts,
                when=clause.when,
                exception=clause.exception,
            )
        ):
            return end, clause, conditions
    return None


def _in_entry(clause: Clause, scope: Scope) -> Clause:
    """In an optional parameter's entry, a demand on another one holds only if this one is used."""
    is_optional = len(scope.entry) == 1 and not scope.facts[scope.entry[0]].is_required
    if not is_optional or clause.when or scope.entry[0] in mentioned(clause.predicate):
        return clause
    return replace(clause, when=About(scope.entry[0], GIVEN))


def _readings(scan: Scan, parser: Parser, start: int) -> list[tuple[int, Clause]]:
    """Return the clauses that could begin here, the longest first."""
    tokens, context = scan.tokens, scan.sentence.context
    names = []
    if scan.is_korean and korean.may_start(tokens, start):
        names += ["ko_complaint" if context.exception else "ko_clause"]
    if context.section is Section.RAISES:
        is_alternative = bool(scan.read) and start - 1 <= max(scan.read) + 2
        if start == 0 or (is_alternative and tokens[start - 1].word == "or"):
            names += ["complaint" if context.exception else "clause"]
    elif restraint.may_start(tokens, start):
        names += ["clause"]
        if context.section is Section.PRECONDITIONS:
            names += ["statements"]
        if context.parameters and restraint.may_describe(tokens[:start]):
            names += ["description"]
    if not context.parameters and context.section is Section.TEXT:
        names += ["introduction"]
    readings = [reading for name in names for reading in parser.longest_first(name, start)]
    if tokens[start].word in ("which", "that") and start > 0:
        readings += _relative(scan, parser, start)
    if start > 0 and tokens[start - 1].word == "where":
        readings += _stated_beside_demand(scan, parser, start)
    return readings and sorted(readings, key=lambda reading: -reading[0])


def _relative(scan: Scan, parser: Parser, start: int) -> list[tuple[int, Clause]]:
    """Read "..., which must be positive" as a demand on what was named just before."""
    end = start - (scan.tokens[start - 1].word == ",")
    before = range(max(end - _LONGEST_ANTECEDENT, 0), end)[::-1]
    antecedent: Subjects | None = next(
        (found for first in before if (found := parser.match("reference", first).get(end))), None
    )
    if antecedent and scan.tokens[end - 1].name:
        antecedent = parser.match("reference", end - 1).get(end) or antecedent
    noun = scan.tokens[end - 1].word
    antecedent = antecedent or scan.scope.described(noun) or scan.scope.counted(noun)
    if not antecedent and end < start and restraint.may_describe(scan.tokens[:start]):
        antecedent = scan.scope.own()
    if not antecedent and end - 1 in scan.read:
        antecedent = scan.scope.topic
    return [
        (stop, clause)
        for stop, demands in parser.match("demands", start + 1).items()
        if (clause := clauses.clause(scan.scope, antecedent, demands))
    ]


def _stated_beside_demand(scan: Scan, parser: Parser, start: int) -> list[tuple[int, Clause]]:
    """Read "where n is an integer and n must be positive". Alone, such a "where" may be a filter."""
    return [
        (end, clause)
        for end, clause in parser.match("statements", start).items()
        if start - 2 in scan.read
        or start - 3 in scan.read
        or any(parser.match("clause", end + skipped) for skipped in (1, 2))
    ]


def _opening_subject(parser: Parser, scope: Scope, tokens: list[Token]) -> Subjects | None:
    """Return what "it" means after a sentence such as "diners is how many people pay"."""
    for end, found in parser.longest_first("subjects", 0):
        is_verb_next = any(
            t.word in ("is", "are") or t.word.endswith("s") for t in tokens[end : end + 1]
        )
        if is_verb_next and not found.is_vague:
            assert isinstance(found, Subjects)
            return found
    if (
        tokens
        and tokens[0].name
        and not scope.entry
        and _HANGUL.match((tokens[1:2] and tokens[1].word) or "")
    ):
        return named(tokens[0].name)
    return None
