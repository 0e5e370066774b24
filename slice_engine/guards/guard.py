"""A guard, and the reasons that one may be left out."""

from dataclasses import dataclass

from slice_engine.source.imports import Import


@dataclass(frozen=True)
class Guard:
    """One check at a function's entry."""

    words: str
    """The condition in plain English."""
    test: str
    """The expression that a valid call makes true."""
    code: str
    """The whole statement."""
    imports: tuple[Import, ...] = ()
    is_type_check: bool = False
    is_model_written: bool = False


@dataclass(frozen=True)
class Dropped:
    words: str
    reason: str
