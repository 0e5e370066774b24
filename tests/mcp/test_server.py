"""`slice mcp`, through the SDK's own client."""

import asyncio
import contextlib
import os
import subprocess
import sys
import venv

import pytest
from mcp import Client, StdioServerParameters

from slice_engine.cli.main import main
from tests.project import write
from tests.support import function_with

STUB = function_with("Double n. n must be positive.\n\n>>> f(2)\n4", body="...")
WRONG = function_with("Halve n. n must be even.\n\n>>> g(4)\n2", body="return n", name="g")


@contextlib.asynccontextmanager
async def agent(folder, *arguments, environment=os.environ):
    variables = [f"{name}={value}" for name, value in environment.items()]
    command = [sys.executable, "-P", "-m", "slice_engine.cli", "mcp", *map(str, arguments)]
    server = StdioServerParameters(command="env", args=["-i", *variables, *command], cwd=folder)
    async with Client(server) as client:

        async def call(tool, is_error=False, **arguments):
            result = await client.call_tool(tool, arguments)
            assert result.is_error == is_error, result.content
            return result.content[0].text

        tools = (await client.list_tools()).tools
        call.is_read_only = {tool.name: tool.annotations.read_only_hint for tool in tools}
        yield call


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


async def test_an_agent_reads_submits_and_checks_and_nothing_is_written(tmp_path):
    write(
        tmp_path, {"m.py": STUB, "n.py": WRONG + "x = lambda: g(3)", "json.py": "raise SystemExit"}
    )
    before = files_in(tmp_path)
    async with agent(tmp_path) as call:
        assert call.is_read_only == {
            "contract": True,
            "check": True,
            "guard": False,
            "examples": False,
            "submit_body": False,
        }
        conditions, view = (await call("contract", targets=["m.py::f"])).split("Functional view:")
        assert "n must be positive: `n > 0`" in conditions
        assert "Double n." in view and "positive" not in view
        assert "n.py:8:13: violating-call" in await call("check", targets=["."])
        assert "call" in await call("guard", targets=["n.py"])
        assert "0 of 1 example passed" in await call("examples", targets=["n.py"])
        bodies = [
            f"open('{tmp_path}/left.txt', 'w')\nreturn n * 2",
            "return n + 1",
            "def f(n):\n    return n + n",
        ]
        answer = await call("submit_body", target="m.py::f", bodies=bodies)
        tie = await call("submit_body", target="m.py::f", bodies=["return n + n", "return n * n"])
    assert files_in(tmp_path) == before
    evidence, diff = answer.split("Apply this diff:\n")
    assert "1 of 1 example passed; 1 guard added" in evidence
    assert "nothing told 2 candidates apart: add an example for f(" in tie.partition("\n")[0]
    subprocess.run(["git", "apply"], input=diff, text=True, cwd=tmp_path, check=True)
    assert (tmp_path / "m.py").read_text().endswith('got {n}"\n    return n + n\n')


async def test_answers_hold_only_what_an_agent_can_act_on(tmp_path):
    right = function_with("Keep n.\n\n>>> h(1)\n1", body="return n", name="h")
    write(tmp_path, {"m.py": WRONG + right, "n.py": "import absent, m\nm.g(3)"})
    async with agent(tmp_path) as call:
        tools = ["check", "contract", "examples"]
        check, contract, examples = [await call(tool, targets=["."]) for tool in tools]
    assert check.splitlines()[0].endswith("but n is 3 (see m.py:2)")
    assert check.splitlines()[1:] == [
        "1 finding in 2 files.",
        "1 import not found: absent. Calls into what is missing were not checked.",
    ]
    assert "m.py::g" in contract and "Functional view" not in contract
    assert contract.endswith("No condition was read in 1 documented function.")
    assert "m.py::h" not in examples and examples.endswith("1 of 2 examples passed.\n")


async def test_tools_stay_within_the_folder_and_long_answers_come_in_pages(tmp_path):
    write(tmp_path, {"secret.py": WRONG, "app/m.py": WRONG + "g(1)\n" * 150})
    for name in ("link.py", "link::b.py", "m.py::h"):
        (tmp_path / "app" / name).symlink_to(tmp_path / "secret.py")
    async with agent(tmp_path / "app") as call:
        for target in ("../secret.py", str(tmp_path), "link.py::g", "link::b.py", "m.py::h"):
            assert "is outside" in await call("guard", is_error=True, targets=[target])
        assert "no such file" in await call("guard", is_error=True, targets=["--write"])
        pages = [await call("check", targets=["."], page=number) for number in (1, 2)]
        assert "2 pages" in await call("check", is_error=True, targets=["."], page=3)
    assert pages[0].endswith("Call again with page=2 for more.]") and len(pages[0]) < 8_100
    assert "".join(pages).count("violating-call") == 150 and "link" not in "".join(pages)


async def test_a_server_started_at_the_root_with_no_environment_serves_its_folder(tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    reading = f"open('{tmp_path}/key').read()"
    examples = f">>> import sys; sys.prefix\n''\n>>> {reading}\n''"
    write(tmp_path, {"key": "hush", "app/m.py": STUB, "app/n.py": function_with(examples)})
    environment = {"SLICE_CACHE_DIR": os.environ["SLICE_CACHE_DIR"]}
    arguments = [tmp_path / "app", "--python", tmp_path / "env"]
    async with agent("/", *arguments, environment=environment) as call:
        assert "n must be positive" in await call("contract", targets=["m.py"])
        ran = await call("examples", targets=["n.py"])
        submitted = await call("submit_body", target="m.py::f", bodies=[f"return {reading}"])
    assert f"'{tmp_path}/env'" in ran
    for answer in (ran, submitted):
        assert "PermissionError" in answer and "hush" not in answer


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["absent"], "cannot serve the folder absent: No such file"),
        ([__file__], "Not a directory"),
        (["--python", "absent"], "there is no interpreter at absent"),
        (["--python", "true"], "true cannot run examples"),
    ],
)
def test_a_bad_folder_or_interpreter_is_an_error_at_the_start(
    arguments, error, capsys, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    assert main(["mcp", *arguments]) == 2
    assert error in capsys.readouterr().err


async def test_a_cancelled_call_leaves_no_scratch_folder(tmp_path):
    slow = function_with(">>> import time; open('started', 'w'); time.sleep(600)")
    write(tmp_path, {"app/m.py": slow, "app/pyproject.toml": "tool.slice.example-timeout = 600"})
    (temp := tmp_path / "temp").mkdir()
    environment = os.environ | {"TMPDIR": str(temp)}
    async with agent(tmp_path / "app", environment=environment) as call, asyncio.timeout(60):
        running = asyncio.create_task(call("examples", targets=["m.py"]))
        while not any(temp.rglob("started")):
            await asyncio.sleep(0.02)
        running.cancel()
        while any(temp.iterdir()):
            await asyncio.sleep(0.02)
        assert "No findings" in await call("check", targets=["m.py"])
