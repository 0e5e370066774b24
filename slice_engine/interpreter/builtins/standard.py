"""The standard library, as far as it is compiled, or looks into objects that we only model."""

import abc
import collections.abc
import datetime
import decimal
import enum
import fractions
import importlib.util
import inspect
import math
import numbers
import operator
import re
import types
import typing
from typing import Any

from msgspec.structs import replace

from slice_engine.interpreter import classes
from slice_engine.interpreter.builtins.models import (
    Model,
    giving,
    guarded,
    harmless,
    identity,
    keeping,
    named,
    pure,
)
from slice_engine.interpreter.builtins.python import CLASSES as BUILTIN_CLASSES
from slice_engine.interpreter.folding import check_search, quietly
from slice_engine.interpreter.machine import Machine
from slice_engine.interpreter.parameters import DATACLASS, bind, default_of
from slice_engine.interpreter.values import (
    MISSING,
    Abstract,
    Arguments,
    Builtin,
    Class,
    Closure,
    Container,
    Decorated,
    Descriptor,
    External,
    Instance,
    Partial,
    Raised,
    Undecided,
    Unknown,
    Value,
    is_plain,
)
from slice_engine.syntax.binding import parameters_in
from slice_engine.syntax.constructor import MODEL_BASES

MODEL = Unknown()
"""The base of pydantic's models, whose constructors we know from their fields."""
ALIAS_GENERATORS = [
    External(f"pydantic.alias_generators.to_{case}") for case in ("pascal", "camel", "snake")
]

_KINDS = {name: int(kind) for name, kind in inspect._ParameterKind.__members__.items()}
_EMPTY = inspect.Parameter.empty
_LONGEST_PATTERN = 500


def _record(machine: Machine, **attributes: Value) -> Instance:
    """Return an object with these attributes, and perhaps others."""
    instance = machine.heap.made(Instance(0, Unknown()))
    instance.entries.update(attributes)
    return instance


def _signature(machine: Machine, arguments: Arguments) -> Value:
    function, skipped = arguments.get(0, "obj"), 0
    while type(function) is not Closure or "__wrapped__" in function.entries:
        machine.step()
        if type(function) is Closure:
            function = function.entries["__wrapped__"]
        elif type(function) is Decorated:
            function = function.outer
        elif type(function) is Partial and not function.arguments.keywords:
            function, skipped = function.callee, skipped + len(function.arguments.positional)
        else:
            raise Undecided
    if "__signature__" in function.entries or len(arguments.values) > 1:
        raise Undecided
    own = parameters_in(function.node)
    hidden = own.positional[:skipped]
    spec = own._replace(
        positional=own.positional[skipped:],
        keywords={name: name for name in own.keywords if name not in hidden},
    )
    kinds = dict.fromkeys(spec.positional, "POSITIONAL_ONLY")
    kinds |= {name: "POSITIONAL_OR_KEYWORD" for name in spec.positional if name in spec.keywords}
    kinds |= {spec.variadic: "VAR_POSITIONAL"} if spec.variadic else {}
    kinds |= {name: "KEYWORD_ONLY" for name in spec.keywords if name not in kinds}
    kinds |= {spec.gathering: "VAR_KEYWORD"} if spec.gathering else {}

    def default(name: str) -> Value:
        return default_of(machine, function, name)

    def bound_arguments(machine: Machine, given: Arguments) -> Value:
        bound = bind(machine, spec, given, default)
        if bound is None or given.is_open:
            raise Undecided
        whole = {name: bound[name] for name in kinds}
        named_by_call = {*spec.positional[: len(given.positional)], *given.keywords}
        passed = {
            name: value
            for name, value in whole.items()
            if name in named_by_call or (name not in spec.defaults and value)
        }
        result = _record(machine, arguments=machine.heap.container(dict, passed))

        def apply_defaults(machine: Machine, _: Arguments) -> None:
            machine.heap.write(result, "arguments", machine.heap.container(dict, whole))

        result.entries["apply_defaults"] = Builtin("apply_defaults", apply_defaults)
        return result

    parameters = {
        name: _record(
            machine,
            name=name,
            kind=_KINDS[kind],
            default=default(name) if name in spec.defaults else _EMPTY,
            empty=_EMPTY,
            **_KINDS,
        )
        for name, kind in kinds.items()
    }
    return _record(
        machine,
        parameters=machine.heap.container(dict, parameters),
        bind=Builtin("bind", guarded(bound_arguments)),
    )


def _update_wrapper(machine: Machine, arguments: Arguments) -> Value:
    wrapper, wrapped = arguments.get(0, "wrapper"), arguments.get(1, "wrapped")
    if type(wrapper) in (Closure, Instance):
        for name in ("__name__", "__qualname__"):
            machine.heap.write(wrapper, name, machine.attribute(wrapped, name, Unknown()))
        inner = wrapped.outer if type(wrapped) is Decorated else wrapped
        for name, value in dict(inner.entries).items() if type(inner) is Closure else ():
            machine.heap.write(wrapper, name, value)
        machine.heap.write(wrapper, "__wrapped__", wrapped)
    return wrapper


def _wraps(machine: Machine, arguments: Arguments) -> Value:
    return Partial(
        TABLE["functools.update_wrapper"], Arguments((), {"wrapped": arguments.get(0, "wrapped")})
    )


def _partial(machine: Machine, arguments: Arguments) -> Value:
    return Partial(arguments.get(0, ""), replace(arguments, positional=arguments.positional[1:]))


def _context_manager(machine: Machine, arguments: Arguments) -> Value:
    function = arguments.get(0, "")
    if type(function) is not Closure:
        raise Undecided

    def make(machine: Machine, given: Arguments) -> Value:
        machine.call(function, given)
        return Unknown("manager", (function,))

    return Builtin("manager", make)


def _dataclass(machine: Machine, arguments: Arguments) -> Value:
    cls = arguments.get(0, "")
    if type(cls) is not Class:
        return TABLE["dataclasses.dataclass"] if cls is None else Unknown()
    cls.entries[DATACLASS] = Unknown()
    cls.entries.setdefault("__eq__", Unknown()) if not cls.defines("__eq__") else None
    return cls


def _with_fields(machine: Machine, arguments: Arguments) -> Value:
    """For attrs and pydantic, whose constructors we know from the fields."""
    cls = arguments.get(0, "")
    if type(cls) is Class and not cls.defines("__eq__"):
        cls.entries["__eq__"] = Unknown()
    return cls if type(cls) is Class else Builtin("with fields", _with_fields)


def _replace(machine: Machine, arguments: Arguments) -> Value:
    original = arguments.get(0, "")
    if type(original) is not Instance:
        raise Undecided
    machine.heap.escape(original)
    return machine.call(original.cls, Arguments((), arguments.keywords, is_open=True))


def _copy(machine: Machine, arguments: Arguments) -> Value:
    value = arguments.get(0, "x")
    if type(value) is Instance:
        machine.heap.escape(*value.entries.values())
        return machine.heap.made(Instance(0, value.cls, value.is_exact, is_known=False))
    if type(value) is Container and not any(
        isinstance(item, Abstract)
        for item in (value.content.values() if value.type is dict else value.content)
    ):
        return machine.heap.container(value.type, value.content)
    if isinstance(value, Abstract | tuple):
        raise Undecided
    return value


def _search(function: Any) -> Model:
    def model(machine: Machine, arguments: Arguments) -> Value:
        pattern = arguments.get(0, "pattern")
        if type(pattern) is str and len(pattern) <= _LONGEST_PATTERN:
            machine.compared.add(pattern)
            flags = arguments.keywords.get("flags", arguments.get(_FLAGS_AT[function], "flags", 0))
            compiled = pure(quietly(re.compile), refuses=True)(
                machine, Arguments((pattern, flags), {}, arguments.is_open)
            )
            if function is re.compile:
                return compiled
        check_search(pattern, *arguments.values[1:])
        return pure(quietly(function))(machine, arguments)

    return guarded(model)


def _index(machine: Machine, arguments: Arguments) -> Value:
    if type(value := arguments.get(0, "")) is Unknown:
        error = Raised(machine.exception(TypeError()), None)
        machine.refuse_unless(Unknown("isinstance", (value, int)), error)
    return pure(operator.index)(machine, arguments)


def _import_module(machine: Machine, arguments: Arguments) -> Value:
    name, package = arguments.get(0, "name"), arguments.get(1, "package")
    if type(name) is not str or not machine.stack or not is_plain(package):
        raise Undecided
    try:
        dotted = importlib.util.resolve_name(name, package)
    except (ImportError, AttributeError):
        raise Undecided from None
    module = machine.imported(machine.stack[-1].part.file, dotted)
    return module if module.found.file else machine.unknown()


def _variable(machine: Machine, arguments: Arguments) -> Value:
    """A library's switches are taken to be unset as it loads. Any other variable is unknown."""
    return arguments.get(1, "default") if machine.is_loading_library else machine.unknown()


def _is_a(*kinds: type) -> Model:
    def model(machine: Machine, arguments: Arguments) -> Value:
        value = arguments.get(0, "")
        is_unsure = (
            type(value) in (Unknown, Decorated, Partial) or classes.class_of(value) is MISSING
        )
        return (
            Unknown(type=bool)
            if is_unsure and not isinstance(value, kinds)
            else isinstance(value, kinds)
        )

    return model


def _number_from_text(kind: type) -> Model:
    def model(machine: Machine, arguments: Arguments) -> Value:
        if any(
            type(value) is str and re.search(r"[eE][-+]?\d{3}", value) for value in arguments.values
        ):
            return machine.unknown()
        return pure(kind, kind)(machine, arguments)

    return model


def _real(module: types.ModuleType, names: str = "", alias: str = "") -> dict[str, Value]:
    listed = names.split() or module.__all__
    return {f"{alias or module.__name__}.{name}": getattr(module, name) for name in listed}


_FLAGS_AT = {
    re.compile: 1,
    re.match: 2,
    re.search: 2,
    re.fullmatch: 2,
    re.findall: 2,
    re.split: 3,
    re.sub: 4,
}
_DATES = (datetime.date, datetime.time, datetime.datetime, datetime.timedelta)
_TYPING = {
    "overload": keeping, "final": identity, "override": identity, "no_type_check": identity,
    "runtime_checkable": identity, "deprecated": keeping,
    "cast": lambda _, arguments: arguments.get(1, "val"),
}  # fmt: skip
_LOG_LEVELS = "debug info warning error exception critical log".split()
_OPERATORS = "lt le gt ge eq ne neg not_ truth".split()
_MATHEMATICS = (
    "ceil floor trunc fabs sqrt exp log log2 log10 isnan isinf isfinite isclose gcd prod".split()
)

CLASSES: dict[Any, Model] = {
    **{kind: pure(kind, kind, refuses=True) for kind in _DATES},
    **{kind: _number_from_text(kind) for kind in (decimal.Decimal, fractions.Fraction)},
}

TABLE: dict[str, Value] = {
    **_real(numbers),
    **_real(collections.abc),
    **_real(
        collections.abc,
        "Iterable Iterator Sequence Mapping MutableMapping Callable Hashable Sized Collection",
        alias="typing",
    ),
    **_real(typing, "Generic Protocol"),
    **_real(typing, "Generic Protocol", alias="typing_extensions"),
    **_real(abc, "ABC ABCMeta"),
    **_real(enum, "Enum IntEnum StrEnum Flag IntFlag"),
    **_real(datetime, "date time datetime timedelta"),
    **_real(decimal, "Decimal"),
    **_real(fractions, "Fraction"),
    **_real(math, "pi e tau inf nan"),
    **_real(re, "A I M S X ASCII IGNORECASE MULTILINE DOTALL VERBOSE Pattern"),
    **_real(types, "FunctionType GeneratorType ModuleType NoneType"),
    **{f"inspect.Parameter.{name}": kind for name, kind in _KINDS.items()},
    "inspect.Parameter.empty": _EMPTY,
    "typing.TYPE_CHECKING": False,
    **named("typing", _TYPING),
    **named("typing_extensions", _TYPING),
    **named("abc", {"abstractmethod": identity}),
    **named("importlib", {"import_module": guarded(_import_module)}),
    **named("atexit", {"register": identity}),
    **named(
        "warnings",
        {
            "warn": harmless,
            "deprecated": keeping,
            "catch_warnings": lambda *_: Unknown("suppress"),
        },
    ),
    **named("logging", {"getLogger": giving(External("logging.Logger"))}),
    **named(
        "logging",
        dict.fromkeys([*_LOG_LEVELS, *(f"Logger.{name}" for name in _LOG_LEVELS)], harmless),
    ),
    **named("os", dict.fromkeys(["getenv", "environ.get"], _variable)),
    "os.environ": External("os.environ"),
    **named("copy", dict.fromkeys(["copy", "deepcopy"], guarded(_copy))),
    **named("math", {name: pure(getattr(math, name), refuses=True) for name in _MATHEMATICS}),
    **named("operator", {name: pure(getattr(operator, name)) for name in _OPERATORS}),
    **named("operator", {"index": _index}),
    **named("re", {function.__name__: _search(function) for function in _FLAGS_AT}),
    **named("collections", {"OrderedDict": BUILTIN_CLASSES[dict], "namedtuple": harmless}),
    **named(
        "inspect",
        {
            "signature": guarded(_signature),
            "Parameter": harmless,
            "isclass": _is_a(type, Class),
            "isfunction": _is_a(Closure),
        },
    ),
    **named(
        "functools",
        {
            "wraps": _wraps,
            "update_wrapper": _update_wrapper,
            "partial": _partial,
            "cached_property": lambda _, arguments: Descriptor(property, arguments.get(0, "")),
            **dict.fromkeys(["cache", "lru_cache", "total_ordering"], keeping),
        },
    ),
    **named(
        "contextlib",
        {
            "contextmanager": guarded(_context_manager),
            "suppress": lambda _, arguments: Unknown("suppress", arguments.positional),
        },
    ),
    **named(
        "threading",
        {
            # Each thread starts with empty storage.
            "local": lambda machine, _: machine.heap.made(Instance(0, object)),
            **dict.fromkeys(["Lock", "RLock"], lambda *_: Unknown("suppress")),
        },
    ),
    **named(
        "dataclasses", {"dataclass": _dataclass, "field": harmless, "replace": guarded(_replace)}
    ),
    **named("attr", dict.fromkeys("s attrs dataclass define frozen mutable".split(), _with_fields)),
    **named("attrs", dict.fromkeys("define frozen mutable".split(), _with_fields)),
    **named("pydantic.dataclasses", {"dataclass": _with_fields}),
    **dict.fromkeys(MODEL_BASES, MODEL),
    **named("pydantic", dict.fromkeys(["ConfigDict", "config.ConfigDict"], BUILTIN_CLASSES[dict])),
    **named("pydantic_settings", {"SettingsConfigDict": BUILTIN_CLASSES[dict]}),
    **{generator.name: generator for generator in ALIAS_GENERATORS},
}
