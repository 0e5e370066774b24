"""Parse the command line, run one command, and turn its failures into exit statuses."""

import argparse
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from slice_engine import __version__
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.limits import TOO_DEEP
from slice_engine.base.settings import Code, Reader, Style
from slice_engine.base.tuning import collect_rarely
from slice_engine.base.wording import listed
from slice_engine.cli.console import Console

_TARGET = "a file, a folder, or FILE::Qualified.name"
_EPILOG = f"""\
A TARGET is {_TARGET}.
Exit status: 0 done or clean; 1 findings, failing examples, or a function that could not be done;
2 wrong usage or a broken set-up."""
_COMMANDS = {
    "generate": (
        "write a guarded body for each documented stub, or for the function named",
        "slice generate stats.py            show the diff\n"
        "slice generate stats.py --write    change the file\n"
        "slice generate stats.py::Window.mean --base-url http://localhost:8080/v1",
    ),
    "guard": (
        "keep each body, and add the guards that are missing",
        "slice guard src\nslice guard src --style raise --write\n"
        'slice guard src --verify "pytest -q" --write',
    ),
    "document": (
        "write the conditions that the code checks into each docstring, in its own style",
        "slice document src\nslice document stats.py::median --write",
    ),
    "check": (
        "report where code and contract disagree; loads no model and runs no code",
        "slice check .\nslice check src --format github\nslice check . --write-baseline slice-baseline.txt",
    ),
    "examples": ("run the docstring examples", "slice examples stats.py"),
    "probe": (
        "run each function on inputs that its contract allows, and report crashes and broken promises",
        "slice probe src\nslice probe stats.py::median --budget 30",
    ),
    "tests": (
        "print a pytest module that tries each condition from both sides",
        "slice tests stats.py > test_stats_contract.py\nslice tests stats.py::median",
    ),
    "explain": (
        "show how a docstring is read: segments, conditions, graph and functional view",
        "slice explain stats.py::median\nslice explain stats.py::median --reader model",
    ),
    "mcp": (
        "serve a coding agent over the Model Context Protocol, on stdio, within one folder",
        "slice mcp\nslice mcp ~/shop --python ~/shop/.venv/bin/python",
    ),
    "bench": (
        "measure SSR, pass@1 and CSR on a file of tasks",
        "slice bench examples/tasks.jsonl\n"
        "slice bench tasks.jsonl --method base --method default --without view\n"
        "slice bench tasks.jsonl --replay candidates.jsonl --without selection",
    ),
    "doctor": (
        "say which interpreter, model and sandbox are in use, and what is wrong",
        "slice doctor",
    ),
}


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    collect_rarely()
    options = build_parser().parse_args(arguments)
    # Unwinding ends the child processes and removes half-written files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    console = Console(as_json=options.json or getattr(options, "format", "") in ("json", "sarif"))
    module = f"slice_engine.cli.{options.command}"
    try:
        with console:
            return int(importlib.import_module(module).run(options, console))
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


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="slice",
        description="Read a docstring as the specification, and make the function keep its contract.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"slice {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (summary, examples) in _COMMANDS.items():
        command = commands.add_parser(
            name,
            help=summary,
            description=summary[0].upper() + summary[1:] + ".",
            epilog="examples:\n  " + examples.replace("\n", "\n  ") + f"\n\n{_EPILOG}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        _add_options(command, name)
    return parser


def _add_options(command: argparse.ArgumentParser, name: str) -> None:
    add = command.add_argument
    command.set_defaults(python=None, no_cache=False)
    # `slice mcp` passes it. The targets must then lie in the current folder, and no code is trusted.
    add("--for-agent", action="store_true", help=argparse.SUPPRESS)
    if name in ("mcp", "explain"):
        add("--python", metavar="PATH", help="the project's interpreter (default: the one found)")
    if name == "mcp":
        add("folder", nargs="?", default=".", metavar="FOLDER", help="default: the current one")
        add("--json", action="store_true", help="report a failure to start as JSON")
        return
    if name == "bench":
        _add_bench_options(command)
    elif name != "doctor":
        add("targets", nargs="+", metavar="TARGET", help=_TARGET)
    add("--json", action="store_true", help="print one JSON object on stdout")
    if name in ("generate", "guard", "document"):
        add("--write", action="store_true", help="change the files instead of printing a diff")
    if name in ("generate", "guard", "tests", "bench"):
        add(
            "--style",
            choices=[style.value for style in Style],
            help="assert (the default), raise TypeError and ValueError, or icontract decorators",
        )
    if name == "guard":
        add(
            "--verify",
            metavar="COMMAND",
            help="run your tests once with the guards watching, and leave out each that they trip",
        )
    if name == "generate":
        add(
            "--force",
            action="store_true",
            help="with --write, also write a body that fails an example",
        )
    if name in ("generate", "bench"):
        add(
            "--budget",
            dest="generate_seconds",
            type=float,
            metavar="SECONDS",
            help="the time for each function, after which the best body so far is taken (default: 120)",
        )
        add(
            "--bodies",
            metavar="FILE",
            help="choose among the bodies in this JSON list, and ask no model; - is standard input",
        )
    if name == "check":
        _add_check_options(command)
    if name == "probe":
        add(
            "--budget",
            dest="probe_seconds",
            type=float,
            metavar="SECONDS",
            help="the time for each function (default: 3)",
        )
    if name not in ("document", "examples", "probe", "doctor"):
        readers = ["rules"] if name in ("check", "tests") else [reader.value for reader in Reader]
        default = "both" if name in ("generate", "bench") else "rules"
        add("--reader", choices=readers, help=f"what reads the conditions (default: {default})")
    if name not in ("check", "document", "examples", "probe", "tests"):
        add("--model", help="a hub id or folder, or the server's name for it (SLICE_MODEL)")
        add(
            "--base-url",
            metavar="URL",
            help="an OpenAI-compatible server; without one the embedded model runs "
            "(SLICE_BASE_URL; its key is SLICE_API_KEY)",
        )
    if name not in ("check", "document", "explain"):
        add(
            "--python", metavar="PATH", help="the interpreter for examples (default: the project's)"
        )
        add(
            "--no-confine",
            dest="confine_examples",
            action="store_const",
            const=False,
            help="let examples use the network and write files",
        )


def _add_check_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add(
        "--format",
        choices=["text", "github", "json", "sarif"],
        default="text",
        help="default: text",
    )
    add(
        "--select",
        type=_codes,
        action="extend",
        metavar="CODES",
        help="report only these, as in a,b",
    )
    add(
        "--ignore",
        dest="also_ignored",
        type=_codes,
        action="extend",
        metavar="CODES",
        help="leave these out",
    )
    add(
        "--fail-on",
        choices=["information", "warning", "error"],
        default="information",
        help="the least severity that gives status 1 (default: information)",
    )
    add("--baseline", metavar="FILE", help="report only the findings that it does not hold")
    add("--write-baseline", metavar="FILE", help="record today's findings there")
    add(
        "--stdin-filename",
        metavar="NAME",
        help="with - for TARGET, the file that the input stands for",
    )
    add(
        "--python",
        metavar="PATH",
        help="whose installed packages calls are checked against (default: the project's)",
    )
    add("--no-cache", action="store_true", help="neither read nor write the analysis cache")
    add("--contract-only", action="store_true", help="also list the contract-only segments")


def _add_bench_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("tasks", type=Path, metavar="TASKS.jsonl", help="one task a line")
    add(
        "--method",
        action="append",
        choices=["base", "codetree", "specfix", "published", "default"],
        help="what to measure; repeat it to compare (default: default)",
    )
    add(
        "--without",
        action="append",
        default=[],
        choices=["view", "selection", "thrift", "screening", "witnesses", "repair"],
        help="also measure the default method without this part; may be repeated",
    )
    add(
        "--every",
        type=_positive,
        default=1,
        metavar="N",
        help="take every Nth task, from the first",
    )
    add("--limit", type=_positive, metavar="N", help="take at most N tasks")
    add(
        "--replay",
        type=Path,
        metavar="FILE",
        help="choose among recorded candidates; no model, no guards",
    )
    add(
        "--candidates",
        type=_positive,
        default=5,
        metavar="N",
        help="replay the first N (default: 5)",
    )
    add("--jobs", type=_positive, metavar="N", help="tasks side by side on a server (default: 4)")
    add(
        "--out",
        type=Path,
        default=Path("slice-bench"),
        metavar="FOLDER",
        help="where results and cached replies go; the same folder resumes (default: slice-bench)",
    )


def _codes(text: str) -> list[Code]:
    try:
        return [Code(word) for word in text.replace(",", " ").split() or [text]]
    except ValueError:
        raise argparse.ArgumentTypeError(f"must be among {listed(Code)}, not {text!r}") from None


def _positive(text: str) -> int:
    if not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 up, not {text!r}")
    return int(text)
