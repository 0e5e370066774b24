"""All that is known of one callable from its own block, as plain data.

Spans count from the start of the block, but for `Condition.span`, which is within the docstring.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from slice_engine.base.wording import one_line
from slice_engine.contract.conditions import Condition, Grade, IsType, Kind
from slice_engine.contract.evaluate import Truth, judge
from slice_engine.contract.facts import Facts
from slice_engine.contract.sorts import Sort, declared
from slice_engine.contract.words import to_words
from slice_engine.flow.block import Flow
from slice_engine.readers.annotations import Declaration, read_declarations
from slice_engine.readers.code.body import Body, Flaw
from slice_engine.readers.code.reader import EMPTY, read_body
from slice_engine.readers.docstring.specification import Conflict, Specification, specify
from slice_engine.readers.obstacles import converters, local_obstacle
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import UNKNOWN, local_names
from slice_engine.syntax.signature import Parameter
from slice_engine.syntax.text import Span

_QUESTION = re.compile(r"_?(?:is|has|can|may|should|looks)_")
_RULED_OUT_BY = {
    "str": (IsType((Kind.INTEGER,)), IsType((Kind.NUMBER,))),
    **dict.fromkeys(["int", "float", "bool"], (IsType((Kind.STRING,)),)),
}
_MODAL = re.compile(
    r"must|should|shall|can ?not|can't|ha(?:s|ve) to|needs? to|require|only|never|야\b|안 ?(?:된|됩)",
    re.I,
)
_DOTTED_NAME = re.compile(r"(\w+)(?:\.\w+)*")


class Documented(NamedTuple):
    condition: Condition
    span: Span
    quote: str
    obstacle: str | None = None
    """Why it must get no guard, whatever the rest of the project holds."""


class Ruled(NamedTuple):
    """A condition that the docstring gives, and that something else in it rules out."""

    condition: Condition
    span: Span
    reason: str


class Default(Struct, frozen=True, array_like=True):
    """A default that is not a literal."""

    parameter: str
    spelling: str
    can_be_named: bool
    """Whether the same words would mean it within the body."""


class Details(Struct, frozen=True, array_like=True, omit_defaults=True):
    """The part of a contract that holds no conditions, and so is quick to load."""

    body: Body = EMPTY
    declarations: tuple[Declaration, ...] = ()
    types: dict[str, str] = {}
    """Each parameter's annotation, or else its label in the docstring."""
    annotated: tuple[str, ...] = ()
    looks: dict[str, str] = {}
    """For the others, "float" or "bool" where the default is one."""
    converted: tuple[str, ...] = ()
    defaults: tuple[Default, ...] = ()
    has_body: bool = True
    is_question: bool = False
    is_public: bool = False
    docstrings: tuple[Span, ...] = ()
    raises: tuple[tuple[str, Span], ...] = ()
    contract_only: tuple[Span, ...] = ()
    unread: tuple[Flaw, ...] = ()
    conflicts: tuple[Flaw, ...] = ()

    def sorts(self, parameter: str, may_guess: bool = False) -> frozenset[Sort]:
        """Return the sorts of value that a parameter is declared to take, None aside."""
        text = self.types.get(parameter) or (may_guess and self.looks.get(parameter))
        return declared(text).sorts - {Sort.NONE} if text else frozenset()

    def is_integer(self, parameter: str) -> bool:
        return self.sorts(parameter) - {Sort.SCALAR} == {Sort.INTEGER}


class Contract(NamedTuple):
    details: Details
    documented: tuple[Documented, ...] = ()
    ruled_out: tuple[Ruled, ...] = ()
    facts: Facts | None = None
    """Only where something is documented."""


def read_contract(function: Function, flow: Flow, with_prose: bool = True) -> Contract | None:
    signature, term_of = function.signature, flow.term
    has_body = not (function.is_stub or function.is_declaration)
    body = read_body(function, term_of) if has_body else EMPTY
    declarations = read_declarations(function, term_of) if signature.parameters else ()
    has_prose = with_prose and signature.parameters and function.docstring.strip()
    spec = specify(function) if has_prose else None
    if not (spec or declarations or body != EMPTY or not has_body):
        return None
    parameters = signature.parameters
    labels = spec.document.labels if spec and (spec.conditions or body.refusals) else {}
    details = Details(
        body,
        declarations,
        labels | {it.name: it.annotation for it in parameters if it.annotation},
        tuple(it.name for it in parameters if it.annotation) if spec else (),
        {it.name: look for it in parameters if (look := _look_of(it))},
        tuple(dict(converters(function))),
        tuple(_defaults(function)) if spec else (),
        has_body,
        bool(_QUESTION.match(function.name)) or getattr(function.node.returns, "id", "") == "bool",
        function.is_public,
        *(_prose(function, spec, body) if spec else ()),
    )
    if not (spec and (spec.conditions or spec.conflicts or spec.cancelled)):
        return Contract(details)
    documented = _documented(spec.conditions, function, spec, body)
    return Contract(details, documented, tuple(_ruled_out(function, spec)), spec.facts)


def contract_with(
    conditions: Sequence[Condition], spec: Specification, function: Function, read: Contract | None
) -> Contract:
    """Return a contract with other conditions than the rules have read, such as a model's."""
    read = read or Contract(Details())
    documented = _documented(conditions, function, spec, read.details.body)
    return read._replace(documented=documented, facts=spec.facts)


def _documented(
    conditions: Sequence[Condition], function: Function, spec: Specification, body: Body
) -> tuple[Documented, ...]:
    return tuple(
        Documented(
            it,
            _locate(function, it.span),
            one_line(it.span.of(spec.text), 200),
            local_obstacle(it, function, spec, body),
        )
        for it in conditions
    )


def _look_of(parameter: Parameter) -> str | None:
    default = (parameter.default or "").lstrip("-")
    if default in ("True", "False"):
        return "bool"
    return "float" if default[:1].isdigit() and not default.isdigit() else None


def _defaults(function: Function) -> Iterator[Default]:
    for parameter in function.signature.parameters:
        default = parameter.default
        if (
            default
            and default not in ("None", "True", "False")
            and parameter.default_value is UNKNOWN
        ):
            name = _DOTTED_NAME.fullmatch(default)
            can_be_named = bool(name and name[1] not in local_names(function.node))
            yield Default(parameter.name, default, can_be_named)


def _prose(
    function: Function, spec: Specification, body: Body
) -> tuple[
    tuple[Span, ...],
    tuple[tuple[str, Span], ...],
    tuple[Span, ...],
    tuple[Flaw, ...],
    tuple[Flaw, ...],
]:
    raises = spec.raises if body.refusals else ()
    return (
        tuple(span.shifted(-function.block.origin) for span in function.docstring_spans),
        tuple((entry.name, _locate(function, entry.span)) for entry in raises),
        tuple(_locate(function, segment.span) for segment in spec.contract_only),
        tuple(Flaw(_locate(function, span), spec.why_unread(span)) for span in spec.unread),
        tuple(_conflicts(function, spec)),
    )


def _conflicts(function: Function, spec: Specification) -> Iterator[Flaw]:
    for conflict in spec.conflicts:
        span = _locate(function, (conflict.example or conflict.condition).span)
        yield Flaw(span, conflict.message, _is_sure(conflict, function, spec))
    annotations = {it.name: it.annotation for it in function.signature.parameters}
    for it in spec.conditions:
        annotation = annotations.get(it.parameter)
        if it.predicate in _RULED_OUT_BY.get(annotation or "", ()) and not it.when:
            message = f"{to_words(it)}, but its annotation is {annotation}"
            yield Flaw(_locate(function, it.span), message)
    # A decorator may add a parameter, and a base class may add a field.
    is_whole = not (
        function.decorators - {"staticmethod", "classmethod"} or function.signature.is_partial
    )
    stale = spec.stale_entries if is_whole else ()
    # So many strangers are the parameters of something else, such as a decorator that it serves.
    for entry in stale if len(stale) <= len(function.signature.parameters) + 1 else ():
        if entry.states_rule:
            message = f"this gives a rule for {entry.name}, which is not a parameter of {function.signature.called_as}"
            yield Flaw(_locate(function, entry.span), message)


def _is_sure(conflict: Conflict, function: Function, spec: Specification) -> bool:
    """Words that their own docstring belies are more often loose, or misread, than wrong."""
    sides = (conflict.condition, *(conflict.rivals or ()))
    is_demanded = all(
        it.grade is Grade.STATED and (it.exception or _MODAL.search(_sentence_of(it, spec)))
        for it in sides
    )
    defaults = {it.name: it.default_value for it in function.signature.parameters}
    is_of_another_sort = judge(conflict.condition, defaults) is Truth.CRASHES
    return is_demanded and not (is_of_another_sort or conflict.condition.is_about_presence)


def _sentence_of(condition: Condition, spec: Specification) -> str:
    around = (it.text for it in spec.segments if it.span.overlaps(condition.span))
    return " ".join(around) or condition.span.of(spec.text)


def _ruled_out(function: Function, spec: Specification) -> Iterator[Ruled]:
    for conflict in spec.conflicts:
        yield Ruled(conflict.condition, _locate(function, conflict.condition.span), conflict.reason)
    for item in spec.cancelled:
        reason = f'it is taken back by "{one_line(item.by.of(spec.text), 70)}"'
        yield Ruled(item.condition, _locate(function, item.condition.span), reason)


def _locate(function: Function, span: Span) -> Span:
    return function.locate(span).shifted(-function.block.origin)
