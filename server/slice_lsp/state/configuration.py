"""The editor's settings, joined with each document's project settings."""

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from slice_engine.base.errors import SetupError
from slice_engine.base.settings import Settings, find_project_file, load_settings
from slice_engine.checks.baseline import Baseline
from slice_engine.checks.selection import for_file
from slice_engine.workspace.disk_reads import Stamp, stamp_of

_FOR_THE_CLIENT = ("serverPath", "trace", "localServers")
_DEFAULT_IDLE_MINUTES = 10.0


class ModelChoice(NamedTuple):
    editor_model: str | None
    model: str | None
    base_url: str | None

    @property
    def is_embedded(self) -> bool:
        return not (self.editor_model or self.base_url)


class Configuration:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._warned: set[str] = set()
        self._chosen: dict[str, object] = {}
        self._loaded: dict[Path | None, tuple[Stamp | None, Settings]] = {}
        # Taken out of the environment, so that no child process inherits them.
        self._saved_keys: dict[str, str] = json.loads(os.environ.pop("SLICE_SAVED_KEYS", "{}"))
        self._editor_model: str | None = None
        self._uses_environment = True
        self._baselines: dict[Path, tuple[Stamp, Baseline | None]] = {}
        self.runs_on_save = False
        self.idle_seconds = _DEFAULT_IDLE_MINUTES * 60

    def update(self, section: Mapping[str, object]) -> None:
        given = {k: v for k, v in section.items() if k not in _FOR_THE_CLIENT and v is not None}
        self.runs_on_save = self._take_flag(given, "runExamplesOnSave", False)
        self._uses_environment = self._take_flag(given, "useEnvironment", True)
        self._editor_model = str(given.pop("editorModel", "")) or None
        minutes = given.pop("idleMinutes", _DEFAULT_IDLE_MINUTES)
        if isinstance(minutes, bool) or not isinstance(minutes, int | float) or minutes < 0:
            self._warn_once(f"the setting idleMinutes must be a number from 0 up, not {minutes!r}")
            minutes = _DEFAULT_IDLE_MINUTES
        self.idle_seconds = minutes * 60
        self._chosen = {
            re.sub("[A-Z]", lambda m: f"_{m[0].lower()}", k): v for k, v in given.items()
        }
        self._loaded.clear()
        self.settings_for(None)  # A bad value is reported now, and not at its first use.

    def update_keys(self, keys: str) -> bool:
        """Take the saved keys, a JSON object by address, and say whether they have changed."""
        before, self._saved_keys = self._saved_keys, dict(json.loads(keys))
        self._loaded.clear()
        return self._saved_keys != before

    def refresh(self) -> bool:
        """Forget the settings and baselines whose file has changed, and say whether any has."""
        has_changed = False
        for table in (self._loaded, self._baselines):
            for file, (stamp, _) in list(table.items()):
                if file and stamp_of(file) != stamp:
                    del table[file]
                    has_changed = True
        return has_changed

    def settings_for(self, path: Path | None) -> Settings:
        project_file = find_project_file(path)
        stamp = stamp_of(project_file) if project_file else None
        if project_file not in self._loaded or self._loaded[project_file][0] != stamp:
            self._loaded[project_file] = stamp, self._load(path)
        return for_file(self._loaded[project_file][1], path)

    def baseline_for(self, path: Path) -> Baseline | None:
        if not (name := self.settings_for(path).baseline):
            return None
        if (file := Path(name)) not in self._baselines:
            self._baselines[file] = stamp_of(file), None
            try:
                self._baselines[file] = stamp_of(file), Baseline(file)
            except SetupError as error:
                self._warn_once(str(error))
        return self._baselines[file][1]

    @property
    def model_choice(self) -> ModelChoice:
        settings = self.settings_for(None)
        return ModelChoice(self._editor_model, settings.model, settings.base_url)

    def _load(self, path: Path | None) -> Settings:
        variables = dict(os.environ)
        inherited = variables.get("SLICE_BASE_URL", "").strip().rstrip("/")
        if not self._uses_environment:
            variables |= {"SLICE_MODEL": "", "SLICE_BASE_URL": ""}
        settings = load_settings(path, self._chosen, self._warn_once, self._reject, variables)
        # Send a key only to its own address. For SLICE_API_KEY, that is SLICE_BASE_URL.
        address = (settings.base_url or "").rstrip("/")
        is_given_for_it = inherited in ("", address) or "api_key" in self._chosen
        key = self._saved_keys.get(address) or (settings.api_key if is_given_for_it else None)
        return replace(settings, api_key=key)

    def _take_flag(self, given: dict[str, object], name: str, default: bool) -> bool:
        if isinstance(value := given.pop(name, default), bool):
            return value
        self._warn_once(f"the setting {name} must be true or false, not {value!r}")
        return default

    def _reject(self, problem: str) -> None:
        self._warn_once(f"{problem}; the default is used")

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._warn(message)
