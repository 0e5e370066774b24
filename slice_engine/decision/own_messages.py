"""Hold each check to its own error message, which is read as a docstring's sentence would be."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Grade
from slice_engine.contract.logic import both
from slice_engine.contract.words import to_words
from slice_engine.decision.checked import compares_with_secret
from slice_engine.decision.comparison import Comparison, Difference, plain_check
from slice_engine.decision.dead_guards import dead_guards
from slice_engine.decision.evidence import integers_of
from slice_engine.decision.lifting import NOT_READ, negated
from slice_engine.decision.mismatch import difference_in_words, has_loose_ends
from slice_engine.decision.written_checks import (
    SymbolReader,
    WrittenCheck,
    operands_of,
    written_checks,
)
from slice_engine.readers.contract import Flaw
from slice_engine.readers.docstring.document import Document
from slice_engine.readers.docstring.rules.reading import read_sentence
from slice_engine.readers.docstring.segments import Section
from slice_engine.syntax.blocks import statements_within
from slice_engine.syntax.constructor import Constructor
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import (
    FunctionNode,
    bound_names,
    code_of,
    last_name,
    local_names,
    names_in,
    walk,
)
from slice_engine.syntax.signature import Parameter, Signature
from slice_engine.workspace.file import Location, Routine
from slice_engine.workspace.workspace import Workspace

_MODAL = r"(?:must|should|cannot|can't|can not|ha(?:s|ve) to|needs? to)\b"
_DEMAND = re.compile(rf"\b{_MODAL}", re.IGNORECASE)
_SUBJECT = re.compile(
    rf"(?i)(?:(?:the|argument|parameter) )*[`'\"]*(?P<name>\w+)[`'\"]*"
    rf"(?: argument| parameter| ?\(\{{\w*\}}\)|=\{{\w*\}})? (?={_MODAL})"
)
# What follows the rule tells what was given, why or when it is refused, or what to do.
_AFTER_THE_RULE = re.compile(
    r"(?i)[.!;](?:\s|$)|\n|[,:]? ?[ (](?:but|got|received|found|given|instead|however|you)\b"
    r"|(?:,? \(?not|:) [`'\"]*\{|,? (?:when|if|for|because|since|please)\b|(?<=\d) to [a-z]{3}"
)
_MOST_ORIGINALS = 4
_WORD = re.compile(r"[a-z]+|\d+")
_COUNT = frozenset(["n", "nb", "num"])
_OF_PARTS = frozenset(
    "all each every any no one only both either neither and or if when sum total length len "
    "shape dimension dimensions element elements item items values difference".split()
)
"""With one of these, a message's subject is more than a name, and is left to the reader."""
_FIELD = re.compile(r"\{(\w*)\}")


class MessageMismatch(NamedTuple):
    written: WrittenCheck
    message: Location
    comparison: Comparison
    words: str
    is_sure: bool


def message_mismatches(workspace: Workspace, routine: Routine) -> Iterator[MessageMismatch]:
    """Yield each check that draws another line than its message."""
    for written in _live_checks(workspace, routine):
        for comparison in compare_with_message(workspace, routine, written):
            found = comparison.stricter() or comparison.looser()
            if found and _is_plain(found, comparison, written, workspace, routine):
                message = routine.at(routine.part.code.span(written.message or written.test))
                words = _in_words(found, comparison.condition)
                yield MessageMismatch(written, message, comparison, words, _is_sure(found, written))
                break


def misnamed_variables(workspace: Workspace, routine: Routine) -> Iterator[Flaw]:
    """Yield each message that blames another variable than the one that its check tests."""
    checks = [check for check in _live_checks(workspace, routine) if check.message]
    copies = defaultdict[str, list[WrittenCheck]](list)
    for check in checks:
        copies[_FIELD.sub("{}", check.text)].append(check)
    for prose, group in copies.items():
        for check in group:
            copied = next(
                filter(None, (_renaming(other, check) for other in group[:_MOST_ORIGINALS])), None
            )
            blamed, tested = copied or _other_parameter(check, workspace, routine) or ("", "")
            if blamed and _mentions(prose, blamed) and not _mentions(prose, tested):
                place = routine.at(routine.part.code.span(check.message or check.test))
                # Where the other has no such check of its own, the test may be the one at fault.
                corrected = re.sub(rf"(?<![\w\\%]){blamed}\b", tested, place.text)
                correction = corrected if copied and corrected != place.text else None
                yield Flaw(
                    place.within,
                    f"the message names {blamed}, and the check tests {tested}",
                    correction,
                )


def compare_with_message(
    workspace: Workspace, routine: Routine, written: WrittenCheck, text: str | None = None
) -> list[Comparison]:
    """Return a comparison of the check with each demand that its message makes of what it tests."""
    rule = _rule_in(text or written.text)
    if not (_DEMAND.search(rule) and any(map(_compares_values, walk(written.test)))):
        return []
    reader = _reader(workspace, routine, written, written.test, *written.earlier_arms)
    chain = (reader.lifter.lift(negated(reader.read(test))) for test in written.earlier_arms)
    own = reader.refused_by(written)
    # An `else` refuses what each arm before it has left.
    refused = own if written.refuses_if else both([*chain, own])
    tested = list(dict.fromkeys(c.mentioned(own)))
    place = routine.at(routine.part.code.span(written.test))
    comparisons = []
    for condition in _conditions_in(rule, tested, routine.function):
        # The other parts of the test only say when the rule applies.
        parts = [
            part for part in c.conjuncts(refused) if {*c.mentioned(part)} & {*condition.parameters}
        ]
        if condition.grade is Grade.STATED and parts and NOT_READ not in c.walk(c.all_of(parts)):
            check = plain_check(c.all_of(parts), place, reader.lifter.is_case_blind)
            integers = integers_of(routine.contract, condition)
            comparisons.append(Comparison(condition, [check], [], integers))
    conditions = [comparison.condition for comparison in comparisons]
    return [replace(comparison, others=conditions) for comparison in comparisons]


def _live_checks(workspace: Workspace, routine: Routine) -> list[WrittenCheck]:
    """A check that cannot do its work has a finding already."""
    function = routine.function
    if isinstance(function, Constructor) or not re.search("raise|assert", function.text):
        return []
    dead = {flaw.span for flaw in dead_guards(workspace, routine)}
    checks = written_checks(function.node)
    return [check for check in checks if not (dead and routine.part.code.span(check.test) in dead)]


def _compares_values(node: ast.AST) -> bool:
    return isinstance(node, ast.Compare) and not isinstance(node.ops[0], ast.Is | ast.IsNot)


def _rule_in(message: str) -> str:
    """Return the first sentence that makes a demand, without what it says of the value given."""
    demand = _DEMAND.search(message)
    if not demand:
        return ""
    start = max(message.rfind(stop, 0, demand.start()) + len(stop) for stop in (". ", ": ", "\n"))
    start *= start > 1
    end = _AFTER_THE_RULE.search(message, demand.end())
    return message[start : end.start() if end else None].strip()


def _reader(
    workspace: Workspace, routine: Routine, written: WrittenCheck, *tests: ast.expr
) -> SymbolReader:
    """A constant of the module has its value, unless the message calls it by name."""
    functions = (
        node
        for node in (*routine.function.parents, routine.function.node)
        if isinstance(node, FunctionNode)
    )
    variables = {*_FIELD.findall(written.text)}.union(*map(local_names, functions))
    return SymbolReader(workspace, routine.part, names_in(*tests) & variables)


def _conditions_in(rule: str, tested: list[str], function: Function) -> Sequence[Condition]:
    declared = {parameter.name: parameter.annotation for parameter in function.signature.parameters}
    parameters = tuple(Parameter(name, annotation=declared.get(name)) for name in tested)
    demand = _DEMAND.search(rule)
    if demand and (name := _subject_of(rule[: demand.start()], tested, function)):
        rule = f"`{name}` {rule[demand.start() :]}"
    rule = _FIELD.sub(lambda field: f"`{field[1]}`" if field[1] in tested else "{}", rule)
    if "{}" in rule or not any(name.lower() in rule.lower() for name in tested):
        return ()
    return read_sentence(rule, Section.TEXT, Document(rule, Signature("", parameters))).conditions


def _subject_of(phrase: str, tested: list[str], function: Function) -> str | None:
    """Return the variable that some words stand for, as "Number of folds" does for `n_folds`."""
    words = _WORD.findall(_FIELD.sub("", phrase).lower())
    others = local_names(function.node).difference(tested)
    if not _OF_PARTS.isdisjoint(words) or phrase.strip("`'\" ") in others:
        return None
    named = [
        name
        for name in tested
        if (own := {*_WORD.findall(name.lower())} - _COUNT or {name})
        and all(any(word.startswith(part) for word in words) for part in own)
    ]
    if len(named) == 1:
        return named[0]
    # A setter or a validator has its own name for the one value that it is given.
    is_only = tuple(tested) == function.signature.names and not bound_names(*function.node.body) & {
        *tested
    }
    return tested[0] if len(tested) == 1 and (is_only or not words) else None


def _is_plain(
    found: Difference,
    comparison: Comparison,
    written: WrittenCheck,
    workspace: Workspace,
    routine: Routine,
) -> bool:
    """Whether neither the rest of the message nor the rest of the function accounts for it."""
    condition, rule = comparison.condition, _rule_in(written.text)
    if condition.is_type_check or found.value == "None":
        return False
    if found.check.is_case_blind and found.value != found.value.lower():
        return False
    if found.is_only_at_the_end and has_loose_ends(rule):
        return False
    if not found.is_stricter:
        # As in "n must be positive. Pass 0 for no limit."
        values = found.extras or [found.value]
        rest = written.text.replace(rule, "", 1) if not found.extras else written.text
        if any(
            re.search(rf"(?i)(?<![\w.]){re.escape(str(value))}(?!\w)", rest) for value in values
        ):
            return False
    tests = (getattr(node, "test", None) for node in statements_within(routine.function.node.body))
    own = (written.test, *(() if written.refuses_if else written.earlier_arms))
    parts = (part for test in tests if test and test not in own for part in operands_of(test))
    for part in (part for part in parts if condition.parameter in _words_in(part)):
        reader = _reader(workspace, routine, written, part)
        if comparison.is_settled_by(found, reader.lifter.lift(reader.read(part))):
            return False
    return True


def _in_words(found: Difference, condition: Condition) -> str:
    words = difference_in_words(found, "message")
    return words if compares_with_secret(found.check) else f"{to_words(condition)}: {words}"


def _is_sure(found: Difference, written: WrittenCheck) -> bool:
    """Many say "positive" for "not negative", and leave an old spelling out of a list."""
    is_loose = found.extras or re.search(r"(?i)(?<!strictly )\bpositive", written.text)
    return found.is_stricter or not is_loose


def _renaming(original: WrittenCheck, copy: WrittenCheck) -> tuple[str, str] | None:
    """If two tests differ in one name alone, return it as each has it."""
    if original is copy:
        return None
    old, new = (re.findall(r"\w+|\S", code_of(check.test)) for check in (original, copy))
    pairs = {(one, other) for one, other in zip(old, new, strict=False) if one != other}
    if len(old) != len(new) or len(pairs) != 1:
        return None
    ((blamed, tested),) = pairs
    # A message about `size` may well serve for `sizes` and for `new_size`.
    is_another = blamed not in new and blamed not in re.split("_|s$", tested)
    return (blamed, tested) if is_another and blamed in _words_in(original.test) else None


def _other_parameter(
    check: WrittenCheck, workspace: Workspace, routine: Routine
) -> tuple[str, str] | None:
    """If a message states its check's very rule, but of another parameter, return that and the tested one."""
    parameters, subject = {*routine.function.signature.names}, _SUBJECT.match(check.text)
    if not (subject and subject["name"] in parameters):
        return None
    blamed, tested = subject["name"], [*_words_in(check.test) & parameters]
    if len(tested) != 1 or tested[0] in {blamed, *bound_names(*routine.function.node.body)}:
        return None
    text = re.sub(rf"\b{blamed}\b", tested[0], check.text)
    comparisons = compare_with_message(workspace, routine, check, text)
    is_its_rule = any(own.enforcer() and not own.stricter() for own in comparisons)
    return (blamed, tested[0]) if is_its_rule else None


def _mentions(prose: str, name: str) -> bool:
    return bool(re.search(rf"(?i)\b{name.strip('_').replace('_', '[_ ]')}s?\b", prose))


def _words_in(test: ast.expr) -> set[str]:
    return {last_name(node) for node in walk(test) if isinstance(node, ast.Name | ast.Attribute)}
