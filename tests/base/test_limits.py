"""Input beyond a limit is refused with its cause, within a cap on memory and processor time."""

import resource

import pytest

from slice_engine.base import limits
from tests.lsp_client import editor_session
from tests.support import function_with, run_slice

RULE = "n must be positive.\n"
NEIGHBOUR = function_with(RULE, body="return n", name="neighbour")
DEEP = "+".join("n" * 2000)
BRANCHES = "".join(f"elif n == {case}: return {case}\n" for case in range(700))


def run_capped(command, text, folder):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    (folder / "a.py").write_text(text)
    result = run_slice(*command.split(), folder / "a.py", preexec_fn=cap)
    assert result.returncode in (0, 1)
    assert "Traceback" not in result.stderr
    return result.stdout + result.stderr


@pytest.mark.parametrize(
    ("docstring", "cause"),
    [
        (RULE + "x" * limits.LONGEST_DOCSTRING, "more than 100,000 characters"),
        (" ".join(f"n must not be {limit}." for limit in range(400)), "more than 300 conditions"),
        (RULE + ">>> f(1)\n1\n" * (limits.MOST_EXAMPLES + 1), "more than 2,000 examples"),
        (RULE + "f((" * 30_000, "more than 2,000 examples"),
    ],
    ids=["characters", "conditions", "doctests", "calls"],
)
@pytest.mark.parametrize("command", ["check --hints", "guard", "examples"])
def test_an_oversized_docstring_is_refused_alone(docstring, cause, command, tmp_path):
    said = run_capped(command, function_with(docstring) + NEIGHBOUR, tmp_path)
    assert cause in said or (command == "examples" and "conditions" in cause)  # It reads none.
    assert "neighbour" in said or command == "examples"


@pytest.mark.parametrize(
    "function",
    [
        function_with(RULE, body=f"return {DEEP}"),
        function_with(RULE, body=f"if n: pass\n{BRANCHES}"),
        function_with(RULE, f"n, m={DEEP}", "return n"),
    ],
    ids=["sum", "branches", "default"],
)
def test_deep_nesting_costs_only_its_function(function, tmp_path):
    assert "neighbour does not check it" in run_capped("check", function + NEIGHBOUR, tmp_path)
    said = run_capped("guard", function + NEIGHBOUR, tmp_path)
    assert limits.TOO_DEEP in said
    assert "neighbour: 1 guard added" in said


def test_repetitive_text_takes_no_exponential_time(tmp_path):
    docstrings = [
        "n must be " + "not " * 190 + "positive.",
        "n must be " + "a list of " * 60 + "integers.",
        "n must be " + "positive or even and " * 45 + "odd.",
        "n must be less than " + "(" * 90 + "1" + ")" * 90,
        "n must" + " " * 90_000 + "be",
        "n must be " + "`' \"(" * 15_000,
        "Args:\n" + "  n (int\n" * 7000,
        "Args:\n  n (" + "List[" * 15_000 + "): must be",
    ]
    module = "".join(
        function_with(docstring, name=f"f{n}") for n, docstring in enumerate(docstrings)
    )
    assert "neighbour does not check it" in run_capped("check", module + NEIGHBOUR, tmp_path)


@pytest.mark.parametrize("command", ["check", "guard"])
def test_an_oversized_file_is_refused(command, tmp_path):
    assert limits.TOO_LARGE in run_capped(
        *command.split(), "x = 1\n" * limits.LARGEST_FILE, tmp_path
    )


async def test_the_server_says_so_and_goes_on():
    async with editor_session() as editor:
        editor.open(NEIGHBOUR + "#" * limits.LARGEST_FILE)
        assert await editor.diagnostics() == []
        assert editor.messages == [f"slice: {limits.TOO_LARGE}"]
        editor.open(function_with(RULE, body=f"return {DEEP}"))
        assert limits.TOO_DEEP in await editor.hover("positive")
