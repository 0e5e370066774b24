"""The limits that inputs must keep, and the parameters that may have a limit which was not read.

A value counts as a guess on far less evidence than a hint needs: a word that suggests a limit is enough.
"""

import re
from collections.abc import Iterable, Iterator

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.facts import ValueFacts
from slice_engine.contract.kinds import Kind
from slice_engine.decision.tracing.checked import checked_conditions
from slice_engine.decision.tracing.trace import Source
from slice_engine.readers.docstring.segments import Section, Segment
from slice_engine.readers.docstring.specification import Specification, specify
from slice_engine.syntax.signature import Parameter
from slice_engine.syntax.text import Span
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace

_DEMAND = re.compile(
    r"\b(?:must|should|shall|cannot|can't|may not|ha(?:s|ve) to|needs?|requir|assum|expect|never|"
    r"precondition|undefined|unspecified|guarante|responsib|(?:un|not )(?:support|check|allow)|"
    r"(?:do not|don't) (?:pass|call|use)|make sure|provided|as long as|"
    r"only (?:\w+ )?(?:works?|valid|for|defined|accept|support|call|use|mean|makes)|"
    r"(?:works?|valid|defined|meaningful) (?:only|for|when|if))|[가-힣]",
    re.IGNORECASE,
)
_INPUT = re.compile(
    r"\b(?:input|argument|parameter|caller|list|string|text|number|integer|value|item|element|"
    r"sequence|both|it|they|this function|empty|zero|negative|positive)s?\b|[가-힣]",
    re.IGNORECASE,
)
_ADJECTIVE = (
    r"non-?\w+|positive|negative|natural|sorted|ordered|ascending|descending|(?:in|de)creasing|"
    r"prime|odd|even|valid|well-formed|legal|existing|known|unique|distinct|square|normali[sz]ed|"
    r"equal\w*|same|one or more|at least"
)
_QUALIFIED = re.compile(rf"\b(?:{_ADJECTIVE})\b", re.IGNORECASE)
_RESULT_PHRASE = re.compile(rf"^(?:Return|Yield)s? (?:an? |the )?(?:new )?(?:{_ADJECTIVE})", re.I)
_RELATION = r"[`*]* ?(?:[<>≤≥≠]|!=|\\[lg]e|(?:is|are|lies?) (?:not|at|in|between|\w+ than)\b)"
_LIMIT = re.compile(
    rf"\b(?:{_ADJECTIVE}|zero|empty|at most|(?:greater|less|larger|smaller|longer|shorter|more|"
    r"fewer) than|between \W?\d|range|one of|either|above|below|up to|power of|multiple of|only|"
    r"fraction|percent\w*|proportion|ratio|based|starting|format|form)\b"
    r"|[<>≤≥≠]|!=|\d ?(?:-|–|to|\.\.|through) ?\d|[\[(]-?[\d.]+, ?[\w.]+[\])]",
    re.IGNORECASE,
)
_NEGATION = re.compile(r"\b(?:not|no)\b|n't")
_SPECIAL_CASE = re.compile(
    r"\breturn.*\b(?:if|when|whether)\b|\b(?:if|when)\b.*\breturn", re.I | re.S
)
_FIELD = re.compile(r"%[-\d.]*[a-zA-Z(]|\{\w*[:}]")
_TEMPLATE_NAME = re.compile(r"(?:^|_)(?:fmt|format_str(?:ing)?|template|pattern|regexp?)$")
_PROBABILITY = re.compile(r"\bprob(?:ability)?\b", re.IGNORECASE)


def whole_contract(workspace: Workspace, routine: Routine) -> list[Condition]:
    """Return the conditions of the docstring, of the annotations and of the function's own checks."""
    spec = specify(routine.function)
    # A call that a check refuses does no harm, so a check that we cannot judge is left out.
    checked = (
        found.condition
        for found in checked_conditions(workspace, routine)
        if found.source is not Source.CODE or _can_be_judged(found.condition)
    )
    return [*spec.conditions, *_implied(spec), *checked]


def doubted(spec: Specification, understood: Iterable[Span]) -> set[str]:
    """`understood` holds the sentences that were read as something other than conditions."""
    if spec.refusal:
        return set(spec.signature.names)
    understood = list(understood)
    read = [*understood, *(rule.span for rule in spec.conditions)]
    read += (example.span for example in spec.examples)
    found = {name for conflict in spec.conflicts for name in conflict.condition.parameters}
    found.update(own.name for own in spec.signature.parameters if _is_template(own))
    for label in spec.document.layout.labels:
        if _LIMIT.search(label.text.partition("default")[0]) and not any(
            map(label.span.overlaps, read)
        ):
            found.update(label.context.parameters)
    for segment in spec.segments:
        if any(map(segment.span.overlaps, understood)):
            continue
        if any(map(segment.span.overlaps, spec.unread)):
            found.update(_concerned(segment, spec) or spec.signature.names)
        elif segment.is_prose and not any(map(segment.span.overlaps, read)):
            # "Whether x should be kept" places no limit on a flag.
            found.update(n for n in _limited(segment, spec) if not _is_flag(spec.facts[n]))
    return found


def _implied(spec: Specification) -> Iterator[Condition]:
    """Yield the limits that a parameter's very description implies."""
    for name in spec.signature.names:
        entry = (part.text for part in spec.segments if name in part.context.parameters)
        if _PROBABILITY.search(" ".join([name.replace("_", " "), *entry])):
            yield Condition(name, c.Between(c.Constant(0), c.Constant(1)), Span(0, 0))


def _limited(segment: Segment, spec: Specification) -> Iterable[str]:
    text, section = segment.text, segment.context.section
    concerned, every = _concerned(segment, spec), spec.signature.names
    if segment.context.parameters:
        return concerned if _DEMAND.search(text) or _LIMIT.search(text) else ()
    if section is Section.PRECONDITIONS:
        return concerned or every
    if section not in (Section.TEXT, Section.RESULT):
        return ()
    if _DEMAND.search(text) and (concerned or _INPUT.search(text)):
        return concerned or every
    if concerned and _NEGATION.search(text) and _LIMIT.search(text):
        return concerned
    if _SPECIAL_CASE.search(text):
        return ()
    is_summary = segment is spec.segments[0]
    if section is Section.TEXT and _QUALIFIED.search(_RESULT_PHRASE.sub("", text)):
        return concerned or (every if is_summary or re.search(r"input|argument", text) else ())
    return [n for n in concerned if re.search(rf"\b{n}{_RELATION}|[<≤]=? ?`*{n}\b", text)]


def _is_template(parameter: Parameter) -> bool:
    """A format or a pattern is text in a language of its own, which no docstring spells out."""
    default = parameter.default_value
    has_fields = isinstance(default, str) and _FIELD.search(default)
    return bool(has_fields or _TEMPLATE_NAME.search(parameter.name))


def _is_flag(fact: ValueFacts) -> bool:
    return fact.is_flag and fact.declared <= {Kind.BOOL, Kind.NONE}


def _concerned(segment: Segment, spec: Specification) -> set[str]:
    named = set(re.findall(r"\w+", segment.text)).intersection(spec.signature.names)
    return named.union(segment.context.parameters)


def _can_be_judged(condition: Condition) -> bool:
    whole = c.AllOf((condition.predicate, *condition.unless, condition.when or c.ANYTHING))
    return not (
        any(isinstance(part, c.InstanceOf | c.IsDefault | c.Matches) for part in c.walk(whole))
        or any(isinstance(getattr(leaf, "value", None), c.Named) for leaf in c.operands(whole))
        or any("." in name for name in condition.parameters)
    )
