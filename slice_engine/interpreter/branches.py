"""Run both arms of a test that is not decided, and evaluate `and`, `or` and `if else`."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial

from slice_engine.interpreter.facts import assume
from slice_engine.interpreter.machine import Frame, Machine
from slice_engine.interpreter.operators import decide
from slice_engine.interpreter.values import Instance, SourceNode, Unknown, Value, operator_of


def evaluate_test(machine: Machine, node: ast.expr, frame: Frame) -> Value:
    """Evaluate an expression of which only the truth is used, so that nothing in it escapes."""
    if isinstance(node, ast.BoolOp):
        return boolean(machine, node, frame, is_value=False)
    return machine.evaluate(node, frame)


def branch(
    machine: Machine,
    frame: Frame,
    node: ast.expr,
    test: Value,
    taken: Callable[[], bool],
    other: Callable[[], bool],
    is_arm: bool = True,
) -> bool:
    """Run both arms of a test that is not decided, each knowing how it came out."""
    is_watched = machine.watches(frame)

    def arm(holds: bool, run: Callable[[], bool]) -> bool:
        assume(machine.heap, test, holds)
        if is_watched and holds:
            _narrow(machine, node, frame)
        steps, goes_on = machine.steps_left, run()
        # With no `else`, a choice that is not listed is passed over, and not handled.
        is_passed_over = steps == machine.steps_left and operator_of(test) in (
            "Eq",
            "In",
        )
        if is_arm and machine.is_symbolic and (holds or not is_passed_over):
            ended[holds] = None
        return goes_on

    if is_watched:
        machine.note_undecided(node)
    ended: dict[bool, None] = {}
    goes_on = machine.either(frame, lambda: arm(True, taken), lambda: arm(False, other), test)
    for holds in ended if True in ended else ():
        machine.note_arm(SourceNode(frame.part, node), test if holds else Unknown("Not", (test,)))
    return goes_on


def _narrow(machine: Machine, test: ast.expr, frame: Frame) -> None:
    """After `isinstance(shape, Circle)`, forget the class that an annotation gave."""
    for node in ast.walk(test):
        match node:
            case ast.Call(ast.Name("isinstance"), [ast.Name(name), _]):
                value = frame.entries.get(name)
                if type(value) is Instance or operator_of(value) == "optional":
                    machine.heap.write(frame, name, machine.escaping(value))


def boolean(
    machine: Machine, node: ast.BoolOp, frame: Frame, start: int = 0, is_value: bool = True
) -> Value:
    is_and = isinstance(node.op, ast.And)
    for index in range(start, len(node.values) - 1):
        value = machine.evaluate(node.values[index], frame)
        holds = decide(machine, value)
        if holds is None:
            others = partial(boolean, machine, node, frame, index + 1, is_value)
            rest = _doubtful(machine, frame, node.values[index], value, is_and, others)
            machine.heap.escape(*[value, rest] * is_value)
            if is_value and not is_and and operator_of(value) == "symbol":
                machine.note_arm(SourceNode(frame.part, node), Unknown("default", (value,)))
            return Unknown("And" if is_and else "Or", (value, rest))
        if holds != is_and:
            return value
    return machine.evaluate(node.values[-1], frame)


def _doubtful(
    machine: Machine,
    frame: Frame,
    node: ast.expr,
    test: Value,
    holds: bool,
    compute: Callable[[], Value],
) -> Value:
    """Work out a value that is needed only if a test comes out one way."""
    results: list[Value] = []

    def run() -> bool:
        results.append(compute())
        return True

    checkpoint = machine.checkpoint()
    arms = (run, lambda: True) if holds else (lambda: True, run)
    branch(machine, running_frame(machine, frame), node, test, *arms, is_arm=False)
    machine.unwind(checkpoint)
    return results[0] if results else Unknown()


def conditional(machine: Machine, node: ast.IfExp, frame: Frame) -> Value:
    test = machine.evaluate(node.test, frame)
    if (holds := decide(machine, test)) is not None:
        return machine.evaluate(node.body if holds else node.orelse, frame)
    results: list[Value] = []

    def run(arm: ast.expr) -> bool:
        machine.step()
        results.append(machine.evaluate(arm, frame))
        return True

    checkpoint = machine.checkpoint()
    branch(
        machine,
        running_frame(machine, frame),
        node.test,
        test,
        lambda: run(node.body),
        lambda: run(node.orelse),
    )
    machine.unwind(checkpoint)
    return machine.heap.join(results[0], results[-1], test)


def running_frame(machine: Machine, frame: Frame) -> Frame:
    return machine.stack[-1] if machine.stack else frame
