"""Phrases for numbers, literals and arithmetic over the parameters."""

import math
import re
import warnings
from itertools import chain

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Constant, Operand, Step
from slice_engine.contract.expressions import fold
from slice_engine.contract.python import operand_code
from slice_engine.readers.docstring.rules.grammar import Table, Terminal, same
from slice_engine.readers.docstring.rules.scope import Scope, Subjects
from slice_engine.readers.docstring.rules.tokens import Token
from slice_engine.syntax.nodes import parse_expression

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


def _arithmetic(*parts: Operand | str) -> Operand:
    nested = (part.parts if isinstance(part, c.Arithmetic) else [part] for part in parts)
    return c.Arithmetic(tuple(chain.from_iterable(nested)))


def _unambiguous(operand: Operand) -> Operand | None:
    """Among bare numbers only a power is arithmetic: "2-5" is a range, and "1/2" may be a date."""
    parts = operand.parts if isinstance(operand, c.Arithmetic) else ()
    if not parts or not all(isinstance(part, Constant | str) for part in parts):
        return operand
    expression = parse_expression(operand_code(operand))
    is_number = expression and "**" in parts and isinstance(fold(expression, {}), int | float)
    return operand if is_number else None


def _percentage(scope: Scope, amount: float) -> Constant | None:
    """A rate of "at most 100%" may be passed as 1 or as 100, so the name must settle it."""
    is_in_percent = any(re.search("percent|pct", name) for name in scope.entry or scope.facts.names)
    return Constant(amount) if is_in_percent or amount == 0 else None


def _pattern(token: Token) -> c.Predicate | None:
    try:
        with warnings.catch_warnings(action="error"):
            re.compile(text := str(token.value and token.value.value))
    except (re.error, Warning, RecursionError, OverflowError):
        return None
    # "YYYY-MM-DD" and "*.txt" are patterns too, but no regular expressions.
    return c.Matches(text) if token.value and re.search(r"[\[\\^$]", text) else None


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
    "pattern": _pattern,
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
        "{scope} {number} (%|percent)": _percentage,
        "{reference}": _whole,
        "{scope} {token}": _attribute,
        "\\( {operand} \\)": lambda o: c.Arithmetic(("(", o, ")")) if isinstance(o, c.Arithmetic) else None,
        "(twice|double) {term}": lambda term: _arithmetic(Constant(2), "*", term),
        "half [of] {term}": lambda term: _arithmetic(term, "/", Constant(2)),
        "- {name}": lambda name: c.Arithmetic(("-", c.Argument(name))),
    },
    "calculation": {"{term}": same, "{term} {operator} {calculation}": _arithmetic},
    "operand": {
        "{calculation}": _unambiguous,
        "{number} (more|greater|larger) than {term}": lambda n, t: _arithmetic(t, "+", Constant(n)),
        "{number} (less|fewer|smaller) than {term}": lambda n, t: _arithmetic(t, "-", Constant(n)),
        "the sum of {term} and {term}": lambda a, b: _arithmetic(a, "+", b),
        "the product of {term} and {term}": lambda a, b: _arithmetic(a, "*", b),
    },
}  # fmt: skip
