"""Read what an error message demands, as a sentence of a docstring would be read.

A message comes as a template, with `{name}` or `{}` for each value that is filled in.
"""

import re
from collections.abc import Sequence

from slice_engine.contract.conditions import Condition, Grade
from slice_engine.readers.docstring.document import DocstringDocument
from slice_engine.readers.docstring.rules.reading import read_sentence
from slice_engine.readers.docstring.segments import Section
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import bound_names, local_names
from slice_engine.syntax.signature import Parameter, Signature

MODAL = r"(?:must|should|cannot|can't|can not|may not|ha(?:s|ve) to|needs? to|is required)\b"
AFTER_THE_RULE = re.compile(
    r"(?i)[.!;](?:\s|$)|\n|[,:]? ?[ (](?:but|got|received|found|actual\w*|instead|however|you)\b"
    r"| \((?!or )[a-z]+ [a-z]|[,:] given\b|(?:,? \(?not|:) [`'\"]*\{"
)
"""Marks the end of the rule. The rest of a message shows the bad value, or gives advice."""
FIELD = re.compile(r"\{(\w*)\}")

_DEMAND = re.compile(rf"\b{MODAL}", re.IGNORECASE)
_CIRCUMSTANCE = re.compile(r",? (?:when|if|for|because|since|please)\b|(?<=\d) to [a-z]{3}")
_SENTENCE_START = re.compile(r"(?<=[.:] )|(?<=\n)")
_WORD = re.compile(r"[a-z]+|\d+")
_COUNT = frozenset(["n", "nb", "num"])
_OF_PARTS = frozenset(
    "all each every any no one only both either neither and or if when sum total length len "
    "shape dimension dimensions element elements item items values difference".split()
)
"""A subject with one of these words is a part or a measure of a variable, not the variable."""


def rule_in(message: str) -> tuple[str, str] | None:
    """Return the subject and the rest of its first demand, as in "n" and "must be positive"."""
    if not (demand := _DEMAND.search(message)):
        return None
    subject = _SENTENCE_START.split(message[: demand.start()])[-1]
    rest = AFTER_THE_RULE.split(message[demand.start() :])[0]
    # The message is raised only when its "when" holds.
    return subject.strip(), _CIRCUMSTANCE.split(rest)[0].strip()


def conditions_in(message: str, variables: Sequence[str], function: Function) -> list[Condition]:
    """Return what a message of a function demands of some variables."""
    if not (rule := rule_in(message)):
        return []
    subject, rest = rule
    name = _variable_meant(subject, variables, function)
    text = f"`{name}` {rest}" if name else f"{subject} {rest}"
    text = FIELD.sub(lambda field: f"`{field[1]}`" if field[1] in variables else "{}", text)
    if "{}" in text or not any(variable.lower() in text.lower() for variable in variables):
        return []
    types = {parameter.name: parameter.annotation for parameter in function.signature.parameters}
    parameters = tuple(
        Parameter(variable, annotation=types.get(variable)) for variable in variables
    )
    reading = read_sentence(text, Section.TEXT, DocstringDocument(text, Signature("", parameters)))
    return [condition for condition in reading.conditions if condition.grade is Grade.STATED]


def _variable_meant(subject: str, variables: Sequence[str], function: Function) -> str | None:
    """Return the variable that some words stand for, as "Number of folds" does for `n_folds`."""
    words = _WORD.findall(FIELD.sub("", subject).lower())
    others = local_names(function.node).difference(variables)
    if not _OF_PARTS.isdisjoint(words) or subject.strip("`'\"") in others:
        return None
    named = [variable for variable in variables if _is_spelled_out(variable, words)]
    if len(named) == 1:
        return named[0]
    if len(variables) != 1:
        return None
    # A setter or a validator has its own name for the one value that it is given.
    is_only = tuple(variables) == function.signature.names
    is_given = is_only and variables[0] not in bound_names(*function.node.body)
    return variables[0] if is_given or not words else None


def _is_spelled_out(variable: str, words: Sequence[str]) -> bool:
    parts = {*_WORD.findall(variable.lower())} - _COUNT
    if not parts:
        return variable in words
    return all(any(word.startswith(part) for word in words) for part in parts)
