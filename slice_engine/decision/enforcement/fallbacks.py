"""Find where a body replaces a choice that it does not know: `if mode not in MODES: mode = "fast"`."""

import ast
from collections.abc import Iterator

from slice_engine.contract import conditions as c
from slice_engine.contract.implication import satisfy
from slice_engine.decision.enforcement.comparison import plain_check
from slice_engine.decision.enforcement.evidence import Evidence
from slice_engine.decision.tracing.trace import Check, Handling, SpecialCase
from slice_engine.syntax.nodes import UNKNOWN, last_name, literal_value


def fallbacks(evidence: Evidence) -> dict[Check, object]:
    """Return each fallback as a check on the replaced choices, with their replacement."""
    name, found = evidence.condition.parameter, {}
    is_listing = isinstance(evidence.condition.predicate, c.OneOf)
    for case, arm in _arms(evidence) if is_listing else ():
        assignments = (statement for statement in arm if isinstance(statement, ast.Assign))
        values = (own.value for own in assignments if last_name(own.targets[0]) == name)
        value = literal_value(next(values, None))
        # An arm for one choice alone, such as an old spelling, is no fallback.
        if value is UNKNOWN or not evidence.likely.is_covered_by(case.test):
            continue
        refused, kept = case.test, c.About(name, c.OneOf((c.Constant(value),)))
        if satisfy(c.AllOf((refused, kept))).is_possible is not False:
            refused = c.all_of([refused, c.Not(kept)])
        found[plain_check(refused, case.place, name in evidence.trace.respelled)] = value
    return found


def _arms(evidence: Evidence) -> Iterator[tuple[SpecialCase, list[ast.stmt]]]:
    """Yield the arms of the body's outermost `if` statements that turn on the argument."""
    routine = evidence.routine
    branches = [own for own in evidence.trace.special_cases if own.handling is Handling.BRANCH]
    statements = list(routine.function.node.body)
    for statement in statements:  # Each `elif` is added during the loop.
        if isinstance(statement, ast.If):
            statements += statement.orelse if len(statement.orelse) == 1 else ()
            place = routine.at(routine.part.code.span(statement.test))
            own = (branch for branch in branches if branch.place == place)
            yield from zip(own, (statement.body, statement.orelse), strict=False)
