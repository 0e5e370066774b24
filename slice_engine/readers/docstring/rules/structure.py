"""Parse a sentence into a sequence of phrases, each from one table of `forms`.

A sentence is read only if the phrases cover every token, in an order that `_FOLLOWERS` allows.
Failing that, a clause that cannot limit the others may match a `SKIPPED` table and stay unread.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.constraints import Constraints
from slice_engine.readers.docstring.rules.forms import GRAMMAR
from slice_engine.readers.docstring.rules.meaning import learn
from slice_engine.readers.docstring.rules.parser import Parser, Recogniser
from slice_engine.readers.docstring.rules.scope import NOBODY, Subject, TextScope, named
from slice_engine.readers.docstring.segments import Section

_DESCRIBING = ("description", "attached", "measured")
CONSTRAINING = {
    *_DESCRIBING,
    *"statement assured refusal own_relative aside relative given label".split(),
}
"""The tables whose phrases mean constraints."""
SKIPPED = ("preface", "before_aside", "rest", "next_clause", "other_case")
PREMISES = ("premise", "proviso")

_STARTS = {Section.RAISES: "raises clause", Section.PRECONDITIONS: "precondition"}
_FIRST = (
    "statement if_given lead premise description naming gloss given purpose preface before_aside"
)
_UNREAD = "next_clause rest"
_AFTER_STATEMENT = f"end proviso if_given link denial remark consequence {_UNREAD}"
_AFTER_DESCRIPTION = f"end pause link denial remark tail {_UNREAD}"
_AFTER_ASIDE = f"end proviso aside_link remark consequence resumption {_UNREAD}"
_FOLLOWERS = {
    "type line": "label",
    "label": "end",
    "sentence": _FIRST,
    "raises clause": f"refusal {_FIRST} other_case",
    "precondition": f"assured {_FIRST}",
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


def may_parse(parser: Parser) -> bool:
    """Whether the tokens fit the grammar, whatever they mean. Most sentences are ruled out here."""
    match [token.word for token in parser.tokens[:4]]:
        # "Above 50, the output goes to stdout" says what some values do, and forbids none.
        case ["above" | "below" | "over" | "under" | "after", _, ",", word]:
            if word not in ("and", "but", "or"):
                return False
    return _is_recognised(*_start_for(parser.scope), parser.masks)


def _start_for(scope: TextScope) -> tuple[str, tuple[str, ...]]:
    """Return the key of `_FOLLOWERS` to start from, and the tables that do not apply there."""
    context = scope.context
    first = "type line" if context.is_label else _STARTS.get(context.section, "sentence")
    # A description names no subject, so it needs an entry. A purpose is stated outside them.
    barred = ("purpose",) if context.parameters else (*_DESCRIBING, "before_aside")
    return first, barred if scope.opens_entry else (*barred, "naming", "gloss", "tail")


@lru_cache(maxsize=4096)  # The docstrings of a package share many sentences.
def _is_recognised(first: str, barred: tuple[str, ...], masks: tuple[int, ...]) -> bool:
    recogniser, tried, pending = (
        Recogniser(GRAMMAR, masks),
        defaultdict[str, int](int),
        [(first, 1)],
    )
    while pending:
        previous, starts = pending.pop()
        for name in _FOLLOWERS[previous].split():
            if name == "end" and starts.bit_length() == len(masks):
                return True
            if name != "end" and name not in barred and (new := starts & ~tried[name]):
                tried[name] |= new
                if ends := recogniser.ends(name, new):
                    pending.append((name, ends))
    return False


def parse_sentence(parser: Parser) -> Iterator[list[Constituent]]:
    """Yield the parse that reads every clause, if there is one, and then one that skips some."""
    first, barred = _start_for(parser.scope)
    lenient = _parse_from(parser, first, 0, barred, set())
    if lenient and any(part.name in SKIPPED for part in lenient):
        yield from filter(None, [_parse_from(parser, first, 0, (*barred, *SKIPPED), set())])
    yield from filter(None, [lenient])


def _parse_from(
    parser: Parser, previous: str, start: int, barred: Collection[str], failed: set[tuple[str, int]]
) -> list[Constituent] | None:
    for name in _FOLLOWERS[previous].split():
        if name == "end" and start == len(parser.tokens):
            return []
        if name == "end" or name in barred or (name, start) in failed:
            continue
        matches = parser.matches(name, start)
        # Prefer the longest constraint or premise, and the shortest of any other phrase.
        for end, meaning in matches if name in CONSTRAINING or name in PREMISES else matches[::-1]:
            scope = _scope_after(name, meaning, parser.scope)
            is_same = scope is parser.scope or end == len(parser.tokens)
            following = parser if is_same else Parser(GRAMMAR, parser.tokens, scope)
            if (rest := _parse_from(following, name, end, barred, failed)) is not None:
                return [Constituent(name, start, end, meaning, scope), *rest]
        failed.add((name, start))
    return None


def _scope_after(table: str, meaning: Any, scope: TextScope) -> TextScope:
    if table in CONSTRAINING:
        return _after_constraints(meaning, scope)
    if table in SKIPPED and (scope.has_demand or not scope.entry):
        return replace(scope, topic=NOBODY)  # "It" may be something that the skipped words named.
    return after_premise(meaning, scope) if table == "premise" else scope


def _after_constraints(constraints: Constraints, scope: TextScope) -> TextScope:
    for constraint in constraints:
        is_stated = constraint.grade is c.Grade.STATED
        if constraint.subjects:
            scope = learn(scope, constraint.subjects, constraint.said)
        scope = replace(scope, topic=constraint.subjects, has_demand=scope.has_demand or is_stated)
    return scope


def after_premise(premise: c.Predicate, scope: TextScope) -> TextScope:
    """Make the premise's subject the topic: in "if axis is given, it must ...", "it" is axis."""
    tests = [part for part in c.walk(premise) if isinstance(part, c.About)]
    name = tests[0].parameter if tests else ""
    if scope.entry and name not in scope.entry:  # "It" may be either parameter.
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
