"""Where an interpreter would look for modules, told from its files. It is never run."""

import os
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

PACKAGE_FOLDERS = frozenset({"site-packages", "dist-packages"})

_OUR_LIBRARY = Path(sysconfig.get_path("stdlib"))
_LIBRARIES = ("lib/python3*", "lib/pypy3*", "Lib")
_SYSTEM_PACKAGES = ("local/lib/python3*/dist-packages", "lib/python3/dist-packages")


class Environment(NamedTuple):
    library: Path
    """The standard library."""
    packages: tuple[Path, ...]

    @classmethod
    def of(cls, interpreter: Path) -> "Environment":
        venv = next((it for it in interpreter.parents[:2] if (it / "pyvenv.cfg").is_file()), None)
        pairs = (line.partition("=") for line in _lines(venv / "pyvenv.cfg")) if venv else ()
        settings = {key.strip(): value.strip() for key, _, value in pairs}
        real = interpreter.resolve()
        home = Path(settings.get("home") or real.parent)
        version = ".".join(settings.get("version", settings.get("version_info", "")).split(".")[:2])
        libraries = [it for it in _libraries(home.parent, home) if (it / "os.py").is_file()]
        suited = [it for it in libraries if it.name in (f"python{version}", real.name)]
        library = next(iter(suited or libraries), _OUR_LIBRARY)
        folders = [it / "site-packages" for it in _libraries(venv)] if venv else []
        if not venv or settings.get("include-system-site-packages") == "true":
            folders.append(library / "site-packages")
            folders += [it for pattern in _SYSTEM_PACKAGES for it in home.parent.glob(pattern)]
        present = [it for it in folders if it.is_dir()]
        return cls(library, (*present, *(it for folder in present for it in _editable(folder))))

    def holds(self, path: Path) -> bool:
        """Whether a file is the standard library's, or an installed package's."""
        return path.is_relative_to(self.library) or not PACKAGE_FOLDERS.isdisjoint(path.parts)


def _libraries(*prefixes: Path) -> list[Path]:
    return [
        it for prefix in prefixes for pattern in _LIBRARIES for it in sorted(prefix.glob(pattern))
    ]


def _editable(packages: Path) -> Iterator[Path]:
    """Yield the folders that `.pth` files add. Their lines of code are passed over."""
    for file in sorted(packages.glob("*.pth")):
        lines = (it.strip() for it in _lines(file) if not it.startswith(("#", "import")))
        yield from (packages / it for it in lines if it and os.path.isdir(packages / it))


def _lines(file: Path) -> list[str]:
    try:
        return file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    except OSError:
        return []
