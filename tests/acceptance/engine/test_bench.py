"""`slice bench` on ContractEval: its scorer beside score.py, and selection on recorded candidates."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

from slice_engine.bench.score import score
from slice_engine.bench.tasks import read_tasks
from tests.acceptance.engine.corpora import SHARED, load, score_tasks
from tests.support import run_slice

TASKS = SHARED / "contracteval/dev.jsonl"


def test_it_agrees_with_score_py_task_by_task():
    records, tasks = load("contracteval/dev.jsonl"), read_tasks(TASKS)
    recorded = {
        row["id"]: row["candidates"][0] for row in load("contracteval/candidates-dev.jsonl")
    }
    # Between them, these modules are right, wrong, unguarded, too strict and unloadable.
    too_strict = ("assert ", "assert not ")
    sources = [
        recorded.get(record["id"], record["unguarded"])
        if index % 2
        else record["gold"].replace(*too_strict, index % 4 // 2)
        for index, record in enumerate(records)
    ]
    with ThreadPoolExecutor(2) as pool:
        ours = [asdict(scored) for scored in pool.map(score, sources, tasks)]
    theirs = [{name: row[name] for name in ours[0]} for row in score_tasks(records, sources)]
    assert ours == theirs
    assert all({row[name] for row in ours} == {True, False} for name in ours[0])


def test_selection_beats_the_greedy_candidate(tmp_path):
    recorded = SHARED / "contracteval/candidates-dev.jsonl"
    result = run_slice("bench", TASKS, "--replay", recorded, "--out", tmp_path, "--json")
    solved = json.loads(result.stdout)["methods"]["default"]["figures"]["pass@1"]["count"]
    print(f"{solved} of 61 solved")
    assert solved >= 41
