"""Skip the text that cannot hold a rule, which is nearly all, before it is split into tokens.

A cue is a word, or two in a row, that a pattern of the forms cannot do without. Single words alone
would let most sentences through, since "has to" and "one of" are made of common ones. A cue only
saves time: a sentence that has one must still be read in full.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise, product

from slice_engine.readers.docstring.rules.forms import GRAMMAR
from slice_engine.readers.docstring.rules.forms.filler import LINKS
from slice_engine.readers.docstring.rules.forms.subjects import ITEM_NOUNS
from slice_engine.readers.docstring.rules.forms.values import NUMBER_WORDS
from slice_engine.readers.docstring.rules.grammar import Part, Pattern
from slice_engine.readers.docstring.rules.predicates import TYPE_WORDS
from slice_engine.readers.docstring.rules.tokens import SPELLINGS
from slice_engine.readers.docstring.segments import Context, Section, Segment

_Cues = frozenset[tuple[str, ...]]
"""Alternatives, of which a text must have one. Every text has the empty cue."""

_ANY_TEXT: _Cues = frozenset({()})
_VALUE = "0"
"""The word that stands for any number or quoted text."""
_TERMINALS = {
    "numeral": [_VALUE],
    "quoted": [_VALUE],
    "number_word": [word for word in NUMBER_WORDS if word != "one"],
}
_DEMANDS = ("~statement", "~assurance", "~given")
_DESCRIPTIONS = ("~description", "~noun", "~order", "~operator", "~shaping", "~size", "~columns")
# Too common to be a cue alone.
_COMMON = {
    *LINKS, *TYPE_WORDS, *ITEM_NOUNS, *",:()[]~", *"or not only if when can may given values".split(),
    *"elements input set use pass give provide size true false same range different".split(),
    *"column columns type x val".split(),
}  # fmt: skip
_COMMON_PAIRS = {("number", "of"), ("do", "not"), ("the", "same")}

_WORD = re.compile(r"[a-z_]+(?:'[a-z]+)?|\d+|[<>]=|(?<=\s)[<>](?=\s)|\\[a-z]+|[^\s`*.=<>-]")
_VALUES = re.compile(r"""(?=[\d'"“‘])(?:\d+|(?<!\w)['"“‘])""")
_RESPELLED = {
    **{text: words.split() for text, words in SPELLINGS.items()},
    **{f"{verb}n't": [verb, "not"] for verb in ("must", "should", "is", "are", "do", "does")},
}
# Lists of names have no word of their own: (x, y), N x M, `a` or `b`.
_NAMES = re.compile(
    r"(?:(?<!\w)|(?<=uple))[(\[][\w.*` \[]+,[\w.*`, \[]*[)\]]|\w ?x ?[A-Z]\b|\b\w x \w|`(?:,|,? or) `[a-zA-Z]|[:(] ?\w+(?:, \w+)*,? or \w+[.)]"
)
_BEFORE_DESCRIPTION = re.compile(r"(?s)^(?:(?:If|When)\b[^,]*,|.*, (?:so|but)\b)")
_LONGEST_START = 45
_DEFAULT = re.compile(
    r"""(?i)\bdefaults?\b(?: value)?(?: is| to|\s*[:=])?\s*(?:[`'"]+[^`'"]*[`'"]+|[-\d(\[]\S*)"""
)


def may_hold_rule(text: str, context: Context) -> bool:
    """Whether a whole passage, or a type line, is worth a closer look."""
    if context.section in (Section.PRECONDITIONS, Section.RAISES):
        return True
    return _has_entry_cue(text) if context.parameters else _has_prose_cue(text)


def is_worth_reading(segment: Segment, opens_entry: bool) -> bool:
    text, context = segment.text, segment.context
    if opens_entry or context.is_label or segment.bullets or not context.parameters:
        items = [bullet.text for bullet in segment.bullets[:1]]
        return may_hold_rule(" ".join([segment.lead_in, text, *items]).lstrip(), context)
    if segment.is_bullet:
        return _has_prose_cue(f"{segment.lead_in} {text}")
    # Only an entry's first sentence may put a gloss before a description.
    start = _BEFORE_DESCRIPTION.sub("", text)[:_LONGEST_START]
    return _has_entry_cue(start) or _has_prose_cue(text)


@lru_cache(maxsize=4096)  # The docstrings of a package share many entries.
def _has_entry_cue(text: str) -> bool:
    text = without_defaults(text)
    return _has_cue(text, _entry_cues()) or bool(_NAMES.search(text))


@lru_cache(maxsize=1024)
def _has_prose_cue(text: str) -> bool:
    return _has_cue(text, _prose_cues())


def _has_cue(text: str, cues: _Cues) -> bool:
    text = _VALUES.sub(f" {_VALUE} ", text).replace("None", "")
    words = _WORD.findall(text.lower().replace("’", "'"))
    if not _RESPELLED.keys().isdisjoint(words):
        words = [part for word in words for part in _RESPELLED.get(word) or [word]]
    return not (cues.isdisjoint(zip(words)) and cues.isdisjoint(pairwise(words)))


def without_defaults(text: str) -> str:
    """Most numbers and quoted words in a docstring only repeat a default."""
    return _DEFAULT.sub("", text) if "efault" in text else text


@cache
def _prose_cues() -> _Cues:
    return _CueFinder(_CueFinder(frozenset()).adding(["~obligation"])).adding(_DEMANDS)


@cache
def _entry_cues() -> _Cues:
    qualities = _CueFinder(_prose_cues() | {(_VALUE,)}).adding(["~adjective"])
    return _CueFinder(qualities).adding(_DESCRIPTIONS)


class _CueFinder:
    """Chooses the cues that let least through, beyond those that are already chosen."""

    def __init__(self, chosen: _Cues) -> None:
        self._chosen = chosen
        self._found: dict[Part, _Cues] = {}

    def adding(self, tables: Sequence[str]) -> _Cues:
        """Return the chosen cues with those of some tables. A common word alone is no cue."""
        cues = self._chosen.union(*map(self._of_part, tables))
        return frozenset(cue for cue in cues if len(cue) == 2 or not _COMMON.issuperset(cue))

    def _of_part(self, part: Part) -> _Cues:
        if part not in self._found:
            self._found[part] = _ANY_TEXT  # A table may refer to itself.
            if words := _words(part):
                self._found[part] = frozenset(zip(words))
            elif options := GRAMMAR.patterns(part) if isinstance(part, str) else part:
                first, *others = map(self._of_pattern, options)
                self._found[part] = first.union(*others)
        return self._found[part]

    def _of_pattern(self, pattern: Pattern) -> _Cues:
        pairs_of_words = (
            frozenset(product(*two)) for two in pairwise(map(_words, pattern)) if all(two)
        )
        pairs = filter(_COMMON_PAIRS.isdisjoint, pairs_of_words)
        return min([*map(self._of_part, pattern), *pairs], key=self._cost, default=_ANY_TEXT)

    def _cost(self, cues: _Cues) -> float:
        """Guess what share of sentences the cues would add."""
        return sum(
            (100, 1, 0.01)[len(cue)] if _COMMON.issuperset(cue) else 0.005 ** len(cue)
            for cue in cues - self._chosen
        )


@cache
def _words(part: Part) -> tuple[str, ...]:
    """Return the words that a part matches, if it is always one word."""
    if not isinstance(part, str):
        options = [_words(pattern[0]) if len(pattern) == 1 else () for pattern in part]
        return sum(options, ()) if all(options) else ()
    if part[0] in "{~":
        return tuple(_TERMINALS.get(part.strip("{}~+"), ()))
    return (_VALUE,) if part.isdigit() else tuple(_WORD.findall(part.removeprefix("\\")))
