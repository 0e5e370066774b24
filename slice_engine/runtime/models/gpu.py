"""Use a CUDA GPU where one works, and say why where none does."""

import contextlib
import ctypes
import math
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import ctranslate2

from slice_engine.base.errors import SliceError
from slice_engine.base.wording import one_line

# Never float16, which "auto" would choose: the activations of many models overflow it.
_COMPUTE_TYPES = ("int8_float32", "bfloat16", "float32")
_CUBLAS = "cublas64_12.dll" if sys.platform == "win32" else "libcublas.so.12"
_DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"


class NoGpuError(SliceError):
    """The machine has no usable GPU. That is normal, so generation does not report it."""


def compute_type() -> str:
    """Return the arithmetic for this machine's GPU. An error says why there is none to use."""
    if not ctranslate2.get_cuda_device_count():
        if not _can_load(_DRIVER):
            raise NoGpuError("there is no NVIDIA driver, and CTranslate2 needs CUDA")
        raise NoGpuError(
            "CUDA shows no device; check CUDA_VISIBLE_DEVICES, and that the driver has CUDA 12 or later"
        )
    if not any(map(_can_load, [_CUBLAS, *_cublas_of_pip()])):
        raise SliceError(
            f"{_CUBLAS} is missing, and CUDA 13 does not bring it; run pip install nvidia-cublas-cu12"
        )
    supported = ctranslate2.get_supported_compute_types("cuda")
    return next(kind for kind in _COMPUTE_TYPES if kind in supported)


def generator_on_gpu(folder: Path, tokens: list[str]) -> Any:
    """Load the model, and see that it gives numbers for the tokens."""
    try:
        generator = ctranslate2.Generator(str(folder), device="cuda", compute_type=compute_type())
        [scored] = generator.score_batch([tokens])
    except (RuntimeError, ValueError) as error:
        raise SliceError(one_line(str(error), 120)) from None
    if not all(map(math.isfinite, scored.log_probs)):
        raise SliceError("the model's numbers overflow on it")
    return generator


def _cublas_of_pip() -> list[str]:
    """Return the cuBLAS files that pip installed. CTranslate2 finds them only once we load them."""
    package = find_spec("nvidia")
    folders = (package and package.submodule_search_locations) or []
    return [str(file) for folder in folders for file in Path(folder).glob(f"cublas/*/{_CUBLAS}")]


def _can_load(library: str) -> bool:
    with contextlib.suppress(OSError):
        # On Windows, mode 0 looks along PATH, as CTranslate2 will.
        return bool(ctypes.CDLL(library, winmode=None if Path(library).is_absolute() else 0))
    return False
