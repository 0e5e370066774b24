"""Phrases for limits, intervals, lengths and order."""

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import (
    Between,
    Compare,
    Constant,
    Not,
    Operand,
    Predicate,
    all_of,
)
from slice_engine.readers.docstring.rules.builders import (
    EVEN,
    ONE,
    ZERO,
    compare,
    length,
    length_against,
    one_of,
    run_of,
)
from slice_engine.readers.docstring.rules.grammar import Table, Terminal, same
from slice_engine.readers.docstring.rules.pending import Counted, Mutual, Relation
from slice_engine.readers.docstring.rules.values import INFINITIES

_GREATER = "(greater|larger|bigger|higher|more|warmer|hotter|older)"
_LESS = "(less|smaller|lower|fewer|colder|younger)"
COUNT_NOUNS = "(element|elements|item|items|entry|entries|value|values|member|members)"


def _interval(excludes_low: bool, low: Operand, high: Operand, excludes_high: bool) -> Predicate:
    interval = Between(low, high, excludes_low, excludes_high)
    ends = [end for end in interval.ends if end.operand not in INFINITIES]
    return interval if len(ends) == 2 else all_of(ends)


def _rising(low: float, high: float) -> Predicate | None:
    return Between(Constant(low), Constant(high)) if low < high else None


def _with_ends(span: Predicate, ends: tuple[bool, bool]) -> Predicate | None:
    return Between(span.low, span.high, *ends) if isinstance(span, Between) else None


PHRASES: dict[str, Table | Terminal] = {
    "bound": {
        f"[strictly] ({_GREATER} than|above|over|>) {{operand}}": compare(">"),
        f"[strictly] ({_LESS} than|below|under|<) {{operand}}": compare("<"),
        f"({_GREATER} [than] or equal [to|than]|equal [to] or {_GREATER} than) {{operand}}": compare(">="),
        f"({_LESS} [than] or equal [to|than]|equal [to] or {_LESS} than) {{operand}}": compare("<="),
        "(at least [as (large|big|great) as]|>=|at or above) {operand}": compare(">="),
        "(a minimum of|(minimum|min) (is|:)) {operand}": compare(">="),
        "(at most|<=|at or below|up to [and including]|a maximum of|(maximum|max) (is|:)) {operand}": compare("<="),
        # Only with a number: "Maximum number of peaks" names the parameter, and sets no limit.
        "(minimum|min) {number}": lambda limit: Compare(">=", Constant(limit)),
        "(maximum|max) {number}": lambda limit: Compare("<=", Constant(limit)),
        f"no {_LESS} than {{operand}}": compare(">="),
        f"no {_GREATER} than {{operand}}": compare("<="),
        f"{{operand}} (or {_GREATER}|(or|and) (above|over|up)|at least)": compare(">="),
        f"{{operand}} (or {_LESS}|(or|and) (below|under)|at most)": compare("<="),
        "(!=|different from|other than|unequal to) {operand}": compare("!="),
        "[evenly|exactly] divisible by {operand}": c.MultipleOf,
        "{span}": same,
        "{span} {ends}": _with_ends,
        "strictly {span}": lambda span: _with_ends(span, (True, True)),
    },
    "span": {
        "between {operand} and {operand}": Between,
        "between {operand} {end} and {operand} {end}": lambda a, x, b, y: Between(a, b, x, y),
        "from {operand} {end} to {operand} {end}": lambda a, x, b, y: Between(a, b, x, y),
        "from {operand} up to [,] but (not including|excluding) [,] {operand}":
            lambda low, high: Between(low, high, excludes_high=True),
        "[ranging] from {limits}": same,
        "(in|within|inside|on) [[the] [closed] (range|interval) [of|from]] {limits}": same,
        "(in|within|inside) the open (range|interval) {limits}": lambda s: _with_ends(s, (True, True)),
        "(in|within) the half open (range|interval) {interval}": same,
        "(in|within) [the] range between {operand} and {operand}": Between,
        "in the unit interval": Between(ZERO, ONE),
        "outside [of] [the (range|interval) [of|from]] {limits}": Not,
    },
    "limits": {
        "{operand} (to|through|..|up to [and including]) {operand}": Between,
        "{number} (-|~) {number}": _rising,
        "{interval}": same,
    },
    "interval": {"{opening} {limit} , {limit} {closing}": _interval},
    "limit": {"{operand}": same, "{infinity}": same},
    "opening": {"\\[": False, "\\(": True},
    "closing": {"\\]": False, "\\)": True},
    "end": {"[,|\\(] (inclusive|included) [\\)]": False, "[,|\\(] (exclusive|excluded) [\\)]": True},
    "ends": {
        "[,] [both [ends]] (inclusive|inclusively|included)": (False, False),
        "\\( [both [ends]] (inclusive|included) \\)": (False, False),
        "[,] [both [ends]] (exclusive|exclusively|excluded)": (True, True),
        "\\( [both [ends]] (exclusive|excluded) \\)": (True, True),
    },
    "amount": {
        "{bound}": same,
        "[exactly|precisely] {operand}": compare("=="),
        "{number} (to|-) {number}": _rising,
        "[exactly] {number} or {number}": lambda a, b: one_of((Constant(a), Constant(b))),
        "a single": Compare("==", ONE),
        "a even number of": EVEN,
        "a odd number of": Not(EVEN),
        "a multiple of {operand}": c.MultipleOf,
    },
    "size": {
        f"{{amount}} {COUNT_NOUNS}": lambda amount: Counted(amount, "item"),
        "{amount} (character|characters|char|chars)": lambda amount: Counted(amount, "character"),
        "{amount} {word}": Counted,
    },
    "sizing": {
        "(of|with) [a] (length|size) [of|equal to] {amount} [character|characters]": length,
        "of {adjective} length": length,
        "{size} (long|in length)": same,
        "{amount} (long|in length)": length,
        "{amount} {characters} [long]": run_of,
        "{stretch} {name}": length_against,
        "{stretch} {number} [characters|chars|items|elements|entries]":
            lambda operator, limit: length(Compare(operator, Constant(limit))),
        "{stretch} {name} (characters|items|elements)":
            lambda operator, name: length(Compare(operator, c.Argument(name))),
        "{number} [item|element] longer than {name}": lambda n, name: length_against("==", name, n),
        "{number} [item|element] shorter than {name}": lambda n, name: length_against("==", name, -n),
        "[of] ([the] same|equal) (length|lengths|size)": Mutual(Relation.SAME_LENGTH),
        "equally long|equal in length": Mutual(Relation.SAME_LENGTH),
        "[of] (different|unequal) (length|lengths|sizes)": Not(Mutual(Relation.SAME_LENGTH)),
    },
    "stretch": {
        "longer than": ">",
        "shorter than": "<",
        "no longer than|at most as long as": "<=",
        "no shorter than|at least as long as": ">=",
        "[exactly] as long as|[of] [the] same (length|size) as|equal in length to": "==",
    },
    "order": {
        "in (ascending|increasing|non decreasing|sorted) order|ascending": q.ASCENDING,
        "from (smallest|lowest|low) to (largest|highest|high)|smallest first": q.ASCENDING,
        "in (descending|decreasing|non increasing) order|descending": q.DESCENDING,
        "from (largest|highest|high) to (smallest|lowest|low)|largest first": q.DESCENDING,
        "in strictly (ascending|increasing) order": q.INCREASING,
        "in strictly (descending|decreasing) order": q.DECREASING,
    },
}  # fmt: skip
