"""Match tables of patterns against tokens.

A table maps patterns to meanings. In a pattern:

    (a|b c)   one of these              {name}    a phrase of that table; its meaning is passed on
    [a]       optional                  ~name     the same, and nothing is passed on
    \\(        a real bracket            ~name+    one or more of them
    {scope}   passes the Scope, and takes no token

A meaning is a value, or a function that returns None to decline. Of two readings of the same words
the earlier line wins. Results are remembered, so matching takes polynomial time. No table may be
left-recursive.

Nearly every attempt to match fails, so two tests come first: the phrase must be able to begin with
the token, and the rest of the sentence must hold a word that the pattern cannot do without.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, reduce
from itertools import accumulate
from operator import or_
from typing import Any, NamedTuple

from slice_engine.readers.docstring.rules.scope import TextScope
from slice_engine.readers.docstring.rules.tokens import Token
from slice_engine.syntax.text import Span

Terminal = Callable[[Token], Any]
"""Gives the meaning of a single token, or None."""
Tables = Mapping[str, Mapping[str, Any] | str | Terminal]
"""Tables by name. A lone pattern stands for a table whose words carry no meaning."""
Matches = list[tuple[int, Any]]
"""Where each phrase ends and what it means, the longest first."""

Pattern = tuple["Part", ...]
Part = str | tuple[Pattern, ...]
"""A symbol, or alternatives."""
_SYMBOL = r"\\.|\{\w+\}|~\w+\+?|[()\[\]|]|[가-힣]|[^\s()\[\]|{}\\가-힣]+"
_BINDING_THE_NEXT = frozenset("non not no never than < <= > >= + - * / **".split())
_EMPTY = 1
"""Sets of words and terminals are bit masks. This bit, which every token has, stands for none."""


def same(meaning: Any) -> Any:
    return meaning


def series(first: Any, rest: tuple[Any, ...] = ()) -> tuple[Any, ...]:
    """The meaning of a list, such as `"items": {"{item} [, {items}]": series}`."""
    return (first, *rest)


@dataclass(eq=False)
class Production:
    rank: int
    pattern: str
    meaning: Any


_Candidate = tuple[Production, int, tuple[Any, ...]]
"""A row that matched, where it ended, and the meanings of its parts."""


class _Need(NamedTuple):
    """Words and terminals of which one must occur, and a guess at how common they are."""

    frequency: float
    mask: int


_NO_NEED = _Need(math.inf, _EMPTY)


class _Moves(NamedTuple):
    finished: list[Production]
    words: dict[str, "_State"]
    phrases: list[tuple[str, bool, int, int, "_State"]]
    """A table, whether its meaning is passed on, what can begin it, and what must follow it."""


class _State:
    """A point that several patterns of one table have reached. It is expanded on first use."""

    def __init__(self, grammar: "Grammar", rests: list[tuple[Pattern, Production]]) -> None:
        self._grammar = grammar
        self._rests = rests

    @cached_property
    def moves(self) -> _Moves:
        moves, pending = _Moves([], {}, []), self._rests[::-1]
        following: dict[str, list[tuple[Pattern, Production]]] = defaultdict(list)
        while pending:
            pattern, production = pending.pop()
            if not pattern:
                moves.finished.append(production)
            elif isinstance(pattern[0], str):
                following[pattern[0]].append((pattern[1:], production))
            else:
                pending += [(option + pattern[1:], production) for option in pattern[0][::-1]]
        for symbol, rests in following.items():
            state = _State(self._grammar, rests)
            if symbol[0] in "{~":
                first = self._grammar.first(symbol)
                need = self._grammar.need(tuple(pattern for pattern, _ in rests)).mask
                moves.phrases.append((symbol.strip("{}~"), symbol[0] == "{", first, need, state))
            else:
                moves.words[_key(symbol)] = state
        return moves


class Grammar:
    """Several forms as one. Their tables of the same name are joined, in the order given."""

    def __init__(self, *forms: Tables) -> None:
        self.terminals: dict[str, Terminal] = {}
        self.productions: dict[str, list[Production]] = {}
        for name, table in (item for form in forms for item in form.items()):
            if callable(table):
                self.terminals[name] = table
                continue
            productions = self.productions.setdefault(name, [])
            for pattern, meaning in ({table: True} if isinstance(table, str) else table).items():
                productions.append(Production(len(productions), pattern, meaning))
        self.start = cache(self._start)
        self.first = cache(self._first)
        self.limits = cache(lambda name: (self.first(f"~{name}"), self.need(f"~{name}").mask))
        self.mask_of = lru_cache(maxsize=50_000)(self._mask_of)
        self._needs: dict[str, _Need] = {}

    @cached_property
    def _bits(self) -> dict[str, int]:
        patterns = " ".join(
            production.pattern
            for productions in self.productions.values()
            for production in productions
        )
        keys = dict.fromkeys(map(_key, re.findall(_SYMBOL, patterns)))
        return {key: 2 << index for index, key in enumerate(keys)}

    def _mask_of(self, word: str, text: str, *details: Any) -> int:
        """Return the word and the terminals that a token is, wherever it stands."""
        token = Token(word, text, Span(0, 0), *details)
        kinds = (f"~{name}" for name, read in self.terminals.items() if read(token) is not None)
        return _EMPTY + sum(self._bits.get(key, 0) for key in (word, *kinds))

    def _start(self, name: str) -> _State:
        return _State(
            self,
            [((_parse(production.pattern),), production) for production in self.productions[name]],
        )

    def patterns(self, symbol: str) -> tuple[Pattern, ...] | None:
        """Return what a table stands for, or None for a word or a terminal."""
        name = symbol.strip("{}~+")
        if symbol[0] not in "{~" or name in self.terminals:
            return None
        if name == "scope":
            return ((),)
        return tuple(
            option for production in self.productions[name] for option in _parse(production.pattern)
        )

    def _first(self, part: Part) -> int:
        """Return what a part of a pattern can begin with."""
        if isinstance(part, str):
            options = self.patterns(part)
            return self.first(options) if options else self._bits[_key(part)]
        mask = 0
        for pattern in part:
            for first in map(self.first, pattern):
                mask |= first & ~_EMPTY
                if not first & _EMPTY:
                    break
            else:
                mask |= _EMPTY
        return mask

    def need(self, part: Part) -> _Need:
        """Return the rarest set of words of which a part of a pattern needs one."""
        if not isinstance(part, str):
            needs = {min(map(self.need, pattern), default=_NO_NEED) for pattern in part}
            return _Need(
                sum(need.frequency for need in needs), reduce(or_, (need.mask for need in needs))
            )
        if part not in self._needs:
            self._needs[part] = _NO_NEED  # A table may refer to itself.
            # Terminals and short words are the common ones.
            frequency = 1 if part[0] in "{~" else 2.0 ** -len(ascii(part))
            options = self.patterns(part)
            self._needs[part] = (
                self.need(options) if options else _Need(frequency, self.first(part))
            )
        return self._needs[part]


class Parser:
    """Reads one list of tokens in one scope."""

    def __init__(self, grammar: Grammar, tokens: Sequence[Token], scope: TextScope) -> None:
        self.tokens = tokens
        self.scope = scope
        self._grammar = grammar
        self._words = [*(token.word for token in tokens), ""]
        self._masks = [grammar.mask_of(t.word, t.text, t.name, t.value, t.is_code) for t in tokens]
        self._masks.append(_EMPTY)
        self._ahead = list(accumulate(reversed(self._masks), or_))[::-1]
        self._known: list[dict[str, Matches]] = [
            {"scope": [(start, scope)]} for start in range(len(tokens) + 1)
        ]

    def matches(self, name: str, start: int) -> Matches:
        found = self._known[start].get(name)
        if found is None:
            first, need = self._grammar.limits(name)
            is_possible = first & self._masks[start] and need & self._ahead[start]
            found = self._known[start][name] = self._find(name, start) if is_possible else []
        return found

    def anywhere(self, name: str, skipped: Container[int] = ()) -> Iterator[tuple[int, int, Any]]:
        """Yield the start, end and meaning of each such phrase that stands by itself."""
        first, _ = self._grammar.limits(name)
        for start, mask in enumerate(self._masks):
            is_bound = start in skipped or self._words[start - 1] in _BINDING_THE_NEXT
            if first & mask and not is_bound:
                yield from ((start, end, meaning) for end, meaning in self.matches(name, start))

    def _find(self, name: str, start: int) -> Matches:
        if terminal := self._grammar.terminals.get(name):
            return [(start + 1, terminal(self.tokens[start]))]
        if name.endswith("+"):
            return self._run_of(name[:-1], start)
        candidates: list[_Candidate] = []
        self._walk(self._grammar.start(name), start, (), candidates)
        if not candidates:
            return []
        if len(candidates) > 1:
            candidates.sort(key=lambda candidate: candidate[0].rank)
        meanings: dict[int, Any] = {}
        for production, end, parts in candidates:
            if end not in meanings:
                meaning = (
                    production.meaning(*parts)
                    if callable(production.meaning)
                    else production.meaning
                )
                if meaning is not None:
                    meanings[end] = meaning
        return sorted(meanings.items(), reverse=True)

    def _run_of(self, name: str, start: int) -> Matches:
        if name in self._grammar.terminals:
            bit, end = self._grammar.first(f"~{name}"), start
            while self._masks[end] & bit:
                end += 1
            return [(stop, True) for stop in range(end, start, -1)]
        ends, pending = set(), [start]
        while pending:
            for end, _ in self.matches(name, pending.pop()):
                if end not in ends:
                    ends.add(end)
                    pending.append(end)
        return [(end, True) for end in sorted(ends, reverse=True)]

    def _walk(
        self, state: _State, start: int, parts: tuple[Any, ...], found: list[_Candidate]
    ) -> None:
        finished, words, phrases = state.moves
        for production in finished:
            found.append((production, start, parts))
        if following := words.get(self._words[start]):
            self._walk(following, start + 1, parts, found)
        here, ahead = self._masks[start], self._ahead[start]
        for name, is_passed, first, need, following in phrases:
            if first & here and need & ahead:
                # Longest first, so that a detail goes with the nearest noun that will have it.
                for end, meaning in self.matches(name, start):
                    self._walk(following, end, (*parts, meaning) if is_passed else parts, found)


def _key(symbol: str) -> str:
    """Return the word that a symbol matches, or `~name` for a table."""
    return f"~{symbol.strip('{}~+')}" if symbol[0] in "{~" else symbol.removeprefix("\\")


@cache
def _parse(pattern: str) -> tuple[Pattern, ...]:
    return _options(iter(re.findall(_SYMBOL, pattern)))


def _options(symbols: Iterator[str]) -> tuple[Pattern, ...]:
    """Read a pattern's alternatives, up to the bracket that closes them."""
    options: list[Pattern] = [()]
    for symbol in symbols:
        if symbol in (")", "]"):
            break
        if symbol == "|":
            options.append(())
        elif symbol in ("(", "["):
            options[-1] += (_options(symbols) + ((),) * (symbol == "["),)
        else:
            options[-1] += (symbol,)
    return tuple(options)
