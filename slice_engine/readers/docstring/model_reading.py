"""Stage 1 with a model: the published reader, alone or after the rules."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from slice_engine.base.settings import Reader, Settings
from slice_engine.base.wording import one_line
from slice_engine.contract.conditions import Condition
from slice_engine.readers.docstring.graph import Link, content_words, ground
from slice_engine.readers.docstring.layout import Form
from slice_engine.readers.docstring.model_reader import list_conditions
from slice_engine.readers.docstring.rules.reading import read_sentences
from slice_engine.readers.docstring.segments import Segment
from slice_engine.readers.docstring.sentences import Context, Section, Sentence
from slice_engine.readers.docstring.specification import Specification, find_conflicts
from slice_engine.runtime.models.protocol import Embedder, Model
from slice_engine.syntax.text import Span


@dataclass(frozen=True)
class Statement:
    """A condition in the model's words, whose assertion the model must write too."""

    text: str
    span: Span


@dataclass(frozen=True)
class ModelReading:
    """A specification, with whatever a model added to it."""

    specification: Specification
    statements: tuple[Statement, ...] = ()
    links: tuple[Link, ...] = ()
    invented: tuple[str, ...] = ()

    def with_inventions(self) -> "ModelReading":
        """Take the model's word for every condition, as the published method does."""
        extra = (Statement(text, Span(0, 0)) for text in self.invented)
        return replace(self, statements=(*self.statements, *extra), invented=())


def read_with_model(
    spec: Specification, model: Model, embedder: Callable[[], Embedder | None], settings: Settings
) -> ModelReading:
    is_alone = settings.reader is Reader.MODEL
    prose = [s for s in spec.segments if s.form in (Form.PROSE, Form.BULLET)]
    segments = prose if is_alone else [s for s in prose if any(map(s.span.overlaps, spec.unread))]
    if is_alone:
        spec = replace(spec, conditions=(), exhausted=(), unread=(), cancelled=(), conflicts=())
    if not (segments and spec.signature.parameters):
        return ModelReading(spec)

    listed = list_conditions(model, spec.signature, "\n".join(map(_with_subject, segments)))
    links = ground(listed, segments, spec.signature, embedder() if listed else None, settings)
    statements, invented, conditions = [], [], list(spec.conditions)
    homes: dict[Segment, bool] = {}
    for text in listed:
        home = max(
            (x for x in links if x.statement == text and x.is_supported), key=_fit, default=None
        )
        if not home:
            invented.append(text)
            continue
        typed = [] if is_alone else typed_reading(text, home.segment.span, spec)
        if not typed:
            statements.append(Statement(text, home.segment.span))
        new = [it for it in typed if all(it.rule != known.rule for known in conditions)]
        conditions += new
        if new or not typed:
            homes[home.segment] = homes.get(home.segment, False) or home.is_edge

    conflicts = find_conflicts(conditions, spec.signature, spec.examples)
    spec = replace(
        spec,
        conditions=tuple(it for it in conditions if all(it != x.condition for x in conflicts)),
        conflicts=(*spec.conflicts, *conflicts),
        exhausted=(*spec.exhausted, *(segment.span for segment, edge in homes.items() if edge)),
        unread=tuple(span for span in spec.unread if not any(s.span.overlaps(span) for s in homes)),
    )
    return ModelReading(spec, tuple(statements), tuple(links), tuple(invented))


def _with_subject(segment: Segment) -> str:
    entry = ", ".join(segment.context.parameters)
    return f"{entry}: {one_line(segment.text)}" if entry else one_line(segment.text)


def _fit(link: Link) -> tuple[int, bool, float]:
    shared = content_words(link.statement) & content_words(link.segment.text)
    return len(shared), link.is_edge, link.cosine or link.overlap


def typed_reading(text: str, span: Span, spec: Specification) -> list[Condition]:
    """Pass the model's words through the rule reader, so that it need only rephrase."""
    sentence = Sentence(text, Span(0, len(text)), Context(Section.PRECONDITIONS))
    reading = read_sentences([sentence], spec.document)
    return [] if reading.unread else [replace(it, span=span) for it in reading.conditions]
