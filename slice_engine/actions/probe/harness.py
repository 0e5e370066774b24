"""Make one call inside the sandbox, and describe what came of it as plain data.

It runs in the project's interpreter, so it keeps to the standard library of Python 3.9.
Work is counted in lines run, not in seconds, so that a busy machine gives the same answers.
"""

from __future__ import annotations

import itertools
import math
import numbers
import opcode
import random
import sys
import time
import types
import typing
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sized
from decimal import Decimal
from typing import Any

_LINES_PER_CALL = 50_000
_MOST_ITEMS = 150
_MOST_EFFECTS = 20
_LONGEST_VALUE = 1000
_LONGEST_TEXT = 200
_DEEPEST_VALUE = 4
_CALL_FILE = "<probe>"
_ALSO_FITTING: dict[type, Any] = {
    int: numbers.Integral,
    float: numbers.Real,
    complex: numbers.Complex,
    bytes: (bytes, bytearray, memoryview),
}


class _Stop(BaseException):
    pass


class Harness:
    def __init__(
        self,
        names: dict[str, Any],
        function: str,
        returns: str,
        lines: int,
        seconds: float,
        stop_effects: Callable[..., None],
    ) -> None:
        self._names, self._function = names, function
        self._returns = _annotation(returns, names)
        self._loop: Any = None
        self._effects_left = _MOST_EFFECTS
        self._lines_left = lines
        self._deadline = time.process_time() + seconds
        self._call_ends_at = 0
        self._stopped = ""
        self._is_watching = False
        self._imports = 0
        # Nobody chose these calls, so they get no effects, not even in the scratch folder.
        stop_effects(self._on_effect)

    def __call__(self, prelude: str, call: str) -> dict[str, Any]:
        self._effects_left -= self._stopped == "effects"
        self._stopped = ""
        if self._effects_left <= 0 or self._lines_left <= 0:
            return {"stopped": "budget"}
        if time.process_time() > self._deadline:
            return {"stopped": "clock"}
        self._is_watching = True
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
            wrong_type = "" if _fits(value, self._returns) else type(value).__name__
            if isinstance(value, AsyncIterator):
                form = "asyncio.run(collect({}))"
                value = self._awaited(_collected(value))
            elif isinstance(value, Iterator):
                form = f"list({form})"
                value = list(itertools.islice(value, _MOST_ITEMS + 1))
            if form.startswith(("list", "asyncio.run(collect")) and len(value) > _MOST_ITEMS:
                return {"form": form}
        except Exception as error:
            sys.settrace(None)
            return {"form": form, "crash": self._crash(error, was_entered=form != "{}")}
        finally:
            sys.settrace(None)
        return {"form": form, "shown": _shown(value), "wrong_type": wrong_type, **_described(value)}

    def _awaited(self, coroutine: Any) -> Any:
        if not self._loop:
            self._loop = _loop_without_waiting(lambda: self._stop("effects"))
        return self._loop.run_until_complete(coroutine)

    def _crash(self, error: Exception, was_entered: bool) -> dict[str, Any]:
        steps, step = [], error.__traceback__
        while step:
            if step.tb_frame.f_code.co_filename != __file__:
                steps.append(step)
            step = step.tb_next
        codes = [step.tb_frame.f_code for step in steps]
        own = [
            step for step in steps if step.tb_frame.f_code.co_filename == self._names["__file__"]
        ]
        kind = type(error)
        is_inside = was_entered or any(code.co_name == self._function for code in codes)
        is_raised = bool(steps) and (
            codes[-1].co_code[steps[-1].tb_lasti] == opcode.opmap["RAISE_VARARGS"]
        )
        # Cython's frames do not show whether a `raise` statement was at work.
        is_raised = is_raised or any(code.co_filename.endswith(".pyx") for code in codes[-1:])
        docstrings = [
            text for code in codes for text in code.co_consts[:1] if isinstance(text, str)
        ]
        return {
            "names": [base.__name__ for base in kind.__mro__ if issubclass(base, Exception)],
            "heading": kind.__qualname__
            if kind.__module__ == "builtins"
            else f"{kind.__module__}.{kind.__qualname__}",
            "message": _shortened(str(error)),
            "lines": list(dict.fromkeys(step.tb_lineno for step in own))[:20],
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
        is_mock = frame.f_globals.get("__name__") == "unittest.mock"
        return None if self._imports or is_mock else self._count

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


def _loop_without_waiting(stop: Callable[[], BaseException]) -> Any:
    """Return an event loop whose clock jumps ahead wherever a real one would sleep."""
    import asyncio  # It takes a while, and most functions do not need it.
    import selectors

    class Selector(selectors.SelectSelector):
        now = 0.0

        def select(self, timeout: float | None = None) -> list[Any]:
            if timeout is None:  # Only the outside world could wake it.
                raise stop()
            Selector.now += timeout
            return []

    class Loop(asyncio.SelectorEventLoop):
        def time(self) -> float:
            return Selector.now

    return Loop(Selector())


async def _collected(items: AsyncIterator[object]) -> list[object]:
    collected = []
    async for item in items:
        collected.append(item)
        if len(collected) > _MOST_ITEMS:
            break
    return collected


def _annotation(code: str, names: dict[str, Any]) -> Any:
    """One that cannot be evaluated here, such as a name for type checkers only, allows anything."""
    holder = types.SimpleNamespace(__annotations__={"result": code})
    try:
        return typing.get_type_hints(holder, names)["result"]
    except Exception:
        return object


def _fits(value: Any, hint: Any) -> bool:
    """Whether a value is of a type. In doubt it is."""
    origin, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin in (typing.Union, getattr(types, "UnionType", typing.Union)):
        return any(_fits(value, part) for part in parts)
    if origin is typing.Literal:
        return not isinstance(value, (str, int, type(None))) or value in parts
    is_structural = getattr(origin, "_is_protocol", False) or hasattr(origin, "__total__")
    if not isinstance(origin, type) or origin is Any or value is NotImplemented:
        return True
    if is_structural:
        return value is not None
    # Names are compared too, since the module may have been run a second time.
    names = {base.__name__.rstrip("_") for base in type(value).__mro__}
    if not (origin.__name__ in names or isinstance(value, _ALSO_FITTING.get(origin, origin))):
        return False
    if origin in (list, set, frozenset) and parts:
        return all(_fits(item, parts[0]) for item in itertools.islice(value, _MOST_ITEMS))
    if origin is tuple and parts and ... not in parts and parts != ((),):
        return len(value) == len(parts) and all(map(_fits, value, parts))
    return True


def _shown(value: object) -> str:
    try:
        return _shortened(repr(value))
    except Exception:  # An object that was made from guesses may be unable to show itself.
        return f"<{type(value).__name__}>"


def _described(value: object) -> dict[str, Any]:
    try:
        plain = _plain(value, _DEEPEST_VALUE)
        if len(repr(plain)) <= _LONGEST_VALUE:
            return {"value": plain}
    except (TypeError, ValueError, OverflowError):
        pass
    return {"length": len(value)} if isinstance(value, (list, set)) else {}


def _plain(value: Any, depth: int) -> object:
    """Return the value as a literal can spell it, or raise TypeError."""
    if value is None or type(value) in (bool, str, bytes):
        return value
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, (numbers.Real, Decimal)) and abs(float(value)) < float("inf"):
        return float(value)
    kind = type(value).__name__
    if (
        kind in ("ndarray", "Tensor", "Series", "DataFrame")
        and math.prod(value.shape) <= _MOST_ITEMS
    ):
        return _plain(value.to_dict("records") if kind == "DataFrame" else value.tolist(), depth)
    if depth and isinstance(value, Sized) and len(value) <= _MOST_ITEMS:
        if isinstance(value, Mapping):
            return {_plain(k, depth - 1): _plain(v, depth - 1) for k, v in value.items()}
        for container in (list, tuple, set):
            if isinstance(value, container):
                return container(_plain(item, depth - 1) for item in value)
    raise TypeError


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "..."
