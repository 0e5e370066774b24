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
    """Whether this is a class's prose or an attribute's entry, which speak of its instances."""


@dataclass(frozen=True)
class Sentence:
    text: str
    span: Span
    context: Context = Context()
    lead_in: str = ""
    """For an item of a list, the words that introduce the list, if they end in a colon."""
    is_bullet: bool = False
    keys: tuple["Sentence", ...] = ()
    """The first sentence of each bullet, where a list follows."""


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
    left_over: tuple[Span, ...] = ()
    exhausted: tuple[Span, ...] = ()
    """Sentences that state conditions and nothing else."""
    cancelled: tuple[Cancelled, ...] = ()
