"""Run one guard on many inputs.

This file is also sent to the sandbox as text, so it keeps to the standard library of Python 3.9.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

ALLOWS, REFUSES, CRASHES, UNKNOWN = "a", "r", "c", "?"
REFUSAL = "_slice_refusal"


class _Refusal(Exception):
    """Stands for whatever exception the guard raises on purpose."""


def verdicts(imports: str, code: str, inputs: Iterable[Mapping[str, object]]) -> str:
    """Return one letter for each input. A name that is missing here makes it UNKNOWN."""
    names: dict[str, object] = {REFUSAL: _Refusal}
    exec(imports, names)
    guard = compile(code, "<guard>", "exec", optimize=0)
    letters = ""
    for arguments in inputs:
        try:
            exec(guard, {**names, **arguments})
            letters += ALLOWS
        except (AssertionError, _Refusal):
            letters += REFUSES
        except NameError:
            letters += UNKNOWN
        except Exception:
            letters += CRASHES
    return letters
