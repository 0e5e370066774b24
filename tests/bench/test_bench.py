"""`slice bench`, on exact replies from a scripted server."""

import json
import math
import threading
from pathlib import Path
from xml.etree import ElementTree

import pytest

from slice_engine.bench.figures import difference, share
from tests.scripted_server import failure
from tests.support import fenced, run_slice

EXAMPLES = Path(__file__).parents[2] / "examples/tasks.jsonl"
BODIES = {
    "clamp": "def clamp(value, low, high):\n    return max(low, min(value, high))",
    "initials": "def initials(name):\n    return ''.join(w[0] for w in name.split()).upper()",
    "running_totals": "def running_totals(amounts):\n    return list(itertools.accumulate(amounts))",
    "weighted_mean": "def weighted_mean(values, weights):\n"
    "    return sum(v * w for v, w in zip(values, weights)) / sum(weights)",
}


def right_body(request):
    question = request["messages"][-1]["content"]
    return next((fenced(body) for name, body in BODIES.items() if f"`{name}`" in question), "NONE")


@pytest.fixture
def bench(server, tmp_path):
    server.respond = right_body
    return lambda *options, tasks=EXAMPLES: run_slice(
        "bench", tasks, "--out", tmp_path / "out", *server.flags, *options
    )


def counts(result, method):
    figures = json.loads(result.stdout)["methods"][method]["figures"]
    return {metric: figure["count"] for metric, figure in figures.items()}


def test_methods_are_compared_and_the_results_written(bench, tmp_path):
    result = bench("--method", "base", "--method", "default", "--json")
    assert counts(result, "default") == {"SSR": 4, "pass@1": 4, "CSR": 4, "over-rejection": 0}
    assert counts(result, "base") == {"SSR": 0, "pass@1": 4, "CSR": 0, "over-rejection": 0}
    assert "[8/8]" in result.stderr
    assert json.loads((tmp_path / "out/results.json").read_text()) == json.loads(result.stdout)
    assert "| default | 100.0 (51 to 100), 4 " in (tmp_path / "out/table.md").read_text()
    assert "base" in ElementTree.parse(tmp_path / "out/chart.svg").getroot().itertext()


def test_a_run_that_was_stopped_resumes_without_asking_again(bench, server, tmp_path):
    server.respond = lambda request: (
        failure(401, "no") if "`initials`" in str(request) else right_body(request)
    )
    assert bench("--limit", "2", "--jobs", "1").returncode == 2
    assert json.loads((tmp_path / "out/results.json").read_text())["tasks"] == 1
    server.respond, server.requests = right_body, []
    assert bench("--limit", "2", "--without", "selection").returncode == 0
    assert ["`initials`" in prompt for prompt in server.prompts] == [True]


def test_tasks_wait_for_a_server_side_by_side(bench, server):
    together = threading.Barrier(2, timeout=30)
    server.respond = lambda request: (together.wait(), right_body(request))[1]
    assert counts(bench("--limit", "2", "--method", "base", "--json"), "base")["pass@1"] == 2


def test_without_the_view_the_model_sees_the_contract(bench, server):
    bench("--limit", "1", "--without", "view")
    assert ["must not exceed" in prompt for prompt in server.prompts] == [False, True]


def test_without_the_rules_every_guard_comes_from_the_models_reading(bench, server):
    listed = "value, low and high must be numbers\nlow must be at most high"
    for claims, refused in [("NONE", 0), (listed, 1)]:
        server.script(fenced(BODIES["clamp"]), conditions=claims)
        result = bench("--limit", "1", "--without", "rules", "--model", refused, "--json")
        assert [counts(result, method)["CSR"] for method in ("default", "no-rules")] == [1, refused]


def test_recorded_candidates_are_replayed_without_a_model(bench, server, tmp_path):
    recording = {
        "id": "clamp",
        "candidates": ["def clamp(value, low, high): return 1", BODIES["clamp"]],
    }
    (tmp_path / "recorded.jsonl").write_text(json.dumps(recording))
    result = bench("--replay", tmp_path / "recorded.jsonl", "--without", "selection", "--json")
    assert [counts(result, method)["pass@1"] for method in ("default", "no-selection")] == [1, 0]
    assert server.requests == []


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda line: line[:-5], "tasks.jsonl:1: this is not JSON"),
        (lambda line: line.replace('"valid"', '"good"'), "the task has no valid"),
        (lambda line: line.replace('"5, 0, 10"', '"five"'), "not made of Python literals"),
        (lambda line: line.replace("def clamp", "def other"), "no function named clamp"),
        (lambda line: f"{line}\n{line}", "tasks.jsonl:2: the id clamp is used twice"),
        (lambda line: "", "holds no tasks"),
    ],
)
def test_a_bad_task_is_named_before_anything_runs(bench, tmp_path, edit, cause):
    (tmp_path / "tasks.jsonl").write_text(edit(EXAMPLES.read_text().splitlines()[0]))
    result = bench(tasks=tmp_path / "tasks.jsonl")
    assert (result.returncode, cause in result.stderr) == (2, True)


def test_intervals_match_published_values():
    # Newcombe (1998), Statistics in Medicine 17, 857: 81 of 263 gives 25.5 to 36.6.
    assert share([True] * 81 + [False] * 182)[1:] == pytest.approx((25.5, 36.6), abs=0.06)
    # Agresti and Min (2005), Statistics in Medicine 24, 729: half a task is added to each cell.
    first, second = [True] * 8 + [False] * 10, [False] * 8 + [True] * 2 + [False] * 8
    centre, reach = 100 * (8.5 - 2.5) / 20, 196 * math.sqrt(11 - 6**2 / 20) / 20
    expected = (100 * 6 / 18, centre - reach, centre + reach)
    assert difference(first, second) == pytest.approx(expected, abs=0.06)
