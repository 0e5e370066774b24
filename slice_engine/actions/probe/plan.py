"""Gather what a function's inputs depend on: its whole contract, its types, and a way to it."""

from slice_engine.actions.probe.calls import starts_in
from slice_engine.actions.probe.declared import documented_values
from slice_engine.actions.probe.doubts import doubted, unspoken
from slice_engine.actions.probe.inputs import Inputs
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.decision.checks import checked_conditions
from slice_engine.decision.trail import Source
from slice_engine.readers.docstring.specification import specify
from slice_engine.readers.promises.reading import read_promises
from slice_engine.syntax.function import BUILDERS, Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.signature import Passing
from slice_engine.workspace.workspace import Workspace


def inputs_for(module: Module, function: Function, workspace: Workspace) -> Inputs:
    spec = specify(function)
    checked = checked_conditions(workspace, workspace.routine(module, function))
    conditions = [
        *spec.conditions,
        *unspoken(spec),
        # A call that a check refuses costs only its turn, so one that we cannot judge bars nothing.
        *(
            it.condition
            for it in checked
            if it.source is not Source.CODE or _is_plain(it.condition)
        ),
    ]
    examples = list(starts_in(spec.examples, spec.signature))
    shown = [start.values for start in examples]
    typed = {
        it.name: values
        for it in spec.signature.parameters
        if it.passing in (Passing.POSITIONAL, Passing.KEYWORD_ONLY)
        and (values := documented_values(it, module, spec, conditions, shown))
    }
    held = doubted(spec, (it.span for it in read_promises(function).conditions))
    callee = None if examples else _callee(module, function, workspace)
    return Inputs(function, conditions, typed, held, examples, callee)


def _callee(module: Module, function: Function, workspace: Workspace) -> str | None:
    """Return how to reach the function without an example, and without a guessed argument."""
    if function.signature.is_setter or not all(scope.is_class for scope in function.scopes):
        return None
    owner = function.qualified_name.rpartition(".")[0]
    if not owner or function.decorators & {"staticmethod", "classmethod"}:
        return function.qualified_name
    if function.name in BUILDERS:
        return owner
    builders = module.named(f"{owner}.__init__")
    calls = inputs_for(module, builders[-1], workspace).bases if builders else []
    if builders and not (calls and not calls[0].start.setup):
        return None
    return f"{calls[0].code if calls else f'{owner}()'}.{function.name}"


def _is_plain(condition: Condition) -> bool:
    whole = c.AllOf((condition.predicate, *condition.unless, condition.when or c.ANYTHING))
    return not (
        any(isinstance(it, c.InstanceOf | c.IsDefault | c.Matches) for it in c.walk(whole))
        or any(isinstance(getattr(it, "value", None), c.Named) for it in c.operands(whole))
        or any("." in name for name in condition.parameters)
    )
