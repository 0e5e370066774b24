"""The child's side: load a program, run its snippets, and report each on one line of JSON.

It runs in the project's interpreter, so it keeps to the standard library of Python 3.9.
"""

from __future__ import annotations
import __future__

import ast
import contextlib
import io
import itertools
import json
import math
import opcode
import os
import runpy
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

MOST_OUTPUT = 1 << 20
SCREEN = "_slice_screen"

_AWAITING = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
_COROUTINE_CODE = 0x80
_FUTURE_FLAGS = __future__.annotations.compiler_flag
_SHOWN = 2000
_MOST_ITEMS = 100


class _TooMuchOutput(BaseException):
    pass


class _Output(io.StringIO):
    def write(self, text: str) -> int:
        if self.tell() + len(text) > MOST_OUTPUT:
            raise _TooMuchOutput
        return super().write(text)


class _Session:
    def __init__(self, job: dict[str, Any]) -> None:
        self.job = job
        self.refusals: dict[int, str] = {}
        self.loop: Any = None
        module = types.ModuleType(job["name"])
        self.names = vars(module)
        self.names.update(__file__=job["file"], __package__=job["package"], **{SCREEN: self.screen})
        self.module = module

    def load(self) -> None:
        sys.path[:0] = self.job["paths"]
        if self.job["package"]:
            # The package comes first, since its __init__ may import the saved copy of this module.
            with contextlib.suppress(Exception):
                __import__(self.job["package"])
        name = self.job["name"]
        program = self.job["program"]
        if self.job["is_saved"] and self.job["package"] and name in sys.modules:
            # A second run would register its functions twice, and make rivals of its classes.
            self.names.update(vars(sys.modules[name]))
            program = []
        elif self.job["package"] or name not in sys.modules:
            sys.modules[name] = self.module
        flags = _AWAITING  # A notebook may await at its top level.
        for line, source in program:
            code = compile("\n" * max(line - 1, 0) + source, self.job["file"], "exec", flags, True)
            flags |= code.co_flags & _FUTURE_FLAGS
            result = eval(code, self.names)
            if code.co_flags & _COROUTINE_CODE:
                self._wait(result)
        # As in doctest, what an example assigns does not change the module.
        self.names = dict(self.names)
        exec(self.job["setup"], self.names)
        self.fresh_names = dict(self.names)

    def screen(self, first: int, *tests: Callable[[], object]) -> None:
        """Note which guards would stop the current call, without stopping it."""
        for index, test in enumerate(tests, first):
            try:
                if not test():
                    self.refusals.setdefault(index, "refuses")
            except Exception as error:
                self.refusals.setdefault(index, f"crashes with {type(error).__name__} on")

    def run(self, snippet: dict[str, Any]) -> dict[str, Any]:
        self.refusals = {}
        if snippet["starts_afresh"]:
            self.names = dict(self.fresh_names)
        output, raised = _Output(), None
        expected = (snippet["exception"] or snippet["expected"]).rstrip("\n")
        try:
            with contextlib.redirect_stdout(output), contextlib.redirect_stderr(_Output()):
                passed, expected, actual = self._attempt(snippet, expected, output)
            passed = passed and not snippet["exception"]
        except BaseException as error:
            actual = _describe(error)
            passed = bool(snippet["exception"]) and self._is_expected(error, snippet)
            expected = expected or "no exception"
            raised = self._origin(error)
        refusals = list(self.refusals.items())
        return {
            "passed": passed,
            "expected": expected[:_SHOWN],
            "actual": actual[:_SHOWN],
            "refusals": refusals,
            "raised": raised,
        }

    def _origin(self, error: BaseException) -> tuple[str, str, str, bool, bool]:
        last = error.__traceback__
        while last and last.tb_next:
            last = last.tb_next
        assert last
        code, kind = last.tb_frame.f_code, type(error)
        return (
            "" if kind.__module__ == self.job["name"] else kind.__module__,
            kind.__qualname__,
            str(error)[:_SHOWN],
            code.co_code[last.tb_lasti] == opcode.opmap["RAISE_VARARGS"],
            code.co_filename == self.job["file"],
        )

    def _attempt(
        self, snippet: dict[str, Any], expected: str, output: _Output
    ) -> tuple[bool, str, str]:
        tree = ast.parse(snippet["source"].strip("\n") + "\n", "<example>")
        last = tree.body[-1]
        if snippet["mode"] == "assertion":
            assert isinstance(last, (ast.Assert, ast.Expr))
            return self._assertion(last.test if isinstance(last, ast.Assert) else last.value)
        if snippet["mode"] == "observe" and isinstance(last, ast.Expr):
            value = self._value(last.value)
            if isinstance(value, Iterator):
                value = list(itertools.islice(value, _MOST_ITEMS))
            printed = output.getvalue()
            return True, "", f"prints {printed!r}" if printed and value is None else repr(value)
        if snippet["mode"] == "value" and isinstance(last, ast.Expr):
            value = self._value(last.value)
            passed = not snippet["exception"] and is_close(value, ast.literal_eval(expected))
            return passed, expected, repr(value)
        if len(tree.body) == 1 and isinstance(last, ast.Expr):
            sys.displayhook(self._value(last.value))
        else:
            self._execute(ast.Interactive(tree.body), "single")
        printed = output.getvalue()
        passed = snippet["mode"] == "setup" or self._matches(
            expected, printed.rstrip("\n"), snippet
        )
        return passed, expected or "no output", printed.rstrip("\n") or "no output"

    def _assertion(self, test: ast.expr) -> tuple[bool, str, str]:
        if isinstance(test, ast.Compare) and len(test.ops) == 1 and isinstance(test.ops[0], ast.Eq):
            left, right = self._value(test.left), self._value(test.comparators[0])
            if isinstance(test.comparators[0], ast.Call) and not isinstance(test.left, ast.Call):
                left, right = right, left
            return bool(left == right), repr(right), repr(left)
        value = self._value(test)
        return bool(value), "True", repr(value)

    def _value(self, expression: ast.expr) -> Any:
        value = self._execute(ast.Expression(expression), "eval")
        return self._wait(value) if isinstance(value, types.CoroutineType) else value

    def _execute(self, tree: Any, mode: str) -> Any:
        code = compile(tree, "<example>", mode, _AWAITING, True)
        result = eval(code, self.names)
        return self._wait(result) if code.co_flags & _COROUTINE_CODE else result

    def _wait(self, coroutine: Any) -> Any:
        import asyncio

        self.loop = self.loop or asyncio.new_event_loop()
        return self.loop.run_until_complete(coroutine)

    def _matches(self, expected: str, actual: str, snippet: dict[str, Any]) -> bool:
        if expected == actual:
            return True
        # People write "21" or [1,2] where Python shows '21' and [1, 2].
        with contextlib.suppress(Exception):
            if repr(ast.literal_eval(expected)) == actual:
                return True
        import doctest

        flags = 0
        for name in self._options(snippet):
            flags |= doctest.OPTIONFLAGS_BY_NAME.get(name, 0)
        return doctest.OutputChecker().check_output(expected + "\n", actual + "\n", flags)

    def _is_expected(self, error: BaseException, snippet: dict[str, Any]) -> bool:
        name, _, message = snippet["exception"].rstrip("\n").partition(":")
        if name.rpartition(".")[2] != type(error).__name__:
            return False
        if "IGNORE_EXCEPTION_DETAIL" in self._options(snippet) or not message.strip(" ."):
            return True
        return self._matches(message.strip(), str(error).strip(), snippet)

    def _options(self, snippet: dict[str, Any]) -> set[str]:
        options = set(self.job["flags"]) | {o[1:] for o in snippet["options"] if o[0] == "+"}
        return options - {option[1:] for option in snippet["options"] if option[0] == "-"}


def is_close(actual: Any, expected: Any) -> bool:
    """Compare as prose means it: the floats in a sentence are rounded."""
    if isinstance(expected, float) and isinstance(actual, (int, float)):
        return math.isclose(actual, expected, rel_tol=1e-6, abs_tol=1e-9)
    if isinstance(expected, (list, tuple)) and type(actual) is type(expected):
        return len(actual) == len(expected) and all(map(is_close, actual, expected))
    return bool(actual == expected)


def _describe(error: BaseException) -> str:
    if isinstance(error, _TooMuchOutput):
        return f"it printed more than {MOST_OUTPUT >> 20} MB"
    if isinstance(error, MemoryError):
        return "MemoryError: it went over the memory limit"
    if isinstance(error, EOFError) and "reading a line" in str(error):
        return "EOFError: it asked for input, and examples have none"
    text = f"{type(error).__name__}: {error}".rstrip(": ")
    if isinstance(error, PermissionError):
        return f"{text} (examples cannot use the network or write outside their scratch folder)"
    return text


def _main(job_file: str) -> None:
    wire = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(1, 2)

    def report(message: dict[str, Any]) -> None:
        print(json.dumps(message), file=wire, flush=True)

    with open(job_file, encoding="ascii") as stream:
        job = json.load(stream)
    limits = runpy.run_path(os.path.join(os.path.dirname(__file__), "confinement.py"))
    in_force = limits["limit_resources"]() + (
        limits["confine"](os.getcwd()) if job["confine"] else []
    )
    session = _Session(job)
    try:
        with contextlib.redirect_stdout(_Output()):
            session.load()
    except BaseException as error:
        report({"error": _describe(error)[:_SHOWN]})
        return
    report({"in_force": in_force, "version": sys.version.split()[0]})
    for snippet in job["snippets"]:
        report(session.run(snippet))


if __name__ == "__main__":
    if sys.path and sys.path[0] == os.path.dirname(__file__):
        del sys.path[0]  # Our own modules must not shadow the project's.
    _main(sys.argv[1])
    os._exit(0)  # Threads that the code left running must not keep us.
