"""Types, and the noun phrases that they head: "a non-empty list of positive integers"."""

import re

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Predicate
from slice_engine.contract.domains import domain_of
from slice_engine.contract.kinds import Kind
from slice_engine.readers.docstring.rules import notions as n
from slice_engine.readers.docstring.rules.matching import Tables, same
from slice_engine.readers.docstring.rules.notions import Plural, ProseType
from slice_engine.readers.docstring.rules.scope import singular
from slice_engine.readers.docstring.rules.tokens import Token

_COVERING: dict[frozenset[Predicate], ProseType] = {
    frozenset({n.INTEGER, n.FLOAT}): n.NUMBER,
    frozenset({n.LIST, n.TUPLE}): n.LIST,
    **{frozenset({n.ARRAY, sort}): n.ARRAY for sort in (n.ARRAY, n.LIST, n.TUPLE, n.SEQUENCE)},
}


def _sort(token: Token) -> Predicate | None:
    if sort := n.TYPE_WORDS.get(token.word):
        return sort
    return Plural(sort) if (sort := n.TYPE_WORDS.get(singular(token.word))) else None


def _class(token: Token) -> ProseType | None:
    if token.name or not re.fullmatch(r"(?:\w+\.)*[A-Z]\w*[a-z]\w*", token.text) or token.value:
        return None
    test = c.InstanceOf((token.text,))
    return ProseType(Kind.OBJECT, test, test)


def _qualified(noun: Predicate, detail: Predicate) -> Predicate | None:
    """Add an adjective or a detail to a noun, if such a thing can have it."""
    sort = n.sort_of(noun)
    for part in c.conjuncts(detail) if sort and sort.kind is Kind.NUMBER else ():
        is_of_lengths = part == n.Mutual(n.Relation.SAME_LENGTH) or isinstance(part, n.Counted)
        if is_of_lengths or domain_of(part) not in (Kind.NUMBER, Kind.ANY):
            return None
    whole = n.both(n.of_one(noun), detail)
    return Plural(whole) if isinstance(noun, Plural) else whole


def _alike(first: Predicate, second: Predicate) -> Predicate | None:
    """In "a positive int or float" both are positive."""
    sort = _COVERING.get(frozenset({n.of_one(first), n.of_one(second)}))
    return Plural(sort) if sort and isinstance(second, Plural) else sort


FORM: Tables = {
    "sort_word": _sort,
    "class_name": _class,
    "marked_class": lambda token: _class(token) if token.is_code else None,
    "sort": {
        "[python|numpy|torch|valid] {sort_word} [like|object]": same,
        "[python|numpy] {sort_word} (or|/) [numpy|torch] {sort_word}": _alike,
        "whole numbers": Plural(n.INTEGER),
        "(real|floating point) (numbers|values)": Plural(n.NUMBER),
        "whole number": n.INTEGER,
        "(real|floating point|float) (number|value) | floating point": n.NUMBER,
        "complex number": n.COMPLEX,
    },
    "noun": {
        "{sort} [value|type] [~in_other_words]": same,
        "{sort} (values|elements|numbers|types) [~in_other_words]": lambda sort: Plural(n.of_one(sort)),
    },
    "in_other_words": r"\( [i.e. [,]|meaning] [either] ~numeric [(,|[,] or|/) ~numeric] \) | , (either|meaning [either]|specifically [either]) ~numeric or ~numeric",
    "numeric": {"[a] {sort}": lambda sort: n.of_one(sort) in (n.INTEGER, n.FLOAT, n.NUMBER) or None},
    "nominal": {
        "{noun}": same,
        "{adjective} [,|and] {nominal}": lambda adjective, noun: _qualified(noun, adjective),
        "optional {nominal}": same,
    },
    "detail": {
        "[,] (that|which) {finite}": same,
        "[either] of [the] type {types}": same,
    },
    "details": {"{detail} [[,|and] {details}]": n.both},
    "phrase": {"{nominal}": same, "{nominal} {details}": _qualified},
    "thing": {"[a|any] {phrase}": same},
    "types": {
        "[a] ({sort}|{class_name})": n.of_one,
        "[a] ({sort}|{class_name}) (,|[,] or) {types}": lambda first, rest: n.either(n.of_one(first), rest),
    },
    "state": {
        "{adjective} | {thing}": same,
        r"(of [a] type|[a] instance of|instances of) ({types}|\( {types} \)) | of [either] {types} type": same,
        "a {class_name} (instance|object)": same,
    },
}  # fmt: skip
