"""The contract tests of one function, before they are written out."""

from dataclasses import dataclass, field
from pathlib import Path

from slice_engine.contract.evaluate import Arguments
from slice_engine.runtime.sandbox.snippets import RaisedException
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.witnesses.inputs import Inputs


@dataclass(frozen=True)
class Case:
    arguments: Arguments
    raised: RaisedException | None = None
    """For an outside witness, the refusal. For an inside one, the accident that it meets."""


@dataclass(frozen=True)
class Edge:
    words: str
    inside: tuple[Case, ...]
    outside: tuple[Case, ...]


@dataclass
class Suite:
    module: Module
    function: Function
    inputs: Inputs
    edges: list[Edge] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What is not tested, and which tests will fail."""
    import_folders: list[Path] = field(default_factory=list)
    """The folders that the module needs on `sys.path`, and that pytest may not have there."""
