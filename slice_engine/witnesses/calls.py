"""Spell a witness as a call of the user's function."""

from collections.abc import Mapping
from keyword import iskeyword

from slice_engine.contract.evaluate import Arguments
from slice_engine.contract.fragments import tuple_code
from slice_engine.contract.spelling import literal_code
from slice_engine.syntax.function import BUILDERS, Function
from slice_engine.syntax.signature import Passing, Signature
from slice_engine.witnesses.containers import items_of

_LONGEST_SPELLED_OUT = 12


def value_code(value: object) -> str:
    """Return an expression for a value, which is short even where the value is long."""
    if isinstance(value, type):
        return value.__name__
    if isinstance(value, dict):
        return "{" + ", ".join(f"{value_code(k)}: {value_code(v)}" for k, v in value.items()) + "}"
    if not isinstance(value, str | list | tuple | set) or not value:
        return literal_code(value)
    items = items_of(value)
    if len(items) > _LONGEST_SPELLED_OUT:
        if len(set(map(repr, items))) == 1 and not isinstance(value, set):
            return f"{value_code(value[:1])} * {len(items)}"
        if type(items[0]) is int and items == list(range(items[0], items[0] + len(items))):
            return f"{type(value).__name__}(range({items[0]}, {items[-1] + 1}))"
    if isinstance(value, str):
        return literal_code(value)
    if isinstance(value, tuple):
        return tuple_code(map(value_code, items))
    inner = ", ".join(map(value_code, items))
    return f"[{inner}]" if isinstance(value, list) else f"{{{inner}}}"


def call_code(callee: str, signature: Signature, arguments: Arguments) -> str:
    codes = {name: value_code(arguments[name]) for name in without_defaults(signature, arguments)}
    if signature.is_setter and len(codes) == 1:
        return f"{callee} = {next(iter(codes.values()))}"
    return f"{callee}({argument_list(signature, codes)})"


def without_defaults(signature: Signature, arguments: Arguments) -> list[str]:
    """Return the names of the arguments that must be passed."""
    is_variadic = any(
        p.passing is Passing.VARIADIC and arguments.get(p.name) for p in signature.parameters
    )
    needs_order = signature.is_setter or is_variadic
    return [
        p.name
        for p in signature.parameters
        if p.name in arguments
        and (needs_order or repr(arguments[p.name]) != repr(p.default_value))
        and (p.passing not in (Passing.VARIADIC, Passing.KEYWORDS) or arguments[p.name])
    ]


def argument_list(signature: Signature, codes: Mapping[str, str]) -> str:
    """Pass by position until an argument is left out, and by name after that."""
    parts, is_in_order = [], not signature.is_partial
    for parameter in signature.parameters:
        if parameter.name not in codes:
            is_in_order = False
            continue
        prefixes = {Passing.VARIADIC: "*", Passing.KEYWORDS: "**"}
        if is_in_order:
            prefixes[Passing.POSITIONAL] = ""
        keyword, code = parameter.keyword, codes[parameter.name]
        if parameter.passing in prefixes:
            parts.append(prefixes[parameter.passing] + code)
        else:  # pydantic takes any text as an alias.
            is_name = keyword.isidentifier() and not iskeyword(keyword)
            parts.append(f"{keyword}={code}" if is_name else f"**{{{keyword!r}: {code}}}")
    return ", ".join(parts)


def static_callee(function: Function) -> str | None:
    """Return the dotted name to call, or None for a method that needs an instance."""
    if not function.is_method:
        return function.name
    if function.name in BUILDERS:
        return function.qualified_name.rpartition(".")[0]
    is_static = function.decorators & {"staticmethod", "classmethod"}
    return function.qualified_name if is_static else None
