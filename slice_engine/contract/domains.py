"""The kind of value that a predicate makes sense for."""

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Not, Of, Predicate, Step
from slice_engine.contract.kinds import Kind


def domain_of(predicate: Predicate) -> Kind:
    """Return the kind of value that a simple predicate can be evaluated on."""
    match predicate:
        case Not(inner):
            return domain_of(inner)
        case c.Compare("==" | "!=", operand) if not _is_numeric(operand):
            return Kind.ANY
        case c.Compare(_, operand) | c.Between(operand) if not _is_numeric(operand):
            is_other_numeric = isinstance(predicate, c.Between) and _is_numeric(predicate.high)
            return Kind.NUMBER if is_other_numeric else Kind.ANY
        case c.Compare() | c.Between() | c.MultipleOf():
            return Kind.NUMBER
        case c.Has(quality):
            return quality.domain
        case c.Affix() | c.Matches():
            return Kind.STRING
        case Of(c.Arithmetic()):
            return Kind.ANY
        case c.HasShape() | c.SameShape() | Of(Step.NDIM | c.Axis()):
            return Kind.ARRAY
        case c.HasColumns():
            return Kind.FRAME
        case Of(Step.LENGTH):
            return Kind.SIZED
        case Of() | c.Contains():
            return Kind.COLLECTION
    return Kind.ANY


def is_for_numbers(predicate: Predicate) -> bool:
    """Whether it tests one number, so that on an array it tests every element."""
    match predicate:
        case Not(inner):
            return is_for_numbers(inner)
        case c.AllOf(parts) | c.AnyOf(parts):
            return bool(parts) and all(map(is_for_numbers, parts))
        case c.Compare("<" | "<=" | ">" | ">=", c.Argument()) | c.Between(
            c.Argument(), c.Argument()
        ):
            return True
    return domain_of(predicate) is Kind.NUMBER


def is_elementwise(predicate: Predicate) -> bool:
    """Whether, said of each item of an array, it is meant of the numbers at any depth."""
    match predicate:
        case c.Not(inner) | c.Of(Step.EACH, inner):
            return is_elementwise(inner)
        case c.AllOf(parts) | c.AnyOf(parts):
            return all(map(is_elementwise, parts))
        case c.OneOf() | c.IsType((Kind.INTEGER,)):
            return True
    return is_for_numbers(predicate)


def _is_numeric(operand: c.Operand) -> bool:
    if isinstance(operand, c.Constant):
        return operand.number is not None
    return not isinstance(operand, c.Argument)
