"""Save a model in int8, in a form that is seen to work on this processor.

Without the VNNI instructions, x86 adds products of 8-bit numbers in 16 bits, which can overflow.
Small errors can also keep a model from forming the huge activation on its first token that its
attention rests on. It then writes nonsense. Which rounding does that cannot be foreseen, so we try.
"""

import gc
import os
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy

from slice_engine.base.worker import Worker
from slice_engine.runtime.models.architectures import spec_of

_FULL_RANGE = 127
_NARROWER_RANGES = (63, 56, 48)  # From 63 down, nothing can overflow.
_MOST_SURPRISE = 1.0


def save_in_int8(source: Path, folder: Path) -> None:
    """The folder must hold the tokenizer and the chat template already."""
    for largest in (_FULL_RANGE, *_NARROWER_RANGES):
        _save(source, folder, largest)
        if _works(folder):
            return
    _save(source, folder, _FULL_RANGE)  # No range helped, so the rounding is not the cause.


def _save(source: Path, folder: Path, largest: int) -> None:
    """Free the weights before returning, since the test loads them again in another process."""
    spec = spec_of(source)
    gc.collect()  # The transformers model still refers to the unrounded weights.
    spec.validate()
    spec.optimize(quantization="int8_float32")
    if largest < _FULL_RANGE:
        _narrow(spec.variables(), largest)
    spec.save(str(folder))
    del spec
    gc.collect()


def _narrow(variables: dict[str, Any], largest: int) -> None:
    for name, variable in variables.items():
        # A tied weight is only the name of another.
        if name.endswith("/weight") and getattr(variable, "dtype", None) == "int8":
            weight, scale = variable.numpy(), variables[f"{name}_scale"]
            if (factor := numpy.float32(largest / int(numpy.abs(weight).max() or largest))) < 1:
                weight[:] = numpy.rint(weight * factor)
                scale.numpy()[:] *= factor


def _works(folder: Path) -> bool:
    unpacked = os.environ | {"CT2_PACKED_GEMM": "0"}  # Packing, for speed, doubles the peak.
    runtime = Worker("slice_engine.runtime.models.runtime:Runtime", "the converted model", unpacked)
    with closing(runtime):
        return bool(runtime.call("surprise_at_copying", folder) <= _MOST_SURPRISE)
