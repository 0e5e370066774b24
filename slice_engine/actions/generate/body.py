"""Make a reply into a body for the user's function.

Only the body is taken, so the signature, decorators and docstring cannot change.
"""

import ast
import builtins
import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace

import libcst as cst
from libcst import matchers

from slice_engine.actions.generate.companions import companions_of, is_a_copy
from slice_engine.actions.generate.context import header_of
from slice_engine.actions.generate.imports import place_imports
from slice_engine.actions.generate.recursion import as_helper, calls_itself
from slice_engine.actions.generate.reply import FoundFunction, find_function, is_empty
from slice_engine.emit.formatting import formatted
from slice_engine.runtime.models.protocol import Reply
from slice_engine.syntax.change import Change
from slice_engine.syntax.function import Function
from slice_engine.syntax.imports import Import, Namespace, imports_in
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import (
    PARSE_ERRORS,
    DefinitionNode,
    FunctionNode,
    bound_names,
    defaults_of,
    docstring_node,
    last_name,
    local_names,
    names_in,
    parameter_nodes,
    parse,
    statements_of,
    try_parse,
)
from slice_engine.syntax.rewrite import as_block, with_body

_CACHES = ("cache", "lru_cache")


class UnusableError(Exception):
    """A reply holds no body. The message says why."""


@dataclass(frozen=True)
class Body:
    code: str
    imports: tuple[Import, ...]
    state: tuple[str, ...] = ()
    """Statements for the top of the module, since what they make must outlive a call."""

    def change(self, module: Module, function: Function) -> Change:
        change = Change.of(module, function, with_body(function, self.code), self.imports)
        return replace(change, definitions=self.state)

    def with_imports_inside(self) -> "Body":
        return replace(self, code=_with_imports(self.imports, self.code), imports=())

    def tidied_change(self, module: Module, function: Function) -> Change:
        """Format the code as the project would, unless that changes a string that spans lines."""
        stripped = "\n".join(line.rstrip() for line in self.code.split("\n"))
        meaning = ast.dump(parse(self.code))
        for code in (formatted(stripped, module, function), stripped):
            if (tree := try_parse(code)) and ast.dump(tree) == meaning:
                return replace(self, code=code).change(module, function)
        return self.change(module, function)


def body_from(reply: Reply, module: Module, function: Function) -> Body:
    if reply.is_truncated:
        cause = "before its end" if reply.text.strip() else "while the model was still reasoning"
        raise UnusableError(f"the reply was cut off {cause}")
    found = find_function(reply.text, function.name, header_of(function.node))
    if not found:
        fault = "holds no Python function" if reply.text.strip() else "is empty"
        raise UnusableError(f"the reply {fault}")
    if is_empty(found.function):
        raise UnusableError("the reply leaves the function empty")
    try:
        body = _assemble(found, module, function)
        compile(_in_context(body.code, function), "<candidate>", "exec", dont_inherit=True)
    except (*PARSE_ERRORS, cst.ParserSyntaxError) as error:
        cause = str(getattr(error, "msg", error))
        raise UnusableError(f"the code does not compile ({cause})") from error
    return body


def _renamed(code: str, names: dict[str, str]) -> str:
    """Rename variables, leaving attributes and keyword arguments alone."""
    if all(old == new for old, new in names.items()):
        return code
    tree = cst.parse_module(code)
    fixed = {
        id(node.attr if isinstance(node, cst.Attribute) else cst.ensure_type(node, cst.Arg).keyword)
        for node in matchers.findall(tree, matchers.Attribute() | matchers.Arg())
    }

    class Renamer(cst.CSTTransformer):
        def leave_Name(self, original_node: cst.Name, updated_node: cst.Name) -> cst.Name:
            new = None if id(original_node) in fixed else names.get(original_node.value)
            return updated_node.with_changes(value=new) if new else updated_node

    return tree.visit(Renamer()).code


def _assemble(found: FoundFunction, module: Module, function: Function) -> Body:
    helpers, state, attributes = companions_of(found, module, function)
    written, extras = found.function, _extra_parameters(found.function, function.node)
    used = names_in(*statements_of(written), *helpers)
    names = _renames(written, function.node, used, extras)
    names |= {name: _unused_global(name, module) for name in bound_names(*state)}
    own = _renamed(_body_source(found, module, function), names)
    caches = [node for node in written.decorator_list if last_name(node) in _CACHES]
    caches = caches if function.decorators.isdisjoint(_CACHES) else []
    if (extras or caches) and calls_itself(own, function):
        definition = copy.copy(written)
        definition.decorator_list, definition.body = caches, [ast.Pass()]
        header = _renamed(ast.unparse(definition), names).rpartition("\n")[0]
        own = as_helper(header, own, function)
        extras = {}
    pieces = [
        *(_source(found, helper) for helper in helpers),
        *(f"{name} = {ast.unparse(value)}" for name, value in extras.items() if name in used),
        *map(_assigned_once, attributes),
    ]
    separator = "\n\n" if any(isinstance(helper, DefinitionNode) for helper in helpers) else "\n"
    code = separator.join([*(_renamed(piece, names) for piece in pieces), own])
    state_code = tuple(_renamed(_source(found, statement), names) for statement in state)

    whole = parse("\n".join([*state_code, code]))
    outer, inner = place_imports(whole, found.code.statements, module, function)
    return Body(_with_imports(inner, code), tuple(outer), state_code)


def _with_imports(imports: Sequence[Import], code: str) -> str:
    return "\n".join([*(item.statement for item in imports), "", code]) if imports else code


def _unused_global(name: str, module: Module) -> str:
    """Return a name for a new global that hides nothing from the module's other functions."""
    mentioned = names_in(*(statement for _, statement in module.statements))
    while name in module.bindings or (name in mentioned and hasattr(builtins, name)):
        name = f"_{name}"
    return name


def _assigned_once(assignment: ast.Assign) -> str:
    target = assignment.targets[0]
    assert isinstance(target, ast.Attribute)
    test = f"hasattr({ast.unparse(target.value)}, {target.attr!r})"
    return f"if not {test}:\n    {ast.unparse(assignment)}"


def _source(found: FoundFunction, statement: ast.stmt) -> str:
    return found.code.whole_lines(statement).of(found.code.text).rstrip()


def _body_source(found: FoundFunction, module: Module, function: Function) -> str:
    """Return the statements after the docstring, unindented, with their comments."""
    source = _source(found, found.function)
    tree = cst.parse_module(f"if 1:\n{source}" if found.function.col_offset else source)
    definition = cst.ensure_type(matchers.findall(tree, matchers.FunctionDef())[0], cst.FunctionDef)
    lines = as_block(definition.body).body[bool(docstring_node(found.function)) :]
    codes = [tree.code_for_node(line) for line in lines]
    names = Namespace(module, function)
    kept = [code for code in codes if not _is_a_copy_within(code, found.function, names)]
    return "".join(kept or codes).strip("\n")


def _is_a_copy_within(code: str, written: FunctionNode, names: Namespace) -> bool:
    """Whether a statement of the body is a copy of an import, a constant or a definition."""
    module = names.module

    def is_bound_once(name: str) -> bool:
        return sum(name in bound_names(statement) for statement in written.body) == 1

    match parse(code).body:
        case [ast.Import() | ast.ImportFrom() as copied]:
            return all(
                names.has(item) and is_bound_once(item.binding) for item in imports_in(copied)
            )
        case [ast.Assign(targets=[ast.Name(id=name)]) as copied] if name.isupper() and name[1:]:
            return is_bound_once(name) and not names_in(copied.value) and is_a_copy(copied, module)
        case [ast.FunctionDef() | ast.ClassDef() as copied]:
            own = {node.arg for node in ast.walk(copied) if isinstance(node, ast.arg)}
            own |= {copied.name, *bound_names(*copied.body)}
            is_closure = (names_in(copied) - own) & local_names(written)
            return not is_closure and copied.name != written.name and is_a_copy(copied, module)
    return False


def _renames(
    written: FunctionNode, stub: FunctionNode, used: set[str], extras: dict[str, ast.expr]
) -> dict[str, str]:
    """Map the reply's names for the function and its parameters to the user's."""
    old = [node.arg for node in parameter_nodes(written) if node.arg not in extras]
    new = [node.arg for node in parameter_nodes(stub)]
    if len(old) != len(new):
        return {written.name: stub.name}
    pairs = zip([n for n in old if n not in new], [n for n in new if n not in old], strict=False)
    return {before: after for before, after in pairs if after not in used} | {
        written.name: stub.name
    }


def _extra_parameters(written: FunctionNode, stub: FunctionNode) -> dict[str, ast.expr]:
    """Return the parameters that the reply added at the end, with their defaults."""
    known, defaults = {node.arg for node in parameter_nodes(stub)}, defaults_of(written)
    names = [node.arg for node in parameter_nodes(written)]
    added = [name for name in names if name in defaults and name not in known]
    surplus = len(names) - len(known)
    return {name: defaults[name] for name in added[-surplus:]} if surplus > 0 else {}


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
