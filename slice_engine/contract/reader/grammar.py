"""Match phrase tables against tokens.

A table maps patterns to meanings. In a pattern, `(a|b c)` is a choice, `[a]` is optional, and
`{name}` is a phrase of another table, whose meaning is passed on. `{scope}` passes the Scope and
takes no token. Real brackets are written with a backslash. A meaning is a value or a function; a
function returns None to decline. Of two readings of the same words the earlier line wins, and
results are remembered, so matching takes polynomial time. No table may be left-recursive.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from slice_engine.contract.reader.scope import Scope
from slice_engine.contract.reader.tokens import Token

Table = Mapping[str, Any]
Terminal = Callable[[Token], Any]
"""Gives the meaning of a single token, or None."""

_SYMBOL = re.compile(r"\\.|\{\w+\}|[()\[\]|]|[가-힣]|[^\s()\[\]|{}\\가-힣]+")


def same(meaning: Any) -> Any:
    return meaning


@dataclass
class _Node:
    words: dict[str, "_Node"] = field(default_factory=dict)
    phrases: dict[str, "_Node"] = field(default_factory=dict)
    meanings: list[tuple[int, Any]] = field(default_factory=list)


class Grammar:
    def __init__(self, *parts: Mapping[str, Table | Terminal]) -> None:
        self.rules = {name: rule for part in parts for name, rule in part.items()}
        self._tries: dict[str, _Node] = {}

    def trie(self, name: str, table: Table) -> _Node:
        if name not in self._tries:
            root = _Node()
            for rank, (pattern, meaning) in enumerate(table.items()):
                for symbols in _expand(iter(_SYMBOL.findall(pattern))):
                    node = root
                    for symbol in symbols:
                        is_phrase = symbol[0] == "{"
                        edges = node.phrases if is_phrase else node.words
                        key = symbol[1:-1] if is_phrase else symbol.removeprefix("\\")
                        node = edges.setdefault(key, _Node())
                    node.meanings.append((rank, meaning))
            self._tries[name] = root
        return self._tries[name]


class Parser:
    """Reads one list of tokens in one scope."""

    def __init__(self, grammar: Grammar, tokens: Sequence[Token], scope: Scope) -> None:
        self._grammar = grammar
        self._tokens = tokens
        self._scope = scope
        self._known: dict[tuple[str, int], dict[int, Any]] = {}

    def longest_first(self, name: str, start: int) -> list[tuple[int, Any]]:
        return sorted(self.match(name, start).items(), key=lambda pair: -pair[0])

    def match(self, name: str, start: int) -> dict[int, Any]:
        """Return the meaning of each phrase that begins at `start`, by where it ends."""
        if name == "scope":
            return {start: self._scope}
        if (name, start) not in self._known:
            self._known[name, start] = self._match(name, start)
        return self._known[name, start]

    def _match(self, name: str, start: int) -> dict[int, Any]:
        rule = self._grammar.rules[name]
        if callable(rule):
            value = rule(self._tokens[start]) if start < len(self._tokens) else None
            return {} if value is None else {start + 1: value}
        matches: dict[int, Any] = {}
        found = self._walk(self._grammar.trie(name, rule), start, ())
        for _, end, meaning, parts in sorted(found, key=lambda match: match[0]):
            if end not in matches:
                value = meaning(*parts) if callable(meaning) else meaning
                if value is not None:
                    matches[end] = value
        return matches

    def _walk(
        self, node: _Node, position: int, parts: tuple[Any, ...]
    ) -> Iterator[tuple[int, int, Any, tuple[Any, ...]]]:
        for rank, meaning in node.meanings:
            yield rank, position, meaning, parts
        if position < len(self._tokens) and (child := node.words.get(self._tokens[position].word)):
            yield from self._walk(child, position + 1, parts)
        for name, child in node.phrases.items():
            # Longest first, so that a detail goes with the nearest noun that will have it.
            for end, value in self.longest_first(name, position):
                yield from self._walk(child, end, (*parts, value))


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
