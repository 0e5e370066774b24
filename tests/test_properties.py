"""What must hold for any docstring."""

from hypothesis import given, settings
from hypothesis import strategies as st

from slice_engine import check, guard
from slice_engine.source.module import Module
from slice_engine.source.text import split_lines
from slice_engine.spec.specification import specify
from tests.test_reader import NO_CONDITION, READINGS, UNREAD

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


@settings(max_examples=400)
@given(docstrings)
def test_reading_never_crashes_and_spans_lie_on_their_words(docstring):
    module = Module(module_with(docstring))
    [function] = module.functions
    spec = specify(function)
    assert function.docstring == docstring
    assert "".join("".join(it.text for it in spec.segments).split()) == "".join(docstring.split())
    for segment in spec.segments:
        if segment.text.isprintable() and not set(segment.text) & set("\\'"):
            assert function.locate(segment.span).of(module.text) == segment.text
    assert all(finding.line == 2 for finding in check(module.text))


@settings(max_examples=120)
@given(docstrings.filter(lambda text: "f(" not in text), st.sampled_from(["assert", "raise"]))
def test_guarding_only_adds_lines_that_compile_and_is_then_idle(docstring, style):
    before = module_with(docstring)
    after = guard(before, style=style).source
    compile(after, "guarded", "exec")
    remaining = iter(split_lines(after))
    assert all(line in remaining for line in split_lines(before))
    assert guard(after, style=style).source == after
