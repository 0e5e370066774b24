"""Describe a fault: where it lies, what happened, and the call as a doctest."""

import ast
from dataclasses import replace

from slice_engine.actions.probe.attempts import Attempt, Crash, Symptom
from slice_engine.actions.probe.faults import Fault
from slice_engine.actions.probe.report import Counterexample
from slice_engine.base.secrecy import shown_start
from slice_engine.base.settings import Code
from slice_engine.base.wording import one_line
from slice_engine.contract.conditions import Condition
from slice_engine.emit.docstring.pasteable import TRACEBACK, is_pasteable, pasteable_doctest
from slice_engine.readers.promises.reading import promise_words
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Span


def counterexample(
    fault: Fault, attempt: Attempt, module: Module, function: Function
) -> Counterexample:
    call = attempt.form.format(attempt.call.code)
    if not isinstance(fault, Symptom):
        names = [function.name] * isinstance(attempt.value, str)
        attempt = replace(attempt, shown=shown_start(attempt.shown, *names))
        if isinstance(fault, Condition):
            promise, span = promise_words(fault), function.locate(fault.span)
        else:
            promise, span = f"the result must be {ast.unparse(fault)}", function.span_of(fault)
        message = f"{promise}, but {call} gives {one_line(attempt.shown, 80)}"
        doctest = _doctest(attempt, *_showing_result(attempt, call))
        return Counterexample(Code.BROKEN_PROMISE, span, message, call, doctest)
    assert attempt.crash
    error = f"{attempt.crash.heading}: {shown_start(attempt.crash.message)}".removesuffix(": ")
    return Counterexample(
        Code.UNHANDLED_INPUT,
        _failing_line(attempt.crash, module, function),
        f"the contract allows {call}, but it raises {one_line(error, 120)}",
        call,
        _doctest(attempt, call, TRACEBACK + error),
    )


def _showing_result(attempt: Attempt, call: str) -> tuple[str, str]:
    """Return a doctest's last line of source, and its output."""
    if attempt.value is None:  # The interpreter shows nothing for None.
        return f"print({call})", attempt.shown
    if not is_pasteable(attempt.shown) and attempt.shown == repr(attempt.value):
        return f"{call} == {attempt.shown}", "True"
    return call, attempt.shown


def _doctest(attempt: Attempt, source: str, output: str) -> str:
    imports = ["import asyncio"] * ("asyncio" in attempt.form)
    if "collect" in attempt.form:
        imports.append("async def collect(items):\n    return [item async for item in items]")
    return pasteable_doctest([*imports, *attempt.call.setup, source], output)


def _failing_line(crash: Crash, module: Module, function: Function) -> Span:
    lines = (module.lines.span(n - 1) for n in crash.lines if 0 < n <= len(module.lines.starts))
    own = [line.stripped(module.text) for line in lines if line.overlaps(function.span)]
    return own[-1] if own else function.name_span
