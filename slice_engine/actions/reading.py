"""Stage 1, for the actions that may ask a model to read."""

from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.settings import Reader, Settings
from slice_engine.readers.docstring.model_reading import ModelReading, read_with_model
from slice_engine.readers.docstring.specification import specify
from slice_engine.runtime.models.pool import INSTALL_LOCAL, has_local_extra
from slice_engine.runtime.models.protocol import Models
from slice_engine.syntax.function import Function


def read_docstring(function: Function, settings: Settings, models: Models) -> ModelReading:
    """Stage 1. The model is asked only if the reader needs it."""
    spec = specify(function)
    if settings.reader is Reader.MODEL and not has_local_extra():
        raise SetupError(f"--reader model needs the embedder; run {INSTALL_LOCAL}")
    if settings.reader is Reader.MODEL or (settings.reader is Reader.BOTH and spec.unread):
        return read_with_model(spec, models.model(settings), models.embedder, settings)
    return ModelReading(spec)


def require_specification(function: Function) -> None:
    if not function.docstring.strip():
        raise SliceError("it has no docstring; write one that says what it does")
    if refusal := specify(function).refusal:
        raise SliceError(refusal)
    if not function.block.is_intact:
        raise SliceError("its body has a syntax error; mend that first")
    if function.is_declaration:
        raise SliceError("it is an overload, or an abstract or protocol method, and takes no body")
