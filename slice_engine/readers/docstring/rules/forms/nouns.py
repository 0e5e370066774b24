"""Types, and the noun phrases that they head: "a non-empty list of positive integers"."""

import re

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Predicate
from slice_engine.contract.domains import domain_of
from slice_engine.contract.kinds import Kind
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.grammar import Tables, same
from slice_engine.readers.docstring.rules.predicates import Plural, TypeNoun
from slice_engine.readers.docstring.rules.scope import singular
from slice_engine.readers.docstring.rules.tokens import Token

_COVERING: dict[frozenset[Predicate], TypeNoun] = {
    frozenset({p.INTEGER, p.FLOAT}): p.NUMBER,
    frozenset({p.LIST, p.TUPLE}): p.LIST,
    **{frozenset({p.ARRAY, noun}): p.ARRAY for noun in (p.ARRAY, p.LIST, p.TUPLE, p.SEQUENCE)},
}


def _type_word(token: Token) -> Predicate | None:
    if noun := p.TYPE_WORDS.get(token.word):
        return noun
    return Plural(noun) if (noun := p.TYPE_WORDS.get(singular(token.word))) else None


def _class(token: Token) -> TypeNoun | None:
    if token.name or not re.fullmatch(r"(?:\w+\.)*[A-Z]\w*[a-z]\w*", token.text) or token.value:
        return None
    test = c.InstanceOf((token.text,))
    return TypeNoun(Kind.OBJECT, test, test)


def _qualified(head: Predicate, detail: Predicate) -> Predicate | None:
    """Add an adjective or a detail to a noun, if such a thing can have it."""
    noun = p.type_of(head)
    for part in c.conjuncts(detail) if noun and noun.kind is Kind.NUMBER else ():
        is_of_lengths = part == p.Mutual(p.Relation.SAME_LENGTH) or isinstance(part, p.Counted)
        if is_of_lengths or domain_of(part) not in (Kind.NUMBER, Kind.ANY):
            return None
    whole = p.both(p.singular_of(head), detail)
    return Plural(whole) if isinstance(head, Plural) else whole


def _alike(first: Predicate, second: Predicate) -> Predicate | None:
    """In "a positive int or float" both are positive."""
    noun = _COVERING.get(frozenset({p.singular_of(first), p.singular_of(second)}))
    return Plural(noun) if noun and isinstance(second, Plural) else noun


FORM: Tables = {
    "type_word": _type_word,
    "class_name": _class,
    "marked_class": lambda token: _class(token) if token.is_code else None,
    "type": {
        "[python|numpy|torch|valid] {type_word} [like|object]": same,
        "[python|numpy] {type_word} (or|/) [numpy|torch] {type_word}": _alike,
        "whole numbers": Plural(p.INTEGER),
        "(real|floating point) (numbers|values)": Plural(p.NUMBER),
        "whole number": p.INTEGER,
        "(real|floating point|float) (number|value) | floating point": p.NUMBER,
        "complex number": p.COMPLEX,
    },
    "noun": {
        "{type} [value|type] [~in_other_words]": same,
        "{type} (values|elements|numbers|types) [~in_other_words]": lambda noun: Plural(p.singular_of(noun)),
    },
    "in_other_words": r"\( [i.e. [,]|meaning] [either] ~numeric [(,|[,] or|/) ~numeric] \) | , (either|meaning [either]|specifically [either]) ~numeric or ~numeric",
    "numeric": {"[a] {type}": lambda noun: p.singular_of(noun) in (p.INTEGER, p.FLOAT, p.NUMBER) or None},
    "nominal": {
        "{noun}": same,
        "{adjective} [,|and] {nominal}": lambda adjective, noun: _qualified(noun, adjective),
        "optional {nominal}": same,
    },
    "detail": {
        "[,] (that|which) {finite}": same,
        "[either] of [the] type {types}": same,
    },
    "details": {"{detail} [[,|and] {details}]": p.both},
    "phrase": {"{nominal}": same, "{nominal} {details}": _qualified},
    "thing": {"[a|any] {phrase}": same},
    "types": {
        "[a] ({type}|{class_name})": p.singular_of,
        "[a] ({type}|{class_name}) (,|[,] or) {types}": lambda first, rest: p.either(p.singular_of(first), rest),
    },
    "state": {
        "{adjective} | {thing}": same,
        r"(of [a] type|[a] instance of|instances of) ({types}|\( {types} \)) | of [either] {types} type": same,
        "a {class_name} (instance|object)": same,
    },
}  # fmt: skip
