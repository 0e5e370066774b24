"""The names whose behaviour we know without reading their code."""

from slice_engine.syntax.constructor import MODEL_BASES


def _within(module: str, names: str) -> set[str]:
    return {f"{module}.{name}" for name in names.split()}


def _typing(names: str) -> set[str]:
    return _within("typing", names) | _within("typing_extensions", names)


PARTIAL = "functools.partial"
STATIC, CLASS_METHOD = "builtins.staticmethod", "builtins.classmethod"
PROPERTIES = {"builtins.property", "functools.cached_property"}
MANAGERS = _within("contextlib", "contextmanager asynccontextmanager")
KEEP_CALLS = {
    STATIC,
    CLASS_METHOD,
    "abc.abstractmethod",
    "warnings.deprecated",
    "atexit.register",
    *MANAGERS,
    *_within("functools", "cache lru_cache wraps"),
    *_typing("final override no_type_check deprecated"),
}
KEEP_ARGUMENTS = {
    *KEEP_CALLS,
    *PROPERTIES,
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
"""Decorators below which a guard sees the caller's own arguments, though they may refuse some."""
FRAMEWORKS = frozenset(
    "aiohttp bottle click cyclopts django falcon fastapi fire flask flask_restful litestar ninja "
    "quart rest_framework sanic starlette tornado typer".split()
)
"""These answer a client or a terminal, and each has its own way to refuse an argument."""
KEEP_CLASSES = {
    "dataclasses.dataclass",
    "pydantic.dataclasses.dataclass",
    "functools.total_ordering",
    "warnings.deprecated",
    *_typing("final runtime_checkable deprecated"),
    *_within("attr", "s attrs attributes dataclass define frozen mutable"),
    *_within("attrs", "define frozen mutable"),
}
EMPTY_BASES = {"builtins.object", "abc.ABC", *MODEL_BASES, *_typing("Generic Protocol")}
PLAIN_METACLASSES = {"builtins.type", "abc.ABCMeta"}
VALUES = {"decimal.Decimal", "fractions.Fraction", "datetime.timedelta"}
CONSTANTS = _within("math", "pi e tau inf nan")

NAMES = frozenset().union(
    {PARTIAL, "pydantic.ConfigDict", "pydantic.config.ConfigDict"},
    {"pydantic_settings.SettingsConfigDict"},
    PROPERTIES,
    KEEP_CALLS,
    KEEP_CLASSES,
    EMPTY_BASES,
    PLAIN_METACLASSES,
    VALUES,
    CONSTANTS,
)
