"""What the interpreter knows of a value.

A constant or a tuple is itself, and so is a built-in class such as `int`. Everything else is one of
the classes here. They raise `Undecided` from `==`, `bool` and the like unless they know the answer,
so Python's own operations can be applied to partly known data, and give up where they must.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Final, NoReturn, TypeAlias

from msgspec import Struct

from slice_engine.workspace.file import Location, Part
from slice_engine.workspace.modules import ModuleSource

if TYPE_CHECKING:
    from slice_engine.interpreter.machine import Frame, Machine

Value: TypeAlias = Any

MISSING: Final = object()
"""Marks an empty slot. It is never a value of the program."""
CONTENT: Final = "<content>"
ESCAPED: Final = "<escaped>"
SHARED: Final = -1
MOST_ITEMS: Final = 400
VIEWS: Final = tuple[type, ...](map(type, ({}.keys(), {}.values(), {}.items())))


class Undecided(Exception):
    """The result depends on something that is not known."""


def _undecided(*_: object) -> NoReturn:
    raise Undecided


class Abstract:
    __slots__ = ()
    __bool__ = __len__ = __iter__ = __contains__ = __index__ = __float__ = _undecided
    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = __hash__ = _undecided
    __repr__ = __str__ = __format__ = _undecided


class Unknown(Abstract):
    """A value that is not known. Two of them are known to be equal only if they are one object."""

    __slots__ = ("operands", "operator", "symbols", "type")
    __match_args__ = ("operator", "operands")

    symbols: frozenset[str]
    """Set by `symbols_in`, when it is first asked."""

    def __init__(
        self, operator: str = "", operands: tuple[Value, ...] = (), type: type | None = None
    ) -> None:
        self.operator = operator
        """The class of `ast` or the function that made it from its operands."""
        self.operands = operands
        self.type = type
        """Its built-in class, where that is certain."""


class Store:
    """Something with slots that can be written. All writes go through the `Heap`."""

    __slots__ = ("born", "entries")

    def __init__(self, born: int, entries: dict[Any, Value]) -> None:
        self.born = born
        """The heap's mark when it was made, or SHARED once it belongs to a module."""
        self.entries = entries


class Container(Store, Abstract):
    """A list, a dict, a set or an iterator. Its content is replaced, and never changed in place."""

    __slots__ = ("type",)

    def __init__(self, born: int, kind: type, content: Any) -> None:
        self.born, self.type = born, kind
        self.entries = {ESCAPED: True} if content is None else {CONTENT: content}

    @property
    def is_known(self) -> bool:
        return ESCAPED not in self.entries

    @property
    def content(self) -> Any:
        if ESCAPED in self.entries or self.type is Iterator:
            raise Undecided
        return self.entries[CONTENT]

    def __bool__(self) -> bool:  # type: ignore[override]
        return self.type is Iterator or bool(self.content)

    def __len__(self) -> int:  # type: ignore[override]
        return len(self.content)

    def __iter__(self) -> Iterator[Value]:  # type: ignore[override]
        items: Iterator[Value] = iter(in_order(self.content))
        return items

    def __eq__(self, other: object) -> bool:  # type: ignore[override]
        return bool(self.content == (other.content if type(other) is Container else other))

    def __ne__(self, other: object) -> bool:  # type: ignore[override]
        return not self == other

    def __repr__(self) -> str:  # type: ignore[override]
        if self.type is set and self.content:
            return f"{{{repr(in_order(self.content))[1:-1]}}}"
        return repr(self.content)

    __hash__ = _undecided
    __str__ = __repr__  # type: ignore[assignment]


class Array(Store, Abstract):
    """A NumPy array. A small one has its elements as its content, in one flat tuple."""

    __slots__ = ("shape",)

    def __init__(self, born: int, shape: tuple[int, ...], items: tuple[Any, ...] | None) -> None:
        self.born, self.shape = born, shape
        self.entries = {ESCAPED: True} if items is None else {CONTENT: items}

    @property
    def items(self) -> tuple[Any, ...]:
        if ESCAPED in self.entries:
            raise Undecided
        items: tuple[Any, ...] = self.entries[CONTENT]
        return items

    def __bool__(self) -> bool:  # type: ignore[override]
        return bool(self.items[0]) if len(self.items) == 1 else _undecided()

    def __len__(self) -> int:  # type: ignore[override]
        return self.shape[0] if self.shape else _undecided()


class Distinct(Abstract):
    """A value that equals nothing but itself, such as a function or a class."""

    __slots__ = ()
    __hash__ = object.__hash__  # type: ignore[assignment]

    def __bool__(self) -> bool:  # type: ignore[override]
        return True

    def __eq__(self, other: object) -> bool:  # type: ignore[override]
        return _undecided() if (same := is_same(self, other)) is None else same

    def __ne__(self, other: object) -> bool:  # type: ignore[override]
        return not self == other


class ImportedModule(Distinct):
    __slots__ = ("found", "name")

    def __init__(self, found: ModuleSource, name: str) -> None:
        self.found, self.name = found, name


class External(Distinct):
    """Something that a compiled module holds, known only by its qualified name."""

    __slots__ = ("name",)
    __bool__ = __hash__ = __eq__ = _undecided

    def __init__(self, name: str) -> None:
        self.name = name


class Builtin(Distinct):
    """A compiled function whose behaviour we model."""

    __slots__ = ("model", "name")

    def __init__(self, name: str, model: Callable[[Machine, Arguments], Value]) -> None:
        self.name, self.model = name, model


class Closure(Store, Distinct):
    __slots__ = ("defaults", "frame", "node", "overloads", "qualified_name")

    def __init__(
        self, born: int, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, frame: Frame
    ) -> None:
        self.born, self.entries, self.node = born, {}, node
        self.frame = frame
        """Where it was defined."""
        self.qualified_name = frame.prefix + getattr(node, "name", "<lambda>")
        self.defaults: dict[ast.expr, Value] = {}
        self.overloads: list[ast.FunctionDef] = []

    @property
    def name(self) -> str:
        return self.qualified_name.rpartition(".")[2]


class Decorated(Distinct):
    """What decorators made of a function, with the function, in case they cannot be followed."""

    __slots__ = ("function", "outer")

    def __init__(self, outer: Value, function: Closure) -> None:
        self.outer, self.function = outer, function


class Partial(Distinct):
    """A callable with some arguments given: a bound method, or a `functools.partial`."""

    __slots__ = ("arguments", "callee")
    __hash__ = __eq__ = _undecided

    def __init__(self, callee: Value, arguments: Arguments) -> None:
        self.callee, self.arguments = callee, arguments


class Descriptor(Distinct):
    """A `property`, a `staticmethod` or a `classmethod`."""

    __slots__ = ("getter", "kind", "setter")

    def __init__(self, kind: type, getter: Value, setter: Value = None) -> None:
        self.kind, self.getter, self.setter = kind, getter, setter


class Class(Store, Distinct):
    """A class. Its members are worked out on demand, unless it is defined in a function."""

    __slots__ = ("frame", "lazy", "metaclass", "mro", "name", "node", "registered")

    def __init__(self, born: int, name: str, node: ast.ClassDef | None, frame: Frame) -> None:
        self.born, self.entries, self.name, self.node = born, {}, name, node
        self.frame = frame
        """The frame of the class's body."""
        self.lazy: dict[str, list[ast.stmt]] = {}
        """The statements that bind each member."""
        self.mro: list[Value] = [self]
        self.metaclass: Value = type
        self.registered: list[Value] = []
        """The classes that are declared to be its subclasses, by `ABCMeta.register`."""

    def defines(self, name: str) -> bool:
        return name in self.entries or name in self.lazy


class Instance(Store, Abstract):
    __slots__ = ("cls", "is_exact", "is_receiver", "made_at")

    def __init__(self, born: int, cls: Value, is_exact: bool = True, is_known: bool = True) -> None:
        self.born, self.cls = born, cls
        self.entries = {} if is_known and is_exact else {ESCAPED: True}
        self.is_exact = is_exact
        """False where it may be of a subclass."""
        self.made_at: SourceNode | None = None
        self.is_receiver = False
        """True for the `self` of a symbolic run, which keeps what is stored on it."""

    def _lacks(self, *methods: str) -> bool:
        """Whether it is certain to have `object`'s own behaviour for these."""
        return self.is_exact and all(
            not any(map(base.defines, methods)) if type(base) is Class else _is_bare(base)
            for base in mro_of(self.cls)
        )

    def __bool__(self) -> bool:  # type: ignore[override]
        return self._lacks("__bool__", "__len__") or _undecided()

    def __eq__(self, other: object) -> bool:  # type: ignore[override]
        sides = (side for side in (self, other) if type(side) is Instance)
        same = is_same(self, other) if all(side._lacks("__eq__") for side in sides) else None
        return _undecided() if same is None or type(other) is Array else same

    def __ne__(self, other: object) -> bool:  # type: ignore[override]
        return not self == other

    def __hash__(self) -> int:  # type: ignore[override]
        is_sure = self._lacks("__eq__") and (ESCAPED not in self.entries or self.born == SHARED)
        return id(self) if is_sure else _undecided()


class Super(Abstract):
    __slots__ = ("owner", "receiver")

    def __init__(self, owner: Class, receiver: Value) -> None:
        self.owner, self.receiver = owner, receiver


class Arguments(Struct, gc=False):
    positional: tuple[Value, ...] = ()
    keywords: dict[str, Value] = {}
    is_open: bool = False
    """Whether an unknown `*` or `**` may give more."""

    @property
    def values(self) -> tuple[Value, ...]:
        return (*self.positional, *self.keywords.values()) if self.keywords else self.positional

    def after(self, first: Arguments) -> Arguments:
        positional, keywords = first.positional + self.positional, first.keywords | self.keywords
        return Arguments(positional, keywords, self.is_open or first.is_open)

    def get(self, index: int, keyword: str, default: Value = None) -> Value:
        if index < len(self.positional):
            return self.positional[index]
        return self.keywords.get(keyword, Unknown() if self.is_open else default)


class SourceNode(Struct, frozen=True, gc=False):
    part: Part
    node: ast.stmt | ast.expr

    @property
    def location(self) -> Location:
        return Location(self.part, self.part.code.span(self.node))


class Raised(Exception):
    """An exception of the interpreted program."""

    def __init__(
        self, exception: Value, place: SourceNode | None, frame: Frame | None = None
    ) -> None:
        self.exception = exception
        self.place = place
        """The `raise` or `assert`. It is None for an error that we only infer."""
        self.frame = frame
        self.calls: list[SourceNode] = []
        """The calls that led to it, innermost first."""
        self.is_compiled = False
        """Whether a compiled function refuses its arguments."""


def operator_of(value: Value) -> str:
    return value.operator if type(value) is Unknown else ""


def mro_of(cls: Value) -> list[Value]:
    if type(cls) is Class:
        return cls.mro
    return list(cls.__mro__) if isinstance(cls, type) else [cls]


def is_same(left: Value, right: Value) -> bool | None:
    """Decide `left is right`."""
    if left is right:
        return True
    kinds = type(left), type(right)
    if Unknown in kinds:
        unknown, other = (left, right) if kinds[0] is Unknown else (right, left)
        kind = other.type if type(other) in (Container, Unknown) else type(other)
        return False if unknown.type and kind and kind is not unknown.type else None
    if External in kinds:
        if kinds[0] is kinds[1]:
            return left.name == right.name or None
        external, other = (left, right) if kinds[0] is External else (right, left)
        if type(other) is Builtin and other.name.startswith("builtins."):
            return None if external.name.endswith(other.name.removeprefix("builtins")) else False
        if isinstance(other, type):
            is_elsewhere = external.name.partition(".")[0] not in sys.stdlib_module_names
            return False if is_elsewhere and other.__name__ not in external.name else None
        return None if type(other) is Builtin else False
    if kinds[0] is not kinds[1]:
        return None if Decorated in kinds else False
    if kinds[0] is ImportedModule:
        return bool(left.name == right.name)
    if kinds[0] in (Class, Closure):  # One definition may be worked out twice.
        return left.node is right.node is not None and (left.born == right.born == SHARED or None)
    if isinstance(left, Store):
        # What has escaped can come back as another object of ours.
        is_lost = ESCAPED in left.entries and ESCAPED in right.entries
        is_twin = type(left) is Instance and left.born == SHARED and left.made_at == right.made_at
        return None if is_lost or is_twin else False
    if isinstance(left, Abstract | tuple):
        return None
    return None if left == right else False


def in_order(items: Any) -> Any:
    """Give a set an order that is the same in every run."""
    if type(items) not in (set, frozenset):
        return items
    return sorted(items, key=lambda item: "" if isinstance(item, Abstract) else repr(item))


def is_plain(value: Value) -> bool:
    """Whether a value is plain data, with no unknown part."""
    if type(value) is Container:
        return value.is_known and value.type is not Iterator and is_plain(value.content)
    if type(value) is dict:
        return all(map(is_plain, value.items()))
    if isinstance(value, tuple | list | set | frozenset):
        return all(map(is_plain, value))
    return not isinstance(value, Abstract)


def as_data(value: Value) -> Any:
    """Return a plain value as Python's own."""
    content = value.content if type(value) is Container else value
    if type(content) is dict:
        return {key: as_data(item) for key, item in content.items()}
    return type(content)(map(as_data, content)) if type(content) in (list, tuple) else content


def symbols_in(*values: Value, depth: int = 2) -> frozenset[str]:
    """Return the parameters that values depend on, in a symbolic run."""
    found: frozenset[str] = frozenset()
    for value in values:
        kind = type(value)
        if kind is Unknown:
            if not hasattr(value, "symbols"):
                is_symbol = value.operator == "symbol"
                value.symbols = frozenset()  # An object that it was made from may hold it in turn.
                value.symbols = (
                    frozenset(value.operands[:1]) if is_symbol else symbols_in(*value.operands)
                )
            found |= value.symbols
        elif kind in (tuple, list, dict):
            found |= symbols_in(*(value.values() if kind is dict else value), depth=depth)
        elif kind is Partial:
            found |= symbols_in(value.arguments.values, depth=depth)
        elif kind in (Container, Instance) and value.born != SHARED and depth:
            found |= symbols_in(value.entries, depth=depth - 1)
    return found


def is_too_large(content: Any) -> bool:
    """Count nested items too, since `t = t, t` doubles the cost of whatever reads it."""
    if len(content) > MOST_ITEMS:
        return True
    pending, room = [content], 10 * MOST_ITEMS
    while pending and room > 0:
        items = pending.pop()
        room -= len(items)
        for item in items.values() if type(items) is dict else items:
            if type(item) is tuple:
                pending.append(item)
            elif type(item) is Container:
                pending.append(item.entries.get(CONTENT, ()))
    return room <= 0


def _is_bare(base: Value) -> bool:
    return isinstance(base, type) and base.__name__ in ("object", "ABC", "Generic", "Enum")
