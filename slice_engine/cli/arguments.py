"""The commands and their options."""

import argparse
from pathlib import Path
from typing import Any

from slice_engine import __version__
from slice_engine.base.settings import Code, Reader, Style
from slice_engine.base.wording import listed

_TARGET = "a file, a folder, or FILE::Qualified.name"
_EPILOG = f"""\
A TARGET is {_TARGET}.
Exit status: 0 done or clean; 1 findings, failing examples, or a function that could not be done;
2 wrong usage or a broken set-up."""
_FORMATS = ("text", "github", "json", "sarif")
_METHODS = ("base", "codetree", "specfix", "published", "default")
_PARTS = ("rules", "view", "selection", "thrift", "screening", "witnesses", "repair")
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
        "slice check .\nslice check src --since main\nslice check . --write-baseline slice-baseline.txt",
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
    "hook": (
        "answer a coding agent's after-edit event, on stdin, with the findings that are new since HEAD",
        "slice hook    as the command of a hook in Claude Code, Codex or Gemini CLI",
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


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="slice",
        description="Read a docstring as the specification, and make the function keep its contract.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"slice {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (summary, examples) in _COMMANDS.items():
        subparsers.add_parser(
            name,
            help=summary,
            description=summary[0].upper() + summary[1:] + ".",
            epilog="examples:\n  " + examples.replace("\n", "\n  ") + f"\n\n{_EPILOG}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
    _add_options(subparsers.choices)
    return parser


def _add_options(parsers: dict[str, argparse.ArgumentParser]) -> None:
    def add(commands: str, usage: str, help: str, **details: Any) -> None:
        """`usage` is as in `--model NAME`. A flag that takes no value is a switch."""
        name, _, metavar = usage.partition(" ")
        if metavar:
            details["metavar"] = metavar
        elif "choices" not in details:
            details.setdefault("action", "store_true")
        for command in commands.split():
            parsers[command].add_argument(name, help=help, **details)

    with_targets = "generate guard document check examples probe tests explain"
    with_model = "generate guard explain bench doctor"
    with_sandbox = "generate guard examples probe tests bench doctor"
    for parser in parsers.values():
        parser.set_defaults(python=None, no_cache=False, json=False, format="text")

    add(with_targets, "targets TARGET", _TARGET, nargs="+")
    add("mcp", "folder FOLDER", "default: the current one", nargs="?", default=".")
    add("bench", "tasks TASKS.jsonl", "one task a line", type=Path)
    add(f"{with_targets} bench doctor", "--json", "print one JSON object on stdout")
    add("mcp", "--json", "report a failure to start as JSON")
    # `slice mcp` passes it. The targets must then lie in the current folder, and no code is trusted.
    add(" ".join(parsers), "--for-agent", argparse.SUPPRESS)

    add("generate guard document", "--write", "change the files instead of printing a diff")
    add("generate", "--force", "with --write, also write a body that fails an example")
    add(
        "generate",
        "--bodies FILE",
        "choose among the bodies in this JSON list, and ask no model; - is standard input",
    )
    add(
        "guard",
        "--verify COMMAND",
        "run your tests once with the guards watching, and leave out each that they trip",
    )
    add(
        "generate guard tests bench",
        "--style",
        "assert (the default), raise TypeError and ValueError, or icontract decorators",
        choices=[style.value for style in Style],
    )
    add(
        "generate bench",
        "--budget SECONDS",
        "the time for each function, after which the best body so far is taken (default: 120)",
        dest="generate_seconds",
        type=float,
    )
    add(
        "probe",
        "--budget SECONDS",
        "the time for each function (default: 3)",
        dest="probe_seconds",
        type=float,
    )

    add("check", "--format", "default: text", choices=_FORMATS)
    codes = {"type": _codes, "action": "extend"}
    add("check", "--select CODES", "report only these, as in a,b", **codes)
    add("check", "--ignore CODES", "leave these out", dest="also_ignored", **codes)
    add(
        "check",
        "--fail-on",
        "the least severity that gives status 1 (default: information)",
        choices=["information", "warning", "error"],
        default="information",
    )
    add("check", "--since REV", "report only the findings that this git revision did not have")
    add("check", "--baseline FILE", "report only the findings that it does not hold")
    add("check", "--write-baseline FILE", "record today's findings there")
    add("check", "--stdin-filename NAME", "with - for TARGET, the file that the input stands for")
    add("check", "--no-cache", "neither read nor write the analysis cache")
    add("check", "--hints", "also list the hints, as JSON and SARIF always do")
    add("check", "--contract-only", "also list the contract-only segments")

    add(
        "bench",
        "--method",
        "what to measure; repeat it to compare (default: default)",
        choices=_METHODS,
        action="append",
    )
    add(
        "bench",
        "--without",
        "also measure the default method without this part; may be repeated",
        choices=_PARTS,
        action="append",
    )
    add("bench", "--every N", "take every Nth task, from the first", type=_positive, default=1)
    add("bench", "--limit N", "take at most N tasks", type=_positive)
    add("bench", "--replay FILE", "choose among recorded candidates; no model or guards", type=Path)
    add("bench", "--candidates N", "replay the first N (default: 5)", type=_positive, default=5)
    add("bench", "--jobs N", "tasks side by side on a server (default: 4)", type=_positive)
    add(
        "bench",
        "--out FOLDER",
        "where results and cached replies go; the same folder resumes (default: slice-bench)",
        type=Path,
        default="slice-bench",
    )

    readers = [reader.value for reader in Reader]
    add("generate bench", "--reader", "what reads the conditions (default: both)", choices=readers)
    add("guard explain", "--reader", "what reads the conditions (default: rules)", choices=readers)
    add("check tests", "--reader", "what reads the conditions", choices=["rules"])
    add(
        with_model, "--model MODEL", "a hub id or folder, or the server's name for it (SLICE_MODEL)"
    )
    add(
        with_model,
        "--base-url URL",
        "an OpenAI-compatible server; without one the embedded model runs "
        "(SLICE_BASE_URL; its key is SLICE_API_KEY)",
    )
    add(
        f"{with_sandbox} check explain mcp hook",
        "--python PATH",
        "the interpreter that runs examples, and whose packages are read (default: the project's)",
    )
    add(
        with_sandbox,
        "--no-confine",
        "let examples use the network and write files",
        dest="confine_examples",
        action="store_false",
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
