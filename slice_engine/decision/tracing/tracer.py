"""Run a function with symbols for its arguments, through its decorators and into its helpers."""

import ast
import logging
from collections.abc import Mapping, Sequence
from enum import Enum, auto

from slice_engine.decision.tracing.declared import Declared, declared_tests, validators_of
from slice_engine.decision.tracing.decorators import KEEP_ARGUMENTS, decorators_of, is_generic
from slice_engine.decision.tracing.recorder import TraceRecorder, without_attributes
from slice_engine.decision.tracing.trace import (
    CallSite,
    Trace,
)
from slice_engine.interpreter import calls
from slice_engine.interpreter.lookup import scope_of
from slice_engine.interpreter.machine import (
    DEEPEST_CALL,
    ActiveCall,
    Exhausted,
    Frame,
    Machine,
)
from slice_engine.interpreter.operators import decide
from slice_engine.interpreter.parameters import DATACLASS, bind, default_of
from slice_engine.interpreter.syntax import before_the_work, is_validator, may_raise
from slice_engine.interpreter.values import (
    SHARED,
    Arguments,
    Class,
    Closure,
    Instance,
    Raised,
    SourceNode,
    Undecided,
    Unknown,
    Value,
    operator_of,
    symbols_in,
)
from slice_engine.syntax.binding import parameters_in
from slice_engine.syntax.constructor import Constructor
from slice_engine.syntax.nodes import FunctionNode, last_name
from slice_engine.syntax.signature import Passing
from slice_engine.workspace.file import File, Routine
from slice_engine.workspace.workspace import Workspace

_DEEPEST_HELPER = 5
_STEPS_FOR_A_HELPER = 800


class Reach(Enum):
    """Which calls are followed."""

    DECLARATIONS = auto()
    """None, and the body is not run."""
    VALIDATORS = auto()
    """Calls to the project's helpers that do nothing but check."""
    ARGUMENTS = auto()
    """Calls within the project that are passed an argument."""
    PROJECT = auto()
    LIBRARIES = auto()


class Tracer(TraceRecorder):
    def __init__(self, workspace: Workspace, routine: Routine, reach: Reach) -> None:
        super().__init__(workspace, routine)
        self.reach = reach
        self.declared: dict[Raised, Declared] = {}
        self.crashes = False
        """Whether an operation of Python's own is seen to fail."""
        self._has_entered = False

    def run(self, values: Mapping[str, Value]) -> Raised | None:
        """Call the routine, with symbols for the parameters that have no value. Return its error."""
        function, part = self.routine.function, self.routine.part
        self.workspace.memo.use(part)
        self._given = {name: Unknown("symbol", (name,)) for name in function.signature.names} | {
            **values
        }
        try:
            scope = scope_of(self, self.routine)
            receiver = self.heap.made(Instance(0, scope.owner or Unknown()))
            receiver.is_receiver = True
            if self.reach is Reach.DECLARATIONS:
                self._check_declarations(self.routine, scope, self._given)
            elif isinstance(function, Constructor):
                self._has_entered = True
                self._construct(self.routine, scope, receiver, self._given)
            else:
                self._call_through_decorators(scope, receiver)
        except Raised as raised:
            return raised
        except (Exhausted, Undecided, RecursionError):
            self.trace.is_complete = False
        except Exception:  # A bug of ours on unusual code should cost only one function.
            logging.exception("internal error: %s was not read", self.routine)
            self.trace.is_complete = False
        return None

    def _call_through_decorators(self, scope: Frame, receiver: Instance) -> None:
        function, signature = self.routine.function, self.routine.function.signature
        bare = self.heap.made(Closure(0, function.node, scope))
        takes_class = "classmethod" in function.decorators or function.name == "__new__"
        first = [receiver.cls if takes_class else receiver] if signature.receiver else []
        by_place, by_name = (
            {
                own.name: self._given[own.name]
                for own in signature.parameters
                if own.passing is passing
            }
            for passing in (Passing.POSITIONAL, Passing.KEYWORD_ONLY)
        )
        arguments = Arguments((*first, *by_place.values()), by_name)
        if decorators := decorators_of(self.routine, but=KEEP_ARGUMENTS):
            try:
                self._call_wrapper(self._wrapped(decorators), arguments)
            except (Raised, Exhausted):
                if self._has_entered:
                    raise
            if not self._has_entered:
                self.trace, self.refusals, self.arms = (
                    Trace(changed_by=last_name(decorators[0])),
                    [],
                    [],
                )
                self.steps_left = max(self.steps_left, _STEPS_FOR_A_HELPER)
        if not self._has_entered and not (decorators and self.reach is Reach.VALIDATORS):
            self.call(bare, arguments)

    def _wrapped(self, decorators: list[ast.expr]) -> Value:
        def wrap(machine: Machine) -> Value:
            scope = scope_of(machine, self.routine)
            value: Value = machine.heap.made(Closure(0, self.routine.function.node, scope))
            for decorator in reversed(decorators):
                value = machine.call_with(machine.evaluate(decorator, scope), value)
            return value

        return self.cached_value(("wrapped", self.routine), wrap)

    def _call_wrapper(self, wrapper: Value, arguments: Arguments) -> None:
        result = self.call(wrapper, arguments)
        for _ in self.routine.function.node.decorator_list:
            if not self._has_entered and operator_of(result) in (
                "coroutine",
                "generator",
            ):
                inner, bound = result.operands
                result = calls.run_body(self, inner, dict(bound), inner.node.body)

    def _construct(
        self, routine: Routine, scope: Frame, receiver: Instance, bound: dict[str, Value]
    ) -> None:
        """Run the checks of a generated constructor, whose own code we do not have."""
        assert isinstance(routine.function, Constructor)
        self._check_declarations(routine, scope, bound)
        for field in routine.function.fields:
            receiver.entries[field.attribute] = bound.get(field.parameter.name, Unknown())
        for method, given in validators_of(routine.function, bound):
            given = dict.fromkeys(parameters_in(method).positional[:1], receiver) | given
            calls.run_body(self, self.heap.made(Closure(0, method, scope)), given, method.body)

    def _check_declarations(self, routine: Routine, scope: Frame, bound: dict[str, Value]) -> None:
        for declared in declared_tests(self, routine, scope, bound):
            if (declared.is_enforced or routine is self.routine) and decide(
                self, declared.test
            ) is not True:
                raised = Raised(Unknown(), declared.place)
                self.declared[raised] = declared
                self.refuse_unless(declared.test, raised)

    def enter(self, callee: Closure | Class, bound: dict[str, Value]) -> None:
        routine = calls.routine_of(callee)
        if routine is self.routine:
            self._has_entered = True
            for parameter in routine.function.signature.parameters:
                name, is_gathered = (
                    parameter.name,
                    parameter.passing in (Passing.VARIADIC, Passing.KEYWORDS),
                )
                if is_gathered:
                    bound[name] = self._given[name]
                elif bound[name] is not self._given[name]:
                    self.trace.changed_by = last_name(decorators_of(routine, but=KEEP_ARGUMENTS)[0])
        if not routine or self._is_foreign(callee):
            return
        if isinstance(callee, Class) and DATACLASS not in callee.entries:
            self._construct(routine, callee.frame, self.heap.made(Instance(0, callee)), bound)
        elif (
            routine is self.routine
            or routine.function.node.decorator_list
            or isinstance(callee, Class)
        ):
            self._check_declarations(routine, callee.frame, bound)

    def follows(self, callee: Closure | Class, arguments: Arguments) -> bool:
        if not self._has_entered:
            return len(self.stack) < DEEPEST_CALL
        if self._is_foreign(callee):
            return self.reach is Reach.LIBRARIES and Machine.follows(self, callee, arguments)
        if isinstance(callee, Closure) and len(self._calls) == 1:
            bound = bind(
                self,
                parameters_in(callee.node),
                arguments,
                lambda name: default_of(self, callee, name),
            )
            self.trace.calls.append(
                CallSite(callee.node, self._calls[0].place.location, bound or {})
            )
        if self._is_running(callee) or len(self._calls) > _DEEPEST_HELPER:
            return False
        if (routine := calls.routine_of(callee)) and is_generic(routine):
            return False
        if self.reach in (Reach.PROJECT, Reach.LIBRARIES):
            return True
        if self.reach is Reach.VALIDATORS and not (
            isinstance(callee, Closure) and is_validator(callee.node)
        ):
            return False
        is_closure = isinstance(callee, Closure) and callee.born != SHARED
        if is_closure or without_attributes(symbols_in(arguments.values)):
            return True
        # As in `if n < 0: fail("n")`.
        is_under_test = self.path and without_attributes(symbols_in(self.path[-1].test))
        return bool(is_under_test) and isinstance(callee, Closure) and may_raise(callee.node)

    def call_at(
        self, place: SourceNode, frame: Frame, callee: Value, arguments: Arguments
    ) -> Value:
        outer = self._caller, self._is_lost, self.steps_left
        is_outermost = self._has_entered and not self._calls and self.reach is not Reach.LIBRARIES
        self._caller, self._is_lost = self.stack[-1] if self.stack else frame, False
        self._calls.append(ActiveCall(place, callee))
        budget = self.steps_left = (
            min(self.steps_left, _STEPS_FOR_A_HELPER) if is_outermost else self.steps_left
        )
        try:
            try:
                result = super().call_at(place, frame, callee, arguments)
            except Exhausted:
                if not is_outermost:
                    raise
                result = self.escaping(callee, *arguments.values)
            self._note_call(place, callee, arguments, result)
        finally:
            self._calls.pop()
            self._caller, self._is_lost, steps = outer
            self.steps_left = steps - (budget - self.steps_left)
        return result

    def fail(self, error: Exception) -> Unknown:
        self.crashes |= self._has_entered and not self.open_tries
        return super().fail(error)

    def body_of(self, function: FunctionNode) -> Sequence[ast.stmt]:
        return (
            before_the_work(function)
            if self.reach is Reach.VALIDATORS and function is self.routine.function.node
            else function.body
        )

    def is_opaque(self, file: File, module: str) -> bool:
        return self.reach is not Reach.LIBRARIES and super().is_opaque(file, module)

    def starts_at_once(self, function: Closure) -> bool:
        return function.node is self.routine.function.node

    def runs_to_end(self, frame: Frame) -> bool:
        return not (frame.function and self._is_foreign(frame.function))

    def _is_foreign(self, callee: Closure | Class) -> bool:
        file, home = callee.frame.part.file, self.routine.file
        if file is home or not self.workspace.is_library(file):
            return False
        return package_of(self.workspace, file) != package_of(self.workspace, home)


def package_of(workspace: Workspace, file: File) -> str:
    return file.path.relative_to(workspace.layout.import_root(file.path.parent)).parts[0]
