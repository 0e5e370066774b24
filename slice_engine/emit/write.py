"""Write the guard for a typed condition."""

import builtins
from dataclasses import replace

from msgspec import structs

from slice_engine.base.settings import Style
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.facts import Facts
from slice_engine.contract.fragments import UnwritableError
from slice_engine.contract.obstacles import obstacle
from slice_engine.contract.ordering import is_about_types
from slice_engine.contract.precautions import with_precautions
from slice_engine.contract.python import Dialect, Writer
from slice_engine.emit.conventions import Conventions
from slice_engine.emit.guard import Guard
from slice_engine.emit.hidden_input import must_hide_input
from slice_engine.emit.message import message_code
from slice_engine.emit.names import (
    Speller,
    idle_exemptions,
    in_own_names,
    is_bound_at_run_time,
    libraries_of,
)
from slice_engine.syntax.compiled import is_passed_to_compiler
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import local_names, names_in
from slice_engine.syntax.placement import DISCREET_ERROR


class GuardWriter:
    """Writes guards for one function, with what its module and its project allow."""

    def __init__(
        self, facts: Facts, module: Module, function: Function, conventions: Conventions
    ) -> None:
        self._facts = replace(facts, libraries=libraries_of(module, function))
        self._module = module
        self._function = function
        self._conventions = conventions
        self._dialect = Dialect(
            has_pairwise=conventions.oldest_python >= (3, 10),
            has_numbers=not conventions.hides("numbers"),
        )

    def in_place(self, condition: Condition) -> Condition:
        """Add the precautions that the module's libraries call for."""
        return with_precautions(condition, self._facts)

    def write(self, condition: Condition) -> Guard:
        """Return the guard for a condition that is `in_place`, or raise UnwritableError."""
        if is_passed_to_compiler(self._function, self._module):
            raise UnwritableError("the module compiles the function")
        if reason := obstacle(condition, self._facts):
            raise UnwritableError(reason)
        names = Speller(self._module, self._function, self._conventions)
        spelled = in_own_names(condition, self._facts[condition.parameter], names.namespace)
        idle = idle_exemptions(spelled)
        condition, spelled = (_without(idle, it) for it in (condition, spelled))
        writer = Writer(spelled, self._facts, names, self._dialect)
        test = writer.test()
        if isinstance(condition.predicate, c.Holds) and "math." in test:
            names("math.inf")
        message = message_code(replace(writer, condition=condition))
        exception = exception_for(condition, self._module, self._conventions.style)
        if must_hide_input(self._function, condition, self._facts[condition.parameter], exception):
            exception = "ValueError"
            code = f"if {writer.test(negated=True)}:\n{self._raising(DISCREET_ERROR, message)}"
        elif exception == "AssertionError":
            code = f"assert {test}, {message}"
        else:
            exception = exception if condition.exception else names(exception)
            code = f"if {writer.test(negated=True)}:\n{self._raising(exception, message)}"
        return Guard(condition, test, code, exception, message, tuple(names.namespace.imports))

    def _raising(self, exception: str, message: str) -> str:
        if not self._conventions.names_message:
            return f"    raise {exception}({message.removeprefix('(').removesuffix(')')})"
        # The name must not hide a global that the body reads, nor change a parameter's type.
        node = self._function.node
        taken = {*self._facts.names, *(names_in(node) - local_names(node))}
        name = next(it for it in ("msg", "message", "refusal", "_refusal") if it not in taken)
        return f"    {name} = {message}\n    raise {exception}({name})"


def _without(exemptions: set[c.Predicate], condition: Condition) -> Condition:
    return structs.replace(
        condition, unless=tuple(it for it in condition.unless if it not in exemptions)
    )


def exception_for(condition: Condition, module: Module, style: Style) -> str:
    if documented := condition.exception and exception_in_scope(condition.exception, module):
        return documented
    if style is not Style.RAISE:
        return "AssertionError"
    return "TypeError" if is_about_types(condition.predicate) else "ValueError"


def exception_in_scope(name: str, module: Module) -> str | None:
    """Return how the module spells a documented exception, if it can."""
    last = name.rpartition(".")[2]
    if is_bound_at_run_time(name, module):
        return name
    builtin = getattr(builtins, last, None)
    is_builtin = isinstance(builtin, type) and issubclass(builtin, Exception)
    # The Unicode errors cannot be made from a message alone.
    is_plain = is_builtin and "Unicode" not in last
    return last if is_plain or is_bound_at_run_time(last, module) else None
