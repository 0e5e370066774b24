"""Compile a file's guarded text so that its guards report a call instead of stopping it.

A function with one guard becomes, with its lines numbered as they are on disk:

    def f(n):
        try:
            if 7 not in watch.reached: watch.reach(7)
            try:
                if not n > 0: raise watch.GuardRefusal(AssertionError("n must be positive"))
            except: watch.trip(7, {"n": False})
            ...
        except:
            if watch.pending: watch.raised()
            raise
        finally:
            if watch.pending: watch.returned()

It gains no frame and no local, and a call that trips nothing pays for a few lookups.
"""

from __future__ import annotations

import ast
import contextlib
import marshal
import os
import sys
from collections.abc import Callable, Iterable
from types import CodeType
from typing import Any

from . import calls

_WATCH = "__slice_watch__"
_MARK = "__slice_guard__"
_GUARD = f"""
if {{site}} not in {_WATCH}.reached: {_WATCH}.reach({{site}})
try: pass
except: {_WATCH}.trip({{site}}, {{arguments}})
"""
_CALL = f"""
try: pass
except:
    if {_WATCH}.pending: {_WATCH}.raised()
    raise
finally:
    if {_WATCH}.pending: {_WATCH}.returned()
"""
_NEVER_ITERATING = {"callable", "hasattr", "isinstance", "issubclass", "len", "repr", "str", "type"}


def marked(guard: str, index: int) -> str:
    """Wrap a guard's code so that `instrumented` can tell it from the function's own statements."""
    return f"if {_MARK}({index}):\n    " + guard.replace("\n", "\n    ")


def code_for(
    path: str, numbers: Iterable[int], rewrite: Callable[[ast.Module, bytes], None] | None
) -> CodeType | None:
    """Return the instrumented code of the first numbered plan that was made from this content."""
    content = _read(path)
    for number in numbers:
        plan_file = os.path.join(calls.FOLDER, f"plan-{number}")
        original, text, first_site, lines = marshal.loads(_read(plan_file))
        if original != content:
            continue
        calls.record("loaded", number)
        # Tests may start hundreds of children, so the code is cached, away from `__pycache__`.
        cache = f"{plan_file}.{sys.implementation.cache_tag}.{sys.flags.optimize}"
        if not rewrite and (code := _cached_code(cache, path)):
            return code
        try:
            tree = instrumented(text, first_site, lines)
            if rewrite:
                rewrite(tree, content)
            code = compile(tree, path, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError) as error:
            calls.record("unwatched", number, f"{type(error).__name__}: {error}")
            return None
        if not rewrite:
            _cache_code(code, cache)
        return code
    return None


def instrumented(text: str, first_site: int, lines: list[int]) -> ast.Module:
    """The marked guards are numbered from `first_site`. `lines` gives each line's place on disk."""
    tree = ast.parse(text)
    for node in list(ast.walk(tree)):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            _watch_function(node, first_site)
    start = next(index for index, node in enumerate(tree.body) if not _must_come_first(node))
    tree.body[start:start] = _parsed(f"import {calls.__name__} as {_WATCH}", tree.body[start])
    for node in ast.walk(ast.fix_missing_locations(tree)):
        if hasattr(node, "end_lineno"):
            _renumber(node, lines)
    return tree


def _watch_function(function: ast.FunctionDef | ast.AsyncFunctionDef, first_site: int) -> None:
    if not any(map(_is_marked, function.body)):
        return
    start = 0 if ast.get_docstring(function) is None else 1
    statements: list[Any] = function.body[start:]
    [call] = function.body[start:] = _parsed(_CALL, statements[0])
    call.body = []
    for statement in statements:
        if _is_marked(statement):
            [guard], site = statement.body, first_site + statement.test.args[0].value
            source = _GUARD.format(site=site, arguments=_arguments_in(guard, function))
            reach, attempt = _parsed(source, statement)
            attempt.body = [_Harmless().visit(guard)]
            call.body += [reach, attempt]
        else:
            call.body.append(statement)


def _is_marked(statement: ast.stmt) -> bool:
    test = statement.test if isinstance(statement, ast.If) else None
    return isinstance(test, ast.Call) and getattr(test.func, "id", None) == _MARK


def _arguments_in(
    guard: ast.stmt, function: ast.FunctionDef | ast.AsyncFunctionDef
) -> dict[str, bool]:
    """Name the parameters and fields that a guard looks at, and say which are choices."""
    parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    names = []
    called = {node.func for node in ast.walk(guard) if isinstance(node, ast.Call)}
    for node in (node for node in ast.walk(guard) if node not in called):
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "self":
            names.append(f"self.{node.attr}")
        elif isinstance(node, ast.Name) and node.id in parameters - {"self"}:
            names.append(node.id)
    # A guard's message quotes its argument only where that is a choice.
    fields = (node for node in ast.walk(guard) if isinstance(node, ast.FormattedValue))
    quoted = {ast.unparse(field.value) for field in fields if field.conversion == ord("r")}
    return {name: name in quoted for name in names}


class _Harmless(ast.NodeTransformer):
    """Mark a guard's refusal, to tell it from a crash, and keep it from using up an iterator."""

    def visit_Assert(self, node: ast.Assert) -> Any:
        [check] = _parsed("if not _: raise AssertionError()", node)
        check.test.operand = node.test
        check.body[0].exc.args = [node.msg] if node.msg else []
        return self.visit(check)

    def visit_Raise(self, node: ast.Raise) -> Any:
        self.generic_visit(node)
        node.exc = node.exc and _passed_to("GuardRefusal", node.exc)
        return node

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        if getattr(node.func, "id", None) not in _NEVER_ITERATING:
            node.args = [_spared(argument) for argument in node.args]
        return node

    def visit_Compare(self, node: ast.Compare) -> Any:
        self.generic_visit(node)
        node.comparators = [
            _spared(operand) if isinstance(node.ops[index], (ast.In, ast.NotIn)) else operand
            for index, operand in enumerate(node.comparators)
        ]
        return node

    def visit_Starred(self, node: ast.Starred) -> Any:
        node.value = _spared(self.visit(node.value))
        return node

    def visit_For(self, node: ast.For | ast.comprehension) -> Any:
        self.generic_visit(node)
        node.iter = _spared(node.iter)
        return node

    visit_comprehension = visit_For


def _spared(node: ast.expr) -> ast.expr:
    """Check at run time that a value of the caller's is no iterator. A new value needs no check."""
    is_lookup = isinstance(node, (ast.Name, ast.Attribute, ast.Subscript))
    is_target = isinstance(getattr(node, "ctx", None), ast.Store)
    return _passed_to("spared", node) if is_lookup and not is_target else node


def _passed_to(name: str, argument: ast.expr) -> ast.expr:
    function = ast.Attribute(ast.Name(_WATCH, ast.Load()), name, ast.Load())
    return ast.copy_location(ast.Call(function, [argument], []), argument)


def _must_come_first(statement: ast.stmt) -> bool:
    is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_text or getattr(statement, "module", None) == "__future__"


def _parsed(source: str, place: ast.stmt) -> list[Any]:
    """Parse statements, and give them the line number of another."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if hasattr(node, "end_lineno"):
            vars(node).update(
                lineno=place.lineno, end_lineno=place.lineno, col_offset=0, end_col_offset=0
            )
    return list(tree.body)


def _renumber(node: Any, lines: list[int]) -> None:
    if node.end_lineno is None:
        return
    node.lineno, node.end_lineno = lines[node.lineno - 1], lines[node.end_lineno - 1]
    if node.lineno == node.end_lineno:  # The lines of a guard all become one.
        node.end_col_offset = max(node.col_offset, node.end_col_offset)


def _cached_code(file: str, path: str) -> CodeType | None:
    with contextlib.suppress(OSError):
        code: CodeType = marshal.loads(_read(file))
        if code.co_filename == path:
            return code
    return None


def _cache_code(code: CodeType, file: str) -> None:
    with contextlib.suppress(OSError):
        with open(f"{file}.{os.getpid()}", "wb") as stream:
            marshal.dump(code, stream)
        os.replace(stream.name, file)


def _read(path: str) -> bytes:
    # A test may have mocked `open`, so read as the import system does.
    import _io

    with _io.FileIO(path) as stream:
        return stream.readall()
