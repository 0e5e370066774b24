"""What a block defines and calls, as plain data. Spans count from the start of the block."""

from enum import Enum, auto

from msgspec import Struct

from slice_engine.syntax.terms import Term
from slice_engine.syntax.text import Span

STAR = "*"


class _Data(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    pass


class Call(_Data, frozen=True):
    span: Span
    callee: Term
    arguments: tuple[Term | None, ...] = ()
    """Only the first."""
    within: str = ""
    """The qualified name of the definition around it."""


class Slot(_Data, frozen=True):
    """A parameter, as a call sees it."""

    name: str
    is_positional: bool
    keyword: str | None
    is_required: bool = False
    default: Term | None = None
    is_converted: bool = False
    aliases: tuple[str, ...] = ()
    annotation: str | None = None
    """Kept only where pydantic coerces the argument to it."""
    type_words: frozenset[str] = frozenset()
    """The names within that annotation. `slots_of` fills them in."""


class Wrapping(Enum):
    """What a function would do, as a decorator, to the calls of what it decorates."""

    KEEPS = auto()
    MAKES_KEEPER = auto()
    """It returns a decorator that keeps them."""
    ALTERS = auto()
    UNKNOWN = auto()


class Definition(_Data, frozen=True):
    """A callable. It holds no position, so that it stays the same while its body is edited."""

    qualified_name: str
    slots: tuple[Slot, ...] = ()
    """Without the receiver."""
    has_receiver: bool = False
    decorators: tuple[Term | None, ...] = ()
    returns: Term | None = None
    returns_receiver: bool = False
    yields: Term | None = None
    is_async: bool = False
    is_setter: bool = False
    is_overload: bool = False
    variadic: str | None = None
    keywords: str | None = None
    is_partial: bool = False
    """Whether a base class may add parameters in front of these."""
    is_generated: bool = False
    """Whether a library makes it from a class's fields."""
    is_coercing: bool = False
    has_options: bool = False
    """Whether click's options give it its arguments."""
    documents_parameters: bool = False
    """Whether its docstring lists the parameters, and so vouches for them past any decorator."""
    wrapping: Wrapping = Wrapping.UNKNOWN

    @property
    def name(self) -> str:
        return self.qualified_name.rpartition(".")[2]

    @property
    def owner(self) -> str:
        return self.qualified_name.rpartition(".")[0]

    @property
    def called_as(self) -> str:
        is_builder = self.has_receiver and self.name in ("__init__", "__new__")
        return self.owner.rpartition(".")[2] if is_builder else self.name


class Class(_Data, frozen=True):
    qualified_name: str
    bases: tuple[Term | None, ...]
    metaclass: tuple[Term | None, ...]
    """Empty where none is named."""
    decorators: tuple[Term | None, ...]
    members: dict[str, Term | None]
    """What its body binds."""
    attributes: dict[str, Term | None]
    """What its instances hold."""
    keywords: dict[str, Term | None]
    """Those after its bases, and those of its decorators."""
    converted: frozenset[str]
    """The fields that its hooks and validators may change, inherited ones and a subclass's too."""
    has_init_vars: bool


class Summary(_Data, frozen=True):
    """What other files may know of a block."""

    bindings: tuple[tuple[str, Term | None], ...] = ()
    """The module's names, in the order that they are bound. STAR is a star import."""
    exports: tuple[str | None, ...] | None = None
    """What it puts into `__all__`. None among them is something that we cannot read."""
    definitions: tuple[Definition, ...] = ()
    classes: tuple[Class, ...] = ()
    rebound: frozenset[str] = frozenset()
    """The global names that its functions assign. STAR stands for any."""
    stored: frozenset[str] = frozenset()
    """The attributes that it sets or patches from outside their class, and the names it mutates."""
    for_typing: frozenset[str] = frozenset()
    """The names that only a type checker sees bound."""


class Outline(_Data, frozen=True):
    summary: Summary
    calls: tuple[Call, ...] = ()
    headers: tuple[tuple[Span, ...], ...] = ()
    """For each definition, the places where a comment can silence its findings."""
