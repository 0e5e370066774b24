"""Properties that need no operand, each with its words and its test."""

import re

from slice_engine.contract.conditions import Has, Predicate, Quality
from slice_engine.contract.facts import ValueFacts
from slice_engine.contract.kinds import Kind

GLOBAL = re.compile(r"\$([\w.]+)")
_PAIRWISE = re.compile(r"\$itertools\.pairwise\((@|\$sorted\(.*?\))\)")
_ROWS = re.compile(r"^\w+\[(?:list|tuple)\[(?:(?:int|float|str|bool|\.\.\.),? ?)+\]\]", re.I)


def _has(words: str, domain: Kind, code: str, is_pure: bool = True) -> Has:
    return Has(Quality(words, domain, code, is_pure))


def _neighbours(words: str, operator: str) -> Has:
    code = f"$all(a {operator} b for a, b in $itertools.pairwise(@))"
    return _has(words, Kind.COLLECTION, code)


FINITE = _has("a finite number", Kind.NUMBER, "$math.isfinite(@)")
INFINITE = _has("infinite", Kind.NUMBER, "$math.isinf(@)")
NAN = _has("NaN", Kind.NUMBER, "$math.isnan(@)")
POWER_OF_TWO = _has("a power of two", Kind.NUMBER, "@ >= 1 and $math.frexp(@)[0] == 0.5")
PERFECT_SQUARE = _has("a perfect square", Kind.NUMBER, "@ >= 0 and $math.isqrt($int(@)) ** 2 == @")

ASCENDING = _neighbours("sorted in ascending order", "<=")
DESCENDING = _neighbours("sorted in descending order", ">=")
INCREASING = _neighbours("strictly increasing", "<")
DECREASING = _neighbours("strictly decreasing", ">")
ORDERS: dict[Predicate, str] = {ASCENDING: "<=", DESCENDING: ">=", INCREASING: "<", DECREASING: ">"}
# Items may be unhashable, and `==` on arrays has no truth value. So items are sorted by their
# `repr`, and neighbours are compared.
UNIQUE = _has(
    "free of duplicates",
    Kind.COLLECTION,
    "($len($set($map($repr, @))) == $len(@) or $all($getattr(a, 'ndim', 0) or a != b "
    "for a, b in $itertools.pairwise($sorted(@, key=$repr))))",
)
SQUARE = _has("square", Kind.COLLECTION, "$all($len(row) == $len(@) for row in @)")
EVEN_LENGTHS = _has(
    "made of items of one length", Kind.COLLECTION, "$len({$len(row) for row in @}) <= 1"
)

BLANK = _has("blank", Kind.STRING, "not @.strip()")
LOWER_CASE = _has("lower case", Kind.STRING, "@ == @.lower()")
UPPER_CASE = _has("upper case", Kind.STRING, "@ == @.upper()")
ASCII = _has("ASCII", Kind.STRING, "@.isascii()")
PRINTABLE = _has("printable", Kind.STRING, "@.isprintable()")
IDENTIFIER = _has("a valid identifier", Kind.STRING, "@.isidentifier()")
TRIMMED = _has("free of surrounding white space", Kind.STRING, "@ == @.strip()")

LETTER = _has("a letter", Kind.STRING, "@.isalpha()")
DIGIT = _has("a digit", Kind.STRING, "@.isdigit()")
ALPHANUMERIC = _has("a letter or digit", Kind.STRING, "@.isalnum()")
LOWER_LETTER = _has("a lower-case letter", Kind.STRING, "@.islower()")
UPPER_LETTER = _has("an upper-case letter", Kind.STRING, "@.isupper()")
WHITE_SPACE = _has("white space", Kind.STRING, "@.isspace()")
HEX_DIGIT = _has("a hexadecimal digit", Kind.STRING, '@ in "0123456789abcdefABCDEF"')
CHARACTER_CLASSES = frozenset(
    {LETTER, DIGIT, ALPHANUMERIC, LOWER_LETTER, UPPER_LETTER, WHITE_SPACE, HEX_DIGIT}
)

ABSOLUTE = _has("an absolute path", Kind.PATH, "$os.path.isabs(@)")
EXISTS = _has("an existing path", Kind.PATH, "$os.path.exists(@)", is_pure=False)
FILE = _has("an existing file", Kind.PATH, "$os.path.isfile(@)", is_pure=False)
DIRECTORY = _has("an existing directory", Kind.PATH, "$os.path.isdir(@)", is_pure=False)

AWARE = _has("timezone-aware", Kind.ANY, "@.utcoffset() is not None", is_pure=False)
DATETIME_INDEX = _has(
    "indexed by a DatetimeIndex",
    Kind.FRAME,
    "$isinstance(@.index, $pandas.DatetimeIndex)",
    is_pure=False,
)
TRUTHY = _has("a true value", Kind.ANY, "$bool(@)")


def code_for(predicate: Has, fact: ValueFacts, *, has_pairwise: bool) -> str:
    """Return the plainest form of a quality's test that is right for the subject."""
    if predicate == UNIQUE and fact.has_hashable_items and not fact.is_array:
        return "$len($set(@)) == $len(@)"
    if predicate == UNIQUE and _ROWS.search(fact.annotation):
        return "$len($set($map($tuple, @))) == $len(@)"
    code = predicate.quality.code
    return code if has_pairwise else _PAIRWISE.sub(r"$zip(\1, $list(\1)[1:])", code)
