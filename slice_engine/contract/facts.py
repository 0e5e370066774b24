"""What is known about each parameter's values, before any sentence is read.

Annotations, type labels, defaults, examples and the body all give evidence. It decides what a
wording means ("weights must be positive" is about items, "retries must be positive" is not)
and which guards are safe to evaluate.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property, lru_cache

from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.syntax.signature import Parameter, Passing, Signature, Use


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


_SHAPE_WORDS = {
    Shape.NUMBER: "int ints integer float number real numeric scalar double decimal fraction "
    "supportsindex supportsfloat",
    Shape.TEXT: "str string char character text unicode",
    Shape.ITEMS: "list tuple set frozenset sequence collection deque iterable iterator generator "
    "container mutablesequence abstractset bytes bytearray",
    Shape.MAPPING: "dict dictionary mapping mutablemapping defaultdict ordereddict counter",
    Shape.ARRAY: "array ndarray array_like arraylike tensor matrix dataframe series vector",
    Shape.CALLABLE: "callable function func",
}
_SHAPE_OF_WORD = {word: shape for shape, words in _SHAPE_WORDS.items() for word in words.split()}
_FILLER = frozenset(
    "optional none nonetype union annotated final typing t np numpy npt abc collections torch a an "
    "positive negative non nonnegative empty nonempty like python or required keyword only any "
    "object d the".split()
)
_ARRAY_WORDS = re.compile(r"\b(?:ndarray|tensor|numpy|array[-_]like)", re.IGNORECASE)
_LAZY = re.compile(r"iter|generator|stream", re.IGNORECASE)
_TYPE_ARGUMENTS = re.compile(r"\b(?!Optional|Union|Annotated|Final)(\w+)\[[^][]*\]")
_DEEPEST_TYPE = 10
_DETAIL = re.compile(r"\b(?:of|in|with|shape|default|defaults|between)\b.*?(?=\bor\b|\||$)|\(.*?\)")
_HASHABLE_ITEMS = re.compile(r"(?:\[|\bof )\s*(?:int|str|float|number)", re.IGNORECASE)
_ITEM_TYPE = re.compile(
    r"\b(?!Optional|Union|Annotated|Final)\w+\[(?P<typed>.*)\]|\bof (?P<named>.+)"
)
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
    """Whether every working caller passes something with a length, and so no iterator."""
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
    is_gathered: bool = False
    """Whether it is `*args` or `**kwargs`."""


@dataclass(frozen=True)
class Facts:
    parameters: tuple[Fact, ...]
    attributes: frozenset[str] = frozenset()
    is_method: bool = False
    is_annotated: bool = False
    untyped: frozenset[str] = frozenset()
    """The parameters that a type checker takes for Any."""

    @cached_property
    def names(self) -> list[str]:
        return [fact.name for fact in self.parameters]

    def __contains__(self, name: str) -> bool:
        return any(fact.name == name for fact in self.parameters)

    def __getitem__(self, name: str) -> Fact:
        return next((fact for fact in self.parameters if fact.name == name), Fact(name))

    def with_shape(self, name: str, shape: Shape) -> "Facts":
        changed = (replace(f, shape=shape) if f.name == name else f for f in self.parameters)
        return replace(self, parameters=tuple(changed))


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
    return Facts(
        tuple(
            _fact(p, labels.get(p.name, ""), [call.get(p.name, UNKNOWN) for call in calls])
            for p in parameters
        ),
        signature.attributes,
        is_method=signature.receiver is not None,
        is_annotated=any(parameter.annotation for parameter in parameters),
        untyped=frozenset(p.name for p in parameters if (p.annotation or "Any").endswith("Any")),
    )


def _fact(parameter: Parameter, label: str, passed: list[object]) -> Fact:
    annotation, uses, default = parameter.annotation or "", parameter.uses, parameter.default_value
    if parameter.passing in (Passing.VARIADIC, Passing.KEYWORDS):
        shape = Shape.ITEMS if parameter.passing is Passing.VARIADIC else Shape.MAPPING
        return Fact(parameter.name, shape, is_sized=True, is_required=False, is_gathered=True)
    annotated, labelled = _shapes_named(annotation), _shapes_named(label)
    shape = _shape(annotated or labelled, uses, [*passed, default])
    is_uniform = shape is not Shape.MIXED and Use.TESTED_FOR_TYPE not in uses
    is_text = is_uniform and shape is Shape.TEXT
    is_concrete = annotated <= {Shape.ITEMS, Shape.MAPPING} and not _LAZY.search(annotation)
    is_measured = bool(uses & {Use.MEASURED, Use.INDEXED, Use.AS_MAPPING}) and not (
        shape is Shape.ARRAY or _LAZY.search(annotation + label)
    )
    declared = f"{annotation} {label}"
    return Fact(
        parameter.name,
        shape,
        is_sized=is_text or (is_uniform and ((bool(annotated) and is_concrete) or is_measured)),
        is_text=is_text and bool(annotated or Use.AS_TEXT in uses or labelled),
        is_optional=default is None
        or Use.TESTED_FOR_NONE in uses
        or bool(re.search(r"\bNone\b|\bOptional\[", _without_arguments(declared))),
        is_float=shape is Shape.NUMBER and "float" in declared,
        is_flag=type(default) is bool or declared.strip().startswith("bool"),
        has_hashable_items=is_text or bool(_HASHABLE_ITEMS.search(declared)),
        has_no_numbers=_declares_other_items(annotation) or _declares_other_items(label),
        is_required=parameter.default is None,
        is_passed_on=Use.PASSED_ON in uses,
        may_be_array=Use.AMONG_ARRAYS in uses
        and not (annotated or labelled or passed or parameter.default),
    )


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


def _declares_other_items(declared: str) -> bool:
    found = _ITEM_TYPE.search(declared[:300])
    shapes = _shapes_named(found["typed"] or found["named"]) if found else set()
    # In "list of weights", an unknown word may well name numbers.
    shapes = shapes - {Shape.OBJECT} if found and found["named"] else shapes
    return bool(shapes) and Shape.NUMBER not in shapes


def _without_arguments(declared: str) -> str:
    for _ in range(min(declared.count("["), _DEEPEST_TYPE)):
        declared = _TYPE_ARGUMENTS.sub(r"\1", declared)
    return declared


@lru_cache(maxsize=1024)
def _shapes_named(declared: str) -> set[Shape]:
    """Return the shapes that an annotation or a label such as "list of int, optional" names."""
    outline = re.sub(r"\{.*?\}|Literal\[.*?\]", " object ", declared[:300])
    words = re.findall(r"\b[a-z]\w*", _DETAIL.sub(" ", _without_arguments(outline)).lower())
    return {_SHAPE_OF_WORD.get(word, Shape.OBJECT) for word in words if word not in _FILLER}
