"""Note what a traced function does with its arguments: what it stores, sends on and corrects."""

import sys
from collections.abc import Sequence

from slice_engine.decision.tracing.lifting import RESPELLINGS, negated
from slice_engine.decision.tracing.symbolic import (
    METHODS,
    NUMERICAL,
    SymbolicMachine,
    qualified_name,
)
from slice_engine.decision.tracing.trace import CheckChance, Escape, Handling, Stored, Trace
from slice_engine.interpreter import calls
from slice_engine.interpreter.machine import (
    ActiveCall,
    Frame,
    Refusal,
)
from slice_engine.interpreter.syntax import discarded_in, may_raise
from slice_engine.interpreter.values import (
    SHARED,
    Arguments,
    Class,
    Container,
    Raised,
    SourceNode,
    Unknown,
    Value,
    operator_of,
    symbols_in,
)
from slice_engine.syntax.nodes import MUTATORS, dotted_name
from slice_engine.workspace.file import Location, Routine
from slice_engine.workspace.workspace import Workspace

_DEEPEST_ITEM = 5
"""Of containers within containers, as in the body of a request."""
_ARITHMETIC = ("Add", "Sub", "Mult", "Div", "FloorDiv", "Pow", "USub")


class TraceRecorder(SymbolicMachine):
    def __init__(self, workspace: Workspace, routine: Routine) -> None:
        super().__init__(workspace)
        self.routine = routine
        self.trace = Trace()
        self.arms: list[tuple[SourceNode, Value, Handling]] = []
        self._calls: list[ActiveCall] = []
        self._given: dict[str, Value] = {}
        self._caller: Frame | None = None
        self._is_lost = False
        """Whether the current call has gone into code that is not followed."""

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
            self._escape(concerns, place, CheckChance.LIKELY, is_foreign=False)

    def _note_mutation(self, container: Value, arguments: Arguments) -> None:
        changed = Unknown("either", (container, *arguments.values))
        for frame in self.stack:
            for name in [name for name, value in frame.entries.items() if value is container]:
                self.heap.write(frame, name, changed)

    def _note_escape(self, place: SourceNode, callee: Value, arguments: Arguments) -> None:
        package = qualified_name(callee).partition(".")[0]
        operator, given = operator_of(callee), arguments.values
        is_callback = operator == "symbol" and bool(without_attributes(symbols_in(callee)))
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
            check_chance = CheckChance.CHOICES
        else:
            check_chance = (
                CheckChance.SOME
                if operator == "Attribute" and not is_delegated
                else CheckChance.LIKELY
            )
        self._escape(_passed_in(*given), place, check_chance, is_foreign=bool(package))

    def _escape(
        self,
        concerns: frozenset[str],
        place: SourceNode,
        check_chance: CheckChance,
        is_foreign: bool,
    ) -> None:
        entry = self.entry_of([call.place for call in self._calls])[1]
        caller = self._caller.function if self._caller else None
        is_statement = caller is not None and place.node in discarded_in(caller.node)
        self.trace.escapes.append(
            Escape(concerns, dotted_name(place.node), entry, check_chance, is_foreign, is_statement)
        )

    def _note_result(self, place: SourceNode, result: Unknown) -> None:
        first, *others = result.operands
        if result.operator in (*RESPELLINGS, "startswith", "endswith", "replace", "split", "get"):
            subject = others[:1] if result.operator == "get" else [first]
            self.trace.respelled |= symbols_in(
                *(value for value in subject if operator_of(value) != "Subscript")
            )
        elif result.operator == "abs":
            self.arms.append((place, Unknown("Lt", (first, 0)), Handling.WORKAROUND))
        elif result.operator == "clip" and operator_of(first) == "symbol":
            self.arms.append((place, Unknown("clip", (first,)), Handling.CLIP))
        elif result.operator in ("min", "max") and len(others) == 1:
            value, limit = (first, others[0]) if symbols_in(first) else (others[0], first)
            # See the argument in `min(1, x)`, so that `max(0, min(1, x))` has both of its ends.
            while operator_of(value) in ("min", "max") and len(value.operands) == 2:
                value = max(value.operands, key=lambda operand: len(symbols_in(operand)))
            if not symbols_in(limit):
                test = Unknown("Lt" if result.operator == "max" else "Gt", (value, limit))
                self.arms.append((place, test, Handling.CLAMP))

    def escaping(self, *values: Value) -> Unknown:
        self._is_lost |= not self.stack or self.stack[-1] is self._caller
        return super().escaping(*values)

    def unknown(self, operator: str = "", *operands: Value, type: type | None = None) -> Unknown:
        if operator == "Subscript" and operator_of(operands[1]) == "symbol":
            self.trace.respelled |= symbols_in(operands[1])
        return super().unknown(operator, *operands, type=type)

    def refuse(self, raised: Raised) -> Raised:
        exits = tuple(exit.path for frame in self.stack for exit in frame.exits)
        self.refusals.append(Refusal(raised, self.path, exits, tuple(self._calls)))
        return raised

    def note_arm(self, place: SourceNode, test: Value) -> None:
        if test is None or not without_attributes(symbols := symbols_in(test)):
            return
        if operator_of(test) == "default":
            self.arms.append((place, negated(test.operands[0]), Handling.WORKAROUND))
            return
        # An `else` is for what each `elif` before it has left.
        earlier = (
            negated(own) for own, holds in self.path if not holds and symbols_in(own) == symbols
        )
        whole = Unknown("And", (*earlier, test)) if operator_of(test) == "Not" else test
        self.arms.append((place, whole, Handling.BRANCH))

    def _is_running(self, callee: Value) -> bool:
        nodes = (frame.function.node for frame in self.stack if frame.function)
        return getattr(callee, "node", None) in (self.routine.function.definition, *nodes)


def without_attributes(symbols: frozenset[str]) -> frozenset[str]:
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
        elif type(value) is Unknown and len(own := without_attributes(symbols_in(value))) == 1:
            found |= own
    return found
