"""The parent's side: start a child, hold it to its time, and end all that it started."""

import contextlib
import json
import os
import queue
import signal
import subprocess
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO, Any

from slice_engine.base.errors import SetupError
from slice_engine.base.processes import tied_process
from slice_engine.base.settings import Settings
from slice_engine.runtime.sandbox.identity import identify
from slice_engine.runtime.sandbox.interpreter import find_interpreter
from slice_engine.runtime.sandbox.program import Piece, program_for, surroundings
from slice_engine.runtime.sandbox.snippets import Outcome, Raised, Snippet
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module

LOAD_SECONDS = 30.0
"""Importing a large library takes far longer than any example should."""

_CHILD = Path(__file__).with_name("child.py")
_LONGEST_REPORT = 1 << 17
_MOST_UNFINISHED = 20
# Anything else could hold a secret.
_PASSED_ON = (
    "PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "PYTHONHOME", "PYTHONUSERBASE", "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH", "SYSTEMROOT", "HOME", "USERPROFILE", "APPDATA",
)  # fmt: skip


class _Stopped(Exception):
    """The child ended, or was ended, before it answered."""


@dataclass(frozen=True)
class Capabilities:
    version: str
    in_force: tuple[str, ...]


def run_snippets(
    module: Module,
    function: Function,
    snippets: Sequence[Snippet],
    settings: Settings,
    *,
    give_up: bool = False,
) -> list[Outcome]:
    """Run snippets in order. One that kills the child fails alone, unless `give_up` is set."""
    sources = [settings.example_setup, *(snippet.source for snippet in snippets)]
    program = program_for(module, function, sources) if snippets else []
    return run_program(program, snippets, settings, module.path, give_up=give_up)


def run_for_each(
    module: Module, snippets: Mapping[Function, Sequence[Snippet]], settings: Settings
) -> dict[Function, list[Outcome]]:
    """Run several functions' snippets in as few children as may be. Each gives up by itself."""
    groups = defaultdict(list)
    for function in snippets:
        groups[surroundings(module, function)].append(function)
    found: dict[Function, list[Outcome]] = {}
    for functions in groups.values():
        runs = (enumerate(snippets[it]) for it in functions)
        joined = [replace(it, starts_afresh=not index) for run in runs for index, it in run]
        sources = [settings.example_setup, *(snippet.source for snippet in joined)]
        program = program_for(module, functions[0], sources, functions[1:])
        outcomes = iter(run_program(program, joined, settings, module.path, give_up=True))
        found |= {it: list(islice(outcomes, len(snippets[it]))) for it in functions}
    return found


def run_program(
    program: list[Piece],
    snippets: Sequence[Snippet],
    settings: Settings,
    path: Path | None = None,
    *,
    give_up: bool = False,
    is_saved: bool = False,
) -> list[Outcome]:
    """With `is_saved`, the program is the file's own code, and is not run if its package ran it."""
    fatal: dict[int, Outcome] = {}
    outcomes: dict[int, Outcome] = {}
    while len(outcomes) < len(snippets):
        # Earlier snippets run again, since later ones may rely on what they set up.
        order = [index for index in range(len(snippets)) if index not in fatal]
        with _child(program, [snippets[i] for i in order], path, settings, is_saved) as child:
            try:
                if error := child.read(max(LOAD_SECONDS, settings.example_timeout)).get("error"):
                    raise _Stopped(error)
            except _Stopped as stop:
                return [
                    _failed(snippet, f"the module did not load: {stop}") for snippet in snippets
                ]
            for index in order:
                try:
                    report = child.read(settings.example_timeout)
                except _Stopped as stop:
                    outcomes[index] = fatal[index] = _failed(snippets[index], str(stop))
                    break
                refusals = tuple((number, how) for number, how in report.pop("refusals"))
                raised = report.pop("raised")
                outcomes[index] = Outcome(
                    **report, refusals=refusals, raised=raised and Raised(*raised)
                )
        if len(fatal) >= (1 if give_up else _MOST_UNFINISHED):
            earlier = "an earlier example" if give_up else f"{len(fatal)} earlier examples"
            skipped = f"it was not run, since {earlier} did not finish"
            later = range(max(fatal) + 1, len(snippets))
            end = next((i for i in later if snippets[i].starts_afresh), len(snippets))
            return [
                *(outcomes.get(i) or _failed(snippets[i], skipped) for i in range(end)),
                *run_program(
                    program, snippets[end:], settings, path, give_up=give_up, is_saved=is_saved
                ),
            ]
    return [outcomes[index] for index in range(len(snippets))]


def sandbox_capabilities(settings: Settings) -> Capabilities:
    """Start an empty child, and ask it what holds."""
    with _child([], [], None, settings) as child:
        try:
            report = child.read(LOAD_SECONDS)
            return Capabilities(report["version"], tuple(report["in_force"]))
        except (_Stopped, KeyError):
            raise SetupError(
                "the interpreter cannot run examples; it must be Python 3.9 or later"
            ) from None


def _failed(snippet: Snippet, cause: str) -> Outcome:
    return Outcome(False, (snippet.exception or snippet.expected).strip() or "it to finish", cause)


class _Child:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=(process.stdout,), daemon=True).start()

    def read(self, seconds: float) -> dict[str, Any]:
        try:
            return dict(json.loads(self._lines.get(timeout=seconds)))
        except queue.Empty:
            raise _Stopped(f"it ran for more than {seconds:g} s") from None
        except (ValueError, TypeError):
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
            status = self._process.returncode or 0
            how = (
                f"crashed ({signal.strsignal(-status)})"
                if status < 0
                else f"exited with status {status}"
            )
            raise _Stopped(f"the process {how}") from None

    def _listen(self, stream: IO[bytes]) -> None:
        with stream:
            while (line := stream.readline(_LONGEST_REPORT)).endswith(b"}\n") or line.endswith(
                b"}\r\n"
            ):
                self._lines.put(line)
        self._lines.put(b"")


@contextlib.contextmanager
def _child(
    program: list[Piece],
    snippets: list[Snippet],
    path: Path | None,
    settings: Settings,
    is_saved: bool = False,
) -> Iterator[_Child]:
    python, _ = find_interpreter(settings.python, path)
    with tempfile.TemporaryDirectory(prefix="slice-", ignore_cleanup_errors=True) as folder:
        job, scratch = Path(folder, "job.json"), Path(folder, "scratch")
        scratch.mkdir()
        description = {
            **identify(path)._asdict(),
            "program": program,
            "is_saved": is_saved,
            "snippets": [asdict(snippet) for snippet in snippets],
            "flags": settings.doctest_flags,
            "setup": settings.example_setup,
            "confine": settings.confine_examples,
        }
        job.write_text(json.dumps(description), encoding="ascii")
        starting = tied_process(
            [python, "-B", str(_CHILD), str(job)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=scratch,
            env=_environment(scratch),
        )
        with contextlib.ExitStack() as stack:
            try:
                process = stack.enter_context(starting)
            except OSError as error:
                raise SetupError(
                    f"cannot start {python} ({error.strerror}); check --python"
                ) from error
            yield _Child(process)


def _environment(scratch: Path) -> dict[str, str]:
    search = [os.path.abspath(p) for p in os.environ.get("PYTHONPATH", "").split(os.pathsep) if p]
    return {
        **{name: os.environ[name] for name in _PASSED_ON if name in os.environ},
        **dict.fromkeys(["TMPDIR", "TEMP", "TMP", "XDG_CACHE_HOME", "MPLCONFIGDIR"], str(scratch)),
        "PYTHONPATH": os.pathsep.join(search),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
    }
