"""A notebook is one module, and a write changes only the lines that it must."""

import json
import subprocess
import sys

import pytest

from slice_engine.base.errors import SliceError
from slice_engine.cli.main import main
from slice_engine.syntax.files import SourceFile
from slice_engine.syntax.magics import mask_magics
from slice_engine.syntax.module import Module
from slice_engine.syntax.notebook import Notebook
from slice_engine.syntax.text import Edit, Place, Span, apply_edits
from tests.support import fenced

HALF = 'def half(n: int):\n    """n must be even."""\n    !echo "é" \\\n  more\n    return n // 2'


def document(*cells, as_list=True, metadata=None):
    return {
        "cells": [
            {
                "cell_type": "markdown" if cell.startswith("# Title") else "code",
                "id": f"c{number}",
                "metadata": {"source": []},
                "outputs": [{"text": ['"source": [1.50]\n']}],
                "source": cell.splitlines(keepends=True) if as_list else cell,
            }
            for number, cell in enumerate(cells)
        ],
        "metadata": metadata or {},
        "nbformat": 4,
    }


@pytest.mark.parametrize(
    ("cell", "masked"),
    [
        ("%matplotlib inline\nx = 1", "0#atplotlib inline\nx = 1"),
        ("!echo don't (\nf(0)", "0#cho don't (\nf(0)"),
        ("if a:\r\n    !ls \\\r\n  -l\r\nb", "if a:\r\n    0#s \\\r\n# -l\r\nb"),
        ("a, b = !ls\nc = %sx ls -l", "a, b = _()\nc = magic()#l"),
        ("np.*load*?\n??len\n?", "0#.*load*?\n0#len\n0"),
        ("%time x = f(0)\ny = %time f(1)", "0;    x = f(0)\ny =       f(1)"),
        ("%timeit -n 3 f(0)", "0#imeit -n 3 f(0)"),
        ("\n%%capture out\n%%time\nf(0)", "\n#\x1fcapture out\n#\x1ftime\nf(0)"),
        ("%%bash\nx=1\r\n", "      \n   \r\n"),
        ("%%time\n%%sql\nb", "      \n     \n "),
        ("pip install a", "0#p install a"),
    ],
)
def test_a_magic_becomes_python_of_the_same_length(cell, masked):
    assert mask_magics(cell) == masked
    assert Module(Notebook([cell]).text).syntax_errors == []


@pytest.mark.parametrize(
    "cell",
    [
        "x = (7\n  % 2\n  != 1)",
        "x = 7 \\\n % 2",
        's = """\n!ls\nwhy?\n"""  # why?',
        'print("a=%d" % 1, b ==\n 2)',
        "time if a else run",
        "rows = await fetch()",
        "\n  x = 1\n  y = 2",
    ],
)
def test_python_that_only_looks_odd_is_left_alone(cell):
    assert mask_magics(cell) == cell
    assert Module(Notebook([cell]).text).syntax_errors == []


def test_a_syntax_error_costs_only_its_cell():
    module = Module(Notebook(["a = 1\nb = '''", "", HALF, "@wraps", "def g(): '''g'''"]).text)
    assert [function.name for function in module.functions] == ["half", "g"]
    assert module.functions[1].decorators == set()
    places = [module.place(span.start) for span, _ in module.syntax_errors]
    assert [(place.cell, place.line) for place in places] == [(1, 2), (4, 1)]


def test_offsets_go_to_cells_and_back():
    notebook = Notebook(["!ls\n#\x1e\n", "", HALF])
    module = Module(notebook.text)
    offset = module.functions[0].name_span.start
    assert (notebook.to_cell(offset), notebook.from_cell(2, 4)) == ((2, 4), offset)
    assert module.place(offset) == Place(line=1, column=5, cell=3)


def test_an_edit_around_a_magic_keeps_it():
    notebook = Notebook(["x = 1", HALF])
    span = Module(notebook.text).functions[0].span
    new = span.of(notebook.text).replace("n must", "It must").replace("// 2", ">> 1")
    [(index, edit)] = notebook.cell_edits([Edit(span, new)]).items()
    assert index == 1
    assert apply_edits(HALF, [edit]) == HALF.replace("n must", "It must").replace("// 2", ">> 1")


def test_an_edit_that_would_save_a_mask_is_refused():
    notebook = Notebook(["if a:\n  !ls"])
    start = notebook.from_cell(0, 6)
    with pytest.raises(SliceError, match="would disturb a magic in cell 1"):
        notebook.cell_edits([Edit(Span(start, start), "  ")])


@pytest.mark.parametrize(
    "save",
    [
        lambda cells: json.dumps(document(*cells), indent=1, ensure_ascii=False) + "\n",
        lambda cells: json.dumps(document(*cells), indent="\t").replace("\n", "\r\n"),
        lambda cells: json.dumps(document(*cells, as_list=False), indent=2).replace("/", r"\/"),
        lambda cells: "\ufeff" + json.dumps(document(*cells), separators=(",", ":")),
    ],
)
def test_a_write_keeps_every_other_byte(tmp_path, save):
    path = tmp_path / "n.ipynb"
    path.write_bytes(save(["# Title", "%ls", HALF]).encode())
    file = SourceFile.read(path)
    file.write(file.text.replace("    return", "    'ü'\n    return").replace("#s\n", "#s\nx\n"))
    after = ["# Title", "%ls\nx", HALF.replace("    return", "    'ü'\n    return")]
    assert path.read_bytes() == save(after).encode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"cells": [\n<<<<<<< HEAD', r"not valid JSON \(line 2, column 1"),
        ("[]", "not a notebook"),
        ('{"worksheets": []}', "older than 4"),
        ('{"cells": [{"cell_type": "code", "source": 3}]}', "cell 1 of the notebook"),
    ],
)
def test_a_damaged_notebook_gives_its_cause(tmp_path, content, cause):
    with pytest.raises(SliceError, match=cause):
        SourceFile.decode(tmp_path / "n.ipynb", content.encode())


def test_a_notebook_in_another_language_is_skipped(tmp_path):
    content = json.dumps(document("x <- 1", metadata={"kernelspec": {"language": "R"}}))
    file = SourceFile.decode(tmp_path / "n.ipynb", content.encode())
    assert (file.text, file.skipped) == ("", "its language is R")


def test_guard_puts_an_import_below_the_cell_magic_and_git_takes_the_diff(
    tmp_path, monkeypatch, capfdbinary
):
    cell = '%%time\n# Roots.\ndef f(x: float):\n    """x must be finite."""\n    !ls\n    return x'
    path = tmp_path / "n.ipynb"
    path.write_text(json.dumps(document("import os", "x = (", cell), indent=1))
    monkeypatch.chdir(tmp_path)
    assert main(["guard", "n.ipynb"]) == 0
    subprocess.run(["git", "apply"], input=capfdbinary.readouterr().out, check=True)
    first, broken, changed = SourceFile.read(path).notebook.cells
    assert (first, broken) == ("import os", "x = (")
    assert changed.startswith("%%time\nimport math\n\n\n# Roots.\ndef f(x: float):")
    assert "math.isfinite(x)" in changed
    assert changed.endswith("\n    !ls\n    return x")


def test_examples_run_with_the_cells_above_and_what_later_ones_add(tmp_path, capsys):
    cells = [
        "import asyncio\n%matplotlib inline\nBASE = await asyncio.sleep(0, 10)",
        "def helper(:",
        'def f():\n    """\n    >>> f()\n    11\n    >>> f()\n    0\n    """\n    return BASE + helper()',
        "BASE = 20\ndef f(): ...\ndef helper(): return 1\nraise SystemExit",
    ]
    path = tmp_path / "n.ipynb"
    path.write_text(json.dumps(document(*cells)))
    assert main(["examples", str(path), "--json"]) == 1
    rows = json.loads(capsys.readouterr().out)["examples"]
    assert [(row["cell"], row["line"], row["passed"]) for row in rows] == [
        (3, 3, True),
        (3, 5, False),
    ]


def test_contract_tests_load_only_what_they_need_of_a_notebook(tmp_path, monkeypatch, capfd):
    setter = (
        'class Box:\n    @property\n    def size(self):\n        """Must be finite."""\n'
        "    @size.setter\n    def size(self, value: float):\n        !ls\n        self.x = UNIT"
    )
    cells = document("%pip install a\nUNIT = 2\nvalue = exit()", setter)
    (tmp_path / "n.ipynb").write_text(json.dumps(cells))
    monkeypatch.chdir(tmp_path)
    assert main(["tests", "n.ipynb"]) == 0
    (tmp_path / "test_n.py").write_text(capfd.readouterr().out)
    assert main(["guard", "n.ipynb", "--write"]) == 0
    run = subprocess.run([sys.executable, "-m", "pytest", "-qrp"], capture_output=True, text=True)
    assert (run.returncode, "_outside" in run.stdout) == (0, True), run.stdout


def test_generate_fills_a_stub_and_leaves_the_rest_of_its_cell(tmp_path, server):
    stub = '%%time\r\n!ls\r\ndef root[T](x: float):\r\n    """Take the root."""\r\n    ...'
    path = tmp_path / "n.ipynb"
    path.write_text(json.dumps(document("# Title", stub, "root(4)")))
    server.script(fenced("import math\ndef root(x):\n    return math.sqrt(x)"))
    options = [f"--{name.replace('_', '-')}={value}" for name, value in server.options.items()]
    assert main(["generate", str(path), "--write", *options]) == 0
    written = stub.replace("!ls", "import math\r\n\r\n!ls").replace("...", "return math.sqrt(x)")
    assert path.read_text() == json.dumps(document("# Title", written, "root(4)"))
