"""Compare an example's output, value or exception with the expected one."""

from __future__ import annotations

import ast
import contextlib
import itertools
import math
import re
import traceback
from enum import IntEnum
from typing import Any

from .loading import ProjectImports

PYTEST_FLAGS = ("ALLOW_UNICODE", "ALLOW_BYTES", "NUMBER")

_PREFIX_FLAGS = {"ALLOW_UNICODE": "uU", "ALLOW_BYTES": "bB"}
_SPELLING = re.compile(r"""['"]|(?<=[,:]) """)
_FLOAT = re.compile(r"[+-]?(?:\d*\.(\d+)|\d+\.|\d+(?=[eE][+-]?\d))(?:[eE]([+-]?\d+))?")


class Leniency(IntEnum):
    NONE = 0
    """As pytest compares."""
    SPELLING = 1
    """People write "21" or [1,2] where Python shows '21' and [1, 2], and shorten exceptions."""
    VALUE = 2
    """Any literal for the same value will do. It suits code that is still to be written."""


class OutputMatcher:
    def __init__(self, project: ProjectImports, flags: set[str], leniency: Leniency) -> None:
        self._project, self._flags, self._leniency = project, flags, leniency

    def output_matches(self, expected: str, actual: str) -> bool:
        if expected == actual or self._is_respelled(expected, actual):
            return True
        with self._project.set_aside():
            import doctest
        flags = sum(doctest.OPTIONFLAGS_BY_NAME.get(name, 0) for name in self._flags)
        check = doctest.OutputChecker().check_output
        return check(expected, actual, flags) or check(*self._normalised(expected, actual), flags)

    def error_matches(self, expected: str, error: BaseException) -> bool:
        with self._project.set_aside():
            actual = _last_lines(error)
        if self.output_matches(expected.rstrip("\n") + "\n", actual):
            return True
        (name, message), (actual_name, actual_message) = _parts(expected), _parts(actual)
        if "IGNORE_EXCEPTION_DETAIL" in self._flags:
            return self.output_matches(name, actual_name)
        return (
            self._leniency > Leniency.NONE
            and name == actual_name
            and (not message or self.output_matches(message, actual_message))
        )

    def _is_respelled(self, expected: str, actual: str) -> bool:
        is_alike = _SPELLING.sub("", expected) == _SPELLING.sub("", actual)
        if self._leniency >= (Leniency.SPELLING if is_alike else Leniency.VALUE):
            with contextlib.suppress(Exception):
                return repr(ast.literal_eval(expected.strip())) == actual.rstrip("\n")
        return False

    def _normalised(self, expected: str, actual: str) -> tuple[str, str]:
        """Remove the differences that pytest's own flags allow."""
        if letters := "".join(_PREFIX_FLAGS.get(flag, "") for flag in self._flags):
            prefix = re.compile(rf"\b[{letters}](?=[rR]?['\"])")
            expected, actual = prefix.sub("", expected), prefix.sub("", actual)
        wanted = list(_FLOAT.finditer(expected))
        if "NUMBER" in self._flags and len(wanted) == len(_FLOAT.findall(actual)):
            actual = _FLOAT.sub(lambda number: _as_written(wanted.pop(0), number[0]), actual)
        return expected, actual


def _last_lines(error: BaseException) -> str:
    """Return what a traceback ends with: the class, the message and the notes."""
    lines = traceback.format_exception_only(type(error), error)
    # A syntax error first shows its place.
    return "".join(itertools.dropwhile(lambda line: line.startswith(" "), lines))


def is_close(actual: Any, expected: Any) -> bool:
    """Compare with a tolerance, since a float that is written in prose is rounded."""
    if isinstance(expected, float) and isinstance(actual, (int, float)):
        return math.isclose(actual, expected, rel_tol=1e-6, abs_tol=1e-9)
    if isinstance(expected, (list, tuple)) and type(actual) is type(expected):
        return len(actual) == len(expected) and all(map(is_close, actual, expected))
    return bool(actual == expected)


def _as_written(wanted: re.Match[str], number: str) -> str:
    """Return the expected number, if the actual one agrees with it to its last digit."""
    last_digit = float(f"1e{int(wanted[2] or 0) - len(wanted[1] or '')}")
    return wanted[0] if abs(float(wanted[0]) - float(number)) <= last_digit else number


def _parts(error_text: str) -> tuple[str, str]:
    """Return the class without its module, and the message."""
    name = re.split(r"[:\n]", error_text)[0]
    return name.rpartition(".")[2].strip(), error_text[len(name) + 1 :].strip()
