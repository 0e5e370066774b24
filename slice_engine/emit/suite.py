"""The contract tests of one function, before they are written out."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from slice_engine.contract.evaluate import Arguments
from slice_engine.runtime.sandbox.snippets import Raised
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import walk_scope
from slice_engine.witnesses.forms import Refer
from slice_engine.witnesses.inputs import Inputs


@dataclass(frozen=True)
class Case:
    arguments: Arguments
    raised: Raised | None = None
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
    holder: Callable[[Refer], str]
    """Spells the function, or else the instance that it is a method of."""
    is_bound: bool
    edges: list[Edge] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What is not tested, and which tests will fail."""
    import_folders: list[Path] = field(default_factory=list)
    """The folders that the module needs on `sys.path`, and that pytest may not have there."""

    def call(self, arguments: str, refer: Refer) -> str:
        holder, name = self.holder(refer), self.function.name
        if self.function.signature.is_setter:
            return f"{holder}.{name} = {arguments}"
        return f"{holder}.{name}({arguments})" if self.is_bound else f"{holder}({arguments})"


def is_generator(function: Function) -> bool:
    return any(isinstance(n, ast.Yield | ast.YieldFrom) for n in walk_scope(*function.node.body))
