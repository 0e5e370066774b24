"""Write a guard's message: the rule, and the refused value unless that could be a secret."""

import math
import textwrap

from slice_engine.base.secrecy import may_show
from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import Predicate, Step
from slice_engine.contract.domains import domain_of, is_for_numbers
from slice_engine.contract.facts import ValueFacts
from slice_engine.contract.kinds import Kind
from slice_engine.contract.python import Writer
from slice_engine.contract.spelling import literal_code
from slice_engine.contract.words import to_words

GOT = ", got "

_LONGEST_PIECE = 64
_SLACK = 12
_EXTREMES = {">": "min", ">=": "min", "<": "max", "<=": "max"}


def message_code(writer: Writer) -> str:
    """Return the message as adjacent string literals, in brackets."""
    condition = writer.condition
    if condition.message:
        return literal_code(condition.message)
    fact = writer.facts[condition.parameter]
    is_by_model = isinstance(condition.predicate, c.Holds)
    shown = [] if is_by_model else _refused(condition.predicate, fact, writer)
    return _joined(to_words(condition) + ("," if shown else ""), shown)


def demand_code(condition: c.Condition) -> str:
    """Return the message without the refused value."""
    return _joined(condition.message or to_words(condition), [])


def _joined(words: str, shown: list[str]) -> str:
    """Split the words into literals of about equal length, so that the formatter can wrap them."""
    lines = math.ceil(len(words) / _LONGEST_PIECE)
    pieces = textwrap.wrap(
        words,
        min(len(words) // lines + _SLACK, _LONGEST_PIECE),
        drop_whitespace=False,
        replace_whitespace=False,
        expand_tabs=False,
        break_long_words=False,
        break_on_hyphens=False,
    )
    codes = list(map(literal_code, pieces))
    if shown:
        values = " and ".join(f"{{{code}}}" for code in shown)
        codes.append(f'f"{GOT[1:]}{values}"')
    return codes[0] if len(codes) == 1 else f"({' '.join(codes)})"


def _refused(predicate: Predicate, fact: ValueFacts, writer: Writer) -> list[str]:
    """Return the expressions to show after "got". They run only once the test has failed."""
    name = fact.name
    match predicate:
        case c.IsType() | c.InstanceOf() | c.Not(c.IsType()):
            return [f"{writer.names('type')}({name}).__name__"]
        case c.Of(Step.LENGTH, inner) if predicate != c.NON_EMPTY:
            others = [limit for limit in c.operands(inner) if isinstance(limit, c.LengthOf)]
            return [writer.length(fact), *map(writer.operand, others)]
        case c.HasShape() | c.AnyOf([c.HasShape(), *_, c.HasShape()]):
            return [writer.array(name).measure("shape")]
        case c.Of(Step.NDIM):
            return [writer.array(name).measure("ndim")]
        case c.SameShape(other):
            return [writer.array(array).measure("shape") for array in (name, other.name)]
        case c.Of(c.Axis(index), inner):
            others_sizes = [limit for limit in c.operands(inner) if isinstance(limit, c.SizeOf)]
            return [writer.operand(size) for size in (c.SizeOf(name, index), *others_sizes)]
        case _ if not may_show(0, *writer.condition.parameters):
            return []
        case c.OneOf():
            return [f"{name}!r"]
        case c.Of(Step.SUM):
            return [writer.total(fact)] if " if " not in writer.total(fact) else []
        case c.Of(Step.EACH, c.Compare(operator, c.Constant(int() | float()))):
            return _extreme(operator, fact, writer)
        case c.Of(Step.VALUES, c.Compare(operator, c.Constant(int() | float()))):
            extreme = _EXTREMES.get(operator)
            return [f"{writer.names(extreme)}({name}.values())"] if extreme else []
        case c.Not(c.Compare("==") | q.NAN) | c.Compare("!=", c.Constant()):
            return []  # The words name the one value that is refused.
        case _ if is_for_numbers(predicate) and _is_a_number(predicate, fact, writer):
            limits = [
                limit.name for limit in c.operands(predicate) if isinstance(limit, c.Argument)
            ]
            return [name, *limits] if len(limits) == 1 else [name]
    return []


def _extreme(operator: str, fact: ValueFacts, writer: Writer) -> list[str]:
    """Show the smallest item for a lower bound, and the largest for an upper one."""
    if operator not in _EXTREMES:
        return []
    if writer.is_array(fact.name):
        return list(filter(None, [writer.array(fact.name).extreme(_EXTREMES[operator])]))
    if fact.name in writer.condition.arrays or writer.skips_items(fact):
        return []
    return [f"{writer.names(_EXTREMES[operator])}({fact.name})"]


def _is_a_number(predicate: Predicate, fact: ValueFacts, writer: Writer) -> bool:
    """Text passes some tests that are meant for numbers without a crash, and must not be shown."""
    if domain_of(predicate) is Kind.NUMBER or fact.kind is Kind.NUMBER:
        return not fact.declared & {Kind.STRING, Kind.BYTES} or bool(writer.condition.only_for)
    others = (writer.facts[name] for name in c.mentioned(predicate))
    return any(other.kind is Kind.NUMBER for other in others)
