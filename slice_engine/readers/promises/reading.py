"""Find the sentences about the result, and keep the promises that nothing else takes back."""

import ast
import inspect
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from slice_engine.base.wording import one_line
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.kinds import Kind
from slice_engine.contract.qualities import ASCENDING
from slice_engine.contract.words import to_words
from slice_engine.readers.docstring.rules.scope import singular
from slice_engine.readers.docstring.segments import Form, Section
from slice_engine.readers.docstring.specification import specify
from slice_engine.readers.promises.implied import implied_by_action, implied_by_entry
from slice_engine.readers.promises.nouns import SPLIT, result_nouns
from slice_engine.readers.promises.phrases import RESULT, read_clauses, read_description
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import literal_value, parse_expression
from slice_engine.syntax.signature import Parameter, Signature
from slice_engine.syntax.text import Span

_LONGEST_PROMISE = 200
_LABEL = re.compile(r"(?:\w+ )?\(?[\w.]+(?:\[.*\])?(?:(?: \| | of | or )\w+)*\)?: ")
_RETURNS = re.compile(r"(?:(?:this function|it) )?(?P<always>always )?returns? ", re.IGNORECASE)
_SUBJECT = re.compile(
    r"(?:the )?(?:result|output|return value|\w+(?<!s) returned|(?:returned|resulting) \w+) ", re.I
)
_PRONOUN = re.compile(r"(?:it|this|the (?:value|list)) ", re.IGNORECASE)
_NOUN = re.compile(
    r"(?:(?P<each>each|every)|the|these|all(?: the)?) (?P<noun>\w+) (?!between |in |from )|they ",
    re.I,
)
_RELATIVE_CLAUSE = re.compile(rf"(?i)({SPLIT} .* into [\w` -]+s),? (?:that|which) (.*)")
_THE_INPUT = re.compile(r"(?<= as )the input(?: list| sequence| string)?$")
_ONE_EACH = re.compile(
    r"(?:a list (?:of|with) )?one \w+ (?:per|for each) (?:\w+ (?:in|of) )?`?(\w+)`?", re.I
)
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
    is_summary: bool = False


def read_promises(function: Function) -> Promises:
    returns = ast.unparse(function.node.returns) if function.node.returns else None
    sentences = list(_sentences(function))
    reader = _PromiseReader(function, sentences)
    conditions: list[Condition] = []
    may_be_none = re.search(r"\bNone\b|\bOptional\b", f"{function.docstring} {returns or ''}")
    special: list[object] = [None] if may_be_none else []
    others = []
    for sentence in sentences:
        text = sentence.text
        if fallback := _FALLBACK.search(text):
            text = text[: fallback.start()]
            special += _values(fallback["value"])
        if found := reader.read(sentence._replace(text=text)):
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
    """Leave out the cases in which it is not held against a result."""
    return to_words(replace(promise, unless=(), when=None)).replace(RESULT, "the result")


class _PromiseReader:
    def __init__(self, function: Function, sentences: Sequence[_Sentence]) -> None:
        returns = ast.unparse(function.node.returns) if function.node.returns else None
        self._signature = _with_result(function.signature, returns)
        self._item_signature = _with_result(function.signature, None)
        self._facts = specify(function).facts
        self._summary = next((own.text for own in sentences if own.is_summary), "")
        descriptions = (own.text for own in sentences if own.is_first)
        self._nouns = result_nouns(function, self._summary, descriptions)

    def read(self, sentence: _Sentence) -> list[Condition] | None:
        signature = self._signature
        text = _THE_INPUT.sub(self._only_input, sentence.text)
        if len(text) > _LONGEST_PROMISE or _CASE.search(text):
            return None
        if found := self._stated(re.sub(r" \(([a-z][^()]*)\)$", r", \1", text), sentence):
            return found
        if len(sentence.parameters) == 1:
            [name] = sentence.parameters
            return implied_by_entry(text, name, self._summary, self._nouns, signature, self._facts)
        if split := sentence.is_summary and _RELATIVE_CLAUSE.fullmatch(text):
            of_parts = self._of_noun(split[2], is_of_items=True, is_each=False) or []
            return [*implied_by_action(split[1], signature, self._facts), *of_parts]
        is_action = sentence.is_summary or _RETURNS.match(text)
        return implied_by_action(text, signature, self._facts) if is_action else None

    def _only_input(self, words: re.Match[str]) -> str:
        names = self._signature.names[1:]
        sized = [name for name in names if self._facts[name].is_sized] or names
        return sized[0] if len(sized) == 1 else words[0]

    def _stated(self, text: str, sentence: _Sentence) -> list[Condition] | None:
        signature, is_under_returns = self._signature, sentence.is_under_returns
        if subject := _SUBJECT.match(text) or (is_under_returns and _PRONOUN.match(text)):
            rest = text[subject.end() :]
            described = read_description(rest.removeprefix("is "), signature)
            return described or read_clauses(rest, signature)
        verb = _RETURNS.match(text)
        if (verb or sentence.is_first) and (
            found := self._described(text[verb.end() if verb else 0 :])
        ):
            return found
        if (subject := _NOUN.match(text)) and not sentence.parameters:
            noun = (subject["noun"] or "").lower()
            if singular(noun) in self._nouns.all or (is_under_returns and not noun):
                is_of_items = bool(subject["each"]) or not noun or singular(noun) != noun
                return self._of_noun(text[subject.end() :], is_of_items, bool(subject["each"]))
        return read_clauses(text, signature) if is_under_returns and not verb else None

    def _described(self, text: str) -> list[Condition] | None:
        each = _ONE_EACH.fullmatch(text)
        for name in self._signature.names[1:] if each else ():
            if each and singular(name) == singular(each[1]) and self._facts[name].is_sized:
                return read_clauses(f"has the same length as {name}", self._signature)
        return read_description(text, self._signature)

    def _of_noun(self, clause: str, is_of_items: bool, is_each: bool) -> list[Condition] | None:
        """ "The shares sum to 1" is about the whole, and "the shares are positive" about each."""
        if not is_of_items:
            return read_clauses(clause, self._signature)
        return [
            promise
            if _is_of_a_whole(promise.predicate) and not is_each
            else replace(promise, predicate=c.Of(c.Step.EACH, promise.predicate), only_for=())
            for promise in read_clauses(clause, self._item_signature) or ()
        ]


def _is_of_a_whole(predicate: c.Predicate) -> bool:
    match predicate:
        case c.Of(step):
            return step is not c.Step.LENGTH
        case c.Has(quality):
            return quality.domain is Kind.COLLECTION
    return False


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
            is_first = is_under_returns and span.start == described.start
            is_summary = segment is spec.segments[0] and section is Section.TEXT
            yield _Sentence(
                text, span, is_under_returns, segment.context.parameters, is_first, is_summary
            )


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
