"""Read the statements of one scope in order, keeping only what is true on every path."""

import ast
from collections.abc import Callable, Sequence
from typing import Any

from slice_engine.flow.annotations import annotated
from slice_engine.flow.expressions import ExpressionReader, Notes, expects_failure
from slice_engine.flow.outline import EXPECTED, STAR
from slice_engine.flow.premises import Premise
from slice_engine.flow.scope import Scope, statements_within
from slice_engine.syntax import terms as t
from slice_engine.syntax.nodes import DefinitionNode, bound_names, children, dotted_name, last_name
from slice_engine.syntax.terms import Term, without_variables

_ENDS_LOOP = (ast.Break, ast.Return, ast.Raise)
_LEAVES = (*_ENDS_LOOP, ast.Continue)
_NEVER = (t.Literal("False"), t.Literal("0"))
_EXITS = frozenset({"exit", "skip", "fail", "abort"})


class StatementReader(ExpressionReader):
    def __init__(
        self,
        notes: Notes,
        scope: Scope,
        define: Callable[["StatementReader", DefinitionNode], None],
        caught: tuple[str, ...] = (),
    ) -> None:
        super().__init__(notes, scope, caught)
        self.attributes: list[tuple[str, Term | None]] = []
        """What is assigned to the receiver's attributes, or declared in a class body."""
        self.instance: str | None = None
        """The name of the receiver, in a method."""
        self._define = define
        self._bound = notes.bound

    def run(self, statements: Sequence[ast.stmt], is_dead: bool = False) -> None:
        depth, caught = len(self.premises), self.caught
        for statement in statements:
            if is_dead:  # A call that is never made can fail at no cost.
                self.caught = (EXPECTED,)
            _READERS.get(type(statement), StatementReader._simple)(self, statement)
            is_dead = is_dead or type(statement) in _LEAVES
        self.caught = caught
        del self.premises[depth:]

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

    def _assertion(self, statement: ast.Assert) -> None:
        premise = self.premise(statement.test)
        if statement.msg:
            self.read(statement.msg)
        # A test's assertions are many, and those that call something narrow nothing.
        if isinstance(premise.test, t.Operation) and not self.scope.loops:
            self.premises.append(premise)

    def _if(self, statement: ast.If) -> None:
        """A chain of `elif` is read as one statement, since it may be very long."""
        depth, branches = len(self.premises), list[tuple[list[Premise], Sequence[ast.stmt]]]()
        changed = self._bound([statement])
        before = {name: self.scope.names.get(name) for name in changed}
        passed: list[Premise] = []
        rest: Sequence[ast.stmt] = [statement]
        while len(rest) == 1 and isinstance(branch := rest[0], ast.If):
            premise = self.premise(branch.test)
            before.update((it, self.scope.names.get(it)) for it in self._bound([branch.test]))
            self.premises.append(premise)
            self.run(branch.body, is_dead=premise.test in _NEVER)
            if last_name(branch.test) == "TYPE_CHECKING":
                self.notes.for_typing |= self._bound(branch.body) - self._bound(branch.orelse)
            self.scope.names.update(before)
            self.premises[-1] = premise.negated()
            branches.append(([premise], branch.body))
            if _leaves(branch.body):
                # Having left by a later branch, it failed the earlier tests too.
                is_exact = len(passed) == len(branches) - 1
                passed.append(premise.negated() if is_exact else premise._replace(test=None))
            elif self._may_leave(branch.body):
                passed.append(premise._replace(test=None))
            rest = branch.orelse
        self.run(rest)
        if _leaves(rest) and len(branches) == 1:
            passed += branches[0][0]
        elif self._may_leave(rest):
            passed += [it._replace(test=None) for tests, _ in branches for it in tests]
        self.premises[depth:] = passed
        self.scope.forget(changed)

    def _may_leave(self, statements: Sequence[ast.stmt]) -> bool:
        return any(isinstance(it, _LEAVES) for it in statements_within(statements))

    def _loop(self, statement: ast.For | ast.AsyncFor | ast.While) -> None:
        changed, loop = self._bound([statement]), next(self.scope.numbers)
        if not isinstance(statement, ast.While):
            self.read(statement.iter)
        self.scope.forget(changed)
        self.scope.loops.append(loop)
        if isinstance(statement, ast.While):
            self.premises.append(self.premise(statement.test))
            self.run(statement.body)
            self.premises.pop()
        else:
            may_end = any(isinstance(it, _ENDS_LOOP) for it in statements_within(statement.body))
            reach = t.Reach.FIRST if may_end else t.Reach.ALL
            for part, item in self.items(statement.target, statement.iter, loop, reach):
                self.assign(part, item)
            self.run(statement.body)
        self.scope.loops.pop()
        self._alternatives(changed, [statement.orelse])

    def _try(self, statement: ast.Try) -> None:
        changed, caught = self._bound([statement]), self.caught
        for handler in statement.handlers:
            kinds = getattr(handler.type, "elts", [handler.type])
            self.caught += tuple(last_name(kind) or "BaseException" for kind in kinds)
        self.run(statement.body)
        self.caught = caught
        self.run(statement.orelse)
        for handler in statement.handlers:
            self.scope.forget(changed)
            if handler.name:
                self.scope.bind(handler.name, None)
            self.run(handler.body)
        self._alternatives(changed, [statement.finalbody])
        self._doubt_after(statement)

    def _with(self, statement: ast.With | ast.AsyncWith) -> None:
        caught = self.caught
        for item in statement.items:
            manager, name = (
                without_variables(self.read(item.context_expr)),
                last_name(item.context_expr),
            )
            if expects_failure(name):
                self.caught += (EXPECTED,)
            elif name == "suppress":
                self.caught += tuple(map(last_name, getattr(item.context_expr, "args", ())))
            if item.optional_vars:
                self.assign(item.optional_vars, manager and t.Entered(manager))
        self.run(statement.body)
        if self.caught != caught:
            self.scope.forget(self._bound(statement.body))
        self.caught = caught
        self._doubt_after(statement)

    def _match(self, statement: ast.Match) -> None:
        changed, subject = self._bound([statement]), self.premise(statement.subject)
        self.narrowed.add(without_variables(subject.test))
        depth = len(self.premises)
        self.premises.append(subject._replace(test=None))
        for case in statement.cases:
            self.scope.forget(changed)
            for name in bound_names(case.pattern):
                self.scope.bind(name, None)
            self.premises += [self.premise(case.guard)] if case.guard else []
            self.run(case.body)
            del self.premises[depth + 1 :]
        self.scope.forget(changed)
        del self.premises[depth + self._may_leave([statement]) :]

    def _alternatives(self, changed: set[str], blocks: Sequence[Sequence[ast.stmt]]) -> None:
        """Read blocks that more than one path leads to."""
        for block in blocks:
            self.scope.forget(changed)
            self.run(block)
        self.scope.forget(changed)

    def _doubt_after(self, statement: ast.stmt) -> None:
        """Within a loop, a statement that may leave picks the items that get any further."""
        if self.scope.loops and self._may_leave([statement]):
            self.premises.append(Premise(None, (), tuple(self.scope.loops)))


def _leaves(statements: Sequence[ast.stmt]) -> bool:
    match statements[-1:]:
        case [ast.Expr(value=ast.Call() as call)]:
            return last_name(call) in _EXITS
        case [last]:
            return isinstance(last, _LEAVES)
    return False


_READERS: dict[type, Callable[[StatementReader, Any], None]] = {
    ast.Expr: StatementReader._expression,
    ast.Assign: StatementReader._assignment,
    ast.AnnAssign: StatementReader._declaration,
    ast.AugAssign: StatementReader._augmented,
    ast.Delete: StatementReader._deletion,
    ast.Import: StatementReader._import,
    ast.ImportFrom: StatementReader._import_from,
    ast.Assert: StatementReader._assertion,
    ast.If: StatementReader._if,
    ast.Match: StatementReader._match,
    **dict.fromkeys([ast.For, ast.AsyncFor, ast.While], StatementReader._loop),
    **dict.fromkeys([ast.Try, ast.TryStar], StatementReader._try),
    **dict.fromkeys([ast.With, ast.AsyncWith], StatementReader._with),
    **dict.fromkeys(DefinitionNode.__args__, StatementReader._definition),
}
