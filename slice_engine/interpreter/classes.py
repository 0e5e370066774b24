"""Classes: their order of bases, their members, and what is an instance of what."""

import abc
import ast
import collections.abc
import copy
import enum
import numbers
import re
import typing
from collections.abc import Iterator, Sequence

from slice_engine.interpreter.machine import Frame, Machine
from slice_engine.interpreter.syntax import (
    ANY_NAME,
    names_changed_by,
    names_defined_by,
    only_binding,
)
from slice_engine.interpreter.values import (
    MISSING,
    SHARED,
    Abstract,
    Array,
    Builtin,
    Class,
    Closure,
    Container,
    Decorated,
    Descriptor,
    External,
    ImportedModule,
    Instance,
    Partial,
    Unknown,
    Value,
    is_same,
    mro_of,
)
from slice_engine.syntax.nodes import last_name
from slice_engine.workspace.file import File, Part
from slice_engine.workspace.searches import Search, SearchKind

NDARRAY = External("numpy.ndarray")
_CLASS_NAME = re.compile(r"([A-Z][a-z]{2,})+")
"""Compiled code has no source to say which of its names are classes, so we go by PEP 8."""
_EMPTY_BASES = (object, abc.ABC, typing.Generic, typing.Protocol)
_SCALARS = (str, bytes, bool, int, float, type(None))
_STRUCTURAL = {
    collections.abc.Callable: "__call__", collections.abc.Iterable: "__iter__",
    collections.abc.Iterator: "__next__", collections.abc.Sized: "__len__",
    collections.abc.Container: "__contains__",
}  # fmt: skip


def set_bases(cls: Class, bases: list[Value], metaclass: list[Value]) -> None:
    cls.mro = _linearised(cls, bases or [object])
    kinds = [*metaclass, *(class_of(base) for base in bases if isinstance(base, type | Class))]
    special = (kind for kind in kinds if kind is not type and not _is_abstract(kind))
    cls.metaclass = next(special, abc.ABCMeta if any(map(_is_abstract, kinds)) else type)


def _is_abstract(metaclass: Value) -> bool:
    return isinstance(metaclass, type) and issubclass(metaclass, abc.ABCMeta)


def _linearised(cls: Class, bases: list[Value]) -> list[Value]:
    """Return the order in which a class and its bases are searched, by Python's C3 rule."""
    rows = [row for row in (*(list(mro_of(base)) for base in bases), list(bases)) if row]
    order: list[Value] = [cls]
    while rows:
        heads = (row[0] for row in rows)
        free = (h for h in heads if not any(_is(h, later) for row in rows for later in row[1:]))
        head = next(free, MISSING)
        if head is MISSING:
            return [*order, Unknown()]
        order.append(head)
        rows = [rest for row in rows if (rest := row[1:] if _is(row[0], head) else row)]
    # A base that we cannot read lists no `object`, which must still come last.
    return [*(base for base in order if base is not object), object]


def own_member(machine: Machine, cls: Class, name: str) -> Value:
    """Return what a class's own body, or later code, has put under a name. It may be MISSING."""
    if name in cls.entries or name not in cls.lazy:
        return cls.entries.get(name, MISSING)

    def work_out(machine: Machine) -> Value:
        machine.workspace.memo.use(cls.frame.part)
        frame = machine.heap.made(Frame(cls.frame.part, cls.frame.parent, cls.frame.prefix))
        frame.owner, frame.is_class = cls, True
        statements = cls.lazy[name]
        # A later `def` replaces the overloads above it, unless it builds on them as a setter does.
        replaced = statements[:-1] if _starts_afresh(statements[-1], name) else []
        statements = statements[len(replaced) :]
        for frame.position in statements:
            machine.execute([only_binding(frame.position, name)], frame)
        value = frame.entries.get(name, Unknown())
        note_overloads(value, replaced)
        if type(value) is Container and (
            not value.is_known or not value or is_changed(machine, cls, name)
        ):
            return Unknown(type=value.type)
        return value

    return machine.cached_value((cls.frame, name), work_out)


def note_overloads(value: Value, earlier: Sequence[ast.stmt]) -> None:
    function = value.function if type(value) is Decorated else value
    if type(function) is Closure:
        definitions = (node for node in earlier if isinstance(node, ast.FunctionDef))
        function.overloads = [
            node for node in definitions if "overload" in map(last_name, node.decorator_list)
        ]


def _starts_afresh(statement: ast.stmt, name: str) -> bool:
    if not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
        return False
    nodes = (node for decorator in statement.decorator_list for node in ast.walk(decorator))
    return not any(isinstance(node, ast.Name) and node.id == name for node in nodes)


def defining_class(cls: Value, name: str, after: Class | None = None) -> Value:
    """Return the first class in the MRO that has the name or may have it, or else MISSING."""
    bases = mro_of(cls)
    if after:
        bases = bases[
            next((i + 1 for i, base in enumerate(bases) if _is(base, after)), len(bases)) :
        ]
    for base in bases:
        if type(base) is Class:
            if base.defines(name):
                return base
        elif not isinstance(base, type) or (name in vars(base) and not _is_empty(base)):
            return base
    return MISSING


def member(machine: Machine, cls: Value, name: str, after: Class | None = None) -> Value:
    """Return a class's member as it is stored, which is not yet bound. It may be MISSING."""
    holder = defining_class(cls, name, after)
    if type(holder) is Class:
        return own_member(machine, holder, name)
    return MISSING if holder is MISSING else Unknown()


def is_inherited_from(kind: type, name: str) -> bool:
    """Whether a real class gives its instances a name. `hasattr` would count the metaclass too."""
    return any(name in vars(base) for base in kind.__mro__)


def is_changed(machine: Machine, cls: Value, name: str, is_setting: bool = False) -> bool:
    """Whether some code sets or mutates an attribute of that name after construction.

    A setting, unlike a table or a descriptor, is also what a `setattr` with a computed name is for.
    """
    for base in mro_of(cls):
        if type(base) is Class and base.node:
            part = base.frame.part
            if name in part.code.text or "setattr" in part.code.text:
                changed = names_changed_by(base.node)
                if name in changed or (is_setting and ANY_NAME in changed):
                    return True
            if machine.workspace.is_library(part.file):
                # A library has no index of what it sets, but its module may finish the class.
                if f"{base.name}.{name} =" in part.file.text:
                    return True
            elif machine.workspace.may_change(name, part.file):
                return True
    return False


def may_be_overridden(machine: Machine, cls: Class, name: str | None) -> bool:
    """Whether a subclass in the project has a member of that name or, for None, exists at all."""
    if not cls.node or (cls.born != SHARED and cls.frame.parent and cls.frame.parent.function):
        return True
    caller = machine.stack[0] if machine.stack else cls.frame
    near = machine.workspace.representative(caller.part.file)

    def overridden(machine: Machine) -> set[str | None]:
        heirs = (base for heir in subclasses_of(machine, cls, near) for base in heir.mro)
        nodes = {base.node for base in heirs if type(base) is Class and not is_subclass(cls, base)}
        return {name for node in nodes if node for name in (None, *names_defined_by(node))}

    names = machine.cached_value(("overridden", cls.node, near), overridden)
    return type(names) is Unknown or name in names


def subclasses_of(machine: Machine, cls: Class, near: File | None = None) -> Iterator[Class]:
    """Yield the classes that derive from one, in its own project or in that of another file."""
    workspace, near = machine.workspace, near or cls.frame.part.file
    names = workspace.names_for(cls.name, near)
    parts = (
        part for name in names for part in workspace.search(Search(SearchKind.RENAMES, name), near)
    )
    for part in dict.fromkeys(parts):
        for node, _ in part.code.definitions if part.block else ():
            if isinstance(node, ast.ClassDef) and node is not cls.node and node.name in names:
                heir = class_defined_by(machine, part, node)
                if heir and any(_is(base, cls) for base in heir.mro):
                    yield heir


def class_defined_by(machine: Machine, part: Part, node: ast.ClassDef) -> Class | None:
    """Return a class, wherever it stands, as it is before its decorators are applied."""

    def define(machine: Machine) -> Value:
        machine.workspace.memo.use(part)
        frame, bare = machine.heap.made(Frame(part)), copy.copy(node)
        frame.position, bare.decorator_list = node, []
        machine.execute([bare], frame)
        cls = frame.entries[node.name]
        cls.node = node
        return cls

    cls = machine.cached_value(("class", node), define)
    return cls if type(cls) is Class else None


def is_read(cls: Class) -> bool:
    """Whether all of its bases are known."""
    return all(isinstance(base, type | Class) for base in cls.mro)


def has_plain_metaclass(cls: Class) -> bool:
    return cls.metaclass is type or cls.metaclass is abc.ABCMeta


def is_enum(cls: Value) -> bool:
    return any(base is enum.Enum for base in mro_of(cls))


def class_of(value: Value) -> Value:
    """Return `type(value)`, or MISSING where that is not known."""
    kind = type(value)
    if kind is Instance:
        return value.cls if value.is_exact else MISSING
    if kind is Container or kind is Unknown:
        return MISSING if value.type in (None, Iterator) else value.type
    if kind is Array:
        return NDARRAY
    if kind is Class:
        return value.metaclass
    if kind is Closure:
        return type(class_of)
    if kind is ImportedModule:
        return type(abc)
    if kind is External and _CLASS_NAME.fullmatch(value.name.rpartition(".")[2]):
        return type
    return MISSING if isinstance(value, Abstract) or kind is type(len) else kind


def is_instance(machine: Machine, value: Value, cls: Value) -> Value:
    """Decide `isinstance(value, cls)`. The answer may be unknown."""
    if type(cls) is tuple:
        answers = [is_instance(machine, value, option) for option in cls]
        if any(answer is True for answer in answers):
            return True
        return False if all(answer is False for answer in answers) else Unknown()
    if type(cls) is Class and type(cls.metaclass) is Class:
        check = member(machine, cls.metaclass, "__instancecheck__")
        if type(check) in (Closure, Descriptor):
            function = check.getter if type(check) is Descriptor else check
            return machine.call_with(function, cls, value)
    if type(value) in (Builtin, Partial, Decorated):
        is_data = isinstance(cls, type) and cls in (*_SCALARS, list, tuple, dict)
        return cls is collections.abc.Callable or (False if is_data else Unknown())
    if type(value) is Container and value.type is Iterator:
        return (
            issubclass(Iterator, cls)
            if isinstance(cls, type) and cls.__name__ != "Generator"
            else Unknown()
        )
    kind = value.cls if type(value) is Instance else class_of(value)
    answer = None if kind is MISSING else is_subclass(kind, cls)
    if answer is False and type(value) is Instance and not value.is_exact:
        answer = False if isinstance(cls, type) and cls in _SCALARS else None
    return Unknown() if answer is None else answer


def is_subclass(kind: Value, cls: Value) -> bool | None:
    if type(cls) is tuple:
        answers = {is_subclass(kind, option) for option in cls}
        return True if True in answers else None if None in answers else False
    if kind is NDARRAY:
        return _is_array_a(cls)
    if not (isinstance(cls, type | Class | External) and isinstance(kind, type | Class)):
        return None
    if isinstance(kind, type) and isinstance(cls, type):
        return None if cls is typing.Protocol else issubclass(kind, cls)
    bases = mro_of(kind)
    if any(_is(base, cls) for base in bases):
        return True
    if isinstance(cls, type):
        if any(
            isinstance(base, type) and base is not object and issubclass(base, cls)
            for base in bases
        ):
            return True
        if cls in _STRUCTURAL:
            holder = defining_class(kind, _STRUCTURAL[cls])
            return False if holder is MISSING else type(holder) is Class or None
        if isinstance(cls, abc.ABCMeta) and cls.__module__ != numbers.__name__:
            is_collection = defining_class(kind, "__len__") is not MISSING
            return None if is_collection or cls is collections.abc.Hashable else False
    elif type(cls) is Class and not _is_nominal(cls):
        return None
    elif type(cls) is Class and (answer := is_subclass(kind, tuple(cls.registered))) is not False:
        return answer
    return False if all(isinstance(base, type | Class) for base in bases) else None


def _is_nominal(cls: Class) -> bool:
    """Whether only inheritance makes a subclass of it, unlike for a protocol."""
    if type(defining_class(cls, "__subclasshook__")) is Class:
        return False
    if type(cls.metaclass) is Class:
        return type(defining_class(cls.metaclass, "__instancecheck__")) is not Class
    is_protocol = any(base is typing.Protocol for base in cls.mro[:2])
    return not is_protocol


def _is_array_a(cls: Value) -> bool | None:
    if type(cls) is External:
        return cls.name == NDARRAY.name or (False if cls.name.startswith("numpy.") else None)
    if isinstance(cls, type):
        names = ("object", "Iterable", "Sized", "Container", "Collection")
        return cls.__name__ in names
    return False if type(cls) is Class and _is_nominal(cls) else None


def _is(one: Value, other: Value) -> bool:
    return one is other or (
        type(one) is type(other) in (Class, External)
        and is_same(one, other) is not False
        and (type(one) is Class or one.name == other.name)
    )


def _is_empty(base: type) -> bool:
    return any(base is empty for empty in _EMPTY_BASES)
