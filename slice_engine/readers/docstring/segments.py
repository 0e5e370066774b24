"""The pieces that a docstring is cut into, and where each stands."""

import re
from enum import Enum, auto

from msgspec import Struct

from slice_engine.syntax.text import Span

BULLET = re.compile(r"(?:[-*+•]|\d{1,2}[.)]|\(\d{1,2}\))\s+")
FUNCTIONAL_MARKERS = (
    "return", "returns", "goal", "example", "examples", "valid if", "rule", "rules",
    "format", "output", "task", "write", "compute", "find", "separate",
)  # fmt: skip
EXAMPLE_MARKERS = {
    ">>>": r">>>",
    "assert": r"assert\b",
    "def": r"def\b",
    "from": r"from\b",
    "import": r"import\b",
    "#": r"#",
    "bullet": BULLET.pattern,
}

_FUNCTIONAL = re.compile(
    r"\b(?:" + "|".join(marker.replace(" ", r"\s+") for marker in FUNCTIONAL_MARKERS) + r")\b", re.I
)


class Section(Enum):
    TEXT = auto()
    PARAMETERS = auto()
    PRECONDITIONS = auto()
    RAISES = auto()
    RESULT = auto()
    EXAMPLES = auto()
    ATTRIBUTES = auto()
    OTHER = auto()


class Form(Enum):
    PROSE = auto()
    BULLET = auto()
    HEADING = auto()
    """A section's title, or the name and type that open an entry."""
    DOCTEST = auto()
    CODE = auto()


class Context(Struct, frozen=True):
    """Where in a docstring some words stand."""

    section: Section = Section.TEXT
    parameters: tuple[str, ...] = ()
    """The parameters whose entry this is."""
    exception: str | None = None
    """The exception whose entry this is."""
    is_label: bool = False
    """Whether these are the words that give a parameter's type."""
    unknown_names: tuple[str, ...] = ()
    """The names that this entry is for, and that the signature does not have."""
    lists_signature: bool = False
    """Whether those names stand where only the function's own parameters belong."""
    is_of_class: bool = False
    """Whether this is a class's prose or an attribute's entry, which describe instances."""


class Segment(Struct, frozen=True):
    """A paragraph, a heading or a piece of code, or one sentence of a paragraph."""

    text: str
    span: Span
    context: Context = Context()
    form: Form = Form.PROSE
    lead_in: str = ""
    """For an item of a list, the words that introduce the list, if they end in a colon."""
    bullets: tuple["Segment", ...] = ()
    """The first sentence of each item, where a list follows."""

    @property
    def is_bullet(self) -> bool:
        return self.form is Form.BULLET

    @property
    def is_prose(self) -> bool:
        return self.form in (Form.PROSE, Form.BULLET)

    @property
    def functional_labels(self) -> tuple[str, ...]:
        markers = (" ".join(marker.lower().split()) for marker in _FUNCTIONAL.findall(self.text))
        return tuple(dict.fromkeys(markers))

    @property
    def example_labels(self) -> tuple[str, ...]:
        if self.is_bullet:
            return ("bullet",)
        return tuple(
            name for name, marker in EXAMPLE_MARKERS.items() if re.match(marker, self.text)
        )

    @property
    def is_labelled(self) -> bool:
        return bool(self.functional_labels or self.example_labels)
