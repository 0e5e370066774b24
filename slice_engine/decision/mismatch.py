"""Find where a check contradicts a documented condition."""

import builtins
import re
from typing import NamedTuple

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.decision.checked import compares_with_secret
from slice_engine.decision.comparison import Difference
from slice_engine.decision.evidence import Evidence
from slice_engine.decision.lifting import NOT_READ
from slice_engine.decision.trace import Check, Doubt, Source
from slice_engine.interpreter.lookup import converted_fields

_EXACT_ENDS = re.compile(
    r"inclu|exclu|strict|[<>≤≥]|[\[(]\s*-?[\d.]+\s*,|at (?:least|most)|equal|non-?neg"
)


class Mismatch(NamedTuple):
    check: Check
    words: str
    is_of_exceptions: bool = False
    is_stricter: bool = False

    @property
    def is_looser(self) -> bool:
        return not (self.is_stricter or self.is_of_exceptions or self.is_with_own_annotation)

    @property
    def is_with_own_annotation(self) -> bool:
        return self.check.source is Source.ANNOTATION and not self.check.helpers


def mismatch_of(evidence: Evidence) -> Mismatch | None:
    if (
        not evidence.trace.checks
        or evidence.own_guard
        or evidence.names & evidence.contract.converted
        or evidence.names & converted_fields(evidence.workspace, evidence.routine)
    ):
        return None
    is_as_written = evidence.condition == evidence.item.condition
    declared = [check for check in evidence.trace.checks if is_as_written and not check.is_enforced]
    reached = [
        check._replace(refused=check.once_reached or check.refused)
        for check in evidence.likely.checks
    ]
    with_declared = replace(evidence.likely, checks=[*declared, *reached])
    found = with_declared.stricter()
    if found and not _is_within_the_words(evidence, found):
        return Mismatch(found.check, _in_words(found), is_stricter=True)
    if evidence.enforcer:
        return _other_exception(evidence, evidence.enforcer)
    if _may_be_completed(evidence) or evidence.likely.enforcer():
        return None
    read = [
        check
        for check in with_declared.checks
        if check.is_meant or NOT_READ not in c.walk(check.refused)
    ]
    found = replace(with_declared, checks=read).looser()
    if found and not _is_within_the_words(evidence, found) and not evidence.treatment():
        is_listing = isinstance(evidence.condition.predicate, c.OneOf)
        if found.check.source is Source.CODE or is_listing:
            return Mismatch(found.check, _in_words(found))
    return None


def _may_be_completed(evidence: Evidence) -> bool:
    """Whether a check that we cannot read may be the other half of one that falls short."""
    checks = (
        it
        for it in evidence.comparison.checks
        if it.is_meant and not evidence.names.isdisjoint(re.findall(r"\w+", it.entry.text))
    )
    # A call whose result is thrown away is likely to be there in order to check.
    calls = (escape for escape in evidence.trace.escapes if escape.is_statement)
    return any(map(evidence.is_unread, checks)) or any(call.doubt is Doubt.LIKELY for call in calls)


def _is_within_the_words(evidence: Evidence, found: Difference) -> bool:
    """Whether the docstring, read as a person would, leaves room for what the check does."""
    predicate = evidence.condition.predicate
    if isinstance(predicate, c.OneOf) and not found.is_stricter:
        return evidence.mentions(found.extras)
    if isinstance(predicate, c.OneOf):
        # The reader also allows what the rest of the entry mentions, which is no promise.
        value, listing = found.value.strip('"'), evidence.routine.at(evidence.item.span).text
        is_blind = found.check.is_case_blind
        return value.lower() not in listing.lower() if is_blind else value not in listing
    ranges = [it for it in c.walk(predicate) if isinstance(it, c.Between)]
    is_loose = bool(ranges) and not _EXACT_ENDS.search(evidence.item.quote)
    return (
        is_loose
        and found.is_only_at_the_end
        and evidence.condition.parameter not in evidence.likely.integers
    )


def _other_exception(evidence: Evidence, enforcer: Check) -> Mismatch | None:
    documented = (evidence.condition.exception or "").rpartition(".")[2]
    if not documented or evidence.condition.message is not None:
        return None
    kind = getattr(builtins, documented, None)
    wanted = kind.__name__ if isinstance(kind, type) else documented  # IOError is OSError.
    for check in evidence.comparison.overlapping():
        error = check.error
        if error.bases is None or wanted in error.bases or error.name.endswith(documented):
            return None
    name = enforcer.error.name
    if not name or name.endswith(documented) or _unread_escape_before(evidence, enforcer):
        return None
    words = f"the docstring says {documented}, and the check raises {name}"
    return Mismatch(enforcer, words, is_of_exceptions=True)


def _unread_escape_before(evidence: Evidence, check: Check) -> bool:
    earlier = (it for it in evidence.trace.escapes if it.entry.within <= check.entry.within)
    return any(it.doubt is Doubt.LIKELY for it in earlier)


def _in_words(found: Difference) -> str:
    other = "annotation" if found.check.source is Source.ANNOTATION else "check"
    if found.check.helpers:
        other += f" in {found.check.helpers[-1].called_as}"
    value = "some value" if compares_with_secret(found.check) else found.value
    if found.is_stricter:
        return f"the docstring allows {value}, and the {other} refuses it"
    return f"the docstring forbids {value}, and the {other} lets it through"
