"""Show a function's contract on its name, its docstring, a parameter or a call."""

import ast
import re

from lsprotocol import types

from slice_engine.actions.guard.plan import omissions
from slice_engine.base.wording import one_line
from slice_engine.checks.findings import contract_of
from slice_engine.contract.python import to_python
from slice_engine.contract.words import to_words
from slice_engine.decision.audit import Status, Verdict
from slice_engine.readers.docstring.model_reading import ModelReading
from slice_engine.readers.docstring.specification import specify
from slice_engine.syntax.calls import calls_from
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import parameter_nodes, walk_scope
from slice_engine.syntax.text import Span
from slice_lsp.server import SliceServer

_MARKUP = re.compile(r"[\\`*_\[\]<>&~|#$!]|(?<=\w):(?=//)|(?<=www)\.")
_WORD = re.compile(r"\w+")


def register(server: SliceServer) -> None:
    server.feature(types.TEXT_DOCUMENT_HOVER)(hover)


def hover(ls: SliceServer, params: types.HoverParams) -> types.Hover | None:
    document = ls.documents.get(params.text_document.uri)
    target = document and _target(document.module, document.positions.offset(params.position))
    if not (document and target):
        return None
    function, parameter, span = target
    markdown = describe(document.module, function, parameter)
    content = types.MarkupContent(kind=types.MarkupKind.Markdown, value=markdown)
    return types.Hover(contents=content, range=document.positions.range(span)) if markdown else None


def describe(module: Module, function: Function, parameter: str | None) -> str:
    spec = specify(function)
    by_words: dict[Span, list[str]] = {}
    for condition, verdict in contract_of(module, function, spec.conditions):
        if parameter in (None, *condition.parameters):
            check = _code(to_python(condition, spec.facts))
            words = to_words(condition)
            is_repeat = words.lower() == one_line(condition.span.of(spec.text)).lower()
            reading = "" if is_repeat else f"{escape(words)}: "
            line = f"  - {reading}{check}{_state(verdict) if verdict else ''}"
            by_words.setdefault(condition.span, []).append(line)
    items = [
        "\n".join([f"- “{escape(span.of(spec.text))}”", *lines])
        for span, lines in sorted(by_words.items())
    ]
    if parameter is None:
        items += [
            f"- No guard for “{escape(it.words)}”: {escape(it.reason)}"
            for it in omissions(ModelReading(spec))
        ]
        items += [
            f"- Not understood: “{escape(one_line(span.of(spec.text), 200))}”"
            for span in spec.unread
        ]
    return (
        "\n".join([f"**Contract of** {_code(function.qualified_name)}", "", *items])
        if items
        else ""
    )


def escape(text: str) -> str:
    """Keep a docstring's words from being taken for Markdown, HTML or a link."""
    return _MARKUP.sub(lambda match: f"\\{match.group()}", one_line(text))


def _code(code: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", code)), default=0) + 1)
    padding = " " * ("`" in code)
    return f"{fence}{padding}{code}{padding}{fence}"


def _state(verdict: Verdict) -> str:
    if verdict.status is Status.ENFORCED:
        return " — ✓ enforced"
    return " — **not enforced**" + (f" ({escape(verdict.reason)})" if verdict.reason else "")


def _target(module: Module, offset: int) -> tuple[Function, str | None, Span] | None:
    """Return the function meant, the parameter if it is one, and the text that means it."""
    line = module.lines.around(offset)
    words = (Span(*match.span()) for match in _WORD.finditer(module.text, *line))
    word = next((span for span in words if span.touches(offset)), None)
    function = module.innermost(offset)
    if function and function.docstring:
        if function.docstring_span.touches(offset):
            return function, None, word or Span(offset, offset)
        if function.name_span.touches(offset):
            return function, None, function.name_span
        if word and _is_parameter(function, word, word.of(module.text)):
            return function, word.of(module.text), word
    callee = word and _callee(module, function, word)
    return (callee, None, word) if word and callee and callee.docstring else None


def _is_parameter(function: Function, word: Span, name: str) -> bool:
    if name not in function.signature.names:
        return False
    nodes: list[ast.arg | ast.Name] = [*parameter_nodes(function.node)]
    nodes += (
        n for n in walk_scope(*function.node.body) if isinstance(n, ast.Name) and n.id == name
    )
    return any(function.span_of(node).start == word.start for node in nodes)


def _callee(module: Module, caller: Function | None, word: Span) -> Function | None:
    name, block = word.of(module.text), module.block_at(word.start)
    if block and name in module.functions_by_name:
        for call, _, _ in calls_from(block, name):
            if block.origin + block.code.span(call.func).end == word.end:
                return module.callee(call, caller)
    return None
