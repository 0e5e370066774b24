"""What is known about each parameter's values, before any sentence is read.

Annotations, type labels, defaults, examples and the body all give evidence. It decides what a
wording means ("weights must be positive" is about items, "retries must be positive" is not)
and which guards are safe to evaluate.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from slice_engine.contract.sorts import ARRAYS, LOOPED, NUMBERS, SHAPED, Declared, Sort, declared
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.syntax.signature import Parameter, Passing, Signature
from slice_engine.syntax.uses import Use


class Shape(Enum):
    NUMBER = auto()
    TEXT = auto()
    ITEMS = auto()
    MAPPING = auto()
    ARRAY = auto()
    OBJECT = auto()
    CALLABLE = auto()
    MIXED = auto()
    """It is documented or treated as taking several sorts of value."""
    UNKNOWN = auto()


_SHAPE_OF_SORT = {
    **dict.fromkeys(NUMBERS, Shape.NUMBER),
    **dict.fromkeys([*LOOPED, Sort.BYTES], Shape.ITEMS),
    **dict.fromkeys(ARRAYS, Shape.ARRAY),
    Sort.TEXT: Shape.TEXT,
    Sort.MAPPING: Shape.MAPPING,
    Sort.CALLABLE: Shape.CALLABLE,
}
_SORT_OF_TYPE: dict[type, Sort] = {
    int: Sort.INTEGER, float: Sort.FLOAT, bool: Sort.BOOL, str: Sort.TEXT, bytes: Sort.BYTES,
    list: Sort.ITEMS, dict: Sort.MAPPING, type(None): Sort.NONE,
}  # fmt: skip
_HASHABLE = NUMBERS | {
    Sort.TEXT,
    Sort.BOOL,
    Sort.DATE,
    Sort.DURATION,
    Sort.PATH,
    Sort.LITERAL,
    Sort.NONE,
}
_SIZED = SHAPED | {Sort.ITEMS, Sort.MAPPING, Sort.BYTES}
NOT_BROADCAST = frozenset({Use.AS_SCALAR, Use.AS_TEXT, Use.AS_MAPPING, Use.CALLED})
_NEED_NUMPY = frozenset("numpy pandas scipy sklearn skimage matplotlib".split())
_ARRAY_WORDS = re.compile(r"\b(?:ndarray|tensor|numpy|array[-_]like)", re.IGNORECASE)
_SEARCH_WORDS = re.compile(r"\bbinary[- ]search|\bbisection\b", re.IGNORECASE)
_PATH_NAME = re.compile(r"(?:path|file|file_?name|fname|dir|directory|folder)$", re.IGNORECASE)
_SHAPE_BY_USE = {
    Use.CALLED: Shape.CALLABLE,
    Use.AS_ARRAY: Shape.ARRAY,
    Use.AS_TEXT: Shape.TEXT,
    Use.AS_MAPPING: Shape.MAPPING,
    Use.ITERATED: Shape.ITEMS,
    Use.INDEXED: Shape.ITEMS,
    Use.MEASURED: Shape.ITEMS,
    Use.COUNTED: Shape.NUMBER,
    Use.AS_OBJECT: Shape.OBJECT,
}
_SHAPE_BY_TYPE: dict[type, Shape] = {
    int: Shape.NUMBER,
    float: Shape.NUMBER,
    str: Shape.TEXT,
    dict: Shape.MAPPING,
    **dict.fromkeys([list, tuple, set], Shape.ITEMS),
}


@dataclass(frozen=True)
class Fact:
    name: str
    shape: Shape = Shape.UNKNOWN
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
    sorts: frozenset[Sort] = frozenset()
    """What its annotation and its label allow, apart from None."""
    items: frozenset[Sort] = frozenset()
    uses: frozenset[Use] = frozenset()
    annotation: str = ""

    @property
    def is_array(self) -> bool:
        """Whether it is documented or treated as an array, perhaps among other things."""
        is_converted = Use.AS_ARRAY in self.uses and self.sorts <= NUMBERS | {Sort.ITEMS}
        return is_converted or not self.sorts.isdisjoint(ARRAYS)

    @property
    def is_one_or_several(self) -> bool:
        """Whether it is a number or a run of numbers, as `int | tuple[int, int]` is."""
        runs_hold_numbers = Sort.ITEMS in self.sorts and bool(self.items) and self.items <= NUMBERS
        others = self.sorts - {Sort.ITEMS}
        return runs_hold_numbers and bool(others) and others <= NUMBERS and not self.is_array

    @property
    def is_parsed(self) -> bool:
        """Whether the body converts it, or its items, and no declared type rules out text."""
        declared = self.items if self.shape is Shape.ITEMS else self.sorts
        return Use.CONVERTED in self.uses and not declared

    @property
    def may_be_path(self) -> bool:
        looks_so = Use.AS_PATH in self.uses or _PATH_NAME.search(self.name)
        is_encoded = self.sorts >= {Sort.TEXT, Sort.BYTES}
        return (
            Sort.PATH in self.sorts
            or is_encoded
            or bool(looks_so and self.sorts <= {Sort.TEXT} and Use.AS_TEXT not in self.uses)
        )


@dataclass(frozen=True)
class Facts:
    parameters: tuple[Fact, ...]
    attributes: frozenset[str] = frozenset()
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

    def __getitem__(self, name: str) -> Fact:
        return next((fact for fact in self.parameters if fact.name == name), Fact(name))


def gather_facts(
    signature: Signature,
    labels: Mapping[str, str],
    calls: Sequence[Mapping[str, object]],
    text: str = "",
) -> Facts:
    """Weigh the evidence. `calls` holds the arguments of the examples that succeed."""
    parameters = signature.parameters
    if _ARRAY_WORDS.search(text):
        parameters = tuple(replace(p, uses=p.uses | {Use.AMONG_ARRAYS}) for p in parameters)
    if _SEARCH_WORDS.search(text):
        parameters = tuple(replace(p, uses=p.uses | {Use.SEARCHED}) for p in parameters)
    return Facts(
        tuple(
            _fact(
                p, labels.get(p.name, ""), [call.get(p.name, UNKNOWN) for call in calls], signature
            )
            for p in parameters
        ),
        signature.attributes,
        is_method=signature.receiver is not None,
        is_annotated=any(parameter.annotation for parameter in parameters),
        untyped=frozenset(p.name for p in parameters if (p.annotation or "Any").endswith("Any")),
    )


def _fact(parameter: Parameter, label: str, passed: list[object], signature: Signature) -> Fact:
    annotation, uses, default = parameter.annotation or "", parameter.uses, parameter.default_value
    annotated, labelled = declared(annotation), declared(label)
    whole = _weighed(annotated, labelled)
    if parameter.passing in (Passing.VARIADIC, Passing.KEYWORDS):
        return Fact(
            parameter.name,
            Shape.ITEMS if parameter.passing is Passing.VARIADIC else Shape.MAPPING,
            is_sized=True,
            is_reusable=True,
            is_required=False,
            is_gathered=True,
            items=annotated.sorts,
        )
    sorts = whole.sorts - {Sort.NONE}
    if not sorts and any(isinstance(value, bytes) for value in [*passed, default]):
        sorts = frozenset({Sort.BYTES})
    items = whole.items or _items_seen(passed)
    # Beside a type, listed values are special cases of it, and no shape of their own.
    named = {_SHAPE_OF_SORT.get(sort, Shape.OBJECT) for sort in sorts - {Sort.LITERAL} or sorts}
    shape = _shape(named, uses, [*passed, default])
    is_uniform = shape is not Shape.MIXED and Use.TESTED_FOR_TYPE not in uses
    is_used_as_text = Use.AS_TEXT in uses and Use.CONVERTED not in uses
    is_text = is_uniform and shape is Shape.TEXT and (Sort.TEXT in sorts or is_used_as_text)
    is_lazy = not sorts.isdisjoint({Sort.ITERABLE, Sort.ITERATOR})
    is_concrete = bool(annotated.sorts) and bool(sorts) and sorts <= _SIZED
    shown = frozenset[Use]() if shape is Shape.ARRAY or is_lazy else uses
    is_reusable = is_text or Use.ALWAYS_INDEXED in shown or (is_concrete and signature.is_coercing)
    # A body that only loops over a "list", or hands it on, works on a generator too.
    takes_iterators = Sort.ITEMS in sorts and not uses.isdisjoint({Use.ITERATED, Use.PASSED_ON})
    is_sized = is_reusable or Use.ALWAYS_MEASURED in shown or (is_concrete and not takes_iterators)
    return Fact(
        parameter.name,
        shape,
        is_sized=is_uniform and is_sized,
        is_reusable=is_uniform and is_reusable,
        is_text=is_text,
        is_optional=default is None or Use.TESTED_FOR_NONE in uses or Sort.NONE in whole.sorts,
        is_float=shape is Shape.NUMBER and Sort.FLOAT in sorts,
        is_flag=type(default) is bool or sorts == {Sort.BOOL},
        has_hashable_items=is_text or (bool(whole.items) and items <= _HASHABLE),
        has_no_numbers=bool(whole.items) and whole.items.isdisjoint(NUMBERS),
        is_required=parameter.default is None,
        is_passed_on=Use.PASSED_ON in uses,
        may_be_array=_may_be_array(parameter, sorts, is_shown=bool(passed)),
        sorts=sorts,
        items=items,
        uses=uses,
        annotation=annotation,
    )


def _weighed(annotated: Declared, labelled: Declared) -> Declared:
    """Allow what either allows. A name that we do not know yields to the other's known ones."""
    vague = {Sort.OBJECT, Sort.NONE}
    if annotated.sorts <= vague and not labelled.sorts <= vague:
        sorts = labelled.sorts | (annotated.sorts - {Sort.OBJECT})
    elif annotated.sorts:
        # A loose "array" says nothing more of a parameter that is annotated as a collection.
        is_collection = not annotated.sorts.isdisjoint(ARRAYS | LOOPED)
        sorts = annotated.sorts | (labelled.sorts - {Sort.OBJECT, *[Sort.VECTOR] * is_collection})
    else:
        sorts = labelled.sorts
    return Declared(sorts, annotated.items or labelled.items)


def _items_seen(passed: Iterable[object]) -> frozenset[Sort]:
    runs = (value for value in passed if isinstance(value, list | tuple | set))
    return frozenset(_SORT_OF_TYPE.get(type(item), Sort.ITEMS) for run in runs for item in run)


def _may_be_array(parameter: Parameter, sorts: frozenset[Sort], *, is_shown: bool) -> bool:
    uses = parameter.uses
    if not sorts <= {Sort.FLOAT, Sort.NUMBER} or not uses.isdisjoint(NOT_BROADCAST):
        return False
    if Use.IN_UFUNC in uses:
        return True
    if parameter.annotation or parameter.default or Use.AMONG_ARRAYS not in uses:
        return False
    return Use.IN_ARITHMETIC in uses if sorts else not is_shown


def _shape(named: set[Shape], uses: frozenset[Use], values: Iterable[object]) -> Shape:
    used = next((shape for use, shape in _SHAPE_BY_USE.items() if use in uses), Shape.UNKNOWN)
    seen = {_SHAPE_BY_TYPE[type(value)] for value in values if type(value) in _SHAPE_BY_TYPE}
    if named and not (named == {Shape.OBJECT} and used is not Shape.UNKNOWN):
        if Shape.ARRAY in named and named <= {Shape.ARRAY, Shape.ITEMS}:
            return Shape.ARRAY
        is_array_too = named == {Shape.NUMBER} and used is Shape.ARRAY
        return Shape.MIXED if len(named) > 1 or is_array_too else next(iter(named))
    if Use.TESTED_FOR_TYPE in uses and used is not Shape.NUMBER and len(seen) != 1:
        return Shape.MIXED if used is not Shape.UNKNOWN else Shape.UNKNOWN
    if len(seen) > 1:
        return Shape.MIXED
    return next(iter(seen)) if seen and used is not Shape.ARRAY else used
