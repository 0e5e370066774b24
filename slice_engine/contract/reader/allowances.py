"""Words that take a condition back: special values, fallbacks and repairs.

"Must be positive. Pass -1 for no limit." lets -1 through. "Between 0 and 100; anything else is
clamped." is no condition at all. An allowance cancels only what it contradicts.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import Condition, Constant, Predicate
from slice_engine.contract.evaluate import satisfies
from slice_engine.contract.reader.grammar import Parser
from slice_engine.contract.reader.meaning import without_types
from slice_engine.contract.reader.predicates import one_of
from slice_engine.contract.reader.scan import GRAMMAR, Scan
from slice_engine.contract.samples import limits_of, numbers_around
from slice_engine.contract.sentences import Section

_ERROR = re.compile(
    r"rais|throw|error|exception|reject|refus|forbid|undefined|unspecified|fail"
    r"|wrong|meaningless|garbage|crash|\bhang|not (?:allowed|permitted|accepted)"
    r"|\bno nan\b|발생|오류|예외",
    re.IGNORECASE,
)
_NO_ERROR = re.compile(
    r"\b(?:instead of|rather than|without|no|not|never) (?:a )?(?:rais|throw|error|exception|fail)\w*"
)
_INVALID = re.compile(r"\b(?:invalid|illegal|unsupported|not (?:valid|supported))\b")
_CATCH_ALL = re.compile(
    r"\b(?:unknown|unrecogni[sz]ed|unlisted|(?:any|every)thing (?:else|outside|beyond)|(?:any|all|every) other"
    r"|others|other (?:values|strings|names|inputs)|outside|out of (?:range|bounds))\b|그외|그밖|알수없는|벗어"
)
_SURE_REPAIR = re.compile(
    r"\b(?:clamped|clipped|capped|swapped|rescaled|(?:re)?normali[sz]ed|coerced|saturated?"
    r"|wrap(?:s|ped)? (?:a)?round)\b|잘라|잘린|맞춘다|맞춰|보정|바꿔|바꾼다",
    re.IGNORECASE,
)
_REPAIR = re.compile(
    r"\b(?:clamp|clip|swap|rescal|normali[sz]|truncat|trimm|cut|round|padd|treated|falls? back"
    r"|replaced|ignored|skipped|dropped|removed|adjusted|corrected|converted|sorted|reversed"
    r"|wrap|reduced|accepted|allowed|fine|works?\b|tolerated|used\b|taken|counts? as|becomes?)"
    r"|무시|간주|처리",
    re.IGNORECASE,
)
_DEVIATION = re.compile(
    r"\b(?:outside|out[ -]of|beyond|(?:is|are|do|does|if) ?n[o'’]t|others?|else|larger|smaller|longer"
    r"|shorter|higher|lower|bigger|too|excess|extra|surplus|if (?:needed|necessary)|automatically"
    r"|silently|anyway)\b|벗어|넘으면|아니면|않으면",
    re.IGNORECASE,
)
_OTHERWISE = re.compile(r"\b(?:otherwise|if not|or else)\b", re.IGNORECASE)
_OFFERING = frozenset("or use pass passing set to of == is if when give specify with".split())
_EXPLAINING = frozenset(
    "means mean disables indicates stands denotes selects gives turns for".split()
)
_CONTAINER_SAMPLES: list[object] = ["", "a", "ab", [], [1], [2, 1], [1, 1], [-1], [0], [1, 2, 3]]


def allow(condition: Condition, home: int, scans: list[Scan]) -> Condition | Scan:
    """Return the condition with its special values, or the sentence that cancels it."""
    if any(isinstance(part, c.IsNone) for part in c.walk(condition.predicate)):
        return condition
    for index, scan in enumerate(scans):
        rest = scan.unread_words
        if not rest or scan.sentence.context.section is Section.RAISES or _is_about_failing(rest):
            continue
        is_near = _is_near(condition, home, index, scans)
        is_named = any(token.name == condition.parameter for token in scan.left_over)
        if not (is_near or is_named or len(scan.scope.facts.names) == 1):
            continue
        cases = list(_cases(scan, condition.parameter, is_near))
        for value in _special_values(scan, condition.parameter, is_near):
            condition = _exempting(condition, value)
        if "nan" in rest.lower().split() and not {q.FINITE, q.NAN} & set(
            c.walk(condition.predicate)
        ):
            condition = _exempting_nan(condition)
        for case in map(without_types, cases):
            if (
                isinstance(case, c.Compare)
                and case.operator == "=="
                and isinstance(case.operand, Constant)
            ):
                condition = _exempting(condition, case.operand)
            elif isinstance(case, c.IsNone):
                condition = _exempting(condition, Constant(None))
            elif _contradicts(case, condition):
                return scan
        is_vague = not cases and (is_near or is_named) and (index >= home or is_named)
        if is_vague and _repairs(rest, condition, scans[index - 1] if index else scan):
            return scan
    return condition


def _is_about_failing(words: str) -> bool:
    """Tell "invalid values raise" from "invalid values are skipped"."""
    is_mended = _REPAIR.search(words) or _SURE_REPAIR.search(words)
    return bool(
        _ERROR.search(_NO_ERROR.sub("", words)) or (_INVALID.search(words) and not is_mended)
    )


def _is_near(condition: Condition, home: int, index: int, scans: list[Scan]) -> bool:
    """Whether a sentence goes on about the condition's parameter without naming it."""
    entry = scans[index].sentence.context.parameters
    if entry or scans[home].sentence.context.parameters:
        return condition.parameter in entry
    names_another = any(t.name not in (None, *condition.parameters) for t in scans[index].left_over)
    return index == home or (index == home + 1 and not names_another)


def _cases(scan: Scan, parameter: str, is_near: bool) -> Iterator[Predicate]:
    """Yield the situations, such as "if n is negative", for which the text defines behaviour."""
    scope = replace(scan.scope, entry=(parameter,), topic=None) if is_near else scan.scope
    parser = Parser(GRAMMAR, scan.tokens, scope)
    for start, token in enumerate(scan.tokens):
        before = scan.tokens[max(start - 3, 0) : start]
        is_denied = any(t.word in ("non", "not", "no", "never", "without") for t in before)
        if start in scan.read or (is_denied and token.word not in ("if", "when")):
            continue
        is_premise = token.word in ("if", "when", "or", "for")
        found = parser.longest_first("case", start + 1) if is_premise else []
        found += parser.longest_first("ko_case", start)[:1]
        samples = (
            [] if parser.match("literal", start) else parser.longest_first("sample", start)[:1]
        )
        found += samples
        for _, clause in found:
            predicate, holds = clause.predicate, True
            if isinstance(predicate, c.Not):
                predicate, holds = predicate.predicate, False
            for part in c.conjuncts(predicate):
                if isinstance(part, c.About) and part.parameter == parameter:
                    inner = part.predicate
                    yield (
                        inner
                        if holds
                        else inner.predicate
                        if isinstance(inner, c.Not)
                        else c.Not(inner)
                    )
        is_in_entry = is_near and bool(scan.sentence.context.parameters)
        if is_in_entry and not samples and token.word in ("negative", "empty"):
            yield from parser.match("adjective", start).values()


def _special_values(scan: Scan, parameter: str, is_near: bool) -> Iterator[Constant]:
    parser = Parser(GRAMMAR, scan.tokens, scan.scope)
    words = [token.word for token in scan.tokens]
    start = 0
    while start < len(words):
        end, value = next(iter(parser.longest_first("literal", start)), (start + 1, None))
        if value and start not in scan.read and words[start] not in ("one", "two", "true", "false"):
            before = scan.tokens[max(start - 3, 0) : start]
            is_offered = not before or (
                before[-1].word in _OFFERING
                and before[-1].word not in ("to", "of", "is", "with", "==")
            )
            is_assigned = any(t.name == parameter for t in before) and before[-1].word in _OFFERING
            is_explained = bool(_EXPLAINING.intersection(words[end : end + 1]))
            is_result = any(t.word.startswith(("return", "give", "yield", "get")) for t in before)
            is_in_entry = bool(scan.sentence.context.parameters and words[start])
            is_own = is_near and (is_offered or is_explained or is_in_entry)
            is_korean = bool(re.match("[이은는을를일면]", "".join(words[end : end + 1])))
            if not is_result and (
                is_own or (is_assigned and is_explained) or (is_near and is_korean)
            ):
                yield value
        start = end


def _exempting(condition: Condition, value: Constant) -> Condition:
    if (
        value.number is not None
        and isinstance(condition.predicate, c.OneOf)
        and not limits_of([condition.predicate])
    ):
        return condition  # A number near a list of names is about something else.
    special = one_of((value,))
    bare = replace(
        condition, unless=tuple(p for p in condition.unless if not isinstance(p, c.About))
    )
    has_others = len(condition.parameters) > 1 and not isinstance(value.number, int | float)
    if satisfies(bare, {condition.parameter: value.value}) is False or (
        has_others and value.value is None
    ):
        is_scalar_rule = not any(isinstance(part, c.Of) for part in c.walk(condition.predicate))
        if is_scalar_rule or value.number is None:
            return replace(condition, unless=tuple(dict.fromkeys([*condition.unless, special])))
    return condition


def _exempting_nan(condition: Condition) -> Condition:
    match condition.predicate:
        case c.Compare() | c.Between() | c.Not(c.Compare()):
            return replace(condition, predicate=c.any_of([q.NAN, condition.predicate]))
        case c.Of(c.Step.EACH, c.Compare() | c.Between() | c.Not(c.Compare()) as item):
            return replace(condition, predicate=c.Of(c.Step.EACH, c.any_of([q.NAN, item])))
    return condition


def _contradicts(case: Predicate, condition: Condition) -> bool:
    """Whether everything that the case describes, limits aside, breaks the condition."""
    if condition.is_type_check or case == c.ANYTHING:
        return False
    name = condition.parameter
    as_condition = Condition(name, case, condition.span)
    calls: list[dict[str, object]]
    if len(condition.parameters) > 1:
        others = [other for other in condition.parameters if other != name]
        calls = [
            {name: v, **dict.fromkeys(others, w)}
            for v, w in ((1, 2), (2, 1), ([1], [1, 2]), ([1, 2], [1]))
        ]
    else:
        limits = limits_of([case])
        numbers = [n for n in numbers_around([case, condition.predicate]) if n not in limits]
        is_of_parts = (
            isinstance(case, c.Of | c.Has | c.Not) and satisfies(as_condition, {name: 1}) is False
        )
        lists = [[n] for n in numbers] + [[1] * int(n) for n in numbers if 0 <= n < 1500]
        calls = [
            {name: value} for value in ([*_CONTAINER_SAMPLES, *lists] if is_of_parts else numbers)
        ]
    described = [call for call in calls if satisfies(as_condition, call)]
    kept = (satisfies(condition, call) for call in described)
    return (
        bool(described)
        and all(verdict is False for verdict in kept)
        and _same_sort(case, condition)
    )


def _same_sort(case: Predicate, condition: Condition) -> bool:
    """A rule on items says nothing of an empty list, and a crash on a sample is no contradiction."""

    def steps(predicate: Predicate) -> set[bool]:
        return {part.step is c.Step.LENGTH for part in c.walk(predicate) if isinstance(part, c.Of)}

    return steps(case) == steps(condition.predicate)


def _repairs(words: str, condition: Condition, previous: Scan) -> bool:
    """Whether the words say that bad input is put right, without saying which."""
    if re.match(r"(?:the )?(?:result|return|output)", words, re.IGNORECASE):
        return False
    if condition.is_type_check:
        return bool(
            re.search(r"\b(?:coerced|converted|cast)\b", words) and _DEVIATION.search(words)
        )
    # An "otherwise" answers the nearest "if".
    has_own_premise = any(
        token.word in ("if", "when") for token in previous.left_over
    ) or re.search(r"\b(?:if|when)\b(?! not)", words, re.IGNORECASE)
    is_alternative = _OTHERWISE.search(words) and not has_own_premise and not condition.when
    return bool(
        is_alternative
        or _SURE_REPAIR.search(words)
        or _CATCH_ALL.search(words)
        or ((_DEVIATION.search(words) or _INVALID.search(words)) and _REPAIR.search(words))
    )
