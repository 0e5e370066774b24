"""The owner of every file that is analysed. Each front end makes one, and asks it."""

import os
import sys
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from slice_engine.base.cores import over_cores
from slice_engine.base.limits import MOST_PROJECT_FILES
from slice_engine.base.progress import Count, uncounted
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.syntax.terms import Term
from slice_engine.workspace.cache import Cache
from slice_engine.workspace.file import ANY_SUMMARY, File
from slice_engine.workspace.modules import Found, Layout
from slice_engine.workspace.parts import Routine
from slice_engine.workspace.project import Project
from slice_engine.workspace.resolver import Resolver
from slice_engine.workspace.sights import Look
from slice_engine.workspace.store import Store, decode_record
from slice_engine.workspace.values import Evaluation
from slice_engine.workspace.walk import python_files

NOWHERE = Path(os.path.abspath(os.devnull))
"""The folder of texts that have no file."""


class Workspace:
    def __init__(
        self, folders: Iterable[Path] = (), python: str | None = None, cache: Cache | None = None
    ) -> None:
        """`folders` are those that the user has named or opened, and `python` is their setting."""
        self.cache = cache
        self._store = Store(cache)
        self.memo = self._store.memo
        self.pace = self._store.pace
        self.sights = self._store.sights
        self.resolver = Resolver(self)
        self._files: dict[Path, File] = {}
        self._open: dict[File, None] = {}
        self.configure(folders, python)

    def __reduce__(self) -> tuple[object, ...]:
        """A process that is not forked starts afresh, from the same cache."""
        return Workspace, (self.folders, self.python, self.cache)

    def configure(self, folders: Iterable[Path], python: str | None) -> None:
        self.folders, self.python = [folder.resolve() for folder in folders], python
        self.survey()

    def file(self, path: Path | None) -> File:
        if path not in self._files:
            given = path or NOWHERE / "untitled.py"
            real = Path(os.path.realpath(given.parent), given.name)
            file = self._files.setdefault(real, File(real, self._store))
            if not given.is_absolute():
                return file
            self._files[path := given] = file
        return self._files[path]

    def module_file(self, module: Found) -> File | None:
        return self.file(module.file) if module.file else None

    def open(self, module: Module, path: Path | None = None) -> File:
        """Let a text stand for its file, until `close`."""
        file = self.file(path or module.path)
        if file.module is not module:
            file.open(module)
        if file not in self._open:
            self._open[file] = None
            if file.path.parent != NOWHERE and not file.path.exists():
                self.survey()
        return file

    def close(self, file: File) -> None:
        self._open.pop(file, None)
        self._reread(file)
        if not os.path.exists(file.path):
            self.survey()

    def routine(self, module: Module, function: Function) -> Routine:
        """Open a module, and return one of its functions."""
        return self.open(module).routine_of(function)

    def refresh(self) -> bool:
        """Catch up with the disk, and say whether anything that was read has changed."""
        stale = [file for file in {*self._files.values()} if file.is_stale]
        for file in stale:
            self._reread(file)
        if is_rearranged := self.layout.is_stale:
            self.survey()
        return bool(stale) or is_rearranged

    def survey(self) -> None:
        """Look afresh at which files there are."""
        self.layout = Layout(self.folders, self.python, (it.path for it in self._open), self.sights)
        self._projects: dict[Path, Project] = {}
        self.memo.clear()

    def value(self, file: File, term: Term | None) -> object:
        """Return a constant's value, or UNKNOWN if any code of the project may have changed it."""
        evaluation = Evaluation(self.resolver)
        value = evaluation.value(file, term)
        return UNKNOWN if value is UNKNOWN or self.may_set(evaluation.via) else value

    def may_set(self, names: Iterable[tuple[File, str]]) -> bool:
        """Whether any code of a file's project assigns, patches or mutates something of that name."""
        for file, name in names:
            with self.memo.resting_on(name):
                if any(it.summary.stores(name) for it in self.mentioning(name, file)):
                    return True
        return False

    def index(
        self, paths: Sequence[Path], on_every_core: bool = True, count: Count = uncounted
    ) -> None:
        """Read many files at once, on every core, where the cache does not have them."""
        missing = []
        for file in map(self.file, paths):
            if file.is_whole:
                continue
            if whole := self._store.whole(file.text):
                file.load(whole)
            else:
                missing.append(file)
        missing.sort(key=lambda file: -len(file.text))
        if missing and self.cache:
            self.cache.make_room()
        spread = over_cores if on_every_core else map
        records = spread(self._store.indexer, [file.text for file in missing])
        for done, (file, data) in enumerate(zip(missing, records, strict=True), 1):
            file.load(data)
            count("Reading", done, len(missing))

    def is_library(self, file: File) -> bool:
        """Whether a file is installed, and not among those that the user works on."""

        def is_installed() -> bool:
            folder = file.path.parent
            return not self.layout.opened(folder) and self.layout.environments.of(folder).holds(
                file.path
            )

        return file not in self._open and self.memo.get(("is library", file), is_installed)

    def has_gaps(self, file: File) -> bool:
        """Whether a saved file cannot be read or parsed, or needs a module that was not found."""

        def look() -> bool:
            record = decode_record(self._store.whole(file.text) or self._store.indexer(file.text))
            missing = (self.layout.missing(file.path, name) for name in record.required)
            return bool(file.problem or record.syntax_errors or any(missing))

        return self.memo.get(("has gaps", file), look)

    def package_of(self, file: File, term: Term | None) -> str:
        """Return the package that a term is imported from, unless it is the file's own."""
        package = self.resolver.dotted(file, term).partition(".")[0]
        return "" if package in file.path.parts else package

    def is_from_a_library(self, file: File, term: Term | None) -> bool:
        """Whether a term is imported from another package that is installed. No file is read."""
        package = self.package_of(file, term)
        if not package or package in sys.stdlib_module_names:
            return bool(package)
        found = self.module_file(self.layout.imported(file.path, package))
        return bool(found and self.is_library(found))

    def mentioning(self, name: str, near: File) -> list[File]:
        """Return the files of a file's project that may mention a name, that file first."""
        self.memo.note(ANY_SUMMARY, name)
        if self.is_library(near):
            return [near]
        project = self.project_of(near.path.parent)
        unsaved = (
            it for it in self._open if it in project.files or it.path.parent == near.path.parent
        )
        others = {*project.mentioning(name), *(it for it in unsaved if it.path.parent != NOWHERE)}
        return [near, *sorted(others - {near}, key=lambda file: str(file.path))]

    def project_of(self, folder: Path) -> Project:
        if folder not in self._projects:
            self._projects[folder] = project = self._project_around(folder)
            self.sights[Look.PROJECT, str(folder)] = project.digest
        return self._projects[folder]

    def _project_around(self, folder: Path) -> Project:
        """With no project in sight, the outermost package and the scripts beside it are one."""
        tops = [it for it in (self.layout.project_of(folder), self.layout.opened(folder)) if it]
        above = self.layout.import_root(folder)
        tops += [above / folder.relative_to(above).parts[0]] if above != folder else []
        top = min(tops, default=folder)
        if top != folder:
            return self.project_of(top)
        is_loose = above != folder and not self.layout.environments.of(folder).holds(folder)
        paths = [*islice(python_files(top), MOST_PROJECT_FILES)] if tops else []
        paths += python_files(above, is_deep=False) if is_loose or not tops else ()
        self.layout.watch({top, *(path.parent for path in paths)})
        return Project(map(self.file, paths))

    def _reread(self, file: File) -> None:
        file.close()
        for project in self._projects.values():
            project.reread(file)
