"""`slice mcp`."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from slice_engine.base.errors import SetupError
from slice_engine.cli.console import Console


def run(options: argparse.Namespace, console: Console) -> int:
    if not find_spec("mcp"):
        raise SetupError("this needs the extra `mcp`; in a clone, run: pip install '.[mcp]'")
    from slice_engine.mcp.server import build_server

    build_server(Path.cwd()).run()
    return 0
