"""The code actions that belong to one finding, and carry their edit with them."""

from collections.abc import Iterable, Iterator

from lsprotocol import types

from slice_engine.actions.silence import silencing
from slice_engine.base.settings import Code
from slice_engine.base.wording import one_line
from slice_engine.checks.finding import Finding
from slice_engine.checks.run import findings_in, stages_of
from slice_engine.syntax.text import Edit, Span
from slice_engine.workspace.cache import Cache
from slice_engine.workspace.parts import LivePart
from slice_engine.workspace.workspace import Workspace
from slice_lsp.documents import Document
from slice_lsp.edits import workspace_edit
from slice_lsp.server import SliceServer

_Actions = list[types.CodeAction]


async def quick_fixes(
    ls: SliceServer, document: Document, params: types.CodeActionParams
) -> tuple[_Actions, _Actions]:
    """Return the fixes for the findings in a range, and the actions that ignore them."""
    span = document.positions.span(params.range)
    nothing: list[Finding] = []
    findings = await ls.project.answer_soon(lambda: _findings_at(ls, document, span), nothing)

    def action(title: str, edits: Iterable[Edit], finding: Finding) -> types.CodeAction:
        own = finding.code, document.positions.range(finding.location.span)
        return types.CodeAction(
            title=one_line(title, 80),
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[it for it in params.context.diagnostics if (it.code, it.range) == own]
            or None,
            edit=workspace_edit(ls, document.buffer, edits),
        )

    fixes = [action(*fix, it) for it in findings for fix in _fixes(ls, document, it)]
    silencings = {edit: it for it in findings if (edit := silencing(it))}
    ignores = [
        action("Ignore this finding" + f" ({it.code})" * (len(silencings) > 1), [edit], it)
        for edit, it in silencings.items()
    ]
    return list({it.title: it for it in fixes}.values()), ignores


def _findings_at(ls: SliceServer, document: Document, span: Span) -> list[Finding]:
    file, ignored = (
        ls.project.file(document.buffer),
        ls.configuration.settings_for(document.path).ignore,
    )
    return [
        finding
        for part in [it for it in file.parts if it.origin <= span.start][-1:]
        for codes in stages_of(ignored)
        for finding in findings_in(ls.project.workspace, part, codes)
        if finding.code is not Code.CONTRACT_ONLY
        and (finding.location.span.touches(span.start) or finding.location.span.overlaps(span))
    ]


def _fixes(
    ls: SliceServer, document: Document, finding: Finding
) -> Iterator[tuple[str, tuple[Edit, ...]]]:
    part, workspace = finding.routine.part, ls.project.workspace
    if finding.code is Code.MISMATCH and isinstance(part, LivePart):
        # It brings in the docstring writer, which the server need not load in order to start.
        from slice_engine.actions.reconcile.fixes import fixes_for

        scratch = Workspace(workspace.folders, workspace.python, Cache())
        for fix in fixes_for(scratch, document.module, part.functions[finding.routine.index]):
            if fix.finding == finding.location.span:
                yield fix.title, fix.edits
