"""Phrases for the characters that a string may hold."""

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import (
    Between,
    Constant,
    Predicate,
)
from slice_engine.readers.docstring.rules.builders import both, either
from slice_engine.readers.docstring.rules.grammar import Table, Terminal, same


def _characters(choices: tuple[Constant, ...]) -> Predicate | None:
    is_single = all(isinstance(x.value, str) and len(x.value) == 1 for x in choices)
    return c.OneOf(choices) if is_single else None


def _character_range(first: str, last: str) -> Predicate | None:
    is_range = len(first) == len(last) == 1 and first < last
    return Between(Constant(first), Constant(last)) if is_range else None


PHRASES: dict[str, Table | Terminal] = {
    "character": {
        "[alphabetic] (letter|letters)|alphabetic characters": q.LETTER,
        "[decimal] (digit|digits)|numeric characters": q.DIGIT,
        "alphanumerics|alphanumeric (character|characters)": q.ALPHANUMERIC,
        "lower case [english] (letter|letters|characters)": q.LOWER_LETTER,
        "(upper case|capital) [english] (letter|letters|characters)": q.UPPER_LETTER,
        "(hex|hexadecimal) (digit|digits|characters)": q.HEX_DIGIT,
        "ascii characters": q.ASCII,
        "ascii {character}": lambda kind: both(q.ASCII, kind),
        "white space [character|characters]": q.WHITE_SPACE,
        "{sign}": lambda sign: c.OneOf((Constant(sign),)),
        "square brackets": c.OneOf((Constant("["), Constant("]"))),
        "parentheses": c.OneOf((Constant("("), Constant(")"))),
        "[the] [character|characters|letters|digits] {literals} [characters]": _characters,
        "[the] (characters|letters|digits) {number} (and|or) {number}":
            lambda a, b: _characters((Constant(str(a)), Constant(str(b)))),
        "[the] [letters] {word} - {word}": _character_range,
    },
    "sign": {
        "space|spaces": " ", "underscore|underscores": "_", "hyphen|hyphens|dash|dashes": "-",
        "dot|dots|period|periods": ".", "comma|commas": ",", "colon|colons": ":",
        "[forward] (slash|slashes)": "/", "backslash|backslashes": "\\", "tab|tabs": "\t",
        "newline|newlines|line (break|breaks)": "\n", "(null|nul) (byte|bytes|characters)": "\0",
        "semicolon|semicolons": ";", "at sign|@ [sign]": "@",
    },
    "characters": {
        "{character}": same,
        "{character} (,|[,] and|[,] or|and / or) {characters}": either,
    },
    "affixes": {
        "[a|the] [prefix|suffix|extension] {literals}":
            lambda found: found if all(isinstance(x.value, str) for x in found) else None,
        "a {sign}": lambda sign: (Constant(sign),),
    },
}  # fmt: skip
