"""`slice bench`."""

import argparse
import json
import re
import sys
from pathlib import Path

from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.writing import write_file
from slice_engine.bench import report
from slice_engine.bench.chart import chart
from slice_engine.bench.methods import METHODS, without
from slice_engine.bench.replies import ReplyCache
from slice_engine.bench.run import Bench, TaskResult
from slice_engine.bench.tasks import read_recordings, read_tasks
from slice_engine.cli.console import Console
from slice_engine.cli.targets import settings_for
from slice_engine.runtime.models.pool import ModelPool

_JOBS_FOR_A_SERVER = 4


def run(options: argparse.Namespace, console: Console) -> int:
    if sys.platform == "win32":
        raise SetupError("slice bench needs the timers of a POSIX system")
    # The project that it is run from must not change a score.
    settings = settings_for(None, options, console)
    if options.replay and {"codetree", "specfix"}.intersection(options.method or ()):
        raise SetupError("codetree and specfix must ask a model, so they cannot be replayed")
    tasks = read_tasks(options.tasks)
    recordings = read_recordings(options.replay) if options.replay else {}
    recordings = {name: codes[: options.candidates] for name, codes in recordings.items()}
    tasks = [task for task in tasks if not options.replay or task.id in recordings]
    tasks = tasks[:: options.every][: options.limit]
    if not tasks:
        raise SetupError(f"{options.replay} has no candidates for these tasks")
    named = [METHODS[name] for name in options.method or ["default"]]
    named += map(without, options.without or ())
    methods = list(dict.fromkeys(named))
    jobs = (options.jobs or _JOBS_FOR_A_SERVER) if settings.base_url else 1

    done: dict[tuple[str, str], TaskResult] = {}
    with ModelPool(console.progress) as models:
        cache = ReplyCache(options.out / "replies", settings.generate_seconds)
        bench = Bench(settings, models, cache, recordings)
        _write(options.out / ".gitignore", "*\n", only_if_new=True)
        for attempt in bench.run(tasks, methods, jobs):
            done[attempt.method, attempt.task.id] = attempt
            name = re.sub(r"[^\w.-]", "_", attempt.task.id)
            _write(options.out / attempt.method / f"{name}.py", attempt.source)
            count = f"[{len(done)}/{len(tasks) * len(methods)}] "
            verdict = _verdict(attempt, has_guards=not recordings)
            console.note((count, "dim"), f"{attempt.task.id} {attempt.method}: ", verdict)
            # An interrupted run leaves the figures of the tasks that every method has finished.
            if all((method.name, attempt.task.id) in done for method in methods):
                model = "recorded candidates" if recordings else models.model(settings).name
                results = report.results(done, tasks, methods, model, has_guards=not recordings)
                _write(options.out / "results.json", json.dumps(results, indent=1) + "\n")
                _write(options.out / "table.md", report.table(results) + "\n")
                _write(options.out / "chart.svg", chart(results))

    console.out(report.table(results))
    console.document(results)
    console.note(f"Wrote results.json, table.md, chart.svg and the modules to {options.out}.")
    return 0


def _verdict(attempt: TaskResult, has_guards: bool) -> tuple[str, str]:
    score = attempt.score
    if attempt.error:
        return attempt.error, "red"
    faults = ["refuses valid input" if score.over_rejected else "wrong result"] * (not score.passed)
    faults += ["lets bad input through"] * (has_guards and not score.csr)
    return (", ".join(faults), "yellow") if faults else ("solved", "green")


def _write(file: Path, text: str, only_if_new: bool = False) -> None:
    try:
        if not (only_if_new and file.parent.exists()):
            file.parent.mkdir(parents=True, exist_ok=True)
            write_file(file, text.encode(), file.read_bytes() if file.exists() else None)
    except OSError as error:
        raise SetupError(f"cannot write {file}: {error.strerror}; check --out") from error
    except SliceError as error:
        raise SetupError(f"{file}: {error}") from error
