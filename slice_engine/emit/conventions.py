"""What a project asks of new code: its style of refusal, its oldest Python, its own modules."""

import sys
from dataclasses import dataclass
from pathlib import Path

from slice_engine.base.settings import Settings, Style
from slice_engine.emit.linting import lint, uses_ruff
from slice_engine.emit.tools import ASSUMED_PYTHON, oldest_python
from slice_engine.runtime.sandbox.identity import identify

_SAMPLE = 'def _(n):\n    assert n\n    if n:\n        raise ValueError(f"n is {n}")\n    raise ValueError("no n")\n'
_BANS_ASSERT = "S101"
_BANS_INLINE_MESSAGE = frozenset({"EM101", "EM102", "TRY003"})


@dataclass(frozen=True)
class Conventions:
    style: Style = Style.ASSERT
    names_message: bool = False
    """Whether a message is given a name before it is raised."""
    oldest_python: tuple[int, int] = ASSUMED_PYTHON
    import_roots: tuple[Path, ...] = ()

    def hides(self, module: str) -> bool:
        """Whether a file of the project would be imported in place of a standard module."""
        return (
            module in sys.stdlib_module_names
            and module not in sys.builtin_module_names
            and any(
                (root / f"{module}.py").is_file() or (root / module / "__init__.py").is_file()
                for root in self.import_roots
            )
        )


def conventions_for(path: Path | None, settings: Settings) -> Conventions:
    if path is None:
        return Conventions(settings.style or Style.ASSERT)
    broken = {problem.code for problem in lint(_SAMPLE, path)} if uses_ruff(path) else set()
    return Conventions(
        settings.style or (Style.RAISE if _BANS_ASSERT in broken else Style.ASSERT),
        names_message=not broken.isdisjoint(_BANS_INLINE_MESSAGE),
        oldest_python=oldest_python(path),
        import_roots=tuple(map(Path, identify(path).paths)),
    )
