"""Writing conditions into a docstring."""

import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from slice_engine.base.errors import SliceError
from slice_engine.contract import conditions as c
from slice_engine.contract.implication import implies
from slice_engine.contract.kinds import Kind
from slice_engine.emit.docstring.style import Markup, ProjectStyle
from slice_engine.emit.docstring.writer import write_conditions
from slice_engine.readers.docstring.specification import specify
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Span, apply_edits
from tests.support import code


def check(parameter, predicate, exception="ValueError"):
    return c.Condition(parameter, predicate, Span(0, 0), exception=exception)


def one_of(*values):
    return c.OneOf(tuple(map(c.Constant, values)))


SIZE = check("size", c.Compare(">=", c.Constant(1)))
MODE = check("mode", one_of("lazy", "eager"))


def source_with(literal):
    return f"def pool(size, mode):\n    {literal}\n    return size\n"


def written(source, conditions, markup=Markup.PLAIN, width=72):
    module = Module(source)
    result = write_conditions(module, module.functions[-1], conditions, ProjectStyle(markup, width))
    return apply_edits(source, [result.edit]), result


# A line marked + is added, and what stands in «» is added within a line.
LAYOUTS = [
    '''
    """Open a pool.

    Args:
        size: Number of connections.
        mode (str): when to connect

    Returns:
        The pool.
    +
    +Raises:
    +    ValueError: If size is less than 1, or if mode is not "lazy" or
    +        "eager".

    Example:
        >>> pool(1, "lazy")
        1
    """
    ''',
    '''
    """Open a pool.

    Parameters
    ----------
    size : int
    mode : str
        When to connect.
    +
    +Raises
    +------
    +ValueError
    +    If `size` is less than 1, or if `mode` is not "lazy" or "eager".

    Notes
    -----
    It is shared.
    """
    ''',
    '''
    """Open a pool of ``size`` connections.

    :param size: How many.
    :type size: int
    :raise OSError: If the host is down.
    +:raise ValueError: If ``size`` is less than 1, or if ``mode`` is not
    +    "lazy" or "eager".
    """
    ''',
    '''
    """Open a pool.

    Args:
      size: Must be at least 1.

    Raises:
      ValueError: If size is less than 1.
    +    If mode is not "lazy" or "eager".
    """
    ''',
    '''
    """Open a pool.

    >>> pool(1, "lazy")
    1
    +
    +Raises ValueError if size is less than 1, or if mode is not "lazy"
    +or "eager".
    """
    ''',
]

DEMAND_LAYOUTS = [
    '''
    """Open a pool.

    Args:
        size: Number of connections.« Must be at least 1.»
        mode (str): when to connect, which matters for a slow host«. Must»
    +        be "lazy" or "eager".
    """
    ''',
    '''
    """Open a pool.

    Parameters
    ----------
    size : int
    +    Must be at least 1.
    mode : str
        When to connect.« Must be "lazy" or "eager".»
    """
    ''',
    '''
    """Open a pool.

    :param size: How many.« Must be at least 1.»
    :param mode: When.« Must be "lazy" or "eager".»
    """
    ''',
]


def before_and_after(layout):
    lines = code(layout).rstrip().split("\n")
    before = [line.partition("«")[0] for line in lines if not line.startswith("+")]
    after = [line.removeprefix("+").replace("«", "").replace("»", "") for line in lines]
    return [
        source_with("\n    ".join(lines)).replace("\n    \n", "\n\n") for lines in (before, after)
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_conditions_are_added_in_the_docstrings_own_style(layout, newline):
    before, after = (text.replace("\n", newline) for text in before_and_after(layout))
    assert written(before, [SIZE, MODE])[0] == after
    assert written(after, [SIZE, MODE])[0] == after


@pytest.mark.parametrize("layout", DEMAND_LAYOUTS)
def test_a_condition_with_no_exception_goes_in_its_parameters_entry(layout):
    before, after = before_and_after(layout)
    assertions = [replace(condition, exception=None) for condition in (SIZE, MODE)]
    assert written(before, assertions)[0] == after
    assert written(after, assertions)[0] == after


@pytest.mark.parametrize(
    ("markup", "addition"),
    [
        (Markup.PLAIN, "Raises ValueError if size is less than 1."),
        (Markup.GOOGLE, "Raises:\n\t\tValueError: If size is less than 1."),
        (Markup.NUMPY, "Raises\n\t------\n\tValueError\n\t\tIf `size` is less than 1."),
        (Markup.SPHINX, ":raises ValueError: If size is less than 1."),
    ],
)
def test_one_line_takes_the_house_style(markup, addition):
    source = "def pool(size):\n\t'Open.'  # Kept.\n\treturn size\n"
    expected = source.replace("'Open.'", f"'''Open.\n\n\t{addition}\n\t'''")
    assert written(source, [SIZE], markup)[0] == expected


@pytest.mark.parametrize("opening", ['"""', 'r"""', "'''"])
@pytest.mark.parametrize(
    "choice", ["a\\b", "\n", "it's", "two  spaces and more words to wrap", "é"]
)
def test_a_value_stays_text(opening, choice):
    condition = check("mode", one_of("x", choice))
    after, _ = written(source_with(f"{opening}Open.{opening[-3:]}"), [condition], width=40)
    assert [
        condition.predicate for condition in specify(Module(after).functions[0]).conditions
    ] == [condition.predicate]


def test_a_value_cannot_close_the_literal():
    for opening in ('"""', 'r"""'):
        after, _ = written(source_with(f'{opening}Open."""'), [check("mode", one_of('"""', "x"))])
        assert len(ast.parse(after).body[0].body) == 2


def test_what_would_not_read_back_is_left_out_and_reported():
    obscure = check("mode", c.Has(c.Quality("fit for a king", Kind.ANY, "@.is_royal")))
    after, result = written(source_with('"""Open."""'), [obscure, SIZE])
    assert ([condition.parameter for condition in result.left_out], "king" in after) == (
        ["mode"],
        False,
    )
    assert [condition.parameter for condition in result.added] == ["size"]


def test_an_assertion_is_a_demand_and_two_bounds_are_a_range():
    bounds = [replace(SIZE, exception=None), check("size", c.Compare("<=", c.Constant(9)), None)]
    after, _ = written(source_with('"""Open."""'), bounds, Markup.GOOGLE)
    assert after == source_with('"""Open.\n\n    size must be between 1 and 9.\n    """')


def test_a_class_that_lists_the_arguments_gets_the_conditions():
    source = code('''
        class Pool:
            """A pool.

            Args:
                size: How many.
            """

            def __init__(self, size):
                """Start."""
        ''')
    after, _ = written(source, [replace(SIZE, exception=None)])
    assert after == source.replace("many.", "many. Must be at least 1.")


def test_a_docstring_that_is_absent_or_in_pieces_is_not_touched():
    with pytest.raises(SliceError, match="no docstring"):
        written(source_with("pass"), [SIZE])
    pieces = source_with('"Open " "a pool."')
    assert written(pieces, [SIZE])[0] == pieces


NUMBERS = st.sampled_from([-3, 0, 1, 2, 100, 0.5, 1e-9]).map(c.Constant)
COMPARISONS = st.builds(c.Compare, st.sampled_from(["<", "<=", ">", ">=", "!="]), NUMBERS)
PREDICATES = st.one_of(
    COMPARISONS,
    st.builds(c.Compare, st.sampled_from(["<", "<=", ">", ">="]), st.just(c.Argument("mode"))),
    st.builds(c.Between, st.just(c.Constant(-5)), NUMBERS, st.booleans(), st.booleans()),
    st.lists(st.text("ab '\\.:", min_size=1), min_size=2, unique=True).map(
        lambda choices: one_of(*choices)
    ),
    st.builds(c.Of, st.just(c.Step.EACH), COMPARISONS),
    st.sampled_from([2, 8]).map(lambda n: c.Of(c.Step.LENGTH, c.Compare(">=", c.Constant(n)))),
    st.sampled_from([c.NON_EMPTY, c.MultipleOf(c.Constant(2)), c.IsType((Kind.INTEGER,))]),
)
DOCSTRINGS = [
    '"""Open."""',
    '"""Open.\n\n    Args:\n        size: The size\n        mode: The mode.\n    """',
    '"""Open.\n\n    Parameters\n    ----------\n    size\n        The size.\n    """',
    '"""Open.\n\n    :param size: The size."""',
]


@settings(max_examples=60)
@given(
    st.sampled_from(DOCSTRINGS),
    PREDICATES,
    st.sampled_from(["ValueError", "PoolError", None]),
    st.sampled_from(Markup),
    st.integers(40, 100),
)
def test_what_is_written_reads_back(literal, predicate, exception, markup, width):
    before, condition = source_with(literal), check("size", predicate, exception)
    after, result = written(before, [condition], markup, width)
    found = specify(Module(after).functions[0]).conditions
    assert found and not result.left_out
    assert all(implies(condition, read) for read in found)
    assert any(implies(read, condition) for read in found) or len(found) == 2
    assert exception in {read.exception for read in found}
    remaining = iter(after)
    assert all(character in remaining for character in before)
    assert written(after, [condition], markup, width)[0] == after
