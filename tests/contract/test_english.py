"""A plain sentence says what its condition does. The docstring reader is the judge."""

from itertools import combinations

import pytest

from slice_engine.contract import conditions as c
from slice_engine.contract.english import as_demand, as_refusal, plainly
from slice_engine.contract.implication import follows_from
from slice_engine.contract.kinds import Kind
from slice_engine.contract.qualities import DIGIT
from slice_engine.readers.docstring.specification import read_specification
from slice_engine.syntax.signature import Parameter, Signature
from slice_engine.syntax.text import Span

ZERO, ONE, FIVE = map(c.Constant, (0, 1, 5))
BOUNDS = [c.Compare(sign, limit) for sign in c.OPPOSITE for limit in (ZERO, FIVE)]
RANGES = [c.Between(ONE, FIVE, low, high) for low in (False, True) for high in (False, True)]
NOUNS = [c.IsType((Kind.STRING,)), c.IsType((Kind.INTEGER,)), c.OneOf((ONE, FIVE)), c.EMPTY]
STEPS = [c.Step.EACH, c.Step.SOME, c.Step.LENGTH, c.Step.NDIM, c.Axis(0)]
SIMPLE = [*BOUNDS, *RANGES, *NOUNS, *(c.Of(step, test) for step in STEPS for test in BOUNDS[1::2])]
PREDICATES = [*SIMPLE, *map(c.Not, SIMPLE), *map(c.AnyOf, combinations([*NOUNS, *BOUNDS[1::4]], 2))]
SIGNATURE = Signature("f", (Parameter("n"), Parameter("m")))


@pytest.mark.parametrize("when", [None, c.About("m", c.Compare(">", ONE))])
@pytest.mark.parametrize(
    ("say", "sentence"), [(as_demand, "{}."), (as_refusal, "Raises ValueError if {}.")]
)
def test_a_sentence_that_is_read_gives_its_own_condition(say, sentence, when):
    read, wrong = 0, []
    for predicate in PREDICATES:
        condition = c.Condition("n", predicate, Span(0, 0), when=when)
        words = say(condition)
        reading = words and read_specification(sentence.format(words), SIGNATURE)
        if reading and reading.conditions and not reading.unread:
            read += 1
            claims = [(reading.conditions, condition)]
            claims += [([condition], own) for own in reading.conditions]
            wrong += [words] * any(follows_from(*claim, optional="n") is False for claim in claims)
    assert wrong == []
    assert read > len(PREDICATES) / 3


def test_a_condition_with_no_plain_sentence_can_still_be_spelled_out():
    condition = c.Condition("n", c.Of(c.Step.SOME, DIGIT), Span(0, 0))
    assert (as_demand(condition), plainly(condition)) == (
        None,
        "some character of n must be a digit",
    )
