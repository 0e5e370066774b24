"""What the readers take and what they give back."""

from dataclasses import dataclass
from enum import Enum, auto

from slice_engine.contract.conditions import Condition
from slice_engine.syntax.text import Span


class Section(Enum):
    TEXT = auto()
    PARAMETERS = auto()
    PRECONDITIONS = auto()
    RAISES = auto()
    RESULT = auto()
    EXAMPLES = auto()
    ATTRIBUTES = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Context:
    """Where in a docstring some words stand."""

    section: Section = Section.TEXT
    parameters: tuple[str, ...] = ()
    """The parameters whose entry this is."""
    exception: str | None = None
    """The exception whose entry this is."""
    is_label: bool = False
    """Whether these are the words that give a parameter's type."""
    strangers: tuple[str, ...] = ()
    """The names that this entry is for, and that the signature does not have."""
    is_of_class: bool = False
    """Whether this is a class's prose, which is mostly about its instances."""


@dataclass(frozen=True)
class Sentence:
    text: str
    span: Span
    context: Context = Context()
    lead_in: str = ""
    """For a bullet, the words that introduce its list."""
    is_bullet: bool = False


@dataclass(frozen=True)
class Cancelled:
    """A condition that other words of the docstring take back."""

    condition: Condition
    by: Span


@dataclass(frozen=True)
class Reading:
    conditions: tuple[Condition, ...] = ()
    unread: tuple[Span, ...] = ()
    """Sentences that sound like a condition and were not understood in full."""
    exhausted: frozenset[Span] = frozenset()
    """Sentences that state conditions and nothing else."""
    cancelled: tuple[Cancelled, ...] = ()
