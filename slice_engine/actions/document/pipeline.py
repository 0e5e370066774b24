"""Find the checks that a docstring omits, and write them into it."""

from dataclasses import dataclass

from msgspec.structs import replace

from slice_engine.actions.document.uses import is_docstring_used
from slice_engine.base.wording import counted, listed
from slice_engine.contract.conditions import Condition
from slice_engine.contract.english import as_demand, plainly
from slice_engine.decision.documenting.check_words import authors_words
from slice_engine.decision.documenting.undocumented import undocumented
from slice_engine.emit.docstring.style import ProjectStyle
from slice_engine.emit.docstring.writer import write_conditions
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import is_generator
from slice_engine.syntax.text import Edit, smallest_edit
from slice_engine.workspace.workspace import Workspace


@dataclass(frozen=True)
class DocumentResult:
    edit: Edit | None
    added: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        left_out = f", {len(self.left_out)} left out" if self.left_out else ""
        return f"{counted(len(self.added), 'check')} documented{left_out}"


def documentable(module: Module) -> list[Function]:
    return [
        function
        for function in module.documented
        if function.is_public and function.signature.parameters
    ]


def missing(workspace: Workspace, module: Module, function: Function) -> list[Condition]:
    """Return the checks that the docstring omits. Each has its author's message, if that states it."""
    routine = workspace.routine(module, function)
    omitted = [
        replace(checked.condition, message=authors_words(checked, routine))
        for checked in undocumented(workspace, routine)
    ]
    if is_generator(function.node):
        # Calling a generator raises nothing, so its rules are stated without their exception.
        omitted = [replace(condition, exception=None) for condition in omitted]
    return [] if omitted and is_docstring_used(workspace, routine, function) else omitted


def document(
    module: Module, function: Function, conditions: list[Condition], style: ProjectStyle
) -> DocumentResult:
    """Checks on `*args` and `**kwargs` have no plain sentence, so they are reported as left out."""
    starred = [
        condition
        for condition in conditions
        if function.signature.starred & {*condition.parameters}
    ]
    named = [condition for condition in conditions if condition not in starred]
    (span, literal), added, left_out = write_conditions(module, function, named, style)
    edit = smallest_edit(span.of(module.text), literal, span.start) if added else None
    reports = [as_demand(condition) or _check_on(condition) for condition in left_out]
    reports += map(_check_on, starred)
    return DocumentResult(edit, tuple(map(plainly, added)), tuple(dict.fromkeys(reports)))


def _check_on(condition: Condition) -> str:
    return f"a check on {listed(condition.parameters)}"
