"""Signs, limits, ranges and divisibility."""

import math
from typing import Any, NamedTuple

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import Between, Compare, Constant, Not, Operand, Predicate
from slice_engine.contract.kinds import Kind
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.constraints import Constraints, described, of_entry
from slice_engine.readers.docstring.rules.grammar import Tables, same
from slice_engine.readers.docstring.rules.scope import Subjects, TextScope

_MORE = "(greater|more|larger|bigger|higher|later|warmer)"
_LESS = "(less|fewer|smaller|lower|earlier|colder)"
_RANGE = "[the|a] (range|interval)"
_INCLUDED = "(inclusive|inclusively|included)"
_EXCLUDED = "(exclusive|exclusively|excluded|not inclusive|non inclusive|not included)"


class _Ends(NamedTuple):
    excludes_low: bool
    excludes_high: bool


_CLOSED, _OPEN = _Ends(False, False), _Ends(True, True)


def _between(low: Operand, high: Operand, ends: _Ends = _CLOSED) -> Between | None:
    first, last = (end.number if isinstance(end, Constant) else None for end in (low, high))
    is_backwards = first is not None and last is not None and first >= last
    return None if is_backwards else Between(low, high, *ends)


def _from_to(first: Operand, last: Operand) -> Between | None:
    """Decline "from n to 0", which may run up or down."""
    ends_at_number = isinstance(last, Constant) and last.number != math.inf
    is_unsure = ends_at_number and isinstance(first, c.Argument | c.LengthOf)
    return None if is_unsure else _between(first, last)


def _with_ends(span: Between, ends: _Ends) -> Between:
    return Between(span.low, span.high, *ends)


def _loosely(span: Between) -> Between:
    """People write "the range (0, 255)" for one that includes its ends."""
    is_whole = all(type(getattr(end, "value", None)) is int for end in (span.low, span.high))
    is_round = span.excludes_low and span.excludes_high
    return _with_ends(span, _CLOSED) if is_whole and is_round else span


def _interval(span: Between) -> Between:
    return span if (span.low, span.high) == (p.ZERO, p.ONE) else _loosely(span)


def _finite(span: Between) -> Predicate | None:
    ends = [
        end for end in span.ends if getattr(end.operand, "number", 0) not in (math.inf, -math.inf)
    ]
    return span if len(ends) == 2 else ends[0] if ends else None


def _chain(low: Operand, first: c.Operator, second: c.Operator, high: Operand) -> Predicate | None:
    if first[0] == second[0] == ">":
        return _chain(high, c.MIRRORED[second], c.MIRRORED[first], low)
    is_rising = first[0] == second[0] == "<"
    return _finite(Between(low, high, first == "<", second == "<")) if is_rising else None


def _chained(
    low: Operand, first: c.Operator, subjects: Subjects, second: c.Operator, *rest: Any
) -> tuple[Subjects, Predicate] | None:
    """Read `0 <= low < high`, and the `<= 1` that may follow."""
    high, *more = rest
    span = _chain(low, first, second, high)
    if span and more and isinstance(high, c.Argument):
        return subjects, p.both(span, c.About(high.name, Compare(*more)))
    return (subjects, span) if span and not more else None


def _of_number(scope: TextScope, span: Between) -> Constraints | None:
    """A bare pair is a range only where the parameter is one number."""
    is_number = all(scope.kind(name) is Kind.NUMBER for name in scope.entry)
    is_constant = isinstance(span.low, Constant) and isinstance(span.high, Constant)
    is_range = is_number and is_constant and not span.excludes_low
    return of_entry(scope, _finite(span)) if is_range else None


def _of_one_number(scope: TextScope, rule: Predicate) -> Constraints | None:
    is_number = all(scope.kind(name) in (Kind.NUMBER, Kind.ANY) for name in scope.entry)
    return of_entry(scope, rule) if is_number else None


FORM: Tables = {
    "operator": {"<": "<", "<=": "<=", ">": ">", ">=": ">=", "==": "==", "!=": "!="},
    "order": {
        f"[strictly] ({_MORE} than|above|over|after)": ">",
        f"[strictly] ({_LESS} than|below|under|before)": "<",
        f"{_MORE} [than] or equal [to|than] | equal [to] or {_MORE} than | at least | at or above": ">=",
        f"{_LESS} [than] or equal [to|than] | equal [to] or {_LESS} than | at most | up to [and including]": "<=",
    },
    "limit": {
        "{order} {operand} [inclusive] | {operator} {operand}": Compare,
        "no {order} {operand}": lambda order, limit: Compare(c.OPPOSITE[order], limit),
        f"{{operand}} (or|and) ({_MORE}|above|over|up) | {{quantity}} (at least|minimum|+)": p.compare(">="),
        f"{{operand}} (or|and) ({_LESS}|below|under) | {{quantity}} (at most|max|maximum)": p.compare("<="),
        "[with] [a|the] (minimum|min [.]) [allowed] [value] [possible] [of|is|:|==] {quantity}": p.compare(">="),
        "[with] [a|the] (maximum|max [.]) [allowed] [value] [possible] [of|is|:|==] {quantity}": p.compare("<="),
    },
    "called_range": lambda token: token.text == "range(" or None,
    "end": {"{operand} | {infinity}": same},
    "is_excluded": {rf"\( {_INCLUDED} \)": False, rf"\( {_EXCLUDED} \)": True},
    "ends": {
        rf"[,] [both] {_INCLUDED} | \( [both] {_INCLUDED} \)": _CLOSED,
        rf"[,] [both] {_EXCLUDED} | \( [both] {_EXCLUDED} \)": _OPEN,
    },
    "opener": {r"\[": False, r"\(|\]": True},
    "closer": {r"\]": False, r"\)|\[": True},
    "interval": {
        "{opener} {end} (,|..|;) {end} {closer}": lambda left, low, high, right: _between(low, high, _Ends(left, right)),
    },
    "stretch": {
        r"\[ {quantity} - {quantity} \] | {end} (to|through|..|->|\~) {end} | {quantity} - {quantity}": _from_to,
        "{end} {is_excluded} (to|and) {end} {is_excluded}":
            lambda low, left, high, right: _between(low, high, _Ends(left, right)),
        r"{quantity} \( ~plain_word+ \) (to|and|through|-) {quantity} [\( ~plain_word+ \)]": _between,
        "{quantity} (for|==) ~content (to|through|..) {quantity} (for|==) ~content": _between,
    },
    "span": {
        "[from|within|between|in] {stretch} | (in|on) [the|a] {stretch} (range|scale)": same,
        "((in|within|to) [the] interval|in|within) {interval} | in [the] {interval} (range|interval)": _interval,
        r"in ~called_range \( {operand} , {operand} \)": lambda low, high: _between(low, high, _Ends(False, True)),
        "([in] between|within) {end} and {end}": _between,
        f"[in|within|of] {_RANGE} [of|from|:] {{stretch}} | (in|within|to) [the] (closed|open|half open) interval {{interval}}": same,
        f"([in|within|of] {_RANGE} [of|:]|between) {{interval}} [degrees]": _loosely,
        f"(in|within) {_RANGE} [of|between] {{end}} and {{end}}": _between,
        "strictly between {end} and {end}": lambda low, high: _between(low, high, _OPEN),
    },
    "scale_range": {"on a scale (of|from) {stretch}": _finite},
    "range": {
        "{span}": _finite,
        "{span} {ends}": lambda span, ends: _finite(_with_ends(span, ends)),
    },
    "bound": {
        "{limit} | {range}": same,
        "(equal to|the same as|exactly) {operand}": p.compare("=="),
        "(different from|distinct from|other than|anything but) {operand}": p.compare("!="),
        "([a] [exact|integer|whole] multiple of|in (multiples|increments) of|a increment of|[evenly] divisible by) {operand}": c.MultipleOf,
        "[a] power of (two|2)": q.POWER_OF_TWO,
    },
    "adjective": {
        "[strictly] positive": p.POSITIVE,
        "[strictly] negative": p.NEGATIVE,
        "non negative": p.NON_NEGATIVE,
        "non positive": Compare("<=", p.ZERO),
        "non zero": Compare("!=", p.ZERO),
        "even": p.EVEN,
        "odd": Not(p.EVEN),
        "finite": q.FINITE,
        "infinite": q.INFINITE,
    },
    "noun": {
        "multiple of {operand}": lambda divisor: p.both(p.SCALAR, c.MultipleOf(divisor)),
        "perfect square": q.PERFECT_SQUARE,
    },
    "detail": {"[of] {bound}": same, "(ranging|that range|that each range) {range}": same},
    "state": {
        "{bound}": same,
        "nan": q.NAN,
        "(outside [of]|out of) ({range}|{bare_range})": Not,
    },
    "bounded": {
        "a (float|number|int|integer) between {end} and {end}": _between,
        "a positive (float|number|int|integer)": p.POSITIVE,
    },
    "bare_range": {"[the] [range|interval] {interval}": lambda span: _finite(_interval(span))},
    # "Valid values are (0, 1)" may list two values, so both must pass.
    "loose_range": {"[the] [range|interval] {interval}": lambda span: _finite(_loosely(span))},
    "action": {
        "(exceed|exceeds) {operand}": p.compare(">"),
        "(equal|equals) [to] {operand}": p.compare("=="),
        "(differ|differs) from {operand}": p.compare("!="),
        "(lie|lies|fall|falls|come|comes|range|ranges) {state}": same,
        "[evenly] (divide|divides) {name} [evenly]": p.Divides,
    },
    "formula": {
        "{subject} {operator} {operand}": lambda subjects, sign, limit: (subjects, Compare(sign, limit)),
        "{quantity} {operator} {subject}":
            lambda limit, sign, subjects: (subjects, Compare(c.MIRRORED[sign], limit)),
        "{chain}": same,
        "{subject} in {interval}": lambda subjects, span: (bound := _finite(_interval(span))) and (subjects, bound),
    },
    "chain": {"{end} {operator} {subject} {operator} {end} [{operator} {end}]": _chained},
    # A formula whose variable is the entry's parameter under another name.
    "own_formula": {"{end} {operator} (x|value|val) {operator} {end}": _chain},
    "measured": {
        "{scope} with (each ~content|values|components|elements) {range}":
            lambda scope, bound: described(scope, scope.items_of(scope.own()), bound),
        "{scope} (as a [normalized|normalised] {phrase}|[as] a [~content] (fraction|ratio|percentage|proportion|probability|factor) {range}|ranging {range}|{scale_range})": _of_one_number,
    },
    "attached": {
        "{scope} {range}": of_entry,
        "{scope} {interval}": _of_number,
    },
    "description": {
        "{scope} (({limit}|{range}) per (request|call|page|order|booking|purchase|transaction|query)|{scale_range})": _of_one_number,
        "{scope} {interval}": _of_number,
        "{scope} ([it|this] can be a ~type [value] {range}|[a] [~content] ~type [value] {range} (for|to) ~plain+)": _of_one_number,
        # "Positive" alone may be part of a name, as in "positive label".
        "{scope} [a|optional] non negative ~content+": lambda scope: of_entry(scope, p.NON_NEGATIVE) if scope.opens_entry else None,
        "{scope} ([a|the] (1|one) [-] (based|indexed) [~content+]|(starting|starts|counting|counted|numbered) (at|from) (1|one))":
            lambda scope: _of_one_number(scope, Compare(">=", p.ONE)) if scope.opens_entry else None,
    },
}  # fmt: skip
