"""The code actions that belong to one finding, and carry their edit with them."""

from collections.abc import Iterable, Iterator
from typing import Any

from lsprotocol import types

from slice_engine.actions.misspelling import respellings
from slice_engine.actions.silence import silencing
from slice_engine.base.errors import SliceError
from slice_engine.base.settings import Code
from slice_engine.base.wording import one_line
from slice_engine.checks.finding import Finding
from slice_engine.checks.run import findings_in, stages_of
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Edit, Span
from slice_engine.syntax.text import apply_edits as edited
from slice_engine.workspace.cache import Cache
from slice_engine.workspace.workspace import Workspace
from slice_lsp.client.edits import apply_edits, workspace_edit
from slice_lsp.server import Reply, SliceServer
from slice_lsp.state.documents import OpenDocument

_APPLY_FIX = "slice.applyFix"
_CORRECTED = {Code.DEAD_GUARD: "check", Code.MISMATCH: "message", Code.CONFLICT: "docstring"}
_Actions = list[types.CodeAction]


def register(server: SliceServer) -> None:
    server.add_command(_APPLY_FIX, apply_fix)


async def apply_fix(ls: SliceServer, fix: dict[str, Any]) -> Reply:
    """Make the edit for a client whose code actions can only be commands."""

    def edits_for(_: Module) -> list[Edit]:
        if ls.documents[fix["uri"]].buffer.revision != fix["revision"]:
            raise SliceError("the file was edited meanwhile, so nothing was applied")
        return [Edit(Span(start, end), text) for start, end, text in fix["edits"]]

    await apply_edits(ls, fix["uri"], "fix", edits_for)
    return {"applied": True}


async def quick_fixes(
    ls: SliceServer, document: OpenDocument, params: types.CodeActionParams
) -> tuple[_Actions, _Actions]:
    """Return the fixes for the findings in a range, and the actions that ignore them."""
    span = document.positions.span(params.range)
    nothing: list[Any] = []
    findings = await ls.project.answer_soon(lambda: _findings_at(ls, document, span), nothing)

    def offer(title: str, edits: Iterable[Edit], finding: Finding) -> types.CodeAction:
        own = finding.code, document.positions.range(finding.location.span)
        action = types.CodeAction(
            title=title,
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[
                shown for shown in params.context.diagnostics if (shown.code, shown.range) == own
            ]
            or None,
        )
        if ls.takes_action_literals:
            action.edit = workspace_edit(ls, document.buffer, edits)
        else:
            rows = [[*edit.span, edit.text] for edit in edits]
            argument = {"uri": document.uri, "revision": document.buffer.revision, "edits": rows}
            action.command = types.Command(title=title, command=_APPLY_FIX, arguments=[argument])
        return action

    fixes = [offer(*fix, finding) for finding in findings for fix in _fixes(ls, document, finding)]
    findings = [*findings, *_probe_findings_at(ls, document, span)]
    silencings = {edit: finding for finding in findings if (edit := silencing(finding))}
    ignores = [
        offer("Ignore this finding" + f" ({finding.code})" * (len(silencings) > 1), [edit], finding)
        for edit, finding in silencings.items()
    ]
    # This comes last, since the text may change while it waits.
    respelt = await ls.project.answer_soon(lambda: _respelt(ls, findings), nothing, has_draft=True)
    for edit, call in respelt:
        fixes.append(offer(f'Fix the call: "{edit.text}"', [edit], call))
        fixes[-1].is_preferred = True
    return list({fix.title: fix for fix in fixes}.values()), ignores


def _findings_at(ls: SliceServer, document: OpenDocument, span: Span) -> list[Finding]:
    file = ls.project.file(document.buffer)
    ignored = ls.configuration.settings_for(document.path).ignore
    parts_so_far = [part for part in file.parts if part.origin <= span.start]
    return [
        finding
        for part in parts_so_far[-1:]
        for codes in stages_of(ignored)
        for finding in findings_in(ls.project.workspace, part, codes)
        if finding.code is not Code.CONTRACT_ONLY and _is_within(finding.location.span, span)
    ]


def _respelt(ls: SliceServer, findings: list[Finding]) -> list[tuple[Edit, Finding]]:
    calls = (finding for finding in findings if finding.code is Code.VIOLATING_CALL)
    return [(edit, call) for call in calls for edit in respellings(ls.project.workspace, call)]


def _probe_findings_at(ls: SliceServer, document: OpenDocument, span: Span) -> Iterator[Finding]:
    for start, report in document.buffer.run_results.probes.items():
        for found in report.counterexamples:
            if _is_within(found.span, span) and (function := document.module.function_at(start)):
                routine = ls.project.file(document.buffer).routine_of(function)
                location = routine.at(found.span.shifted(-routine.part.origin))
                yield Finding(location, found.code, found.severity, found.message, routine)


def _is_within(found: Span, selection: Span) -> bool:
    return found.touches(selection.start) or found.overlaps(selection)


def _fixes(
    ls: SliceServer, document: OpenDocument, finding: Finding
) -> Iterator[tuple[str, tuple[Edit, ...]]]:
    routine, workspace = finding.routine, ls.project.workspace
    if finding.correction is not None:
        edits = (Edit(finding.location.span, finding.correction),)
        corrected = Module(
            edited(document.module.text, edits), document.module.path, document.module
        )
        if len(corrected.broken) <= len(document.module.broken):
            yield f"Fix the {_CORRECTED[finding.code]}: {one_line(finding.correction, 80)}", edits
    elif finding.code is Code.MISMATCH and routine:
        # It brings in the docstring writer, which the server need not load in order to start.
        from slice_engine.actions.reconcile.fixes import fixes_for

        scratch = Workspace(workspace.folders, workspace.python, Cache())
        for fix in fixes_for(scratch, document.module, routine.function):
            if fix.finding == finding.location.span:
                yield fix.title, fix.edits
