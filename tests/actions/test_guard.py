"""`guard` on existing code: what it writes, and what it leaves alone."""

import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import numpy
import pytest

from slice_engine import guard
from slice_engine.runtime.sandbox import run as sandbox
from tests.support import code, function_with, load


def check(before, after=None, **options):
    """Guard the text, which must give `after` or stay as it is. A second run must be idle."""
    outcome = guard(code(before), **options)
    assert outcome.source == code(after or before)
    assert guard(outcome.source, **options).source == outcome.source
    return outcome


def guards_for(docstring, parameters="n", body="return None", above="", name="f"):
    source = above + function_with(docstring, parameters, body, name)
    return [test for report in guard(source).reports for test in report.guards]


def guarded(docstring, parameters="n", body="return 'ok'", **options):
    return load(guard(function_with(docstring, parameters, body), **options).source)["f"]


def test_guards_follow_the_docstring_with_type_checks_first():
    check(
        '''
        """A module."""

        import os
        from typing import Any


        def half(n):  # Keep me.
            """n must be even, and n must be an integer."""
            # And me.
            return n // 2
        ''',
        '''
        """A module."""

        import os
        from numbers import Integral
        from typing import Any


        def half(n):  # Keep me.
            """n must be even, and n must be an integer."""
            assert isinstance(n, Integral), f"n must be an integer, got {type(n).__name__}"
            assert n % 2 == 0, f"n must be even, got {n}"
            # And me.
            return n // 2
        ''',
    )


def test_the_raise_style_tells_types_from_values():
    check(
        '''
        def f(s):
            """s must be a non-empty string."""
            return s
        ''',
        '''
        def f(s):
            """s must be a non-empty string."""
            if not isinstance(s, str):
                raise TypeError(f"s must be a string, got {type(s).__name__}")
            if len(s) == 0:
                raise ValueError("s must not be empty")
            return s
        ''',
        style="raise",
    )


def test_a_body_on_the_def_line_is_moved_down():
    check(
        'def f(n): "n must be even."; return n',
        """
        def f(n):
            "n must be even."
            assert n % 2 == 0, f"n must be even, got {n}"
            return n
        """,
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("indent", ["  ", "\t"])
@pytest.mark.parametrize("ending", ["", "\n\x0c\n"])
def test_line_ends_and_indents_are_the_files_own(newline, indent, ending):
    lines = ["class A:", ">def f(self, n):", '>>"""n must be even."""', ">>return  n"]
    guard_lines = [">>if n % 2 != 0:", '>>>raise ValueError(f"n must be even, got {n}")']

    def text(parts):
        return ("\n".join(parts) + ending).replace(">", indent).replace("\n", newline)

    assert guard(text(lines), style="raise").source == text([*lines[:3], *guard_lines, lines[3]])


@pytest.mark.parametrize(
    ("docstring", "accepted", "refused"),
    [
        ("n must be an integer.", [True, numpy.int64(3)], [3.0, "3"]),
        ("n must be a float.", [1, Decimal(1), Fraction(1, 2), numpy.float32(1)], ["1", 1j]),
        ("n must be a list.", [[], ()], ["ab", {1}]),
        ("n must be a bool.", [True, 0], ["yes", 2]),
        ("n must be positive, or None.", [None, 0.5], [0]),
        ("n must be a positive integer or 'auto'.", ["auto", 1], ["fast", 0]),
        ("n must sum to 1.", [[0.1] * 10], [[0.5]]),
        ("n must not be negative. NaN is passed through.", [float("nan"), 0], [-1]),
    ],
)
@pytest.mark.parametrize("style", ["assert", "raise"])
def test_a_guard_lets_through_all_that_the_words_allow(docstring, accepted, refused, style):
    function = guarded(docstring, style=style)
    assert [function(value) for value in accepted] == ["ok"] * len(accepted)
    for value in refused:
        with pytest.raises((AssertionError, TypeError, ValueError), match="must"):
            function(value)


def test_an_iterator_is_never_consumed():
    function = guarded(
        "xs must not be empty, and each item must be positive.", "xs", "return list(xs)"
    )
    assert function(iter([1, 2])) == [1, 2]
    with pytest.raises(AssertionError):
        function([0])


def test_a_documented_exception_is_raised_whatever_the_style():
    with pytest.raises(KeyError):
        guarded("Raises:\n    KeyError: If n is negative.")(-1)


def test_a_sentinel_default_is_let_through():
    source = "_UNSET = object()\n" + function_with("n must be positive.", "n=_UNSET", "return 1")
    function = load(guard(source).source)["f"]
    assert function() == 1
    with pytest.raises(AssertionError):
        function(0)


def test_shadowed_names_are_reached_another_way():
    source = "Integral = len = 0\n" + function_with(
        "list must be a non-empty list of integers.", "list", "all = list\nreturn all"
    )
    function = load(guard(source).source)["f"]
    assert function([1]) == [1]
    for bad in ([], [1.5], "a"):
        with pytest.raises(AssertionError):
            function(bad)


def test_docstring_text_reaches_code_only_as_a_literal():
    value = "{x}\\\\"
    function = guarded(f"n must be '{value}' or 'b\"); print(\"'.")
    assert function("{x}\\") == function('b"); print("') == "ok"
    with pytest.raises(AssertionError):
        function("c")


@pytest.mark.parametrize(
    ("docstring", "parameters", "body"),
    [
        ("n must be positive.", "n", "assert 0 < n"),
        ("n must be positive.", "n", "if n < 1:\n    raise ValueError"),
        ("n must be positive.", "n", "if not n > 0 or n > 9:\n    raise ValueError"),
        ("n must be positive.", "n", "if n > 0:\n    return n\nraise ValueError"),
        ("n must be positive.", "n", "if n > 0:\n    pass\nelse:\n    raise ValueError"),
        ("n must be positive.", "n", "is_bad = n <= 0\nif is_bad:\n    raise ValueError"),
        ("n must be positive.", "n", "if n in range(1, 10**9):\n    return n\nraise ValueError"),
        ("n must be an integer.", "n", "if type(n) is not int:\n    raise TypeError"),
        ("n must be an integer.", "n", "import operator\nn = operator.index(n)"),
        ("m must be 'a' or 'b'.", "m", "return {'a': 1, 'b': 2}[m]"),
        ("n must be even.", "n", "if n % 2:\n    raise ValueError"),
        ("xs must not be empty.", "xs", "if not xs:\n    raise ValueError"),
        ("xs must not be empty.", "xs", "size = len(xs)\nif size == 0:\n    raise ValueError"),
        (
            "Each item must be positive.",
            "xs",
            "for x in xs:\n    if x <= 0:\n        raise ValueError",
        ),
        ("Each item must be positive.", "xs", "assert min(xs) > 0"),
        ("a must be less than b.", "a, b", "if b <= a:\n    raise ValueError"),
        (
            "m must be 'a' or 'b'.",
            "m",
            "if m == 'a':\n    pass\nelif m == 'b':\n    pass\nelse:\n    raise ValueError",
        ),
        (
            "m must be 'a' or 'b'.",
            "m",
            "try:\n    TABLE[m]\nexcept KeyError:\n    raise ValueError",
        ),
    ],
)
def test_an_existing_check_counts_however_it_is_spelled(docstring, parameters, body):
    assert guards_for(docstring, parameters, body) == []
    assert guards_for(docstring, parameters, f"return [{parameters}][0]") != []


def test_a_check_in_a_helper_counts_also_in_another_module(tmp_path):
    (tmp_path / "__init__.py").touch()
    (tmp_path / "util.py").write_text("def tidy(k):\n    if k <= 0:\n        raise ValueError\n")
    source = "from . import util\n" + function_with("n must be positive.", "n", "util.tidy(n)")
    assert guard(source, path=tmp_path / "main.py").source == source
    (tmp_path / "util.py").write_text("def tidy(k):\n    return k\n")
    assert guard(source, path=tmp_path / "main.py").source != source


def test_a_new_guard_goes_after_the_checks_that_are_there():
    function = guarded("n must be between 1 and 9.", body="if n < 1:\n    raise KeyError\nreturn n")
    with pytest.raises(KeyError):
        function(0)
    with pytest.raises(AssertionError):
        function(10)


@pytest.mark.parametrize(
    ("docstring", "body", "reason"),
    [
        (
            "n must be even.",
            "if g():\n    return 0\nif n < 0:\n    raise KeyError",
            "in front of a later check",
        ),
        ("n must be positive.", "return 1 if n < 2 else n * f(n - 2)", "call to itself"),
        ("n must be positive.", "return 1 if n == 0 else n", "handles such values on purpose"),
        ("n must be at most 9.", "n = min(n, 9)", "brings the argument into range"),
        ("n must be 'a' or 'b'.", "return n.lower()", "more spellings"),
        ("n must be 'a' or 'b'.", "return n if n in ('a', 'b') else 'c'", "more spellings"),
        ("Raises:\n    OddError: If n is odd.", "assert n < 9", "not defined or imported"),
        (
            "Raises:\n    ValueError: If n is empty.",
            "for first in iter(n):\n    return first\nraise g() or ValueError()",
            "a later check",
        ),
        ("n must be positive.\n\n>>> f(1 - 1)\n0", "return n", "refuses the example"),
        ("n must be positive.\n\n>>> f(str(1))\n'1'", "return n", "crashes with TypeError"),
    ],
)
def test_a_guard_that_could_break_something_is_left_out_with_the_reason(docstring, body, reason):
    [report] = guard(function_with(docstring, "n", body)).reports
    assert report.guards == ()
    assert reason in report.dropped[0]


def test_listed_choices_are_not_guarded_where_a_table_decides_them():
    docstring = "Parameters\n----------\nkind : {'a', 'b'}\n    How to cache."
    assert guards_for(docstring, "kind", "return CACHES[kind]") == []
    assert guards_for(docstring, "kind", "return kind") == ['kind in ("a", "b")']


def test_a_later_check_that_is_spelled_as_ours_still_speaks_first():
    body = "print(n)\nif n <= 0:\n    raise KeyError"
    assert guards_for("n must be positive and even.", "n", body) == []


def test_a_bound_lets_symbols_and_arrays_through_where_they_are_to_be_expected():
    lenient = ["not isinstance(n, Number) or n > 0"]
    assert guards_for("n must be positive.", above="import sympy\n") == lenient
    assert guards_for("n must be positive. It is an ndarray.") == lenient


def test_a_dispatcher_is_left_to_its_decorator():
    traced = "def traced(function):\n    return function\n@traced\n"
    assert guards_for("n must be positive.", above="@dispatch\n") == []
    assert guards_for("n must be positive.", body="return n", above=traced) == ["n > 0"]


def test_a_premise_on_a_flag_tests_its_truth():
    assert guards_for("If strict is True, n must be even.", "n, strict") == [
        "not strict or n % 2 == 0"
    ]


def test_a_recursion_that_keeps_the_contract_is_guarded():
    assert guards_for("n must be positive.", body="return 1 if n == 1 else n * f(n - 1)") == [
        "n > 0"
    ]


def test_a_working_call_in_the_project_is_not_broken(tmp_path):
    source = function_with("n must be positive.")
    assert guard(source + "f(0)\n").source == source + "f(0)\n"
    user = tmp_path / "user.py"
    user.write_text("from lib import f\nf(0)\n")
    assert "user.py:2" in guard(source, path=tmp_path / "lib.py").reports[0].dropped[0]
    user.write_text("from lib import f\nwith raises(AssertionError):\n    f(0)\nother.f(0)\n")
    assert guard(source, path=tmp_path / "lib.py").reports[0].guards == ("n > 0",)


@pytest.mark.parametrize(
    ("caller", "is_guarded"),
    [
        ("for n, graph in [(0, empty()), (1, path())]:\n    f(n)", False),
        ("def g(count):\n    return [f(i) for i in range(count)]", False),
        ("def g():\n    for i in range(1, 4):\n        f(i - 1)", False),
        ("NONE = 0\ndef g():\n    f(n=NONE)", False),
        ("def g():\n    size = -1\n    f(size)", False),
        ("ROWS = [(2, 4), (0, 0)]\n@mark.parametrize('n, out', ROWS)\ndef g(n, out): f(n)", False),
        ("def g(count):\n    return [f(i + 1) for i in range(count)]", True),
        ("def g():\n    for i in range(3): pass\n    for i in range(1, 3): f(i)", True),
        ("def g():\n    size = 0\n    size += 1\n    f(size)", True),
        ("size = 0\ndef g(size):\n    f(size)", True),
    ],
)
def test_a_call_is_followed_through_loops_and_constants(caller, is_guarded):
    source = f"{function_with('n must be positive.')}{caller}\n"
    assert (guard(source).source != source) == is_guarded


def test_a_function_that_tests_its_rule_is_not_guarded():
    assert guards_for("age must be at least 18.", "age", "return age >= 18", name="can_vote") == []


def test_declarations_stubs_and_silenced_functions_are_left_alone():
    check(
        '''
        class P(Protocol):
            def f(self, n):
                """n must be even."""
                return n

        class A:
            @abstractmethod
            def f(self, n):
                """n must be even."""
                return n

            @overload
            def g(self, n):
                """n must be even."""

            @coerce("n")
            def h(self, n):
                """n must be even."""
                return n

            def i(self, n):  # slice: ignore[unenforced-condition]
                """n must be even."""
                return n
        '''
    )


TYPED = '''
    from collections.abc import Iterable
    from typing import Any


    class Sampler:
        def draw(
            self,
            count: int,
            weights: Iterable[float],
            scale: float,
            pool: Any,
            label: str | None = None,
        ) -> float:
            """Draw.

            count must be a positive integer. scale must be a number between 0 and 1.
            Each item of weights must be a non-negative number. pool must be a list.
            label must be a string, and it must contain only letters, digits and underscores.
            """
            pool.append(label)
            return sum(weights) * scale + len([0] * count)
    '''


@pytest.mark.parametrize("style", ["assert", "raise"])
@pytest.mark.parametrize("configuration", ["", "line-length = 120"])
def test_guarded_code_still_passes_ruff_and_mypy(tmp_path, style, configuration):
    (tmp_path / "ruff.toml").write_text(configuration)
    file = tmp_path / "typed.py"
    outcome = guard(code(TYPED), path=file, style=style)
    assert len(outcome.reports[0].guards) == 9
    file.write_text(outcome.source)
    tools = [["ruff", "check"], ["ruff", "format", "--diff"]]
    tools += [["mypy", "--strict", "--warn-unreachable"]] * (not configuration)
    for tool in tools:
        command = [sys.executable, "-m", *tool, file.name]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout


def test_one_child_tries_the_examples_of_a_whole_file(monkeypatch):
    started, child = [], sandbox.start_child
    monkeypatch.setattr(sandbox, "start_child", lambda *given: started.append(1) or child(*given))
    functions = {"a": "len([])", "b": "len([1])", "c": "len('')"}
    source = "".join(
        f'def {name}(n):\n    """n must be positive.\n\n    >>> {name}({argument})\n'
        f'    >>> len = None\n    """\n    print(n)\n'
        for name, argument in functions.items()
    )
    assert [bool(report.guards) for report in guard(source).reports] == [False, True, False]
    assert len(started) == 1


def test_an_example_that_kills_the_child_costs_only_its_own_function():
    source = "".join(
        f'def {name}(n):\n    """n must be positive.\n\n    >>> {name}({argument})\n    """\n'
        "    print(n)\n"
        for name, argument in {"a": "__import__('os')._exit(1)", "b": "len([])"}.items()
    )
    assert [bool(report.guards) for report in guard(source).reports] == [True, False]


@pytest.mark.parametrize(
    ("decorator", "is_compiled"),
    [
        ("nb.njit(cache=True)", True),
        ("partial(jax.jit, static_argnums=9)", True),
        ("torch.jit.script", True),
        ("register_jitable", True),
        ("tf.function", True),
        ("app.function", False),
    ],
)
def test_compiled_code_gets_no_guard(decorator, is_compiled):
    source = f"@{decorator}\n{function_with('n must be positive.', 'n', 'return n')}"
    assert ("compiles" in guard(source).reports[0].dropped[0]) == is_compiled


def test_a_shared_dimension_is_not_guarded_where_a_shape_may_differ():
    docstring = "Parameters\n----------\nx : (n, k) array\ny : (k,) array"
    body = "return np.atleast_2d(x) @ y"
    assert guards_for(docstring, "x, y", body, above="import numpy as np\n") == ["np.ndim(y) == 1"]


def test_an_estimator_that_hands_its_parameters_on_gets_no_guard():
    source = code('''
        class Base:
            _parameter_constraints = {}
            def __init__(self, tol):
                self.tol = tol
        class Lasso(Base):
            """tol must be positive."""
            def __init__(self, tol):
                super().__init__(tol)
        ''')
    assert guard(source).source == source
