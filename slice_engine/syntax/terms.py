"""What an expression stands for, as far as its own block of code can tell.

A term is plain data, so it can be cached. The resolver follows it into other files. Wherever a
term is wanted, None stands for an expression of which nothing is known.
"""

from typing import TypeAlias

from msgspec import Struct


class _Term(Struct, frozen=True, tag=True, array_like=True, cache_hash=True):
    pass


class Literal(_Term, frozen=True):
    code: str


class Global(_Term, frozen=True):
    """A name that no function around it binds: the module's, or a builtin."""

    name: str
    assigned: "Term | None" = None
    """In a module's own statements, what the lines just above gave it."""


class Imported(_Term, frozen=True):
    module: str
    """With its leading dots."""
    name: str | None = None


class Defined(_Term, frozen=True):
    """A function or class of this module, before its decorators are applied."""

    qualified_name: str


class Attribute(_Term, frozen=True):
    owner: "Term"
    name: str


class Instance(_Term, frozen=True):
    """An object of this class, or of a subclass."""

    of: "Term"


class Subclass(_Term, frozen=True):
    """This class or a subclass, as `cls` is."""

    of: "Term"


class Super(_Term, frozen=True):
    within: Defined


class Result(_Term, frozen=True):
    """What a call gives. Arguments are kept only where they may make the result known."""

    callee: "Term"
    arguments: "tuple[Term | None, ...] | None" = None
    keywords: "tuple[tuple[str, Term | None], ...]" = ()


class Entered(_Term, frozen=True):
    """What `with` gives."""

    manager: "Term"


class Awaited(_Term, frozen=True):
    awaitable: "Term"


class Operation(_Term, frozen=True):
    operator: str
    """The name of its class in `ast`, such as Add, Lt, Not, Tuple or Subscript."""
    operands: "tuple[Term, ...]"


class Item(_Term, frozen=True):
    """A loop's variable. Items of one loop go in step."""

    loop: int
    of: "Term"


class Variable(_Term, frozen=True):
    """A value that is not known, and that an enclosing test may narrow."""

    name: str
    binding: int
    """Tells apart the values that one name has in turn."""


Term: TypeAlias = (
    Literal | Global | Imported | Defined | Attribute | Instance | Subclass | Super | Result
    | Entered | Awaited | Operation | Item | Variable
)  # fmt: skip
