"""A generated constructor's parameters, as its class's bases and configuration change them."""

import re
from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from slice_engine.flow.outline import Slot
from slice_engine.syntax import terms as t
from slice_engine.syntax.conversions import CONVERTING, EVERY_FIELD, holds_text
from slice_engine.syntax.nodes import dotted_name, parse_expression
from slice_engine.syntax.type_hints import outer_types, words_in
from slice_engine.workspace.configuration import Options, may_be_on, options_of
from slice_engine.workspace.file import File
from slice_engine.workspace.inherited_fields import class_of
from slice_engine.workspace.meanings import Callee, Expression, Object, Type
from slice_engine.workspace.parts import Routine
from slice_engine.workspace.workspace import Workspace

_TEXT_OPTIONS = (
    "str_strip_whitespace", "str_to_lower", "str_to_upper",
    "anystr_strip_whitespace", "anystr_lower", "anystr_upper",
)  # fmt: skip
_GENERATORS = "pydantic.alias_generators."
_SNAKE_CASE = re.compile(r"[a-z]+(?:_[a-z]+)*")
_A_CLASS, _UNREAD = "<class>", "<unread>"
_DEEPEST_ALIAS = 4


def slots_of(workspace: Workspace, callee: Callee, keywords: Collection[str]) -> Sequence[Slot]:
    """Return a callee's parameters, as a call with these keywords meets them."""
    if not (owner := class_of(callee.routine)):
        return callee.routine.definition.slots
    fields = _fields(workspace, callee.routine, callee.receiver.type if callee.receiver else owner)
    return [
        replace(field, keyword=next((name for name in field.aliases if name in keywords), None))
        for field in fields
    ]


def converted_fields(workspace: Workspace, routine: Routine, made: Type | None = None) -> set[str]:
    """Return the fields whose arguments its own class may change, or else the subclass `made`."""
    made = made or class_of(routine)
    fields = _fields(workspace, routine, made) if made else ()
    return {field.name for field in fields if field.is_converted}


def _fields(workspace: Workspace, routine: Routine, made: Type) -> tuple[Slot, ...]:
    key = "fields", routine, made
    return workspace.memo.get(key, lambda: tuple(_configured(workspace, routine, made)), ())


def _configured(workspace: Workspace, routine: Routine, made: Type) -> Iterator[Slot]:
    """Yield each field, with every keyword that reaches it among its aliases."""
    definition = routine.definition
    family = [member.outline for member in workspace.resolver.classes.ancestry(made) if member]
    converted = {name for member in family for name in member.converted}
    options = options_of(workspace.resolver, made) if definition.is_coercing else {}
    # pydantic writes no `__init__` for a model, so a base's own one gets the arguments first.
    has_init = definition.is_coercing and any("__init__" in member.members for member in family)
    takes_anything = options is None or has_init or EVERY_FIELD in converted
    options = options or {}
    for slot in definition.slots:
        words = _type_words(workspace, routine.file, slot.annotation) if slot.annotation else set()
        keywords = _keywords(slot, options)
        is_converted = (
            takes_anything
            or slot.is_converted
            or not keywords
            or not converted.isdisjoint([slot.name, f"_{slot.name}"])
            or not words.isdisjoint([*CONVERTING, _UNREAD])
            or (holds_text(words) and may_be_on(options, *_TEXT_OPTIONS))
            or (_A_CLASS in words and may_be_on(options, "use_enum_values"))
        )
        yield replace(
            slot, aliases=keywords, is_converted=is_converted, type_words=frozenset(words)
        )


def _keywords(slot: Slot, options: Options) -> tuple[str, ...]:
    """Return none if it is not known which keywords reach the field."""
    if options.get("validate_by_alias") == "False":
        return (slot.name,)
    aliases = slot.aliases
    if not aliases and may_be_on(options, "alias_generator"):
        pascal = slot.name.title().replace("_", "")
        known = {"to_pascal": pascal, "to_camel": slot.name[0] + pascal[1:], "to_snake": slot.name}
        alias = known.get(options["alias_generator"].removeprefix(_GENERATORS))
        if not (alias and _SNAKE_CASE.fullmatch(slot.name)):
            return ()
        aliases = (alias,)
    by_name = options.get("validate_by_name", options.get("populate_by_name", "False"))
    if not aliases or by_name == "True":
        return (*aliases, slot.name)
    is_sure = by_name == "False" and "allow_population_by_field_name" not in options
    return aliases if is_sure else ()


def _type_words(workspace: Workspace, file: File, code: str, depth: int = 0) -> set[str]:
    """Return the names within an annotation, and within the project's aliases that it names."""
    if depth > _DEEPEST_ALIAS or not (annotation := parse_expression(code)):
        return {_UNREAD}
    words = words_in(annotation)
    for node in outer_types(annotation):
        term = t.named(dotted_name(node))
        if workspace.is_from_a_library(file, term):
            continue
        match workspace.resolver.meaning(file, term):
            case Expression(home, alias):
                words |= _type_words(workspace, home, t.code_of(alias), depth + 1)
            case Object(is_instance=False):
                words.add(_A_CLASS)
            case Object() | None:
                words.add(_UNREAD)
    return words
