"""What a docstring calls its result, or the result's items: "the slug", "each share"."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from slice_engine.readers.docstring.rules.scope import singular
from slice_engine.syntax.function import Function

SPLIT = r"(?:split|divide|partition|break|cut|deal|distribute|allocate|chunk|group|batch)s?"

_PARTS = ("part", "piece", "share", "portion", "chunk")
_MAKES = re.compile(
    r"(?i)(?:return|compute|calculate|generate|make|build|create|produce|find)s? (.*)"
    r"|(?:convert|turn)s? .* (?:in)?to (an? .*)"
)
_HEAD = re.compile(
    r"(?i)(?:(?:an? |the )?(?:new )?(?:list|sequence) of )?(?:[\w-]+ )*?(\w+)"
    r"(?:$|,| (?:of|per|for|in|on|at|to|by|with|that|from|as|after|before|between|using|based)\b)"
)
_AND_ANOTHER = re.compile(r" and (?:an?|the|its|their) ")


class ResultNouns(NamedTuple):
    """Each is in the singular. A noun that names a parameter is left out."""

    stated: list[str]
    """What the docstring says is made or returned."""
    all: list[str]
    """Also the last word of the function's name, and what it splits its input into."""


def result_nouns(function: Function, summary: str, descriptions: Iterable[str]) -> ResultNouns:
    """`descriptions` are the first sentences under "Returns"."""
    made = _MAKES.fullmatch(summary)
    phrases = [*descriptions, made[1] or made[2]] if made else descriptions
    single = (phrase for phrase in phrases if not _AND_ANOTHER.search(phrase))
    stated = [head[1] for head in map(_HEAD.match, single) if head]
    parts = re.findall(r" into (?:\S+ ){0,3}?(\w+s)\b", summary)
    if re.match(rf"(?i){SPLIT} ", summary):
        parts += _PARTS
    parameters = {singular(name.lower()) for name in function.signature.names}

    def own(words: list[str]) -> list[str]:
        return sorted({singular(word.lower()) for word in words if word} - parameters)

    return ResultNouns(own(stated), own([*stated, *parts, function.name.rpartition("_")[2]]))
