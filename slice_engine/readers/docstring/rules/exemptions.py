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
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.options import ENDLESS, annotated_options
from slice_engine.readers.docstring.rules.parsing import Sentence
from slice_engine.readers.docstring.rules.special_values import (
    allowing_stacks,
    exempting,
    exempting_nan,
)
from slice_engine.readers.docstring.rules.structure import CONSTRAINING, PREMISES
from slice_engine.readers.docstring.rules.tokens import Token
from slice_engine.readers.docstring.segments import Section
from slice_engine.syntax.nodes import UNKNOWN

_BINDING = {*CONSTRAINING, *PREMISES, "purpose", "denial"}
_VALIDATOR_NAME = r"(?i)(?:^|_)(?:valid(?:ate)?|verify|acceptable|allowed|eligible|legal|ok)(?:_|$)"
_CLOSING = r"""(?ix) [{|] | \b(?: or | (?:one|type|kind)\s+of | choose | only | can | options | choices
    | valid | possible | allowed | supported | available )\b"""
_CONTAINERS: list[object] = ["", "a", "ab", [], [1], [2, 1], [1, 1], [-1], [0], [1, 2, 3]]
_PAIRS: list[tuple[object, object]] = [(1, 2), (2, 1), ([1], [1, 2]), ([1, 2], [1])]


def is_validator(sentences: list[Sentence], document: Document) -> bool:
    """Whether the function tests the rules that it lists, so that bad input is its job."""
    summary = next(
        (sentence for sentence in sentences if not sentence.segment.context.is_label), None
    )
    is_prose = summary and not summary.scope.entry
    is_by_summary = summary and is_prose and any(summary.parser.anywhere("verdict"))
    return bool(is_by_summary or re.search(_VALIDATOR_NAME, document.signature.name))


class Exemptions:
    def __init__(self, sentences: list[Sentence]) -> None:
        self._scans = [sentence for sentence in sentences if not sentence.segment.context.is_label]
        self._found: dict[tuple[Sentence, str], list[Any]] = {}
        self.heeded: set[Sentence] = set()
        """The sentences that have changed or cancelled a condition, and so were read."""

    def weigh(self, condition: Condition, home: Sentence) -> Condition | Sentence:
        """Return the condition with its special values, or the sentence that cancels it."""
        mention = re.compile(rf"(?<![A-Za-z_]){re.escape(condition.parameter)}(?![A-Za-z_])")
        for sentence in self._scans:
            is_near = self._is_near(sentence, condition, home)
            if (is_near or mention.search(sentence.segment.text)) and not self._is_failure(
                sentence
            ):
                weighed = self._against(sentence, condition, home, is_near)
                if weighed != condition:
                    self.heeded.add(sentence)
                if not weighed:
                    return sentence
                condition = weighed
        return _against_default(condition, home) or home

    def _against(
        self, sentence: Sentence, condition: Condition, home: Sentence, is_near: bool
    ) -> Condition | None:
        """Return what one sentence leaves of a condition."""
        if condition.is_about_presence:
            parts = (getattr(part, "predicate", None) for part in c.disjuncts(condition.predicate))
            is_one_needed = c.GIVEN in parts and not condition.when
            return (
                None
                if is_near and not is_one_needed and self._find(sentence, "precedence")
                else condition
            )
        cases = list(self._cases(sentence, condition.parameter))
        if any(_contradicts(case, condition) for case in cases):
            return None
        if (
            is_near
            and isinstance(condition.predicate, c.HasShape)
            and self._find(sentence, "stack")
        ):
            condition = allowing_stacks(condition)
        elif is_near and not cases and self._undoes(sentence, condition, home):
            return None
        if is_near and (
            self._has_counterexample(sentence, condition)
            or self._is_advice(sentence, condition, home)
        ):
            return None
        # What an entry offers in general, a rule for one case may well rule out.
        if _is_for_one_case(condition) and sentence.segment.context != home.segment.context:
            return condition
        for value in self._special_values(sentence, condition.parameter, is_near):
            if condition.predicate != c.Not(p.one_of((value,))):
                condition = exempting(condition, value)
            elif not (condition.when or condition.exception):
                return None
        speaks_of_nan = not sentence.parts and any(token.word == "nan" for token in sentence.tokens)
        return exempting_nan(condition) if is_near and speaks_of_nan else condition

    def _is_near(self, sentence: Sentence, condition: Condition, home: Sentence) -> bool:
        """Whether a sentence may go on about the condition's parameter without naming it."""
        if sentence.scope.entry or home.scope.entry:
            return not {condition.parameter, *home.scope.entry}.isdisjoint(sentence.scope.entry)
        if sentence is home or len(sentence.scope.names) == 1:
            return sentence.segment.span >= home.segment.span
        is_next = self._scans.index(sentence) == self._scans.index(home) + 1
        return is_next and all(
            token.name in (None, *condition.parameters) for token in sentence.tokens
        )

    def _find(self, sentence: Sentence, table: str) -> list[Any]:
        """Return the meanings of a table's phrases, among the words that make no claim."""
        if (sentence, table) not in self._found:
            constraining = (part for part in sentence.parts if part.name in _BINDING)
            taken = {index for part in constraining for index in range(part.start, part.end)}
            self._found[sentence, table] = [
                meaning
                for start, end, meaning in sentence.parser.anywhere(table, skipped=taken)
                if not (
                    _cuts_a_figure(sentence.tokens, start) or _cuts_a_figure(sentence.tokens, end)
                )
            ]
        return self._found[sentence, table]

    def _is_failure(self, sentence: Sentence) -> bool:
        """Tell "other values raise" from "other values are skipped"."""
        if sentence.segment.context.section is Section.RAISES:
            return True
        return bool(self._find(sentence, "failure")) and not self._find(sentence, "no_failure")

    def _cases(self, sentence: Sentence, parameter: str) -> Iterator[Predicate]:
        """Yield the situations, such as "if n is negative", that a sentence provides for."""
        # Of `*args`, "empty ones" are some of the arguments.
        is_gathered = sentence.scope.fact(parameter).is_gathered
        for case in () if is_gathered else self._find(sentence, "provided_case"):
            match case:
                case c.Not(c.About(name, inner)) if name == parameter:
                    case = p.negation(inner)
                case c.About(name, inner) if name == parameter:
                    case = inner
                case _ if any(c.mentioned(case)) or parameter not in sentence.scope.entry:
                    continue
            if (plain := p.without_types(p.singular_of(case))) != c.ANYTHING and _is_testable(
                plain
            ):
                yield plain

    def _special_values(
        self, sentence: Sentence, parameter: str, is_near: bool
    ) -> Iterator[Constant]:
        assigned = self._find(sentence, "assignment")
        yield from (value for name, value in assigned if name == parameter)
        if not is_near:
            return
        is_key = sentence.segment.is_bullet and not sentence.parts
        keys = sentence.parser.matches("bullet_key", 0) if is_key else []
        yield from (token.value for _, tokens in keys[:1] for token in tokens if token.value)
        # What an option's own bullet goes on to quote is seldom another option.
        if not (keys and sentence.tokens[0].value):
            of_others = [value for name, value in assigned if name != parameter]
            yield from (value for value in self._find(sentence, "offer") if value not in of_others)
        # A clause that was skipped may say that its number is special.
        skipped = {index for part in sentence.skipped for index in range(part.start, part.end)}
        numbers = sentence.parser.anywhere("number") if skipped else ()
        yield from (Constant(number) for start, _, number in numbers if start in skipped)

    def _has_counterexample(self, sentence: Sentence, condition: Condition) -> bool:
        """Whether "e.g." goes on with a value that a description rules out."""
        examples = self._find(sentence, "examples") if condition.grade is Grade.DESCRIBED else ()
        calls = ({condition.parameter: value.value} for values in examples for value in values)
        is_single = sentence.scope.kind(condition.parameter) in (Kind.NUMBER, Kind.STRING)
        return is_single and any(judge(condition, call) is Truth.BROKEN for call in calls)

    def _is_advice(self, sentence: Sentence, condition: Condition, home: Sentence) -> bool:
        """Whether a bound without "must" stands among tips on how to tune the value."""
        is_soft = (
            domain_of(condition.predicate) is Kind.NUMBER
            and "must" not in home.segment.text.lower()
        )
        is_in_reach = sentence is home or condition.grade is Grade.STATED
        return is_soft and is_in_reach and any(sentence.parser.anywhere("advice"))

    def _undoes(self, sentence: Sentence, condition: Condition, home: Sentence) -> bool:
        """Whether a sentence says, without naming any value, that other input is taken too."""
        is_of_shape = _is_of_shape(condition.predicate)
        is_of_values = not (is_about_types(condition.predicate) or is_of_shape)
        is_of_names = isinstance(condition.predicate, c.OneOf)
        is_described = condition.grade is Grade.DESCRIBED
        annotated = annotated_options(sentence.scope, condition.parameter)
        if annotated and {*annotated} <= {*p.values_of(condition.predicate)}:
            return False  # The annotation says that there are no others.
        if is_described and is_of_shape:
            is_unused = any(
                end == len(sentence.tokens) for end, _ in sentence.parser.matches("disuse", 0)
            )
            is_fixed = c.Free.MANY not in getattr(condition.predicate, "dimensions", ())
            others = self._find(sentence, "other_shape") or (
                is_fixed and self._find(sentence, "more_dimensions")
            )
            return is_unused or bool(others and not condition.when)
        if is_of_names and self._find(sentence, "other_name"):
            return True
        if (
            (is_described or is_of_names)
            and self._find(sentence, "extension")
            and not condition.when
        ):
            return True
        # A type line is the last word on the choices, whatever the entry says of "other values".
        is_settled = is_of_names and home.segment.context.is_label
        if not is_of_values or is_settled or sentence.segment.span < home.segment.span:
            return False
        is_repaired = not (is_of_names or self._find(sentence, "result")) and self._find(
            sentence, "repair"
        )
        return bool(is_repaired or self._find(sentence, "catch_all"))


def _cuts_a_figure(tokens: Sequence[Token], index: int) -> bool:
    """Whether a cut before this token parts a figure such as "2/7" or "0.1-0.4"."""
    for start in range(max(index - 2, 0), min(index, len(tokens) - 2)):
        first, sign, last = tokens[start : start + 3]
        is_joined = first.span.end == sign.span.start and sign.word in ("/", "-", "*", "**")
        if is_joined and first.word[:1].isdigit() and last.word[:1].isdigit():
            return True
    return False


def _against_default(condition: Condition, home: Sentence) -> Condition | None:
    default = home.scope.parameter(condition.parameter).default_value
    annotation = home.scope.fact(condition.parameter).annotation
    # The annotation has the last word on whether 'None' in quotes is a string.
    if default is None and "Literal" in annotation and not re.search("None['\"]", annotation):
        values = p.values_of(condition.predicate)
        choices = tuple(Constant(None) if value.value == "None" else value for value in values)
        return replace(condition, predicate=p.one_of(choices)) if choices else condition
    # These only mark an argument that was not given.
    if default in ("deprecated", "warn") or (default == -1 and condition.grade is Grade.DESCRIBED):
        return exempting(condition, Constant(default))
    # A list in passing that leaves out the default is not the whole list.
    is_in_passing = condition.grade is Grade.DESCRIBED and not home.segment.context.is_label
    if not (is_in_passing and isinstance(condition.predicate, c.OneOf)):
        return condition
    lacks_default = (
        default is not UNKNOWN and holds(condition, {condition.parameter: default}) is False
    )
    return None if lacks_default or _are_samples(condition, home) else condition


def _are_samples(condition: Condition, home: Sentence) -> bool:
    """Whether it lists some of the world's languages, say, with no word that closes the list."""
    text = home.segment.text
    is_closed = re.search(_CLOSING, text) or (
        home.segment.bullets and not limits_of([condition.predicate])
    )
    gloss = re.split(r"""['"`(:]""", text)[0]
    return not is_closed and bool(
        re.search(ENDLESS, f"{condition.parameter.rpartition('_')[2]} {gloss}")
    )


def _is_for_one_case(condition: Condition) -> bool:
    """Whether it names the values to use, or to avoid, while another argument is so."""
    is_of_values = p.values_of(condition.predicate) or p.values_of(p.negation(condition.predicate))
    others = set(c.mentioned(condition.when or c.ANYTHING)) - {condition.parameter}
    return bool(is_of_values and others)


def _is_testable(predicate: Predicate) -> bool:
    return all(type(part).__module__ == c.__name__ for part in c.walk(predicate))


def _contradicts(case: Predicate, condition: Condition) -> bool:
    """Whether all that the case describes, its limits aside, breaks the condition."""
    if (
        p.values_of(case)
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
