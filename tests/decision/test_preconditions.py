"""What a caller is held to: the docstring, the annotations and the checks together."""

import pytest

from slice_engine.base.settings import Code
from tests.decision.support import messages, source_with

CHOICES = 'n must be one of "r" or "w".'
VECTOR = "Do it.\n\nParameters\n----------\nn : (N,) array_like\n    The data."
ABOVE = "import numpy as np\nfrom typing import Literal\nTABLE = {'r': open, 'w': print}"


@pytest.mark.parametrize(
    ("docstring", "parameters", "body", "bad", "good"),
    [
        ("Do it.", "n", "assert n > 0", ["0", "float('nan')"], ["1", "'a'"]),
        ("Do it.", "n, m=1", "assert m or n > 0", ["0, 0"], ["0", "1, 0"]),
        ("Do it.", "n", "assert n in TABLE", ["'x'"], ["'r'"]),
        ("Do it.", "n: Literal['r', 'w']", "return n", ["'x'"], ["'w'"]),
        ("Do it.", "n: Literal['r']", "return 0 if n == 'old' else n", [], ["'old'"]),
        (CHOICES, "n", "assert n.strip().lower() in ('r', 'w')", ["'x'"], ["'R'", "' w'"]),
        (CHOICES, "n", "assert n in ('r', 'w', 'append')", ["'x'"], ["'append'"]),
        (CHOICES, "n: Literal['r']", "return n", ["'x'"], ["'w'"]),
        (CHOICES, "n", "modes = {'r': 1, 'w': 2, 'a': 3}\nreturn modes.get(n)", [], ["'a'"]),
        ("n must be positive.", "n", "return n if n > 0 else 0", [], ["0"]),
        ("n must be positive.", "n", "assert n >= 0", ["-1"], ["0"]),
        ("Do it.", "n", "assert n > 0\nyield n", [], ["0"]),
        ("Do it.", "n", "if np.all(n < 0):\n    raise ValueError", [], ["[-1, 1]"]),
        (VECTOR, "n", "return np.sum(n)", ["[[1], [2]]"], ["[1]", "3"]),
    ],
)
def test_a_call_is_held_to_what_the_callee_really_demands(docstring, parameters, body, bad, good):
    callee = source_with(body, docstring, parameters, ABOVE)
    broken = [
        value for value in bad + good if messages(f"{callee}\nf({value})", Code.VIOLATING_CALL)
    ]
    assert broken == bad


@pytest.mark.parametrize(
    ("source", "count"),
    [
        ("import unittest\nunittest.main()\nunittest.main(exit=True)", 0),
        (
            "import unittest\nclass T(unittest.TestCase):\n    def t(self): self.assertTrue(False)",
            0,
        ),
        ("def require(ok):\n    if not ok: raise ValueError\nrequire(False)", 0),
        ("def check_size(n):\n    if n < 0: raise ValueError\ncheck_size(-1)", 1),
        ("def f(key=None):\n    if key is None: raise ValueError\nf()", 1),
    ],
)
def test_a_failure_that_the_caller_asks_for_is_no_breach(source, count):
    assert len(messages(source, Code.VIOLATING_CALL)) == count
