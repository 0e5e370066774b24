"""Pass over the sentences that cannot hold a rule, which are nearly all, before they are split.

A cue only saves time. A sentence that has one must still be read in full.
"""

import re
from collections.abc import Sequence

from slice_engine.readers.docstring.sentences import Section, Sentence

_DEMAND = r"""(?x) \b(?: must | should | shall | cannot | can[’']t | (?:may|can|do)\ (?:not|never|only)
    | ha(?:s|ve)\ to | needs?\ (?:to|at) | requir | assum | expect | rais | throw | exclusive
    | given\ an?\ (?:pos|non) | (?:restrict|limit|constrain|guarante)ed\ to | not\ both | one\ of
    | only\ (?:defined|to\ be) | contain\ only | neither | (?:no|none)\ .*\ (?:may|can) | illegal | forbidden
    | (?:is|are)\ (?:invalid|rejected) | incompatible | mandatory
    | (?:not|no|only)\ .*(?:allowed|permitted|accepted|supported|valid|compatible) ) | [가-힣]"""
_NUMBER = r"""[-+`$]*(?:\.?\d|zero|one\b|two|three|four|five|six)"""
_PROPERTY = rf"""(?x) [<>≤≥⩽⩾]|\\[lg]e|\\in\b
    | \b(?: shape[ds]?\W+(?:of\W+|is\W+|as\b|[\w.*]+\W*(?:[,)\]]|x\b)) | same\ (?:length|number|shape)
      | length\W+(?:of\b|\w+$|\d) | positive | (?:non\W?)?(?:negative|empty|zero\b) | sorted | finite
      | \w\wcreasing | \w+scending | odd\b | even\ (?:int|num) | pair\b | unique | distinct | square
      | (?:existing|absolute)\ (?:path|file|dir) | (?:low|upp)er\W?case | multiple\ of | power\ of
      | (?:between|from|than|least|most|up\ to|equal\ to|exactly|minimum|maximum|min|max|range|above
         |below|length|size|tuple\ of|(?:list|array|sequence)\ of)\W+(?:(?:value|possible|is|of)\W+)*{_NUMBER} )
    | {_NUMBER}[-\ ]?(?:d\b|dim|tuple|vector|element|item|length|component|x\ ?\w|or\ (?:more|less|fewer))
    | \d\W*(?:-|\ to\ |\.\.|~|\ or\ |\ for\ .*\ or\ )\W*\d"""
_TUPLE = r"""[(\[]\s*[-+.*\w`]+\s*(?:,|\.\.|;)"""
_CHOICES = r"""(?x) ['"`”’*]\)?\s*(?:\([^()]*\)\s*)?(?:,|/|\||or\b|for\b)\s*(?:\w+\ )?\S*['"`“‘*]
    | ^\W*(?:either\ )?['"`] | (?:options|choices|values)\W*(?:are|:) | choose"""
_UNNAMED = r"""(?x) \b(?: input | argument | value | length | element | item | list | array | string
    | number | negative | empty | it\b | they | both ) | [가-힣]"""
_IN_LABEL = r"""\d|['"{]|(?<!\w)\[|tuple\[|\(.*,.*\)|length"""


def may_hold_rule(sentence: Sentence, names: Sequence[str]) -> bool:
    context, text = sentence.context, sentence.text.lower()
    if context.is_label:
        return bool(re.search(_IN_LABEL, text) or re.search(_PROPERTY, text))
    if context.section is Section.PRECONDITIONS:
        return True
    if context.section is Section.RAISES:
        parts = {it.rstrip("s") for name in names for it in (name, *name.split("_"))}
        words = {it.rstrip("s") for it in re.findall(r"\w+", text)}
        return any(it.lower() in words for it in parts) or bool(re.search(_UNNAMED, text))
    if context.parameters and (
        sentence.keys or any(re.search(it, text) for it in (_PROPERTY, _TUPLE, _CHOICES))
    ):
        return True
    return bool(re.search(_DEMAND, f"{text} {sentence.lead_in.lower()}"))
