"""The shapes of arrays, and the columns of data frames."""

import re

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import Dimension, Free, Not, Of, Predicate, Step
from slice_engine.contract.kinds import Kind
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.constraints import of_entry, stated
from slice_engine.readers.docstring.rules.forms.lengths import HAVE, WITH
from slice_engine.readers.docstring.rules.grammar import Tables, same, series
from slice_engine.readers.docstring.rules.predicates import Mutual, Relation
from slice_engine.readers.docstring.rules.scope import Subjects, TextScope
from slice_engine.readers.docstring.rules.tokens import Token

_Dimensions = tuple[Dimension, ...]

_SHAPE = "(shape|shapes|size|dimensions)"
_SAME = "[the|a] (same|equal|identical) (shape|shapes)"
_ARRAY = "(array [like]|ndarray|tensor|matrix)"


def _label(scope: TextScope, token: Token) -> Dimension | None:
    if not re.fullmatch(r"[A-Za-z]\w*", token.text) or token.value:
        return None
    if re.search(r"shape|dims|extra|[A-Z\d]x[A-Z\d]", token.text):
        return None  # It stands for several dimensions.
    if token.word in ("int", "float", "bool", "str", "callable"):
        return None
    is_count = token.name == token.text and scope.kind(token.text) is Kind.NUMBER
    return c.Argument(token.text) if is_count else token.text


def _size(size: float) -> Dimension | None:
    return c.Constant(size) if isinstance(size, int) and size else None


def _shape(dimensions: _Dimensions) -> Predicate | None:
    labels = "".join(size for size in dimensions if isinstance(size, str))
    # In (d1, ..., dk) there may be fewer dimensions than are written.
    is_series = Free.MANY in dimensions and re.search(r"\d", labels)
    if is_series or dimensions.count(Free.MANY) > 1:
        return None
    return c.HasShape(dimensions) if dimensions != (Free.MANY,) else p.ARRAY


def _unmistakable(shapes: Predicate) -> Predicate | None:
    """Without the word "shape", (x, y, z) lists items, and (0, 1) is a range."""
    for shape in c.disjuncts(shapes):
        sizes = shape.dimensions if isinstance(shape, c.HasShape) else ()
        labels = [size for size in sizes if isinstance(size, str)]
        has_capitals = any(label.isupper() and len(label) <= 2 for label in labels)
        is_usual = has_capitals and not set(labels) <= set("XYZRGA")
        is_mixed = 0 < sum(isinstance(size, c.Constant | Free) for size in sizes) < len(sizes)
        if not (is_usual or is_mixed) or set(labels) >= set("RGB"):
            return None
    return shapes


def _same_as(other: Subjects) -> Predicate | None:
    return c.SameShape(c.Argument(other.whole)) if other.whole else None


def _along(axis: int, other: Subjects) -> Predicate | None:
    return Of(c.Axis(axis), c.Compare("==", c.SizeOf(other.whole, axis))) if other.whole else None


def _columns(names: tuple[c.Constant, ...]) -> Predicate | None:
    columns = tuple(name.value for name in names if isinstance(name.value, str))
    return c.HasColumns(columns) if len(columns) == len(names) else None


FORM: Tables = {
    "size_term": r"~content | ~numeral | \( ~size_formula \) | ~content \( ~size_formula \)",
    "size_formula": "~size_term [(+|-|*|/|//|**) ~size_formula] | ~numeral ~content",
    "dimension": {
        ".. | * [~content] | ~optional_sizes": Free.MANY,
        "none | any | ? | - 1 | _ | ~numeral +": Free.ONE,
        "{numeral}": _size,
        "{scope} {token}": _label,
        "~size_term (+|-|*|/|//|**) ~size_formula | ~numeral ~content": Free.ONE,
    },
    "optional_sizes": r"\[ [,] (..|~content) [, (..|~size_formula)] [,] \] | \[ , ~numeral \]",
    "dimension_list": {"{dimension} [, [{dimension_list}]] | {dimension} {optional_first}": series},
    "optional_first": {"~optional_sizes [, {dimension_list}]": lambda rest=(): (Free.MANY, *rest)},
    "side_token": lambda token: token if token.is_code or re.fullmatch(r"[b-z]|[A-Z]|\w+_\w+|n[a-z]+s", token.text) else None,
    "side": {"..": Free.MANY, "{numeral}": _size, "{scope} {side_token}": _label},
    "grid": {
        # "A 1 by 2 array" is often a flat one.
        "{side} (x|by|- by -) {side}": lambda *sizes: sizes if sizes[0] != p.ONE else None,
        "{side} x {grid}": series,
    },
    "one_shape": {r"\( {dimension_list} \) | \[ {dimension_list} \] | {grid}": _shape},
    "shapes": {
        "{one_shape} [~about_shape] [(,|or|, or) [shape [==]] {shapes}]": p.either,
        # Each has its use, so that together they cover every case.
        "{one_shape} [for ~plain_word+] [,] or {one_shape} for ~plain_word+": p.either,
    },
    "about_shape": r"\( ~content [~content] \) | for any ~symbol [and ~symbol]",
    "bare_shapes": {"{shapes}": _unmistakable},
    "ranks": {
        "{number} [-] [d] [,] or {number}": lambda *ranks: ranks,
        "{number} [-] [d] , {ranks}": series,
    },
    "rank": {
        "{number} [-] (d|dimensional|dim)": p.exactly,
        "{ranks} [-] (d|dimensional)": lambda ranks: p.one_of(tuple(map(c.Constant, ranks))),
        "at least {number} [-] (d|dimensional)": lambda least: c.Compare(">=", c.Constant(least)),
    },
    "shaping": {
        f"[a|the] {_SHAPE} [of|:|==|is] {{shapes}}": same,
        f"{_SAME} as {{reference}} | [the] shape of {{reference}}": _same_as,
        _SAME: Mutual(Relation.SAME_SHAPE),
        "different shapes": Not(Mutual(Relation.SAME_SHAPE)),
        "the same number of rows as {reference}": lambda other: _along(0, other),
        "the same number of columns as {reference}": lambda other: _along(1, other),
        "ndim {amount}": lambda amount: Of(Step.NDIM, amount),
    },
    "noun": {
        f"{{rank}} [numpy|~type|~content] {_ARRAY} | {_ARRAY} , {{rank}}": lambda rank: p.both(p.ARRAY, Of(Step.NDIM, rank)),
        f"{{shapes}} [~content] {_ARRAY}": lambda shapes: p.both(p.ARRAY, shapes),
    },
    "adjective": {"square": q.SQUARE, "non square": Not(q.SQUARE)},
    "detail": {f"({WITH}|in) {{shaping}}": same},
    "state": {
        "[of|in|with] {shaping} | shaped {shapes} | {bare_shapes} | (with|indexed by) {columns}": same,
        "{rank} [(of|with) (length|size) ~symbol]": lambda rank: Of(Step.NDIM, rank),
    },
    "action": {
        "(have|has) {shaping}": same,
        "(match|matches) (the shape of {reference}|{reference} (in|'s|.) shape)": _same_as,
        f"{HAVE} {{columns}}": same,
    },
    "columns": {
        "[a|the] [following] (column|columns) [named] {column_names} | [a|the] {column_names} (column|columns)": _columns,
        "a [pandas] datetimeindex [as [its|the] index]": q.DATETIME_INDEX,
    },
    "column_names": {"{listing} | [:] {word_list}": same},
    "shaped": {
        "{scope} [the|its] [array|tensor] shape [of the (array|tensor)]": TextScope.own,
        "[the] shape of {reference} | {reference} (.|'s) shape": same,
    },
    "shape_value": {"{shapes}": same, "[that of|the shape of] {reference} [. shape]": _same_as},
    "statement": {"{scope} {shaped} ~must (be [equal to|the same as]|equal|match) {shape_value}": stated},
    "formula": {"{shaped} (!=|is not|does not match) {shape_value}": lambda owner, shape: (owner, Not(shape))},
    # What may follow any gloss, since only an array has it.
    "measured": {"{scope} ((of|with|having|in) {shaping}|in {bare_shapes} format|with {columns})": of_entry},
    "attached": {"{scope} [of] {bare_shapes}": of_entry},
    "description": {f"{{scope}} [a|the] [~content] {_ARRAY} {WITH} {{shaping}} (with|for|in|where) ~inert+": of_entry},
}  # fmt: skip
