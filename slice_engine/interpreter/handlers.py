"""Execute the statements that may stop an exception: `try` and `with`."""

import ast
from collections.abc import Sequence
from functools import partial

from slice_engine.interpreter import classes
from slice_engine.interpreter.annotations import unless_none, yielded
from slice_engine.interpreter.calls import call_at
from slice_engine.interpreter.expressions import evaluate
from slice_engine.interpreter.machine import Exit, Frame, Machine, Path, Premise
from slice_engine.interpreter.operators import special_method
from slice_engine.interpreter.syntax import may_swallow
from slice_engine.interpreter.targets import assign, set_name
from slice_engine.interpreter.values import (
    Arguments,
    Closure,
    Partial,
    Raised,
    SourceNode,
    Unknown,
    Value,
    operator_of,
)
from slice_engine.syntax.nodes import FunctionNode, names_in, walk


def execute_try(machine: Machine, node: ast.Try, frame: Frame) -> bool:
    if not node.finalbody:
        return _try_except(machine, node, frame)
    heap, start, mark = machine.heap, len(frame.exits), machine.heap.mark
    is_jumping = any(
        isinstance(part, ast.Return | ast.Break | ast.Continue) for part in walk(*node.finalbody)
    )
    checkpoint, error, refusals = machine.checkpoint(), None, len(machine.refusals)
    if is_jumping and machine.watches(frame):
        machine.note_handler([BaseException])
    try:
        goes_on = _try_except(machine, node, frame)
    except Raised as raised:
        goes_on, error = False, raised
    machine.unwind(checkpoint)
    waiting, end = frame.exits[start:], heap.mark
    del frame.exits[start:]
    for exit in waiting:
        heap.restore(exit.mark)
        frame.undecided_depth += len(waiting) > 1 or goes_on
        is_kept, _ = machine.attempt(lambda: machine.execute(node.finalbody, frame))
        frame.undecided_depth -= len(waiting) > 1 or goes_on
        frame.exits += [Exit(exit.kind, heap.mark, exit.path, exit.value)] * is_kept
    heap.restore(end)
    if is_jumping:
        heap.widen(mark)
        machine.doubt_refusals(refusals)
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
    heap = machine.heap
    mark, doubts, checkpoint = heap.mark, machine.possible_raises, machine.checkpoint()
    earlier = len(machine.refusals)

    def caught_by(handler: ast.ExceptHandler) -> Value:
        return evaluate(machine, handler.type, frame) if handler.type else BaseException

    if machine.watches(frame):
        machine.note_handler([caught_by(handler) for handler in node.handlers])
    machine.open_tries += 1
    try:
        goes_on, error = machine.execute(node.body, frame), None
    except Raised as raised:
        goes_on, error = False, raised
    finally:
        machine.open_tries -= 1
        machine.unwind(checkpoint)

    def handle(handler: ast.ExceptHandler, raised: Raised) -> bool:
        if handler.name:
            set_name(machine, frame, handler.name, raised.exception)
        machine.handling.append(raised)
        try:
            return machine.execute(handler.body, frame)
        finally:
            machine.handling.pop()

    is_in_doubt = machine.possible_raises > doubts
    arms = (
        _caught_refusals(
            machine, earlier, {caught: caught_by(caught) for caught in node.handlers}, error
        )
        if machine.is_symbolic
        else []
    )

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
    if is_in_doubt:
        used = (
            (frame.entries.get(name) for name in names_in(*node.body))
            if machine.is_symbolic
            else ()
        )
        path = (*machine.path, Premise(Unknown("call", tuple(used))))
        arms += ((handler, Raised(Unknown(), None), path) for handler in node.handlers)
    for handler, caught, path in arms:
        end, count = heap.mark, len(frame.exits)
        heap.widen(mark)
        frame.undecided_depth += 1
        with machine.on_path(path):
            recovers, raised_again = machine.attempt(partial(handle, handler, caught))
        if caught.place and not (raised_again or isinstance(handler.body[0], ast.Pass)):
            machine.note_arm(SourceNode(frame.part, handler.body[0]), machine.test_for(path))
        frame.undecided_depth -= 1
        if recovers and goes_on:
            heap.merge(end)
        elif not recovers:
            heap.restore(end)
        if machine.watches(frame) and (not recovers and len(frame.exits) > count):
            machine.note_undecided(ast.Module(node.body, []))
        goes_on = goes_on or recovers
    if failure and not goes_on:
        raise failure
    machine.possible_raises += failure is not None
    return goes_on


def _caught_refusals(
    machine: Machine, start: int, handlers: dict[ast.ExceptHandler, Value], followed: Raised | None
) -> list[tuple[ast.ExceptHandler, Raised, Path]]:
    """Take back the latest refusals that a handler stops. Return each with its handler and path."""
    latest, caught = machine.refusals[start:], []
    del machine.refusals[start:]
    for refusal in latest:
        answers = {
            handler: classes.is_instance(machine, refusal.raised.exception, kind)
            for handler, kind in handlers.items()
        }
        handler = next(
            (handler for handler, answer in answers.items() if answer is not False), None
        )
        if not handler or answers[handler] is not True:
            machine.refusals.append(refusal)
            machine.doubt_refusals(len(machine.refusals) - bool(handler))
        elif refusal.raised is not followed or len(latest) > 1:
            stays = (machine.test_for(path) for path in refusal.exits)
            premises = (Premise(test, holds=False) for test in stays if test is not None)
            caught.append((handler, refusal.raised, (*refusal.path, *premises)))
    return caught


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
    is_unread = any(type(kind) is Unknown for kind in caught)
    if is_unread and any(
        _names_an_exception(machine, item.context_expr, frame) for item in node.items
    ):
        caught = [BaseException]  # As `pytest.raises(ValueError)` and `self.assertRaises` do.
    mark, checkpoint, refusals = machine.heap.mark, machine.checkpoint(), len(machine.refusals)
    if caught and machine.watches(frame):
        machine.note_handler(caught)
    machine.open_withs += bool(caught)
    possible_raises = machine.possible_raises
    try:
        goes_on = machine.execute(node.body, frame)
    except Raised as raised:
        # Something that we did not follow may have raised before, and been swallowed.
        is_in_doubt = caught and machine.possible_raises > possible_raises
        is_swallowed = classes.is_instance(machine, raised.exception, tuple(caught))
        if is_swallowed is False and not is_in_doubt:
            raise
    finally:
        machine.unwind(checkpoint)
        machine.open_withs -= bool(caught)
        machine.heap.escape(*managers)
        machine.possible_raises += 1
    if caught:
        machine.heap.widen(mark)
        machine.doubt_refusals(refusals)
    return bool(caught) or goes_on


def _names_an_exception(machine: Machine, manager: ast.expr, frame: Frame) -> bool:
    match manager:
        case ast.Call(_, [ast.Tuple([first, *_]) | first, *_]) if isinstance(
            first, ast.Name | ast.Attribute
        ):
            return classes.is_subclass(evaluate(machine, first, frame), BaseException) is True
    return False


def _entered(machine: Machine, node: ast.expr, manager: Value, frame: Frame) -> Value:
    if (method := special_method(machine, manager, "__enter__")) is not None:
        return call_at(machine, node, frame, method, Arguments())
    if operator_of(manager) == "manager" and machine.watches(frame):
        [function] = manager.operands
        return yielded(machine, function.node.returns, function.frame)
    return machine.unknown()


def _swallowed_by(machine: Machine, manager: Value, is_async: bool) -> Sequence[Value]:
    """Return the exceptions that a context manager may stop."""
    if operator_of(manager) == "suppress":
        return list(manager.operands)
    if operator_of(manager) == "manager":
        function = manager.operands[0]
    else:
        method = special_method(machine, manager, "__aexit__" if is_async else "__exit__")
        function = method.callee if type(method) is Partial else None
    is_read = type(function) is Closure and isinstance(function.node, FunctionNode)
    return [] if is_read and not may_swallow(function.node) else [Unknown()]
