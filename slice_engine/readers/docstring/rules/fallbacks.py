"""Behaviour that a docstring defines for input outside a condition, which cancels the condition."""

import re
from collections.abc import Iterator
from dataclasses import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Predicate
from slice_engine.contract.evaluate import holds, is_true_of
from slice_engine.contract.samples import limits_of, numbers_around
from slice_engine.readers.docstring.rules.meaning import negation, without_types
from slice_engine.readers.docstring.rules.scan import Scan
from slice_engine.readers.docstring.sentences import Section

_ERROR = re.compile(
    r"rais|throw|error|exception|reject|refus|forbid|undefined|unspecified|fail|wrong|meaningless"
    r"|garbage|crash|\bhang|not (?:allowed|permitted|accepted)|\bno nan\b|발생|오류|예외"
)
_NO_ERROR = re.compile(
    r"\b(?:instead of|rather than|without|no|not|never) (?:a )?(?:rais|throw|error|exception|fail)"
)
_INVALID = re.compile(r"\b(?:invalid|illegal|unsupported|not (?:valid|supported))\b")
# These words alone say that other input is provided for.
_PROVISION = re.compile(
    r"\b(?:unknown|unrecogni[sz]ed|unlisted|(?:any|every)thing (?:else|outside|beyond)|others"
    r"|(?:any|all|every) other|other (?:values|strings|names|inputs)|outside|out of (?:range|bounds)"
    r"|clamped|clipped|capped|swapped|rescaled|(?:re)?normali[sz]ed|coerced|saturated?"
    r"|wrap(?:s|ped)? a?round)\b|그외|그밖|알수없는|벗어|잘라|잘린|맞춘다|맞춰|보정|바꿔|바꾼다"
)
# One of these must meet one of the next: "longer ones / are cut".
_DEVIATION = re.compile(
    r"\b(?:out of|beyond|(?:is|are|do|does|if) not|other|else|larger|smaller|longer|shorter|higher"
    r"|lower|bigger|too|excess|extra|surplus|if (?:needed|necessary)|automatically|silently|anyway"
    r"|for you|internally|beforehand|regardless|invalid|illegal|unsupported)\b|넘으면|아니면|않으면"
)
_REPAIR = re.compile(
    r"\b(?:clamp|clip|swap|rescal|normali[sz]|truncat|trimm|cut|round|padd|treated|falls? back"
    r"|replaced|ignored|skipped|dropped|removed|adjusted|corrected|converted|sorted|reversed"
    r"|wrap|reduced|accepted|allowed|fine|works?\b|tolerated|used\b|taken|counts? as|becomes?"
    r"|(?:lower|upper) ?cased?|stripped)|무시|간주|처리"
)
_CONVERSION = re.compile(r"\b(?:coerced|converted|cast|rounded|truncated)\b")
_EXTENSION = re.compile(r"\b(?:may|can) also be (?:a|any|some) ")
_BREACH = re.compile(r"if (?:not|(?:they|it) (?:are|is|do|does) not|they differ)\b")
_OVERRULING = re.compile(r"(?:otherwise|if both)\b.*\b(?:ignored|precedence|overrid|wins)")
_OTHERWISE = re.compile(r"\b(?:otherwise|if not|or else)\b")
_PREMISE = re.compile(r"\b(?:if|when)\b(?! not)")
_DENIALS = frozenset("non not no never without".split())

_CONTAINERS: list[object] = ["", "a", "ab", [], [1], [2, 1], [1, 1], [-1], [0], [1, 2, 3]]
_PAIRS: list[tuple[object, object]] = [(1, 2), (2, 1), ([1], [1, 2]), ([1, 2], [1])]
_LONGEST_SAMPLE = 1500


def is_about_failing(words: str) -> bool:
    """Tell "invalid values raise" from "invalid values are skipped"."""
    if _ERROR.search(_NO_ERROR.sub("", words)):
        return True
    return bool(_INVALID.search(words)) and not (_REPAIR.search(words) or _PROVISION.search(words))


def cases(scan: Scan, parameter: str, is_near: bool) -> Iterator[Predicate]:
    """Yield the situations, such as "if n is negative", that a sentence provides for."""
    scope = replace(scan.scope, entry=(parameter,), topic=None) if is_near else scan.scope
    parser = scan.parser(scope)
    is_in_entry = is_near and scan.sentence.context.section is Section.PARAMETERS
    denials = (index for index, token in enumerate(scan.tokens) if token.word in _DENIALS)
    denied = {index + distance for index in denials for distance in (1, 2, 3)}
    for start, token in enumerate(scan.tokens):
        if start in scan.read or (start in denied and token.word not in ("if", "when")):
            continue
        found = parser.longest_first("ko_case", start)[:1] if scan.is_korean else []
        if token.word in ("if", "when", "or", "for"):
            found += parser.longest_first("case", start + 1)
        if not parser.match("literal", start):
            found += parser.longest_first("sample", start)[:1]
        for _, clause in found:
            yield from _said_of(parameter, clause.predicate)
        if is_in_entry and not found and token.word in ("negative", "empty"):
            yield from parser.match("adjective", start).values()


def contradicts(case: Predicate, condition: Condition) -> bool:
    """Whether all that the case describes, its limits aside, breaks the condition."""
    if condition.is_type_check or _parts_tested(case) != _parts_tested(condition.predicate):
        return False
    as_condition = Condition(condition.parameter, case, condition.span)
    described = [call for call in _sample_calls(case, condition) if holds(as_condition, call)]
    return bool(described) and all(holds(condition, call) is False for call in described)


def repairs(scan: Scan, previous: Scan, condition: Condition) -> bool:
    """Whether a sentence says that bad input is put right, without saying which."""
    # Before the condition, such words in its own sentence say what the function is for.
    is_home = scan.sentence.span.overlaps(condition.span)
    words = scan.unread_words_from(condition.span.start) if is_home else scan.unread_words
    if re.match(r"(?:the )?(?:result|return|output)", words):
        return False
    if _EXTENSION.search(words):
        return True
    if condition.is_type_check:
        return bool(_CONVERSION.search(words) and _DEVIATION.search(words))
    # An "otherwise" answers the nearest "if".
    has_premise = condition.when or _PREMISE.search(f"{previous.unread_words} {scan.unread_words}")
    if _OTHERWISE.search(words) and not has_premise:
        return True
    return bool(_PROVISION.search(words) or (_DEVIATION.search(words) and _REPAIR.search(words)))


def undoes(sequel: Scan, condition: Condition) -> bool:
    """Whether the sentence after a rule between parameters says how a breach is handled."""
    if len(condition.parameters) < 2:
        return False
    words = " ".join(token.word for token in sequel.tokens)
    if is_about_failing(words):
        return False
    if condition.is_about_presence:
        is_exclusion = c.IsNone() in c.disjuncts(condition.predicate)
        return is_exclusion and bool(_OVERRULING.match(words))
    return not condition.when and bool(_BREACH.match(words) and _REPAIR.search(words))


def _said_of(parameter: str, predicate: Predicate) -> Iterator[Predicate]:
    is_negated = isinstance(predicate, c.Not)
    for part in c.conjuncts(negation(predicate) if is_negated else predicate):
        if isinstance(part, c.About) and part.parameter == parameter:
            said = without_types(negation(part.predicate) if is_negated else part.predicate)
            if said != c.ANYTHING:
                yield said


def _sample_calls(case: Predicate, condition: Condition) -> list[dict[str, object]]:
    name, *others = condition.parameters
    if others:
        return [{name: own, **dict.fromkeys(others, other)} for own, other in _PAIRS]
    numbers = [n for n in numbers_around([case, condition.predicate]) if n not in limits_of([case])]
    if not isinstance(case, c.Of | c.Has | c.Not) or is_true_of(case, 1):
        return [{name: number} for number in numbers]
    singles = [[number] for number in numbers]
    lengths = [[1] * int(number) for number in numbers if 0 <= number < _LONGEST_SAMPLE]
    return [{name: value} for value in (*_CONTAINERS, *singles, *lengths)]


def _parts_tested(predicate: Predicate) -> set[str]:
    """A rule on items says nothing of an empty list, so the two are kept apart."""
    steps = (part.step for part in c.walk(predicate) if isinstance(part, c.Of))
    return {"length" if step is c.Step.LENGTH else "items" for step in steps}
