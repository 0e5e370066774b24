"""Phrases for what can be said of a subject. A new wording is one line in one of these tables."""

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
    Predicate,
    Step,
    all_of,
)
from slice_engine.readers.docstring.rules.bounds import COUNT_NOUNS
from slice_engine.readers.docstring.rules.builders import (
    EMPTY,
    EVEN,
    GIVEN,
    NEGATIVE,
    NON_EMPTY,
    NON_NEGATIVE,
    ONE,
    ORDERS,
    POSITIVE,
    SINGLE,
    TWO,
    ZERO,
    both,
    compare,
    either,
    exclusive_with,
    length,
    length_against,
    of_type,
    one_of,
    run_of,
    some_item,
)
from slice_engine.readers.docstring.rules.grammar import Table, Terminal, same
from slice_engine.readers.docstring.rules.pending import (
    Counted,
    Divides,
    MadeOf,
    Mutual,
    Plural,
    Relation,
)

_NUMERIC = {Kind.INTEGER, Kind.NUMBER}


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


def _of_length(count: float) -> Predicate:
    return length(Compare("==", Constant(count)))


def _has_some(amount: Predicate, item: Predicate) -> Predicate | None:
    return Of(Step.SOME, item) if amount == Compare(">=", ONE) else None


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
        "hexadecimal|hex": MadeOf(q.HEX_DIGIT),
        "(timezone|time zone|tz) aware|aware": q.AWARE,
        "naive": Not(q.AWARE),
        "{number} (character|char|element|item)": _of_length,
        "{number} digit (hex|hexadecimal)": lambda n: run_of(Compare("==", Constant(n)), q.HEX_DIGIT),
        "{number} digit": lambda n: both(_of_length(n), MadeOf(q.DIGIT)),
        "{number} letter": lambda n: both(_of_length(n), MadeOf(q.LETTER)),
        "single (character|element)": SINGLE,
    },
    "adjectives": {
        "[valid|proper|plain|python|single]": ANYTHING,
        "{adjective} [,|and] {adjectives}": both,
    },
    "noun": {
        **{f"({one}) [type|object|instance|value]": it for (one, _), it in _NOUNS.items()},
        "{noun_head} (or|,|, or|/) [a] {noun}": _union,
        "{number} tuple": _of_length,
        "(datetime|date|timestamp)": ANYTHING,
    },
    "noun_head": {one: meaning for (one, _), meaning in _NOUNS.items()},
    "nouns_head": {many: meaning for (_, many), meaning in _NOUNS.items()},
    "nouns": {
        "{nouns_head}": same,
        "{number} - tuples": _of_length,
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
        "[,|of] {bound}": same,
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
    "material": {
        "{characters}": MadeOf,
        "{plural_phrase}": _each,
        "{nouns_head} and {nouns_head}": lambda a, b: _each(_union(a, b)),
        "{literals}": lambda choices: MadeOf(c.OneOf(choices)),
    },
    # What a collection or string has: "at least two items", "only digits", "the key 'id'".
    "contents": {
        "(only|nothing but) {material}": same,
        "(a|the) ({affixes} (extension|suffix)|(extension|suffix) {affixes})": lambda found: c.Affix("end", found),
        "the same number of columns": Mutual(Relation.SAME_LENGTH),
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
        "the same (length|size) as {name}": lambda name: length_against("==", name),
        "(the same number of|as many) {word} as {name}":
            lambda noun, name: Counted(Compare("==", c.LengthOf(name)), noun),
        "{number} more {word} than {name}": lambda n, _, name: length_against("==", name, n),
        "{number} (fewer|less) {word} than {name}": lambda n, _, name: length_against("==", name, -n),
        "one {word} (per|for each) {word} (in|of) {name}": lambda _, __, name: length_against("==", name),
        f"([the] same|equal|matching) (length|lengths|size|number of {COUNT_NOUNS})":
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
    # What may follow "be".
    "state": {
        "given|provided|specified|supplied|passed|set": GIVEN,
        "[of] [type] [either] (a|of type|of) {noun_phrase}": same,
        "{adjective}": same,
        "{bound}": same,
        "{sizing}": same,
        "{amount} (character|characters|chars)": lambda amount: Counted(amount, "character"),
        "[sorted|ordered] {order}": same,
        "[a] [exact|integer|whole] multiple of {operand}": c.MultipleOf,
        "[a] {adjectives} multiple of {operand}": lambda kind, it: both(kind, c.MultipleOf(it)),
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
        "omitted|missing|left out|unset": c.IsNone(),
        "(given|provided|specified|supplied|passed|set|used) together [or not at all]":
            Mutual(Relation.TOGETHER),
        "mutually exclusive": Mutual(Relation.EXCLUSIVE),
        "equal|the same|identical": Mutual(Relation.EQUAL),
        "(combined|(used|given|passed|set|specified) [together]) with {name}":
            lambda name: Not(exclusive_with(name)),
        "mutually exclusive with {name}": exclusive_with,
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
        "(consist|consists) of {amount} {characters}": run_of,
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
        "(match|matches) ({name} in length|the length of {name})": lambda name: length_against("==", name),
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
