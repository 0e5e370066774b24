"""What an expression stands for, as far as its own block of code can tell.

A term is plain data, so it can be cached. The resolver follows it into other files. Wherever a
term is wanted, None stands for an expression of which nothing is known.
"""

from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import astuple


class _Term(Struct, frozen=True, tag=True, array_like=True, cache_hash=True, gc=False):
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


class Declared(_Term, frozen=True):
    """An annotated assignment. The annotation answers where the value does not."""

    value: "Term"
    annotation: "Term"


class Setter(_Term, frozen=True):
    """What an assignment to an attribute calls."""

    owner: "Term"
    name: str


class Variable(_Term, frozen=True):
    """A local name. Even where its value is not known, an enclosing test may narrow it."""

    name: str
    binding: int
    """Tells apart the values that one name has in turn."""
    value: "Term | None" = None
    is_fresh: bool = False
    """Whether nothing can have mutated the value since it was assigned."""


Term: TypeAlias = (
    Literal | Global | Imported | Defined | Attribute | Instance | Subclass | Super | Result
    | Entered | Awaited | Operation | Declared | Setter | Variable
)  # fmt: skip


def parts_of(term: Term) -> list[Term]:
    """Return a term and all the terms within it."""
    found = [term]
    for part in found:  # It grows as it is read.
        if type(part) is Variable:
            found += (part.value,) if part.value else ()
        elif type(part) is Operation:
            found += part.operands
        elif type(part) is Result:
            found.append(part.callee)
            found += filter(None, part.arguments or ())
            found += (it for _, it in part.keywords if it) if part.keywords else ()
        elif type(part) is not Literal:
            found += [it for it in astuple(part) if isinstance(it, _Term)]  # type: ignore[misc]
    return found


def named(dotted_name: str) -> Term:
    """Return the term for a name of the module's, such as `rules.Mode`."""
    owner, _, name = dotted_name.rpartition(".")
    return Attribute(named(owner), name) if owner else Global(name)


def code_of(term: Term | None) -> str:
    """Spell a type alias's term as code, with `...` for any part that is no type or constant."""
    match term:
        case Literal(code):
            return code
        case Global(name) | Defined(name):
            return name
        case Attribute(owner, name):
            return f"{code_of(owner)}.{name}"
        case Operation("Tuple", items):
            return f"({', '.join(map(code_of, items))},)"
        case Operation("Subscript", (generic, items)):
            return f"{code_of(generic)}[{code_of(items)}]"
        case Operation("BitOr", members):
            return " | ".join(map(code_of, members))
        case Result(callee, tuple(arguments), keywords):
            named = (f"{name}={code_of(value)}" for name, value in keywords)
            return f"{code_of(callee)}({', '.join([*map(code_of, arguments), *named])})"
    return "..."


def without_variables(term: Term | None) -> Term | None:
    while isinstance(term, Variable):
        term = term.value
    return term
