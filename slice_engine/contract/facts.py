"""What is known about each parameter's values, before any sentence is read.

Annotations, type labels, defaults, examples and the body all give evidence. It decides what a
wording means ("weights must be positive" is about items, "retries must be positive" is not)
and which guards are safe to evaluate.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from slice_engine.contract.kinds import ARRAYS, LOOPED, NUMBERS, SHAPED, Kind
from slice_engine.contract.type_names import DeclaredType, read_type
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.syntax.signature import Parameter, Passing, Signature
from slice_engine.syntax.uses import Use

_KIND_OF_CLASS: dict[type, Kind] = {
    int: Kind.INTEGER, float: Kind.FLOAT, bool: Kind.BOOL, str: Kind.STRING, bytes: Kind.BYTES,
    list: Kind.COLLECTION, tuple: Kind.COLLECTION, set: Kind.COLLECTION, dict: Kind.MAPPING,
    type(None): Kind.NONE,
}  # fmt: skip
_IMMUTABLE = {Kind.STRING, Kind.BOOL, Kind.DATE, Kind.DURATION, Kind.PATH, Kind.LITERAL, Kind.NONE}
_SIZED = SHAPED | {Kind.COLLECTION, Kind.MAPPING, Kind.BYTES}
NOT_BROADCAST = frozenset({Use.AS_SCALAR, Use.AS_TEXT, Use.AS_MAPPING, Use.CALLED})
_NEED_NUMPY = frozenset("numpy pandas scipy sklearn skimage matplotlib".split())
_USE_OF_WORDS = {
    Use.AMONG_ARRAYS: re.compile(r"\b(?:ndarray|tensor|numpy|array[-_]like)", re.IGNORECASE),
    Use.SEARCHED: re.compile(r"\bbinary[- ]search|\bbisection\b", re.IGNORECASE),
}
_PATH_NAME = re.compile(r"(?:path|file|file_?name|fname|dir|directory|folder)$", re.IGNORECASE)
_KIND_OF_USE = {  # The first that applies decides.
    Use.CALLED: Kind.CALLABLE,
    Use.AS_ARRAY: Kind.ARRAY,
    Use.AS_TEXT: Kind.STRING,
    Use.AS_MAPPING: Kind.MAPPING,
    Use.ITERATED: Kind.COLLECTION,
    Use.INDEXED: Kind.COLLECTION,
    Use.MEASURED: Kind.COLLECTION,
    Use.COUNTED: Kind.NUMBER,
    Use.AS_OBJECT: Kind.OBJECT,
}


@dataclass(frozen=True)
class ValueFacts:
    """What is known of one parameter, or of a part of it, whose code is then its name."""

    name: str
    kind: Kind = Kind.ANY
    """The family that all the evidence points to: MIXED for several, and ANY for none."""
    is_sized: bool = False
    """Whether every working caller passes something with a length."""
    is_reusable: bool = False
    """Whether a guard may loop over it. An annotation does not show that: Python checks none."""
    is_text: bool = False
    """Whether every working caller passes a string."""
    is_optional: bool = False
    is_float: bool = False
    is_flag: bool = False
    has_hashable_items: bool = False
    has_no_numbers: bool = False
    """Whether its items are declared to be something else."""
    is_required: bool = True
    is_passed_on: bool = False
    may_be_array: bool = False
    """Whether it looks like one number, in a body that would work on an array of them."""
    is_gathered: bool = False
    """Whether it is `*args` or `**kwargs`."""
    declared: frozenset[Kind] = frozenset()
    """What its annotation and its label allow, apart from None."""
    items: frozenset[Kind] = frozenset()
    uses: frozenset[Use] = frozenset()
    annotation: str = ""

    @property
    def is_array(self) -> bool:
        """Whether it is documented or treated as an array, perhaps among other things."""
        is_converted = Use.AS_ARRAY in self.uses and self.declared <= NUMBERS | {Kind.COLLECTION}
        return is_converted or not self.declared.isdisjoint(ARRAYS)

    @property
    def is_one_or_several(self) -> bool:
        """Whether it is a number or a collection of numbers, as `int | tuple[int, int]` is."""
        others = self.declared - {Kind.COLLECTION}
        are_numbers = all(kinds and kinds <= NUMBERS for kinds in (others, self.items))
        return Kind.COLLECTION in self.declared and are_numbers and not self.is_array

    @property
    def is_parsed(self) -> bool:
        """Whether the body converts it, or its items, and no declared type rules out text."""
        declared = self.items if self.kind is Kind.COLLECTION else self.declared
        return Use.CONVERTED in self.uses and not declared

    @property
    def may_be_path(self) -> bool:
        if Kind.PATH in self.declared or self.declared >= {Kind.STRING, Kind.BYTES}:
            return True
        looks_so = Use.AS_PATH in self.uses or bool(_PATH_NAME.search(self.name))
        return looks_so and self.declared <= {Kind.STRING} and Use.AS_TEXT not in self.uses


@dataclass(frozen=True)
class Facts:
    parameters: tuple[ValueFacts, ...]
    is_method: bool = False
    is_annotated: bool = False
    untyped: frozenset[str] = frozenset()
    """The parameters that a type checker takes for Any."""
    libraries: frozenset[str] | None = None
    """The packages that the module imports, where the module is known."""

    @property
    def has_numpy(self) -> bool:
        return self.libraries is None or not self.libraries.isdisjoint(_NEED_NUMPY)

    def imports_any(self, packages: Iterable[str]) -> bool:
        return self.libraries is not None and not self.libraries.isdisjoint(packages)

    @cached_property
    def names(self) -> list[str]:
        return [fact.name for fact in self.parameters]

    def __contains__(self, name: str) -> bool:
        return any(fact.name == name for fact in self.parameters)

    def __getitem__(self, name: str) -> ValueFacts:
        return next((fact for fact in self.parameters if fact.name == name), ValueFacts(name))


def gather_facts(
    signature: Signature,
    labels: Mapping[str, str],
    calls: Sequence[Mapping[str, object]],
    text: str = "",
) -> Facts:
    """Weigh the evidence. `calls` holds the arguments of the examples that succeed."""
    suggested = {use for use, words in _USE_OF_WORDS.items() if words.search(text)}
    parameters = [replace(own, uses=own.uses | suggested) for own in signature.parameters]
    return Facts(
        tuple(_facts_of(own, labels.get(own.name, ""), calls, signature) for own in parameters),
        is_method=signature.receiver is not None,
        is_annotated=any(own.annotation for own in parameters),
        untyped=frozenset(
            own.name for own in parameters if (own.annotation or "Any").endswith("Any")
        ),
    )


def _facts_of(
    parameter: Parameter, label: str, calls: Sequence[Mapping[str, object]], signature: Signature
) -> ValueFacts:
    annotation, uses, default = parameter.annotation or "", parameter.uses, parameter.default_value
    annotated = read_type(annotation)
    if parameter.passing in (Passing.VARIADIC, Passing.KEYWORDS):
        return ValueFacts(
            parameter.name,
            Kind.COLLECTION if parameter.passing is Passing.VARIADIC else Kind.MAPPING,
            is_sized=True,
            is_reusable=True,
            is_required=False,
            is_gathered=True,
            items=annotated.kinds,
        )
    passed = [call.get(parameter.name, UNKNOWN) for call in calls]
    seen = {_KIND_OF_CLASS.get(type(value), Kind.OBJECT) for value in [*passed, default]}
    whole = _weighed(annotated, read_type(label))
    declared = whole.kinds - {Kind.NONE} or frozenset(seen & {Kind.BYTES})
    kind = _family(declared, uses, seen)
    is_uniform = kind is not Kind.MIXED and Use.TESTED_FOR_TYPE not in uses
    is_used_as_text = Use.AS_TEXT in uses and Use.CONVERTED not in uses
    is_text = is_uniform and kind is Kind.STRING and (Kind.STRING in declared or is_used_as_text)
    is_lazy = not declared.isdisjoint({Kind.ITERABLE, Kind.ITERATOR})
    is_concrete = bool(annotated.kinds) and bool(declared) and declared <= _SIZED
    shown = frozenset[Use]() if kind is Kind.ARRAY or is_lazy else uses
    is_reusable = is_text or Use.ALWAYS_INDEXED in shown or (is_concrete and signature.is_coercing)
    # A body that only loops over a "list", or hands it on, works on a generator too.
    takes_iterators = Kind.COLLECTION in declared and bool(uses & {Use.ITERATED, Use.PASSED_ON})
    is_sized = is_reusable or Use.ALWAYS_MEASURED in shown or (is_concrete and not takes_iterators)
    return ValueFacts(
        parameter.name,
        kind,
        is_sized=is_uniform and is_sized,
        is_reusable=is_uniform and is_reusable,
        is_text=is_text,
        is_optional=default is None or Use.TESTED_FOR_NONE in uses or Kind.NONE in whole.kinds,
        is_float=kind is Kind.NUMBER and Kind.FLOAT in declared,
        is_flag=type(default) is bool or declared == {Kind.BOOL},
        has_hashable_items=is_text or (bool(whole.items) and whole.items <= NUMBERS | _IMMUTABLE),
        has_no_numbers=bool(whole.items) and whole.items.isdisjoint(NUMBERS),
        is_required=parameter.default is None,
        is_passed_on=Use.PASSED_ON in uses,
        may_be_array=_may_be_array(parameter, declared, has_examples=bool(calls)),
        declared=declared,
        items=whole.items or _items_seen(passed),
        uses=uses,
        annotation=annotation,
    )


def _weighed(annotated: DeclaredType, labelled: DeclaredType) -> DeclaredType:
    """Allow what either allows. A class that we do not know gives way to the other's known kinds."""
    vague = {Kind.OBJECT, Kind.NONE}
    if not annotated.kinds or (annotated.kinds <= vague and not labelled.kinds <= vague):
        kinds = labelled.kinds | (annotated.kinds - {Kind.OBJECT})
    else:
        # A loose "array" says nothing more of a parameter that is annotated as a collection.
        is_collection = not annotated.kinds.isdisjoint(ARRAYS | LOOPED)
        kinds = annotated.kinds | (labelled.kinds - {Kind.OBJECT, *[Kind.ARRAY] * is_collection})
    return DeclaredType(kinds, annotated.items or labelled.items)


def _items_seen(passed: Iterable[object]) -> frozenset[Kind]:
    items = (item for value in passed if isinstance(value, list | tuple | set) for item in value)
    return frozenset(_KIND_OF_CLASS.get(type(item), Kind.COLLECTION) for item in items)


def _may_be_array(parameter: Parameter, declared: frozenset[Kind], *, has_examples: bool) -> bool:
    uses = parameter.uses
    if not declared <= {Kind.FLOAT, Kind.NUMBER} or not uses.isdisjoint(NOT_BROADCAST):
        return False
    if Use.IN_UFUNC in uses:
        return True
    if parameter.annotation or parameter.default or Use.AMONG_ARRAYS not in uses:
        return False
    return Use.IN_ARITHMETIC in uses if declared else not has_examples


def _family(declared: frozenset[Kind], uses: frozenset[Use], values: set[Kind]) -> Kind:
    """Go by the declared kinds, then by those of the default and the examples, then by the body."""
    # Beside a type, listed values are special cases of it.
    named = {kind.family for kind in declared - {Kind.LITERAL} or declared}
    seen = {kind.family for kind in values - {Kind.BYTES}} - {Kind.OBJECT}
    used = next((kind for use, kind in _KIND_OF_USE.items() if use in uses), Kind.ANY)
    if named and not (named == {Kind.OBJECT} and used is not Kind.ANY):
        if Kind.ARRAY in named and named <= {Kind.ARRAY, Kind.COLLECTION}:
            return Kind.ARRAY
        is_array_too = named == {Kind.NUMBER} and used is Kind.ARRAY
        return Kind.MIXED if len(named) > 1 or is_array_too else named.pop()
    if Use.TESTED_FOR_TYPE in uses and used is not Kind.NUMBER and len(seen) != 1:
        return Kind.MIXED if used is not Kind.ANY else Kind.ANY
    if len(seen) > 1:
        return Kind.MIXED
    return seen.pop() if seen and used is not Kind.ARRAY else used
