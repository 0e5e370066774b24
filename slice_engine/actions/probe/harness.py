"""Make one call inside the sandbox, and describe what came of it as plain data.

It runs in the project's interpreter, so it keeps to the standard library of Python 3.9.
Work is counted in lines run, not in seconds, so that a busy machine gives the same answers.
"""

from __future__ import annotations

import itertools
import numbers
import opcode
import random
import sys
import time
import types
from collections.abc import Callable, Iterator, Mapping, Sized
from decimal import Decimal
from typing import Any

_LINES_PER_CALL = 50_000
_MOST_ITEMS = 150
_LONGEST_VALUE = 1000
_LONGEST_TEXT = 200
_DEEPEST_VALUE = 4
_CALL_FILE = "<probe>"


class _Stop(BaseException):
    pass


class Harness:
    def __init__(
        self,
        names: dict[str, Any],
        function: str,
        lines: int,
        seconds: float,
        stop_effects: Callable[..., None],
    ) -> None:
        self._names, self._function = names, function
        self._lines_left = lines
        self._deadline = time.process_time() + seconds
        self._call_ends_at = 0
        self._stopped = ""
        self._is_watching = False
        self._imports = 0
        # Nobody chose these calls, so they get no effects, not even in the scratch folder.
        stop_effects(self._on_effect)

    def __call__(self, prelude: str, call: str) -> dict[str, Any]:
        if self._stopped == "effects" or self._lines_left <= 0:
            return {"stopped": "budget"}
        if time.process_time() > self._deadline:
            return {"stopped": "clock"}
        self._stopped, self._is_watching = "", True
        try:
            report = self._attempt(prelude, call)
        except BaseException:
            report = {"stopped": "other"}
        finally:
            self._is_watching = False
        # The code under test may have caught the stop, and failed in some other way.
        return {"stopped": self._stopped} if self._stopped else report

    def _attempt(self, prelude: str, call: str) -> dict[str, Any]:
        names = dict(self._names)
        random.seed(0)
        if "numpy.random" in sys.modules:
            sys.modules["numpy.random"].seed(0)
        exec(compile(prelude, _CALL_FILE, "exec"), names)
        code = compile(call, _CALL_FILE, "eval")
        form = "{}"
        self._call_ends_at = self._lines_left - _LINES_PER_CALL
        sys.settrace(self._enter)
        try:
            value = eval(code, names)
            if isinstance(value, types.CoroutineType):
                form = "asyncio.run({})"
                value = self._awaited(value)
            if isinstance(value, Iterator):
                form = f"list({form})"
                value = list(itertools.islice(value, _MOST_ITEMS + 1))
                if len(value) > _MOST_ITEMS:
                    return {"form": form}
        except Exception as error:
            sys.settrace(None)
            return {"form": form, "crash": self._crash(error, was_entered=form != "{}")}
        finally:
            sys.settrace(None)
        return {"form": form, "shown": _shortened(repr(value)), **_described(value)}

    def _awaited(self, coroutine: Any) -> Any:
        try:
            coroutine.send(None)
        except StopIteration as end:
            return end.value
        raise self._stop("effects")

    def _crash(self, error: Exception, was_entered: bool) -> dict[str, Any]:
        steps, step = [], error.__traceback__
        while step:
            if step.tb_frame.f_code.co_filename != __file__:
                steps.append(step)
            step = step.tb_next
        codes = [it.tb_frame.f_code for it in steps]
        own = [it for it in steps if it.tb_frame.f_code.co_filename == self._names["__file__"]]
        kind = type(error)
        is_inside = was_entered or any(code.co_name == self._function for code in codes)
        is_raised = bool(steps) and (
            codes[-1].co_code[steps[-1].tb_lasti] == opcode.opmap["RAISE_VARARGS"]
        )
        # Cython's frames do not show whether a `raise` statement was at work.
        is_raised = is_raised or any(code.co_filename.endswith(".pyx") for code in codes[-1:])
        docstrings = [it for code in codes for it in code.co_consts[:1] if isinstance(it, str)]
        return {
            "names": [it.__name__ for it in kind.__mro__ if issubclass(it, Exception)],
            "heading": kind.__qualname__
            if kind.__module__ == "builtins"
            else f"{kind.__module__}.{kind.__qualname__}",
            "message": _shortened(str(error)),
            "lines": list(dict.fromkeys(it.tb_lineno for it in own))[:20],
            "is_accident": bool(own)
            and is_inside
            and not is_raised
            and codes[-1].co_filename != _CALL_FILE
            and not any(kind.__name__ in docstring for docstring in docstrings),
        }

    def _enter(self, frame: types.FrameType, event: str, argument: object) -> Any:
        if frame.f_code.co_name == "_find_and_load":
            self._imports += 1
            return self._import
        return None if self._imports else self._count

    def _import(self, frame: types.FrameType, event: str, argument: object) -> Any:
        """An import in the body is not the call's own work."""
        self._imports -= event == "return"
        return self._import

    def _count(self, frame: types.FrameType, event: str, argument: object) -> Any:
        self._lines_left -= 1
        if self._lines_left < self._call_ends_at:
            raise self._stop("long")
        return self._count

    def _on_effect(self, event: str) -> None:
        if self._is_watching:
            raise self._stop("effects")

    def _stop(self, reason: str) -> _Stop:
        self._stopped = reason
        return _Stop()


def _described(value: object) -> dict[str, Any]:
    try:
        plain = _plain(value, _DEEPEST_VALUE)
        if len(repr(plain)) <= _LONGEST_VALUE:
            return {"value": plain}
    except (TypeError, ValueError, OverflowError):
        pass
    return {"length": len(value)} if isinstance(value, (list, tuple, set, dict, str)) else {}


def _plain(value: Any, depth: int) -> object:
    """Return the value as a literal can spell it, or raise TypeError."""
    if value is None or type(value) in (bool, str, bytes):
        return value
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, (numbers.Real, Decimal)) and abs(float(value)) < float("inf"):
        return float(value)
    if type(value).__name__ == "ndarray" and value.ndim == 1:
        value = value[: _MOST_ITEMS + 1].tolist()
    if depth and isinstance(value, Sized) and len(value) <= _MOST_ITEMS:
        if isinstance(value, Mapping):
            return {_plain(k, depth - 1): _plain(v, depth - 1) for k, v in value.items()}
        for kind in (list, tuple, set):
            if isinstance(value, kind):
                return kind(_plain(item, depth - 1) for item in value)
    raise TypeError


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "..."
