"""The dimensions that the shapes of several arrays share."""

from collections.abc import Sequence

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.facts import Facts
from slice_engine.contract.normalise import fitted

_BATCH = frozenset({"b", "batch", "batch_size"})
# The rows of `X_train` and of `X_test` are both called n, and differ in number.
_SPLITS = frozenset({"test", "val", "valid", "validation", "query", "new"})


def shared_dimensions(conditions: Sequence[Condition], facts: Facts) -> list[Condition]:
    """Return the further conditions that tie the `n` of one shape to the `n` of an earlier one."""
    first: dict[tuple[str, str], c.SizeOf] = {}
    owners: dict[tuple[str, c.HasShape], str] = {}
    ties = []
    # Optional arrays come last, so that the others are compared with one that is never None.
    for condition in sorted(conditions, key=lambda condition: bool(condition.unless)):
        if condition.when or not isinstance(condition.predicate, c.HasShape):
            continue
        shape, name = condition.predicate, condition.parameter
        split = "".join(_SPLITS.intersection(name.lower().split("_")))
        demands: list[c.Predicate] = []
        for label in (size for size in dict.fromkeys(shape.dimensions) if isinstance(size, str)):
            axis = shape.first_axis(label)
            size = first.setdefault((split, label), c.SizeOf(name, axis))
            # One item is often broadcast over a whole batch.
            if size.name != name and label.lower() not in _BATCH:
                demands.append(c.Of(c.Axis(axis), c.Compare("==", size)))
        twin = owners.setdefault((split, shape), name)
        if twin != name and 1 < len(demands) == len(shape.dimensions):
            demands = [c.SameShape(c.Argument(twin))]
        ties += [replace(condition, predicate=demand, message=None) for demand in demands]
    return [fitted(tie, facts) for tie in ties]
