"""Find the parameters on which the docstring may place a limit that was not read.

A call is held back on far less evidence than a hint needs: a word that hints at a limit is enough.
"""

import re
from collections.abc import Iterable

from slice_engine.readers.docstring.layout import Form
from slice_engine.readers.docstring.sentences import Section
from slice_engine.readers.docstring.specification import Specification
from slice_engine.syntax.text import Span

_DEMAND = re.compile(
    r"\b(?:must|should|shall|cannot|can't|may not|ha(?:s|ve) to|needs?|requir|assum|expect|"
    r"precondition|undefined|unspecified|guarante|responsib|caller|(?:un|not )(?:support|check)|"
    r"only (?:\w+ )?(?:works?|valid|for|defined|accept|support|call|use))|[가-힣]",
    re.IGNORECASE,
)
_LIMIT = re.compile(
    r"\b(?:non-?\w+|positive|negative|zero|natural|empty|sorted|ordered|ascending|descending|"
    r"(?:in|de)creasing|prime|odd|even|valid|legal|existing|known|at (?:least|most)|greater|less|"
    r"larger|smaller|longer|shorter|(?:more|fewer) than|between|range|within|same|equal\w*|unique|"
    r"distinct|one (?:of|or more)|either|above|below|up to|power of|multiple of|square|"
    r"probabilit\w+|fraction|percent\w*|proportion|ratio|normali[sz]ed|based)\b"
    r"|[<>≤≥≠]|!=|\d ?(?:-|to|\.\.) ?\d|[\[(]-?[\d.]+, ?[\w.]+[\])]",
    re.IGNORECASE,
)
_NOT_ABOUT_INPUT = (Section.EXAMPLES, Section.OTHER)


def doubted(spec: Specification, understood: Iterable[Span]) -> set[str]:
    """`understood` holds the sentences that were read as something other than conditions."""
    names = spec.signature.names
    read = [*understood, *(it.span for it in spec.conditions), *(it.span for it in spec.examples)]
    found = {name for conflict in spec.conflicts for name in conflict.condition.parameters}
    for segment in spec.segments:
        context = segment.context
        is_unread = any(map(segment.span.overlaps, spec.unread))
        is_prose = segment.form in (Form.PROSE, Form.BULLET)
        is_open = is_prose and not any(map(segment.span.overlaps, read))
        if not is_unread and (not is_open or context.section in _NOT_ABOUT_INPUT):
            continue
        words = set(re.findall(r"\w+", segment.text))
        about = {*context.parameters, *words.intersection(names)}
        if is_unread or _DEMAND.search(segment.text) or context.section is Section.PRECONDITIONS:
            found.update(about if context.parameters else about or names)
        elif _LIMIT.search(segment.text) and context.section is not Section.RESULT:
            found.update(about or names)
    return set(names) if spec.refusal else found
