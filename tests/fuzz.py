"""Coverage-guided fuzzing: `python -m tests.fuzz TARGET [libFuzzer's options]`.

An input is a series of choices, each a word that the target knows or a raw character. Bytes alone
would hardly ever spell a sentence.
"""

import contextlib
import random
import re
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["slice_engine"]):
    from slice_engine.actions.generate.body import UnusableError, body_from
    from slice_engine.base.errors import SliceError
    from slice_engine.contract.evaluate import holds
    from slice_engine.contract.python import to_python
    from slice_engine.contract.words import to_words
    from slice_engine.interpreter import interpreter  # noqa: F401
    from slice_engine.readers.docstring.examples import find_examples
    from slice_engine.readers.docstring.layout import lay_out
    from slice_engine.readers.docstring.sentences import split_segments
    from slice_engine.readers.docstring.specification import read_specification
    from slice_engine.runtime.models.protocol import Reply
    from slice_engine.syntax.module import Module

from tests.interpreter.programs import check_program
from tests.readers.test_rules import NO_CONDITION, READINGS, UNREAD

MODULE = Module('def f(n, xs, s="x", a=None, b=None):\n    """Do it."""\n    ...\n')
[FUNCTION] = MODULE.functions
SIGNATURE = FUNCTION.signature
DOCSTRINGS = [
    *(row[1] for row in [*READINGS, *NO_CONDITION, *UNREAD]),
    "Do it.\n\nArgs:\n    n (int): e.g. 1.\n      - one\n\nRaises:\n    ValueError: If n < 0.",
    "Parameters\n----------\nn : int\n    Size.\n\n.. note:: Hm\n:param xs: Items.\n@type s: str",
]
EXAMPLES = [
    ">>> k = [1,\n...  2]\n>>> f(k, xs=3)  # doctest: +ELLIPSIS\n[1, ...]\n<BLANKLINE>",
    ">>> f(-1, [])\nTraceback (most recent call last):\nValueError: n must be positive",
    "f(1, [2]) = {'a': 1.5} and f(2, ()) ➞ true, f(0, '') raises ValueError",
    "Input: n = 1, xs = [2]\nOutput: 3\nFor n = 2, xs = [] the result is None",
    "```python\nimport math\nassert f(1, 2) == 3\n```",
]
REPLIES = [
    'Sure:\n```python\nimport math\ndef f(n, xs):\n    """Doc."""\n    return g(n)  # c\n```',
    "def g(k, memo={}):\n\tglobal z\n\tyield from k\nT = 1\nasync def h(m, ys): await h(T)",
    "~~~\nclass A:\n    @staticmethod\n    def f(n): pass; return lambda: (n := 1)\n~~~",
    "from os import path as p, sep\nfrom . import *\nif n:\n    return f'{n!r}' \\\n + p",
]


def segmenter(text):
    segments = split_segments(text, lay_out(text, SIGNATURE).passages, SIGNATURE.names)
    assert all(segment.span.of(text) == segment.text for segment in segments)
    assert "".join("".join(segment.text for segment in segments).split()) == "".join(text.split())


def reader(text):
    spec = read_specification(text, SIGNATURE)
    for condition in spec.conditions:
        assert condition.span.of(text).strip() and to_words(condition)
        if test := to_python(condition, spec.facts):  # No test suits some documented types.
            compile(test, "guard", "eval")
        for value in (0, -1.5, "a", [1, None], None):
            holds(condition, dict.fromkeys(SIGNATURE.names, value))
    assert all(conflict.message for conflict in spec.conflicts)


def examples(text):
    for example in find_examples(text, lay_out(text, SIGNATURE).passages, SIGNATURE):
        assert 0 <= example.span.start < example.span.end <= len(text)


def reply(text):
    with contextlib.suppress(UnusableError, SliceError):
        body = body_from(Reply(text), MODULE, FUNCTION)
        module, function = body.change(MODULE, FUNCTION).applied(MODULE)
        assert function.docstring == FUNCTION.docstring
        compile(module.text, "module", "exec")


TARGETS = {
    "segmenter": (segmenter, DOCSTRINGS + EXAMPLES),
    "reader": (reader, DOCSTRINGS + EXAMPLES),
    "examples": (examples, EXAMPLES),
    "reply": (reply, REPLIES),
    # The text is only a seed, from which a program is drawn.
    "interpreter": (lambda text: check_program(random.Random(ascii(text))), REPLIES),
}
PIECE = re.compile(r" ?\w+|\s+|>>>|```|\.\.\.|.")
ODD = [
    "\r",
    "\r\n",
    "\x0c",
    "\x00",
    "\x85",
    "\u2028",
    "\ufeff",
    "😀",
    "²",
    "٣",
    "İ",
    "1e999",
    "\ud800",
]


def main():
    target, samples = TARGETS[sys.argv[1]]
    known = {piece for sample in samples for piece in PIECE.findall(sample)}
    pieces = sorted({*known, *ODD, *map(chr, range(128))})

    def run(data):
        numbers = memoryview(data[: len(data) // 2 * 2]).cast("H")
        text = "".join(pieces[number % len(pieces)] for number in numbers)
        try:
            target(text)
        except Exception as error:
            error.add_note(f"on {text!r}")
            raise

    with tempfile.TemporaryDirectory() as corpus:
        for number, sample in enumerate(samples):
            choices = (
                pieces.index(piece).to_bytes(2, sys.byteorder) for piece in PIECE.findall(sample)
            )
            Path(corpus, str(number)).write_bytes(b"".join(choices))
        options = [
            "-seed=1",
            "-timeout=10",
            "-max_len=600",
            "-len_control=0",
            "-artifact_prefix=.tools/",
        ]
        atheris.Setup([sys.argv[0], corpus, *options, *sys.argv[2:]], run)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
