"""The runtime in float32. In int8, rounding depends on how many tokens are read at once."""

import ctranslate2

from slice_engine.runtime.models import runtime


def start(progress):
    runtime._on_cpu = lambda folder: ctranslate2.Generator(str(folder), compute_type="float32")
    return runtime.Runtime(progress)
