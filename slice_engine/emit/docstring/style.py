"""The styles of docstring, and how to tell which one a text is in."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum


class Markup(StrEnum):
    PLAIN = "plain"
    GOOGLE = "google"
    NUMPY = "numpy"
    SPHINX = "sphinx"


@dataclass(frozen=True)
class ProjectStyle:
    """The project's usual style, for a docstring that shows none of its own."""

    markup: Markup = Markup.PLAIN
    width: int = 88
    quotes: str = ""
    """The marks around a parameter's name in prose, such as a backtick."""


_TITLE = r"(?:Args|Arguments|Parameters|Attributes|Returns?|Yields?|Raises)"
_SIGNS = {
    Markup.NUMPY: re.compile(
        rf"\b(?:{_TITLE}|Examples|Notes|See Also):?[ \t]*\r?\n[ \t]*[-=]{{3}}"
    ),
    Markup.GOOGLE: re.compile(rf"^[ \t]*{_TITLE}:[ \t]*\r?$(?!\s*[-=]{{3}})", re.MULTILINE),
    Markup.SPHINX: re.compile(r"^[ \t]*[:@](?:param|returns?|raises?|rtype)\b.*?:", re.MULTILINE),
}


def markups_in(text: str) -> Counter[Markup]:
    """Count the signs of each style in a docstring, or in a whole module."""
    return +Counter({markup: len(sign.findall(text)) for markup, sign in _SIGNS.items()})


def commonest(counts: Counter[Markup]) -> Markup | None:
    return counts.most_common(1)[0][0] if counts else None


def name_quotes(text: str, names: tuple[str, ...]) -> str:
    """Return what the author puts around a parameter's name in prose."""
    for name in names:
        if found := re.search(rf"(?<![\w`*])(``|`|\*){name}\1(?![\w`*:])", text):
            return found[1]
    return ""
