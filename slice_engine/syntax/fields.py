"""The fields from which dataclasses, attrs and pydantic build a class's `__init__`."""

import ast
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from slice_engine.syntax.conversions import EVERY_FIELD, converted_by, has_converter
from slice_engine.syntax.nodes import (
    FunctionNode,
    code_of,
    dotted_name,
    keyword_of,
    last_name,
    literal_value,
    methods_of,
    parse_expression,
)
from slice_engine.syntax.signature import Parameter, Passing
from slice_engine.syntax.type_hints import annotated_parts


class Library(Enum):
    DATACLASSES = auto()
    ATTRS = auto()
    PYDANTIC = auto()


class Recipe(NamedTuple):
    """How a class's `__init__` is generated."""

    library: Library
    is_coercing: bool = False
    is_keyword_only: bool = False
    needs_specifier: bool = False
    """Whether an annotation alone makes no field, as under `attr.s`."""
    is_remade: bool = False
    """Whether a decorator may put a new class in its place, where a bare `super()` fails."""
    specifiers: frozenset[str] = frozenset()
    """How the class spells the library's `field`."""
    defers_annotations: bool = False
    is_legacy: bool = False
    """Whether the module is written for pydantic 1, which lacks the validators that we write."""


class ClassField(NamedTuple):
    parameter: Parameter
    attribute: str
    node: ast.AnnAssign | ast.Assign
    specifier: ast.Call | None
    """The call of `field` or `Field`, as the value or within `Annotated`."""
    is_init_only: bool
    """An `InitVar`: it goes to `__post_init__`, and sets no attribute."""
    annotation: ast.expr | None
    default: ast.expr | None


def fields_of(owner: ast.ClassDef, recipe: Recipe) -> tuple[ClassField, ...]:
    """Return the class's own fields that a caller can pass, in their order."""
    declared = list(_declarations(owner))
    needs_specifier = recipe.needs_specifier or (
        # If one `field()` has no annotation, attrs ignores the attributes that have only one.
        recipe.library is Library.ATTRS
        and any(isinstance(node, ast.Assign) and _specifier(node, recipe) for _, node in declared)
    )
    # A property with a field's name may change the value.
    converted = converted_by(owner).union(methods_of(owner))
    fields: dict[str, ClassField] = {}
    for name, node in declared:
        specifier, annotation = _specifier(node, recipe), _annotation(node)
        if last_name(annotation) == "KW_ONLY":
            recipe = recipe._replace(is_keyword_only=True)
        elif (
            (specifier or (annotation and not needs_specifier))
            and last_name(annotation) != "ClassVar"
            and literal_value(keyword_of(specifier or _wrapper(node, recipe), "init")) is not False
            and not (recipe.library is Library.PYDANTIC and _is_reserved(name))
        ):
            is_converted = not converted.isdisjoint([name, EVERY_FIELD])
            fields[name] = _field(name, node, owner, recipe, is_converted=is_converted)
    return tuple(fields.values())


def has_init_vars(owner: ast.ClassDef) -> bool:
    return any(last_name(_annotation(node)) == "InitVar" for _, node in _declarations(owner))


def _declarations(owner: ast.ClassDef) -> Iterator[tuple[str, ast.AnnAssign | ast.Assign]]:
    for node in owner.body:
        match node:
            case ast.AnnAssign(target=ast.Name(id=name)) | ast.Assign(targets=[ast.Name(id=name)]):
                yield name, node


def _is_reserved(name: str) -> bool:
    return name.startswith("_") or name == "model_config"


def _field(
    attribute: str,
    node: ast.AnnAssign | ast.Assign,
    owner: ast.ClassDef,
    recipe: Recipe,
    *,
    is_converted: bool,
) -> ClassField:
    specifier, annotation = _specifier(node, recipe), _annotation(node)
    is_init_only = last_name(annotation) == "InitVar"
    if is_init_only or last_name(annotation) == "Final":
        annotation = annotation.slice if isinstance(annotation, ast.Subscript) else None
    annotation = annotation or keyword_of(specifier, "type")
    is_converted = (
        is_converted or bool(_wrapper(node, recipe)) or has_converter(specifier, annotation)
    )
    default = _default(attribute, node, specifier, owner, recipe)
    chosen = literal_value(keyword_of(specifier, "kw_only"))
    is_keyword_only = chosen if isinstance(chosen, bool) else recipe.is_keyword_only
    aliases = _aliases(specifier)
    parameter = Parameter(
        (attribute.lstrip("_") or attribute) if recipe.library is Library.ATTRS else attribute,
        Passing.KEYWORD_ONLY if is_keyword_only else Passing.POSITIONAL,
        code_of(annotation) if annotation else None,
        code_of(default) if default else None,
        aliases=aliases or (),
        is_converted=is_converted or aliases is None,
    )
    return ClassField(parameter, attribute, node, specifier, is_init_only, annotation, default)


def _aliases(specifier: ast.Call | None) -> tuple[str, ...] | None:
    """Return None if it is not known which keywords reach the field."""
    if specifier and any(word.arg in (None, "alias_priority") for word in specifier.keywords):
        return None
    alias = keyword_of(specifier, "validation_alias") or keyword_of(specifier, "alias")
    is_choice = isinstance(alias, ast.Call) and last_name(alias) == "AliasChoices"
    nodes = getattr(alias, "args", ()) if is_choice else filter(None, [alias])
    given = [*map(literal_value, nodes)]
    names = tuple(name for name in given if isinstance(name, str))
    return names if len(names) == len(given) else None


def _annotation(node: ast.AnnAssign | ast.Assign) -> ast.expr | None:
    """Return the annotation. A quoted one is parsed only if it makes the field special."""
    annotation = node.annotation if isinstance(node, ast.AnnAssign) else None
    if isinstance(annotation, ast.Constant) and isinstance(annotation.value, str):
        quoted = parse_expression(annotation.value)
        if quoted and last_name(quoted) in ("ClassVar", "InitVar", "KW_ONLY"):
            for part in ast.walk(quoted):
                ast.copy_location(part, annotation)
            return quoted
    return annotation


def _specifier(node: ast.AnnAssign | ast.Assign, recipe: Recipe) -> ast.Call | None:
    places = [node.value, *annotated_parts(_annotation(node))[1:]]
    calls = (place for place in places if isinstance(place, ast.Call))
    return next((call for call in calls if dotted_name(call) in recipe.specifiers), None)


def _wrapper(node: ast.AnnAssign | ast.Assign, recipe: Recipe) -> ast.Call | None:
    """Return a call of what seems to be a project's own `field`, which may do anything."""
    call = node.value if isinstance(node.value, ast.Call) else None
    is_own = "field" in last_name(call).lower() and call is not _specifier(node, recipe)
    return call if is_own else None


def _default(
    attribute: str,
    node: ast.AnnAssign | ast.Assign,
    specifier: ast.Call | None,
    owner: ast.ClassDef,
    recipe: Recipe,
) -> ast.expr | None:
    default = node.value
    factory = keyword_of(specifier, "default_factory") or keyword_of(specifier, "factory")
    if specifier and (default is None or default is specifier):
        default = keyword_of(specifier, "default") or next(iter(specifier.args), None)
    if isinstance(default, ast.Call) and last_name(default.func) == "Factory":
        factory = next(iter(default.args), None) or keyword_of(default, "factory")
    for method in (member for member in owner.body if isinstance(member, FunctionNode)):
        for decorator in method.decorator_list:
            if dotted_name(decorator) == f"{attribute}.default":
                factory = ast.copy_location(ast.Name(method.name, ast.Load()), decorator)
    if factory:
        return _made_by(factory)
    return None if recipe.is_coercing and literal_value(default) is ... else default


def _made_by(factory: ast.expr) -> ast.expr:
    match factory:
        case ast.Lambda(args=ast.arguments(args=[]), body=value):
            return value
        case ast.Name(id="list"):
            return ast.copy_location(ast.List([], ast.Load()), factory)
        case ast.Name(id="dict"):
            return ast.copy_location(ast.Dict([], []), factory)
    return ast.copy_location(ast.Call(factory, [], []), factory)
