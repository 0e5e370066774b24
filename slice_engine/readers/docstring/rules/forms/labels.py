"""Type lines: `int > 0`, `{"a", "b"} or callable`, `ndarray of shape (n, 3)`."""

import re

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Predicate
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.constraints import Constraints, of_entry
from slice_engine.readers.docstring.rules.forms.choices import unannounced
from slice_engine.readers.docstring.rules.grammar import Tables, same, series
from slice_engine.readers.docstring.rules.scope import TextScope, singular
from slice_engine.readers.docstring.rules.tokens import Token


def _other_type(token: Token) -> Predicate | None:
    """A type that we do not know. Unless it is a class, it may well be a string, as a "color" is."""
    last = token.text.rpartition(".")[2]
    if token.value or not last.isidentifier() or token.word in ("or", "of", "optional"):
        return None
    return p.SOME_CLASS if last[0].isupper() and not last.isupper() else p.VALUE


def _annotated(head: Predicate, note: Predicate) -> Predicate:
    if isinstance(head, c.AnyOf):
        # A shape after several types is that of them all: `{array-like, sparse matrix} of shape`.
        is_of_shape = any(isinstance(part, c.HasShape) for part in c.walk(note))
        return p.both(p.ARRAY, note) if is_of_shape else p.VALUE
    is_of_names = head == p.STRING and isinstance(note, c.OneOf)
    return note if is_of_names else p.both(p.ARRAY if head == p.SOME_CLASS else head, note)


def _with_count(shape: Predicate) -> Predicate | None:
    """A size such as `n` or `n_rows` shows a shape, where (x, y) may be a point."""
    sizes = map(str, getattr(shape, "dimensions", ()))
    return shape if any(re.fullmatch(r"n(?:_\w+|[a-z]+s)?", size) for size in sizes) else None


def _record(scope: TextScope, count: int) -> Predicate | None:
    """Read "[x, y]" as a length. For a plural such as `points`, it may describe each item."""
    is_single = all(singular(name) == name for name in scope.entry) or "(" in scope.entry_text
    return p.both(p.SEQUENCE, p.length(p.exactly(count))) if is_single else None


def _label(scope: TextScope, types: Predicate) -> Constraints | None:
    options = c.disjuncts(types)
    values = [value for option in options for value in p.values_of(option)]
    is_list = all(map(p.values_of, options))
    if is_list and not re.search(r"(?i)[{|]|\b(?:or|one of|literal)\b", scope.entry_text):
        return of_entry(scope, unannounced(tuple(values)))
    return of_entry(scope, p.one_of(tuple(values)) if is_list else types)


def _all_shaped(scope: TextScope, types: Predicate, shape: Predicate) -> Constraints | None:
    """A shape before or after several kinds of array is that of them all."""
    kinds = {p.type_of(option) for option in c.disjuncts(types) if option != c.IsNone()}
    return of_entry(scope, p.both(p.ARRAY, shape)) if kinds <= {p.ARRAY, p.SOME_CLASS} else None


FORM: Tables = {
    "other_type": _other_type,
    "type_head": {
        "{thing}": same,
        r"{choice} | literal \[ {choice} \]": lambda value: p.one_of((value,)),
        r"literal \[ {choice_list} \] | one of ({any_listing}|\{ {plain_list} \}) | \{ {defaulted} \} | \[ {quoted_list} \]": p.one_of,
        r"\{ {type_options} \}": same,
        "{shapes} [~type|~content or ~content] {type} | shape {shapes} {type}":
            lambda shapes, noun: p.both(p.ARRAY, shapes) if p.singular_of(noun) == p.ARRAY else None,
        "{rank} sequence": lambda rank: p.both(p.ARRAY, c.Of(c.Step.NDIM, rank)),
        "{scope} [a] {fields} [tuple]": _record,
        r"~type of \{ {choice_set} \}": lambda choices: p.both(p.SEQUENCE, c.Of(c.Step.EACH, p.one_of(choices))),
        "sparse (matrix|array) | [pandas] dataframe | pandas series": p.ARRAY,
        "{other_type} [instance|object|like|array]": same,
        r"{type} \[ ~type_argument+ \]": same,
    },
    "counted_shape": {"{one_shape}": _with_count},
    "type_argument": r"~other_type | , | .. | \| | none | \[ ~type_argument+ \]",
    "quoted_list": {r"{quoted} [~about_choice] (,|or|\|) {choice_list}": series},
    "either_or": {"{quoted} or {choice_list} | {quoted} , {either_or}": series},
    "type_fact": {
        "~must be {complement} | {own_formula} | {bound} | {adjective} | [of|with] ({shaping}|{size})": same,
        r"[in] \{ {choice_set} \} | one of {any_listing} | in \[ {quoted_list} \]": p.one_of,
        "{rank}": lambda rank: c.Of(c.Step.NDIM, rank),
        "scalar | optional | keyword only | (real|complex) valued | dtype == ~token": c.ANYTHING,
    },
    "type_facts": {"{type_fact} [[,|and] {type_facts}]": p.both},
    "type_note": {r"[,] {type_facts} | \[ {type_facts} \] | \( {type_facts} \)": same},
    "type_option": {
        "{type_head} {type_note}": _annotated,
        r"(str|string) (, [either] {quoted_list}|\[ {quoted_list} \]|\( {either_or} \))": p.one_of,
        "{type_head} [,] ({bare_shapes}|{counted_shape})": lambda head, shapes: p.both(head, shapes) if p.type_of(head) == p.ARRAY else None,
        "{type_head} {bare_range}": lambda head, bound: p.both(head, bound) if head in (p.INTEGER, p.FLOAT) else None,
        "{type_head} {type_note} {type_note}": lambda head, *notes: _annotated(head, p.both(*notes)),
        "{type_head}": same,
    },
    "type_options": {r"{type_option} [(,|or|, or|\|) {type_options}]": p.either},
    "label": {
        r"{scope} {type_options} [, optional|\( optional \)]": _label,
        "{scope} {type_options} [,|of|with] {shaping} [, optional]": _all_shaped,
        "{scope} {bare_shapes} {type_options} [, optional]": lambda scope, shape, types: _all_shaped(scope, types, shape),
    },
}  # fmt: skip
