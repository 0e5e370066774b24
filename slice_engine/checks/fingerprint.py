"""Identify a finding by the user's source alone, so that it outlives moves, formatters and upgrades.

Baselines store these hashes. Whatever changes one is a new format of baseline.
"""

import ast
import hashlib
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from weakref import WeakKeyDictionary

from slice_engine.syntax.blocks import ParsedCode
from slice_engine.syntax.docstring import Docstring
from slice_engine.syntax.module import Module
from slice_engine.syntax.newer import parse_any
from slice_engine.syntax.nodes import PARSE_ERRORS, children, walk
from slice_engine.syntax.text import Span

_UNHASHED_FIELDS = frozenset({"ctx", "kind", "type_comment"})
_LABEL = r"(?::\w[^:\n]*:|\*{0,2}\w+(?:, *\w+)*(?= *+(?:\(.*\))? *:\s))"
"""What opens a parameter's entry: `:param n:`, or the `n` of `n (int):` and `n : int`."""
_ENTRY = re.compile(rf"\n[ \t]*\n|^[ \t]*({_LABEL})", re.MULTILINE)
_SENTENCE_END = re.compile(rf"(?<=[.!?])\s|\n(?=[ \t]*(?:\n|>>>|[-*] |{_LABEL}))|\Z")
_EXAMPLE = re.compile(r"[ \t]*>>> (.*(?:\n[ \t]*\.\.\..*)*)")
_PROMPT = re.compile(r"\n[ \t]*\.\.\. ?")
_known: WeakKeyDictionary[ParsedCode, dict[tuple[Span, bool], tuple[str, str]]] = (
    WeakKeyDictionary()
)
"""A cache, since the editor needs the fingerprints of unchanged blocks after each keystroke."""


def fingerprint(module: Module, span: Span, *, is_call: bool) -> str:
    """Return `ANCHOR-DETAIL`, which are two hashes.

    The anchor is of the whole call, test, statement or sentence, so it stays the same if a later
    release underlines more or less of that. The detail is of what is underlined, and breaks ties.
    """
    anchor = detail = _words(span.of(module.text))
    if block := module.block_at(span.start):
        known, key = _known.setdefault(block.code, {}), (span.shifted(-block.origin), is_call)
        if key not in known:
            known[key] = _in_code(block.code, *key) or (anchor, detail)
        anchor, detail = known[key]
    return f"{digest(anchor)}-{digest(detail)[:4]}"


def call_anchors(module: Module) -> set[str]:
    """Return the anchor that a finding would have on each call of a module."""
    nodes = walk(*(statement for block in module.blocks for statement in block.code.statements))
    return {digest(_tree(node)) for node in nodes if isinstance(node, ast.Call)}


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]


def _in_code(code: ParsedCode, span: Span, is_call: bool) -> tuple[str, str] | None:
    around = list(_nodes_around(code, span, code.statements))
    statements = [node for node in around if isinstance(node, ast.stmt)]
    if not statements:
        return None
    statement, innermost = statements[-1], around[-1]
    if is_call and (calls := [node for node in around if isinstance(node, ast.Call)]):
        return (tree := _tree(calls[-1])), tree
    if not is_call and isinstance(innermost, ast.Constant) and isinstance(innermost.value, str):
        within = span.shifted(-code.span(innermost).start)
        if within.start:
            return _in_prose(code.docstring(innermost), within)
    anchor: ast.AST = statement
    if isinstance(statement, ast.Assert | ast.If | ast.While):
        anchor = statement.test
    elif hasattr(statement, "body") or isinstance(statement, ast.Match):
        if innermost is statement:
            return None
        anchor = around[around.index(statement) + 1]  # Such as a parameter or a decorator.
    return _tree(anchor), _tree(anchor if innermost is statement else innermost)


def _nodes_around(code: ParsedCode, span: Span, nodes: list[ast.stmt]) -> Iterator[ast.AST]:
    """Yield the nodes that hold the span, parents first."""
    pending: list[ast.AST] = list(nodes)
    for node in pending:  # It grows as it is read.
        if isinstance(node, ast.stmt | ast.expr | ast.arg):
            start, end = code.span(node)
            if hasattr(node, "decorator_list") and isinstance(node, ast.stmt):
                start = code.whole_lines(node).start
            if span.start < start or end < span.end:
                continue
            yield node
        pending += children(node)


def _in_prose(docstring: Docstring, span: Span) -> tuple[str, str]:
    """Return the sentence with the name of its entry, since "Must be positive." is in many."""
    text = docstring.text
    start, end = (
        bisect_left(range(len(text)), offset, key=lambda n: docstring.locate(Span(n, n + 1)).start)
        for offset in span
    )
    if example := _EXAMPLE.match(text, text.rfind("\n", 0, start) + 1):
        with suppress(*PARSE_ERRORS):  # Formatters rewrite examples too.
            return (tree := _tree(parse_any(_PROMPT.sub("\n", example[1])))), tree
    cuts = [0, *(match.start() for match in _SENTENCE_END.finditer(text))]
    sentence = text[max(cut for cut in cuts if cut <= start) : cuts[bisect_left(cuts, end)]]
    labels = [match[1] or "" for match in _ENTRY.finditer(text) if match.start() <= start]
    return _words(" ".join([*labels[-1:], sentence])), _words(text[start:end])


def _words(text: str) -> str:
    return " ".join(text.split())


def _tree(root: ast.AST) -> str:
    """Like `ast.dump`, whose output changes between versions of Python."""
    pending: list[object] = [root]
    parts = []
    for value in map(_as_format_call, pending):  # It grows as it is read.
        if isinstance(value, ast.AST):
            fields = {
                name: field
                for name, field in sorted(ast.iter_fields(value))
                if name not in _UNHASHED_FIELDS and field is not None and field != []
            }
            parts.append(f"{type(value).__name__}({','.join(fields)})")
            pending += fields.values()
        elif isinstance(value, list):
            parts.append(f"[{len(value)}]")
            pending += value
        else:  # Python refuses to print a huge integer in decimal.
            parts.append(hex(value) if type(value) is int else ascii(value))
    return " ".join(parts)


def _as_format_call(node: object) -> object:
    """Spell an f-string or a t-string as `syntax.newer` does for a Python that cannot parse it."""
    values: list[ast.expr] = []

    def template(part: object, is_spec: bool = False) -> str:
        if isinstance(part, ast.Constant):
            return str(part.value) if is_spec else re.sub("[{}]", r"\g<0>" * 2, str(part.value))
        fields = vars(part)
        if "values" in fields:
            return "".join(template(piece, is_spec) for piece in fields["values"])
        values.append(fields["value"])
        conversion = f"!{fields['conversion']:c}" if fields["conversion"] > 0 else ""
        spec = f":{template(fields['format_spec'], True)}" if fields["format_spec"] else ""
        return f"{{{conversion}{spec}}}"

    if isinstance(node, ast.JoinedStr):
        return ast.Call(ast.Attribute(ast.Constant(template(node)), "format"), values, [])
    if type(node).__name__ == "TemplateStr":
        return ast.Call(ast.Name("object"), [ast.Constant(template(node)), *values], [])
    return node
