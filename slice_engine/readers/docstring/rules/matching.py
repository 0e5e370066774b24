"""Match tables of patterns against tokens.

A table maps patterns to meanings. In a pattern:

    (a|b c)   one of these              {name}    a phrase of that table; its meaning is passed on
    [a]       optional                  ~name     the same, and nothing is passed on
    \\(        a real bracket            ~name+    one or more of them
    {scope}   passes the Scope, and takes no token

A meaning is a value, or a function that returns None to decline. Of two readings of the same words
the earlier line wins. Results are remembered, so matching takes polynomial time. No table may be
left-recursive.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from slice_engine.readers.docstring.rules.scope import Scope
from slice_engine.readers.docstring.rules.tokens import Token

Terminal = Callable[[Token], Any]
"""Gives the meaning of a single token, or None."""
Form = Mapping[str, Mapping[str, Any] | str | Terminal]
"""Tables by name. A lone pattern stands for a table whose words carry no meaning."""
Matches = list[tuple[int, Any]]
"""Where each phrase ends and what it means, the longest first."""

_Symbols = tuple["str | list[_Symbols]", ...]
_SYMBOL = r"\\.|\{\w+\}|~\w+\+?|[()\[\]|]|[가-힣]|[^\s()\[\]|{}\\가-힣]+"
_NOTHING = " "
"""Stands among the first symbols of a table that can match no token at all."""
_BINDING_THE_NEXT = frozenset("non not no never than < <= > >= + - * / **".split())
_MOST_REMEMBERED = 50_000


def same(meaning: Any) -> Any:
    return meaning


@dataclass(eq=False)
class Rule:
    rank: int
    pattern: str
    meaning: Any


class _Moves(NamedTuple):
    finished: list[Rule]
    words: dict[str, "_State"]
    phrases: list[tuple[str, bool, "_State"]]
    """Each with whether its meaning is passed on."""


class _State:
    """A point that several patterns of one table have reached. It is expanded on first use."""

    def __init__(self, rests: list[tuple[_Symbols, Rule]]) -> None:
        self._rests = rests

    @cached_property
    def moves(self) -> _Moves:
        finished, pending = [], self._rests[::-1]
        following: dict[str, list[tuple[_Symbols, Rule]]] = defaultdict(list)
        while pending:
            symbols, rule = pending.pop()
            if not symbols:
                finished.append(rule)
            elif isinstance(symbols[0], str):
                following[symbols[0]].append((symbols[1:], rule))
            else:
                pending += [(option + symbols[1:], rule) for option in symbols[0][::-1]]
        moves = _Moves(finished, {}, [])
        for symbol, rests in following.items():
            if symbol[0] in "{~":
                moves.phrases.append((symbol.strip("{}~"), symbol[0] == "{", _State(rests)))
            else:
                moves.words[symbol.removeprefix("\\")] = _State(rests)
        return moves


class Grammar:
    """Several forms as one. Their tables of the same name are joined, in the order given."""

    def __init__(self, *forms: Form) -> None:
        self.terminals: dict[str, Terminal] = {}
        self.rules: dict[str, list[Rule]] = defaultdict(list)
        self._firsts: dict[str, set[str]] = {"scope": {_NOTHING}}
        self._opened: dict[object, frozenset[str]] = {}
        for name, table in (item for form in forms for item in form.items()):
            if callable(table):
                self.terminals[name] = table
                self._firsts[name] = {f"~{name}"}
                continue
            for pattern, meaning in ({table: True} if isinstance(table, str) else table).items():
                self.rules[name].append(Rule(len(self.rules[name]), pattern, meaning))

    @cached_property
    def starts(self) -> dict[str, _State]:
        return {
            name: _State([((_options(iter(re.findall(_SYMBOL, it.pattern))),), it) for it in rules])
            for name, rules in self.rules.items()
        }

    @cached_property
    def _openers(self) -> dict[str, set[str]]:
        """For each word and terminal, the tables that can begin with it."""
        openers: dict[str, set[str]] = defaultdict(set)
        for name in (*self.rules, *self.terminals, "scope"):
            for symbol in self._first(name):
                openers[symbol] |= {name, f"{name}+"}
        return dict(openers)

    def opened_by(self, token: Token | None) -> frozenset[str]:
        """Return the tables that can begin with a token. Most cannot, and are never tried."""
        key = token and (token.word, token.text, token.name, token.value, token.is_code)
        if key not in self._opened:
            kinds = [
                f"~{name}" for name, it in self.terminals.items() if token and it(token) is not None
            ]
            symbols = frozenset(
                [_NOTHING, *kinds, *([token.word] if token else [])] & self._openers.keys()
            )
            if len(self._opened) > _MOST_REMEMBERED:
                self._opened.clear()
            if symbols not in self._opened:
                self._opened[symbols] = frozenset().union(*map(self._openers.__getitem__, symbols))
            self._opened[key] = self._opened[symbols]
        return self._opened[key]

    def _first(self, name: str) -> set[str]:
        if name not in self._firsts:
            self._firsts[name] = self._first_from(self.starts[name])
        return self._firsts[name]

    def _first_from(self, state: _State) -> set[str]:
        finished, words, phrases = state.moves
        symbols = {*words, *[_NOTHING] * bool(finished)}
        for name, _, following in phrases:
            inner = self._first(name.removesuffix("+"))
            symbols |= (
                inner - {_NOTHING} | self._first_from(following) if _NOTHING in inner else inner
            )
        return symbols


class Parser:
    """Reads one list of tokens in one scope."""

    def __init__(self, grammar: Grammar, tokens: Sequence[Token], scope: Scope) -> None:
        self.tokens = tokens
        self.scope = scope
        self._grammar = grammar
        self._words = [*(token.word for token in tokens), ""]
        self._opened = [*map(grammar.opened_by, tokens), grammar.opened_by(None)]
        self._known: list[dict[str, Matches]] = [
            {"scope": [(start, scope)]} for start in range(len(tokens) + 1)
        ]

    def matches(self, name: str, start: int) -> Matches:
        found = self._known[start].get(name)
        if found is None:
            found = self._find(name, start) if name in self._opened[start] else []
            self._known[start][name] = found
        return found

    def anywhere(self, name: str) -> Iterator[tuple[int, int, Any]]:
        """Yield the start, end and meaning of each such phrase that stands by itself."""
        for start, opened in enumerate(self._opened):
            if name in opened and self._words[start - 1] not in _BINDING_THE_NEXT:
                yield from ((start, end, meaning) for end, meaning in self.matches(name, start))

    def _find(self, name: str, start: int) -> Matches:
        if terminal := self._grammar.terminals.get(name):
            return [(start + 1, terminal(self.tokens[start]))]
        if name.endswith("+"):
            return self._run_of(name[:-1], start)
        candidates: list[tuple[Rule, int, tuple[Any, ...]]] = []
        self._walk(self._grammar.starts[name], start, (), candidates)
        if not candidates:
            return []
        meanings: dict[int, Any] = {}
        for rule, end, parts in sorted(candidates, key=lambda candidate: candidate[0].rank):
            if end not in meanings:
                meaning = rule.meaning(*parts) if callable(rule.meaning) else rule.meaning
                if meaning is not None:
                    meanings[end] = meaning
        return [(end, meanings[end]) for end in sorted(meanings, reverse=True)]

    def _run_of(self, name: str, start: int) -> Matches:
        ends, pending = set(), [start]
        while pending:
            for end, _ in self.matches(name, pending.pop()):
                if end not in ends:
                    ends.add(end)
                    pending.append(end)
        return [(end, True) for end in sorted(ends, reverse=True)]

    def _walk(
        self,
        state: _State,
        position: int,
        parts: tuple[Any, ...],
        candidates: list[tuple[Rule, int, tuple[Any, ...]]],
    ) -> None:
        finished, words, phrases = state.moves
        for rule in finished:
            candidates.append((rule, position, parts))
        if following := words.get(self._words[position]):
            self._walk(following, position + 1, parts, candidates)
        opened = self._opened[position]
        for name, is_passed, following in phrases:
            # Longest first, so that a detail goes with the nearest noun that will have it.
            for end, meaning in self.matches(name, position) if name in opened else ():
                self._walk(following, end, (*parts, meaning) if is_passed else parts, candidates)


def _options(symbols: Iterator[str]) -> list[_Symbols]:
    """Read a pattern's alternatives, up to the bracket that closes them."""
    options: list[_Symbols] = [()]
    for symbol in symbols:
        if symbol in (")", "]"):
            break
        if symbol == "|":
            options.append(())
        elif symbol in ("(", "["):
            options[-1] += (_options(symbols) + [()] * (symbol == "["),)
        else:
            options[-1] += (symbol,)
    return options
