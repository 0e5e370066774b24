"""Confine this process, do the job, and report each step on one line of JSON."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import sys
from typing import Any

from . import confinement
from .effects import stop_attribute_changes, stop_effects
from .loading import ProjectImports
from .readable import readable_paths
from .session import Output, Send, Session, describe

_MOST_MIRRORED = 500
_LARGEST_COPY = 100_000


def main(job_file: str) -> None:
    # Only our reports may reach the parent, so all other output is thrown away.
    wire = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(1, 2)
    our_process = os.getpid()

    def report(message: dict[str, Any]) -> None:
        if os.getpid() != our_process:  # An example forked, and its copy came back to us.
            os._exit(0)
        print(json.dumps(message), file=wire, flush=True)

    with open(job_file, encoding="ascii") as stream:
        job = json.load(stream)
    in_force = confinement.limit_resources()
    project = ProjectImports(job["paths"], job["python_path"], job["texts"])
    in_force += _confine(job) if job["confine"] else []
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if job["folder"] and ("writes" in in_force or ("modules" in job and not job["confine"])):
        _link_project_files(job["folder"])
    if "modules" in job:
        _run_docstrings(job, project, report)
    elif "scripts" in job:
        _run_scripts(job, project, report)
    else:
        report({"in_force": in_force, "version": sys.version.split()[0]})


def _confine(job: dict[str, Any]) -> list[str]:
    """Confine with the kernel where possible, and else with Python's audit hooks."""
    scratch, readable = os.getcwd(), None
    if not job["is_trusted"]:
        readable = readable_paths([job["folder"], *job["paths"], *job["python_path"]], job["temp"])
        # A library would crash on settings in the real home folder, which it cannot read.
        os.environ.update(HOME=scratch, USERPROFILE=scratch)
    in_force = confinement.confine(scratch, readable)
    is_users_own_run = job["is_trusted"] and "modules" in job
    if not is_users_own_run and not {"writes", "network"} <= set(in_force):
        stop_effects(scratch=scratch, readable=readable)
    elif "attributes" not in in_force:
        stop_attribute_changes(scratch)
    return in_force


def _link_project_files(folder: str) -> None:
    """Let an example read `data/prices.csv`. What it creates still lands in the scratch folder."""
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in itertools.islice(entries, _MOST_MIRRORED):
            if entry.name.startswith("."):
                continue
            with contextlib.suppress(OSError):
                # Small files are copied, so that an example can write over them.
                if entry.is_file() and entry.stat().st_size < _LARGEST_COPY:
                    with open(entry.path, "rb") as source, open(entry.name, "wb") as copy:
                        copy.write(source.read())
                else:
                    os.symlink(entry.path, entry.name)


def _run_docstrings(job: dict[str, Any], project: ProjectImports, report: Send) -> None:
    with project.set_aside():
        from .docstrings import Runner
    runner = Runner(job, project, report)
    if job["pytest"]:
        try:
            with project.set_aside():
                from .fixtures import run_within_pytest
        except Exception as error:
            report({"event": "pytest failed", "cause": describe(error)})
        else:
            run_within_pytest(runner)
    project.enter()
    runner.run()


def _run_scripts(job: dict[str, Any], project: ProjectImports, report: Send) -> None:
    sys.stdout = Output()
    project.enter()
    session = Session(project, job["module"], job["flags"])
    error = session.load(job["program"], job["setup"], tries_import=job.get("is_imported", False))
    report({"error": error})
    for script in [] if error else job["scripts"]:
        session.reset()
        for snippet in script:
            report(session.run(snippet))
