"""Find checks that draw another line than their own error message. No docstring is needed."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.logic import both
from slice_engine.contract.qualities import TRUTHY
from slice_engine.contract.words import to_words
from slice_engine.decision.enforcement.comparison import (
    Comparison,
    Difference,
    parts_about,
    plain_check,
)
from slice_engine.decision.enforcement.evidence import integers_of
from slice_engine.decision.enforcement.mismatch import difference_in_words, has_loose_ends
from slice_engine.decision.faults.dead_guards import dead_guards
from slice_engine.decision.tracing.checked import compares_with_secret
from slice_engine.decision.tracing.lifting import NOT_READ, negated
from slice_engine.decision.tracing.written_checks import (
    SymbolReader,
    WrittenCheck,
    operands_of,
    variables_in,
    written_checks,
)
from slice_engine.readers.error_messages import FIELD, conditions_in, rule_in
from slice_engine.syntax.blocks import statements_within
from slice_engine.syntax.constructor import Constructor
from slice_engine.syntax.nodes import FunctionNode, bound_names, local_names, names_in, walk
from slice_engine.workspace.file import Location, Routine
from slice_engine.workspace.workspace import Workspace


class MessageMismatch(NamedTuple):
    written: WrittenCheck
    message: Location
    comparison: Comparison
    words: str
    is_sure: bool


def message_mismatches(workspace: Workspace, routine: Routine) -> Iterator[MessageMismatch]:
    for written in working_checks(workspace, routine):
        for comparison in compare_with_message(workspace, routine, written, written.text):
            found = comparison.stricter() or comparison.looser()
            if not found or _is_within_the_words(found, written.text):
                continue
            if _is_dealt_with_elsewhere(found, comparison, written, workspace, routine):
                continue
            message = routine.at(routine.part.code.span(written.message or written.test))
            words = _in_words(found, comparison.condition)
            is_sure = found.is_stricter or not _is_loosely_worded(
                found, comparison.condition, written.text
            )
            yield MessageMismatch(written, message, comparison, words, is_sure)
            break


def working_checks(workspace: Workspace, routine: Routine) -> list[WrittenCheck]:
    """Return the checks that have a message, except dead ones, which have a finding already."""
    function, span = routine.function, routine.part.code.span
    if isinstance(function, Constructor) or not re.search("raise|assert", function.text):
        return []
    checks = [check for check in written_checks(function.node) if check.message]
    dead = {flaw.span for flaw in dead_guards(workspace, routine)} if checks else ()
    return [check for check in checks if not (dead and span(check.test) in dead)]


def compare_with_message(
    workspace: Workspace, routine: Routine, written: WrittenCheck, message: str
) -> list[Comparison]:
    """Return a comparison of a check with each demand that a message makes of what it tests."""
    if not (rule_in(message) and any(map(_compares_values, walk(written.test)))):
        return []
    reader = _reader(workspace, routine, message, written.test, *written.earlier_arms)
    refused = reader.refused_by(written)
    tested = list(dict.fromkeys(c.mentioned(refused)))
    if not written.refuses_if:  # An `else` refuses what each arm before it has left.
        left = (reader.lifter.lift(negated(reader.read(test))) for test in written.earlier_arms)
        refused = both([*left, refused])
    place = routine.at(routine.part.code.span(written.test))
    conditions = conditions_in(message, tested, routine.function)
    comparisons = []
    for condition in conditions:
        # The other parts of the test only say when the rule applies.
        own = parts_about(refused, condition.parameters)
        is_read = NOT_READ not in c.walk(own) and reader.lifter.unread.isdisjoint(
            condition.parameters
        )
        if own != c.ANYTHING and is_read and not condition.is_type_check:
            check = plain_check(own, place, reader.lifter.is_case_blind)
            integers = integers_of(routine.contract, condition)
            comparisons.append(Comparison(condition, [check], conditions, integers))
    return comparisons


def _compares_values(node: ast.AST) -> bool:
    return isinstance(node, ast.Compare) and not isinstance(node.ops[0], ast.Is | ast.IsNot)


def _reader(workspace: Workspace, routine: Routine, message: str, *tests: ast.expr) -> SymbolReader:
    """A constant of the module has its value, unless the message calls it by name."""
    scopes = (*routine.function.parents, routine.function.node)
    variables = (local_names(node) for node in scopes if isinstance(node, FunctionNode))
    names = {*FIELD.findall(message)}.union(*variables)
    return SymbolReader(workspace, routine.part, names_in(*tests) & names)


def _is_within_the_words(found: Difference, message: str) -> bool:
    """Whether the whole message, read as a person would, leaves room for what the check does."""
    _, rule = rule_in(message) or ("", "")
    is_respelled = found.check.is_case_blind and found.value != found.value.lower()
    if found.value == "None" or is_respelled:
        return True
    if found.is_stricter:
        # "Positive" for `n < 1` is said of a count, whatever its annotation allows.
        limits = (constant.value for constant in c.constants(found.check.refused))
        if found.value.endswith((".001", ".999")) and float not in map(type, limits):
            return True
        return found.is_only_at_the_end and has_loose_ends(rule)
    # As in "n must be positive. Pass 0 for no limit."
    rest = message if found.extras else message.replace(rule, "", 1)
    rest = rest.replace("zero", "0")
    values = (re.escape(str(value)) for value in found.extras or [found.value])
    return any(re.search(rf"(?i)(?<![\w.]){value}(?!\w)", rest) for value in values)


def _is_dealt_with_elsewhere(
    found: Difference,
    comparison: Comparison,
    written: WrittenCheck,
    workspace: Workspace,
    routine: Routine,
) -> bool:
    name = comparison.condition.parameter
    tests = list(_other_tests(name, written, workspace, routine))
    if isinstance(comparison.condition.predicate, c.OneOf):
        # After `mode = mode.lower()`, or `if is_fast(mode): return`, the check sees other choices.
        is_unread = any(NOT_READ in c.walk(test) for test in tests)
        is_unread |= any(name not in variables_in(test) for test in written.earlier_arms)
        if is_unread or name in bound_names(*routine.function.node.body):
            return True
    return any(comparison.is_settled_by(found, test) for test in tests)


def _other_tests(
    name: str, written: WrittenCheck, workspace: Workspace, routine: Routine
) -> Iterator[c.Predicate]:
    """Yield the parts of the function's other tests that concern a variable."""
    own = (written.test, *(() if written.refuses_if else written.earlier_arms))
    for statement in statements_within(routine.function.node.body):
        if isinstance(statement, ast.If | ast.Assert) and statement.test not in own:
            for part in operands_of(statement.test):
                if name in variables_in(part):
                    reader = _reader(workspace, routine, written.text, part)
                    yield reader.lifter.lift(reader.read(part))


def _in_words(found: Difference, condition: Condition) -> str:
    words = difference_in_words(found, "message")
    return words if compares_with_secret(found.check) else f"{to_words(condition)}: {words}"


def _is_loosely_worded(found: Difference, condition: Condition, message: str) -> bool:
    """Many say "positive" with 0 in mind, or "a must be less than b" with a tie, or omit a choice."""
    is_positive = re.search(r"(?i)(?<!strictly )\bpositive", message)
    is_tie = len(condition.parameters) > 1 and "strictly" not in message
    is_zero_spared = TRUTHY in c.walk(found.check.refused)  # As in `if n and n <= 0`.
    return bool(found.extras or is_positive or is_tie or is_zero_spared)
