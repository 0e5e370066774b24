"""The baselines of one run of `slice check`. Each project among its targets may name its own."""

import argparse
from collections.abc import Collection, Sequence
from pathlib import Path

from slice_engine.base.settings import Code
from slice_engine.base.wording import counted
from slice_engine.checks.baseline import Baseline, BaselineEntry
from slice_engine.checks.many_files import FileReport, Row, incomplete
from slice_engine.cli.targets import Target
from slice_engine.workspace.workspace import Workspace


class Baselines:
    def __init__(self, options: argparse.Namespace, targets: Sequence[Target]) -> None:
        self._written: str | None = options.write_baseline
        names = (
            [self._written] if self._written else [target.settings.baseline for target in targets]
        )
        self._by_name = {
            name: Baseline(Path(name), bool(self._written)) for name in {*names} if name
        }
        self._unmatched: list[tuple[Baseline, Path, FileReport, list[BaselineEntry]]] = []
        self._hidden = self._obsolete = 0

    def unhidden(
        self, target: Target, report: FileReport, wanted: list[Row], ignored: Collection[Code]
    ) -> list[Row]:
        """Return those of a file's `wanted` rows that are to be reported."""
        if not (baseline := self._by_name.get(self._written or target.settings.baseline or "")):
            return wanted
        matched, left = baseline.match(target.path, [row.mark for row in report.rows])
        # A line is obsolete only if this run looked for its finding.
        if not target.names and (left := [entry for entry in left if entry.code not in ignored]):
            self._unmatched.append((baseline, target.path, report, left))
        wanted_rows = set(wanted)
        chosen = {index: row for index, row in enumerate(report.rows) if row in wanted_rows}
        if self._written:
            replaced = [matched[index] for index in chosen if index in matched]
            baseline.change(target.path, [row.mark.entry for row in wanted], replaced)
            return []
        new = [row for index, row in chosen.items() if index not in matched]
        self._hidden += len(wanted) - len(new)
        return new

    def finish(self, workspace: Workspace) -> list[str]:
        """Write the baseline if that was asked for, and return what the user should hear."""
        kept = 0
        for baseline, path, report, entries in self._unmatched:
            if incomplete(workspace, report):
                kept += len(entries)
            else:
                baseline.change(path, (), entries)
                self._obsolete += len(entries)
        for baseline in self._by_name.values():
            self._obsolete += baseline.drop_missing_files(workspace.folders)
        if self._written:
            count = self._by_name[self._written].write()
            why = "could not be checked, for a file that cannot be read or an import that was not found"
            written = f"Wrote {counted(count, 'finding')} to {self._written}."
            return [written, *([f"Kept {counted(kept, 'line')} that {why}."] if kept else [])]
        remarks = [f"The baseline hides {self._hidden}."] if self._hidden else []
        if self._obsolete:
            lines = counted(self._obsolete, "obsolete line")
            remarks.append(f"The baseline has {lines}; --write-baseline drops what is gone.")
        if any(baseline.has_format_1 for baseline in self._by_name.values()):
            remarks.append("The baseline has lines of format 1; --write-baseline makes them exact.")
        return remarks

    @property
    def as_json(self) -> dict[str, object]:
        counts = {"hidden": self._hidden, "obsolete": self._obsolete}
        return {"baseline": counts} if self._by_name and not self._written else {}
