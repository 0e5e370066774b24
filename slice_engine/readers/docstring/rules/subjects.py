"""Phrases that point at parameters: by name, by pronoun, by description or by their parts."""

from dataclasses import replace

from slice_engine.contract.conditions import Argument, Arithmetic, Operand, Step
from slice_engine.contract.facts import Shape
from slice_engine.readers.docstring.rules.grammar import Table, Terminal, same
from slice_engine.readers.docstring.rules.scope import Scope, Subject, Subjects, named, singular

_INPUT = "(input|argument|parameter|arg|param)"
_INPUTS = "(inputs|arguments|parameters|args|input values)"
_GIVEN = "(input|given|provided|supplied|specified|passed)"
_EACH = "(each|every|all|any) [one of|of] [the|its|their]"
_WITHIN = "(in|of|within|inside)"
_GRAMMATICAL = frozenset("the a and or is are be must should not it in to than if".split())
_ITEM_NOUNS = {
    **dict.fromkeys(
        "element item entry member component number integer string word".split(), "item"
    ),
    **dict.fromkeys("row sublist tuple pair one".split(), "item"),
    **dict.fromkeys(["character", "char"], "character"),
    "value": "value",
    "key": "key",
}


def _joined(first: Subjects, second: Subjects, is_either: bool = False) -> Subjects | None:
    members = first.members + second.members
    if len(set(members)) < len(members) or (
        len(second.members) > 1 and second.is_either != is_either
    ):
        return None
    return Subjects(members, is_either, is_vague=first.is_vague and second.is_vague)


def _items(scope: Scope, noun: str, owners: Subjects | None = None) -> Subjects | None:
    """Resolve "each score" or "each element", with or without "of xs"."""
    kind = _ITEM_NOUNS.get(singular(noun))
    by_name = scope.collection_of(noun)
    if owners:
        return scope.items_of(owners, kind or "item") if kind or by_name == owners else None
    if by_name:
        return scope.items_of(by_name)
    if everyone := scope.counted(noun):
        return everyone
    if scope.nested and singular(noun) in ("row", "sublist", "tuple", "pair"):
        return scope.nested
    if kind in ("item", "value") and len(scope.entry) > 1:
        return scope.own()
    return scope.items_of(scope.collection(), kind) if kind else None


def _bare_items(scope: Scope, noun: str, owners: Subjects | None = None) -> Subjects | None:
    """Resolve "the entries". For a scalar, "values" are the values that it may take."""
    if noun == singular(noun):
        return None
    is_scalar = scope.entry and scope.facts[scope.entry[0]].shape in (Shape.NUMBER, Shape.UNKNOWN)
    if noun == "values" and is_scalar and not owners:
        return scope.own()
    return _items(scope, noun, owners)


def _all(subjects: Subjects | None) -> Subjects | None:
    return subjects and replace(subjects, says_all=True)


def _denied(subjects: Subjects | None) -> Subjects | None:
    return subjects and replace(subjects, is_denied=True, is_either=False)


def _length(owners: Subjects | None) -> Subjects | None:
    return owners and owners.then(Step.LENGTH)


def _count(scope: Scope, noun: str, owners: Subjects | None = None) -> Subjects | None:
    """Resolve "the number of rows" to `n_rows`, or else to the length of the rows."""
    for prefix in () if owners else ("n", "num", "numberof"):
        if counter := scope.spelled_out(prefix, noun):
            return counter
    items = _items(scope, noun, owners)
    if not items or singular(noun) in ("word", "number", "integer"):
        return None
    containers = (replace(item, steps=item.steps[:-1]) for item in items.members if item.steps)
    return _length(replace(items, members=tuple(containers)))


def _own_length(scope: Scope) -> Subjects | None:
    has_parameter = any("len" in name.lower() or name == "l" for name in scope.facts.names)
    return None if has_parameter else _length(scope.collection())


def _some(scope: Scope, noun: str, owners: Subjects | None = None) -> Subjects | None:
    match (items := _items(scope, noun, owners)) and items.members:
        case [Subject(parameter, (Step.EACH,))]:
            return named(parameter).then(Step.SOME)
    return None


def _calculated(operand: Operand) -> Subjects | None:
    parts = operand.parts if isinstance(operand, Arithmetic) else ()
    names = [part.name for part in parts if isinstance(part, Argument) and "." not in part.name]
    return named(names[0]).then(operand) if names and isinstance(operand, Arithmetic) else None


def _one_of_several(subjects: Subjects) -> Subjects | None:
    return replace(subjects, is_either=True) if len(subjects.members) > 1 else None


PHRASES: dict[str, Table | Terminal] = {
    "noun_word": lambda token: token.word if token.word.isalpha() and token.word not in _GRAMMATICAL else None,
    "sort": {
        "list|array|sequence|tuple|collection|iterable|vector|matrix": Shape.ITEMS,
        "string|str|text|word": Shape.TEXT,
        "number|integer|int|float": Shape.NUMBER,
        "dict|dictionary|mapping": Shape.MAPPING,
    },
    "sorts": {
        "lists|arrays|sequences|tuples|vectors": Shape.ITEMS,
        "strings|words": Shape.TEXT,
        "numbers|integers": Shape.NUMBER,
        "dicts|dictionaries|mappings": Shape.MAPPING,
    },
    "ordinal": {"first|1st": 0, "second|2nd": 1, "third|3rd": 2, "fourth": 3, "last": -1},
    "inner": {"sublist|sublists|row|rows|tuple|tuples|pair|pairs|(inner|nested|sub) (list|lists)": True},
    # One parameter, or its length.
    "reference": {
        f"[the] [{_GIVEN}|{_INPUT}|value of] {{name}} [{_INPUT}|value|itself]": named,
        "[the] [input|given] {sort} {name}": lambda _, name: named(name),
        "[the] {name} {sort}": lambda name, _: named(name),
        "the {word} {name}": lambda word, name: named(name) if word not in ("new", "returned") else None,
        "{scope} [the] {noun_word} {noun_word}": Scope.spelled_out,
        "{scope} the {word} of (a|the) {word}": lambda scope, part, whole: scope.spelled_out(whole, part),
        "{scope} [the] {noun_word} {noun_word} {noun_word}": Scope.spelled_out,
        f"{{scope}} (the|this) [given] {_INPUT} [value]": Scope.the_input,
        "{scope} (input|argument)": Scope.the_input,
        f"{{scope}} the {{ordinal}} {_INPUT}": Scope.input_at,
        "{scope} the {ordinal} [input] {sort}": Scope.input_at,
        f"{{scope}} [the] {_GIVEN} {{sort}}": lambda s, shape: s.the_one_with(shape, is_input=True),
        "{scope} (the|this|that) {sort}": Scope.the_one_with,
        "{scope} (the|this) value": Scope.it,
        f"{{scope}} (the|this) [{_GIVEN}] {{word}}": Scope.described,
        "{scope} the input {word} [number|value|string]": lambda scope, _: scope.the_input(),
        "len \\( {name} \\)": lambda name: _length(named(name)),
        "{name} ('s length|. length)": lambda name: _length(named(name)),
        "[the] (length|size) of {reference}": _length,
        "that of {name}": lambda name: _length(named(name)),
        "{scope} [the] number of {word}": _count,
        f"{{scope}} [the] number of {{word}} {_WITHIN} {{reference}}": _count,
    },
    "subject": {
        "{reference}": same,
        "{scope} it|{scope} this": Scope.it,
        "{scope} they|{scope} these": Scope.them,
        "{scope} (each|each one|each of them|all of them|every one [of them])": Scope.each_of_them,
        "{scope} both [of them]": lambda s: s.all_inputs(2) if len(s.facts.names) == 2 or not s.topic else s.topic,
        f"{{scope}} (both [of] [the]|the two) {_INPUTS}": lambda scope: scope.all_inputs(2),
        f"{{scope}} (all [of] [the]|the) {_INPUTS}": Scope.all_inputs,
        "{scope} all {number} [of them]": Scope.all_inputs,
        f"{{scope}} (each|every) {_INPUT}": Scope.all_inputs,
        f"{{scope}} (all [of] [the]|[each of] the) {{number}} {_INPUTS}": Scope.all_inputs,
        "{scope} (both [of] [the]|the two) [input|given] {sorts}": lambda s, shape: s.all_with(shape, 2),
        "{scope} [all] the (input|given) {sorts}": Scope.all_with,
        "{scope} (these|those|the) {sorts}":
            lambda s, shape: None if s.nested or shape is not Shape.ITEMS else s.all_with(shape),
        "{scope} (each|every|all|those|these|the) [of (those|these|the)] {inner}": lambda s, _: s.nested,
        f"{{scope}} {_EACH} {{word}}": lambda scope, noun: _all(_items(scope, noun)),
        f"{{scope}} {_EACH} {{word}} {_WITHIN} {{subject}}": lambda *parts: _all(_items(*parts)),
        "{scope} (each|every|all) [one] of {reference}": lambda scope, owner: _all(scope.items_of(owner)),
        "{scope} (each|every|all) {name} (value|values|entry|entries)": lambda s, n: s.items_of(named(n)),
        "{scope} [the|its|their] {word}": _bare_items,
        f"{{scope}} [the] {{word}} {_WITHIN} {{subject}}": _bare_items,
        "{scope} {name} 's {word}": lambda scope, name, noun: _bare_items(scope, noun, named(name)),
        "{scope} {name} \\[ i \\]": lambda scope, name: scope.items_of(named(name)),
        "{scope} no {word}": lambda scope, noun: _denied(_items(scope, noun)),
        f"{{scope}} (no|none of the) {{word}} {_WITHIN} {{subject}}": lambda *p: _denied(_items(*p)),
        "{scope} none of (them|the {word})": lambda s, *noun: _denied(_items(s, *noun) if noun else s.them()),
        "{scope} (its|their) (length|lengths|size)": lambda scope: _length(scope.it()),
        "{scope} [the] length": _own_length,
        "{scope} [the] [two] lengths": lambda scope: _length(scope.all_with(Shape.ITEMS)),
        "{scope} (at least one|one or more) {word}": _some,
        f"{{scope}} (at least one|one or more) {{word}} {_WITHIN} {{reference}}": _some,
        "{operand}": _calculated,
        "[the] (length|lengths|sizes) of {subjects}": _length,
        "[the] (sum|total) of {reference}": lambda owner: owner.then(Step.SUM),
        "sum \\( {name} \\)": lambda name: named(name).then(Step.SUM),
        "{scope} (its|their) (sum|total)": lambda s: (it := s.collection()) and it.then(Step.SUM),
        f"the {{ordinal}} (element|item|value|entry|character) {_WITHIN} {{subject}}":
            lambda index, owners: owners.then(index),
    },
    "series": {
        "{subject}": same,
        "{subject} (,|[,] and) {series}": _joined,
        "{subject} (,|[,] or) {series}": lambda first, rest: _joined(first, rest, is_either=True),
        "{scope} [the] {word} and {word}":
            lambda s, a, b: (x := s.described(a)) and (y := s.described(b)) and _joined(x, y),
    },
    "subjects": {
        f"[both|each of|all of|the {_INPUTS}] {{series}}": same,
        "(either|at least one of|any of|one of) {series}": _one_of_several,
        "neither {subject} nor {subject}": lambda a, b: _denied(_joined(a, b)),
        "{scope} (either [one]|either of them|either (input|argument))":
            lambda scope: (two := scope.all_inputs(2)) and _one_of_several(two),
    },
}  # fmt: skip
