"""Settings, and which source may give which."""

import os
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from platformdirs import user_cache_path

from slice_engine.base.errors import SetupError
from slice_engine.base.wording import listed


class Reader(StrEnum):
    RULES = "rules"
    MODEL = "model"
    BOTH = "both"


class Style(StrEnum):
    ASSERT = "assert"
    RAISE = "raise"
    ICONTRACT = "icontract"


class Code(StrEnum):
    CONTRACT_ONLY = "contract-only"
    UNENFORCED = "unenforced-condition"
    UNREAD = "unread-condition"
    CONFLICT = "contract-conflict"
    VIOLATING_CALL = "violating-call"
    MISMATCH = "guard-mismatch"
    DEAD_GUARD = "dead-guard"
    UNDOCUMENTED = "undocumented-condition"
    FAILING_EXAMPLE = "failing-example"
    BROKEN_PROMISE = "broken-promise"
    UNHANDLED_INPUT = "unhandled-input"


@dataclass(frozen=True, kw_only=True)
class Settings:
    model: str | None = None
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    python: str | None = None
    reader: Reader | None = None
    """None stands for the command's own default."""
    style: Style | None = None
    """None stands for `assert`, unless the project's linter bans it."""
    stated_only: bool = False
    """Whether only stated conditions get guards, and not those that are merely described."""
    cosine_threshold: float = 0.55
    overlap_threshold: float = 0.45
    exclude: tuple[str, ...] = ()
    ignore: tuple[Code, ...] = ()
    select: tuple[Code, ...] | None = None
    per_file_ignores: tuple[tuple[str, tuple[Code, ...]], ...] = ()
    baseline: str | None = None
    doctest_flags: tuple[str, ...] = ()
    example_setup: str = ""
    example_timeout: float = 5.0
    probe_seconds: float = 3.0
    """The time budget of `probe`, for each function."""
    generate_seconds: float = 120.0
    """The time budget of `generate`, for each function."""
    confine_examples: bool = True
    trusts_code: bool = True
    """False while the code to run may come from a model or an agent. It then reads fewer files."""


Report = Callable[[str], None]

# A cloned repository must not be able to redirect code or keys, nor to loosen the sandbox.
USER_ONLY = frozenset({"model", "base_url", "api_key", "python", "confine_examples"})
_VARIABLES = {"model": "SLICE_MODEL", "base_url": "SLICE_BASE_URL", "api_key": "SLICE_API_KEY"}
_DOCTEST_FLAGS = (
    "ELLIPSIS", "NORMALIZE_WHITESPACE", "IGNORE_EXCEPTION_DETAIL", "DONT_ACCEPT_TRUE_FOR_1",
    "DONT_ACCEPT_BLANKLINE", "NUMBER", "ALLOW_UNICODE", "ALLOW_BYTES",
)  # fmt: skip


def refuse(problem: str) -> None:
    raise SetupError(problem)


def load_settings(
    path: Path | None,
    chosen: Mapping[str, object],
    warn: Report,
    reject: Report = refuse,
    variables: Mapping[str, str] = os.environ,
) -> Settings:
    """Return the settings for a file: the user's choices, the environment, then its project's.

    `warn` hears of a setting that is ignored. `reject` hears of a bad value and may raise; if it
    returns, the default stands.
    """
    settings = Settings()
    if project_file := find_project_file(path):
        origin = f"{project_file}: [tool.slice]"
        table = {
            key.replace("-", "_"): value for key, value in _table(project_file, reject).items()
        }
        for name in sorted(table.keys() & USER_ONLY):
            warn(f"{origin} may not set {name.replace('_', '-')}, so it is ignored")
            del table[name]
        settings = _updated(settings, table, origin, warn, reject)
        if settings.baseline:
            settings = replace(settings, baseline=str(project_file.parent / settings.baseline))
    for name, variable in _VARIABLES.items():
        settings = _updated(settings, {name: variables.get(variable)}, variable, warn, reject)
    return _updated(settings, chosen, "the setting", warn, reject)


def cache_folder() -> Path:
    return Path(os.environ.get("SLICE_CACHE_DIR") or user_cache_path("slice-lsp")).absolute()


def find_project_file(path: Path | None) -> Path | None:
    """Return the nearest pyproject.toml at or above a path."""
    folders = [path.absolute(), *path.absolute().parents] if path else []
    return next((file for f in folders if (file := f / "pyproject.toml").is_file()), None)


def _table(project_file: Path, reject: Report) -> dict[str, object]:
    try:
        tool = tomllib.loads(project_file.read_text(encoding="utf-8-sig")).get("tool", {})
        return dict(tool.get("slice", {}))
    except (OSError, ValueError, TypeError, AttributeError) as error:
        reject(f"{project_file} cannot be read: {error}")
        return {}


def _updated(
    settings: Settings, values: Mapping[str, object], origin: str, warn: Report, reject: Report
) -> Settings:
    for name, value in values.items():
        spelled = name.replace("_", "-")
        if name not in _PARSERS:
            warn(f"{origin} {spelled} is unknown, so it is ignored")
        elif value is not None and value != "":
            try:
                settings = replace(settings, **{name: _PARSERS[name](value)})
            except ValueError as error:
                shown = "" if name in ("api_key", "base_url") else f", not {value!r}"
                reject(
                    f"{origin}{'' if origin.isupper() else f' {spelled}'} must be {error}{shown}"
                )
    return settings


def _text(value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise ValueError("text")
    return str(value)


def _key(value: object) -> str:
    key = _text(value).strip()
    if not (key.isascii() and key.isprintable()):
        raise ValueError("one line of ASCII text")
    return key


def _address(value: object) -> str:
    try:
        parts = urlsplit(_text(value).strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.geturl()
    except ValueError:
        pass
    raise ValueError("an address such as http://localhost:8080/v1")


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def _number(low: float, high: float) -> Callable[[object], float]:
    def parse(value: object) -> float:
        if (
            isinstance(value, bool)
            or not isinstance(value, int | float)
            or not low <= value <= high
        ):
            raise ValueError(f"a number from {low:g} to {high:g}")
        return float(value)

    return parse


def _choice(options: Any) -> Callable[[object], Any]:
    def parse(value: object) -> Any:
        for option in options:
            if option == value:
                return option
        raise ValueError(listed(options, "or"))

    return parse


def _list_of(item: Callable[[object], Any]) -> Callable[[object], tuple[Any, ...]]:
    def parse(value: object) -> tuple[Any, ...]:
        if not isinstance(value, list | tuple):
            raise ValueError("a list")
        try:
            return tuple(map(item, value))
        except ValueError as error:
            raise ValueError(f"a list of {error}") from error

    return parse


def _codes_by_pattern(value: object) -> tuple[tuple[str, tuple[Code, ...]], ...]:
    try:
        if not isinstance(value, Mapping):
            raise ValueError("a list of codes")
        return tuple((str(key), _list_of(_choice(Code))(codes)) for key, codes in value.items())
    except ValueError as error:
        raise ValueError(f"a table that gives each pattern {error}") from error


_PARSERS: dict[str, Callable[[object], Any]] = {
    "model": _text,
    "base_url": _address,
    "api_key": _key,
    "python": _text,
    "reader": _choice(Reader),
    "style": _choice(Style),
    "stated_only": _flag,
    "cosine_threshold": _number(0, 1),
    "overlap_threshold": _number(0, 1),
    "exclude": _list_of(_text),
    "ignore": _list_of(_choice(Code)),
    "select": _list_of(_choice(Code)),
    "per_file_ignores": _codes_by_pattern,
    "baseline": _text,
    "doctest_flags": _list_of(_choice(_DOCTEST_FLAGS)),
    "example_setup": _text,
    "example_timeout": _number(0.1, 3600),
    "probe_seconds": _number(0.1, 3600),
    "generate_seconds": _number(0.1, 86400),
    "confine_examples": _flag,
}
