"""What the model is shown of the code around the function."""

import ast
import copy
import inspect
import re
from collections.abc import Iterator
from itertools import takewhile

from slice_engine.base.wording import one_line
from slice_engine.contract.words import to_words
from slice_engine.interpreter import values
from slice_engine.interpreter.calls import definition_of
from slice_engine.interpreter.lookup import value_of
from slice_engine.readers.docstring.specification import specify
from slice_engine.syntax.function import Function
from slice_engine.syntax.imports import Import, imports_in
from slice_engine.syntax.masking import masked
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import (
    DefinitionNode,
    FunctionNode,
    ImportNode,
    docstring_of,
    statements_of,
)
from slice_engine.syntax.text import split_lines
from slice_engine.workspace.file import File, Part
from slice_engine.workspace.workspace import Workspace

_LONGEST_CONTEXT = 2400
_LONGEST_NEIGHBOUR = 700
_MOST_IMPORTS = 20
_DOTTED = re.compile(r"\w+(?:\.[^\W\d]\w*)*")
# Only a word that is plainly a name is looked for among what the module does not import.
_SPELLED_AS_CODE = re.compile(r"(?<=`)\w+(?=(?:\(\))?`)|\b[^\W_]+_\w+|\b[A-Z][a-z]+[A-Z]\w*")


def module_context(
    module: Module, function: Function, view: str, workspace: Workspace
) -> list[str]:
    """Return the imports, and the project's definitions that the function's text mentions."""
    text = f"{view}\n{header_of(function.node).partition('(')[2]}"
    own = {function.qualified_name.partition(".")[0], function.name}
    words = set(re.findall(r"\w+", text)) - own
    imports = [
        ast.unparse(statement)
        for _, statement in module.statements
        if not all(_serves_guards(item, module) for item in imports_in(statement))
    ]
    neighbours = [
        _outline(statements[-1], module)
        for name, statements in module.bindings.items()
        if name in words and not isinstance(statements[-1], ImportNode)
    ]
    distant = _elsewhere(text, module, {*own, *function.signature.names}, workspace)
    outer = [
        f"# It is defined inside: {header_of(p)}"
        for p in function.parents
        if isinstance(p, FunctionNode)
    ]
    heading = filter(None, ["\n".join(imports[:_MOST_IMPORTS])])
    return _within_budget([*heading, *neighbours, *dict.fromkeys(distant)]) + outer


def class_context(module: Module, function: Function) -> list[str]:
    members = function.parents[-1].body if function.parents else []
    words = set(re.findall(r"\w+", function.docstring))
    return _within_budget(
        [
            _outline(member, module)
            if getattr(member, "name", "__init__") in {"__init__", *words}
            else _declaration(member)
            for member in members
            if member is not function.node and not isinstance(member, ast.Expr)
        ]
    )


def header_of(node: FunctionNode) -> str:
    bare = copy.copy(node)
    bare.body, bare.decorator_list = [ast.Pass()], []
    return ast.unparse(bare).rpartition("\n")[0]


def _elsewhere(text: str, module: Module, taken: set[str], workspace: Workspace) -> Iterator[str]:
    if not module.path:
        return
    file = workspace.open(module)
    for dotted in dict.fromkeys(_DOTTED.findall(text)):
        first = dotted.partition(".")[0]
        if first in module.bindings and first not in taken:
            definition = definition_of(value_of(workspace, file.parts[0], dotted))
            if not isinstance(definition, values.Closure | values.Class):
                continue
            home, name = definition.frame.part.file, definition.frame.prefix + definition.name
            if home is not file and not workspace.is_library(home):
                yield from _shown(home, name, f"Imported above, for {dotted}")
    for name in dict.fromkeys(_SPELLED_AS_CODE.findall(text)):
        if name not in module.bindings and name not in taken:
            homes = [part.file for part in workspace.mentioning(name, file) if _defines(part, name)]
            if len(homes) == 1:
                path = homes[0].path
                parts = path.relative_to(workspace.layout.import_root(path.parent)).with_suffix("")
                origin = ".".join(parts.parts).removesuffix(".__init__")
                yield from _shown(homes[0], name, f"To use it: from {origin} import {name}")


def _defines(part: Part, name: str) -> bool:
    is_defined = any(isinstance(node, DefinitionNode) for node in part.bindings.get(name, ()))
    return is_defined and part.file.path.suffix == ".py"


def _shown(file: File, qualified_name: str, remark: str) -> Iterator[str]:
    module = Module(file.text, file.path)
    for statement in module.bindings.get(qualified_name.partition(".")[0], [])[-1:]:
        yield f"# {remark}\n{_outline(statement, module)}"


def _serves_guards(item: Import, module: Module) -> bool:
    """Whether only type checks use an import. A model that is shown `Decimal` will compute with it."""
    lines = (line for line in split_lines(module.text) if item.binding in line)
    uses = [line for line in lines if "import " not in line]
    return bool(uses) and all("isinstance(" in line for line in uses)


def _outline(statement: ast.stmt, module: Module) -> str:
    """Show as much of a statement as there is room for."""
    for has_bodies in (True, False):
        code = ast.unparse(masked(_abridged(statement, module, has_bodies)))
        if len(code) <= _LONGEST_NEIGHBOUR:
            return code
    if isinstance(statement, DefinitionNode):
        return code[: 2 * _LONGEST_NEIGHBOUR].rpartition("\n")[0]
    return _declaration(statement)


def _abridged(statement: ast.stmt, module: Module, has_bodies: bool) -> ast.stmt:
    if not isinstance(statement, DefinitionNode):
        return statement
    body = statements_of(statement)
    if isinstance(statement, ast.ClassDef):
        shown = (member for member in body if has_bodies or not _is_private(member))
        body = [_abridged(member, module, has_bodies) for member in shown]
    elif not has_bodies:
        body = [*takewhile(_is_check, body), ast.Expr(ast.Constant(...))]
    summary = _summary(statement, module)
    bare = copy.copy(statement)
    bare.body = [*[ast.Expr(ast.Constant(summary))] * bool(summary), *body] or [ast.Pass()]
    return bare


def _summary(node: DefinitionNode, module: Module) -> str:
    """Return a docstring's first paragraph, and the contract that the rest states."""
    first = one_line(inspect.cleandoc(docstring_of(node)).partition("\n\n")[0], 200)
    named = module.functions_by_name.get(node.name, ())
    own = next((each for each in named if node in (each.definition, each.class_node)), None)
    conditions = list(map(to_words, specify(own).conditions)) if own else []
    return f"{first} Contract: {'; '.join(conditions)}.".lstrip() if conditions else first


def _is_private(member: ast.stmt) -> bool:
    return isinstance(member, DefinitionNode) and bool(re.fullmatch(r"_\w*[^_]", member.name))


def _is_check(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assert() | ast.If(body=[ast.Raise()], orelse=[]):
            return True
    return False


def _declaration(statement: ast.stmt) -> str:
    statement = masked(statement)
    first = header_of(statement) if isinstance(statement, FunctionNode) else ast.unparse(statement)
    return first.partition("\n")[0][:200] + " ..."


def _within_budget(pieces: list[str]) -> list[str]:
    kept, room = [], _LONGEST_CONTEXT
    for piece in pieces:
        if len(piece) <= room:
            kept.append(piece)
            room -= len(piece)
    return kept
