"""Every feature and command that the server has."""

from slice_lsp.client import status
from slice_lsp.commands import contract_tests, document, examples, generate_and_guard, probe
from slice_lsp.commands.support import run_results
from slice_lsp.features import (
    code_actions,
    completion,
    diagnostics,
    disk,
    lenses,
    lifecycle,
    quick_fixes,
    sync,
)
from slice_lsp.features.hover import handler as hover
from slice_lsp.server import SliceServer

_STATE = (lifecycle, sync, disk, status)
_FEATURES = (diagnostics, hover, completion, code_actions, quick_fixes, lenses)
_COMMANDS = (run_results, examples, probe, generate_and_guard, document, contract_tests)


def build_server() -> SliceServer:
    server = SliceServer()
    for module in (*_STATE, *_FEATURES, *_COMMANDS):
        module.register(server)
    return server
