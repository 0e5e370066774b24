"""Witnesses of shapes, rows and columns."""

import numpy as np
import pytest

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Constant, Free, Of, Step
from slice_engine.witnesses.search import EdgeSearch
from tests.emit.support import contract_for, guard_for
from tests.support import load

ONE, TWO = Constant(1), Constant(2)


@pytest.mark.parametrize(
    "predicate",
    [
        c.HasShape(("n", Constant(3))),
        c.HasShape((Free.MANY, "n", "n")),
        c.HasShape((c.Argument("k"), Free.ONE)),
        Of(Step.NDIM, c.Compare("<=", TWO)),
        Of(Step.ROWS, Of(Step.SUM, c.Compare("==", ONE))),
        Of(Step.COLUMNS, Of(Step.SUM, c.Compare("<=", ONE))),
        c.AllOf((c.HasShape((TWO, TWO)), c.Compare(">", ONE))),
        c.SameShape(c.Argument("y")),
    ],
)
def test_the_guard_agrees_with_the_witnesses_on_both_sides(predicate):
    place = {"parameters": "x: np.ndarray, y: np.ndarray, k: int", "above": "import numpy as np"}
    _, function, spec = contract_for(predicate, **place)
    spec.signature, spec.examples = function.signature, ()
    guarded = load(guard_for(predicate, **place)[0])["f"]
    for condition in spec.conditions:
        found = EdgeSearch(spec, seeds={"x": [1.0, 2.0], "y": [[1.0]]}).around(condition)
        assert found.inside
        assert found.outside
        for call in found.inside:
            guarded(np.array(call["x"]), np.array(call["y"]), call["k"])
        for call in found.outside:
            with pytest.raises(AssertionError):
                guarded(np.array(call["x"]), np.array(call["y"]), call["k"])
