"""Run each scope of a file with unknown parameters, and try every call that it makes."""

import ast
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from msgspec import Struct

from slice_engine.interpreter import calls, classes, modules
from slice_engine.interpreter.annotations import declared_parameters
from slice_engine.interpreter.interpreter import Interpreter
from slice_engine.interpreter.machine import MOST_STEPS, Exhausted, Frame
from slice_engine.interpreter.pytest_rules import is_test, parametrised
from slice_engine.interpreter.results import result_of
from slice_engine.interpreter.syntax import names_bound_by, names_used_by
from slice_engine.interpreter.values import (
    Abstract,
    Arguments,
    Class,
    Closure,
    Instance,
    Partial,
    Raised,
    SourceNode,
    Undecided,
    Unknown,
    Value,
)
from slice_engine.syntax.magics import NAME_SETTING_MAGIC
from slice_engine.syntax.nodes import DefinitionNode, last_name, walk, walk_scope
from slice_engine.workspace.file import File, Part
from slice_engine.workspace.workspace import Workspace

_STEPS_FOR_A_SCOPE = 10 * MOST_STEPS
"""For all of a scope's calls together. After that, each call gets the fewest steps."""
_STEPS_PER_NEW_CALLEE = 600
"""A call that enters no new function for so long is past its checks, and is calculating."""
_STEPS_IN_A_TEST = 100
"""Tests make many calls, and most go straight to the function under test."""
_MOST_TRIES = 8
"""How often one call is tried in full, as in a loop. Later tries get the fewest steps."""
_FEWEST_STEPS = 25
"""Enough to get into a callee, so that a guard is still held back by every caller."""


class Site(Struct, frozen=True, gc=False):
    """A call in a scope that is checked."""

    place: SourceNode
    frame: Frame
    callee: Value
    arguments: Arguments
    context: tuple[ast.AST | Sequence[Value], ...]
    """The undecided tests and the handlers around it."""

    @property
    def given(self) -> tuple[Value, ...]:
        """The arguments, with a method's receiver and what a `partial` has preset."""
        preset = self.callee.arguments.values if type(self.callee) is Partial else ()
        return *preset, *self.arguments.values

    @property
    def caught(self) -> list[Value]:
        """The exceptions that the code around it stops."""
        return [kind for kinds in self.context if not isinstance(kinds, ast.AST) for kind in kinds]

    @property
    def undecided_names(self) -> list[Collection[str]]:
        """The names used by each undecided test on the way to the call."""
        return [names_used_by(test)[0] for test in self.context if isinstance(test, ast.AST)]

    @property
    def function(self) -> Closure | None:
        """The function that makes the call."""
        frame = self.frame
        while not frame.function and frame.parent:
            frame = frame.parent
        return frame.function


class ScopeRunner(Interpreter):
    """A subclass decides what to make of each call."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.found: list[Any] = []
        self.is_in_test_file = False
        self._watched: Frame | None = None
        self._depth = 0
        self._context: list[ast.AST | Sequence[Value]] = []
        self._waiting: list[Closure] = []
        self._allowance = self._reserve = 0
        self._seen: set[ast.AST | None] = set()
        self._node: ast.AST | None = None
        self._tries = Counter[ast.AST | None]()

    def examine(self, site: Site) -> Value:
        """Make a call, by `try_call`, and return its result."""
        raise NotImplementedError

    def run_definitions(self, part: Part) -> list[Any]:
        """Run the functions and classes that a block defines at the top of its module."""
        self.is_in_test_file = is_test(part.file)
        for statement in part.statements:
            for node in _definitions_in(statement):
                frame = self.heap.made(Frame(part))
                frame.position = statement
                self._run(frame, lambda: self._define(node, frame, None))  # noqa: B023
        return self.found

    def run_module(self, file: File) -> list[Any]:
        """Run a module's own statements, in order."""
        parts, self.is_in_test_file = file.all_parts(), is_test(file)
        rebound = frozenset(
            name for part in parts if part.block for name in part.code.assigned_globals
        )
        frame = self.heap.made(Frame(parts[0]))
        definitions = [
            node
            for part in parts
            for statement in part.statements
            for node in _definitions_in(statement)
        ]

        def is_shared(name: str) -> bool:
            return name in file.text and any(name in names_used_by(node)[0] for node in definitions)

        def run() -> None:
            for part in parts:
                # A frame for each block, since a lambda finds its source through its frame.
                block = self._watched = self.heap.made(Frame(part))
                block.entries, block.volatile = frame.entries, rebound
                self.stack = [block]
                for statement in part.statements:
                    block.position = statement
                    self._run_at_top(statement, block, is_shared)

        self._run(frame, run)
        return self.found

    def _run_at_top(
        self, statement: ast.stmt, frame: Frame, is_shared: Callable[[str], bool]
    ) -> None:
        names = names_bound_by(statement)
        if _only_defines(statement):
            # These are worked out as the module's globals, if a call needs them.
            for name in names & frame.entries.keys() if "*" not in names else [*frame.entries]:
                del frame.entries[name]
            return
        self._allowance = self.steps_left = _STEPS_FOR_A_SCOPE
        goes_on, _ = self.attempt(lambda: self.execute([statement], frame))
        code = frame.part.code
        if not goes_on or code.text.startswith(NAME_SETTING_MAGIC, code.span(statement).start):
            frame.entries.update(
                (name, self.escaping(value)) for name, value in [*frame.entries.items()]
            )
        for name in names & frame.entries.keys():
            if isinstance(frame.entries[name], Abstract | tuple) and is_shared(name):
                self.heap.escape(frame.entries[name])  # Any function may change it.

    def _run(self, frame: Frame, run: Callable[[], object]) -> None:
        self._watched, self._context = frame, []
        self._allowance = self.steps_left = _STEPS_FOR_A_SCOPE
        self.stack, self.open_tries, self.handling = [frame], 0, []
        mark, self.patched = self.heap.mark, set()
        try:
            run()
        except (Raised, Exhausted, Undecided, RecursionError):
            pass
        finally:
            self.heap.restore(mark)
        waiting, self._waiting = self._waiting, []
        for function in {function.node: function for function in waiting}.values():
            self._run_function(function)

    def _define(self, node: DefinitionNode, frame: Frame, owner: Value) -> None:
        """Evaluate what a definition evaluates at once, and note its functions for later."""
        for decorator in node.decorator_list:
            self.evaluate(decorator, frame)
        if not isinstance(node, ast.ClassDef):
            for default in (*node.args.defaults, *filter(None, node.args.kw_defaults)):
                self.evaluate(default, frame)
            self.define(self.heap.made(Closure(0, node, frame)))
            return
        cls = (
            modules.global_name(self, frame, node.name, None)
            if owner is None
            else self.attribute(owner, node.name, Unknown())
        )
        body = self.heap.made(Frame(frame.part, frame, f"{frame.prefix}{node.name}."))
        body.is_class, body.owner = True, cls if type(cls) is Class and cls.node is node else None
        for statement in node.body:
            if isinstance(statement, DefinitionNode):
                self._define(statement, body, cls)
                body.entries[statement.name] = Unknown()
            else:
                self.attempt(lambda: self.execute([statement], body))  # noqa: B023
                if body.owner and classes.is_enum(body.owner) and isinstance(statement, ast.Assign):
                    self._make_member(statement, body)

    def _make_member(self, statement: ast.Assign, body: Frame) -> None:
        """An enum calls its `__init__` with the value of each member."""
        constructor = classes.member(self, body.owner, "__init__")
        value = body.entries.get(getattr(statement.targets[0], "id", "_"), Unknown())
        if type(constructor) is Closure:
            receiver = self.heap.made(Instance(0, body.owner, is_known=False))
            given = value if type(value) is tuple else (value,)
            self.call_at(
                SourceNode(body.part, statement.value),
                body,
                Partial(constructor, Arguments((receiver,))),
                Arguments(given),
            )

    def _run_function(self, function: Closure) -> None:
        node = function.node
        function.frame = around = self._as_found_later(function.frame)
        self.stack, self.steps_left, self._watched = [around], MOST_STEPS, None
        try:
            bound = declared_parameters(self, node, around)
            filled = parametrised(self, node, around)
        except (Raised, Exhausted, RecursionError):
            return
        bound |= {name: filled[name] for name in bound.keys() & filled.keys()}
        decorators = {last_name(decorator) for decorator in getattr(node, "decorator_list", ())}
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
                    else self.heap.made(Instance(0, owner, is_exact=False))
                )
        frame = calls.frame_for(self, function, bound)
        body = (
            [ast.copy_location(ast.Return(node.body), node)]
            if isinstance(node, ast.Lambda)
            else node.body
        )
        self._run(frame, lambda: self.execute(body, frame))

    def _as_found_later(self, frame: Frame) -> Frame:
        """Return a scope as an inner function may find it when it is called, at any later time."""
        later = self.heap.made(
            Frame(frame.part, frame.parent and self._as_found_later(frame.parent), frame.prefix)
        )
        later.is_class, later.owner, later.function = frame.is_class, frame.owner, frame.function
        if frame.function:
            node = frame.function.node
            body = [node.body] if isinstance(node, ast.Lambda) else node.body
            targets = [
                node.id
                for node in walk(*body)
                if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)
            ]
            own = {argument.arg for argument in walk(node.args) if isinstance(argument, ast.arg)}
            for name in {*own, *(name for statement in body for name in names_bound_by(statement))}:
                is_fixed = targets.count(name) + (name in own) <= 1 and name in frame.entries
                later.entries[name] = frame.entries[name] if is_fixed else Unknown()
        elif frame.parent and not frame.is_class:
            later.entries = {name: Unknown() for name in frame.entries}
        self.heap.escape(*later.entries.values())
        return later

    def watches(self, frame: Frame) -> bool:
        if self._depth:
            return False
        while not (frame.function or frame is self._watched) and frame.parent:
            frame = frame.parent
        return frame is self._watched

    def enter(self, callee: Closure | Class, bound: dict[str, Value]) -> None:
        if self._depth and callee.node not in self._seen:
            self._seen.add(callee.node)
            more = min(self._reserve, _STEPS_PER_NEW_CALLEE - self.steps_left)
            self.steps_left, self._reserve = self.steps_left + more, self._reserve - more

    def define(self, function: Closure) -> None:
        self._waiting.append(function)

    def note_undecided(self, node: ast.AST) -> None:
        self._context.append(node)

    def note_handler(self, caught: Sequence[Value]) -> None:
        self._context.append(caught)

    def checkpoint(self) -> tuple[int, int]:
        return len(self._context), len(self.found)

    def unwind(self, checkpoint: tuple[int, int], retract: bool = False) -> None:
        if not self._depth:
            del self._context[checkpoint[0] :]
            if retract:
                del self.found[checkpoint[1] :]

    def call_at(
        self, place: SourceNode, frame: Frame, callee: Value, arguments: Arguments
    ) -> Value:
        if not self.watches(frame):
            return super().call_at(place, frame, callee, arguments)
        self._node = place.node
        return self.examine(Site(place, frame, callee, arguments, tuple(self._context)))

    @property
    def is_in_call(self) -> bool:
        return self._depth > 0

    @property
    def is_tried_often(self) -> bool:
        return self._tries[self._node] > _MOST_TRIES

    def steps_for_a_call(self) -> int:
        most = _STEPS_IN_A_TEST if self.is_in_test_file else MOST_STEPS
        return max(0 if self.is_tried_often else min(most, self._allowance), _FEWEST_STEPS)

    def try_call(self, callee: Value, arguments: Arguments) -> tuple[Value, Raised | None]:
        """Make a call as if it were certain, and within its own limit of steps."""
        mark = self.heap.mark
        state = self.steps_left, self.stack, self.open_tries, self.open_withs
        caller = self.heap.made(Frame(self.stack[0].part))
        self._tries[self._node] += 1
        budget = 1 + self.steps_for_a_call()
        self._reserve, self._seen = max(budget - _STEPS_PER_NEW_CALLEE, 0), set()
        self.steps_left, self.stack = budget - self._reserve, [caller]
        self.open_tries = self.open_withs = 0
        self._depth += 1
        try:
            return self.call(callee, arguments), None
        except Raised as raised:
            self.heap.restore(mark)
            return self.escaping(callee, *arguments.values), raised
        except (Exhausted, Undecided, RecursionError):
            self.heap.restore(mark)
        finally:
            self._depth -= 1
            self._allowance -= budget - self.steps_left - self._reserve
            self.steps_left, self.stack, self.open_tries, self.open_withs = state
        return self.pass_over(callee, arguments), None

    def pass_over(self, callee: Value, arguments: Arguments) -> Value:
        """Return what is known of a call's result without following it."""
        definition = calls.definition_of(callee)
        result = self.escaping(callee, *arguments.values)
        if type(definition) is Closure and isinstance(definition.node, ast.FunctionDef):
            return result_of(self, definition, arguments, result)
        is_plain = (
            type(callee) is Class and type(classes.defining_class(callee, "__new__")) is not Class
        )
        if is_plain and classes.has_plain_metaclass(callee):
            return self.heap.made(Instance(0, callee, is_known=False))
        return result


def runs_calls(part: Part) -> bool:
    """Whether `run_module` may make a call in a block. Any edit makes it run again."""
    nodes = walk(*(statement for statement in part.statements if not _only_defines(statement)))
    return any(isinstance(node, ast.Call | ast.Attribute | ast.Subscript) for node in nodes)


def _only_defines(statement: ast.stmt) -> bool:
    if isinstance(statement, DefinitionNode | ast.Import | ast.ImportFrom):
        return True
    has_definitions = hasattr(statement, "body") and any(_definitions_in(statement))
    return has_definitions and not any(isinstance(node, ast.Call) for node in walk_scope(statement))


def _definitions_in(statement: ast.stmt) -> Iterator[DefinitionNode]:
    if isinstance(statement, DefinitionNode):
        yield statement
    elif hasattr(statement, "body"):
        yield from (node for node in walk_scope(statement) if isinstance(node, DefinitionNode))
