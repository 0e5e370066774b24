"""See in the sandbox that a changed module still loads."""

import ast
from functools import cached_property

from slice_engine.base.settings import Settings
from slice_engine.runtime.sandbox.program import Piece, program_for
from slice_engine.runtime.sandbox.run import not_loaded, run_program
from slice_engine.runtime.sandbox.snippets import Mode, Snippet
from slice_engine.syntax.change import Change
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import bound_names, defaults_of, names_in, walk_scope

_NOTHING = Snippet(Mode.SETUP, "pass")


class Loading:
    """Runs the module's top-level script only if that reaches the function, and so may break."""

    def __init__(self, module: Module, function: Function, settings: Settings) -> None:
        self._module, self._function, self._settings = module, function, settings
        self.runs_the_function = not module.cells and _is_reached_on_import(module, function)

    def error_after(self, change: Change) -> str | None:
        """Say why the changed module does not load, if the change is to blame."""
        error = self._error(self._program(*change.applied(self._module)))
        if not error or self._loaded_before:
            return error
        added = [*(item.statement for item in change.imports), *change.definitions]
        return self._error([Piece(1, "\n".join(added))]) if added else None

    @cached_property
    def _loaded_before(self) -> bool:
        return not self._error(self._program(self._module, self._function))

    def _program(self, module: Module, function: Function) -> list[Piece]:
        if self.runs_the_function:
            return [Piece(1, module.text.removeprefix("\ufeff"))]
        return program_for(module, function, [self._settings.example_setup])

    def _error(self, program: list[Piece]) -> str | None:
        [outcome] = run_program(program, [_NOTHING], self._settings, self._module.path)
        return None if outcome.passed else outcome.actual.removeprefix(not_loaded(""))


def _is_reached_on_import(module: Module, function: Function) -> bool:
    statements = [statement for _, statement in module.statements]
    links = [(names_in(statement), bound_names(statement)) for statement in statements]
    callers = {function.qualified_name.partition(".")[0]}
    while more := {name for used, bound in links if used & callers for name in bound} - callers:
        callers |= more
    return any(_used_at_once(statement) & callers for statement in statements)


def _used_at_once(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.If(test=test) if "__name__" in names_in(test):
            return set()
        case ast.ClassDef():
            header = names_in(*statement.decorator_list, *statement.bases, *statement.keywords)
            return header.union(*map(_used_at_once, statement.body))
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return names_in(*statement.decorator_list, *defaults_of(statement).values())
    return {node.id for node in walk_scope(statement) if isinstance(node, ast.Name)}
