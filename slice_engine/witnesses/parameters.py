"""The type of each parameter, wherever that is said, and guesses where it is not."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import Condition, Predicate, Step
from slice_engine.contract.evaluate import Arguments
from slice_engine.contract.kinds import ARRAYS, Kind
from slice_engine.readers.docstring.segments import Form
from slice_engine.readers.docstring.specification import Specification
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.syntax.signature import Parameter, Passing, Signature
from slice_engine.witnesses import values as v
from slice_engine.witnesses.annotations import Types
from slice_engine.witnesses.body import keys_read
from slice_engine.witnesses.calls import has_objects
from slice_engine.witnesses.libraries import (
    AWARE_MOMENTS,
    PATH_TEXTS,
    STANDARD,
    arrays,
    frames,
    mock,
)
from slice_engine.witnesses.search import EdgeSearch, working_calls
from slice_engine.witnesses.values import Values

_TYPE_OF_KIND = {
    Kind.INTEGER: "int", Kind.NUMBER: "float", Kind.STRING: "str", Kind.COLLECTION: "list",
    Kind.MAPPING: "dict", Kind.CALLABLE: "Callable",
}  # fmt: skip
_NOTHING_GATHERED: dict[Passing, object] = {Passing.VARIADIC: (), Passing.KEYWORDS: {}}
_GUESSED_ITEMS: tuple[object, ...] = ("abc", 3, [], {})
_SPARE_COLUMNS = ("key", "value")
_TEXTS_BY_NAME = {
    "e?mail": ("a@example.invalid",),
    "ur[il]|link": ("https://example.invalid/a?b=1",),
    "date|day": ("2024-01-04",),
    "version|tag": ("1.2.3",),
    "json|payload": ('{"a": 1}',),
    "encoding|charset": ("utf-8",),
    "colou?r": ("#102030",),
    "col|column|by|on|key|target": _SPARE_COLUMNS,
    "path|file|filename|dir|directory|folder": PATH_TEXTS.guesses,
}
_DESCRIBED = re.compile(r"(?=an? |.* of )(?:an? |the )?(?P<type>[\w -]+?)[.,]?", re.IGNORECASE)


class Parameters:
    def __init__(
        self,
        spec: Specification,
        conditions: Sequence[Condition],
        types: Types,
        signature: Signature,
        body: ast.AST,
    ) -> None:
        """`signature` holds the annotations, and `types` knows what their names mean."""
        self.spec, self.conditions, self.signature, self.body = spec, conditions, signature, body
        self._types = types
        self.defaults = {
            own.name: value
            for own in signature.parameters
            if (value := _NOTHING_GATHERED.get(own.passing, own.default_value)) is not UNKNOWN
        }
        self.values = {own.name: self._values_of(own) for own in signature.parameters}
        self.required = [
            own.name
            for own in signature.parameters
            if own.default is None and own.name not in signature.starred
        ]

    @cached_property
    def search(self) -> EdgeSearch:
        seeds = {name: values.seed for name, values in self.values.items() if values.has_seed}
        return EdgeSearch(self.spec, self.conditions, seeds)

    @cached_property
    def unsupported(self) -> dict[str, str]:
        """The parameters of a type that no value can be made of, with that type."""
        return {
            own.name: own.annotation
            for own in self.signature.parameters
            if own.annotation
            and own.name in self.search.guessed
            and self.values[own.name].seed is UNKNOWN
        }

    @cached_property
    def body_text(self) -> str:
        return ast.unparse(self.body)

    @property
    def lacking(self) -> list[str]:
        return [name for name in self.required if name in self.unsupported]

    def converted(self, witness: Arguments) -> dict[str, object]:
        """Turn the plain data that the search has found into values of the parameters' types."""
        return {name: self.values[name].convert(value) for name, value in witness.items()}

    def guesses(self, name: str) -> Iterator[object]:
        """Yield what may get a call through, going by the parameter's name and by the body."""
        if name in self.signature.starred:
            return
        declared, fact = self.values[name], self.spec.facts[name]
        is_untyped = not (declared.ordinary or declared.guesses) or declared is v.ANYTHING
        if is_untyped or declared.admits("abc"):
            for ending, texts in _TEXTS_BY_NAME.items():
                yield from texts if re.search(f"(?:^|_)(?:{ending})$", name) else ()
        if is_untyped and re.search("(?:^|_)(?:date|day|time|start|end|now)$", name):
            yield from (STANDARD[f"datetime.{kind}"].ordinary[0] for kind in ("datetime", "date"))
        if (keys := keys_read(self.body, name)) and (is_untyped or fact.kind is Kind.MAPPING):
            yield from (dict.fromkeys(keys, item) for item in _GUESSED_ITEMS)
        if is_untyped and name in self.required:
            # The entry may name a class, or begin "A list of". `config` may well take a `Config`.
            entry = self._entry(name)
            words = (
                re.sub(r"(?i)^(?:an? |the )?(?:optional )?", "", entry).replace(",", " ").split()
            )
            names = [
                *re.findall(r"(?<=[ `])(?:\w+\.)*[A-Z][a-z]\w+", entry),
                name.title().replace("_", ""),
            ]
            described = (self._types.of_label(" ".join(words[:count])) for count in (3, 1))
            for values in [*map(self._types.of_code, names), *described]:
                yield from v.doubtful(values).guesses
            yield from v.doubtful(self._types.of_code(_TYPE_OF_KIND.get(fact.kind, "Any"))).guesses
        elif is_untyped:
            yield from v.like(self.defaults.get(name)).ordinary[:2]
        yield from declared.guesses
        # `open` would take a mock for the file descriptor 1.
        if is_untyped and name in self.required and not fact.may_be_path:
            yield mock()

    def _values_of(self, parameter: Parameter) -> Values:
        name = parameter.name
        demands = [
            rule.predicate for rule in self.conditions if rule.parameter == name and not rule.when
        ]
        annotated = self._types.of_code(parameter.annotation or "")
        if parameter.passing is Passing.VARIADIC and annotated.ordinary:
            return v.collection(tuple, annotated)
        if name in self.signature.starred:
            return v.NOTHING
        if q.AWARE in demands:
            return AWARE_MOMENTS
        listed = (demand.choices for demand in demands if isinstance(demand, c.OneOf))
        choices = [choice.value for choice in next(listed, ())]
        if parameter.annotation:
            values = self._arrays(name, annotated, demands)
        elif choices:
            values = v.one_of(choices)
        elif type(parameter.default_value) is bool and not self.spec.document.labels.get(name):
            values = v.SCALARS["bool"]
        else:
            values = self._documented(name, demands)
        if not has_objects([*values.all, *values.guesses]):
            # A bare `list` leaves it to the examples to show its items.
            is_bare = values.edges and not values.ordinary
            return v.union([values, self._shown(name)]) if is_bare else values
        if values.convert is not v.unchanged and any(isinstance(own, c.IsType) for own in demands):
            return v.NOTHING  # The guard asks for a plain type.
        return replace(values, seed=choices[0]) if choices else values

    def _arrays(self, name: str, declared: Values, demands: list[Predicate]) -> Values:
        """Give an array its shape and a frame its columns. Other types stay as they are declared."""
        fact = self.spec.facts[name]
        if not fact.declared & ARRAYS or (declared.ordinary and not fact.declared <= ARRAYS):
            return declared
        if fact.declared != {Kind.FRAME}:
            made = arrays(fact.declared, fact.items, demands)
        elif names := next((own.names for own in demands if isinstance(own, c.HasColumns)), ()):
            made = frames([*names, *keys_read(self.body, name)])
        else:
            mentions = " ".join(part.text for part in self.spec.segments if "column" in part.text)
            quoted = re.findall(r"[`'\"](\w+)[`'\"]", mentions)
            made = v.doubtful(frames([*quoted, *keys_read(self.body, name), *_SPARE_COLUMNS]))
        return v.union([made, v.NONE]) if declared.admits(None) else made

    def _documented(self, name: str, demands: list[Predicate]) -> Values:
        label = self.spec.document.labels.get(name)
        labelled = self._arrays(name, self._types.of_label(label or ""), demands)
        if label or labelled.all:
            return labelled
        return next((values for values in self._in_prose(name, demands) if values.all), v.NOTHING)

    def _in_prose(self, name: str, demands: list[Predicate]) -> Iterator[Values]:
        """Yield what "must be a list of integers" gives, and then an entry that says only that."""
        for predicate in demands:
            match predicate:
                case c.IsType(kinds):
                    yield _of_kinds(kinds)
                case c.Of(Step.EACH, c.IsType(kinds)) if c.IsType((Kind.LIST,)) in demands:
                    yield v.collection(list, _of_kinds(kinds))
        if described := _DESCRIBED.fullmatch(self._entry(name)):
            yield self._types.of_label(described["type"])
        # An example shows a type. Only a condition says that other values of it are meant too.
        if any(name in condition.parameters for condition in self.conditions):
            yield self._shown(name)

    def _entry(self, name: str) -> str:
        """Return the first sentence of a parameter's entry."""
        prose = (segment for segment in self.spec.segments if segment.form is Form.PROSE)
        return next((part.text for part in prose if part.context.parameters == (name,)), "")

    def _shown(self, name: str) -> Values:
        given = (call[name] for call in working_calls(self.spec) if call.get(name))
        return v.union(map(v.like, {type(value): value for value in given}.values()))


def _of_kinds(kinds: tuple[Kind, ...]) -> Values:
    return v.union(v.SCALARS.get(_TYPE_OF_KIND.get(kind, ""), v.NOTHING) for kind in kinds)
