"""Where a clause may be believed, given the words around it that were not understood."""

import re
from collections.abc import Sequence

from slice_engine.readers.docstring.rules.tokens import Token
from slice_engine.syntax.signature import Signature


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


OBLIGATION = re.compile(
    r"\b(?:must|should|shall|cannot|can['’]t|may not|(?:ha(?:s|ve)|needs?) to|required|assume[sd]?"
    r"|guaranteed|expected to|not (?:allowed|permitted))\b|야\s*(?:만\s*)?[한합하함]|안\s*[된됩]|수\s*없",
    re.IGNORECASE,
)
HEDGE = re.compile(
    r"\b(?:ideally|typically|usually|normally|generally|in general|probably|preferably|preferred"
    r"|recommend\w*|advis\w+|suggest\w*|often|commonly|mostly|most (?:cases|uses)|roughly|sensible"
    r"|approximately|(?:if|where|when) possible|for (?:best|better|good|optimal|fast\w*|speed"
    r"|efficiency|performance|accura\w+)|works? best|rule of thumb|(?:papers|studies) report"
    r"|need not|(?:not|n['’]t) (?:have|need|required) to"
    r"|not necessarily|not (?:enforced|a (?:hard|strict)))\b|권장|보통|가급적|좋",
    re.IGNORECASE,
)
_JUDGE_NAME = re.compile(
    r"(?:^|_)(?:valid(?:ate)?|verify|acceptable|allowed|eligible|legal|ok)(?:_|$)"
)
_JUDGE_SUMMARY = re.compile(
    r"(?:whether|\bif\b|\bthat\b)[^.;]{0,80}\b(?:valid|acceptable|well-formed|allowed|legal|eligible"
    r"|strong|secure|safe|usable|suitable|correct|permitted"
    r"|qualifies|conforms|complies|satisfies|meets|follows|obeys|passes|enough)\b"
    r"|^\W*(?:validate|verify)\b|\b(?:problems|violations|errors) (?:with|in|found)\b|유효한지|검증"
    r"|\blist of (?:problems|violations|errors)\b|\b(?:that|which|who) (?:pass|qualify|are eligible)\b",
    re.IGNORECASE,
)
_JUDGING = re.compile(
    r"\b(?:whether|true|check|tell|test|validate|verify|problems|violations|errors"
    r"|only|keep|filter|select)|유효|검증",
    re.I,
)

# A phrase that opens with one of these limits whatever follows it.
_LIMITING = _words(
    "if when whenever unless otherwise else for to in on with without while once after before "
    "under during as only except until depending upon by then either or even although though "
    "previously formerly"
)
_CONDITIONAL = _words("if when whenever unless otherwise else except until")
_ASKING = _words("check checks test tests determine determines tell tells see true")
RESULT_WORDS = _words(
    "return returns returned returning result results output outputs yield yields"
)
_JOINERS = _words(", and but where : ( -- - note")
_EXPLAINING = _words("because since so e.g. i.e. default defaults like such measured expressed")
_NEW_CLAUSE = _words(
    "return returns returning find compute calculate determine count check apply use write create "
    "build convert remove sort print generate make get give produce you your we the this it each "
    "every all both where which a there its they implement deletes takes"
)
_VERBS = _words("must should is are has have cannot may can will need needs")
_DESCRIBING = _words(
    "giving specifying representing indicating describing defining controlling denoting "
    "containing holding used that which"
)
_LONGEST_LABEL = 12
_QUALIFYING = _CONDITIONAL | _words("or for only but")


def is_judge(signature: Signature, summary: str) -> bool:
    """Whether the function tests rules, so that bad input is its job."""
    is_by_summary = _JUDGE_SUMMARY.search(summary) and _JUDGING.search(summary)
    return bool(_JUDGE_NAME.search(signature.name.lower()) or is_by_summary)


def may_start(tokens: Sequence[Token], position: int) -> bool:
    if position == 0 or (previous := tokens[position - 1].word) in _JOINERS:
        return True
    return previous == "that" and position > 1 and tokens[position - 2].word == "note"


def may_describe(before: Sequence[Token]) -> bool:
    """Whether words that follow these in an entry are still about the entry's own parameter."""
    words = [token.word for token in before]
    is_clause = any(
        word in ("that", "which", "whose", "where", "function", "e.g.", "or") for word in words
    )
    return not is_clause and len(words) <= _LONGEST_LABEL and words[-1:] not in (["and"], ["but"])


def is_limited_by(before: Sequence[Token]) -> bool:
    """Whether unread words earlier in the sentence may restrict what follows."""
    words = [token.word for token in before]
    is_aside = bool(words) and words[-1] in ("where", "which", "that", "(")
    for index, word in enumerate(words):
        opens_phrase = index == 0 or words[index - 1] in (",", ":", "(", "and", "but")
        is_question = index > 0 and words[index - 1] in _ASKING
        if opens_phrase and word in _LIMITING and "given" not in words[index : index + 3]:
            return True
        if word in _CONDITIONAL and not (is_question or is_aside):
            return True
    return False


def is_only_if(tokens: Sequence[Token]) -> bool:
    """Whether the premise is what is demanded, as in "can only be set if lines is True"."""
    words = [token.word for token in tokens]
    return any(
        word == "only"
        and words[index + 1 : index + 2] == ["be"]
        and not _CONDITIONAL.isdisjoint(words[index:])
        for index, word in enumerate(words)
    )


def may_end_case(tokens: Sequence[Token], position: int) -> bool:
    """Whether a situation is complete. More alternatives only widen it, so they may follow."""
    rest = [token.word for token in tokens[position:] if token.word not in (",", "(", ")")]
    is_complete = not rest or rest[0] in _EXPLAINING or (len(rest) <= 4 and "otherwise" in rest)
    return is_complete or rest[:2] in (["or", "if"], ["or", "when"])


def may_end(tokens: Sequence[Token], position: int, is_description: bool = False) -> bool:
    """Whether the words that follow leave a clause that ends here as it is."""
    rest = [token.word for token in tokens[position:]]
    while rest[:1] == [")"]:
        rest.pop(0)
        if rest and rest[0] not in _QUALIFYING and rest[0] != ",":
            return not _CONDITIONAL.intersection(rest)
    if not rest:
        return True
    if rest[0] == "(":
        aside = rest[1 : rest.index(")")] if ")" in rest else rest[1:]
        is_harmless = aside[:1] in (["no"], ["in"], ["not"]) or _EXPLAINING.intersection(aside[:1])
        after = len(tokens) - len(rest) + len(aside) + 2
        return bool(is_harmless) and may_end(tokens, after, is_description)
    is_joined = rest[0] in (",", "and", "--", ":", "where")
    following = (
        [word for word in rest if word not in (",", "and", "--", ":")] if is_joined else rest
    )
    if (
        not following
        or following[0] in _EXPLAINING
        or following[:2] in (["for", "example"], ["as", "in"])
    ):
        return True
    if following[0] in ("or", "otherwise", "else") and "," in rest[:1]:
        # The special value or fallback that follows is weighed with the other allowances.
        after_or = tokens[len(tokens) - len(rest) + 2 :][:1]
        return following[0] != "or" or any(token.value or token.word == "-" for token in after_or)
    if following[:2] == ["ignored", "otherwise"] or following[:3] == ["otherwise", "it", "is"]:
        return True
    if is_description and not is_joined:
        return following[0] in _DESCRIBING | {"of"} and not _QUALIFYING.intersection(following)
    if not is_joined:
        return False
    if is_description and following[0] in ("optional", "in", "inclusive"):
        return not _QUALIFYING.intersection(following)
    if following[0] in _NEW_CLAUSE and following[0] not in ("the", "a"):
        return not {"unless", "except"}.intersection(following)
    starts_with_name = any(token.name for token in tokens[position : position + 3])
    has_verb = bool(_VERBS.intersection(following))
    is_new = following[0] in _VERBS | {"the", "a"} or starts_with_name or rest[:2] == [",", "but"]
    return is_new and has_verb and not {"unless", "except", "but"}.intersection(following)
