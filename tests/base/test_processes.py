"""Whatever we start ends with us, even when we get no chance to end it."""

import asyncio
import contextlib
import signal
import subprocess
import sys

import psutil
import pytest

from slice_engine.base.cores import FEWEST_FOR_A_POOL
from tests.lsp_client import editor_session, until
from tests.support import function_with

SLEEPER = [sys.executable, "-S", "-c", "import time; time.sleep(100)"]
SLOW_EXAMPLE = "import subprocess\n" + function_with(
    ">>> f(1)\n1", body=f"return subprocess.run({SLEEPER})"
)
BUSY_POOL = f"""
import time
from slice_engine.base import cores
cores.usable_cores = lambda: 2
list(cores.over_cores(time.sleep, [100] * {FEWEST_FOR_A_POOL}))
"""
ENDINGS = pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL], ids=["hup", "kill"])


@pytest.fixture(autouse=True)
def hangups_are_heard():
    """Under nohup, every process that a test starts would ignore them."""
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    yield
    signal.signal(signal.SIGHUP, before)


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def has_sleeper(family):
    return any(is_alive(process) and process.cmdline() == SLEEPER for process in family)


async def end(pid, ending, is_complete):
    """Signal one process once its descendants are all there, and see each of them go."""
    parent = psutil.Process(pid)
    await until(lambda: is_complete(parent.children(recursive=True)), 60)
    family = [parent, *parent.children(recursive=True)]
    try:
        parent.send_signal(ending)
        await until(lambda: not any(map(is_alive, family)))
    finally:
        for survivor in filter(is_alive, family):
            survivor.kill()


@ENDINGS
@pytest.mark.parametrize("flags", [[], ["--no-confine"]], ids=["confined", "free"])
async def test_an_example_and_its_child_end_with_the_command(tmp_path, ending, flags):
    (tmp_path / "a.py").write_text(SLOW_EXAMPLE)
    (tmp_path / "pyproject.toml").write_text("[tool.slice]\nexample-timeout = 100\n")
    command = [sys.executable, "-m", "slice_engine.cli", "examples", tmp_path / "a.py", *flags]
    with subprocess.Popen(command) as process:
        await end(process.pid, ending, has_sleeper)


@ENDINGS
async def test_a_busy_pool_ends_with_its_parent(ending):
    with subprocess.Popen([sys.executable, "-c", BUSY_POOL]) as process:
        await end(process.pid, ending, lambda family: len(family) == 2)


@ENDINGS
async def test_a_worker_its_example_and_that_ones_child_end_with_the_server(ending):
    async with editor_session(exampleTimeout=100) as editor:
        editor.open(SLOW_EXAMPLE)
        running = asyncio.create_task(editor.run("Run 1 example", "f(1)"))
        await end(editor._server.pid, ending, has_sleeper)
        with pytest.raises(RuntimeError, match="exited"):
            await running
