"""Give every token of a sentence a role, or find that this cannot be done.

A role is a table of `forms`. A sentence is read only if it is a chain of roles, from its first
token to its last, in an order that `_FOLLOWERS` allows. Where there is no such chain, a clause that
cannot narrow or excuse the others may take one of the `SKIPPED` roles, and the others are read.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.constraints import Constraints
from slice_engine.readers.docstring.rules.forms import GRAMMAR
from slice_engine.readers.docstring.rules.grammar import Parser
from slice_engine.readers.docstring.rules.meaning import learn
from slice_engine.readers.docstring.rules.scope import NOBODY, Subject, TextScope, named
from slice_engine.readers.docstring.segments import Section

CONSTRAINING = frozenset(
    "statement assured refusal own_relative description attached measured aside relative given label".split()
)
SKIPPED = ("preface", "before_aside", "rest", "next_clause", "other_case")
PREMISES = ("premise", "proviso")

_END = "end"
_STARTS = {Section.RAISES: "raises clause", Section.PRECONDITIONS: "precondition"}
_OPENING = (
    "statement if_given lead premise description naming gloss given purpose preface before_aside"
)
_UNREAD = "next_clause rest"
_AFTER_STATEMENT = f"end proviso if_given link denial remark consequence {_UNREAD}"
_AFTER_DESCRIPTION = f"end pause link denial remark tail {_UNREAD}"
_AFTER_ASIDE = f"end proviso aside_link remark consequence resumption {_UNREAD}"
_FOLLOWERS = {
    "type line": "label",
    "label": "end",
    "sentence": _OPENING,
    "raises clause": f"refusal {_OPENING} other_case",
    "precondition": f"assured {_OPENING}",
    "lead": "statement if_given lead premise description naming gloss",
    "if_given": "end statement premise description naming gloss remark",
    "premise": "then",
    "then": "statement description before_aside",
    "statement": _AFTER_STATEMENT,
    "link": "statement lead",
    "proviso": "end remark consequence",
    "remark": f"end remark link consequence {_UNREAD}",
    "denial": "end remark link",
    "consequence": "end",
    # Under "Raises", "and" belongs to one case, so only "or" can join two.
    "refusal": "end remark or_else",
    "or_else": "refusal other_case",
    "other_case": "end or_else",
    "preface": "statement description",
    "before_aside": "statement",
    "rest": "end link remark",
    "next_clause": "end link remark",
    # An entry's first sentence names the parameter, and may go on to describe it.
    "naming": "attached",
    "gloss": "measured own_relative pause",
    "pause": "statement if_given lead premise description",
    "own_relative": _AFTER_STATEMENT,
    "description": _AFTER_DESCRIPTION,
    "attached": _AFTER_DESCRIPTION,
    "measured": _AFTER_DESCRIPTION,
    "tail": "end measured pause remark",
    # Prose says what the function is for, and may put demands in as asides.
    "purpose": "where relative assurance",
    "given": "where resumption",
    "where": "aside",
    "aside": _AFTER_ASIDE,
    "relative": _AFTER_ASIDE,
    "aside_link": "aside",
    "assurance": "assured",
    "assured": f"assured_link {_AFTER_STATEMENT}",
    "assured_link": "assured aside",
    "resumption": "end where relative",
}


class Constituent(NamedTuple):
    name: str
    start: int
    end: int
    meaning: Any
    scope: TextScope
    """The scope for what follows it."""


def parse_sentence(parser: Parser) -> Iterator[list[Constituent]]:
    """Yield the chain that reads every clause, and then one that may skip some."""
    context = parser.scope.context
    match [token.word for token in parser.tokens[:4]]:
        # "Above 50, the output goes to stdout" says what some values do, and forbids none.
        case ["above" | "below" | "over" | "under" | "after", _, ",", word] if word not in (
            "and",
            "but",
            "or",
        ):
            return
    start = "type line" if context.is_label else _STARTS.get(context.section, "sentence")
    # The second is looked for first, since most sentences have neither.
    parts = _chain(parser, start, 0, set())
    if parts and any(part.name in SKIPPED for part in parts):
        barred = set(product(SKIPPED, range(len(parser.tokens))))
        yield from filter(None, [_chain(parser, start, 0, barred)])
    yield from filter(None, [parts])


def _chain(
    parser: Parser, last: str, start: int, failed: set[tuple[str, int]]
) -> list[Constituent] | None:
    for name in _followers(last):
        if name == _END:
            if start == len(parser.tokens):
                return []
            continue
        if (name, start) in failed:
            continue
        matches = parser.matches(name, start)
        if not matches:
            continue
        # As much as possible is claimed, and as little as possible passed over.
        for end, meaning in matches if name in CONSTRAINING or name in PREMISES else matches[::-1]:
            scope = _scope_after(name, meaning, parser.scope)
            is_same = scope is parser.scope or end == len(parser.tokens)
            following = parser if is_same else Parser(GRAMMAR, parser.tokens, scope)
            if (rest := _chain(following, name, end, failed)) is not None:
                return [Constituent(name, start, end, meaning, scope), *rest]
        failed.add((name, start))
    return None


@cache
def _followers(part: str) -> list[str]:
    return _FOLLOWERS[part].split()


def _scope_after(part: str, meaning: Any, scope: TextScope) -> TextScope:
    if part in CONSTRAINING:
        return _after_constraints(meaning, scope)
    if part in SKIPPED and (scope.has_demand or not scope.entry):
        return replace(scope, topic=NOBODY)  # "It" may be something that the skipped words named.
    return after_premise(meaning, scope) if part == "premise" else scope


def _after_constraints(constraints: Constraints, scope: TextScope) -> TextScope:
    for constraint in constraints:
        is_stated = constraint.grade is c.Grade.STATED
        if constraint.subjects:
            scope = learn(scope, constraint.subjects, constraint.said)
        scope = replace(scope, topic=constraint.subjects, has_demand=scope.has_demand or is_stated)
    return scope


def after_premise(premise: c.Predicate, scope: TextScope) -> TextScope:
    """In "if axis is given, it must be ...", "it" is axis. In another's entry that is not clear."""
    tests = [part for part in c.walk(premise) if isinstance(part, c.About)]
    name = tests[0].parameter if tests else ""
    if scope.entry and name not in scope.entry:
        return scope if c.constants(premise) else replace(scope, topic=NOBODY)
    if noun := type_assumed(premise):
        scope = scope.knowing(Subject(name), noun.kind)
    return replace(scope, topic=named(name))


def type_assumed(premise: c.Predicate) -> p.TypeNoun | None:
    """Return the type that a premise such as "if it is a float" gives its subject."""
    match premise:
        case c.About(_, inner) | c.Not(c.About(_, c.Not(inner))):
            return p.type_of(inner)
    return None
