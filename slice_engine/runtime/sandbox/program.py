"""Pick the parts of a module that a function's examples need, leaving its script out."""

import ast
import builtins
import re
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from slice_engine.syntax.blocks import INDENT_WRAPPER, Block
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import (
    MUTATORS,
    DefinitionNode,
    FunctionNode,
    bound_names,
    dotted_name,
    first_name,
    last_name,
    local_names,
    names_in,
    parameter_nodes,
    per_node,
    walk_scope,
)
from slice_engine.syntax.notebook import cell_at
from slice_engine.syntax.text import LINE_BREAK

_MUTATORS = MUTATORS | {"register"}


class Piece(NamedTuple):
    """Code to run, with the line at which it starts, for the sake of tracebacks."""

    line: int
    code: str


class _Statement(NamedTuple):
    piece: Piece
    gives: set[str]
    needs: set[str]


def program_for(
    module: Module, function: Function, sources: Iterable[str], others: Iterable[Function] = ()
) -> list[Piece]:
    """Return the statements to run, in order, so that `sources` can call the function.

    `others` are to be called too, and have the same `scope_of`.
    """
    statements = [*_top_level(module, function.span.start), *_hoisted(module, function)]
    functions = [function, *others]
    names = [
        name
        for called in functions
        for name in (called.qualified_name.partition(".")[0], called.name)
    ]
    return _chosen(statements, [*names, *sources]) + _aliases(functions)


def program_at(module: Module, offset: int, sources: Iterable[str]) -> list[Piece]:
    """Return the statements that the examples of a class or a module need."""
    return _chosen(_top_level(module, offset), sources)


def additions_for(module: Module, function: Function, sources: Iterable[str]) -> list[Piece]:
    """Return what `sources` need, beyond the whole module, to call the function by its name."""
    aliases = [] if hasattr(builtins, function.name) else _aliases([function])
    hoisted = _hoisted(module, function)
    return _chosen(hoisted, [function.name, *sources]) if hoisted else aliases


def scope_of(module: Module, function: Function) -> Hashable:
    """Return the cell and the enclosing functions. Functions with one scope can share a program."""
    cell = module.place(function.span.start).cell
    return cell, *(parent for parent in function.parents if isinstance(parent, FunctionNode))


def changed_in_place(*statements: ast.stmt) -> set[str]:
    """Return the names, some dotted, whose objects these statements plainly change."""
    names = set()
    for node in walk_scope(*statements):
        match node:
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
                names.add(first_name(node))
            case ast.Call(func=ast.Attribute(value=owner)) if last_name(node) in _MUTATORS:
                names.add(dotted_name(owner))
    return names


def _chosen(statements: list[_Statement], sources: Iterable[str]) -> list[Piece]:
    """Return the statements that set a name which the sources mention, and all that those need."""
    needed = {"*", "sys.path", *(name for source in sources for name in re.findall(r"\w+", source))}
    chosen: set[int] = set()
    while more := [i for i, s in enumerate(statements) if i not in chosen and s.gives & needed]:
        chosen.update(more)
        needed.update(*(statements[index].needs for index in more))
    return [statements[index].piece for index in sorted(chosen)]


def _aliases(functions: Iterable[Function]) -> list[Piece]:
    """Let an example call a static or a class method by its bare name."""
    return [
        Piece(1, f"globals().setdefault({function.name!r}, {function.qualified_name})")
        for function in functions
        if len(function.scopes) == 1 and function.decorators & {"staticmethod", "classmethod"}
    ]


def _top_level(module: Module, offset: int) -> list[_Statement]:
    """In a notebook, a later cell counts only for names that no earlier cell defines."""
    end = module.cells[cell_at(module.cells, offset)].end if module.cells else None
    earlier, later = list[_Statement](), list[_Statement]()
    for block, node in module.statements:
        if block.is_intact and not _is_main_guard(node):
            part = later if end and block.origin > end else earlier
            part.append(_statement(module, block, node))
    given = {name for statement in earlier for name in statement.gives}
    return earlier + [statement for statement in later if given.isdisjoint(statement.gives)]


def _hoisted(module: Module, function: Function) -> list[_Statement]:
    """Copy a nested function to the top level, with its neighbours, so that it can be called."""
    return [
        _statement(module, function.block, node)
        for parent in function.parents
        if isinstance(parent, FunctionNode)
        for node in walk_scope(*parent.body)
        if isinstance(node, ast.stmt) and _can_be_hoisted(node, parent)
    ]


def _can_be_hoisted(statement: ast.stmt, parent: FunctionNode) -> bool:
    if isinstance(statement, DefinitionNode):
        return not any(isinstance(node, ast.Nonlocal) for node in ast.walk(statement))
    is_binding = isinstance(statement, ast.Import | ast.ImportFrom | ast.Assign | ast.AnnAssign)
    parameters = {argument.arg for argument in parameter_nodes(parent)}
    return is_binding and statement in parent.body and not names_in(statement) & parameters


def _statement(module: Module, block: Block, node: ast.stmt) -> _Statement:
    is_compound = hasattr(node, "body") or isinstance(node, ast.Match)
    span = block.code.whole_lines(node) if is_compound else block.code.span(node)
    span = span.shifted(block.origin)
    code, line = LINE_BREAK.sub("\n", span.of(module.text)), module.line_number(span.start)
    piece = Piece(line - 1, f"{INDENT_WRAPPER}\n{code}") if code[:1] in " \t" else Piece(line, code)
    return _Statement(piece, *_dependencies(node))


@per_node
def _dependencies(statement: ast.stmt) -> tuple[set[str], set[str]]:
    """Return the names that a statement binds or changes in place, and those that it reads."""
    gives = bound_names(statement)
    if isinstance(statement, ast.For | ast.With):  # `for x in ...` is not there to define `x`.
        gives = bound_names(*statement.body)
    gives = gives | changed_in_place(statement)
    for node in walk_scope(statement):
        if isinstance(node, DefinitionNode):  # `@show.register` changes `show`.
            gives.update(
                first_name(decorator)
                for decorator in node.decorator_list
                if "regist" in dotted_name(decorator)
            )
        elif isinstance(node, ast.ImportFrom) and node.module == "__future__":
            gives.add("*")  # Like a star import, it is always needed.
    needs = names_in(statement)
    if isinstance(statement, FunctionNode):
        declarations = (node for node in ast.walk(statement) if isinstance(node, ast.Global))
        declared = {name for node in declarations for name in node.names}
        header = names_in(statement.args, *statement.decorator_list)
        needs -= local_names(statement) - declared - header
    return gives, needs


def _is_main_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and "__name__" in names_in(statement.test)
