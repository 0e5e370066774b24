"""Score one module against a task's inputs. It runs in the sandbox, on the standard library alone.

Its limits count processor time, so that a busy machine does not change a score.
"""

import ast
import cmath
import contextlib
import opcode
import os
import signal
import sys
import time
import types
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

_FILE = "<generated>"
_LOAD_SECONDS = _VALID_SECONDS = 2.0
_VIOLATING_SECONDS = 0.5
_GROUP_SECONDS = 10.0
_HURRIED_SECONDS = 0.02  # Still long enough for a guard to fire.
_MEMORY_BYTES = 1 << 30


class _Late(BaseException):
    pass


class Judge:
    def __init__(self, source: str, entry_point: str, compare: Any) -> None:
        import resource

        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
        # A score must not depend on what happens to be installed.
        sys.path[:] = [p for p in sys.path if "site-packages" not in p and "dist-packages" not in p]
        self._compare = compare
        self._sink = open(os.devnull, "w")  # noqa: SIM115 - it lives as long as the process.
        module = sys.modules["generated"] = types.ModuleType("generated")
        with self._limited(_LOAD_SECONDS):
            exec(compile(source, _FILE, "exec", dont_inherit=True), vars(module))
        self._function = getattr(module, entry_point)

    def valid(self, cases: list[tuple[str, str]]) -> list[str]:
        """Return each sort of outcome that the valid inputs had."""
        calls = [(text, partial(self._is_right, ast.literal_eval(want))) for text, want in cases]
        return sorted(set(self._outcomes(calls, _VALID_SECONDS)))

    def rejects(self, cases: list[str]) -> bool:
        outcomes = self._outcomes([(text, bool) for text in cases], _VIOLATING_SECONDS)
        return all(outcome == "rejected" for outcome in outcomes)

    def _outcomes(self, calls: list[Any], seconds: float) -> Iterator[str]:
        deadline = time.process_time() + _GROUP_SECONDS
        for text, is_right in calls:
            outcome = self._outcome(ast.literal_eval(f"[{text}]"), is_right, seconds)
            yield outcome
            if outcome == "late" or time.process_time() > deadline:
                seconds = _HURRIED_SECONDS

    def _outcome(self, arguments: list[Any], is_right: Callable[[Any], bool], limit: float) -> str:
        try:
            with self._limited(limit):
                return "right" if is_right(self._function(*arguments)) else "wrong"
        except _Late:
            return "late"
        except BaseException as error:
            return "rejected" if _is_deliberate(error) else "crashed"

    def _is_right(self, expected: Any, actual: Any) -> bool:
        if self._compare == "equal":
            return bool(actual == expected)
        if self._compare == "truthy":
            return bool(actual) is bool(expected)
        if self._compare != "set":
            return _is_near(actual, expected, self._compare["atol"])
        if not isinstance(actual, list | tuple | set | frozenset):
            return False
        ours, theirs = list(actual), list(expected)
        return all(item in ours and item in theirs for item in ours + theirs)

    @contextlib.contextmanager
    def _limited(self, seconds: float) -> Iterator[None]:
        alarms: list[int] = []
        is_running = True

        def on_alarm(number: int, _: object) -> None:
            if is_running:
                alarms.append(number)
                raise _Late

        timers = {signal.ITIMER_PROF: seconds, signal.ITIMER_REAL: 10 * seconds}
        for number in (signal.SIGPROF, signal.SIGALRM):
            signal.signal(number, on_alarm)
        with contextlib.redirect_stdout(self._sink), contextlib.redirect_stderr(self._sink):
            try:
                for timer, delay in timers.items():
                    signal.setitimer(timer, delay, 0.05)  # Again, since code may catch anything.
                yield
            finally:
                is_running = False
                for timer in timers:
                    signal.setitimer(timer, 0)
                if alarms:
                    raise _Late


def _is_deliberate(error: BaseException) -> bool:
    """Whether an `assert` or `raise` of the module threw it, and no accident on the same line."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if not last or last.tb_frame.f_code.co_filename != _FILE:
        return False
    return last.tb_frame.f_code.co_code[last.tb_lasti] == opcode.opmap["RAISE_VARARGS"]


def _is_near(actual: Any, expected: Any, tolerance: float) -> bool:
    if actual == expected:
        return True
    match expected:
        case float() | complex() if isinstance(actual, int | float | complex):
            return cmath.isclose(actual, expected, rel_tol=1e-7, abs_tol=tolerance)
        case list() | tuple() if isinstance(actual, type(expected)):
            pairs = zip(actual, expected, strict=False)
            return len(actual) == len(expected) and all(_is_near(*p, tolerance) for p in pairs)
        case dict() if isinstance(actual, dict) and actual.keys() == expected.keys():
            return all(_is_near(actual[key], expected[key], tolerance) for key in expected)
    return False
