"""Run snippets one after another in one namespace, as the examples of one docstring run."""

from __future__ import annotations
import __future__

import ast
import builtins
import contextlib
import io
import itertools
import opcode
import sys
from collections.abc import Callable, Iterator
from types import CoroutineType, FunctionType, MethodType, ModuleType
from typing import Any

from .comparing import Leniency, OutputMatcher, is_close
from .effects import stop_effects
from .loading import ProjectImports, blank_module, import_whole, remember_source

MOST_OUTPUT = 1 << 20
SCREEN = "_slice_screen"
"""The hook that `actions/guard/screen.py` puts in place of a function's guards."""
SCREENED = "_slice_screened"
"""A snippet sets it to the key of the function being screened, and whether to skip its body."""
NEEDS_BODY = "cannot be tried, without running the function, on"
HELPER = "_slice_helper"
STOP_EFFECTS = "_slice_stop_effects"

Send = Callable[[dict[str, Any]], None]

_WATCHING = "_slice_watching"
_AWAITING = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
_COROUTINE_CODE = 0x80
_ANNOTATIONS = __future__.annotations
_MOST_ITEMS = 100
_NUMBERS = itertools.count(1)
_LIMITS = (
    "examples cannot use the network or change files outside their scratch folder, "
    "and code from a model or an agent cannot read outside the project"
)


class _TooMuchOutput(BaseException):
    pass


class Output(io.StringIO):
    def write(self, text: str) -> int:
        if self.tell() + len(text) > MOST_OUTPUT:
            raise _TooMuchOutput
        return super().write(text)


class Session:
    def __init__(
        self,
        project: ProjectImports,
        identity: dict[str, Any],
        flags: list[str],
        leniency: Leniency = Leniency.VALUE,
        longest_text: int = 2000,
    ) -> None:
        self.names: dict[str, Any] = {}
        self._loaded_names: dict[str, Any] = {}
        self._project, self._identity, self._flags = project, identity, flags
        self._leniency, self._longest_text = leniency, longest_text
        # One stream serves all snippets, since one may hand it to a logger for the next.
        self._output = Output()
        self._refusals: dict[int, str] = {}
        self._loop: Any = None
        self._file = ""

    def load(
        self,
        program: list[Any],
        setup: str,
        module: ModuleType | None = None,
        tries_import: bool = False,
    ) -> str | None:
        """Run the program after the module, or else in place of it. Return the error, if any."""
        setattr(builtins, SCREEN, self._screen)  # An imported copy of the module needs it too.
        try:
            # Running parts of an imported module again would duplicate its classes.
            with contextlib.suppress(Exception):
                if tries_import:
                    module, program = import_whole(self._identity), []
            self.names = dict(vars(module)) if module else vars(blank_module(self._identity))
            for line, source in program:
                self._execute("\n" * max(line - 1, 0) + source, "exec", self._identity["file"])
            # As in doctest, what an example assigns does not change the module.
            self.names = {**self.names, HELPER: self._helper, STOP_EFFECTS: stop_effects}
            exec(setup, self.names)
        except BaseException as error:
            return describe(error)
        self._loaded_names = dict(self.names)
        sys.stdout, sys.displayhook = self._output, sys.__displayhook__
        return None

    def reset(self) -> None:
        """Forget the names that snippets have set."""
        self.names.clear()
        self.names.update(self._loaded_names)

    def run(self, snippet: dict[str, Any]) -> dict[str, Any]:
        """Return the fields of a `SnippetOutcome`."""
        self._refusals = {}
        if self._output.closed:
            sys.stdout = self._output = Output()
        self._output.seek(0)
        self._output.truncate()
        matcher = OutputMatcher(self._project, self._flags_of(snippet), self._leniency)
        expected, raised = (snippet["exception"] or snippet["expected"]).removesuffix("\n"), None
        try:
            passed, expected, actual = self._attempt(snippet, expected, matcher)
            passed = passed and not snippet["exception"]
        except BaseException as error:
            passed = bool(snippet["exception"]) and matcher.error_matches(expected, error)
            expected, actual = expected or "no exception", describe(error)
            raised = self._exception(error)
        return {
            "passed": passed,
            "expected": expected[: self._longest_text],
            "actual": actual[: self._longest_text],
            "refusals": list(self._refusals.items()),
            "raised": raised,
        }

    def _attempt(
        self, snippet: dict[str, Any], expected: str, matcher: OutputMatcher
    ) -> tuple[bool, str, str]:
        """Return whether it passed, what was expected, and what it gave."""
        source, mode = snippet["source"].strip("\n") + "\n", snippet["mode"]
        self._file = f"<example {next(_NUMBERS)}>"
        remember_source(self._file, source)
        tree = ast.parse(source, self._file)
        last = tree.body[-1] if tree.body else None
        if mode == "assertion":
            assert isinstance(last, (ast.Assert, ast.Expr))
            return self._assertion(last.test if isinstance(last, ast.Assert) else last.value)
        if mode == "observe" and isinstance(last, ast.Expr):
            return True, "", self._observation(last.value)
        if mode == "value" and isinstance(last, ast.Expr):
            value = self._value(last.value)
            passed = not snippet["exception"] and is_close(value, ast.literal_eval(expected))
            return passed, expected, repr(value)
        if self._leniency is Leniency.NONE:
            eval(compile(source, self._file, "single", self._future, True), self.names)
        elif len(tree.body) == 1 and isinstance(last, ast.Expr):
            sys.displayhook(self._value(last.value))
        else:
            self._execute(ast.Interactive(tree.body), "single", self._file)
        printed = self._output.getvalue()
        lines = printed.removesuffix("\n") + "\n" if printed else ""
        passed = mode == "setup" or matcher.output_matches(expected and expected + "\n", lines)
        shown = "\n".join(line or "<BLANKLINE>" for line in lines.split("\n")[:-1])
        return passed, expected or "no output", shown or "no output"

    def _observation(self, expression: ast.expr) -> str:
        """Describe the value. For None, describe what was printed, or changed in an argument."""
        watched: list[tuple[object, str]] = []

        def watching(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
            receiver = [function.__self__] if isinstance(function, MethodType) else []
            watched.extend(
                (own, _state(own)) for own in (*receiver, *arguments, *keywords.values())
            )
            return function(*arguments, **keywords)

        if isinstance(expression, ast.Call):
            self.names[_WATCHING] = watching
            expression.args.insert(0, expression.func)
            expression.func = ast.copy_location(ast.Name(_WATCHING, ast.Load()), expression)
        value = self._value(expression)
        if isinstance(value, Iterator):
            value = list(itertools.islice(value, _MOST_ITEMS))
        if value is not None:
            return repr(value)
        if printed := self._output.getvalue():
            return f"prints {printed!r}"
        changes = [f"{old} to {_state(own)}" for own, old in watched if _state(own) != old]
        return f"changes {' and '.join(changes)}" if changes else "None"

    def _assertion(self, test: ast.expr) -> tuple[bool, str, str]:
        if isinstance(test, ast.Compare) and len(test.ops) == 1 and isinstance(test.ops[0], ast.Eq):
            left, right = self._value(test.left), self._value(test.comparators[0])
            passed = bool(left == right)
            if isinstance(test.comparators[0], ast.Call) and not isinstance(test.left, ast.Call):
                left, right = right, left
            return passed, repr(right), repr(left)
        value = self._value(test)
        return bool(value), "True", repr(value)

    def _value(self, expression: ast.expr) -> Any:
        value = self._execute(ast.Expression(expression), "eval", self._file)
        return self._wait(value) if isinstance(value, CoroutineType) else value

    def _execute(self, code: Any, mode: str, file: str) -> Any:
        compiled = compile(code, file, mode, _AWAITING | self._future, True)
        result = eval(compiled, self.names)
        return self._wait(result) if compiled.co_flags & _COROUTINE_CODE else result

    @property
    def _future(self) -> int:
        return _ANNOTATIONS.compiler_flag * (self.names.get("annotations") is _ANNOTATIONS)

    def _wait(self, coroutine: Any) -> Any:
        if not self._loop:
            with self._project.set_aside():
                import asyncio

                self._loop = asyncio.new_event_loop()
        return self._loop.run_until_complete(coroutine)

    def _flags_of(self, snippet: dict[str, Any]) -> set[str]:
        options = snippet["options"]
        added = {option[1:] for option in options if option[0] == "+"}
        return {*self._flags, *added} - {option[1:] for option in options if option[0] == "-"}

    def _exception(self, error: BaseException) -> tuple[str, str, str, bool, bool]:
        """Return the fields of a `RaisedException`."""
        last = error.__traceback__
        while last and last.tb_next:
            last = last.tb_next
        assert last
        code, kind = last.tb_frame.f_code, type(error)
        return (
            "" if kind.__module__ == self._identity["name"] else str(kind.__module__),
            kind.__qualname__,
            _message(error)[: self._longest_text],
            code.co_code[last.tb_lasti] == opcode.opmap["RAISE_VARARGS"],
            code.co_filename == self._identity["file"],
        )

    def _screen(self, key: object, *tests: FunctionType) -> bool:
        """Note which guards would stop the current call. Return whether to skip its body."""
        screened, is_skipped = self.names.get(SCREENED, (None, False))
        if key != screened:
            return False
        for index, test in enumerate(tests):
            try:
                how = "" if test() else "refuses"
            except Exception as error:
                how = f"crashes with {type(error).__name__} on"
            if how:
                # A skipped body gives None, and an operator or a helper may have passed that on.
                has_none = any(cell.cell_contents is None for cell in test.__closure__ or ())
                self._refusals.setdefault(index, NEEDS_BODY if is_skipped and has_none else how)
        return bool(is_skipped)

    def _helper(self, file: str) -> dict[str, Any]:
        """Load a file of ours that a snippet needs."""
        with self._project.set_aside():
            import runpy

            return runpy.run_path(file)


def describe(error: BaseException) -> str:
    if isinstance(error, _TooMuchOutput):
        return f"it printed more than {MOST_OUTPUT >> 20} MB"
    if isinstance(error, MemoryError):
        return "MemoryError: it went over the memory limit"
    if isinstance(error, EOFError) and "reading a line" in str(error):
        return "EOFError: it asked for input, and examples have none"
    notes = getattr(error, "__notes__", ())
    text = "\n".join([f"{type(error).__name__}: {_message(error)}".removesuffix(": "), *notes])
    if isinstance(error, PermissionError):
        return f"{text} ({_LIMITS})"
    return text[:MOST_OUTPUT]


def _state(value: object) -> str:
    try:
        return repr(vars(value) if type(value).__repr__ is object.__repr__ else value)
    except Exception:
        return ""


def _message(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return "(its message cannot be shown)"
