"""`slice guard`, with rules only, on the two data sets."""

import pytest

from tests.acceptance.engine.corpora import guarded, load, score_case, score_tasks, scorer


@pytest.mark.parametrize("style", ["assert", "raise"])
def test_contracteval(tmp_path, style):
    tasks = load("contracteval/dev.jsonl")
    sources = guarded([task["unguarded"] for task in tasks], tmp_path, "--style", style)
    figures = scorer()["summarise"](score_tasks(tasks, sources))
    print(", ".join(f"{name} {share:.1f}%" for name, share in figures.items()))
    assert figures["SSR"] >= 89
    assert figures["over-rejection"] <= 3


@pytest.mark.parametrize("style", ["assert", "raise"])
def test_docstring_cases(tmp_path, style):
    cases = load("docstrings/cases.jsonl")
    sources = guarded([case["source"] for case in cases], tmp_path, "--style", style)
    scores = list(map(score_case, cases, sources))
    broken, missed, crashed = ([call for score in scores for call in score[i]] for i in range(3))
    accepts, rejects = (sum(len(case[kind]) for case in cases) for kind in ("accept", "reject"))
    refused = rejects - len(missed) - len(crashed)
    print(
        f"{len(broken)} of {accepts} broken; {refused} of {rejects} refused; {len(crashed)} crashed"
    )
    assert broken == []
    assert refused >= 170
