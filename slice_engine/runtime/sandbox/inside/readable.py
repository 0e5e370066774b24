"""List what code from a model or an agent may read: the project, the interpreter and the system."""

from __future__ import annotations

import contextlib
import json
import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from .loading import entries_of

_SYSTEM = (
    "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/gnu/store", "/home/linuxbrew",
    "/System/Library", "/Library", "/sys/devices/system", "/sys/fs/cgroup", "/sys/kernel/mm",
    "/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/sys/vm", "/dev/null",
    "/dev/zero", "/dev/random", "/dev/urandom",
)  # fmt: skip
_PRIVATE = ("~", "~/.local/share", "~/.config", "/home", "/Users", "/tmp", "/var/tmp")


def readable_paths(project: list[str | None], temp: str) -> list[str]:
    """Return real paths. A folder stands for all that is below it."""
    prefixes = {sys.prefix, sys.base_prefix, sys.exec_prefix, sys.base_exec_prefix, "/usr"}
    libraries = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    wanted = [
        *project,
        *sys.path,
        *_editable_installs(),
        *prefixes,
        # These remain where a prefix, such as ~/.local, is too wide to be taken whole.
        *(os.path.join(prefix, name) for prefix in prefixes for name in ("bin", "lib", "lib64")),
        *libraries,
        os.path.dirname(__file__),
        os.environ.get("SYSTEMROOT"),
        *_SYSTEM,
        *_public_entries("/etc"),
    ]
    private = [_real(os.path.expanduser(folder)) for folder in (*_PRIVATE, temp, *_account_home())]
    paths: list[Path] = []
    for path in {_real(path) for path in wanted if path}:
        is_too_wide = any(folder.is_relative_to(path) for folder in private)
        paths += _modules_in(path) if is_too_wide else [path]
    return [str(path) for path in paths]


def _modules_in(folder: Path) -> Iterator[Path]:
    """Yield what a script in the home folder, say, can import from beside it."""
    for entry in entries_of(folder):
        is_module = entry.suffix == ".py" or os.path.isfile(entry / "__init__.py")
        if is_module and entry.stem.isidentifier() and not os.path.islink(entry):
            yield entry


def _editable_installs() -> Iterator[str]:
    """Yield their source folders. Those that are found by an import hook are not on the path."""
    entries = (entry for folder in sys.path for entry in entries_of(folder))
    for record in (entry for entry in entries if entry.suffix == ".dist-info"):
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            origin = json.loads((record / "direct_url.json").read_bytes())
            if origin["dir_info"]["editable"]:
                path = unquote(urlsplit(origin["url"]).path)
                yield path.lstrip("/") if os.name == "nt" else path


def _public_entries(folder: str) -> Iterator[str]:
    """Leave out those, such as /etc/shadow, which root alone could read."""
    for entry in entries_of(folder):
        with contextlib.suppress(OSError):
            # /etc/mtab leads into /proc, and other links may lead anywhere.
            if not entry.is_symlink() and entry.stat().st_mode & stat.S_IROTH:
                yield str(entry)


def _account_home() -> list[str]:
    """HOME may have been pointed elsewhere."""
    with contextlib.suppress(ImportError, KeyError):
        import pwd

        return [pwd.getpwuid(os.getuid()).pw_dir]
    return []


def _real(path: str) -> Path:
    return Path(os.path.realpath(path))
