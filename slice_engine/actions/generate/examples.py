"""Which examples a candidate is held to, and whether passing them shows anything."""

import ast

from slice_engine.actions.generate.body import Body
from slice_engine.contract.evaluate import holds
from slice_engine.readers.docstring.examples import Example
from slice_engine.readers.docstring.specification import Specification
from slice_engine.runtime.sandbox.snippets import Mode, Snippet
from slice_engine.syntax.nodes import ImportNode, parse
from slice_engine.syntax.text import Span

NO_PLACE = Span(0, 0)
"""The span of an example that is not in the docstring."""


def examples_for_a_body(spec: Specification) -> list[Example]:
    """An expected exception is a guard's job where the input breaks, or may break, the contract."""
    return [
        example
        for example in spec.examples
        if not example.expects_exception
        or all(holds(condition, call) for condition in spec.conditions for call in example.calls)
    ]


def imports_as_examples(body: Body) -> list[Example]:
    """An import that fails shows a body wrong, even where the docstring has no example."""
    imports = (node for node in parse(body.code).body if isinstance(node, ImportNode))
    return [Example(Snippet(Mode.SETUP, ast.unparse(node)), NO_PLACE) for node in imports]


def are_discriminating(examples: list[Example]) -> bool:
    """Half of all wrong predicates pass examples that only expect True, or only False."""
    answers = {_answer(example.snippet) for example in examples if not example.is_setup}
    return len(answers) > 1 or bool(answers - {"True", "False"})


def _answer(snippet: Snippet) -> str:
    if snippet.mode is not Mode.ASSERTION:
        return snippet.exception or snippet.expected.strip()
    match parse(snippet.source.strip()).body[-1]:
        case ast.Assert(test=ast.Compare() as test) | ast.Expr(value=ast.Compare() as test):
            return ast.unparse(test.comparators[-1])
        case ast.Assert(test=ast.UnaryOp()):
            return "False"
    return "True"
