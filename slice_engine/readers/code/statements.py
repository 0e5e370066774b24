"""Follow the arguments through a body, noting each way to a `raise`."""

import ast
import builtins
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from slice_engine.flow.scope import statements_within
from slice_engine.readers.code import formulas as f
from slice_engine.readers.code.body import Form, Raised, Refusal
from slice_engine.readers.code.calls import MUTATORS, CallReader
from slice_engine.readers.code.expressions import bounded
from slice_engine.readers.code.formulas import FALSE, TRUE, UNREAD, Formula, apply, opaque
from slice_engine.syntax import terms as t
from slice_engine.syntax.nodes import (
    FunctionNode,
    dotted_name,
    last_name,
    names_in,
    parameter_nodes,
)
from slice_engine.syntax.text import Span

_EXITS = frozenset({"sys.exit", "exit", "parser.error"})
_TESTS = ("Lt", "LtE", "Gt", "GtE", "Eq", "NotEq", "In", "And", "Not")
_LONGEST_PATH = 40
_LONGEST_MESSAGE = 200


class _Outcome(NamedTuple):
    stays: Formula = TRUE
    """When control does not leave by `return`, `continue` or `break`. A raise counts as staying."""
    ends: bool = False
    """Whether the next statement is never reached."""

    @property
    def raises(self) -> bool:
        return self.ends and self.stays == TRUE


class _Arm(NamedTuple):
    outcome: _Outcome
    names: dict[str, Formula]


_GOES_ON, _RAISES, _LEAVES = _Outcome(), _Outcome(TRUE, True), _Outcome(FALSE, True)


class StatementReader:
    def __init__(self, expressions: CallReader) -> None:
        self.expressions = expressions
        self.notes = expressions.notes
        self.path = expressions.path
        self.read = expressions.read
        self.always_used: list[Formula] = []
        self.exits: list[type] = []
        """Each `return` and `break` that was met."""
        self.returned: list[Formula] = []
        self._test: ast.expr | None = None

    def block(self, statements: Sequence[ast.stmt]) -> _Outcome:
        depth, stays, outcome = len(self.path), [], _GOES_ON
        for statement in statements:
            outcome = self.step(statement)
            stays.append(outcome.stays)
            if outcome.ends:
                break
        del self.path[depth:]
        return _Outcome(bounded(f.joined("And", stays)), outcome.ends)

    def step(self, statement: ast.stmt) -> _Outcome:
        """Read one statement, and leave on the path what it takes to get past it."""
        start, is_sure = len(self.notes.read), not self.path
        reader = _READERS.get(type(statement))
        outcome = reader(self, statement) if reader else _GOES_ON
        if is_sure and not hasattr(statement, "body") and type(statement) is not ast.Assert:
            self.always_used += self.notes.read[start:]
        if outcome.stays != TRUE:
            is_long = len(self.path) >= _LONGEST_PATH
            self.path[-1:] = (
                [UNREAD] if is_long else [*self.path[-1:], apply(f.PAST, outcome.stays)]
            )
        return outcome

    def _arm(self, test: Formula | None, read: Callable[[], _Outcome]) -> _Arm:
        outer, depth = self.expressions.names, len(self.path)
        self.expressions.names = dict(outer)
        self.path += [test] if test else []
        arm = _Arm(read(), self.expressions.names)
        self.expressions.names = outer
        del self.path[depth:]
        return arm

    def _fork(
        self, test: Formula, taken: Callable[[], _Outcome], other: Callable[[], _Outcome]
    ) -> tuple[_Outcome, _Arm, _Arm]:
        first = self._arm(test, taken)
        # What the first arm refuses is refused anyway, so the second need not rule it out.
        second = self._arm(None if first.outcome.raises else f.negated(test), other)
        self.expressions.names = _merged(test, first, second)
        stays = [
            f.joined("Or", [f.negated(test), first.outcome.stays]),
            f.joined("Or", [test, second.outcome.stays]),
        ]
        ends = first.outcome.ends and second.outcome.ends
        return _Outcome(bounded(f.joined("And", stays)), ends), first, second

    def _if(self, node: ast.If, earlier: tuple[Formula, ...] = ()) -> _Outcome:
        test = self.read(node.test)
        rest = (*earlier[-_LONGEST_PATH:], f.negated(test))
        following = node.orelse[0] if len(node.orelse) == 1 else None

        def taken() -> _Outcome:
            is_plain = isinstance(node.body[-1], ast.Raise) and len(node.body) <= 2
            self._test = node.test if is_plain else None
            return self.block(node.body)

        def other() -> _Outcome:
            self._test = None
            if isinstance(following, ast.If):
                return self._if(following, rest)
            return self.block(node.orelse)

        outcome, first, second = self._fork(test, taken, other)
        if not first.outcome.raises:
            self.expressions.note_branches([test], node.test)
            # With no `else`, a choice that is not listed is passed over, and not handled.
            is_chosen = node.orelse or not (earlier or f.is_applied(test, "Eq"))
            if is_chosen and not (isinstance(following, ast.If) or second.outcome.raises):
                self.expressions.note_branches([f.joined("And", rest)], node.test)
        return outcome

    def _match(self, node: ast.Match) -> _Outcome:
        subject = self.read(node.subject)

        def cases(remaining: Sequence[ast.match_case], missed: list[Formula]) -> _Outcome:
            if not remaining:
                return _GOES_ON
            case = remaining[0]
            test = self.expressions.pattern(case.pattern, subject)
            test = f.joined("And", [test, self.read(case.guard) if case.guard else TRUE])
            if test == TRUE:
                outcome = self.block(case.body)
                if not outcome.raises:
                    self.expressions.note_branches([f.joined("And", missed)], node.subject)
                return outcome
            outcome, first, _ = self._fork(
                test,
                lambda: self.block(case.body),
                lambda: cases(remaining[1:], [*missed, f.negated(test)]),
            )
            if not first.outcome.raises:
                self.expressions.note_branches([test], node.subject)
            return outcome

        return cases(node.cases, [])

    def _raise(self, node: ast.Raise) -> _Outcome:
        test, self._test = self._test, None
        exception = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
        raised, message = Raised(""), None
        if isinstance(exception, ast.Name | ast.Attribute):
            term = t.without_variables(self.expressions.term_of(exception))
            span = self.expressions.code.span(exception)
            raised = Raised(dotted_name(exception), term, span) if term else raised
        if isinstance(node.exc, ast.Call) and node.exc.args:
            message = node.exc.args[0]
        self._refuse(self.path, test or node, raised, Form.IF if test else Form.OTHER, message)
        return _RAISES

    def _assert(self, node: ast.Assert) -> _Outcome:
        failure = f.negated(self.read(node.test))
        path = self.path if failure == TRUE else [*self.path, failure]
        form = Form.OTHER if failure == TRUE else Form.ASSERT
        self._refuse(path, node.test, Raised("AssertionError"), form, node.msg)
        return _RAISES if failure == TRUE else _GOES_ON

    def _refuse(
        self,
        path: list[Formula],
        node: ast.expr | ast.stmt,
        raised: Raised,
        form: Form,
        message: ast.expr | None,
    ) -> None:
        if _is_loose(path):
            self.notes.raised.add(raised.name.rpartition(".")[2])
        if path and not f.parameters_in(*path):
            return
        span, statement = self.expressions.code.span(node), self.expressions.statement
        refusal = Refusal(tuple(path), span, statement, raised, form, self._opening_words(message))
        self.notes.refusals.append(refusal)

    def _opening_words(self, message: ast.expr | None) -> str:
        message = (
            message.values[0] if isinstance(message, ast.JoinedStr) and message.values else message
        )
        text = self.read(message) if isinstance(message, ast.Constant | ast.Name) else UNREAD
        words = f.value_of(
            text.operands[0] if type(text) is f.Apply and text.operator == "text" else text
        )
        return words[:_LONGEST_MESSAGE] if isinstance(words, str) else ""

    def _expression(self, node: ast.Expr) -> _Outcome:
        value = node.value.value if isinstance(node.value, ast.Await) else node.value
        if not isinstance(value, ast.Call):
            self.read(value)
        elif dotted_name(value.func) in _EXITS:
            self._refuse(self.path, node, Raised("SystemExit"), Form.OTHER, None)
            return _RAISES
        else:
            self.expressions.call(value, is_statement=True)
        return _GOES_ON

    def _assign(self, node: ast.Assign | ast.AnnAssign) -> _Outcome:
        if not node.value:
            return _GOES_ON
        value = self.expressions.compute(node.value)
        if isinstance(node.value, ast.JoinedStr):  # It may be the message of a `raise` to come.
            value = apply("text", f.formula_of(self._opening_words(node.value)), value)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            self.expressions.bind(target, self._kept(target, value))
        return _GOES_ON

    def _kept(self, target: ast.expr, value: Formula) -> Formula:
        """What a call makes of several arguments is a new thing, whose checks are not theirs."""
        if not (type(value) is f.Opaque or f.is_applied(value, "call")):
            return value
        names = f.parameters_in(value)
        if len(names) > 1:
            before = (self.expressions.names.get(getattr(it, "id", "")) for it in ast.walk(target))
            names &= f.parameters_in(*filter(None, before))
            return f.Opaque(tuple(sorted(names)))
        return value

    def _augment(self, node: ast.AugAssign) -> _Outcome:
        self.expressions.bind(node.target, opaque(self.read(node.target), self.read(node.value)))
        return _GOES_ON

    def _return(self, node: ast.Return) -> _Outcome:
        value = self.expressions.compute(node.value) if node.value else f.NONE
        if node.value and f.is_applied(value, *_TESTS):
            self.expressions.note_branches([value, f.negated(value)], node.value)
        self.returned.append(value)
        self.exits.append(ast.Return)
        return _LEAVES

    def _jump(self, node: ast.Break | ast.Continue) -> _Outcome:
        self.exits += [ast.Break] if isinstance(node, ast.Break) else []
        return _LEAVES

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While) -> _Outcome:
        start, exits = self._marks(), len(self.exits)
        if isinstance(node, ast.While):
            self._forget(node.body)
            entry: Formula = opaque(self.read(node.test))
        else:
            source, item = self.expressions.item_of(self.read(node.iter))
            self._forget(node.body)
            self.expressions.bind(node.target, item)
            entry = apply(f.LOOP, source)
        arm = self._arm(entry, lambda: self.block(node.body))
        self._blur([arm])
        if not isinstance(node, ast.While):
            self.expressions.bind(node.target, opaque(entry))
        left = self.exits[exits:]
        self.exits[exits:] = [it for it in left if it is ast.Return]
        doubt = opaque(entry, arm.outcome.stays)
        if left:
            self._cast_doubt(start, len(self.path))
        last = self._arm(doubt if left else None, lambda: self.block(node.orelse))
        self._blur([last])
        return _Outcome(doubt) if ast.Return in self.exits[exits:] else _GOES_ON

    def _try(self, node: ast.Try) -> _Outcome:
        start, first_read = self._marks(), len(self.notes.read)
        body = self._arm(None, lambda: self.block(node.body))
        failure, end = opaque(*self.notes.read[first_read:]), self._marks()
        self._forget(node.body)
        arms = []
        for handler in node.handlers:
            self.expressions.names.update({handler.name: UNREAD} if handler.name else {})
            arms.append(self._arm(failure, lambda: self.block(handler.body)))  # noqa: B023
        for handler, arm in zip(node.handlers, arms, strict=True):
            self._catch(handler, arm.outcome, start, end)
        going_on = [arm for arm in arms if not arm.outcome.raises]
        if not going_on:
            self.expressions.names = body.names
        self._blur([body, *going_on])
        rest = self._arm(UNREAD if going_on else None, lambda: self.block(node.orelse))
        self._blur([rest])
        last = self.block(node.finalbody)
        # A name that is no built-in exception may be a tuple of them.
        handlers = (
            handler for handler, arm in zip(node.handlers, arms, strict=True) if arm in going_on
        )
        if last.stays != TRUE or not all(_is_builtin(handler.type) for handler in handlers):
            self._shield(node.body)
        outcomes = [body.outcome, rest.outcome, last, *(arm.outcome for arm in going_on)]
        leaving = [it.stays for it in outcomes if it.stays != TRUE]
        ends = (body.outcome.ends or rest.outcome.ends) and all(it.outcome.ends for it in arms)
        return _Outcome(opaque(failure, *leaving) if leaving else TRUE, ends or last.ends)

    def _catch(
        self, handler: ast.ExceptHandler, outcome: _Outcome, start: list[int], end: list[int]
    ) -> None:
        """Take back what a handler swallows, and rename what it turns into another exception."""
        caught = [last_name(it) for it in getattr(handler.type, "elts", [handler.type])]
        refusals, handovers = self.notes.refusals, self.notes.handovers
        for index in range(start[0], end[0]):
            refusal = refusals[index]
            if (is_caught := _catches(caught, refusal.raised.name)) is False:
                continue
            if outcome.raises:
                refusals[index] = replace(refusal, raised=Raised(""))
                continue
            if is_caught is None:
                refusals[index] = replace(refusal, path=(opaque(*refusal.path),))
                continue
            refusals[index] = replace(refusal, path=(FALSE,))
            if refusal.path and not isinstance(handler.body[0], ast.Pass):
                self.expressions.note_branches(refusal.path[-1:], handler.body[0])
        for index in range(start[1], end[1]):
            handover = handovers[index]
            path = handover.path if outcome.raises else (UNREAD, *handover.path)
            handovers[index] = replace(handover, path=path, is_caught=True)

    def _shield(self, statements: list[ast.stmt]) -> None:
        first, last = (self.expressions.code.span(statements[index]) for index in (0, -1))
        self.notes.shielded.append(Span(first.start, last.end))

    def _delete(self, node: ast.Delete) -> _Outcome:
        for target in node.targets:
            self.expressions.bind(target, UNREAD)
        return _GOES_ON

    def _with(self, node: ast.With | ast.AsyncWith) -> _Outcome:
        self._shield(node.body)
        for item in node.items:
            value = self.read(item.context_expr)
            if item.optional_vars:
                self.expressions.bind(item.optional_vars, opaque(value))
        names = (last_name(item.context_expr).lower() for item in node.items)
        if not any("suppress" in name or "raises" in name or "ignor" in name for name in names):
            return self.block(node.body)
        arm = self._arm(UNREAD, lambda: self.block(node.body))
        self._blur([arm])
        return _Outcome(TRUE if arm.outcome.stays == TRUE else UNREAD)

    def _definition(self, node: FunctionNode) -> _Outcome:
        """A nested function may check what it closes over, at a time that we cannot tell."""
        exits, returns, is_lazy = len(self.exits), len(self.returned), self.notes.is_lazy

        def read() -> _Outcome:
            self.expressions.names.update((it.arg, UNREAD) for it in parameter_nodes(node))
            return self.block(node.body)

        self._arm(UNREAD, read)
        del self.exits[exits:], self.returned[returns:]
        self.notes.is_lazy = is_lazy
        names = self.expressions.names
        names.pop(node.name, None)
        for statement in node.body:
            for name in statement.names if isinstance(statement, ast.Nonlocal) else ():
                names[name] = opaque(names.get(name, UNREAD))
        return _GOES_ON

    def _import(self, node: ast.Import | ast.ImportFrom) -> _Outcome:
        for alias in node.names:
            self.expressions.names.pop(alias.asname or alias.name, None)
        return _GOES_ON

    def _marks(self) -> list[int]:
        return [len(self.notes.refusals), len(self.notes.handovers)]

    def _cast_doubt(self, start: list[int], depth: int) -> None:
        """What was noted since then may never be reached, as in a loop that can be left early."""
        for notes, first in zip([self.notes.refusals, self.notes.handovers], start, strict=True):
            notes[first:] = [  # type: ignore[index]
                replace(it, path=(*it.path[:depth], UNREAD, *it.path[depth:]))
                for it in notes[first:]  # type: ignore[index]
            ]

    def _forget(self, statements: Sequence[ast.stmt]) -> None:
        """End the trail of each name that these statements assign, however far they get."""
        names = self.expressions.names
        for node in statements_within(statements):
            for name in _changed_by(node):
                if name in names:
                    names[name] = opaque(names[name])

    def _blur(self, arms: Sequence[_Arm]) -> None:
        """Go on after arms that may or may not have run."""
        names = self.expressions.names
        for arm in arms:
            for name, value in arm.names.items():
                if names.get(name) is not value:
                    names[name] = opaque(names.get(name, UNREAD), value)


def _is_loose(path: list[Formula]) -> bool:
    return not path or any(type(it) is f.Opaque for it in f.parts_of(path[-1]))


def _changed_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        owner, _, method = dotted_name(node.value).rpartition(".")
        return [owner] if method in MUTATORS else []
    targets = getattr(node, "targets", None) or [getattr(node, "target", None)]
    return [
        dotted_name(it) for target in targets if target for it in getattr(target, "elts", [target])
    ]


def _merged(test: Formula, first: _Arm, second: _Arm) -> dict[str, Formula]:
    if first.outcome.ends or second.outcome.ends:
        return second.names if first.outcome.ends else first.names
    names = second.names
    for name in first.names.keys() | second.names.keys():
        entry = f.Passed(name) if "." in name else UNREAD
        one, other = first.names.get(name, entry), names.get(name, entry)
        if one is not other and one != other:
            is_lost = type(one) is f.Opaque and type(other) is f.Opaque
            names[name] = (
                opaque(one, other) if is_lost else bounded(apply("IfExp", test, one, other))
            )
    return names


def _is_builtin(caught: ast.expr | None) -> bool:
    return not caught or all(hasattr(builtins, name) for name in names_in(caught))


def _catches(caught: list[str], raised: str) -> bool | None:
    """Return None where it turns on the bases of the user's own exception."""
    name = raised.rpartition(".")[2]
    kind = getattr(builtins, name, None)
    bases = [it.__name__ for it in kind.__mro__] if isinstance(kind, type) else None
    if any(it in ("", *(bases or (name, "Exception", "BaseException"))) for it in caught):
        return True
    return False if bases else None


_READERS: dict[type, Callable[[StatementReader, Any], _Outcome]] = {
    ast.If: StatementReader._if,
    ast.Match: StatementReader._match,
    ast.Raise: StatementReader._raise,
    ast.Assert: StatementReader._assert,
    ast.Expr: StatementReader._expression,
    ast.AugAssign: StatementReader._augment,
    ast.Delete: StatementReader._delete,
    ast.Return: StatementReader._return,
    **dict.fromkeys([ast.Assign, ast.AnnAssign], StatementReader._assign),
    **dict.fromkeys([ast.Break, ast.Continue], StatementReader._jump),
    **dict.fromkeys([ast.For, ast.AsyncFor, ast.While], StatementReader._loop),
    **dict.fromkeys([ast.Try, ast.TryStar], StatementReader._try),
    **dict.fromkeys([ast.With, ast.AsyncWith], StatementReader._with),
    **dict.fromkeys([ast.FunctionDef, ast.AsyncFunctionDef], StatementReader._definition),
    **dict.fromkeys([ast.Import, ast.ImportFrom], StatementReader._import),
}
