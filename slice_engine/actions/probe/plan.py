"""Gather what a function's inputs depend on: its whole contract, its types, and a way to it."""

from slice_engine.actions.probe.doubts import doubted, unspoken
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.decision.checked import checked_conditions
from slice_engine.decision.trace import Source
from slice_engine.readers.docstring.specification import specify
from slice_engine.readers.promises.reading import read_promises
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.witnesses.calls import static_callee
from slice_engine.witnesses.exploration import Exploration
from slice_engine.witnesses.inputs import Inputs
from slice_engine.witnesses.starts import Start, bare_start, starts_in_examples
from slice_engine.workspace.workspace import Workspace


def exploration_for(module: Module, function: Function, workspace: Workspace) -> Exploration:
    spec = specify(function)
    # A call that a check refuses costs only its turn, so one that we cannot judge bars nothing.
    checked = [
        found.condition
        for found in checked_conditions(workspace, workspace.routine(module, function))
        if found.source is not Source.CODE or _is_plain(found.condition)
    ]
    inputs = Inputs(module, function, [*spec.conditions, *unspoken(spec), *checked])
    held = doubted(spec, (promise.span for promise in read_promises(function).conditions))
    examples = list(starts_in_examples(inputs))
    return Exploration(inputs, held, examples, None if examples else _way_in(inputs, workspace))


def _way_in(inputs: Inputs, workspace: Workspace) -> Start | None:
    """Return how to reach the function without an example, and without a guessed argument."""
    module, function = inputs.module, inputs.function
    if function.signature.is_setter or not all(scope.is_class for scope in function.scopes):
        return None
    if name := static_callee(function):
        return bare_start(inputs, name)
    owner = function.qualified_name.rpartition(".")[0]
    if not (constructors := module.named(f"{owner}.__init__")):
        return bare_start(inputs, f"{owner}().{function.name}")
    bases = exploration_for(module, constructors[-1], workspace).bases
    return bare_start(inputs, f"{bases[0].code}.{function.name}", bases[0].setup) if bases else None


def _is_plain(condition: Condition) -> bool:
    whole = c.AllOf((condition.predicate, *condition.unless, condition.when or c.ANYTHING))
    return not (
        any(isinstance(part, c.InstanceOf | c.IsDefault | c.Matches) for part in c.walk(whole))
        or any(isinstance(getattr(leaf, "value", None), c.Named) for leaf in c.operands(whole))
        or any("." in name for name in condition.parameters)
    )
