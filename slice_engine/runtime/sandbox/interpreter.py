"""Find the Python that a project's own code runs on, from files and variables alone."""

import base64
import glob
import hashlib
import os
import re
import shutil
import sys
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_cache_path, user_config_path

from slice_engine.base.errors import SetupError

LAST_RESORT = "the interpreter that slice runs on"

_PROGRAMS = ("bin/python", "bin/python3", "Scripts/python.exe", "python.exe")
_STANDARD_LIBRARY_FILES = ("../lib*/python3*/os.py", "../lib/pypy3*/os.py", "Lib/os.py")
_TOOL_MARKS = ("pipx_metadata.json", "uv-receipt.toml", ".prek-hook.json")


class ProjectPython(NamedTuple):
    path: str
    reason: str

    def __str__(self) -> str:
        return f"{self.path} ({self.reason})"


def find_interpreter(setting: str | None, path: Path | None) -> ProjectPython:
    """Return the interpreter that runs the code of a file, or of the current folder."""
    return find_interpreters(setting, path)[0]


def find_interpreters(setting: str | None, path: Path | None) -> tuple[ProjectPython, ...]:
    """Return the project's interpreter. If nothing names one, there may be two, the likelier first."""
    folders: Sequence[Path] = ()
    with suppress(FileNotFoundError):  # The current folder may have been deleted.
        folders = (path or Path("_")).absolute().parents
    if setting:
        wanted = os.path.expanduser(setting)  # Before 3.12, `which` finds no Path on Windows.
        found = _python_in(Path(wanted)) if os.path.isdir(wanted) else shutil.which(wanted)
        if not found:
            raise SetupError(f"there is no interpreter at {setting}; check --python")
        program = _behind_shim(Path(os.path.abspath(found)), folders) or found
        return (ProjectPython(os.path.abspath(program), "the python setting"),)
    # pre-commit activates its hook's environment. The user's own is then still on PATH.
    is_hook = "PRE_COMMIT" in os.environ
    if (active := _python_in_variable("VIRTUAL_ENV")) and not (
        is_hook or _belongs_to_a_tool(active)
    ):
        return (ProjectPython(active, "the active virtual environment"),)
    for environment, reason in _project_environments(folders):
        if found := _python_in(environment):
            return (ProjectPython(found, reason),)
    on_path = _on_path(folders)
    is_virtual = on_path and virtual_environment(Path(on_path.path))
    if (conda := _python_in_variable("CONDA_PREFIX")) and not (is_hook and is_virtual):
        return (ProjectPython(conda, "the active conda environment"),)
    ours = ProjectPython(sys.executable, LAST_RESORT)
    if not on_path or os.path.dirname(on_path.path) == os.path.dirname(ours.path):
        return (ours,)
    return (on_path, ours) if is_virtual or _belongs_to_a_tool(ours.path) else (ours, on_path)


def virtual_environment(interpreter: Path) -> Path | None:
    prefixes = interpreter.parents[:2]
    return next((prefix for prefix in prefixes if os.path.isfile(prefix / "pyvenv.cfg")), None)


def paths_in(folder: Path, pattern: str) -> list[Path]:
    """Unlike `Path.glob` before 3.13, this passes over a folder that we may not enter."""
    return [folder / name for name in sorted(glob.glob(pattern, root_dir=folder))]


def _project_environments(folders: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    """Yield where the project's environment may be, up to the repository's root."""
    for folder in folders:
        has_project = os.path.isfile(folder / "pyproject.toml")
        if has_project and (chosen := os.environ.get("UV_PROJECT_ENVIRONMENT")):
            yield folder / chosen, "UV_PROJECT_ENVIRONMENT"
        for name in (".venv", "venv"):
            yield folder / name, f"the project's {name}"
        for environment in _poetry_environments(folder) if has_project else ():
            yield environment, "the project's Poetry environment"
        if os.path.exists(folder / ".git"):
            break


def _poetry_environments(project: Path) -> list[Path]:
    """Poetry names each `NAME-HASH-py3.12`, where the hash is of the project's folder."""
    user = os.environ.get("POETRY_CONFIG_DIR") or user_config_path("pypoetry", False, roaming=True)
    tables = [_toml(project / "poetry.toml"), _toml(Path(user, "config.toml"))]

    def setting(key: str, default: object) -> str:
        values = [os.environ.get("POETRY_" + re.sub("[.-]", "_", key).upper())]
        section, _, name = key.rpartition(".")
        with suppress(AttributeError):
            values += ((table.get(section, {}) if section else table).get(name) for table in tables)
        return os.path.expanduser(str(next(filter(None, values), default)))

    cache = setting("cache-dir", user_cache_path("pypoetry", False))
    home = setting("virtualenvs.path", "{cache-dir}/virtualenvs")
    folder = project / home.replace("{cache-dir}", cache).replace("{project-dir}", str(project))
    place = os.fsencode(os.path.normcase(os.path.realpath(project)))
    code = base64.urlsafe_b64encode(hashlib.sha256(place).digest()).decode()[:8]
    found = sorted(paths_in(folder, f"*-{code}-py3*"), key=_version, reverse=True)
    # `poetry env use` notes its choice among them here.
    choices = _toml(folder / "envs.toml").items() if len(found) > 1 else ()
    chosen = [
        f"{name}-py{table.get('minor')}" for name, table in choices if isinstance(table, dict)
    ]
    return sorted(found, key=lambda environment: environment.name not in chosen)


def _on_path(folders: Sequence[Path]) -> ProjectPython | None:
    """Skip launcher scripts, since only running one would tell which Python it starts."""
    for entry in filter(os.path.isabs, os.get_exec_path()):
        found = shutil.which("python3", path=entry) or shutil.which("python", path=entry)
        if not found or _belongs_to_a_tool(found):
            continue
        if program := _behind_shim(Path(found), folders):
            return ProjectPython(program, "the version that pyenv selects")
        home = Path(os.path.realpath(found)).parent
        if virtual_environment(Path(found)) or any(
            paths_in(home, mark) for mark in _STANDARD_LIBRARY_FILES
        ):
            return ProjectPython(found, "the Python on PATH")
    return None


def _behind_shim(shim: Path, folders: Sequence[Path]) -> str | None:
    """Return the interpreter that a pyenv shim would start in the first of these folders."""
    if shim.parent.name != "shims":
        return None
    root = shim.parent.parent
    wanted = os.environ.get("PYENV_VERSION", "").replace(":", " ").split()
    for file in [*(folder / ".python-version" for folder in folders), root / "version"]:
        with suppress(OSError, ValueError):
            wanted = wanted or re.findall(r"(?m)^\s*([^\s#]+)", file.read_text("utf-8-sig"))
    installed = sorted(paths_in(root, "versions/*"), key=_version, reverse=True)
    for name in wanted:  # `3.12` stands for the newest `3.12.N`.
        versions = (
            path for path in installed if re.fullmatch(rf"{re.escape(name)}(\.\d+)*", path.name)
        )
        for version in versions:
            folder = version if sys.platform == "win32" else version / "bin"
            if program := shutil.which(shim.name.removesuffix(".bat"), path=folder):
                return program
    return None


def _belongs_to_a_tool(interpreter: str) -> bool:
    """Whether pre-commit, prek, pipx or uv made its environment, to hold a tool and no project."""
    prefix = virtual_environment(Path(interpreter))
    return prefix is not None and (
        prefix.name.startswith("py_env-")
        or prefix.parent.name.startswith("archive-v")
        or any(os.path.exists(prefix / mark) for mark in _TOOL_MARKS)
    )


def _python_in_variable(variable: str) -> str | None:
    return _python_in(Path(os.environ[variable])) if os.environ.get(variable) else None


def _python_in(environment: Path) -> str | None:
    programs = (os.path.abspath(environment / name) for name in _PROGRAMS)
    return next(filter(os.path.isfile, programs), None)


def _version(path: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", path.name)]


def _toml(file: Path) -> dict[str, Any]:
    """A broken file counts as empty. The tool that owns it will report it."""
    with suppress(OSError, ValueError):
        return tomllib.loads(file.read_text("utf-8-sig"))
    return {}
