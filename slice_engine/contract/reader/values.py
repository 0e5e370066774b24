"""Phrases for numbers, literals and arithmetic over the parameters."""

import math

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Constant, Operand, Step
from slice_engine.contract.expressions import fold
from slice_engine.contract.python import operand_code
from slice_engine.contract.reader.grammar import Table, Terminal, same
from slice_engine.contract.reader.scope import Scope, Subjects
from slice_engine.contract.reader.tokens import Token
from slice_engine.source.syntax import parse_expression

NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_SPELLED = {
    **{word: number for number, word in enumerate(NUMBER_WORDS)},
    **{word: 20 + 10 * index for index, word in enumerate(_TENS)},
}
INFINITIES = (Constant(-math.inf), Constant(math.inf))
UNITS = {
    word: spellings.split()[0]
    for spellings in (
        "seconds second sec secs", "milliseconds millisecond ms millis", "microseconds",
        "minutes minute", "hours hour", "days day", "weeks week", "months month", "years year",
        "degrees degree deg", "radians rad", "pixels pixel px", "metres meters", "kilometres km",
        "centimetres cm", "millimetres mm", "kilograms kg", "grams", "hertz hz", "times",
    )
    for word in spellings.split()
}  # fmt: skip


def _numeral(token: Token) -> float | None:
    return token.value.number if token.value else None


def _arithmetic(*parts: Operand | str) -> Operand | None:
    flat = tuple(
        p for part in parts for p in (part.parts if isinstance(part, c.Arithmetic) else [part])
    )
    expression = parse_expression(operand_code(c.Arithmetic(flat)))
    if not all(isinstance(part, Constant | str) for part in flat):
        return c.Arithmetic(flat)
    # "2-5" is a range and "1/2" may be a date, so only powers count as numbers.
    is_number = expression and "**" in flat and isinstance(fold(expression, {}), int | float)
    return c.Arithmetic(flat) if is_number else None


def _whole(subjects: Subjects) -> Operand | None:
    match subjects.members:
        case [subject] if not subject.steps:
            return c.Argument(subject.parameter)
        case [subject] if subject.steps == (Step.LENGTH,):
            return c.LengthOf(subject.parameter)
    return None


def _with_unit(scope: Scope, amount: float, unit: str) -> Constant | None:
    # "At most 5 seconds" is no limit of 5 for a parameter in milliseconds.
    return Constant(amount) if scope.units <= {unit} else None


def _attribute(scope: Scope, token: Token) -> Operand | None:
    return c.Argument(token.word) if token.word in scope.facts.attributes else None


PHRASES: dict[str, Table | Terminal] = {
    "token": same,
    "word": lambda token: token.word if token.word.isalpha() else None,
    "name": lambda token: token.name,
    "numeral": _numeral,
    "number_word": lambda token: _SPELLED.get(token.word),
    "unit": lambda token: UNITS.get(token.word),
    "quoted": lambda token: token.value if token.value and not token.word else None,
    "magnitude": {
        "{numeral}": same,
        "{number_word}": same,
        "{number_word} {number_word}": lambda a, b: a + b if a >= 20 and 0 < b < 10 else None,
        "{number_word} {scale}": lambda number, scale: number * scale,
        "{numeral} {scale}": lambda number, scale: number * scale,
        "a {scale}": same,
    },
    "scale": {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9},
    "number": {
        "[+|positive] {magnitude}": same,
        "(-|negative|minus) {magnitude}": lambda magnitude: -magnitude,
    },
    "infinity": {"- (inf|infinity)": INFINITIES[0], "[+] (inf|infinity)": INFINITIES[1]},
    "literal": {
        "{quoted}": same,
        "{number}": Constant,
        "none": Constant(None),
        "true": Constant(True),
        "false": Constant(False),
    },
    "literals": {
        "{literal} [\\( [the] default \\)]": lambda last: (last,),
        "{literal} [\\( [the] default \\)] (,|[,] or|[,] and|\\|) {literals}": lambda a, b: (a, *b),
    },
    "choices": {
        "[:] {literals}": same,
        "[:] (\\{|\\[|\\() {literals} (\\}|\\]|\\))": same,
    },
    "operator": {
        "+|plus": "+", "-|minus": "-", "*|times|multiplied by": "*", "/|divided by": "/",
        "//": "//", "**": "**",
    },
    "term": {
        "{number}": Constant,
        "{scope} {number} {unit}": _with_unit,
        "{reference}": _whole,
        "{scope} {token}": _attribute,
        "\\( {operand} \\)": lambda o: c.Arithmetic(("(", o, ")")) if isinstance(o, c.Arithmetic) else None,
        "(twice|double) {term}": lambda term: _arithmetic(Constant(2), "*", term),
        "half [of] {term}": lambda term: _arithmetic(term, "/", Constant(2)),
        "- {name}": lambda name: c.Arithmetic(("-", c.Argument(name))),
    },
    "operand": {
        "{term}": same,
        "{term} {operator} {operand}": _arithmetic,
        "{number} (more|greater|larger) than {term}": lambda n, t: _arithmetic(t, "+", Constant(n)),
        "{number} (less|fewer|smaller) than {term}": lambda n, t: _arithmetic(t, "-", Constant(n)),
        "the sum of {term} and {term}": lambda a, b: _arithmetic(a, "+", b),
        "the product of {term} and {term}": lambda a, b: _arithmetic(a, "*", b),
    },
}  # fmt: skip
