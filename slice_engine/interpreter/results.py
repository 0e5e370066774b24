"""What a function's annotations and overloads say of its result."""

import ast

from slice_engine.interpreter.annotations import annotated
from slice_engine.interpreter.classes import member
from slice_engine.interpreter.machine import Machine
from slice_engine.interpreter.parameters import bind
from slice_engine.interpreter.values import (
    MISSING,
    Abstract,
    Arguments,
    Closure,
    Instance,
    Unknown,
    Value,
    symbols_in,
)
from slice_engine.syntax.binding import parameters_in
from slice_engine.syntax.nodes import code_of, last_name, parameter_nodes, walk

_TELLING = ("optional", "subclass", "parameter", "manager", "suppress", "coroutine")
"""The kinds of unknown value that say more than an annotation would."""


def completed(machine: Machine, function: Closure, arguments: Arguments, result: Value) -> Value:
    """Fill in from the annotations what a run has left unknown of a result."""

    def is_vague(value: Value) -> bool:
        is_bare = type(value) is Unknown and not value.type and value.operator not in _TELLING
        return is_bare and not (machine.is_symbolic and symbols_in(value))

    if is_vague(result):
        return result_of(machine, function, arguments, result)
    is_declared = function.overloads or getattr(function.node, "returns", None)
    if type(result) is tuple and is_declared and any(map(is_vague, result)):
        declared = result_of(machine, function, arguments)
        if type(declared) is tuple and len(declared) == len(result):
            pairs = zip(result, declared, strict=True)
            return tuple(hinted if is_vague(own) else own for own, hinted in pairs)
    return result


def result_of(
    machine: Machine, function: Closure, arguments: Arguments, otherwise: Value = None
) -> Value:
    """Return what a function's annotations say of its result."""
    machine.possible_raises += 1
    node = _overload_for(machine, function, arguments) or function.node
    returns, receiver = getattr(node, "returns", None), arguments.get(0, "")
    if returns and type(receiver) is Instance and _is_own_class(returns, node.args):
        return machine.heap.made(Instance(0, receiver.cls, is_exact=False))
    value = annotated(machine, returns, function.frame)
    if type(value) is not Unknown or value.operator:
        return value
    if function.name == "__getitem__" and (options := _item_or_slice(machine, function, arguments)):
        return Unknown("any of", options)
    return value if otherwise is None else otherwise


def _is_own_class(returns: ast.expr, parameters: ast.arguments) -> bool:
    """Whether a method is annotated as `-> Self`, or as `(self: T) -> T`."""
    first = [*parameters.posonlyargs, *parameters.args][:1]
    if not first or first[0].arg != "self":
        return False
    own = first[0].annotation
    return code_of(returns).strip("'") in ("Self", "typing.Self", own and code_of(own))


def _overload_for(
    machine: Machine, function: Closure, arguments: Arguments
) -> ast.FunctionDef | None:
    """Go by the number and the names of the arguments, and by the literals among them."""
    fitting: list[tuple[ast.FunctionDef, dict[str, tuple[str, bool]]]] = []
    for node in function.overloads:
        bound = bind(machine, parameters_in(node), arguments, lambda _: MISSING)
        given = [own for own in parameter_nodes(node) if bound and bound[own.arg] is not MISSING]
        fits = {own: _is_listed(own.annotation, (bound or {})[own.arg]) for own in given}
        if bound is not None and False not in fits.values():
            hints = {
                own.arg: (code_of(own.annotation) if own.annotation else "", bool(fits[own]))
                for own in given
            }
            fitting.append((node, hints))
    if not fitting:
        return None
    (first, hints), *others = fitting
    # The last overload often only sums the others up.
    others = others[:-1] if isinstance(fitting[-1][0].returns, ast.BinOp) else others
    undecided = {name: hint for name, (hint, is_sure) in hints.items() if not is_sure}
    for node, other_hints in others:
        is_same_result = (
            node.returns and first.returns and code_of(node.returns) == code_of(first.returns)
        )
        is_shadowed = not arguments.is_open and all(
            other_hints.get(name, ("",))[0] == hint for name, hint in undecided.items()
        )
        if not (is_same_result or is_shadowed):
            return None
    return first


def _is_listed(hint: ast.expr | None, value: Value) -> bool | None:
    """Whether a `Literal` has a value. For any other annotation it is not known."""
    is_literal = isinstance(hint, ast.Subscript) and last_name(hint) == "Literal"
    if not (hint and is_literal) or isinstance(value, Abstract | tuple):
        return None
    return value in [node.value for node in walk(hint) if isinstance(node, ast.Constant)]


def _item_or_slice(
    machine: Machine, function: Closure, arguments: Arguments
) -> tuple[Instance, ...]:
    """A subscript gives a smaller container of the same class, or an item, which a helper declares."""
    receiver = arguments.get(0, "")
    if type(receiver) is not Instance or type(arguments.get(1, "")) is not str:
        return ()
    for node in walk(function.node):
        match node:
            case ast.Return(ast.Call(ast.Attribute(ast.Name("self"), name))):
                helper = member(machine, receiver.cls, name)
                if type(helper) is Closure and name != "__getitem__":
                    item = result_of(machine, helper, Arguments(is_open=True))
                    if type(item) is Instance and item.cls is not receiver.cls:
                        whole = machine.heap.made(Instance(0, receiver.cls, is_exact=False))
                        return item, whole
    return ()
