"""The methods that can be compared. Each turns a stub into a finished module."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, replace

from slice_engine.actions.generate import pipeline
from slice_engine.actions.generate.candidate import UnusableError, body_from
from slice_engine.actions.generate.method import DEFAULT, PUBLISHED, Method
from slice_engine.actions.generate.prompt import request_candidates
from slice_engine.actions.generate.rounds import Rounds
from slice_engine.base.errors import SliceError
from slice_engine.base.settings import Reader, Settings
from slice_engine.readers.docstring.specification import specify
from slice_engine.runtime.models.protocol import Message, Models
from slice_engine.syntax.change import Change
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace

_BASE_INSTRUCTION = (
    "You are an expert Python programmer. Start the function with one assert statement for each "
    "condition that its docstring places on the inputs, types first. Check nothing else. Then "
    "compute the result."
)
# The other methods get worked examples for reading and guarding, so this one does too.
_BASE_EXAMPLE = (
    "Complete the function `mean`. Reply with the whole function in one code block.\n\n```python\n"
    'def mean(marks, places):\n    """Return the mean mark, rounded to some decimal places.\n'
    '    marks must be a non-empty list of numbers, and places must be an integer.\n    """\n```',
    "```python\ndef mean(marks, places):\n"
    "    assert isinstance(marks, list)\n"
    "    assert len(marks) > 0\n"
    "    assert all(isinstance(mark, (int, float)) for mark in marks)\n"
    "    assert isinstance(places, int)\n"
    "    return round(sum(marks) / len(marks), places)\n```",
)
_ROOM_FOR_ASSERTIONS = 192


@dataclass(frozen=True)
class Entrant:
    name: str
    method: Method | None
    """None stands for one undivided prompt."""
    reader: Reader | None = None

    def write(
        self, module: Module, function: Function, settings: Settings, models: Models
    ) -> Change:
        if not self.method:
            return _undivided(module, function, settings, models)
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
        method = self.method or replace(DEFAULT, selection=False)
        rounds = Rounds(specify(function), module, function, settings, models, method, Workspace())
        replies = [f"```python\n{code}\n```" for code in recorded]
        return rounds.among(replies[: None if method.selection else 1]).body.change(
            module, function
        )


METHODS = {
    "base": Entrant("base", None),
    "published": Entrant("published", PUBLISHED, Reader.MODEL),
    "default": Entrant("default", DEFAULT),
}


def without(part: str) -> Entrant:
    return Entrant(f"no-{part}", replace(DEFAULT, **{part: False}))


def _undivided(module: Module, function: Function, settings: Settings, models: Models) -> Change:
    request = request_candidates(
        module, function, inspect.cleandoc(function.docstring), Workspace()
    )
    messages = (
        Message("system", _BASE_INSTRUCTION),
        Message("user", _BASE_EXAMPLE[0]),
        Message("assistant", _BASE_EXAMPLE[1]),
        request.messages[-1],
    )
    most_tokens = request.most_tokens + _ROOM_FOR_ASSERTIONS
    request = replace(request, messages=messages, temperatures=(0.0,), most_tokens=most_tokens)
    [reply] = models.model(settings).complete(request)
    try:
        return body_from(reply, module, function).change(module, function)
    except UnusableError as error:
        raise SliceError(f"the model gave no usable code ({error})") from error
