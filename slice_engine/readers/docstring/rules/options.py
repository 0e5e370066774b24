"""Read the choices of an entry that explains them one by one, in sentences of any wording.

"If 'raise', fail. If 'ignore', go on." does not say that there is no third option. So the list
counts only if the annotation is a `Literal`, or if no word such as "etc" leaves it open and:

- the parameter selects a way of working, as a "mode" or a "policy" does, or
- the default is among the options, and they are bullets or are joined by "or".
"""

import re

from slice_engine.contract.conditions import Constant, OneOf
from slice_engine.contract.kinds import Kind
from slice_engine.readers.docstring.rules.constraints import of_entry, to_checked
from slice_engine.readers.docstring.rules.scope import TextScope
from slice_engine.readers.docstring.rules.sentence import Sentence
from slice_engine.syntax.text import Span

_SELECTS = r"""(?ix) (?<![a-z]) (?: whether | how | what\s+to | ^(?:\w+\s)?which | mode | method
    | strategy | policy | kind | type | algorithm | solver | scheme | approach | variant | criterion
    | interpolation | orientation | align(?:ment)? | options | statistic | order | side | direction
    | behaviou?r | objective | reduction | action | errors | missing ) (?![a-z])"""
ENDLESS = r"""(?ix) (?<![a-z]) (?: lang(?:uage)? | locale | country | currency | encoding | format | fmt
    | extension | font | colou?r | cmap | freq(?:uency)? | period | timezone | device | dtype | verbos\w+
    | host | url | branch | version | model | sep(?:arator)? | delimiter | prefix | suffix | marker
    | key | tag | label | title | column | units? ) (?![a-z])"""
"""Things of which there are more than any docstring lists."""
_OPEN_ENDED = r"""(?ix) \.\.\. | (?:not|n't)\W+['"] | \b(?:
      e\.?g | ex | i\.?e | etc | examples? | instance | such\s+as | like | includ\w+ | typical\w*
    | usual\w* | common\w* | also | any\w* | other\w* | else | more | see | passed | one\s+of
    | or\s+(?:an?|the|one) | custom | callable | function | combin\w+ | case | name | path
    | characters | letters | flags | sequence\s+of )\b"""
_NAME = r"[\w.+-]{1,30}"
_LITERAL = rf"""(?:Optional\[)?(?:\w+\.)?Literal\[((?:['"]{_NAME}['"],?\s*)+)\]+(?: \| None)?"""
_KEY = r"[`*]*([\w-]+)[`*]*(?: \(default\))? ?:"
_EITHER_OR = r"""['"`)],?\s+or\s+`*['"]"""


def read_options(sentences: list[Sentence]) -> None:
    """Give the first sentence that names an option the condition, if the entry has one."""
    if (
        not sentences
        or any(sentence.conditions for sentence in sentences)
        or not _may_list_options(sentences[0].scope)
    ):
        return
    scope = sentences[0].scope
    default = Constant(scope.parameter(scope.entry[0]).default_value)
    listing = {
        sentence: found for sentence in sentences if (found := _options_in(sentence, default))
    }
    # A name that is only mentioned may be an option too, and letting it through does no harm.
    tokens = (token for sentence in sentences for token in sentence.tokens if not token.word)
    quoted = [token.value for token in tokens if token.value and re.fullmatch(_NAME, token.text)]
    if default not in quoted and (keys := _bare_keys(sentences)) and default in keys.values():
        listing = {sentence: [key] for sentence, key in keys.items()}
        quoted = [*keys.values(), *quoted]
    options = {option for found in listing.values() for option in found}
    if len(options) < 2 or not options <= {*quoted}:
        return
    are_bullets = all(sentence.segment.is_bullet for sentence in listing)
    if not _is_closed(scope, default in options, are_bullets):
        return
    names = dict.fromkeys([*quoted, *annotated_options(scope, scope.entry[0])])
    first, last = next(iter(listing)), next(reversed(listing))
    span = Span(first.span.start, last.span.end)
    for constraint in of_entry(first.scope, OneOf(tuple(names))) or ():
        first.conditions += to_checked(constraint, span, first.scope) or ()


def _may_list_options(scope: TextScope) -> bool:
    """Whether nothing in the entry's text leaves a list open. This saves tokenizing most entries."""
    text = scope.entry_text
    if len(scope.entry) != 1 or scope.context.is_of_class:
        return False
    name = scope.entry[0]
    has_keys = isinstance(scope.parameter(name).default_value, str) and text.count(":") >= 2
    if text.count("'") + text.count('"') < 4 and not has_keys:
        return False
    is_open = re.search(_OPEN_ENDED, text) or re.search("[{|]", scope.document.labels.get(name, ""))
    return not is_open or bool(annotated_options(scope, name))


def annotated_options(scope: TextScope, name: str) -> list[Constant]:
    """Return the strings of a `Literal` that is the whole annotation, and holds nothing else."""
    literal = re.fullmatch(_LITERAL, scope.parameter(name).annotation or "")
    return [*map(Constant, re.findall(_NAME, literal[1]))] if literal else []


def _is_closed(scope: TextScope, has_default: bool, are_bullets: bool) -> bool:
    name, text = scope.entry[0], scope.entry_text
    if annotated_options(scope, name):
        return True
    fact = scope.fact(name)
    other_shapes = (Kind.MIXED, Kind.OBJECT) if has_default else (Kind.ANY,)
    # What is passed on may take options that this docstring does not know of.
    if fact.is_passed_on or fact.kind not in (Kind.STRING, *other_shapes):
        return False
    is_listed = are_bullets or re.search(_EITHER_OR, text)
    looks_whole = has_default and is_listed and not re.search(ENDLESS, name)
    return bool(looks_whole or re.search(_SELECTS, f"{name} {text.partition('.')[0]}"))


def _bare_keys(sentences: list[Sentence]) -> dict[Sentence, Constant]:
    """Return the word before the colon of each bullet, as in "- linear: ...", if all have one."""
    bullets = next(
        (sentence.segment.bullets for sentence in sentences if sentence.segment.bullets), ()
    )
    keys = {
        sentence: re.match(_KEY, sentence.text)
        for sentence in sentences
        if sentence.segment in bullets
    }
    return {
        sentence: Constant(key[1]) for sentence, key in keys.items() if key and all(keys.values())
    }


def _options_in(sentence: Sentence, default: Constant) -> list[Constant]:
    """Return the strings that open a sentence, or that it sets side by side."""
    found = sentence.parser.matches("option", 0)[:1]
    # In "used when mode is 'a' or 'b'", they are the options of something else.
    settings = sentence.parser.anywhere("setting")
    if not found and any(name not in sentence.scope.entry for _, _, name in settings):
        return []
    # So they are in "with the 'a' or 'b' backend".
    for _, end, pair in sentence.parser.anywhere("options"):
        is_of_noun = sentence.tokens[end - 2].word == "or" and sentence.parser.matches(
            "content", end
        )
        found += [] if is_of_noun and default not in pair else [(end, pair)]
    return [value for _, values in found for value in values if isinstance(value.value, str)]
