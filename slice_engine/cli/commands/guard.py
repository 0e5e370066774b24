"""`slice guard`. All files are analysed before any is written, so that their order does not matter."""

import argparse
from dataclasses import dataclass, field
from functools import partial

from slice_engine.actions.guard.pipeline import (
    Drafts,
    draft_guards,
    guard_steps,
    write_guards,
)
from slice_engine.actions.jobs import guardable
from slice_engine.actions.verify.proposal import Proposal, propose
from slice_engine.actions.verify.verdicts import reasons_in
from slice_engine.base.cores import over_cores
from slice_engine.base.progress import Update
from slice_engine.base.settings import Reader
from slice_engine.cli.changes.files import ChangeSet, FileChange
from slice_engine.cli.changes.results import record
from slice_engine.cli.changes.verification import run_tests, tell_verification, verification_as_json
from slice_engine.cli.console import Console
from slice_engine.cli.targets import Target, expand, workspace_for
from slice_engine.runtime.models.pool import ModelPool
from slice_engine.syntax.module import Module
from slice_engine.workspace.file import File
from slice_engine.workspace.workspace import Workspace

_NO_GUARDS = "No guards to add."


@dataclass
class _GuardedFile(FileChange):
    drafts: Drafts = field(default_factory=dict)
    proposal: Proposal | None = None


def run(options: argparse.Namespace, console: Console) -> int:
    targets, workspace = expand(options, console), workspace_for(options)
    is_verifying = options.verify is not None
    with ChangeSet(options, console) as changes:
        with ModelPool(console.progress) as models:
            files = {target.path: _drafted(target, workspace, models) for target in targets}
        drafted = [file for file in files.values() if file.drafts]
        for file in over_cores(partial(_finished, is_verifying=is_verifying), drafted):
            console.progress(Update("Trying the guards", str(file.target.path)))
            files[file.target.path] = file
        proposals = [file.proposal for file in files.values() if file.proposal]
        verification = run_tests(options.verify, proposals, console) if is_verifying else None
        for path, file in files.items():
            if verification and (reasons := reasons_in(path, verification.left_out)):
                with file.catching():
                    record(file, guard_steps(Module(file.source.text, path), file.drafts, reasons))
            for function in file.functions:
                function.tell(path, console)
            changes.add(file)
    if not verification:
        return changes.conclude(_NO_GUARDS)
    tell_verification(verification, console)
    return changes.conclude(_NO_GUARDS, verification=verification_as_json(verification))


def _drafted(target: Target, workspace: Workspace, models: ModelPool) -> _GuardedFile:
    file, known = _GuardedFile(target), workspace.file(target.path)
    among = None if target.settings.reader is Reader.MODEL else _with_contracts(known)
    is_sound = not (known.problem or known.skipped or known.whole.syntax_errors)
    if is_sound and among == set() and not target.names:
        return file
    models.progress(Update("Reading", str(target.path)))
    with file.catching():
        module = file.open()
        functions = target.named_in(module) or guardable(module, target.settings, among)
        file.drafts = draft_guards(module, functions, target.settings, models, workspace)
    if known.module:
        workspace.close(known)
    return file


def _with_contracts(file: File) -> set[str]:
    return {
        routine.function.qualified_name
        for routine in file.routines
        if routine.contract.conditions
        or routine.contract.unread
        or any(routine.contract.ruled_out())
    }


def _finished(file: _GuardedFile, is_verifying: bool) -> _GuardedFile:
    with file.catching():
        module = Module(file.source.text, file.target.path)
        file.drafts = write_guards(module, file.drafts, file.target.settings)
        record(file, guard_steps(module, file.drafts))
        if file.diff and is_verifying:
            file.proposal = propose(file.target.path, file.source.content, module, file.drafts)
    return file
