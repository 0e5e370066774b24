"""Gather what a function's inputs depend on: its whole contract, its types, and a way to it."""

from dataclasses import replace

from slice_engine.actions.probe.calls import Start, defaults_of, starts_in
from slice_engine.actions.probe.declared import documented_values
from slice_engine.actions.probe.doubts import doubted, unspoken
from slice_engine.actions.probe.inputs import Inputs
from slice_engine.actions.probe.values import Values, one_of, values_like
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.decision.checks import checked_conditions
from slice_engine.decision.trail import Source
from slice_engine.readers.docstring.specification import specify
from slice_engine.readers.promises.reading import read_promises
from slice_engine.syntax.files import SourceFile
from slice_engine.syntax.function import BUILDERS, Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.signature import Passing
from slice_engine.witnesses import inputs as witnesses
from slice_engine.witnesses.forms import Form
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
    examples = [_reachable(it, module, function) for it in starts_in(spec.examples, spec.signature)]
    shown = [start.values for start in examples]
    stub_module, declared = _declaration(module, function)
    typed = {
        it.name: values
        for it in declared.signature.parameters
        if it.passing in (Passing.POSITIONAL, Passing.KEYWORD_ONLY)
        and (values := documented_values(it, stub_module, spec, conditions, shown))
    }
    # A date or a record is moved by a number that stands for it.
    forms = {
        name: form
        for name, form in witnesses.Inputs(module, function).forms.items()
        if form.dress and not (name in typed and typed[name].ordinary) and _stand_ins(form)
    }
    typed |= {name: it for name, form in forms.items() if (it := _stand_ins(form))}
    held = doubted(spec, (it.span for it in read_promises(function).conditions))
    callee = None if examples else _callee(module, function, workspace)
    bare = [Start(callee, spec.signature, defaults_of(spec.signature))] if callee else []
    starts = [replace(it, forms=forms, home=witnesses.home_of(module)) for it in examples or bare]
    return Inputs(
        function, conditions, typed, held, starts if examples else [], starts[0] if bare else None
    )


def _reachable(start: Start, module: Module, function: Function) -> Start:
    """An example may call `nx.path_graph` and leave the import to the project's test set-up."""
    prefix = start.callee.partition(".")[0]
    is_bound = prefix in module.bindings or any(prefix in it for it in start.setup)
    return start if is_bound or function.scopes else replace(start, callee=function.name)


def _stand_ins(form: Form) -> Values | None:
    if form.members:
        return one_of(form.members)
    return None if isinstance(form.seed, str) else values_like(form.seed)  # A path means files.


def _declaration(module: Module, function: Function) -> tuple[Module, Function]:
    """Return the function as a stub file declares it, if that is where its types are."""
    path = module.path and module.path.with_suffix(".pyi")
    if path and path.is_file() and not any(it.annotation for it in function.signature.parameters):
        stub = Module(SourceFile.read(path).text, path)
        match stub.named(function.qualified_name):
            case [only] if only.signature.names == function.signature.names:
                return stub, only
    return module, function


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
    if builders and not (calls and not calls[0].setup):
        return None
    return f"{calls[0].code if calls else f'{owner}()'}.{function.name}"


def _is_plain(condition: Condition) -> bool:
    whole = c.AllOf((condition.predicate, *condition.unless, condition.when or c.ANYTHING))
    return not (
        any(isinstance(it, c.InstanceOf | c.IsDefault | c.Matches) for it in c.walk(whole))
        or any(isinstance(getattr(it, "value", None), c.Named) for it in c.operands(whole))
        or any("." in name for name in condition.parameters)
    )
