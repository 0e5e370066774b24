"""The decorators that we know without reading their code, by qualified name."""

import ast
import builtins

from slice_engine.syntax.nodes import dotted_name, names_in, origin_of
from slice_engine.workspace.file import Routine


def _within(module: str, names: str) -> set[str]:
    return {f"{module}.{name}" for name in names.split()}


KEEP_CALLS = {
    *_within("builtins", "staticmethod classmethod property"),
    *_within("contextlib", "contextmanager asynccontextmanager"),
    *_within("functools", "cache lru_cache wraps cached_property"),
    *_within("typing", "final override no_type_check"),
    *_within("typing_extensions", "final override no_type_check deprecated"),
    "abc.abstractmethod",
    "atexit.register",
    "warnings.deprecated",
}
KEEP_ARGUMENTS = {
    *KEEP_CALLS,
    *_within("functools", "singledispatch singledispatchmethod"),
    *_within("icontract", "require ensure snapshot"),
    *_within("deal", "pre post ensure"),
    *_within("backoff", "on_exception on_predicate"),
    *_within("torch", "no_grad enable_grad inference_mode"),
    "beartype.beartype",
    "pydantic.validate_call",
    "tenacity.retry",
    "typeguard.typechecked",
}
"""Decorators that pass the arguments on unchanged, though they may refuse some."""


def decorators_of(routine: Routine, but: set[str]) -> list[ast.expr]:
    """Return a routine's decorators, outermost first, other than those of some known names."""
    function = routine.function
    decorators = function.node.decorator_list[function.signature.is_setter :]
    return [node for node in decorators if _name_of(node, routine) not in but]


def is_generic(routine: Routine) -> bool:
    """Whether its body is only the fallback for the types that nothing is registered for."""
    names = (_name_of(node, routine) for node in routine.function.node.decorator_list)
    return any(name.startswith("functools.singledispatch") for name in names)


def is_rewrapped(routine: Routine) -> bool:
    """Whether its module binds its name again, as in `parse = or_none(parse)`."""
    name = routine.function.qualified_name
    statements = (
        node for part in routine.file.binding(name) for node in part.bindings.get(name, ())
    )
    return any(isinstance(node, ast.Assign) and name in names_in(node.value) for node in statements)


def _name_of(decorator: ast.expr, routine: Routine) -> str:
    name = dotted_name(decorator)
    is_builtin = not routine.file.binding(name.partition(".")[0]) and hasattr(builtins, name)
    return f"builtins.{name}" if is_builtin else origin_of(decorator, routine.file.origins)
