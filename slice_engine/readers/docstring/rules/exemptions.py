"""Check each condition against the rest of its docstring, which may loosen or cancel it.

"Must be positive. Pass -1 for no limit." lets -1 through. "Between 0 and 100; anything else is
clamped." is no condition at all. A sentence cancels only what it contradicts.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import Condition, Constant, Grade, Predicate
from slice_engine.contract.domains import domain_of
from slice_engine.contract.evaluate import Truth, holds, is_true_of, judge
from slice_engine.contract.kinds import Kind
from slice_engine.contract.ordering import is_about_types
from slice_engine.contract.samples import limits_of, numbers_around
from slice_engine.readers.docstring.document import DocstringDocument
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.options import ENDLESS, annotated_options
from slice_engine.readers.docstring.rules.sentence import Sentence
from slice_engine.readers.docstring.segments import Section
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.syntax.text import Span

_VALIDATOR_NAME = r"(?i)(?:^|_)(?:valid(?:ate)?|verify|acceptable|allowed|eligible|legal|ok)(?:_|$)"
# A "valid" within a demand makes no validator: "a function that doubles n, which must be a valid int".
_DEMANDS_VALIDITY = r"""(?isx)
      \A(?:(?!valid|verif).)* \b(?:must|should|(?:has|have|got)\ to) (?:\s+\w+){1,4} \s+valid\b
    | \A(?:(?!valid|verif|\b(?:whether|if)\b).)* \b(?:must|ensuring|requiring|provided)\b .*\bvalid\b"""
_CLOSING = r"""(?ix) [{|] | \b(?: or | (?:one|type|kind)\s+of | choose | only | can | options | choices
    | valid | possible | allowed | supported | available )\b"""
_CONTAINERS: list[object] = ["", "a", "ab", [], [1], [2, 1], [1, 1], [-1], [0], [1, 2, 3]]
_PAIRS: list[tuple[object, object]] = [(1, 2), (2, 1), ([1], [1, 2]), ([1, 2], [1])]


class Cancelled(NamedTuple):
    """A condition that other words of the docstring take back."""

    condition: Condition
    by: Span


def is_validator(prose: Sequence[Sentence], document: DocstringDocument) -> bool:
    """Whether the function's job is to test the rules that it lists, so it must take bad input."""
    says_so = prose and not prose[0].scope.entry and any(prose[0].parser.anywhere("validating"))
    says_so = says_so and not re.search(_DEMANDS_VALIDITY, prose[0].segment.text)
    return bool(says_so or re.search(_VALIDATOR_NAME, document.signature.name))


def with_exemptions(
    condition: Condition, source: Sentence, prose: Sequence[Sentence]
) -> Condition | Cancelled:
    """Apply every sentence that is about the parameter to a condition that `source` states."""
    mention = re.compile(rf"(?<![A-Za-z_]){re.escape(condition.parameter)}(?![A-Za-z_])")
    current = condition
    for previous, sentence in zip([None, *prose], prose, strict=False):
        is_near = _is_near(sentence, condition, source, is_next=previous is source)
        if (is_near or mention.search(sentence.text)) and not _describes_failure(sentence):
            loosened = _loosened(sentence, current, source, is_near)
            sentence.exempts |= loosened != current
            if not loosened:
                return Cancelled(condition, sentence.span)
            current = loosened
    return _with_default(current, source) or Cancelled(condition, source.span)


def _is_near(sentence: Sentence, condition: Condition, source: Sentence, is_next: bool) -> bool:
    """Whether a sentence may be about the condition's parameter without naming it."""
    if sentence.scope.entry or source.scope.entry:
        return not {condition.parameter, *source.scope.entry}.isdisjoint(sentence.scope.entry)
    if sentence is source or len(sentence.scope.names) == 1:
        return sentence.span >= source.span
    return is_next and all(token.name in (None, *condition.parameters) for token in sentence.tokens)


def _describes_failure(sentence: Sentence) -> bool:
    """Tell "other values raise" from "other values are skipped"."""
    is_in_raises = sentence.context.section is Section.RAISES
    return is_in_raises or bool(sentence.find("failure") and not sentence.find("no_failure"))


def _loosened(
    sentence: Sentence, condition: Condition, source: Sentence, is_near: bool
) -> Condition | None:
    """Return what one sentence leaves of a condition."""
    if condition.is_about_presence:
        # "If both are given, a wins" allows both, but does not allow neither.
        tests = (getattr(part, "predicate", None) for part in c.disjuncts(condition.predicate))
        needs_one = c.GIVEN in tests and not condition.when
        return None if is_near and not needs_one and sentence.find("precedence") else condition
    cases = list(_handled_cases(sentence, condition.parameter))
    if any(_contradicts(case, condition) for case in cases):
        return None
    if is_near:
        if isinstance(condition.predicate, c.HasShape) and sentence.find("stack"):
            condition = _allowing_stacks(condition)
        elif not cases and _allows_others(sentence, condition, source):
            return None
        if _has_counterexample(sentence, condition) or _is_advice(sentence, condition, source):
            return None
    # A rule for one case may forbid a value that another entry offers in general.
    if _is_for_one_case(condition) and sentence.context != source.context:
        return condition
    for value in _special_values(sentence, condition.parameter, is_near):
        if _is_about_the_items(value, condition, sentence):
            continue
        if condition.predicate != c.Not(p.one_of((value,))):
            condition = _exempting(condition, value)
        elif not (condition.when or condition.exception):
            return None
    mentions_nan = not sentence.parts and any(token.word == "nan" for token in sentence.tokens)
    return _exempting_nan(condition) if is_near and mentions_nan else condition


def _handled_cases(sentence: Sentence, parameter: str) -> Iterator[Predicate]:
    """Yield the cases, such as "if n is negative", for which a sentence says what happens."""
    if sentence.scope.fact(parameter).is_gathered:
        return  # Of `*args`, "empty ones" are some of the arguments.
    for case in sentence.find("handled_case"):
        match case:
            case c.Not(c.About(name, inner)) if name == parameter:
                case = p.negation(inner)
            case c.About(name, inner) if name == parameter:
                case = inner
            case _ if any(c.mentioned(case)) or parameter not in sentence.scope.entry:
                continue
        test = p.without_types(p.singular_of(case))
        # The reader's own predicates, such as `Counted`, cannot be evaluated.
        is_resolved = all(type(part).__module__ == c.__name__ for part in c.walk(test))
        if test != c.ANYTHING and is_resolved:
            yield test


def _special_values(sentence: Sentence, parameter: str, is_near: bool) -> Iterator[Constant]:
    assigned = sentence.find("assignment")
    yield from (value for name, value in assigned if name == parameter)
    if not is_near:
        return
    is_key = sentence.segment.is_bullet and not sentence.parts
    keys = sentence.parser.matches("bullet_key", 0) if is_key else []
    yield from (token.value for _, tokens in keys[:1] for token in tokens if token.value)
    # What an option's own bullet goes on to quote is seldom another option.
    if not (keys and sentence.tokens[0].value):
        of_others = [value for name, value in assigned if name != parameter]
        yield from (value for value in sentence.find("special_value") if value not in of_others)
    # A clause that was skipped may say that its number is special.
    skipped = {index for part in sentence.skipped for index in range(part.start, part.end)}
    numbers = sentence.parser.anywhere("number") if skipped else ()
    yield from (Constant(number) for start, _, number in numbers if start in skipped)


def _is_about_the_items(value: Constant, condition: Condition, sentence: Sentence) -> bool:
    """In prose on how a list is processed, as in "if two items tie", a number is not the list."""
    is_offered = sentence.scope.entry or sentence.tokens[0].word in ("pass", "use")
    return (
        condition.predicate == c.IsType((Kind.LIST,)) and (value.number or 0) > 1 and not is_offered
    )


def _has_counterexample(sentence: Sentence, condition: Condition) -> bool:
    """Whether "e.g." goes on with a value that a description rules out."""
    examples = sentence.find("examples") if condition.grade is Grade.DESCRIBED else ()
    calls = ({condition.parameter: value.value} for values in examples for value in values)
    is_single = sentence.scope.kind(condition.parameter) in (Kind.NUMBER, Kind.STRING)
    return is_single and any(judge(condition, call) is Truth.BROKEN for call in calls)


def _is_advice(sentence: Sentence, condition: Condition, source: Sentence) -> bool:
    """Whether a bound without "must" stands among tips on how to tune the value."""
    is_soft = domain_of(condition.predicate) is Kind.NUMBER and "must" not in source.text.lower()
    applies = sentence is source or condition.grade is Grade.STATED
    return is_soft and applies and any(sentence.parser.anywhere("advice"))


def _allows_others(sentence: Sentence, condition: Condition, source: Sentence) -> bool:
    """Whether a sentence says, without naming any value, that other input is taken too."""
    predicate, find = condition.predicate, sentence.find
    is_choice, is_described = isinstance(predicate, c.OneOf), condition.grade is Grade.DESCRIBED
    annotated = annotated_options(sentence.scope, condition.parameter)
    if annotated and {*annotated} <= {*p.values_of(predicate)}:
        return False  # The annotation says that there are no others.
    if is_described and _is_of_shape(predicate):
        is_unused = len(sentence.tokens) in dict(sentence.parser.matches("unused", 0))
        is_fixed = c.Free.MANY not in getattr(predicate, "dimensions", ())
        others = find("other_shape") or (is_fixed and find("more_dimensions"))
        return is_unused or bool(others and not condition.when)
    # A choice may be a pattern, as in "'levelN', where N is a digit".
    choices = " ".join(str(choice.value) for choice in p.values_of(predicate))
    if is_choice and (find("other_name") or any(name in choices for name in find("placeholder"))):
        return True
    if (is_described or is_choice) and find("extension") and not condition.when:
        return True
    if is_choice and source.context.is_label:
        return False  # A type line's choices stand, whatever the entry says of "other values".
    if is_about_types(predicate) or _is_of_shape(predicate) or sentence.span < source.span:
        return False
    is_repaired = not (is_choice or find("result")) and find("repair")
    return bool(is_repaired or find("catch_all"))


def _with_default(condition: Condition, source: Sentence) -> Condition | None:
    """Return what the parameter's default leaves of a condition."""
    parameter = source.scope.parameter(condition.parameter)
    default, annotation = parameter.default_value, source.scope.fact(parameter.name).annotation
    # The annotation decides whether 'None' in quotes is a string.
    if default is None and "Literal" in annotation and not re.search("None['\"]", annotation):
        values = p.values_of(condition.predicate)
        choices = tuple(Constant(None) if value.value == "None" else value for value in values)
        return replace(condition, predicate=p.one_of(choices)) if choices else condition
    # These only mark an argument that was not given.
    if default in ("deprecated", "warn") or (default == -1 and condition.grade is Grade.DESCRIBED):
        return _exempting(condition, Constant(default))
    # A list in prose that leaves out the default is not the whole list.
    is_in_prose = condition.grade is Grade.DESCRIBED and not source.context.is_label
    if not (is_in_prose and isinstance(condition.predicate, c.OneOf)):
        return condition
    lacks_default = default is not UNKNOWN and holds(condition, {parameter.name: default}) is False
    return None if lacks_default or _are_samples(condition, source) else condition


def _are_samples(condition: Condition, source: Sentence) -> bool:
    """Whether it lists a few of many, such as languages, with no word that closes the list."""
    are_bullets = source.segment.bullets and not limits_of([condition.predicate])
    gloss = re.split(r"""['"`(:]""", source.text)[0]
    is_endless = re.search(ENDLESS, f"{condition.parameter.rpartition('_')[2]} {gloss}")
    return bool(is_endless) and not (are_bullets or re.search(_CLOSING, source.text))


def _is_for_one_case(condition: Condition) -> bool:
    """Whether it names the values to use, or to avoid, while another argument is so."""
    is_of_values = p.values_of(condition.predicate) or p.values_of(p.negation(condition.predicate))
    others = set(c.mentioned(condition.when or c.ANYTHING)) - {condition.parameter}
    return bool(is_of_values and others)


def _contradicts(case: Predicate, condition: Condition) -> bool:
    """Whether every sample value in the case, apart from its limits, breaks the condition."""
    is_comparable = _measured(case) == _measured(condition.predicate)
    if p.values_of(case) or condition.is_type_check or not is_comparable:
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


def _measured(predicate: Predicate) -> set[str]:
    """Return what it tests: the length, the items or the shape. For the value itself, nothing."""
    steps = (part.step for part in c.walk(predicate) if isinstance(part, c.Of))
    parts = {"length" if step is c.Step.LENGTH else "items" for step in steps}
    return {"shape"} if _is_of_shape(predicate) else parts


def _is_of_shape(predicate: Predicate) -> bool:
    return domain_of(c.disjuncts(predicate)[0]) is Kind.ARRAY


def _exempting(condition: Condition, value: Constant) -> Condition:
    """Let a value through, if the condition would stop it."""
    predicate = condition.predicate
    if isinstance(value.value, bool) and condition.when:
        return condition
    is_of_names = isinstance(predicate, c.OneOf) and not limits_of([predicate])
    is_of_parts = any(isinstance(part, c.Of | c.HasShape) for part in c.walk(predicate))
    if value.number is not None and (is_of_names or is_of_parts):
        return condition  # The number is about something else.
    own = tuple(special for special in condition.unless if not isinstance(special, c.About))
    verdict = holds(replace(condition, unless=own), {condition.parameter: value.value})
    if verdict is False and isinstance(predicate, c.OneOf):
        return replace(condition, predicate=c.OneOf((*predicate.choices, value)))
    is_incomparable = verdict is None and value.number is None and len(condition.parameters) > 1
    is_stopped = verdict is False or is_incomparable
    return _unless(condition, [p.one_of((value,))]) if is_stopped else condition


def _allowing_stacks(condition: Condition) -> Condition:
    """Let a shape have any dimensions in front."""
    match condition.predicate:
        case c.HasShape(sizes) if c.Free.MANY not in sizes:
            return replace(condition, predicate=c.HasShape((c.Free.MANY, *sizes)))
    return condition


def _exempting_nan(condition: Condition) -> Condition:
    match condition.predicate:
        case c.Compare() | c.Between() | c.Not(c.Compare()):
            return replace(condition, predicate=c.any_of([q.NAN, condition.predicate]))
        case c.Of(c.Step.EACH, c.Compare() | c.Between() | c.Not(c.Compare()) as item):
            return replace(condition, predicate=c.Of(c.Step.EACH, c.any_of([q.NAN, item])))
    return condition


def share_special_values(conditions: list[Condition]) -> list[Condition]:
    """Exempt each special value, such as "auto", from every other rule that it could break or crash."""
    specials = dict.fromkeys(
        (condition.parameter, special)
        for condition in conditions
        for special in condition.unless
        if not isinstance(special, c.About)
    )
    shared = []
    for condition in conditions:
        breaking = [
            special if name == condition.parameter else c.About(name, special)
            for name, special in specials
            if _may_break(special, name, condition)
        ]
        shared.append(_unless(condition, breaking))
    return shared


def _unless(condition: Condition, specials: list[Predicate]) -> Condition:
    return replace(condition, unless=tuple(dict.fromkeys([*condition.unless, *specials])))


def _may_break(special: Predicate, name: str, condition: Condition) -> bool:
    if condition.is_about_presence:
        return False
    if name != condition.parameter:
        return name in c.mentioned(condition.predicate)
    values = [constant.value for constant in c.constants(special)]
    return any(not holds(condition, {name: value}) for value in values or [None])
