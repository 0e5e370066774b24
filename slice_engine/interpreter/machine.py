"""The state of one run, and the operations through which the interpreter's parts reach each other."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from slice_engine.flow.outline import Slot
from slice_engine.interpreter.heap import Heap, Scope
from slice_engine.interpreter.values import (
    Arguments,
    Class,
    Function,
    Instance,
    Module,
    Place,
    Raised,
    Unknown,
    Value,
)
from slice_engine.workspace.parts import Part
from slice_engine.workspace.workspace import Workspace

MOST_STEPS = 6000
"""Statements and calls, for one call that is checked or one global that is worked out."""
DEEPEST_CALL = 14
MOST_DOUBTFUL_STEPS = 120
"""For one function's statements under undecided tests. They can prove nothing, only keep state."""


class Exhausted(Exception):
    """The run has used up its steps."""


class Abandoned(Exception):
    """One function has too much that is undecided. Its caller goes on without it."""


class Exit(NamedTuple):
    """A path that has left by `return`, `break` or `continue`, and waits to be merged."""

    kind: type[ast.stmt]
    mark: int
    value: Value = None


class Frame(Scope):
    __slots__ = (
        "doubt",
        "exits",
        "function",
        "is_class",
        "outer_names",
        "owner",
        "part",
        "patience",
        "position",
        "prefix",
    )

    parent: "Frame | None"

    def __init__(self, part: Part, parent: "Frame | None" = None, prefix: str = "") -> None:
        self.born, self.entries, self.volatile = 0, {}, frozenset()
        self.part, self.parent = part, parent
        self.prefix = prefix
        """The start of the qualified name of what is defined in it."""
        self.function: Function | None = None
        self.owner: Class | None = parent.owner if parent else None
        """The class whose body it is, or lies in."""
        self.is_class = False
        self.position: ast.stmt | None = None
        """The statement of a module or a class that is being run by itself."""
        self.outer_names: frozenset[str] = frozenset()
        self.exits: list[Exit] = []
        self.patience = MOST_DOUBTFUL_STEPS
        self.doubt = 0
        """How many undecided tests lie around the present statement."""

    @property
    def is_certain(self) -> bool:
        """Whether every call that has not yet raised gets here."""
        return not (self.doubt or self.exits)


class Observer:
    """Is told what happens in a run. Each question has a subclass."""

    def watches(self, frame: Frame) -> bool:
        """Whether the calls of a frame go through `call`."""
        return False

    def call(self, place: Place, frame: Frame, callee: Value, arguments: Arguments) -> Value:
        raise NotImplementedError

    def enter(
        self, callee: Function | Class, bound: Mapping[str, Value], fields: Sequence[Slot] = ()
    ) -> None:
        """A function's body is about to run, or a generated constructor."""

    def define(self, function: Function) -> None:
        """A watched frame has made a function."""

    def suspect(self, frame: Frame, node: ast.AST) -> None:
        """What follows in a watched frame depends on how this comes out, which is not known."""

    def protect(self, frame: Frame, caught: Sequence[Value]) -> None:
        """A watched frame catches these exceptions from here on, until it asks to `unwind`."""

    def checkpoint(self) -> object:
        return None

    def unwind(self, checkpoint: object, retract: bool = False) -> None:
        """Forget the suspicions and handlers since then and, if asked, the findings too."""


class Machine(ABC):
    def __init__(self, workspace: Workspace, observer: Observer | None = None) -> None:
        self.workspace = workspace
        self.observer = observer or Observer()
        self.heap = Heap()
        self.steps_left = MOST_STEPS
        self.stack: list[Frame] = []
        self.doubts = 0
        """Counts the operations that may have raised without our knowing."""
        self.trying = 0
        """How many `try` statements are under way."""
        self.is_loading_library = False
        self.shielded = 0
        """How many `with` statements are under way that may swallow an exception."""
        self.handling: list[Raised] = []
        self.entered: set[ast.AST] = set()
        self.compared: set[str] = set()
        """The texts that were looked up or compared, and so are meant as choices."""
        self.patched: set[str] = set()
        """The attributes that were set on objects whose state we do not keep."""

    def step(self) -> None:
        self.steps_left -= 1
        if self.steps_left < 0:
            raise Exhausted

    def unknown(self, operator: str = "", *operands: Value, type: type | None = None) -> Unknown:
        """Return the result of an operation that may also have raised."""
        self.doubts += 1
        return Unknown(operator, operands, type)

    def fail(self, error: Exception) -> Unknown:
        """Raise an error that we only infer. We may be wrong, so it counts only for a handler."""
        if self.trying:
            raise Raised(self.exception(error), None)
        return self.unknown()

    def exception(self, error: Exception) -> Instance:
        kind = next(base for base in type(error).__mro__ if base.__module__ in ("builtins", "re"))
        instance = self.heap.made(Instance(0, kind))
        instance.entries["args"] = (str(error),)
        return instance

    def escaping(self, *values: Value) -> Unknown:
        """Return the result of code that we do not follow, and that is given these values."""
        self.heap.escape(*values)
        return self.unknown("call", *values)

    def either(
        self,
        frame: Frame,
        first: Callable[[], bool],
        second: Callable[[], bool],
        test: Value = None,
    ) -> bool:
        """Run both arms of an undecided branch, and merge them. Each says whether it goes on."""
        heap, start = self.heap, self.heap.mark
        frame.doubt += 1
        try:
            first_goes_on, first_error = self.attempt(first)
            end = heap.mark
            heap.restore(start)
            second_goes_on, second_error = self.attempt(second)
        finally:
            frame.doubt -= 1
        if first_error and second_error:
            # An error that no `raise` states may be our own mistake, so it must not be hidden.
            is_stated = second_error.place or second_error.is_compiled
            raise first_error if is_stated else second_error
        if first_goes_on and second_goes_on:
            heap.merge(end, test)
        elif first_goes_on:
            heap.restore(end)
        return first_goes_on or second_goes_on

    def attempt(self, run: Callable[[], bool]) -> tuple[bool, Raised | None]:
        """Run one of several paths. Return whether it goes on, and what it raises."""
        try:
            return run(), None
        except Raised as raised:
            self.doubts += 1
            return False, raised

    @abstractmethod
    def evaluate(self, node: ast.expr, frame: Frame) -> Value: ...

    @abstractmethod
    def execute(self, body: Sequence[ast.stmt], frame: Frame) -> bool:
        """Return whether some path goes on to the next statement."""

    @abstractmethod
    def call(self, callee: Value, arguments: Arguments) -> Value: ...

    @abstractmethod
    def attribute(self, owner: Value, name: str, default: Value = ...) -> Value:
        """Return `getattr(owner, name, default)`."""

    @abstractmethod
    def set_attribute(self, owner: Value, name: str, value: Value, is_plain: bool = False) -> None:
        """`is_plain` passes over the `__setattr__` of its class."""

    @abstractmethod
    def exported(self, module: Module, name: str) -> Value: ...

    @abstractmethod
    def fresh(self) -> "Machine":
        """Return a machine for working out something that belongs to a module."""

    def execute_until_exit(
        self, statements: Sequence[ast.stmt], frame: Frame, start: int = 0
    ) -> bool:
        """As `execute`, but an exception ends only its own path if others have left before it."""
        try:
            return self.execute(statements, frame)
        except Raised:
            if len(frame.exits) <= start:
                raise
            self.doubts += 1
            return False

    def call_with(self, callee: Value, *positional: Value) -> Value:
        return self.call(callee, Arguments(positional))

    def lasting(self, key: object, compute: Callable[["Machine"], Value]) -> Value:
        """Work a value out once, apart from this run, and keep it until its source changes."""

        def work_out() -> Value:
            machine = self.fresh()
            try:
                return compute(machine)
            except (Raised, Exhausted):
                return Unknown()
            finally:
                machine.heap.finish()

        return self.workspace.memo.get(key, work_out, circular=Unknown())
