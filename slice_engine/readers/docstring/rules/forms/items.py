"""What a collection holds: each item, order, uniqueness, totals and keys."""

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import Not, Of, Predicate, Step
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.constraints import stated
from slice_engine.readers.docstring.rules.forms.lengths import HAVE
from slice_engine.readers.docstring.rules.grammar import Tables, same, series
from slice_engine.readers.docstring.rules.predicates import Mutual, Relation

_UNIQUE = Mutual(Relation.DIFFERENT)
_DUPLICATES = "(duplicates|(duplicate|repeated) ~item_noun)"


def _each(things: Predicate) -> Predicate:
    """Apply a phrase to each item, except for words such as "distinct" that relate the items."""
    parts = c.conjuncts(p.singular_of(things))
    orders = (q.INCREASING, q.ASCENDING)
    shared = [part for part in parts if isinstance(part, Mutual) or part in orders]
    return p.both(p.each(c.all_of(part for part in parts if part not in shared)), *shared)


def _some(things: Predicate) -> Predicate:
    """In "negative numbers" the noun only carries the adjective."""
    thing = p.singular_of(things)
    return Of(Step.SOME, thing if p.without_types(thing) == c.ANYTHING else p.without_types(thing))


def _all_of(members: tuple[c.Constant, ...]) -> Predicate:
    return c.all_of(map(c.Contains, members))


FORM: Tables = {
    "direction": {
        "ascending|increasing|non decreasing": q.ASCENDING,
        "descending|decreasing|non increasing": q.DESCENDING,
        "strictly [monotonically] (ascending|increasing)": q.INCREASING,
        "strictly [monotonically] (descending|decreasing)": q.DECREASING,
    },
    "adjective": {
        "[monotonically] {direction}": same,
        "sorted": q.ASCENDING,
        "unsorted": Not(q.ASCENDING),
        "unique|distinct|different": _UNIQUE,
    },
    "only": "only|solely|exclusively|entirely",
    "things": {
        "{phrase}": same,
        "[either] {phrase} (or|and|, or) {things}": lambda first, rest: p.either(p.singular_of(first), p.singular_of(rest)),
    },
    "members": {"{quoted} [(,|[,] and) {members}]": series},
    # What is in a collection, where that is not said of every item.
    "contents": {
        "[any|a] {phrase}": _some,
        "[any|a] (nan|nans|nas) [values]": Of(Step.SOME, q.NAN),
        "[any] none [values]": Of(Step.SOME, c.IsNone()),
        "[any] {mark}": c.Contains,
        f"[any] {_DUPLICATES}": Not(_UNIQUE),
    },
    "detail": {
        "(of|(containing|with|of) ~only|(consisting|composed|made up) [~only] of) {things}": _each,
        "with values {bound} | ([,] (where|in which) (each|every|all [the])|whose) (~item_noun|tuple|sublist) ({fact}|~must {verbs})": p.each,
        "of non negative ~content+": Of(Step.EACH, p.NON_NEGATIVE),
        "(with no|without) {contents}": p.negation,
        "(summing|that sum|that sums) [up] to {operand}": lambda total: Of(Step.SUM, c.Compare("==", total)),
    },
    "state": {
        "[sorted|ordered] in {direction} order": same,
        "(free of|no|without) {contents}": p.negation,
        "made of items of one length": q.EVEN_LENGTHS,
        "equal|the same|identical": Mutual(Relation.EQUAL),
    },
    "action": {
        f"(only {HAVE}|{HAVE} ~only|(consist|consists|be composed) [~only] of) {{things}}": _each,
        f"{HAVE} no {{contents}}": p.negation,
        f"{HAVE} [the] [key|keys] {{members}} | {HAVE} [a|the] {{members}} (key|keys|entry|entries|field|fields)": _all_of,
        "(sum|sums|add|adds) [up] to {operand}": lambda total: Of(Step.SUM, c.Compare("==", total)),
        "match": Mutual(Relation.EQUAL),
        "differ": _UNIQUE,
    },
    # "Must not contain negative numbers" is plain. "Must contain numbers" may mean some, or only.
    "holding": {f"{HAVE} {{contents}}": same},
    "statement": {
        "{scope} there ~must be no {contents} in {reference}":
            lambda scope, contents, owner: stated(scope, owner, p.negation(contents)),
        "{scope} no {contents} [is|are] (allowed|permitted)":
            lambda scope, contents: stated(scope, scope.own(), p.negation(contents)),
    },
}  # fmt: skip
