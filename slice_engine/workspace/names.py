"""Follow a module's names through imports, re-exports and star imports."""

import builtins
from dataclasses import replace
from typing import NamedTuple, Protocol

from slice_engine.flow.outline import STAR
from slice_engine.syntax.terms import Imported, Term
from slice_engine.workspace import known
from slice_engine.workspace.file import File
from slice_engine.workspace.meanings import Expression, Known, Meaning
from slice_engine.workspace.memo import Memo
from slice_engine.workspace.modules import Found, Layout


class Files(Protocol):
    memo: Memo
    layout: Layout

    def module_file(self, module: Found) -> File | None: ...


class Follow(Protocol):
    def __call__(self, file: File, term: Term | None) -> Meaning | None: ...


class _Exports(NamedTuple):
    owners: dict[str, list[File]]
    """For each name that a star import takes, the files that bind it."""
    is_open: bool = False
    """Whether it may take any other name too."""
    broken: tuple[File, ...] = ()
    """The files on the way that may bind more than we could read."""


_ANYTHING = _Exports({}, is_open=True)


class Names:
    def __init__(self, files: Files, follow: Follow) -> None:
        self._files = files
        self._follow = follow

    def imported(self, file: File, term: Imported) -> Meaning | None:
        module = self._files.layout.imported(file.path, term.module)
        return self.attribute(module, term.name) if term.name else module

    def attribute(self, module: Found, name: str) -> Meaning | None:
        if (dotted := f"{module.name}.{name}") in known.NAMES:
            return Known(dotted)
        submodule = self._files.layout.submodule(module, name)
        file = self._files.module_file(module)
        if file and self._is_bound(
            file, name, is_submodule=bool(submodule.file or submodule.folders)
        ):
            return self.of_module(file, name)
        return submodule

    def of_global(self, file: File, name: str) -> Meaning | None:
        if name in file.summary.bindings:
            return self.of_module(file, name)
        if hasattr(builtins, name):
            is_replaced = any(name in it.owners for it in self._starred(file, name))
            return None if is_replaced else Known(f"builtins.{name}")
        return self.of_module(file, name)

    def of_module(self, file: File, name: str) -> Meaning | None:
        return self._files.memo.get((file, name), lambda: self._look_up(file, name))

    def _is_bound(self, file: File, name: str, is_submodule: bool) -> bool:
        """Whether a package's name is something other than its submodule of that name."""
        if not is_submodule:
            return name in file.summary.bindings or bool(file.summary.stars)
        if name not in file.summary.bindings:
            starred = self._starred(file, name)
            return any(
                self._differs(it, name) for star in starred for it in star.owners.get(name, ())
            )
        return self._differs(file, name)

    def _differs(self, file: File, name: str) -> bool:
        """`from . import name` is the way to the submodule, and would lead round in a circle."""
        term = file.summary.bindings[name]
        if not (isinstance(term, Imported) and term.name == name):
            return True
        package = self._files.layout.imported(file.path, term.module)
        submodule = self._files.layout.submodule(package, name)
        return package.file != file.path or not (submodule.file or submodule.folders)

    def _look_up(self, file: File, name: str) -> Meaning | None:
        summary = file.summary
        meanings: list[Meaning | None] = []
        if name in summary.bindings:
            meanings.append(self._follow(file, summary.bindings[name]))
        for star in summary.stars[summary.stars_before.get(name, 0) :]:
            exports = self._exports_of(file, star, name)
            owners = [it for it in exports.owners.get(name, ()) if it is not file]
            meanings += (self.of_module(owner, name) for owner in owners)
            if exports.is_open and meanings and not owners:
                return None
        meaning = meanings[0] if len(set(meanings)) == 1 else None
        if isinstance(meaning, Expression):
            return None if STAR in summary.rebound else replace(meaning, via=meaning.via | {name})
        return meaning

    def _starred(self, file: File, name: str) -> list[_Exports]:
        return [self._exports_of(file, star, name) for star in file.summary.stars]

    def _exports_of(self, importer: File, star: Imported, name: str) -> _Exports:
        """A star import may gather a whole package, so the answer rests on the one name alone."""
        memo = self._files.memo
        module = self._files.layout.imported(importer.path, star.module)
        if file := self._files.module_file(module):
            with memo.resting_on(name):
                exports: _Exports = memo.get(("exports", file), lambda: self._gather(file))
            for broken in exports.broken:
                memo.note(broken, broken)
            return exports
        return _Exports({}) if module.is_namespace else _ANYTHING

    def _gather(self, root: File) -> _Exports:
        """Walk the star imports without recursion, since they may form a circle."""
        owners: dict[str, list[File]] = {}
        is_open, seen = False, {root}
        pending: list[tuple[File, tuple[File, ...]]] = [(root, ())]
        for file, path in pending:
            path = (*path, file)
            filters = [it.summary for it in path]
            for name in file.summary.bindings:
                is_hidden = any(name in it.bindings for it in filters[:-1])
                if not is_hidden and all(it.exports(name) for it in filters):
                    owners.setdefault(name, []).append(file)
            for star in file.summary.stars:
                module = self._files.layout.imported(file.path, star.module)
                if not (inner := self._files.module_file(module)):
                    is_open |= not (module.is_namespace or any(it.listed for it in filters))
                elif inner not in seen:
                    seen.add(inner)
                    pending.append((inner, path))
        return _Exports(owners, is_open, tuple(f for f in seen if f.syntax_errors or f.problem))
