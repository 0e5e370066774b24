"""Ask what a name or a definition stands for, from outside any run."""

import ast

from slice_engine.interpreter import classes
from slice_engine.interpreter.calls import definition_of, routine_of
from slice_engine.interpreter.fields import fields_of, generated_constructor
from slice_engine.interpreter.interpreter import Interpreter
from slice_engine.interpreter.machine import Frame, Machine
from slice_engine.interpreter.modules import evaluate_in
from slice_engine.interpreter.scopes import ScopeRunner, Site
from slice_engine.interpreter.values import (
    Class,
    Closure,
    Instance,
    Unknown,
    Value,
    as_data,
    is_plain,
)
from slice_engine.syntax.constructor import Constructor
from slice_engine.syntax.nodes import (
    UNKNOWN,
    defaults_of,
    first_name,
    local_names,
    parse_expression,
    walk,
)
from slice_engine.workspace.file import Part, Routine
from slice_engine.workspace.workspace import Workspace


def value_of(workspace: Workspace, part: Part, name: ast.expr | str) -> Value:
    """Return what an expression stands for among a module's globals."""
    node = parse_expression(name) if isinstance(name, str) else name
    return evaluate_in(Interpreter(workspace), part, node) if node else Unknown()


def default_value(workspace: Workspace, routine: Routine, parameter: str) -> object:
    """Return a parameter's default as plain data, or UNKNOWN."""

    def work_out(machine: Machine) -> Value:
        node = defaults_of(routine.function.node).get(parameter)
        return machine.evaluate(node, scope_of(machine, routine)) if node else Unknown()

    value = Interpreter(workspace).in_isolation(work_out)
    return as_data(value) if is_plain(value) and not callable(value) else UNKNOWN


def class_of(workspace: Workspace, routine: Routine) -> Class | None:
    """Return the class of a method or of a generated constructor."""
    node = routine.function.class_node
    return classes.class_defined_by(Interpreter(workspace), routine.part, node) if node else None


def converted_fields(workspace: Workspace, routine: Routine, made: Class | None = None) -> set[str]:
    """Return the fields whose arguments its own class may change, or else the subclass `made`."""
    if not (
        isinstance(routine.function, Constructor) and (made := made or class_of(workspace, routine))
    ):
        return set()
    return {
        field.name
        for field in fields_of(Interpreter(workspace), routine, made)
        if field.is_converted
    }


def scope_of(machine: Machine, routine: Routine) -> Frame:
    """Return the frame in which a routine is defined. The variables around it are unknown."""
    frame = machine.heap.made(Frame(routine.part))
    for node in routine.function.parents:
        frame = machine.heap.made(Frame(routine.part, frame, f"{frame.prefix}{node.name}."))
        if isinstance(node, ast.ClassDef):
            frame.is_class, frame.position = True, routine.function.definition
            frame.owner = classes.class_defined_by(machine, routine.part, node)
        else:
            frame.function = Closure(0, node, frame)
            frame.entries = {name: Unknown() for name in local_names(node)}
    return frame


def routine_called(machine: Machine, callee: Value) -> Routine | None:
    """Return what a call of a value reaches: for a class, its constructor."""
    callee = definition_of(callee)
    if type(callee) is Instance:
        callee = definition_of(classes.member(machine, callee.cls, "__call__"))
    for base in callee.mro if type(callee) is Class else ():
        names = [
            name for name in ("__init__", "__new__") if type(base) is Class and base.defines(name)
        ]
        if names or generated_constructor(base) or not isinstance(base, type | Class):
            callee = definition_of(classes.own_member(machine, base, names[0])) if names else base
            break
    return routine_of(callee) if type(callee) in (Closure, Class) else None


def routine_named_at(workspace: Workspace, part: Part, end: int) -> Routine | None:
    """Return the routine that the name or the attribute which ends at an offset stands for."""
    nodes = (node for node in walk(*part.statements) if isinstance(node, ast.Name | ast.Attribute))
    if not (node := next((node for node in nodes if part.code.span(node).end == end), None)):
        return None
    finder = _NameResolver(workspace, node)
    finder.run_definitions(part)
    around = [function for function in part.functions if finder.is_around(function.node)]
    if not (finder.found or around):
        finder.run_module(part.file)
    is_local = any(first_name(node) in local_names(function.node) for function in around)
    values = finder.found or [None if is_local else value_of(workspace, part, node)]
    return routine_called(finder, values[0])


class _NameResolver(ScopeRunner):
    """Runs the scopes around one name, and follows no call."""

    def __init__(self, workspace: Workspace, node: ast.expr) -> None:
        super().__init__(workspace)
        self._name = node

    def is_around(self, node: ast.stmt | ast.expr) -> bool:
        return node.lineno <= self._name.lineno <= (node.end_lineno or 0)

    def define(self, function: Closure) -> None:
        if self.is_around(function.node):
            super().define(function)

    def note_spelling(self, node: ast.Name | ast.Attribute, value: Value) -> None:
        self.found += [value] * (node is self._name)

    def examine(self, site: Site) -> Value:
        node, is_read = site.place.node, type(definition_of(site.callee)) in (Closure, Class)
        result = (
            self.pass_over(site.callee, site.arguments)
            if is_read
            else self.try_call(site.callee, site.arguments)[0]
        )
        if getattr(node, "func", None) is self._name:
            self.found.append(site.callee)
        elif node is self._name:
            self.found.append(result)
        return result
