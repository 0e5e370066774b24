"""The requests for candidates. They show the functional view, and never the contract."""

import ast
import copy
import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace

from slice_engine.actions.results import ExampleResult
from slice_engine.base.wording import one_line
from slice_engine.runtime.models.protocol import Message, Request
from slice_engine.syntax.function import Function
from slice_engine.syntax.imports import Import, imports_in
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import FunctionNode, docstring_node, names_in
from slice_engine.syntax.text import split_lines

TEMPERATURES = (0.0, 0.7, 0.7, 0.7, 0.7)
MOST_TOKENS = 384

_LONGEST_CONTEXT = 2400
_LONGEST_NEIGHBOUR = 700
_SCRIPT_LINE = re.compile(r"```|\n(?:print|assert|if __name__|# ?(?:[Tt]est|[Ee]xample))")


def request_candidates(module: Module, function: Function, view: str) -> Request:
    header = header_of(function.node)
    docstring = textwrap.indent('"""' + view.replace('"""', "'''") + '\n"""', "    ")
    stub = f"{header}\n{docstring}"
    if function.is_method:
        members = [*_class_context(function), stub]
        stub = f"class {function.scopes[-1].name}:\n" + textwrap.indent(
            "\n\n".join(members), "    "
        )
    code = "\n\n".join([*_module_context(module, function, view), stub])
    what = (
        f"the method `{function.name}`" if function.is_method else f"the function `{function.name}`"
    )
    question = f"Complete {what}. Reply with the whole function in one code block.\n\n```python\n{code}\n```"
    return Request(
        (Message("system", "You are an expert Python programmer."), Message("user", question)),
        MOST_TOKENS,
        "Writing candidates",
        TEMPERATURES,
        # Starting after the docstring makes a small model stop at once; before it, copy it out.
        opening=f"```python\n{header}",
        banned=('"""', "'''"),
        is_finished=_has_left_the_code,
    )


def request_repair(
    first: Request, function: Function, body: str, failures: Sequence[ExampleResult]
) -> Request:
    """Show the model its best body, and the examples that it failed."""
    code = f"{first.opening}\n{textwrap.indent(body, '    ')}\n```"
    shown = "\n".join(f"{one_line(it.source, 300)}: {it.failure}" for it in failures[:3])
    question = (
        f"That is wrong. These examples fail:\n\n{shown}\n\nRead the docstring again, and write a "
        f"corrected `{function.name}`. Reply with the whole function in one code block."
    )
    return replace(
        first,
        messages=(*first.messages, Message("assistant", code), Message("user", question)),
        stage="Repairing the best candidate",
        # Greedy decoding tends to repeat the body that it is shown.
        temperatures=TEMPERATURES[1:],
    )


def _has_left_the_code(reply: str) -> bool:
    """Stop at the fence, or where the model goes on to try its function out."""
    return bool(_SCRIPT_LINE.search(reply, len("```python\n")))


def header_of(node: FunctionNode) -> str:
    bare = copy.copy(node)
    bare.body, bare.decorator_list = [ast.Pass()], []
    return ast.unparse(bare).rpartition("\n")[0]


def _module_context(module: Module, function: Function, view: str) -> list[str]:
    """Return the imports, and the definitions that the function's text mentions."""
    words = set(re.findall(r"\w+", view)) | names_in(
        function.node.args, *filter(None, [function.node.returns])
    )
    own = function.qualified_name.partition(".")[0]
    imports = [
        ast.unparse(statement)
        for _, statement in module.statements
        if not all(_serves_guards(item, module) for item in imports_in(statement))
    ]
    neighbours = [
        _outline(statements[-1])
        for name, statements in module.bindings.items()
        if name in words - {own} and not isinstance(statements[-1], ast.Import | ast.ImportFrom)
    ]
    outer = [
        f"# It is defined inside: {header_of(p)}"
        for p in function.parents
        if isinstance(p, FunctionNode)
    ]
    return _within_budget([*filter(None, ["\n".join(imports[:20])]), *neighbours]) + outer


def _serves_guards(item: Import, module: Module) -> bool:
    """Shown `from decimal import Decimal`, a model uses it, though only a guard wanted it."""
    lines = (line for line in split_lines(module.text) if item.binding in line)
    uses = [line for line in lines if "import " not in line]
    return bool(uses) and all("isinstance(" in line for line in uses)


def _class_context(function: Function) -> list[str]:
    members = function.parents[-1].body if function.parents else []
    return _within_budget(
        [
            _outline(member)
            if getattr(member, "name", "__init__") == "__init__"
            else _declaration(member)
            for member in members
            if member is not function.node and not isinstance(member, ast.Expr)
        ]
    )


def _outline(statement: ast.stmt) -> str:
    bare = copy.copy(statement)
    if isinstance(bare, FunctionNode) and docstring_node(bare) and len(bare.body) > 1:
        bare.body = bare.body[1:]
    code = ast.unparse(bare)
    return code if len(code) <= _LONGEST_NEIGHBOUR else _declaration(statement)


def _declaration(statement: ast.stmt) -> str:
    first = header_of(statement) if isinstance(statement, FunctionNode) else ast.unparse(statement)
    return first.partition("\n")[0][:200] + " ..."


def _within_budget(pieces: list[str]) -> list[str]:
    kept, room = [], _LONGEST_CONTEXT
    for piece in pieces:
        if len(piece) <= room:
            kept.append(piece)
            room -= len(piece)
    return kept
