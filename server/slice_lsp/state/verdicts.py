"""What running a buffer's code has shown, and what that rests on."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from slice_engine.actions.examples.report import DocstringResult
    from slice_engine.actions.probe.report import Report


@dataclass
class Verdicts:
    examples: "dict[int, DocstringResult]" = field(default_factory=dict)
    """By the offset of the docstring's anchor."""
    probes: "dict[int, Report]" = field(default_factory=dict)
    """By the offset of the function."""
    basis: object = None
    """The buffer's revision and its settings, as they were for the runs."""
    imported: dict[Path, object] = field(default_factory=dict)
    """The state of each other file that they may have run."""
