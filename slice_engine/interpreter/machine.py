"""The state of one run, and the operations through which the interpreter's parts reach each other."""

import ast
import contextlib
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from msgspec import Struct

from slice_engine.interpreter.heap import Heap, Scope
from slice_engine.interpreter.values import (
    Arguments,
    Class,
    Closure,
    ImportedModule,
    Instance,
    Raised,
    SourceNode,
    Unknown,
    Value,
)
from slice_engine.syntax.nodes import FunctionNode
from slice_engine.workspace.file import File, Part
from slice_engine.workspace.workspace import Workspace

MOST_STEPS = 6000
"""Statements and calls, for one call that is checked or one global that is worked out."""
DEEPEST_CALL = 14
MOST_UNDECIDED_STEPS = 120
"""For one function's statements under undecided tests. They can prove nothing, only keep state."""
_CIRCULAR = Unknown()


class Exhausted(Exception):
    """The run has used up its steps."""


class Abandoned(Exception):
    """One function has too much that is undecided. Its caller goes on without it."""


class Premise(NamedTuple):
    """How an undecided test came out, on the way to a statement."""

    test: Value
    holds: bool = True


Path = tuple[Premise, ...]


class Exit(Struct, gc=False):
    """A path that has left by `return`, `break` or `continue`, and waits to be merged."""

    kind: type[ast.stmt]
    mark: int
    path: Path
    value: Value = None


class Refusal(NamedTuple):
    """A `raise` that is reached on some paths, or on all."""

    raised: Raised
    path: Path
    exits: tuple[Path, ...]
    """The paths that have left before it."""
    calls: tuple["ActiveCall", ...]
    """The calls under way, outermost first."""


class ActiveCall(NamedTuple):
    place: SourceNode
    callee: Value


class Frame(Scope):
    __slots__ = (
        "exits",
        "function",
        "is_class",
        "outer_names",
        "owner",
        "part",
        "position",
        "prefix",
        "undecided_depth",
        "undecided_steps_left",
    )

    parent: "Frame | None"

    def __init__(self, part: Part, parent: "Frame | None" = None, prefix: str = "") -> None:
        self.born, self.entries, self.volatile = 0, {}, frozenset()
        self.part, self.parent = part, parent
        self.prefix = prefix
        """The prefix of the qualified names that are defined in this frame."""
        self.function: Closure | None = None
        self.owner: Class | None = parent.owner if parent else None
        """The class whose body is, or encloses, this frame."""
        self.is_class = False
        self.position: ast.stmt | None = None
        """The statement of a module or a class that is being run by itself."""
        self.outer_names: frozenset[str] = frozenset()
        self.exits: list[Exit] = []
        self.undecided_steps_left = MOST_UNDECIDED_STEPS
        self.undecided_depth = 0
        """How many undecided tests lie around the present statement."""

    @property
    def is_certain(self) -> bool:
        """Whether every call that has not yet raised gets here."""
        return not (self.undecided_depth or self.exits)


class Machine:
    """Each question about code has a subclass, which overrides the hooks at the end."""

    is_symbolic = False
    """Whether the arguments are symbols, so that how each value was made is worth keeping."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.heap = Heap()
        self.steps_left = MOST_STEPS
        self.stack: list[Frame] = []
        self.path: Path = ()
        self.refusals: list[Refusal] = []
        """Kept only in a symbolic run."""
        self.possible_raises = 0
        """Counts the operations that may have raised without our knowing."""
        self.open_tries = 0
        """How many `try` statements are under way."""
        self.is_loading_library = False
        self.open_withs = 0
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
        self.possible_raises += 1
        return Unknown(operator, operands, type)

    def fail(self, error: Exception) -> Unknown:
        """Raise an error that we only infer. We may be wrong, so it counts only for a handler."""
        if self.open_tries:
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
        heap, start, path = self.heap, self.heap.mark, self.path
        frame.undecided_depth += 1
        try:
            self.path = (*path, Premise(test)) if self.is_symbolic else path
            first_goes_on, first_error = self.attempt(first)
            end = heap.mark
            heap.restore(start)
            # What the first arm refuses is refused anyway, so the second need not rule it out.
            is_open = self.is_symbolic and not first_error
            self.path = (*path, Premise(test, holds=False)) if is_open else path
            second_goes_on, second_error = self.attempt(second)
        finally:
            frame.undecided_depth -= 1
            self.path = path
        if first_error and second_error:
            # An error that no `raise` states may be our own mistake, so it must not be hidden.
            is_stated = second_error.place or second_error.is_compiled
            raise first_error if is_stated else second_error
        if first_goes_on and second_goes_on:
            heap.merge(end, test)
        elif first_goes_on:
            heap.restore(end)
        return first_goes_on or second_goes_on

    @contextlib.contextmanager
    def on_path(self, path: Path) -> Iterator[None]:
        outer, self.path = self.path, path
        try:
            yield
        finally:
            self.path = outer

    def test_for(self, path: Path) -> Value:
        """Return the test that leads from the present path to one that branches off it."""
        shared = sum(own is other for own, other in zip(self.path, path, strict=False))
        tests = (test if holds else Unknown("Not", (test,)) for test, holds in path[shared:])
        return Unknown("And", tuple(tests)) if self.is_symbolic and path[shared:] else None

    def refuse_unless(self, test: Value, raised: Raised) -> None:
        """Note a check that no statement makes."""
        with self.on_path((*self.path, Premise(test, holds=False))):
            self.refuse(raised)

    def doubt_refusals(self, start: int) -> None:
        """The latest refusals may never reach the caller, for a reason that is not known."""
        unknown = (Premise(Unknown()),)
        for index, refusal in enumerate(self.refusals[start:], start):
            self.refusals[index] = refusal._replace(exits=(*refusal.exits, unknown))

    def attempt(self, run: Callable[[], bool]) -> tuple[bool, Raised | None]:
        """Run one of several paths. Return whether it goes on, and what it raises."""
        try:
            return run(), None
        except Raised as raised:
            self.possible_raises += 1
            return False, raised

    @abstractmethod
    def evaluate(self, node: ast.expr, frame: Frame) -> Value: ...

    @abstractmethod
    def execute(self, statements: Sequence[ast.stmt], frame: Frame) -> bool:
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
    def exported(self, module: ImportedModule, name: str) -> Value: ...

    @abstractmethod
    def imported(self, file: File, dotted: str) -> ImportedModule: ...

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
            self.possible_raises += 1
            return False

    def call_with(self, callee: Value, *positional: Value) -> Value:
        return self.call(callee, Arguments(positional))

    def in_isolation(self, compute: Callable[["Machine"], Value]) -> Value:
        """Work out a value that belongs to a module, apart from this run."""
        machine = self.fresh()
        try:
            return compute(machine)
        except (Raised, Exhausted):
            return Unknown()
        finally:
            machine.heap.finish()

    def cached_value(self, key: object, compute: Callable[["Machine"], Value]) -> Value:
        """As `in_isolation`, but keep the value until its source changes."""
        return self.workspace.memo.get(key, partial(self.in_isolation, compute), _CIRCULAR)

    # The hooks.

    def call_at(
        self, place: SourceNode, frame: Frame, callee: Value, arguments: Arguments
    ) -> Value:
        """Make a call that stands in the source."""
        try:
            return self.call(callee, arguments)
        except Raised as raised:
            raised.calls.append(place)
            raise

    def follows(self, callee: Closure | Class, arguments: Arguments) -> bool:
        """No call is followed under an undecided test, where its failure would prove nothing."""
        if not self.stack:
            return True
        caller = self.stack[-1]
        return len(self.stack) < DEEPEST_CALL and (caller.is_certain or self.watches(caller))

    def enter(self, callee: Closure | Class, bound: dict[str, Value]) -> None:
        """A function's body is about to run, or a generated constructor."""

    def body_of(self, function: FunctionNode) -> Sequence[ast.stmt]:
        """Return as much of a body as is to be run."""
        return function.body

    def starts_at_once(self, function: Closure) -> bool:
        """Whether to run a generator or a coroutine when it is called."""
        return False

    def runs_to_end(self, frame: Frame) -> bool:
        """Whether a function is run to its end, however much in it is undecided."""
        return self.watches(frame)

    def refuse(self, raised: Raised) -> Raised:
        """The program is about to raise this."""
        return raised

    def note_arm(self, place: SourceNode, test: Value) -> None:
        """The values that pass an undecided test get an arm of their own, which does not raise."""

    def is_opaque(self, file: File, module: str) -> bool:
        """Whether a module that a file imports is known only by its name."""
        return False

    def note_choice(self, text: str, options: Value) -> None:
        """A text is looked up in a collection. For `==`, that is a tuple of the other side."""
        self.compared.add(text)

    def note_spelling(self, node: ast.Name | ast.Attribute, value: Value) -> None:
        """A global, or an attribute of one, has this value."""

    def watches(self, frame: Frame) -> bool:
        """Whether a frame is that of the code which is checked. The hooks below concern only that."""
        return False

    def define(self, function: Closure) -> None:
        """The checked code has defined a function."""

    def note_undecided(self, node: ast.AST) -> None:
        """What follows depends on how this comes out, which is not known."""

    def note_handler(self, caught: Sequence[Value]) -> None:
        """The checked code catches these exceptions from here on, until `unwind`."""

    def checkpoint(self) -> tuple[int, int]:
        return 0, 0

    def unwind(self, checkpoint: tuple[int, int], retract: bool = False) -> None:
        """Forget the undecided tests and the handlers since then and, if asked, the findings too."""
