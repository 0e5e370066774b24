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
from slice_engine.emit.names import GuardNamespace, is_bound_at_run_time, resolve_names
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
        libraries = GuardNamespace(module, function).packages
        # Code for the array API, by convention `xp`, takes arrays that NumPy may not handle.
        if "xp" in names_in(function.node):
            libraries &= {"torch"}
        self._facts = replace(facts, libraries=libraries)
        self._module, self._function, self._conventions = module, function, conventions
        self._dialect = Dialect(
            has_pairwise=conventions.oldest_python >= (3, 10),
            has_numbers="numbers" not in conventions.hidden_modules,
        )

    def with_precautions(self, condition: Condition) -> Condition:
        """Add the precautions that the module's libraries call for. Do this before `write`."""
        return with_precautions(condition, self._facts)

    def write(self, condition: Condition) -> Guard:
        """Return the guard for a condition, or raise UnwritableError."""
        if is_passed_to_compiler(self._function, self._module):
            raise UnwritableError("the module compiles the function")
        if reason := obstacle(condition, self._facts):
            raise UnwritableError(reason)
        names = GuardNamespace(self._module, self._function, self._conventions.hidden_modules)
        fact = self._facts[condition.parameter]
        resolved = resolve_names(condition, fact, names)
        choices = _choices_of(resolved)
        condition = _without_defaults(condition, choices)
        writer = Writer(_without_defaults(resolved, choices), self._facts, names, self._dialect)
        test = writer.test()
        if isinstance(condition.predicate, c.Holds) and "math." in test:
            names("math.inf")  # This records the import of `math`.
        message = message_code(replace(writer, condition=condition))
        exception = exception_for(condition, self._module, self._conventions.style)
        if must_hide_input(self._function, condition, fact, exception):
            exception = "ValueError"
            code = f"if {writer.test(negated=True)}:\n{self._raising(DISCREET_ERROR, message)}"
        elif exception == "AssertionError":
            code = f"assert {test}, {message}"
        else:
            exception = exception if condition.exception else names(exception)
            code = f"if {writer.test(negated=True)}:\n{self._raising(exception, message)}"
        return Guard(condition, test, code, exception, message, tuple(names.imports))

    def _raising(self, exception: str, message: str) -> str:
        if not self._conventions.names_message:
            return f"    raise {exception}({message.removeprefix('(').removesuffix(')')})"
        # The name must not hide a global that the body reads, nor change a parameter's type.
        node = self._function.node
        taken = {*self._facts.names, *(names_in(node) - local_names(node))}
        name = next(name for name in ("msg", "message", "refusal", "_refusal") if name not in taken)
        return f"    {name} = {message}\n    raise {exception}({name})"


def _choices_of(condition: Condition) -> set[str]:
    choices = condition.predicate.choices if isinstance(condition.predicate, c.OneOf) else ()
    return {repr(choice.value) for choice in choices}


def _without_defaults(condition: Condition, choices: set[str]) -> Condition:
    """Drop an exemption such as `mode is Mode.FAST`, if that default is among the choices anyway."""
    kept = (
        exemption
        for exemption in condition.unless
        if not (isinstance(exemption, c.IsDefault) and exemption.name in choices)
    )
    return structs.replace(condition, unless=tuple(kept))


def exception_for(condition: Condition, module: Module, style: Style) -> str:
    """Return the documented exception if the module can raise it, or else the style's own."""
    if documented := condition.exception:
        last = documented.rpartition(".")[2]
        builtin = getattr(builtins, last, None)
        is_builtin = isinstance(builtin, type) and issubclass(builtin, Exception)
        if is_bound_at_run_time(documented, module):
            return documented
        # The Unicode errors cannot be made from a message alone.
        if (is_builtin and "Unicode" not in last) or is_bound_at_run_time(last, module):
            return last
    if style is not Style.RAISE:
        return "AssertionError"
    return "TypeError" if is_about_types(condition.predicate) else "ValueError"
