"""Find exceptions that are built, or returned, where they were meant to be raised."""

import ast
import builtins
import re
from collections.abc import Iterator

from slice_engine.readers.contract import Flaw
from slice_engine.syntax.blocks import statements_within
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import dotted_name, last_name, walk

_VERBS = "Get|Set|Check|Raise|Report|Log|Show|Print|On|Handle|Clear|Throw|Add|Emit|Send|Fatal"
_EXCEPTION = re.compile(rf"Exception|(?!(?:{_VERBS})[A-Z])[A-Z][A-Za-z0-9]+(?:Error|Exception)")
_MAKES_EXCEPTIONS = re.compile(r"err|exc|fail|valid|check|problem", re.IGNORECASE)


def unraised(function: Function) -> Iterator[Flaw]:
    statements = statements_within(function.node.body)
    for node in statements:
        if type(node) is ast.If or type(node) is ast.ExceptHandler:
            for statement in (*node.body, *getattr(node, "orelse", ())):
                if message := _fault_of(statement, function, statements, type(node) is ast.If):
                    span = function.block.code.span(statement)
                    yield Flaw(span, message, _as_raise(statement, function))


def _as_raise(statement: ast.stmt, function: Function) -> str | None:
    code = function.block.code
    exception = _value_of(statement)
    if not exception or code.span(exception).end != code.span(statement).end:
        return None
    return f"raise {code.span(exception).of(code.text)}"


def _value_of(statement: ast.stmt) -> ast.expr | None:
    return getattr(statement, "test" if type(statement) is ast.Assert else "value", None)


def _fault_of(
    statement: ast.stmt, function: Function, others: list[ast.AST], is_tested: bool
) -> str | None:
    value = _value_of(statement)
    if not (isinstance(value, ast.Call | ast.Name) and _is_exception(value, function)):
        return None
    name = last_name(value)
    match statement:
        case ast.Expr() | ast.Assert():
            return f"this {name} is {'built and ' * isinstance(value, ast.Call)}never raised"
        case ast.Assign(targets=[ast.Name(id=variable)]) if isinstance(value, ast.Call):
            nodes = (node for node in walk(function.node) if getattr(node, "id", None) == variable)
            is_read = any(isinstance(getattr(node, "ctx", None), ast.Load) for node in nodes)
            is_shared = re.search(r"\b(?:global|nonlocal|locals)\b", function.text)
            return None if is_read or is_shared else f"this {name} is built and never raised"
        case ast.Return(value=ast.Call(func=ast.Name())) if is_tested and hasattr(builtins, name):
            is_slip = _has_another_job(function, others)
            return f"this {name} is returned, and not raised" if is_slip else None
    return None


def _is_exception(value: ast.expr, function: Function) -> bool:
    is_method = dotted_name(value).partition(".")[0] == function.signature.receiver
    return not is_method and bool(_EXCEPTION.fullmatch(last_name(value)))


def _has_another_job(function: Function, statements: list[ast.AST]) -> bool:
    """Whether a function does more than make an exception for its caller to raise."""
    promised = ast.dump(function.node.returns) if function.node.returns else ""
    if _MAKES_EXCEPTIONS.search(function.name) or re.search("Error|Exception", promised):
        return False
    if re.search(
        r"(?i)(?:exception|error)[\w ]* returned|returns? (?:an?|the) (?:exception|error)",
        function.docstring,
    ):
        return False
    results = [
        statement.value
        for statement in statements
        if isinstance(statement, ast.Return) and statement.value
    ]
    exceptions = [
        result for result in results if last_name(result).endswith(("Error", "Exception"))
    ]
    plain = [
        result
        for result in results
        if result not in exceptions and getattr(result, "value", 0) is not None
    ]
    is_procedure = isinstance(function.node.body[-1], ast.Expr | ast.Assign | ast.AugAssign)
    is_rare = len(exceptions) <= len(plain) + 1
    return (bool(plain) or is_procedure) and is_rare and not _passes_errors_on(statements)


def _passes_errors_on(statements: list[ast.AST]) -> bool:
    handlers = (
        statement
        for statement in statements
        if isinstance(statement, ast.ExceptHandler) and statement.name
    )
    return any(
        isinstance(last := handler.body[-1], ast.Return) and dotted_name(last.value) == handler.name
        for handler in handlers
    )
