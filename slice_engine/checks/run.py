"""Run every rule over a file. `slice check` and the editor both report what comes out."""

from collections.abc import Callable, Collection, Iterable

from slice_engine.base.settings import Code
from slice_engine.checks.contract_conflict import contract_conflicts
from slice_engine.checks.contract_only import contract_only_texts
from slice_engine.checks.dead_guard import dead_guard_findings
from slice_engine.checks.finding import Finding, commentable_line, is_silenced
from slice_engine.checks.guard_mismatch import guard_mismatches
from slice_engine.checks.undocumented_condition import undocumented_conditions
from slice_engine.checks.unenforced_condition import unenforced_conditions
from slice_engine.checks.unread_condition import unread_conditions
from slice_engine.checks.violating_call import violating_calls
from slice_engine.decision.decide import may_be_proven
from slice_engine.workspace.file import File, Part, Routine
from slice_engine.workspace.workspace import Workspace

Rule = Callable[[Workspace, Routine], Iterable[Finding]]

LOCAL_RULES: dict[Code, Rule] = {
    Code.CONTRACT_ONLY: contract_only_texts,
    Code.UNREAD: unread_conditions,
    Code.DEAD_GUARD: dead_guard_findings,
}
"""These read the routine's own contract and nothing else, so the editor shows them first."""
PROJECT_RULES: dict[Code, Rule] = {
    Code.CONFLICT: contract_conflicts,
    Code.MISMATCH: guard_mismatches,
    Code.UNENFORCED: unenforced_conditions,
    Code.UNDOCUMENTED: undocumented_conditions,
}


def findings_of(
    workspace: Workspace,
    file: File,
    ignored: Collection[Code] = (),
    with_hints: bool = True,
    parts: Iterable[Part] | None = None,
) -> list[Finding]:
    """Return the findings of a file, or of some `parts` of it, in the order of its text.

    Hints that are not wanted may be left out.
    """
    codes = sum(stages_of(ignored), ())
    found = (
        finding
        for part in (file.parts if parts is None else parts)
        for finding in findings_in(workspace, part, codes, with_hints)
    )
    return sorted(found, key=lambda finding: (finding.location.span, finding.code, finding.message))


def stages_of(ignored: Collection[Code]) -> list[tuple[Code, ...]]:
    """Group the wanted codes, the quickest to find first."""
    stages = (LOCAL_RULES, [*PROJECT_RULES, Code.VIOLATING_CALL])
    return [tuple(code for code in stage if code not in ignored) for stage in stages]


def findings_in(
    workspace: Workspace, part: Part, codes: tuple[Code, ...], with_hints: bool = True
) -> list[Finding]:
    @workspace.budget.step()
    def find() -> list[Finding]:
        workspace.memo.use(part)
        rules = [rule for code, rule in (LOCAL_RULES | PROJECT_RULES).items() if code in codes]
        routines = part.routines if rules else ()
        found = [
            finding
            for routine in routines
            for rule in rules
            if with_hints or rule is not unenforced_conditions or may_be_proven(workspace, routine)
            for finding in rule(workspace, routine)
        ]
        found += violating_calls(workspace, part) if Code.VIOLATING_CALL in codes else ()
        return [finding for finding in found if not _is_silenced(finding)]

    return workspace.memo.get(("findings", part, codes, with_hints), find)


def _is_silenced(finding: Finding) -> bool:
    """A comment may stand on the finding's own line or, but for a call, on its definition."""
    part, file = finding.location.part, finding.location.file
    if "slice:" not in file.text:
        return False
    spans = [finding.location.span, *finding.headers]
    if finding.code is Code.VIOLATING_CALL:
        spans.append(commentable_line(file.lines, part.origin, finding.location.span.start))
    return is_silenced(file.lines, spans, finding.code)
