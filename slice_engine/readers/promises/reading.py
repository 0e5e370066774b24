"""Find the sentences about the result, and keep the promises that nothing else takes back."""

import ast
import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from slice_engine.base.wording import one_line
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.qualities import ASCENDING
from slice_engine.contract.words import to_words
from slice_engine.readers.docstring.segments import Form, Section
from slice_engine.readers.docstring.specification import specify
from slice_engine.readers.promises.phrases import RESULT, read_clauses, read_description
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import literal_value, parse_expression
from slice_engine.syntax.signature import Parameter, Signature
from slice_engine.syntax.text import Span

_LONGEST_PROMISE = 200
_LABEL = re.compile(r"(?:\w+ )?\(?[\w.]+(?:\[.*\])?(?:(?: \| | of | or )\w+)*\)?: ")
_RETURNS = re.compile(r"(?:(?:this function|it) )?(?P<always>always )?returns? ", re.IGNORECASE)
_SUBJECT = re.compile(
    r"(?:the )?(?:result|output|return value|value returned|(?:returned|resulting) \w+) ", re.I
)
_PRONOUN = re.compile(r"(?:it|this|the (?:value|list)) ", re.IGNORECASE)
_VALUE = r"[`'\"]*(?P<value>None|False|-?\d+(?:\.\d+)?|zero|(?:an |the )?empty\b)[`'\"]*"
_FALLBACK = re.compile(rf",? (?:\(or|or|else) {_VALUE}(?: \w+)? (?:if|when|for)\b.*")
_SPECIAL_VALUE = [
    re.compile(rf"\b(?:[Rr]eturns?|gives?|result is|or) {_VALUE}(?![\w.]\w| [-+*/])"),
    re.compile(rf"^{_VALUE}(?: \w+)? (?:if|when)\b"),
    re.compile(rf"{_VALUE}(?: \w+)? (?:is|will be) returned"),
]
_CASE = re.compile(r"\b(?:if|when|unless|otherwise|except|else|case|may|might|can)\b|, or ", re.I)
_OF_THE_RESULT = re.compile(r"\b(?:return|yield|result|output|give)", re.IGNORECASE)
_UNTOUCHED = re.compile(r"\b(?:unchanged|untouched|as[- ]is|passed through)\b", re.IGNORECASE)
_BEHAVIOUR = re.compile(r"^(?!.*\brais).*\b(?:if|when|unless|otherwise|except)\b", re.IGNORECASE)
_OTHER_ORDER = re.compile(
    r"\b(?:by|key|revers|descending|decreasing|first|length|topolog|natural)", re.I
)


@dataclass(frozen=True)
class Promises:
    conditions: tuple[Condition, ...] = ()
    """Each is a condition on RESULT, whose span is its sentence."""
    special: tuple[object, ...] = ()
    """Results that the docstring names for particular cases, such as -1 or None."""


class _Sentence(NamedTuple):
    text: str
    span: Span
    is_under_returns: bool
    parameters: tuple[str, ...]
    """The parameters whose entry it stands in."""
    is_first: bool
    """Whether it opens the words under "Returns", where a bare noun phrase names the result."""


def read_promises(function: Function) -> Promises:
    returns = ast.unparse(function.node.returns) if function.node.returns else None
    signature = _with_result(function.signature, returns)
    conditions: list[Condition] = []
    may_be_none = re.search(r"\bNone\b|\bOptional\b", f"{function.docstring} {returns or ''}")
    special: list[object] = [None] if may_be_none else []
    others = []
    for sentence in _sentences(function):
        text = sentence.text
        if fallback := _FALLBACK.search(text):
            text = text[: fallback.start()]
            special += _values(fallback["value"])
        if found := _promised(text, sentence, signature):
            conditions += (replace(condition, span=sentence.span) for condition in found)
            continue
        others.append(text)
        if _makes_an_exception(sentence, function.signature):
            named = [words for pattern in _SPECIAL_VALUE for words in pattern.findall(text)]
            if not named:
                return Promises()  # There is a special case, and it could give anything.
            special += (value for words in named for value in _values(words))
    if _OTHER_ORDER.search(" ".join(others)):
        conditions = [rule for rule in conditions if ASCENDING not in c.walk(rule.predicate)]
    return Promises(
        tuple({condition.rule: condition for condition in conditions}.values()),
        tuple({repr(value): value for value in special}.values()),
    )


def _makes_an_exception(sentence: _Sentence, signature: Signature) -> bool:
    optional = {parameter.name for parameter in signature.parameters if parameter.default}
    # A promise is held only against calls that leave the options alone.
    is_of_option = sentence.parameters and optional.issuperset(sentence.parameters)
    if is_of_option and not _OF_THE_RESULT.search(sentence.text):
        return False
    if sentence.is_under_returns or _OF_THE_RESULT.search(sentence.text):
        return bool(_CASE.search(sentence.text) or _UNTOUCHED.search(sentence.text))
    return bool(_UNTOUCHED.search(sentence.text) or _BEHAVIOUR.search(sentence.text))


def promise_words(promise: Condition) -> str:
    return to_words(promise).replace(RESULT, "the result")


def _promised(text: str, sentence: _Sentence, signature: Signature) -> list[Condition] | None:
    if len(text) > _LONGEST_PROMISE or _CASE.search(text):
        return None
    text = re.sub(r" \(([a-z][^()]*)\)$", r", \1", text)
    if subject := _SUBJECT.match(text) or (sentence.is_under_returns and _PRONOUN.match(text)):
        rest = text[subject.end() :]
        described = read_description(rest.removeprefix("is "), signature)
        return described or read_clauses(rest, signature)
    if verb := _RETURNS.match(text):
        return read_description(text[verb.end() :], signature)
    described = read_description(text, signature) if sentence.is_first else None
    return described or (read_clauses(text, signature) if sentence.is_under_returns else None)


def _sentences(function: Function) -> Iterator[_Sentence]:
    spec = specify(function)
    described = Span(0, 0)
    for segment in spec.segments:
        section = segment.context.section
        if segment.form is Form.HEADING and section is Section.RESULT:
            described = _description_under(segment.span, spec.text) or described
        is_condition = any(segment.span.overlaps(rule.span) for rule in spec.conditions)
        is_prose = segment.is_prose and not is_condition
        if is_prose and section is not Section.RAISES:
            span = segment.span
            is_under_returns = section is Section.RESULT and span.overlaps(described)
            if is_under_returns:
                span = Span(max(span.start, described.start), span.end)
            text = one_line(span.of(spec.text)).rstrip(".;")
            is_first = span.start == described.start
            yield _Sentence(text, span, is_under_returns, segment.context.parameters, is_first)


def _description_under(heading: Span, text: str) -> Span | None:
    """Return the words under "Returns" without their type, if they describe one whole value."""
    title = heading.of(text)
    if not re.match(r"\W*returns?\b", title, re.IGNORECASE):
        return None
    end = re.compile(r"\n\s*\n|\n\s*[:@]\w+.*:|\Z").search(text, heading.end + 1)
    body = Span(heading.end, end.start() if end else len(text)).stripped(text)
    first, _, rest = body.of(text).partition("\n")
    lines = inspect.cleandoc("\n" + rest).split("\n")
    if any(_LABEL.match(line.strip() + " ") or re.match(r"\s*[-*] ", line) for line in lines):
        return None
    if title.endswith(("-", "=")) and rest:
        margin = body.start - text.rfind("\n", 0, body.start) - 1
        is_single = all(line[: margin + 1].isspace() for line in rest.split("\n"))
        return Span(body.start + len(first), body.end).stripped(text) if is_single else None
    label = _LABEL.match(first + " ")
    return Span(body.start + (len(label[0].rstrip()) if label else 0), body.end).stripped(text)


def _with_result(signature: Signature, annotation: str | None) -> Signature:
    # Without defaults, no promise is weighed against a default or waived for None.
    own = (Parameter(old.name, annotation=old.annotation) for old in signature.parameters)
    return Signature("promised", (Parameter(RESULT, annotation=annotation), *own))


def _values(words: str) -> list[object]:
    if words.endswith("empty"):
        return [[], (), "", {}, set()]
    return [0 if words == "zero" else literal_value(parse_expression(words))]
