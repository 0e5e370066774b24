"""One prompt for the contract and the body together: `base`, and what the baselines build on."""

import inspect
from dataclasses import replace

from slice_engine.actions.generate.body import Body
from slice_engine.actions.generate.candidate import Candidate
from slice_engine.actions.generate.context import header_of
from slice_engine.actions.generate.prompt import failures_in_words, request_candidates
from slice_engine.actions.generate.runner import CandidateRunner
from slice_engine.base.errors import SliceError
from slice_engine.base.settings import Settings
from slice_engine.readers.docstring.specification import specify
from slice_engine.runtime.models.protocol import Message, Model, Request
from slice_engine.syntax.function import Function
from slice_engine.syntax.indentation import indented
from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace

MOST_BODIES = 9

_INSTRUCTION = (
    "You are an expert Python programmer. Start the function with one assert statement for each "
    "condition that its docstring places on the inputs, types first. Check nothing else. Then "
    "compute the result."
)
# The other methods get worked examples for reading and guarding, so this one does too.
_EXAMPLE = (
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
_MOST_PROSE_TOKENS = 192


class BodyWriter:
    """Asks a model about one function, and tries each body on the examples."""

    def __init__(
        self, module: Module, function: Function, settings: Settings, model: Model
    ) -> None:
        self._module, self.function, self._model = module, function, model
        self.description = inspect.cleandoc(function.docstring)
        self.runner = CandidateRunner(specify(function), module, function, settings, Workspace())
        self.candidates: list[Candidate] = []

    def request(self, description: str) -> Request:
        request = request_candidates(self._module, self.function, description, Workspace())
        messages = (
            Message("system", _INSTRUCTION),
            Message("user", _EXAMPLE[0]),
            Message("assistant", _EXAMPLE[1]),
            request.messages[-1],
        )
        most_tokens = request.most_tokens + _ROOM_FOR_ASSERTIONS
        return replace(request, messages=messages, temperatures=(0.0,), most_tokens=most_tokens)

    def bodies(self, request: Request) -> list[Candidate]:
        replies = enumerate(self._model.complete(request), len(self.candidates) + 1)
        written = [self.runner.scored(number, reply) for number, reply in replies]
        self.candidates += written
        return written

    def prose(self, question: str, most_tokens: int = _MOST_PROSE_TOKENS) -> str:
        """Ask about the task, which is put before the question."""
        task = f"{header_of(self.function.node)}\n{self.description}\n\n{question}"
        messages = Message("system", "Answer briefly, and write no code."), Message("user", task)
        [reply] = self._model.complete(Request(messages, most_tokens, "Thinking"))
        return reply.text.strip()

    def shown(self, candidate: Candidate) -> str:
        """Return a candidate with its failures, for a question about it."""
        code = indented(body_of(candidate).code)
        failures = failures_in_words(candidate.failures)
        verdict = f"These examples fail:\n{failures}" if failures else "No example fails."
        return f"```python\n{header_of(self.function.node)}\n{code}\n```\n{verdict}"


def base(writer: BodyWriter) -> Candidate:
    return writer.bodies(writer.request(writer.description))[0]


def body_of(candidate: Candidate) -> Body:
    if not candidate.body:
        raise SliceError(f"the model gave no usable code ({candidate.problem})")
    return candidate.body
