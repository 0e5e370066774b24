"""The kinds of value that an annotation, or a label such as "list of int, optional", names."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from slice_engine.contract.kinds import ARRAYS, NUMBERS, Kind


class DeclaredType(NamedTuple):
    kinds: frozenset[Kind] = frozenset()
    items: frozenset[Kind] = frozenset()
    """The kinds of its items, or of a mapping's values."""


_WORDS = {
    Kind.INTEGER: "int integer integral uint supportsindex",
    Kind.FLOAT: "float double floating supportsfloat",
    Kind.NUMBER: "number real numeric num",
    Kind.SCALAR: "scalar",
    Kind.EXACT: "decimal fraction",
    Kind.BOOL: "bool boolean",
    Kind.STRING: "str string char character text unicode",
    Kind.BYTES: "bytes bytearray byteslike",
    Kind.PATH: "path purepath pathlike strpath filepath",
    Kind.DURATION: "timedelta",
    Kind.DATE: "date datetime time timestamp",
    Kind.COLLECTION: "list tuple set frozenset sequence collection deque container mutablesequence "
    "abstractset listlike pair",
    Kind.ITERABLE: "iterable",
    Kind.ITERATOR: "iterator generator stream asynciterable asynciterator asyncgenerator",
    Kind.MAPPING: "dict dictionary mapping mutablemapping defaultdict ordereddict counter dictlike",
    Kind.ARRAY: "array vector matrix",
    Kind.ARRAY_LIKE: "arraylike vectorlike matrixlike",
    Kind.NDARRAY: "ndarray",
    Kind.TENSOR: "tensor",
    Kind.SERIES: "series",
    Kind.FRAME: "dataframe",
    Kind.SPARSE: "sparse spmatrix sparray csr csc coo",
    Kind.CALLABLE: "callable function func",
    Kind.NONE: "none nonetype",
}
_KIND_OF_WORD = {word: kind for kind, words in _WORDS.items() for word in words.split()}
_CONTAINERS = [  # Of several in one label, as in "sparse matrix", the earliest here is meant.
    Kind.SPARSE, Kind.FRAME, Kind.SERIES, Kind.TENSOR, Kind.NDARRAY, Kind.ARRAY_LIKE, Kind.ARRAY,
    Kind.MAPPING, Kind.ITERATOR, Kind.ITERABLE, Kind.COLLECTION,
]  # fmt: skip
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
def read_type(text: str) -> DeclaredType:
    text = _MARKUP.sub("", text[:_LONGEST]).strip()
    is_forward_reference = _QUOTED.fullmatch(text) and len(text) > 2
    return _union(_DEFAULT.sub("", text[1:-1] if is_forward_reference else _QUOTED.sub("''", text)))


def _union(text: str) -> DeclaredType:
    kinds, items = set[Kind](), set[Kind]()
    for separator, part in _alternatives(text):
        found = _single(part)
        # After a comma, a label's unknown words are more often a remark than a type.
        if separator == "," and found.kinds == {Kind.OBJECT} and part.islower() and " " in part:
            continue
        kinds |= found.kinds
        items |= found.items
    return DeclaredType(frozenset(kinds), frozenset(items))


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


def _single(text: str) -> DeclaredType:
    if text.startswith("{") and "}" in text:
        return _union(text[1 : text.rindex("}")])
    if text.startswith("''"):
        return DeclaredType(frozenset({Kind.LITERAL}))
    if generic := _GENERIC.fullmatch(text):
        return _generic(generic[1] or generic[3], generic[2] or generic[4] or "")
    head = re.sub(r"^\([^()]*\)\s*(?=\w)", "", text)
    detail = _DETAIL.search(head)
    words = _WORD.findall(
        re.sub(r"[- _]like\b", "like", head[: detail.start() if detail else None])
    )
    kinds = [kind for word in words if (kind := _kind_of(word))]
    if container := next((kind for kind in _CONTAINERS if kind in kinds), None):
        inner = _single(head[detail.end() :].strip()).kinds if detail and detail[0] == "of" else ()
        # "List of Node" names a class, but the items of a "list of weights" may be numbers.
        is_class = bool(re.search(r"\bof [\w.]*[A-Z][a-z]", head))
        items = {*inner, *(kind for kind in kinds if kind not in _CONTAINERS)}
        is_numpy = container is Kind.ARRAY and re.search(r"numpy|\bnp\.|\d-?d\b", head, re.I)
        return DeclaredType(
            frozenset({Kind.ARRAY_LIKE if is_numpy else container}),
            frozenset(items if is_class else items - {Kind.OBJECT}),
        )
    known = [kind for kind in kinds if kind is not Kind.OBJECT] or kinds
    return DeclaredType(frozenset(known[-1:]) | ({Kind.SCALAR} if "[scalar]" in text else set()))


def _generic(head: str, arguments: str) -> DeclaredType:
    name = head.rpartition(".")[2]
    parts = [part for _, part in _alternatives(arguments)]
    if name == "Literal":
        return DeclaredType(frozenset({Kind.LITERAL, *[Kind.NONE] * ("None" in parts)}))
    if name in ("Optional", "Union", "Final", "Annotated", "InitVar"):
        inner = _union(parts[0] if name == "Annotated" else arguments)
        if name == "Optional":
            return inner._replace(kinds=inner.kinds | {Kind.NONE})
        return inner
    kind = _kind_of(head) or Kind.OBJECT
    if kind is Kind.MAPPING:
        arguments = arguments.partition(",")[2]
    if kind in NUMBERS and arguments == "scalar":
        return DeclaredType(frozenset({kind, Kind.SCALAR}))
    items = _union(arguments).kinds if kind in _CONTAINERS else frozenset()
    return DeclaredType(frozenset({kind}), items - {Kind.OBJECT} if kind in ARRAYS else items)


def _kind_of(word: str) -> Kind | None:
    last = word.rstrip(".").rpartition(".")[2].strip("_").removesuffix("_co")
    name = last.lower().rstrip("0123456789")
    if not name or name in _FILLER:
        return None
    for spelling in (name, name.removesuffix("s"), name.removesuffix("like")):
        if spelling in _KIND_OF_WORD:
            return _KIND_OF_WORD[spelling]
    alias = _ALIAS.search(re.sub(r"(?<=[a-z])Int$", "_int", last).lower())
    return _KIND_OF_WORD[alias[1]] if alias else Kind.OBJECT
