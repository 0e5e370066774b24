"""Values that no literal can spell, and the code for any value or call."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from keyword import iskeyword
from typing import Any

from slice_engine.contract.conditions import Named
from slice_engine.contract.evaluate import Arguments
from slice_engine.contract.fragments import tuple_code
from slice_engine.contract.spelling import literal_code
from slice_engine.syntax.function import BUILDERS, Function
from slice_engine.syntax.imports import Import
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.syntax.signature import Passing, Signature
from slice_engine.witnesses.containers import items_of, leaves, mapped

Refer = Callable[[str, str], str]
"""Given a module and a name in it, returns how to spell that name where the code will stand."""

RECEIVER = "<receiver>"
"""The key of a method's instance among a call's values."""
ALIASES = {"numpy": "np", "pandas": "pd", "torch": "torch"}
"""The modules whose names are written with a prefix."""
EXACT_NUMBERS = ("Decimal", "Fraction")

_LONGEST_SPELLED_OUT = 12
_WRAPPERS = frozenset("array asarray tensor Series DataFrame iter deque frozenset".split())
_STARS = {Passing.VARIADIC: "*", Passing.KEYWORDS: "**"}


class Made(Named, frozen=True, dict=True):
    """A name such as `Mode.FAST`, or a call such as `Item(3)`. To a condition it is unknown."""

    owner: "str | Made" = ""
    """The module or the object that has the name. Without one, the name is code as it was written."""
    positional: tuple[object, ...] | None = None
    """None if the name is not called."""
    keywords: Mapping[str, object] = {}
    """The keys "*" and "**" hold what is unpacked."""
    like: object = UNKNOWN
    """A plain value that compares as this one does, such as a number of days for a date."""

    @cached_property
    def _text(self) -> str:
        return value_code(self)

    def __repr__(self) -> str:
        return self._text

    def __eq__(self, other: object) -> bool:
        return repr(self) == repr(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(repr(self))


def import_of(module: str) -> Import:
    alias = ALIASES.get(module, module)
    return Import(module, None, alias if alias != module else None)


def plain(value: Any) -> object:
    """Return what conditions are judged on: nested lists for an array, a float for a Decimal."""
    if not isinstance(value, Made):
        return mapped(value, plain)
    name = value.name.rpartition(".")[2]
    match value.positional:
        case [content, *_] if name in _WRAPPERS:
            return plain(content)
        case [str() | int() as number] if name in EXACT_NUMBERS:
            with suppress(ValueError):
                return float(number)
    return value if value.like is UNKNOWN else value.like


def has_objects(value: object) -> bool:
    return any(isinstance(leaf, Made) for leaf in leaves(value))


def value_code(value: object, refer: Refer = lambda module, name: name) -> str:
    """Return an expression for a value, which is short even where the value is long."""
    if isinstance(value, Made):
        return _made_code(value, refer)
    if isinstance(value, type):
        return value.__name__
    if isinstance(value, dict):
        pairs = (
            f"{value_code(key, refer)}: {value_code(item, refer)}" for key, item in value.items()
        )
        return "{" + ", ".join(pairs) + "}"
    if not isinstance(value, str | list | tuple | set) or not value:
        return literal_code(value)
    items = items_of(value)
    if len(items) > _LONGEST_SPELLED_OUT:
        if len(set(map(repr, items))) == 1 and not isinstance(value, set):
            return f"{value_code(value[:1], refer)} * {len(items)}"
        if type(items[0]) is int and items == list(range(items[0], items[0] + len(items))):
            return f"{type(value).__name__}(range({items[0]}, {items[-1] + 1}))"
    if isinstance(value, str):
        return literal_code(value)
    codes = [value_code(item, refer) for item in items]
    if isinstance(value, tuple):
        return tuple_code(codes)
    return ("[{}]" if isinstance(value, list) else "{{{}}}").format(", ".join(codes))


def _made_code(made: Made, refer: Refer) -> str:
    if isinstance(made.owner, Made):
        name = f"{value_code(made.owner, refer)}.{made.name}"
    else:
        name = refer(made.owner, made.name) if made.owner else made.name
    if made.positional is None:
        return name
    parts = [value_code(value, refer) for value in made.positional]
    for keyword, value in made.keywords.items():
        if keyword in _STARS.values():
            parts.append(keyword + value_code(value, refer))
        elif keyword.isidentifier() and not iskeyword(keyword):
            parts.append(f"{keyword}={value_code(value, refer)}")
        else:  # pydantic takes any text as an alias.
            parts.append(f"**{value_code({keyword: value}, refer)}")
    return f"{name}({', '.join(parts)})"


def call_of(callee: Made, signature: Signature, values: Arguments) -> Made:
    """Pass by position until an argument is left out, and by name after that."""
    passed = without_defaults(signature, values)
    positional, keywords, is_in_order = [], {}, not signature.is_partial
    for parameter in signature.parameters:
        if parameter.name not in passed:
            is_in_order = False
        elif is_in_order and parameter.passing is Passing.POSITIONAL:
            positional.append(values[parameter.name])
        else:
            keywords[_STARS.get(parameter.passing, parameter.keyword)] = values[parameter.name]
    owner = values.get(RECEIVER, callee.owner)
    assert isinstance(owner, str | Made)
    return Made(callee.name, owner, tuple(positional), keywords)


def statement_code(call: Made, signature: Signature, refer: Refer) -> str:
    """Spell a call, or the assignment that calls a setter."""
    if signature.is_setter and call.positional:
        target = Made(call.name, call.owner)
        return f"{value_code(target, refer)} = {value_code(call.positional[0], refer)}"
    return value_code(call, refer)


def call_code(callee: str, signature: Signature, arguments: Arguments) -> str:
    """Spell a call for a message."""
    call = call_of(Made(callee), signature, arguments)
    return statement_code(call, signature, lambda module, name: name)


def without_defaults(signature: Signature, arguments: Arguments) -> list[str]:
    """Return the names of the arguments that must be passed."""
    is_variadic = any(
        own.passing is Passing.VARIADIC and arguments.get(own.name) for own in signature.parameters
    )
    needs_order = signature.is_setter or is_variadic
    return [
        own.name
        for own in signature.parameters
        if own.name in arguments
        and (needs_order or repr(arguments[own.name]) != repr(own.default_value))
        and (own.passing not in _STARS or arguments[own.name])
    ]


def static_callee(function: Function) -> str | None:
    """Return the dotted name to call, or None for a method that needs an instance."""
    if not function.is_method:
        return function.name
    if function.name in BUILDERS:
        return function.qualified_name.rpartition(".")[0]
    is_static = function.decorators & {"staticmethod", "classmethod"}
    return function.qualified_name if is_static else None
