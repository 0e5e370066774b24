"""The `builtins` module."""

import builtins
from collections.abc import Callable, Iterator
from typing import Any

from msgspec.structs import replace

from slice_engine.interpreter import classes
from slice_engine.interpreter.builtins.models import (
    Model,
    giving,
    guarded,
    harmless,
    named,
    pure,
    reading,
)
from slice_engine.interpreter.facts import truth
from slice_engine.interpreter.folding import check_format, fold, items_of
from slice_engine.interpreter.machine import Frame, Machine
from slice_engine.interpreter.values import (
    CONTENT,
    MISSING,
    Arguments,
    Array,
    Builtin,
    Class,
    Closure,
    Container,
    Decorated,
    Descriptor,
    Instance,
    Partial,
    Raised,
    Super,
    Undecided,
    Unknown,
    Value,
    operator_of,
)


def _isinstance(machine: Machine, arguments: Arguments) -> Value:
    value, cls = arguments.get(0, ""), arguments.get(1, "")
    answer = classes.is_instance(machine, value, cls)
    return answer if type(answer) is bool else Unknown("isinstance", (value, cls), bool)


def _issubclass(machine: Machine, arguments: Arguments) -> Value:
    answer = classes.is_subclass(arguments.get(0, ""), arguments.get(1, ""))
    return machine.unknown("hasattr", *arguments.values, type=bool) if answer is None else answer


def _getattr(machine: Machine, arguments: Arguments) -> Value:
    owner, name = arguments.get(0, ""), arguments.get(1, "")
    if type(name) is not str:
        raise Undecided
    return machine.attribute(owner, name, arguments.get(2, "", ...))


def _hasattr(machine: Machine, arguments: Arguments) -> Value:
    owner, name = arguments.get(0, ""), arguments.get(1, "")
    doubts, mark = machine.possible_raises, machine.heap.mark
    try:
        found = machine.attribute(owner, name, MISSING) if type(name) is str else machine.unknown()
    except Raised:
        found = machine.unknown()
    machine.heap.restore(mark)  # Asking hands nothing over.
    if found is not MISSING and type(found) is Unknown and machine.possible_raises > doubts:
        kind = classes.class_of(owner)
        is_sure = (
            isinstance(kind, type) and type(name) is str and classes.is_inherited_from(kind, name)
        )
        return is_sure or Unknown("hasattr", (owner, name), bool)
    return found is not MISSING


def _setattr(machine: Machine, arguments: Arguments, is_plain: bool = False) -> None:
    owner, name, value = (arguments.get(index, "") for index in range(3))
    if type(name) is not str or (is_plain and type(owner) is not Instance):
        raise Undecided
    machine.set_attribute(owner, name, value, is_plain)


def _range(machine: Machine, arguments: Arguments) -> Value:
    is_read = arguments.positional and not arguments.is_open
    return pure(range, range, refuses=True)(machine, arguments) if is_read else machine.unknown()


def _callable(machine: Machine, arguments: Arguments) -> Value:
    value = arguments.get(0, "")
    if isinstance(value, Closure | Class | Builtin | Partial | Decorated):
        return True
    if type(value) is Instance:
        return classes.is_instance(machine, value, Callable)
    kind = classes.class_of(value)
    is_data = type(value) is Array or (isinstance(kind, type) and not isinstance(value, type))
    return isinstance(value, type) or (False if is_data else Unknown("callable", (value,), bool))


def _len(machine: Machine, arguments: Arguments) -> Value:
    value = arguments.get(0, "")
    if type(value) is Instance and type(classes.defining_class(value.cls, "__len__")) is Class:
        return machine.call_with(machine.attribute(value, "__len__"))
    return pure(len, int)(machine, arguments)


def _bool(machine: Machine, arguments: Arguments) -> Value:
    value = arguments.get(0, "", False)
    holds = truth(machine.heap, value)
    return Unknown("And", (value, True), bool) if holds is None else holds


def _quantifier(deciding: bool) -> Model:
    def model(machine: Machine, arguments: Arguments) -> Value:
        try:
            items = items_of(machine, arguments.get(0, ""))
        except Undecided:
            return machine.unknown("any" if deciding else "all", *arguments.values, type=bool)
        test = Unknown("Or" if deciding else "And", tuple(items), bool)
        holds = truth(machine.heap, test)
        return test if holds is None else holds

    return model


def _type(machine: Machine, arguments: Arguments) -> Value:
    if len(arguments.positional) == 1:
        [value] = arguments.positional
        if type(value) is Instance and not value.is_exact:
            return Unknown("subclass", (value.cls,))
        kind = classes.class_of(value)
        return Unknown("type", (value,)) if kind is MISSING else kind
    name, bases, members = (arguments.get(index, "") for index in range(3))
    if not (
        type(name) is str and type(bases) is tuple and type(members) is Container and machine.stack
    ):
        raise Undecided
    body = machine.heap.made(Frame(machine.stack[-1].part, None, f"{name}."))
    cls = machine.heap.made(Class(0, name, None, body))
    cls.entries.update(members.content)
    classes.set_bases(cls, list(bases), [*arguments.keywords.values()])
    return cls


def _iter(machine: Machine, arguments: Arguments) -> Value:
    value = arguments.get(0, "")
    if len(arguments.values) != 1:
        raise Undecided
    if type(value) is Container and value.type is Iterator:
        return value
    if value is None or type(value) in (int, float, bool):
        return machine.fail(TypeError())
    if type(value) is Array:
        return Unknown() if value.shape else machine.fail(TypeError())
    return machine.heap.container(Iterator, items_of(machine, value))


def _next(machine: Machine, arguments: Arguments) -> Value:
    iterator = arguments.get(0, "")
    if type(iterator) is not Container or iterator.type is not Iterator:
        raise Undecided
    if items := items_of(machine, iterator):
        machine.heap.write(iterator, CONTENT, items[1:])
        return items[0]
    default = arguments.get(1, "", MISSING)
    return machine.fail(StopIteration()) if default is MISSING else default


def _map(machine: Machine, arguments: Arguments) -> Value:
    function, *sources = arguments.positional or (Unknown(),)
    rows = zip(*(items_of(machine, source) for source in sources), strict=False)
    try:
        return machine.heap.container(Iterator, [machine.call_with(function, *row) for row in rows])
    except Raised:
        raise Undecided from None  # `map` is lazy, so the failing item may never be asked for.


def _descriptor(kind: type) -> Model:
    return lambda _, arguments: Descriptor(kind, arguments.get(0, "fget"), arguments.get(1, "fset"))


def _super(machine: Machine, arguments: Arguments) -> Value:
    owner, receiver = arguments.get(0, ""), arguments.get(1, "")
    return Super(owner, receiver) if type(owner) is Class else machine.escaping(receiver)


def _new(machine: Machine, arguments: Arguments) -> Value:
    cls = arguments.get(0, "", object)
    if operator_of(cls) == "subclass":
        return machine.heap.made(Instance(0, cls.operands[0], is_exact=False))
    return machine.heap.made(Instance(0, cls)) if isinstance(cls, type | Class) else Unknown()


def _set_message(machine: Machine, arguments: Arguments) -> None:
    machine.set_attribute(arguments.get(0, ""), "args", arguments.positional[1:], is_plain=True)


def _format(machine: Machine, arguments: Arguments) -> Value:
    check_format(f":{arguments.get(1, '', '')}")
    return pure(format, str)(machine, arguments)


def _open(machine: Machine, arguments: Arguments) -> Value:
    mode = arguments.get(1, "mode", "r")
    if type(mode) is str:
        machine.compared.add(mode)
        fold(
            machine,
            _check_mode,
            Arguments(
                (
                    mode,
                    *(_is_given(arguments, *place) for place in ((3, "encoding"), (5, "newline"))),
                )
            ),
            refuses=True,
        )
    return machine.unknown("suppress")


def _is_given(arguments: Arguments, index: int, keyword: str) -> bool:
    return classes.class_of(arguments.get(index, keyword)) is str


def _check_mode(mode: str, has_encoding: bool, has_newline: bool) -> None:
    """Refuse what `open` refuses before it touches a file, in its words."""
    if not {*mode} <= {*"xrwab+t"} or len({*mode}) < len(mode):
        raise ValueError(f"invalid mode: '{mode}'")
    if "t" in mode and "b" in mode:
        raise ValueError("can't have text and binary mode at once")
    if len({*mode} & {*"xrwa"}) > 1:
        raise ValueError("must have exactly one of create/read/write/append mode")
    if "b" in mode and (has_encoding or has_newline):
        raise ValueError(
            f"binary mode doesn't take {'an encoding' if has_encoding else 'a newline'} argument"
        )
    if not {*mode} & {*"xrwa"}:
        raise ValueError(
            "Must have exactly one of create/read/write/append mode and at most one plus"
        )


def _exit(machine: Machine, arguments: Arguments) -> Value:
    raise machine.refuse(Raised(machine.call(SystemExit, arguments), None))


def _dict(machine: Machine, arguments: Arguments) -> Value:
    """Model `dict`. A container that is passed by keyword keeps its identity."""
    keywords = arguments.keywords
    result = reading(dict, dict)(machine, replace(arguments, keywords={}))
    if type(result) is Container and result.is_known:
        result.entries[CONTENT] = result.content | keywords
    else:
        machine.heap.escape(keywords)
    return result


def _from_keys(machine: Machine, arguments: Arguments) -> Value:
    keys, value = items_of(machine, arguments.get(0, "")), arguments.get(1, "")
    return fold(machine, lambda: dict.fromkeys(keys, value), Arguments())


def _text(function: Callable[..., str]) -> Model:
    def model(machine: Machine, arguments: Arguments) -> Value:
        value = arguments.get(0, "", "")
        if type(value) is Container and value.is_known and len(arguments.values) == 1:
            return pure(lambda: repr(value), str)(machine, Arguments())
        if (
            type(value) is Instance
            and function is str
            and (message := message_of(value)) is not None
        ):
            return message
        return pure(function, str)(machine, arguments)

    return model


def message_of(exception: Instance) -> Value:
    """Return `str(exception)`, or None if it is no exception or makes its own text."""
    given: Value = exception.entries.get("args")
    is_plain = (
        type(given) is tuple
        and len(given) == 1
        and type(classes.defining_class(exception.cls, "__str__")) is not Class
    )
    return given[0] if is_plain and classes.class_of(given[0]) is str else None


CLASSES: dict[Any, Model] = {
    int: pure(int, int, refuses=True),
    float: pure(float, float, refuses=True),
    complex: pure(complex, complex, refuses=True),
    range: _range,
    slice: pure(slice, slice),
    bytes: pure(bytes, bytes, is_costly=True),
    str: _text(str),
    bool: _bool,
    dict: _dict,
    type: guarded(_type),
    object: _new,
    super: _super,
    map: guarded(_map),
    **{kind: reading(kind, kind) for kind in (list, tuple, set, frozenset)},
    **{kind: reading(kind) for kind in (zip, enumerate, reversed)},
    **{kind: _descriptor(kind) for kind in (property, staticmethod, classmethod)},
}

TABLE: dict[str, Value] = {
    **{
        f"builtins.{name}": value
        for name, value in vars(builtins).items()
        if isinstance(value, type) and name[0] != "_"
    },
    "builtins.NotImplemented": NotImplemented,
    "builtins.Ellipsis": ...,
    "builtins.__debug__": True,
    **named(
        "builtins",
        {
            "isinstance": _isinstance,
            "issubclass": _issubclass,
            "getattr": guarded(_getattr),
            "hasattr": _hasattr,
            "setattr": guarded(_setattr),
            "callable": _callable,
            "len": _len,
            "any": _quantifier(True),
            "all": _quantifier(False),
            "iter": guarded(_iter),
            "next": guarded(_next),
            "format": guarded(_format),
            "repr": _text(repr),
            "open": _open,
            "exit": _exit,
            "print": harmless,
            "id": harmless,
            "hash": harmless,
            "round": pure(round, is_costly=True),
            "chr": pure(chr, str, refuses=True),
            "sorted": reading(sorted, list),
            **{function.__name__: pure(function) for function in (abs, divmod, ord)},
            **{function.__name__: reading(function) for function in (min, max, sum)},
            "dict.fromkeys": guarded(_from_keys),
            "object.__new__": _new,
            "object.__init__": giving(None),
            "object.__init_subclass__": giving(None),
            "object.__setattr__": guarded(
                lambda machine, given: _setattr(machine, given, is_plain=True)
            ),
            "BaseException.__init__": _set_message,
        },
    ),
    **named("sys", {"exit": _exit}),
    **named("io", {"open": _open}),
}
