"""Run each scope of a file with unknown parameters, and try every call that it makes."""

import ast
import contextlib
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from slice_engine.interpreter import attributes, calls, classes, modules
from slice_engine.interpreter.folding import items_of
from slice_engine.interpreter.interpreter import Interpreter
from slice_engine.interpreter.machine import MOST_STEPS, Exhausted, Frame, Machine, Observer
from slice_engine.interpreter.syntax import names_bound_by, names_used_by
from slice_engine.interpreter.values import (
    Abstract,
    Arguments,
    Class,
    Container,
    Function,
    Instance,
    Partial,
    Place,
    Raised,
    Undecided,
    Unknown,
    Value,
)
from slice_engine.syntax.magics import NAME_SETTING_MAGIC
from slice_engine.syntax.nodes import (
    DefinitionNode,
    last_name,
    walk,
    walk_scope,
)
from slice_engine.workspace.file import File
from slice_engine.workspace.parts import Part
from slice_engine.workspace.workspace import Workspace

_STEPS_FOR_A_SCOPE = 10 * MOST_STEPS
"""For all of its calls together. After that, only the scope's own statements are run."""
_FEWEST_STEPS = 40
"""Enough to get into a callee, so that a guard is still held back by every caller."""


class Site(NamedTuple):
    """A call in a scope that is checked."""

    place: Place
    frame: Frame
    callee: Value
    arguments: Arguments
    caught: Sequence[Value]
    """The exceptions that the code around it stops."""
    suspects: Sequence[Collection[str]]
    """For each undecided test on the way to it, the names that it has looked at."""

    @property
    def function(self) -> Function | None:
        """The function that makes the call."""
        frame = self.frame
        while not frame.function and frame.parent:
            frame = frame.parent
        return frame.function


class ScopeRunner(Observer):
    """A subclass decides what to make of each call."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.machine = Interpreter(workspace, self)
        self.found: list[object] = []
        self._watched: Frame | None = None
        self._depth = 0
        self._context: list[ast.AST | Sequence[Value]] = []
        self._waiting: list[Function] = []
        self._steps_left = 0

    def examine(self, site: Site) -> Value:
        """Make a call, by `attempt`, and return its result."""
        raise NotImplementedError

    def run_definitions(self, part: Part) -> list[object]:
        """Run the functions and classes that a block defines at the top of its module."""
        for statement in part.statements:
            for node in _definitions_in(statement):
                frame = self.machine.heap.made(Frame(part))
                frame.position = statement
                self._run(frame, lambda: self._define(node, frame, None))  # noqa: B023
        return self.found

    def run_module(self, file: File) -> list[object]:
        """Run a module's own statements, in order."""
        parts = file.parts
        frame = self.machine.heap.made(Frame(parts[0]))
        definitions = [
            node for part in parts for it in part.statements for node in _definitions_in(it)
        ]

        def is_shared(name: str) -> bool:
            return name in file.text and any(name in names_used_by(node)[0] for node in definitions)

        def run() -> None:
            for part in parts:
                # A frame for each block, since a lambda finds its source through its frame.
                block = self._watched = self.machine.heap.made(Frame(part))
                block.entries, block.volatile = frame.entries, frozenset(file.summary.rebound)
                self.machine.stack = [block]
                for statement in part.statements:
                    block.position = statement
                    self._run_at_top(statement, block, is_shared)

        self._run(frame, run)
        return self.found

    def _run_at_top(
        self, statement: ast.stmt, frame: Frame, is_shared: Callable[[str], bool]
    ) -> None:
        machine, names = self.machine, names_bound_by(statement)
        if _only_defines(statement):
            # These are worked out as the module's globals, if a call needs them.
            for name in names & frame.entries.keys() if "*" not in names else [*frame.entries]:
                del frame.entries[name]
            return
        self._steps_left = machine.steps_left = _STEPS_FOR_A_SCOPE
        goes_on, _ = machine.attempt(lambda: machine.execute([statement], frame))
        code = frame.part.code
        if not goes_on or code.text.startswith(NAME_SETTING_MAGIC, code.span(statement).start):
            frame.entries.update(
                (name, machine.escaping(value)) for name, value in [*frame.entries.items()]
            )
        for name in names & frame.entries.keys():
            if isinstance(frame.entries[name], Abstract | tuple) and is_shared(name):
                machine.heap.escape(frame.entries[name])  # Any function may change it.

    def _run(self, frame: Frame, run: Callable[[], object]) -> None:
        machine = self.machine
        self._watched, self._context = frame, []
        self._steps_left = machine.steps_left = _STEPS_FOR_A_SCOPE
        machine.stack, machine.trying, machine.handling = [frame], 0, []
        mark, machine.patched = machine.heap.mark, set()
        try:
            run()
        except (Raised, Exhausted, Undecided, RecursionError):
            pass
        finally:
            machine.heap.restore(mark)
        waiting, self._waiting = self._waiting, []
        for function in {function.node: function for function in waiting}.values():
            self._run_function(function)

    def _define(self, node: DefinitionNode, frame: Frame, owner: Value) -> None:
        """Evaluate what a definition evaluates at once, and note its functions for later."""
        machine = self.machine
        for decorator in node.decorator_list:
            machine.evaluate(decorator, frame)
        if not isinstance(node, ast.ClassDef):
            for default in (*node.args.defaults, *filter(None, node.args.kw_defaults)):
                machine.evaluate(default, frame)
            self.define(machine.heap.made(Function(0, node, frame)))
            return
        cls = (
            modules.global_name(machine, frame, node.name, None)
            if owner is None
            else machine.attribute(owner, node.name, Unknown())
        )
        body = machine.heap.made(Frame(frame.part, frame, f"{frame.prefix}{node.name}."))
        body.is_class, body.owner = True, cls if type(cls) is Class and cls.node is node else None
        for statement in node.body:
            if isinstance(statement, DefinitionNode):
                self._define(statement, body, cls)
                body.entries[statement.name] = Unknown()
            else:
                machine.attempt(lambda: machine.execute([statement], body))  # noqa: B023
                if body.owner and classes.is_enum(body.owner) and isinstance(statement, ast.Assign):
                    self._make_member(statement, body)

    def _make_member(self, statement: ast.Assign, body: Frame) -> None:
        """An enum calls its `__init__` with the value of each member."""
        constructor = classes.member(self.machine, body.owner, "__init__")
        value = body.entries.get(getattr(statement.targets[0], "id", "_"), Unknown())
        if type(constructor) is Function:
            receiver = self.machine.heap.made(Instance(0, body.owner, is_known=False))
            given = value if type(value) is tuple else (value,)
            self.call(
                Place(body.part, statement.value),
                body,
                Partial(constructor, Arguments((receiver,))),
                Arguments(given),
            )

    def _run_function(self, function: Function) -> None:
        machine, node = self.machine, function.node
        function.frame = around = self._as_found_later(function.frame)
        machine.stack, machine.steps_left, self._watched = [around], MOST_STEPS, None
        try:
            bound = attributes.parameters_of(machine, node, around)
            filled = _parametrised(machine, node, around)
        except (Raised, Exhausted, RecursionError):
            return
        bound |= {name: filled[name] for name in bound.keys() & filled.keys()}
        decorators = {last_name(it) for it in getattr(node, "decorator_list", ())}
        if (
            around.is_class
            and bound
            and node.args.args + node.args.posonlyargs
            and "staticmethod" not in decorators
        ):
            is_class = "classmethod" in decorators or function.name in (
                "__new__",
                "__init_subclass__",
            )
            owner, receiver = around.owner, next(iter(bound))
            if owner is None or classes.is_enum(owner):
                bound[receiver] = Unknown()
            else:
                bound[receiver] = (
                    Unknown("subclass", (owner,))
                    if is_class
                    else machine.heap.made(Instance(0, owner, is_exact=False))
                )
        frame = calls.frame_for(machine, function, bound)
        body = (
            [ast.copy_location(ast.Return(node.body), node)]
            if isinstance(node, ast.Lambda)
            else node.body
        )
        self._run(frame, lambda: machine.execute(body, frame))

    def _as_found_later(self, frame: Frame) -> Frame:
        """Return a scope as a function that was defined in it may find it, whenever it is called."""
        later = self.machine.heap.made(
            Frame(frame.part, frame.parent and self._as_found_later(frame.parent), frame.prefix)
        )
        later.is_class, later.owner, later.function = frame.is_class, frame.owner, frame.function
        if frame.function:
            node = frame.function.node
            body = [node.body] if isinstance(node, ast.Lambda) else node.body
            targets = [
                it.id
                for it in walk(*body)
                if isinstance(it, ast.Name) and not isinstance(it.ctx, ast.Load)
            ]
            own = {argument.arg for argument in walk(node.args) if isinstance(argument, ast.arg)}
            for name in {*own, *(name for it in body for name in names_bound_by(it))}:
                is_fixed = targets.count(name) + (name in own) <= 1 and name in frame.entries
                later.entries[name] = frame.entries[name] if is_fixed else Unknown()
        elif frame.parent and not frame.is_class:
            later.entries = {name: Unknown() for name in frame.entries}
        self.machine.heap.escape(*later.entries.values())
        return later

    def watches(self, frame: Frame) -> bool:
        while not (frame.function or frame is self._watched) and frame.parent:
            frame = frame.parent
        return frame is self._watched and not self._depth

    def define(self, function: Function) -> None:
        self._waiting.append(function)

    def suspect(self, frame: Frame, node: ast.AST) -> None:
        self._context.append(node)

    def protect(self, frame: Frame, caught: Sequence[Value]) -> None:
        self._context.append(caught)

    def checkpoint(self) -> object:
        return len(self._context), len(self.found)

    def unwind(self, checkpoint: object, retract: bool = False) -> None:
        assert isinstance(checkpoint, tuple)
        if not self._depth:
            del self._context[checkpoint[0] :]
            if retract:
                del self.found[checkpoint[1] :]

    def call(self, place: Place, frame: Frame, callee: Value, arguments: Arguments) -> Value:
        caught = [kind for it in self._context if not isinstance(it, ast.AST) for kind in it]
        suspects = [names_used_by(it)[0] for it in self._context if isinstance(it, ast.AST)]
        return self.examine(Site(place, frame, callee, arguments, caught, suspects))

    @property
    def is_in_call(self) -> bool:
        return self._depth > 0

    def attempt(self, callee: Value, arguments: Arguments) -> tuple[Value, Raised | None]:
        """Make a call as if it were certain, and within its own limit of steps."""
        machine, mark = self.machine, self.machine.heap.mark
        state = machine.steps_left, machine.stack, machine.trying, machine.shielded
        caller = machine.heap.made(Frame(machine.stack[0].part))
        budget = min(MOST_STEPS, max(self._steps_left, _FEWEST_STEPS))
        machine.steps_left, machine.stack, machine.trying, machine.shielded = budget, [caller], 0, 0
        self._depth += 1
        try:
            return machine.call(callee, arguments), None
        except Raised as raised:
            machine.heap.restore(mark)
            return machine.escaping(callee, *arguments.values), raised
        except (Exhausted, Undecided, RecursionError):
            machine.heap.restore(mark)
        finally:
            self._depth -= 1
            self._steps_left -= budget - machine.steps_left
            machine.steps_left, machine.stack, machine.trying, machine.shielded = state
        return self.pass_over(callee, arguments), None

    def pass_over(self, callee: Value, arguments: Arguments) -> Value:
        """Return what is known of a call's result without following it."""
        machine, definition = self.machine, calls.definition_of(callee)
        result = machine.escaping(callee, *arguments.values)
        if type(definition) is Function and isinstance(definition.node, ast.FunctionDef):
            return calls.result_of(machine, definition, arguments, result)
        is_plain = type(callee) is Class and type(classes.holder_of(callee, "__new__")) is not Class
        if is_plain and classes.has_plain_metaclass(callee):
            return machine.heap.made(Instance(0, callee, is_known=False))
        return result


def _only_defines(statement: ast.stmt) -> bool:
    if isinstance(statement, DefinitionNode | ast.Import | ast.ImportFrom):
        return True
    has_definitions = hasattr(statement, "body") and any(_definitions_in(statement))
    return has_definitions and not any(isinstance(it, ast.Call) for it in walk_scope(statement))


def _parametrised(machine: Machine, test: ast.AST, around: Frame) -> dict[str, Value]:
    """Return the parameters that pytest fills from a table, each with the constants it may get."""
    columns: dict[str, list[Value]] = {}
    for decorator in getattr(test, "decorator_list", ()):
        if last_name(decorator) != "parametrize" or len(getattr(decorator, "args", ())) < 2:
            continue
        names = re.findall(r"\w+", ast.unparse(decorator.args[0]))
        with contextlib.suppress(Undecided):
            for row in items_of(machine, modules.as_written(machine, decorator.args[1], around)):
                is_listed = len(names) > 1 and type(row) in (tuple, Container)
                cells = items_of(machine, row) if is_listed else [row] * (len(names) == 1)
                for name, cell in zip(names, cells, strict=False):
                    if type(cell) in (int, float, str, bool):
                        columns.setdefault(name, []).append(cell)
    return {name: Unknown("one of", (name, *cells)) for name, cells in columns.items()}


def _definitions_in(statement: ast.stmt) -> Iterator[DefinitionNode]:
    if isinstance(statement, DefinitionNode):
        yield statement
    elif hasattr(statement, "body"):
        yield from (node for node in walk_scope(statement) if isinstance(node, DefinitionNode))
