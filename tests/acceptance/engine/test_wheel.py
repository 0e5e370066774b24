"""The built wheel, with no extra, in a clean environment of the oldest and of the newest Python."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.project import SHOP, write
from tests.support import function_with

ROOT = Path(__file__).parents[3]
HALF = function_with("Halve n. n must be even.\n\n>>> f(4)\n2", body="return n // 2")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "build", "-wo", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize(
    "python", [sys.executable, ROOT / ".tools/python/bin/python"], ids=["ours", "newest"]
)
def test_the_wheel_checks_guards_and_runs_examples(wheel, python, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    tools, project = tmp_path / "env/bin", tmp_path / "project"
    subprocess.run([python, "-m", "venv", tools.parent], check=True)
    subprocess.run([tools / "pip", "install", "--quiet", "--no-compile", wheel], check=True)
    caller = "import shop, statistics\nshop.split(1, 0)\nstatistics.quantiles([1, 2], n=0)"
    write(project, SHOP | {"m.py": caller, "half.py": HALF})

    def run(*words):
        done = subprocess.run([tools / "slice", *words, "--json"], cwd=project, capture_output=True)
        assert done.returncode in (0, 1) and done.stdout, done.stderr
        return json.loads(done.stdout)

    assert [row["line"] for row in run("check", "m.py")["findings"]] == [2, 3]
    [function] = run("guard", "half.py", "--write")["files"][0]["functions"]
    assert [(row["test"], row["proven"]) for row in function["guards"]] == [("n % 2 == 0", True)]
    assert [row["passed"] for row in run("examples", "half.py")["examples"]] == [True]
    hello = json.dumps(
        {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}
    )
    message = f"Content-Length: {len(hello)}\r\n\r\n{hello}".encode()
    assert (
        b"hoverProvider"
        in subprocess.run([tools / "slice-lsp"], input=message, capture_output=True).stdout
    )
