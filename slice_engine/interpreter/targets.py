"""Assign to names, attributes and items."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from functools import partial

from slice_engine.interpreter.builtins.table import known
from slice_engine.interpreter.calls import call_at
from slice_engine.interpreter.folding import items_of, replace_content
from slice_engine.interpreter.machine import Frame, Machine
from slice_engine.interpreter.operators import special_method
from slice_engine.interpreter.values import (
    MISSING,
    Arguments,
    Builtin,
    Container,
    Instance,
    SourceNode,
    Undecided,
    Unknown,
    Value,
)


def assign(machine: Machine, target: ast.expr, value: Value, frame: Frame) -> None:
    match target:
        case ast.Name(name):
            set_name(machine, frame, name, value)
        case ast.Attribute(owner, name):
            _set_attribute(machine, target, frame, machine.evaluate(owner, frame), name, value)
        case ast.Subscript(owner, key):
            change_item(
                machine,
                target,
                frame,
                machine.evaluate(owner, frame),
                machine.evaluate(key, frame),
                value,
            )
        case ast.Tuple(parts) | ast.List(parts):
            for part, item in zip(parts, _unpacked(machine, parts, value), strict=True):
                assign(machine, part.value if isinstance(part, ast.Starred) else part, item, frame)


def set_name(machine: Machine, frame: Frame, name: str, value: Value) -> None:
    scope: Frame | None = frame
    if name in frame.outer_names:
        scope = frame.parent
        while scope and (name not in scope.entries or not scope.function):
            scope = scope.parent
    if scope is None or name in scope.volatile:
        machine.heap.escape(value)
        if scope is None:  # A global. Only this call may rely on the new value.
            machine.heap.write(frame, name, value)
    else:
        machine.heap.write(scope, name, value)


def change_item(
    machine: Machine, node: ast.expr, frame: Frame, owner: Value, key: Value, value: Value
) -> None:
    """Set an item or, if the value is MISSING, delete it."""
    name, given = ("__delitem__", (key,)) if value is MISSING else ("__setitem__", (key, value))
    method = special_method(machine, owner, name)
    if machine.is_symbolic and method is None:
        is_ours = type(owner) is Container
        method = (
            Builtin("update", partial(_change, owner, name))
            if is_ours
            else Unknown("Attribute", (owner, "__setitem__"))
        )
    if method is not None:
        call_at(machine, node, frame, method, Arguments(given))
    else:
        _change(owner, name, machine, Arguments(given))


def _change(owner: Value, name: str, machine: Machine, arguments: Arguments) -> None:
    given, key = arguments.positional, arguments.positional[0]
    try:
        if type(owner) is not Container or type(key) is slice:
            raise Undecided
        content = owner.content.copy()
        getattr(content, name)(*given)
        replace_content(machine, owner, content)
    except LookupError as error:
        machine.fail(error)
    except (Undecided, TypeError, AttributeError):
        machine.escaping(owner, *given)


def _set_attribute(
    machine: Machine, node: ast.expr, frame: Frame, owner: Value, name: str, value: Value
) -> None:
    if (machine.is_symbolic or machine.watches(frame)) and type(owner) in (Instance, Unknown):
        setter = known("builtins.setattr")
        machine.call_at(
            SourceNode(frame.part, node), frame, setter, Arguments((owner, name, value))
        )
    else:
        machine.set_attribute(owner, name, value)


def _unpacked(machine: Machine, targets: Sequence[ast.expr], value: Value) -> list[Value]:
    try:
        items = items_of(machine, value)
    except Undecided:
        machine.heap.escape_items(value)
        return [machine.unknown("Subscript", value, index) for index in range(len(targets))]
    stars = [index for index, target in enumerate(targets) if isinstance(target, ast.Starred)]
    if stars and len(items) >= len(targets) - 1:
        start, end = stars[0], stars[0] + len(items) - len(targets) + 1
        return [*items[:start], machine.heap.container(list, items[start:end]), *items[end:]]
    if len(items) == len(targets) and not stars:
        return items
    machine.heap.escape_items(value)
    return [machine.fail(ValueError()) for _ in targets]
