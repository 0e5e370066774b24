"""What a term can turn out to be, once it is followed through the project."""

from dataclasses import dataclass

from slice_engine.flow.outline import Class
from slice_engine.syntax.terms import Term
from slice_engine.workspace.file import File
from slice_engine.workspace.modules import Found
from slice_engine.workspace.parts import Routine


@dataclass(frozen=True, slots=True)
class Known:
    """Something of Python's or of a library's that we know by its name, such as `functools.cache`."""

    name: str


@dataclass(frozen=True, slots=True)
class Expression:
    """Something that may have a plain value."""

    file: File
    term: Term
    via: frozenset[str] = frozenset()
    """The global names and attributes on the way to it. Other code could set them."""


def expression(file: File, term: Term | None) -> Expression | None:
    return None if term is None else Expression(file, term)


@dataclass(frozen=True, slots=True)
class Type:
    file: File
    qualified_name: str

    @property
    def outline(self) -> Class:
        outline = self.file.summary.class_named(self.qualified_name)
        assert outline, "a name that two classes share gives no type"
        return outline

    @property
    def name(self) -> str:
        return self.qualified_name.rpartition(".")[2]


@dataclass(frozen=True, slots=True)
class Object:
    """A class, or an instance of it."""

    type: Type
    is_instance: bool
    is_exact: bool = True
    """False where a subclass may stand in its place."""
    is_super: bool = False


@dataclass(frozen=True, slots=True)
class Callee:
    routine: Routine
    receiver: Object | None = None
    needs_receiver: bool = False
    """Whether the call passes the receiver itself, as `Bucket.take(bucket, 1)` does."""
    is_sure: bool = True
    """False where a decorator may give the function other arguments than the call does."""
    preset: tuple[Expression | None, ...] = ()
    preset_keywords: tuple[tuple[str, Expression | None], ...] = ()
    """What `functools.partial` has bound."""


@dataclass(frozen=True, slots=True)
class Wrapped:
    """A coroutine or a context manager, with what it gives."""

    inner: "Meaning | None"
    is_awaitable: bool


Meaning = Found | Known | Expression | Object | Callee | Wrapped
