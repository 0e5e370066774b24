"""The sorts of value that an annotation, or a label such as "list of int, optional", names."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple


class Sort(Enum):
    INTEGER = auto()
    FLOAT = auto()
    NUMBER = auto()
    SCALAR = auto()
    """A number that is said to be no array."""
    EXACT = auto()
    """A `Decimal` or a `Fraction`."""
    BOOL = auto()
    TEXT = auto()
    BYTES = auto()
    PATH = auto()
    DURATION = auto()
    DATE = auto()
    ITEMS = auto()
    ITERABLE = auto()
    ITERATOR = auto()
    MAPPING = auto()
    VECTOR = auto()
    """An "array", "vector" or "matrix", which is a list unless the module uses NumPy."""
    ARRAY_LIKE = auto()
    NDARRAY = auto()
    TENSOR = auto()
    SERIES = auto()
    FRAME = auto()
    SPARSE = auto()
    CALLABLE = auto()
    LITERAL = auto()
    NONE = auto()
    OBJECT = auto()


NUMBERS = frozenset({Sort.INTEGER, Sort.FLOAT, Sort.NUMBER, Sort.SCALAR, Sort.EXACT})
PANDAS = frozenset({Sort.SERIES, Sort.FRAME})
SHAPED = PANDAS | {Sort.NDARRAY, Sort.TENSOR, Sort.SPARSE}
"""The arrays that have `shape` and `ndim` of their own."""
ARRAYS = SHAPED | {Sort.VECTOR, Sort.ARRAY_LIKE}
LOOPED = frozenset({Sort.ITEMS, Sort.ITERABLE, Sort.ITERATOR})


class Declared(NamedTuple):
    sorts: frozenset[Sort] = frozenset()
    items: frozenset[Sort] = frozenset()
    """The sorts of its items, or of a mapping's values."""


_WORDS = {
    Sort.INTEGER: "int integer integral uint supportsindex",
    Sort.FLOAT: "float double floating supportsfloat",
    Sort.NUMBER: "number real numeric num",
    Sort.SCALAR: "scalar",
    Sort.EXACT: "decimal fraction",
    Sort.BOOL: "bool boolean",
    Sort.TEXT: "str string char character text unicode",
    Sort.BYTES: "bytes bytearray byteslike",
    Sort.PATH: "path purepath pathlike strpath filepath",
    Sort.DURATION: "timedelta",
    Sort.DATE: "date datetime time timestamp",
    Sort.ITEMS: "list tuple set frozenset sequence collection deque container mutablesequence "
    "abstractset listlike pair",
    Sort.ITERABLE: "iterable",
    Sort.ITERATOR: "iterator generator stream asynciterable asynciterator asyncgenerator",
    Sort.MAPPING: "dict dictionary mapping mutablemapping defaultdict ordereddict counter dictlike",
    Sort.VECTOR: "array vector matrix",
    Sort.ARRAY_LIKE: "arraylike vectorlike matrixlike",
    Sort.NDARRAY: "ndarray",
    Sort.TENSOR: "tensor",
    Sort.SERIES: "series",
    Sort.FRAME: "dataframe",
    Sort.SPARSE: "sparse spmatrix sparray csr csc coo",
    Sort.CALLABLE: "callable function func",
    Sort.NONE: "none nonetype",
}
_SORT_OF_WORD = {word: sort for sort, words in _WORDS.items() for word in words.split()}
_CONTAINERS = [Sort.SPARSE, *sorted(ARRAYS | LOOPED | {Sort.MAPPING}, key=lambda sort: -sort.value)]
_FILLER = frozenset(
    "optional a an the any object positive negative non nonnegative empty nonempty python "
    "required keyword only d true false inf".split()
)
# The project's own aliases, such as `FloatLike`, `PositiveInt` and `NumpyArray`.
_ALIAS = re.compile(r"(arraylike|array|tensor|pathlike|float|(?<![a-z])int|scalar)(?:like|type)?$")
_MARKUP = re.compile(r":[\w:]+:(?=`)|[`~]|\*\*")
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]*"|'[^']*')""")
_GENERIC = re.compile(r"([\w.]+) ?\[(.*)\]|(list|tuple|iterable|sequence|set) ?\((.*)\)", re.I)
_DETAIL = re.compile(r"\b(?:of|in|with|shape|between|from|to|length|size)\b|[<>=≤≥\[(]")
_DEFAULT = re.compile(r"[,(]?\s*\b(?:by default|defaults?)\b.*", re.IGNORECASE)
_SEPARATOR = re.compile(r"[\[({]|[\])}]|[,|/]|\bor\b")
_WORD = re.compile(r"[A-Za-z_][\w.]*")
_LONGEST = 300


@lru_cache(maxsize=2048)
def declared(text: str) -> Declared:
    text = _MARKUP.sub("", text[:_LONGEST]).strip()
    is_forward_reference = _QUOTED.fullmatch(text) and len(text) > 2
    return _union(_DEFAULT.sub("", text[1:-1] if is_forward_reference else _QUOTED.sub("''", text)))


def _union(text: str) -> Declared:
    sorts, items = set[Sort](), set[Sort]()
    for separator, part in _alternatives(text):
        found = _single(part)
        # After a comma, a label's unknown words are more often a remark than a type.
        if separator == "," and found.sorts == {Sort.OBJECT} and part.islower() and " " in part:
            continue
        sorts |= found.sorts
        items |= found.items
    return Declared(frozenset(sorts), frozenset(items))


def _alternatives(text: str) -> Iterator[tuple[str, str]]:
    """Yield each part outside all brackets, with the separator before it."""
    depth, start, before = 0, 0, ""
    for mark in _SEPARATOR.finditer(text):
        if mark[0] in "[({":
            depth += 1
        elif mark[0] in "])}":
            depth = max(depth - 1, 0)
        elif not depth:
            yield before, text[start : mark.start()].strip()
            start, before = mark.end(), mark[0]
    yield before, text[start:].strip()


def _single(text: str) -> Declared:
    if text.startswith("{") and "}" in text:
        return _union(text[1 : text.rindex("}")])
    if text.startswith("''"):
        return Declared(frozenset({Sort.LITERAL}))
    if generic := _GENERIC.fullmatch(text):
        return _generic(generic[1] or generic[3], generic[2] or generic[4] or "")
    head = re.sub(r"^\([^()]*\)\s*(?=\w)", "", text)
    detail = _DETAIL.search(head)
    words = _WORD.findall(
        re.sub(r"[- _]like\b", "like", head[: detail.start() if detail else None])
    )
    sorts = [sort for word in words if (sort := _sort_of(word))]
    if container := next((sort for sort in _CONTAINERS if sort in sorts), None):
        inner = _single(head[detail.end() :].strip()).sorts if detail and detail[0] == "of" else ()
        # In "list of weights", an unknown word may well name numbers.
        is_class = bool(re.search(r"\bof [\w.]*[A-Z][a-z]", head))
        items = {*inner, *(sort for sort in sorts if sort not in _CONTAINERS)}
        is_numpy = container is Sort.VECTOR and re.search(r"numpy|\bnp\.|\d-?d\b", head, re.I)
        return Declared(
            frozenset({Sort.ARRAY_LIKE if is_numpy else container}),
            frozenset(items if is_class else items - {Sort.OBJECT}),
        )
    known = [sort for sort in sorts if sort is not Sort.OBJECT] or sorts
    return Declared(frozenset(known[-1:]) | ({Sort.SCALAR} if "[scalar]" in text else set()))


def _generic(head: str, arguments: str) -> Declared:
    name = head.rpartition(".")[2]
    parts = [part for _, part in _alternatives(arguments)]
    if name == "Literal":
        return Declared(frozenset({Sort.LITERAL, *[Sort.NONE] * ("None" in parts)}))
    if name in ("Optional", "Union", "Final", "Annotated", "InitVar"):
        inner = _union(parts[0] if name == "Annotated" else arguments)
        if name == "Optional":
            return inner._replace(sorts=inner.sorts | {Sort.NONE})
        return inner
    sort = _sort_of(head) or Sort.OBJECT
    if sort is Sort.MAPPING:
        arguments = arguments.partition(",")[2]
    if sort in NUMBERS and arguments == "scalar":
        return Declared(frozenset({sort, Sort.SCALAR}))
    items = _union(arguments).sorts if sort in _CONTAINERS else frozenset()
    return Declared(frozenset({sort}), items - {Sort.OBJECT} if sort in ARRAYS else items)


def _sort_of(word: str) -> Sort | None:
    last = word.rstrip(".").rpartition(".")[2].strip("_").removesuffix("_co")
    name = last.lower().rstrip("0123456789")
    if not name or name in _FILLER:
        return None
    for spelling in (name, name.removesuffix("s"), name.removesuffix("like")):
        if spelling in _SORT_OF_WORD:
            return _SORT_OF_WORD[spelling]
    alias = _ALIAS.search(re.sub(r"(?<=[a-z])Int$", "_int", last).lower())
    return _SORT_OF_WORD[alias[1]] if alias else Sort.OBJECT
