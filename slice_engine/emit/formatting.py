"""Lay out guards as the project's own formatter would."""

import subprocess
import textwrap
from collections.abc import Sequence
from pathlib import Path

from ruff.__main__ import find_ruff_bin  # type: ignore[import-untyped]

from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import indent_of

_RUFF_SECONDS = 20


def formatted(code: str, module: Module, function: Function) -> str:
    """Return the code as one unindented block. Ruff reads the project's line length and quotes."""
    own = indent_of(function.text)
    body = indent_of(
        module.lines.around(function.span_of(function.definition.body[0]).start).of(module.text)
    )
    unit = body[len(own) :] or "    "
    width = min(len(unit.expandtabs(4)), 16)
    depth = max(len((own + unit).expandtabs(4)) // width, 1)
    # Nesting gives ruff the room that the guards will really have.
    nest = "".join(f"{' ' * width * level}if _:\n" for level in range(depth))
    options = [f"indent-width={width}", "format.indent-style='space'", "format.line-ending='lf'"]
    result = run_ruff(nest + textwrap.indent(code, " " * width * depth), module.path, options)
    if result is None:  # A ruff configuration that ruff refuses costs only the wrapping.
        return "\n".join(_reindented(line, 4, unit) for line in code.split("\n"))
    lines = result.rstrip("\n").split("\n")[depth:]
    return "\n".join(_reindented(line[width * depth :], width, unit) for line in lines)


def run_ruff(source: str, path: Path | None, options: Sequence[str] = ()) -> str | None:
    """Format code as if it stood in that file, or return None if ruff refuses."""
    is_placed = path and path.suffix == ".py"
    place = [f"--stdin-filename={path.absolute()}"] if path and is_placed else ["--isolated", "-"]
    command = [find_ruff_bin(), "format", "--no-cache", *(f"--config={it}" for it in options)]
    result = subprocess.run(
        [*command, *place], input=source.encode(), capture_output=True, timeout=_RUFF_SECONDS
    )
    return None if result.returncode else result.stdout.decode()


def _reindented(line: str, width: int, unit: str) -> str:
    return unit * (len(indent_of(line)) // width) + line.lstrip(" ")
