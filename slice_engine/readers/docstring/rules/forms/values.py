"""Numbers, literals and arithmetic over the parameters."""

import math
import re
from itertools import chain

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Constant, Operand, Step
from slice_engine.contract.evaluate import value_of
from slice_engine.contract.kinds import Kind
from slice_engine.readers.docstring.rules.grammar import Tables, same
from slice_engine.readers.docstring.rules.scope import Subjects, TextScope, singular
from slice_engine.readers.docstring.rules.tokens import Token

NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty"
).split()
SPELLED_NUMBERS = {word: number for number, word in enumerate(NUMBER_WORDS)}
_UNITS = {
    word: spellings.split()[0]
    for spellings in (
        "second sec", "millisecond ms", "microsecond", "minute", "hour", "day", "week", "month",
        "year", "degree deg", "radian rad", "pixel px", "metre meter", "kilometre km", "cm", "mm",
        "kilogram kg", "gram", "hertz hz", "khz", "byte", "kb", "mb", "bit", "db", "percent",
    )
    for word in spellings.split()
}  # fmt: skip


def _unit(word: str) -> str | None:
    return _UNITS.get(word) or _UNITS.get(singular(word))


def _in_unit(scope: TextScope, amount: float, unit: str) -> Constant | None:
    """ "At most 5 seconds" is no limit of 5 for a parameter in milliseconds."""
    if unit == "byte" and any(scope.kind(name) is Kind.COLLECTION for name in scope.entry):
        return None  # It is a length.
    words = f"{' '.join(scope.entry or scope.names)} {scope.entry_text or scope.document.text}"
    units = set(map(_unit, re.findall("[a-z]+", words.lower())))
    return Constant(amount) if units <= {unit, None} else None


def _of_own_kind(scope: TextScope, amount: float, name: str) -> Constant | None:
    """Read "at most 9 nights" in the entry of the number `nights`."""
    return Constant(amount) if scope.entry == (name,) and scope.kind(name) is Kind.NUMBER else None


def _percentage(scope: TextScope, amount: float) -> Constant | None:
    """A rate of "at most 100%" may be passed as 1 or as 100, so the name must settle it."""
    is_in_percent = any(re.search("percent|pct", name) for name in scope.entry or scope.names)
    return Constant(amount) if is_in_percent or amount == 0 else None


def _arithmetic(*parts: Operand | str) -> Operand:
    nested = (part.parts if isinstance(part, c.Arithmetic) else [part] for part in parts)
    return c.Arithmetic(tuple(chain.from_iterable(nested)))


def _unambiguous(operand: Operand) -> Operand | None:
    """Among bare numbers only a power is arithmetic: "2-5" is a range, and "1/2" may be a date."""
    parts = operand.parts if isinstance(operand, c.Arithmetic) else ()
    if not parts or not all(isinstance(part, Constant | str) for part in parts):
        return operand
    is_number = "**" in parts and isinstance(value_of(operand, {}), int | float)
    return operand if is_number else None


def _measure_of(subjects: Subjects) -> Operand | None:
    match subjects.members:
        case [(name, ())]:
            return c.Argument(name)
        case [(name, (Step.LENGTH,))]:
            return c.LengthOf(name)
        case [(name, (c.Axis(index),))]:
            return c.SizeOf(name, index)
    return None


def _named_constant(token: Token) -> Constant | None:
    is_constant = re.fullmatch(r"(?:\w+\.)*[A-Z](?:[A-Z\d_]{2,}|\w+\.[a-z]\w*)", token.text)
    is_word = token.name or token.word == "ascii"
    return Constant(c.Named(token.text)) if is_constant and not is_word else None


FORM: Tables = {
    "token": same,
    "name": lambda token: token.name,
    # A name that is no word of the sentence.
    "symbol": lambda token: token.text if token.is_code or re.fullmatch(r"\w\d?|\w*_\w*", token.text) else None,
    "marked_name": lambda token: token.name if token.is_code or len(token.text) < 3 or "_" in token.text else None,
    "numeral": lambda token: token.value.number if token.value else None,
    "number_word": lambda token: SPELLED_NUMBERS.get(token.word),
    "unit": lambda token: _unit(token.word),
    "quoted": lambda token: token.value if token.value and not token.word else None,
    "named_constant": _named_constant,
    "magnitude": {
        "{numeral} | {number_word}": same,
        "{number_word} {scale}": lambda number, scale: number * scale,
    },
    "scale": {"hundred": 100, "thousand": 1000, "million": 10**6},
    "number": {
        "[+|positive] {magnitude}": same,
        "(-|negative|minus) {magnitude}": lambda magnitude: -magnitude,
    },
    "infinity": {"- inf": Constant(-math.inf), "[+] inf": Constant(math.inf)},
    "literal": {
        "{quoted} | {infinity}": same,
        "{number}": Constant,
        "none": Constant(None),
        "true": Constant(True),
        "false": Constant(False),
    },
    "quantity": {
        r"{number} [\( ~numeral ~unit \)]": Constant,
        "{scope} {number} (%|percent)": _percentage,
        "{scope} {number} {unit}": _in_unit,
        "{scope} {number} {name}": _of_own_kind,
    },
    "term": {
        "{quantity}": same,
        "{measurable}": _measure_of,
        r"\( {sum} \)": lambda inner: _arithmetic("(", inner, ")") if isinstance(inner, c.Arithmetic) else None,
    },
    "arithmetic_sign": {"+|plus": "+", "-|minus": "-", "*|times": "*", "/": "/", "//": "//", "**": "**"},
    "sum": {"{term}": same, "{term} {arithmetic_sign} {sum}": _arithmetic},
    "operand": {
        "{sum}": _unambiguous,
        "{number} (more|greater) than {term}": lambda extra, term: _arithmetic(term, "+", Constant(extra)),
        "{number} (less|fewer) than {term}": lambda extra, term: _arithmetic(term, "-", Constant(extra)),
    },
}  # fmt: skip
