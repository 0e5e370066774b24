"""The characters of a string, its ends, patterns and paths."""

import re
import warnings

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import Constant, Not, Of, Predicate, Step
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.forms.lengths import HAVE
from slice_engine.readers.docstring.rules.grammar import Tables, same, series
from slice_engine.readers.docstring.rules.scope import singular
from slice_engine.readers.docstring.rules.tokens import Token

_MARKS = {
    "underscore": "_", "hyphen": "-", "dash": "-", "space": " ", "dot": ".", "period": ".",
    "slash": "/", "slashe": "/", "comma": ",", "colon": ":", "newline": "\n",
}  # fmt: skip
_ONLY = "(consisting|made [up]|composed|containing)"


def _mark(token: Token) -> Constant | None:
    return Constant(mark) if (mark := _MARKS.get(singular(token.word))) else None


def _pattern(text: Constant) -> Predicate | None:
    try:
        with warnings.catch_warnings(action="error"):
            re.compile(pattern := str(text.value))
    except (re.error, Warning, RecursionError, OverflowError):
        return None
    # "YYYY-MM-DD" and "*.txt" are patterns too, but no regular expressions.
    return c.Matches(pattern) if re.search(r"[\[\\^$]", pattern) else None


def _character(text: Constant) -> Predicate | None:
    return c.OneOf((text,)) if isinstance(text.value, str) and len(text.value) == 1 else None


def _ends(texts: tuple[Constant, ...]) -> Predicate:
    return p.either(c.Affix("start", texts), c.Affix("end", texts))


FORM: Tables = {
    "mark": _mark,
    "class": {
        "letter|letters|alphabetic [characters]": q.LETTER,
        "[decimal] (digit|digits)": q.DIGIT,
        "(hex|hexadecimal) (digit|digits)": q.HEX_DIGIT,
        "alphanumeric [characters] | letter or digit": q.ALPHANUMERIC,
        "lower case (letter|letters)": q.LOWER_LETTER,
        "upper case (letter|letters)": q.UPPER_LETTER,
        "white space": q.WHITE_SPACE,
    },
    "character": {"[a] {class}": same, "[the (character|characters)] {quoted} | {mark}": _character},
    "characters": {"{character} [(,|[,] and|[,] or) {characters}]": p.either},
    "run": {"{amount} {class}": lambda amount, kind: p.both(p.length(amount), p.each(kind))},
    "texts": {"({quoted}|[a] {mark}) [(,|[,] or) {texts}]": series},
    "adjective": {
        "blank": q.BLANK,
        "lower case": q.LOWER_CASE,
        "upper case": q.UPPER_CASE,
        "ascii": q.ASCII,
        "printable": q.PRINTABLE,
        "(timezone|tz) aware": q.AWARE,
    },
    "noun": {
        "valid [python] identifier": q.IDENTIFIER,
        "absolute path": q.ABSOLUTE,
        "relative path": Not(q.ABSOLUTE),
        "existing path": q.EXISTS,
        "existing file": q.FILE,
        "existing (directory|folder)": q.DIRECTORY,
    },
    "detail": {f"{_ONLY} (~only [of]|of only) {{characters}}": p.each},
    "state": {
        "a {class} | {class}": p.Character,
        "{run}": same,
        "matched by {quoted}": _pattern,
        "free of surrounding white space": q.TRIMMED,
    },
    "action": {
        f"(only {HAVE}|{HAVE} ~only|(consist|consists) (~only of|of only)) {{characters}} | {HAVE} {{characters}} only": p.each,
        "(consist|consists) of {run}": same,
        "(start|starts|begin|begins) with {texts}": lambda texts: c.Affix("start", texts),
        "(end|ends) (with|in) {texts} | (have|has) (a|the) {texts} (extension|suffix)":
            lambda texts: c.Affix("end", texts),
        "(start|begin) or end with {texts}": _ends,
        "(match|matches) the (pattern|regex|regular expression) {quoted}": _pattern,
        "exist|exists": q.EXISTS,
        f"{HAVE} a {{quoted}}": c.Contains,
    },
    "holding": {
        f"{HAVE} [any] {{class}}": lambda kind: Of(Step.SOME, kind),
        f"{HAVE} [any] {{texts}}": lambda texts: c.any_of(map(c.Contains, texts)),
    },
}  # fmt: skip
