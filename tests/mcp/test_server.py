"""`slice mcp`, through the SDK's own client."""

import contextlib
import os
import subprocess
import sys

from mcp import Client, StdioServerParameters

from tests.project import write
from tests.support import function_with

STUB = function_with("Double n. n must be positive.\n\n>>> f(2)\n4", body="...")
WRONG = function_with("Halve n. n must be even.\n\n>>> g(4)\n2", body="return n", name="g")


@contextlib.asynccontextmanager
async def agent(folder):
    command = [sys.executable, "-P", "-m", "slice_engine.cli", "mcp"]
    server = StdioServerParameters(
        command=command[0], args=command[1:], cwd=folder, env=dict(os.environ)
    )
    async with Client(server) as client:

        async def call(tool, is_error=False, **arguments):
            result = await client.call_tool(tool, arguments)
            assert result.is_error == is_error, result.content
            return result.content[0].text

        call.tools = {it.name for it in (await client.list_tools()).tools}
        yield call


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


async def test_an_agent_reads_submits_and_checks_and_nothing_is_written(tmp_path):
    write(
        tmp_path, {"m.py": STUB, "n.py": WRONG + "x = lambda: g(3)", "json.py": "raise SystemExit"}
    )
    before = files_in(tmp_path)
    async with agent(tmp_path) as call:
        assert call.tools == {"contract", "check", "guard", "examples", "submit_body"}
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
    assert files_in(tmp_path) == before
    evidence, diff = answer.split("Apply this diff:\n")
    assert "1 of 1 example passed; 1 guard added" in evidence
    subprocess.run(["git", "apply"], input=diff, text=True, cwd=tmp_path, check=True)
    assert (tmp_path / "m.py").read_text().endswith('got {n}"\n    return n + n\n')


async def test_tools_stay_within_the_folder_and_long_answers_come_in_pages(tmp_path):
    write(tmp_path, {"secret.py": WRONG, "app/m.py": WRONG + "g(1)\n" * 150})
    (tmp_path / "app/link.py").symlink_to(tmp_path / "secret.py")
    async with agent(tmp_path / "app") as call:
        for target in ("../secret.py", str(tmp_path), "link.py::g"):
            assert "is outside" in await call("guard", is_error=True, targets=[target])
        assert "no such file" in await call("guard", is_error=True, targets=["--write"])
        pages = [await call("check", targets=["."], page=number) for number in (1, 2)]
        assert "2 pages" in await call("check", is_error=True, targets=["."], page=3)
    assert pages[0].endswith("Call again with page=2 for more.]") and len(pages[0]) < 8_100
    assert "".join(pages).count("violating-call") == 150 and "link.py" not in "".join(pages)
