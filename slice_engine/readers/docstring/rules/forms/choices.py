"""A closed set of values, in all its spellings."""

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Constant, Predicate
from slice_engine.contract.kinds import NUMBERS, Kind
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.constraints import Constraints, described, of_entry
from slice_engine.readers.docstring.rules.forms.filler import content
from slice_engine.readers.docstring.rules.grammar import Tables, same, series
from slice_engine.readers.docstring.rules.scope import TextScope
from slice_engine.readers.docstring.rules.tokens import Token

_Choices = tuple[Constant, ...]

_VALUES = "(values|options|choices|strings|names|modes|methods|types|~content)"
_ALLOWED = "(valid|possible|allowed|supported|accepted|acceptable|available|permitted|legal|recognized|recognised)"


def _bare_word(token: Token) -> Constant | None:
    is_word = token.is_code and token.text[:1].isalpha() and not token.value
    return Constant(token.text) if is_word and "." not in token.text else None


def _unquoted(scope: TextScope, words: _Choices) -> _Choices | None:
    """Take unquoted words for strings if a default is one of them."""
    defaults = (scope.parameter(name).default_value for name in scope.entry or scope.names)
    return words if any(Constant(default) in words for default in defaults) else None


def _plain(scope: TextScope, words: _Choices) -> _Choices | None:
    """Prose may add capitals of its own, so a default must show whether they are meant."""
    lowered = tuple(Constant(str(word.value).lower()) for word in words)
    fitting = {choices for choices in (words, lowered) if _unquoted(scope, choices)}
    return fitting.pop() if len(fitting) == 1 else None


def _announced(scope: TextScope, words: _Choices) -> _Choices | None:
    is_text = scope.entry and all(
        scope.fact(name).declared == {Kind.STRING} for name in scope.entry
    )
    are_lower = all(str(word.value).islower() and word.value not in scope.names for word in words)
    return words if is_text and are_lower else None


def _marked(scope: TextScope, words: _Choices) -> _Choices | None:
    """Take words in backticks for strings if the parameter is a string, or a default is among them."""
    return _announced(scope, words) or _unquoted(scope, words)


def _several(choices: _Choices) -> Predicate | None:
    return p.one_of(choices) if len(choices) > 1 else None


def _unless_range(choices: _Choices) -> _Choices | None:
    """Two values in brackets, such as (0, 1) or [1, MAX], may be the ends of a range."""
    are_words = any(isinstance(choice.value, str | bytes | bool) for choice in choices)
    return choices if len(choices) != 2 or are_words else None


def unannounced(choices: _Choices) -> Predicate | None:
    """With no "or" and no "one of", numbers may be a range, a size or a colour: (255, 0, 0)."""
    is_tuple = len(choices) > 1 and all(choice.number is not None for choice in choices)
    return p.one_of(choices) if _unless_range(choices) and not is_tuple else None


def _unless_special(choices: _Choices) -> Predicate | None:
    """ "None for all, 0 to disable, or -1 to skip" names special values among many."""
    are_special = all(choice.value in (None, 0, -1) for choice in choices)
    return None if are_special or type(choices[0].value) is bool else p.one_of(choices)


def _offered(scope: TextScope, choices: _Choices) -> Constraints | None:
    """Read "can be" as a full list only where it does not just add special values."""
    values = [choice.value for choice in choices if choice.value is not None]
    is_named = all(isinstance(value, str) for value in values)
    is_counted = all(type(value) is int and value > 0 for value in values)
    return _listed(scope, choices) if len(values) > (1 if is_named or is_counted else 2) else None


def _names_or_types(scope: TextScope, options: Predicate) -> Constraints | None:
    """ "Can be 'a', 'b' or a callable" lists all the strings."""
    names = {value for option in c.disjuncts(options) for value in p.values_of(option)}
    is_mixed = any(map(p.type_of, c.disjuncts(options)))
    strings = sum(isinstance(name.value, str) for name in names)
    return of_entry(scope, options) if is_mixed and strings > 1 else None


def _listed(scope: TextScope, choices: _Choices) -> Constraints | None:
    is_of_names = any(isinstance(choice.value, str) for choice in choices)
    for fact in map(scope.fact, scope.entry):
        takes_no_names = fact.kind is Kind.NUMBER or fact.declared == {Kind.BOOL}
        # Numbers leave out the strings that are taken too, or count the items of a collection.
        is_collection = Kind.COLLECTION in fact.declared and not fact.declared & NUMBERS
        if takes_no_names if is_of_names else (Kind.STRING in fact.declared or is_collection):
            return None
    return of_entry(scope, _several(choices))


FORM: Tables = {
    "bare_word": _bare_word,
    "unquoted": lambda token: bool(token.word or token.name) or None,
    "plain_choice": lambda token: Constant(token.text) if content(token) else None,
    "key_token": lambda token: token if token.value or _bare_word(token) else None,
    "about_choice": r"(\(|\[) [the] default [(if|when|for) ~plain_word+] (\)|\]) | \( (~content|a|the|no) [~plain_word+] [, ~inside+] \)",
    "choice": {"({literal}|{named_constant}) [~about_choice]": same},
    "in_unit": {"{quantity}": series},
    "choice_list": {
        r"{choice} [(,|or|, or|\|) {choice_list}]": series,
        "{choice} / {choice_list}": lambda first, rest: series(first, rest) if first.number is None else None,
    },
    # What a value is for. After the last of a bare list, such words could limit the whole rule.
    "explained": {"{choice} (for|to|meaning) [no] ~plain_word+": same},
    "explained_list": {
        "{explained} [,] or {explained} | {explained} , {explained} [,] [and] {explained}": lambda *choices: choices,
        # "1 for one core, -1 for all" names two of many numbers.
        "{explained} (,|[,] and) {explained}": lambda *choices: choices if choices[0].number is None or choices == (p.ZERO, p.ONE) else None,
        "{explained} , {explained_list}": series,
    },
    # After "one of", a list may end in "and".
    "choice_set": {
        "{choice_list} | {explained_list}": same,
        "{choice_list} [,] and {choice}": lambda first, last: (*first, last),
        "{scope} {word_list}": _marked,
    },
    "plain_list": {
        "{plain_choice} (,|[,] or|[,] and) {plain_choice}": lambda *choices: choices,
        "{plain_choice} , {plain_list}": series,
    },
    "word_list": {"{bare_word} [~about_choice] [(,|[,] or|[,] and) {word_list}]": series},
    "enclosed": {r"\[ {choice_set} \] | \( {choice_set} \)": same},
    # After "one of", even two numbers in brackets are choices.
    "any_listing": {"{listing} | [:] {enclosed}": same},
    "listing": {
        r"[:] ({choice_set}|\{ {choice_set} \})": same,
        "[:] {enclosed}": _unless_range,
        r"[:] ({defaulted}|\[ {defaulted} \]|\{ {defaulted} \})": same,
    },
    "defaulted": {"{scope} {plain_list}": _plain},
    # After "one of", plain words are strings if nothing else is taken.
    "announced": {r"{scope} [:] ({plain_list}|\{ {plain_list} \})": _announced},
    "keys": {r"{key_token} [~about_choice] [(,|or|, or|/|\|) {keys}]": series},
    "bullet_key": {"[if|~name ==] {keys}": same},
    # The ways in which an entry names its options, wherever they stand.
    "option": {"[(if|when|use|with) [set to|it is|~name (is|==)]] {choice_list}": same},
    "setting": {"(if|when|for|with) [the] {content} (is|==|is set to|is one of) [not|either] ~quoted": same},
    "options": {
        r"{quoted} [~about_choice] [~plain_word+] (,|[,] or|and|\|) [if|use] {quoted} | \( {quoted} \) [,] or ~plain_word+ \( {quoted} \)":
            lambda *choices: choices,
    },
    "state": {
        "[set to] {choice_list}": unannounced,
        r"{choice_list} (or|, or|\|) {choice_list} | {choice_list} [,] or {in_unit}": lambda first, rest: p.one_of(first + rest),
        "{explained_list}": _unless_special,
        f"(one|any [one]|either) of [the|these] [following] [~magnitude] [{_ALLOWED}] [{_VALUES}] {{any_listing}} | one of {{announced}}": _several,
        "none of {any_listing}": lambda choices: c.Not(p.one_of(choices)),
        r"(either|among) {any_listing} | chosen from {listing} | (in|from) \{ {choice_set} \}": _several,
        "in {enclosed}": lambda choices: _unless_range(choices) and _several(choices),
        "(in|present in|contained in|a (key|member) (of|in)|one of) {name}": lambda name: c.MemberOf(c.Argument(name)),
    },
    "statement": {
        f"{{scope}} ({{reference}} (is|can be|may be) (one of|either)|[the] {_ALLOWED} (values|options) (for|of) {{reference}} are) {{any_listing}}":
            lambda scope, subjects, choices: described(scope, subjects, p.one_of(choices)) if len(choices) > 1 else None,
    },
    "measured": {r"{scope} ((which|that) (can|may) be either {listing}|as either {listing}|\{ {choice_set} \})": _offered},
    "description": {
        f"{{scope}} [the] [currently|only] ({_ALLOWED} [{_VALUES}]|options|choices) [for ~reference] [are [currently]|:|are :] {{listing}}": _listed,
        "{scope} [it|this|which] ((can|may) be [set to]|accepts|supports|(takes|can take) [the] [values]) [either] {listing}": _offered,
        f"{{scope}} ([it|this|which|value|values] ((can|may) be|takes) (one|any) of [the following|~magnitude] [{_VALUES}] {{any_listing}}|(choose|select) (from|among) {{listing}})": _listed,
        f"{{scope}} [currently] {{choice_set}} are [currently] {_ALLOWED}": _listed,
        "{scope} [it|this|which] (can|may) be {states}": _names_or_types,
        "{scope} choose between {listing}": lambda scope, choices: _unless_range(choices) and _listed(scope, choices),
        "{scope} {defaulted}": _listed,
        r"{scope} \{ {choice_set} \} [or none|(~content|how|where|the) ~unquoted+]": _listed,
    },
}  # fmt: skip
