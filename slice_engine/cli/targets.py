"""Expand the TARGET arguments into files, each with its functions and settings."""

import argparse
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from slice_engine.actions.jobs import parse_whole
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.settings import Settings, find_project_file, load_settings
from slice_engine.checks.selection import for_file
from slice_engine.cli.console import Console
from slice_engine.runtime.sandbox.interpreter import find_interpreter
from slice_engine.syntax.files import SourceFile
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.workspace.cache import Cache
from slice_engine.workspace.walk import ignore_patterns, python_files
from slice_engine.workspace.workspace import Workspace

STDIN = "-"


@dataclass(frozen=True)
class Target:
    path: Path
    names: tuple[str, ...]
    """The functions named. If there are none, all that suit the command are meant."""
    settings: Settings

    def module(self) -> Module:
        return parse_whole(SourceFile.read(self.path).text, self.path)

    def named_in(self, module: Module) -> list[Function]:
        try:
            return [module.find(name) for name in self.names]
        except SliceError as error:
            raise SetupError(f"{self.path}: {error}") from error


def settings_for(path: Path | None, options: argparse.Namespace, console: Console) -> Settings:
    chosen = {
        name: value for name, value in vars(options).items() if name in Settings.__annotations__
    }
    if chosen.get("select"):  # As in ruff, it replaces all that the project has chosen.
        chosen["ignore"] = []
    return replace(load_settings(path, chosen, console.warn), trusts_code=not options.for_agent)


def workspace_for(options: argparse.Namespace) -> Workspace:
    if options.python:
        find_interpreter(options.python, None)  # A wrong one is an error before any work.
    folders = [Path(target) for target in options.targets if os.path.isdir(target)]
    return Workspace(folders, options.python, None if options.no_cache else Cache())


def expand(options: argparse.Namespace, console: Console) -> list[Target]:
    settings_in = cache(lambda folder: settings_for(folder, options, console))
    excluded_in = cache(lambda folder: _exclusions(folder, settings_in(folder)))
    found: dict[Path, Target] = {}
    for file, name, was_named in _files(options, console):
        # pre-commit names every file, so for `check` a project's excludes hold for named files too.
        may_exclude = not name and (options.command == "check" or not was_named)
        if may_exclude and excluded_in(file.parent)(file):
            continue
        earlier = found.get(real := file.resolve())
        is_whole = not name or (earlier and not earlier.names)
        names = [] if is_whole else [*earlier.names, name] if earlier else [name]
        settings = for_file(settings_in(file.parent), file)
        found[real] = Target(file, tuple(dict.fromkeys(names)), settings)
    return list(found.values())


def _files(options: argparse.Namespace, console: Console) -> Iterator[tuple[Path, str, bool]]:
    """Yield each file, the name after its `::`, and whether an argument names the file itself."""
    if options.command == "check" and (STDIN in options.targets or options.stdin_filename):
        if options.targets != [STDIN]:
            raise SetupError("to check standard input, give - as the only target")
        yield Path(options.stdin_filename or STDIN), "", True
        return
    for argument in options.targets:
        text, separator, name = (
            (argument, "", "") if os.path.exists(argument) else argument.partition("::")
        )
        path = Path(text)
        if options.for_agent and _leads_out(path):
            raise SetupError(f"{text!r} is outside {Path.cwd()}, the folder that is served")
        if not os.path.exists(path):
            raise SetupError(f"{text}: there is no such file or folder")
        if separator and (path.is_dir() or not name):
            raise SetupError(f"{argument}: a function or class is named as FILE::Qualified.name")
        for file in python_files(path, console.warn) if path.is_dir() else [path]:
            if not (options.for_agent and _leads_out(file)):
                yield file, name, file == path


def _leads_out(path: Path) -> bool:
    return not Path(os.path.realpath(path)).is_relative_to(Path.cwd())


def _exclusions(folder: Path, settings: Settings) -> Callable[[Path], bool]:
    project_file = find_project_file(folder)
    if not (project_file and settings.exclude):
        return lambda file: False
    spec = ignore_patterns(settings.exclude, project_file)
    return lambda file: spec.match_file(os.path.relpath(file, project_file.parent))
