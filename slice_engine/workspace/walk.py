"""List a folder's Python files, honouring .gitignore and leaving environments out."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from slice_engine.base.errors import SetupError
from slice_engine.workspace.environment import PACKAGE_FOLDERS

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

SUFFIXES = (".py", ".ipynb")

_NEVER_SOURCE = frozenset({"__pycache__", "node_modules", *PACKAGE_FOLDERS})
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})
_Ignores = tuple[tuple[str, "GitIgnoreSpec"], ...]
Warn = Callable[[str], None]


def python_files(
    folder: Path, warn: Warn = lambda _: None, *, is_deep: bool = True
) -> Iterator[Path]:
    """`warn` hears of what cannot be read, which costs only itself."""
    absolute = os.path.abspath(folder)

    def walk(shown: Path, place: str, ignores: _Ignores) -> Iterator[Path]:
        try:
            entries = sorted(os.scandir(place), key=lambda entry: entry.name)
        except OSError as error:
            warn(f"{shown}: cannot read the folder ({error.strerror}), so it is left out")
            return
        names = {entry.name for entry in entries}
        if place != absolute and not names.isdisjoint(_ENVIRONMENT_MARKS):
            return
        ignores += _ignore_file(place, warn) if ".gitignore" in names else ()
        for entry in entries:
            if entry.name.endswith(SUFFIXES) and os.path.isfile(entry):
                yield from () if _is_ignored(entry.path, ignores) else [shown / entry.name]
            elif is_deep and _may_hold_source(entry) and not _is_ignored(f"{entry.path}/", ignores):
                yield from walk(shown / entry.name, entry.path, ignores)

    return walk(folder, absolute, _inherited_ignores(Path(absolute), warn))


def from_here(path: Path) -> Path:
    """Spell a path from the current folder, if it lies within that."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def repository_root(folder: Path) -> Path | None:
    return next((top for top in [folder, *folder.parents] if os.path.exists(top / ".git")), None)


def repository_path(file: Path) -> str | None:
    """Spell a file as a code host does: from the root of the repository that we are run in.

    Failing that, it is from the file's own repository, or else from the current folder.
    """
    real, here = Path(os.path.realpath(file.parent), file.name), Path.cwd()
    roots = filter(None, [repository_root(here), repository_root(real.parent), here])
    return next(
        (real.relative_to(top).as_posix() for top in roots if real.is_relative_to(top)), None
    )


def ignore_patterns(lines: Sequence[str], origin: Path) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(lines)
    except ValueError as error:
        raise SetupError(f"{origin}: {error}") from error


def _may_hold_source(entry: os.DirEntry[str]) -> bool:
    is_foreign = entry.name.startswith(".") or entry.name in _NEVER_SOURCE
    return not is_foreign and not entry.is_symlink() and os.path.isdir(entry)


def _is_ignored(path: str, ignores: _Ignores) -> bool:
    for root, spec in reversed(ignores):
        relative = path[len(root) :].replace(os.sep, "/").lstrip("/")
        if (verdict := spec.check_file(relative).include) is not None:
            return verdict
    return False


def _ignore_file(folder: str, warn: Warn) -> _Ignores:
    file = Path(folder, ".gitignore")
    try:
        lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    except OSError as error:
        if os.path.isfile(file):
            warn(f"{file}: cannot read the file ({error.strerror}), so it is not honoured")
        return ()
    return ((folder, ignore_patterns(list(filter(_is_pattern, lines)), file)),)


def _is_pattern(line: str) -> bool:
    """git skips a line that is not a valid pattern."""
    from pathspec import GitIgnoreSpec

    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def _inherited_ignores(folder: Path, warn: Warn) -> _Ignores:
    """Return the ignore files between the repository's root and the folder, unless they hide it."""
    root = repository_root(folder) or folder
    above = [parent for parent in reversed(folder.parents) if parent.is_relative_to(root)]
    ignores = tuple(pair for parent in above for pair in _ignore_file(str(parent), warn))
    return () if _is_ignored(f"{folder}/", ignores) else ignores
