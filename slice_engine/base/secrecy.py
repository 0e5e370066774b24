"""Decide whether a value may be shown: in a guard's message, a report, a docstring or a prompt.

`--verify` copies this file into the project's tests, so it keeps to the standard library of
Python 3.9, and calls no method of the project's objects.
"""

from __future__ import annotations

import datetime
import enum
import numbers
import re
import reprlib
from typing import Any

_SECRET_WORD = re.compile(
    r"\w*(?:password|passwd|passcode|passphrase|secret|token|apikey|credential)s?"
    r"|(?:pwd?|key|pin|otp|totp|cvv|cvc|ssn|iban|jwt|salt|cookie|cred|auth|authorization)s?"
)
_SECRET_ENDING = re.compile(
    r"\b(?:pass|card (?:number|no)|session id"
    r"|(?:access|activation|backup|invite|recovery|security|unlock|verification) codes?)$"
)
# `max_tokens`, `password_length` and `sort_key` describe something, and are no secrets themselves.
_DESCRIPTION = re.compile(
    r"^(?:n|num|max|min|is|has|use) "
    r"| (?:count|len|length|size|bits|limit|ttl|timeout|type|kind|format|method|mode|algorithm)s?$"
    r"|\b(?:sort|group|cache|primary|foreign|index|partition|lookup) keys?$"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# A password in an address, or a long run of both letters and digits.
_CREDENTIAL = re.compile(r"://[^/\s]*:[^/\s]*@|(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{16}", re.I | re.A)
_HARMLESS = (numbers.Number, enum.Enum, datetime.date, datetime.time, datetime.timedelta, range)
_CONTAINERS = (list, tuple, set, frozenset, dict)
_LONGEST_CHOICE = 80


def may_show(value: object, *names: str, is_choice: bool = False) -> bool:
    """Whether one value may be shown. Its type, length and shape always may.

    `names` are those of the parameters and variables that hold it, or that it is compared with.
    `is_choice` says that it stands where one of a few listed values is expected.
    """
    is_text = isinstance(value, (str, bytes))
    if value is None or type(value) is bool or (is_text and not value):
        return True
    if any(map(_names_a_secret, names)):
        return False
    if is_text and not isinstance(value, enum.Enum):
        text = repr(value)
        return is_choice and len(text) <= _LONGEST_CHOICE and not _CREDENTIAL.search(text)
    return isinstance(value, _HARMLESS) or _is_numeric_array(value)


def shown(value: object, *names: str, is_choice: bool = False) -> str:
    """Return a short `repr`, with `<str of length 7>` or its like for each part that is hidden."""
    return " ".join(_Masked(names, is_choice).repr(value).split("\n"))


def shown_start(text: str, *names: str) -> str:
    """Return output that the user has asked for, cut short with `...` where a secret may begin."""
    for word in re.finditer(r"[^\s'\"]+", text):
        if not may_show(word[0], *names, is_choice=True):
            return f"{text[: word.start()]}..."
    return text


def _names_a_secret(name: str) -> bool:
    words = [word.lower() for word in _WORD.findall(name.rpartition(".")[2])]
    phrase = " ".join(words)
    is_suspect = any(map(_SECRET_WORD.fullmatch, words)) or _SECRET_ENDING.search(phrase)
    return bool(is_suspect) and not _DESCRIPTION.search(phrase)


def _is_numeric_array(value: Any) -> bool:
    return _library_of(value) == "numpy" and hasattr(value, "dtype") and value.dtype.kind in "biufc"


def _library_of(value: object) -> str:
    return type(value).__module__.partition(".")[0]


class _Masked(reprlib.Repr):
    def __init__(self, names: tuple[str, ...], is_choice: bool) -> None:
        super().__init__()
        self.maxstring = self.maxother = _LONGEST_CHOICE
        self._names = names
        self._is_choice = is_choice

    def repr1(self, x: Any, level: int) -> str:
        kind = type(x)
        if kind is dict:
            self._is_choice = False  # A dict is not a choice, and may hold secrets.
        if isinstance(x, enum.Enum):
            return f"{kind.__name__}.{x.name}"  # Its `repr` would show its value too.
        if kind in _CONTAINERS or may_show(x, *self._names, is_choice=self._is_choice):
            return super().repr1(x, level)
        if kind in (str, bytes, bytearray):
            return f"<{kind.__name__} of length {len(x)}>"
        if _library_of(x) in ("numpy", "pandas", "torch") and hasattr(x, "shape") and x.shape:
            return f"<{kind.__name__} of shape {tuple(x.shape)}>"
        return f"<{kind.__name__}>"
