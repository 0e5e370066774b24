"""Split a sentence into words, numbers, quoted values and signs."""

import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from slice_engine.contract.conditions import Constant
from slice_engine.syntax.nodes import UNKNOWN, literal_of
from slice_engine.syntax.text import Span

Names = Mapping[str, str]
"""The parameter that each spelling stands for."""


class Token(Struct, frozen=True):
    word: str
    """What patterns match: the text in lower case. Empty for quoted text and marked names."""
    text: str
    """The word as it was written. For a Korean syllable, the word that it is part of."""
    span: Span
    name: str | None = None
    """The parameter that it may stand for."""
    value: Constant | None = None
    is_code: bool = False


# The first alternative is a fast path for plain words.
_TOKEN = r"""(?x) (?=\S) (?:
    (?<!matched\ by\ ) (?P<plain> [A-Za-z][a-z]*+ ) (?=[\s,])
    | (?: :[\w:.]{1,20}: | \{[\w:]{1,20}\} )? (?P<ticks>`{1,2}) (?P<code>[^`]{1,300}) (?P=ticks)
    | \b[CL]\{ (?P<epytext>[^{}]{1,100}) \} | \$ (?P<math>[^$]{1,100}) \$
    | (?<![\w*]) (?P<stars>\*{1,2}) (?P<stressed>[A-Za-z_]\w*) (?P=stars) (?![A-Za-z0-9])
    | (?<=matched\ by\ ) (?P<pattern>[^\s`'"]\S*?) (?=[.,]?(?:\s|$))
    | (?P<affix> (?<![^\s`]) \.[a-z]\w{0,4} (?![\w(]) | \b[a-z]+:// (?![\w{<]) )
    | (?P<quoted> b?"[^"]{0,300}" | “[^“”]{0,300}” | ‘[^‘’]{0,300}’
        | (?<![A-Za-z0-9]) b?'[^']{0,300}' (?![A-Za-z0-9]) )
    | (?P<number> 0[xX][0-9a-fA-F]{2,32}
        | (?<=[a-z]\ |\d-) [1-9]\d{0,2} (?:,\d{3})+ (?=\))
        | (?: (?<![^\s~]) [1-9]\d{0,2} (?:,\d{3})+ (?![\d\])]|,\d) | \d[\d_]{0,40} | (?<![\w.])(?=\.\d) )
          (?: \.\d+ | \.(?=[,\])]) )? (?:[eE][-+]?\d{1,3})? (?!st\b|nd\b|rd\b|th\b|\d|x[\dA-Z]) )
    | (?P<emphasis> (?<![^\s(]) \*\* (?=[A-Za-z'"`]) | (?<=[\w'"`.]) \*\* (?=[:,)]|\.?$|\.?\s+[^\s\d(-]) )
    | (?P<grid> (?:\d{1,6}|[A-Z]) (?:x(?:\d{1,6}|[A-Z])){1,5} \b )
    | (?P<call> range(?=\() ) | (?P<emoji> [\u2600-\u27bf\ufe0f\u200d\U0001f300-\U0001faff] )
    | (?P<korean>[가-힣]+)
    | (?P<word> (?i: e\.g\.? | i\.e\.? | can['’]t | it['’]s | n['’]t | ['’]s\b )
        | [A-Za-z]+(?=n['’]t) | [^\W가-힣]+ (?:\.[A-Za-z_][^\W가-힣]*)* )
    | (?P<hyphen> (?<=[A-Za-z]{2}) (?<!\btwo) (?<!\bthree) (?<!\bfour) -\s?(?=[A-Za-z])
        | (?<=\b[A-Za-z])-(?=[A-Za-z]{2}) )
    | (?P<sign> <= | >= | == | != | \*\* | // | \.{2,3} | --?> | -- | \\[a-z]+ | \S )
)"""
SPELLINGS = {
    "≤": "<=", "⩽": "<=", r"\le": "<=", r"\leq": "<=", r"\lt": "<", "≠": "!=", r"\ne": "!=",
    "≥": ">=", "⩾": ">=", r"\ge": ">=", r"\geq": ">=", r"\gt": ">", r"\neq": "!=", "−": "-",
    "–": "-", "—": "--", "^": "**", "×": "x", r"\times": "x", r"\cdot": "*", "∈": "in",
    r"\in": "in", "∞": "inf", r"\infty": "inf", "infinity": "inf", "=": "==", "...": "..",
    "…": "..", r"\ldots": "..", r"\dots": "..", "。": ".", "n't": "not", "can't": "cannot",
    "it's": "it is", "could": "can", "bytestring": "bytes",
    "an": "a", "e.g": "e.g.", "eg": "e.g.", "ex": "e.g.", "i.e": "i.e.", "nonnegative": "non negative",
    "nonpositive": "non positive", "nonzero": "non zero", "nonempty": "non empty",
    "nondecreasing": "non decreasing", "nonincreasing": "non increasing",
    "lowercase": "lower case", "uppercase": "upper case", "whitespace": "white space",
    "array_like": "array like", "arraylike": "array like",
}  # fmt: skip
_NAMED_VALUES = {"None": None, "True": True, "False": False}
_SPECIAL = {*SPELLINGS, *map(str.lower, _NAMED_VALUES)}


def tokenize(text: str, origin: int, names: Names) -> list[Token]:
    """Return the tokens of a sentence that starts at `origin`, without its final stop."""
    tokens = list(tokens_of(text, origin, names))
    while tokens and tokens[-1].word in (".", ";", "!"):
        tokens.pop()
    return tokens


def tokens_of(text: str, origin: int, names: Names) -> Iterator[Token]:
    for match in re.finditer(_TOKEN, text):
        span = Span(match.start() + origin, match.end() + origin)
        kind = match.lastgroup or ""
        part = match[kind]
        word = part.lower()
        if kind == "plain" and not (word in _SPECIAL or word in names or part in names):
            yield Token(word, part, span)  # The common case, for speed.
            continue
        match kind:
            case "sign" if part == "-" and text[match.end() : match.end() + 1].isspace():
                yield Token("-", " - ", span)  # A dash, and not the hyphen of "utf-8".
            case "plain" | "word" | "sign":
                yield from _plain(part, span, names)
            case "code" if text.endswith(("pattern ", "regex ", "expression "), 0, match.start()):
                yield Token("", part, span, value=Constant(part))
            case "code" | "epytext" | "math" | "stressed":
                yield from _marked(part, span, names)
            case "call":  # "in range(1, 8)" is Python's, and "in range (1, 8)" is prose.
                yield Token(part, f"{part}(", span)
            case "pattern" | "affix":
                yield Token("", part, span, value=Constant(part))
            case "quoted":
                yield _quoted(part, span, names)
            case "number":
                value = literal_of(part.replace(",", ""))
                yield Token(part, part, span, value=None if value is UNKNOWN else Constant(value))
            case "grid":
                for size in re.split("(x)", part):
                    sign = [Token("x", "x", span)]
                    yield from sign if size == "x" else tokens_of(size, span.start, names)
            case "korean":
                for index, syllable in enumerate(part, span.start):
                    yield Token(syllable, part, Span(index, index + 1))


def splits_figure(tokens: Sequence[Token], index: int) -> bool:
    """Whether a cut before this token splits a figure such as "2/7" or "0.1-0.4"."""
    for start in range(max(index - 2, 0), min(index, len(tokens) - 2)):
        first, sign, last = tokens[start : start + 3]
        is_joined = first.span.end == sign.span.start and sign.word in ("/", "-", "*", "**")
        if is_joined and first.word[:1].isdigit() and last.word[:1].isdigit():
            return True
    return False


def _marked(code: str, span: Span, names: Names) -> Iterator[Token]:
    """Read what stands in backticks, a role or stars. Every part keeps the span of the whole."""
    code = re.sub(r"\\(?:text|mathrm|mathbf)\{([^{}]*)\}", r"\1", code).replace("\\_", "_")
    code = re.sub(r"^[~!]?\.?(?=[A-Za-z_])|(?<=[\w)])\s*<[\w.]+>$", "", code.strip())
    if name := names.get(code.lstrip("*")):
        yield Token("", code, span, name, is_code=True)
    elif re.fullmatch(r"[a-z]{2,}(?:-[a-z]{2,})+", code):
        yield Token(code, code, span, is_code=True)
    else:
        yield from (replace(token, span=span, is_code=True) for token in tokens_of(code, 0, names))


def _quoted(quoted: str, span: Span, names: Names) -> Token:
    text = re.sub(r"\s*\n\s+(?=\S)", " ", quoted.removeprefix("b")[1:-1])
    if re.fullmatch(r"[a-z]{3,}[.,]", text):
        return Token("", text, span)  # The mark may be the sentence's, so the value is not known.
    # In a raw docstring "\n" still means a line break to its reader.
    value = literal_of(quoted) if "\\" in text or quoted[0] == "b" else text
    return Token("", text, span, names.get(text), Constant(text if value is UNKNOWN else value))


def _plain(text: str, span: Span, names: Names) -> list[Token]:
    lowered = text.lower().replace("’", "'")
    if text in _NAMED_VALUES:
        return [Token(lowered, text, span, value=Constant(_NAMED_VALUES[text]))]
    if name := names.get(text.removeprefix("\\")) or names.get(lowered):
        return [Token(SPELLINGS.get(lowered, lowered), text, span, name)]
    if lowered in SPELLINGS:
        return [Token(word, text, span) for word in SPELLINGS[lowered].split()]
    owner, dot, rest = text.partition(".")
    if owner in names and rest:
        return [
            Token("", owner, span, names[owner]),
            Token(dot, dot, span),
            *_plain(rest, span, {}),
        ]
    # `np.ndarray` is matched as "ndarray".
    last = lowered.rpartition(".")[2]
    return [Token(lowered if last in ("", "none", "true", "false") else last, text, span)]
