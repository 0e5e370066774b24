"""The one sentence that states a check: its author's own where that is right, or else ours."""

import re
from collections.abc import Sequence

from slice_engine.base.secrecy import shown_start
from slice_engine.base.wording import listed, one_line
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Step
from slice_engine.contract.english import LONGEST_SENTENCE, as_demand
from slice_engine.contract.implication import follows_from, meaning
from slice_engine.contract.qualities import TRUTHY
from slice_engine.decision.enforcement.evidence import integers_of
from slice_engine.decision.tracing.checked import Checked, conditions_checked_by, for_readers
from slice_engine.readers.docstring.specification import read_specification
from slice_engine.readers.error_messages import AFTER_THE_RULE, MODAL
from slice_engine.syntax.signature import Passing, Signature
from slice_engine.workspace.file import Routine

# An unread message with such a word may be off by one, or say less than the check does.
_INEXACT = re.compile(
    r"(?i)\d|\b(?:zero|one|two|positive|negative|than|least|most|valid|between)\b"
)


def words_for(checked: Checked, routine: Routine) -> str | None:
    """Return None for a check that cannot be put in one plain sentence."""
    condition, function = checked.condition, routine.function
    if function.signature.starred & {*condition.parameters}:
        words = _extra_arguments(condition, function.signature)
        return words and f"{routine.called_as} takes {words}"
    return authors_words(checked, routine) or as_demand(condition)


def authors_words(checked: Checked, routine: Routine) -> str | None:
    """Return the check's message, less what it says of the value given, if it states the rule."""
    condition, check = checked
    rule = _rule_in(check.error.message, condition.parameters)
    if not rule or shown_start(rule, *condition.parameters) != rule:
        return None
    contract = routine.contract
    reading = read_specification(rule, routine.function.signature)
    if not reading.conditions:
        limits = (value for value in c.constants(meaning(condition)) if value.number)
        is_listing = any(isinstance(part, c.OneOf) for part in c.walk(meaning(condition)))
        is_doubtful = _INEXACT.search(rule) or any(limits) or is_listing or reading.conflicts
        return None if is_doubtful else rule
    if [own.predicate for own in reading.conditions] == [c.GIVEN] and condition.predicate == TRUTHY:
        return rule  # "Is required" is how authors say `if not name`.
    # "A positive integer" is right enough for `n <= 0`, unless the check spares other types.
    spares = any(isinstance(part, c.IsType) for part in c.walk(condition.when or c.ANYTHING))
    said = [own for own in reading.conditions if spares or not own.is_type_check]
    tested = [for_readers(own, contract) for own in conditions_checked_by(check)]
    claims = [(reading.conditions, condition), *((tested, own) for own in said)]
    integers = integers_of(contract)
    is_exact = all(follows_from(basis, own, own.parameters, integers) for basis, own in claims)
    return rule if is_exact and not reading.unread else None


def _rule_in(message: str, parameters: Sequence[str]) -> str | None:
    """Return the first sentence, if it opens with a parameter and names the others."""
    rule = one_line(AFTER_THE_RULE.split(message.strip())[0]).rstrip(",: ")
    rule = re.sub(r"^[\w.()]+: ", "", rule)  # Drop a leading "function: ".
    for name in parameters:
        quoted = rf"(?:(?:[Tt]he|[Pp]arameter|[Aa]rgument) )*([`'\"]+){name}\1"
        bare = rf"^(?:(?:[Tt]he|[Pp]arameter|[Aa]rgument) )*(?:{name}|{name.capitalize()})\b"
        rule, count = re.subn(rf"(?:{quoted}|{bare})(?: parameter| argument)?", name, rule)
        if not (count or re.search(rf"\b{name}\b", rule)):
            return None
    names = "|".join(parameters)
    is_whole = "{" not in rule and len(rule) <= LONGEST_SENTENCE
    is_demand = re.match(rf"(?:{names})(?:(?:,| and| or) (?:{names}))* {MODAL}", rule)
    return rule if is_whole and is_demand else None


def _extra_arguments(condition: Condition, signature: Signature) -> str | None:
    """Callers do not know `*args` and `**kwargs` by name, so say what the function takes."""
    if condition.when or len(condition.parameters) > 1:
        return None
    passing = {parameter.name: parameter.passing for parameter in signature.parameters}
    kind = "keyword" if passing[condition.parameter] is Passing.KEYWORDS else "positional"
    named = [*passing.values()].count(Passing.POSITIONAL)
    match condition.predicate:
        case c.EMPTY:
            return f"no other {kind} arguments"
        case c.Of(Step.LENGTH, c.OneOf(choices)):
            limit, counts = "", [choice.value for choice in choices]
        case c.Of(Step.LENGTH, c.Compare(sign, c.Constant(int(count)))) if sign != "!=":
            limit = {"=": "", ">": "at least ", "<": "at most "}[sign[0]]
            counts = [count + (sign == ">") - (sign == "<")]
        case _:
            return None
    totals = [str(count + named) for count in counts if isinstance(count, int)]
    noun = f"positional argument{'s' * (totals != ['1'])}"
    return f"{limit}{listed(totals, 'or')} {noun}" if totals and kind == "positional" else None
