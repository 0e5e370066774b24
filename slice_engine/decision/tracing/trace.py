"""What a function does with its arguments, as a run on symbols has shown it."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from functools import cached_property
from typing import NamedTuple

from slice_engine.contract.conditions import Predicate
from slice_engine.interpreter.values import Class, Value
from slice_engine.workspace.file import Location, Routine


class Source(Enum):
    DOCSTRING = "docstring"
    CODE = "code"
    ANNOTATION = "annotation"


class Error(NamedTuple):
    """What a check raises."""

    name: str = ""
    """The exception's name as the code spells it, or empty if that is not known."""
    spelled_at: Location | None = None
    bases: frozenset[str] | None = None
    """The names of the exception's class and of all its bases, if they could be read."""
    message: str = ""
    """With `{name}` or `{}` for each value that is filled in."""
    is_exit: bool = False


class Check(NamedTuple):
    refused: Predicate
    """True of the refused arguments. A part that could not be lifted is `NOT_READ`."""
    concerns: frozenset[str]
    unread: frozenset[str]
    untyped: frozenset[str]
    place: Location
    entry: Location
    """The check itself, or the call in the first function that leads to it."""
    error: Error
    helpers: tuple[Routine, ...] = ()
    is_meant: bool = True
    """Whether the check serves this function's contract, and not just a helper's own needs."""
    is_case_blind: bool = False
    once_reached: Predicate | None = None
    """What is refused once the check is reached, if an earlier `return` has an unread test."""
    source: Source = Source.CODE
    is_enforced: bool = True
    """False for an annotation that nothing checks."""

    @property
    def is_final(self) -> bool:
        """Whether the check calls a value wrong, and not merely unimplemented."""
        return "NotImplemented" not in self.error.name


class Handling(Enum):
    """How a function handles a special case."""

    BRANCH = auto()
    CLAMP = auto()
    CLIP = auto()
    """A clamp whose limits are not read."""
    WORKAROUND = auto()
    """As by `abs(n)` or `n or 1`, which may only be there to avoid a crash."""


@dataclass(frozen=True)
class SpecialCase:
    concerns: frozenset[str]
    place: Location
    handling: Handling
    lift: Callable[[], Predicate]

    @cached_property
    def test(self) -> Predicate:
        """True of the values in the special case. It is lifted late, since few are asked for."""
        return self.lift()


class CheckChance(IntEnum):
    """How likely code that was not followed is to check what it is given."""

    CHOICES = auto()
    """Numerical or standard code, which refuses only an unknown option."""
    SOME = auto()
    LIKELY = auto()


class Escape(NamedTuple):
    """A call that was not followed."""

    concerns: frozenset[str]
    spelling: str
    entry: Location
    check_chance: CheckChance
    is_foreign: bool
    is_statement: bool
    """Whether its result is thrown away."""


class CallSite(NamedTuple):
    """A call that the function itself makes, to another of the project or to itself."""

    callee: ast.AST
    entry: Location
    bound: dict[str, Value]


class Stored(NamedTuple):
    concerns: frozenset[str]
    owner: Class | None = None
    attribute: str = ""


@dataclass
class Trace:
    checks: list[Check] = field(default_factory=list)
    special_cases: list[SpecialCase] = field(default_factory=list)
    escapes: list[Escape] = field(default_factory=list)
    calls: list[CallSite] = field(default_factory=list)
    stored: list[Stored] = field(default_factory=list)
    respelled: set[str] = field(default_factory=set)
    """The arguments that are normalised or looked up, so that more choices may be accepted."""
    raised: set[str] = field(default_factory=set)
    """The exceptions that are raised for reasons that we cannot tie to an argument."""
    changed_by: str | None = None
    """A decorator that may give the body other arguments than its caller did."""
    is_complete: bool = True

    def about(self, names: frozenset[str]) -> "Trace":
        """Return the part of the trace that concerns some parameters."""
        return Trace(
            [check for check in self.checks if check.concerns & names],
            [case for case in self.special_cases if case.concerns & names],
            [escape for escape in self.escapes if escape.concerns & names],
            self.calls,
            [stored for stored in self.stored if stored.concerns & names],
            self.respelled,
            self.raised,
            self.changed_by,
            self.is_complete,
        )
