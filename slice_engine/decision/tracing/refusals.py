"""What does this function refuse? Trace it, and put each way to a `raise` as a check."""

import ast
import operator
from collections.abc import Iterator
from functools import partial

from slice_engine.contract import conditions as c
from slice_engine.contract.logic import NEVER
from slice_engine.decision.tracing.lifting import NOT_READ, Lifter, negated
from slice_engine.decision.tracing.symbolic import qualified_name
from slice_engine.decision.tracing.trace import Check, Error, Source, SpecialCase, Trace
from slice_engine.decision.tracing.tracer import Reach, Tracer, package_of
from slice_engine.decision.tracing.written_checks import template_of
from slice_engine.interpreter.classes import is_read
from slice_engine.interpreter.lookup import routine_called
from slice_engine.interpreter.machine import Path, Refusal
from slice_engine.interpreter.syntax import is_validator, tests_of_raises
from slice_engine.interpreter.values import (
    Class,
    Instance,
    SourceNode,
    Unknown,
    Value,
    mro_of,
    operator_of,
    symbols_in,
)
from slice_engine.syntax.nodes import dotted_name
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace

_EXITS = frozenset({
    "builtins.SystemExit", "builtins.KeyboardInterrupt", "builtins.GeneratorExit",
    "builtins.StopIteration", "builtins.StopAsyncIteration", "asyncio.CancelledError",
    "click.Abort", "click.Exit", "typer.Abort", "typer.Exit",
})  # fmt: skip
"""Exceptions that end a program or a loop, by top-level package and class."""
_MOST_EXITS = 12


def trace_of(workspace: Workspace, routine: Routine, reach: Reach = Reach.ARGUMENTS) -> Trace:
    @workspace.budget.step()
    def work_out() -> Trace:
        tracer = Tracer(workspace, routine, reach)
        tracer.run({})
        try:
            return _CheckReader(tracer).read()
        except RecursionError:  # A value was made from another, and that from another, and so on.
            return Trace(is_complete=False)

    return workspace.memo.get(("trace", routine, reach), work_out, Trace(is_complete=False))


def place_of(refusal: Refusal) -> SourceNode:
    """Return the test of a plain check, or else the statement that raises."""
    place, frame = refusal.raised.place or refusal.calls[-1].place, refusal.raised.frame
    tests = tests_of_raises(frame.function.node) if frame and frame.function else {}
    return SourceNode(place.part, tests.get((place.node.lineno, place.node.col_offset), place.node))


class _CheckReader:
    def __init__(self, tracer: Tracer) -> None:
        self._tracer, self._trace = tracer, tracer.trace
        contract, names = tracer.routine.contract, tracer.routine.function.signature.names
        self._integers = [name for name in names if tracer.refusals and contract.is_integer(name)]

    def read(self) -> Trace:
        trace, tracer = self._trace, self._tracer
        is_whole = tracer.routine.part.block and tracer.routine.part.block.is_intact
        refusals = (refusal for refusal in tracer.refusals if refusal.raised.place or refusal.calls)
        checks = {check: None for refusal in refusals if (check := self._check(refusal))}
        trace.checks = sorted(
            checks, key=lambda check: (check.source is Source.CODE, check.entry.within)
        )
        trace.special_cases = list(self._treatments()) if tracer.reach is Reach.ARGUMENTS else []
        trace.is_complete &= bool(is_whole)
        return trace

    def _lifter(self) -> Lifter:
        return Lifter(self._tracer.spellings, self._integers)

    def _check(self, refusal: Refusal) -> Check | None:
        tracer, error = self._tracer, self._error(refusal)
        error = error._replace(is_exit=is_exit(tracer.workspace, refusal.raised.exception))
        tests = [test if holds else negated(test) for test, holds in refusal.path]
        stays = list(_ways_past(refusal.exits, refusal.path))
        # In `if a: return; assert b`, the check is about `b`.
        concerns = symbols_in(*tests) or symbols_in(*stays)
        lifter, whole = self._lifter(), Unknown("And", (*stays, *tests))
        refused = lifter.lift(whole) if concerns else NOT_READ
        if NOT_READ in c.walk((c.conjuncts(refused) or (NOT_READ,))[-1]):
            self._trace.raised.add(error.name.rpartition(".")[2])
        if not concerns or refused == NEVER:
            return None
        once_reached = None
        # In `if a: (if ok(): return); raise`, the unread test is the check itself.
        is_fall_through = any(
            len(way) > len(refusal.path) and all(map(operator.is_, way, refusal.path))
            for way in refusal.exits
        )
        if NOT_READ in c.walk(refused) and not is_fall_through:
            read = [
                test
                for test in stays
                if symbols_in(test) & concerns or NOT_READ not in c.walk(self._lifter().lift(test))
            ]
            once_reached = (
                self._lifter().lift(Unknown("And", (*read, *tests)))
                if len(read) < len(stays)
                else None
            )
        place, declared = place_of(refusal), tracer.declared.get(refusal.raised)
        index, entry = tracer.entry_of([*(call.place for call in refusal.calls), place])
        callees = [routine_called(tracer, call.callee) for call in refusal.calls[index:]]
        helpers = tuple(routine for routine in callees if routine and routine is not tracer.routine)
        return Check(
            refused,
            concerns,
            frozenset(lifter.unread),
            frozenset(lifter.untyped),
            place.location,
            entry,
            error,
            helpers,
            all(is_validator(helper.function.node) for helper in helpers[:1]),
            lifter.is_case_blind,
            once_reached,
            Source.ANNOTATION if declared else Source.CODE,
            not declared or declared.is_enforced,
        )

    def _error(self, refusal: Refusal) -> Error:
        raised = refusal.raised
        if declared := self._tracer.declared.get(raised):
            return Error(message=template_of(declared.message))
        cls = raised.exception.cls if type(raised.exception) is Instance else None
        is_known = isinstance(cls, type) or (type(cls) is Class and is_read(cls))
        bases = frozenset(map(_name_of, mro_of(cls))) if is_known else None
        match raised.place:
            case SourceNode(_, ast.Assert(_, message)):
                return Error("AssertionError", None, bases, template_of(message))
            case SourceNode(
                part, ast.Raise(ast.Call(ast.Name() | ast.Attribute() as name, arguments))
            ):
                message = arguments[0] if arguments else None
                if isinstance(message, ast.Name) and raised.frame:
                    message = raised.frame.entries.get(message.id)
                is_class = cls is not None or dotted_name(name).rpartition(".")[2][:1].isupper()
                return Error(
                    dotted_name(name) * is_class,
                    SourceNode(part, name).location,
                    bases,
                    template_of(message),
                )
            case SourceNode(part, ast.Raise(ast.expr() as name)) if cls is not None and dotted_name(
                name
            ).endswith(_name_of(cls)):
                return Error(dotted_name(name), SourceNode(part, name).location, bases)
        return Error("" if cls is None else _name_of(cls), None, bases)

    def _treatments(self) -> Iterator[SpecialCase]:
        for place, test, handling in self._tracer.arms:
            yield SpecialCase(
                symbols_in(test), place.location, handling, partial(self._lifter().lift, test)
            )


def _ways_past(exits: tuple[Path, ...], path: Path) -> Iterator[Value]:
    """Yield for each earlier exit the test that keeps control from taking it."""
    for exit in exits[:_MOST_EXITS]:
        shared = sum(own is other for own, other in zip(exit, path, strict=False))
        is_other_arm = exit[shared:] and path[shared:] and exit[shared].test is path[shared].test
        if exit[shared:] and not is_other_arm:
            tests = (test if holds else negated(test) for test, holds in exit[shared:])
            yield negated(Unknown("And", tuple(tests)))
    yield from [Unknown()] * (len(exits) > _MOST_EXITS)


def _name_of(cls: Value) -> str:
    return str(cls.name if type(cls) is Class else getattr(cls, "__name__", ""))


def is_exit(workspace: Workspace, exception: Value) -> bool:
    """Whether an exception ends the program or a loop, and so calls no argument wrong."""
    if operator_of(exception) == "symbol":
        return True  # As in `raise error`, the caller has asked for it.
    cls = exception.cls if type(exception) is Instance else exception
    for base in mro_of(cls) if isinstance(cls, type | Class) else [cls]:
        if type(base) is Class and workspace.is_library(file := base.frame.part.file):
            path = [package_of(workspace, file), base.name]
        else:
            path = qualified_name(base).split(".")
        if f"{path[0]}.{path[-1]}" in _EXITS:
            return True
    return False
