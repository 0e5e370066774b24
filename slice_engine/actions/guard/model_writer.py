"""Have the model write assertions for the conditions that the rules cannot read."""

import ast
import re
from collections.abc import Sequence

from slice_engine.base.errors import SliceError
from slice_engine.contract.conditions import Condition, Holds
from slice_engine.contract.expressions import impurity
from slice_engine.contract.ordering import in_guard_order
from slice_engine.contract.python import to_python
from slice_engine.emit.guard import Dropped
from slice_engine.readers.docstring.graph import content_words
from slice_engine.readers.docstring.model_reading import ModelReading, Statement
from slice_engine.runtime.models.protocol import Message, Model, Request
from slice_engine.syntax.function import Function
from slice_engine.syntax.imports import Namespace
from slice_engine.syntax.indentation import indented
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import names_in, statements_of, try_parse

_INSTRUCTION = (
    "Write one Python assert statement for each numbered condition, in the same order, one a line. "
    "Use only the function's parameters and built-in functions. Check nothing else."
)
_DEMONSTRATION = (
    "def mean(marks, places):\n    return round(sum(marks) / len(marks), places)\n\n"
    "1. places must be an integer\n2. marks must not be empty\n3. each mark must be at most 100",
    "assert isinstance(places, int)\nassert len(marks) > 0\nassert all(m <= 100 for m in marks)",
)
_ASSERT = re.compile(r"^[\s`*-]*(?:\d+[.)]\s*`?)?(assert\b.*?)`?\s*$", re.MULTILINE)
_LONGEST_BODY = 4000


def write_assertions(
    model: Model, reading: ModelReading, module: Module, function: Function
) -> tuple[list[Condition], list[Dropped]]:
    statements, spec = reading.statements, reading.specification
    body = "\n".join(map(ast.unparse, statements_of(function.node)))
    code = f"def {function.name}({ast.unparse(function.node.args)}):\n{indented(body)}"
    numbered = "\n".join(f"{n}. {statement.text}" for n, statement in enumerate(statements, 1))
    messages = (
        Message("system", _INSTRUCTION),
        Message("user", _DEMONSTRATION[0]),
        Message("assistant", _DEMONSTRATION[1]),
        Message("user", f"{code[:_LONGEST_BODY]}\n\n{numbered}"),
    )
    request = Request(messages, 60 * len(statements), "Writing guards", opening="assert")
    try:
        [reply] = model.complete(request)
    except SliceError as error:  # The body and the other guards are still worth having.
        return [], [Dropped(statement.text, str(error)) for statement in statements]
    text = reply.text.rpartition("\n")[0] if reply.is_truncated else reply.text
    tests = _matched(statements, _tests(text))
    known = {
        _canonical(to_python(condition, spec.facts))
        for condition in in_guard_order(spec.conditions)
    }
    conditions, dropped = [], []
    for statement, test in zip(statements, tests, strict=True):
        if not test:
            dropped.append(Dropped(statement.text, "the model wrote no assertion for it"))
        elif fault := _fault(test, module, function):
            dropped.append(Dropped(statement.text, fault))
        elif (canonical := _canonical(ast.unparse(test))) in known:
            dropped.append(Dropped(statement.text, "the model's assertion repeats another guard"))
        else:
            known.add(canonical)
            conditions.append(_condition(statement, test, function))
    return conditions, dropped


def _tests(reply: str) -> list[ast.expr]:
    """A message that runs over several lines is cut off, so that its `assert` still parses."""
    trees = (
        try_parse(line) or try_parse(line.partition(", (")[0]) for line in _ASSERT.findall(reply)
    )
    return [tree.body[0].test for tree in trees if tree and isinstance(tree.body[0], ast.Assert)]


def _matched(statements: Sequence[Statement], tests: list[ast.expr]) -> list[ast.expr | None]:
    """Pair conditions with tests: by order if the counts agree, or else by their words."""
    if len(tests) == len(statements):
        return list(tests)
    unused, chosen = list(tests), []
    for statement in statements:
        words = content_words(statement.text)
        shared = {test: len(words & content_words(ast.unparse(test))) for test in unused}
        best = max(filter(shared.get, unused), key=shared.__getitem__, default=None)
        chosen.append(best)
        unused = [test for test in unused if test is not best]
    return chosen


def _fault(test: ast.expr, module: Module, function: Function) -> str | None:
    signature, used = function.signature, names_in(test)
    if problem := impurity(test, [*signature.names, *signature.attributes]):
        return f"the model's assertion is not a pure test: {problem}"
    if not used & set(signature.names):
        return "the model's assertion tests no parameter"
    spell = Namespace(module, function)
    for name in sorted(used - {*_loop_variables(test), *signature.names, signature.receiver}):
        usual = "math.inf" if name == "math" else name
        if spell(usual) != usual:
            return f"the name {name} means something else here"
    return None


def _loop_variables(tree: ast.AST) -> list[str]:
    targets = (node.target for node in ast.walk(tree) if isinstance(node, ast.comprehension))
    return [name for target in targets for name in sorted(names_in(target))]


def _canonical(code: str) -> str:
    """Return a form in which the names of loop variables make no difference."""
    tree = ast.parse(code)
    loops = _loop_variables(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id in loops:
            node.id = str(loops.index(node.id))
    return ast.dump(tree)


def _tidied(code: str) -> str:
    """`ast.unparse` writes `all((x for x in xs))`, with more brackets than people do."""
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Call(args=[ast.GeneratorExp() as loop], keywords=[]):
                code = code.replace(ast.unparse(node), ast.unparse(node.func) + ast.unparse(loop))
    return code


def _condition(statement: Statement, test: ast.expr, function: Function) -> Condition:
    tested = [p for p in function.signature.parameters if p.name in names_in(test)]
    code = ast.unparse(test)
    # A parameter that defaults to None must still take None.
    absent = [f"{parameter.name} is None" for parameter in tested if parameter.default == "None"]
    if absent and "None" not in code:
        code = ast.unparse(ast.parse(" or ".join([*absent, f"({code})"])))
    return Condition(
        tested[0].name,
        Holds(_tidied(code)),
        statement.span,
        exception=statement.exception,
        message=statement.text,
        grade=statement.grade,
    )
