"""Match the tables of a grammar against the tokens of one sentence.

Nearly every attempt fails, and meanings are costly, since they may have the function's body
analysed. So a `Recogniser`, which ignores meanings, goes first. Both remember their results, so
matching takes polynomial time.
"""

from collections.abc import Container, Iterator, Sequence
from itertools import accumulate
from operator import or_
from typing import Any

from slice_engine.readers.docstring.rules.grammar import EMPTY, Grammar, GrammarState, Production
from slice_engine.readers.docstring.rules.scope import TextScope
from slice_engine.readers.docstring.rules.tokens import Token

Matches = list[tuple[int, Any]]
"""Where each phrase ends and what it means, the longest first."""
_Candidate = tuple[Production, int, tuple[Any, ...]]
"""A production that matched, where it ended, and the meanings of its parts."""
_BINDING_THE_NEXT = frozenset("non not no never than < <= > >= + - * / **".split())


class Recogniser:
    """Finds where phrases could end. A set of positions is a bit mask, so one pass serves many."""

    def __init__(self, grammar: Grammar, masks: Sequence[int]) -> None:
        self._grammar, self._masks = grammar, masks
        self.ahead = list(accumulate(reversed(masks), or_))[::-1]
        """For each position, the words and terminals from there on."""
        self._ends: dict[tuple[str, int], int] = {}
        self._tokens: dict[int, tuple[int, int, list[int]]] = {}

    def ends(self, name: str, starts: int) -> int:
        here, ahead, _ = self._tokens.get(starts) or self._tokens_at(starts)
        first, need = self._grammar.limits(name)
        return self._ends_of(name, first, starts) if first & here and need & ahead else 0

    def _ends_of(self, name: str, first: int, starts: int) -> int:
        if (ends := self._ends.get((name, starts))) is not None:
            return ends
        if name in self._grammar.terminals:
            ends = sum(
                [2 << index for index in self._tokens[starts][2] if self._masks[index] & first]
            )
        elif name[-1] == "+":
            ends = new = self.ends(name[:-1], starts)
            while new and (new := self.ends(name[:-1], new) & ~ends):
                ends |= new
        else:
            ends = self._advance(self._grammar.start(name), starts)
        self._ends[name, starts] = ends
        return ends

    def _tokens_at(self, starts: int) -> tuple[int, int, list[int]]:
        """Return the words and terminals at some positions, those from there on, and the indices."""
        here, indices, rest = 0, [], starts
        while rest:
            indices.append(index := rest.bit_length() - 1)
            here |= self._masks[index]
            rest ^= 1 << index
        self._tokens[starts] = here, self.ahead[indices[-1]], indices
        return self._tokens[starts]

    def _advance(self, state: GrammarState, starts: int) -> int:
        finished, any_word, words, phrases = state.moves
        here, ahead, indices = self._tokens.get(starts) or self._tokens_at(starts)
        ends = starts if finished else 0
        for index in indices if any_word & here else ():
            if word := self._masks[index] & any_word:
                ends |= self._advance(words[word], 2 << index)
        for name, _, first, need, rest, following in phrases:
            if first & here and need & ahead and rest & ahead:
                reached = starts if name == "scope" else self._ends_of(name, first, starts)
                ends |= reached and self._advance(following, reached)
        return ends


class Parser:
    """Finds the phrases of a sentence with their meanings, in one scope."""

    def __init__(self, grammar: Grammar, tokens: Sequence[Token], scope: TextScope) -> None:
        self.tokens, self.scope, self._grammar = tokens, scope, grammar
        masks = [grammar.mask_of(t.word, t.text, t.name, t.value, t.is_code) for t in tokens]
        self.masks = (*masks, EMPTY)
        self._recogniser = Recogniser(grammar, self.masks)
        self._known: dict[tuple[str, int], Matches] = {}

    def matches(self, name: str, start: int) -> Matches:
        return self._matches(name, start) if self._recogniser.ends(name, 1 << start) else []

    def anywhere(self, name: str, skipped: Container[int] = ()) -> Iterator[tuple[int, int, Any]]:
        """Yield the start, end and meaning of each such phrase that stands by itself."""
        first, _ = self._grammar.limits(name)
        for start, mask in enumerate(self.masks):
            if first & mask and start not in skipped:
                is_bound = start and self.tokens[start - 1].word in _BINDING_THE_NEXT
                for end, meaning in () if is_bound else self.matches(name, start):
                    yield start, end, meaning

    def _matches(self, name: str, start: int) -> Matches:
        if name == "scope":
            return [(start, self.scope)]
        if terminal := self._grammar.terminals.get(name):
            return [(start + 1, terminal(self.tokens[start]))]
        if name[-1] == "+":
            return self._run_of(name[:-1], start)
        if (name, start) not in self._known:
            candidates: list[_Candidate] = []
            self._walk(self._grammar.start(name), start, (), candidates)
            self._known[name, start] = _meanings(candidates) if candidates else []
        return self._known[name, start]

    def _run_of(self, name: str, start: int) -> Matches:
        (first, _), ends, pending = self._grammar.limits(name), set(), [start]
        while pending:
            here = pending.pop()
            for end, _ in self._matches(name, here) if first & self.masks[here] else ():
                if end not in ends:
                    ends.add(end)
                    pending.append(end)
        return [(end, True) for end in sorted(ends, reverse=True)]

    def _walk(
        self, state: GrammarState, start: int, parts: tuple[Any, ...], found: list[_Candidate]
    ) -> None:
        finished, any_word, words, phrases = state.moves
        here, ahead = self.masks[start], self._recogniser.ahead[start]
        for production in finished:
            found.append((production, start, parts))
        if word := here & any_word:
            self._walk(words[word], start + 1, parts, found)
        for name, is_passed, first, need, rest, following in phrases:
            if first & here and need & ahead and rest & ahead:
                # Longest first, so that a detail goes with the nearest noun that will have it.
                for end, meaning in self._matches(name, start):
                    self._walk(following, end, (*parts, meaning) if is_passed else parts, found)


def _meanings(candidates: list[_Candidate]) -> Matches:
    """For each end, take the meaning of the earliest production that does not decline."""
    meanings: dict[int, Any] = {}
    for production, end, parts in sorted(candidates, key=lambda candidate: candidate[0].rank):
        if end not in meanings:
            meaning = production.meaning
            if (meaning := meaning(*parts) if callable(meaning) else meaning) is not None:
                meanings[end] = meaning
    return sorted(meanings.items(), reverse=True)
