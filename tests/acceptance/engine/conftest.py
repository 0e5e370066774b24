"""A real llama-server, serving the smallest real model."""

import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pytest

from tests.acceptance.engine.corpora import SHARED
from tests.support import SMALLEST_MODEL

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    """Yield the server's address. Its key is "sesame"."""
    model = tmp_path_factory.mktemp("llama") / "smol.gguf"
    subprocess.run([sys.executable, SHARED / "to_gguf.py", SMALLEST_MODEL, model], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [ROOT / ".tools/llama/bin/llama-server", "-m", model, "--host", "127.0.0.1"]
    command += ["--port", str(port), "-np", "5", "-c", "8192", "--api-key", "sesame"]
    with (
        model.with_suffix(".log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as process,
    ):
        try:
            wait_for(f"http://127.0.0.1:{port}/health")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def wait_for(address):
    for _ in range(300):
        try:
            return urllib.request.urlopen(address, timeout=5).close()
        except OSError:
            time.sleep(0.2)
    raise TimeoutError(f"{address} did not come up")
