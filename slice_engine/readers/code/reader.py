"""Read one function's code."""

import ast
from collections.abc import Iterable, Iterator, Mapping

from slice_engine.readers.code import formulas as f
from slice_engine.readers.code.body import Body
from slice_engine.readers.code.calls import CallReader
from slice_engine.readers.code.dead_guards import dead_guards
from slice_engine.readers.code.expressions import TermOf, bounded
from slice_engine.readers.code.formulas import UNREAD, Formula, Passed
from slice_engine.readers.code.lifting import Lifted, lift
from slice_engine.readers.code.statements import StatementReader
from slice_engine.syntax.blocks import Code
from slice_engine.syntax.constructor import POST_INIT, Constructor, runs_base_hook
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import (
    FunctionNode,
    dotted_name,
    last_name,
    literal_value,
    methods_of,
    statements_of,
)
from slice_engine.syntax.terms import Global

EMPTY = Body()


def read_body(function: Function, term_of: TermOf) -> Body:
    if not function.block.is_intact:
        return Body(is_unread=True)
    if function.name.startswith("test_") and not function.docstring:
        return EMPTY
    try:
        return _read(function, term_of)
    except RecursionError:
        return Body(is_unread=True)


def lift_test(test: ast.expr, parameters: Iterable[str]) -> Lifted:
    """Lift a test that stands by itself, where each other name is a global."""
    code = ast.unparse(test)
    block = Code.parse(f"({code})")
    assert block
    reader = CallReader(block, _as_global, "", None)
    reader.names = {name: Passed(name) for name in parameters}
    return lift(reader.read(block.statements[0].value))  # type: ignore[attr-defined]


def _as_global(node: ast.AST) -> Global:
    return Global(dotted_name(node))


def _read(function: Function, term_of: TermOf) -> Body:
    signature, text = function.signature, function.text
    may_refuse = "raise" in text or "assert" in text or "Error" in text
    if not (signature.parameters or may_refuse or "check" in text or "valid" in text):
        return EMPTY
    expressions = CallReader(function.block.code, term_of, function.name, signature.receiver)
    reader = StatementReader(expressions)
    passed: dict[str, Formula] = {name: Passed(name) for name in signature.names}
    opening: list[bool] = []
    if isinstance(function, Constructor):
        for node, names in _validators(function):
            expressions.receiver = node.args.args[0].arg if node.args.args else None
            opening = _walk(reader, node, names)
    else:
        opening = _walk(reader, function.node, passed)
    notes = expressions.notes
    is_generated = isinstance(function, Constructor)
    return Body(
        tuple(it for it in notes.refusals if it.path != (f.FALSE,)),
        tuple(notes.handovers),
        tuple(dict.fromkeys(notes.branches)),
        tuple(dead_guards(function, term_of)) if may_refuse and not is_generated else (),
        signature.names if is_generated else _among(notes.read, passed),
        signature.names if is_generated else _among(reader.always_used, passed),
        tuple(sorted(notes.respelled)),
        tuple(sorted(notes.unpacked)),
        tuple(
            (name, it.name)
            for name, it in expressions.names.items()
            if "." in name and type(it) is Passed
        ),
        tuple(sorted(notes.raised - {""})),
        tuple(opening),
        _answer(reader.returned, statements_of(function.node)),
        notes.is_lazy,
        shielded=tuple(notes.shielded),
    )


def _answer(returned: list[Formula], statements: list[ast.stmt]) -> Formula | None:
    if not (returned and statements and isinstance(statements[-1], ast.Return | ast.Raise)):
        return None
    if len(statements) == len(returned) == 1 and type(returned[0]) is f.Apply:
        return bounded(returned[0])
    values = {it for it in returned if it != f.NONE}
    if len(names := f.parameters_in(*values)) != 1:
        return None
    answer: Formula = Passed(*names)
    if all(_is_as_number(it, answer) for it in values):
        number = f.apply("float", answer)
        is_optional = f.NONE in returned
        return (
            f.apply("IfExp", f.apply("Is", answer, f.NONE), f.NONE, number)
            if is_optional
            else number
        )
    is_given_back = len(values) == 1 and {answer, f.apply("array", answer)} >= set(returned)
    return returned[0] if is_given_back else None


def _is_as_number(value: Formula, argument: Formula) -> bool:
    """Whether it is `int(n)` or `float(n)`, as a helper that converts its argument returns."""
    match value:
        case f.Apply("int" | "float", (f.Apply("IfExp", (_, _, inner)) | inner,)):
            return inner == argument
    return False


def _walk(reader: StatementReader, node: FunctionNode, names: Mapping[str, Formula]) -> list[bool]:
    """Read a body, and describe the statements that a guard could follow."""
    expressions, opening, is_opening = reader.expressions, [], True
    expressions.names = dict(names)
    reader.path.clear()
    for expressions.statement, statement in enumerate(statements_of(node)):
        if reader.step(statement).ends:
            break
        is_opening = (
            is_opening
            and not (reader.path or reader.notes.is_lazy)
            and all(expressions.names.get(name) is value for name, value in names.items())
        )
        if is_opening:
            is_hook = node.name in POST_INIT.values() and runs_base_hook(statement)
            opening.append(is_hook or _has_no_effect(statement))
    return opening


def _has_no_effect(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign):
        return all(isinstance(target, ast.Name) for target in statement.targets)
    return isinstance(statement, ast.Import | ast.ImportFrom)


def _among(formulas: list[Formula], passed: Mapping[str, Formula]) -> tuple[str, ...]:
    names = f.parameters_in(*{id(it): it for it in formulas}.values())
    return tuple(name for name in passed if name in names)


def _validators(constructor: Constructor) -> Iterator[tuple[FunctionNode, dict[str, Formula]]]:
    """Yield each method that a generated constructor runs, with what its names stand for."""
    fields = {field.attribute: Passed(field.parameter.name) for field in constructor.fields}
    stored: dict[str, Formula] = {f"self.{name}": value for name, value in fields.items()}
    for method in methods_of(constructor.owner).values():
        arguments = [it.arg for it in method.args.args[1:]]
        unknown: dict[str, Formula] = dict.fromkeys(arguments, UNREAD)
        for decorator in method.decorator_list:
            owner, _, name = dotted_name(decorator).rpartition(".")
            if name == "validator" and owner in fields and arguments:
                yield method, stored | unknown | {arguments[-1]: fields[owner]}
            elif last_name(decorator) in ("model_validator", "root_validator"):
                yield method, stored | dict.fromkeys(arguments, f.opaque(*fields.values()))
            elif name.endswith("validator") and isinstance(decorator, ast.Call) and arguments:
                named = [literal_value(it) for it in decorator.args]
                for attribute in (it for it in fields if it in named or "*" in named):
                    yield method, unknown | {arguments[0]: fields[attribute]}
    if post_init := constructor.post_init:
        only = [fields[it.attribute] for it in constructor.fields if it.is_init_only]
        arguments = [it.arg for it in post_init.args.args[1:]]
        yield post_init, stored | dict(zip(arguments, only, strict=False))
