"""What a sentence is about: parameters by name or by description, and their parts."""

import re
from collections.abc import Callable

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Step
from slice_engine.contract.kinds import Kind
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.grammar import Tables, same
from slice_engine.readers.docstring.rules.scope import (
    COLLECTIONS,
    Part,
    Subjects,
    TextScope,
    named,
    singular,
)
from slice_engine.readers.docstring.rules.tokens import Token

_INPUT = "(input|argument|parameter)"
_INPUTS = "([input] (inputs|arguments|parameters)|input values)"
_OF = "(of|in|within|inside)"
_ORDINALS = {"first": 0, "second": 1, "third": 2, "last": -1}
ITEM_NOUNS = frozenset(
    "element item entry value member component number integer character key one".split()
)
_SHAPES = {
    word: Kind.COLLECTION if noun.kind is Kind.ARRAY else noun.kind
    for word, noun in {**p.TYPE_WORDS, "text": p.STRING}.items()
    if noun.kind in (*COLLECTIONS, Kind.STRING, Kind.NUMBER)
}


def _plural_shape(token: Token) -> Kind | None:
    return _SHAPES.get(singular(token.word)) if token.word not in _SHAPES else None


def _item_noun(token: Token) -> str | None:
    return noun if (noun := singular(token.word)) in ITEM_NOUNS else None


def _part(step: Part) -> Callable[[Subjects], Subjects]:
    return lambda owner: owner.then(step)


def _own_part(step: Part) -> Callable[[TextScope], Subjects | None]:
    return lambda scope: (owner := scope.collection()) and owner.then(step)


def _own_items(scope: TextScope, noun: str) -> Subjects | None:
    """In the entry of a number, "values must be positive" is about the number itself."""
    own = scope.own()
    is_single = own and scope.kind(own.members[0]) not in (
        Kind.COLLECTION,
        Kind.ARRAY,
        Kind.MAPPING,
    )
    if is_single and noun == "value":
        return own
    return scope.items_of(scope.collection(), noun)


def _each(scope: TextScope) -> Subjects | None:
    return scope.them() or scope.it()


def _some(items: Subjects) -> Subjects | None:
    match items.members:
        case [(name, (Step.EACH,))]:
            return named(name).then(Step.SOME)
    return None


def _joined(first: Subjects, rest: Subjects) -> Subjects | None:
    is_plain = not (first.is_denied or rest.is_denied or first.is_either)
    return rest._replace(members=first.members + rest.members) if is_plain else None


def _inner(scope: TextScope) -> Subjects | None:
    return scope.inner() or scope.items_of(scope.collection())


def _either(first: Subjects, rest: Subjects) -> Subjects | None:
    is_uniform = rest.is_either or len(rest.members) == 1
    return _joined(first, rest._replace(is_either=True)) if is_uniform else None


def _denied(subjects: Subjects) -> Subjects:
    return subjects._replace(is_either=False, is_denied=True)


def _calculation(calculation: c.Operand) -> Subjects | None:
    first = calculation.parts[0] if isinstance(calculation, c.Arithmetic) else None
    if isinstance(calculation, c.Arithmetic) and isinstance(first, c.Argument):
        return named(first.name).then(calculation)
    return None


FORM: Tables = {
    "ordinal": lambda token: _ORDINALS.get(token.word),
    "shape_noun": lambda token: _SHAPES.get(token.word),
    "shape_nouns": _plural_shape,
    "item_noun": _item_noun,
    # One parameter, or several, as a whole.
    "reference": {
        f"[the|a] [given|specified|provided|passed|supplied] [{_INPUT}|~shape_noun|value [of]|input (~shape_noun|value)] {{name}} [{_INPUT}|~shape_noun|value|option]":
            named,
        "(the [input|given]|input) [~content [bound|limit]] {marked_name} | input {name}": named,
        f"{{scope}} (this [{_INPUT}|value|option|~shape_noun]|[the] value)": TextScope.own,
        "{scope} it": TextScope.it,
        f"{{scope}} [the] {_INPUT} [value]": TextScope.the_input,
        f"{{scope}} the {{ordinal}} [{_INPUT} [value|parameter|argument]|one]": TextScope.input_at,
        "{scope} the {ordinal} [input] {shape_noun}": TextScope.input_at,
        "{scope} the (input|given) {shape_noun}": lambda scope, shape: scope.the_one_with(shape, is_input=True),
        "{scope} (the|that) {shape_noun}": TextScope.the_one_with,
        "{scope} (both|the two) [input] {shape_nouns}": lambda scope, shape: scope.all_with(shape, 2),
        "{scope} (the|these|all) [input] {shape_nouns}": TextScope.all_with,
        "{scope} (each|either) [input] {shape_noun}": lambda scope, shape: None if scope.inner() else scope.all_with(shape),
        f"{{scope}} both [{_INPUTS}]": lambda scope: scope.all_inputs(2),
        f"{{scope}} (all|the|each of the) {{number_word}} [{_INPUTS}]": TextScope.all_inputs,
        f"{{scope}} ((the|all [[of] the]|each of the) {_INPUTS}|(each|every) {_INPUT})": TextScope.all_inputs,
        "{scope} the input ~content ~content": TextScope.the_input,
        "{scope} the [input|given|specified] {content} [{content}] [value|parameter|argument]": TextScope.described,
        "{scope} (the|this) {content} [{content}] [value|parameter|argument]": TextScope.glossed,
    },
    # What has a number as its measure, and so can stand in arithmetic too.
    "measurable": {
        "{scope} [the] (length|number of (items|elements|entries))": _own_part(Step.LENGTH),
        "{scope} (its|their) length": lambda scope: (owner := scope.it()) and owner.then(Step.LENGTH),
        "{scope} the lengths": lambda scope: (owners := scope.all_with(Kind.COLLECTION)) and owners.then(Step.LENGTH),
        "{reference}": same,
        "[the] (length of|lengths of|number of (items|elements|entries) in|that of) {subjects}": _part(Step.LENGTH),
        r"len \( {reference} \) | {reference} 's length": _part(Step.LENGTH),
        "{name} length": lambda name: named(name).then(Step.LENGTH),
        "{scope} [the] number of {content}":
            lambda scope, noun: (owner := scope.collection_of(noun)) and owner.then(Step.LENGTH),
        "[the] (number of dimensions|dimensionality) of {reference} | {reference} . ndim": _part(Step.NDIM),
        r"{reference} . shape \[ {number} \]": lambda owner, index: owner.then(c.Axis(int(index))),
        "the number of rows (of|in) {reference}": _part(c.Axis(0)),
        "the number of columns (of|in) {reference}": _part(c.Axis(1)),
        "the {ordinal} (dimension|axis) of {reference}": lambda index, owner: owner.then(c.Axis(index)),
        "{scope} (the|its) {ordinal} (dimension|axis)":
            lambda scope, index: (owner := scope.own()) and owner.then(c.Axis(index)),
    },
    "items": {
        f"{{scope}} {{item_noun}} [contained] {_OF} {{subjects}}": lambda scope, noun, owner: scope.items_of(owner, noun),
        "{scope} {item_noun}": _own_items,
        f"(row|rows) {_OF} {{reference}}": _part(Step.ROWS),
        "{scope} (row|rows)": _own_part(Step.ROWS),
        f"(column|columns) {_OF} {{reference}}": _part(Step.COLUMNS),
        "{scope} (column|columns)": _own_part(Step.COLUMNS),
        "{scope} {content}": lambda scope, noun: None if re.match(_INPUT, noun) else scope.items_of(scope.collection_of(noun)),
        "{scope} (tuple|tuples|list|lists)": TextScope.inner,
        "{scope} (sublist|sublists|sub (list|lists)|(inner|nested) (list|lists|tuple|tuples)) [(in|of|within) ~reference]": _inner,
    },
    "subject": {
        "{scope} [the|its] (values|elements|entries|items)": lambda scope: scope.own() and _own_items(scope, "value"),
        "{measurable}": same,
        "(any|the|its|their|both|those|these|(one|any) of the) {items}": same,
        "(each|every|each of (the|those|these|its|their)) {items}": lambda items: items._replace(says_each=True),
        "all [[of] (the|its|their|those|these)] {items}": lambda items: items._replace(says_all=True),
        "{scope} each {content}": TextScope.counted,
        "{scope} keys": lambda scope: scope.items_of(scope.own(), "key"),
        "(at least one|some) {items}": _some,
        "{scope} (they|all|each [one]|(all|each [one]|every one) of them)": _each,
        f"the {{ordinal}} (element|item|entry|value) {_OF} {{subject}}": lambda index, owner: owner.then(index),
        f"item {{number}} {_OF} {{subject}}": lambda index, owner: owner.then(int(index)),
        r"the (sum|total) of {subject} | sum \( {subject} \)": _part(Step.SUM),
        "{scope} (the|their) sum": _own_part(Step.SUM),
        "{sum}": _calculation,
    },
    "subject_list": {
        "{subject}": same,
        "{subject} (,|and|, and) {subject_list}": _joined,
        "{subject} (or|, or|nor) {subject_list}": _either,
        "{subject} (,|[,] and) {nouns} | the {numbered} and {numbered} (inputs|arguments|parameters)": _joined,
    },
    "numbered": {"{scope} {ordinal}": TextScope.input_at},
    "bare_noun": {"{scope} {content}": TextScope.described},
    "nouns": {"{bare_noun}": same, "{bare_noun} (,|[,] and) {nouns}": _joined},
    "subjects": {
        "[both|either|each of|all of] {subject_list}": same,
        "{subject_list} (values|parameters|arguments|~shape_nouns)": lambda many: many if len(many.members) > 1 else None,
        "both {bare_noun} and {bare_noun}": _joined,
        "(any|one|either) of {subject_list}": lambda many: many._replace(is_either=True) if len(many.members) > 1 else None,
        "{denied}": same,
    },
    "denied": {
        "(no|none of the) {items} | (neither|none of) {subject_list}": _denied,
        "{scope} neither [input] {shape_noun}": lambda scope, shape: (both := scope.all_with(shape, 2)) and _denied(both),
        "{scope} none [of them]": lambda scope: (items := scope.them()) and _denied(items),
    },
}  # fmt: skip
