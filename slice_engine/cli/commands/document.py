"""`slice document`."""

import argparse
from functools import cache

from slice_engine.actions.document.pipeline import DocumentResult, document, documentable, missing
from slice_engine.actions.document.project_style import project_style
from slice_engine.base.errors import SliceError
from slice_engine.base.wording import one_line
from slice_engine.cli.changes.files import ChangeSet, FileChange, FunctionReport
from slice_engine.cli.console import Console
from slice_engine.cli.targets import expand
from slice_engine.syntax.text import apply_edits
from slice_engine.workspace.workspace import Workspace

_NOT_READ_BACK = "no short sentence for it reads back as the same condition"


def run(options: argparse.Namespace, console: Console) -> int:
    targets, workspace = expand(options, console), Workspace()
    with ChangeSet(options, console) as changes:
        for file in map(FileChange, targets):
            with file.catching():
                _document(file, workspace)
            for function in file.functions:
                function.tell(file.target.path, console)
            changes.add(file)
    return changes.conclude("Nothing to add.")


def _document(file: FileChange, workspace: Workspace) -> None:
    module, edits, reports = file.open(), [], []
    style = cache(lambda: project_style(module))
    for function in file.target.named_in(module) or documentable(module):
        if not (conditions := missing(workspace, module, function)):
            continue
        try:
            result, error = document(module, function, conditions, style()), None
        except SliceError as failure:
            result, error = DocumentResult(None), str(failure)
        if result.edit:
            edits.append(result.edit)
        if error or result.added or result.left_out:
            name, place = function.qualified_name, module.place(function.name_span.start)
            keys = {"added": result.added, "left_out": result.left_out}
            details = [
                ("left out  ", "yellow", f"{one_line(words, 100)}: {_NOT_READ_BACK}")
                for words in result.left_out
            ]
            reports.append(FunctionReport(name, place, error, keys, (result.summary, ""), details))
    file.functions = reports
    file.propose(apply_edits(module.text, edits))
