"""Execute the statements that may stop an exception: `try` and `with`."""

import ast
from collections.abc import Sequence
from functools import partial

from slice_engine.interpreter import classes
from slice_engine.interpreter.annotations import unless_none, yielded
from slice_engine.interpreter.expressions import (
    assign,
    call_at,
    evaluate,
    set_name,
)
from slice_engine.interpreter.machine import Frame, Machine
from slice_engine.interpreter.operators import special_method
from slice_engine.interpreter.syntax import may_swallow
from slice_engine.interpreter.values import (
    Arguments,
    Function,
    Partial,
    Raised,
    Unknown,
    Value,
)
from slice_engine.syntax.nodes import FunctionNode, walk


def execute_try(machine: Machine, node: ast.Try, frame: Frame) -> bool:
    if not node.finalbody:
        return _try_except(machine, node, frame)
    heap, start, mark = machine.heap, len(frame.exits), machine.heap.mark
    is_jumping = any(
        isinstance(part, ast.Return | ast.Break | ast.Continue) for part in walk(*node.finalbody)
    )
    checkpoint, error = machine.observer.checkpoint(), None
    if is_jumping and machine.observer.watches(frame):
        machine.observer.protect(frame, [BaseException])
    try:
        goes_on = _try_except(machine, node, frame)
    except Raised as raised:
        goes_on, error = False, raised
    machine.observer.unwind(checkpoint)
    waiting, end = frame.exits[start:], heap.mark
    del frame.exits[start:]
    for exit in waiting:
        heap.restore(exit.mark)
        frame.doubt += len(waiting) > 1 or goes_on
        is_kept, _ = machine.attempt(lambda: machine.execute(node.finalbody, frame))
        frame.doubt -= len(waiting) > 1 or goes_on
        frame.exits += [exit._replace(mark=heap.mark)] * is_kept
    heap.restore(end)
    if is_jumping:
        heap.blur(mark)
    if not (goes_on or error or is_jumping):
        return False
    if machine.execute(node.finalbody, frame) and error:
        raise error
    return goes_on and not _always_jumps(node.finalbody)


def _always_jumps(statements: Sequence[ast.stmt]) -> bool:
    return isinstance(statements[-1], ast.Return | ast.Break | ast.Continue)


def _try_except(machine: Machine, node: ast.Try, frame: Frame) -> bool:
    if not node.handlers:
        return machine.execute(node.body, frame)
    heap, observer = machine.heap, machine.observer
    mark, doubts, checkpoint = heap.mark, machine.doubts, observer.checkpoint()

    def caught_by(handler: ast.ExceptHandler) -> Value:
        return evaluate(machine, handler.type, frame) if handler.type else BaseException

    if observer.watches(frame):
        observer.protect(frame, [caught_by(handler) for handler in node.handlers])
    machine.trying += 1
    try:
        goes_on, error = machine.execute(node.body, frame), None
    except Raised as raised:
        goes_on, error = False, raised
    finally:
        machine.trying -= 1
        observer.unwind(checkpoint)

    def handle(handler: ast.ExceptHandler, raised: Raised) -> bool:
        if handler.name:
            set_name(machine, frame, handler.name, raised.exception)
        machine.handling.append(raised)
        try:
            return machine.execute(handler.body, frame)
        finally:
            machine.handling.pop()

    is_in_doubt = machine.doubts > doubts

    def expected() -> bool:
        """The path that we have followed."""
        nonlocal is_in_doubt
        if not error:
            return goes_on and machine.execute(node.orelse, frame)
        for handler in node.handlers:
            matches = classes.is_instance(machine, error.exception, caught_by(handler))
            if matches is True:
                return handle(handler, error)
            is_in_doubt = is_in_doubt or matches is not False
        raise error

    failure: Raised | None = None
    try:
        goes_on = expected()
    except Raised as raised:
        goes_on, failure = False, raised
    # Something that we did not follow may have raised, at any point of the body.
    for handler in node.handlers if is_in_doubt else ():
        end, count = heap.mark, len(frame.exits)
        heap.blur(mark)
        frame.doubt += 1
        recovers, _ = machine.attempt(partial(handle, handler, Raised(Unknown(), None)))
        frame.doubt -= 1
        if recovers and goes_on:
            heap.merge(end)
        elif not recovers:
            heap.restore(end)
        if observer.watches(frame) and (not recovers and len(frame.exits) > count):
            observer.suspect(frame, ast.Module(node.body, []))
        goes_on = goes_on or recovers
    if failure and not goes_on:
        raise failure
    machine.doubts += failure is not None
    return goes_on


def execute_with(machine: Machine, node: ast.With | ast.AsyncWith, frame: Frame) -> bool:
    managers = []
    for item in node.items:
        manager = unless_none(evaluate(machine, item.context_expr, frame))
        managers.append(manager)
        entered = (
            _entered(machine, item.context_expr, manager, frame)
            if isinstance(node, ast.With)
            else machine.escaping(manager)
        )
        if item.optional_vars:
            assign(machine, item.optional_vars, entered, frame)
    caught = [
        kind
        for manager in managers
        for kind in _swallowed_by(machine, manager, isinstance(node, ast.AsyncWith))
    ]
    if caught and "raises" in ast.unparse(node.items[0]).lower():
        caught = [BaseException]  # That of `self.assertRaises` is in a class that may not be found.
    mark, checkpoint = machine.heap.mark, machine.observer.checkpoint()
    if caught and machine.observer.watches(frame):
        machine.observer.protect(frame, caught)
    machine.shielded += bool(caught)
    try:
        goes_on = machine.execute(node.body, frame)
    except Raised as raised:
        if classes.is_instance(machine, raised.exception, tuple(caught)) is False:
            raise
    finally:
        machine.observer.unwind(checkpoint)
        machine.shielded -= bool(caught)
        machine.escaping(*managers)
    if caught:
        machine.heap.blur(mark)
    return bool(caught) or goes_on


def _entered(machine: Machine, node: ast.expr, manager: Value, frame: Frame) -> Value:
    if (method := special_method(machine, manager, "__enter__")) is not None:
        return call_at(machine, node, frame, method, Arguments())
    if (
        type(manager) is Unknown
        and manager.operator == "manager"
        and machine.observer.watches(frame)
    ):
        [function] = manager.operands
        return yielded(machine, function.node.returns, function.frame)
    return machine.unknown()


def _swallowed_by(machine: Machine, manager: Value, is_async: bool) -> Sequence[Value]:
    """Return the exceptions that a context manager may stop."""
    if type(manager) is Unknown and manager.operator == "suppress":
        return manager.operands
    if type(manager) is Unknown and manager.operator == "manager":
        function = manager.operands[0]
    else:
        method = special_method(machine, manager, "__aexit__" if is_async else "__exit__")
        function = method.callee if type(method) is Partial else None
    is_read = type(function) is Function and isinstance(function.node, FunctionNode)
    return [] if is_read and not may_swallow(function.node) else [Unknown()]
