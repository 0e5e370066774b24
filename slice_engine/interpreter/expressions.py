"""Evaluate expressions."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

from slice_engine.interpreter import calls, classes, modules
from slice_engine.interpreter.annotations import unless_none
from slice_engine.interpreter.branches import boolean, conditional
from slice_engine.interpreter.builtins import arrays
from slice_engine.interpreter.builtins.table import known
from slice_engine.interpreter.calls import call_at
from slice_engine.interpreter.displays import comprehension, dictionary, sequence, spread
from slice_engine.interpreter.folding import LONGEST_TEXT, check_format, fold
from slice_engine.interpreter.machine import Frame, Machine
from slice_engine.interpreter.operators import compare, decide, operate, special_method
from slice_engine.interpreter.syntax import names_changed_by
from slice_engine.interpreter.targets import assign
from slice_engine.interpreter.values import (
    SHARED,
    Abstract,
    Arguments,
    Array,
    Builtin,
    Class,
    Closure,
    Container,
    Instance,
    Raised,
    SourceNode,
    Super,
    Undecided,
    Unknown,
    Value,
    operator_of,
)
from slice_engine.syntax.binding import parameters_in

_CONVERSIONS: dict[int, Callable[[Any], Any]] = {
    -1: lambda value: value,
    115: str,
    114: repr,
    97: ascii,
}
_METHODS = {ast.Add: "__add__", ast.Sub: "__sub__", ast.Mult: "__mul__", ast.Div: "__truediv__"}


def evaluate(machine: Machine, node: ast.expr, frame: Frame) -> Value:
    return _EVALUATORS.get(type(node), _unread)(machine, node, frame)


def _name(machine: Machine, node: ast.Name, frame: Frame) -> Value:
    name, position = node.id, None
    scope: Frame | None = frame
    is_loading = True  # Whether no function lies between the name and its module's own statements.
    while scope:
        if name in scope.entries and (is_loading or not scope.is_class):
            if name in scope.volatile:
                return Unknown()
            if (
                scope.born == SHARED
                and scope.function
                and name in names_changed_by(scope.function.node)
            ):
                return Unknown()
            if is_loading or scope.parent or not scope.position:
                return scope.entries[name]
        if scope.is_class and is_loading and scope.owner and scope.position:
            earlier = scope.owner.lazy.get(name)
            if earlier and earlier[0].lineno < scope.position.lineno:
                return classes.own_member(machine, scope.owner, name)
        is_loading = is_loading and not scope.function
        position = scope.position if is_loading else None
        scope = scope.parent
    value = modules.global_name(machine, frame, name, position)
    machine.note_spelling(node, value)
    return value


def _attribute(machine: Machine, node: ast.Attribute, frame: Frame) -> Value:
    owner = evaluate(machine, node.value, frame)
    if type(unless_none(owner)) in (Instance, Super) and machine.watches(frame):
        getter = known("builtins.getattr")
        return machine.call_at(
            SourceNode(frame.part, node), frame, getter, Arguments((owner, node.attr))
        )
    value = machine.attribute(owner, node.attr)
    machine.note_spelling(node, value)
    return value


def _call(machine: Machine, node: ast.Call, frame: Frame) -> Value:
    if (
        isinstance(node.func, ast.Name)
        and node.func.id in ("super", "locals", "vars")
        and not node.args
    ):
        return _of_frame(machine, node.func.id, frame)
    callee = evaluate(machine, node.func, frame)
    positional, is_open = spread(machine, node.args, frame)
    keywords = {}
    for keyword in node.keywords:
        value = evaluate(machine, keyword.value, frame)
        if keyword.arg:
            keywords[keyword.arg] = value
        elif type(value) is Container and value.type is dict and value.is_known:
            keywords |= value.content
        else:
            machine.heap.escape_items(value)
            is_open = True
    return call_at(machine, node, frame, callee, Arguments(tuple(positional), keywords, is_open))


def _of_frame(machine: Machine, name: str, frame: Frame) -> Value:
    while not frame.function and frame.parent:  # A comprehension has a frame of its own.
        frame = frame.parent
    if name != "super":
        is_whole = frame.function is not None and frame.is_certain and not frame.volatile
        return (
            machine.heap.container(dict, dict(frame.entries))
            if is_whole
            else machine.escaping(*frame.entries.values())
        )
    first = frame.function and parameters_in(frame.function.node).positional[:1]
    if not (first and frame.owner):
        return Unknown()
    receiver = frame.entries.get(first[0], Unknown())
    is_subclass = operator_of(receiver) == "subclass"
    return Super(
        frame.owner,
        receiver.operands[0]
        if is_subclass and not classes.may_be_overridden(machine, frame.owner, None)
        else receiver,
    )


def _unary(machine: Machine, node: ast.UnaryOp, frame: Frame) -> Value:
    value = evaluate(machine, node.operand, frame)
    if isinstance(node.op, ast.Not):
        holds = decide(machine, value)
        return Unknown("Not", (value,), bool) if holds is None else not holds
    return operate(machine, type(node.op), value)


def _binary(machine: Machine, node: ast.BinOp, frame: Frame) -> Value:
    return operate(
        machine,
        type(node.op),
        evaluate(machine, node.left, frame),
        evaluate(machine, node.right, frame),
    )


def _compare(machine: Machine, node: ast.Compare, frame: Frame) -> Value:
    left, undecided = evaluate(machine, node.left, frame), []
    for kind, right_node in zip(node.ops, node.comparators, strict=True):
        right = evaluate(machine, right_node, frame)
        result = compare(machine, type(kind).__name__, left, right)
        if len(node.ops) == 1:
            return result
        if (holds := decide(machine, result)) is False:
            return False
        undecided += [result] if holds is None else []
        left = right
    return Unknown("And", tuple(undecided)) if undecided else True


def _subscript(machine: Machine, node: ast.Subscript, frame: Frame) -> Value:
    owner, key = evaluate(machine, node.value, frame), evaluate(machine, node.slice, frame)
    if type(key) is str:
        machine.note_choice(key, owner)
    if (method := special_method(machine, owner, "__getitem__")) is not None:
        return call_at(machine, node, frame, method, Arguments((key,)))
    if isinstance(owner, type | Class) and not classes.is_enum(owner):
        return owner if isinstance(owner, type) or classes.has_plain_metaclass(owner) else Unknown()
    try:
        if type(owner) is Array:
            return arrays.subscript(machine, owner, key)
        return fold(machine, operator.getitem, Arguments((owner, key)))
    except Undecided:
        if (
            machine.is_symbolic
            and type(owner) is Container
            and owner.type is dict
            and owner.is_known
        ):
            error = Raised(machine.exception(KeyError()), SourceNode(frame.part, node))
            machine.refuse_unless(Unknown("In", (key, tuple(owner.content))), error)
        machine.heap.escape_items(owner)
        return machine.unknown("Subscript", owner, key)


def _slice(machine: Machine, node: ast.Slice, frame: Frame) -> Value:
    parts = [
        part and evaluate(machine, part, frame) for part in (node.lower, node.upper, node.step)
    ]
    is_known = not any(isinstance(part, Abstract) for part in parts)
    return slice(*parts) if is_known else Unknown("Slice", tuple(parts), slice)


def _text(machine: Machine, node: ast.JoinedStr, frame: Frame) -> Value:
    pieces = [evaluate(machine, piece, frame) for piece in node.values]
    if all(type(piece) is str for piece in pieces) and sum(map(len, pieces)) <= LONGEST_TEXT:
        return "".join(pieces)
    return Unknown("JoinedStr", tuple(pieces), str)


def _field(machine: Machine, node: ast.FormattedValue, frame: Frame) -> Value:
    value = evaluate(machine, node.value, frame)
    spec = evaluate(machine, node.format_spec, frame) if node.format_spec else ""
    try:
        check_format(f":{spec}")
        convert = _CONVERSIONS[node.conversion]
        if type(value) is Container and not spec:
            return repr(value)
        return fold(machine, lambda value: format(convert(value), spec), Arguments((value,)))
    except Undecided:
        return machine.unknown("format", value, type=str)


def _named(machine: Machine, node: ast.NamedExpr, frame: Frame) -> Value:
    value, scope = evaluate(machine, node.value, frame), frame
    while not (scope.function or scope.position or scope.is_class) and scope.parent:
        scope = scope.parent
    assign(machine, node.target, value, scope)
    return value


def function_from(
    machine: Machine, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, frame: Frame
) -> Closure:
    function = machine.heap.made(Closure(0, node, frame))
    is_watched = machine.watches(frame)
    if is_watched or not frame.position:  # A module's own defaults wait until a call needs them.
        for default in (*node.args.defaults, *filter(None, node.args.kw_defaults)):
            function.defaults[default] = value = evaluate(machine, default, frame)
            machine.heap.escape(value)
    if is_watched:
        machine.define(function)
    return function


def _await(machine: Machine, node: ast.Await, frame: Frame) -> Value:
    value = evaluate(machine, node.value, frame)
    waiting = Builtin("await", lambda machine, given: calls.awaited(machine, given.positional[0]))
    return call_at(machine, node.value, frame, waiting, Arguments((value,)))


def _handed_over(
    machine: Machine, node: ast.Yield | ast.YieldFrom | ast.Starred, frame: Frame
) -> Value:
    return machine.escaping(node.value and evaluate(machine, node.value, frame))


def _unread(machine: Machine, node: ast.expr, frame: Frame) -> Value:
    """For syntax that is newer than this module."""
    return machine.unknown()


_EVALUATORS: dict[type, Callable[[Machine, Any, Frame], Value]] = {
    ast.Constant: lambda _, node, __: node.value,
    ast.Name: _name,
    ast.Attribute: _attribute,
    ast.Call: _call,
    ast.Dict: dictionary,
    ast.BoolOp: boolean,
    ast.IfExp: conditional,
    ast.UnaryOp: _unary,
    ast.BinOp: _binary,
    ast.Compare: _compare,
    ast.Subscript: _subscript,
    ast.Slice: _slice,
    ast.JoinedStr: _text,
    ast.FormattedValue: _field,
    ast.NamedExpr: _named,
    ast.Lambda: function_from,
    ast.Await: _await,
    **dict.fromkeys([ast.Tuple, ast.List, ast.Set], sequence),
    **dict.fromkeys([ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp], comprehension),
    **dict.fromkeys([ast.Yield, ast.YieldFrom, ast.Starred], _handed_over),
}
