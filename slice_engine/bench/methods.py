"""The methods that can be compared. Each turns a stub into a finished module."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from slice_engine.actions.generate import pipeline
from slice_engine.actions.generate.candidate import Candidate
from slice_engine.actions.generate.method import DEFAULT, PUBLISHED, Method
from slice_engine.actions.generate.rounds import Rounds
from slice_engine.actions.generate.runner import CandidateRunner
from slice_engine.base.settings import Reader, Settings
from slice_engine.bench.codetree import codetree
from slice_engine.bench.single_prompt import BodyWriter, base, body_of
from slice_engine.bench.specfix import specfix
from slice_engine.readers.docstring.specification import specify
from slice_engine.runtime.models.protocol import Models
from slice_engine.syntax.change import Change
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace


@dataclass(frozen=True)
class NamedMethod:
    name: str
    method: Method | Callable[[BodyWriter], Candidate]
    """The parts of our pipeline, or a method that does not treat the contract apart."""
    reader: Reader | None = None

    def write(
        self, module: Module, function: Function, settings: Settings, models: Models
    ) -> Change:
        if not isinstance(self.method, Method):
            writer = BodyWriter(module, function, settings, models.model(settings))
            return body_of(self.method(writer)).change(module, function)
        settings = replace(settings, reader=self.reader or settings.reader)
        return pipeline.generate(module, function, settings, models, self.method).change

    def choose(
        self,
        module: Module,
        function: Function,
        settings: Settings,
        models: Models,
        recorded: Sequence[str],
    ) -> Change:
        """Run selection alone, guards aside."""
        method = self.method if isinstance(self.method, Method) else Method(selection=False)
        runner = CandidateRunner(
            specify(function), module, function, settings, Workspace(), method.precautions
        )
        rounds = Rounds(runner, models, method)
        replies = [f"```python\n{code}\n```" for code in recorded]
        selection = rounds.among(replies if method.selection else replies[:1])
        return selection.body.change(module, function)


METHODS = {
    "base": NamedMethod("base", base),
    "codetree": NamedMethod("codetree", codetree),
    "specfix": NamedMethod("specfix", specfix),
    "published": NamedMethod("published", PUBLISHED, Reader.MODEL),
    "default": NamedMethod("default", DEFAULT),
}


def without(part: str) -> NamedMethod:
    return NamedMethod(f"no-{part}", replace(DEFAULT, **{part: False}))
