"""The owner of every file that is analysed. Each front end makes one, and asks it."""

import functools
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path

from slice_engine.base.limits import MOST_PROJECT_FILES
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.workspace.cache import Cache
from slice_engine.workspace.disk_reads import DiskReads, Read
from slice_engine.workspace.file import ANY_SEARCH, File, Part, Routine
from slice_engine.workspace.memo import Memo
from slice_engine.workspace.modules import FolderLayout, ModuleSource
from slice_engine.workspace.project import Project
from slice_engine.workspace.requirements import required_modules
from slice_engine.workspace.searches import Search, SearchKind
from slice_engine.workspace.time_budget import TimeBudget
from slice_engine.workspace.walk import python_files

NOWHERE = Path(os.path.abspath(os.devnull))
"""The folder of texts that have no file."""
_MOST_NAMES = 200


class Workspace:
    def __init__(
        self,
        folders: Iterable[Path] = (),
        python: str | None = None,
        cache: Cache | None = None,
        overlay: Mapping[Path, str | None] | None = None,
    ) -> None:
        """`folders` are those that the user has named or opened, and `python` is their setting.

        `overlay` gives files another text than the disk's, or with None, hides them.
        """
        self.cache, self._overlay = cache, overlay or {}
        self.memo, self.budget = Memo(), TimeBudget()
        self.reads: DiskReads = {}
        self._files: dict[Path, File] = {}
        self._open: dict[File, None] = {}
        self.configure(folders, python)
        for path, text in self._overlay.items():
            self.file(path).saved = text or ""

    def __reduce__(self) -> tuple[object, ...]:
        """A process that is not forked starts afresh."""
        return Workspace, (self.folders, self.python, self.cache, self._overlay)

    def configure(self, folders: Iterable[Path], python: str | None) -> None:
        self.folders, self.python = [folder.resolve() for folder in folders], python
        self.rescan()

    def file(self, path: Path | None) -> File:
        if path not in self._files:
            given = path or NOWHERE / "untitled.py"
            real = self._real_folder(given.absolute().parent) / given.name
            file = self._files.setdefault(real, File(real, self.memo, self.budget, self.reads))
            if not given.is_absolute():
                return file
            self._files[path := given] = file
        return self._files[path]

    def module_file(self, module: ModuleSource) -> File | None:
        return self.file(module.file) if module.file else None

    def open(self, module: Module, path: Path | None = None) -> File:
        """Use a module's text in place of its file's, until `close`."""
        file = self.file(path or module.path)
        if file.module is not module:
            file.open(module)
        if file not in self._open:
            self._open[file] = None
            if file.path.parent != NOWHERE and not file.path.exists():
                self.rescan()
        return file

    def close(self, file: File) -> None:
        self._open.pop(file, None)
        self._reread(file)
        if not os.path.exists(file.path):
            self.rescan()

    def routine(self, module: Module, function: Function) -> Routine:
        """Open a module, and return one of its functions."""
        return self.open(module).routine_of(function)

    def refresh(self) -> bool:
        """Catch up with the disk, and say whether anything that was read has changed."""
        stale = [file for file in {*self._files.values()} if file.is_stale]
        for file in stale:
            self._reread(file)
        if is_rearranged := self.layout.is_stale:
            self.rescan()
        return bool(stale) or is_rearranged

    def rescan(self) -> None:
        """Look afresh at which files there are."""
        self._real_folder = functools.cache(lambda folder: Path(os.path.realpath(folder)))
        exists = {path: text is not None for path, text in self._overlay.items()}
        exists |= {file.path: True for file in self._open}
        self.layout = FolderLayout(self.folders, self.python, exists, self.reads)
        self._projects: dict[Path, Project] = {}
        self.memo.clear()

    def is_library(self, file: File) -> bool:
        """Whether a file is installed, and not among those that the user works on."""

        def is_installed() -> bool:
            folder = file.path.parent
            return not self.layout.opened(folder) and self.layout.environments.of(folder).holds(
                file.path
            )

        return file not in self._open and self.memo.get(("is library", file), is_installed)

    def is_foreign(self, file: File, origin: str) -> bool:
        """Whether a file's import of a dotted name leads out of its project and its own package."""
        package = origin.partition(".")[0]
        if not package or package in file.path.parts:
            return False
        found = self.layout.imported(file.path, package)
        source = self.module_file(found)
        return self.is_library(source) if source else not found.is_namespace

    def missing_imports(self, file: File) -> list[str]:
        """Return the packages that a file needs, and that were not found."""
        missing = {self.layout.missing(file.path, name) for name in required_modules(file.whole)}
        return sorted(filter(None, missing))

    def may_change(self, name: str, near: File) -> bool:
        """Whether any code of a file's project assigns, patches or mutates something of that name."""
        search, near = Search(SearchKind.CHANGES, name), self.representative(near)
        return self.memo.get((search, near), lambda: any(self.search(search, near)))

    def mentioning(self, name: str, near: File) -> Iterator[Part]:
        return self.search(Search(SearchKind.MENTIONS, name), near)

    def names_for(self, name: str, near: File) -> list[str]:
        """Return a name with the aliases and the subclasses that it has in a file's project."""

        def find() -> list[str]:
            names = [name]
            for known in names:  # The list grows during the loop.
                for part in self.search(Search(SearchKind.RENAMES, known), near):
                    names += sorted(part.aliases[known].difference(names))
                del names[_MOST_NAMES:]
            return names

        near = self.representative(near)
        return self.memo.get(("names for", name, near), find)

    def representative(self, file: File) -> File:
        """Return the same file for all that search the same project, so that they share answers."""
        if self.is_library(file):
            return file
        project = self.project_of(file.path.parent)
        return project.first if file in project.files and project.first else file

    def search(self, search: Search, near: File) -> Iterator[Part]:
        """Yield the parts of a file's project that match, those of that file first."""
        self.memo.note(ANY_SEARCH)
        self.memo.use(search)
        yield from near.matching(search)
        if self.is_library(near):
            return
        folder = near.path.parent
        project = self.project_of(folder)
        unsaved = (
            file
            for file in self._open
            if file.path.parent in project.folders or file.path.parent == folder
        )
        others = {*project.mentioning(search.name), *(unsaved if folder != NOWHERE else ())}
        for file in sorted(others - {near}, key=lambda file: str(file.path)):
            yield from file.matching(search)

    def project_of(self, folder: Path) -> Project:
        if folder not in self._projects:
            self._projects[folder] = self._project_around(folder)
            self.reads[Read.PROJECT, str(folder)] = ""  # `ResultCache` fills in its files.
        return self._projects[folder]

    def _project_around(self, folder: Path) -> Project:
        """With no project in sight, the outermost package and the scripts beside it are one."""
        tops = [
            path for path in (self.layout.project_of(folder), self.layout.opened(folder)) if path
        ]
        above = self.layout.import_root(folder)
        tops += [above / folder.relative_to(above).parts[0]] if above != folder else []
        top = min(tops, default=folder)
        if top != folder:
            return self.project_of(top)
        is_loose = above != folder and not self.layout.environments.of(folder).holds(folder)
        paths = [*islice(python_files(top), MOST_PROJECT_FILES)] if tops else []
        paths += (path for path in self._overlay if path.is_relative_to(top) and not path.exists())
        paths += python_files(above, is_deep=False) if is_loose or not tops else ()
        project = Project(map(self.file, paths))
        self.layout.watch({top, *project.folders})
        return project

    def _reread(self, file: File) -> None:
        file.close()
        for project in self._projects.values():
            project.reread(file)
