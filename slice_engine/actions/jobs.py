"""Run a job on the functions of one module in turn. Each sees the changes made before it."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ParamSpec, TypeVar

from slice_engine.actions.results import Result
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.limits import TOO_DEEP, TOO_LARGE
from slice_engine.base.settings import Code, Reader, Settings
from slice_engine.checks.finding import is_silenced
from slice_engine.readers.docstring.specification import specify
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Place

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class JobStep:
    """What the job did to one function: its result, or the error."""

    name: str
    place: Place
    result: Result | None
    error: str | None
    module: Module
    """The module after this step."""


def parse_whole(text: str, path: Path | None = None) -> Module:
    """Parse a module that is about to be checked or changed, and so must be free of errors.

    A notebook may have some, since each costs only its own cell.
    """
    module = Module(text, path)
    if module.is_too_large:
        raise SliceError(TOO_LARGE)
    if not module.cells and (error := module.syntax_error):
        line, column = module.lines.position(error[0].start)
        raise UnparsableError(error[1], line + 1, column + 1)
    return module


class UnparsableError(SliceError):
    def __init__(self, cause: str, line: int, column: int) -> None:
        super().__init__(cause, line, column)
        self.cause, self.line, self.column = cause, line, column

    def __str__(self) -> str:
        return f"syntax error on line {self.line}: {self.cause}"


def guardable(
    module: Module, settings: Settings, among: Container[str] | None = None
) -> list[Function]:
    """Return the implemented functions that may have a contract, and no ignore comment.

    `among` holds the qualified names of those that have one, if that is already known.
    """

    def has_contract(function: Function) -> bool:
        if among is not None:
            return function.qualified_name in among
        spec = specify(function)
        return settings.reader is Reader.MODEL or bool(
            spec.conditions or spec.unread or spec.conflicts
        )

    return [
        function
        for function in module.documented
        if function.signature.parameters
        and not (function.is_stub or function.is_declaration)
        and has_contract(function)
        and not is_silenced(module.lines, function.header_spans, Code.UNENFORCED)
    ]


def run_steps(
    module: Module,
    functions: Sequence[Function],
    job: Callable[[Module, Function], Result],
    *,
    keep_failing: bool,
) -> Iterator[JobStep]:
    """Without `keep_failing`, a change whose examples fail is reported and not applied."""
    original = module

    def turn(module: Module, function: Function, place: Place) -> tuple[Result, Module]:
        _require_parsable_cell(original, place)
        result = job(module, module.keyed(original.key_of(function)))
        if result.change.after != result.change.before and (keep_failing or not result.failures):
            module, _ = result.change.applied(module)
        return result, module

    for function in functions:
        place = original.place(function.name_span.start)
        done = attempt(turn, module, function, place)
        if isinstance(done, SliceError):
            yield JobStep(function.qualified_name, place, None, str(done), module)
        else:
            result, module = done
            yield JobStep(function.qualified_name, place, result, None, module)


def attempt(
    work: Callable[_Arguments, _Result], *args: _Arguments.args, **kwargs: _Arguments.kwargs
) -> _Result | SliceError:
    """Return the result, or the error if it concerns only this function, so that others go on."""
    try:
        return work(*args, **kwargs)
    except SetupError:
        raise
    except SliceError as error:
        return error
    except RecursionError:
        return SliceError(TOO_DEEP)


def _require_parsable_cell(module: Module, place: Place) -> None:
    for span, cause in module.syntax_errors if place.cell else ():
        error = module.place(span.start)
        if error.cell == place.cell:
            raise UnparsableError(cause, error.line, error.column)
