"""The wordings that are read, one file for each form.

Forms add lines to the same few tables:

    adjective, noun, detail    the parts of "a positive integer below 10"
    state                      what follows "be"
    action                     any other verb phrase
    statement, description     whole constraints, with and without a word such as "must"
"""

from slice_engine.readers.docstring.rules.forms import (
    bounds,
    choices,
    clauses,
    exceptions,
    exemptions,
    filler,
    items,
    korean,
    labels,
    lengths,
    nouns,
    presence,
    shapes,
    strings,
    subjects,
    values,
)
from slice_engine.readers.docstring.rules.grammar import Grammar

# Where two forms read the same words, the earlier wins.
_MODULES = (
    *(values, subjects, choices, bounds, lengths, shapes, items, strings, presence, nouns),
    *(exceptions, clauses, labels, filler, exemptions, korean),
)
FORMS = tuple(module.FORM for module in _MODULES)
GRAMMAR = Grammar(*FORMS)
