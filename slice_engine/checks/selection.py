"""Work out which codes are left out for one file."""

import os
from dataclasses import replace
from pathlib import Path

from slice_engine.base.settings import Code, Settings, find_project_file
from slice_engine.workspace.walk import ignore_patterns

_ASKED_FOR = (Code.FAILING_EXAMPLE, Code.BROKEN_PROMISE, Code.UNHANDLED_INPUT)
"""These come only from `examples` and `probe`, so `select` does not turn them off."""


def for_file(settings: Settings, path: Path | None) -> Settings:
    """Return the settings with `select` and `per-file-ignores` folded into `ignore`."""
    ignored = set(settings.ignore)
    if settings.select is not None:
        ignored |= {*Code} - {*settings.select, *_ASKED_FOR}
    if path and settings.per_file_ignores and (project_file := find_project_file(path)):
        relative = os.path.relpath(path, project_file.parent)
        for pattern, codes in settings.per_file_ignores:
            if ignore_patterns([pattern], project_file).match_file(relative):
                ignored.update(codes)
    return replace(settings, ignore=tuple(sorted(ignored)))
