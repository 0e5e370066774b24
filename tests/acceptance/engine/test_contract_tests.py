"""`slice tests` on the guarded ContractEval modules, with each guard then changed."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from slice_engine.actions.contract_tests.cases import suite_for
from slice_engine.base.settings import Settings
from slice_engine.emit.pytest_module import module_for
from slice_engine.readers.docstring.specification import specify
from slice_engine.syntax.module import Module
from tests.acceptance.engine.corpora import guarded, load
from tests.acceptance.engine.mutation import mutants, passes


def judged(file, before):
    """Return whether the tests pass as written, and each change with whether it was caught."""
    module = Module(file.read_text(encoding="utf-8"), file)
    stated = [function for function in module.documented if specify(function).conditions]
    tests = module_for([suite_for(module, function, Settings()) for function in stated], file)
    folder = file.with_suffix(".run")
    changes = [
        (kind, f"{file.stem}: {words}", not passes(folder, file.stem, source, tests))
        for kind, words, source in mutants(before, module.text)
    ]
    return not stated or passes(folder, file.stem, module.text, tests), changes


def test_they_pass_as_written_and_catch_changed_guards(tmp_path):
    before = [task["unguarded"] for task in load("contracteval/dev.jsonl")]
    guarded(before, tmp_path)
    files = [tmp_path / f"module_{index}.py" for index in range(len(before))]
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(judged, files, before))
    changes = [change for _, own in results for change in own]
    made = Counter(kind for kind, _, _ in changes)
    caught = Counter(kind for kind, _, is_caught in changes if is_caught)
    print(*(f"{caught[kind]} of {made[kind]} {kind}" for kind in made), sep="; ")
    print(*(f"missed {words}" for _, words, is_caught in changes if not is_caught), sep="\n")
    assert [
        file.stem for file, (is_green, _) in zip(files, results, strict=True) if not is_green
    ] == []
    assert caught.total() / made.total() >= 0.95
