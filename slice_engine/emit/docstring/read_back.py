"""Whether a changed docstring says what it said before, and exactly what was to be added."""

from collections.abc import Sequence

from slice_engine.contract.conditions import Condition
from slice_engine.contract.implication import follows_from
from slice_engine.emit.docstring.page import same_exception
from slice_engine.readers.docstring.specification import Specification


def reads_back(before: Specification, after: Specification, added: Sequence[Condition]) -> bool:
    has_new_doubts = (
        len(after.unread) > len(before.unread)
        or len(after.conflicts) > len(before.conflicts)
        or len(after.cancelled) > len(before.cancelled)
    )
    wanted = [*before.conditions, *added]
    return (
        not (has_new_doubts or after.refusal)
        and [it.snippet for it in after.examples] == [it.snippet for it in before.examples]
        and all(follows(it, after.conditions, after) for it in wanted)
        and all(follows(it, wanted, after) for it in after.conditions)
    )


def names_exception(spec: Specification, condition: Condition) -> bool:
    """Whether the docstring says that breaking the condition raises the condition's exception."""
    named = [it for it in spec.conditions if same_exception(it.exception, condition.exception)]
    return follows(condition, named, spec)


def follows(condition: Condition, others: Sequence[Condition], spec: Specification) -> bool:
    optional = [name for name in condition.parameters if spec.facts[name].is_optional]
    return bool(follows_from(others, condition, optional))
