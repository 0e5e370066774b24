"""`slice document`."""

import argparse
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from slice_engine.actions.document.house import house_style
from slice_engine.actions.document.pipeline import Documented, document, documentable, missing
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.limits import TOO_DEEP
from slice_engine.base.wording import counted, one_line
from slice_engine.cli.console import Console
from slice_engine.cli.diff import unified_diff
from slice_engine.cli.targets import Target, expand, passed_over
from slice_engine.cli.writing import Writer
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Place, apply_edits
from slice_engine.workspace.workspace import Workspace

_NOT_READ_BACK = "no short sentence for it reads back as the same condition"


@dataclass(frozen=True)
class _Done:
    name: str
    place: Place
    result: Documented
    error: str | None = None


@dataclass
class _FileReport:
    path: Path
    functions: list[_Done] = field(default_factory=list)
    diff: bytes = b""
    is_written: bool = False
    error: str | None = None


def run(options: argparse.Namespace, console: Console) -> int:
    targets, workspace = expand(options, console), Workspace()
    with Writer(console, is_active=options.write) as writer:
        reports = [
            _do_file(target, workspace, writer if options.write else None, console)
            for target in targets
        ]
    console.document({"files": list(map(_as_json, reports))})
    changed = sum(it.is_written if options.write else bool(it.diff) for it in reports)
    if not changed:
        console.note("Nothing to add.")
    elif options.write:
        console.note(f"Changed {counted(changed, 'file')}.")
    else:
        console.note(f"{counted(changed, 'file')} would change; --write applies this.")
    return int(any(it.error or any(done.error for done in it.functions) for it in reports))


def _do_file(
    target: Target, workspace: Workspace, writer: Writer | None, console: Console
) -> _FileReport:
    report = _FileReport(target.path)
    try:
        file, module = target.open()
        for reason in passed_over(file, module):
            console.note((f"{target.path}: ", "bold"), (reason, "yellow"))
        report.functions = _do_functions(target, workspace, module)
        for done in report.functions:
            _tell(target.path, done, console)
        if edits := [it.result.edit for it in report.functions if it.result.edit]:
            text = apply_edits(module.text, edits)
            report.diff = unified_diff(target.path, file.content, file.encode(text))
            if writer:
                writer.write(file, text)
                report.is_written = True
            elif not console.as_json:
                console.diff(report.diff)
    except SetupError:
        raise
    except (SliceError, RecursionError) as error:
        report.error = str(error) if isinstance(error, SliceError) else TOO_DEEP
        console.note((f"{target.path}: ", "bold"), (report.error, "red"))
    return report


def _do_functions(target: Target, workspace: Workspace, module: Module) -> list[_Done]:
    house = cache(lambda: house_style(module))
    done = []
    for function in target.named_in(module) or documentable(module):
        if conditions := missing(workspace, module, function):
            name, place = function.qualified_name, module.place(function.name_span.start)
            try:
                done.append(_Done(name, place, document(module, function, conditions, house())))
            except SliceError as error:
                done.append(_Done(name, place, Documented(None), str(error)))
    return [it for it in done if it.error or it.result.added or it.result.left_out]


def _tell(path: Path, done: _Done, console: Console) -> None:
    heading = (f"{done.place.label(path)}: {done.name}: ", "bold")
    console.note(heading, (done.error, "red") if done.error else done.result.summary)
    for words in done.result.left_out:
        console.note(("  left out  ", "yellow"), f"{one_line(words, 100)}: {_NOT_READ_BACK}")


def _as_json(report: _FileReport) -> dict[str, object]:
    return {
        "path": str(report.path),
        "error": report.error,
        "written": report.is_written,
        "diff": report.diff.decode(errors="replace"),
        "functions": [
            {
                "name": done.name,
                "line": done.place.line,
                **done.place.cell_key,
                "error": done.error,
                "added": done.result.added,
                "left_out": done.result.left_out,
            }
            for done in report.functions
        ],
    }
