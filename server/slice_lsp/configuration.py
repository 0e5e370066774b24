"""The editor's settings, joined with each document's project settings."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from slice_engine.base.settings import Settings, find_project_file, load_settings
from slice_engine.workspace.stamp import Stamp, stamp_of

_FOR_THE_CLIENT = ("serverPath", "trace")
_DEFAULT_IDLE_MINUTES = 10.0


class Configuration:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._warned: set[str] = set()
        self._chosen: dict[str, object] = {}
        self._loaded: dict[Path | None, tuple[Stamp | None, Settings]] = {}
        self.runs_on_save = False
        self.idle_seconds = _DEFAULT_IDLE_MINUTES * 60

    def update(self, section: Mapping[str, object]) -> None:
        given = {k: v for k, v in section.items() if k not in _FOR_THE_CLIENT and v is not None}
        on_save = given.pop("runExamplesOnSave", False)
        minutes = given.pop("idleMinutes", _DEFAULT_IDLE_MINUTES)
        if not isinstance(on_save, bool):
            self._warn_once(f"the setting runExamplesOnSave must be true or false, not {on_save!r}")
        if isinstance(minutes, bool) or not isinstance(minutes, int | float) or minutes < 0:
            self._warn_once(f"the setting idleMinutes must be a number from 0 up, not {minutes!r}")
            minutes = _DEFAULT_IDLE_MINUTES
        self.runs_on_save, self.idle_seconds = on_save is True, minutes * 60
        self._chosen = {
            re.sub("[A-Z]", lambda m: f"_{m[0].lower()}", k): v for k, v in given.items()
        }
        self._loaded.clear()
        self.settings_for(None)  # A bad value is reported now, and not at its first use.

    def refresh(self) -> bool:
        """Forget the settings of projects whose file has changed, and say whether any has."""
        stale = [it for it, (stamp, _) in self._loaded.items() if it and stamp_of(it) != stamp]
        for file in stale:
            del self._loaded[file]
        return bool(stale)

    def settings_for(self, path: Path | None) -> Settings:
        project_file = find_project_file(path)
        stamp = stamp_of(project_file) if project_file else None
        if project_file not in self._loaded or self._loaded[project_file][0] != stamp:
            settings = load_settings(path, self._chosen, self._warn_once, self._reject)
            self._loaded[project_file] = stamp, settings
        return self._loaded[project_file][1]

    def _reject(self, problem: str) -> None:
        self._warn_once(f"{problem}; the default is used")

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._warn(message)
