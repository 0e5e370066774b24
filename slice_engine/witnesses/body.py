"""What a function's body shows of its inputs: the values that it tests for, and the keys that it reads."""

import ast
from collections.abc import Collection, Iterable, Iterator

from slice_engine.syntax.nodes import first_name, last_name, literal_value, names_in, walk

_MOST_OF_A_KIND = 6
_LONGEST_TEXT = 12
_POWERS = (2, 3, 4, 6, 12)
_SEARCHES = frozenset(
    "startswith endswith split rsplit partition rpartition find rfind index rindex".split()
)
_TAKING_KEYS = frozenset(
    "get pop groupby sort_values set_index drop_duplicates dropna merge pivot pivot_table "
    "nlargest nsmallest explode".split()
)


def tested_values(body: ast.AST, parameter: str, parameters: Collection[str]) -> list[object]:
    """Return the values of a parameter at which a body may change course, and their neighbours."""
    tests = (
        node
        for node in walk(body)
        if isinstance(node, ast.Compare | ast.Call)
        and (parameter in names_in(node) or names_in(node).isdisjoint(parameters))
    )
    tested = list(dict.fromkeys(_tested(tests)))
    numbers = [x for x in tested if isinstance(x, int | float) and x > 2][:_MOST_OF_A_KIND]
    texts = [x for x in tested if isinstance(x, str) and 0 < len(x) <= _LONGEST_TEXT]
    # A loop that divides by its limit, as one over units does, changes course at each power.
    loops = (node for node in walk(body) if isinstance(node, ast.While | ast.For))
    bases = [divisor for loop in loops for divisor in _divisors(loop) if divisor in numbers]
    return [
        *(number + step for number in numbers for step in (0, -1, 1)),
        *(base**power for base in bases[:1] for power in _POWERS),
        *(near for text in texts[:_MOST_OF_A_KIND] for near in (text, f"a{text}", f"{text}a")),
    ]


def keys_read(body: ast.AST, parameter: str) -> list[str]:
    """Return the keys or columns that are looked up, as in `df.groupby("city")["price"]`."""
    lookups: list[ast.AST] = []
    for node in walk(body):
        match node:
            case ast.Subscript(slice=key, ctx=ast.Load()) if first_name(node) == parameter:
                lookups.append(key)
            case ast.Call(ast.Attribute(_, method)) if first_name(node) == parameter:
                lookups += [*node.args[:1], *node.keywords[:1]] if method in _TAKING_KEYS else []
    constants = (node.value for node in walk(*lookups) if isinstance(node, ast.Constant))
    return list(dict.fromkeys(key for key in constants if isinstance(key, str)))


def _tested(tests: Iterable[ast.AST]) -> Iterator[object]:
    for node in tests:
        match node:
            case ast.Compare(left=left, comparators=others):
                sides = [left, *others]
            case ast.Call(args=[first, *_]) if last_name(node) in _SEARCHES:
                sides = [first]
            case _:
                continue
        yield from (x for x in map(literal_value, sides) if isinstance(x, int | float | str))


def _divisors(loop: ast.AST) -> Iterator[int | float]:
    for node in walk(loop):
        match node:
            case (
                ast.BinOp(op=ast.Div() | ast.FloorDiv(), right=divisor)
                | ast.AugAssign(op=ast.Div() | ast.FloorDiv(), value=divisor)
            ) if isinstance(number := literal_value(divisor), int | float):
                yield number
