"""Tables of patterns, compiled into states for `parser` to follow.

A table maps patterns to meanings. In a pattern:

    (a|b c)   one of these              {name}    a phrase of that table; its meaning is passed on
    [a]       optional                  ~name     the same, and nothing is passed on
    \\(        a real bracket            ~name+    one or more of them
    {scope}   passes the Scope, and takes no token

A meaning is a value, or a function that returns None to decline. Of two readings of the same words
the earlier line wins. No table may be left-recursive.

Each step has two quick tests: the phrase must be able to begin with the token, and the rest of the
sentence must hold a word that the pattern cannot do without.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, reduce
from operator import or_
from typing import Any, NamedTuple

from slice_engine.readers.docstring.rules.tokens import Token
from slice_engine.syntax.text import Span

Terminal = Callable[[Token], Any]
"""Gives the meaning of a single token, or None."""
Tables = Mapping[str, Mapping[str, Any] | str | Terminal]
"""Tables by name. A lone pattern stands for a table whose words carry no meaning."""

Pattern = tuple["Part", ...]
Part = str | tuple[Pattern, ...]
"""A symbol, or alternatives."""
_SYMBOL = r"\\.|\{\w+\}|~\w+\+?|[()\[\]|]|[가-힣]|[^\s()\[\]|{}\\가-힣]+"
EMPTY = 1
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


class _Need(NamedTuple):
    """Words and terminals of which one must occur, and a guess at how common they are."""

    frequency: float
    mask: int


_NO_NEED = _Need(math.inf, EMPTY)


class _Moves(NamedTuple):
    finished: list[Production]
    any_word: int
    words: dict[int, "GrammarState"]
    phrases: list[tuple[str, bool, int, int, int, "GrammarState"]]
    """A table, whether its meaning is passed on, what can begin it, what it needs, and what the rest needs."""


class GrammarState:
    """A point that several patterns of one table have reached. It is expanded on first use."""

    def __init__(self, grammar: "Grammar", rests: list[tuple[Pattern, Production]]) -> None:
        self._grammar = grammar
        self._rests = rests

    @cached_property
    def moves(self) -> _Moves:
        finished, pending = [], self._rests[::-1]
        following: dict[str, list[tuple[Pattern, Production]]] = defaultdict(list)
        while pending:
            pattern, production = pending.pop()
            if not pattern:
                finished.append(production)
            elif isinstance(pattern[0], str):
                following[pattern[0]].append((pattern[1:], production))
            else:
                pending += [(option + pattern[1:], production) for option in pattern[0][::-1]]
        words, phrases = {}, []
        for symbol, rests in following.items():
            first, state = self._grammar.first(symbol), GrammarState(self._grammar, rests)
            if symbol[0] in "{~":
                rest = tuple(pattern for pattern, _ in rests)
                needs = self._grammar.need(symbol).mask, self._grammar.need(rest).mask
                phrases.append((symbol.strip("{}~"), symbol[0] == "{", first, *needs, state))
            else:
                words[first] = state
        return _Moves(finished, sum(words), words, phrases)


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
        patterns = " ".join(line.pattern for table in self.productions.values() for line in table)
        symbols = dict.fromkeys(re.findall(_SYMBOL, patterns))
        words = dict.fromkeys(_key(symbol) for symbol in symbols if symbol[0] not in "{~")
        # The commonest get the low bits, since small integers are quicker.
        keys = [
            *(f"~{name}" for name in self.terminals),
            *sorted(words, key=lambda word: len(ascii(word))),
        ]
        return {key: 2 << index for index, key in enumerate(keys)}

    def _mask_of(self, word: str, text: str, *details: Any) -> int:
        """Return the bits of a token's word, and of the terminals that match it."""
        token = Token(word, text, Span(0, 0), *details)
        terminals = enumerate(self.terminals.values())
        kinds = sum([2 << index for index, read in terminals if read(token) is not None])
        return EMPTY | kinds | self._bits.get(word, 0)

    def _start(self, name: str) -> GrammarState:
        return GrammarState(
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
                mask |= first & ~EMPTY
                if not first & EMPTY:
                    break
            else:
                mask |= EMPTY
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
