"""Make a reply into a body for the user's function.

Only the body is taken, so the signature, decorators and docstring cannot change. Helpers go
inside the function, where they cannot clash with the module's names.
"""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass

import libcst as cst
from libcst import matchers

from slice_engine.actions.generate.imports import place_imports
from slice_engine.actions.generate.prompt import header_of
from slice_engine.actions.generate.reply import Found, find_function, is_empty
from slice_engine.runtime.models.protocol import Reply
from slice_engine.syntax.change import Change
from slice_engine.syntax.function import Function
from slice_engine.syntax.imports import Import
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import (
    PARSE_ERRORS,
    DefinitionNode,
    FunctionNode,
    bound_names,
    docstring_node,
    local_names,
    names_in,
    parameter_nodes,
    parse,
    statements_of,
)
from slice_engine.syntax.rewrite import as_block, with_body


class UnusableError(Exception):
    """A reply holds no body. The message says why."""


@dataclass(frozen=True)
class Body:
    code: str
    imports: tuple[Import, ...]

    def change(self, module: Module, function: Function) -> Change:
        return Change.of(module, function, with_body(function, self.code), self.imports)


def body_from(reply: Reply, module: Module, function: Function) -> Body:
    if reply.is_truncated:
        cause = "before its end" if reply.text.strip() else "while the model was still reasoning"
        raise UnusableError(f"the reply was cut off {cause}")
    found = find_function(reply.text, function.name, header_of(function.node))
    if not found:
        raise UnusableError(
            "the reply holds no Python function" if reply.text.strip() else "the reply is empty"
        )
    if is_empty(found.function):
        raise UnusableError("the reply leaves the function empty")
    try:
        body = _assemble(found, module, function)
        compile(_in_context(body.code, function), "<candidate>", "exec", dont_inherit=True)
    except (*PARSE_ERRORS, cst.ParserSyntaxError) as error:
        raise UnusableError(
            f"the code does not compile ({getattr(error, 'msg', error)})"
        ) from error
    return body


def renamed(code: str, names: dict[str, str]) -> str:
    """Rename variables, leaving attributes and keyword arguments alone."""
    tree = cst.parse_module(code)
    fixed = {
        id(node.attr)
        for node in matchers.findall(tree, matchers.Attribute())
        if isinstance(node, cst.Attribute)
    }
    fixed |= {
        id(node.keyword)
        for node in matchers.findall(tree, matchers.Arg())
        if isinstance(node, cst.Arg)
    }

    class Renamer(cst.CSTTransformer):
        def leave_Name(self, original_node: cst.Name, updated_node: cst.Name) -> cst.Name:
            is_variable = id(original_node) not in fixed and original_node.value in names
            return (
                updated_node.with_changes(value=names[original_node.value])
                if is_variable
                else updated_node
            )

    return tree.visit(Renamer()).code if names else code


def _assemble(found: Found, module: Module, function: Function) -> Body:
    own = statements_of(found.function)
    helpers = _helpers(found, module, function)
    pieces = [
        *_extra_parameters(found.function, function.node),
        *(_source(found, h) for h in helpers),
    ]
    separator = "\n\n" if any(isinstance(helper, DefinitionNode) for helper in helpers) else "\n"
    code = separator.join([*pieces, _body_source(found)])
    code = renamed(code, _renames(found.function, function.node, names_in(*own, *helpers)))

    outer, inner = place_imports(parse(code), found.code.statements, module, function)
    if inner:
        code = "\n".join([*(item.statement for item in inner), "", code])
    return Body(code, tuple(outer))


def _helpers(found: Found, module: Module, function: Function) -> list[ast.stmt]:
    """Return the reply's other definitions that the body needs, and that the module lacks."""
    available = [
        statement
        for statement in found.code.statements
        if isinstance(statement, DefinitionNode | ast.Assign | ast.AnnAssign)
        and found.function not in ast.walk(statement)
        and not bound_names(statement) & {function.name, found.function.name}
        and not _is_in_module(statement, module)
    ]
    needed = names_in(*found.function.body) - local_names(found.function)
    chosen: list[ast.stmt] = []
    while more := [s for s in available if s not in chosen and bound_names(s) & needed]:
        chosen += more
        needed |= names_in(*more)
    return [statement for statement in available if statement in chosen]


def _is_in_module(statement: ast.stmt, module: Module) -> bool:
    """Whether the reply merely repeats, or stands in for, one of the module's own definitions."""

    def essence(node: ast.stmt) -> list[str]:
        return [
            ast.dump(s)
            for s in (statements_of(node) if isinstance(node, DefinitionNode) else [node])
        ]

    existing = [other for name in bound_names(statement) for other in module.bindings.get(name, [])]
    is_stand_in = isinstance(statement, FunctionNode) and is_empty(statement)
    return any(is_stand_in or essence(other) == essence(statement) for other in existing)


def _source(found: Found, statement: ast.stmt) -> str:
    return found.code.whole_lines(statement).of(found.code.text).rstrip()


def _body_source(found: Found) -> str:
    """Return the statements after the docstring, unindented, with their comments."""
    source = _source(found, found.function)
    tree = cst.parse_module(f"if 1:\n{source}" if found.function.col_offset else source)
    definition = cst.ensure_type(matchers.findall(tree, matchers.FunctionDef())[0], cst.FunctionDef)
    statements = as_block(definition.body).body[bool(docstring_node(found.function)) :]
    return "".join(map(tree.code_for_node, statements)).strip("\n")


def _renames(theirs: FunctionNode, ours: FunctionNode, used: set[str]) -> dict[str, str]:
    """Map the reply's names for the function and its parameters to the user's."""
    old, new = ([a.arg for a in parameter_nodes(node)] for node in (theirs, ours))
    pairs = zip([n for n in old if n not in new], [n for n in new if n not in old], strict=False)
    names = (
        {before: after for before, after in pairs if after not in used}
        if len(old) == len(new)
        else {}
    )
    return names if theirs.name == ours.name else {**names, theirs.name: ours.name}


def _extra_parameters(theirs: FunctionNode, ours: FunctionNode) -> Iterator[str]:
    """Turn parameters that the reply added, with their defaults, into local variables."""
    added = local_names(theirs) - {a.arg for a in parameter_nodes(ours)}
    if len(parameter_nodes(theirs)) > len(parameter_nodes(ours)):
        defaults = zip(reversed(theirs.args.args), reversed(theirs.args.defaults), strict=False)
        for argument, default in defaults:
            if argument.arg in added & names_in(*theirs.body):
                yield f"{argument.arg} = {ast.unparse(default)}"


def _in_context(code: str, function: Function) -> ast.Module:
    """Nest the body as it will be nested, since `await` and `nonlocal` depend on that."""
    body = parse(code).body
    for scope in reversed([*function.parents, function.node]):
        if isinstance(scope, FunctionNode):
            variables = () if scope is function.node else local_names(scope)
            shell = copy.copy(scope)
            shell.body = [*parse("\n".join(f"{name} = 0" for name in variables)).body, *body]
            body = [shell]
    return ast.Module(body, [])
