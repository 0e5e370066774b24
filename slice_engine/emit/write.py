"""Write the guard for a typed condition."""

import builtins

from slice_engine.base.settings import Style
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.facts import Facts
from slice_engine.contract.ordering import is_about_types
from slice_engine.contract.python import literal_code, to_python
from slice_engine.contract.words import to_words
from slice_engine.emit.guard import Guard
from slice_engine.syntax.function import Function
from slice_engine.syntax.imports import Namespace
from slice_engine.syntax.module import Module


def write_guard(
    condition: Condition, facts: Facts, module: Module, function: Function, style: Style
) -> Guard:
    names = Namespace(module, function)
    words = to_words(condition)
    test = to_python(condition, facts, names)
    if isinstance(condition.predicate, c.Holds) and "math." in test:
        names("math.inf")
    message = literal_code(condition.message or words)
    exception = exception_for(condition, module, style)
    if exception != "AssertionError":
        exception = exception if condition.exception else names(exception)
        refusal = to_python(condition, facts, names, negated=True)
        code = f"if {refusal}:\n    raise {exception}({message})"
    else:
        code = f"assert {test}, {message}"
    return Guard(condition, test, code, tuple(names.imports))


def exception_for(condition: Condition, module: Module, style: Style) -> str:
    if documented := condition.exception and exception_in_scope(condition.exception, module):
        return documented
    if style is Style.ASSERT:
        return "AssertionError"
    return "TypeError" if is_about_types(condition.predicate) else "ValueError"


def exception_in_scope(name: str, module: Module) -> str | None:
    """Return how the module spells a documented exception, if it can."""
    last = name.rpartition(".")[2]
    if name.partition(".")[0] in module.bindings:
        return name
    builtin = getattr(builtins, last, None)
    is_builtin = isinstance(builtin, type) and issubclass(builtin, Exception)
    # The Unicode errors cannot be made from a message alone.
    return last if last in module.bindings or (is_builtin and "Unicode" not in last) else None
