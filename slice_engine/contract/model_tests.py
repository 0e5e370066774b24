"""Find what a test that a model wrote would read through, so that it can leave iterators alone."""

import ast
from collections.abc import Iterator

from slice_engine.contract.fragments import Fragment, Names, Precedence
from slice_engine.syntax.nodes import code_of, last_name, names_in, parse, walk
from slice_engine.syntax.uses import Use, uses_of

_READING = (Use.ITERATED, Use.MEASURED, Use.INDEXED)
_ITERABLES = frozenset({"Iterable", "Iterator", "Generator"})


def names_read_by(expression: str) -> list[str]:
    """Return the names that a test loops over or measures, unless it tests their class itself."""
    read, tested = set[str](), set[str]()
    for node in walk(parse(expression)):
        read |= {code_of(operand) for operand, use in uses_of(node, {}) if use in _READING}
        match node:
            case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[container]):
                read.add(code_of(container))
            case ast.Call(ast.Name("isinstance"), [ast.Name(name), classes]):
                if _ITERABLES.isdisjoint(map(last_name, walk(classes))):
                    tested.add(name)
    return sorted(read - tested)


def sparing_items(expression: str, names: Names) -> Iterator[Fragment]:
    """Yield the ways to pass: an item that the test would read is an iterator, or the test holds."""
    [statement] = parse(expression).body
    read = names_read_by(expression)
    loops: dict[str, str] = {}  # For each loop variable, the `for` clauses that lead to it.
    for clause in (node for node in walk(statement) if isinstance(node, ast.comprehension)):
        outer = max((loops.get(name, "") for name in names_in(clause.iter)), default="")
        own = f"{outer} for {code_of(clause.target)} in {code_of(clause.iter)}"
        for item in sorted(names_in(clause.target)):
            loops[item] = own
            if item in read:
                test = f"{names('isinstance')}({item}, {names('collections.abc.Collection')})"
                yield Fragment(f"not {names('all')}({test}{own})")
    match statement:
        case ast.Expr(ast.IfExp()):
            yield Fragment(f"({expression})")
        case ast.Expr(ast.BoolOp()):
            yield Fragment(expression, Precedence.OR)
        case _:
            yield Fragment(expression)
