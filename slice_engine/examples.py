"""Run a function's examples as they stand."""

from slice_engine.errors import SliceError
from slice_engine.results import ExampleResult
from slice_engine.sandbox.run import run_checks
from slice_engine.settings import Settings
from slice_engine.source.function import Function
from slice_engine.source.module import Module
from slice_engine.spec.specification import specify


def run_examples(
    module: Module, function: Function, settings: Settings, *, give_up: bool = False
) -> tuple[ExampleResult, ...]:
    """Return a result for each example, and for each setup line that failed."""
    spec = specify(function)
    if spec.refusal:
        raise SliceError(spec.refusal)
    examples = spec.examples
    outcomes = run_checks(
        module, function, [it.check for it in examples], settings, give_up=give_up
    )
    return tuple(
        ExampleResult.of(example, it)
        for example, it in zip(examples, outcomes, strict=True)
        if not (example.is_setup and it.passed)
    )
