"""Save a model in int8, in a form that is seen to work on this processor.

Without the VNNI instructions, x86 adds products of 8-bit numbers in 16 bits, which can overflow.
Small errors can also keep a model from forming the huge activation on its first token that its
attention rests on. It then writes nonsense. Which rounding does that cannot be foreseen, so we try.
"""

from pathlib import Path
from typing import Any

import numpy

from slice_engine.base.worker import Worker

_WEIGHTS = "model.bin"
_NARROWER_RANGES = (63, 56, 48)  # From 63 down, nothing can overflow.
_MOST_SURPRISE = 1.0


def save_in_int8(spec: Any, folder: Path) -> None:
    """`spec` is CTranslate2's description of the model. The folder has its chat files already."""
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
    if _works(folder):
        return
    finest = (folder / _WEIGHTS).rename(folder / "finest.bin")
    for largest in _NARROWER_RANGES:
        _narrow(spec.variables(), largest)
        spec.save(str(folder))
        if _works(folder):
            finest.unlink()
            return
    finest.replace(folder / _WEIGHTS)  # Then it is the model that is weak, and not the rounding.


def _narrow(variables: dict[str, Any], largest: int) -> None:
    for name, variable in variables.items():
        # A tied weight is only the name of another.
        if name.endswith("/weight") and getattr(variable, "dtype", None) == "int8":
            weight, scale = variable.numpy(), variables[f"{name}_scale"]
            if (factor := numpy.float32(largest / int(numpy.abs(weight).max() or largest))) < 1:
                weight[:] = numpy.rint(weight * factor)
                scale.numpy()[:] *= factor


def _works(folder: Path) -> bool:
    runtime = Worker("slice_engine.runtime.models.runtime:Runtime", "the converted model")
    try:
        return bool(runtime.call("surprise_at_copying", folder) <= _MOST_SURPRISE)
    finally:
        runtime.close()
