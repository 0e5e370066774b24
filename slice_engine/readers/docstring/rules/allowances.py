"""Weigh each condition against the rest of its docstring.

"Must be positive. Pass -1 for no limit." lets -1 through. "Between 0 and 100; anything else is
clamped." is no condition at all. An allowance cancels only what it contradicts.
"""

from functools import cached_property

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Constant
from slice_engine.readers.docstring.rules import fallbacks
from slice_engine.readers.docstring.rules.scan import Scan
from slice_engine.readers.docstring.rules.special_values import (
    exempting,
    exempting_nan,
    special_values,
)
from slice_engine.readers.docstring.sentences import Section


class Allowances:
    def __init__(self, scans: list[Scan]) -> None:
        self._scans = scans

    @cached_property
    def _defining(self) -> list[tuple[int, Scan, set[str | None]]]:
        """The sentences that say what happens, each with the parameters that it names."""
        return [
            (index, scan, {token.name for token in scan.left_over})
            for index, scan in enumerate(self._scans)
            if _defines_behaviour(scan)
        ]

    def weigh(self, condition: Condition, home: int) -> Condition | Scan:
        """Return the condition with its special values, or the sentence that cancels it.

        `home` is the index of the sentence that states it.
        """
        for sequel in self._scans[home + 1 : home + 2]:
            if fallbacks.undoes(sequel, condition):
                return sequel
        for index, scan, names in () if condition.is_about_presence else self._defining:
            is_near = _is_near(condition, home, index, self._scans)
            is_named = condition.parameter in names
            if not (is_near or is_named or len(scan.scope.facts.names) == 1):
                continue
            for value in special_values(scan, condition.parameter, is_near):
                condition = exempting(condition, value)
            if "nan" in scan.unread_words.split():
                condition = exempting_nan(condition)
            cases = list(fallbacks.cases(scan, condition.parameter, is_near))
            for case in cases:
                match case:
                    case c.Compare("==", Constant() as value):
                        condition = exempting(condition, value)
                    case c.IsNone():
                        condition = exempting(condition, Constant(None))
                    case _ if fallbacks.contradicts(case, condition):
                        return scan
            may_repair = not cases and (is_named or (is_near and index >= home))
            if may_repair and fallbacks.repairs(scan, self._scans[max(index - 1, 0)], condition):
                return scan
        return condition


def _defines_behaviour(scan: Scan) -> bool:
    if scan.sentence.context.section is Section.RAISES or not scan.left_over:
        return False
    return not fallbacks.is_about_failing(scan.unread_words)


def _is_near(condition: Condition, home: int, index: int, scans: list[Scan]) -> bool:
    """Whether a sentence goes on about the condition's parameter without naming it."""
    entry = scans[index].sentence.context.parameters
    if entry or scans[home].sentence.context.parameters:
        return condition.parameter in entry
    if index != home + 1:
        return index == home
    return all(token.name in (None, *condition.parameters) for token in scans[index].left_over)
