"""What a project requires of new code: `assert` or `raise`, the oldest Python, usable imports."""

import pkgutil
import sys
from dataclasses import dataclass
from pathlib import Path

from slice_engine.base.settings import Settings, Style
from slice_engine.emit.linting import lint, uses_ruff
from slice_engine.emit.tools import ASSUMED_PYTHON, oldest_python
from slice_engine.runtime.sandbox.identity import identify

# Linting this shows which ways of refusing a value the project bans.
_SAMPLE = 'def _(n):\n    assert n\n    if n:\n        raise ValueError(f"n is {n}")\n    raise ValueError("no n")\n'
_REPLACEABLE = sys.stdlib_module_names.difference(sys.builtin_module_names)
_BANS_ASSERT = "S101"
_BANS_INLINE_MESSAGE = frozenset({"EM101", "EM102", "TRY003"})


@dataclass(frozen=True)
class Conventions:
    style: Style = Style.ASSERT
    names_message: bool = False
    """Whether to write `msg = "..."` and then `raise ValueError(msg)`."""
    oldest_python: tuple[int, int] = ASSUMED_PYTHON
    hidden_modules: frozenset[str] = frozenset()
    """The standard modules that cannot be imported, because the project has files of their names."""


def conventions_for(path: Path | None, settings: Settings) -> Conventions:
    if path is None:
        return Conventions(settings.style or Style.ASSERT)
    broken = {problem.code for problem in lint(_SAMPLE, path)} if uses_ruff(path) else set()
    return Conventions(
        settings.style or (Style.RAISE if _BANS_ASSERT in broken else Style.ASSERT),
        names_message=not broken.isdisjoint(_BANS_INLINE_MESSAGE),
        oldest_python=oldest_python(path),
        hidden_modules=_REPLACEABLE.intersection(
            found.name for found in pkgutil.iter_modules(identify(path).paths)
        ),
    )
