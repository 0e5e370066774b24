"""Examples written as prose: `f(2) = 4`, `f(2) ➞ 4`, "f(2) returns 4", "Input: 2 Output: 4"."""

import ast
import re
from bisect import bisect_right
from collections.abc import Iterator

from slice_engine.base.limits import MOST_EXAMPLES, limit_docstring
from slice_engine.runtime.sandbox.snippets import Mode, Snippet
from slice_engine.syntax.nodes import STRING, UNKNOWN, literal_of, literal_value, parse_expression
from slice_engine.syntax.signature import Signature
from slice_engine.syntax.text import Span

_LONGEST = 4000
_DEEPEST = 50
_BRACKET = re.compile(rf"{STRING}|(?P<open>[(\[{{])|(?P<close>[)\]}}])")
_VERBS = "return|give|yield|equal|produce|output|evaluate to"
_GIVES = re.compile(
    r"`*[ \t]*(?:#[ \t]*)?(?:\s*(?:=+>|-+>|➞|→|⇒|==?)"
    rf"|(?:should|must|will|would) (?:{_VERBS}|be)|(?:{_VERBS})s|evaluates to|is(?: equal to)?)"
    r":?\s*`*"
)
_RAISES = re.compile(
    r"`*[ \t]*(?:#[ \t]*)?(?:(?:should |must |will )?(?:raise|throw)s?|=+>|-+>|➞|→) +(?:an? )?`*"
    r"(?P<name>[A-Z]\w*(?:Error|Exception))\b"
)
_ATOM = re.compile(
    rf"[bB]?(?:{STRING})|[-+]?(?:\d[\d_]*(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?j?|set\(\)"
    r"|(?:[Tt]rue|[Ff]alse|None)\b"
)
# After "f(4) = 1" may come "+ f(3)" or "if n is odd", and then 1 is not the result.
_ENDS = re.compile(
    r"`*[ \t]*(?:$|[\n;)#]|\.(?!\S)|,(?!\s*(?:[\d'\"\[(-]|if\b|when\b))|\((?=[A-Za-z]{2})"
    r"|(?:and|because|since|but|while|whereas|as|assert)\b|[\w.]+\()"
)
_RECEIVER = re.compile(r"(?<![\w.])(?:[A-Z]\w*+(?:\([^()\n]{0,200}+\))?\.)?\Z")
_INPUT_OUTPUT = re.compile(
    r"\bInput ?: *(?P<arguments>[^\n]{1,2000}?)\s+Output ?:\s*"
    r"|\bFor (?P<named>\w+ ?= ?[^\n]{1,2000}?),? +the (?:output|result) (?:should be|is) +"
)


def prose_snippets(
    text: str, signature: Signature, taken: list[Span]
) -> Iterator[tuple[Snippet, Span]]:
    """Yield the examples that start outside the sorted spans of `taken`."""

    def is_free(offset: int) -> bool:
        before = bisect_right(taken, (offset, len(text))) - 1
        return before < 0 or offset >= taken[before].end

    found: list[tuple[int, tuple[Snippet, int] | None]] = []
    for match in _INPUT_OUTPUT.finditer(text) if "utput" in text or "result" in text else ():
        arguments = (match["arguments"] or match["named"]).rstrip(",")
        found.append((match.start(), _result(text, f"{signature.name}({arguments})", match.end())))
    opening, at = f"{signature.called_as}(", -1
    while (at := text.find(opening, at + 1)) >= 0:
        if is_free(at) and (receiver := _RECEIVER.search(text, max(at - 300, 0), at)):
            limit_docstring(len(found), MOST_EXAMPLES, "examples")
            found.append((receiver.start(), _after_call(text, receiver.start(), at + len(opening))))
    for start, example in found:
        if example and is_free(start) and _is_runnable(example[0].source, signature):
            yield example[0], Span(start, example[1])


def _after_call(text: str, start: int, inside: int) -> tuple[Snippet, int] | None:
    end = _closing(text, inside - 1)
    if end is None:
        return None
    call = text[start:end]
    if raises := _RAISES.match(text, end):
        flags = ("+IGNORE_EXCEPTION_DETAIL",)
        return Snippet(Mode.VALUE, call, raises["name"], raises["name"], flags), raises.end()
    gives = _GIVES.match(text, end)
    return _result(text, call, gives.end()) if gives else None


def _result(text: str, call: str, start: int) -> tuple[Snippet, int] | None:
    atom = _ATOM.match(text, start)
    end = atom.end() if atom else _closing(text, start)
    if end is None or not _ENDS.match(text, end):
        return None
    expected = {"true": "True", "false": "False"}.get(text[start:end], text[start:end])
    if literal_of(expected) is UNKNOWN:
        return None
    return Snippet(Mode.VALUE, call, expected), end


def _closing(text: str, start: int) -> int | None:
    """Return the end of the brackets that open at `start`."""
    if not text.startswith(("(", "[", "{"), start):
        return None
    depth = 0
    for match in _BRACKET.finditer(text, start, start + _LONGEST):
        depth += {"open": 1, "close": -1}.get(match.lastgroup or "", 0)
        if not 0 < depth < _DEEPEST:
            return None if depth else match.end()
    return None


def _is_runnable(code: str, signature: Signature) -> bool:
    """Whether it is a call with literal arguments, and not a formula such as `f(n - 1)`."""
    call = parse_expression(code)
    if not isinstance(call, ast.Call) or signature.bind(call) is None:
        return False
    needs_instance = signature.receiver == "self" and signature.called_as == signature.name
    if needs_instance and isinstance(call.func, ast.Name):
        return False
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    return all(literal_value(argument) is not UNKNOWN for argument in arguments)
