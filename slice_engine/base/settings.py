"""Load and validate the settings. A project's file may set only some of them."""

import os
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta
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


_DOCTEST_FLAGS = (
    "ELLIPSIS", "NORMALIZE_WHITESPACE", "IGNORE_EXCEPTION_DETAIL", "DONT_ACCEPT_TRUE_FOR_1",
    "DONT_ACCEPT_BLANKLINE", "NUMBER", "ALLOW_UNICODE", "ALLOW_BYTES",
)  # fmt: skip
_CODES = f"a list of {listed(Code, 'or')}"

# msgspec holds a value to its type. The last annotation tells the user what was expected.
_Text = Annotated[str | None, "text"]
_Flag = Annotated[bool, "true or false"]
_Share = Annotated[float, Meta(ge=0, le=1), "a number from 0 to 1"]
_Seconds = Annotated[float, Meta(ge=0.1, le=3600), "a number from 0.1 to 3600"]
_LongSeconds = Annotated[float, Meta(ge=0.1, le=86400), "a number from 0.1 to 86400"]
_DoctestFlag = Annotated[str, Meta(pattern=rf"\A({'|'.join(_DOCTEST_FLAGS)})\Z")]
_Key = Annotated[str, Meta(pattern=r"\A[ -~]*\Z")]
_CodesByPattern = tuple[tuple[str, tuple[Code, ...]], ...]


@dataclass(frozen=True, kw_only=True)
class Settings:
    model: _Text = None
    base_url: Annotated[str | None, "an address such as http://localhost:8080/v1"] = None
    api_key: Annotated[_Key | None, "one line of ASCII text"] = field(default=None, repr=False)
    python: _Text = None
    reader: Annotated[Reader | None, listed(Reader, "or")] = None
    """None stands for the command's own default."""
    style: Annotated[Style | None, listed(Style, "or")] = None
    """None stands for `assert`, unless the project's linter bans it."""
    stated_only: _Flag = False
    """Whether only stated conditions get guards, and not those that are merely described."""
    cosine_threshold: _Share = 0.55
    overlap_threshold: _Share = 0.45
    exclude: Annotated[tuple[str, ...], "a list of text"] = ()
    ignore: Annotated[tuple[Code, ...], _CODES] = ()
    select: Annotated[tuple[Code, ...] | None, _CODES] = None
    per_file_ignores: Annotated[_CodesByPattern, f"a table that gives each pattern {_CODES}"] = ()
    baseline: _Text = None
    doctest_flags: Annotated[
        tuple[_DoctestFlag, ...], f"a list of {listed(_DOCTEST_FLAGS, 'or')}"
    ] = ()
    example_setup: Annotated[str, "text"] = ""
    example_timeout: _Seconds = 5.0
    probe_seconds: _Seconds = 3.0
    """The time budget of `probe`, for each function."""
    generate_seconds: _LongSeconds = 120.0
    """The time budget of `generate`, for each function."""
    confine_examples: _Flag = True
    trusts_code: bool = True
    """False while the code to run may come from a model or an agent. It then reads fewer files."""


Listener = Callable[[str], None]

# A cloned repository must not be able to redirect code or keys, nor to loosen the sandbox.
USER_ONLY = frozenset({"model", "base_url", "api_key", "python", "confine_examples"})
# Only our own code decides what is trusted.
_TYPES = {name: hint for name, hint in Settings.__annotations__.items() if name != "trusts_code"}
_VARIABLES = {"model": "SLICE_MODEL", "base_url": "SLICE_BASE_URL", "api_key": "SLICE_API_KEY"}


def refuse(problem: str) -> None:
    raise SetupError(problem)


def load_settings(
    path: Path | None,
    chosen: Mapping[str, object],
    warn: Listener,
    reject: Listener = refuse,
    variables: Mapping[str, str] = os.environ,
) -> Settings:
    """Return the settings for a file: the user's choices, the environment, then its project's.

    `warn` is called for a setting that is ignored, and `reject` for a bad value. If `reject`
    returns instead of raising, the default stands.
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


def _table(project_file: Path, reject: Listener) -> dict[str, object]:
    try:
        tool = tomllib.loads(project_file.read_text(encoding="utf-8-sig")).get("tool", {})
        return dict(tool.get("slice", {}))
    except (OSError, ValueError, TypeError, AttributeError) as error:
        reject(f"{project_file} cannot be read: {error}")
        return {}


def _updated(
    settings: Settings, values: Mapping[str, object], origin: str, warn: Listener, reject: Listener
) -> Settings:
    for name, value in values.items():
        setting = origin if origin.isupper() else f"{origin} {name.replace('_', '-')}"
        if name not in _TYPES:
            warn(f"{setting} is unknown, so it is ignored")
        elif value is not None and value != "":
            try:
                settings = replace(settings, **{name: _parsed(name, value)})
            except (ValueError, TypeError, msgspec.ValidationError):
                shown = "" if name in ("api_key", "base_url") else f", not {value!r}"
                reject(f"{setting} must be {_TYPES[name].__metadata__[-1]}{shown}")
    return settings


def _parsed(name: str, value: object) -> Any:
    plain = msgspec.to_builtins(value, enc_hook=os.fspath, builtin_types=[bytes])
    if name == "per_file_ignores":
        plain = list(msgspec.convert(plain, dict).items())  # Settings must be hashable.
    elif name == "api_key":
        plain = str.strip(plain)
    elif name == "base_url":
        parts = urlsplit(str.strip(plain))
        if not (parts.scheme in ("http", "https") and parts.hostname and parts.port != 0):
            raise ValueError
        plain = parts.geturl()
    return msgspec.convert(plain, _TYPES[name])
