"""Phrases for whole clauses: a subject, an obligation and what is demanded."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Kind, Not, Operand, Operator, Predicate, Step
from slice_engine.contract.facts import Shape
from slice_engine.readers.docstring.rules.builders import (
    GIVEN,
    both,
    either,
    exclusive_with,
    length,
    one_of,
    some_item,
)
from slice_engine.readers.docstring.rules.grammar import Table, Terminal, same
from slice_engine.readers.docstring.rules.meaning import (
    attach,
    attach_case,
    negation,
    without_types,
)
from slice_engine.readers.docstring.rules.pending import Counted, Mutual, Plural, Relation
from slice_engine.readers.docstring.rules.scope import Scope, Subjects, named
from slice_engine.readers.docstring.rules.tokens import Token


@dataclass(frozen=True)
class Clause:
    """A predicate whose every part is About some parameter."""

    predicate: Predicate
    subjects: Subjects
    when: Predicate | None = None
    exception: str | None = None
    is_implied: bool = False
    """Whether it only describes the input, so that an explicit demand overrules it."""
    is_case: bool = False
    """Whether it holds a situation, which any unread "and ..." would narrow."""


def clause(scope: Scope, subjects: Subjects | None, predicate: Predicate) -> Clause | None:
    attached = subjects and attach(scope, subjects, predicate)
    return Clause(attached, subjects) if attached and subjects else None


def case(scope: Scope, subjects: Subjects | None, predicate: Predicate) -> Clause | None:
    attached = subjects and attach_case(scope, subjects, predicate)
    return Clause(attached, subjects) if attached and subjects else None


def forbidden(found: Clause | None, exception: str | None = None) -> Clause | None:
    return found and replace(
        found, predicate=Not(found.predicate), exception=exception, is_case=True
    )


def _joined(join: Callable[..., Predicate]) -> Callable[[Clause, Clause], Clause]:
    return lambda first, second: Clause(join(first.predicate, second.predicate), second.subjects)


def _conditional(premise: Clause, demand: Clause | None, holds: bool = True) -> Clause | None:
    # Prose tells floats from ints ("if a float, ..."), and our idea of a number does not.
    kinds = {k for p in c.walk(premise.predicate) if isinstance(p, c.IsType) for k in p.kinds}
    if not demand or demand.when or Kind.NUMBER in kinds:
        return None
    return replace(
        demand, when=premise.predicate if holds else Not(premise.predicate), is_implied=False
    )


def _with_trailing_premise(demand: Clause, premise: Clause, holds: bool = True) -> Clause | None:
    found = _conditional(premise, demand, holds)
    return found and replace(found, is_case=True)


def _comparison(scope: Scope, left: Operand, operator: Operator, right: Subjects) -> Clause | None:
    return clause(scope, right, c.Compare(c.MIRRORED[operator], left))


def _chain(
    scope: Scope, low: Operand, first: Operator, middle: Subjects, second: Operator, high: Operand
) -> Clause | None:
    if first[0] != second[0] or first[0] not in "<>":
        return None
    if first[0] == ">":
        low, high, first, second = high, low, c.MIRRORED[second], c.MIRRORED[first]
    return clause(scope, middle, c.Between(low, high, first == "<", second == "<"))


def _introduced(scope: Scope, description: Predicate, subjects: Subjects | None) -> Clause | None:
    """Read "given a positive integer n". A bare "given a list" is a label, and checks nothing."""
    rest = without_types(description)
    if rest == c.ANYTHING:
        return None
    is_number = any(
        isinstance(part, c.IsType) and set(part.kinds) <= {Kind.INTEGER, Kind.NUMBER}
        for part in c.conjuncts(description)
    )
    found = clause(scope, subjects, description if is_number else rest)
    return found and replace(found, is_implied=True)


def _described(scope: Scope, description: Predicate) -> Clause | None:
    """Read an entry's own words. They can set limits, but name no type and no single value."""
    rest = without_types(description)
    parts = [p.predicate if isinstance(p, Plural) else p for p in c.conjuncts(rest)]
    if rest == c.ANYTHING or any(map(_is_mere_mention, parts)):
        return None
    found = clause(scope, scope.own(), rest)
    return found and replace(found, is_implied=True)


def _labelled_range(scope: Scope, _: int, bound: Predicate) -> Clause | None:
    """Read "Opacity between 0 and 1". With parameters for limits, it may be a distance."""
    is_numeric = isinstance(bound, c.Between) and not any(c.mentioned(bound))
    return _described(scope, bound) if is_numeric else None


def _limit_in_passing(scope: Scope, formula: Clause) -> Clause | None:
    """Read ``0 < x <= 1`` in x's entry. An equation there shows a call, and sets no limit."""
    parts = list(c.walk(formula.predicate))
    is_equation = any(isinstance(part, c.Compare) and part.operator == "==" for part in parts)
    is_own = set(scope.entry) & set(c.mentioned(formula.predicate))
    return replace(formula, is_implied=True) if is_own and not is_equation else None


def _required(scope: Scope, subjects: Subjects | None) -> Clause | None:
    if subjects and any(member.steps for member in subjects.members):
        return None
    found = clause(scope, subjects, GIVEN)
    return found and replace(found, is_implied=not (subjects and subjects.is_either))


def _is_mere_mention(predicate: Predicate) -> bool:
    """Whether an entry that says only this describes a value, or the world, and sets no limit."""
    match predicate:
        case c.Compare("==") | c.Of(Step.LENGTH, c.Compare("==", c.Constant(0))) | c.IsNone():
            return True
        case c.Has(quality):
            return quality.domain in (c.Domain.TEXT, c.Domain.PATH, c.Domain.ANY)
        case c.Not(c.Has() | c.IsNone()) | Mutual():
            return True
    return False


def _exactly_one(scope: Scope, subjects: Subjects) -> Clause | None:
    some = clause(scope, replace(subjects, is_either=True), GIVEN)
    exclusive = _at_most_one(scope, subjects)
    return some and exclusive and _joined(both)(some, exclusive)


def _at_most_one(scope: Scope, subjects: Subjects) -> Clause | None:
    return clause(scope, replace(subjects, is_either=False), Mutual(Relation.EXCLUSIVE))


def _there_must_be(scope: Scope, size: Predicate) -> Clause | None:
    owner = scope.collection_of(size.noun) if isinstance(size, Counted) else None
    return clause(scope, owner or scope.collection(), size)


def _kind_of_value(scope: Scope, description: Predicate, noun: Token) -> Clause | None:
    """Read "negative values", "an empty list" or "a negative n" as a case of some parameter."""
    if noun.name:
        return case(scope, named(noun.name), description)
    owner = scope.collection_of(noun.word)
    is_of_collection = scope.entry and scope.facts[scope.entry[0]].shape is Shape.ITEMS
    if (
        owner
        or noun.word in ("elements", "items", "entries")
        or (noun.word == "ones" and is_of_collection)
    ):
        return case(scope, scope.items_of(owner or scope.collection()), description)
    general = "value values number numbers input inputs one ones list lists string strings sequence"
    subjects = scope.own() or scope.topic or scope.the_input() or scope.collection()
    if noun.word not in general.split():
        subjects = scope.described(noun.word) or scope.described(noun.word.removesuffix("s"))
    is_mapping = subjects and scope.facts[subjects.members[0].parameter].shape is Shape.MAPPING
    return None if is_mapping and noun.word == "values" else case(scope, subjects, description)


def _exception(token: Token) -> str | None:
    return (
        token.text
        if token.word.endswith(("error", "exception")) and token.text[0].isupper()
        else None
    )


_MUST = "(must|should|shall|(has|have|need|needs|ought) to|(is|are) {bidden} to)"
_ADVERB = "[also|already|always|all|each|both|strictly|therefore|then]"
_REFUSED = (
    "(is|are) (invalid|illegal|forbidden|disallowed|prohibited|rejected|refused|a error|errors"
    "|not (allowed|permitted|accepted|valid|supported))"
)
_NOT_IN_A_LABEL = frozenset(
    "of for to if when not is are was be can may will only maps scales scaled mapped varies ranges "
    "goes runs go run count keep values items elements and or".split()
)
_RAISES = "([will] (raise|raises|throw|throws)|raising|fails with) [a]"
_IS_RAISED = "(is|will be) (raised|thrown)"
_IF = "(if|when|whenever)"

PHRASES: dict[str, Table | Terminal] = {
    "bidden": {"required|expected|assumed|guaranteed|constrained|supposed": True},
    "must": {f"[also] {_MUST} {_ADVERB}": lambda *_: True},
    "must_not": {
        "[also] ((must|should|shall|may|can) [also] (not|never)|cannot [also]) [ever]": True,
        "(is|are) not (allowed|permitted) to": True,
    },
    "actions": {
        "{action}": same,
        "{action} [,] (and|but) [also] {actions}": both,
        "{action} , {actions}": both,
        "[either] {action} [,] or {action}": either,
        "{action} [,] (and|but) not {action}": lambda first, second: both(first, Not(second)),
    },
    # After "must not", "and" would be ambiguous.
    "refused_actions": {
        "{refused_action}": same,
        "{refused_action} [,] (or|nor) {refused_actions}": either,
    },
    "refused_action": {
        "both (be given|be set|be provided|be specified|be passed)": Not(Mutual(Relation.EXCLUSIVE)),
        "be (given|set|used|provided|specified|passed) together": Not(Mutual(Relation.EXCLUSIVE)),
        "(contain|have|hold|include) {plural_phrase}": some_item,
        "(contain|have|hold|include) {held}": lambda held: either(*c.conjuncts(held)),
        "be {states_or}": same,
        "{action}": lambda action: None if isinstance(action, c.AllOf) else action,
    },
    "demand": {
        "{must} {actions}": lambda _, actions: actions,
        "{must_not} {refused_actions}": lambda _, actions: negation(actions),
        "(may|can) only {action}": same,
        "(may|can) (contain|have|hold) (at most|no more than) {operand} {word}":
            lambda most, noun: Counted(c.Compare("<=", most), noun),
        "(may|can) (contain|hold) only {material}": same,
        "(is|are) (restricted|limited|confined|constrained) to [the (range|interval)] {limits}": same,
        "(is|are) (restricted|limited) to {literals}": lambda x: one_of(x) if len(x) > 1 else None,
        "(is|are) {bidden} {states}": lambda _, states: states,
        "(is|are) mutually exclusive": Mutual(Relation.EXCLUSIVE),
        "(is|are) mutually exclusive with {name}": exclusive_with,
        "(needs|requires) {contents}": same,
    },
    "demands": {
        "{demand}": same,
        "{demand} ([,] (and|but)|,) {demands}": both,
        "(can|may) {word} {word} {word} [,] but {demands}": lambda *parts: parts[-1],
    },
    "fact": {
        "[both|all|each] {action}": same,
        "(is|are) (not|never) {states_or}": Not,
        "(does|do) not {refused_actions}": Not,
        "(lacks|lack|(is|are) missing) {held}": Not,
    },
    "facts": {
        "{fact}": same,
        "{fact} [,] (and|but) [it] {facts}": both,
        "{fact} [,] or {facts}": either,
        "(is|are) {states_or} [,] or not {state}": lambda a, b: either(a, Not(b)),
    },
    "sign_of_order": {"<": "<", "<=": "<=", ">": ">", ">=": ">=", "==": "==", "!=": "!="},
    "formula": {
        "{scope} {operand} {sign_of_order} {series} {sign_of_order} {operand}": _chain,
        "{scope} {series} {sign_of_order} {operand}":
            lambda scope, left, operator, right: clause(scope, left, c.Compare(operator, right)),
        "{scope} {operand} {sign_of_order} {subject}": _comparison,
        "{scope} {subject} % {operand} == 0": lambda s, left, n: clause(s, left, c.MultipleOf(n)),
        "{scope} {subject} in {interval}": clause,
    },
    # A plain statement, which binds only after "assumes" or the like.
    "statement": {
        "{formula}": same,
        "{scope} {subjects} {facts}": clause,
        "{scope} {subjects} to {actions}": clause,
        "{scope} {subjects} be {states}": clause,
    },
    "statements": {
        "{statement}": same,
        "{statement} (,|[,] and) [that] {statements}": _joined(both),
    },
    # A situation that "if" introduces.
    "case": {
        "{scope} {subjects} {facts}": case,
        "{scope} a {name} {facts}": lambda scope, name, facts: case(scope, named(name), facts),
        "{formula}": same,
        "{scope} {subject} == {literal}": lambda s, left, value: case(s, left, one_of((value,))),
        "{scope} there (is|are) {size}": _there_must_be,
        "{scope} {states}": lambda scope, states: case(scope, scope.own(), states),
    },
    "cases": {
        "{case}": same,
        f"{{case}} (,|[,] or) [{_IF}] {{cases}}": _joined(either),
        "{case} and {case}": _joined(both),
    },
    "sample": {
        "{scope} [a|any] {adjective} {token}": _kind_of_value,
        "{scope} [a|any] {token} {bound}": lambda s, noun, bound: _kind_of_value(s, bound, noun),
        "{scope} {adjective} values (of|for) {name}": lambda s, it, name: case(s, named(name), it),
        "{scope} anything {bound}": lambda scope, bound: case(scope, scope.it(), bound),
        "{scope} (duplicates|(duplicate|repeated) {word})":
            lambda scope, *_: case(scope, scope.collection(), Not(Mutual(Relation.DIFFERENT))),
        "{scope} [a value of] {literals}": lambda s, values: case(s, s.it(), one_of(values)),
    },
    "exception": _exception,
    "unconditional": {
        "{scope} {subjects} {demands}": clause,
        "{scope} {subjects} [,] (if|when) (given|provided|set|specified|not none) [,] {demands}": clause,
        "{scope} {subjects} \\( {word} {word} \\) {demands}":
            lambda s, subjects, word, _, demands: clause(s, subjects, demands) if word == "in" else None,
        "{scope} {subjects} (is|are) in {word} [,] and {demands}": lambda s, x, _, d: clause(s, x, d),
        "{scope} {subjects} (can|may) {action}":
            lambda s, x, action: clause(s, x, action) if x.is_denied else None,
        "{scope} the input {demands}": lambda s, it: clause(s, s.inputs_that_fit(it, 1), it),
        "{scope} both inputs {must} be {plural_phrase}":
            lambda s, _, each: clause(s, s.inputs_that_fit(each, 2), each),
        "{scope} (all|each) of them {states}": lambda s, states: clause(s, s.topic and s.each_of_them(), states),
        "{scope} {demands}": lambda scope, demands: clause(scope, scope.own(), demands),
        "{scope} required": lambda scope: _required(scope, scope.own()),
        "{scope} {subjects} (is|are) (required|mandatory)": _required,
        "{scope} for {name} , the value {demands}": lambda s, name, d: clause(s, named(name), d),
        "{scope} there {must} be {contents}": lambda scope, _, size: _there_must_be(scope, size),
        "{scope} (callers|the caller|you) {must} (supply|pass|provide|give) {size}":
            lambda scope, _, size: _there_must_be(scope, size),
        "(callers|the caller|you) {must} (supply|pass|provide|give) {scope} a {noun_phrase}":
            lambda _, scope, noun: clause(scope, scope.the_input(), noun),
        "{scope} {size} (is|are) (required|needed)": _there_must_be,
        "{scope} (need|needs|requires|expected|expects) {size}": _there_must_be,
        "{scope} exactly one of {series} {must} be {state}":
            lambda s, x, _, state: _exactly_one(s, x) if state == GIVEN else None,
        "{scope} (give|pass|provide|specify|supply|set) exactly one of {series}": _exactly_one,
        "{scope} (give|pass|provide|specify|supply) [either] {series} , [but] not both": _at_most_one,
        "{scope} [either] {series} {must} be {state} , [but] not both":
            lambda s, x, _, state: _exactly_one(s, x) if state == GIVEN else None,
        "{scope} (at most|only) one of {series} (may|can|should) be {state}":
            lambda s, x, state: _at_most_one(s, x) if state == GIVEN else None,
        "{scope} (give|pass|provide|specify|supply) (at most|only) one of {series}": _at_most_one,
        "{scope} (give|pass|provide|specify|supply) at least one of {series}":
            lambda scope, subjects: clause(scope, replace(subjects, is_either=True), GIVEN),
        "{assuming} [that|:] {statements}": lambda _, statements: statements,
        "{scope} {assuming} a {noun_phrase}": lambda s, _, noun: _introduced(s, noun, s.the_input()),
        "{scope} {assuming} {adjective} input": lambda s, _, it: clause(s, s.the_input(), it),
        "{scope} {subject} {must} satisfy {formula}": lambda *parts: parts[-1],
        "{must} satisfy {formula}": lambda _, formula: formula,
        "{formula} {must} hold": lambda formula, _: formula,
        f"{{sample}} {_REFUSED}": forbidden,
        "{scope} no {content} [is|are] (allowed|permitted)":
            lambda scope, content: clause(scope, scope.collection(), Not(content)),
        "(do not pass|never pass|it is a error to pass) {sample}": forbidden,
        "{scope} there {must} be no {content} in {reference}": lambda s, _, it, owner: clause(s, owner, Not(it)),
        "{scope} (requires|needs) {name}":
            lambda s, other: clause(s, s.own(), either(c.IsNone(), c.About(other, GIVEN))),
        "only {sample} (is|are) (allowed|permitted|accepted|valid|supported)": same,
        "{scope} [the] (valid|allowed|accepted|permitted|legal) (values|options|choices) (are|:) {choices}":
            lambda scope, choices: clause(scope, scope.own(), one_of(choices)),
        "{scope} [the] (valid|allowed|accepted|permitted|legal) (range|values) [is|are|:] {limits}":
            lambda scope, limits: clause(scope, scope.own(), limits),
    },
    "assuming": {
        "[(this|the) (function|method)|it|we] (assume|assumes|expects|requires|require)": True,
        "assuming|you (may|can) assume|it is (assumed|required|guaranteed)": True,
        "[it is] (only (defined|valid)|(defined|valid) only) (for|when|if)": True,
        "the caller (must (ensure|make sure|guarantee)|guarantees)": True,
    },
    "clause": {
        "{unconditional}": same,
        f"{_IF} {{cases}} [,] [then] {{unconditional}}": _conditional,
        f"{{scope}} {_IF} [it is] (given|provided|set|specified|supplied|present|not none) [,] {{unconditional}}":
            lambda _, demand: demand,
        "when both [{word}] are (given|provided|set|specified) [,] {unconditional}": lambda *p: p[-1],
        f"{{unconditional}} [,] {_IF} (given|provided|set|specified|supplied|present|not none)": same,
        f"{{unconditional}} [,] {_IF} {{cases}}": _with_trailing_premise,
        f"{{unconditional}} [,] (unless|except {_IF}) {{cases}}":
            lambda demand, premise: _with_trailing_premise(demand, premise, holds=False),
        "{unconditional} [,] (otherwise|or [else]|else) {raising}":
            lambda demand, name: replace(demand, exception=name),
        f"{{raising}} {_IF} {{cases}}": lambda name, cases: forbidden(cases, name),
        "{raising} (for|on) {sample}": lambda name, sample: forbidden(sample, name),
        "{raising} unless {statements}": lambda name, demand: replace(demand, exception=name),
        f"{_IF} {{cases}} [,] [then] {{raising}}": forbidden,
        "[passing] {sample} {raising}": forbidden,
        "it is a error (if|when) {cases}": forbidden,
    },
    "raising": {
        f"[it|this [function|method]|the (function|method)] {_RAISES} {{exception}}": same,
        f"[a] {{exception}} [exception] {_IS_RAISED}": same,
    },
    # In an entry of a Raises section.
    "complaint": {
        f"[raised|thrown] [{_IF}|in case] {{cases}}": forbidden,
        "[raised] (for|on) {sample}": forbidden,
        "[raised] unless {statements}": same,
        "{unconditional}": same,
    },
    # Words that describe an input in passing.
    "introduction": {
        "{scope} ensuring that the input {facts}": lambda s, facts: clause(s, s.the_input(), facts),
        "{scope} {giving} a {adjectives} {noun} {name} {details}":
            lambda s, _, before, noun, name, after: _introduced(s, both(noun, before, after), named(name)),
        "{scope} {giving} a {noun_phrase} {name}": lambda s, _, noun, n: _introduced(s, noun, named(n)),
        "{scope} {giving} {number} {plural_phrase} {series}": lambda s, _, __, noun, x: _introduced(s, noun, x),
        "{scope} {giving} a {noun_phrase}":
            lambda s, _, noun: _introduced(s, noun, s.all_inputs(1)),
    },
    "giving": {"given|takes [in]|accepts|receives": True},
    "description": {
        "{scope} {formula}": _limit_in_passing,
        "{scope} {limitation}": _described,
        "{scope} {label} {bound}": _labelled_range,
        "{scope} (each|all) {limitation}": lambda s, it: clause(s, s.each_of_them(), without_types(it)),
    },
    "label": {
        "{word}": lambda word: 1 if word not in _NOT_IN_A_LABEL else None,
        "{word} {label}": lambda word, count: count + 1 if word not in _NOT_IN_A_LABEL and count < 4 else None,
    },
    "limitation": {
        "{bound}": same,
        "{bound} ([,] and|[,] but|,) {limitation}": both,
        "{adjective}": same,
        "{adjective} ([,] and|[,] but|,) {limitation}": both,
        "(not|never) {state}": Not,
        "[a] {noun_phrase}": same,
        "{plural_phrase}": Plural,
        "{number} (-|..|to) {number} [inclusive]":
            lambda low, high: c.Between(c.Constant(low), c.Constant(high)) if low < high else None,
        "{sizing}": same,
        "one (per|for each) {word} (in|of) {name}": lambda _, name: length(c.Compare("==", c.LengthOf(name))),
        "{bound} (characters|chars|items|elements|entries)": length,
        "{bound} {nouns}": lambda bound, _: length(bound),
        "{bound} {word}": Counted,
        "[sorted] {order}": same,
        "(no duplicates|without duplicates)": Plural(Mutual(Relation.DIFFERENT)),
        "a [exact] multiple of {operand}": c.MultipleOf,
        "(one of|either) {choices}": lambda choices: one_of(choices) if len(choices) > 1 else None,
        "\\{ {literals} \\}": lambda choices: one_of(choices) if len(choices) > 1 else None,
        "mutually exclusive with {name}": exclusive_with,
    },
}  # fmt: skip
