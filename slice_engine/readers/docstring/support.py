"""Decide whether a clause says what a model claims that it says.

The graph compares whole sentences, and so lets any claim through once a sentence is well covered.
This goes claim by claim, and counts only the clauses that are about an input.
"""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from slice_engine.contract.conditions import Grade
from slice_engine.readers.docstring.graph import SegmentLink, content_words, foreign_numbers, share
from slice_engine.readers.docstring.input_clauses import CASE, FAILURE, LIMIT, Clause, any_word
from slice_engine.syntax.signature import Signature

_SIGNS = {">=": "at least", "≥": "at least", "<=": "at most", "≤": "at most", "==": "equal to",
          "!=": "not equal to", ">": "greater than", "<": "less than"}  # fmt: skip
_MORE = "(?:more|greater|larger|bigger|higher|longer)"
_LESS = "(?:less|fewer|smaller|lower|shorter)"
_ZERO = r"(?:0|zero)(?!\.\d)"
_INTEGER, _FLOAT = "(?:integer|int)s?", "(?:float|floating[- ]point number)s?"
# A model rephrases, so each limit is given one spelling. The earlier lines take precedence.
_SPELLINGS = {
    "negative": any_word(
        rf"(?:at least|{_MORE} than or equal to|below|{_LESS} than) {_ZERO}|non-?negative",
        f"{_ZERO} or (?:{_MORE}|above|positive)",
    ),
    "positive": any_word(rf"(?:{_MORE} than|above) {_ZERO}"),
    "least": any_word(
        f"not? (?:be |have )?{_LESS} than|{_MORE} than or equal to|or (?:{_MORE}|above)|minimum|upwards?"
    ),
    "most": any_word(
        f"not? (?:be |have )?{_MORE} than|{_LESS} than or equal to|or (?:{_LESS}|below)|maximum",
        r"up to|(?:can)?not exceed\w*",
    ),
    "above": any_word(rf"{_MORE} than|over|exceed\w*"),
    "below": any_word(f"{_LESS} than|under"),
    "empty": any_word("blank|non-?empty|least (?:one|1) (?:item|element|value|character)"),
    "number": any_word(
        f"{_INTEGER} (?:or|and) (?:an? )?{_FLOAT}|{_FLOAT} (?:or|and) (?:an? )?{_INTEGER}",
        "numeric|numerical|real(?: numbers?)?",
    ),
    "integer": any_word("whole numbers?|whole"),
    "sorted": any_word("(?:ascending|increasing)(?: order)?|ordered|in order"),
    "unique": any_word("distinct|duplicates?|repeats?|repeated"),
    "letter": any_word("alphabetic(?:al)?"),
    "exactly": any_word(r"equal to(?= -?\d| zero)"),
    "same": any_word(r"equal\w*|match\w*|identical|as (?:long|many)"),
    "0": any_word("non-?zero"),
    "1": any_word("single"),
    "tuple 2": any_word("pairs?"),
    "100": any_word("(?:an?|one) hundred"),
    "1000": any_word("(?:an?|one) thousand"),
    "1000000": any_word("(?:an?|one) million"),
}
_LIMITS = {
    *"negative positive least most above below empty number integer sorted unique same".split(),
    *"descending decreasing even odd prime finite lowercase uppercase digit letter".split(),
}
# To refuse what is "below 3" is to demand "at least 3".
_OPPOSITES = {"below": "least", "above": "most", "odd": "even", "even": "odd", "different": "same"}
# "a is above b" may be put as "b is below a".
_MIRRORED = {"above": "below", "below": "above", "least": "most", "most": "least"}
_AT_LEAST_ONE = ({"least", "1"}, {"positive", "integer"})
_RANGE = re.compile(r"\b(?:between|range|within|inclusive)\b|\bfrom \S+ to\b")
_INDEX = any_word(r"valid (?:range|index|indices|positions?)|(?:in|within) (?:the )?bounds")
_OPEN_RANGE = any_word("strictly|exclusive")
# Words that a model adds to any condition.
_FILLER = content_words(
    "value contain hold consist length long size character exactly type non between list sequence array"
)
_TYPES = {"list", "tuple", "string", "integer", "dictionary"}
_ALTERNATIVES = re.compile(r"(?:(?:an? )?\w+, )*(?:an? )?(?:\w+ )?\S+ or (?:an? )?\w+")
_EACH = any_word("each|every|all|items?|elements?")
_CHOICE = any_word("or|one of")
_NEGATION = any_word("not|no|never|neither|cannot")
_NEW_STATEMENT = re.compile(r", (?:and|where|ensuring|requiring|provided|assuming)\b|where ")
_RELATIVE = re.compile(r"\W*(?:which|that|whose|where)\b")


def supporting(
    link: SegmentLink, clauses: Sequence[Clause], signature: Signature, is_all_contract: bool
) -> Sequence[Clause]:
    """Return the clauses that a claim is drawn from, or none if it was invented."""
    if found := quoted_clauses(link.statement, clauses, signature):
        return found
    # Where a sentence says nothing else, the graph can vouch for a claim in other words.
    is_reworded = is_all_contract and link.is_supported
    return clauses if is_reworded and not _overstates(link.statement, clauses, signature) else []


def quoted_clauses(claim: str, clauses: Sequence[Clause], signature: Signature) -> list[Clause]:
    """Return the clauses that hold most of the claim's own words, unless it says more than they do."""
    own = _claimed(claim, signature, _said(clauses))
    if len(own) == 1 and own <= _TYPES:
        # In "given a list which must not be empty", the demand takes the type for granted.
        for noun, demand in pairwise(clauses):
            is_attached = demand.grade is Grade.STATED and _RELATIVE.match(demand.text)
            if is_attached and not noun.grade and own <= _meaning(noun.text) and not _options(noun):
                return [Clause(noun.text, Grade.DESCRIBED)]
    found = [clause for clause in clauses if clause.grade and _states(clause, own)]
    is_quoted = share(own - _FILLER or own, _said(found)) > 0.5
    return found if is_quoted and not _overstates(claim, clauses, signature) else []


def accounts_for(claim: str, clause: Clause, signature: Signature) -> bool:
    """Whether a claim that is drawn from a clause holds its demand, and not just its subject."""
    subject, _, demand = clause.text.partition(" must ")
    of_subject, of_demand = (_said([clause._replace(text=text)]) for text in (subject, demand))
    own = _claimed(claim, signature, of_demand)
    return bool(not demand or own & of_demand or not own & of_subject)


def is_plain_demand(clause: Clause, sentence: str) -> bool:
    """Whether a clause says by itself what must hold, with no case in which it need not."""
    has_a_subject = not re.match(r"\W*(?:and |but )?(?:which|that|it|they|must)\b", clause.text)
    is_demand = clause.grade is Grade.STATED and " must " in clause.text
    return is_demand and has_a_subject and not CASE.search(sentence)


def says_more(clauses: Sequence[Clause], conditions: str, signature: Signature) -> bool:
    """Whether a demand names a type or a number that the words of the conditions lack."""
    demands = " ".join(clause.text for clause in clauses if clause.grade is Grade.STATED)
    # "The list" only points at an argument, and "all three" only counts them.
    said = _claimed(re.sub(r"(?i)\bthe (?:input |given )?\w+", "", demands), signature)
    read = {*_meaning(conditions), str(len(signature.names))}
    return bool((said & _TYPES) - read or foreign_numbers(said, read))


def _overstates(claim: str, clauses: Sequence[Clause], signature: Signature) -> bool:
    """Whether the claim adds a limit to its sentence, or leaves out a case or an alternative."""
    graded = [clause for clause in clauses if clause.grade]
    said = _said(graded)
    own = _claimed(claim, signature, said)
    if foreign_numbers(own, said) or (own & _LIMITS) - said:
        return True
    if any(FAILURE.search(clause.text) for clause in clauses):
        return False  # Its "if" and "or" list what is refused.
    is_conditional = any(CASE.search(clause.text) for clause in _around_demands(clauses))
    is_of_items = bool(_EACH.search(claim))
    is_choice = any(own & _options(clause, is_of_items) for clause in graded)
    return (is_conditional and not CASE.search(claim)) or (
        is_choice and not _CHOICE.search(_respelled(claim))
    )


def _claimed(claim: str, signature: Signature, said: Collection[str] = ()) -> set[str]:
    """Return its words without its subjects. A comparison of two may be turned to fit `said`."""
    names = (name for name in signature.names if name not in _TYPES | _LIMITS)
    subjects = "|".join([*map(re.escape, names), "the result"])
    text, count = re.subn(rf"\b(?:{subjects})\b", "x", _respelled(claim))
    words = _meaning(text) - {"x", "item"}
    return {word if word in said or count < 2 else _MIRRORED.get(word, word) for word in words}


def _said(clauses: Sequence[Clause]) -> set[str]:
    """Return the clauses' words, and the other words in which the same could be put."""
    text = " ".join(clause.text for clause in clauses)
    words = _meaning(text)
    if FAILURE.search(text) or _NEGATION.search(text):
        words |= {_OPPOSITES[word] for word in words & _OPPOSITES.keys()}
    if _RANGE.search(text):
        words |= {"above", "below"} if _OPEN_RANGE.search(text) else {"least", "most"}
        words |= {"positive" if _OPEN_RANGE.search(text) else "negative"} if "0" in words else set()
    if _INDEX.search(text):
        words |= {"negative", "below"}
    if any(wording <= words for wording in _AT_LEAST_ONE):
        words |= {"least", "1", "positive", "empty"}
    if "empty" in words:
        words |= {"least", "1"}
    return words | {"number"} if words & {"integer", "float"} else words


def _around_demands(clauses: Sequence[Clause]) -> list[Clause]:
    """Return the clauses that could narrow a demand: those next to one."""
    around: list[Clause] = []
    for index, clause in enumerate(clauses):
        if clause.grade is Grade.STATED:
            # In "check if n is prime, where n must be positive", the "if" is no case of the demand.
            starts_afresh = index == 0 or _NEW_STATEMENT.match(clause.text)
            around += clauses[index if starts_afresh else index - 1 : index + 2]
    return around


def _states(clause: Clause, own: set[str]) -> bool:
    shared = own & _said([clause])
    if clause.grade is Grade.STATED or "only" in clause.text:
        return bool(shared - _FILLER or (shared and own <= _FILLER))
    # "A sorted list" demands an order, and is only a loose word for the type.
    return any(word in _LIMITS or word[0].isdigit() or LIMIT.fullmatch(word) for word in shared)


def _options(clause: Clause, is_of_items: bool = False) -> set[str]:
    """Return the words that "or" joins. A claim that names only one of them is too strict."""
    text = _respelled(clause.text)
    if _NEGATION.search(text):
        return set()
    options = content_words(" ".join(_ALTERNATIVES.findall(text)))
    # In "a list of lists or tuples", only the items have a choice.
    return options if is_of_items else options - content_words(_ALTERNATIVES.sub("", text))


def _meaning(text: str) -> set[str]:
    return content_words(_respelled(text))


def _respelled(text: str) -> str:
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    text = re.sub(rf" ?({'|'.join(_SIGNS)}) ?", lambda sign: f" {_SIGNS[sign[1]]} ", text)
    for word, spellings in _SPELLINGS.items():
        text = spellings.sub(word, text)
    return text
