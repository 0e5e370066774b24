"""Call a class: make the instance, and run its constructor, written or generated."""

from collections.abc import Iterable

from msgspec.structs import replace

from slice_engine.interpreter import classes
from slice_engine.interpreter.classes import defining_class, member
from slice_engine.interpreter.fields import fields_of, generated_constructor
from slice_engine.interpreter.machine import Machine
from slice_engine.interpreter.parameters import DATACLASS, bind
from slice_engine.interpreter.values import (
    MISSING,
    Abstract,
    Arguments,
    Class,
    Closure,
    Instance,
    Partial,
    Unknown,
    Value,
    mro_of,
)
from slice_engine.syntax.binding import ParameterList
from slice_engine.syntax.signature import Passing


def instantiate(machine: Machine, cls: Class, arguments: Arguments, is_exact: bool = True) -> Value:
    if any(base is type for base in cls.mro):
        return machine.call(type, replace(arguments, keywords={"metaclass": cls}))
    is_taken = (
        not classes.has_plain_metaclass(cls)
        and type(cls.metaclass) is Class
        and type(defining_class(cls.metaclass, "__call__")) is Class
    )
    if is_taken or classes.is_enum(cls):
        return machine.escaping(*arguments.values)
    if type(defining_class(cls, "__new__")) is Class:
        instance = machine.call(
            machine.attribute(cls, "__new__"), arguments.after(Arguments((cls,)))
        )
        if type(instance) is not Instance or classes.is_subclass(instance.cls, cls) is not True:
            machine.heap.escape(*arguments.values)
            return instance
    else:
        is_known = classes.has_plain_metaclass(cls) and classes.is_read(cls)
        instance = machine.heap.made(Instance(0, cls, is_exact, is_known))
    if classes.is_subclass(cls, BaseException):
        machine.heap.write(instance, "args", arguments.positional)
    constructor = next(iter(_constructors(instance.cls)), None)
    if constructor and not constructor.defines("__init__"):
        _run_generated(machine, instance, constructor, arguments)
    else:
        machine.call(
            machine.attribute(instance, "__init__")
            if instance.is_exact
            else Partial(member(machine, cls, "__init__"), Arguments((instance,))),
            arguments,
        )
    return instance


def _constructors(cls: Value) -> Iterable[Class]:
    """Yield the classes that have a constructor, written or generated, as far as bases are read."""
    for base in mro_of(cls):
        if type(base) is Class and (base.defines("__init__") or generated_constructor(base)):
            yield base
        elif not isinstance(base, type | Class):
            return


def _run_generated(machine: Machine, instance: Instance, cls: Class, arguments: Arguments) -> None:
    made = instance.cls
    if not machine.follows(cls, arguments):
        machine.escaping(instance, *arguments.values)
        return
    owners = {base: routine for base in cls.mro[::-1] if (routine := generated_constructor(base))}
    fields = {
        field.name: field
        for routine in owners.values()
        for field in fields_of(machine, routine, made)
    }
    # A model passes over other keywords. A base that we cannot read may have fields, which come first.
    keywords = {key: field.name for field in fields.values() for key in field.keywords}
    known = {key: value for key, value in arguments.keywords.items() if key in keywords}
    is_partial = next(iter(owners.values())).function.signature.is_partial and not classes.is_read(
        cls
    )
    given = Arguments(
        () if is_partial else arguments.positional,
        known,
        arguments.is_open or (is_partial and bool(arguments.positional)),
    )
    parameters = ParameterList(
        [name for name, field in fields.items() if field.parameter.passing is Passing.POSITIONAL],
        keywords,
        {
            name: None
            for name, field in fields.items()
            if field.parameter.default or field.is_converted
        },
    )

    def default(name: str) -> Value:
        value = member(machine, cls, name)
        return Unknown() if value is MISSING or isinstance(value, Abstract) else value

    bound = bind(machine, parameters, given, default) or {}
    unchanged = {name: value for name, value in bound.items() if not fields[name].may_change(value)}
    below: list[Class] = []
    for base in made.mro:
        if type(base) is Class and not any(heir.defines("__post_init__") for heir in below):
            if bound and (routine := generated_constructor(base)) and base in owners:
                machine.enter(base, dict(unchanged))
                # A base's rule is not about a new field.
                for name in routine.function.signature.names:
                    unchanged.pop(name, None)
            below.append(base)
    hook = member(machine, made, "__post_init__")
    takes_more = type(hook) is Closure and len(hook.node.args.args) != 1
    if (
        DATACLASS not in cls.entries
        or takes_more
        or not bound
        or len(known) < len(arguments.keywords)
    ):
        machine.escaping(instance, *arguments.values)
        return
    for name, value in bound.items():
        machine.set_attribute(instance, name, value, is_plain=True)
    if hook is not MISSING:
        machine.call_with(hook, instance)
