"""The baselines of one run of `slice check`. Each project among its targets may name its own."""

import argparse
from collections.abc import Collection, Sequence
from pathlib import Path

from slice_engine.base.settings import Code
from slice_engine.base.wording import counted
from slice_engine.checks.baseline import Baseline
from slice_engine.checks.survey import Row
from slice_engine.cli.targets import Target


class Baselines:
    def __init__(self, options: argparse.Namespace, targets: Sequence[Target]) -> None:
        self._written: str | None = options.write_baseline
        names = [self._written] if self._written else [it.settings.baseline for it in targets]
        self._by_name = {it: Baseline(Path(it), bool(self._written)) for it in {*names} if it}
        self._hidden = self._obsolete = 0

    def sift(self, target: Target, rows: list[Row], ignored: Collection[Code]) -> list[Row]:
        """Return the rows that are to be reported."""
        if not (baseline := self._by_name.get(self._written or target.settings.baseline or "")):
            return rows
        new, unmatched = baseline.sift(target.path, rows, lambda row: row.mark)
        # Only a finding that was looked for is known to be gone.
        is_whole = not (target.names or any(it.severity == "error" for it in rows))
        gone = [it for it in unmatched if is_whole and it.code not in ignored]
        self._hidden += len(rows) - len(new)
        self._obsolete += len(gone)
        baseline.change(target.path, (it.mark for it in new), gone)
        return [] if self._written else new

    def finish(self) -> list[str]:
        """Write the baseline if that was asked for, and return what the user should hear."""
        self._obsolete += sum(it.drop_missing_files() for it in self._by_name.values())
        if self._written:
            count = self._by_name[self._written].write()
            return [f"Wrote {counted(count, 'finding')} to {self._written}."]
        remarks = [f"The baseline hides {self._hidden}."] if self._hidden else []
        if self._obsolete:
            lines = counted(self._obsolete, "obsolete line")
            remarks.append(f"The baseline has {lines}; --write-baseline drops what is gone.")
        return remarks

    @property
    def as_json(self) -> dict[str, object]:
        counts = {"hidden": self._hidden, "obsolete": self._obsolete}
        return {"baseline": counts} if self._by_name and not self._written else {}
