"""Read the choices of an entry that explains them one by one, in sentences of any wording.

"If 'raise', fail. If 'ignore', go on." never says that there is no third option, and the same words
may name two special hosts or branches among many. So the list counts only for a string that selects
a way of working, in an entry with no word that leaves it open.
"""

import re

from slice_engine.contract.conditions import Constant, OneOf
from slice_engine.contract.facts import Shape
from slice_engine.contract.sorts import Sort
from slice_engine.readers.docstring.rules.claims import of_entry, to_checked
from slice_engine.readers.docstring.rules.scan import Scan
from slice_engine.readers.docstring.rules.scope import Scope
from slice_engine.syntax.text import Span

_SELECTS = r"""(?ix) (?<![a-z]) (?: whether | how | what\s+to | mode | method | strategy | policy | kind | type
    | order | side | direction | behaviou?r | objective | reduction | action | errors | missing ) (?![a-z])"""
_OPEN_ENDED = r"""(?ix) \.\.\. | (?:not|n't)\W+['"] | \b(?:
      e\.?g | ex | i\.?e | etc | examples? | instance | such\s+as | like | includ\w+ | typical\w*
    | usual\w* | common\w* | also | any\w* | other\w* | else | more | see | passed | one\s+of
    | or\s+(?:an?|the|one) | custom | callable | function | combin\w+ | case | name | path )\b"""
_NAME = r"[\w.+-]{1,30}"


def read_options(scans: list[Scan]) -> None:
    """Give the first sentence that names an option the condition, if the entry has one."""
    if not scans or any(scan.conditions for scan in scans) or not _may_list_options(scans[0].scope):
        return
    listing = {scan: found for scan in scans if (found := _options_in(scan))}
    options = {option for found in listing.values() for option in found}
    # A name that is only mentioned may be an option too, and letting it through does no harm.
    tokens = (token for scan in scans for token in scan.tokens if not token.word)
    names = dict.fromkeys(
        token.value for token in tokens if token.value and re.fullmatch(_NAME, token.text)
    )
    if len(options) < 2 or not options <= names.keys():
        return
    first, last = next(iter(listing)), next(reversed(listing))
    span = Span(first.sentence.span.start, last.sentence.span.end)
    for claim in of_entry(first.scope, OneOf(tuple(names))) or ():
        first.conditions += to_checked(claim, span, first.scope) or ()


def _may_list_options(scope: Scope) -> bool:
    text = scope.entry_text
    if len(scope.entry) != 1 or text.count("'") + text.count('"') < 4 or scope.context.is_of_class:
        return False
    label = scope.document.labels.get(scope.entry[0], "")
    if re.search(_OPEN_ENDED, text) or re.search("[{|]", label):
        return False
    if not re.search(_SELECTS, f"{scope.entry[0]} {text.partition('.')[0]}"):
        return False
    fact = scope.fact(scope.entry[0])
    # What is passed on may take options that this docstring does not know of.
    return fact.shape is Shape.TEXT and fact.sorts <= {Sort.TEXT} and not fact.is_passed_on


def _options_in(scan: Scan) -> list[Constant]:
    """Return the strings that open a sentence, or that it sets side by side."""
    found = scan.parser.matches("option", 0)[:1]
    # In "with the 'a' or 'b' backend", they are the options of something else.
    pairs = scan.parser.anywhere("options")
    found += [(end, pair) for _, end, pair in pairs if not scan.parser.matches("content", end)]
    return [value for _, values in found for value in values if isinstance(value.value, str)]
