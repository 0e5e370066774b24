"""Read the statements of one scope in order, keeping only what is true on every path."""

import ast
from collections.abc import Callable, Sequence
from typing import Any

from slice_engine.flow.annotations import annotated
from slice_engine.flow.expressions import ExpressionReader, Notes
from slice_engine.flow.outline import STAR
from slice_engine.flow.scope import Scope
from slice_engine.syntax import terms as t
from slice_engine.syntax.nodes import DefinitionNode, bound_names, children, dotted_name, last_name
from slice_engine.syntax.terms import Term, without_variables


class StatementReader(ExpressionReader):
    def __init__(
        self,
        notes: Notes,
        scope: Scope,
        define: Callable[["StatementReader", DefinitionNode], None],
    ) -> None:
        super().__init__(notes, scope)
        self.attributes: list[tuple[str, Term | None]] = []
        """What is assigned to the receiver's attributes, or declared in a class body."""
        self.instance: str | None = None
        """The name of the receiver, in a method."""
        self._define = define
        self._bound = notes.bound

    def run(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            _READERS.get(type(statement), StatementReader._simple)(self, statement)

    def assign(self, target: ast.expr, value: Term | None) -> None:
        for part, term in self.unpack(target, value):
            if isinstance(part, ast.Name):
                self.scope.bind(part.id, term)
            elif isinstance(part, ast.Attribute):
                self._set_attribute(part, term)
            else:
                self._other(part)
                self.note_mutation(getattr(part, "value", part))

    def _set_attribute(self, target: ast.Attribute, value: Term | None) -> None:
        owner = self.owner(target.value)
        self.notes.terms[target] = setter = t.Setter(owner, target.attr)
        if dotted_name(target.value) == self.instance:
            self.attributes.append((target.attr, without_variables(value)))
        else:
            self.notes.stored.add(target.attr)
        if value is not None and not isinstance(owner, t.Variable):
            self.note_call(target, setter, [value])

    def _simple(self, statement: ast.stmt) -> None:
        for child in children(statement):
            self.read(child)

    def _expression(self, statement: ast.Expr) -> None:
        if type(statement.value) is not ast.Constant:
            self.read(statement.value)

    def _assignment(self, statement: ast.Assign) -> None:
        value = self.read(statement.value)
        if len(statement.targets) > 1:  # Each name can mutate what the others hold.
            value = self.scope.variable("", value)
        for target in statement.targets:
            self.assign(target, value)

    def _declaration(self, statement: ast.AnnAssign) -> None:
        declared = annotated(statement.annotation, self.scope.load)
        if self.scope.is_class and isinstance(statement.target, ast.Name):
            self.attributes.append(
                (statement.target.id, declared and t.Declared(declared, declared))
            )
        if statement.value:
            value = self.read(statement.value)
            both = t.Declared(value, declared) if value and declared else value or declared
            self.assign(statement.target, both)

    def _augmented(self, statement: ast.AugAssign) -> None:
        value = self._operation(type(statement.op).__name__, [statement.target, statement.value])
        self.note_mutation(statement.target)
        self.assign(statement.target, value if isinstance(statement.target, ast.Name) else None)

    def _deletion(self, statement: ast.Delete) -> None:
        for target in statement.targets:
            self.assign(target, None)

    def _import(self, statement: ast.Import) -> None:
        for alias in statement.names:
            module = alias.name if alias.asname else alias.name.partition(".")[0]
            self.scope.bind(alias.asname or module, t.Imported(module))

    def _import_from(self, statement: ast.ImportFrom) -> None:
        module = "." * statement.level + (statement.module or "")
        for alias in statement.names:
            if alias.name == STAR:
                self.scope.forget(list(self.scope.names))
                self.scope.bind(STAR, t.Imported(module))
            else:
                self.scope.bind(alias.asname or alias.name, t.Imported(module, alias.name))

    def _definition(self, statement: DefinitionNode) -> None:
        self._define(self, statement)

    def _if(self, statement: ast.If) -> None:
        """A chain of `elif` is read as one statement, since it may be very long."""
        changed = self._bound([statement])
        before = {name: self.scope.names.get(name) for name in changed}
        rest: Sequence[ast.stmt] = [statement]
        while len(rest) == 1 and isinstance(branch := rest[0], ast.If):
            self.read(branch.test)
            before.update((it, self.scope.names.get(it)) for it in self._bound([branch.test]))
            self.run(branch.body)
            if last_name(branch.test) == "TYPE_CHECKING":
                self.notes.for_typing |= self._bound(branch.body) - self._bound(branch.orelse)
            self.scope.names.update(before)
            rest = branch.orelse
        self.run(rest)
        self.scope.forget(changed)

    def _loop(self, statement: ast.For | ast.AsyncFor | ast.While) -> None:
        changed = self._bound([statement])
        if not isinstance(statement, ast.While):
            self.read(statement.iter)
        self.scope.forget(changed)
        self.scope.loops.append(next(self.scope.numbers))
        if isinstance(statement, ast.While):
            self.read(statement.test)
        else:
            self.assign(statement.target, None)
        self.run(statement.body)
        self.scope.loops.pop()
        self._alternatives(changed, [statement.orelse])

    def _try(self, statement: ast.Try) -> None:
        changed = self._bound([statement])
        self.run([*statement.body, *statement.orelse])
        for handler in statement.handlers:
            self.scope.forget(changed)
            if handler.name:
                self.scope.bind(handler.name, None)
            self.run(handler.body)
        self._alternatives(changed, [statement.finalbody])

    def _with(self, statement: ast.With | ast.AsyncWith) -> None:
        for item in statement.items:
            manager = without_variables(self.read(item.context_expr))
            if item.optional_vars:
                self.assign(item.optional_vars, manager and t.Entered(manager))
        self.run(statement.body)

    def _match(self, statement: ast.Match) -> None:
        changed = self._bound([statement])
        self.narrowed.add(without_variables(self.read(statement.subject)))
        for case in statement.cases:
            self.scope.forget(changed)
            for name in bound_names(case.pattern):
                self.scope.bind(name, None)
            if case.guard:
                self.read(case.guard)
            self.run(case.body)
        self.scope.forget(changed)

    def _alternatives(self, changed: set[str], blocks: Sequence[Sequence[ast.stmt]]) -> None:
        """Read blocks that more than one path leads to."""
        for block in blocks:
            self.scope.forget(changed)
            self.run(block)
        self.scope.forget(changed)


_READERS: dict[type, Callable[[StatementReader, Any], None]] = {
    ast.Expr: StatementReader._expression,
    ast.Assign: StatementReader._assignment,
    ast.AnnAssign: StatementReader._declaration,
    ast.AugAssign: StatementReader._augmented,
    ast.Delete: StatementReader._deletion,
    ast.Import: StatementReader._import,
    ast.ImportFrom: StatementReader._import_from,
    ast.If: StatementReader._if,
    ast.Match: StatementReader._match,
    **dict.fromkeys([ast.For, ast.AsyncFor, ast.While], StatementReader._loop),
    **dict.fromkeys([ast.Try, ast.TryStar], StatementReader._try),
    **dict.fromkeys([ast.With, ast.AsyncWith], StatementReader._with),
    **dict.fromkeys(DefinitionNode.__args__, StatementReader._definition),
}
