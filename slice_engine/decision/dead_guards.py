"""Find tests that cannot do what they are there for. No docstring is needed."""

import ast
import builtins
import math
import re
from collections.abc import Collection, Iterator

from slice_engine.base.secrecy import shown
from slice_engine.contract import conditions as c
from slice_engine.contract import qualities
from slice_engine.contract.conditions import Kind, Predicate, Step
from slice_engine.contract.implication import satisfy
from slice_engine.contract.logic import opposite
from slice_engine.decision.lifting import Lifter, negated, parts_of
from slice_engine.decision.tracer import METHODS, SymbolicMachine
from slice_engine.decision.unraised import unraised
from slice_engine.interpreter.branches import evaluate_test
from slice_engine.interpreter.machine import Exhausted, Frame
from slice_engine.interpreter.values import Raised, Unknown, Value, symbols_in
from slice_engine.readers.contract import Flaw
from slice_engine.syntax.blocks import statements_within
from slice_engine.syntax.constructor import Constructor
from slice_engine.syntax.nodes import last_name, local_names, names_in, walk
from slice_engine.workspace.file import Part, Routine
from slice_engine.workspace.workspace import Workspace

_MAY_CHECK = re.compile("raise|assert|Error|Exception")
_ALWAYS_TRUE = {
    ast.Tuple: "a tuple", ast.JoinedStr: "a string", ast.Constant: "a string",
    ast.GeneratorExp: "a generator",
}  # fmt: skip
_NUMBERS = (c.IsType((Kind.INTEGER,)), c.IsType((Kind.NUMBER,)), c.InstanceOf(("float",)))
_SEQUENCES = (c.IsType((Kind.LIST,)), c.IsType((Kind.TUPLE,)), c.InstanceOf(("list",)))
_TEXT = c.IsType((Kind.STRING,))


def dead_guards(workspace: Workspace, routine: Routine) -> list[Flaw]:
    function, span = routine.function, routine.part.code.span

    def find() -> Iterator[Flaw]:
        workspace.memo.note(routine.part, routine.file)
        statements = statements_within(function.node.body)
        for test, is_refusing in _tests(statements):
            if _is_worth_a_look(test) and (
                fault := _fault_of(test, is_refusing, workspace, routine)
            ):
                yield Flaw(span(test), fault)
        yield from (Flaw(span(node), fault) for node, fault in unraised(function, statements))

    is_test = function.name.startswith("test_") and not function.docstring
    if is_test or isinstance(function, Constructor) or not _MAY_CHECK.search(function.text):
        return []
    return workspace.memo.get(("dead guards", routine), lambda: list(find()))


def read_test(
    workspace: Workspace, part: Part, test: ast.expr, names: Collection[str]
) -> tuple[Value, Lifter]:
    """Evaluate a test by itself, where each of some names, and each part of one, is any value."""
    machine = _TestMachine(workspace)
    frame = machine.heap.made(Frame(part))
    frame.entries = {name: machine.symbol(name) for name in names}
    try:
        return evaluate_test(machine, test, frame), Lifter(machine.spellings)
    except (Raised, Exhausted, RecursionError):
        return Unknown(), Lifter({})


def _tests(statements: list[ast.AST]) -> Iterator[tuple[ast.expr, bool]]:
    """Yield the test of each check, with the answer on which it refuses."""
    for node in statements:
        if type(node) is ast.Assert:
            yield node.test, False
        elif type(node) is ast.If:
            if isinstance(node.body[-1], ast.Raise):
                yield node.test, True
            elif node.orelse and isinstance(node.orelse[0], ast.Raise):
                yield node.test, False


def _fault_of(
    test: ast.expr, is_refusing: bool, workspace: Workspace, routine: Routine
) -> str | None:
    if what := _ALWAYS_TRUE.get(type(test)):
        fault = f"this check can never fail, as {what} like this is always true"
        return None if is_refusing else fault
    if _is_switched_off(test):
        return None
    # A constant of the project counts as any value, since a test on a switch is dead on purpose.
    function, file = routine.function, routine.file
    names = [
        name
        for name in names_in(test)
        if name in local_names(function.node)
        or not (hasattr(builtins, name) or workspace.is_foreign(file, file.origins.get(name, "")))
    ]
    value, lifter = read_test(workspace, routine.part, test, names)
    if _compares_with_nan(value) and is_refusing:
        return "this check can never fail, as nothing is equal to NaN; use `isnan`"
    if not symbols_in(value):
        return None
    if sum(part.operator in ("any", "all") for part in parts_of(value)) > 1:
        return None  # Each may be true of another element.
    refused = lifter.lift(value if is_refusing else negated(value))
    annotations = {own.name: own.annotation or "" for own in function.signature.parameters}
    if satisfy(refused, is_strict=False).is_possible is False:
        return f"this check can never fail: {_why(test, is_refusing)}"
    if satisfy(opposite(refused), is_strict=False).is_possible is False:
        return f"this check refuses every value: {_why(test, not is_refusing)}"
    if name := _spared_by_its_type(refused, annotations):
        joints = "`or` may be meant for `and`" if is_refusing else "`and` may be meant for `or`"
        return f"this check lets through every {name} of the right type; {joints}"
    integers = [it for it in c.mentioned(refused) if annotations.get(it) == "int"]
    if integers and _is_a_gap(refused) and satisfy(refused, integers).is_possible is False:
        return f"this check can never fail for an integer: {_why(test, is_refusing)}"
    return None


def _is_worth_a_look(test: ast.expr) -> bool:
    """Nearly every test is one comparison or one call, and few of those can be constant."""
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=inner):
            return type(inner) not in _ALWAYS_TRUE and _is_worth_a_look(inner)
        case ast.Compare(left=left, ops=[operator], comparators=[right]):
            is_size = isinstance(left, ast.Call) and last_name(left) in ("len", "abs")
            is_order = isinstance(operator, ast.Lt | ast.GtE) and getattr(right, "value", 1) == 0
            is_order = is_order or isinstance(right, ast.UnaryOp)
            return (is_size and is_order) or last_name(right) in ("nan", "float")
        case ast.Constant(value=value):
            return isinstance(value, str) and bool(value)
        case ast.Tuple(elts=items):
            return bool(items) and not any(isinstance(it, ast.Starred) for it in items)
        case ast.JoinedStr(values=parts):
            return any(isinstance(part, ast.Constant) for part in parts)
        case ast.BoolOp(values=values):
            names = [{it.id for it in walk(value) if type(it) is ast.Name} for value in values]
            is_shared = sum(map(len, names)) > len(set().union(*names))
            return is_shared or not all(names) or any(map(_is_worth_a_look, values))
    return isinstance(test, ast.Compare | ast.GeneratorExp)


class _TestMachine(SymbolicMachine):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._symbols: dict[str, Unknown] = {}

    def symbol(self, name: str) -> Unknown:
        return self._symbols.setdefault(name, Unknown("symbol", (name,)))

    def unknown(self, operator: str = "", *operands: Value, type: type | None = None) -> Unknown:
        match operator, operands:
            case "Attribute" | "Subscript", (Unknown("symbol", (owner,)), str() | int() as key):
                if operator == "Subscript" or key not in METHODS:
                    return self.symbol(f"{owner}[{key!r}]")
        return super().unknown(operator, *operands, type=type)


def _compares_with_nan(test: Value) -> bool:
    match test:
        case Unknown("Eq", (_, float(value))):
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
                value = shown(constant.value, *names_in(test), is_choice=True)
                return f"`or {value}` is always true, and compares nothing"
    words = f"its test is {'never' if is_never_true else 'always'} true"
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) == is_never_true:
        written, meant = ("and", "or") if is_never_true else ("or", "and")
        return f"{words}; `{meant}` may be meant for `{written}`"
    return words


def _is_a_gap(refused: Predicate) -> bool:
    """Whether it only compares. A test of the type, or of None, is there for callers who ignore it."""
    return all(isinstance(it, c.AllOf | c.About | c.Compare) for it in c.walk(refused))


def _spared_by_its_type(refused: Predicate, annotations: dict[str, str]) -> str | None:
    """Find `not isinstance(n, int) and n < 0`, whose second half can stop no `int`."""
    tests = [it for it in map(_on_one_subject, c.conjuncts(refused)) if it]
    for name in dict.fromkeys(it.parameter for it in tests):
        own = [it.predicate for it in tests if it.parameter == name and it.predicate != c.GIVEN]
        kinds = [opposite(it) for it in own if isinstance(opposite(it), c.IsType | c.InstanceOf)]
        others = [it for it in own if opposite(it) not in kinds]
        if len(kinds) == 1 and others:
            options = (option for it in others for option in c.disjuncts(it))
            if all(_is_meant_for(it, kinds[0], annotations.get(name, "")) for it in options):
                return name
    return None


def _on_one_subject(test: Predicate) -> c.About | None:
    options = [it for it in c.disjuncts(test) if isinstance(it, c.About)]
    if len(options) < len(c.disjuncts(test)) or len({it.parameter for it in options}) != 1:
        return None
    return c.About(options[0].parameter, c.any_of(it.predicate for it in options))


def _is_meant_for(test: Predicate, kind: Predicate, annotation: str) -> bool:
    """Whether a test makes sense for that very type, so that the type is no exemption from it."""
    annotation = re.sub(r"^Optional\[(.*)\]$|^(.*) \| None$", r"\1\2", annotation)
    is_declared = bool(re.fullmatch(r"(?i:list|tuple|dict)(?:\[.*\])?", annotation))
    match test:
        case c.Compare("<" | "<=" | ">" | ">=", c.Constant(int() | float())):
            return kind in _NUMBERS and not re.search(r"\||Union", annotation)
        case c.Of(Step.LENGTH, c.Compare()):
            return kind in _SEQUENCES or (kind == _TEXT and annotation == "str")
        case c.Not(qualities.TRUTHY):
            return (kind == _TEXT and annotation in ("", "str")) or is_declared
        case c.Not(c.OneOf(choices)):
            return kind == _TEXT and all(type(it.value) is str for it in choices)
    return False
