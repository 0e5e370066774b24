"""Read a type, in an annotation or in prose, as its values."""

import ast
import re

from slice_engine.syntax.nodes import UNKNOWN, last_name, literal_value, parse_expression
from slice_engine.syntax.type_hints import alternatives, items_of
from slice_engine.witnesses import values as v
from slice_engine.witnesses.calls import Made
from slice_engine.witnesses.libraries import made, made_from
from slice_engine.witnesses.values import Values

_COLLECTIONS: dict[str, type] = {
    **dict.fromkeys(["list", "sequence", "mutablesequence", "iterable", "collection"], list),
    **dict.fromkeys(["set", "abstractset", "mutableset"], set),
    "tuple": tuple,
}
_MAPPINGS = ("dict", "mapping", "mutablemapping")
_FROM_LISTS = {"iterator": "iter", "frozenset": "frozenset", "deque": "collections.deque"}
_CALLABLES = (Made("lambda value: value"), Made("lambda *args, **kwargs: None"), str)
_BARE = {
    **v.SCALARS,
    **{name: v.collection(kind, v.ANYTHING) for name, kind in _COLLECTIONS.items()},
    **dict.fromkeys(_MAPPINGS, v.mapping(v.ANYTHING, v.ANYTHING)),
    **dict.fromkeys(["any", "object", "hashable"], v.ANYTHING),
    "anystr": v.STRINGS,
    "range": made_from(v.INTEGERS, "range"),
    "slice": v.converted(v.INTEGERS, lambda length: made("slice", 0, length)),
    "bytearray": made_from(v.SCALARS["bytes"], "bytearray"),
    "callable": Values(str, guesses=_CALLABLES),
    "type": Values(guesses=(str, dict)),
    **dict.fromkeys(["exception", "baseexception"], Values(guesses=(made("ValueError", "abc"),))),
}
_CONSTRAINTS = frozenset("Gt Ge Lt Le Interval MinLen MaxLen Len MultipleOf Field".split())
_CONSTRAINT_KEYWORDS = frozenset(
    "gt ge lt le min_length max_length multiple_of description title".split()
)
_LABEL_WORDS = {
    "integer": "int", "number": "float", "real": "float", "string": "str", "boolean": "bool",
    "dictionary": "dict",
}  # fmt: skip
_LABEL_REMARK = re.compile(r"[,;]? *\(?\b(?:optional|default|required|keyword.only)\b.*", re.I)
_LABEL_LIMIT = re.compile(
    r"\b(?:positive|non-?negative|non-?empty) | (?:[<>]=? ?[\d.]+|in [\[(].*)$"
)


class Types:
    """Knows the builtins and `typing`. A subclass adds what a module's own names mean."""

    def of_code(self, annotation: str) -> Values:
        node = parse_expression(annotation)
        return self.of(node) if node else v.NOTHING

    def of_label(self, label: str) -> Values:
        """Read a type in prose, such as "list of int, optional". Its limits are conditions."""
        code = re.sub(r":\w+:|[`~]", "", _LABEL_REMARK.sub("", label)).rstrip(" .")
        code = _LABEL_LIMIT.sub("", code)
        code = re.sub(r"\b(int|integer|float|number|str|string|list)s\b", r"\1", code)
        code = re.sub(r"\w+", lambda word: _LABEL_WORDS.get(word[0].lower(), word[0]), code)
        if re.search(r" of .* or ", code):
            return v.NOTHING  # The alternative may belong to the items or to the whole.
        code = re.sub(r"\btuple of (\w+)$", r"tuple[\1, ...]", code)
        for _ in range(code.count(" of ")):
            code = re.sub(r"(\w+) of ([\w\[\]]+)$", r"\1[\2]", code)
        return self.of_code(code.replace(" or ", " | "))

    def of(self, node: ast.expr) -> Values:
        if (options := alternatives(node)) != [node]:
            return v.union(map(self.of, options))
        match node:
            case ast.Constant(None):
                return v.NONE
            case ast.Constant(str(quoted)):
                return self.of_code(quoted)
            case ast.Call(args=[_, base]) if last_name(node) == "NewType":
                return v.doubtful(self.of(base))
            case ast.Call(args=[_], keywords=[]) if last_name(node) == "TypeVar":
                return v.INTEGERS
            case ast.Call() if last_name(node) == "TypeVar":
                return v.ANYTHING
            case ast.Name() | ast.Attribute() | ast.Subscript():
                return self.named(node)
        return v.NOTHING

    def named(self, node: ast.expr) -> Values:
        name = last_name(node).lower()
        if not isinstance(node, ast.Subscript) or name == "callable":
            return _BARE.get(name, v.NOTHING)
        match name, items_of(node):
            case "literal", choices:
                return v.one_of(map(literal_value, choices))
            case "annotated" | "final" | "initvar" | "required" | "notrequired", [inner, *extras]:
                is_understood = all(map(_is_read_as_a_condition, extras))
                return self.of(inner) if is_understood else v.doubtful(self.of(inner))
            case "tuple", [item, ast.Constant(value)] if value is ...:
                return v.collection(tuple, self.of(item))
            case "tuple", parts:
                return v.record(list(map(self.of, parts)))
            case _, [key, item] if name in _MAPPINGS:
                return v.mapping(self.of(key), self.of(item))
            case _, [item] if name in _COLLECTIONS:
                return v.collection(_COLLECTIONS[name], self.of(item))
            case _, [item] if name in _FROM_LISTS:
                return made_from(v.collection(list, self.of(item)), _FROM_LISTS[name])
        return _BARE.get(name, v.NOTHING)


def _is_read_as_a_condition(extra: ast.expr) -> bool:
    """A remark counts too. Anything else, such as a validator, may forbid any value."""
    if not (isinstance(extra, ast.Call) and last_name(extra) in _CONSTRAINTS):
        return isinstance(extra, ast.Constant)
    limits = map(literal_value, [*extra.args, *(keyword.value for keyword in extra.keywords)])
    return {word.arg for word in extra.keywords} <= _CONSTRAINT_KEYWORDS and UNKNOWN not in limits
