"""Tests that a model wrote as Python: whether one is pure, and what it would loop over."""

import ast
from collections.abc import Collection, Iterator

from slice_engine.contract.fragments import Names
from slice_engine.syntax.nodes import code_of, dotted_name, last_name, names_in, parse, walk
from slice_engine.syntax.uses import Use, uses_of

_PURE_BUILTINS = frozenset(
    "abs all any bool bytes callable chr complex dict divmod enumerate float frozenset int "
    "isinstance len list max min ord range reversed round set sorted str sum tuple type zip".split()
)
_PURE_MATH = frozenset("ceil floor gcd inf isclose isfinite isinf isnan isqrt log2 sqrt".split())
_PURE_METHODS = frozenset(
    "bit_length count endswith find get is_integer issubset issuperset items keys lower lstrip "
    "rstrip split startswith strip upper values".split()
) | {name for name in dir(str) if name.startswith("is")}
_PURE_NODES = (
    *(ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.Compare, ast.IfExp, ast.Call, ast.keyword),
    *(ast.Constant, ast.Name, ast.Attribute, ast.Subscript, ast.Slice),
    *(ast.Tuple, ast.List, ast.Set, ast.Dict, ast.GeneratorExp, ast.ListComp, ast.SetComp),
    *(ast.comprehension, ast.boolop, ast.operator, ast.unaryop, ast.cmpop, ast.expr_context),
)
_READING = (Use.ITERATED, Use.MEASURED, Use.INDEXED)
_ITERABLES = frozenset({"Iterable", "Iterator", "Generator"})


def impurity(expression: ast.expr, parameters: Collection[str]) -> str | None:
    """Say why an expression is not a pure test of the parameters, or return None if it is."""
    nodes = list(ast.walk(expression))
    loops = names_in(*(node.target for node in nodes if isinstance(node, ast.comprehension)))
    known = {*_PURE_BUILTINS, "math", *loops, *(name.partition(".")[0] for name in parameters)}
    for node in nodes:
        match node:
            case ast.Name(id=name) if name not in known:
                return f"it uses {name}, which is not a parameter"
            case ast.Attribute(value=ast.Name(id="math"), attr=name) if name in _PURE_MATH:
                pass
            case ast.Attribute(attr=name):
                if name not in _PURE_METHODS and dotted_name(node) not in parameters:
                    return f"it uses .{name}, which may have effects"
            case ast.Call(func=ast.Name(id=name)) if name in parameters or name in loops:
                return f"it calls {name}"
            case ast.Call(func=callee) if not isinstance(callee, ast.Name | ast.Attribute):
                return "it calls a computed function"
            case ast.comprehension(is_async=1):
                return "it awaits"
            case _ if not isinstance(node, _PURE_NODES):
                return f"it holds a {type(node).__name__} expression"
    return None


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


def iterator_tests(expression: str, names: Names) -> Iterator[str]:
    """Yield code that is true where the test would use up an item that is an iterator."""
    read = names_read_by(expression)
    loops: dict[str, str] = {}  # For each loop variable, the `for` clauses that lead to it.
    for clause in (node for node in walk(parse(expression)) if isinstance(node, ast.comprehension)):
        outer = max((loops.get(name, "") for name in names_in(clause.iter)), default="")
        own = f"{outer} for {code_of(clause.target)} in {code_of(clause.iter)}"
        for item in sorted(names_in(clause.target)):
            loops[item] = own
            if item in read:
                test = f"{names('isinstance')}({item}, {names('collections.abc.Collection')})"
                yield f"not {names('all')}({test}{own})"
