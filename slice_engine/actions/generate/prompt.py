"""The requests for candidates. They show the functional view, and never the contract."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace

from slice_engine.actions.generate.candidate import Candidate
from slice_engine.actions.generate.context import class_context, header_of, module_context
from slice_engine.actions.results import ExampleResult
from slice_engine.base.wording import one_line
from slice_engine.runtime.models.protocol import Message, Request
from slice_engine.syntax.function import Function
from slice_engine.syntax.indentation import indented
from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace

TEMPERATURES: tuple[float, ...] = (0.0, 0.7, 0.7, 0.7, 0.7)
_MOST_TOKENS = 384

_MOST_CALLS_SHOWN = 3
_WHOLE_FUNCTION = "Reply with the whole function in one code block."
_SCRIPT_LINE = re.compile(r"```|\n(?:print|assert|if __name__|# ?(?:[Tt]est|[Ee]xample))")


def request_candidates(
    module: Module, function: Function, view: str, workspace: Workspace
) -> Request:
    header = header_of(function.node)
    docstring = textwrap.indent('"""' + view.replace('"""', "'''") + '\n"""', "    ")
    stub = f"{header}\n{docstring}"
    if function.is_method:
        members = "\n\n".join([*class_context(module, function), stub])
        stub = f"class {function.scopes[-1].name}:\n{textwrap.indent(members, '    ')}"
    code = "\n\n".join([*module_context(module, function, view, workspace), stub])
    what = f"the {'method' if function.is_method else 'function'} `{function.name}`"
    question = f"Complete {what}. {_WHOLE_FUNCTION}\n\n```python\n{code}\n```"
    return Request(
        (Message("system", "You are an expert Python programmer."), Message("user", question)),
        _MOST_TOKENS,
        "Writing candidates",
        TEMPERATURES,
        # Given the docstring too, a small model stops at once. Given less, it copies that out.
        opening=f"```python\n{header}",
        lead_in="\n    ",
        banned=('"""', "'''"),
        is_finished=_has_left_the_code,
    )


def request_repair(first: Request, function: Function, candidate: Candidate) -> Request:
    """Show the model a body of its own, and the calls on which that goes wrong."""
    assert candidate.body
    correct = f"Read the docstring again, and write a corrected `{function.name}`."
    # Greedy decoding tends to repeat the body that it is shown.
    temperatures = TEMPERATURES[1:]
    if failures := failures_in_words(candidate.failures):
        question = f"That is wrong. These examples fail:\n\n{failures}\n\n{correct}"
    elif faults := "\n".join(candidate.faults[:_MOST_CALLS_SHOWN]):
        question = f"That passes the examples, but it is wrong here:\n\n{faults}\n\n{correct}"
    else:
        question = (
            "That raises RecursionError on a large input. "
            f"Write `{function.name}` again with a loop, and no recursion."
        )
        temperatures = TEMPERATURES[:1]
    request = continued(first, candidate.body.code, f"{question} {_WHOLE_FUNCTION}")
    return replace(request, stage="Repairing the best candidate", temperatures=temperatures)


def continued(first: Request, body: str, question: str) -> Request:
    """Go on from a reply with that body."""
    code = f"{first.opening}\n{indented(body)}\n```"
    turns = Message("assistant", code), Message("user", question)
    return replace(first, messages=(*first.messages, *turns), reused_messages=0)


def failures_in_words(failures: Sequence[ExampleResult]) -> str:
    shown = failures[:_MOST_CALLS_SHOWN]
    return "\n".join(f"{one_line(example.source, 300)}: {example.failure}" for example in shown)


def _has_left_the_code(reply: str) -> bool:
    """Stop at the fence, or where the model goes on to try its function out."""
    return bool(_SCRIPT_LINE.search(reply, len("```python\n")))
