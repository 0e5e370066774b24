"""Which fields of a class may end up with another value than the argument given."""

import ast
import re
from collections.abc import Iterator, Set

from slice_engine.syntax.nodes import (
    FunctionNode,
    bound_names,
    dotted_name,
    keyword_of,
    last_name,
    literal_value,
    methods_of,
    statements_of,
    walk,
)
from slice_engine.syntax.type_hints import words_in

EVERY_FIELD = "*"
HOOKS = ("__post_init__", "__attrs_post_init__", "model_post_init")
CONVERTING = frozenset(
    "BeforeValidator AfterValidator WrapValidator PlainValidator ValidateAs GetPydanticSchema "
    "Json Base64Str Base64Bytes Base64UrlStr Base64UrlBytes EncodedStr EncodedBytes OnErrorOmit "
    "strip_whitespace to_lower to_upper".split()
)
"""The names in an annotation with which pydantic changes even a value of the right type."""

_TEXT = re.compile(r"(?i).*str")
_SET = re.compile(r"(?i)(?:con)?(?:frozen|abstract|mutable)?set")
_NUMBER = re.compile(r"(?i).*(?:int|float|decimal|bool)")
_ANYTHING = frozenset({"Literal", "Any", "object"})


def converted_by(owner: ast.ClassDef) -> set[str]:
    """Return the fields that the class's own code may give new values, or `EVERY_FIELD`."""
    methods, converted = methods_of(owner), set[str]()
    building = [methods[name] for name in HOOKS if name in methods]
    for method in methods.values():
        for decorator in method.decorator_list:
            if last_name(decorator).endswith("validator"):
                building.append(method)
                converted.update(_converted_by_validator(method, decorator))
    for method in building:  # It grows as it is read.
        for node in walk(*method.body):
            converted.update(_stored_by(node))
            called = methods.get(node.attr) if isinstance(node, ast.Attribute) else None
            if called and called not in building:
                building.append(called)
    for statement in owner.body:
        match statement:  # As in `_tidy = field_validator("code")(tidy)`.
            case ast.Assign(value=ast.Call(func=ast.Call() as maker)):
                is_validator = last_name(maker).endswith("validator")
                converted.update(_fields_named_by(maker) if is_validator else ())
    if any(keyword_of(call, "field_transformer") for call in _calls_among(owner.decorator_list)):
        converted.add(EVERY_FIELD)
    return converted


def unvalidated_fields(owner: ast.ClassDef) -> set[str]:
    """Return the fields whose own constraints a "plain" or "wrap" validator may skip."""
    return {
        name
        for method in methods_of(owner).values()
        for call in _calls_among(method.decorator_list)
        if last_name(call) == "field_validator"
        and literal_value(keyword_of(call, "mode")) in ("plain", "wrap")
        for name in _fields_named_by(call)
    }


def has_converter(specifier: ast.Call | None, annotation: ast.expr | None) -> bool:
    """Whether a field's own declaration converts it."""
    words = words_in(annotation) if annotation else ()
    return bool(keyword_of(specifier, "converter")) or not CONVERTING.isdisjoint(words)


def changes_argument(validate_call: ast.expr, argument: ast.arg) -> bool:
    """Whether that decorator may change the value or the length of an argument."""
    words = words_in(argument.annotation) if argument.annotation else set()
    is_configured = any(keyword_of(call, "config") for call in _calls_among([validate_call]))
    return (
        bool(words & CONVERTING) or is_coerced([], words) or (is_configured and holds_text(words))
    )


def holds_text(type_words: Set[str]) -> bool:
    return any(map(_TEXT.fullmatch, type_words))


def is_coerced(value: object, type_words: Set[str]) -> bool:
    """Whether pydantic may convert a value, for an annotation that holds these names."""
    holds_numbers = any(map(_NUMBER.fullmatch, type_words))
    match value:
        case list() | tuple():
            has_coerced_item = holds_numbers and any(is_coerced(item, type_words) for item in value)
            return has_coerced_item or any(map(_SET.fullmatch, type_words))
        case str():
            return bool(type_words) and not (holds_text(type_words) or type_words & _ANYTHING)
        case bytes():
            return holds_numbers or holds_text(type_words)
        case int() | float():
            return holds_text(type_words) and not holds_numbers
    return False


def _calls_among(decorators: list[ast.expr]) -> list[ast.Call]:
    return [decorator for decorator in decorators if isinstance(decorator, ast.Call)]


def _converted_by_validator(method: FunctionNode, decorator: ast.expr) -> list[str]:
    if not isinstance(decorator, ast.Call):
        return []
    mode = keyword_of(decorator, "mode")
    is_early = (mode and literal_value(mode) != "after") or keyword_of(decorator, "pre")
    is_changing = is_early or (decorator.args and not _returns_its_value(method))
    return _fields_named_by(decorator) if is_changing else []


def _fields_named_by(validator: ast.Call) -> list[str]:
    named = [literal_value(argument) for argument in validator.args]
    return [name if isinstance(name, str) else EVERY_FIELD for name in named or [None]]


def _returns_its_value(validator: FunctionNode) -> bool:
    body = statements_of(validator)
    kept = {argument.arg for argument in validator.args.args} - bound_names(*body)
    results = [node.value for node in walk(*body) if isinstance(node, ast.Return)]
    return all(isinstance(result, ast.Name) and result.id in kept for result in results)


def _stored_by(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Attribute(value=ast.Name(), attr=name, ctx=ast.Store()):
            yield name
        case ast.Attribute(value=ast.Name(id="self"), attr="__dict__"):
            yield EVERY_FIELD
        case ast.Call(func=callee, args=[*_, name, _]) if "setattr" in dotted_name(callee):
            literal = literal_value(name)
            yield literal if isinstance(literal, str) else EVERY_FIELD
