"""Expand the TARGET arguments into files, each with its functions and settings."""

import argparse
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

from pathspec import GitIgnoreSpec

from slice_engine.cli.console import Console
from slice_engine.errors import SetupError, SliceError
from slice_engine.jobs import parse_whole
from slice_engine.settings import Settings, find_project_file, load_settings
from slice_engine.source.files import SourceFile
from slice_engine.source.function import Function
from slice_engine.source.module import Module

_NEVER_SOURCE = frozenset({"__pycache__", "node_modules", "site-packages"})
_FEWEST_FOR_A_POOL = 24
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Target:
    path: Path
    names: tuple[str, ...]
    """The functions named. None stands for all that suit the command."""
    settings: Settings

    def open(self) -> tuple[SourceFile, Module]:
        file = SourceFile.read(self.path)
        return file, parse_whole(file.text, self.path)

    def named_in(self, module: Module) -> list[Function]:
        try:
            return [module.find(name) for name in self.names]
        except SliceError as error:
            raise SetupError(f"{self.path}: {error}") from error


def settings_for(path: Path, options: argparse.Namespace, console: Console) -> Settings:
    chosen = {
        name: value for name, value in vars(options).items() if name in Settings.__annotations__
    }
    return load_settings(path, chosen, console.warn)


def expand(options: argparse.Namespace, console: Console) -> list[Target]:
    settings_in = cache(lambda folder: settings_for(folder, options, console))
    excluded_in = cache(lambda folder: _exclusions(folder, settings_in(folder)))
    found: dict[Path, Target] = {}
    for argument in options.targets:
        text, separator, name = (
            (argument, "", "") if os.path.exists(argument) else argument.partition("::")
        )
        path = Path(text)
        if not path.exists():
            raise SetupError(f"{text}: there is no such file or folder")
        if separator and (path.is_dir() or not name):
            raise SetupError(f"{argument}: a function is named as FILE::Qualified.name")
        for file in _walk(path, _inherited_ignores(path)) if path.is_dir() else [path]:
            # pre-commit names every file, so a project's excludes hold for named files too.
            if (
                not name
                and excluded_in(file.parent)(file)
                and (path.is_dir() or options.command == "check")
            ):
                continue
            earlier = found.get(file.resolve())
            is_whole = not name or (earlier and not earlier.names)
            names = (
                ()
                if is_whole
                else tuple(dict.fromkeys([*(earlier.names if earlier else ()), name]))
            )
            found[file.resolve()] = Target(file, names, settings_in(file.parent))
    return list(found.values())


def over_cores(work: Callable[[Target], _Result], targets: Sequence[Target]) -> Iterator[_Result]:
    """Yield each target's result in order, using every core where that pays."""
    if len(targets) < _FEWEST_FOR_A_POOL:
        yield from map(work, targets)
        return
    from concurrent.futures import ProcessPoolExecutor

    pool = ProcessPoolExecutor()
    try:
        yield from pool.map(work, targets, chunksize=4)
    finally:
        pool.shutdown(cancel_futures=True)


_Ignores = tuple[tuple[Path, GitIgnoreSpec], ...]


def _walk(folder: Path, ignores: _Ignores) -> Iterator[Path]:
    ignores += _ignore_file(folder)
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise SetupError(f"{folder}: cannot list the folder: {error.strerror}") from error
    for entry in entries:
        if entry.is_dir():
            is_foreign = entry.name in _NEVER_SOURCE or (entry / "pyvenv.cfg").exists()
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
    return ((Path(os.path.abspath(folder)), _patterns(lines, file)),)


def _inherited_ignores(folder: Path) -> _Ignores:
    """Return the ignore files between the repository's root and the folder, unless they hide it."""
    folder = Path(os.path.abspath(folder))
    root = next((f for f in [folder, *folder.parents] if (f / ".git").exists()), folder)
    above = [parent for parent in reversed(folder.parents) if parent.is_relative_to(root)]
    ignores = tuple(pair for parent in above for pair in _ignore_file(parent))
    return () if _is_ignored(folder, ignores) else ignores


def _exclusions(folder: Path, settings: Settings) -> Callable[[Path], bool]:
    project_file = find_project_file(folder)
    if not (project_file and settings.exclude):
        return lambda file: False
    spec = _patterns(settings.exclude, project_file)
    return lambda file: spec.match_file(os.path.relpath(file, project_file.parent))


def _patterns(lines: Sequence[str], origin: Path) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(lines)
    except ValueError as error:
        raise SetupError(f"{origin}: {error}") from error
