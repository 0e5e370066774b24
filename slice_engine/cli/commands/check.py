"""`slice check`."""

import argparse
import sys
from pathlib import Path

from slice_engine.base.errors import SetupError
from slice_engine.base.wording import counted, listed
from slice_engine.checks.finding import Severity
from slice_engine.checks.many_files import Row
from slice_engine.cli.console import Console, Json
from slice_engine.cli.findings.lines import annotation, for_agent, line_of, tell_codes
from slice_engine.cli.findings.run import CheckRun

_MOST_NAMES = 8


def run(options: argparse.Namespace, console: Console) -> int:
    if options.since is not None and options.write_baseline:
        raise SetupError("a baseline holds all findings, so --write-baseline takes no --since")
    check = CheckRun(options, console)
    is_terminal = sys.stdout.isatty() and options.format == "text" and not console.as_json
    as_line = annotation if options.format == "github" else line_of
    found: list[tuple[Path, Row]] = []
    for path, row in check.findings():
        found.append((path, row))
        console.out(*[for_agent(path, row)] if console.is_for_agent else as_line(path, row))
        if is_terminal and row.severity != "hint":
            from slice_engine.cli.findings.excerpts import excerpt_of

            for line in excerpt_of(row, path, check.workspace):
                console.out(*line)
    rows, remarks = [row for _, row in found], check.baselines.finish(check.workspace)
    coverage = _coverage(check)
    if options.format == "sarif":
        from slice_engine.cli.findings.sarif import as_sarif

        console.document(as_sarif(found))
    else:
        since = {"since": {"hidden": check.old_count}} if options.since else {}
        findings = [row.as_json(path) for path, row in found]
        console.document({"findings": findings, **check.baselines.as_json, **since, **coverage})
    if is_terminal:
        tell_codes(rows, options.targets, console)
    if not options.write_baseline:
        hints = sum(row.severity == "hint" for row in rows)
        totals = counted(len(rows) - hints, "finding") if rows else "No findings"
        totals += f" and {counted(hints, 'hint')}" if hints else ""
        console.note(
            f"{totals} in {counted(sum(not file.skipped for file in check.files), 'file')}."
        )
    if check.old_count:
        console.note(
            f"Left out {counted(check.old_count, 'finding')} that {options.since} had too."
        )
    if not console.is_for_agent:
        _tell_coverage(remarks, coverage, console)
    if missing := coverage["missing_imports"]:
        names, others = missing[:_MOST_NAMES], missing[_MOST_NAMES:]
        console.note(
            (f"{counted(len(missing), 'import')} not found", "yellow"),
            f": {listed([*names, f'{len(others)} more'] if others else names)}.",
            " Calls into what is missing were not checked",
            "." if console.is_for_agent else "; install it, or give --python.",
        )
    least = Severity[options.fail_on.upper()]
    return int(any(Severity[row.severity.upper()] <= least for row in rows))


def _coverage(check: CheckRun) -> Json:
    """Return the environments, the missing imports, and how much of the docstrings was read."""
    environments = check.workspace.layout.environments
    folders = dict.fromkeys(file.path.parent for file in check.files)
    interpreters = {own: None for folder in folders for own in environments.interpreters(folder)}
    return {
        "environments": [interpreter._asdict() for interpreter in interpreters],
        "missing_imports": sorted({name for report in check.reports for name in report.missing}),
        "conditions_read": sum(report.conditions_read for report in check.reports),
        "clauses_not_read": sum(report.clauses_not_read for report in check.reports),
    }


def _tell_coverage(remarks: list[str], coverage: Json, console: Console) -> None:
    for remark in remarks:
        console.note(remark)
    read, unread = coverage["conditions_read"], coverage["clauses_not_read"]
    if read or unread:
        console.note(f"{counted(read, 'condition')} read, {counted(unread, 'clause')} not read.")
    if environments := ["{path} ({reason})".format_map(own) for own in coverage["environments"]]:
        console.note(f"Environment: {', and '.join(environments)}.")
        if not coverage["missing_imports"]:
            console.note(("Every import was found.", "dim"))
