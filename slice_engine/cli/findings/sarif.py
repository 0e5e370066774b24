"""Findings as SARIF 2.1.0, for code scanning."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from slice_engine import __version__
from slice_engine.checks.many_files import Row
from slice_engine.checks.rules import RULES
from slice_engine.cli.console import Json
from slice_engine.cli.findings.lines import message_with_cell
from slice_engine.syntax.text import Place
from slice_engine.workspace.walk import repository_path

_LEVELS = {"error": "error", "warning": "warning", "information": "note", "hint": "note"}


def as_sarif(found: Iterable[tuple[Path, Row]]) -> Json:
    results, seen, codes = [], Counter[object](), list(RULES)
    for path, row in found:
        entry = row.mark.entry.loosened
        seen[path, entry] += 1
        fingerprint = f"{entry.definition}:{entry.digest}:{seen[path, entry]}"
        result: Json = {
            "ruleId": row.code,
            "ruleIndex": codes.index(row.code),
            "level": _LEVELS[row.severity],
            "message": _message(message_with_cell(row)),
            "locations": [_location(path, row.start, row.end)],
            "partialFingerprints": {"slice/v1": fingerprint},
        }
        if link := row.related:
            place = _location(Path(link.path), link.start, link.end)
            result["relatedLocations"] = [{"id": 1, **place, "message": _message(link.message)}]
        results.append(result)
    rules = [
        {
            "id": code,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.summary},
            "help": {"text": rule.remedy},
        }
        for code, rule in RULES.items()
    ]
    driver = {"name": "slice", "version": __version__, "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [
            {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
        ],
    }


def _message(text: str) -> Json:
    """In SARIF's plain text, `[words](target)` is a link."""
    return {"text": text.replace("](", "] (")}


def _location(path: Path, start: Place, end: Place) -> Json:
    relative = repository_path(path)
    uri = quote(os.fsencode(relative)) if relative else Path(os.path.abspath(path)).as_uri()
    region = {
        "startLine": start.line,
        "startColumn": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    }
    # A viewer counts the lines of a notebook's JSON, not of its cells.
    within = {"startLine": 1} if start.cell else region
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": within}}
