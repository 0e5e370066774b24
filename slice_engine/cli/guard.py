"""`slice guard`. Every file is judged as it stands, and only then is any written."""

import argparse
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from slice_engine.actions.guard.pipeline import (
    Drafts,
    as_statements,
    draft_guards,
    guard_steps,
    written,
)
from slice_engine.actions.jobs import guardable
from slice_engine.actions.verify.proposal import Proposal, propose
from slice_engine.actions.verify.verdicts import reasons_in
from slice_engine.base.cores import over_cores
from slice_engine.base.progress import Update
from slice_engine.base.settings import Reader
from slice_engine.cli.change import FileReport, conclude, deliver, tell
from slice_engine.cli.console import Console
from slice_engine.cli.targets import Target, expand, passed_over, workspace_for
from slice_engine.cli.verify import run_tests, tell_verification, verification_as_json
from slice_engine.cli.writing import Writer
from slice_engine.runtime.models.pool import ModelPool
from slice_engine.syntax.files import SourceFile
from slice_engine.syntax.module import FunctionKey, Module
from slice_engine.workspace.file import File
from slice_engine.workspace.workspace import Workspace


@dataclass
class _Work:
    """One file on its way."""

    target: Target
    report: FileReport
    file: SourceFile | None = None
    """As it was first read, so that an edit made since then is not written over."""
    drafts: Drafts = field(default_factory=dict)
    proposal: Proposal | None = None


def run(options: argparse.Namespace, console: Console) -> int:
    targets, workspace = expand(options, console), workspace_for(options)
    is_verifying = options.verify is not None
    with Writer(console, is_active=options.write) as writer:
        workspace.index([target.path for target in targets])
        with ModelPool(console.progress) as models:
            drafted = [_drafted(target, workspace, models) for target in targets]
        works = {it.target.path: it for it in drafted}
        busy = [it for it in drafted if it.drafts]
        for work in over_cores(partial(_finished, is_verifying=is_verifying), busy):
            console.progress(Update("Trying the guards", str(work.target.path)))
            works[work.target.path] = work
        proposals = [it.proposal for it in works.values() if it.proposal]
        verification = run_tests(options.verify, proposals, console) if is_verifying else None
        for work in works.values():
            if verification and (reasons := reasons_in(work.target.path, verification.left_out)):
                _leave_out(work, reasons)
            for function in work.report.functions:
                tell(console, work.report.path, function)
            deliver(work.report, options, writer, console)
    if verification:
        tell_verification(verification, console)
    more = {"verification": verification_as_json(verification)} if verification else {}
    return conclude([it.report for it in works.values()], options, console, **more)


def _drafted(target: Target, workspace: Workspace, models: ModelPool) -> _Work:
    work, known = _Work(target, FileReport(target.path)), workspace.file(target.path)
    among = None if target.settings.reader is Reader.MODEL else _with_contracts(known)
    is_sound = not (known.problem or known.skipped or known.syntax_errors)
    if is_sound and among == set() and not target.names:
        return work
    models.progress(Update("Reading", str(target.path)))
    with work.report.catching():
        work.file, module = target.open()
        work.report.skipped = passed_over(work.file, module)
        functions = target.named_in(module) or guardable(module, target.settings, among)
        work.drafts = draft_guards(module, functions, target.settings, models, workspace)
    if known.module:
        workspace.close(known)
    return work


def _with_contracts(file: File) -> set[str]:
    return {
        routine.definition.qualified_name
        for routine in file.routines
        if (it := routine.contract) and (it.documented or it.ruled_out or it.details.unread)
    }


def _finished(work: _Work, is_verifying: bool) -> _Work:
    assert work.file
    with work.report.catching():
        module = Module(work.file.text, work.target.path)
        work.drafts = written(module, work.drafts, work.target.settings)
        steps = list(guard_steps(module, work.drafts))
        work.report.follow(work.file, steps)
        if work.report.diff and is_verifying:
            if (plain := as_statements(work.drafts)) != work.drafts:
                steps = list(guard_steps(module, plain))
            work.proposal = propose(work.target.path, work.file.content, module, steps)
    return work


def _leave_out(work: _Work, reasons: Mapping[FunctionKey, Mapping[str, str]]) -> None:
    assert work.file
    work.report = replace(work.report, functions=[], diff=b"", pending=None)
    with work.report.catching():
        module = Module(work.file.text, work.target.path)
        work.report.follow(work.file, guard_steps(module, work.drafts, reasons))
