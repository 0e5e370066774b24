"""List a folder's Python files, honouring .gitignore and leaving environments out."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from pathspec import GitIgnoreSpec

from slice_engine.base.errors import SetupError

_NEVER_SOURCE = frozenset({"__pycache__", "node_modules", "site-packages"})
_Ignores = tuple[tuple[Path, GitIgnoreSpec], ...]


def python_files(folder: Path) -> Iterator[Path]:
    return _walk(folder, _inherited_ignores(folder))


def _walk(folder: Path, ignores: _Ignores) -> Iterator[Path]:
    ignores += _ignore_file(folder)
    for entry in sorted(folder.iterdir()) if os.access(folder, os.R_OK | os.X_OK) else ():
        if entry.is_dir():
            is_foreign = entry.name in _NEVER_SOURCE or os.path.exists(entry / "pyvenv.cfg")
            if not (
                entry.name.startswith(".")
                or is_foreign
                or entry.is_symlink()
                or _is_ignored(entry, ignores)
            ):
                yield from _walk(entry, ignores)
        elif entry.suffix == ".py" and entry.is_file() and not _is_ignored(entry, ignores):
            yield entry


def _is_ignored(entry: Path, ignores: _Ignores) -> bool:
    absolute = Path(os.path.abspath(entry))
    for root, spec in reversed(ignores):
        relative = absolute.relative_to(root).as_posix() + "/" * entry.is_dir()
        if (verdict := spec.check_file(relative).include) is not None:
            return verdict
    return False


def _ignore_file(folder: Path) -> _Ignores:
    file = folder / ".gitignore"
    if not file.is_file():
        return ()
    lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    return ((Path(os.path.abspath(folder)), ignore_patterns(lines, file)),)


def _inherited_ignores(folder: Path) -> _Ignores:
    """Return the ignore files between the repository's root and the folder, unless they hide it."""
    folder = Path(os.path.abspath(folder))
    root = next((f for f in [folder, *folder.parents] if (f / ".git").exists()), folder)
    above = [parent for parent in reversed(folder.parents) if parent.is_relative_to(root)]
    ignores = tuple(pair for parent in above for pair in _ignore_file(parent))
    return () if _is_ignored(folder, ignores) else ignores


def ignore_patterns(lines: Sequence[str], origin: Path) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(lines)
    except ValueError as error:
        raise SetupError(f"{origin}: {error}") from error
