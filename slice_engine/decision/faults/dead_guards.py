"""Find tests that cannot do what they are there for. No docstring is needed."""

import ast
import math
import re
from collections.abc import Iterator, Sequence

from slice_engine.base.secrecy import shown
from slice_engine.contract import conditions as c
from slice_engine.contract import qualities
from slice_engine.contract.conditions import Predicate, Step
from slice_engine.contract.implication import satisfy
from slice_engine.contract.kinds import Kind
from slice_engine.contract.logic import opposite
from slice_engine.decision.faults.corrections import (
    as_listing,
    negated_chain,
    other_joint,
    unwrapped,
)
from slice_engine.decision.faults.repeated_checks import repeated_checks
from slice_engine.decision.faults.typos import Slip, slip_in
from slice_engine.decision.faults.unraised import unraised
from slice_engine.decision.tracing.lifting import negated, parts_of
from slice_engine.decision.tracing.written_checks import WrittenCheck, reader_of, written_checks
from slice_engine.interpreter.values import Unknown, Value, symbols_in
from slice_engine.readers.contract import Flaw
from slice_engine.syntax.constructor import Constructor
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import STRING, children, last_name, names_in, walk
from slice_engine.syntax.text import Edit, apply_edits
from slice_engine.workspace.file import Routine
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
    function = routine.function

    def find() -> Iterator[Flaw]:
        workspace.memo.use(routine.part)
        # A test compares a value with itself, or asserts something again, on purpose.
        repeats = {} if is_test else dict(repeated_checks(workspace, routine))
        for check in written_checks(function.node):
            slip = _constant_test(check, workspace, routine)
            slip = slip or (None if is_test else slip_in(check, function))
            if not slip and check in repeats:
                slip = _repetition(check, repeats[check], function)
            if slip:
                yield _corrected(check, slip, function)
        yield from unraised(function)

    is_test = function.name.startswith("test_")
    if is_test and not function.docstring:
        return []
    if isinstance(function, Constructor) or not _MAY_CHECK.search(function.text):
        return []
    return workspace.memo.get(("dead guards", routine), lambda: list(find()))


def _corrected(check: WrittenCheck, slip: Slip, function: Function) -> Flaw:
    span, text = function.block.code.span(check.test), function.block.code.text
    drops_comment = any("#" in re.sub(STRING, "", edit.span.of(text)) for edit in slip.edits)
    if not slip.edits or drops_comment:
        return Flaw(span, slip.message)
    edits = (Edit(edit.span.shifted(-span.start), edit.text) for edit in slip.edits)
    return Flaw(span, slip.message, apply_edits(span.of(text), edits))


def _repetition(check: WrittenCheck, earlier: WrittenCheck, function: Function) -> Slip:
    if ast.dump(check.test) != ast.dump(earlier.test):
        return Slip("this check can never fail, as an earlier one refuses the same values")
    message = "this check repeats an earlier one; it may be a copy that was not edited"
    # If its message was edited, that says which parameter was meant.
    parameters = set(function.signature.names)
    tested = names_in(check.test) & parameters
    meant = {*re.findall(r"\w+", check.text)} - {*re.findall(r"\w+", earlier.text)}
    meant = meant & parameters - tested
    if len(tested) != 1 or len(meant) != 1:
        return Slip(message)
    names = (node for node in walk(check.test) if isinstance(node, ast.Name) and node.id in tested)
    return Slip(message, [Edit(function.block.code.span(name), *meant) for name in names])


def _constant_test(check: WrittenCheck, workspace: Workspace, routine: Routine) -> Slip | None:
    test, is_refusing, function = check.test, check.refuses_if, routine.function
    if not _is_worth_a_look(test):
        return None
    if what := _ALWAYS_TRUE.get(type(test)):
        message = f"this check can never fail, as {what} like this is always true"
        return None if is_refusing else Slip(message, unwrapped(check, function))
    if _is_switched_off(test):
        return None
    reader = reader_of(workspace, routine, test)
    value = reader.read(test)
    if _compares_with_nan(value) and is_refusing:
        return Slip("this check can never fail, as nothing is equal to NaN; use `isnan`")
    if not symbols_in(value):
        return None
    if sum(part.operator in ("any", "all") for part in parts_of(value)) > 1:
        return None  # Each may be true of another element.
    refused = reader.lifter.lift(value if is_refusing else negated(value))
    types = {name: text for name, text in routine.contract.types.items() if name in names_in(test)}
    if satisfy(refused, is_strict=False).is_possible is False:
        if check.refuses_nan and _has_one_limit(test):
            return None  # `not x < 0 and not x >= 0` is a test for NaN.
        slip = _explained("can never fail", test, is_refusing, function)
        return slip._replace(edits=()) if _are_opposites(c.conjuncts(refused), test) else slip
    if satisfy(opposite(refused), is_strict=False).is_possible is False:
        return _explained("refuses every value", test, not is_refusing, function)
    if name := _spared_by_its_type(refused, types):
        joints = "`or` may be meant for `and`" if is_refusing else "`and` may be meant for `or`"
        message = f"this check lets through every {name} of the right type; {joints}"
        return Slip(message, other_joint(test, function))
    integers = [name for name in c.mentioned(refused) if types.get(name) == "int"]
    if integers and _is_a_gap(refused) and satisfy(refused, integers).is_possible is False:
        return Slip(
            _explained("can never fail for an integer", test, is_refusing, function).message
        )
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
            return bool(items) and not any(isinstance(item, ast.Starred) for item in items)
        case ast.JoinedStr(values=parts):
            return any(isinstance(part, ast.Constant) for part in parts)
        case ast.BoolOp(values=values):
            names = [names_in(value) for value in values]
            is_shared = sum(map(len, names)) > len(set().union(*names))
            return is_shared or not all(names) or any(map(_is_worth_a_look, values))
    return isinstance(test, ast.Compare | ast.GeneratorExp)


def _compares_with_nan(test: Value) -> bool:
    match test:
        case Unknown("Eq", (_, float(value))):
            return math.isnan(value)
    return False


def _is_switched_off(test: ast.expr) -> bool:
    """`if False and ...` is dead on purpose."""
    options = test.values if isinstance(test, ast.BoolOp) else []
    constants = [option for option in options if isinstance(option, ast.Constant)]
    return any(isinstance(own.value, bool) or own is options[0] for own in constants)


def _explained(verdict: str, test: ast.expr, is_never_true: bool, function: Function) -> Slip:
    for part in walk(test):
        if isinstance(part, ast.BoolOp) and isinstance(part.op, ast.Or):
            for option in part.values:
                if isinstance(option, ast.Constant) and option.value:
                    value = shown(option.value, *names_in(test), is_choice=True)
                    reason = f"`or {value}` is always true, and compares nothing"
                    return Slip(f"this check {verdict}: {reason}", as_listing(part, function))
    message = f"this check {verdict}: its test is {'never' if is_never_true else 'always'} true"
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) == is_never_true:
        written, meant = ("and", "or") if is_never_true else ("or", "and")
        return Slip(
            f"{message}; `{meant}` may be meant for `{written}`", other_joint(test, function)
        )
    if isinstance(test, ast.Compare) and len(test.ops) == 2 and "never" in verdict:
        return Slip(message, negated_chain(test, function))
    return Slip(message)


def _are_opposites(parts: Sequence[Predicate], test: ast.expr) -> bool:
    """With `or` for `and`, `x in a and x not in a` would refuse every value."""
    passing = c.Not(c.any_of(parts))
    return isinstance(test, ast.BoolOp) and not satisfy(passing, is_strict=False).is_possible


def _has_one_limit(test: ast.expr) -> bool:
    comparisons = (node for node in walk(test) if isinstance(node, ast.Compare))
    return len({ast.dump(side) for node in comparisons for side in children(node)}) == 2


def _is_a_gap(refused: Predicate) -> bool:
    """Whether a check only compares numbers. Other tests guard against a wrong type on purpose."""
    if any(constant.value in (math.inf, -math.inf) for constant in c.constants(refused)):
        return False
    return all(isinstance(part, c.AllOf | c.About | c.Compare) for part in c.walk(refused))


def _spared_by_its_type(refused: Predicate, types: dict[str, str]) -> str | None:
    """Find `not isinstance(n, int) and n < 0`, whose second half can stop no `int`."""
    tests = [test for test in map(_on_one_subject, c.conjuncts(refused)) if test]
    for name in dict.fromkeys(test.parameter for test in tests):
        own = [
            test.predicate for test in tests if test.parameter == name and test.predicate != c.GIVEN
        ]
        kinds = [
            opposite(test) for test in own if isinstance(opposite(test), c.IsType | c.InstanceOf)
        ]
        others = [test for test in own if opposite(test) not in kinds]
        if len(kinds) == 1 and others:
            options = (option for test in others for option in c.disjuncts(test))
            if all(_is_meant_for(option, kinds[0], types.get(name, "")) for option in options):
                return name
    return None


def _on_one_subject(test: Predicate) -> c.About | None:
    options = [option for option in c.disjuncts(test) if isinstance(option, c.About)]
    if len(options) < len(c.disjuncts(test)) or len({option.parameter for option in options}) != 1:
        return None
    return c.About(options[0].parameter, c.any_of(option.predicate for option in options))


def _is_meant_for(test: Predicate, kind: Predicate, annotation: str) -> bool:
    """Whether a test suits values of this type, so that skipping it for them must be a mistake."""
    annotation = re.sub(r"^Optional\[(.*)\]$|^(.*) \| None$", r"\1\2", annotation)
    is_declared = bool(re.fullmatch(r"(?i:list|tuple|dict)(?:\[.*\])?", annotation))
    match test:
        case c.Compare(">" | ">=", c.Constant(1)) if kind == c.IsType((Kind.INTEGER,)):
            return False  # An integer is a count, and any other number is a share.
        case c.Compare("<" | "<=" | ">" | ">=", c.Constant(int() | float())):
            return kind in _NUMBERS and not re.search(r"\||Union| or ", annotation)
        case c.Of(Step.LENGTH, c.Compare()):
            return kind in _SEQUENCES or (kind == _TEXT and annotation == "str")
        case c.Not(qualities.TRUTHY):
            return (kind == _TEXT and annotation in ("", "str")) or is_declared
        case c.Not(c.OneOf(choices)):
            return kind == _TEXT and all(type(choice.value) is str for choice in choices)
    return False
