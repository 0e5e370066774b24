"""Phrases for what can be said of a subject. A new wording is one line in one of these tables."""

from collections.abc import Callable

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import (
    ANYTHING,
    Between,
    Compare,
    Constant,
    Kind,
    Not,
    Of,
    Operand,
    Operator,
    Predicate,
    Step,
    all_of,
    any_of,
)
from slice_engine.contract.reader.grammar import Table, Terminal, same
from slice_engine.contract.reader.pending import Counted, Divides, MadeOf, Mutual, Plural, Relation
from slice_engine.contract.reader.values import INFINITIES

ZERO, ONE, TWO = map(Constant, range(3))
POSITIVE, NEGATIVE, NON_NEGATIVE = Compare(">", ZERO), Compare("<", ZERO), Compare(">=", ZERO)
EMPTY, NON_EMPTY = Of(Step.LENGTH, Compare("==", ZERO)), Of(Step.LENGTH, POSITIVE)
EVEN = c.MultipleOf(TWO)
GIVEN = Not(c.IsNone())
SINGLE = Of(Step.LENGTH, Compare("==", ONE))
_NUMERIC = {Kind.INTEGER, Kind.NUMBER}

_GREATER = "(greater|larger|bigger|higher|more|warmer|hotter|older)"
_LESS = "(less|smaller|lower|fewer|colder|younger)"
_COUNT_NOUNS = "(element|elements|item|items|entry|entries|value|values|member|members)"


def compare(operator: Operator) -> Callable[[Operand], Predicate]:
    return lambda operand: Compare(operator, operand)


def length(predicate: Predicate) -> Predicate:
    return Of(Step.LENGTH, predicate)


def both(*parts: Predicate) -> Predicate:
    return all_of(parts)


def either(*parts: Predicate) -> Predicate:
    return any_of(parts)


def of_type(*kinds: Kind) -> Predicate:
    return c.IsType(kinds)


def one_of(choices: tuple[Constant, ...]) -> Predicate:
    if len(choices) > 1:
        return c.OneOf(tuple(dict.fromkeys(choices)))
    return c.IsNone() if choices[0].value is None else Compare("==", choices[0])


def _interval(excludes_low: bool, low: Operand, high: Operand, excludes_high: bool) -> Predicate:
    interval = Between(low, high, excludes_low, excludes_high)
    ends = [end for end in interval.ends if end.operand not in INFINITIES]
    return interval if len(ends) == 2 else all_of(ends)


def _rising(low: float, high: float) -> Predicate | None:
    return Between(Constant(low), Constant(high)) if low < high else None


def _with_ends(span: Predicate, ends: tuple[bool, bool]) -> Predicate | None:
    return Between(span.low, span.high, *ends) if isinstance(span, Between) else None


def _union(first: Predicate, second: Predicate) -> Predicate:
    if isinstance(first, c.IsType) and isinstance(second, c.IsType):
        kinds = dict.fromkeys(first.kinds + second.kinds)
        return c.IsType(
            tuple(k for k in kinds if k is not Kind.INTEGER or Kind.NUMBER not in kinds)
        )
    return either(first, second)


def _described(noun: Predicate, *details: Predicate) -> Predicate | None:
    """Join a noun with what is said of it, unless that fits only one side of an "or"."""
    kinds = {kind for part in c.walk(noun) if isinstance(part, c.IsType) for kind in part.kinds}
    is_mixed = (
        isinstance(noun, c.AnyOf)
        or Kind.CALLABLE in kinds
        or (bool(kinds & _NUMERIC) and not kinds <= _NUMERIC)
    )
    said = c.conjuncts(all_of(details))
    if (is_mixed and said) or any(_is_for_a_collection(part, kinds) for part in said):
        return None
    return both(noun, *details)


def _is_for_a_collection(detail: Predicate, kinds: set[Kind]) -> bool:
    """In "a list of numbers with at least two items", the items are not the numbers' own."""
    if isinstance(detail, Counted) and kinds == {Kind.STRING}:
        return detail.noun != "character"
    return bool(kinds) and kinds <= _NUMERIC and isinstance(detail, Counted | MadeOf | Of)


def _each(predicate: Predicate) -> Predicate:
    """Say it of every item. Order and uniqueness belong to the collection instead."""
    parts = c.conjuncts(predicate)
    whole = [p for p in parts if isinstance(p, Mutual) or p in ORDERS]
    rest = all_of(part for part in parts if part not in whole)
    return both(*whole, *([Of(Step.EACH, rest)] if rest != ANYTHING else []))


def _characters(choices: tuple[Constant, ...]) -> Predicate | None:
    is_single = all(isinstance(x.value, str) and len(x.value) == 1 for x in choices)
    return c.OneOf(choices) if is_single else None


def _character_range(first: str, last: str) -> Predicate | None:
    is_range = len(first) == len(last) == 1 and first < last
    return Between(Constant(first), Constant(last)) if is_range else None


def some_item(description: Predicate) -> Predicate:
    """In "negative numbers" the noun only carries the adjective."""
    details = [part for part in c.conjuncts(description) if not isinstance(part, c.IsType)]
    return Of(Step.SOME, all_of(details) if details else description)


def _run_of(amount: Predicate, characters: Predicate) -> Predicate:
    return both(length(amount), MadeOf(characters))


def _has_some(amount: Predicate, item: Predicate) -> Predicate | None:
    return Of(Step.SOME, item) if amount == Compare(">=", ONE) else None


def _of_that(operator: Operator, name: str, extra: int = 0) -> Predicate:
    size: Operand = c.LengthOf(name)
    if extra:
        size = c.Arithmetic((size, "+" if extra > 0 else "-", Constant(abs(extra))))
    return length(Compare(operator, size))


def _exclusive(name: str) -> Predicate:
    return either(c.IsNone(), c.About(name, c.IsNone()))


ORDERS = frozenset({q.ASCENDING, q.DESCENDING, q.INCREASING, q.DECREASING})

# Each noun is given in the singular and the plural.
_NOUNS: dict[tuple[str, str], Predicate] = {
    ("integer|int|whole number|integral value", "integers|ints|whole numbers"): of_type(Kind.INTEGER),
    ("natural number", "natural numbers"): both(of_type(Kind.INTEGER), NON_NEGATIVE),
    (
        "number|float|real number|real|floating point [number]|numeric value|decimal [number]",
        "numbers|floats|real numbers|reals|floating point numbers|numeric values",
    ): of_type(Kind.NUMBER),
    ("complex number|complex", "complex numbers"): of_type(Kind.COMPLEX),
    ("boolean|bool", "booleans|bools"): of_type(Kind.BOOLEAN),
    ("string|str", "strings|strs"): of_type(Kind.STRING),
    ("[single] character|char", "single characters"): both(of_type(Kind.STRING), SINGLE),
    ("bytes [object]|byte string|bytearray", "byte strings"): of_type(Kind.BYTES),
    ("list", "lists|sublists"): of_type(Kind.LIST),
    ("tuple", "tuples"): of_type(Kind.TUPLE),
    ("pair", "pairs"): length(Compare("==", TWO)),
    ("set|frozenset", "sets"): of_type(Kind.SET),
    ("dict|dictionary|mapping", "dicts|dictionaries|mappings"): of_type(Kind.MAPPING),
    (
        "iterable|sequence|array|collection", "iterables|sequences|arrays|collections",
    ): of_type(Kind.ITERABLE),
    ("callable|function", "callables|functions"): of_type(Kind.CALLABLE),
    ("value|amount|quantity|count", "values|elements|items|entries"): ANYTHING,
    ("power of (2|two)", "powers of (2|two)"): q.POWER_OF_TWO,
    ("perfect square", "perfect squares"): q.PERFECT_SQUARE,
    ("[python] identifier", "[python] identifiers"): q.IDENTIFIER,
    ("square matrix", "square matrices"): q.SQUARE,
    ("absolute path", "absolute paths"): q.ABSOLUTE,
    ("relative path", "relative paths"): Not(q.ABSOLUTE),
    ("existing path", "existing paths"): q.EXISTS,
    ("existing [regular] file", "existing files"): q.FILE,
    ("existing (directory|folder)", "existing (directories|folders)"): q.DIRECTORY,
    ("letter|alphabetic character", "letters|alphabetic characters"): both(SINGLE, q.LETTER),
}  # fmt: skip

PHRASES: dict[str, Table | Terminal] = {
    "adjective": {
        "[strictly] positive": POSITIVE,
        "[strictly] negative": NEGATIVE,
        "non negative|unsigned": NON_NEGATIVE,
        "non positive": Compare("<=", ZERO),
        "non zero": Compare("!=", ZERO),
        "even": EVEN,
        "odd": Not(EVEN),
        "finite": q.FINITE,
        "infinite": q.INFINITE,
        "empty": EMPTY,
        "non empty": NON_EMPTY,
        "blank": q.BLANK,
        "non blank": Not(q.BLANK),
        "[already|pre] sorted|[sorted] ascending|[monotonically] non decreasing": q.ASCENDING,
        "[monotonically] increasing": q.ASCENDING,
        "[sorted] descending|[monotonically] (non increasing|decreasing)": q.DESCENDING,
        "strictly (increasing|ascending)": q.INCREASING,
        "strictly (decreasing|descending)": q.DECREASING,
        "unsorted": Not(q.ASCENDING),
        "[pairwise] (unique|distinct|different)": Mutual(Relation.DIFFERENT),
        "square": q.SQUARE,
        "rectangular": q.EVEN_LENGTHS,
        "[all] lower case": q.LOWER_CASE,
        "[all] upper case": q.UPPER_CASE,
        "[pure|plain] ascii": q.ASCII,
        "printable": q.PRINTABLE,
        "alphabetic|alphabetical": MadeOf(q.LETTER),
        "alphanumeric": MadeOf(q.ALPHANUMERIC),
        "hexadecimal": MadeOf(q.HEX_DIGIT),
        "(timezone|time zone|tz) aware|aware": q.AWARE,
        "naive": Not(q.AWARE),
        "{number} (character|char|element|item)": lambda n: length(Compare("==", Constant(n))),
        "{number} digit": lambda n: both(length(Compare("==", Constant(n))), MadeOf(q.DIGIT)),
        "{number} letter": lambda n: both(length(Compare("==", Constant(n))), MadeOf(q.LETTER)),
        "single (character|element)": SINGLE,
    },
    "adjectives": {
        "[valid|proper|plain|python|single]": ANYTHING,
        "{adjective} [,|and] {adjectives}": both,
    },
    "noun": {
        **{f"({one}) [type|object|instance|value]": it for (one, _), it in _NOUNS.items()},
        "{noun_head} (or|,|, or|/) [a] {noun}": _union,
        "{number} tuple": lambda n: length(Compare("==", Constant(n))),
        "(datetime|date|timestamp)": ANYTHING,
    },
    "noun_head": {one: meaning for (one, _), meaning in _NOUNS.items()},
    "nouns_head": {many: meaning for (_, many), meaning in _NOUNS.items()},
    "nouns": {
        "{nouns_head}": same,
        "{noun_head} (elements|values|items|entries|objects|numbers)": same,
        "{nouns_head} (or|,|, or|and / or) {nouns}": _union,
    },
    "noun_phrase": {
        "{adjectives} {noun} {details}": lambda before, noun, after: _described(noun, before, after),
    },
    "plural_phrase": {
        "[either] {adjectives} {nouns} {details}": lambda a, noun, b: _described(noun, a, b),
    },
    # What may follow a noun: "an integer / between 1 and 5", "a list / of strings".
    "details": {"": ANYTHING, "{detail} {details}": both},
    "detail": {
        "[,] {bound}": same,
        "\\( {bound} \\)": same,
        "{sizing}": same,
        "[sorted] {order}": same,
        "(of|with|containing|holding|having|consisting of|made of) {contents}": same,
        "(containing|consisting|made [up]|composed) (only|solely|entirely) [of] {material}": same,
        "(without|with no) {content}": Not,
        "[,] (that|which) [each] {fact}": same,
        "[,] (that|which) {demand}": same,
        "[either] of type {noun}": same,
        "(starting|beginning) with {affixes}": lambda choices: c.Affix("start", choices),
        "ending (with|in) {affixes}": lambda choices: c.Affix("end", choices),
        "summing to {operand}": lambda total: Of(Step.SUM, Compare("==", total)),
    },
    "bound": {
        f"[strictly] ({_GREATER} than|above|over|>) {{operand}}": compare(">"),
        f"[strictly] ({_LESS} than|below|under|<) {{operand}}": compare("<"),
        f"({_GREATER} [than] or equal [to|than]|equal [to] or {_GREATER} than) {{operand}}": compare(">="),
        f"({_LESS} [than] or equal [to|than]|equal [to] or {_LESS} than) {{operand}}": compare("<="),
        "(at least [as (large|big|great) as]|>=|at or above|a minimum of|(minimum|min) [is|:]) {operand}": compare(">="),
        "(at most|<=|at or below|up to [and including]|a maximum of|(maximum|max) [is|:]) {operand}": compare("<="),
        f"no {_LESS} than {{operand}}": compare(">="),
        f"no {_GREATER} than {{operand}}": compare("<="),
        f"{{operand}} (or {_GREATER}|(or|and) (above|over|up)|at least)": compare(">="),
        f"{{operand}} (or {_LESS}|(or|and) (below|under)|at most)": compare("<="),
        "(!=|different from|other than|unequal to) {operand}": compare("!="),
        "[evenly|exactly] divisible by {operand}": c.MultipleOf,
        "{span}": same,
        "{span} {ends}": _with_ends,
        "strictly {span}": lambda span: _with_ends(span, (True, True)),
    },
    "span": {
        "between {operand} and {operand}": Between,
        "between {operand} {end} and {operand} {end}": lambda a, x, b, y: Between(a, b, x, y),
        "from {operand} {end} to {operand} {end}": lambda a, x, b, y: Between(a, b, x, y),
        "from {operand} up to [,] but (not including|excluding) [,] {operand}":
            lambda low, high: Between(low, high, excludes_high=True),
        "[ranging] from {limits}": same,
        "(in|within|inside|on) [[the] [closed] (range|interval) [of|from]] {limits}": same,
        "(in|within|inside) the open (range|interval) {limits}": lambda s: _with_ends(s, (True, True)),
        "(in|within) the half open (range|interval) {interval}": same,
        "(in|within) [the] range between {operand} and {operand}": Between,
        "in the unit interval": Between(ZERO, ONE),
        "outside [of] [the (range|interval) [of|from]] {limits}": Not,
    },
    "limits": {
        "{operand} (to|through|..|up to [and including]) {operand}": Between,
        "{number} (-|~) {number}": _rising,
        "{interval}": same,
    },
    "interval": {"{opening} {limit} , {limit} {closing}": _interval},
    "limit": {"{operand}": same, "{infinity}": same},
    "opening": {"\\[": False, "\\(": True},
    "closing": {"\\]": False, "\\)": True},
    "end": {"[,|\\(] (inclusive|included) [\\)]": False, "[,|\\(] (exclusive|excluded) [\\)]": True},
    "ends": {
        "[,] [both [ends]] (inclusive|inclusively|included)": (False, False),
        "\\( [both [ends]] (inclusive|included) \\)": (False, False),
        "[,] [both [ends]] (exclusive|exclusively|excluded)": (True, True),
        "\\( [both [ends]] (exclusive|excluded) \\)": (True, True),
    },
    "amount": {
        "{bound}": same,
        "[exactly|precisely] {operand}": compare("=="),
        "{number} (to|-) {number}": _rising,
        "[exactly] {number} or {number}": lambda a, b: one_of((Constant(a), Constant(b))),
        "a single": Compare("==", ONE),
        "a even number of": EVEN,
        "a odd number of": Not(EVEN),
        "a multiple of {operand}": c.MultipleOf,
    },
    "size": {
        f"{{amount}} {_COUNT_NOUNS}": lambda amount: Counted(amount, "item"),
        "{amount} (character|characters|char|chars)": lambda amount: Counted(amount, "character"),
        "{amount} {word}": Counted,
    },
    "sizing": {
        "(of|with) [a] (length|size) [of|equal to] {amount} [character|characters]": length,
        "of {adjective} length": length,
        "{size} (long|in length)": same,
        "{amount} (long|in length)": length,
        "{amount} {characters} [long]": _run_of,
        "{stretch} {name}": _of_that,
        "{stretch} {number} [characters|chars|items|elements|entries]":
            lambda operator, limit: length(Compare(operator, Constant(limit))),
        "{stretch} {name} (characters|items|elements)":
            lambda operator, name: length(Compare(operator, c.Argument(name))),
        "{number} [item|element] longer than {name}": lambda n, name: _of_that("==", name, n),
        "{number} [item|element] shorter than {name}": lambda n, name: _of_that("==", name, -n),
        "[of] ([the] same|equal) (length|lengths|size)": Mutual(Relation.SAME_LENGTH),
        "equally long|equal in length": Mutual(Relation.SAME_LENGTH),
        "[of] (different|unequal) (length|lengths|sizes)": Not(Mutual(Relation.SAME_LENGTH)),
    },
    "stretch": {
        "longer than": ">",
        "shorter than": "<",
        "no longer than|at most as long as": "<=",
        "no shorter than|at least as long as": ">=",
        "[exactly] as long as|[of] [the] same (length|size) as|equal in length to": "==",
    },
    "order": {
        "in (ascending|increasing|non decreasing|sorted) order|ascending": q.ASCENDING,
        "from (smallest|lowest|low) to (largest|highest|high)|smallest first": q.ASCENDING,
        "in (descending|decreasing|non increasing) order|descending": q.DESCENDING,
        "from (largest|highest|high) to (smallest|lowest|low)|largest first": q.DESCENDING,
        "in strictly (ascending|increasing) order": q.INCREASING,
        "in strictly (descending|decreasing) order": q.DECREASING,
    },
    "character": {
        "[alphabetic] (letter|letters)|alphabetic characters": q.LETTER,
        "[decimal] (digit|digits)|numeric characters": q.DIGIT,
        "alphanumerics|alphanumeric (character|characters)": q.ALPHANUMERIC,
        "lower case [english] (letter|letters|characters)": q.LOWER_LETTER,
        "(upper case|capital) [english] (letter|letters|characters)": q.UPPER_LETTER,
        "(hex|hexadecimal) (digit|digits|characters)": q.HEX_DIGIT,
        "ascii characters": q.ASCII,
        "ascii {character}": lambda kind: both(q.ASCII, kind),
        "white space [character|characters]": q.WHITE_SPACE,
        "{sign}": lambda sign: c.OneOf((Constant(sign),)),
        "square brackets": c.OneOf((Constant("["), Constant("]"))),
        "parentheses": c.OneOf((Constant("("), Constant(")"))),
        "[the] [character|characters|letters|digits] {literals} [characters]": _characters,
        "[the] (characters|letters|digits) {number} (and|or) {number}":
            lambda a, b: _characters((Constant(str(a)), Constant(str(b)))),
        "[the] [letters] {word} - {word}": _character_range,
    },
    "sign": {
        "space|spaces": " ", "underscore|underscores": "_", "hyphen|hyphens|dash|dashes": "-",
        "dot|dots|period|periods": ".", "comma|commas": ",", "colon|colons": ":",
        "[forward] (slash|slashes)": "/", "backslash|backslashes": "\\", "tab|tabs": "\t",
        "newline|newlines|line (break|breaks)": "\n", "(null|nul) (byte|bytes|characters)": "\0",
        "semicolon|semicolons": ";", "at sign|@ [sign]": "@",
    },
    "characters": {
        "{character}": same,
        "{character} (,|[,] and|[,] or|and / or) {characters}": either,
    },
    "material": {
        "{characters}": MadeOf,
        "{plural_phrase}": _each,
        "{nouns_head} and {nouns_head}": lambda a, b: _each(_union(a, b)),
        "{literals}": lambda choices: MadeOf(c.OneOf(choices)),
    },
    # What a collection or string has: "at least two items", "only digits", "the key 'id'".
    "contents": {
        "(only|nothing but) {material}": same,
        "{material} only": same,
        "{amount} {character}": _has_some,
        "{size}": same,
        "{amount} {plural_phrase}": lambda n, items: both(Counted(n, "item"), _each(items)),
        "{amount} {noun_phrase}": _has_some,
        "no {content}": Not,
        "no {plural_phrase}": lambda items: Not(some_item(items)),
        "{plural_phrase}": _each,
        "[a] (length|size) [of|equal to] {amount} [character|characters]": length,
        "[a] {adjective} length": length,
        "the same (length|size) as {name}": lambda name: _of_that("==", name),
        "(the same number of|as many) {word} as {name}":
            lambda noun, name: Counted(Compare("==", c.LengthOf(name)), noun),
        "{number} more {word} than {name}": lambda n, _, name: _of_that("==", name, n),
        "{number} (fewer|less) {word} than {name}": lambda n, _, name: _of_that("==", name, -n),
        "one {word} (per|for each) {word} (in|of) {name}": lambda _, __, name: _of_that("==", name),
        f"([the] same|equal|matching) (length|lengths|size|number of {_COUNT_NOUNS})":
            Mutual(Relation.SAME_LENGTH),
        "(different|unequal) (length|lengths|sizes)": Not(Mutual(Relation.SAME_LENGTH)),
        "{adjectives} {noun_head} keys": lambda a, b: Of(Step.KEYS, both(b, a)),
    },
    "content": {
        "[any] (duplicates|repeats|repetitions|(duplicate|repeated) {word})":
            lambda *_: Not(Mutual(Relation.DIFFERENT)),
        "[any] leading or trailing (white space|spaces)": Not(q.TRIMMED),
        "[a|any] {sign} [character|characters]": lambda sign: c.Contains(Constant(sign)),
        "[a|the] [key|substring|character] {quoted} [key|entry|character|sign]": c.Contains,
        "[the] keys {literals}": lambda keys: all_of(map(c.Contains, keys)),
        "[a|any] {character}": lambda kind: None if isinstance(kind, c.OneOf) else Of(Step.SOME, kind),
        "[any] (none [values]|nones)": Of(Step.SOME, c.IsNone()),
        "[a|any] (zero|zeros|zeroes)": Of(Step.SOME, Compare("==", ZERO)),
        "[any] (nan|nans) [values]": Of(Step.SOME, q.NAN),
        "{name}": lambda name: c.Contains(c.Argument(name)),
    },
    "held": {
        "{content}": same,
        "{content} (or|nor|, or) {held}": either,
        "{content} [,] and {held}": both,
        "(a|any) {noun_phrase}": some_item,
        "any {plural_phrase}": some_item,
    },
    "affixes": {
        "[a|the] [prefix|suffix|extension] {literals}":
            lambda found: found if all(isinstance(x.value, str) for x in found) else None,
        "a {sign}": lambda sign: (Constant(sign),),
    },
    # What may follow "be".
    "state": {
        "[of] [type] [either] (a|of type|of) {noun_phrase}": same,
        "{adjective}": same,
        "{bound}": same,
        "{sizing}": same,
        "{amount} (character|characters|chars)": lambda amount: Counted(amount, "character"),
        "[sorted|ordered] {order}": same,
        "[a] [exact|integer|whole] multiple of {operand}": c.MultipleOf,
        "multiples of {operand}": lambda divisor: Plural(c.MultipleOf(divisor)),
        "(one|any) of [the following] [values|strings|options] {choices}": one_of,
        "(in|among) {choices}": lambda choices: one_of(choices) if len(choices) > 2 else None,
        "(in|among) \\{ {literals} \\}": one_of,
        "in {literals}": lambda choices: one_of(choices) if len(choices) > 1 else None,
        "[either] {literals}": one_of,
        "{plural_phrase}": Plural,
        "a instance of {noun}": same,
        "{noun_head}": lambda noun: noun if isinstance(noun, c.IsType) else None,
        "{noun_head} (or|,|, or) {noun}": _union,
        "numeric|numerical": of_type(Kind.NUMBER),
        "integral|whole": of_type(Kind.INTEGER),
        "[present|contained|found|listed] in {name}": lambda name: c.MemberOf(c.Argument(name)),
        "(a (key|member|element|item) (of|in)|one of|keys (of|in)|among) {name}":
            lambda name: c.MemberOf(c.Argument(name)),
        "a subset of {name}": lambda name: Of(Step.EACH, c.MemberOf(c.Argument(name))),
        "a [valid] index (into|of|in) {name}": lambda name: Between(
            c.Arithmetic(("-", c.LengthOf(name))), c.LengthOf(name), excludes_high=True
        ),
        "[exactly] [equal to|==|the same as] {operand}": compare("=="),
        "(before|earlier than) {name}": lambda name: Compare("<", c.Argument(name)),
        "(after|later than) {name}": lambda name: Compare(">", c.Argument(name)),
        "(no later than|on or before) {name}": lambda name: Compare("<=", c.Argument(name)),
        "(no earlier than|on or after) {name}": lambda name: Compare(">=", c.Argument(name)),
        "[the] empty string": EMPTY,
        "nan": q.NAN,
        "inf|infinity": q.INFINITE,
        "null": c.IsNone(),
        "absolute": q.ABSOLUTE,
        "relative": Not(q.ABSOLUTE),
        "all digits|digits [only]": MadeOf(q.DIGIT),
        "(only|all|just) white space|white space only": q.BLANK,
        "(made [up]|composed) [only|solely|entirely] of [only] {material}": same,
        "free of {held}": Not,
        "given|provided|specified|supplied|passed|set": GIVEN,
        "omitted|missing|left out|unset": c.IsNone(),
        "(given|provided|specified|supplied|passed|set|used) together [or not at all]":
            Mutual(Relation.TOGETHER),
        "mutually exclusive": Mutual(Relation.EXCLUSIVE),
        "equal|the same|identical": Mutual(Relation.EQUAL),
        "(combined|(used|given|passed|set|specified) [together]) with {name}":
            lambda name: Not(_exclusive(name)),
        "mutually exclusive with {name}": _exclusive,
    },
    "states_and": {
        "[both|also|all|each] {state}": same,
        "[both] {state} ([,] and|[,] but|,) {states_and}": both,
        "{state} ([,] and|[,] but|,) not [a] (bool|boolean)":
            lambda state: both(state, Not(of_type(Kind.BOOL))),
        "{state} \\( not [a] (bool|boolean) \\)": lambda state: both(state, Not(of_type(Kind.BOOL))),
        "not {state}": Not,
        "neither {state} nor {state}": lambda a, b: both(Not(a), Not(b)),
    },
    "states": {
        "{states_and}": same,
        "[either] {state} [,] or {states_or}": either,
        "{states_and} , or {literals}": lambda state, special: either(state, one_of(special)),
    },
    "states_or": {"{state}": same, "{state} [,] or {states_or}": either},
    # Verbs, in the form that follows "must" and in the third person.
    "action": {
        "(be|remain|stay|is|are) {states}": same,
        "(lie|lies|fall|falls|range|ranges) {bound}": same,
        "(contain|contains|have|has|hold|holds|include|includes) {contents}": same,
        "(contain|contains|have|has|hold|holds|include|includes) {held}": same,
        "(contain|contains) (at least|all of) {held}": same,
        "only (contain|contains|hold|have|include|consist of) {material}": same,
        "(consist|consists) [only|solely|entirely] of [only] {material} [only]": same,
        "(consist|consists) of {amount} {characters}": _run_of,
        "(consist|consists) of {contents}": same,
        "(yield|yields) {size}": same,
        "(exceed|exceeds|go above) {operand}": compare(">"),
        "(exceed|exceeds) {operand} (characters|items|elements|entries|in length)":
            lambda limit: length(Compare(">", limit)),
        "(equal|equals) {operand}": compare("=="),
        "(differ|differs) from {operand}": compare("!="),
        "(start|starts|begin|begins) or (end|ends) with {affixes}":
            lambda found: either(c.Affix("start", found), c.Affix("end", found)),
        "(match|matches) the (pattern|regex|regexp|regular expression) {pattern}": same,
        "match|agree": Mutual(Relation.EQUAL),
        "differ": Mutual(Relation.DIFFERENT),
        "(differ|differs) in (length|size)": Not(Mutual(Relation.SAME_LENGTH)),
        "(match|agree) in length": Mutual(Relation.SAME_LENGTH),
        "(match|matches) ({name} in length|the length of {name})": lambda name: _of_that("==", name),
        "(precede|precedes|(come|comes) before) {name}": lambda name: Compare("<", c.Argument(name)),
        "(come|comes) after {name}": lambda name: Compare(">", c.Argument(name)),
        "[evenly] (divide|divides) {name} [evenly|exactly]": Divides,
        "(start|starts|begin|begins) with {affixes}": lambda found: c.Affix("start", found),
        "(end|ends) (with|in) {affixes}": lambda found: c.Affix("end", found),
        "(start|starts|begin|begins) with a {character}": lambda kind: Of(0, kind),
        "(end|ends) (with|in) a {character}": lambda kind: Of(-1, kind),
        "(sum|sums|add|adds) [up] to {amount}": lambda total: Of(Step.SUM, total),
        "(appear|appears|occur|occurs|exist|exists) in {name}": lambda n: c.MemberOf(c.Argument(n)),
        "[already] (exist|exists) [on disk]": q.EXISTS,
        "(point|refer) to a {noun}": lambda noun: noun if noun in (q.FILE, q.DIRECTORY) else None,
    },
}  # fmt: skip
