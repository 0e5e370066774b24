"""The arguments that the project's own code and tests pass to a function."""

import ast
import re

from slice_engine.base.secrecy import may_show
from slice_engine.decision.calls.references import parts_using
from slice_engine.interpreter.calls import definition_of
from slice_engine.interpreter.classes import is_enum
from slice_engine.interpreter.lookup import routine_called
from slice_engine.interpreter.pytest_rules import is_test
from slice_engine.interpreter.scopes import ScopeRunner, Site, runs_calls
from slice_engine.interpreter.values import (
    Abstract,
    Class,
    Closure,
    Container,
    Instance,
    Partial,
    Unknown,
    Value,
    operator_of,
)
from slice_engine.runtime.sandbox.identity import identify
from slice_engine.syntax.binding import match_arguments
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import UNKNOWN, last_name, origin_of, walk
from slice_engine.witnesses.calls import RECEIVER, Made
from slice_engine.witnesses.exploration import Start
from slice_engine.workspace.file import File, Routine
from slice_engine.workspace.workspace import Workspace

_MOST_PARTS = 12
_MOST_STARTS = 4
_LONGEST_CODE = 300


def starts_in_project(
    workspace: Workspace, routine: Routine, most: int = _MOST_STARTS
) -> list[Start]:
    """Return the calls with the most known arguments. A call that expects an error is left out."""

    def find() -> list[Start]:
        call = re.compile(rf"(?<!def )(?<!class )\b{routine.called_as}\(")
        parts = [part for part in parts_using(workspace, routine) if call.search(part.text)]
        collector = _Collector(workspace, routine)
        for part in sorted(parts, key=lambda part: not is_test(part.file))[:_MOST_PARTS]:
            collector.run_definitions(part)
            if runs_calls(part):
                collector.run_module(part.file)
        distinct = {repr(values): values for values in collector.calls if values}
        return [*map(Start, sorted(distinct.values(), key=len, reverse=True))]

    return workspace.memo.get(("starts", routine), find)[:most]


def home_of(module: Module) -> str:
    """Return what a `Made` knows the module by. A notebook has only its path."""
    return str(module.path) if module.cells else identify(module.path).name


def reference_to(definition: Class | Closure) -> Made | None:
    """Return the name of a class or a function, if other code can import it."""
    file: File = definition.frame.part.file
    name = definition.frame.prefix + ("" if type(definition) is Class else definition.name)
    outer = definition.frame.parent if type(definition) is Class else definition.frame
    if "<" in name or (outer and outer.function) or (is_test(file) and not file.module):
        return None
    return Made(name.rstrip("."), home_of(file.module) if file.module else identify(file.path).name)


class _Collector(ScopeRunner):
    """Follows no call, but remembers which call gave each object, so that it can be made again."""

    def __init__(self, workspace: Workspace, routine: Routine) -> None:
        super().__init__(workspace)
        self.calls: list[dict[str, object]] = []
        self._routine = routine
        self._made: dict[int, tuple[Value, Made]] = {}
        """By the id of the interpreter's value, which is kept so that its id is not used again."""

    def note_spelling(self, node: ast.Name | ast.Attribute, value: Value) -> None:
        """Remember an enum's member by its class's name and its own."""
        owner = getattr(value, "cls", None)
        is_member = isinstance(node, ast.Attribute) and type(owner) is Class and is_enum(owner)
        if is_member and owner and last_name(node) in owner.lazy and (enum := reference_to(owner)):
            self._made[id(value)] = value, Made(f"{enum.name}.{last_name(node)}", enum.owner)

    def examine(self, site: Site) -> Value:
        node = site.place.node
        if not isinstance(node, ast.Call):  # It looks up an attribute, or applies an operator.
            return self.try_call(site.callee, site.arguments)[0]
        # Read the arguments first, since a call that is passed over forgets their content.
        positional, keywords = self._arguments(site, row=0)
        is_whole = not site.arguments.is_open
        if is_whole and not site.caught and routine_called(self, site.callee) is self._routine:
            columns = (value for value in site.arguments.values if operator_of(value) == "one of")
            for row in range(max((len(column.operands) - 1 for column in columns), default=1)):
                self._note_call(site, node, *self._arguments(site, row))
        result = self.pass_over(site.callee, site.arguments)
        is_known = is_whole and UNKNOWN not in (*positional, *keywords.values())
        if is_known and isinstance(result, Abstract) and (callee := self._reference(site, node)):
            self._made[id(result)] = result, Made(callee.name, callee.owner, positional, keywords)
        return result

    def _arguments(self, site: Site, row: int) -> tuple[tuple[object, ...], dict[str, object]]:
        """`row` picks one of the cases of `pytest.mark.parametrize`."""

        def cell(value: Value) -> object:
            cells = value.operands[1:] if operator_of(value) == "one of" else [value]
            return self._data(cells[row % len(cells)])

        keywords = {name: cell(value) for name, value in site.arguments.keywords.items()}
        return tuple(map(cell, site.arguments.positional)), keywords

    def _note_call(
        self,
        site: Site,
        node: ast.Call,
        positional: tuple[object, ...],
        keywords: dict[str, object],
    ) -> None:
        signature = self._routine.function.signature
        if (positional and signature.is_partial) or not (
            matched := match_arguments(signature.layout, positional, keywords)
        ):
            return
        values = matched[0]
        if type(site.callee) is Partial and signature.receiver == "self":
            values[RECEIVER] = self._data(site.callee.arguments.positional[0])
        # The values will be printed, and perhaps shown to a model.
        written = signature.bind(node) or {}
        words = {name: [*map(last_name, walk(code))] for name, code in written.items()}
        self.calls.append(
            {
                name: value
                for name, value in values.items()
                if value is not UNKNOWN
                and len(repr(value)) <= _LONGEST_CODE
                and not _may_be_secret(value, [name, *words.get(name, ())])
            }
        )

    def _reference(self, site: Site, node: ast.Call) -> Made | None:
        file = site.place.part.file
        origin = origin_of(node.func, file.origins)
        if origin.count(".") == 1 and self.workspace.is_foreign(file, origin):
            module, name = origin.split(".")
            return None if module in ("pytest", "mock") else Made(name, module)
        definition = definition_of(site.callee)
        if type(definition) is Class:
            return reference_to(definition)
        is_method = type(site.callee) is Partial and Instance in map(
            type, site.callee.arguments.positional
        )
        return reference_to(definition) if type(definition) is Closure and not is_method else None

    def _data(self, value: Value) -> object:
        """Return the interpreter's value as one of ours, or UNKNOWN."""
        if id(value) in self._made:
            return self._made[id(value)][1]
        match value:
            case Unknown("one of", (_, first, *_)):  # It comes from `pytest.mark.parametrize`.
                return first
            case Class():
                return reference_to(value) or UNKNOWN
            case Container() if value.is_known and value.type in (list, set, dict):
                value = value.content
        if type(value) not in (list, tuple, set, dict):
            is_literal = type(value) in (int, float, str, bytes, bool, type(None))
            return value if is_literal else UNKNOWN
        items = [self._data(item) for item in (value.items() if type(value) is dict else value)]
        return UNKNOWN if UNKNOWN in items else type(value)(items)


def _may_be_secret(value: object, names: list[str]) -> bool:
    if isinstance(value, Made):
        return _may_be_secret([value.positional, dict(value.keywords)], [*names, value.name])
    if isinstance(value, dict):
        return any(_may_be_secret(item, [*names, str(key)]) for key, item in value.items())
    if isinstance(value, list | tuple | set):
        return any(_may_be_secret(item, names) for item in value)
    return not may_show(value, *names, is_choice=True)
