"""The values at which a body changes course, which no list of everyday values would hit."""

import ast
from collections.abc import Iterator

from slice_engine.syntax.nodes import FunctionNode, last_name, literal_value, walk

_MOST_OF_A_KIND = 6
_LONGEST_MARK = 12
_POWERS = (2, 3, 4, 6, 12)
_SEARCHES = frozenset(
    "startswith endswith split rsplit partition rpartition find rfind index rindex".split()
)


def landmarks(function: FunctionNode) -> list[object]:
    tested = list(dict.fromkeys(_tested(function)))
    numbers = [it for it in tested if isinstance(it, int | float) and it > 2][:_MOST_OF_A_KIND]
    marks = [it for it in tested if isinstance(it, str) and 0 < len(it) <= _LONGEST_MARK]
    # A loop that divides by its limit, as one over units does, turns again at each power.
    loops = (it for it in walk(function) if isinstance(it, ast.While | ast.For))
    bases = [it for loop in loops for it in _divisors(loop) if it in numbers]
    return [
        *(number + step for number in numbers for step in (0, -1, 1)),
        *(base**power for base in bases[:1] for power in _POWERS),
        *(text for it in marks[:_MOST_OF_A_KIND] for text in (it, f"a{it}", f"{it}a")),
    ]


def _tested(function: FunctionNode) -> Iterator[object]:
    for node in walk(function):
        match node:
            case ast.Compare(left=left, comparators=others):
                sides = [left, *others]
            case ast.Call(args=[first, *_]) if last_name(node) in _SEARCHES:
                sides = [first]
            case _:
                continue
        yield from (it for it in map(literal_value, sides) if isinstance(it, int | float | str))


def _divisors(loop: ast.AST) -> Iterator[int | float]:
    for node in walk(loop):
        match node:
            case (
                ast.BinOp(op=ast.Div() | ast.FloorDiv(), right=divisor)
                | ast.AugAssign(op=ast.Div() | ast.FloorDiv(), value=divisor)
            ) if isinstance(number := literal_value(divisor), int | float):
                yield number
