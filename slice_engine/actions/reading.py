"""Stage 1, for the actions that may ask a model to read."""

from dataclasses import replace

from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.settings import Reader, Settings
from slice_engine.readers.docstring.model_reading import (
    ModelReading,
    possible_conditions,
    read_after_rules,
    read_alone,
)
from slice_engine.readers.docstring.specification import Specification, specify
from slice_engine.runtime.models.pool import INSTALL_LOCAL, has_local_extra
from slice_engine.runtime.models.protocol import Models, Request
from slice_engine.syntax.function import Function
from slice_engine.syntax.text import Span


def read_docstring(
    function: Function, settings: Settings, models: Models, *, is_for_new_body: bool = False
) -> ModelReading:
    """Working code is guarded only by the sentences that the rules take for conditions."""
    spec = specify(function)
    if is_for_new_body:
        return read_for_new_body(spec, settings, models)
    return _read(spec, spec.unread, settings, models)


def read_for_new_body(
    spec: Specification, settings: Settings, models: Models, followed_by: Request | None = None
) -> ModelReading:
    """Read every sentence that may state a condition, or else report it as unread.

    `followed_by` is the request for the first body, given that no more sentences leave the view.
    """
    return _read(spec, possible_conditions(spec), settings, models, followed_by)


def _read(
    spec: Specification,
    sentences: tuple[Span, ...],
    settings: Settings,
    models: Models,
    followed_by: Request | None = None,
) -> ModelReading:
    if settings.reader is Reader.MODEL:
        if not has_local_extra():
            raise SetupError(f"--reader model needs the embedder; run {INSTALL_LOCAL}")
        return read_alone(spec, models.model(settings), models.embedder, settings)
    if settings.reader is Reader.BOTH and sentences:
        model = models.model(settings)
        return read_after_rules(spec, sentences, model, models.embedder, settings, followed_by)
    return ModelReading(replace(spec, unread=sentences))


def require_specification(function: Function) -> None:
    if not function.docstring.strip():
        raise SliceError("it has no docstring; write one that says what it does")
    if refusal := specify(function).refusal:
        raise SliceError(refusal)
    if not function.block.is_intact:
        raise SliceError("its body has a syntax error; mend that first")
    if function.is_declaration:
        raise SliceError("it is an overload, or an abstract or protocol method, and takes no body")
