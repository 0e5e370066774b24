"""Decide whether a clause says what a model claims that it says.

The graph compares whole sentences, and so lets any claim through once a sentence is well covered.
This goes claim by claim, and counts only the clauses that are about an input.
"""

import re
from collections.abc import Sequence

from slice_engine.contract.conditions import Grade
from slice_engine.readers.docstring.graph import Link, content_words, foreign_numbers, share
from slice_engine.readers.docstring.input_clauses import CASE, FAILURE, LIMIT, Clause, any_word
from slice_engine.syntax.signature import Signature

_MORE = "(?:more|greater|larger|bigger|higher|longer)"
_LESS = "(?:less|fewer|smaller|lower|shorter)"
# A model rephrases, so each limit is given one spelling. The earlier lines take precedence.
_SPELLINGS = {
    "negative": any_word(
        rf"(?:at least|{_MORE} than or equal to|below|{_LESS} than) (?:0|zero)(?!\.\d)|non-?negative",
        f"(?:0|zero) or (?:{_MORE}|above)",
    ),
    "positive": any_word(rf"(?:{_MORE} than|above) (?:0|zero)(?!\.\d)"),
    "least": any_word(
        f"not? (?:be |have )?{_LESS} than|{_MORE} than or equal to|or (?:{_MORE}|above)|minimum|upwards?"
    ),
    "most": any_word(
        f"not? (?:be |have )?{_MORE} than|{_LESS} than or equal to|or (?:{_LESS}|below)|maximum",
        "up to|not exceed",
    ),
    "above": any_word(f"{_MORE} than|over|exceeds?"),
    "below": any_word(f"{_LESS} than|under"),
    "empty": any_word("blank|non-?empty|least (?:one|1) (?:item|element|value|character)"),
    "integer": any_word("whole numbers?|whole"),
    "number": any_word("numeric|numerical"),
    "sorted": any_word("(?:ascending|increasing)(?: order)?|ordered|in order"),
    "unique": any_word("distinct|duplicates?|repeats?|repeated"),
    "same": any_word("equal|equally|matching"),
    "100": any_word("(?:an?|one) hundred"),
    "1000": any_word("(?:an?|one) thousand"),
    "1000000": any_word("(?:an?|one) million"),
}
_LIMITS = {
    *_SPELLINGS,
    *"descending decreasing even odd prime finite lowercase uppercase digit letter".split(),
}
# To refuse what is "below 3" is to demand "at least 3".
_OPPOSITES = {"below": "least", "above": "most", "odd": "even", "even": "odd", "different": "same"}
_AT_LEAST_ONE = ({"least", "1"}, {"positive", "integer"})
# Words that a model adds to any condition.
_FILLER = content_words(
    "item value contain hold consist length long character exactly type non between list sequence array"
)
_ALTERNATIVES = any_word("or|one of")
_NEGATION = any_word("not|no|never|neither|cannot")


def supporting(
    link: Link, clauses: Sequence[Clause], signature: Signature, is_all_contract: bool
) -> Sequence[Clause]:
    """Return the clauses that a claim is drawn from, or none if it was invented."""
    if _overstates(link.statement, clauses):
        return []
    own = _meaning(link.statement) - content_words(" ".join(signature.names))
    found = [clause for clause in clauses if clause.grade and _states(clause, own)]
    if share(own - _FILLER or own, _said(found)) > 0.5:
        return found
    # Where a sentence says nothing else, the graph can vouch for a claim in other words.
    return clauses if is_all_contract and link.is_supported else []


def _overstates(claim: str, clauses: Sequence[Clause]) -> bool:
    """Whether the claim adds a limit to its sentence, or leaves out a case or an alternative."""
    own, said = _meaning(claim), _said([clause for clause in clauses if clause.grade])
    if foreign_numbers(own, said) or (own & _LIMITS) - said:
        return True
    if any(FAILURE.search(clause.text) for clause in clauses):
        return False  # Its "if" and "or" list what is refused.
    is_conditional = any(CASE.search(clause.text) for clause in _around_demands(clauses))
    is_choice = any(
        _is_choice(clause) and _states(clause, own) for clause in clauses if clause.grade
    )
    return (is_conditional and not CASE.search(claim)) or (
        is_choice and not _ALTERNATIVES.search(_respelled(claim))
    )


def _said(clauses: Sequence[Clause]) -> set[str]:
    words = _meaning(" ".join(clause.text for clause in clauses))
    if any(FAILURE.search(clause.text) or _NEGATION.search(clause.text) for clause in clauses):
        words |= {_OPPOSITES[word] for word in words & _OPPOSITES.keys()}
    is_at_least_one = any(wording <= words for wording in _AT_LEAST_ONE)
    return words | {"least", "1", "positive", "empty"} if is_at_least_one else words


def _around_demands(clauses: Sequence[Clause]) -> list[Clause]:
    """Return the clauses that could narrow a demand: those next to one."""
    return [
        clause
        for index, clause in enumerate(clauses)
        if any(near.grade is Grade.STATED for near in clauses[max(index - 1, 0) : index + 2])
    ]


def _states(clause: Clause, own: set[str]) -> bool:
    shared = own & _said([clause])
    if clause.grade is Grade.STATED or "only" in clause.text:
        return bool(shared - _FILLER or shared == own)
    # "A sorted list" demands an order, and is only a loose word for the type.
    return any(word in _LIMITS or word[0].isdigit() or LIMIT.fullmatch(word) for word in shared)


def _is_choice(clause: Clause) -> bool:
    return " or " in _respelled(clause.text) and not _NEGATION.search(clause.text)


def _meaning(text: str) -> set[str]:
    return content_words(_respelled(text))


def _respelled(text: str) -> str:
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    for word, spellings in _SPELLINGS.items():
        text = spellings.sub(word, text)
    return text
