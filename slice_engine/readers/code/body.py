"""What a function's own code does with its arguments. Spans count from the start of its block."""

import re
from enum import Enum, auto
from typing import TypeAlias

from msgspec import Struct

from slice_engine.readers.code.formulas import Formula
from slice_engine.syntax.terms import Term
from slice_engine.syntax.text import Span

Path: TypeAlias = tuple[Formula, ...]
"""The tests that are all true on the way to a statement, outermost first."""

SOUNDS_LIKE_A_CHECK = re.compile(
    r"check|valid|verif|ensure|assert|require|expect|guard|sanit|^_*(?:as_|raise|fail|die|abort)",
    re.IGNORECASE,
)
"""A name never makes a helper count as a check. It only makes an unreadable one a reason for doubt."""


class _Data(Struct, frozen=True, array_like=True, omit_defaults=True):
    pass


class Form(Enum):
    """How a check is written, and so what its span covers."""

    IF = auto()
    """The test of an `if` whose body does nothing but raise."""
    ASSERT = auto()
    """The test of an `assert`."""
    IMPLICIT = auto()
    """An operation that fails by itself, such as a look-up in a literal table."""
    OTHER = auto()


class Raised(_Data, frozen=True):
    name: str
    """As it is spelled. It is empty where it is not known."""
    term: Term | None = None
    span: Span | None = None


class Refusal(_Data, frozen=True):
    """A way to a `raise`, or to a failing `assert`."""

    path: Path
    span: Span
    statement: int
    """The index of the body statement that holds it."""
    raised: Raised
    form: Form = Form.OTHER
    message: str = ""
    """How its message begins."""


class Handover(_Data, frozen=True):
    """A call, or an assignment to an attribute, that gives other code the chance to check."""

    path: Path
    span: Span
    statement: int
    callee: Term | None
    spelling: str
    arguments: tuple[Formula, ...] = ()
    keywords: tuple[tuple[str, Formula], ...] = ()
    """Also `self.name`, for each argument that was stored before a call on `self`."""
    spread: Formula | None = None
    """What goes in by `*` or `**`."""
    is_on_receiver: bool = False
    is_statement: bool = False
    """Whether its result is thrown away."""
    is_caught: bool = False
    """Whether a handler around it may turn its exception into another."""

    @property
    def name(self) -> str:
        return self.spelling.rpartition(".")[2]

    @property
    def is_assignment(self) -> bool:
        return self.spelling.endswith("=")

    @property
    def may_check(self) -> bool:
        """Whether it is a call whose name sounds like a check."""
        return not self.is_assignment and bool(SOUNDS_LIKE_A_CHECK.search(self.name))


class Manner(Enum):
    """How some values are given a treatment of their own."""

    BRANCH = auto()
    CLAMP = auto()
    ASIDE = auto()
    """By `abs(n)` or `n or 1`, which as often keeps off a crash as it gives them a meaning."""


class Branch(_Data, frozen=True):
    """Values that are given a treatment of their own, and are not refused."""

    test: Formula
    span: Span
    manner: Manner = Manner.BRANCH


class Flaw(_Data, frozen=True):
    span: Span
    message: str
    is_sure: bool = True


class Body(_Data, frozen=True):
    refusals: tuple[Refusal, ...] = ()
    handovers: tuple[Handover, ...] = ()
    branches: tuple[Branch, ...] = ()
    dead_guards: tuple[Flaw, ...] = ()
    used: tuple[str, ...] = ()
    """The arguments that it reads."""
    always_used: tuple[str, ...] = ()
    """Those that it reads on every path, other than to test them."""
    respelled: tuple[str, ...] = ()
    """Those that it normalises or looks up in a table, so that it may know choices of its own."""
    unpacked: tuple[str, ...] = ()
    """Those that it takes apart in a way that fails for any other length."""
    stored: tuple[tuple[str, str], ...] = ()
    """Each `self.name` that is left holding an argument, with that argument."""
    raised: tuple[str, ...] = ()
    """The exceptions that it raises for a reason that we cannot tie to an argument."""
    opening: tuple[bool, ...] = ()
    """The first statements, as far as a guard may follow: for each, whether it has no effect."""
    answer: Formula | None = None
    """What it returns, if that is a test of its arguments or one of them."""
    is_lazy: bool = False
    """Whether it is a generator, whose checks wait for the first item."""
    is_unread: bool = False
    shielded: tuple[Span, ...] = ()
    """The bodies of each `with` and `try` that may swallow an exception in a way that was not read."""
