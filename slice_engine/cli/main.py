"""Run one command, and turn its failures into exit statuses."""

import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence

from slice_engine.base.cores import collect_rarely
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.limits import TOO_DEEP
from slice_engine.cli.arguments import build_parser
from slice_engine.cli.console import Console


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    collect_rarely()
    words = sys.argv[1:] if arguments is None else arguments
    try:
        options = build_parser().parse_args(words)
    except SystemExit as stop:
        if stop.code and words and words[0] == "hook":
            return 1  # To an agent, status 2 means that the edit is to be blocked.
        raise
    # Unwinding ends the child processes and removes half-written files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    console = Console(options.json or options.format in ("json", "sarif"), options.for_agent)
    try:
        command = importlib.import_module(f"slice_engine.cli.commands.{options.command}")
        return int(command.run(options, console))
    except SliceError as error:
        console.fatal(str(error))
        return 2 if isinstance(error, SetupError) else 1
    except RecursionError:
        console.fatal(TOO_DEEP)
        return 1
    except KeyboardInterrupt:
        console.note("slice: interrupted")
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    finally:
        console.clear_progress()
