"""`slice mcp`."""

import argparse
import os
from importlib.util import find_spec
from pathlib import Path

from slice_engine.base.errors import SetupError
from slice_engine.base.settings import Settings
from slice_engine.cli.console import Console
from slice_engine.runtime.sandbox.interpreter import find_interpreter
from slice_engine.runtime.sandbox.run import sandbox_capabilities


def run(options: argparse.Namespace, console: Console) -> int:
    if not find_spec("mcp"):
        raise SetupError("this needs the extra `mcp`; in a clone, run: pip install '.[mcp]'")
    # An agent starts us without a shell, so nothing has expanded `~`.
    folder = Path(os.path.realpath(os.path.expanduser(options.folder)))
    python = options.python
    if python and os.path.exists(python):
        python = os.path.abspath(python)
    try:
        os.chdir(folder)
    except OSError as error:
        raise SetupError(f"cannot serve the folder {options.folder}: {error.strerror}") from error
    if python:
        python, _ = find_interpreter(python, None)
        sandbox_capabilities(Settings(python=python))  # A wrong one is an error before any call.
    from slice_engine.mcp.server import build_server

    build_server(folder, python).run()
    return 0
