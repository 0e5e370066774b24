"""What the interpreter needs to know of a piece of syntax before it runs it."""

import ast
import copy
from collections import defaultdict
from collections.abc import Iterator, Sequence

from slice_engine.syntax.blocks import statements_within
from slice_engine.syntax.nodes import (
    MUTATORS,
    DefinitionNode,
    FunctionNode,
    bindings_in,
    bound_names,
    is_generator,
    last_name,
    per_node,
    statements_of,
    walk,
    walk_scope,
)

ANY_NAME = "*"
_ANSWERS = ast.Constant | ast.Compare | ast.BoolOp | ast.UnaryOp
_LONGEST_WRAPPER = 3
CONSTRUCTORS = ("__init__", "__new__", "__post_init__")

names_bound_by = per_node(bound_names)


@per_node
def names_used_by(function: ast.AST) -> tuple[frozenset[str], frozenset[str]]:
    """Return the names that a function mentions, and those that it assigns outside itself."""
    nodes = walk(function)
    outer = (node.names for node in nodes if isinstance(node, ast.Nonlocal | ast.Global))
    read = frozenset(node.id for node in nodes if isinstance(node, ast.Name))
    return read, frozenset(name for names in outer for name in names)


@per_node
def names_changed_by(node: ast.AST) -> frozenset[str]:
    """Return the attributes that some code sets after construction, and the names it mutates.

    ANY_NAME is included if the code sets attributes under computed names.
    """
    body = node.body if isinstance(node, ast.ClassDef) else [node]
    later = [member for member in body if getattr(member, "name", "") not in CONSTRUCTORS]
    if isinstance(node, ast.ClassDef):
        later = [member for member in later if not _table_adjusted_by(member)]
    names = set()
    for part in walk(*later):
        match part:
            case ast.Attribute(ctx=ast.Store() | ast.Del()):
                names.add(part.attr)
            case ast.Subscript(owner, ctx=ast.Store() | ast.Del()) | ast.AugAssign(owner):
                names.add(last_name(owner))
            case ast.Call(ast.Attribute(owner, method)) if method in MUTATORS:
                names.add(last_name(owner))
            case ast.Call(ast.Name("setattr") | ast.Attribute(attr="__setattr__")):
                names.add(ANY_NAME)
            case ast.Nonlocal():
                names.update(part.names)
    return frozenset(names | {ANY_NAME} if "__dict__" in names else names)


@per_node
def names_defined_by(node: ast.ClassDef) -> set[str]:
    """Return a class's members, and the attributes that its methods set."""
    methods = (member for member in node.body if isinstance(member, FunctionNode))
    return bound_names(*node.body).union(*map(stores_in, methods))


@per_node
def stores_in(method: FunctionNode) -> dict[str, list[tuple[ast.AST, ast.expr | None]]]:
    """For each attribute that a method sets, return the statements, with the value if it is plain."""
    stores = defaultdict(list)
    for statement in statements_within(method.body):
        targets = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
        value = statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None
        for target in filter(None, targets):
            parts = target.elts if isinstance(target, ast.Tuple) else [target]
            values = getattr(value, "elts", []) if isinstance(target, ast.Tuple) else [value]
            for index, part in enumerate(parts):
                if isinstance(part, ast.Attribute):
                    stores[part.attr].append(
                        (statement, values[index] if len(values) == len(parts) else None)
                    )
    return dict(stores)


def members_of(node: ast.ClassDef) -> dict[str, list[ast.stmt]]:
    """Return the statements of a class's body that bind each name, or finish its table."""
    members = bindings_in(node.body)
    for statement in node.body:
        if (name := _table_adjusted_by(statement)) in members:
            members[name] = sorted([*members[name], statement], key=lambda node: node.lineno)
    return members


def _table_adjusted_by(statement: ast.AST) -> str:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method))) if method in MUTATORS:
            return name
        case ast.Assign([ast.Subscript(ast.Name(name))]):
            return name
    return ""


def _names_in(statement: ast.stmt) -> set[str]:
    return {statement.name} if isinstance(statement, DefinitionNode) else names_bound_by(statement)


def simple_bindings(statements: Sequence[ast.stmt], name: str) -> Iterator[ast.stmt]:
    """Yield the statements that bind a name, from within any `if` or `try` around them."""
    for statement in statements:
        if name not in _names_in(statement):
            continue
        if isinstance(statement, ast.If):
            yield from simple_bindings([*statement.body, *statement.orelse], name)
        elif isinstance(statement, ast.Try):
            handlers = [inner for handler in statement.handlers for inner in handler.body]
            suites = [*statement.body, *handlers, *statement.orelse, *statement.finalbody]
            yield from simple_bindings(suites, name)
        elif isinstance(statement, ast.With):
            yield from [*simple_bindings(statement.body, name)] or [statement]
        else:
            yield statement


def only_binding(statement: ast.stmt, name: str) -> ast.stmt:
    """Return a statement without the parts that bind only other names, which may be slow to run."""
    lean = copy.copy(statement)
    if isinstance(lean, ast.If):
        lean.body, lean.orelse = (
            [only_binding(inner, name) for inner in suite if name in _names_in(inner)]
            for suite in (lean.body, lean.orelse)
        )
    elif isinstance(lean, ast.Import | ast.ImportFrom):
        lean.names = [
            alias for alias in lean.names if (alias.asname or alias.name.partition(".")[0]) == name
        ]
    else:
        return statement
    return lean


@per_node
def may_raise(function: FunctionNode | ast.Lambda) -> bool:
    return any(isinstance(node, ast.Raise | ast.Assert) for node in walk(function))


@per_node
def may_check(function: FunctionNode | ast.Lambda) -> bool:
    """Whether a function has a check, or is short enough to be a wrapper of one that has."""
    if isinstance(function, ast.Lambda) or len(statements_of(function)) <= _LONGEST_WRAPPER:
        return True
    statements = statements_within(function.body)
    return any(isinstance(statement, ast.Raise | ast.Assert) for statement in statements)


@per_node
def cache_lookups_in(function: FunctionNode | ast.Lambda) -> set[ast.AST]:
    """Return each `if key in table: return table[key]` whose table the function goes on to fill."""
    nodes = walk(function)
    filled = {
        ast.unparse(node)
        for node in nodes
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
    }
    return {node for node in nodes if _is_lookup(node, filled)} if filled else set()


def _is_lookup(node: ast.AST, entries: set[str]) -> bool:
    match node:
        case ast.If(
            ast.Compare(key, [ast.In()], [table]), [ast.Return(ast.Subscript() as found)], []
        ):
            entry = f"{ast.unparse(table)}[{ast.unparse(key)}]"
            return ast.unparse(found) == entry and entry in entries
    return False


def before_the_work(function: FunctionNode) -> list[ast.stmt]:
    """Return a body as far as its last check, and then up to the next loop."""
    kinds = [{*map(type, statements_within([statement]))} for statement in function.body]
    last = max(
        (index for index, own in enumerate(kinds) if own & {ast.Raise, ast.Assert}), default=-1
    )
    loops = (
        index for index, own in enumerate(kinds) if index > last and own & {ast.For, ast.While}
    )
    return function.body[: next(loops, None)]


@per_node
def discarded_in(function: FunctionNode | ast.Lambda) -> set[ast.expr]:
    """Return the expressions that stand as statements."""
    return {node.value for node in walk(function) if isinstance(node, ast.Expr)}


@per_node
def is_validator(function: FunctionNode | ast.Lambda) -> bool:
    """Whether a function only tests its arguments, and returns one of them or a test's answer."""
    for node in walk(function):
        match node:
            case ast.Attribute(ctx=ast.Store()) if not _is_setter(function):
                return False
            case ast.Subscript(ctx=ast.Store()) | ast.Yield() | ast.YieldFrom() | ast.While():
                return False
            case ast.Return(ast.Call(_, [ast.Name()] | [ast.Name(), _], []) | ast.Name() | None):
                pass
            case ast.Return(result) if not isinstance(result, _ANSWERS):
                return False
    return True


def _is_setter(function: FunctionNode | ast.Lambda) -> bool:
    return "setter" in map(last_name, getattr(function, "decorator_list", ()))


@per_node
def tests_of_raises(function: ast.AST) -> dict[tuple[int, int], ast.expr]:
    """For the position of each `assert`, and of each `raise` that an `if` is there for, the test."""
    tests = {}
    for node in walk(function):
        match node:
            case (ast.Assert(test) as last) | ast.If(
                test, [ast.Raise() as last] | [_, ast.Raise() as last]
            ):
                tests[last.lineno, last.col_offset] = test
    return tests


def may_swallow(function: FunctionNode) -> bool:
    """Whether an `__exit__`, or a generator made into a manager, may stop an exception."""
    nodes = list(walk_scope(*function.body))
    if not is_generator(function):
        results = (node.value for node in nodes if isinstance(node, ast.Return) and node.value)
        return not all(isinstance(value, ast.Constant) and not value.value for value in results)
    for node in nodes:
        around = isinstance(node, ast.Try | ast.With) and any(
            isinstance(inner, ast.Yield) for inner in walk_scope(*node.body)
        )
        if around and (isinstance(node, ast.With) or not _passes_errors_on(node)):
            return True
    return False


def _passes_errors_on(node: ast.AST) -> bool:
    endings = (handler.body[-1] for handler in getattr(node, "handlers", ()))
    return all(isinstance(last, ast.Raise) and last.exc is None for last in endings)
