"""Find where a check contradicts a documented condition."""

import ast
import builtins
import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from slice_engine.base.secrecy import shown
from slice_engine.contract import conditions as c
from slice_engine.contract.spelling import literal_code
from slice_engine.decision.enforcement.comparison import Difference, parts_about, plain_check
from slice_engine.decision.enforcement.evidence import Evidence
from slice_engine.decision.enforcement.fallbacks import fallbacks
from slice_engine.decision.tracing.checked import compares_with_secret
from slice_engine.decision.tracing.lifting import NOT_READ
from slice_engine.decision.tracing.trace import Check, CheckChance, Source
from slice_engine.decision.tracing.written_checks import SymbolReader, written_checks
from slice_engine.interpreter.lookup import converted_fields
from slice_engine.syntax.nodes import bound_names, local_names, names_in, statements_of, walk

_RANGE = re.compile(r"(?i)\b(?:between|from|within|range)\b")
_EXACT_ENDS = re.compile(
    r"inclu|exclu|strict|[<>≤≥]|\[\s*-?[\d.]+\s*,|\d\s*\]|at (?:least|most)|equal|non-?neg"
)
_ROUND_END = re.compile(r"\(\s*-?[\d.]+\s*,[^][()]*\)")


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
    if evidence.own_guard or evidence.names & evidence.contract.converted:
        return None
    found = _with_checks(evidence) or _replaced_choice(evidence)
    is_converted = found and evidence.names & converted_fields(evidence.workspace, evidence.routine)
    return None if is_converted else found


def _replaced_choice(evidence: Evidence) -> Mismatch | None:
    for check, value in fallbacks(evidence).items():
        found = replace(evidence.likely, checks=[check]).stricter()
        if not found or _is_within_the_words(evidence, found):
            continue
        # Another line may deal with that choice first.
        body = walk(*statements_of(evidence.routine.function.node))
        named = {
            literal_code(node.value).lower() for node in body if isinstance(node, ast.Constant)
        }
        if found.value.lower() not in named and not compares_with_secret(check):
            fallback = shown(value, evidence.condition.parameter, is_choice=True)
            fallback = literal_code(value) if fallback == repr(value) else fallback
            words = f"the docstring allows {found.value}, and the code replaces it with {fallback}"
            return Mismatch(check, words, is_stricter=True)
    return None


def _with_checks(evidence: Evidence) -> Mismatch | None:
    with_declared = replace(evidence.likely, checks=_checks_once_reached(evidence))
    if not with_declared.checks:
        return None
    found = with_declared.stricter()
    if found and not _is_within_the_words(evidence, found):
        return Mismatch(found.check, difference_in_words(found), is_stricter=True)
    if not evidence.trace.is_complete:
        return None  # What was not reached may refuse the rest.
    if evidence.enforcer:
        return _other_exception(evidence, evidence.enforcer)
    if _may_be_completed(evidence) or evidence.likely.enforcer():
        return None
    # An unread check that does not name the argument is on something calculated from it.
    read = [
        check
        for check in with_declared.checks
        if NOT_READ not in c.walk(check.refused)
        or (check.is_meant and not evidence.is_unread(check))
    ]
    found = replace(with_declared, checks=read).looser()
    if found and not _is_within_the_words(evidence, found) and not evidence.deliberate_handling():
        is_listing = isinstance(evidence.condition.predicate, c.OneOf)
        if found.check.source is Source.CODE or is_listing:
            return Mismatch(found.check, difference_in_words(found))
    return None


def _checks_once_reached(evidence: Evidence) -> list[Check]:
    """Return the checks, less what a decorator or an unread `return` has tested on the way."""
    is_as_written = evidence.condition == evidence.item.condition
    declared = (
        check._replace(refused=parts_about(check.refused, evidence.names))
        for check in evidence.trace.checks
        if is_as_written and not check.is_enforced
    )
    is_obscured = evidence.routine.function.node.decorator_list or not evidence.trace.is_complete
    opening = {check.place: check for check in _opening_checks(evidence)} if is_obscured else {}
    traced = (
        check._replace(refused=check.once_reached or check.refused)
        for check in evidence.likely.checks
        if check.place not in opening
    )
    return [*declared, *traced, *opening.values()]


def _opening_checks(evidence: Evidence) -> Iterator[Check]:
    """Read by itself each check that the body makes before it can change or return the arguments."""
    routine, names = evidence.routine, evidence.names
    node, span = routine.function.node, routine.part.code.span
    checks = {id(check.statement): check for check in written_checks(node)}
    for statement in node.body:
        used = names_in(statement)
        if names.isdisjoint(used):
            continue
        if (written := checks.get(id(statement))) and "NotImplementedError" not in used:
            reader = SymbolReader(evidence.workspace, routine.part, local_names(node))
            refused = reader.refused_by(written)
            is_read = NOT_READ not in c.walk(refused) and not reader.lifter.is_case_blind
            if is_read and {*c.mentioned(refused)} <= names:
                yield plain_check(refused, routine.at(span(written.test)), is_case_blind=False)
        may_return = any(isinstance(part, ast.Return) for part in walk(statement))
        if may_return or names & bound_names(statement):
            return


def _may_be_completed(evidence: Evidence) -> bool:
    """Whether a check that we cannot read may be the other half of one that falls short."""
    checks = (
        check
        for check in evidence.comparison.checks
        if check.is_meant and not evidence.names.isdisjoint(re.findall(r"\w+", check.entry.text))
    )
    # A call whose result is thrown away is likely to be there in order to check.
    calls = (escape for escape in evidence.trace.escapes if escape.is_statement)
    return any(map(evidence.is_unread, checks)) or any(
        call.check_chance is CheckChance.LIKELY for call in calls
    )


def _is_within_the_words(evidence: Evidence, found: Difference) -> bool:
    """Whether the docstring, read as a person would, leaves room for what the check does."""
    predicate = evidence.condition.predicate
    if isinstance(predicate, c.OneOf) and not found.is_stricter:
        return evidence.mentions(found.extras)
    if isinstance(predicate, c.OneOf):
        # The reader also allows what the rest of the entry mentions, which is no promise.
        value, listing = found.value.strip('"'), evidence.routine.at(evidence.item.span).text
        if found.value == '"None"':
            return True  # Many put the object in quotes, like the other choices.
        flags = re.IGNORECASE if found.check.is_case_blind else re.NOFLAG
        return not re.search(rf"(?<!\w){re.escape(value)}(?!\w)", listing, flags)
    quote = evidence.item.quote
    is_range = any(isinstance(part, c.Between) for part in c.walk(predicate))
    is_whole = is_range and evidence.condition.parameter in evidence.likely.integers
    is_loose = has_loose_ends(quote, is_range) and not is_whole
    return found.is_only_at_the_end and bool(is_loose or _ROUND_END.search(quote))


def has_loose_ends(words: str, is_range: bool = False) -> bool:
    """Whether the words give a range without saying if its ends are included."""
    return bool(is_range or _RANGE.search(words)) and not _EXACT_ENDS.search(words)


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
    earlier = (call for call in evidence.trace.escapes if call.entry.within <= check.entry.within)
    return any(call.check_chance is CheckChance.LIKELY for call in earlier)


def difference_in_words(found: Difference, speaker: str = "docstring") -> str:
    other = "annotation" if found.check.source is Source.ANNOTATION else "check"
    if found.check.helpers:
        other += f" in {found.check.helpers[-1].called_as}"
    value = "some value" if compares_with_secret(found.check) else found.value
    if found.is_stricter:
        return f"the {speaker} allows {value}, and the {other} refuses it"
    return f"the {speaker} forbids {value}, and the {other} lets it through"
