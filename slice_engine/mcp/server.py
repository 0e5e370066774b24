"""The tools. Their docstrings are what the agent is told of them."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from slice_engine import __version__
from slice_engine.base.errors import SliceError
from slice_engine.base.wording import counted
from slice_engine.mcp.commands import CommandOutput, run
from slice_engine.mcp.pages import Pages

_INSTRUCTIONS = """\
A Python docstring says what a function does and what its inputs must satisfy. Before you write a \
documented function's body, call `contract`. Then give your candidates to `submit_body`, and apply the \
diff that it returns. After you edit Python, call `check`. No tool changes a file."""
_ONLY_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
# Clients ask the user before such a call. The sandbox cannot stop every effect on every system.
_RUNS_CODE = ToolAnnotations(read_only_hint=False, destructive_hint=True)
_RULES = ("--reader", "rules")
_TARGET = "a file, a folder, or FILE::Qualified.name, from the project's folder"
Targets = Annotated[list[str], Field(description=f"Each is {_TARGET}")]
Page = Annotated[int, Field(description="Which page of a long answer")]


def build_server(folder: Path, python: str | None) -> MCPServer[Any]:
    server = MCPServer[Any](
        "slice", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    reading_tool = server.tool(annotations=_ONLY_READS, structured_output=False)
    running_tool = server.tool(annotations=_RUNS_CODE, structured_output=False)
    interpreter, pages = [f"--python={python}"] if python else [], Pages()

    async def answer(
        words: Sequence[str],
        targets: Sequence[str],
        page: int,
        show: Callable[[CommandOutput], str],
        given: str = "",
    ) -> str:
        async def text() -> str:
            return show(await run(folder, [*words, *interpreter], targets, given))

        try:
            return await pages.of((*words, *targets, given), page, text)
        except SliceError as error:
            raise ToolError(str(error)) from error

    @reading_tool
    async def contract(targets: Targets, page: Page = 1) -> str:
        """Give each documented function's conditions on its inputs, and whether its code enforces
        them. For a stub or a function named, also give the functional view: the docstring without
        those conditions. Write a body from that view, and leave the checks to `submit_body`."""
        return await answer(
            ["explain", "--json", *_RULES], targets, page, partial(_contracts, targets)
        )

    @reading_tool
    async def check(targets: Targets, page: Page = 1) -> str:
        """Report calls that break a contract, checks that disagree with their docstring or can never
        fire, and documented conditions that nothing enforces. It runs no code."""
        return await answer(["check"], targets, page, _result_first)

    @running_tool
    async def guard(targets: Targets, page: Page = 1) -> str:
        """Return a diff that adds a guard for each documented condition that the code does not
        enforce, with the reason for any that is held back. Bodies stay as they are. It may run, in a
        sandbox, the code that makes the examples' arguments."""
        return await answer(["guard", *_RULES], targets, page, _report_first)

    @running_tool
    async def examples(targets: Targets, page: Page = 1) -> str:
        """Run the docstrings' examples in a sandbox, and give expected and actual for each failure."""
        return await answer(["examples"], targets, page, _result_first)

    @running_tool
    async def submit_body(
        target: Annotated[str, Field(description="The function, as FILE::Qualified.name")],
        bodies: Annotated[
            list[str],
            Field(
                min_length=1,
                max_length=20,
                description="Best first. Each is the statements, or the whole `def` with its imports.",
            ),
        ],
        page: Page = 1,
    ) -> str:
        """Run your candidate bodies in a sandbox on the docstring's examples and on boundary inputs,
        choose the best, and put a guard for each condition at its entry. Returns the evidence and a
        diff, which is yours to apply."""
        if "::" not in target:
            raise ToolError("name the function, as FILE::Qualified.name")
        words = ["generate", "--bodies", "-", *_RULES]
        return await answer(words, [target], page, _report_first, json.dumps(bodies))

    return server


def _report_first(output: CommandOutput) -> str:
    return output.report + output.result


def _result_first(output: CommandOutput) -> str:
    return output.result + output.report


def _contracts(targets: Sequence[str], output: CommandOutput) -> str:
    """Give the functional view only where a body may be written: of a stub, or a function named."""
    named = {target.partition("::")[0] for target in targets if "::" in target}
    texts, silent = [], 0
    for function in json.loads(output.result).get("functions", []):
        lines = [*_conditions(function)]
        if function["is_stub"] or Path(function["path"]) in map(Path, named):
            lines = lines or ["- no condition was read"]
            lines.append(f"Functional view:\n{function['functional_view']}")
        if lines:
            heading = f"{function['path']}::{function['name']} (line {function['line']})"
            texts.append("\n".join([heading, *lines]))
        else:
            silent += 1
    if silent:
        texts.append(f"No condition was read in {counted(silent, 'documented function')}.")
    return output.report + "\n\n".join(texts)


def _conditions(function: dict[str, Any]) -> Iterator[str]:
    for row in function["conditions"]:
        status = f" ({row['status']})" if row["status"] else ""
        yield f"- {row['condition']}: `{row['check']}`{status}"
    for row in function["set_aside"]:
        yield f"- no guard for {row['condition']}: {row['reason']}"
    for sentence in function["unread"]:
        yield f"- not understood, so check it yourself: {sentence}"
