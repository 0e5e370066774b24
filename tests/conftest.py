import os
import uuid
from contextlib import closing

import pytest
from hypothesis import settings

from slice_engine.runtime.models import pool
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
        "PRE_COMMIT",
        "UV_PROJECT_ENVIRONMENT",
    ):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session", autouse=True)
def caches(tmp_path_factory):
    """A folder for the whole run, which xdist's workers share. Nothing goes to the user's cache."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base) / "caches"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLICE_CACHE_DIR", str(folder / "shared"))
        yield folder


@pytest.fixture(autouse=True)
def empty_cache(caches, monkeypatch):
    monkeypatch.setenv("SLICE_CACHE_DIR", str(caches / uuid.uuid4().hex))


@pytest.fixture
def converted_models(caches, empty_cache, monkeypatch):
    """Use the cache in which a model is converted once for all tests."""
    monkeypatch.setenv("SLICE_CACHE_DIR", str(caches / "shared"))


@pytest.fixture(scope="session")
def warm_embedder():
    embedder = pool.ModelPool().embedder()
    with closing(embedder.worker):
        yield embedder


@pytest.fixture(autouse=True)
def one_embedder(warm_embedder, monkeypatch):
    """The real embedder takes ten seconds to load, so all pools in this process share one."""
    monkeypatch.setattr(pool.ModelPool, "embedder", lambda _: warm_embedder)


@pytest.fixture
def server():
    with ScriptedServer() as scripted:
        yield scripted
