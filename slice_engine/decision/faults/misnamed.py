"""Find error messages that blame another variable than the one that their check tests."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from slice_engine.decision.faults.own_messages import compare_with_message, working_checks
from slice_engine.decision.tracing.written_checks import WrittenCheck, variables_in
from slice_engine.readers.contract import Flaw
from slice_engine.readers.error_messages import FIELD, rule_in
from slice_engine.syntax.nodes import bound_names, code_of, names_in
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace

_MOST_ORIGINALS = 4
"""Of the checks that share a message, only the first few are taken for the one that was copied."""


class _Mixup(NamedTuple):
    blamed: str
    tested: str
    is_copy: bool = False
    """Whether the check was copied. If not, the test may be wrong rather than the message."""


def misnamed_variables(workspace: Workspace, routine: Routine) -> Iterator[Flaw]:
    by_message = defaultdict[str, list[WrittenCheck]](list)
    for check in working_checks(workspace, routine):
        by_message[FIELD.sub("{}", check.text)].append(check)
    for prose, checks in by_message.items():
        for check in checks:
            copies = (_as_copy(check, other, routine) for other in checks[:_MOST_ORIGINALS])
            mixup = next(filter(None, copies), None) or _by_its_rule(check, workspace, routine)
            if mixup and _is_named(prose, mixup.blamed) and not _mentions(prose, mixup.tested):
                yield _flaw(check, mixup, routine)


def _as_copy(check: WrittenCheck, original: WrittenCheck, routine: Routine) -> _Mixup | None:
    """Find the one name in which two tests differ."""
    if original is check or original.statement.col_offset != check.statement.col_offset:
        return None
    old, new = (re.findall(r"\w+|\S", code_of(own.test)) for own in (original, check))
    pairs = {(one, other) for one, other in zip(old, new, strict=False) if one != other}
    if len(old) != len(new) or len(pairs) != 1:
        return None
    ((blamed, tested),) = pairs
    if blamed in new or blamed not in variables_in(original.test):
        return None
    # A message about `size` may well serve for `sizes`, `new_size` and a variable made from it.
    is_another = blamed not in re.split(r"_|s$|\d", tested)
    is_assigned = not {blamed, tested}.isdisjoint(bound_names(*routine.function.node.body))
    return _Mixup(blamed, tested, is_copy=True) if is_another and not is_assigned else None


def _by_its_rule(check: WrittenCheck, workspace: Workspace, routine: Routine) -> _Mixup | None:
    """Find a message that states its check's very rule, but of another parameter."""
    function, rule = routine.function, rule_in(check.text)
    subject = re.sub(r"(?i)\b(?:the|argument|parameter)\b|[`'\"]", "", rule[0]) if rule else ""
    blamed = subject.strip()
    if blamed not in function.signature.names:
        return None
    tested = [*variables_in(check.test).intersection(function.signature.names)]
    if len(tested) != 1 or tested[0] == blamed or tested[0] in bound_names(*function.node.body):
        return None
    renamed = re.sub(rf"\b{blamed}\b", tested[0], check.text)
    comparisons = compare_with_message(workspace, routine, check, renamed)
    is_its_rule = any(
        own.enforcer() and own.singles_out(own.checks[0].refused) for own in comparisons
    )
    return _Mixup(blamed, tested[0]) if is_its_rule else None


def _is_named(prose: str, name: str) -> bool:
    """Whether it stands as a name. In "no support for such input", "input" is only a word."""
    word = re.escape(name.strip("_"))
    opening = rf"^(?:(?:the|invalid|bad|missing|unknown|argument|parameter) )*{word}\b"
    marked = rf"[`'\"]{word}[`'\"]|\b{word} ?(?:[=:] ?)?\(?\{{"
    is_code = "_" in name.strip("_") and _mentions(prose, name)
    return is_code or bool(re.search(rf"(?i){opening}|{marked}", prose))


def _mentions(prose: str, name: str) -> bool:
    words = re.escape(name.strip("_")).replace("_", "[_ ]")
    return bool(re.search(rf"(?i)\b{words}s?\b", prose))


def _flaw(check: WrittenCheck, mixup: _Mixup, routine: Routine) -> Flaw:
    blamed, tested, is_copy = mixup
    message = check.message or check.test
    place = routine.at(routine.part.code.span(message))
    corrected = re.sub(rf"(?<![\w\\%]){blamed}\b", tested, place.text)
    # `{width}` cannot become `{height}` where the check has only `self.height`.
    is_alike = (blamed in names_in(message)) == (tested in names_in(check.test))
    is_safe = is_copy and (is_alike or blamed not in variables_in(message))
    words = f"the message names {blamed}, and the check tests {tested}"
    return Flaw(place.within, words, corrected if is_safe and corrected != place.text else None)
