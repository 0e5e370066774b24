"""Have the model put a promise into words that the rules can read."""

import inspect
from itertools import product

from msgspec.structs import replace

from slice_engine.actions.probe.promises import promises_of
from slice_engine.base.errors import SliceError
from slice_engine.contract.conditions import Grade
from slice_engine.readers.docstring.input_clauses import CASE, Clause, any_word, clauses_of
from slice_engine.readers.docstring.model_reader import PROMISES, list_claims
from slice_engine.readers.docstring.model_reading import question_on
from slice_engine.readers.docstring.segments import Section, Segment
from slice_engine.readers.docstring.specification import specify
from slice_engine.readers.docstring.support import quoted_clauses
from slice_engine.readers.promises.reading import Promises
from slice_engine.runtime.models.protocol import Model
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import docstring_node
from slice_engine.syntax.text import Edit, Span, apply_edits

_RESULT = any_word(r"return\w*|result\w*|output|answer|(?:comes|gives|hands|gets?) back")
_LIMIT = any_word(
    "always|never|(?:no|without) (?:duplicates|repeats)|sorted|[a-z]+scending|unique|distinct",
    r"same (?:length|size|number)|as (?:long|many)|at (?:most|least)|(?:adds? up|sums?) to|exceeds?",
    r"(?:no|not) (?:be )?(?:more|longer|fewer|shorter|less|greater) than",
)
# What follows these picks items or puts them in another order, and is no promise of the whole.
_QUALIFIER = any_word("number of|how many|count|whether|by|according|except|only")


def with_reworded_promises(
    known: Promises, model: Model, module: Module, function: Function
) -> Promises:
    """Add what the rules read in the model's words. It is asked only if they may have missed one."""
    spec, read = specify(function), [promise.span for promise in known.conditions]
    clauses = {
        segment: Clause(_about_the_result(segment), Grade.STATED)
        for segment in spec.segments
        if not any(map(segment.span.overlaps, read)) and _may_promise(segment, function)
    }
    if not (clauses and docstring_node(function.node)):
        return known
    try:
        claims = list_claims(model, PROMISES, question_on(list(clauses), spec))
    except SliceError:  # The candidates can be judged without it.
        return known
    for claim, (segment, clause) in product(claims or (), clauses.items()):
        if quoted_clauses(claim, [clause], spec.signature):
            reworded = _read_in_place(claim, segment.span, module, function)
            conditions = (*known.conditions, *reworded.conditions)
            known = Promises(conditions, (*known.special, *reworded.special))
    return known


def _read_in_place(claim: str, sentence: Span, module: Module, function: Function) -> Promises:
    """Read a claim as part of the docstring, so that its examples and special cases still count."""
    literal, opening = docstring_node(function.node), f"{claim[0].upper()}{claim[1:]}.\n\n"
    assert literal
    rest = inspect.cleandoc(apply_edits(function.docstring, [Edit(sentence, "")]))
    text = apply_edits(module.text, [Edit(function.span_of(literal), repr(opening + rest))])
    promises = promises_of(Module(text, module.path).keyed(module.key_of(function)))
    own = (promise for promise in promises.conditions if promise.span.start < len(opening))
    return Promises(tuple(replace(promise, span=sentence) for promise in own), promises.special)


def _may_promise(segment: Segment, function: Function) -> bool:
    text = _about_the_result(segment)
    if not (segment.is_prose and _LIMIT.search(text)) or CASE.search(segment.text):
        return False
    of_inputs = (part for part in clauses_of(segment, function.signature.names) if part.grade)
    return not (_QUALIFIER.search(text) or any(_LIMIT.search(part.text) for part in of_inputs))


def _about_the_result(segment: Segment) -> str:
    """Return the sentence from where it turns to the result, if it does."""
    if segment.context.section is Section.RESULT:
        return segment.text
    found = _RESULT.search(segment.text)
    return segment.text[found.start() :] if found else ""
