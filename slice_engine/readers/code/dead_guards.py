"""Find checks that cannot do what they are there for. No docstring is needed."""

import ast
import builtins
import math
import re
from collections.abc import Iterator

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities
from slice_engine.contract.conditions import Kind, Predicate, Step
from slice_engine.contract.implication import satisfy
from slice_engine.contract.logic import opposite
from slice_engine.flow.scope import statements_within
from slice_engine.readers.code import formulas as f
from slice_engine.readers.code.body import Flaw
from slice_engine.readers.code.calls import CallReader
from slice_engine.readers.code.expressions import TermOf
from slice_engine.readers.code.formulas import Apply, Fixed, Formula, Passed
from slice_engine.readers.code.lifting import lift
from slice_engine.syntax import terms as t
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import dotted_name, last_name, walk

_EXCEPTION = re.compile(
    r"(?!(?:Get|Set|Check|Raise|Report|Log|Show|Print|On|Handle|Clear|Throw|Add|Emit|Send|Fatal)[A-Z])"
    r"[A-Z][A-Za-z0-9]+(?:Error|Exception)"
)
_MAKES_EXCEPTIONS = re.compile(r"err|exc|fail|valid|check|problem", re.IGNORECASE)
_NUMBERS = (c.IsType((Kind.INTEGER,)), c.IsType((Kind.NUMBER,)), c.InstanceOf(("float",)))
_SEQUENCES = (c.IsType((Kind.LIST,)), c.IsType((Kind.TUPLE,)), c.InstanceOf(("list",)))
_TEXT = c.IsType((Kind.STRING,))


def dead_guards(function: Function, term_of: TermOf) -> Iterator[Flaw]:
    statements = statements_within(function.node.body)
    span = function.block.code.span
    for node in statements:
        if isinstance(node, ast.Assert):
            if fault := _fault_of(node.test, False, function, term_of):
                yield Flaw(span(node.test), fault)
        elif isinstance(node, ast.If):
            last = node.body[-1]
            is_refusing = isinstance(last, ast.Raise)
            is_check = is_refusing or (node.orelse and isinstance(node.orelse[0], ast.Raise))
            if is_check and (fault := _fault_of(node.test, is_refusing, function, term_of)):
                yield Flaw(span(node.test), fault)
            for ending in (last, *node.orelse[-1:]):
                if fault := _unraised(ending, function, statements):
                    yield Flaw(span(ending), fault)
        elif isinstance(node, ast.ExceptHandler):
            last = node.body[-1]
            if isinstance(last, ast.Expr) and (fault := _unraised(last, function, [])):
                yield Flaw(span(last), fault)


def _unraised(statement: ast.stmt, function: Function, others: list[ast.AST]) -> str | None:
    match statement:
        case ast.Expr(value=ast.Call(func=callee)) if _is_exception(callee, function):
            return f"this {last_name(callee)} is built and never raised"
        case ast.Return(value=ast.Call(func=ast.Name(id=name) as callee)):
            is_builtin = hasattr(builtins, name) and _is_exception(callee, function)
            if is_builtin and _returns_results(function, others):
                return f"this {name} is returned, and not raised"
    return None


def _is_exception(callee: ast.expr, function: Function) -> bool:
    name = last_name(callee)
    is_method = dotted_name(callee).partition(".")[0] == function.signature.receiver
    return not is_method and (name == "Exception" or bool(_EXCEPTION.fullmatch(name)))


def _returns_results(function: Function, statements: list[ast.AST]) -> bool:
    """Whether its job is something else than to make an exception for its caller to raise."""
    promised = ast.dump(function.node.returns) if function.node.returns else ""
    if _MAKES_EXCEPTIONS.search(function.name) or re.search("Error|Exception", promised):
        return False
    results = [it.value for it in statements if isinstance(it, ast.Return) and it.value]
    exceptions = [it for it in results if last_name(it).endswith(("Error", "Exception"))]
    plain = [it for it in results if it not in exceptions and getattr(it, "value", 0) is not None]
    return bool(plain) and len(exceptions) <= len(plain) + 1 and not _passes_errors_on(statements)


def _passes_errors_on(statements: list[ast.AST]) -> bool:
    handlers = (it for it in statements if isinstance(it, ast.ExceptHandler) and it.name)
    return any(
        isinstance(last := it.body[-1], ast.Return) and dotted_name(last.value) == it.name
        for it in handlers
    )


def _fault_of(test: ast.expr, is_refusing: bool, function: Function, term_of: TermOf) -> str | None:
    """Say what is wrong with a test, which refuses when it comes out as `is_refusing`."""
    if not _is_worth_a_look(test):
        return None
    if isinstance(test, ast.Tuple | ast.JoinedStr | ast.Constant):
        what = "a tuple" if isinstance(test, ast.Tuple) else "a string"
        return (
            None
            if is_refusing
            else f"this check can never fail, as {what} like this is always true"
        )
    formula = _formula(test, function, term_of)
    if _compares_with_nan(formula) and is_refusing:
        return "this check can never fail, as nothing is equal to NaN; use `isnan`"
    refused = lift(formula if is_refusing else f.negated(formula)).predicate
    if not any(isinstance(it, ast.Name) for it in walk(test)) or _is_switched_off(test):
        return None
    if satisfy(refused, is_strict=False).is_possible is False:
        return f"this check can never fail: {_why(test, is_refusing)}"
    if satisfy(opposite(refused), is_strict=False).is_possible is False:
        return f"this check refuses every value: {_why(test, not is_refusing)}"
    if name := _spared_by_its_type(refused, function):
        return (
            f"this check lets through every {name} of the right type; `or` may be meant for `and`"
        )
    return None


def _is_worth_a_look(test: ast.expr) -> bool:
    """Nearly every test is one comparison or one call, and few of those can be constant."""
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=inner):
            return not isinstance(inner, ast.Tuple | ast.Constant) and _is_worth_a_look(inner)
        case ast.Compare(left=left, ops=[operator], comparators=[right]):
            is_length = isinstance(left, ast.Call) and last_name(left) == "len"
            is_order = isinstance(operator, ast.Lt | ast.GtE) and getattr(right, "value", 1) == 0
            return (is_length and is_order) or last_name(right) == "nan"
        case ast.Constant(value=value):
            return isinstance(value, str) and bool(value)
        case ast.Tuple(elts=items):
            return bool(items) and not any(isinstance(it, ast.Starred) for it in items)
        case ast.JoinedStr(values=parts):
            return any(isinstance(part, ast.Constant) for part in parts)
    return isinstance(test, ast.BoolOp | ast.Compare)


def _formula(test: ast.expr, function: Function, term_of: TermOf) -> Formula:
    """Read a test by itself, with each local name standing for any value."""
    reader = CallReader(function.block.code, term_of, "", function.signature.receiver)
    for node in (it for it in walk(test) if isinstance(it, ast.Name)):
        is_local = isinstance(term := term_of(node), t.Variable)
        if is_local and not isinstance(t.without_variables(term), t.Imported | t.Defined):
            reader.names[node.id] = Passed(node.id)
    return reader.read(test)


def _compares_with_nan(formula: Formula) -> bool:
    match formula:
        case Apply("Eq", (_, Fixed(float(value)))):
            return math.isnan(value)
    return False


def _is_switched_off(test: ast.expr) -> bool:
    """`if False and ...` is dead on purpose."""
    options = test.values if isinstance(test, ast.BoolOp) else []
    return any(
        isinstance(it, ast.Constant) and isinstance(it.value, bool) for it in options
    ) or any(isinstance(it, ast.Constant) for it in options[:1])


def _why(test: ast.expr, is_never_true: bool) -> str:
    for part in walk(test):
        if isinstance(part, ast.BoolOp) and isinstance(part.op, ast.Or):
            for constant in (it for it in part.values if isinstance(it, ast.Constant) and it.value):
                return f"`or {constant.value!r}` is always true, and compares nothing"
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) == is_never_true:
        written, meant = ("and", "or") if is_never_true else ("or", "and")
        return f"its test is {'never' if is_never_true else 'always'} true; `{meant}` may be meant for `{written}`"
    return f"its test is {'never' if is_never_true else 'always'} true"


def _spared_by_its_type(refused: Predicate, function: Function) -> str | None:
    """Find `not isinstance(n, int) and n < 0`, whose second half can stop no `int`."""
    match refused:
        case c.AllOf((c.About(name, one), c.About(same, other))) if name == same:
            annotation = next(
                (it.annotation for it in function.signature.parameters if it.name == name), None
            )
            for kind, value_test in ((one, other), (other, one)):
                if _is_meant_for(value_test, opposite(kind), annotation):
                    return name
    return None


def _is_meant_for(test: Predicate, kind: Predicate, annotation: str | None) -> bool:
    """Whether a test makes sense for that very type, so that the type is no exemption from it."""
    is_declared = annotation in ("list", "tuple", "dict") or bool(
        re.fullmatch(r"(?i:list|tuple|dict)\[.*\]", annotation or "")
    )
    match test:
        case c.Compare("<" | "<=" | ">" | ">=", c.Constant(int() | float())):
            return kind in _NUMBERS and not re.search(r"\||Union", annotation or "")
        case c.Of(Step.LENGTH, c.Compare()):
            return kind in _SEQUENCES or (kind == _TEXT and annotation == "str")
        case c.Not(qualities.TRUTHY):
            return kind == _TEXT or (is_declared and isinstance(kind, c.IsType | c.InstanceOf))
    return False
