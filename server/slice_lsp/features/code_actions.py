"""Offer the code actions. Deciding that one applies is cheap; its command does the work."""

from collections.abc import Iterator

from lsprotocol import types

from slice_engine.actions.probe.candidates import is_worth_offering
from slice_engine.base.settings import Code
from slice_engine.base.wording import counted
from slice_engine.decision.decide import decide
from slice_engine.readers.docstring.specification import specify
from slice_engine.syntax.function import Function
from slice_lsp.commands.document import has_undocumented_checks
from slice_lsp.commands.support.arguments import (
    DOCUMENT,
    GENERATE,
    GUARD,
    PROBE,
    RUN_EXAMPLES,
    WRITE_TESTS,
    command_for,
)
from slice_lsp.features.quick_fixes import quick_fixes
from slice_lsp.server import SliceServer
from slice_lsp.state.documents import OpenDocument

_QUICK_FIX, _REWRITE = types.CodeActionKind.QuickFix, types.CodeActionKind.RefactorRewrite
_OTHER = types.CodeActionKind.Refactor


def register(server: SliceServer) -> None:
    options = types.CodeActionOptions(code_action_kinds=[_QUICK_FIX, _REWRITE, _OTHER])
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, options)(code_action)


async def code_action(
    ls: SliceServer, params: types.CodeActionParams
) -> list[types.CodeAction | types.Command]:
    document = ls.documents.get(params.text_document.uri)
    if not document:
        return []
    fixes, ignores = await quick_fixes(ls, document, params)
    function = document.module.function_at(document.positions.offset(params.range.start))
    if function and function.block.is_intact and not function.is_declaration:
        is_guardable = await ls.project.answer_soon(
            lambda: _is_guardable(ls, document, function), True
        )
        is_undocumented = await ls.project.answer_soon(
            lambda: has_undocumented_checks(ls, document, function), False
        )
        fixes += _actions(ls, document, function, params.context, is_guardable, is_undocumented)
    wanted = [getattr(kind, "value", kind) for kind in params.context.only or [""]]
    return [
        action.command if action.command and not ls.takes_action_literals else action
        for action in fixes + ignores
        if any(
            f"{getattr(action.kind, 'value', '')}.".startswith(f"{kind}.".lstrip("."))
            for kind in wanted
        )
    ]


def _is_guardable(ls: SliceServer, document: OpenDocument, function: Function) -> bool:
    routine = ls.project.file(document.buffer).routine_of(function)
    stated_only = ls.configuration.settings_for(document.path).stated_only
    return any(
        decision.is_to_guard(stated_only) for decision in decide(ls.project.workspace, routine)
    )


def _actions(
    ls: SliceServer,
    document: OpenDocument,
    function: Function,
    context: types.CodeActionContext,
    is_guardable: bool,
    is_undocumented: bool,
) -> Iterator[types.CodeAction]:
    def action(title: str, command: str, kind: types.CodeActionKind) -> types.CodeAction:
        return types.CodeAction(
            title=title, kind=kind, command=command_for(title, command, document, function)
        )

    if is_guardable:
        fix = action("Add missing guards", GUARD, _QUICK_FIX)
        fix.diagnostics = [
            shown for shown in context.diagnostics if shown.code == Code.UNENFORCED
        ] or None
        fix.is_preferred = True
        yield fix
    if is_undocumented:
        hints = [shown for shown in context.diagnostics if shown.code == Code.UNDOCUMENTED]
        fix = action("Document the checks", DOCUMENT, _QUICK_FIX if hints else _REWRITE)
        fix.diagnostics = hints or None
        yield fix
    if not ls.is_trusted:
        return
    yield action(
        "Generate guarded implementation", GENERATE, _QUICK_FIX if function.is_stub else _REWRITE
    )
    if count := specify(function).example_count:
        yield action(f"Run {counted(count, 'example')}", RUN_EXAMPLES, _OTHER)
    if is_worth_offering(function):
        yield action("Probe the function", PROBE, _OTHER)
    is_reachable = document.buffer.is_importable and all(
        scope.is_class for scope in function.scopes
    )
    if is_reachable and specify(function).conditions:
        yield action("Write contract tests", WRITE_TESTS, _OTHER)
