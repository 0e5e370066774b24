"""Which model is used, and what happens before a download."""

import shutil

import pytest

from slice_engine.base.errors import SetupError
from slice_engine.base.progress import silent
from slice_engine.base.settings import Settings
from slice_engine.runtime.models import hub, pool, store
from slice_engine.runtime.models.conversion import Converter
from tests.support import run_slice


def pretend_converted(model):
    store.folder_of(model).mkdir(parents=True)
    (store.folder_of(model) / store.CHAT_FILE).touch()


@pytest.fixture
def nothing_downloaded(monkeypatch, tmp_path):
    monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))


def test_a_model_on_disk_stays_in_use_and_doctor_names_the_better_one():
    assert store.default_model() == store.PREFERRED_MODEL
    pretend_converted(store.FALLBACK_MODEL)
    report = run_slice("doctor").stdout
    assert f"{store.FALLBACK_MODEL}, embedded" in report
    assert (
        f"a better model exists: to switch, generate once with --model {store.PREFERRED_MODEL}"
        in report
    )
    for better in (store.SECOND_MODEL, store.PREFERRED_MODEL):
        pretend_converted(better)
        assert store.default_model() == better


def test_nothing_is_downloaded_without_consent(nothing_downloaded):
    asked = []
    with pytest.raises(SetupError, match="was not downloaded"):
        pool.ModelPool(may_download=asked.append).model(Settings())
    embedder = pool._LocalEmbedder(silent, asked.append)
    assert [embedder.cosines(["a"], ["b"]) for _ in range(2)] == [None, None]
    assert asked == [(store.PREFERRED_MODEL, 6.2, False), (store.EMBEDDER, 0.5, True)]


def test_an_embedder_that_cannot_be_had_is_done_without(nothing_downloaded, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    updates = []
    assert pool._LocalEmbedder(updates.append, lambda _: True).cosines(["a"], ["b"]) is None
    assert updates[-1].stage.startswith("going on without the embedder: cannot download")


def test_the_disk_is_checked_for_the_download_and_the_conversion_together(
    nothing_downloaded, monkeypatch, tmp_path
):
    usage = shutil.disk_usage(tmp_path)._replace(free=6 * 10**9)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    monkeypatch.setattr(hub, "sizes", lambda _: (tmp_path, 5 * 10**9, 5 * 10**9))
    with pytest.raises(SetupError, match=r"needs 7\.\d GB .* 6\.0 GB free"):
        Converter(silent).prepare("some/model")
