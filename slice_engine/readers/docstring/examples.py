"""Find a docstring's examples: doctests, `assert` lines, and calls written in prose."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from slice_engine.base.limits import MOST_EXAMPLES, limit_docstring
from slice_engine.contract.evaluate import literal_arguments
from slice_engine.readers.docstring.prose_examples import prose_snippets
from slice_engine.readers.docstring.segments import Form, Segment
from slice_engine.runtime.sandbox.snippets import Mode, Snippet
from slice_engine.syntax.nodes import UNKNOWN, last_name, literal_value, try_parse, walk
from slice_engine.syntax.signature import Signature
from slice_engine.syntax.text import Span, indent_of

_OPTIONS = re.compile(r"#\s*doctest:\s*([^\n'\"]*)$", re.MULTILINE)
# These two only save parsing the lines that cannot matter.
_MAY_TEST = re.compile(r"[=!]=|[<>]|\b(?:assert|in|is)\b")
_MAY_SET_LITERAL = re.compile(r"(?m)^\w+\s*=\s*(?![^\W\d]\w*\.)")
_TRACEBACK = re.compile(
    r"Traceback \((?:most recent call last|innermost last)\):.*?^(?P<error>\w.*)", re.S | re.M
)


@dataclass(frozen=True)
class Example:
    snippet: Snippet
    span: Span
    calls: tuple[dict[str, object], ...] = field(default=(), hash=False)
    """For each call of the function, the arguments whose values are known."""

    @property
    def is_setup(self) -> bool:
        return self.snippet.mode is Mode.SETUP

    @property
    def expects_exception(self) -> bool:
        return self.snippet.exception is not None


def find_examples(text: str, passages: list[Segment], signature: Signature) -> list[Example]:
    found: list[tuple[Snippet, Span]] = []
    for passage in passages:
        if passage.form is Form.DOCTEST:
            found += _doctest(text, passage.span, signature)
        elif passage.form is Form.CODE:
            found += _code(text, passage.span)
    taken = [span for _, span in found]
    taken += [passage.span for passage in passages if passage.form is Form.DOCTEST]
    found += prose_snippets(text, signature, sorted(taken))
    limit_docstring(len(found), MOST_EXAMPLES, "examples")
    found.sort(key=lambda pair: pair[1])
    if all(snippet.mode is Mode.SETUP for snippet, _ in found):
        return []
    variables: dict[str, ast.expr] = {}
    return [
        Example(snippet, span, _calls(snippet, signature, variables)) for snippet, span in found
    ]


def _doctest(text: str, span: Span, signature: Signature) -> Iterator[tuple[Snippet, Span]]:
    first, *others = span.of(text).split("\n")
    source = [first[3:].removeprefix(" ").lstrip()]
    length = len(first)
    while others and re.match(r"\s*\.\.\.(?: |$)", others[0]):
        length += 1 + len(others[0])
        source.append(others.pop(0).lstrip()[4:])
    margin = text[text.rfind("\n", 0, span.start) + 1 : span.start]
    is_first_line = len(margin) == span.start
    width = len(indent_of(others[0]) if others and is_first_line else margin)
    expected = "".join(line[min(width, len(indent_of(line))) :] + "\n" for line in others)
    code = "\n".join(source)
    options = tuple(
        flag for found in _OPTIONS.findall(code) for flag in re.findall(r"[+-]\w+", found)
    )
    if "+SKIP" in options or re.fullmatch(r"\s*(?:#.*)?", code):
        return
    traceback = _TRACEBACK.match(expected)
    snippet = Snippet(
        Mode.DOCTEST, code, expected, traceback["error"] if traceback else None, options
    )
    if not expected:
        snippet = replace(snippet, mode=_mode_without_output(code, signature))
    yield snippet, Span(span.start, span.start + length).stripped(text)


def _mode_without_output(code: str, signature: Signature) -> Mode:
    may_test = signature.called_as in code or _MAY_TEST.search(code)
    match try_parse(code) if may_test else None:
        case ast.Module(body=[ast.Expr(value=ast.Compare()) | ast.Assert()]):
            return Mode.ASSERTION
        case ast.Module(body=[ast.Expr(value=ast.Call(func=callee))]):
            return Mode.DOCTEST if last_name(callee) == signature.called_as else Mode.SETUP
    return Mode.SETUP


def _code(text: str, span: Span) -> Iterator[tuple[Snippet, Span]]:
    if not span.of(text).startswith(("assert", "import", "from", "```")):
        return
    # Only a fenced block holds several statements; elsewhere the passage is one.
    pattern = r"^[ \t]*(assert\b.*|import .*|from .*)" if text[span.start] == "`" else r"(?s)(.+)"
    for line in re.finditer(pattern, span.of(text), re.MULTILINE):
        code = line[1].rstrip()
        match try_parse(code):
            case ast.Module(body=[ast.Assert()]):
                mode = Mode.ASSERTION
            case ast.Module(body=[ast.Import() | ast.ImportFrom()]):
                mode = Mode.SETUP
            case _:
                continue
        yield Snippet(mode, code), Span(0, len(code)).shifted(span.start + line.start(1))


def _calls(
    snippet: Snippet, signature: Signature, variables: dict[str, ast.expr]
) -> tuple[dict[str, object], ...]:
    """Return the known arguments of each call. `variables` carries literals between examples."""
    names = (signature.called_as, *variables)
    is_of_interest = any(name in snippet.source for name in names) or _MAY_SET_LITERAL.search(
        snippet.source
    )
    if not (tree := try_parse(snippet.source) if is_of_interest else None):
        return ()
    calls = []
    # A block that may catch the exception shows nothing about what is allowed.
    if not any(isinstance(node, ast.Try | ast.With) for node in tree.body):
        for node in walk(tree):
            if isinstance(node, ast.Call) and last_name(node.func) == signature.called_as:
                bound = signature.bind(node) or {}
                values = (
                    variables.get(getattr(value, "id", ""), value) for value in bound.values()
                )
                calls.append(literal_arguments(dict(zip(bound, values, strict=True))))
    match tree.body:
        case [ast.Assign(targets=[ast.Name(id=name)], value=value)] if (
            literal_value(value) is not UNKNOWN
        ):
            variables[name] = value
        case _:
            for node in walk(tree) if variables else ():
                variables.pop(getattr(node, "id", ""), None)  # It may have been changed in place.
    return tuple(calls)
