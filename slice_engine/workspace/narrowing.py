"""What the tests around a call say of an argument whose value is not known."""

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Operator, Predicate
from slice_engine.flow.outline import Call
from slice_engine.syntax import terms as t
from slice_engine.workspace.file import File
from slice_engine.workspace.workspace import Workspace

_OPERATORS: dict[str, Operator] = {
    "Lt": "<", "LtE": "<=", "Gt": ">", "GtE": ">=", "Eq": "==", "NotEq": "!=",
}  # fmt: skip


def narrowed(
    workspace: Workspace, file: File, call: Call, variable: t.Variable
) -> Predicate | None:
    def is_it(term: t.Term) -> bool:
        return isinstance(term, t.Variable) and term.binding == variable.binding

    def read(test: t.Term | None, holds: bool) -> Predicate:
        """Return something that is true of the variable, given how the test came out."""
        match test:
            case t.Operation("Not", (inner,)):
                return read(inner, not holds)
            case t.Operation("And" | "Or" as joint, parts):
                join = c.all_of if (joint == "And") == holds else c.any_of
                return join(read(part, holds) for part in parts)
            case t.Operation(name, (left, right)) if is_it(left) or is_it(right):
                other = workspace.value(file, right if is_it(left) else left)
                if predicate := _compared(name, other, is_mirrored=not is_it(left)):
                    return predicate if holds else c.Not(predicate)
        return c.ANYTHING

    known = c.all_of(read(premise, holds=True) for premise in call.premises)
    return None if known == c.ANYTHING else known


def _compared(name: str, other: object, is_mirrored: bool) -> Predicate | None:
    if other is None and name in ("Is", "IsNot"):
        return c.IsNone() if name == "Is" else c.Not(c.IsNone())
    if name in _OPERATORS and _is_plain(other):
        operator = _OPERATORS[name]
        return c.Compare(c.MIRRORED[operator] if is_mirrored else operator, c.Constant(other))
    choices = sorted(other, key=repr) if isinstance(other, tuple | list | set) else []
    if name in ("In", "NotIn") and not is_mirrored and choices and all(map(_is_plain, choices)):
        among = c.OneOf(tuple(map(c.Constant, choices)))
        return among if name == "In" else c.Not(among)
    return None


def _is_plain(value: object) -> bool:
    return type(value) in (int, float, str)
