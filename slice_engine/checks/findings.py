"""What `slice check` and the editor's diagnostics both report. Nothing here runs any code."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from slice_engine.actions.results import ExampleResult
from slice_engine.base.limits import TOO_DEEP
from slice_engine.base.settings import Code, Settings
from slice_engine.contract.conditions import Condition
from slice_engine.contract.ordering import in_guard_order
from slice_engine.contract.words import to_words
from slice_engine.decision.audit import Audit, Status, Verdict, audit
from slice_engine.decision.callers import violations
from slice_engine.readers.docstring.specification import Specification, specify
from slice_engine.syntax.blocks import Block
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Span

_IGNORE = re.compile(r"#\s*slice:\s*ignore(?:\[([^\]\r\n]*)\])?")


class Severity(IntEnum):
    ERROR = 1
    WARNING = 2
    INFORMATION = 3
    HINT = 4


SEVERITIES = {
    Code.CONTRACT_ONLY: Severity.HINT,
    Code.UNENFORCED: Severity.INFORMATION,
    Code.UNREAD: Severity.HINT,
    Code.CONFLICT: Severity.WARNING,
    Code.VIOLATING_CALL: Severity.WARNING,
    Code.FAILING_EXAMPLE: Severity.ERROR,
    Code.BROKEN_PROMISE: Severity.ERROR,
    Code.UNHANDLED_INPUT: Severity.WARNING,
}


class Finding(NamedTuple):
    span: Span
    code: Code
    message: str

    @property
    def severity(self) -> Severity:
        return SEVERITIES[self.code]


def find_all(
    module: Module, settings: Settings, functions: list[Function] | None = None
) -> list[Finding]:
    """Return the findings on the functions, and on the calls to them, in the order of the text."""
    findings = (it for block in module.blocks for it in findings_in(module, block, functions))
    return sorted(finding for finding in findings if finding.code not in settings.ignore)


def findings_in(module: Module, block: Block, only: list[Function] | None = None) -> list[Finding]:
    """Return the findings that lie within one block."""
    findings: list[Finding] = []
    for function in module.functions_by_block[block]:
        is_wanted = only is None or function in only
        if is_wanted and function.docstring.strip() and function.signature.parameters:
            own = _of_function(module, function, specify(function))
            findings += (it for it in own if not is_silenced_on(module, function, it.code))
    first_broken = {it.call: it for it in [*violations(module, block)][::-1]}
    for _, call, callee, condition in first_broken.values():
        if (only is None or callee in only) and not is_silenced(module, call, Code.VIOLATING_CALL):
            name, words = callee.signature.called_as, to_words(condition)
            message = f"this call breaks the contract of {name}: {words}"
            findings.append(Finding(call, Code.VIOLATING_CALL, message))
    return findings


def failing_examples(
    module: Module, function: Function, results: Iterable[ExampleResult], settings: Settings
) -> list[Finding]:
    code = Code.FAILING_EXAMPLE
    if code in settings.ignore or is_silenced_on(module, function, code):
        return []
    return [Finding(function.locate(it.span), code, it.failure) for it in results if not it.passed]


def enforcement(module: Module, function: Function) -> Audit:
    """Say of each condition whether the body enforces it."""
    spec = specify(function)
    if not function.block.is_intact:
        return _left(spec, "the body does not parse")
    if function.is_stub or function.is_declaration:
        return _left(spec, "there is no body to check it")
    try:
        return audit(spec.conditions, spec.facts, module, function)
    except RecursionError:
        return _left(spec, TOO_DEEP)


def _left(spec: Specification, reason: str) -> Audit:
    return Audit(tuple(Verdict(it, Status.LEFT, reason) for it in spec.conditions), 0)


def contract_of(
    module: Module, function: Function, conditions: Iterable[Condition]
) -> list[tuple[Condition, Verdict | None]]:
    """Return the conditions as they would be guarded, each with its verdict if there is a body."""
    verdicts = () if function.is_stub else enforcement(module, function).verdicts
    by_rule = {v.condition.rule: v for v in verdicts}
    return [(it, by_rule.get(it.rule)) for it in in_guard_order(conditions)]


def is_silenced_on(module: Module, function: Function, code: Code) -> bool:
    return any(is_silenced(module, header, code) for header in function.header_spans)


def is_silenced(module: Module, span: Span, code: Code) -> bool:
    """Whether an ignore comment for the code stands on one of the span's lines."""
    start, end = module.lines.around(span.start).start, module.lines.around(span.end).end
    comments = _IGNORE.finditer(module.text, start, end)
    return any(it[1] is None or code in re.findall(r"[\w-]+", it[1]) for it in comments)


def _of_function(module: Module, function: Function, spec: Specification) -> Iterator[Finding]:
    for segment in spec.contract_only:
        message = "contract only: this becomes a guard, and is not shown to the model that writes the body"
        yield Finding(function.locate(segment.span), Code.CONTRACT_ONLY, message)
    for span in spec.unread:
        message = spec.refusal or "this sounds like a condition, but it was not understood in full"
        yield Finding(function.locate(span), Code.UNREAD, message)
    for conflict in spec.conflicts:
        span = function.locate((conflict.example or conflict.condition).span)
        yield Finding(span, Code.CONFLICT, conflict.message)
    for condition in enforcement(module, function).missing if spec.conditions else ():
        message = f"{to_words(condition)}, but {function.name} does not check it"
        yield Finding(function.locate(condition.span), Code.UNENFORCED, message)
