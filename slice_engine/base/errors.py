"""The failures that a user can act on. Each message is one line: the cause, then the remedy."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from slice_engine.base.outcome import Outcome


class SliceError(Exception):
    """One function or file failed. Work on the others can continue."""

    outcome: "Outcome | None" = None
    """What a call of the API had finished before this error, if anything."""


class SetupError(SliceError):
    """A setting, an install or a model server is wrong, so no further work can succeed."""


class KeyRefusedError(SetupError):
    """A model server wants a key, or another one."""
