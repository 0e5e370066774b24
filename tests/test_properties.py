"""What must hold for any docstring, and after any edits."""

from hypothesis import example, given, settings
from hypothesis import strategies as st

from slice_engine import check, guard
from slice_engine.checks.run import findings_of
from slice_engine.readers.docstring.specification import specify
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import split_lines
from slice_engine.workspace.workspace import Workspace
from tests.readers.test_rules import NO_CONDITION, READINGS, UNREAD
from tests.support import code

SENTENCES = [row[1] for row in [*READINGS, *NO_CONDITION, *UNREAD]]
WORDS = sorted({word for sentence in SENTENCES for word in sentence.split(" ")})
OTHERS = [
    "\n",
    "\n\n    ",
    ">>> f(",
    "f(1, [2]) = ",
    "'",
    '"',
    "`",
    "\\",
    "(",
    "1e999",
    "\x0c",
    "😀",
]
docstrings = st.lists(
    st.sampled_from(SENTENCES)
    | st.sampled_from(WORDS)
    | st.sampled_from(OTHERS)
    | st.text(max_size=3),
    max_size=12,
).map(" ".join)


def module_with(docstring):
    return f"def f(n, xs, s='x', a=None, b=None):\n    {docstring!r}\n    return n\n"


@settings(max_examples=200)
@given(docstrings)
def test_reading_never_crashes_and_spans_lie_on_their_words(docstring):
    module = Module(module_with(docstring))
    [function] = module.functions
    spec = specify(function)
    assert function.docstring == docstring
    assert "".join("".join(segment.text for segment in spec.segments).split()) == "".join(
        docstring.split()
    )
    for segment in spec.segments:
        if segment.text.isprintable() and not set(segment.text) & set("\\'"):
            assert function.locate(segment.span).of(module.text) == segment.text
    assert all(finding.line == 2 for finding in check(module.text))


@settings(max_examples=120)
@given(docstrings.filter(lambda text: "f(" not in text), st.sampled_from(["assert", "raise"]))
@example("n must be positive. The input must be an integer.", "assert")
@example("n must be positive. The input must be an integer.", "raise")
def test_guarding_only_adds_lines_that_compile_and_is_then_idle(docstring, style):
    before = module_with(docstring)
    after = guard(before, style=style).source
    compile(after, "guarded", "exec")
    remaining = iter(split_lines(after))
    assert all(line in remaining for line in split_lines(before))
    assert guard(after, style=style).source == after


# Each finding here hangs on something in another block. Each swap changes one such thing.
PROJECT = code('''
    import math

    def top(n):
        """n must be positive."""
        return middle(n)

    def middle(x):
        return Box.inner(x)

    class Box:
        @staticmethod
        def inner(y):
            return bottom(y)

        def grow(self, size):
            """size must be positive."""
            self.step(size)

        def step(self, size):
            assert size > 0

    def bottom(z):
        assert z > 0

    LIMIT = 5

    def capped(m=LIMIT):
        """m must be positive.

        Raises:
            Refusal: If m is odd.
        """
        return m

    class Refusal(Exception): pass

    def caller():
        return top(-1), capped(3), Box().grow(0)
''')
SWAPS = [
    ("assert z > 0", "print(z)"),
    ("assert size > 0", "print(size)"),
    ("n must be positive", "n must be negative"),
    ("LIMIT = 5", "LIMIT = -6"),
    ("class Refusal", "class Other"),
    ("def middle", "def centre"),
    ("import math", "from sympy import *"),
    ("def step(self, size):", "def step(self, size:"),
    ("return bottom(y)", "return y"),
    ("def caller", "top = print\ndef caller"),
    ("top(-1)", "top(1)"),
]
typing = st.tuples(
    st.integers(0, len(PROJECT)), st.integers(0, 9), st.sampled_from(["", "\n", '"""', "(", "x"])
)


@settings(max_examples=40)
@given(st.lists(st.sampled_from(SWAPS) | st.sampled_from(SWAPS) | typing, max_size=8))
def test_after_any_edits_the_findings_equal_those_of_a_fresh_start(edits):
    def report(workspace, module):
        found = findings_of(workspace, workspace.open(module))
        return [(finding.location.span, finding.code, finding.message) for finding in found]

    module, workspace = Module(PROJECT), Workspace()
    report(workspace, module)
    for edit in edits:
        match edit:
            case (one, other):
                old, new = (other, one) if other in module.text else (one, other)
                text = module.text.replace(old, new)
            case (start, length, new):
                text = module.text[:start] + new + module.text[start + length :]
        module = Module(text, previous=module)
        assert report(workspace, module) == report(Workspace(), Module(text))
