"""Execute statements. Each function returns whether some path goes on to the next one."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Sequence
from typing import Any

from slice_engine.interpreter import classes, definitions, modules
from slice_engine.interpreter.annotations import annotated, unless_none
from slice_engine.interpreter.branches import branch, evaluate_test
from slice_engine.interpreter.expressions import evaluate
from slice_engine.interpreter.facts import TESTS
from slice_engine.interpreter.handlers import execute_try, execute_with
from slice_engine.interpreter.loops import execute_for, execute_while
from slice_engine.interpreter.machine import Abandoned, Exit, Frame, Machine
from slice_engine.interpreter.operators import compare, decide, operate
from slice_engine.interpreter.syntax import cache_lookups_in, names_bound_by
from slice_engine.interpreter.targets import assign, change_item, set_name
from slice_engine.interpreter.values import (
    MISSING,
    Array,
    Class,
    Container,
    Instance,
    Raised,
    SourceNode,
    Unknown,
    Value,
    operator_of,
)
from slice_engine.syntax.nodes import walk

_COST_AFTER_AN_EXIT = 8
"""Once a path has returned, the function cannot be shown to raise, so less patience is due."""
_IN_PLACE = {ast.Add: "extend", ast.BitOr: "update"}


def execute(machine: Machine, statements: Sequence[ast.stmt], frame: Frame) -> bool:
    for statement in statements:
        machine.step()
        if (
            (frame.undecided_depth or frame.exits)
            and frame.function
            and not machine.runs_to_end(frame)
        ):
            has_returned = frame.exits and frame.exits[0].kind is ast.Return
            frame.undecided_steps_left -= _COST_AFTER_AN_EXIT if has_returned else 1
            if frame.undecided_steps_left < 0:
                raise Abandoned
        if not _EXECUTORS.get(type(statement), _unread)(machine, statement, frame):
            return False
    return True


def _expression(machine: Machine, node: ast.Expr, frame: Frame) -> bool:
    evaluate(machine, node.value, frame)
    return True


def _assign(machine: Machine, node: ast.Assign, frame: Frame) -> bool:
    value = evaluate(machine, node.value, frame)
    for target in node.targets:
        assign(machine, target, value, frame)
    return True


def _annotate(machine: Machine, node: ast.AnnAssign, frame: Frame) -> bool:
    if node.value:
        value = evaluate(machine, node.value, frame)
        if type(value) is Unknown and machine.watches(frame):
            declared = annotated(machine, node.annotation, frame)
            value = declared if type(unless_none(declared)) is Instance else value
        assign(machine, node.target, value, frame)
    return True


def _augment(machine: Machine, node: ast.AugAssign, frame: Frame) -> bool:
    left, right = evaluate(machine, node.target, frame), evaluate(machine, node.value, frame)
    method = _IN_PLACE.get(type(node.op), "")
    if type(left) is Container and hasattr(left.type, method):
        machine.call_with(machine.attribute(left, method), right)
        return True
    if type(left) in (Container, Array, Instance):
        result = machine.escaping(left, right)
    else:
        result = operate(machine, type(node.op), left, right)
    assign(machine, node.target, result, frame)
    return True


def _delete(machine: Machine, node: ast.Delete, frame: Frame) -> bool:
    for target in node.targets:
        if isinstance(target, ast.Subscript):
            owner, key = (evaluate(machine, part, frame) for part in (target.value, target.slice))
            change_item(machine, target, frame, owner, key, MISSING)
        elif isinstance(target, ast.Attribute):
            machine.escaping(evaluate(machine, target.value, frame))
        elif not frame.position:  # Other statements of a module may have used it by then.
            assign(machine, target, Unknown(), frame)
    return True


def _if(machine: Machine, node: ast.If, frame: Frame) -> bool:
    test = evaluate_test(machine, node.test, frame)
    if operator_of(test) == "In" and _is_cache_lookup(machine, node, frame):
        return True  # A hit gives what an earlier call got from the statements below.
    return _choose(
        machine,
        frame,
        node.test,
        test,
        lambda: execute(machine, node.body, frame),
        lambda: execute(machine, node.orelse, frame),
    )


def _is_cache_lookup(machine: Machine, node: ast.If, frame: Frame) -> bool:
    """Whether this is a library's `if key in cache: return cache[key]`, filled in one place."""
    if not (frame.function and isinstance(node.body[0], ast.Return)):
        return False
    file, test = frame.part.file, node.test
    if not machine.workspace.is_library(file) or node not in cache_lookups_in(frame.function.node):
        return False
    assert isinstance(test, ast.Compare)
    table = re.escape(ast.unparse(test.comparators[0]))
    return len(re.findall(rf"\b{table}(?:\[.*\] *=(?!=)|\.(?:update|setdefault))", file.text)) == 1


def _choose(
    machine: Machine,
    frame: Frame,
    node: ast.expr,
    test: Value,
    taken: Callable[[], bool],
    other: Callable[[], bool],
    is_arm: bool = True,
) -> bool:
    if (holds := decide(machine, test)) is not None:
        return taken() if holds else other()
    checkpoint, ends = machine.checkpoint(), 0

    def counted(run: Callable[[], bool]) -> bool:
        nonlocal ends
        ends += 1
        goes_on = run()
        ends -= goes_on
        return goes_on

    goes_on = branch(
        machine, frame, node, test, lambda: counted(taken), lambda: counted(other), is_arm
    )
    if not ends:  # Otherwise, what follows still depends on the test.
        machine.unwind(checkpoint)
    return goes_on


def _assert(machine: Machine, node: ast.Assert, frame: Frame) -> bool:
    def fail() -> bool:
        given = (
            (evaluate(machine, node.msg, frame),) if node.msg and not machine.is_symbolic else ()
        )
        error = machine.call_with(AssertionError, *given)
        raise machine.refuse(Raised(error, SourceNode(frame.part, node), frame))

    test = evaluate_test(machine, node.test, frame)
    return _choose(machine, frame, node.test, test, lambda: True, fail, is_arm=False)


def _raise(machine: Machine, node: ast.Raise, frame: Frame) -> bool:
    if not node.exc:
        unknown = Raised(Unknown(), None)
        raise machine.refuse(machine.handling[-1] if machine.handling else unknown)
    is_called = isinstance(node.exc, ast.Call) and machine.is_symbolic
    if not is_called and (machine.open_tries or frame.is_certain or machine.watches(frame)):
        exception = evaluate(machine, node.exc, frame)
    else:  # Nothing will catch or report it, so its message is not worth making.
        exception = evaluate(machine, getattr(node.exc, "func", node.exc), frame)
    if isinstance(exception, type | Class):
        exception = machine.heap.made(Instance(0, exception))
    again = next((raised for raised in machine.handling if raised.exception is exception), None)
    raise machine.refuse(again or Raised(exception, SourceNode(frame.part, node), frame))


def _leave(machine: Machine, node: ast.Return | ast.Break | ast.Continue, frame: Frame) -> bool:
    result = getattr(node, "value", None)
    value = result and evaluate(machine, result, frame)
    if (
        result
        and machine.is_symbolic
        and isinstance(result, ast.Compare | ast.BoolOp | ast.UnaryOp)
    ):
        is_test = operator_of(value) in (*TESTS, "And", "Not")
        for answer in (value, Unknown("Not", (value,))) if is_test else ():
            machine.note_arm(SourceNode(frame.part, result), answer)
    frame.exits.append(Exit(type(node), machine.heap.mark, machine.path, value))
    return False


def _match(machine: Machine, node: ast.Match, frame: Frame) -> bool:
    subject = evaluate(machine, node.subject, frame)

    def cases(remaining: Sequence[ast.match_case]) -> bool:
        if not remaining:
            return True
        case = remaining[0]
        test = _matches(machine, case.pattern, subject, frame)
        if case.guard and decide(machine, test) is not False:
            test = Unknown("And", (test, evaluate_test(machine, case.guard, frame)))
        return _choose(
            machine,
            frame,
            node.subject,
            test,
            lambda: execute(machine, case.body, frame),
            lambda: cases(remaining[1:]),
        )

    return cases(node.cases)


def _matches(machine: Machine, pattern: ast.pattern, subject: Value, frame: Frame) -> Value:
    match pattern:
        case ast.MatchValue(value):
            return compare(machine, "Eq", subject, evaluate(machine, value, frame))
        case ast.MatchSingleton(constant):
            return compare(machine, "Is", subject, constant)
        case ast.MatchOr(options):
            return Unknown(
                "Or", tuple(_matches(machine, option, subject, frame) for option in options)
            )
        case ast.MatchClass(cls, [], [], []):
            return classes.is_instance(machine, subject, evaluate(machine, cls, frame))
        case ast.MatchAs(inner, name):
            if name:
                set_name(machine, frame, name, subject)
            return _matches(machine, inner, subject, frame) if inner else True
    for name in names_bound_by(pattern):
        set_name(machine, frame, name, machine.escaping(subject))
    return machine.unknown()


def _import(machine: Machine, node: ast.Import | ast.ImportFrom, frame: Frame) -> bool:
    file = frame.part.file
    value: Value
    for alias in node.names:
        if machine.is_symbolic and (closed := modules.opaque_import(machine, file, node, alias)):
            top, value = closed
            set_name(machine, frame, top, value)
            continue
        if isinstance(node, ast.Import):
            module = modules.imported(machine, file, alias.name)
            top = alias.name.partition(".")[0]
            value = module if alias.asname else modules.imported(machine, file, top)
        else:
            module = modules.imported(machine, file, "." * node.level + (node.module or ""))
            top = alias.name
            if top == "*":
                continue
            is_own_package = module.found.file == file.path
            value = modules.submodule(machine, module, top) if is_own_package else MISSING
            value = machine.exported(module, top) if value is MISSING else value
        machine.possible_raises += module.found.file is None or type(value) is Unknown
        set_name(machine, frame, alias.asname or top, value)
    return True


def _declare(machine: Machine, node: ast.Global | ast.Nonlocal, frame: Frame) -> bool:
    frame.outer_names |= {*node.names}
    return True


def _unread(machine: Machine, node: ast.stmt, frame: Frame) -> bool:
    """For `except*`, and for syntax that is newer than this module."""
    if any(isinstance(part, ast.Return) for part in walk(node)):
        frame.exits.append(Exit(ast.Return, machine.heap.mark, machine.path, Unknown()))
    machine.escaping(*frame.entries.values())
    for name in names_bound_by(node):
        set_name(machine, frame, name, Unknown())
    return True


_EXECUTORS: dict[type, Callable[[Machine, Any, Frame], bool]] = {
    ast.Expr: _expression,
    ast.Assign: _assign,
    ast.AnnAssign: _annotate,
    ast.AugAssign: _augment,
    ast.Delete: _delete,
    ast.If: _if,
    ast.Assert: _assert,
    ast.Raise: _raise,
    ast.While: execute_while,
    ast.Try: execute_try,
    ast.Match: _match,
    ast.Pass: lambda *_: True,
    ast.ClassDef: definitions.define_class,
    **dict.fromkeys([ast.FunctionDef, ast.AsyncFunctionDef], definitions.define_function),
    **dict.fromkeys([ast.Return, ast.Break, ast.Continue], _leave),
    **dict.fromkeys([ast.For, ast.AsyncFor], execute_for),
    **dict.fromkeys([ast.With, ast.AsyncWith], execute_with),
    **dict.fromkeys([ast.Import, ast.ImportFrom], _import),
    **dict.fromkeys([ast.Global, ast.Nonlocal], _declare),
}
