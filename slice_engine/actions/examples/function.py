"""Run one function's examples beside only the parts of its module that they need."""

from slice_engine.actions.results import ExampleResult
from slice_engine.base.errors import SliceError
from slice_engine.base.settings import Settings
from slice_engine.readers.docstring.specification import specify
from slice_engine.runtime.sandbox.run import run_snippets
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.signature import DocstringOwner


def run_examples(
    module: Module, function: Function, settings: Settings, *, give_up: bool = False
) -> tuple[ExampleResult, ...]:
    """Return a result for each example, and for each setup line that failed."""
    spec = specify(function)
    if spec.refusal:
        raise SliceError(spec.refusal)
    # A setter's specification includes its getter's docstring, whose examples are not its own.
    is_setter = function.signature.source is DocstringOwner.GETTER
    own_start = len(spec.text) - len(function.own_docstring) if is_setter else 0
    examples = [example for example in spec.examples if example.span.start >= own_start]
    snippets = [example.snippet for example in examples]
    outcomes = run_snippets(module, function, snippets, settings, give_up=give_up)
    return tuple(
        ExampleResult.of(example, outcome)
        for example, outcome in zip(examples, outcomes, strict=True)
        if not (example.is_setup and outcome.passed)
    )
