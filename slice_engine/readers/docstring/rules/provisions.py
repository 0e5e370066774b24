"""Weigh each condition against the rest of its docstring.

"Must be positive. Pass -1 for no limit." lets -1 through. "Between 0 and 100; anything else is
clamped." is no condition at all. A provision cancels only what it contradicts.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Constant, Grade, Predicate
from slice_engine.contract.domains import domain_of
from slice_engine.contract.evaluate import Truth, holds, is_true_of, judge
from slice_engine.contract.kinds import Kind
from slice_engine.contract.ordering import is_about_types
from slice_engine.contract.samples import limits_of, numbers_around
from slice_engine.readers.docstring.document import Document
from slice_engine.readers.docstring.rules import notions as n
from slice_engine.readers.docstring.rules.options import ENDLESS, annotated_options
from slice_engine.readers.docstring.rules.roles import CLAIMING, PREMISES
from slice_engine.readers.docstring.rules.scan import Scan
from slice_engine.readers.docstring.rules.special_values import (
    allowing_stacks,
    exempting,
    exempting_nan,
)
from slice_engine.readers.docstring.rules.tokens import Token
from slice_engine.readers.docstring.segments import Section
from slice_engine.syntax.nodes import UNKNOWN

_BINDING = {*CLAIMING, *PREMISES, "purpose", "denial"}
_JUDGE_NAME = r"(?i)(?:^|_)(?:valid(?:ate)?|verify|acceptable|allowed|eligible|legal|ok)(?:_|$)"
_CLOSING = r"""(?ix) [{|] | \b(?: or | (?:one|type|kind)\s+of | choose | only | can | options | choices
    | valid | possible | allowed | supported | available )\b"""
_CONTAINERS: list[object] = ["", "a", "ab", [], [1], [2, 1], [1, 1], [-1], [0], [1, 2, 3]]
_PAIRS: list[tuple[object, object]] = [(1, 2), (2, 1), ([1], [1, 2]), ([1, 2], [1])]


def is_judge(scans: list[Scan], document: Document) -> bool:
    """Whether the function tests the rules that it lists, so that bad input is its job."""
    summary = next((scan for scan in scans if not scan.sentence.context.is_label), None)
    is_prose = summary and not summary.scope.entry
    is_by_summary = summary and is_prose and any(summary.parser.anywhere("verdict"))
    return bool(is_by_summary or re.search(_JUDGE_NAME, document.signature.name))


class Provisions:
    def __init__(self, scans: list[Scan]) -> None:
        self._scans = [scan for scan in scans if not scan.sentence.context.is_label]
        self._found: dict[tuple[Scan, str], list[Any]] = {}
        self.heeded: set[Scan] = set()
        """The sentences that have changed or cancelled a condition, and so were read."""

    def weigh(self, condition: Condition, home: Scan) -> Condition | Scan:
        """Return the condition with its special values, or the sentence that cancels it."""
        mention = re.compile(rf"(?<![A-Za-z_]){re.escape(condition.parameter)}(?![A-Za-z_])")
        for scan in self._scans:
            is_near = self._is_near(scan, condition, home)
            if (is_near or mention.search(scan.sentence.text)) and not self._is_failure(scan):
                weighed = self._against(scan, condition, home, is_near)
                if weighed != condition:
                    self.heeded.add(scan)
                if not weighed:
                    return scan
                condition = weighed
        return _against_default(condition, home) or home

    def _against(
        self, scan: Scan, condition: Condition, home: Scan, is_near: bool
    ) -> Condition | None:
        """Return what one sentence leaves of a condition."""
        if condition.is_about_presence:
            parts = (getattr(part, "predicate", None) for part in c.disjuncts(condition.predicate))
            is_one_needed = c.GIVEN in parts and not condition.when
            return (
                None
                if is_near and not is_one_needed and self._find(scan, "precedence")
                else condition
            )
        cases = list(self._cases(scan, condition.parameter))
        if any(_contradicts(case, condition) for case in cases):
            return None
        if is_near and isinstance(condition.predicate, c.HasShape) and self._find(scan, "stack"):
            condition = allowing_stacks(condition)
        elif is_near and not cases and self._undoes(scan, condition, home):
            return None
        if is_near and (
            self._has_counterexample(scan, condition) or self._is_advice(scan, condition, home)
        ):
            return None
        # What an entry offers in general, a rule for one case may well rule out.
        if _is_for_one_case(condition) and scan.sentence.context != home.sentence.context:
            return condition
        for value in self._special_values(scan, condition.parameter, is_near):
            if condition.predicate != c.Not(n.one_of((value,))):
                condition = exempting(condition, value)
            elif not (condition.when or condition.exception):
                return None
        speaks_of_nan = not scan.roles and any(token.word == "nan" for token in scan.tokens)
        return exempting_nan(condition) if is_near and speaks_of_nan else condition

    def _is_near(self, scan: Scan, condition: Condition, home: Scan) -> bool:
        """Whether a sentence may go on about the condition's parameter without naming it."""
        if scan.scope.entry or home.scope.entry:
            return not {condition.parameter, *home.scope.entry}.isdisjoint(scan.scope.entry)
        if scan is home or len(scan.scope.names) == 1:
            return scan.sentence.span >= home.sentence.span
        is_next = self._scans.index(scan) == self._scans.index(home) + 1
        return is_next and all(token.name in (None, *condition.parameters) for token in scan.tokens)

    def _find(self, scan: Scan, table: str) -> list[Any]:
        """Return the meanings of a table's phrases, among the words that make no claim."""
        if (scan, table) not in self._found:
            claiming = (role for role in scan.roles if role.name in _BINDING)
            taken = {index for role in claiming for index in range(role.start, role.end)}
            self._found[scan, table] = [
                meaning
                for start, end, meaning in scan.parser.anywhere(table, skipped=taken)
                if not (_cuts_a_figure(scan.tokens, start) or _cuts_a_figure(scan.tokens, end))
            ]
        return self._found[scan, table]

    def _is_failure(self, scan: Scan) -> bool:
        """Tell "other values raise" from "other values are skipped"."""
        if scan.sentence.context.section is Section.RAISES:
            return True
        return bool(self._find(scan, "failure")) and not self._find(scan, "no_failure")

    def _cases(self, scan: Scan, parameter: str) -> Iterator[Predicate]:
        """Yield the situations, such as "if n is negative", that a sentence provides for."""
        # Of `*args`, "empty ones" are some of the arguments.
        is_gathered = scan.scope.fact(parameter).is_gathered
        for case in () if is_gathered else self._find(scan, "provided_case"):
            match case:
                case c.Not(c.About(name, inner)) if name == parameter:
                    case = n.negation(inner)
                case c.About(name, inner) if name == parameter:
                    case = inner
                case _ if any(c.mentioned(case)) or parameter not in scan.scope.entry:
                    continue
            if (plain := n.without_sorts(n.of_one(case))) != c.ANYTHING and _is_testable(plain):
                yield plain

    def _special_values(self, scan: Scan, parameter: str, is_near: bool) -> Iterator[Constant]:
        assigned = self._find(scan, "assignment")
        yield from (value for name, value in assigned if name == parameter)
        if not is_near:
            return
        is_key = scan.sentence.is_bullet and not scan.roles
        keys = scan.parser.matches("bullet_key", 0) if is_key else []
        yield from (token.value for _, tokens in keys[:1] for token in tokens if token.value)
        # What an option's own bullet goes on to quote is seldom another option.
        if not (keys and scan.tokens[0].value):
            of_others = [value for name, value in assigned if name != parameter]
            yield from (value for value in self._find(scan, "offer") if value not in of_others)
        # A clause that was skipped may say that its number is special.
        skipped = {index for role in scan.skipped for index in range(role.start, role.end)}
        numbers = scan.parser.anywhere("number") if skipped else ()
        yield from (Constant(number) for start, _, number in numbers if start in skipped)

    def _has_counterexample(self, scan: Scan, condition: Condition) -> bool:
        """Whether "e.g." goes on with a value that a description rules out."""
        examples = self._find(scan, "examples") if condition.grade is Grade.DESCRIBED else ()
        calls = ({condition.parameter: value.value} for values in examples for value in values)
        is_single = scan.scope.kind(condition.parameter) in (Kind.NUMBER, Kind.STRING)
        return is_single and any(judge(condition, call) is Truth.BROKEN for call in calls)

    def _is_advice(self, scan: Scan, condition: Condition, home: Scan) -> bool:
        """Whether a bound without "must" stands among tips on how to tune the value."""
        is_soft = (
            domain_of(condition.predicate) is Kind.NUMBER
            and "must" not in home.sentence.text.lower()
        )
        is_in_reach = scan is home or condition.grade is Grade.STATED
        return is_soft and is_in_reach and any(scan.parser.anywhere("advice"))

    def _undoes(self, scan: Scan, condition: Condition, home: Scan) -> bool:
        """Whether a sentence says, without naming any value, that other input is taken too."""
        is_of_shape = _is_of_shape(condition.predicate)
        is_of_values = not (is_about_types(condition.predicate) or is_of_shape)
        is_of_names = isinstance(condition.predicate, c.OneOf)
        is_described = condition.grade is Grade.DESCRIBED
        annotated = annotated_options(scan.scope, condition.parameter)
        if annotated and {*annotated} <= {*n.values_of(condition.predicate)}:
            return False  # The annotation says that there are no others.
        if is_described and is_of_shape:
            is_unused = any(end == len(scan.tokens) for end, _ in scan.parser.matches("disuse", 0))
            is_fixed = c.Free.MANY not in getattr(condition.predicate, "dimensions", ())
            others = self._find(scan, "other_shape") or (
                is_fixed and self._find(scan, "more_dimensions")
            )
            return is_unused or bool(others and not condition.when)
        if is_of_names and self._find(scan, "other_name"):
            return True
        if (is_described or is_of_names) and self._find(scan, "extension") and not condition.when:
            return True
        # A type line is the last word on the choices, whatever the entry says of "other values".
        is_settled = is_of_names and home.sentence.context.is_label
        if not is_of_values or is_settled or scan.sentence.span < home.sentence.span:
            return False
        is_repaired = not (is_of_names or self._find(scan, "result")) and self._find(scan, "repair")
        return bool(is_repaired or self._find(scan, "catch_all"))


def _cuts_a_figure(tokens: Sequence[Token], index: int) -> bool:
    """Whether a cut before this token parts a figure such as "2/7" or "0.1-0.4"."""
    for start in range(max(index - 2, 0), min(index, len(tokens) - 2)):
        first, sign, last = tokens[start : start + 3]
        is_joined = first.span.end == sign.span.start and sign.word in ("/", "-", "*", "**")
        if is_joined and first.word[:1].isdigit() and last.word[:1].isdigit():
            return True
    return False


def _against_default(condition: Condition, home: Scan) -> Condition | None:
    default = home.scope.parameter(condition.parameter).default_value
    annotation = home.scope.fact(condition.parameter).annotation
    # The annotation has the last word on whether 'None' in quotes is a string.
    if default is None and "Literal" in annotation and not re.search("None['\"]", annotation):
        values = n.values_of(condition.predicate)
        choices = tuple(Constant(None) if value.value == "None" else value for value in values)
        return replace(condition, predicate=n.one_of(choices)) if choices else condition
    # These only mark an argument that was not given.
    if default in ("deprecated", "warn") or (default == -1 and condition.grade is Grade.DESCRIBED):
        return exempting(condition, Constant(default))
    # A list in passing that leaves out the default is not the whole list.
    is_in_passing = condition.grade is Grade.DESCRIBED and not home.sentence.context.is_label
    if not (is_in_passing and isinstance(condition.predicate, c.OneOf)):
        return condition
    lacks_default = (
        default is not UNKNOWN and holds(condition, {condition.parameter: default}) is False
    )
    return None if lacks_default or _are_samples(condition, home) else condition


def _are_samples(condition: Condition, home: Scan) -> bool:
    """Whether it lists some of the world's languages, say, with no word that closes the list."""
    text = home.sentence.text
    is_closed = re.search(_CLOSING, text) or (
        home.sentence.bullets and not limits_of([condition.predicate])
    )
    gloss = re.split(r"""['"`(:]""", text)[0]
    return not is_closed and bool(
        re.search(ENDLESS, f"{condition.parameter.rpartition('_')[2]} {gloss}")
    )


def _is_for_one_case(condition: Condition) -> bool:
    """Whether it names the values to use, or to avoid, while another argument is so."""
    is_of_values = n.values_of(condition.predicate) or n.values_of(n.negation(condition.predicate))
    others = set(c.mentioned(condition.when or c.ANYTHING)) - {condition.parameter}
    return bool(is_of_values and others)


def _is_testable(predicate: Predicate) -> bool:
    return all(type(part).__module__ == c.__name__ for part in c.walk(predicate))


def _contradicts(case: Predicate, condition: Condition) -> bool:
    """Whether all that the case describes, its limits aside, breaks the condition."""
    if (
        n.values_of(case)
        or condition.is_type_check
        or _tested(case) != _tested(condition.predicate)
    ):
        return False
    as_condition = Condition(condition.parameter, case, condition.span)
    described = [call for call in _sample_calls(case, condition) if holds(as_condition, call)]
    return bool(described) and all(holds(condition, call) is False for call in described)


def _sample_calls(case: Predicate, condition: Condition) -> list[dict[str, object]]:
    name, *others = condition.parameters
    if others:
        return [{name: own, **dict.fromkeys(others, other)} for own, other in _PAIRS]
    numbers = set(numbers_around([case, condition.predicate])) - limits_of([case])
    if not isinstance(case, c.Of | c.Has | c.Not) or is_true_of(case, 1) is True:
        return [{name: number} for number in numbers]
    return [{name: value} for value in (*_CONTAINERS, *([number] for number in numbers))]


def _tested(predicate: Predicate) -> set[str]:
    """A rule on items says nothing of an empty list, so the two are kept apart."""
    steps = (part.step for part in c.walk(predicate) if isinstance(part, c.Of))
    parts = {"length" if step is c.Step.LENGTH else "items" for step in steps}
    return {"shape"} if _is_of_shape(predicate) else parts


def _is_of_shape(predicate: Predicate) -> bool:
    return domain_of(c.disjuncts(predicate)[0]) is Kind.ARRAY
