"""Install the product outside the checkout, as a user would, and generate with it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ADD_STUB, SMALLEST_MODEL

ROOT = Path(__file__).parents[3]


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_light_against_a_server_and_then_with_the_extra(origin, llama, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "env", check=True)
    tools = tmp_path / "env/bin"
    if origin == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT, check=True)
    # Before pip 24, an address after "name @" needs a host.
    repository = ROOT.as_uri().replace("file://", "git+file://localhost")
    address = next(tmp_path.glob("*.whl")).as_uri() if origin == "wheel" else repository
    (tmp_path / "a.py").write_text(ADD_STUB)

    def install(name):
        options = ["--no-compile", "--constraint", ROOT / "constraints.txt"]
        result = run(tools / "pip", "install", *options, f"{name} @ {address}")
        assert result.returncode == 0, result.stderr

    def generate(*options):
        environment = {
            **os.environ,
            "SLICE_API_KEY": "sesame",
            "SLICE_CACHE_DIR": str(tmp_path / "cache"),
        }
        return run(tools / "slice", "generate", "a.py", *options, cwd=tmp_path, env=environment)

    install("slice-lsp")
    assert run(tools / "python", "-c", "import torch").returncode != 0
    assert run(tools / "slice-lsp", "--version").returncode == 0
    assert "+    assert a > 0" in generate("--base-url", llama).stdout
    for needs_extra in (generate(), generate("--base-url", llama, "--reader", "model")):
        assert needs_extra.returncode == 2
        assert "slice-lsp[local]" in needs_extra.stderr

    install("slice-lsp[local]")
    assert "+    assert a > 0" in generate("--model", SMALLEST_MODEL).stdout
