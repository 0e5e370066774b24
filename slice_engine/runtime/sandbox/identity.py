"""Name a module as an import would, so that its relative imports work."""

import os
from pathlib import Path
from typing import NamedTuple

from slice_engine.base.errors import SliceError
from slice_engine.base.settings import find_project_file
from slice_engine.syntax.files import SourceFile
from slice_engine.syntax.module import Module


class Identity(NamedTuple):
    """How a file is imported."""

    name: str
    package: str
    file: str
    paths: list[str]
    """The folders to import from."""


def identify(path: Path | None) -> Identity:
    if path is None:
        return Identity("untitled", "", "<untitled>", [])
    path = Path(os.path.abspath(path))
    root = path.parent
    packages: list[str] = []
    while (root / "__init__.py").is_file() and root != root.parent:
        packages.insert(0, root.name)
        root = root.parent
    project_file = find_project_file(path)
    project = project_file.parent if project_file else root
    name = ".".join(packages if path.stem == "__init__" else [*packages, path.stem])
    paths = dict.fromkeys(str(p) for p in (root, project / "src", project) if p.is_dir())
    return Identity(name, ".".join(packages), str(path), list(paths))


def may_be_imported(module: Module) -> bool:
    """Whether it is a .py file, other than those that are always run as scripts."""
    path = module.path
    return bool(path and path.suffix == ".py" and path.name not in ("__main__.py", "setup.py"))


def is_saved(module: Module) -> bool:
    try:
        return module.path is not None and SourceFile.read(module.path).text == module.text
    except SliceError:
        return False
