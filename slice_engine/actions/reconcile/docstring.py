"""Propose edits that may make a docstring, or an error message, agree with its check."""

import re
from collections.abc import Iterator
from itertools import pairwise

from slice_engine.actions.reconcile.check import NUMBER, Slot
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.english import as_demand, as_refusal
from slice_engine.contract.tidying import tidied
from slice_engine.decision.enforcement.evidence import Evidence
from slice_engine.decision.tracing.checked import conditions_checked_by, for_readers
from slice_engine.decision.tracing.trace import Check
from slice_engine.syntax.text import Edit, Span
from slice_engine.workspace.file import Location

# Words that may replace each other.
_ALTERNATIVES = [
    ["positive", "non-negative", "negative", "non-positive", "nonnegative"],
    ["at least", "greater than", "at most", "less than"],
    ["greater than or equal to", "greater than", "less than or equal to", "less than"],
    [">=", ">", "<=", "<"],
    ["at least", "larger than", "bigger than", "more than", "at most", "smaller than"],
    ["inclusive", "exclusive"],
]
_WORDS = sorted({word for group in _ALTERNATIVES for word in group}, key=len, reverse=True)
_WORD = re.compile(
    "|".join(rf"(?<![\w-]){word}\b" if word[0].isalpha() else word for word in _WORDS)
)
_BRACKET = re.compile(r"[\[(](?=\s*-?[\d.]+\s*,)|(?<=\d)[\])]")
_OTHER_BRACKET = dict(zip("[(])", "([)]", strict=True))
_MODAL = re.compile(r"\b(?:must|should)\b", re.IGNORECASE)
_CASE = re.compile(r"\b(?:if|when)\s+", re.IGNORECASE)
_PLAIN_TEXT = re.compile(r"[^\\\r\n]*")


def docstring_slots(evidence: Evidence, checks: list[Check]) -> list[Slot]:
    stated, checked = evidence.routine.at(evidence.item.span), _checked(evidence, checks)
    return [
        list(_exceptions(evidence, checks[0])),
        *wording_slots(stated, evidence.condition, checked),
    ]


def wording_slots(stated: Location, condition: Condition, checked: list[Condition]) -> list[Slot]:
    """Change the list of choices, or else the numbers, the comparing words and the brackets."""
    if isinstance(condition.predicate, c.OneOf):
        return [[edit for actual in checked for edit in _choice_lists(stated, condition, actual)]]
    operands = (operand for actual in checked for operand in c.operands(actual.predicate))
    limits = [repr(operand.value) for operand in operands if isinstance(operand, c.Constant)]
    limits = list(filter(NUMBER.fullmatch, dict.fromkeys(limits)))
    places = [
        *((number, limits) for number in NUMBER.finditer(stated.text)),
        *((word, _alternatives(word[0])) for word in _WORD.finditer(stated.text)),
        *((end, [_OTHER_BRACKET[end[0]]]) for end in _BRACKET.finditer(stated.text)),
    ]
    return [
        [Edit(Span(*old.span()).shifted(stated.span.start), new) for new in texts if new != old[0]]
        for old, texts in places
    ]


def restatements(evidence: Evidence, checks: list[Check]) -> Iterator[Edit]:
    """Rewrite the sentence from its "must" or its "if" onwards, unless it states other rules too."""
    stated, condition = evidence.routine.at(evidence.item.span), evidence.condition
    sharing = [item.span.overlaps(evidence.item.span) for item in evidence.contract.documented]
    end = stated.span.start + len(stated.text.rstrip("."))
    for actual in tidied(_checked(evidence, checks)) if sum(sharing) == 1 else ():
        if modal := _MODAL.search(stated.text):
            start, words = modal.end(), (as_demand(actual) or "").partition(" must")[2]
        elif condition.exception:
            case = _CASE.search(stated.text)
            start, words = case.end() if case else 0, as_refusal(actual) or ""
        else:
            continue
        if words and _PLAIN_TEXT.fullmatch(words):
            yield Edit(Span(stated.span.start + start, end), words)


def _checked(evidence: Evidence, checks: list[Check]) -> list[Condition]:
    contract, parameters = evidence.contract, evidence.condition.parameters
    conditions = (condition for check in checks for condition in conditions_checked_by(check))
    return [
        for_readers(condition, contract)
        for condition in conditions
        if condition.parameter in parameters
    ]


def _alternatives(word: str) -> list[str]:
    group = next(group for group in _ALTERNATIVES if word in group)
    return [other for other in group if other != "nonnegative"]  # That spelling is only read.


def _exceptions(evidence: Evidence, check: Check) -> Iterator[Edit]:
    """Name the exception that the check raises."""
    documented, raised = evidence.condition.exception, check.error.name
    for entry in evidence.contract.spec.raises:
        name, span = entry.name, evidence.contract.locate(entry.span)
        if name == documented and raised not in ("", name) and span.overlaps(evidence.item.span):
            # The entry's span may begin after the name.
            limit = evidence.routine.at(evidence.item.span).span.end
            start = evidence.routine.file.text.rfind(name, evidence.routine.part.origin, limit)
            if start >= 0:
                yield Edit(Span(start, start + len(name)), raised)


def _choice_lists(stated: Location, condition: Condition, checked: Condition) -> Iterator[Edit]:
    """Rewrite a list of choices, keeping its quotes and its final "or" or "and"."""
    if not (isinstance(condition.predicate, c.OneOf) and isinstance(checked.predicate, c.OneOf)):
        return
    old = "|".join(re.escape(str(choice.value)) for choice in condition.predicate.choices)
    items = list(re.finditer(rf"(?<![\w-])([`'\"]*)(?:{old})([`'\"]*)(?![\w-])", stated.text))
    if len(items) < 2:
        return
    joints = [stated.text[a.end() : b.start()] for a, b in pairwise(items)]
    if any(joint.strip(", |\t\r\n") not in ("", "or", "and") for joint in joints):
        return  # The choices have descriptions, which must not be lost.
    new = [f"{items[0][1]}{choice.value}{items[0][2]}" for choice in checked.predicate.choices]
    last = " ".join(joints[-1].split()).join(["" if "," in joints[-1] else " ", " "])
    last = last.removeprefix(",") if len(new) == 2 and last.strip(", ") else last
    between = " | " if "|" in last else ", "
    text = last.join(filter(None, [between.join(new[:-1]), new[-1]]))
    if _PLAIN_TEXT.fullmatch(text):
        end = items[-1].start(2) + len(items[0][2])  # A message's own quote may follow.
        yield Edit(Span(items[0].start(), end).shifted(stated.span.start), text)
