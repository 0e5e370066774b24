"""What `slice check` and the editor's diagnostics both report. Nothing here runs any code."""

from collections.abc import Iterable

from slice_engine.base.limits import TOO_DEEP
from slice_engine.contract.conditions import Condition
from slice_engine.contract.ordering import in_guard_order
from slice_engine.decision.audit import Audit, Status, Verdict, audit
from slice_engine.readers.docstring.specification import Specification, specify
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module


def enforcement(module: Module, function: Function) -> Audit:
    """Say of each condition whether the body enforces it."""
    spec = specify(function)
    if not function.block.is_intact:
        return _left(spec, "the body does not parse")
    if function.is_stub or function.is_declaration:
        return _left(spec, "there is no body to check it")
    try:
        return audit(spec.conditions, spec.facts, module, function)
    except RecursionError:
        return _left(spec, TOO_DEEP)


def _left(spec: Specification, reason: str) -> Audit:
    return Audit(tuple(Verdict(it, Status.LEFT, reason) for it in spec.conditions), 0)


def contract_of(
    module: Module, function: Function, conditions: Iterable[Condition]
) -> list[tuple[Condition, Verdict | None]]:
    """Return the conditions as they would be guarded, each with its verdict if there is a body."""
    verdicts = () if function.is_stub else enforcement(module, function).verdicts
    by_rule = {v.condition.rule: v for v in verdicts}
    return [(it, by_rule.get(it.rule)) for it in in_guard_order(conditions)]
