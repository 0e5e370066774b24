"""Look up what is built in, by qualified name."""

from typing import Any

from slice_engine.interpreter.builtins import numerical, python, standard
from slice_engine.interpreter.machine import Machine
from slice_engine.interpreter.values import Arguments, Instance, Unknown, Value

_TABLE: dict[str, Value] = python.TABLE | standard.TABLE | numerical.TABLE
_CLASSES = python.CLASSES | standard.CLASSES


def known(name: str, is_compiled: bool = False) -> Value:
    """Return what a name stands for, or None.

    A package's compiled modules hold what it exports, so their names count as the package's own.
    """
    if name in _TABLE or not is_compiled:
        return _TABLE.get(name)
    return _TABLE.get(f"{name.partition('.')[0].lstrip('_')}.{name.rpartition('.')[2]}")


def opaque(name: str) -> Value:
    """Return something that is imported, by its name alone."""
    return _TABLE[name] if name in _TABLE else Unknown("import", (name,))


def call_real(machine: Machine, callee: Any, arguments: Arguments) -> Value:
    """Call one of Python's own classes."""
    if callee in _CLASSES:
        return _CLASSES[callee](machine, arguments)
    if isinstance(callee, type) and issubclass(callee, BaseException):
        exception = machine.heap.made(Instance(0, callee))
        exception.entries["args"] = arguments.positional
        return exception
    return machine.escaping(*arguments.values)
