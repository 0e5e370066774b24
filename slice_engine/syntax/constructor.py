"""The `__init__` that a library generates, made to look like any other function."""

import ast
import builtins
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from slice_engine.syntax.blocks import Block
from slice_engine.syntax.docstring import DOCSTRING_BREAK
from slice_engine.syntax.fields import ClassField, Library, Recipe, fields_of
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import (
    DefinitionNode,
    FunctionNode,
    bound_names,
    docstring_node,
    docstring_of,
    dotted_name,
    keyword_of,
    last_name,
    literal_value,
    methods_of,
    origin_of,
    per_node,
    walk_scope,
)
from slice_engine.syntax.signature import DocstringOwner, Passing, Signature, with_uses
from slice_engine.syntax.text import Span

PACKAGES = ("dataclasses", "attr", "pydantic")
"""How the name of a package that generates constructors begins."""
MODEL_BASES = ("pydantic.BaseModel", "pydantic.main.BaseModel", "pydantic_settings.BaseSettings")
POST_INIT = {Library.DATACLASSES: "__post_init__", Library.ATTRS: "__attrs_post_init__"}

_DECORATORS = {
    "dataclasses.dataclass": Recipe(Library.DATACLASSES),
    "pydantic.dataclasses.dataclass": Recipe(Library.DATACLASSES, is_coercing=True),
    "attr.dataclass": Recipe(Library.ATTRS),
    **{
        f"{package}.{name}": Recipe(Library.ATTRS)
        for package in ("attr", "attrs")
        for name in ("define", "frozen", "mutable")
    },
    **{
        f"attr.{name}": Recipe(Library.ATTRS, needs_specifier=True)
        for name in ("s", "attrs", "attributes")
    },
}
_MODEL = Recipe(Library.PYDANTIC, is_coercing=True, is_keyword_only=True)
_MODEL_PARTS = re.compile(r"pydantic\.(?:fields\.)?(?:Field|ConfigDict|(?:field|model)_validator)")
_MODERN_PARTS = re.compile(r"pydantic(?:_settings|_core|\.(?:ConfigDict|(?:field|model)_\w+))")
_LEGACY_PARTS = (
    "pydantic.validator",
    "pydantic.root_validator",
    "pydantic.BaseSettings",
    "pydantic.v1",
)
_SPECIFIER = re.compile(r"(?:dataclasses|attrs?|pydantic[\w.]*)\.(?:[fF]ield|ib|attrib|attr)")
_MARKERS = frozenset(["final", "total_ordering"])
_EMPTY_BASES = ("ABC", "Generic", "Protocol", "BaseModel", "BaseSettings")


@dataclass(frozen=True, eq=False)
class Constructor(Function):
    """Its node is synthetic. Each argument has its field's position, and its text is the whole class."""

    recipe: Recipe
    fields: tuple[ClassField, ...]

    @classmethod
    def of(
        cls,
        block: Block,
        parents: tuple[DefinitionNode, ...],
        origins: Mapping[str, str],
        recipe: Recipe,
    ) -> "Constructor":
        """Make the constructor of the last of the parents."""
        owner = parents[-1]
        assert isinstance(owner, ast.ClassDef)
        made = _made_for(owner)
        if recipe not in made:
            fields = fields_of(owner, recipe)
            made[recipe] = _definition(owner, fields), fields
        node, fields = made[recipe]
        return cls(block, node, parents, origins, recipe, fields)

    @property
    def owner(self) -> ast.ClassDef:
        assert self.class_node
        return self.class_node

    @property
    def library(self) -> Library:
        return self.recipe.library

    @property
    def post_init(self) -> FunctionNode | None:
        return methods_of(self.owner).get(POST_INIT.get(self.library, "model_post_init"))

    @property
    def obstacle(self) -> str | None:
        """Why the class can take no guard."""
        if self.library is Library.PYDANTIC:
            return "the module is written for pydantic 1" if self.recipe.is_legacy else None
        hook, name = self.post_init, POST_INIT[self.library]
        init_only = sum(field.is_init_only for field in self.fields)
        if not hook and name in bound_names(*self.owner.body):
            return f"its {name} is not a plain method"
        if not hook:
            is_shared = init_only and self.signature.is_partial
            return f"a base class's {name} takes its InitVar" if is_shared else None
        named = len(hook.args.posonlyargs) + len(hook.args.args)
        if named <= init_only or (init_only and hook.args.vararg):
            return f"its {name} does not name each InitVar"
        return None

    @property
    def definition(self) -> DefinitionNode:
        return self.owner

    @property
    def own_docstring(self) -> str:
        return ""

    @cached_property
    def docstring(self) -> str:
        """The class's docstring, and then each field's description as an entry of its own."""
        entries = [
            f":param {name}: {text}".replace("\n", " ") for name, text, _ in self._descriptions
        ]
        return DOCSTRING_BREAK.join([*map(docstring_of, self.docstring_owners), *entries])

    def locate(self, span: Span) -> Span:
        end = len(self.docstring)
        for name, text, node in reversed(self._descriptions):
            start = end - len(text)
            end = start - len(f":param {name}: ") - len(DOCSTRING_BREAK)
            if span.start > end:
                within = Span(max(span.start - start, 0), min(max(span.end - start, 1), len(text)))
                return self._locate_in(node, within)
        return super().locate(span)

    @cached_property
    def _descriptions(self) -> list[tuple[str, str, ast.Constant]]:
        """Each parameter that has a `Field(description=...)`, with the text and its literal."""
        return [
            (field.parameter.name, literal.value, literal)
            for field in self.fields
            for keyword in (field.specifier.keywords if field.specifier else ())
            if keyword.arg == "description" and isinstance(literal := keyword.value, ast.Constant)
            if isinstance(literal.value, str) and literal.value.strip()
        ]

    @cached_property
    def docstring_owners(self) -> tuple[DefinitionNode, ...]:
        return (self.owner,) if docstring_node(self.owner) else ()

    @cached_property
    def signature(self) -> Signature:
        parameters = [field.parameter for field in self.fields]
        parameters.sort(key=lambda parameter: parameter.passing is Passing.KEYWORD_ONLY)
        return Signature(
            self.name,
            tuple(parameters),
            self.node.args.args[0].arg,
            owner=self.owner.name,
            source=DocstringOwner.FIELDS,
            is_partial=not all(map(is_empty_base, self.owner.bases)),
            is_coercing=self.recipe.is_coercing,
        )

    @cached_property
    def signature_with_uses(self) -> Signature:
        spelled = {f"self.{field.attribute}": field.parameter.name for field in self.fields}
        return with_uses(
            self.signature, list(methods_of(self.owner).values()), spelled, self.origins
        )

    def uses(self, parameter: str) -> bool:
        return True

    @property
    def is_stub(self) -> bool:
        return False

    @property
    def is_declaration(self) -> bool:
        return False


def recipe_of(
    owner: ast.ClassDef, origins: Mapping[str, str], earlier: Mapping[str, Recipe]
) -> Recipe | None:
    """Say how the class's `__init__` is generated, if it is.

    `origins` holds the module's imports, and `earlier` the recipes of the classes above this one.
    """
    decorated = (
        _with_options(known, decorator, owner)
        for decorator in owner.decorator_list
        if (known := _DECORATORS.get(origin_of(decorator, origins)))
    )
    recipe = next(decorated, _MODEL if _is_model(owner, origins, earlier) else None)
    if not recipe:
        return None
    called = {dotted_name(call): origin_of(call, origins) for call in _calls_within(owner)}
    return recipe._replace(
        specifiers=frozenset(name for name, full in called.items() if _SPECIFIER.fullmatch(full)),
        defers_annotations=origins.get("annotations") == "__future__.annotations",
        is_legacy=recipe is _MODEL and _is_legacy([*origins.values(), *called.values()]),
    )


def _is_legacy(used: list[str]) -> bool:
    is_modern = any(map(_MODERN_PARTS.match, used))
    return not is_modern and any(name.startswith(_LEGACY_PARTS) for name in used)


def _is_model(
    owner: ast.ClassDef, origins: Mapping[str, str], earlier: Mapping[str, Recipe]
) -> bool:
    bases = [base for base in owner.bases if last_name(base) != "RootModel"]
    for base in bases:
        above = earlier.get(dotted_name(base))
        if origin_of(base, origins) in MODEL_BASES or (above and above.library is _MODEL.library):
            return True
    # The base may be in another file. Only a model uses `Field`, `ConfigDict` or a validator.
    called = (origin_of(call, origins) for call in _calls_within(owner))
    return bool(bases) and any(map(_MODEL_PARTS.fullmatch, called))


@per_node
def _calls_within(owner: ast.ClassDef) -> list[ast.expr]:
    """Return the calls that the class's body makes: in its fields, and as its decorators."""
    decorators = [node for method in methods_of(owner).values() for node in method.decorator_list]
    return [node for node in walk_scope(*owner.body, *decorators) if isinstance(node, ast.Call)]


def is_empty_base(base: ast.expr) -> bool:
    """Whether a base is known by its name to bring neither fields nor a `__post_init__`."""
    return last_name(base) in _EMPTY_BASES or hasattr(builtins, dotted_name(base))


def runs_base_hook(statement: ast.stmt) -> bool:
    """Whether it refers to a `__post_init__`, as an attribute or through `getattr`."""
    words = (getattr(node, "attr", getattr(node, "value", None)) for node in ast.walk(statement))
    return any(word in POST_INIT.values() for word in words)


def _with_options(recipe: Recipe, decorator: ast.expr, owner: ast.ClassDef) -> Recipe | None:
    call = decorator if isinstance(decorator, ast.Call) else None
    options = {word.arg: literal_value(word.value) for word in call.keywords} if call else {}
    # Options that are not literal, as in `**SLOTS`, may say anything.
    has_slots = None in options or options.get("slots", False) is not False
    if options.get("init", True) is not True or keyword_of(call, "these"):
        return None
    others = {last_name(other) for other in owner.decorator_list if other is not decorator}
    automatic = options.get("auto_attribs")
    return recipe._replace(
        is_keyword_only=options.get("kw_only") is True,
        needs_specifier=not automatic if isinstance(automatic, bool) else recipe.needs_specifier,
        is_remade=(has_slots and recipe.library is Library.DATACLASSES) or not others <= _MARKERS,
    )


@per_node
def _made_for(owner: ast.ClassDef) -> dict[Recipe, tuple[ast.FunctionDef, tuple[ClassField, ...]]]:
    """Cache the synthetic nodes of a class, since other caches are keyed by node."""
    return {}


def _definition(owner: ast.ClassDef, fields: tuple[ClassField, ...]) -> ast.FunctionDef:
    def argument(field: ClassField) -> ast.arg:
        return ast.copy_location(ast.arg(field.parameter.name, field.annotation), field.node)

    named = [field for field in fields if field.parameter.passing is Passing.KEYWORD_ONLY]
    positional = [field for field in fields if field.parameter.passing is Passing.POSITIONAL]
    defaults: list[ast.expr] = []
    for field in positional:
        defaults = [*defaults, field.default] if field.default else []
    receiver = "_self" if any(field.parameter.name == "self" for field in fields) else "self"
    arguments = ast.arguments(
        posonlyargs=[],
        args=[ast.copy_location(ast.arg(receiver), owner), *map(argument, positional)],
        kwonlyargs=[*map(argument, named)],
        kw_defaults=[field.default for field in named],
        defaults=defaults,
    )
    body = owner.body[0] if docstring_node(owner) else ast.copy_location(ast.Pass(), owner)
    return ast.copy_location(ast.FunctionDef("__init__", arguments, [body], []), owner)
