"""`guard` tries its guards on the examples' arguments, and runs no body to do so."""

import json
import textwrap

import pytest

from slice_engine.cli.main import main
from tests.project import write
from tests.support import function_with

REFUSED, UNKNOWN = "it refuses", "it cannot be tried, without running the function, on"


@pytest.fixture
def verdicts(tmp_path, capsys):
    """Give each function's reason for having no guard, or None. No `ran()` may be reached."""

    def run(source, name="m.py"):
        header = f"def ran(): open({str(tmp_path / 'ran')!r}, 'w')\n"
        write(tmp_path, {name: header + source})
        main(["guard", str(tmp_path / name), "--json", "--no-confine"])
        assert not (tmp_path / "ran").exists()
        [file] = json.loads(capsys.readouterr().out)["files"]
        return [
            None
            if function["guards"]
            else function["dropped"][0]["reason"].partition(" the example")[0]
            for function in file["functions"]
        ]

    return run


EXAMPLES = {
    ">>> F(len('a'))": None,
    ">>> F(len('a')).real + F(len(''))\n1": REFUSED,
    ">>> x = F(len('a'))\n>>> ran() if x else ran()\n>>> x = 2\n>>> F(x + 1)": None,
    ">>> print(f'{F(1):.2f}')\n1.00\n>>> F(len(''))": REFUSED,
    ">>> all(not F(k) for k in (2, 1, 0))\nTrue": REFUSED,
    ">>> sum(F(k) for k in range(3) if k)\n3": None,
    ">>> for k in (2, 1, 0):\n...     print(F(k) + 1)\n1": REFUSED,
    ">>> for k in range(3):\n...     if k:\n...         y = F(k) + 1\n>>> y\n3": None,
    ">>> list(map(F, [1, 0]))\n[1, 0]": REFUSED,
    ">>> list(map(F, [1, 2]))\n[1, 2]": None,
    ">>> sum(map(F, [1, 0]))\n1": UNKNOWN,
    ">>> for k in range(F(len('a'))):\n...     print(k)\n>>> k\n0": None,
    ">>> F(F(1))": UNKNOWN,
    ">>> x = F(1)\n>>> y = x - 1\n>>> F(y)": UNKNOWN,
    ">>> x = len('a')\n>>> for _ in 'ab':\n...     x = F(x)\n>>> x\n1": UNKNOWN,
    ">>> g = F\n>>> g(g(1))\n1": UNKNOWN,
    ">>> F(2, F(1)) + F(len('a'))\n3": None,
    ">>> from m import F as g\n>>> g(0)\n0": REFUSED,
}


def test_a_guard_is_judged_by_the_arguments_or_held_back_if_only_the_body_knows_them(verdicts):
    source = "".join(
        function_with(
            "n must be positive.\n\n" + example.replace("F", f"f{number}"),
            "n, other=0",
            "ran()\nreturn n",
            f"f{number}",
        )
        for number, example in enumerate(EXAMPLES)
    )
    assert dict(zip(EXAMPLES, verdicts(source), strict=True)) == EXAMPLES


@pytest.mark.parametrize(("argument", "verdict"), [("len('a')", None), ("len('')", REFUSED)])
def test_no_kind_of_function_has_its_body_run(verdicts, argument, verdict):
    def documented(example, parameters="n", body="", name="f"):
        docstring = "n must be positive.\n\n>>> " + example.format(argument)
        return function_with(docstring, parameters, f"ran()\n{body}", name)

    members = [
        documented("Box({}).n\n1", "self, n", "self.n = n", "__init__"),
        documented("Box.__new__(Box).grow({})", "self, n", "", "grow"),
    ]
    source = [
        documented("list(a({}))\n[1]", body="yield n", name="a"),
        "async " + documented("import asyncio\n>>> asyncio.run(b({}))\n1", name="b"),
        "async " + documented("[x async for x in c({})]\n[1]", body="yield n", name="c"),
        "class Box:\n" + textwrap.indent("".join(members), "    "),
        "import dataclasses\n@dataclasses.dataclass\nclass Row:",
        f'    """n must be positive.\n\n    >>> Row({argument}).n\n    1\n    """',
        "    n: int\n    def __post_init__(self):\n        ran()",
    ]
    assert verdicts("\n".join(source)) == [verdict] * 6


def test_the_copy_that_a_package_imports_is_screened_too(verdicts, tmp_path):
    write(tmp_path, {"p/__init__.py": "from p.m import f"})
    source = function_with("n must be positive.\n\n>>> import p\n>>> p.f(len(''))", body="ran()")
    assert verdicts(source, "p/m.py") == [REFUSED]


def test_what_the_body_changes_or_gives_to_the_module_is_unknown(verdicts):
    twice = "xs must not be empty.\n\n>>> xs = [1]\n>>> {0}(xs)\n>>> {0}(xs)"
    source = function_with(twice.format("reads"), "xs", "ran()", "reads")
    source += function_with(twice.format("empties"), "xs", "xs.clear()", "empties")
    source += function_with("n must be positive.\n\n>>> f(FIRST)", body="ran()") + "FIRST = f(1)"
    assert verdicts(source) == [None, UNKNOWN, UNKNOWN]
