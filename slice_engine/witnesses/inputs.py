"""One function's inputs, from everything that its docstring and its project show."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import Arguments
from slice_engine.interpreter.lookup import class_of, value_of
from slice_engine.interpreter.values import Class
from slice_engine.readers.docstring.specification import specify
from slice_engine.readers.promises.reading import read_promises
from slice_engine.syntax.function import Function
from slice_engine.syntax.imports import imports_in
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import names_in, parse_expression
from slice_engine.witnesses import values as v
from slice_engine.witnesses.calls import (
    RECEIVER,
    Made,
    Refer,
    call_of,
    statement_code,
    static_callee,
    value_code,
)
from slice_engine.witnesses.classes import ProjectTypes
from slice_engine.witnesses.doubts import doubted, whole_contract
from slice_engine.witnesses.examples import starts_in_examples
from slice_engine.witnesses.exploration import Exploration
from slice_engine.witnesses.parameters import Parameters
from slice_engine.witnesses.usages import home_of, reference_to, starts_in_project
from slice_engine.witnesses.values import Values
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace


def exploration_for(module: Module, function: Function, workspace: Workspace) -> Exploration:
    """Return the calls that keep the function's whole contract, its own checks included."""
    conditions = whole_contract(workspace, workspace.routine(module, function))
    return Inputs(module, function, workspace, conditions).exploration


class Inputs(Parameters):
    _types: ProjectTypes

    def __init__(
        self,
        module: Module,
        function: Function,
        workspace: Workspace,
        conditions: Sequence[Condition] | None = None,
    ) -> None:
        """`conditions` replace those of the docstring."""
        self.module, self.function, self.home = module, function, home_of(module)
        self._workspace, self._routine = workspace, workspace.routine(module, function)
        spec, declared = specify(function), _declaration(workspace, self._routine)
        conditions = spec.conditions if conditions is None else conditions
        types = ProjectTypes(workspace, declared.part)
        # A stub file has the types, but `...` for each default.
        pairs = zip(
            function.signature.parameters, declared.function.signature.parameters, strict=True
        )
        typed = tuple(replace(own, annotation=stub.annotation) for own, stub in pairs)
        signature = replace(function.signature, parameters=typed)
        super().__init__(spec, conditions, types, signature, function.node)

    @cached_property
    def exploration(self) -> Exploration:
        function = self.function
        promised = (promise.span for promise in read_promises(function).conditions)
        return Exploration(
            self,
            self._callee,
            [*starts_in_examples(function), *starts_in_project(self._workspace, self._routine)],
            doubted(self.spec, promised),
            None if static_callee(function) else self._receivers,
            is_getter=any(name.endswith("property") for name in function.decorators),
            home=self.home,
            imports={own for _, node in self.module.imports for own in imports_in(node)},
        )

    def call(self, values: Arguments, refer: Refer) -> str:
        """Spell a call for a test, which has none of the examples' variables."""
        receiver = {} if static_callee(self.function) else {RECEIVER: self.holder}
        call = call_of(self._callee, self.signature, {**values, **receiver})
        return statement_code(call, self.signature, refer)

    def refer_locally(self, origin: str, name: str) -> str:
        """Spell a name for code that runs within the function's module."""
        imported = f"__import__('importlib').import_module({origin!r}).{name}"
        return name if origin == self.home else imported

    @cached_property
    def holder(self) -> Made:
        """The function, or else the instance that a test calls it on."""
        if static_callee(self.function):
            return self._callee
        for start in starts_in_examples(self.function):
            shown = parse_expression(code := value_code(start.values.get(RECEIVER)))
            if shown and names_in(shown) == {self.function.scopes[0].name}:
                return Made(code, self.home)
        made = self._receivers.seed
        return made if isinstance(made, Made) else self._bare_instance

    @property
    def _bare_instance(self) -> Made:
        return Made(self.function.qualified_name.rpartition(".")[0], self.home, ())

    @cached_property
    def _callee(self) -> Made:
        is_abstract = self.function.name == "__init__" and self._class is not self._owner
        heir = reference_to(self._class) if is_abstract and self._class else None
        return heir or Made(static_callee(self.function) or self.function.name, self.home)

    @cached_property
    def _receivers(self) -> Values:
        made = self._types.instances(self._class) if self._class else v.NOTHING
        return made if made.all or made.guesses else Values(guesses=(self._bare_instance,))

    @cached_property
    def _owner(self) -> Class | None:
        name = self.function.qualified_name.rpartition(".")[0]
        owner = value_of(self._workspace, self._routine.part, name)
        # A decorator that cannot be followed hides the class from its name.
        return owner if type(owner) is Class else class_of(self._workspace, self._routine)

    @cached_property
    def _class(self) -> Class | None:
        """The class to make: the method's own, or else one that inherits the method."""
        return self._owner and self._types.concrete(self._owner, self.function.name)


def _declaration(workspace: Workspace, routine: Routine) -> Routine:
    """Return the function as a stub file declares it, if that is where its types are."""
    signature, stub = routine.function.signature, routine.file.path.with_suffix(".pyi")
    if any(own.annotation for own in signature.parameters) or not stub.is_file():
        return routine
    name = routine.function.qualified_name
    match [own for own in workspace.file(stub).routines if own.function.qualified_name == name]:
        case [only] if only.function.signature.names == signature.names:
            return only
    return routine
