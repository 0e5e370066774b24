"""Call a value: bind the arguments, and run the body or make the instance."""

import ast
import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from slice_engine.interpreter import classes
from slice_engine.interpreter.annotations import annotated, unless_none
from slice_engine.interpreter.builtins.table import call_real
from slice_engine.interpreter.classes import holder_of, member
from slice_engine.interpreter.fields import fields_of, generated_constructor
from slice_engine.interpreter.machine import Abandoned, Frame, Machine
from slice_engine.interpreter.parameters import (
    DATACLASS,
    Parameters,
    bind,
    default_of,
    parameters_in,
)
from slice_engine.interpreter.syntax import is_generator
from slice_engine.interpreter.values import (
    MISSING,
    Abstract,
    Arguments,
    Builtin,
    Class,
    Decorated,
    Function,
    Instance,
    Partial,
    Unknown,
    Value,
    mro_of,
    operator_of,
    symbols_in,
)
from slice_engine.syntax.nodes import (
    FunctionNode,
    code_of,
    docstring_of,
    is_placeholder,
    last_name,
    parameter_nodes,
    per_node,
    statements_of,
    walk,
)
from slice_engine.syntax.signature import Passing
from slice_engine.workspace.file import Routine

_TELLING = ("optional", "subclass", "parameter", "manager", "suppress", "coroutine")


def call(machine: Machine, callee: Value, arguments: Arguments) -> Value:
    machine.step()
    kind = type(callee)
    if kind is Builtin:
        return callee.model(machine, arguments)
    if kind is Function:
        return _call_function(machine, callee, arguments)
    if kind is Partial:
        return call(machine, callee.callee, arguments.after(callee.arguments))
    if kind is Class:
        return _instantiate(machine, callee, arguments)
    if kind is Decorated:
        return _call_decorated(machine, callee, arguments)
    if kind is Instance and type(member(machine, callee.cls, "__call__")) in (Function, Decorated):
        return call(machine, machine.attribute(callee, "__call__"), arguments)
    if kind is Unknown and callee.operator == "method":
        return call(machine, callee.operands[0], arguments)
    if kind is Unknown and callee.operator == "subclass":
        [cls] = callee.operands
        if not any(
            classes.may_be_overridden(machine, cls, name) for name in ("__init__", "__new__")
        ):
            return _instantiate(
                machine, cls, arguments, is_exact=not classes.may_be_overridden(machine, cls, None)
            )
    if not isinstance(callee, Abstract) and callable(callee):
        return call_real(machine, callee, arguments)
    return machine.escaping(callee, *arguments.values)


def _call_function(machine: Machine, function: Function, arguments: Arguments) -> Value:
    node, around = function.node, function.frame
    is_recursive = sum(frame.function is function for frame in machine.stack) > 1
    if is_recursive or not machine.follows(function, arguments):
        return _unfollowed(machine, function, arguments)
    machine.workspace.memo.note(around.part, around.part.file)
    bound = bind(
        machine,
        parameters_in(node),
        arguments,
        lambda name: default_of(machine, function, name),
    )
    if bound is None:
        machine.heap.escape(*arguments.values)
        return machine.fail(TypeError())
    machine.entered.add(node)
    machine.enter(function, bound)
    if isinstance(node, ast.Lambda):
        body: Sequence[ast.stmt] = [ast.copy_location(ast.Return(node.body), node)]
    elif (
        isinstance(node, ast.AsyncFunctionDef) or _is_lazy(function)
    ) and not machine.starts_at_once(function):
        machine.heap.escape(function, *arguments.values)
        return Unknown(
            "coroutine" if isinstance(node, ast.AsyncFunctionDef) else "generator",
            (function, bound),
        )
    elif _is_declaration(node) or _is_placeholder(machine, function, arguments):
        return _unfollowed(machine, function, arguments)
    else:
        body = machine.body_of(node)
    result = run_body(machine, function, bound, body)
    is_vague = type(result) is Unknown and not result.type and result.operator not in _TELLING
    is_vague = is_vague and not (machine.is_symbolic and symbols_in(result))
    return result_of(machine, function, arguments, result) if is_vague else result


def run_body(
    machine: Machine, function: Function, bound: dict[str, Value], body: Sequence[ast.stmt]
) -> Value:
    given, start = [*bound.values()], machine.heap.mark
    frame = frame_for(machine, function, bound)
    machine.stack.append(frame)
    try:
        goes_on = machine.execute_until_exit(body, frame)
    except Abandoned:
        machine.heap.restore(start)
        return machine.escaping(function, *given)
    finally:
        machine.stack.pop()
    returns, value = merged_exits(machine, frame, ast.Return, goes_on)
    return value if returns else machine.unknown()


def frame_for(machine: Machine, function: Function, bound: dict[str, Value]) -> Frame:
    around = function.frame
    frame = machine.heap.made(Frame(around.part, around, f"{function.qualified_name}."))
    frame.entries, frame.function = bound, function
    return frame


def merged_exits(
    machine: Machine, frame: Frame, kind: type[ast.stmt], goes_on: bool, start: int = 0
) -> tuple[bool, Value]:
    """Merge the paths that have left in one way into the present one. Return their value too."""
    heap, value = machine.heap, None
    exits = frame.exits[start:]
    frame.exits[start:] = [exit for exit in exits if exit.kind is not kind]
    for exit in reversed(exits):
        if exit.kind is not kind:
            continue
        if goes_on:
            test = machine.test_for(exit.path)
            heap.merge(exit.mark, test)
            value = heap.join(exit.value, value, test)
        else:
            heap.restore(exit.mark)
            goes_on, value = True, exit.value
    return goes_on, value


def result_of(
    machine: Machine, function: Function, arguments: Arguments, otherwise: Value = None
) -> Value:
    """Return what a function's annotations say of its result."""
    machine.doubts += 1
    fitting = [node for node in function.overloads if _may_fit(machine, node, arguments)]
    # The last overload often only sums the others up.
    nodes = (
        fitting[:-1] if len(fitting) > 1 and isinstance(fitting[-1].returns, ast.BinOp) else fitting
    )
    returns = {code_of(node.returns): node.returns for node in nodes if node.returns}
    annotation = getattr(function.node, "returns", None)
    value = annotated(
        machine, returns.popitem()[1] if len(returns) == 1 else annotation, function.frame
    )
    is_vague = type(value) is Unknown and not value.operator
    return otherwise if is_vague and otherwise is not None else value


def _may_fit(machine: Machine, overload: ast.FunctionDef, arguments: Arguments) -> bool:
    """Go by the number and the names of the arguments, and by the literals among them."""
    bound = bind(machine, parameters_in(overload), arguments, lambda _: Unknown())
    if bound is None:
        return False
    for parameter in parameter_nodes(overload):
        hint, value = parameter.annotation, bound[parameter.arg]
        if (
            isinstance(hint, ast.Subscript)
            and last_name(hint) == "Literal"
            and not isinstance(value, Abstract | tuple)
        ):
            listed = [node.value for node in walk(hint.slice) if isinstance(node, ast.Constant)]
            if value not in listed:
                return False
    return True


def _unfollowed(machine: Machine, function: Function, arguments: Arguments) -> Value:
    result = machine.escaping(function, *arguments.values)
    # An annotation may mean reading another module, which a doubtful path is not worth.
    is_wanted = isinstance(function.node, ast.FunctionDef) and machine.follows(function, arguments)
    return result_of(machine, function, arguments, result) if is_wanted else result


def _is_lazy(function: Function) -> bool:
    node = function.node
    return (
        not isinstance(node, ast.Lambda)
        and "yield" in function.frame.part.code.text
        and is_generator(node)
    )


def _is_declaration(node: FunctionNode) -> bool:
    """Whether its body only stands in for one that is elsewhere."""
    return (
        len(node.body) <= 2
        and all(
            is_placeholder(statement) and not (isinstance(statement, ast.Pass) and not node.returns)
            for statement in statements_of(node)
        )
        and bool(node.returns or statements_of(node))
    )


def _is_placeholder(machine: Machine, function: Function, arguments: Arguments) -> bool:
    """Whether a method is there to be overridden, and the receiver may be of a subclass."""
    receiver = arguments.get(0, "")
    is_inexact = type(receiver) is Instance and not receiver.is_exact
    if not (is_inexact or operator_of(receiver) == "subclass"):
        return False
    assert isinstance(function.node, FunctionNode)
    match statements_of(function.node):
        case [ast.Raise(), *_]:
            return True
        case [ast.Return(ast.Constant())]:
            # We know the subclasses in the project, but not those within a library.
            return machine.workspace.is_library(function.frame.part.file)
    return False


def _call_decorated(machine: Machine, callee: Decorated, arguments: Arguments) -> Value:
    """Where the way through the decorators is lost, a docstring may vouch for the parameters."""
    function, start = callee.function, machine.heap.mark
    machine.entered.discard(function.node)
    result = call(machine, callee.outer, arguments)
    if function.node in machine.entered or not machine.follows(function, arguments):
        return result
    assert isinstance(function.node, FunctionNode)
    if not _lists_parameters(function.node):
        return result
    machine.heap.restore(start)
    parameters, converted = parameters_in(function.node), _named_by_decorators(function.node)
    names = parameters.positional

    def passed(value: Value, *marks: object) -> Value:
        return machine.escaping(value) if converted.intersection(marks) else value

    index_of = {name: index for index, name in enumerate(names)}
    positional = (
        passed(value, index, *names[index : index + 1])
        for index, value in enumerate(arguments.positional)
    )
    keywords = {
        name: passed(value, name, index_of.get(name)) for name, value in arguments.keywords.items()
    }
    given = {*names[: len(arguments.positional)], *keywords}
    for name in parameters.keywords.keys() - given:
        # A default of None is often one that a decorator fills in.
        is_blank = getattr(parameters.defaults.get(name), "value", ...) is None
        if is_blank or converted & {name, index_of.get(name, name)}:
            keywords[name] = Unknown()
    machine.doubts += 1
    return call(machine, function, Arguments(tuple(positional), keywords, arguments.is_open))


@per_node
def _lists_parameters(node: FunctionNode) -> bool:
    entries = re.findall(r"(?m)^\s*(?::param (?:\S+ )?)?(\w+(?:, \w+)*) ?[:(]", docstring_of(node))
    listed = {name for entry in entries for name in entry.split(", ")}
    parameters = parameters_in(node)
    names = [name for name in parameters.positional if name not in ("self", "cls")] or [
        *parameters.keywords
    ]
    return bool(names) and all(
        name in listed for name in names if name not in parameters.defaults or name == names[0]
    )


@per_node
def _named_by_decorators(node: FunctionNode) -> frozenset[object]:
    """A decorator that is told of a parameter, by name or by position, is likely to convert it."""
    calls = [decorator for decorator in node.decorator_list if isinstance(decorator, ast.Call)]
    parts = walk(*(argument for decorator in calls for argument in decorator.args))
    return frozenset(
        part.value
        for part in parts
        if isinstance(part, ast.Constant) and type(part.value) in (int, str)
    )


def _instantiate(
    machine: Machine, cls: Class, arguments: Arguments, is_exact: bool = True
) -> Value:
    if any(base is type for base in cls.mro):
        return machine.call(type, replace(arguments, keywords={"metaclass": cls}))
    is_taken = (
        not classes.has_plain_metaclass(cls)
        and type(cls.metaclass) is Class
        and type(holder_of(cls.metaclass, "__call__")) is Class
    )
    if is_taken or classes.is_enum(cls):
        return machine.escaping(*arguments.values)
    if type(holder_of(cls, "__new__")) is Class:
        instance = call(
            machine, machine.attribute(cls, "__new__"), arguments.after(Arguments((cls,)))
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
        call(
            machine,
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
    parameters = Parameters(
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
                for (
                    name
                ) in routine.function.signature.names:  # A base's rule is not about a new field.
                    unchanged.pop(name, None)
            below.append(base)
    hook = member(machine, made, "__post_init__")
    takes_more = type(hook) is Function and len(hook.node.args.args) != 1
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


def awaited(machine: Machine, value: Value) -> Value:
    if type(value) is not Unknown or value.operator != "coroutine":
        return machine.escaping(value)
    function, bound = value.operands
    if _is_lazy(function) or _is_declaration(function.node):
        return result_of(machine, function, Arguments(is_open=True))
    result = run_body(machine, function, dict(bound), function.node.body)
    return (
        result_of(machine, function, Arguments(is_open=True))
        if type(unless_none(result)) is Unknown
        else result
    )


def definition_of(callee: Value) -> Value:
    """Return the function or class that a callable was defined as, past bindings and decorators."""
    if operator_of(callee) == "method":
        callee = callee.operands[0]
    while type(callee) is Partial:
        callee = callee.callee
    return callee.function if type(callee) is Decorated else callee


def routine_of(callee: Function | Class) -> Routine | None:
    """Return a function, or a class's generated constructor, as the workspace knows it."""
    return callee.frame.part.routine_at(callee.node) if callee.node else None
