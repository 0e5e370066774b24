"""Get and set attributes, as Python does for each kind of value."""

import ast
import enum
from collections.abc import Iterator
from functools import partial

from slice_engine.interpreter import classes
from slice_engine.interpreter.annotations import (
    annotated,
    declared_parameters,
    optional,
    unless_none,
)
from slice_engine.interpreter.builtins import arrays
from slice_engine.interpreter.builtins.table import known, opaque
from slice_engine.interpreter.classes import defining_class, member
from slice_engine.interpreter.folding import call_method, wrapped
from slice_engine.interpreter.machine import Frame, Machine
from slice_engine.interpreter.syntax import CONSTRUCTORS, stores_in
from slice_engine.interpreter.values import (
    ESCAPED,
    MISSING,
    SHARED,
    Abstract,
    Arguments,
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
    Super,
    Undecided,
    Unknown,
    Value,
    is_plain,
    mro_of,
    operator_of,
    symbols_in,
)
from slice_engine.syntax.nodes import (
    MUTATORS,
    FunctionNode,
    bound_names,
)

_TEXT_METHODS = frozenset("format join lower upper strip lstrip rstrip replace title".split())


def get(machine: Machine, owner: Value, name: str) -> Value:
    """Return an attribute, or MISSING where it is certain that there is none."""
    kind = type(owner)
    if kind is Instance:
        return _of_instance(machine, owner, name)
    if kind is ImportedModule:
        return machine.exported(owner, name)
    if kind is Class:
        return _of_class(machine, owner, name)
    if kind is Unknown:
        return _of_unknown(machine, owner, name)
    if kind is Super:
        receiver = owner.receiver
        cls = receiver.cls if type(receiver) is Instance else receiver
        if type(cls) is not Class:
            return machine.escaping(receiver)
        return _inherited(machine, receiver, cls, name, owner.owner)
    if kind is Array:
        return arrays.attribute(machine, owner, name)
    if kind is Closure:
        return _of_function(machine, owner, name)
    if kind is Decorated:
        return get(machine, owner.outer, name)
    if kind is External:
        return known(f"{owner.name}.{name}") or External(f"{owner.name}.{name}")
    if kind is Builtin:
        return known(f"{owner.name}.{name}") or machine.unknown()
    if kind is Descriptor and name == "setter":
        return Builtin(name, lambda _, given: Descriptor(property, owner.getter, given.get(0, "")))
    if kind is Descriptor and name in ("fget", "__func__", "deleter"):
        return owner.getter if name != "deleter" else Builtin(name, lambda *_: owner)
    if kind is not Container and isinstance(owner, Abstract):
        return machine.escaping(owner)
    return _of_data(machine, owner, name)


def set_to(machine: Machine, owner: Value, name: str, value: Value) -> None:
    owner = unless_none(owner.outer if type(owner) is Decorated else owner)
    kind, heap = type(owner), machine.heap
    if kind is Instance:
        holder = defining_class(owner.cls, "__setattr__")
        setter = (
            classes.own_member(machine, holder, "__setattr__") if type(holder) is Class else None
        )
        is_unread = owner.is_receiver and not (
            type(setter) is Closure and machine.follows(setter, Arguments((value,)))
        )
        if setter is not None and ESCAPED in owner.entries and isinstance(value, Abstract):
            machine.patched.add(name)
            machine.escaping(value)  # `__setattr__` can be long, and would show nothing here.
        elif setter is not None and not (is_unread or _is_in_setattr(machine)):
            machine.call_with(setter, owner, name, value)
        else:
            store(machine, owner, name, value)
    elif kind in (Class, Closure):
        heap.write(owner, name, value)
    else:
        machine.patched.add(name)
        machine.escaping(value, owner)


def store(machine: Machine, owner: Instance, name: str, value: Value) -> None:
    """Do what `object.__setattr__` does."""
    holder = defining_class(owner.cls, name)
    found = classes.own_member(machine, holder, name) if type(holder) is Class else None
    if type(found) is Descriptor and found.setter is not None:
        machine.call_with(found.setter, owner, value)
    elif (
        type(found) is Instance and type(setter := member(machine, found.cls, "__set__")) is Closure
    ):
        machine.call_with(setter, found, owner, value)
    elif ESCAPED in owner.entries or (type(found) is Unknown and _may_be_descriptor(holder, name)):
        machine.patched.add(name)
        machine.escaping(value, owner)
    else:
        machine.heap.write(owner, name, value)


def _is_in_setattr(machine: Machine) -> bool:
    function = machine.stack[-1].function if machine.stack else None
    return function is not None and function.name == "__setattr__"


def _may_be_descriptor(holder: Class, name: str) -> bool:
    statements = holder.lazy.get(name, [])
    return not all(
        isinstance(getattr(statement, "value", None), ast.Constant | ast.Dict | ast.List)
        for statement in statements
    )


def _of_instance(machine: Machine, owner: Instance, name: str) -> Value:
    cls, entries = owner.cls, owner.entries
    if name == "__class__":
        return cls if owner.is_exact else Unknown("subclass", (cls,))
    is_known = ESCAPED not in entries
    if is_known and name in entries:
        is_stale = owner.born == SHARED and classes.is_changed(
            machine, cls, name, _is_setting(entries[name])
        )
        return machine.unknown() if is_stale else entries[name]
    if owner.is_receiver and name != "__dict__":
        return _of_receiver(machine, owner, name)
    if name == "__dict__" or (name in machine.patched and defining_class(cls, name) is not MISSING):
        return machine.escaping(owner)
    if not owner.is_exact and (
        type(cls) is not Class or classes.may_be_overridden(machine, cls, name)
    ):
        return machine.escaping(owner)
    found = _inherited(machine, owner, cls, name)
    is_sure = is_known and (owner.born != SHARED or type(cls) is not Class)
    if _is_set_on_subclasses(cls, name):
        return machine.escaping(owner) if found is MISSING or is_plain(found) else found
    if found is MISSING:
        fallback = member(machine, cls, "__getattr__")
        if is_sure:
            return fallback if fallback is MISSING else machine.call_with(fallback, owner, name)
        return _declared(machine, cls, name) if type(cls) is Class else machine.unknown()
    if is_sure or type(found) in (Partial, Closure, Decorated, Builtin):
        return found
    holder = defining_class(cls, name)
    if type(holder) is Class and type(classes.own_member(machine, holder, name)) is Descriptor:
        return found
    # A class attribute, which the instance or a subclass may have replaced.
    stored = classes.own_member(machine, holder, name) if type(holder) is Class else found
    is_computed = stored is not found and type(stored) is Instance
    is_kept = owner.is_exact and not classes.is_changed(machine, cls, name, _is_setting(stored))
    is_kept = is_kept and name not in entries and not _is_set_in_construction(cls, name)
    return found if is_computed or is_kept else Unknown()


def _of_receiver(machine: Machine, owner: Instance, name: str) -> Value:
    """In a symbolic run, an attribute that `self` had on entry is a symbol too."""
    cls, holder = owner.cls, defining_class(owner.cls, name)
    if type(holder) is Class:
        found = _inherited(machine, owner, cls, name)
        is_method = type(found) in (Partial, Closure, Decorated) or operator_of(found) == "method"
        if is_method or (type(found) is Unknown and symbols_in(found)):
            return found
        is_fixed = not (
            _is_set_in_construction(cls, name) or classes.is_changed(machine, cls, name)
        )
        if is_plain(found) and is_fixed and not classes.may_be_overridden(machine, cls, name):
            return found
    symbol = owner.entries[name] = Unknown("symbol", (f"self.{name}",))
    return symbol


def _is_set_in_construction(cls: Value, name: str) -> bool:
    nodes = (base.node for base in mro_of(cls) if type(base) is Class and base.node)
    methods = (
        statement
        for node in nodes
        for statement in node.body
        if isinstance(statement, FunctionNode)
    )
    return any(name in stores_in(method) for method in methods if method.name in CONSTRUCTORS)


def _is_set_on_subclasses(cls: Value, name: str) -> bool:
    """Whether an `__init_subclass__`, which we do not run, sets an attribute of that name."""
    bases = (base for base in mro_of(cls)[1:] if type(base) is Class)
    hooks = (hook for base in bases for hook in base.lazy.get("__init_subclass__", ()))
    return any(isinstance(hook, FunctionNode) and name in stores_in(hook) for hook in hooks)


def _is_setting(value: Value) -> bool:
    return not isinstance(value, Abstract | tuple | type)


def _inherited(
    machine: Machine, receiver: Value, cls: Value, name: str, after: Class | None = None
) -> Value:
    """Return a member of a class, bound to an instance of it or to the class itself."""
    holder = defining_class(cls, name, after)
    if type(holder) is not Class:
        base = object if holder is MISSING else holder
        model = (
            known(
                f"builtins.{'BaseException' if _is_exception(base) else getattr(base, '__name__', '')}.{name}"
            )
            if isinstance(base, type)
            else None
        )
        if model:
            is_bound = name != "__new__" and type(receiver) is Instance
            return Partial(model, Arguments((receiver,))) if is_bound else model
        return (
            MISSING
            if holder is MISSING and not hasattr(object, name)
            else machine.escaping(receiver)
        )
    found = classes.own_member(machine, holder, name)
    inner = found.outer if type(found) is Decorated else found
    is_instance = type(receiver) is Instance
    if type(inner) is Descriptor:
        if inner.kind is staticmethod:
            return inner.getter
        if inner.kind is classmethod:
            is_exact = not is_instance or receiver.is_exact
            return Partial(
                inner.getter, Arguments((cls if is_exact else Unknown("subclass", (cls,)),))
            )
        return machine.call_with(inner.getter, receiver) if is_instance else inner
    if type(found) in (Closure, Decorated) and type(inner) in (Closure, Unknown):
        bound = (
            Partial(found, Arguments((receiver,))) if is_instance and name != "__new__" else found
        )
        # A decorator that we cannot read may have made a property of it.
        return bound if type(inner) is Closure else machine.unknown("method", bound)
    if type(inner) is Instance and (getter := member(machine, inner.cls, "__get__")) is not MISSING:
        return machine.call_with(getter, inner, receiver if is_instance else None, cls)
    if type(found) is Unknown or not classes.has_plain_metaclass(holder):
        return machine.escaping(receiver)
    if not isinstance(found, Abstract) and not machine.workspace.is_library(holder.frame.part.file):
        return (
            Unknown()
            if classes.is_changed(machine, holder, name) and name not in holder.entries
            else found
        )
    return found


def _is_exception(cls: type) -> bool:
    return issubclass(cls, BaseException)


def _of_class(machine: Machine, owner: Class, name: str) -> Value:
    if name not in owner.entries:
        if name == "__name__":
            return owner.name
        if name == "__qualname__":
            return owner.frame.prefix.rstrip(".")
        if name == "__mro__":
            return tuple(owner.mro) if classes.is_read(owner) else Unknown()
        if name in ("__module__", "__doc__"):
            return Unknown()
    if classes.is_enum(owner):
        return _enum_member(machine, owner, name)
    found = _inherited(machine, owner, owner, name)
    is_complete = classes.has_plain_metaclass(owner) and not hasattr(type, name)
    is_complete = is_complete and type(defining_class(owner, "__init_subclass__")) is not Class
    if found is MISSING and not (is_complete and not classes.is_changed(machine, owner, name)):
        return machine.unknown()
    return found


def _enum_member(machine: Machine, owner: Class, name: str) -> Value:
    statements = owner.lazy.get(name, [])
    if name.startswith("_") or not statements or not isinstance(statements[-1], ast.Assign):
        return machine.unknown()

    def make(machine: Machine) -> Value:
        value = classes.own_member(machine, owner, name)
        is_alias = isinstance(statements[-1].value, ast.Name)  # type: ignore[attr-defined]
        if is_alias or not all(
            type(base) is Class or base is enum.Enum or base is object for base in owner.mro
        ):
            return Unknown()
        instance = machine.heap.made(Instance(0, owner))
        instance.made_at = name  # type: ignore[assignment]
        instance.entries.update(name=name, value=Unknown() if owner.defines("__new__") else value)
        return instance

    return machine.cached_value((owner.frame, "member", name), make)


def _of_unknown(machine: Machine, owner: Unknown, name: str) -> Value:
    if owner.operator == "optional":
        return get(machine, owner.operands[0], name)
    if owner.operator == "import":
        return opaque(f"{owner.operands[0]}.{name}")
    if owner.operator == "subclass":
        [cls] = owner.operands
        found = member(machine, cls, name)
        is_method = type(found) in (Closure, Descriptor, Decorated)
        if is_method and not classes.may_be_overridden(machine, cls, name):
            bound = _inherited(machine, cls, cls, name)
            return Partial(bound.callee, Arguments((owner,))) if type(bound) is Partial else bound
    if owner.type and not classes.is_inherited_from(owner.type, name):
        return MISSING
    if owner.type is str and name in _TEXT_METHODS:
        return Builtin(name, lambda _, given: machine.unknown(name, owner, *given.values, type=str))
    if machine.is_symbolic and name in ("shape", "ndim"):
        return machine.unknown(name, owner)
    return machine.unknown("Attribute", owner, name)


def _of_function(machine: Machine, owner: Closure, name: str) -> Value:
    if name in owner.entries:
        return owner.entries[name]
    if name in ("__name__", "__qualname__"):
        return owner.name if name == "__name__" else owner.qualified_name
    # Other code may give a module's function any attribute.
    is_absent = not hasattr(get, name) and (
        owner.born != SHARED or not owner.frame.part.file.mentions(name)
    )
    return MISSING if is_absent else machine.unknown()


def _of_data(machine: Machine, owner: Value, name: str) -> Value:
    """For a constant, a built-in container or a built-in class."""
    if isinstance(owner, type):
        if model := known(f"{owner.__module__}.{owner.__name__}.{name}"):
            return model
        if name in ("__name__", "__qualname__", "__module__"):
            return getattr(owner, name)
        return (
            machine.unknown() if hasattr(owner, name) or owner.__module__ != "builtins" else MISSING
        )
    kind = owner.type if type(owner) is Container else type(owner)
    if kind is Iterator or callable(owner):
        return machine.escaping(owner)
    if name == "__class__":
        return kind
    if not classes.is_inherited_from(kind, name):
        return MISSING
    if callable(getattr(kind, name, None)):
        return Builtin(name, partial(_call_method, owner, name))
    try:
        return machine.unknown() if name.startswith("_") else wrapped(machine, getattr(owner, name))
    except Undecided:
        return machine.unknown()


def _call_method(owner: Value, name: str, machine: Machine, arguments: Arguments) -> Value:
    if name == "get" and arguments.positional and type(arguments.positional[0]) is str:
        machine.note_choice(arguments.positional[0], owner)
    try:
        return call_method(machine, owner, name, arguments)
    except (Undecided, TypeError):
        if type(owner) is str:
            kind = str if name in _TEXT_METHODS else None
            return machine.unknown(name, owner, *arguments.values, type=kind)
        machine.heap.escape_items(owner, *arguments.values)
        if name in MUTATORS:
            machine.heap.escape(owner, *arguments.values)
        return machine.unknown(name, owner, *arguments.values)


def _declared(machine: Machine, cls: Class, name: str) -> Value:
    """Return what a class's own code shows of an attribute that its instances have."""

    def work_out(machine: Machine) -> Value:
        values = [value for base in mro_of(cls) for value in _assigned(machine, base, name)]
        objects = [value for value in values if value[1] is not None]
        if (
            len(values) == 1
            and values[0][0] == "__init__"
            and not classes.is_changed(machine, cls, name)
        ):
            return values[0][1] if type(values[0][1]) is not Container else Unknown()
        kinds = [unless_none(value) for _, value in objects]
        if kinds and all(type(kind) is Instance and kind.cls is kinds[0].cls for kind in kinds):
            return optional(machine.heap.made(Instance(0, kinds[0].cls, is_exact=False)))
        return Unknown()

    if machine.workspace.is_library(cls.frame.part.file):
        return machine.unknown()
    machine.possible_raises += 1
    value = machine.cached_value((cls.frame, "declared", name), work_out)
    # Each instance has its own value, so facts about one must not carry over to the next.
    return Unknown(value.operator, value.operands) if type(value) is Unknown else value


def _assigned(machine: Machine, cls: Value, name: str) -> Iterator[tuple[str, Value]]:
    """Yield each method that sets an attribute of its receiver, with the value."""
    if type(cls) is not Class or not cls.node or name not in cls.frame.part.code.text:
        return
    machine.workspace.memo.use(cls.frame.part)
    for node in cls.node.body:
        if isinstance(node, ast.AnnAssign) and getattr(node.target, "id", "") == name:
            yield "", annotated(machine, node.annotation, cls.frame)
        elif isinstance(node, FunctionNode):
            for statement, value in stores_in(node).get(name, ()):
                frame = machine.heap.made(Frame(cls.frame.part, cls.frame.parent))
                frame.entries, frame.undecided_depth = (
                    declared_parameters(machine, node, cls.frame),
                    1,
                )
                frame.entries |= {name: Unknown() for name in bound_names(*node.body)}
                machine.stack.append(frame)
                result = machine.evaluate(value, frame) if value else Unknown()
                machine.heap.escape(result)
                yield node.name if statement in node.body else "", result
