"""Every feature and command that the server has."""

from slice_lsp.client import status
from slice_lsp.commands import contract_tests, document, examples, generate_and_guard, probe, runs
from slice_lsp.features import (
    code_actions,
    completion,
    diagnostics,
    disk,
    hover,
    lenses,
    lifecycle,
    quick_fixes,
    sync,
)
from slice_lsp.server import SliceServer

_FEATURES = (
    lifecycle,
    sync,
    disk,
    diagnostics,
    hover,
    completion,
    code_actions,
    quick_fixes,
    lenses,
    status,
)
_COMMANDS = (runs, examples, probe, generate_and_guard, document, contract_tests)


def build_server() -> SliceServer:
    server = SliceServer()
    for module in (*_FEATURES, *_COMMANDS):
        module.register(server)
    return server
