"""Pass over the text that cannot hold a rule, which is nearly all, before it is split into tokens.

A cue only saves time: a sentence that has one must still be read in full. Every line of the forms
has a test that must get past these.
"""

import re
from collections.abc import Sequence

from slice_engine.readers.docstring.segments import Context, Section, Segment

_DEMAND = r"""(?x) \b(?:
      (?: must | should | shall | (?:ha(?:s|ve)|needs?|expected|guaranteed|allowed|required)\s+to
        | cannot | can[’']t | (?:may|can)\s+(?:not|never|only) )
      (?: \W+ (?:not|never|al\w+|both|each|then|actually|only|evenly) )*
      \W+ (?: be | have | con[ts] | hold | incl | match | lie | fall | come | range | e[xnq] | s[ua][mtp]
            | add | start | di[fv] | meet | pass | give | provide | specify | set | use | corr | $ )
    | requires?\b | required(?:\W*$|\s+(?:if|when|unless|only|that)) | mandatory | needs?\s+at
    | assumes?\b | assumed\s+(?:that|to\s+be) | expects | exclusive | incompatible | not\s+both
    | given\s+an?\s+(?:pos|non) | (?:restrict|limit|constrain)ed\s+to | one\s+of\s[^.]*(?:,|\sand\s|\sor\s)
    | only\s+(?:defined|to\s+be) | contain\s+only | do\s+not\s+pass | illegal | forbidden
    | (?:neither|no|none)\s[^.]*\s(?:may|can)\s+(?:be|have|contain) | (?:is|are)\s+(?:invalid|rejected)
    | (?:not|no|only)\s[^.]*\b(?:allowed|permitted|accepted|supported|valid|compatible)\b
    | (?:raises?|throws?)\W[^.]*error\W+(?:if|when|unless|on|for|in\s) | \w+error\W+(?:\w+\W+){1,3}(?:raised|thrown) )
    | (?:raises?|throws?)\W[^.]*error\W*$ | [가-힣]"""
_NUMBER = r"""[-+`$]*(?:\.?\d|zero|one\b|two|three|four|five|six)"""
# A quality is read only where a phrase begins.
_QUALITY = r"""(?x) (?:^|[,:;(.]|-\s) \W* (?:\w+\W+){0,4}?
    (?: positive | (?:non\W?)?(?:negative|empty|zero\b) | sorted | finite | \w\wcreasing | \w+scending
      | odd\b | even\s+(?:int|num) | pair\b | unique | distinct | square | (?:low|upp)er\W?case
      | (?:existing|absolute)\s+(?:path|file|dir) | (?:multiple|power)\s+of | one\s+of\b | choose
      | (?:\d+|zero|one|two|three|four|five|six) [-\ ]?
        (?: d\b | dim | tuple | vector | element | item | length | component | x\ ?\w | or\s+(?:more|less|fewer) )
      | (?:options|choices|values)\W*(?:are|:) | \w*\s[<>]=?\s | \w*[<>]=?\W*\d | \w*[<>]= | \w+\ x\ [\w`]
      | ['"`“‘][^\s,]+\s*(?:\([^()]*\)\s*)? (?:,|/|\||or\b|for\b|and\b|\w+s\ ) | \d+\s*(?:,|or\b|for\b) )"""
_MEASURE = rf"""(?x) [≤≥⩽⩾] | \\(?:[lg]e|in\b) | [(\[] \s* [-+.*\w`]+ \s* (?:,|\.\.|;) | ['"`]\s*(?:,|or\b)\s*['"`]
    | \b(?: shape[ds]?\W+(?:of\W|is\W|as\b|[\w.*]+\W*(?:[,)\]]|x\b)) | same\s+(?:length|number|shape)
      | length\W+(?:of\b|\w+$) | size\s+\w+\ x
      | (?: between | from | than | least | most | up\s+to | equal\s+to | exactly | minimum | maximum | min | max
          | range | above | below | length | size | (?:tuple|list|array|sequence)\s+of )
        \W+ (?:(?:value|possible|is|of)\W+)* {_NUMBER} )
    | \d\W*(?:-|\ to\ |\ through\ |\.\.|~)\W*\d"""
_CASE = r"""(?x) [\d'"=] | \b(?: in\s+[`(\[{] | given | provided | specified | passed | none | true | false
    | instance | type | int | float | number | str | bool | list | tuple | dict | callable | valid | invalid
    | unknown | supported | recogni | range | positive | negative | empty | zero | finite | sorted | square | shape | dim | odd
    | duplicate | differ | match | nan | even | than | exceed | contain )
    | [<>] | rows | \b(?:an?|of)\s+\W*(?:class\W+)?`"""
_UNNAMED = r"""(?x) \b(?: input | argument | parameter | value | length | element | item | entr | list | array
    | which | tuple | sublist | string | number | key | rows? | column | negative | empty | it\b | they | both | all\s | each
    | the(?:\s+\w+){1,3}\s+(?:must|should|cannot) ) | [가-힣]"""
_TYPE_LINE = r"""\d|['"{]|(?<!\w)\[|tuple\[|\(.*,.*\)|length|shape|positive|negative|empty|square|pair|tuple of|-tuple|case"""
_OPENING_LENGTH = 70


def may_hold_rule(text: str, context: Context, names: Sequence[str]) -> bool:
    """Whether a sentence, or a whole passage, is worth a closer look."""
    text = text.lower()
    if context.is_label:
        return bool(re.search(_TYPE_LINE, text) or re.search(r"[<>≤≥]|dimension|sorted", text))
    if context.section is Section.PRECONDITIONS:
        return True
    if context.parameters:
        return any(re.search(pattern, text) for pattern in (_MEASURE, _QUALITY, _DEMAND))
    if context.section is Section.RAISES:
        is_reported = context.exception in ("ValueError", "TypeError")
        is_case = is_reported or any(re.search(pattern, text) for pattern in (_CASE, _MEASURE))
        return is_case and _has_subject(text, names)
    return bool(re.search(_DEMAND, text)) and (len(names) == 1 or _has_subject(text, names))


def is_worth_reading(sentence: Segment, names: Sequence[str], is_opening: bool) -> bool:
    text, context = sentence.text, sentence.context
    if (
        context.parameters
        and sentence.bullets
        and re.match(r"[\W\d]|None|[Ii]f ", sentence.bullets[0].text)
    ):
        return True
    if context.parameters and not (
        is_opening or context.is_label or re.search(_DEMAND, text.lower())
    ):
        if sentence.is_bullet:
            return bool(re.search(_DEMAND, sentence.lead_in.lower().rstrip(":") + " "))
        # Only an entry's first sentence may put a gloss before its rule.
        premise = re.match(r"(?:If|When)\b[^,]*,", text)
        text = text[premise.end() if premise else 0 :][:_OPENING_LENGTH]
    return may_hold_rule(f"{sentence.lead_in.rstrip(':')} {text}".lstrip(), context, names)


def _has_subject(text: str, names: Sequence[str]) -> bool:
    words = {word.rstrip("s") for word in re.findall(r"\w+", text)}
    parts = (
        part.rstrip("s") for name in map(str.lower, names) for part in (name, *name.split("_"))
    )
    return not words.isdisjoint(parts) or bool(re.search(_UNNAMED, text))
