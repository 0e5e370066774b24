"""Evaluate expressions."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from slice_engine.interpreter import calls, classes, modules
from slice_engine.interpreter.annotations import unless_none
from slice_engine.interpreter.builtins import arrays
from slice_engine.interpreter.builtins.table import known
from slice_engine.interpreter.facts import assume
from slice_engine.interpreter.folding import (
    LONGEST_TEXT,
    check_format,
    fold,
    items_of,
    replace_content,
)
from slice_engine.interpreter.machine import Frame, Machine
from slice_engine.interpreter.operators import compare, decide, operate, special_method
from slice_engine.interpreter.parameters import parameters_in
from slice_engine.interpreter.syntax import names_changed_by
from slice_engine.interpreter.values import (
    MISSING,
    SHARED,
    Abstract,
    Arguments,
    Array,
    Builtin,
    Class,
    Container,
    Function,
    Instance,
    Place,
    Raised,
    Super,
    Undecided,
    Unknown,
    Value,
    is_too_large,
    operator_of,
)

_CONVERSIONS: dict[int, Callable[[Any], Any]] = {
    -1: lambda value: value,
    115: str,
    114: repr,
    97: ascii,
}
_METHODS = {ast.Add: "__add__", ast.Sub: "__sub__", ast.Mult: "__mul__", ast.Div: "__truediv__"}
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def evaluate(machine: Machine, node: ast.expr, frame: Frame) -> Value:
    return _EVALUATORS.get(type(node), _unread)(machine, node, frame)


def evaluate_test(machine: Machine, node: ast.expr, frame: Frame) -> Value:
    """Evaluate an expression of which only the truth is used, so that nothing in it escapes."""
    if isinstance(node, ast.BoolOp):
        return _boolean(machine, node, frame, is_value=False)
    return evaluate(machine, node, frame)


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
        machine.suspect(node)
    ended: dict[bool, None] = {}
    goes_on = machine.either(frame, lambda: arm(True, taken), lambda: arm(False, other), test)
    for holds in ended if True in ended else ():
        machine.note_arm(Place(frame.part, node), test if holds else Unknown("Not", (test,)))
    return goes_on


def _narrow(machine: Machine, test: ast.expr, frame: Frame) -> None:
    """After `isinstance(shape, Circle)`, the class that an annotation gave is no longer the one."""
    for node in ast.walk(test):
        match node:
            case ast.Call(ast.Name("isinstance"), [ast.Name(name), _]):
                value = frame.entries.get(name)
                if type(value) is Instance or operator_of(value) == "optional":
                    machine.heap.write(frame, name, machine.escaping(value))


def call_at(
    machine: Machine, node: ast.expr | ast.stmt, frame: Frame, callee: Value, arguments: Arguments
) -> Value:
    place = Place(frame.part, node)
    result = machine.call_at(place, frame, callee, arguments)
    if type(result) is Instance and result.born != SHARED:
        is_made_here = type(callee) is Class and machine.watches(frame)
        if is_made_here or result.made_at is None:
            result.made_at = place
    return result


def assign(machine: Machine, target: ast.expr, value: Value, frame: Frame) -> None:
    match target:
        case ast.Name(name):
            set_name(machine, frame, name, value)
        case ast.Attribute(owner, name):
            _set_attribute(machine, target, frame, evaluate(machine, owner, frame), name, value)
        case ast.Subscript(owner, key):
            change_item(
                machine,
                target,
                frame,
                evaluate(machine, owner, frame),
                evaluate(machine, key, frame),
                value,
            )
        case ast.Tuple(parts) | ast.List(parts):
            for part, item in zip(parts, _unpacked(machine, parts, value), strict=True):
                assign(machine, part.value if isinstance(part, ast.Starred) else part, item, frame)


def _set_attribute(
    machine: Machine, node: ast.expr, frame: Frame, owner: Value, name: str, value: Value
) -> None:
    if (machine.is_symbolic or machine.watches(frame)) and type(owner) in (Instance, Unknown):
        setter = known("builtins.setattr")
        machine.call_at(Place(frame.part, node), frame, setter, Arguments((owner, name, value)))
    else:
        machine.set_attribute(owner, name, value)


def set_name(machine: Machine, frame: Frame, name: str, value: Value) -> None:
    scope: Frame | None = frame
    if name in frame.outer_names:
        scope = frame.parent
        while scope and (name not in scope.entries or not scope.function):
            scope = scope.parent
    if scope is None or name in scope.volatile:
        machine.heap.escape(value)
        if scope is None:  # It is a global, which this call alone may rely on.
            machine.heap.write(frame, name, value)
    else:
        machine.heap.write(scope, name, value)


def change_item(
    machine: Machine, node: ast.expr, frame: Frame, owner: Value, key: Value, value: Value
) -> None:
    """Set an item or, if the value is MISSING, delete it."""
    name, given = ("__delitem__", (key,)) if value is MISSING else ("__setitem__", (key, value))
    method = special_method(machine, owner, name)
    if machine.is_symbolic and method is None and type(owner) is not Container:
        method = Unknown("Attribute", (owner, "__setitem__"))
    if method is not None:
        call_at(machine, node, frame, method, Arguments(given))
        return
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
            Place(frame.part, node), frame, getter, Arguments((owner, node.attr))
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
    positional, is_open = _spread(machine, node.args, frame)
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


def _spread(machine: Machine, nodes: Sequence[ast.expr], frame: Frame) -> tuple[list[Value], bool]:
    """Return the values up to the first `*` that is not known, and whether there is one."""
    values, is_open = [], False
    for node in nodes:
        value = evaluate(machine, node.value if isinstance(node, ast.Starred) else node, frame)
        try:
            items = items_of(machine, value) if isinstance(node, ast.Starred) else [value]
        except Undecided:
            items, is_open = [value], True
            machine.doubts += 1
        if is_open:
            machine.heap.escape(*items)
        else:
            values += items
    return values, is_open


def _sequence(machine: Machine, node: ast.Tuple | ast.List | ast.Set, frame: Frame) -> Value:
    items, is_open = _spread(machine, node.elts, frame)
    kind = tuple if isinstance(node, ast.Tuple) else list if isinstance(node, ast.List) else set
    return _collected(machine, kind, items, is_open)


def _collected(machine: Machine, kind: type, items: list[Value], is_open: bool) -> Value:
    try:
        if not (is_open or (kind is tuple and is_too_large(items))):
            content = items if kind in (list, Iterator) else kind(items)
            return content if kind is tuple else machine.heap.container(kind, content)
    except (Undecided, TypeError):
        machine.doubts += 1
    machine.heap.escape(*items)
    return Unknown(type=tuple) if kind is tuple else machine.heap.container(kind, None)


def _dict(machine: Machine, node: ast.Dict, frame: Frame) -> Value:
    pairs, is_open = [], False
    for key, value_node in zip(node.keys, node.values, strict=True):
        if key:
            pairs.append((evaluate(machine, key, frame), evaluate(machine, value_node, frame)))
            continue
        value = evaluate(machine, value_node, frame)
        if type(value) is Container and value.type is dict and value.is_known:
            pairs += value.content.items()
        else:
            machine.escaping(value)
            is_open = True
    return _collected(machine, dict, pairs, is_open)


def _comprehension(machine: Machine, node: _Comprehension, frame: Frame) -> Value:
    inner = machine.heap.made(Frame(frame.part, frame, frame.prefix))
    items: list[Value] = []
    premises: list[Value] = []
    is_open = False

    def doubtfully(run: Callable[[], None], suspect: ast.AST, test: Value) -> None:
        nonlocal is_open
        is_open = True
        premises.append(test)

        def taken() -> bool:
            assume(machine.heap, test, True)
            run()
            return True

        if machine.watches(frame):
            machine.suspect(suspect)
        start = machine.heap.mark
        machine.either(_running(machine, frame), taken, lambda: True, test)
        machine.heap.blur(start)

    def loop(clauses: Sequence[ast.comprehension], tests: Sequence[ast.expr] = ()) -> None:
        machine.step()
        if tests:
            test = evaluate(machine, tests[0], inner)
            if (holds := decide(machine, test)) is None:
                doubtfully(lambda: loop(clauses, tests[1:]), tests[0], test)
            elif holds:
                loop(clauses, tests[1:])
        elif clauses:
            clause, source = clauses[0], evaluate(machine, clauses[0].iter, inner)
            try:
                values = items_of(machine, source)
            except Undecided:
                assign(machine, clause.target, item_of(machine, source), inner)
                doubtfully(
                    lambda: loop(clauses[1:], clause.ifs), clause.target, Unknown("turn", (source,))
                )
                return
            for value in values:
                assign(machine, clause.target, value, inner)
                loop(clauses[1:], clause.ifs)
        elif isinstance(node, ast.DictComp):
            items.append((evaluate(machine, node.key, inner), evaluate(machine, node.value, inner)))
        else:
            items.append(evaluate(machine, node.elt, inner))

    checkpoint, is_lazy = machine.checkpoint(), isinstance(node, ast.GeneratorExp)
    refusals = len(machine.refusals)
    if is_lazy and machine.watches(frame):
        for clause in node.generators:  # Whoever reads it may stop before the item that fails.
            machine.suspect(clause.target)
    try:
        loop(node.generators)
    except Raised:
        if not is_lazy:
            raise
        is_open = True
        machine.doubts += 1
    finally:
        machine.unwind(checkpoint)
    if is_lazy:
        machine.doubt_refusals(refusals)
    if is_open and machine.is_symbolic:
        return Unknown("each", (tuple(premises), *items))
    kinds: dict[type, type] = {ast.ListComp: list, ast.SetComp: set, ast.DictComp: dict}
    return _collected(machine, kinds.get(type(node), Iterator), items, is_open)


def item_of(machine: Machine, source: Value) -> Value:
    """Return any one item of something that we cannot list."""
    machine.heap.escape_items(source)
    if type(source) is Container and source.type is Iterator:
        machine.heap.escape(source)
    if operator_of(source) == "range" and not machine.is_symbolic:
        start = source.operands[0] if len(source.operands) > 1 else 0
        if type(start) is int:  # Of a range with an unknown end, the first item is still known.
            return machine.unknown("one of", "", start)
    return machine.unknown("item", source)


def _boolean(
    machine: Machine, node: ast.BoolOp, frame: Frame, start: int = 0, is_value: bool = True
) -> Value:
    is_and = isinstance(node.op, ast.And)
    for index in range(start, len(node.values) - 1):
        value = evaluate(machine, node.values[index], frame)
        holds = decide(machine, value)
        if holds is None:
            others = partial(_boolean, machine, node, frame, index + 1, is_value)
            rest = _doubtful(machine, frame, node.values[index], value, is_and, others)
            machine.heap.escape(*[value, rest] * is_value)
            if is_value and not is_and and operator_of(value) == "symbol":
                machine.note_arm(Place(frame.part, node), Unknown("default", (value,)))
            return Unknown("And" if is_and else "Or", (value, rest))
        if holds != is_and:
            return value
    return evaluate(machine, node.values[-1], frame)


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
    branch(machine, _running(machine, frame), node, test, *arms, is_arm=False)
    machine.unwind(checkpoint)
    return results[0] if results else Unknown()


def _running(machine: Machine, frame: Frame) -> Frame:
    return machine.stack[-1] if machine.stack else frame


def _conditional(machine: Machine, node: ast.IfExp, frame: Frame) -> Value:
    test = evaluate(machine, node.test, frame)
    if (holds := decide(machine, test)) is not None:
        return evaluate(machine, node.body if holds else node.orelse, frame)
    results: list[Value] = []

    def run(arm: ast.expr) -> bool:
        machine.step()
        results.append(evaluate(machine, arm, frame))
        return True

    checkpoint = machine.checkpoint()
    branch(
        machine,
        _running(machine, frame),
        node.test,
        test,
        lambda: run(node.body),
        lambda: run(node.orelse),
    )
    machine.unwind(checkpoint)
    return machine.heap.join(results[0], results[-1], test)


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
        machine.compared.add(key)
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
            error = Raised(machine.exception(KeyError()), Place(frame.part, node))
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
) -> Function:
    function = machine.heap.made(Function(0, node, frame))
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
    ast.Dict: _dict,
    ast.BoolOp: _boolean,
    ast.IfExp: _conditional,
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
    **dict.fromkeys([ast.Tuple, ast.List, ast.Set], _sequence),
    **dict.fromkeys([ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp], _comprehension),
    **dict.fromkeys([ast.Yield, ast.YieldFrom, ast.Starred], _handed_over),
}
