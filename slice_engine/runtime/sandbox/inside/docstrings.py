"""Load each module of a job, find its docstrings as pytest does, and run their examples.

The parent's side, which makes the job and reads the events, is `actions/examples/pipeline.py`.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import doctest
import functools
import inspect
import re
import sys
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, NamedTuple

from .comparing import PYTEST_FLAGS, Leniency
from .loading import ProjectImports, import_whole
from .session import MOST_OUTPUT, Send, Session, describe

_FENCE = re.compile(r"^```\s*\Z", re.MULTILINE)
_SKIPS = ("Skipped", "XFailed")


class FoundDocstring(NamedTuple):
    """A docstring to run."""

    name: str
    text: str
    written: int | None
    """Its index among the docstrings in the module's text. None if it is made as that loads."""

    @property
    def key(self) -> str:
        return self.name if self.written is None else str(self.written)


class Runner:
    def __init__(self, job: dict[str, Any], project: ProjectImports, report: Send) -> None:
        self.job, self.project, self.report = job, project, report
        self.modules = {module["file"]: module for module in job["modules"]}
        self.loaded: dict[str, ModuleType] = {}
        self._pending: dict[str, list[FoundDocstring]] = {}
        for name in PYTEST_FLAGS:
            doctest.register_optionflag(name)

    def run(self) -> None:
        """Run the docstrings that have not run within pytest."""
        for file in self.modules:
            for found in self.docstrings_of(file):
                self.run_docstring(file, found)
        self.report({"event": "end"})

    def docstrings_of(self, file: str) -> list[FoundDocstring]:
        """Return those that have not run yet. The first call loads the module."""
        if file not in self._pending:
            self._pending[file] = []
            self._load(file)
        return self._pending[file][:]

    def run_docstring(
        self,
        file: str,
        found: FoundDocstring,
        fixtures: Mapping[str, Any] = {},
        skipped: str | None = None,
    ) -> None:
        """Report a docstring, and then its outcomes unless there is a reason to skip it."""
        module, top = self.modules[file], found.name.partition(".")[0]
        written = {} if found.written is None else module["written"][found.written]
        snippets, problem = _snippets(found, written, self.job["is_forgiving"])
        if skipped is None and file in self.loaded and not hasattr(self.loaded[file], top):
            skipped = f"the module does not define {top} here"
        if skipped is None and not snippets:
            skipped = "every example has +SKIP"
        self.report(
            {"event": "docstring", "file": file, "key": found.key, "name": found.name,
             "written": found.written, "snippets": snippets, "problem": problem, "skipped": skipped}
        )  # fmt: skip
        if skipped is None:
            fatal = module["fatal"].get(found.key, ())
            runnable = [snippet for index, snippet in enumerate(snippets) if index not in fatal]
            self._run_snippets(file, written.get("program", []), runnable, fixtures)
        self._pending[file].remove(found)
        if not self._pending[file]:
            self._finish(file)

    def skip_module(self, file: str, reason: str) -> None:
        if file not in self._pending:
            self._pending[file] = []
            self._finish(file, reason)

    def _load(self, file: str) -> None:
        module, docstrings = self.modules[file], {}
        if not module["is_partial"]:
            self.report({"event": "importing", "file": file})
            try:
                self.loaded[file] = import_whole(module)
            except BaseException as error:
                is_skip = type(error).__name__ in (*_SKIPS, "SkipTest")
                self.report({"error": None if is_skip else describe(error)})
                if is_skip:
                    self._finish(file, str(error))
                return
            docstrings = _docstrings_in(self.loaded[file])
            self.report({"error": None})
        self._pending[file] = [
            found
            for found in _paired(docstrings, module["written"])
            if found.key not in module["done"]
            and (module["wanted"] is None or found.written in module["wanted"])
        ]
        if not self._pending[file]:
            self._finish(file)

    def _run_snippets(
        self, file: str, program: list[Any], snippets: list[Any], fixtures: Mapping[str, Any]
    ) -> None:
        leniency = Leniency.SPELLING if self.job["is_forgiving"] else Leniency.NONE
        session = Session(
            self.project, self.modules[file], self.job["flags"], leniency, MOST_OUTPUT
        )
        error = session.load(program, self.job["setup"], self.loaded.get(file))
        self.report({"error": error})
        session.names.update(fixtures)
        for snippet in [] if error else snippets:
            outcome = session.run(snippet)
            _, exception, message, *_ = outcome["raised"] or ("", "", "")
            if exception in _SKIPS and not outcome["passed"]:
                self.report({**outcome, "skip_reason": message})
                break
            self.report(outcome)
        sys.stdout = sys.__stdout__
        vars(builtins)["_"] = None

    def _finish(self, file: str, skipped: str | None = None) -> None:
        files = self.project.files_loaded() if len(self.modules) == 1 else []
        self.report({"event": "finished", "file": file, "skipped": skipped, "files": files})


class _DocstringFinder(doctest.DocTestFinder):
    """Collects docstrings without parsing them, so that a malformed one does not end the search."""

    def __init__(self) -> None:
        super().__init__()
        self.docstrings: dict[str, str] = {}

    def _get_test(self, item: object, name: str, *_: object) -> None:
        text = item if isinstance(item, str) else getattr(item, "__doc__", None)
        if isinstance(text, str) and ">>>" in text:
            self.docstrings[name] = text

    def _from_module(self, module: ModuleType, item: object) -> bool:
        item = item.func if isinstance(item, functools.cached_property) else item
        return bool(super()._from_module(module, item))  # type: ignore[misc]


def _docstrings_in(module: ModuleType) -> dict[str, str]:
    finder = _DocstringFinder()
    # A mock or a proxy may end the search. The docstrings in the module's text still run.
    with contextlib.suppress(Exception):
        finder.find(module, "")
    found = sorted(finder.docstrings.items())
    return {name[1:] or "__doc__": text for name, text in found if re.search(r"(?m)^\s*>>>", text)}


def _paired(docstrings: dict[str, str], written: list[dict[str, Any]]) -> list[FoundDocstring]:
    """Match the docstrings that the module has with those in its text, and keep both kinds."""
    # From the strictest match to the loosest.
    keys: list[Callable[[str, str], object]] = [
        lambda name, text: (name, *text.split()),
        lambda _, text: tuple(text.split()),
        lambda name, _: name,
    ]
    paired: dict[str, int] = {}
    unpaired = dict(enumerate(written))
    for key in keys:
        by_key = {key(item["name"], item["text"]): n for n, item in unpaired.items()}
        for name, text in docstrings.items():
            if name not in paired and key(name, text) in by_key:
                paired[name] = by_key.pop(key(name, text))
                del unpaired[paired[name]]
    return [
        *(FoundDocstring(name, text, paired.get(name)) for name, text in docstrings.items()),
        *(FoundDocstring(item["name"], item["text"], index) for index, item in unpaired.items()),
    ]


def _snippets(
    found: FoundDocstring, written: dict[str, Any], is_forgiving: bool
) -> tuple[list[Any], str | None]:
    """Return doctest's examples and those that we read in prose, or else why doctest failed."""
    # Before Python 3.13, an example on the opening line would expect indented output.
    text = inspect.cleandoc(found.text) if is_forgiving else found.text
    try:
        examples = doctest.DocTestParser().get_examples(text, found.name)
    except ValueError as error:
        ours = written.get("snippets") if is_forgiving else None  # Our own reader is more lenient.
        return (ours, None) if ours else ([], str(error))
    doctests = [
        _snippet(example, is_forgiving)
        for example in examples
        if not example.options.get(doctest.SKIP)
    ]
    return doctests + written.get("prose", []), None


def _snippet(example: doctest.Example, is_forgiving: bool) -> dict[str, Any]:
    expected = _FENCE.sub("", example.want) if is_forgiving else example.want
    is_assertion = not expected and _is_assertion(example.source, is_forgiving)
    return {
        "mode": "assertion" if is_assertion else "doctest",
        "source": example.source.rstrip("\n"),
        "expected": expected,
        "exception": example.exc_msg and _FENCE.sub("", example.exc_msg),
        "options": [
            ("+" if example.options[flag] else "-") + name
            for name, flag in doctest.OPTIONFLAGS_BY_NAME.items()
            if flag in example.options
        ],
    }


def _is_assertion(source: str, is_forgiving: bool) -> bool:
    with contextlib.suppress(SyntaxError, ValueError):
        [statement] = ast.parse(source).body
        is_comparison = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Compare)
        return isinstance(statement, ast.Assert) or (is_comparison and is_forgiving)
    return False
