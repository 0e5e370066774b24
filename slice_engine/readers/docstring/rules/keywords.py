"""For each phrase, a set of words and terminals of which every match must hold at least one.

Most sentences hold none for most phrases, so the parser need not try those.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

_RARITY_OF_TERMINAL = {"{name}": 3, "{numeral}": 5, "{number_word}": 5, "{quoted}": 5, "{unit}": 5}
_COMMON = frozenset("the and for with that number value values from , ( ) : - --".split())


class _Keywords(NamedTuple):
    rarity: int
    """That of the commonest symbol. It is a guess, which affects speed alone."""
    symbols: frozenset[str]


_NONE = _Keywords(0, frozenset())


class Keywords:
    def __init__(self, patterns: Mapping[str, Iterable[list[str]]]) -> None:
        """Each table's patterns come as their symbols."""
        self._patterns = patterns
        self._known: dict[str, _Keywords] = {}

    def of(self, name: str) -> frozenset[str]:
        """Return the symbols, or none if the phrase can do without any."""
        return self._of_symbol(f"{{{name}}}").symbols

    def _of_symbol(self, symbol: str) -> _Keywords:
        if symbol[0] != "{":
            word = symbol.removeprefix("\\")
            rarity = 1 if word in _COMMON else len(word) if word.isalpha() and word.isascii() else 9
            return _Keywords(rarity, frozenset([word]))
        if symbol[1:-1] not in self._patterns:
            rarity = _RARITY_OF_TERMINAL.get(symbol, 0)
            return _Keywords(rarity, frozenset([symbol])) if rarity else _NONE
        if symbol not in self._known:
            self._known[symbol] = _NONE  # A phrase within itself promises nothing.
            self._known[symbol] = _any([self._of(iter(it)) for it in self._patterns[symbol[1:-1]]])
        return self._known[symbol]

    def _of(self, symbols: Iterator[str]) -> _Keywords:
        """Read up to the closing bracket. Of the parts of a sequence, the rarest serves best."""
        options = [_NONE]
        for symbol in symbols:
            if symbol in (")", "]"):
                break
            if symbol == "|":
                options.append(_NONE)
                continue
            part = self._of(symbols) if symbol in ("(", "[") else self._of_symbol(symbol)
            if symbol != "[" and part.rarity > options[-1].rarity:
                options[-1] = part
        return _any(options)


def _any(options: list[_Keywords]) -> _Keywords:
    rarity = min(option.rarity for option in options)
    return (
        _Keywords(rarity, frozenset().union(*(it.symbols for it in options))) if rarity else _NONE
    )
