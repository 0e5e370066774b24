"""Judge an edit by comparing what a function refuses and documents before and after it."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from slice_engine.base.settings import Code
from slice_engine.checks.run import findings_in
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Predicate
from slice_engine.contract.implication import meaning, satisfy
from slice_engine.decision.calls.references import parts_using
from slice_engine.decision.enforcement.comparison import Comparison
from slice_engine.decision.enforcement.evidence import Evidence, integers_of
from slice_engine.decision.enforcement.fallbacks import fallbacks
from slice_engine.decision.enforcement.mismatch import mismatch_of
from slice_engine.decision.faults.own_messages import compare_with_message
from slice_engine.decision.tracing.refusals import trace_of
from slice_engine.decision.tracing.trace import Check
from slice_engine.decision.tracing.written_checks import written_checks
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace

_CODES = tuple(code for code in Code if code is not Code.CONTRACT_ONLY)


class RefusedCase(NamedTuple):
    """One way to be refused. `if n < 0 or n > 9: raise ValueError` has two."""

    test: Predicate
    exception: str


class Agreement:
    """How some checks compare with a docstring or a message, in one version of the text."""

    def __init__(
        self,
        comparisons: Sequence[Comparison],
        checks: Iterable[Check],
        integers: Collection[str],
        undisputed: Iterable[Comparison],
        rest: object = None,
    ) -> None:
        """`rest` is whatever else the docstring says, which a fix must not change."""
        self.integers, self.rest = integers, rest
        self.conditions = [comparison.condition for comparison in comparisons]
        self.parameters = {condition.parameter for condition in self.conditions}
        self.cases = {case for check in checks if check.is_enforced for case in _cases(check)}
        self.too_strict = {case for comparison in comparisons for case in _too_strict(comparison)}
        # How many of the conditions are enforced, with no mismatch.
        self.settled = sum(
            bool(_once_reached(comparison, comparison.checks).enforcer())
            for comparison in undisputed
        )

    def forbids(self, case: RefusedCase) -> bool:
        """Whether the words rule out every value that a case refuses, None aside."""
        given = [
            c.About(condition.parameter, c.GIVEN)
            for condition in self.conditions
            if not condition.is_about_presence
        ]
        return self._is_impossible(*given, *map(meaning, self.conditions), case.test)

    def refuses(self, case: RefusedCase) -> bool:
        """Whether the checks stop every value that a case refuses."""
        return case in self.cases or any(
            self._is_impossible(case.test, c.Not(other.test))
            for other in self.cases
            if other.exception == case.exception or self.forbids(case)
        )

    def accepts_none(self, parameter: str) -> bool:
        """Whether None gets past the checks, with no crash, and the words allow it."""
        own = [case.test for case in self.cases if {*c.mentioned(case.test)} == {parameter}]
        passing = [*map(c.Not, own), *map(meaning, self.conditions)]
        return bool(satisfy(c.AllOf((c.About(parameter, c.IsNone()), *passing))).is_possible)

    def _is_impossible(self, *predicates: Predicate) -> bool:
        return satisfy(c.AllOf(predicates), self.integers).is_possible is False


def agreement_with_docstring(
    parameters: set[str], workspace: Workspace, routine: Routine
) -> Agreement:
    everything = evidence_of(workspace, routine)
    own = {
        evidence: replace(evidence.likely, checks=[*evidence.likely.checks, *fallbacks(evidence)])
        for evidence in everything
        if evidence.condition.parameter in parameters
    }
    names = frozenset([*routine.function.signature.names, *parameters])
    checks = trace_of(workspace, routine).about(names).checks
    checks += (check for evidence in own for check in fallbacks(evidence))
    undisputed = (own[evidence] for evidence in own if not mismatch_of(evidence))
    others = [meaning(evidence.condition) for evidence in everything if evidence not in own]
    rest = len(routine.contract.unread), others
    return Agreement([*own.values()], checks, integers_of(routine.contract), undisputed, rest)


def agreement_with_message(index: int, workspace: Workspace, routine: Routine) -> Agreement:
    """`index` says which of the function's checks is meant, since an edit moves it."""
    written = written_checks(routine.function.node)[index]
    comparisons = compare_with_message(workspace, routine, written, written.text)
    checks = (check for comparison in comparisons for check in comparison.checks)
    integers = {name for comparison in comparisons for name in comparison.integers}
    undisputed = (
        comparison
        for comparison in comparisons
        if not (comparison.stricter() or comparison.looser())
    )
    return Agreement(comparisons, checks, integers, undisputed)


def is_check_fixed(before: Agreement, after: Agreement) -> bool:
    """Whether the checks now follow the words, and treat every other value as they did."""
    return (
        not after.too_strict
        and all(map(after.forbids, after.cases - before.cases))
        and all(map(after.refuses, before.cases - before.too_strict))
        and all(map(after.accepts_none, filter(before.accepts_none, before.parameters)))
    )


def is_wording_fixed(before: Agreement, after: Agreement) -> bool:
    """Whether the words now say what the checks do, and have lost nothing that was true."""
    must_forbid = before.too_strict | set(filter(before.forbids, before.cases))
    return (
        after.rest == before.rest
        and len(after.conditions) == len(before.conditions)
        and all(map(after.forbids, must_forbid))
    )


def findings_about(workspace: Workspace, routine: Routine) -> Counter[Code]:
    """Count the findings on a function and its callers.

    A disputed check gets no `undocumented-condition`, so a fix may uncover one without causing it.
    """
    parts = {routine.part, *parts_using(workspace, routine)}
    return Counter(
        finding.code
        for part in parts
        for finding in findings_in(workspace, part, _CODES)
        if finding.code is not Code.UNDOCUMENTED
    )


def evidence_of(workspace: Workspace, routine: Routine) -> list[Evidence]:
    contract = routine.contract
    return [
        Evidence(workspace, routine, contract, item, item.condition) for item in contract.documented
    ]


def disputed_checks(evidence: Evidence) -> Iterator[Check]:
    """Yield every check that differs from the condition. A finding names only the first."""
    for check in evidence.likely.checks:
        alone = _once_reached(evidence.likely, [check])
        if alone.stricter() or alone.looser():
            yield check


def _too_strict(comparison: Comparison) -> Iterator[RefusedCase]:
    for check in comparison.checks:
        for case in _cases(check):
            if replace(comparison, checks=[check._replace(refused=case.test)]).stricter():
                yield case


def _once_reached(comparison: Comparison, checks: Iterable[Check]) -> Comparison:
    """Compare as if no earlier `return` that we cannot read were taken."""
    reached = [check._replace(refused=check.once_reached or check.refused) for check in checks]
    return replace(comparison, checks=reached)


def _cases(check: Check) -> Iterator[RefusedCase]:
    *premises, last = c.conjuncts(check.once_reached or check.refused) or (c.ANYTHING,)
    for option in c.disjuncts(last):
        yield RefusedCase(c.all_of([*premises, option]), check.error.name)
