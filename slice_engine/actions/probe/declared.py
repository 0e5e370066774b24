"""Find the type that a parameter is documented to have, wherever that is said."""

import re
from collections.abc import Iterator, Sequence

from slice_engine.actions.probe import values as v
from slice_engine.actions.probe.values import Values
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Kind, Predicate, Step
from slice_engine.contract.evaluate import Arguments
from slice_engine.readers.docstring.layout import Form
from slice_engine.readers.docstring.specification import Specification
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import parse_expression
from slice_engine.syntax.signature import Parameter

_KINDS = {Kind.INTEGER: v.INTEGERS, Kind.NUMBER: v.FLOATS, Kind.STRING: v.STRINGS}
_LABEL_WORDS = {
    "integer": "int", "number": "float", "real": "float", "string": "str", "boolean": "bool",
    "dictionary": "dict",
}  # fmt: skip
_LABEL_REMARK = re.compile(r"[,;]? *\(?\b(?:optional|default|required|keyword.only)\b.*", re.I)
_LABEL_LIMIT = re.compile(
    r"\b(?:positive|non-?negative|non-?empty) | (?:[<>]=? ?[\d.]+|in [\[(].*)$"
)
_DESCRIBED = re.compile(r"(?:an? |the )?(?P<type>[\w -]+?)[.,]?", re.IGNORECASE)


def documented_values(
    parameter: Parameter,
    module: Module,
    spec: Specification,
    conditions: Sequence[Condition],
    examples: Sequence[Arguments],
) -> Values | None:
    name = parameter.name
    own = [it.predicate for it in conditions if it.parameter == name and not it.when]
    by_type = {type(call[name]): call[name] for call in examples if call.get(name)}
    shown = v.either(map(v.values_like, by_type.values()))
    label = spec.document.labels.get(name)
    if parameter.annotation:
        declared = v.values_of(parse_expression(parameter.annotation), module)
    elif choices := [it for it in own if isinstance(it, c.OneOf)]:
        declared = v.one_of(choice.value for choice in choices[0].choices)
    elif label:
        declared = values_of_label(label, module)
    else:
        # An example shows a type. Only a condition says that other values of it are meant too.
        stated = next(filter(None, _stated(name, own, module, spec)), None)
        declared = stated or (shown if any(name in it.parameters for it in conditions) else None)
    # A bare `list` leaves it to the examples to show its items.
    return v.either([declared, shown]) if declared and not declared.ordinary else declared


def values_of_label(label: str, module: Module) -> Values | None:
    """Read a type in prose, such as "list of int, optional". Its limits are conditions."""
    code = re.sub(r":\w+:|[`~]", "", _LABEL_REMARK.sub("", label)).rstrip(" .")
    code = re.sub(
        r"\b(int|integer|float|number|str|string|list)s\b", r"\1", _LABEL_LIMIT.sub("", code)
    )
    code = re.sub(r"\w+", lambda word: _LABEL_WORDS.get(word[0].lower(), word[0]), code)
    if re.search(r" of .* or ", code):
        return None  # The alternative may belong to the items or to the whole.
    code = re.sub(r"\btuple of (\w+)$", r"tuple[\1, ...]", code)
    for _ in range(code.count(" of ")):
        code = re.sub(r"(\w+) of ([\w\[\]]+)$", r"\1[\2]", code)
    return v.values_of(parse_expression(code.replace(" or ", " | ")), module)


def _stated(
    name: str, own: list[Predicate], module: Module, spec: Specification
) -> Iterator[Values | None]:
    """Yield what "must be a list of integers" gives, and then an entry that says only that."""
    for predicate in own:
        match predicate:
            case c.IsType(kinds):
                yield v.either(map(_KINDS.get, kinds))
            case c.Of(Step.EACH, c.IsType(kinds)) if c.IsType((Kind.LIST,)) in own:
                yield v.container(list, v.either(map(_KINDS.get, kinds)))
    entry = [
        it for it in spec.segments if it.context.parameters == (name,) and it.form is Form.PROSE
    ]
    if described := entry and _DESCRIBED.fullmatch(entry[0].text):
        is_a_type = re.match(r"an? |.* of ", entry[0].text, re.IGNORECASE)
        yield values_of_label(described["type"], module) if is_a_type else None
