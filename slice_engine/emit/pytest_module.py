"""Write suites out as a pytest module that needs nothing of ours."""

import ast
import os
import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from keyword import iskeyword
from pathlib import Path

from slice_engine.base.settings import find_project_file
from slice_engine.base.wording import one_line
from slice_engine.contract.fragments import one_or_tuple
from slice_engine.contract.spelling import literal_code
from slice_engine.emit.notebook_loader import LOADER_IMPORTS, loading_lines
from slice_engine.emit.ruff import ruff
from slice_engine.emit.suite import Case, Suite
from slice_engine.runtime.sandbox.snippets import RaisedException
from slice_engine.syntax.imports import Import
from slice_engine.syntax.nodes import is_generator
from slice_engine.witnesses.calls import ALIASES, Made, import_of, value_code, without_defaults
from slice_engine.witnesses.usages import home_of

_DOCSTRING = '''"""Contract tests: inputs just inside and just outside each documented condition.

They call the real functions. An xfail marks an input that the contract allows
and the body does not handle.
"""'''
_RESERVED = {*LOADER_IMPORTS, *ALIASES.values(), *"pytest request asyncio importlib next".split()}
_PUBLIC_HOMES = {"pydantic_core._pydantic_core": "pydantic"}
_ROOT = re.compile(r"\w+")
_SPECIAL = re.compile(r"[\\.^$*+?{}\[\]|()]")


def module_for(suites: Sequence[Suite], place: Path | None) -> str:
    """`place` tells the formatter which project's style to follow."""
    writer = _Writer(suites)
    tests = [test for suite in suites for test in writer.tests(suite)]
    source = "\n".join([_DOCSTRING, *writer.preamble(), *tests]) + "\n"
    source = ruff("check", source, place, ["--select=I001", "--fix-only"]) or source
    return ruff("format", source, place) or source


class _Writer:
    def __init__(self, suites: Sequence[Suite]) -> None:
        self._notebooks = {home_of(suite.module) for suite in suites if suite.module.cells}
        self._path_lines = _path_lines(suites)
        self._modules = {"pytest", *(("pathlib", "sys") if self._path_lines else ())}
        self._imported: dict[tuple[str, str], str] = {}
        """The alias of each name, by its module and its own name."""
        self._titles: set[str] = set()

    def preamble(self) -> list[str]:
        """Return the imports of the tests that have been written. ruff puts them in order."""
        standard, own, lookups = list[str](), list[str](), []
        loaded: dict[str, dict[str, str]] = {}
        for (origin, name), alias in sorted(self._imported.items()):
            if origin in self._notebooks:
                self._modules.update(LOADER_IMPORTS)
                loaded.setdefault(origin, {})[name] = alias
            elif all(part.isidentifier() and not iskeyword(part) for part in origin.split(".")):
                imports = standard if origin in sys.stdlib_module_names else own
                imports.append(Import(origin, name, None if alias == name else alias).statement)
            else:
                self._modules.add("importlib")
                lookups.append(f"{alias} = importlib.import_module({origin!r}).{name}")
        modules = [import_of(name).statement for name in self._modules]
        lookups += loading_lines(loaded)
        return [*sorted(modules), *standard, *self._path_lines, *own, *lookups]

    def tests(self, suite: Suite) -> Iterator[str]:
        for edge in suite.edges:
            stem = _slug(f"{suite.function.qualified_name} {edge.words}")
            for side, cases in (("inside", edge.inside), ("outside", edge.outside)):
                groups: dict[object, list[Case]] = {}
                for case in cases:
                    refusal = case.raised if side == "outside" else None
                    groups.setdefault((refusal, *case.arguments), []).append(case)
                for group in groups.values():
                    yield self._test(suite, f"test_{stem}_{side}", group, side == "outside")

    def _test(self, suite: Suite, title: str, cases: list[Case], is_refused: bool) -> str:
        signature, inputs, refer = suite.function.signature, suite.inputs, self._reference
        passed = {name for case in cases for name in without_defaults(signature, case.arguments)}
        names = [name for name in signature.names if name in passed]
        rows = [
            {name: value_code(values[name], refer) for name in names}
            for values in (inputs.converted(case.arguments) for case in cases)
        ]
        varying = [name for name in rows[0] if len({row[name] for row in rows}) > 1]
        value_code(inputs.holder, refer)  # Its name must be known before the columns get theirs.
        taken = {*_RESERVED, *self._imported.values()}
        columns = {name: name + "_" * (name in taken) for name in varying}
        codes = {name: Made(code) for name, code in (rows[0] | columns).items()}
        call = self._finished(suite, inputs.call(codes, refer))
        marks = [None if is_refused else self._xfail(suite, case.raised) for case in cases]
        if columns:
            table = ([row[name] for name in columns] for row in rows)
            header = one_or_tuple(map(repr, columns.values()))
            entries = ", ".join(map(_entry, table, marks))
            decorators = [f"@pytest.mark.parametrize({header}, [{entries}])"]
        else:
            decorators = [f"@{mark}" for mark in marks[:1] if mark]
        body = [call]
        if is_refused and (raised := cases[0].raised):
            body = [f"with pytest.raises({self._expectation(suite, raised)}):", f"    {call}"]
        definition = f"def {self._unique(title)}({', '.join(columns.values())}):"
        return "\n".join([*decorators, definition, *(f"    {line}" for line in body)])

    def _finished(self, suite: Suite, call: str) -> str:
        """The guards of a coroutine or a generator run only once it is started."""
        if isinstance(suite.function.node, ast.AsyncFunctionDef):
            self._modules.add("asyncio")
            return f"asyncio.run({call})"
        if "contextmanager" in suite.function.decorators:
            return f"with {call}: pass"
        return f"next({call}, None)" if is_generator(suite.function.node) else call

    def _expectation(self, suite: Suite, raised: RaisedException) -> str:
        # The message tells a guard from an accident of the same type, and from the next guard.
        words = re.split(r"\n| at 0x", raised.message)[0]
        pattern = literal_code(words)
        if _SPECIAL.search(words):
            self._modules.add("re")
            pattern = f"re.escape({pattern})"
        return self._exception(suite, raised) + f", match={pattern}" * bool(words)

    def _xfail(self, suite: Suite, raised: RaisedException | None) -> str | None:
        return raised and f"pytest.mark.xfail(raises={self._exception(suite, raised)})"

    def _exception(self, suite: Suite, raised: RaisedException) -> str:
        if raised.module == "builtins":
            return raised.name
        if "<" in raised.name or not raised.module.isascii() or raised.module == "__main__":
            return "Exception"
        home = _PUBLIC_HOMES.get(raised.module, raised.module)
        return self._reference(home or home_of(suite.module), raised.name)

    def _reference(self, origin: str, expression: str) -> str:
        """Import the name that an expression starts with, under an alias if it needs one."""
        if origin in ALIASES:
            self._modules.add(origin)
            return f"{ALIASES[origin]}.{expression}"
        name = _ROOT.findall(expression)[0]
        if (origin, name) not in self._imported:
            alias = name
            # pytest would take an imported `test_x` for a test.
            while alias in {*_RESERVED, *self._imported.values()} or alias[:4].lower() == "test":
                alias = f"_{alias}"
            self._imported[origin, name] = alias
        return self._imported[origin, name] + expression[len(name) :]

    def _unique(self, title: str) -> str:
        numbered = (f"{title}_{number}" for number in range(2, len(self._titles) + 3))
        title = next(name for name in (title, *numbered) if name not in self._titles)
        self._titles.add(title)
        return title


def _path_lines(suites: Sequence[Suite]) -> list[str]:
    """Put what is not installed on `sys.path`, from wherever in the project the tests are saved."""
    modules = {folder: suite.module.path for suite in suites for folder in suite.import_folders}
    lines = []
    for folder, module in modules.items():
        assert module
        project = find_project_file(Path(os.path.abspath(module)))
        tops = [project and project.parent, not module.is_absolute() and Path.cwd()]
        top = next((top for top in tops if top and folder.is_relative_to(top)), folder)
        within = literal_code(folder.relative_to(top).as_posix())
        landmark = literal_code(Path(os.path.relpath(module, top)).as_posix())
        lines.append(
            f"sys.path.extend(str(top{f' / {within}' * (folder != top)}) "
            f"for top in pathlib.Path(__file__).resolve().parents if (top / {landmark}).exists())"
        )
    return ["# The tested code is not installed, so show pytest where it is.", *lines] * bool(lines)


def _entry(codes: list[str], mark: str | None) -> str:
    return f"pytest.param({', '.join(codes)}, marks={mark})" if mark else one_or_tuple(codes)


def _slug(words: str) -> str:
    words = re.sub(r"-(?=\d)", "minus ", unicodedata.normalize("NFKC", words).lower())
    kept = "".join(char if f"_{char}".isidentifier() and char != "_" else " " for char in words)
    return one_line(kept)[:64].strip().replace(" ", "_")
