"""Write guards as icontract decorators, wherever a decorator behaves as the statement would."""

import ast
import builtins
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from slice_engine.base.secrecy import may_show
from slice_engine.base.settings import Settings, Style
from slice_engine.contract.kinds import Kind
from slice_engine.emit.guard import Guard
from slice_engine.emit.message import demand_code
from slice_engine.emit.names import GuardNamespace
from slice_engine.readers.docstring.specification import specify
from slice_engine.runtime.sandbox.interpreter import LAST_RESORT, find_interpreter
from slice_engine.syntax.constructor import Constructor
from slice_engine.syntax.function import BUILDERS, Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import (
    bound_names,
    dotted_name,
    first_name,
    is_generator,
    last_name,
    names_in,
    parse,
    walk,
)
from slice_engine.syntax.signature import Passing
from slice_engine.workspace.environment import Environment

_LIBRARY = "icontract"
_TAKE_ANY_CALLABLE = frozenset(
    "staticmethod classmethod setter cache lru_cache wraps override final".split()
)
_READ_THE_STACK = frozenset({"stacklevel", "_getframe", "currentframe"})


def as_decorators(
    guards: Sequence[Guard],
    module: Module,
    function: Function,
    settings: Settings,
    *,
    after: int = 0,
    will_run: bool = False,
) -> list[Guard]:
    """Under `--style icontract`, give each guard a decorator, or a remark on why it has none.

    `after` is the number of statements that the guards must follow. `will_run` means that we will
    import the changed module, as `generate` does for its next function, so icontract must be there.
    """
    if settings.style is not Style.ICONTRACT or not guards:
        return list(guards)
    python, how_found = find_interpreter(settings.python, module.path)
    is_installed = any((site / _LIBRARY).is_dir() for site in Environment.of(Path(python)).packages)
    is_imported = any(origin.partition(".")[0] == _LIBRARY for origin in module.origins.values())
    # If we found only our own Python, the project's may still have icontract.
    if not (is_installed or is_imported) and (will_run or how_found != LAST_RESORT):
        obstacle: str | None = f"{_LIBRARY} is not installed for {python}"
    elif after:
        obstacle = "a decorator would run before the checks that open the body"
    else:
        obstacle = _obstacle(module, function)
    remark = (
        "" if is_installed else f"the module needs {_LIBRARY}, which is not installed for {python}"
    )
    result, checked_in_body = list[Guard](), set[str]()
    for guard in guards:
        used = _parameters_in(guard.test, function)
        reason = obstacle or _binding_problem(used, function)
        if not reason and checked_in_body.intersection(used):
            reason = "a decorator would run before a guard that it relies on"
        if reason:
            checked_in_body.update(used)
            result.append(replace(guard, remark=f"a statement is written, since {reason}"))
        else:
            result.append(replace(_decorated(guard, module, function), remark=remark))
    return result


def own_contracts(module: Module, function: Function) -> list[ast.expr]:
    """Return the function's decorators that are icontract's, from the top."""
    return [node for node in function.node.decorator_list if _package(node, module) == _LIBRARY]


def _obstacle(module: Module, function: Function) -> str | None:
    """Say why wrapping the function in a decorator could change what it does."""
    if isinstance(function, Constructor):
        return "a generated constructor takes no decorator"
    node, owner = function.node, function.class_node
    # icontract drops whatever decorator stands between two of its own.
    others = node.decorator_list[: len(node.decorator_list) - len(own_contracts(module, function))]
    for decorator in others:
        if last_name(decorator) not in _TAKE_ANY_CALLABLE:
            return f"@{last_name(decorator)} may not work above a contract"
    if is_generator(function.node):
        return "it would no longer be a generator function"
    inner = list(walk(*node.body))
    called = {dotted_name(call.func) for call in inner if isinstance(call, ast.Call)}
    receiver = function.signature.receiver
    own_name = f"{receiver}.{node.name}" if receiver else function.qualified_name
    if (own_name if function.is_method else node.name) in called:
        return "a wrapper would halve the depth that its recursion can reach"
    keywords = {keyword.arg for keyword in inner if isinstance(keyword, ast.keyword)}
    if _READ_THE_STACK & {*keywords, *(name.rpartition(".")[2] for name in called)}:
        return "it would take the wrapper for its caller"
    if "Traceback (" in function.docstring:
        return "an example shows an exception, which icontract would word differently"
    if owner and node.name not in BUILDERS and _may_inherit_contracts(owner, module, set()):
        return "its class may be a DBC, whose overrides share their preconditions"
    require = GuardNamespace(module, function)(f"{_LIBRARY}.require")
    is_hidden = owner and require.partition(".")[0] in bound_names(*owner.body)
    if is_hidden or require.rpartition(".")[2] != "require":
        return f"the name {_LIBRARY} or require means something else here"
    return None


def _may_inherit_contracts(owner: ast.ClassDef, module: Module, seen: set[ast.ClassDef]) -> bool:
    def may_be_dbc(base: ast.expr) -> bool:
        match module.bindings.get(first_name(base), []):
            case []:
                return not hasattr(builtins, first_name(base))
            case [ast.ClassDef() as own] if own not in seen:
                return _may_inherit_contracts(own, module, seen | {owner})
        return _package(base, module) not in sys.stdlib_module_names

    metaclasses = (keyword.value for keyword in owner.keywords if keyword.arg == "metaclass")
    return any(map(may_be_dbc, [*owner.bases, *metaclasses]))


def _package(node: ast.expr, module: Module) -> str:
    named = node.func if isinstance(node, ast.Call) else node
    return module.origins.get(first_name(named), "").partition(".")[0]


def _binding_problem(used: Sequence[str], function: Function) -> str | None:
    """icontract binds arguments more simply than Python does, and can get some parameters wrong."""
    parameters = function.signature.parameters
    kinds = {parameter.passing for parameter in parameters}
    for parameter in parameters:
        if parameter.name in used and (
            parameter.passing in (Passing.VARIADIC, Passing.KEYWORDS)
            or (parameter.passing is Passing.KEYWORD_ONLY and Passing.VARIADIC in kinds)
            or (parameter.is_positional_only and Passing.KEYWORDS in kinds)
        ):
            return f"icontract may pass another value as {parameter.name}"
    return None


def _parameters_in(code: str, function: Function) -> list[str]:
    used, signature = names_in(parse(code)), function.signature
    return [name for name in (signature.receiver, *signature.names) if name and name in used]


def _decorated(guard: Guard, module: Module, function: Function) -> Guard:
    names = GuardNamespace(module, function)
    require, demand = names(f"{_LIBRARY}.require"), demand_code(guard.condition)
    arguments = [_lambda(guard.test, function)]
    may_use_its_message = _may_show_arguments(function) and not _short_circuits(guard)
    if may_use_its_message and guard.exception == "AssertionError":
        arguments.append(demand)
    elif (
        may_use_its_message
        and guard.exception not in module.bindings
        and "." not in guard.exception
    ):
        arguments += [demand, f"error={guard.exception}"]
    else:
        # A lambda also lets the project's exception be defined below the function.
        raised, library = guard.exception, require.rpartition(".")[0]
        if raised == "AssertionError":
            raised = f"{library}.ViolationError" if library else names(f"{_LIBRARY}.ViolationError")
        message = guard.message.removeprefix("(").removesuffix(")")
        arguments.append(f"error={_lambda(f'{raised}({message})', function)}")
    if guard.exception != "AssertionError":
        arguments.append("enabled=True")  # Callers rely on it under `python -O` too.
    return replace(
        guard,
        decorator=f"@{require}({', '.join(arguments)})",
        decorator_imports=tuple(names.imports),
    )


def _may_show_arguments(function: Function) -> bool:
    """icontract's own message shows every argument, and `self` too."""
    facts = specify(function).facts
    are_numbers = all(fact.kind is Kind.NUMBER or fact.is_flag for fact in facts.parameters)
    return are_numbers and not facts.is_method and may_show(0, *facts.names)


def _short_circuits(guard: Guard) -> bool:
    """For its message icontract evaluates each part again, even one that the test had skipped."""
    skipping = ast.BoolOp | ast.IfExp | ast.comprehension | ast.NamedExpr
    return any(isinstance(node, skipping) for node in ast.walk(parse(guard.test)))


def _lambda(code: str, function: Function) -> str:
    return f"lambda {', '.join(_parameters_in(code, function))}".rstrip() + f": {code}"
