"""For each condition of an implemented function: is it enforced, missing, or unsafe to add?"""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.domains import domain_of
from slice_engine.contract.evaluate import holds
from slice_engine.contract.expressions import fold
from slice_engine.contract.facts import Facts
from slice_engine.contract.ordering import in_guard_order
from slice_engine.contract.python import to_python
from slice_engine.decision.recursion import may_break
from slice_engine.emit.write import exception_in_scope
from slice_engine.readers.code.existing import ExistingCheck, Survey, survey
from slice_engine.readers.code.facets import facets_of_condition
from slice_engine.syntax.function import Function
from slice_engine.syntax.imports import Namespace, imports_in
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import (
    UNKNOWN,
    bound_names,
    first_name,
    last_name,
    literal_value,
    names_in,
    parse_expression,
    statements_of,
    walk_scope,
)

UNKNOWN_DEFAULT = "the value of a default is not known"

_REAL = c.IsType((c.Kind.NUMBER,))
_SYMBOLIC_LIBRARIES = frozenset("sympy symengine casadi cvxpy z3 jax tensorflow".split())
_COMPILERS = frozenset("jit njit vectorize guvectorize cfunc script kernel".split())
_HARMLESS_DECORATORS = frozenset(
    "lru_cache cache wraps retry timeout deprecated staticmethod classmethod setter".split()
)
_CHECKING_DECORATOR = re.compile(r"valid|require|contract|^pre$", re.IGNORECASE)
_NORMALISERS = frozenset("lower upper casefold strip title capitalize startswith".split())
_QUESTION = re.compile(r"_?(?:is|has|can|may|should|looks)_")


class Status(Enum):
    ENFORCED = "enforced"
    MISSING = "not enforced"
    LEFT = "left alone"


@dataclass(frozen=True)
class Verdict:
    condition: Condition
    status: Status
    reason: str = ""


@dataclass(frozen=True)
class Audit:
    verdicts: tuple[Verdict, ...]
    position: int
    """How many body statements new guards must follow, so that existing checks speak first."""

    @property
    def missing(self) -> list[Condition]:
        return [v.condition for v in self.verdicts if v.status is Status.MISSING]


def audit(
    conditions: Sequence[Condition], facts: Facts, module: Module, function: Function
) -> Audit:
    if not conditions:
        return Audit((), 0)
    found = survey(module, function)
    position = _prologue(function, found.checks)
    adapted = [allowing_defaults(it, module, function) or it for it in conditions]
    if _works_with_symbols(module):
        adapted = [_for_real_numbers(condition, facts) for condition in adapted]
    exact, others = _own_guards(adapted, found.checks, facts, module, function)
    is_judge = _tests_its_rules(conditions, found, function)

    def judge(original: Condition, condition: Condition) -> Verdict:
        if condition.rule in exact or _is_covered(condition, others):
            return Verdict(condition, Status.ENFORCED)
        if condition.exception and found.handed_on.intersection(condition.parameters):
            return Verdict(condition, Status.ENFORCED, "by the code that it is handed to")
        reason = "the function tests this rule, so breaking it is valid input" if is_judge else None
        reason = (
            reason
            or _obstacle(original, module, function)
            or _late_check(condition, found.checks, position)
        )
        if not reason and found.inherited.intersection(condition.parameters):
            reason = "the argument goes to an inherited method, which may check it"
        if not reason and may_break(condition, conditions, facts, module, function):
            reason = "the function's call to itself may break it"
        return (
            Verdict(condition, Status.LEFT, reason)
            if reason
            else Verdict(condition, Status.MISSING)
        )

    return Audit(tuple(map(judge, conditions, adapted)), position)


def allowing_defaults(condition: Condition, module: Module, function: Function) -> Condition | None:
    """Exempt a default that is not a literal, or return None if that cannot be done."""
    for parameter in function.signature.parameters:
        is_known = parameter.default is None or parameter.default_value is not UNKNOWN
        if is_known or parameter.name not in condition.parameters:
            continue
        default = parse_expression(parameter.default or "")
        definitions = module.bindings.get(first_name(default), [])
        if isinstance(default, ast.Name) and len(definitions) == 1:
            value = literal_value(getattr(definitions[0], "value", None))
            if value is not UNKNOWN and holds(condition, {parameter.name: value}):
                continue
        value = fold(default, {}) if default else UNKNOWN
        if value is not UNKNOWN and holds(condition, {parameter.name: value}):
            continue
        is_named = isinstance(default, ast.Name | ast.Attribute) and bool(definitions)
        if not is_named or first_name(default) in Namespace(module, function).locals:
            return None
        special: c.Predicate = c.IsDefault(parameter.default or "")
        special = (
            special if parameter.name == condition.parameter else c.About(parameter.name, special)
        )
        condition = replace(condition, unless=(special, *condition.unless))
    return condition


def _works_with_symbols(module: Module) -> bool:
    imported = (item for _, statement in module.imports for item in imports_in(statement))
    return any(item.module.partition(".")[0] in _SYMBOLIC_LIBRARIES for item in imported)


def _for_real_numbers(condition: Condition, facts: Facts) -> Condition:
    """A symbol may stand for "a positive number", and comparing it gives no truth value."""
    match condition.predicate:
        case c.Of(c.Step.EACH, item) if domain_of(item) is c.Domain.NUMBER:
            return replace(condition, predicate=c.Of(c.Step.EACH, c.any_of([c.Not(_REAL), item])))
        case predicate if (
            domain_of(predicate) is c.Domain.NUMBER and condition.parameter in facts.untyped
        ):
            needs = [*condition.only_for, c.About(condition.parameter, _REAL)]
            return replace(condition, only_for=tuple(dict.fromkeys(needs)))
    return condition


def _obstacle(condition: Condition, module: Module, function: Function) -> str | None:
    if function.decorators & _COMPILERS:
        return "a decorator compiles the function"
    is_unused = condition.parameter not in names_in(*function.node.body)
    if is_unused and function.decorators - _HARMLESS_DECORATORS:
        return "the body never uses the argument, so a decorator may"
    for decorator in function.node.decorator_list:
        if _may_change(decorator, condition, function):
            return f"@{last_name(decorator)} may check or change the argument first"
    if isinstance(condition.predicate, c.OneOf) and _takes_other_choices(condition, function):
        return "the body accepts more spellings or values than the docstring lists"
    if not condition.is_type_check and _is_clamped(condition.parameter, function):
        return "the body brings the argument into range itself"
    if condition.exception and not exception_in_scope(condition.exception, module):
        return f"the documented {condition.exception} is not defined or imported in this module"
    if condition.exception and _raises_untested(condition.exception, function):
        return f"the body raises {condition.exception} itself, perhaps for this"
    if not allowing_defaults(condition, module, function):
        return UNKNOWN_DEFAULT
    return None


def _raises_untested(exception: str, function: Function) -> bool:
    """Whether it is raised in or after a loop, where no test shows what for."""
    loops = [it for it in walk_scope(*function.node.body) if isinstance(it, ast.For | ast.While)]
    blocks = [function.node.body, *(block for it in loops for block in (it.body, it.orelse))]
    return bool(loops) and any(
        isinstance(statement, ast.Raise) and exception in names_in(statement)
        for block in blocks
        for statement in block
    )


def _is_clamped(parameter: str, function: Function) -> bool:
    return any(
        isinstance(node, ast.Assign)
        and parameter in bound_names(node) & names_in(node.value)
        and last_name(node.value) in ("clip", "clamp", "min", "max")
        and any(isinstance(part, ast.Constant) for part in ast.walk(node.value))
        for node in walk_scope(*function.node.body)
    )


def _takes_other_choices(condition: Condition, function: Function) -> bool:
    for node in walk_scope(*function.node.body):
        match node:
            case ast.Attribute(value=ast.Name(id=name), attr=method) if name == condition.parameter:
                if method in _NORMALISERS:
                    return True
            case ast.Compare(left=ast.Name(id=name), comparators=[other]) if (
                name == condition.parameter
            ):
                texts = [n.value for n in ast.walk(other) if isinstance(n, ast.Constant)]
                if set(map(c.Constant, texts)) >= set(c.operands(condition.predicate)):
                    return True  # It tests for the whole list, so it has an answer for the rest.
                if any(isinstance(t, str) and not holds(condition, {name: t}) for t in texts):
                    return True
    return False


def _may_change(decorator: ast.expr, condition: Condition, function: Function) -> bool:
    """Whether a decorator names one of the condition's parameters, or says that it checks."""
    if _CHECKING_DECORATOR.search(last_name(decorator)):
        return True
    if not isinstance(decorator, ast.Call) or last_name(decorator) in _HARMLESS_DECORATORS:
        return False
    names = function.signature.names
    marks = {*condition.parameters, *(names.index(n) for n in condition.parameters if n in names)}
    given = [
        node.value
        for arg in decorator.args
        for node in ast.walk(arg)
        if isinstance(node, ast.Constant)
    ]
    return any(mark in marks for mark in [*given, *(keyword.arg for keyword in decorator.keywords)])


def _own_guards(
    conditions: Sequence[Condition],
    checks: list[ExistingCheck],
    facts: Facts,
    module: Module,
    function: Function,
) -> tuple[set[object], list[ExistingCheck]]:
    """Find the checks that are exactly our guards. Each of them counts for its condition alone."""
    spellings = {}
    for condition in [*conditions, *in_guard_order(conditions)] if checks else ():
        for negated in (False, True):
            code = parse_expression(
                to_python(condition, facts, Namespace(module, function), negated=negated)
            )
            spellings[code and ast.dump(code)] = condition.rule
    own = {check: spellings.get(ast.dump(check.test)) for check in checks if check.test}
    return {key for key in own.values() if key}, [check for check in checks if not own.get(check)]


def _is_covered(condition: Condition, checks: list[ExistingCheck]) -> bool:
    present = [facet for check in checks for facet in check.facets]
    if isinstance(condition.predicate, c.Holds):
        return any(facet.parameter == condition.parameter for facet in present)
    wanted = facets_of_condition(condition)
    return all(any(facet.covers(need) for facet in present) for need in wanted)


def _prologue(function: Function, checks: list[ExistingCheck]) -> int:
    """Count the opening statements up to the last check that a guard can safely follow."""
    checking = {check.statement for check in checks}
    parameters = set(function.signature.names)
    position = 0
    for index, statement in enumerate(statements_of(function.node)):
        leaves = any(
            isinstance(n, ast.Return | ast.Yield | ast.YieldFrom) for n in walk_scope(statement)
        )
        is_preparation = isinstance(statement, ast.Import | ast.ImportFrom) or (
            isinstance(statement, ast.Assign)
            and all(isinstance(t, ast.Name) for t in statement.targets)
        )
        if (
            leaves
            or bound_names(statement) & parameters
            or not (index in checking or is_preparation)
        ):
            break
        position = index + 1 if index in checking else position
    return position


def _late_check(condition: Condition, checks: list[ExistingCheck], position: int) -> str | None:
    """A guard in front of a later check on the same value would change the exception."""
    is_preempted = any(
        facet.parameter in condition.parameters
        for check in checks
        if check.statement >= position
        for facet in check.facets
    )
    return (
        "a guard would get in front of a later check on the same argument" if is_preempted else None
    )


def _tests_its_rules(conditions: Sequence[Condition], found: Survey, function: Function) -> bool:
    """Whether a yes-or-no function answers by the very limits that its docstring states."""
    results = [n.value for n in walk_scope(*function.node.body) if isinstance(n, ast.Return)]
    says_no = any(
        isinstance(r, ast.Compare | ast.BoolOp) or literal_value(r) is False for r in results
    )
    is_question = _QUESTION.match(function.name) or last_name(function.node.returns) == "bool"
    wanted = [facet for condition in conditions for facet in facets_of_condition(condition)]
    matched = [need for need in wanted if any(test.is_same_test(need) for test in found.branches)]
    return bool(says_no and is_question and matched) and 2 * len(matched) > len(wanted)
