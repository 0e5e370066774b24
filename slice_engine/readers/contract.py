"""What one callable's own definition says of its arguments. Each part is read when it is asked for.

Spans count from the start of the block, except `Condition.span`, which counts within the docstring.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from slice_engine.base.wording import one_line
from slice_engine.contract.conditions import Condition, IsType
from slice_engine.contract.facts import Facts
from slice_engine.contract.kinds import Kind
from slice_engine.contract.type_names import read_type
from slice_engine.contract.words import to_words
from slice_engine.readers.annotations import Declaration, read_declarations
from slice_engine.readers.docstring.specification import Specification, document_of, specify
from slice_engine.readers.obstacles import converters, local_obstacle
from slice_engine.syntax.function import Function
from slice_engine.syntax.text import Span

_RULED_OUT_BY = {
    "str": (IsType((Kind.INTEGER,)), IsType((Kind.NUMBER,))),
    **dict.fromkeys(["int", "float", "bool"], (IsType((Kind.STRING,)),)),
}


class Documented(NamedTuple):
    condition: Condition
    span: Span
    quote: str
    obstacle: str | None = None
    """Why it must get no guard, judging by its own definition alone."""


class Flaw(NamedTuple):
    span: Span
    message: str
    correction: str | None = None
    """What should stand there instead, where that is clear."""


class Contract:
    def __init__(self, function: Function) -> None:
        self._function = function

    @classmethod
    def of(
        cls, conditions: Sequence[Condition], spec: Specification, function: Function
    ) -> "Contract":
        """Return one with other conditions than the rules have read, such as a model's."""
        contract = cls(function)
        contract.spec, contract.conditions = spec, conditions
        return contract

    @cached_property
    def has_prose(self) -> bool:
        return bool(self._function.docstring and self._function.signature.parameters)

    @cached_property
    def spec(self) -> Specification:
        return specify(self._function)

    @cached_property
    def conditions(self) -> Sequence[Condition]:
        return self.spec.conditions if self.has_prose else ()

    @property
    def facts(self) -> Facts:
        return self.spec.facts

    @cached_property
    def documented(self) -> list[Documented]:
        return [
            Documented(
                condition,
                self.locate(condition.span),
                one_line(condition.span.of(self.spec.text), 200),
                local_obstacle(condition, self._function, self.spec),
            )
            for condition in self.conditions
        ]

    @cached_property
    def declarations(self) -> list[Declaration]:
        return list(read_declarations(self._function))

    @cached_property
    def converted(self) -> set[str]:
        """The parameters that may be changed or checked before the body sees them."""
        return {name for name, _ in converters(self._function)}

    @cached_property
    def types(self) -> dict[str, str]:
        """Each parameter's annotation, or else its label in the docstring."""
        labels = document_of(self._function).labels if self.has_prose else {}
        parameters = self._function.signature.parameters
        return labels | {own.name: own.annotation for own in parameters if own.annotation}

    def declared_kinds(self, name: str, may_guess: bool = False) -> frozenset[Kind]:
        """Return the kinds of value that a parameter is declared to take, None aside.

        With `may_guess`, a default that is a float or a bool counts as a declaration.
        """
        text = self.types.get(name)
        if not text and may_guess:
            defaults = (
                own.default_value for own in self._function.signature.parameters if own.name == name
            )
            text = next(
                (type(value).__name__ for value in defaults if type(value) in (float, bool)), None
            )
        return read_type(text).kinds - {Kind.NONE} if text else frozenset()

    def is_integer(self, name: str) -> bool:
        return self.declared_kinds(name) - {Kind.SCALAR} == {Kind.INTEGER}

    @property
    def contract_only(self) -> list[Span]:
        segments = self.spec.contract_only if self.has_prose else ()
        return [self.locate(segment.span) for segment in segments]

    @property
    def unread(self) -> list[Flaw]:
        spans = self.spec.unread if self.has_prose else ()
        return [Flaw(self.locate(span), self.spec.why_unread(span)) for span in spans]

    @property
    def not_read(self) -> list[str]:
        """The unread demands, and the other clauses that hold a limit and gave no condition."""
        spans = self.spec.not_read if self.has_prose else ()
        return [one_line(span.of(self.spec.text), 200) for span in spans]

    def ruled_out(self) -> Iterator[tuple[Condition, str]]:
        """Yield each condition that something else in the docstring rules out, with the reason."""
        if self.has_prose:
            yield from ((conflict.condition, conflict.reason) for conflict in self.spec.conflicts)
            for item in self.spec.cancelled:
                words = one_line(item.by.of(self.spec.text), 70)
                yield item.condition, f'it is taken back by "{words}"'

    def conflicts(self) -> Iterator[Flaw]:
        if not self.has_prose:
            return
        spec, function, signature = self.spec, self._function, self._function.signature
        for conflict in spec.conflicts:
            span = self.locate((conflict.example or conflict.condition).span)
            yield Flaw(span, conflict.message)
        annotations = {parameter.name: parameter.annotation for parameter in signature.parameters}
        for condition in spec.conditions:
            annotation = annotations.get(condition.parameter)
            if (
                condition.predicate in _RULED_OUT_BY.get(annotation or "", ())
                and not condition.when
            ):
                message = f"{to_words(condition)}, but its annotation is {annotation}"
                yield Flaw(self.locate(condition.span), message)
        # A decorator may add a parameter, and a base class may add a field.
        if function.decorators <= {"staticmethod", "classmethod"} and not signature.is_partial:
            for name, span in spec.stale_rules():
                message = f"this gives a rule for {name}, which is not a parameter of {signature.called_as}"
                yield Flaw(self.locate(span), message)

    def locate(self, span: Span) -> Span:
        """Return where a part of the docstring's text stands in the block."""
        return self._function.locate(span).shifted(-self._function.block.origin)
