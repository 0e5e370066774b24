"""The choices of the argument at the cursor, which is written `$`."""

import pytest

from slice_engine.actions.misspelling import respellings
from slice_engine.decision.calls.choices import choices_for, marked
from slice_engine.syntax.half_typed import slot_at
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import apply_edits
from slice_engine.workspace.workspace import Workspace
from tests.project import bad_calls, write

KIT = '''
    from dataclasses import dataclass
    from typing import Literal

    Side = Literal["left", "right"]
    SCALES = {"metric": 1, "imperial": 2}

    def fit(text, mode="cut", gap=""):
        """mode must be one of "cut", "wrap" or "shrink"."""
        return text

    def align(text, side: Side = "left"):
        return text

    def measure(size, units):
        return size * SCALES[units]

    def paint(colour):
        if colour == "mauve":
            raise ValueError("no longer made")
        if colour.lower() not in ("red", "green"):
            raise ValueError(colour)

    def ship(by, address=None):
        if by == "post":
            assert address is not None
        elif by != "hand":
            raise ValueError(by)

    def refit(*arguments, **options):
        return fit(*arguments, **options)

    def sample(bits):
        """bits must be 8, 16 or 32."""

    def score(metrics):
        for metric in metrics:
            if metric not in {"loss", "recall"}:
                raise ValueError(metric)

    def greet(name):
        return "Sir" if name == "Lancelot" else name

    def log_in(password):
        if password != "swordfish":
            raise PermissionError

    def quote(mark: Literal['"', "it's"]): ...

    @dataclass
    class Label:
        side: Side

        def fit(self, mode: Literal["tight", "loose"]): ...
'''
MODES, SIDES = ["cut", "wrap", "shrink"], ["left", "right"]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    write(folder := tmp_path_factory.mktemp("project"), {"kit.py": KIT})
    return Workspace([folder])


def opened(workspace, text):
    return workspace.open(Module(text, workspace.folders[0] / "m.py"))


def choices(workspace, code):
    text = f"import kit\nfrom kit import *\n{code}"
    file = opened(workspace, text.replace("$", ""))
    module = file.whole
    draft = (slot := slot_at(module, text.index("$"))) and marked(module, slot)
    found = choices_for(workspace, file, draft) if draft else []
    assert file.whole is module
    return found


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('fit("a", mode="$")', MODES),
        ('fit("a", "wr$ap")', MODES),
        ('kit.fit(mode="$")', MODES),
        ('refit("a", mode="$")', MODES),
        ('align("a", side="$")', SIDES),
        ('Label("$")', SIDES),
        ('Label("left").fit("$")', ["tight", "loose"]),
        ('def f(label: Label):\n    label.fit(mode="$")', ["tight", "loose"]),
        ('class Tag(Label):\n    def f(self):\n        self.fit("$")', ["tight", "loose"]),
        ('measure(1, "$")', ["metric", "imperial"]),
        ('paint("$")', ["red", "green"]),
        ('ship("$")', ["post", "hand"]),
        ('score(["loss", "$"])', ["loss", "recall"]),
        ("sample(bits=$)", [8, 16, 32]),
        ('import statistics\nstatistics.quantiles(x, method="$")', ["inclusive", "exclusive"]),
    ],
)
def test_choices_come_from_a_docstring_an_annotation_or_a_check(workspace, code, expected):
    assert sorted(choices(workspace, code)) == sorted(expected)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "code",
    [
        'fit("a", mode="$',
        "fit('a', mode='w$",
        'fit("a", mode="$)  # it\'s',
        'fit("a", mode="$, gap=",")',
        'fit("a",  # (\n    $',
        'print({"k": [fit("a", mode="$\nx = 1',
        'fit(\n    "a",\n    mode="$\n    gap="-",\n)',
        'print(\n    fit("a", mode="$\n    1,\n)',
        'def f(x):\n    if fit(x, mode="$\n        return 1',
        'def f(x):\n    with fit(x, mode="$\n\ndef g(): ...',
        'def f(x):\n    try:\n        y = kit.fit(x, mode="$',
        'class A:\n    def f(self:\n        ...\n    def g(self):\n        fit("a", mode="$',
        '@fit("a", mode="$',
    ],
)
def test_half_typed_code(workspace, code, newline):
    assert choices(workspace, code.replace("\n", newline)) == MODES


@pytest.mark.parametrize(
    "code",
    [
        'fit("$")',
        'fit("a", gap="$")',
        'fit("a", mode="cut"$)',
        'fit("a", mode=cu$)',
        'fit("a", mode=f"$")',
        'fit("a", mode="""$""")',
        'fit("a", mode=names["$"])',
        'fit("a", mode=greet("$"))',
        'fit("a", mode == "$")',
        'fit("a", mode=["$"])',
        'fit("a",  # mode=$\n)',
        'mode = ("$")\nfit("a", mode)',
        '# fit("a", mode="$',
        'def f():\n    """\n    fit("a", mode="$\n    """',
        'def f(fit):\n    fit("a", mode="$")',
        'def f(fit):\n    try:\n        fit("a", mode="$',
        "def fit(text, $",
        'greet("$")',
        'log_in("$")',
        'SCALES.get("$")',
        'unknown(mode="$")',
        "kit.$",
    ],
)
def test_nothing_is_offered_elsewhere(workspace, code):
    assert choices(workspace, code) == []


@pytest.mark.parametrize(
    ("call", "corrected"),
    [
        ('fit("cat", mode="shrnk")', 'fit("cat", mode="shrink")'),
        ("align('a', 'RIGHT')", "align('a', 'right')"),
        ('score(["loss", "recal"])', 'score(["loss", "recall"])'),
        ("quote('its')", "quote('it\\'s')"),
        ('paint("mauv")', None),
        ('fit("a", mode="sideways")', None),
        ('fit("a", mode=r"shrnk")', None),
    ],
)
def test_a_misspelt_choice_becomes_the_nearest(workspace, call, corrected):
    text = f"from kit import *\ndef f():\n    {call}\n"
    [finding] = bad_calls(workspace, opened(workspace, text).path)
    results = [apply_edits(text, [edit]) for edit in respellings(workspace, finding)]
    assert results == ([text.replace(call, corrected)] if corrected else [])


def test_a_string_that_is_not_at_fault_is_left_alone(workspace):
    text = (
        "def f(mode, n):\n"
        '    """mode must be "fast" or "slow"."""\n'
        '    assert n > 0, "n must be positive"\n'
        '    if mode == "last":\n'
        "        return\n"
        'f("last", 0)\n'
    )
    [finding] = bad_calls(workspace, opened(workspace, text).path)
    assert [*respellings(workspace, finding)] == []
