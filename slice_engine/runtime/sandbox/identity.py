"""Name a module as an import would, so that its relative imports work."""

from pathlib import Path
from typing import NamedTuple

from slice_engine.base.settings import find_project_file


class Identity(NamedTuple):
    name: str
    package: str
    file: str
    paths: list[str]
    """The folders to import from."""


def identify(path: Path | None) -> Identity:
    if path is None:
        return Identity("untitled", "", "<untitled>", [])
    path = path.absolute()
    project = (find_project_file(path) or path).parent
    root = path.parent
    packages: list[str] = []
    while (root / "__init__.py").is_file() and root != root.parent:
        packages.insert(0, root.name)
        root = root.parent
    name = ".".join(packages if path.stem == "__init__" else [*packages, path.stem])
    paths = dict.fromkeys(str(p) for p in (root, project / "src", project) if p.is_dir())
    return Identity(name, ".".join(packages), str(path), list(paths))
