"""Parse syntax that is newer than the Python that runs us, with every position exact.

Each new form is overwritten with `(   )`. After parsing, an old node replaces that empty tuple:

| Written | Seen as |
|---|---|
| `def f[T](x)`, `class C[T]` | the same, with no type parameters |
| `type Row[T] = list[T]` | `Row = list[T]` |
| `f"{row["a"]}"`, `t"{x}"` | `"{}".format(row["a"])`, `object("{}", x)` |
| `except A, B:` | `except (A, B):` |
| `lazy import json` | `import json` |
"""

import ast
import keyword
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeVar

from slice_engine.syntax.nodes import COMMENT, parse, try_parse
from slice_engine.syntax.text import Edit, Lines, Span, apply_edits, skip
from slice_engine.syntax.tokens import Lexeme, UnclosedError, tokens

_GAP = r"(?:[ \t\f]|\\\n)"
_NAME = re.compile(rf"{_GAP}++(?P<name>\w++){_GAP}*+")
_SPACE = re.compile(rf"{_GAP}*+")
_SPACE_IN_BRACKETS = re.compile(rf"(?:\s|\\\n|{COMMENT})*+")
_IMPORT = re.compile(r"[ \t](?=[ \t]*(?:import|from)\b)")
_TYPE_PARAMETER = re.compile(r"\*{0,2}\s*(?P<declared>\w[\s\S]*)")
_ECHO = re.compile(rf"=(?:\s|{COMMENT})*\Z")
_Node = TypeVar("_Node", bound=ast.expr)


def parse_any(text: str) -> ast.Module:
    """Parse a text whose line breaks are all `\\n`. Raise only for what no version accepts."""
    try:
        return parse(text)
    except SyntaxError as error:
        refusal = error
    lowering = _Lowering(text)
    if not lowering.edits:
        raise refusal
    substitution = _Substitution(lowering.replacements)
    tree: ast.Module = substitution.visit(parse(apply_edits(text, lowering.edits)))
    if substitution.waiting:  # A placeholder was parsed as the brackets of a call.
        raise SyntaxError("invalid syntax", (None, min(substitution.waiting)[0], 1, None))
    return tree


class _Substitution(ast.NodeTransformer):
    def __init__(self, waiting: dict[tuple[int, int], ast.expr]) -> None:
        self.waiting = waiting

    def visit_Tuple(self, node: ast.Tuple) -> ast.AST:
        if node.elts:
            return self.generic_visit(node)
        return self.waiting.pop((node.lineno, node.col_offset), node)


class _Lowering:
    def __init__(self, text: str) -> None:
        self.edits: list[Edit] = []
        self.replacements: dict[tuple[int, int], ast.expr] = {}
        """The node that takes the place of each blanked form, by its line and column."""
        self._text = text
        self._lines = Lines(text)
        self._tokens: list[Lexeme] = []
        with suppress(UnclosedError):
            self._tokens.extend(tokens(text))
        lower = {
            "def": self._type_parameters,
            "class": self._type_parameters,
            "type": self._alias,
            "except": self._exceptions,
            "lazy": self._lazy_import,
            "string": self._strings,
        }
        for index, token in enumerate(self._tokens):
            is_blanked = self.edits and token.span.start < self.edits[-1].span.end
            if token.kind in lower and not is_blanked:
                lower[token.kind](index)

    def _position(self, offset: int) -> tuple[int, int]:
        """Return the line and the column as `ast` counts them."""
        line, column = self._lines.position(offset)
        return line + 1, len(self._text[offset - column : offset].encode())

    def _type_parameters(self, index: int) -> None:
        name = _NAME.match(self._text, self._tokens[index].span.end)
        end = self._after_parameters(index + 1) if name and self._opens(name.end()) else None
        if not (name and end):
            return
        if self._text.startswith("(", following := self._skip(end)):
            self._blank(Span(name.end(), following + 1), "(", " ")
        elif self._tokens[index].kind == "class":
            self._blank(Span(name.end(), end), "(", ")")

    def _alias(self, index: int) -> None:
        word = self._tokens[index]
        name = _NAME.match(self._text, word.span.end)
        if word.depth or not name or keyword.iskeyword(name["name"]):
            return
        end = self._after_parameters(index + 1) if self._opens(name.end()) else name.end("name")
        if end and self._text.startswith("=", self._skip(end)):
            target = self._placed(ast.Name(name["name"], ast.Store()), Span(*name.span("name")))
            self._replace(Span(word.span.start, end), target)

    def _after_parameters(self, opening: int) -> int | None:
        """Return the offset after a list of type parameters, if it is a valid one."""
        bracket = self._tokens[opening]
        start, declared = bracket.span.end, []
        for token in self._from(opening + 1):
            is_last = token.depth == bracket.depth
            if is_last or (token.kind == "," and token.depth == bracket.depth + 1):
                start = self._skip(start, within_brackets=True)
                declared.append(self._text[start : token.span.start])
                start = token.span.end
            if is_last:
                written = declared[:-1] if len(declared) > 1 and not declared[-1] else declared
                is_valid = token.span.of(self._text) == "]" and all(map(_is_parameter, written))
                return token.span.end if is_valid else None
        return None

    def _exceptions(self, index: int) -> None:
        start = self._skip(self._tokens[index].span.end)
        start = self._skip(start + 1) if self._text.startswith("*", start) else start
        has_comma = False
        for token in self._from(index + 1):
            if token.depth or token.kind in ("open", "close", "string"):
                continue
            if token.kind == ":" and has_comma:
                span = Span(start, token.span.start).stripped(self._text)
                self._replace(span, self._placed(self._expression(span), span))
            if token.kind in (":", "as", "\n"):
                return
            has_comma |= token.kind == ","

    def _lazy_import(self, index: int) -> None:
        word = self._tokens[index].span
        opens_line = not self._text[self._lines.around(word.start).start : word.start].strip()
        if opens_line and _IMPORT.match(self._text, word.end):
            self.edits.append(Edit(Span(word.start, word.end + 1), "pass;"))

    def _strings(self, index: int) -> None:
        """Lower the strings that stand side by side from here, unless Python can parse them."""
        if index and self._adjoin(self._tokens[index - 1], self._tokens[index]):
            return
        run = [self._tokens[index]]
        for token in self._from(index + 1):
            if not self._adjoin(run[-1], token):
                break
            run.append(token)
        span = Span(run[0].span.start, run[-1].span.end)
        if all(token.expressions is None for token in run) or try_parse(f"({span.of(self._text)})"):
            return
        template = self._placed(ast.Constant("".join(map(self._template, run))), span)
        values = [self._field(field) for token in run for field in token.expressions or ()]
        if re.match(r"(?i)r?t", span.of(self._text)):
            name = self._placed(ast.Name("object", ast.Load()), span)
            self._replace(span, self._placed(ast.Call(name, [template, *values], []), span))
        else:
            method = self._placed(ast.Attribute(template, "format", ast.Load()), span)
            self._replace(span, self._placed(ast.Call(method, values, []), span))

    def _field(self, span: Span) -> ast.expr:
        length = len(_ECHO.sub("", span.of(self._text)))
        return self._expression(Span(span.start, span.start + length))

    def _adjoin(self, first: Lexeme, second: Lexeme) -> bool:
        gap_end = self._skip(first.span.end, within_brackets=first.depth > 0)
        return first.kind == second.kind == "string" and gap_end == second.span.start

    def _template(self, token: Lexeme) -> str:
        """Return a string's value as `str.format` would want it."""
        cuts = (Edit(field.shifted(-token.span.start), "") for field in token.expressions or ())
        literal = apply_edits(token.span.of(self._text), cuts)
        match try_parse(re.sub(r"(?i)^(r?)[ft]", r"\1", literal)):
            case ast.Module(body=[ast.Expr(value=ast.Constant(value=str(value)))]):
                return (
                    value if token.expressions is not None else re.sub("[{}]", r"\g<0>" * 2, value)
                )
        return "{}" * len(token.expressions or ())

    def _expression(self, span: Span) -> ast.expr:
        """Parse a part of the text by itself, padded so that its positions are the text's."""
        line, column = self._position(span.start)
        code = span.of(self._text)
        if _SPACE_IN_BRACKETS.fullmatch(code):
            raise SyntaxError("f-string: valid expression required", (None, line, column, None))
        statement = parse_any("\n" * (line - 1) + "(".ljust(column) + code + "\n)").body[0]
        assert isinstance(statement, ast.Expr)
        if isinstance(statement.value, ast.Tuple | ast.GeneratorExp):
            self._placed(statement.value, span.stripped(self._text))
        return statement.value

    def _placed(self, node: _Node, span: Span) -> _Node:
        node.lineno, node.col_offset = self._position(span.start)
        node.end_lineno, node.end_col_offset = self._position(span.end)
        return node

    def _replace(self, span: Span, node: ast.expr) -> None:
        self._blank(span, "(", ")")
        self.replacements[self._position(span.start)] = node

    def _blank(self, span: Span, opening: str, closing: str) -> None:
        # `ast` counts columns in bytes.
        spaces = re.sub(rb"[^\n]", b" ", span.of(self._text).encode()).decode()
        self.edits.append(Edit(span, opening + spaces[1:-1] + closing))

    def _from(self, index: int) -> Iterator[Lexeme]:
        return map(self._tokens.__getitem__, range(index, len(self._tokens)))

    def _opens(self, offset: int) -> bool:
        return self._text.startswith("[", offset)

    def _skip(self, offset: int, *, within_brackets: bool = False) -> int:
        return skip(_SPACE_IN_BRACKETS if within_brackets else _SPACE, self._text, offset)


def _is_parameter(code: str) -> bool:
    """A type parameter has the form of a function's, except that its default may be starred."""
    parameter = _TYPE_PARAMETER.fullmatch(re.sub(r"=\s*\*", "=", code))
    return bool(parameter and try_parse(f"def _({parameter['declared']}\n): 0"))
