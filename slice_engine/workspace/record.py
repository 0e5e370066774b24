"""All that is known of one file by itself, in the form that is cached."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from slice_engine.flow.block import Flow
from slice_engine.flow.outline import Call, Outline, Summary
from slice_engine.readers.contract import read_contract
from slice_engine.syntax import terms as t
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import COMMENT, STRING
from slice_engine.syntax.sections import Section
from slice_engine.syntax.terms import Term
from slice_engine.syntax.text import Span
from slice_engine.workspace import codec
from slice_engine.workspace.requirements import required_modules

UNNAMED = "__call__"
"""What a call is listed under if its callee has no name."""

_PIECE = re.compile(rf"{COMMENT}|(?=\"{{3}}|'{{3}})(?:{STRING})|({STRING}|[^#\"']+)")
"""Captures all but comments and long strings. A short one may be an annotation, or patch a name."""
_WORD = re.compile(r"\b[^\W\d]\w*")


class Alias(NamedTuple):
    name: str
    is_same: bool
    """Whether it is the thing itself, a subclass or a `partial`, and not an instance or a result."""


class Record(Struct, array_like=True):
    """A file that is checked has a whole record. One that is only consulted has a sketch."""

    origins: list[int] = []
    outlines: list[Outline] = []
    contracts: list[list[bytes]] | None = None
    """Encoded, for each definition of each block. A sketch has none."""
    mentions: list[str] = []
    syntax_errors: list[tuple[Span, str]] = []
    dormant: list[Section] = []
    """The definitions that a sketch leaves unread."""
    required: list[str] = []
    """The modules that it needs. A sketch has none."""


def record_of(module: Module, with_contracts: bool) -> Record:
    record = Record(syntax_errors=module.syntax_errors)
    contracts, mentions = [], set[str]()
    for block, functions in module.functions_by_block.items():
        flow = Flow(block, functions)
        record.origins.append(block.origin)
        record.outlines.append(flow.outline)
        mentions.update(_mentions(flow.outline))
        if with_contracts:
            contracts.append([encoded_contract(function, flow) for function in functions])
    if with_contracts:
        record.contracts, record.required = contracts, required_modules(module)
    record.mentions = sorted(mentions)
    return record


def encoded_contract(function: Function, flow: Flow, with_prose: bool = True) -> bytes:
    return codec.encode(read_contract(function, flow, with_prose))


def words_of(text: str) -> set[str]:
    """Return all that a file can mention, without parsing it."""
    return {*_WORD.findall(" ".join(_PIECE.findall(text))), UNNAMED}


def name_called(call: Call) -> str:
    """Return the name that a call is listed under."""
    return _name_of(_unwrapped(call.callee)) or UNNAMED


def aliases_in(summary: Summary) -> Iterator[tuple[str, Alias]]:
    """Yield each name that a block binds, after a name that it may be made from."""
    pairs = list(summary.bindings)
    for it in summary.classes:
        pairs += [*it.members.items(), *it.attributes.items()]
        pairs += ((it.qualified_name.rpartition(".")[2], base) for base in it.bases)
    pairs += ((it.name, it.returns) for it in summary.definitions)
    for alias, term in pairs:
        if not isinstance(term, t.Literal | t.Operation | t.Defined | None):
            same = _names_of(term)
            names = filter(None, map(_name_of, t.parts_of(term)))
            yield from ((name, Alias(alias, is_same=name in same)) for name in names)


def _names_of(term: Term | None) -> set[str]:
    """Return the names of what a call of the term would reach, or of the class that it is."""
    match term := _unwrapped(t.without_variables(term)):
        case t.Declared(value, annotation):
            return _names_of(value) | _names_of(annotation)
        case t.Global(name, assigned):
            return {name, *_names_of(assigned)}
        case t.Subclass(of):
            return _names_of(of)
    return {_name_of(term)}


def _unwrapped(term: Term | None) -> Term | None:
    while isinstance(term, t.Result) and term.arguments and _name_of(term.callee) == "partial":
        term = t.without_variables(term.arguments[0])
    return term


def _mentions(outline: Outline) -> Iterator[str]:
    yield from map(name_called, outline.calls)
    yield from outline.summary.stored
    yield from (name for name, _ in aliases_in(outline.summary))


def _name_of(term: Term | None) -> str:
    match term:
        case t.Global() | t.Attribute() | t.Setter():
            return term.name
        case t.Imported(module, name):
            return name or module
        case t.Defined(qualified_name) | t.Subclass(t.Defined(qualified_name)):
            return qualified_name.rpartition(".")[2]
    return ""
