"""Find the file behind an import, as Python would, or else nothing."""

import contextlib
import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from slice_engine.workspace.disk_reads import DiskReads, Read, Stamp, stamp_of
from slice_engine.workspace.environment import PACKAGE_FOLDERS, Redirects
from slice_engine.workspace.environment_cache import EnvironmentCache, is_setting
from slice_engine.workspace.walk import SUFFIXES

_PROJECT_MARKS = frozenset({"pyproject.toml", "setup.py", "setup.cfg", ".git"})
_SOURCE_FOLDERS = ("src", "lib", "python")
_COMPILED = (".so", ".pyd", ".pyc")
_ALWAYS_THERE = sys.stdlib_module_names | {"__main__", "_typeshed"}


class ModuleSource(NamedTuple):
    """A module or a package."""

    name: str
    """As it was imported, so empty after a relative import."""
    file: Path | None
    """None for a namespace package, and for what is compiled or missing."""
    folders: tuple[Path, ...] = ()
    redirects: Redirects = ()
    """The modules below it that an editable install keeps elsewhere."""
    is_missing: bool = False

    @property
    def is_namespace(self) -> bool:
        return self.file is None and bool(self.folders)


class FolderLayout:
    """The folders as they stand. The workspace makes a new one when a file comes or goes."""

    def __init__(
        self,
        folders: Sequence[Path],
        python: str | None,
        exists: Mapping[Path, bool],
        reads: DiskReads,
    ) -> None:
        """`folders` are those that the user has named or opened. `exists` overrules the disk."""
        self._folders = folders
        self._reads = reads
        self._overruled: dict[Path, dict[str, bool]] = defaultdict(dict)
        for file, is_there in exists.items():
            for path in (file, *file.parents[:-1]) if is_there else [file]:
                self._overruled[path.parent][path.name] = is_there
        self._listings: dict[Path, set[str]] = {}
        self._stamps: dict[Path, Stamp] = {}
        self._imports: dict[tuple[Path, str], ModuleSource] = {}
        self._projects: dict[Path, Path | None] = {}
        self.environments = EnvironmentCache(folders, python, self._listing, reads)

    @property
    def is_stale(self) -> bool:
        """Whether a module has come or gone in a folder that was looked into, or an environment."""
        touched = (path for path, stamp in self._stamps.items() if stamp_of(path) != stamp)
        is_rearranged = any(self._list(folder) != self._listings[folder] for folder in touched)
        return is_rearranged or self.environments.is_stale

    def watch(self, folders: Iterable[Path]) -> None:
        for folder in folders:
            self._listing(folder)

    def imported(self, importer: Path, module: str) -> ModuleSource:
        """Return what a file gets for a dotted name, which may have leading dots."""
        key = importer.parent, module
        if key not in self._imports:
            self._imports[key] = self._find(*key)
        return self._imports[key]

    def submodule(self, package: ModuleSource, name: str) -> ModuleSource:
        dotted = package.name and f"{package.name}.{name}"
        return self._search(package.folders, name, dotted, package.redirects)

    def missing(self, importer: Path, module: str) -> str | None:
        """Return the name of the package that an absolute import needs, if it is not there."""
        top, *names = module.split(".")
        if top in _ALWAYS_THERE:
            return None
        found = self.imported(importer, top)
        while names and found.is_namespace:  # Several installs may share one, such as `google`.
            found = self.submodule(found, names.pop(0))
        return found.name if found.is_missing else None

    def project_of(self, folder: Path) -> Path | None:
        """Return the nearest folder that holds a project, short of the installed packages."""
        if folder not in self._projects:
            is_top = folder.name in PACKAGE_FOLDERS or folder == folder.parent
            is_marked = any(self.has(folder, mark) for mark in sorted(_PROJECT_MARKS))
            is_project = is_marked and (not self._is_package(folder) or self.has(folder, ".git"))
            self._projects[folder] = (
                None if is_top else folder if is_project else self.project_of(folder.parent)
            )
        return self._projects[folder]

    def opened(self, folder: Path) -> Path | None:
        """Return the widest folder around this one that the user has named."""
        around = (path for path in self._folders if folder.is_relative_to(path))
        return next(
            (path for path in sorted(around) if not _is_installed(folder.relative_to(path))), None
        )

    def import_root(self, folder: Path) -> Path:
        """Return the folder above the outermost package, which Python must have on its path."""
        while self._is_package(folder) and folder != folder.parent:
            folder = folder.parent
        return folder

    def has(self, folder: Path, name: str) -> bool:
        is_there = name in self._listing(folder)
        self._reads[Read.NAME, os.path.join(folder, name)] = "yes" * is_there
        return is_there

    def is_filled(self, folder: Path) -> bool:
        is_filled = bool(self._listing(folder))
        self._reads[Read.FOLDER, str(folder)] = "yes" * is_filled
        return is_filled

    def _find(self, folder: Path, module: str) -> ModuleSource:
        dots = len(module) - len(module.lstrip("."))
        head, _, name = module[dots:].rpartition(".")
        if head or (dots and name):
            return self.submodule(self.imported(folder / "_", "." * dots + head), name)
        if not dots:
            return self._top_level(folder, name)
        folder = folder.parents[dots - 2] if 1 < dots <= len(folder.parents) + 1 else folder
        return ModuleSource(
            "", folder / "__init__.py" if self._is_package(folder) else None, (folder,)
        )

    def _top_level(self, folder: Path, name: str) -> ModuleSource:
        own, environment = self.import_root(folder), self.environments.of(folder)
        if own != folder and folder.relative_to(own).parts[0] == name:
            return ModuleSource(name, own / name / "__init__.py", (own / name,))
        roots = self._roots(folder, own)
        # Under pytest too, a file's own folder comes first.
        if not (self.has(own, f"{name}.py") or _is_installed(own)):
            roots += self.environments.test_path(own)
        nearby = {
            module.file: module for root in roots if (module := self._among([root], name, name))
        }
        regular = [module for file, module in nearby.items() if file]
        if name in sys.stdlib_module_names:
            # Which of the two Python takes depends on how the program is started.
            is_shadowed = any(
                module.file and not environment.holds(module.file) for module in regular
            )
            found = None if is_shadowed else self._among([environment.library], name, name)
        elif regular:
            found = regular[0] if len(regular) == 1 else None
        else:
            found = self._search([*roots, *environment.packages], name, name, environment.redirects)
        return found or ModuleSource(name, None)

    def _roots(self, folder: Path, own: Path) -> list[Path]:
        """Return the folders that may be on the path of code in this one."""
        tops = [path for path in (self.project_of(folder), self.opened(folder)) if path]
        between = [path for path in own.parents if any(map(path.is_relative_to, tops))]
        sources = [top / name for top in tops for name in _SOURCE_FOLDERS if self.has(top, name)]
        # A folder of tests may have no `__init__.py`, and yet lie within the package that it tests.
        packages = [path for path in own.parents if self._is_package(path)]
        roots = dict.fromkeys([own, *between, *sources, *map(self.import_root, packages)])
        return [path for path in roots if not self._is_package(path)]

    def _search(
        self, folders: Iterable[Path], name: str, dotted: str, redirects: Redirects
    ) -> ModuleSource:
        """Look in the folders, and then where editable installs lead."""
        found = self._among(folders, name, dotted)
        below = tuple(pair for pair in redirects if pair[0].startswith(f"{dotted}."))
        place = dict(redirects).get(dotted)
        if place and (not found or found.is_namespace):
            if self._is_package(place):
                found = ModuleSource(dotted, place / "__init__.py", (place,))
            else:
                found = self._among([place.parent], place.name, dotted) or found
        if not found and below:  # The import hook makes up the namespace package.
            found = ModuleSource(dotted, None, (Path(os.devnull),))
        return (
            found._replace(redirects=below)
            if found
            else ModuleSource(dotted, None, is_missing=True)
        )

    def _among(self, folders: Iterable[Path], name: str, dotted: str) -> ModuleSource | None:
        portions = []
        for folder in folders:
            is_there = self.has(folder, name)
            if is_there and self._is_package(folder / name):
                return ModuleSource(dotted, folder / name / "__init__.py", (folder / name,))
            if self.has(folder, f"{name}.py"):
                return ModuleSource(dotted, folder / f"{name}.py")
            if self.has(folder, f"{name}.so"):
                return ModuleSource(dotted, None)
            if is_there and self.is_filled(folder / name):
                portions.append(folder / name)
        return ModuleSource(dotted, None, tuple(portions)) if portions else None

    def _is_package(self, folder: Path) -> bool:
        return self.has(folder, "__init__.py")

    def _listing(self, folder: Path) -> set[str]:
        if folder not in self._listings:
            self._stamps[folder] = stamp_of(folder)
            self._listings[folder] = self._list(folder)
        return self._listings[folder]

    def _list(self, folder: Path) -> set[str]:
        """Return the names that matter to an import. An editor's swap files do not.

        Every compiled module is listed as `NAME.so`.
        """
        overruled = self._overruled.get(folder, {})
        names = [name for name, is_there in overruled.items() if is_there]
        with contextlib.suppress(OSError, ValueError):
            names += (name for name in os.listdir(folder) if name not in overruled)
        compiled = {f"{name.partition('.')[0]}.so" for name in names if name.endswith(_COMPILED)}
        return compiled | {
            name
            for name in names
            if name.endswith((*SUFFIXES, ".pyi"))
            or is_setting(name)
            or (name.isidentifier() and name != "__pycache__")
        }


def _is_installed(path: Path) -> bool:
    return not PACKAGE_FOLDERS.isdisjoint(path.parts)
