"""Read the conditions that a docstring's sentences state."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from operator import or_

from slice_engine.base.limits import LONGEST_SENTENCE, MOST_CONDITIONS, limit_docstring
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.facts import Facts, Shape
from slice_engine.readers.docstring.rules import restraint
from slice_engine.readers.docstring.rules.allowances import Allowances
from slice_engine.readers.docstring.rules.descriptions import is_firm
from slice_engine.readers.docstring.rules.scan import Scan, scan_sentence
from slice_engine.readers.docstring.rules.scope import Scope, singular
from slice_engine.readers.docstring.rules.special_values import shared_among
from slice_engine.readers.docstring.rules.tokens import Token, tokenize
from slice_engine.readers.docstring.rules.values import NUMBER_WORDS, UNITS
from slice_engine.readers.docstring.sentences import Cancelled, Reading, Section, Sentence
from slice_engine.syntax.signature import Signature

_READ_SECTIONS = (Section.TEXT, Section.PARAMETERS, Section.PRECONDITIONS, Section.RAISES)
# Outside an entry, no clause of the grammar can match without one of these.
_CUE = re.compile(
    restraint.OBLIGATION.pattern
    + r"|\b(?:rais|throw|given|take|accept|receiv|requir|expect|need|only|restricted|limited"
    r"|constrained|confined|exclusive|invalid|illegal|forbid|disallow|prohibit|reject|refus|error"
    r"|never|not (?:valid|supported)|assum|ought|supposed|mandatory|no |none|neither|one of"
    r"|ensuring|do not pass|fail|not both|at most|no more)|[가-힣]",
)
_ABOUT_INPUT = re.compile(
    r"\b(?:inputs?|arguments?|parameters?|elements?|items?|entries|lists?|strings?|values?)\b|입력|리스트",
    re.IGNORECASE,
)
_ABOUT_BEHAVIOUR = re.compile(
    r"\b(?:(?:function|method|result|output|answer|you|we|subclass\w*|implementations?|callers?"
    r"|users?|value returned|return value|returned \w+) (?:\w+ )?(?:must|should|shall|ha(?:s|ve) to"
    r"|needs? to|cannot)|(?:must|should|shall|to) (?:not |always |then )?(?:return|yield|raise|print"
    r"|be (?:returned|called|used|implemented|overridden)))\b",
    re.IGNORECASE,
)
_DEMAND = re.compile(
    r"\b(?:must|cannot|may not|assume[sd]?|(?:is|are) (?:required|not allowed|not permitted)"
    r"|(?:should|shall|ha(?:s|ve) to|needs? to|expected to|guaranteed to) (?:not |never |all |always )?"
    r"(?:be|have|contain|match|lie|exceed|equal|consist|satisfy|start|end|sum|exist))\b"
    r"|야만?[한합하함]|안[된됩]|수없"
)
_RETURNS_NEW = {
    shape: re.compile(
        rf"^(?!.*\b(?:given|input|takes|accepts)\b).*\breturns? an? (?:\w+ )?{noun}\b"
    )
    for shape, noun in ((Shape.ITEMS, "list"), (Shape.TEXT, "string"), (Shape.MAPPING, "dict"))
}
_OPEN_LEAD_IN = re.compile(r"\b(?:must|should)\s*:$")


def read_rules(sentences: Sequence[Sentence], signature: Signature, facts: Facts) -> Reading:
    if not (sentences and signature.parameters) or restraint.is_judge(signature, sentences[0].text):
        return Reading()
    sentences = [it for it in sentences if it.context.section is not Section.EXAMPLES]
    cued = list(map(_is_cued, sentences))
    if not any(cued):
        return Reading()
    scans = _scan_all(sentences, cued, facts)
    if any(scan.read for scan in scans):
        for scan in scans:  # Any sentence may qualify a condition.
            scan.tokens = scan.tokens or _tokens_of(scan.sentence, facts)[:LONGEST_SENTENCE]
    stated = [condition for scan in scans for condition in scan.stated]
    conditions: dict[object, Condition] = {}
    cancelled = []
    allowances = Allowances(scans)
    for index, scan in enumerate(scans):
        implied = [it for it in scan.implied if is_firm(it, scan, stated, facts)]
        for found in sorted(scan.stated + implied, key=lambda condition: condition.span):
            allowed = allowances.weigh(found, index)
            if isinstance(allowed, Scan):
                cancelled.append(Cancelled(found, allowed.sentence.span))
                continue
            # A rule that is stated twice is kept once, with the exception that either names.
            first = conditions.setdefault(_sense(allowed), allowed)
            conditions[_sense(allowed)] = replace(
                first, exception=first.exception or allowed.exception
            )
    taken_back = [item.condition.span for item in cancelled]
    return Reading(
        tuple(shared_among(list(conditions.values()))),
        unread=tuple(
            scan.sentence.span
            for scan in scans
            if _is_unread(scan) and not restraint.HEDGE.search(scan.sentence.text)
        ),
        exhausted=frozenset(
            scan.sentence.span
            for scan in scans
            if scan.stated
            and scan.is_exhausted
            and not any(map(scan.sentence.span.overlaps, taken_back))
        ),
        cancelled=tuple(cancelled),
    )


def _is_cued(sentence: Sentence) -> bool:
    if sentence.context.section is Section.TEXT:
        return bool(_CUE.search(f"{sentence.text}{sentence.lead_in}".lower()))
    return sentence.context.section in _READ_SECTIONS


def _tokens_of(sentence: Sentence, facts: Facts) -> list[Token]:
    return tokenize(sentence.text, sentence.span.start, facts.names)


def _scan_all(sentences: Sequence[Sentence], cued: list[bool], facts: Facts) -> list[Scan]:
    words = re.findall(
        r"[a-z]+|\d+", " ".join([*facts.names, *(s.text for s in sentences)]).lower()
    )
    count = len(facts.names)
    counts = (str(count), *NUMBER_WORDS[count : count + 1]) if count > 1 else ()
    scope = Scope(
        facts,
        units=frozenset(UNITS[word] for word in words if word in UNITS),
        result_sorts=frozenset(
            shape for shape, said in _RETURNS_NEW.items() if said.match(" ".join(words))
        ),
        collectives=frozenset(singular(noun) for n, noun in pairwise(words) if n in counts),
    )
    scans: list[Scan] = []
    found = 0
    # The sentence before a cued one says what "it" means.
    for sentence, is_needed in zip(sentences, map(or_, cued, [*cued[1:], False]), strict=True):
        previous = scans[-1] if scans else None
        if not previous or previous.sentence.context != sentence.context:
            scope = replace(scope, entry=sentence.context.parameters, topic=None)
        tokens = _tokens_of(sentence, facts) if is_needed else []
        if is_needed and _may_read(sentence, tokens, previous, facts):
            lead_in = sentence.lead_in[:-1] if _OPEN_LEAD_IN.search(sentence.lead_in) else ""
            scan = scan_sentence(
                sentence, tokenize(lead_in, -len(lead_in), facts.names) + tokens, scope
            )
        else:
            scan = Scan(sentence, tokens[:LONGEST_SENTENCE], replace(scope, topic=None))
        scans.append(scan)
        scope = scan.scope
        found += len(scan.stated) + len(scan.implied)
        limit_docstring(found, MOST_CONDITIONS, "conditions")
    return scans


def _may_read(sentence: Sentence, tokens: list[Token], previous: Scan | None, facts: Facts) -> bool:
    if sentence.context.section not in _READ_SECTIONS or len(tokens) > LONGEST_SENTENCE:
        return False
    if restraint.HEDGE.search(sentence.text + " " + sentence.lead_in):
        return False
    if previous and (_opens_an_option(previous) or _ends_a_list(sentence, tokens, previous)):
        return False
    if sentence.lead_in.endswith(":") and not _OPEN_LEAD_IN.search(sentence.lead_in):
        lead_in = tokenize(sentence.lead_in[:-1], 0, facts.names)
        is_option = bool(sentence.context.parameters) or any(token.value for token in lead_in)
        return not (
            is_option
            or restraint.is_limited_by(lead_in)
            or re.search(r"\b(?:if|rules?|one of|either)\b", sentence.lead_in)
        )
    # A bullet within an entry describes one option, and binds only for that option.
    return not (
        sentence.is_bullet and sentence.context.parameters and not sentence.lead_in.endswith(":")
    )


def _opens_an_option(scan: Scan) -> bool:
    """Whether what follows may be the same thought: "If mode is 'a', do this; n must be even"."""
    if not scan.sentence.text.endswith(";"):
        return False
    opening = scan.left_over[:1] if 0 not in scan.read else []
    return (
        scan.sentence.lead_in.endswith(":")
        or any(token.value or token.word in ("if", "when", "unless") for token in opening)
        or any(key.value and sign.word in (":", "--") for key, sign in pairwise(scan.tokens))
    )


def _ends_a_list(sentence: Sentence, tokens: list[Token], previous: Scan) -> bool:
    """After a list, a sentence in lower case is the end of the one that led into it."""
    is_after_list = previous.sentence.is_bullet and not sentence.is_bullet
    return is_after_list and sentence.text[:1].islower() and not any(t.name for t in tokens)


def _is_unread(scan: Scan) -> bool:
    sentence = scan.sentence
    if sentence.context.section not in _READ_SECTIONS or not scan.tokens:
        return False
    if _OPEN_LEAD_IN.search(sentence.text):
        return False  # Its bullets answer for it.
    rest = scan.unread_words
    names_parameter = any(token.name for token in scan.left_over)
    if sentence.context.section is Section.PRECONDITIONS:
        return not scan.is_exhausted
    if sentence.context.section is Section.RAISES:
        return names_parameter and sentence.context.exception in ("ValueError", "TypeError")
    is_demand = _DEMAND.search(_ABOUT_BEHAVIOUR.sub("", rest))
    is_about_input = sentence.context.parameters or names_parameter or _ABOUT_INPUT.search(rest)
    return bool(is_demand and (is_about_input or scan.stated))


def _sense(condition: Condition) -> object:
    predicate = condition.predicate
    match predicate:
        case c.Not(c.Compare(operator, operand)):
            predicate = c.Compare(c.OPPOSITE[operator], operand)
        case c.AnyOf(parts):
            # "a excludes b" is "b excludes a".
            sides = (
                it if isinstance(it, c.About) else c.About(condition.parameter, it) for it in parts
            )
            return frozenset(sides), condition.when
    return condition.parameter, predicate, condition.when
