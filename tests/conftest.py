import threading

import pytest
from hypothesis import settings

from tests.scripted_server import ScriptedServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in (
        "SLICE_MODEL",
        "SLICE_BASE_URL",
        "SLICE_API_KEY",
        "FORCE_COLOR",
        "NO_COLOR",
        "VIRTUAL_ENV",
        "CONDA_PREFIX",
    ):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def server():
    with ScriptedServer() as scripted:
        threading.Thread(target=scripted.serve_forever, args=(0.01,), daemon=True).start()
        yield scripted
        scripted.may_answer.set()
        scripted.shutdown()
