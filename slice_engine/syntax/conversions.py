"""Which fields of a class may end up with another value than the argument given."""

import ast
from collections.abc import Iterator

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

EVERY_FIELD = "*"
HOOKS = ("__post_init__", "__attrs_post_init__", "model_post_init")

_EARLY_MODES = ("before", "wrap", "plain")
_TEXT_OPTIONS = ("str_to_lower", "str_to_upper", "str_strip_whitespace")


def converted_fields(owner: ast.ClassDef) -> set[str]:
    """Return the names that the class's own code may give new values, or `EVERY_FIELD`."""
    methods = methods_of(owner)
    converted = set(methods)  # A property of a field's name stands between it and its value.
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
    settings = (it for it in owner.body if "model_config" in bound_names(it))
    if any(option in ast.unparse(it) for it in settings for option in _TEXT_OPTIONS):
        converted.add(EVERY_FIELD)
    return converted


def has_converter(specifier: ast.Call | None, annotation: ast.expr | None) -> bool:
    """Whether a field's own declaration converts it."""
    calls = (it for it in walk(annotation) if isinstance(it, ast.Call)) if annotation else ()
    return bool(keyword_of(specifier, "converter")) or any(
        last_name(call).endswith(("Validator", "StringConstraints", "constr")) for call in calls
    )


def _converted_by_validator(method: FunctionNode, decorator: ast.expr) -> list[str]:
    if not isinstance(decorator, ast.Call):
        return []
    named = [literal_value(argument) for argument in decorator.args]
    is_early = literal_value(keyword_of(decorator, "mode")) in _EARLY_MODES
    if is_early or keyword_of(decorator, "pre") or (named and not _returns_its_value(method)):
        return [name if isinstance(name, str) else EVERY_FIELD for name in named or [None]]
    return []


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
