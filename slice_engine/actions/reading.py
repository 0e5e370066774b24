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
from slice_engine.readers.docstring.specification import specify
from slice_engine.runtime.models.pool import INSTALL_LOCAL, has_local_extra
from slice_engine.runtime.models.protocol import Models
from slice_engine.syntax.function import Function


def read_docstring(
    function: Function, settings: Settings, models: Models, *, is_for_new_body: bool = False
) -> ModelReading:
    """Stage 1. The model is asked only if the reader needs it.

    Working code is guarded only by sentences that sound like conditions. A new body has nothing
    but its docstring, so every sentence that may state one is read, or else reported as unread.
    """
    spec = specify(function)
    if settings.reader is Reader.MODEL:
        if not has_local_extra():
            raise SetupError(f"--reader model needs the embedder; run {INSTALL_LOCAL}")
        return read_alone(spec, models.model(settings), models.embedder, settings)
    unread = possible_conditions(spec) if is_for_new_body else spec.unread
    if settings.reader is Reader.BOTH and unread:
        return read_after_rules(spec, unread, models.model(settings), models.embedder, settings)
    return ModelReading(replace(spec, unread=unread))


def require_specification(function: Function) -> None:
    if not function.docstring.strip():
        raise SliceError("it has no docstring; write one that says what it does")
    if refusal := specify(function).refusal:
        raise SliceError(refusal)
    if not function.block.is_intact:
        raise SliceError("its body has a syntax error; mend that first")
    if function.is_declaration:
        raise SliceError("it is an overload, or an abstract or protocol method, and takes no body")
