"""Where an interpreter would look for modules, told from its files. It is never run."""

import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from slice_engine.runtime.sandbox.interpreter import paths_in, virtual_environment
from slice_engine.syntax.nodes import STRING, literal_value, parse_expression

PACKAGE_FOLDERS = frozenset({"site-packages", "dist-packages"})

_OUR_LIBRARY = Path(sysconfig.get_path("stdlib"))
_LIBRARIES = ("lib/python3*", "lib64/python3*", "lib/pypy3*", "Lib")
_SYSTEM_PACKAGES = (
    "local/lib/{}/dist-packages", "lib/python3/dist-packages",  # Debian
    "local/lib64/{}/site-packages", "local/lib/{}/site-packages",  # Fedora
    "lib64/{}/site-packages", "lib/{}/site-packages",
)  # fmt: skip
_SITE_FOLDER = re.compile(rf"addsitedir\((?:[^;]*?fsdecode\()?([rb]?(?:{STRING}))\)")
_FINDER = re.compile(r"import (\w+)")
_MAPPING = re.compile(r"^MAPPING\b.*?= *(\{[^}]*\})|^F\.map_module(\(.*\))", re.MULTILINE)
"""How the import hooks of setuptools, and of the `editables` library, list their modules."""

Redirects = tuple[tuple[str, Path], ...]
"""Dotted names, each with its package's folder, or with its module's file less the suffix."""


class Environment(NamedTuple):
    library: Path
    """The standard library."""
    packages: tuple[Path, ...]
    redirects: Redirects
    """What editable installs provide through an import hook."""

    @classmethod
    def of(cls, *interpreters: Path) -> "Environment":
        """Join the interpreters' packages. The standard library is the first one's."""
        layouts = [_layout(interpreter) for interpreter in interpreters]
        entries = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        packages = dict.fromkeys(Path(os.path.abspath(entry)) for entry in entries)
        redirects: list[tuple[str, Path]] = []
        sites = [site for _, own in layouts for site in own]
        read = set()
        for site in sites:  # The list grows during the loop.
            if not os.path.isdir(site) or (real := os.path.realpath(site)) in read:
                continue
            read.add(real)
            packages[site] = None
            for line in (line for file in paths_in(site, "*.pth") for line in _lines(file)):
                if finder := _FINDER.match(line):
                    redirects += _redirects(site / f"{finder[1]}.py")
                    added = map(_literal, _SITE_FOLDER.findall(line))  # As by `uv run --with`.
                    sites += (Path(os.fsdecode(p)) for p in added if isinstance(p, str | bytes))
                elif line and not line.startswith("#") and os.path.isdir(site / line):
                    packages[site / line] = None
        return cls(layouts[0][0], tuple(packages), tuple(redirects))

    def provides(self, folder: Path) -> bool:
        """Whether the modules in a folder can be imported."""
        places = [self.library, *self.packages, *(place for _, place in self.redirects)]
        return any(map(folder.is_relative_to, places))

    def holds(self, path: Path) -> bool:
        """Whether a file is the standard library's, or an installed package's."""
        return path.is_relative_to(self.library) or not PACKAGE_FOLDERS.isdisjoint(path.parts)


def _layout(interpreter: Path) -> tuple[Path, list[Path]]:
    """Return the standard library, and the folders that `site` would add."""
    venv = virtual_environment(interpreter)
    pairs = (line.partition("=") for line in _lines(venv / "pyvenv.cfg")) if venv else ()
    settings = {key.strip(): value.strip() for key, _, value in pairs}
    real = Path(os.path.realpath(interpreter))
    homes = [real.parent, *([Path(settings["home"])] if settings.get("home") else [])]
    version = ".".join(settings.get("version", settings.get("version_info", "")).split(".")[:2])
    prefixes = [prefix for home in homes for prefix in (home.parent, home)]
    libraries = [folder for folder in _libraries(*prefixes) if os.path.isfile(folder / "os.py")]
    suited = [folder for folder in libraries if folder.name in (f"python{version}", real.name)]
    library = next(iter(suited or libraries), _OUR_LIBRARY)
    sites = [folder / "site-packages" for folder in _libraries(venv)] if venv else []
    if not venv or settings.get("include-system-site-packages", "").lower() == "true":
        sites += [] if os.environ.get("PYTHONNOUSERSITE") else _user_sites(library)
        sites += (library.parent.parent / form.format(library.name) for form in _SYSTEM_PACKAGES)
        sites.append(library / "site-packages")
    return library, sites


def _user_sites(library: Path) -> list[Path]:
    chosen = os.environ.get("PYTHONUSERBASE")
    if sys.platform == "win32":
        base = Path(chosen or os.path.expandvars(r"%APPDATA%\Python"))
        dlls = paths_in(library.parent, "python3?*.dll")  # Only their names tell the version.
        return [base / dll.stem / "site-packages" for dll in dlls]
    if any(part.endswith(".framework") for part in library.parts):
        version = library.name.removeprefix("python")
        base = Path(chosen or os.path.expanduser(f"~/Library/Python/{version}"))
        return [base / "lib/python/site-packages"]
    return [Path(chosen or os.path.expanduser("~/.local"), "lib", library.name, "site-packages")]


def _libraries(*prefixes: Path) -> list[Path]:
    patterns = ((prefix, pattern) for prefix in dict.fromkeys(prefixes) for pattern in _LIBRARIES)
    return [folder for prefix, pattern in patterns for folder in paths_in(prefix, pattern)]


def _redirects(finder: Path) -> Iterator[tuple[str, Path]]:
    for table, pair in _MAPPING.findall("\n".join(_lines(finder))):
        value = _literal(table or pair)
        for entry in value.items() if isinstance(value, dict) else [value]:
            match entry:
                case (str(name), str(place)):
                    yield name, Path(re.sub(r"([/\\]__init__)?\.py$", "", place))


def _literal(code: str) -> object:
    return literal_value(parse_expression(code))


def _lines(file: Path) -> list[str]:
    try:
        text = file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return []
    return [line.rstrip() for line in text.splitlines()]
