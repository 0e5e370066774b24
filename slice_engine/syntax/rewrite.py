"""Change one function's body with libcst. Its header and docstring are never touched."""

from collections.abc import Callable, Mapping, Sequence

import libcst as cst
from libcst import matchers, metadata

from slice_engine.base.errors import SliceError
from slice_engine.syntax.blocks import INDENT_WRAPPER
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import docstring_node, statements_of
from slice_engine.syntax.text import LINE_BREAK, indent_of, newline_of

_Statements = Sequence[cst.BaseStatement]


def with_body(function: Function, body: str) -> str:
    """Return the function's text with `body` after its docstring."""

    def replace(old: _Statements, new: _Statements) -> _Statements:
        # A stub's comments are the user's notes. A real body's comments describe code that goes.
        comments = _comments(old if function.is_stub else _lines_above(old[0]))
        first = new[0].with_changes(leading_lines=[*comments, *_lines_above(new[0])])
        return [first, *new[1:]]

    return _rewrite(function, body, replace)


def with_statements(function: Function, code: str, after: int = 0) -> str:
    """Return the function's text with `code` inserted after that many body statements."""
    lines = {statement.lineno for statement in statements_of(function.definition)[:after]}
    return _rewrite(function, code, lambda old, new: [*old[: len(lines)], *new, *old[len(lines) :]])


def renamed(code: str, spelling: Mapping[str, str]) -> str:
    """Return statements with new spellings for the names that they read and do not bind."""
    wrapper = metadata.MetadataWrapper(cst.parse_module(code))
    scopes = {scope for scope in wrapper.resolve(metadata.ScopeProvider).values() if scope}
    free = {
        access.node
        for scope in scopes
        for access in scope.accesses
        if all(isinstance(target, metadata.BuiltinAssignment) for target in access.referents)
    }

    class Renamer(cst.CSTTransformer):
        def leave_Name(self, original_node: cst.Name, updated_node: cst.Name) -> cst.BaseExpression:
            new = spelling.get(original_node.value) if original_node in free else None
            if not new:
                return updated_node
            return cst.parse_expression(new).with_changes(
                lpar=updated_node.lpar, rpar=updated_node.rpar
            )

    return wrapper.module.visit(Renamer()).code


def _rewrite(
    function: Function, code: str, combine: Callable[[_Statements, _Statements], _Statements]
) -> str:
    newline = newline_of(function.text)
    wrapper = INDENT_WRAPPER + newline if indent_of(function.text) else ""
    # libcst loses a final bare carriage return, so the last line break is kept out of its way.
    text = function.text.rstrip("\r\n")
    try:
        tree = cst.parse_module(wrapper + text)
        # After `pass`, the code's opening comments belong to its first statement.
        new = cst.parse_module(LINE_BREAK.sub(newline, f"pass\n{code}\npass")).body[1:-1]
    except (cst.ParserSyntaxError, RecursionError) as error:
        raise SliceError("libcst cannot parse the function, so it was left as it is") from error
    if tree.code != wrapper + text:
        raise SliceError("libcst would reformat the function, so it was left as it is")

    outer = tree.body[0]
    definition = cst.ensure_type(outer, cst.If).body.body[0] if wrapper else outer
    assert isinstance(definition, cst.FunctionDef | cst.ClassDef)
    block = as_block(definition.body)
    indenter = _Indenter(block.indent or tree.default_indent)
    new = [cst.ensure_type(statement.visit(indenter), type(statement)) for statement in new]
    body = _docstring_alone(block.body) if docstring_node(function.definition) else block.body
    kept = 1 if docstring_node(function.definition) else 0
    changed = block.with_changes(body=[*body[:kept], *combine(body[kept:], new)])
    result = cst.ensure_type(tree.deep_replace(definition.body, changed), cst.Module)
    return result.code[len(wrapper) :] + function.text[len(text) :]


class _Indenter(cst.CSTTransformer):
    """Sets the unit of indentation. libcst's default is the first that it met, perhaps several levels."""

    def __init__(self, unit: str) -> None:
        self._unit = unit

    def leave_IndentedBlock(
        self, original_node: cst.IndentedBlock, updated_node: cst.IndentedBlock
    ) -> cst.IndentedBlock:
        return updated_node.with_changes(indent=self._unit)

    def leave_EmptyLine(
        self, original_node: cst.EmptyLine, updated_node: cst.EmptyLine
    ) -> cst.EmptyLine:
        return updated_node if updated_node.comment else updated_node.with_changes(indent=False)


def as_block(suite: cst.BaseSuite) -> cst.IndentedBlock:
    """Move a body that stands on the `def` line to a line of its own."""
    if isinstance(suite, cst.SimpleStatementSuite):
        line = cst.SimpleStatementLine(suite.body)
        return cst.IndentedBlock([line], header=suite.trailing_whitespace)
    return cst.ensure_type(suite, cst.IndentedBlock)


def _docstring_alone(body: _Statements) -> _Statements:
    """Separate the docstring from statements that a semicolon joins to it."""
    first = cst.ensure_type(body[0], cst.SimpleStatementLine)
    if len(first.body) == 1:
        return body
    docstring = first.body[0].with_changes(semicolon=cst.MaybeSentinel.DEFAULT)
    return [
        first.with_changes(body=[docstring]),
        cst.SimpleStatementLine(first.body[1:]),
        *body[1:],
    ]


def _comments(nodes: Sequence[cst.CSTNode]) -> list[cst.EmptyLine]:
    return [
        cst.EmptyLine(comment=cst.ensure_type(comment, cst.Comment))
        for node in nodes
        for comment in matchers.findall(node, matchers.Comment())
    ]


def _lines_above(statement: cst.BaseStatement) -> Sequence[cst.EmptyLine]:
    assert isinstance(statement, cst.SimpleStatementLine | cst.BaseCompoundStatement)
    return statement.leading_lines
