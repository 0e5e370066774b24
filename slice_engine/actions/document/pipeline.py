"""Decide what a docstring lacks, and have it written."""

import re
from dataclasses import dataclass

from msgspec.structs import replace

from slice_engine.actions.document.uses import is_docstring_used
from slice_engine.base.wording import counted
from slice_engine.contract.conditions import NON_EMPTY, Condition
from slice_engine.contract.qualities import TRUTHY
from slice_engine.contract.words import to_words
from slice_engine.decision.checked import Checked, checked_conditions
from slice_engine.decision.trace import Source
from slice_engine.decision.undocumented import undocumented
from slice_engine.decision.visibility import is_met_by_callers
from slice_engine.emit.docstring.read_back import follows
from slice_engine.emit.docstring.style import HouseStyle
from slice_engine.emit.docstring.writer import write_conditions
from slice_engine.interpreter.syntax import is_generator
from slice_engine.readers.docstring.specification import specify
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Edit, smallest_edit
from slice_engine.syntax.uses import Use
from slice_engine.workspace.workspace import Workspace

_SIZED = {Use.ITERATED, Use.MEASURED, Use.INDEXED, Use.AS_TEXT, Use.AS_MAPPING}


@dataclass(frozen=True)
class Documented:
    edit: Edit | None
    added: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        left_out = f", {len(self.left_out)} left out" * bool(self.left_out)
        return f"{counted(len(self.added), 'check')} documented{left_out}"


def documentable(module: Module) -> list[Function]:
    return [it for it in module.documented if it.is_public and it.signature.parameters]


def missing(workspace: Workspace, module: Module, function: Function) -> list[Condition]:
    """Return the checks that the docstring omits, and those whose exception it never names."""
    routine = workspace.routine(module, function)
    omitted = [it.condition for it in undocumented(workspace, routine)]
    unnamed = [
        condition
        for condition, check in checked_conditions(workspace, routine)
        if condition.exception
        and check.source is Source.CODE
        and check.is_meant
        and check.is_final
        and not re.search(rf"\b{condition.exception.rpartition('.')[2]}\b", function.docstring)
        and follows(condition, specify(function).conditions, specify(function))
        and is_met_by_callers(workspace, routine, Checked(condition, check))
    ]
    if is_generator(function.node):
        # Calling a generator raises nothing, so its rules are stated without their exception.
        unnamed, omitted = [], [replace(condition, exception=None) for condition in omitted]
    if not (unnamed or omitted) or is_docstring_used(workspace, routine, function):
        return []
    return [_by_its_use(condition, function) for condition in unnamed + omitted]


def _by_its_use(condition: Condition, function: Function) -> Condition:
    """`if not names` refuses an empty collection, if the body takes `names` for a collection."""
    parameters = function.signature_with_uses.parameters
    is_sized = any(it.name == condition.parameter and it.uses & _SIZED for it in parameters)
    is_truth = condition.predicate == TRUTHY
    return replace(condition, predicate=NON_EMPTY) if is_truth and is_sized else condition


def document(
    module: Module, function: Function, conditions: list[Condition], house: HouseStyle
) -> Documented:
    (span, literal), added, left_out = write_conditions(module, function, conditions, house)
    edit = smallest_edit(span.of(module.text), literal, span.start) if added else None
    return Documented(edit, tuple(map(to_words, added)), tuple(map(to_words, left_out)))
