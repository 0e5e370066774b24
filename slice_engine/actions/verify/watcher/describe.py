"""Say which test made a call, and with what, without running any of the project's code."""

from __future__ import annotations

import os
import re
import sys
import threading
from collections.abc import Iterator
from types import FrameType

if __name__.startswith("slice_engine."):
    from slice_engine.base.secrecy import shown
else:  # Among the project's tests, a copy of that module lies beside this one.
    from .secrecy import shown  # type: ignore[import-not-found, no-redef]

PARENT_TEST = "SLICE_PARENT_TEST"
"""Holds, in a child process, the name of the test that started it."""

_LONGEST = 80
_READS_MESSAGE = re.compile(r"(?i)'(match|\w*regex\w*|\w*message\w*|value|exception|args|str)'")


def running_test(frame: FrameType) -> tuple[str, bool]:
    """Return the running test's name, and whether it may look at an exception's message."""
    callers = list(_outwards(frame.f_back))
    main = sys._current_frames().get(threading.main_thread().ident or 0)
    tests = [caller for caller in [*callers, *_outwards(main)] if _is_in_test(caller)]
    reads_messages = any(map(_reads_messages, tests))
    if running := os.environ.get("PYTEST_CURRENT_TEST"):
        return running.rpartition(" (")[0], reads_messages
    for test in tests:
        case = test.f_locals.get("self")
        if any(kind.__module__ == "unittest.case" for kind in type(case).__mro__):
            return case.id(), reads_messages  # type: ignore[union-attr]
    if parent := os.environ.get(PARENT_TEST):
        return parent, reads_messages
    place = (tests or callers or [frame])[0]
    return f"{place.f_code.co_filename}:{place.f_lineno}", reads_messages


def values_of(arguments: dict[str, bool], frame: FrameType) -> str:
    """`arguments` says for each whether it is one with documented choices."""
    values = []
    for argument, is_choice in arguments.items():
        name, _, attribute = argument.partition(".")
        try:
            value = frame.f_locals[name]
            value = getattr(value, attribute) if attribute else value
            text = shown(value, argument, is_choice=is_choice)
        except Exception:
            text = "?"
        values.append(f"{attribute or name}={text[:_LONGEST]}{'...' if text[_LONGEST:] else ''}")
    return ", ".join(values)


def _outwards(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _is_in_test(frame: FrameType) -> bool:
    code = frame.f_code
    names = (code.co_name, os.path.basename(code.co_filename))
    return any(name.startswith(("test", "<doctest")) for name in (*names, code.co_filename))


def _reads_messages(frame: FrameType) -> bool:
    code = frame.f_code
    is_doctest = code.co_filename.startswith("<doctest")
    return is_doctest or bool(_READS_MESSAGE.search(repr((code.co_names, code.co_consts))))
