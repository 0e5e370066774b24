"""Run the same code in the interpreter and in Python."""

from typing import NamedTuple

from slice_engine.interpreter import messages, modules
from slice_engine.interpreter.interpreter import Interpreter
from slice_engine.interpreter.machine import Exhausted, Frame
from slice_engine.interpreter.values import Arguments, Array, Instance, Raised, Unknown, is_plain
from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace

UNKNOWN = "?"


class Verdict(NamedTuple):
    kind: str
    """It "raises", it "returns", or it "may return"."""
    detail: object = UNKNOWN
    """The exception with its message, or the `repr` of what is returned if it returns."""


def interpreted(source, *arguments, workspace=None):
    """Call the module's `main`. An argument may be UNKNOWN."""
    workspace = workspace or Workspace()
    file = workspace.open(Module(source))
    machine = Interpreter(workspace)
    machine.stack = [frame := Frame(file.parts[0])]
    main = modules.global_name(machine, frame, "main", None)
    given = Arguments(tuple(Unknown() if value is UNKNOWN else value for value in arguments))
    try:
        result = machine.call(main, given)
    except Exhausted:
        return Verdict("may return")
    except Raised as raised:
        if type(raised.exception) is not Instance or not (raised.place or raised.is_compiled):
            return Verdict("may return")
        text = messages.message(raised, main, given, machine.compared)
        return Verdict("raises", (messages.exception_name(raised), text))
    finally:
        machine.heap.restore(0)
    known = repr(result) if is_plain(result) else UNKNOWN
    detail = repr(result.shape) if type(result) is Array else known
    return Verdict("may return" if machine.possible_raises else "returns", detail)


def executed(source, *arguments):
    names = {}
    exec(source, names)
    try:
        result = names["main"](*arguments)
    except Exception as error:
        return Verdict("raises", (type(error).__name__, " ".join(str(error).split())))
    return Verdict("returns", repr(result.shape if getattr(result, "ndim", 0) else result))
