import os
import threading

import pytest

from slice_engine.base import cores
from slice_engine.base.cores import FEWEST_FOR_A_POOL, over_cores, usable_cores
from slice_engine.base.errors import SliceError


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(cores, "usable_cores", lambda: 2)


@pytest.mark.parametrize("count", [3, FEWEST_FOR_A_POOL])
def test_results_come_in_order_and_a_pool_is_only_for_many(two_cores, count):
    results, processes = zip(
        *over_cores(lambda n: (n + 100, os.getpid()), range(count)), strict=True
    )
    assert results == tuple(range(100, 100 + count))
    assert (os.getpid() in processes) == (count < FEWEST_FOR_A_POOL)


def test_a_caller_with_threads_does_not_import_the_projects_files(two_cores, tmp_path, monkeypatch):
    (tmp_path / "threading.py").write_text("raise SystemExit(3)")
    (tmp_path / "pickle.py").write_text("raise SystemExit(3)")
    monkeypatch.chdir(tmp_path)
    before, results = dict(os.environ), []
    thread = threading.Thread(target=lambda: results.extend(over_cores(abs, [-1] * 30)))
    thread.start()
    thread.join()
    assert results == [1] * 30
    assert os.environ == before


def test_a_killed_process_is_a_clear_error(two_cores):
    with pytest.raises(SliceError, match="a helper process was killed"):
        list(over_cores(os._exit, [1] * FEWEST_FOR_A_POOL))


@pytest.mark.parametrize(
    ("quota", "most"), [("50000 100000", 1), ("150000 100000", 2), ("max 100000", 10_000)]
)
def test_a_containers_quota_limits_the_cores(tmp_path, quota, most):
    (tmp_path / "cpu.max").write_text(quota + "\n")
    assert usable_cores(tmp_path) == min(most, len(os.sched_getaffinity(0)))
