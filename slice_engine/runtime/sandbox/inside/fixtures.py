"""Run the docstrings within pytest, for the sake of the project's fixtures, marks and filters.

pytest only collects them and sets them up. Any that it does not reach then run without it.
"""

from __future__ import annotations

import doctest
import io
import re
import sys
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest
from _pytest.doctest import DoctestItem

from .docstrings import FoundDocstring, Runner
from .session import describe

# The project's own `addopts` could start workers, stop at a failure or write a report.
_OPTIONS = (
    "-s", "--assert=plain", "--continue-on-collection-errors", "-p", "no:cacheprovider",
    "-o", "addopts=", "-o", "log_file=",
)  # fmt: skip
_CAUSE = re.compile(r"\b(?:ERROR: .*|[\w.]+(?:Error|Exception|Warning)(?:: .*|$))", re.MULTILINE)


def run_within_pytest(runner: Runner) -> None:
    setup, plugin = runner.job["pytest"], _Plugin(runner)
    places = dict.fromkeys(module["folder"] or file for file, module in runner.modules.items())
    options = [f"--{name}={setup['root']}" for name in ("rootdir", "confcutdir")]
    options += ["-c", setup["file"]] if setup["file"] else []
    sys.stdout = sys.stderr = complaints = io.StringIO()
    try:
        status = pytest.main([*_OPTIONS, *options, *places], [plugin])
        if status not in (0, 1, 5):  # Passed, failed, or found nothing to run.
            plugin.fail(complaints.getvalue())
    except BaseException as error:
        plugin.fail(describe(error))
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    for file in map(Path, runner.modules):
        for place in filter(plugin.left_out.__contains__, (file, *file.parents)):
            runner.skip_module(str(file), plugin.left_out[place])


class _Plugin:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.left_out: dict[Path, str] = {}
        files = map(Path, runner.modules)
        self._wanted_paths = {path for file in files for path in (file, *file.parents)}

    def fail(self, text: str) -> None:
        cause = [text.strip().rpartition("\n")[2] or "it stopped early", *_CAUSE.findall(text)][-1]
        self.runner.report({"event": "pytest failed", "cause": cause})

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self) -> None:
        self.runner.project.enter()  # By now pytest has imported its own modules.

    @pytest.hookimpl(hookwrapper=True)
    def pytest_ignore_collect(self, collection_path: Path) -> Generator[None, Any, None]:
        outcome = yield
        if collection_path not in self._wanted_paths:
            outcome.force_result(True)
        elif outcome.get_result():
            self.left_out[collection_path] = "the project tells pytest to ignore it"

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collect_file(self, file_path: Path, parent: Any) -> Generator[None, Any, None]:
        outcome = yield
        # pytest 7 makes a package's node from its __init__.py.
        nodes: list[pytest.Collector] = [
            node for node in outcome.get_result() if isinstance(node, pytest.Package)
        ]
        if str(file_path) in self.runner.modules:
            nodes.append(_Module.from_parent(parent, path=file_path, runner=self.runner))
        outcome.force_result(nodes)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.fail(report.longreprtext)
        elif report.skipped:
            self.left_out[Path(self.runner.job["pytest"]["root"], report.fspath)] = _reason(report)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if report.when == "setup" and report.skipped and isinstance(item, _Docstring):
            self.runner.run_docstring(str(item.path), item.found, skipped=_reason(report))
        elif report.when == "setup" and report.failed:
            self.fail(report.longreprtext)

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        for item in items:
            if isinstance(item, _Docstring):
                self.runner.run_docstring(str(item.path), item.found, skipped="pytest deselects it")


class _Module(pytest.Module):
    def __init__(self, *, runner: Runner, **options: Any) -> None:
        super().__init__(**options)
        self.runner = runner

    def collect(self) -> Iterator[_Docstring]:
        file = str(self.path)
        docstrings, module = self.runner.docstrings_of(file), self.runner.loaded.get(file)
        self.obj = module or type(sys)(self.path.stem)
        self.session._fixturemanager.parsefactories(self)  # It may define fixtures of its own.
        for found in docstrings:
            name = f"{self.runner.modules[file]['name']}.{found.name}".removesuffix(".__doc__")
            test = doctest.DocTest([], {}, name, file, 0, found.text)
            item = _Docstring.from_parent(self, name=name, runner=self.runner, dtest=test)  # type: ignore[arg-type]
            item.found = found
            yield item


class _Docstring(DoctestItem):
    """Its base puts `getfixture` and the `doctest_namespace` among the test's globals."""

    found: FoundDocstring
    runner: Any

    def runtest(self) -> None:
        self.runner.run_docstring(str(self.path), self.found, self.dtest.globs)


def _reason(report: pytest.CollectReport | pytest.TestReport) -> str:
    if isinstance(report.longrepr, tuple):
        return report.longrepr[2].removeprefix("Skipped: ")
    return "it is marked to fail"
