"""Run a function with symbols for its arguments, and note all that is done with them."""

import ast
import logging
import sys
from collections.abc import Mapping, Sequence
from enum import Enum, auto

from slice_engine.decision.declared import Declared, declared_tests, validators_of
from slice_engine.decision.decorators import KEEP_ARGUMENTS, decorators_of, is_generic
from slice_engine.decision.lifting import RESPELLINGS, negated
from slice_engine.decision.symbolic import METHODS, NUMERICAL, SymbolicMachine, qualified_name
from slice_engine.decision.trace import CallSite, Doubt, Escape, Manner, Stored, Trace
from slice_engine.interpreter import calls
from slice_engine.interpreter.lookup import scope_of
from slice_engine.interpreter.machine import (
    DEEPEST_CALL,
    ActiveCall,
    Exhausted,
    Frame,
    Machine,
    Refusal,
)
from slice_engine.interpreter.operators import decide
from slice_engine.interpreter.parameters import DATACLASS, bind, default_of
from slice_engine.interpreter.syntax import before_the_work, discarded_in, is_validator, may_raise
from slice_engine.interpreter.values import (
    SHARED,
    Arguments,
    Class,
    Closure,
    Container,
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
from slice_engine.syntax.nodes import MUTATORS, FunctionNode, dotted_name, last_name
from slice_engine.syntax.signature import Passing
from slice_engine.workspace.file import File, Location, Routine
from slice_engine.workspace.workspace import Workspace

_DEEPEST_HELPER = 5
_DEEPEST_ITEM = 5
"""Of containers within containers, as in the body of a request."""
_STEPS_FOR_A_HELPER = 800
_ARITHMETIC = ("Add", "Sub", "Mult", "Div", "FloorDiv", "Pow", "USub")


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


class Tracer(SymbolicMachine):
    def __init__(self, workspace: Workspace, routine: Routine, reach: Reach) -> None:
        super().__init__(workspace)
        self.routine, self.reach = routine, reach
        self.trace = Trace()
        self.arms: list[tuple[SourceNode, Value, Manner]] = []
        self.declared: dict[Raised, Declared] = {}
        self.crashes = False
        """Whether an operation of Python's own is seen to fail."""
        self._calls: list[ActiveCall] = []
        self._given: dict[str, Value] = {}
        self._has_entered = self._is_lost = False
        self._caller: Frame | None = None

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

    def entry_of(self, places: list[SourceNode]) -> tuple[int, Location]:
        """Return the first of some places that lies in the routine, or else its decorator."""
        function, part = self.routine.function, self.routine.part
        first = min(node.lineno for node in (function.definition, *function.node.decorator_list))
        for index, place in enumerate(places):
            if place.part is part and first <= place.node.lineno <= (
                function.definition.end_lineno or 0
            ):
                return index, place.location
        return 0, SourceNode(part, (*function.node.decorator_list, function.definition)[0]).location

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

        return self.lasting(("wrapped", self.routine), wrap)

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
        if is_closure or _own(symbols_in(arguments.values)):
            return True
        # As in `if n < 0: fail("n")`.
        is_under_test = self.path and _own(symbols_in(self.path[-1].test))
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

    def _note_call(
        self, place: SourceNode, callee: Value, arguments: Arguments, result: Value
    ) -> None:
        owner, method = callee.operands if operator_of(callee) == "Attribute" else (None, "")
        is_recursive = self._is_running(calls.definition_of(callee))
        name = qualified_name(callee)
        is_known = (
            is_recursive or name.startswith("builtins.") or (method in METHODS and method != "get")
        )
        # A generator's checks wait for whoever reads it.
        is_put_off = operator_of(result) == "generator" and may_raise(result.operands[0].node)
        if name == "builtins.setattr":
            self._note_store(place, *(arguments.get(index, "") for index in range(3)))
        elif name in MUTATORS:
            self.trace.stored.append(Stored(_kept_in(arguments.values)))
        elif method in (*MUTATORS, "__setitem__"):
            self.trace.stored.append(Stored(_kept_in(arguments.values)))
            self._note_mutation(owner, arguments)
        elif (self._is_lost and not is_known) or is_put_off:
            self._note_escape(place, callee, arguments)
        if type(result) is Unknown and result.operands:
            self._note_result(place, result)

    def _note_store(self, place: SourceNode, owner: Value, name: Value, value: Value) -> None:
        concerns, cls = _passed_in(value), getattr(owner, "cls", None)
        self.trace.stored.append(
            Stored(
                concerns,
                cls if type(cls) is Class else None,
                str(name) if type(name) is str else "",
            )
        )
        # The attribute may be a descriptor that checks what it is given.
        if (
            self._is_lost
            and type(name) is str
            and (getattr(owner, "is_receiver", False) or name in concerns)
        ):
            self._escape(concerns, place, Doubt.LIKELY, is_foreign=False)

    def _note_mutation(self, container: Value, arguments: Arguments) -> None:
        changed = Unknown("either", (container, *arguments.values))
        for frame in self.stack:
            for name in [name for name, value in frame.entries.items() if value is container]:
                self.heap.write(frame, name, changed)

    def _note_escape(self, place: SourceNode, callee: Value, arguments: Arguments) -> None:
        package = qualified_name(callee).partition(".")[0]
        operator, given = operator_of(callee), arguments.values
        is_callback = operator == "symbol" and bool(_own(symbols_in(callee)))
        is_calculated = all(
            operator_of(value) in _ARITHMETIC
            for value in given
            if symbols_in(value, depth=_DEEPEST_ITEM)
        )
        is_delegated = any(
            value is self._given.get(name) for name, value in arguments.keywords.items()
        )
        if (
            is_callback
            or package in NUMERICAL
            or package in sys.stdlib_module_names
            or (package and is_calculated)
        ):
            doubt = Doubt.CHOICES
        else:
            doubt = Doubt.SOME if operator == "Attribute" and not is_delegated else Doubt.LIKELY
        self._escape(_passed_in(*given), place, doubt, is_foreign=bool(package))

    def _escape(
        self, concerns: frozenset[str], place: SourceNode, doubt: Doubt, is_foreign: bool
    ) -> None:
        entry = self.entry_of([call.place for call in self._calls])[1]
        caller = self._caller.function if self._caller else None
        is_statement = caller is not None and place.node in discarded_in(caller.node)
        self.trace.escapes.append(
            Escape(concerns, dotted_name(place.node), entry, doubt, is_foreign, is_statement)
        )

    def _note_result(self, place: SourceNode, result: Unknown) -> None:
        first, *others = result.operands
        if result.operator in (*RESPELLINGS, "startswith", "endswith", "replace", "split", "get"):
            subject = others[:1] if result.operator == "get" else [first]
            self.trace.respelled |= symbols_in(
                *(value for value in subject if operator_of(value) != "Subscript")
            )
        elif result.operator == "abs":
            self.arms.append((place, Unknown("Lt", (first, 0)), Manner.ASIDE))
        elif result.operator == "clip" and operator_of(first) == "symbol":
            self.arms.append((place, Unknown("clip", (first,)), Manner.CLIP))
        elif result.operator in ("min", "max") and len(others) == 1:
            value, limit = (first, others[0]) if symbols_in(first) else (others[0], first)
            # See the argument in `min(1, x)`, so that `max(0, min(1, x))` has both of its ends.
            while operator_of(value) in ("min", "max") and len(value.operands) == 2:
                value = max(value.operands, key=lambda operand: len(symbols_in(operand)))
            if not symbols_in(limit):
                test = Unknown("Lt" if result.operator == "max" else "Gt", (value, limit))
                self.arms.append((place, test, Manner.CLAMP))

    def escaping(self, *values: Value) -> Unknown:
        self._is_lost |= not self.stack or self.stack[-1] is self._caller
        return super().escaping(*values)

    def unknown(self, operator: str = "", *operands: Value, type: type | None = None) -> Unknown:
        if operator == "Subscript" and operator_of(operands[1]) == "symbol":
            self.trace.respelled |= symbols_in(operands[1])
        return super().unknown(operator, *operands, type=type)

    def fail(self, error: Exception) -> Unknown:
        self.crashes |= self._has_entered and not self.trying
        return super().fail(error)

    def refuse(self, raised: Raised) -> Raised:
        exits = tuple(exit.path for frame in self.stack for exit in frame.exits)
        self.refusals.append(Refusal(raised, self.path, exits, tuple(self._calls)))
        return raised

    def note_arm(self, place: SourceNode, test: Value) -> None:
        if test is None or not _own(symbols := symbols_in(test)):
            return
        if operator_of(test) == "default":
            self.arms.append((place, negated(test.operands[0]), Manner.ASIDE))
            return
        # An `else` is for what each `elif` before it has left.
        earlier = (
            negated(own) for own, holds in self.path if not holds and symbols_in(own) == symbols
        )
        whole = Unknown("And", (*earlier, test)) if operator_of(test) == "Not" else test
        self.arms.append((place, whole, Manner.BRANCH))

    def body_of(self, function: FunctionNode) -> Sequence[ast.stmt]:
        return (
            before_the_work(function)
            if self.reach is Reach.VALIDATORS and function is self.routine.function.node
            else function.body
        )

    def keeps_closed(self, file: File, module: str) -> bool:
        return self.reach is not Reach.LIBRARIES and super().keeps_closed(file, module)

    def starts_at_once(self, function: Closure) -> bool:
        return function.node is self.routine.function.node

    def is_patient_with(self, frame: Frame) -> bool:
        return not (frame.function and self._is_foreign(frame.function))

    def _is_running(self, callee: Value) -> bool:
        nodes = (frame.function.node for frame in self.stack if frame.function)
        return getattr(callee, "node", None) in (self.routine.function.definition, *nodes)

    def _is_foreign(self, callee: Closure | Class) -> bool:
        file, home = callee.frame.part.file, self.routine.file
        if file is home or not self.workspace.is_library(file):
            return False
        return package_of(self.workspace, file) != package_of(self.workspace, home)


def package_of(workspace: Workspace, file: File) -> str:
    return file.path.relative_to(workspace.layout.import_root(file.path.parent)).parts[0]


def _own(symbols: frozenset[str]) -> frozenset[str]:
    """Leave out the receiver's attributes."""
    return frozenset(name for name in symbols if "." not in name)


def _kept_in(values: Sequence[Value]) -> frozenset[str]:
    """Return the arguments among some values. A number that is calculated from one is not it."""
    found: frozenset[str] = frozenset()
    for value in values:
        if operator_of(value) == "each":
            found |= _kept_in(value.operands[1:])
        elif operator_of(value) not in _ARITHMETIC:
            found |= symbols_in(value)
    return found


def _passed_in(*values: Value) -> frozenset[str]:
    """What is calculated from several arguments is a new thing, whose checks are not theirs."""
    found: frozenset[str] = frozenset()
    for value in values:
        if type(value) is Container and value.born != SHARED:
            found |= symbols_in(value, depth=_DEEPEST_ITEM)
        elif type(value) is tuple:
            found |= _passed_in(*value)
        elif operator_of(value) in ("IfExp", "Or"):
            found |= symbols_in(*value.operands[-2:])
        elif type(value) is Unknown and len(own := _own(symbols_in(value))) == 1:
            found |= own
    return found
