"""A generated constructor's parameters, as its class's bases and configuration change them."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from slice_engine.interpreter.builtins.standard import ALIAS_GENERATORS, MODEL
from slice_engine.interpreter.classes import own_member
from slice_engine.interpreter.machine import Frame, Machine
from slice_engine.interpreter.modules import as_written, evaluate_in
from slice_engine.interpreter.values import (
    MISSING,
    Class,
    Container,
    Unknown,
    Value,
    as_data,
    is_plain,
    is_same,
)
from slice_engine.syntax import conversions
from slice_engine.syntax.constructor import Constructor
from slice_engine.syntax.nodes import origin_of, parse_expression
from slice_engine.syntax.signature import Parameter
from slice_engine.syntax.type_hints import outer_types, words_in
from slice_engine.workspace.file import Part, Routine

Options = dict[str | None, Value]

# SQLModel's tables validate nothing, and pydantic 1 configures single fields through `fields`.
_NOT_UNDERSTOOD = frozenset({None, "table", "fields"})
_TEXT_OPTIONS = (
    "str_strip_whitespace", "str_to_lower", "str_to_upper",
    "anystr_strip_whitespace", "anystr_lower", "anystr_upper",
)  # fmt: skip
_SNAKE_CASE = re.compile(r"[a-z]+(?:_[a-z]+)*")
_A_CLASS, _UNREAD = "<class>", "<unread>"
_DEEPEST_ALIAS = 4


class Field(NamedTuple):
    parameter: Parameter
    keywords: tuple[str, ...]
    """The keywords that set the field, or none if that is not known."""
    is_converted: bool
    type_words: set[str]
    """The names within its annotation, where pydantic coerces the argument to that."""

    @property
    def name(self) -> str:
        return self.parameter.name

    def may_change(self, value: Value) -> bool:
        """Whether the class may store something else than this argument."""
        if self.is_converted or not self.type_words:
            return self.is_converted
        is_known = is_plain(value) and not callable(value)
        return conversions.is_coerced(as_data(value) if is_known else [], self.type_words)


def generated_constructor(cls: Value) -> Routine | None:
    """Return the `__init__` that dataclasses, attrs or pydantic make from a class's fields."""
    return cls.frame.part.routine_at(cls.node) if type(cls) is Class and cls.node else None


def fields_of(machine: Machine, routine: Routine, made: Class) -> list[Field]:
    """Return a constructor's own fields, as they are in its class or in a subclass."""
    fields = machine.cached_value(
        ("fields", routine, made.node), lambda machine: list(_configured(machine, routine, made))
    )
    unread = (
        Field(parameter, (), True, set()) for parameter in routine.function.signature.parameters
    )
    return fields if type(fields) is list else list(unread)


def options_of(machine: Machine, model: Class) -> Options | None:
    """Return a pydantic model's configuration, or None if any part of it cannot be read."""
    family = [base for base in model.mro if not (isinstance(base, type) or base is MODEL)]
    if not all(type(base) is Class and base.node for base in family):
        return None
    is_one_line = all(len(base.node.bases) < 2 for base in family)
    options: Options = {}
    for base in reversed(family):
        for name, value in _own_options(machine, base):
            # pydantic does not merge several bases in Python's order, so leave their disputes open.
            prevails = is_one_line or base is model or is_same(options.get(name, value), value)
            options[name] = value if prevails else Unknown()
    return options if _NOT_UNDERSTOOD.isdisjoint(options) else None


def may_be_on(options: Options, *names: str) -> bool:
    return any(not (options.get(name) is None or options[name] is False) for name in names)


def _own_options(machine: Machine, cls: Class) -> Iterator[tuple[str | None, Value]]:
    """None stands for options that cannot be read."""
    assert cls.node
    calls = (call for call in cls.node.decorator_list if isinstance(call, ast.Call))
    words = [*cls.node.keywords, *(word for call in calls for word in call.keywords)]
    keywords = {word.arg: evaluate_in(machine, cls.frame.part, word.value) for word in words}
    tables = [own_member(machine, cls, "Config")]
    # Several models may share one table, and none of them changes it.
    for statement in cls.lazy.get("model_config", [])[-1:]:
        value = getattr(statement, "value", None)
        tables.append(as_written(machine, value, Frame(cls.frame.part)) if value else Unknown())
    for table in (*tables, keywords.get("config", MISSING)):
        if type(table) is Container and table.type is dict and table.is_known:
            yield from table.content.items()
        elif type(table) is Class:
            for base in reversed(table.mro[:-1]):
                names = base.lazy if type(base) is Class else [None]
                yield from ((name, name and own_member(machine, base, name)) for name in names)
        elif table is not MISSING:
            yield None, table
    yield from keywords.items()


def _configured(machine: Machine, routine: Routine, made: Class) -> Iterator[Field]:
    constructor, family = routine.function, [base for base in made.mro if type(base) is Class]
    assert isinstance(constructor, Constructor)
    is_coercing = constructor.signature.is_coercing
    for part in (routine.part, *(base.frame.part for base in family)):
        machine.workspace.memo.use(part)
    converted = {
        name for base in family if base.node for name in conversions.converted_by(base.node)
    }
    options = options_of(machine, made) if is_coercing else {}
    # pydantic writes no `__init__` for a model, so a base's own one gets the arguments first.
    has_init = is_coercing and any(base.defines("__init__") for base in family)
    takes_anything = options is None or has_init or conversions.EVERY_FIELD in converted
    options = options or {}
    for parameter in constructor.signature.parameters:
        annotation = is_coercing and parse_expression(parameter.annotation or "")
        words = _type_words(machine, routine.part, annotation) if annotation else set()
        keywords = _keywords(parameter, options)
        is_converted = (
            takes_anything
            or parameter.is_converted
            or not keywords
            or not converted.isdisjoint([parameter.name, f"_{parameter.name}"])
            or not words.isdisjoint([*conversions.CONVERTING, _UNREAD])
            or (conversions.holds_text(words) and may_be_on(options, *_TEXT_OPTIONS))
            or (_A_CLASS in words and may_be_on(options, "use_enum_values"))
        )
        yield Field(parameter, keywords, is_converted, words)


def _keywords(parameter: Parameter, options: Options) -> tuple[str, ...]:
    name, aliases = parameter.name, parameter.aliases
    if options.get("validate_by_alias") is False:
        return (name,)
    if not aliases and may_be_on(options, "alias_generator"):
        pascal = name.title().replace("_", "")
        spellings = zip(ALIAS_GENERATORS, (pascal, name[0] + pascal[1:], name), strict=True)
        aliases = tuple(
            alias for generator, alias in spellings if generator is options["alias_generator"]
        )
        if not (aliases and _SNAKE_CASE.fullmatch(name)):
            return ()
    by_name = options.get("validate_by_name", options.get("populate_by_name", False))
    if not aliases or by_name is True:
        return (*aliases, name)
    is_sure = by_name is False and "allow_population_by_field_name" not in options
    return aliases if is_sure else ()


def _type_words(machine: Machine, part: Part, annotation: ast.expr, depth: int = 0) -> set[str]:
    """Return the names within an annotation, and within the project's aliases that it names."""
    words = words_in(annotation)
    for node in outer_types(annotation):
        name = getattr(node, "func", node.value if isinstance(node, ast.Subscript) else node)
        if machine.workspace.is_foreign(part.file, origin_of(name, part.file.origins)):
            continue
        match evaluate_in(machine, part, name):
            case Unknown("alias", (home, alias)) if depth < _DEEPEST_ALIAS:
                words |= _type_words(machine, home, alias, depth + 1)
            case Class():
                words.add(_A_CLASS)
            case value:
                kinds = value if type(value) is tuple else [value]
                words |= {kind.__name__ if isinstance(kind, type) else _UNREAD for kind in kinds}
    return words
