"""Find the clauses of a sentence that may state a condition, for a model to read.

This looks for key words, where the rules need a full parse. It separates what is asked of
an input from what the function does with it: "a sorted list" limits the input in "Return the
median of a sorted list", and not in "Return a sorted list".
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from slice_engine.base.wording import one_line
from slice_engine.contract.conditions import Grade
from slice_engine.readers.docstring.segments import Section, Segment


def any_word(*alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(alternatives)})\b", re.IGNORECASE)


_NON = "non-[a-z]+|non(?:empty|negative|zero)"
# "Empty" and "negative" are left out: unless denied, they name a case that the function handles.
LIMIT = any_word(
    f"positive|{_NON}|not|no|never|without|only|exactly|at least|at most|in the range|than",
    "above|below|under|up to|within|or (?:more|fewer|less)|sorted|ordered|[a-z]+scending|ascii",
    "(?:in|de)creasing|distinct|unique|different|same|equal|even|odd|prime|whole|natural|finite",
    r"square|multiple of|divisible|power of|(?:low|upp)er-?case|\d+|\w+-(?:digit|letter|element)",
    "(?:between|from) (?:zero|one)|(?:of|has|holds|contains) (?:three|four|five|six|seven|eight|nine|ten|twelve)",
)
CASE = any_word(r"(?:if|when)(?! (?:given|provided|specified|set|present)\b)|unless|except")
FAILURE = any_word(
    "(?:Value|Type|Assertion)Error|an error|a mistake|(?:is|are) (?:rejected|refused)|rejects|refuses"
)
_DEMAND = any_word(
    "must|should|shall|ought|(?:has|have|got|meant|supposed) to|needs?|requires?|mandatory",
    "(?:mustn|shouldn|can)[’']t|cannot|(?:may|can|will) (?:not|never|only)|(?:is|are|be) (?:never|always)",
    "(?:as|pre)sum(?:es?|ed|ing)|expects?|(?:is|are) (?:expected|required|invalid|undefined)",
    r"guarantee[sd]?|preconditions?|provided(?= \w)|(?:as|so) long as|insists?|demands?|rel(?:y|ies) on",
    "make sure|responsible|(?:not|don[’']t|never|only|always) (?:call|pass)|(?:restricted|limited) to",
    r"only (?:work|make|defined|valid|meaning|appl|handle|accept|support|allow)\w*|unsupported",
    r"(?:work|defined|valid|meaning|appl|accept|support|allow)\w* only|disallowed|forbidden|illegal",
    "(?:not|never|no|only) .*(?:allowed|permitted|accepted|supported|defined)|prohibited",
    r"muss|müssen|darf|doit|doivent|deben?|deve|moet|\w*(?:어야|여야|해야|안 된다|수 없|必须|долж)\w*",
)
_HAS_A_TYPE = (
    r"(?:is|are|to be) (?:\S+ ){0,3}"
    r"(?:int|integer|float|number|numeric|string|list|tuple|dictionary|dictionaries)s?"
)
_INTRODUCTION = (
    r"(?i)\b(?:(?:ensur|requir|enforc)(?:e|es|ing)|making sure|provided"
    r"|(?:given|conditions?|constraints?|requirements?|restrictions?)(?= that))"
    r"(?: that)? (?:(?:the|both|all|each|every|of|given|first|second|two) )*"
    rf"(?:both|NAME|(?:(?!result|output|return)\w+ ){{1,6}}{_HAS_A_TYPE})\b"
    rf"|\bwhere (?:both )?NAME(?:,? (?:and )?NAME)* {_HAS_A_TYPE}\b(?! of (?!\w+s\b))"
)
"""Words that open a demand if an input or a type comes next, as in "ensuring that the grid is square"."""
# Words for what the function does or returns, as against what it demands.
_BEHAVIOUR = any_word(
    "(?:(?:must|should|shall|to) (?:be |then )?)?(?:return|yield|print|output|result)(?:s|ed|ing)?",
    "gives|means|whether|otherwise|defaults?|need(?:n[’']t| not)|(?:not|no|\\w+n[’']t) (?:have to|need|required)",
    "(?:function|method|you) (?:should|must|shall|will|(?:needs?|has|have) to)"
    "(?! (?:be|only|(?:not )?pass|call|ensure|require))",
    "(?:is|are|be) (?:ignored|skipped|dropped|treated|replaced|clamped|clipped|kept|counted|removed)",
)
_VERB = any_word(r"is|are|be|must|should|ha(?:s|ve)|(?:contain|hold|consist|need|expect)\w*")
_ADVICE = any_word(r"ideally|typically|usually|normally|preferably|recommend\w*|(?:for|is) best")
_NO_CONDITION = any_word(
    "to (?:qualify|be eligible)",
    r"(?:instead of|rather than|without|never|not) (?:raise[sd]? |raising )?(?:an? )?\w*error",
)
_SOME = "an?|two|three|any|at (?:least|most)|exactly|the given"
_MAKING = r"(?:return|yield|give|create|make|build|generate|produce|get|draw|pick|find)s?"
_CONSTANT_RESULT = re.compile(r"(?i)\breturns? (?:none|true|false|zero|an empty|[-\d'\"\[])")
_LEAD_IN = re.compile(
    r"(?i)^[-*+• ]*(?:(?:write|implement|create) an? (?:python )?function (?:that|which|to) )?"
)
_BOUNDARY = re.compile(
    r"(?i)(?=, |: | [-–—]+ |—| \([a-z]{2})|(?<![,:]) (?="
    r"(?:and(?! -?\d)|but|that|which|whose|where|assuming|provided|if|when|unless|whether|into|by|for) "
    r"|(?:as long as|so long as|though|although|since|because) "
    rf"|(?:given|of|from|in|on|with) (?:{_SOME}) )"
)


class Clause(NamedTuple):
    text: str
    grade: Grade | None
    """None where it does not say what an input must be."""


def clauses_of(segment: Segment, parameters: Collection[str]) -> list[Clause]:
    sentence, context = _LEAD_IN.sub("", one_line(segment.text)).replace("`", ""), segment.context
    is_advice = _ADVICE.search(sentence) and not _DEMAND.search(sentence.replace("should", ""))
    if is_advice or _NO_CONDITION.search(sentence):
        return [Clause(sentence, None)]
    if context.section is Section.RAISES or FAILURE.search(sentence):
        is_about_input = context.exception in (None, "ValueError", "TypeError")
        failure = f"{context.exception or 'an error'}: {sentence}"
        return [Clause(failure, Grade.STATED if is_about_input else None)]
    names = "|".join([*map(re.escape, parameters), "inputs?", "arguments?"])
    grade = Grade.STATED if context.section is Section.PRECONDITIONS else None
    clauses: list[Clause] = []
    for text in filter(str.strip, _BOUNDARY.split(sentence)):
        before = " ".join(earlier.text for earlier in clauses)
        clause = _ClauseInContext(text, before, sentence, names, grade, bool(context.parameters))
        grade = (
            Grade.STATED if _demands(clause) else Grade.DESCRIBED if _describes(clause) else None
        )
        is_new_demand = clause.opens(f"and|but|which must|{LIMIT.pattern}")
        is_demanding = bool(clauses) and grade is clause.previous is Grade.STATED
        if is_demanding and not (is_new_demand and _VERB.search(clauses[-1].text)):
            text = f"{clauses.pop().text} {text}".replace(" ,", ",")  # It completes the demand.
        is_limiting = grade is Grade.STATED or LIMIT.search(_description(clause))
        clauses.append(Clause(text, grade if is_limiting else None))
    return clauses


class _ClauseInContext(NamedTuple):
    """A clause, with what surrounds it."""

    text: str
    before: str
    sentence: str
    names: str
    """A pattern for the names of the inputs."""
    previous: Grade | None
    """The grade of the clause before it, or else the grade that its section implies."""
    is_in_entry: bool
    """Whether the sentence stands in a parameter's entry."""

    def opens(self, pattern: str) -> bool:
        return bool(re.match(rf"(?i)\W*(?:{pattern})\b", self.text))

    @property
    def introduces_a_demand(self) -> bool:
        rest = self.sentence[self.sentence.find(self.text) :]
        found = re.search(_INTRODUCTION.replace("NAME", f"(?:{self.names})"), rest)
        return bool(found and found.start() < len(self.text))

    @property
    def is_about_result(self) -> bool:
        """Whether it describes the result: "Return a list of two items, which must be sorted"."""
        result = rf"(?i)\b{_MAKING} an? (?!.*\b(?:from|for|given|of an?|of the|{self.names})\b)"
        is_attached = self.opens("that|which|whose|of(?! an? | the )|in|on|with|and")
        return is_attached and bool(re.search(result, self.before))


def _demands(clause: _ClauseInContext) -> bool:
    demand, behaviour = _DEMAND.search(clause.text), _BEHAVIOUR.search(clause.text)
    # The earlier word decides: "n must be even to give a result", "the result must be even".
    if clause.is_about_result or (
        behaviour and not (demand and demand.start() < behaviour.start())
    ):
        return False
    if demand or clause.introduces_a_demand:
        return True
    if clause.previous is not Grade.STATED:
        return False
    joining = "and|but|or|that|where|which|whose|with|of|in|for|by"
    if not clause.before or clause.opens(f"{joining}|{_SOME}|{LIMIT.pattern}"):
        return True
    # A comma goes on with a list of demands, unless the main verb or a case follows it.
    is_new = clause.opens(rf"\w+ (?:the|an?|its?|them|their|each|{clause.names})|{CASE.pattern}")
    return not (is_new or _is_preamble(clause.before))


def _describes(clause: _ClauseInContext) -> bool:
    """Whether the clause presents an input, as "given a list" and "of a list" do."""
    before, names = clause.before, clause.names
    is_handled = _BEHAVIOUR.search(clause.text) or CASE.search(f"{before} {clause.text}")
    if is_handled or clause.is_about_result:
        return False
    if clause.is_in_entry:
        return not clause.opens("that|whose")
    # After the main verb, "that" picks out some of the items.
    if re.search(r"\b(?:that|whose|whether|(?<!, )which)\b", f"{before} {clause.text}"):
        return bool(clause.previous) and _is_preamble(before)
    if clause.opens("for"):
        # "Return 0 for an empty list" and "x for odd n, y for even n" handle cases.
        sentence = clause.sentence.lower()
        is_a_case = _CONSTANT_RESULT.search(sentence) or sentence.count("for ") > 1
        return clause.opens(f"for (?:{_SOME}|{_NON}|{names})") and not is_a_case
    if clause.opens("and|but"):
        is_more = clause.opens(rf"\w+ (?:{_SOME}|{names}|has|holds|contains|is|are)")
        return bool(clause.previous) and is_more
    if clause.opens(f"with|{LIMIT.pattern}"):
        return bool(clause.previous)
    if clause.opens(f"(?:where )?(?:(?:the|each|every|all) )?(?:{names})"):
        return not CASE.search(clause.sentence)
    is_object = not before and clause.opens(rf"(?!{_MAKING} )\w+ (?:{_SOME})")
    is_noun_phrase = clause.opens(f"(?:(?:of|from|in|on) )?(?:{_SOME})|each|all|both")
    is_aside = clause.text.startswith(", which") or (clause.previous and clause.opens("where"))
    return bool(is_object or is_noun_phrase or is_aside or _is_preamble(clause.text))


def _description(clause: _ClauseInContext) -> str:
    """Leave out the words that pick items ("the even ones") or name a target ("to 2 places")."""
    words = re.sub(r"(?i)\bthe (?!same|range|given)\S+", "", clause.text)
    if clause.previous or clause.is_in_entry or _is_preamble(clause.text):
        return words
    return re.split(r"(?<=\w) (?:to|in(?! the range)|as|so|after|according) ", words)[0]


def _is_preamble(text: str) -> bool:
    """Whether the text opens by presenting the inputs, and has not yet come to the result."""
    start = r"(?:you(?: are|[’']re) )?given|from|(?:\w+ ){0,2}(?:takes?|accepts?|receives?)"
    return bool(re.match(rf"(?i)\W*(?:{start})\b", text)) and not _BEHAVIOUR.search(text)
