"""Call a value: bind the arguments, and run the body or make the instance."""

import ast
from collections.abc import Sequence

from slice_engine.interpreter import classes
from slice_engine.interpreter.annotations import unless_none
from slice_engine.interpreter.builtins.table import call_real
from slice_engine.interpreter.classes import member
from slice_engine.interpreter.decorated import call_decorated
from slice_engine.interpreter.instances import instantiate
from slice_engine.interpreter.machine import Abandoned, Frame, Machine
from slice_engine.interpreter.parameters import bind, default_of
from slice_engine.interpreter.results import completed, result_of
from slice_engine.interpreter.values import (
    SHARED,
    Abstract,
    Arguments,
    Builtin,
    Class,
    Closure,
    Decorated,
    Instance,
    Partial,
    SourceNode,
    Unknown,
    Value,
    operator_of,
)
from slice_engine.syntax.binding import parameters_in
from slice_engine.syntax.nodes import FunctionNode, is_generator, is_placeholder, statements_of
from slice_engine.workspace.file import Routine


def call(machine: Machine, callee: Value, arguments: Arguments) -> Value:
    machine.step()
    kind = type(callee)
    if kind is Builtin:
        return callee.model(machine, arguments)
    if kind is Closure:
        return _call_function(machine, callee, arguments)
    if kind is Partial:
        return call(machine, callee.callee, arguments.after(callee.arguments))
    if kind is Class:
        return instantiate(machine, callee, arguments)
    if kind is Decorated:
        return call_decorated(machine, callee, arguments)
    if kind is Instance and type(member(machine, callee.cls, "__call__")) in (Closure, Decorated):
        return call(machine, machine.attribute(callee, "__call__"), arguments)
    if kind is Unknown and callee.operator == "method":
        return call(machine, callee.operands[0], arguments)
    if kind is Unknown and callee.operator == "subclass":
        [cls] = callee.operands
        if not any(
            classes.may_be_overridden(machine, cls, name) for name in ("__init__", "__new__")
        ):
            return instantiate(
                machine, cls, arguments, is_exact=not classes.may_be_overridden(machine, cls, None)
            )
    if not isinstance(callee, Abstract) and callable(callee):
        return call_real(machine, callee, arguments)
    return machine.escaping(callee, *arguments.values)


def _call_function(machine: Machine, function: Closure, arguments: Arguments) -> Value:
    node, around = function.node, function.frame
    is_recursive = sum(frame.function is function for frame in machine.stack) > 1
    if is_recursive or not machine.follows(function, arguments):
        return _unfollowed(machine, function, arguments)
    machine.workspace.memo.use(around.part)
    bound = bind(
        machine,
        parameters_in(node),
        arguments,
        lambda name: default_of(machine, function, name),
    )
    if bound is None:
        machine.heap.escape(*arguments.values)
        return machine.fail(TypeError())
    machine.entered.add(node)
    machine.enter(function, bound)
    if isinstance(node, ast.Lambda):
        body: Sequence[ast.stmt] = [ast.copy_location(ast.Return(node.body), node)]
    elif (
        isinstance(node, ast.AsyncFunctionDef) or _is_lazy(function)
    ) and not machine.starts_at_once(function):
        machine.heap.escape(function, *arguments.values)
        return Unknown(
            "coroutine" if isinstance(node, ast.AsyncFunctionDef) else "generator",
            (function, bound),
        )
    elif _is_declaration(node) or _is_placeholder(machine, function, arguments):
        return _unfollowed(machine, function, arguments)
    else:
        body = machine.body_of(node)
    result = run_body(machine, function, bound, body)
    return completed(machine, function, arguments, result)


def run_body(
    machine: Machine, function: Closure, bound: dict[str, Value], body: Sequence[ast.stmt]
) -> Value:
    given, start = [*bound.values()], machine.heap.mark
    frame = frame_for(machine, function, bound)
    machine.stack.append(frame)
    try:
        goes_on = machine.execute_until_exit(body, frame)
    except Abandoned:
        machine.heap.restore(start)
        return machine.escaping(function, *given)
    finally:
        machine.stack.pop()
    returns, value = merged_exits(machine, frame, ast.Return, goes_on)
    return value if returns else machine.unknown()


def frame_for(machine: Machine, function: Closure, bound: dict[str, Value]) -> Frame:
    around = function.frame
    frame = machine.heap.made(Frame(around.part, around, f"{function.qualified_name}."))
    frame.entries, frame.function = bound, function
    return frame


def merged_exits(
    machine: Machine, frame: Frame, kind: type[ast.stmt], goes_on: bool, start: int = 0
) -> tuple[bool, Value]:
    """Merge the paths that have left in one way into the present one. Return their value too."""
    heap, value = machine.heap, None
    exits = frame.exits[start:]
    frame.exits[start:] = [exit for exit in exits if exit.kind is not kind]
    for exit in reversed(exits):
        if exit.kind is not kind:
            continue
        if goes_on:
            test = machine.test_for(exit.path)
            heap.merge(exit.mark, test)
            value = heap.join(exit.value, value, test)
        else:
            heap.restore(exit.mark)
            goes_on, value = True, exit.value
    return goes_on, value


def _unfollowed(machine: Machine, function: Closure, arguments: Arguments) -> Value:
    result = machine.escaping(function, *arguments.values)
    # An annotation may mean reading another module, which a doubtful path is not worth.
    is_wanted = isinstance(function.node, ast.FunctionDef) and machine.follows(function, arguments)
    return result_of(machine, function, arguments, result) if is_wanted else result


def _is_lazy(function: Closure) -> bool:
    node = function.node
    return (
        not isinstance(node, ast.Lambda)
        and "yield" in function.frame.part.code.text
        and is_generator(node)
    )


def _is_declaration(node: FunctionNode) -> bool:
    """Whether the body is only a placeholder, as in a stub or a protocol."""
    return (
        len(node.body) <= 2
        and all(
            is_placeholder(statement) and not (isinstance(statement, ast.Pass) and not node.returns)
            for statement in statements_of(node)
        )
        and bool(node.returns or statements_of(node))
    )


def _is_placeholder(machine: Machine, function: Closure, arguments: Arguments) -> bool:
    """Whether a method is there to be overridden, and the receiver may be of a subclass."""
    receiver = arguments.get(0, "")
    is_inexact = type(receiver) is Instance and not receiver.is_exact
    if not (is_inexact or operator_of(receiver) == "subclass"):
        return False
    assert isinstance(function.node, FunctionNode)
    match statements_of(function.node):
        case [ast.Raise(), *_]:
            return True
        case [ast.Return(ast.Constant())]:
            # We know the subclasses in the project, but not those within a library.
            return machine.workspace.is_library(function.frame.part.file)
    return False


def awaited(machine: Machine, value: Value) -> Value:
    if type(value) is not Unknown or value.operator != "coroutine":
        return machine.escaping(value)
    function, bound = value.operands
    if _is_lazy(function) or _is_declaration(function.node):
        return result_of(machine, function, Arguments(is_open=True))
    result = run_body(machine, function, dict(bound), function.node.body)
    return (
        result_of(machine, function, Arguments(is_open=True))
        if type(unless_none(result)) is Unknown
        else result
    )


def definition_of(callee: Value) -> Value:
    """Return the function or class that a callable was defined as, past bindings and decorators."""
    if operator_of(callee) == "method":
        callee = callee.operands[0]
    while type(callee) is Partial:
        callee = callee.callee
    return callee.function if type(callee) is Decorated else callee


def routine_of(callee: Closure | Class) -> Routine | None:
    """Return a function, or a class's generated constructor, as the workspace knows it."""
    return callee.frame.part.routine_at(callee.node) if callee.node else None


def call_at(
    machine: Machine, node: ast.expr | ast.stmt, frame: Frame, callee: Value, arguments: Arguments
) -> Value:
    place = SourceNode(frame.part, node)
    result = machine.call_at(place, frame, callee, arguments)
    if type(result) is Instance and result.born != SHARED:
        is_made_here = type(callee) is Class and machine.watches(frame)
        if is_made_here or result.made_at is None:
            result.made_at = place
    return result
