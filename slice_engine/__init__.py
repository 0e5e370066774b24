"""Read a docstring as the specification, and make the function keep its contract.

Only the names in `__all__` are public.
"""

from typing import TYPE_CHECKING

from slice_engine.base.errors import SetupError, SliceError

if TYPE_CHECKING:
    from slice_engine.api import Diagnostic, check, generate, guard
    from slice_engine.base.outcome import Outcome, Report

__version__ = "0.1.0"
__all__ = [
    "Diagnostic",
    "Outcome",
    "Report",
    "SetupError",
    "SliceError",
    "check",
    "generate",
    "guard",
]


def __getattr__(name: str) -> object:
    # Every worker and command imports this package, and most need none of the API.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from slice_engine import api

    return getattr(api, name)
