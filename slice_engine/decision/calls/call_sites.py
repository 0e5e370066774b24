"""Follow each call of a block with what is known of its arguments.

`failures.py` asks which calls fail, and `callers.py` what each callee is given.
"""

import ast
import contextlib
import logging
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from slice_engine.decision.calls import call_context
from slice_engine.decision.calls.breaches import Passed, passed_in
from slice_engine.interpreter.builtins.table import known
from slice_engine.interpreter.calls import definition_of
from slice_engine.interpreter.facts import Fact, facts_about
from slice_engine.interpreter.scopes import ScopeRunner, Site, runs_calls
from slice_engine.interpreter.values import (
    ESCAPED,
    Arguments,
    Builtin,
    Class,
    Closure,
    Container,
    Instance,
    Raised,
    Unknown,
    Value,
    operator_of,
)
from slice_engine.workspace.file import Part
from slice_engine.workspace.workspace import Workspace

_MOST_ROWS = 40


def follow_calls(workspace: Workspace, part: Part, kind: "type[CallFollower]") -> list[Any]:
    """Return what a kind of follower finds in a block's definitions and in its own statements."""
    file, memo = part.file, workspace.memo

    def contained(run: Callable[[CallFollower], list[Any]]) -> list[Any]:
        """A bug of ours on unusual code should cost only the calls of one block."""
        try:
            return run(kind(workspace))
        except Exception:
            logging.exception("internal error: some calls in %s were not checked", file.path)
            return []

    @workspace.budget.step()
    def in_definitions() -> list[Any]:
        memo.use(part)
        return contained(lambda follower: follower.run_definitions(part))

    found = memo.get((kind.__name__, part), in_definitions, [])
    if not runs_calls(part):
        return found
    at_top = memo.get(
        (kind.__name__, file), lambda: contained(lambda new: new.run_module(file)), []
    )
    return [*found, *(item for item in at_top if item.location.part is part)]


class CallFollower(ScopeRunner):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.site: Site

    def follow(self, site: Site, defaults: tuple[str, ...] = ()) -> Value:
        """Make a call, by `try_site`, and return its result.

        `defaults` are the caller's parameters that are taken at their defaults.
        """
        raise NotImplementedError

    def follow_possible(self, site: Site) -> None:
        """Make a call with arguments that are possible, but may never get there."""

    def follow_unknown_method(self, site: Site) -> None:
        raise NotImplementedError

    def examine(self, site: Site) -> Value:
        if operator_of(site.callee) == "Attribute":
            self.follow_unknown_method(site)
            return self.escaping(site.callee, *site.arguments.values)
        for arguments, defaults in self._possible_arguments(site):
            mark = self.heap.mark
            if defaults:
                self.follow(replace(site, arguments=arguments), defaults)
            else:
                self.follow_possible(replace(site, arguments=arguments))
            self.heap.restore(mark)
        if self._is_worth_following(site):
            return self.follow(site)
        return self.pass_over(site.callee, site.arguments)

    def try_site(self, site: Site) -> tuple[Value, Raised | None]:
        self.site = site
        return self.try_call(site.callee, site.arguments)

    def follow_for_each_class(self, site: Site) -> int:
        """Where a method's receiver is of one of a few classes, try each. Return their number."""
        owner, name = site.callee.operands
        receivers = owner.operands if operator_of(owner) == "any of" else ()
        for receiver in receivers:
            mark = self.heap.mark
            method, _ = self.try_call(known("builtins.getattr"), Arguments((receiver, name)))
            with contextlib.suppress(Raised):
                self.follow(replace(site, callee=method))
            self.heap.restore(mark)
        return len(receivers)

    def passed_to(self, bound: dict[str, Value]) -> Passed:
        """Return a callee's arguments as plain data, with those that the call has left out."""
        given = {*map(id, self.site.given)}
        names = bound if len(self.stack) == 1 else ()
        return passed_in(self.heap, bound, [name for name in names if id(bound[name]) not in given])

    def _is_worth_following(self, site: Site) -> bool:
        function = definition_of(site.callee)
        if type(function) not in (Closure, Class):
            return True
        file = function.frame.part.file
        if self.workspace.is_library(file) and call_context.is_not_under_test(site, file):
            return False
        return (
            not site.arguments.values
            or type(function) is Class
            or any(map(self._is_known, site.given))
        )

    def _is_known(self, value: Value) -> bool:
        if type(value) is Unknown:
            # After `if mode == "a": ... else:`, a call that refuses the rest is meant to.
            return not all(map(_rules_out_a_choice, facts_about(self.heap, value)))
        return not (type(value) in (Instance, Container) and ESCAPED in value.entries)

    def _possible_arguments(self, site: Site) -> Iterator[tuple[Arguments, tuple[str, ...]]]:
        """Yield what the arguments may be, with the parameters whose defaults surely get there."""

        def options(value: Value, operator: str) -> Sequence[Value]:
            is_open = operator_of(value) == operator
            is_untested = is_open and not facts_about(self.heap, value)
            listed = value.operands[1:] if is_untested else ()
            # None, ... and "" usually mean "not given", so they are not tried.
            return [option for option in listed if option not in (None, ..., "")] or [value]

        arguments, count = site.arguments, len(site.arguments.positional)
        operators = [operator_of(value) for value in arguments.values]
        for operator in filter(operators.__contains__, ("one of", "parameter")):
            columns = [options(value, operator) for value in arguments.values]
            if any(
                column[0] is not value
                for column, value in zip(columns, arguments.values, strict=True)
            ):
                is_default = operator == "parameter" and self.stack[0].is_certain
                for index in range(min(max(map(len, columns)), _MOST_ROWS)):
                    row = tuple(column[index % len(column)] for column in columns)
                    keywords = dict(zip(arguments.keywords, row[count:], strict=True))
                    tried = [
                        (old.operands[0], new)
                        for old, new in zip(arguments.values, row, strict=True)
                        if is_default and new is not old
                    ]
                    # A switch that is off by default may refuse on purpose, to ask for consent.
                    is_switch = any(type(value) is bool for _, value in tried)
                    names = () if is_switch else tuple(name for name, _ in tried)
                    yield Arguments(row[:count], keywords, arguments.is_open), names


def as_later_called(site: Site, result: Value) -> Site | None:
    """For a `functools.partial` that has just been made, return a call of it."""
    if type(site.callee) is not Builtin or site.callee.name != "functools.partial":
        return None
    return replace(site, callee=result.callee, arguments=replace(result.arguments, is_open=True))


def may_have_conditions(callee: Closure | Class) -> bool:
    """Most functions have no docstring and no annotation, and need not be looked up."""
    node = callee.node
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return isinstance(node, ast.ClassDef)
    is_annotated = any(argument.annotation for argument in (*node.args.args, *node.args.kwonlyargs))
    return (
        is_annotated
        or bool(node.decorator_list or callee.frame.is_class)
        or isinstance(node.body[0], ast.Expr)
    )


def _rules_out_a_choice(fact: Fact) -> bool:
    is_of_text = any(
        type(choice) is str
        for choice in (fact.constant if type(fact.constant) is tuple else [fact.constant])
    )
    return is_of_text and fact.holds == (fact.test in ("NotEq", "NotIn"))
