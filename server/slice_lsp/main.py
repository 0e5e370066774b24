"""Start the server on stdio."""

import argparse
import gc
import os
import sys

from slice_engine import __version__


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="slice-lsp", description="The slice language server, on stdio."
    )
    parser.add_argument("--version", action="version", version=f"slice-lsp {__version__}")
    parser.add_argument("--stdio", action="store_true", help="accepted for clients that pass it")
    parser.parse_known_args()

    wire = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A stray print would corrupt the stream.

    gc.disable()  # Start-up makes many objects, and all of them stay.
    from slice_lsp.registry import build_server

    server = build_server()
    gc.freeze()
    gc.enable()
    try:
        server.start_io(stdout=wire)
    finally:
        server.stop_workers()
    sys.exit(server.exit_status)
