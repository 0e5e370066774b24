"""The ways to model a compiled function."""

from collections.abc import Callable, Mapping
from typing import Any

from slice_engine.interpreter.folding import check_counts, fold, over_items
from slice_engine.interpreter.machine import Machine
from slice_engine.interpreter.values import Arguments, Builtin, Undecided, Value

Model = Callable[[Machine, Arguments], Value]


def named(module: str, models: Mapping[str, Model]) -> dict[str, Value]:
    return {
        f"{module}.{name}": Builtin(f"{module}.{name}", model) for name, model in models.items()
    }


def pure(
    function: Callable[..., Any],
    result: type | None = None,
    *,
    refuses: bool = False,
    is_costly: bool = False,
) -> Model:
    """Call the real function, which keeps and changes none of its arguments."""

    def model(machine: Machine, arguments: Arguments) -> Value:
        try:
            if is_costly:
                check_counts(arguments)
            return fold(machine, function, arguments, refuses)
        except Undecided:
            return machine.unknown(function.__name__, *arguments.values, type=result)

    return model


def reading(function: Callable[..., Any], result: type | None = None) -> Model:
    """Call the real function, which reads through its arguments and may hand their items on."""

    def model(machine: Machine, arguments: Arguments) -> Value:
        try:
            return over_items(machine, function, arguments)
        except Undecided:
            machine.heap.escape_items(*arguments.values)
            return machine.unknown(function.__name__, *arguments.values, type=result)

    return model


def harmless(machine: Machine, arguments: Arguments) -> Value:
    """For a function such as `print`, which changes nothing that we know of."""
    return machine.unknown()


def identity(machine: Machine, arguments: Arguments) -> Value:
    return arguments.positional[0] if arguments.positional else machine.unknown()


def keeping(machine: Machine, arguments: Arguments) -> Value:
    """For a decorator that leaves calls as they are, with or without options of its own."""
    first = arguments.get(0, "")
    is_direct = (
        not (first is None or type(first) in (int, bool, str)) and len(arguments.values) == 1
    )
    return first if is_direct else Builtin("decorator", identity)


def giving(value: Value) -> Model:
    return lambda machine, arguments: value


def guarded(model: Model) -> Model:
    """Let a model give up by raising `Undecided`."""

    def call(machine: Machine, arguments: Arguments) -> Value:
        try:
            return model(machine, arguments)
        except Undecided:
            return machine.escaping(*arguments.values)

    return call
