"""Match phrase tables against tokens.

A table maps patterns to meanings. In a pattern, `(a|b c)` is a choice, `[a]` is optional, and
`{name}` is a phrase of another table, whose meaning is passed on. `{scope}` passes the Scope and
takes no token. Real brackets are written with a backslash. A meaning is a value or a function; a
function returns None to decline. Of two readings of the same words the earlier line wins, and
results are remembered, so matching takes polynomial time. No table may be left-recursive.
"""

import functools
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

from slice_engine.contract.conditions import Constant
from slice_engine.readers.docstring.rules.keywords import Keywords
from slice_engine.readers.docstring.rules.scope import Scope
from slice_engine.readers.docstring.rules.tokens import Token
from slice_engine.syntax.text import Span

Table = Mapping[str, Any]
Terminal = Callable[[Token], Any]
"""Gives the meaning of a single token, or None."""

_Matches = list[tuple[int, Any]]
_Candidate = tuple[int, int, Any, tuple[Any, ...]]
"""A pattern's rank in its table, where it ends, its meaning and the meanings of its parts."""

_EMPTY = 1
"""The bit of a phrase that can match no token at all, and so is always worth trying."""
_FIRST = operator.itemgetter(0)
_SYMBOL = re.compile(r"\\.|\{\w+\}|[()\[\]|]|[가-힣]|[^\s()\[\]|{}\\가-힣]+")


def same(meaning: Any) -> Any:
    return meaning


class _Node:
    """A point within the patterns of one table, which share their beginnings."""

    __slots__ = ("edges", "meanings", "phrases", "words")

    def __init__(self) -> None:
        self.words: dict[str, _Node] = {}
        self.phrases: dict[str, _Node] = {}
        self.meanings: list[tuple[int, Any]] = []
        self.edges: list[tuple[int, int, str, _Node]] | None = None
        """The phrases, each after the tokens that it can open with, and its keywords."""


class Grammar:
    """Sets of tokens are bit masks, with a bit for each word and each terminal."""

    def __init__(self, *parts: Mapping[str, Table | Terminal]) -> None:
        rules = {name: rule for part in parts for name, rule in part.items()}
        self.terminals = {name: rule for name, rule in rules.items() if callable(rule)}
        self._tables = {name: rule for name, rule in rules.items() if not callable(rule)}
        self._patterns = {name: [*map(_SYMBOL.findall, it)] for name, it in self._tables.items()}
        self._keywords = Keywords(self._patterns)
        self._openers = {name: _EMPTY << n for n, name in enumerate(self.terminals, 1)}
        self._openers["scope"] = _EMPTY
        words = {it for table in self._patterns.values() for symbols in table for it in symbols}
        first = len(self._openers)
        self._bits = {it.removeprefix("\\"): _EMPTY << n for n, it in enumerate(words, first)}
        self._bits |= {f"{{{name}}}": self._openers[name] for name in self.terminals}
        self.keywords = functools.cache(self._keywords_of)
        self.trie = functools.cache(self._trie)
        self.kind_of = functools.lru_cache(maxsize=1 << 14)(self._kind_of)

    def openers(self, name: str) -> int:
        if name not in self._openers:
            self._openers[name] = self._openers_at(self.trie(name))
        return self._openers[name]

    def edges(self, node: _Node) -> list[tuple[int, int, str, _Node]]:
        if node.edges is None:
            node.edges = [
                (self._through(name, rest), self.keywords(name), name, rest)
                for name, rest in node.phrases.items()
            ]
        return node.edges

    def _keywords_of(self, name: str) -> int:
        return sum(map(self._bits.__getitem__, self._keywords.of(name))) or _EMPTY

    def _through(self, name: str, rest: _Node) -> int:
        own = self.openers(name)
        return own ^ _EMPTY | self._openers_at(rest) if own & _EMPTY else own

    def _openers_at(self, node: _Node) -> int:
        masks = [*map(self._bits.__getitem__, node.words), *(it[0] for it in self.edges(node))]
        return functools.reduce(operator.or_, masks, _EMPTY if node.meanings else 0)

    def _kind_of(self, word: str, name: str | None, value: Constant | None, text: str) -> int:
        token = Token(word, Span(0, 0), name, value, text)
        kinds = (self._openers[n] for n, rule in self.terminals.items() if rule(token) is not None)
        return sum(kinds, _EMPTY | self._bits.get(word, 0))

    def _trie(self, name: str) -> _Node:
        root = _Node()
        for rank, meaning in enumerate(self._tables[name].values()):
            for symbols in _expand(iter(self._patterns[name][rank])):
                node = root
                for symbol in symbols:
                    is_phrase = symbol[0] == "{"
                    edges = node.phrases if is_phrase else node.words
                    key = symbol[1:-1] if is_phrase else symbol.removeprefix("\\")
                    node = edges.get(key) or edges.setdefault(key, _Node())
                node.meanings.append((rank, meaning))
        return root


class Parser:
    """Reads one list of tokens in one scope."""

    def __init__(self, grammar: Grammar, tokens: Sequence[Token], scope: Scope) -> None:
        self._grammar = grammar
        self._tokens = tokens
        self.scope = scope
        self._words = [*(token.word for token in tokens), ""]
        self._kinds = [grammar.kind_of(it.word, it.name, it.value, it.text) for it in tokens]
        self._kinds.append(_EMPTY)
        self._ahead = [*accumulate(reversed(self._kinds), operator.or_)][::-1]
        self._known: dict[tuple[str, int], _Matches] = {}

    def match(self, name: str, start: int) -> dict[int, Any]:
        """Return the meaning of each phrase that begins at `start`, by where it ends."""
        return dict(self.longest_first(name, start))

    def longest_first(self, name: str, start: int) -> _Matches:
        is_possible = (
            start < len(self._kinds)
            and self._ahead[start] & self._grammar.keywords(name)
            and self._kinds[start] & self._grammar.openers(name)
        )
        return self._matches(name, start) if is_possible else []

    def _matches(self, name: str, start: int) -> _Matches:
        if name == "scope":
            return [(start, self.scope)]
        if (known := self._known.get((name, start))) is None:
            terminal = self._grammar.terminals.get(name)
            known = (
                [(start + 1, terminal(self._tokens[start]))]
                if terminal
                else self._read(name, start)
            )
            self._known[name, start] = known
        return known

    def _read(self, name: str, start: int) -> _Matches:
        found: list[_Candidate] = []
        self._walk(self._grammar.trie(name), start, (), found)
        if not found:
            return []
        matches: dict[int, Any] = {}
        for _, end, meaning, parts in sorted(found, key=_FIRST):
            if end not in matches:
                value = meaning(*parts) if callable(meaning) else meaning
                if value is not None:
                    matches[end] = value
        return sorted(matches.items(), key=_FIRST, reverse=True)

    def _walk(
        self, node: _Node, position: int, parts: tuple[Any, ...], found: list[_Candidate]
    ) -> None:
        for rank, meaning in node.meanings:
            found.append((rank, position, meaning, parts))
        if child := node.words.get(self._words[position]):
            self._walk(child, position + 1, parts, found)
        if node.phrases:
            kind, ahead = self._kinds[position], self._ahead[position]
            for openers, keywords, name, child in node.edges or self._grammar.edges(node):
                if openers & kind and keywords & ahead:
                    # Longest first, so that a detail goes with the nearest noun that will have it.
                    for end, value in self._matches(name, position):
                        self._walk(child, end, (*parts, value), found)


def _expand(symbols: Iterator[str]) -> list[tuple[str, ...]]:
    """Return every sequence that a pattern allows, reading up to the bracket that closes it."""
    finished: list[tuple[str, ...]] = []
    current: list[tuple[str, ...]] = [()]
    for symbol in symbols:
        if symbol in (")", "]"):
            break
        if symbol == "|":
            finished, current = finished + current, [()]
            continue
        options: Sequence[tuple[str, ...]] = (
            _expand(symbols) if symbol in ("(", "[") else [(symbol,)]
        )
        options = [*options, ()] if symbol == "[" else options
        current = [head + tail for head in current for tail in options]
    return finished + current
