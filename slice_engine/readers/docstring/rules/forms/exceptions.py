"""Rules that are given from the other side: what is refused, and with which exception."""

import re

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import About, Not, Predicate
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.constraints import (
    Constraint,
    Constraints,
    forbidden,
    stated,
)
from slice_engine.readers.docstring.rules.grammar import Tables, same
from slice_engine.readers.docstring.rules.meaning import situation
from slice_engine.readers.docstring.rules.scope import Subjects, TextScope, named, singular
from slice_engine.readers.docstring.rules.tokens import Token
from slice_engine.readers.docstring.segments import Section

_IF = "(if|when|whenever|in case)"
_REFUSED = (
    "(invalid|illegal|forbidden|rejected|a error|not (allowed|permitted|accepted|supported|valid))"
)


def _exception(token: Token) -> str | None:
    return token.text if re.fullmatch(r"[\w.]*(?:[A-Z]\w*Error|Exception)", token.text) else None


def in_raises(scope: TextScope, case: Predicate) -> Constraints | None:
    is_warning = (scope.context.exception or "").endswith("Warning")
    return forbidden(case) if scope.context.section is Section.RAISES and not is_warning else None


def _invalid(scope: TextScope, subjects: Subjects) -> Constraints | None:
    """ "If n is out of range" adds no rule. It gives the exception for those that n has."""
    exception = scope.context.exception
    demands = (About(member.parameter, c.ANYTHING) for member in subjects.members)
    return (
        tuple(Constraint(demand, exception=exception) for demand in demands) if exception else None
    )


FORM: Tables = {
    "exception": _exception,
    "raising": {
        "[(it|this [function|method]) [will]|will] (raise|raises|throw|throws) [a|:] {exception}": same,
        "[a] {exception} [exception] (is|will be) (raised|thrown)": same,
    },
    # Input that is described, and not asserted.
    "sample": {
        "{scope} [passing] [a] {adjective} {sampled}": lambda scope, state, owner: situation(scope, owner, state),
        "{scope} zero (and|or) negative {sampled}": lambda scope, owner: situation(scope, owner, c.Compare("<=", p.ZERO)),
        "{scope} [a] {sampled} {bound}": situation,
    },
    "sampled": {
        "{scope} (value|values|number|numbers|input|ones|anything)": lambda scope: scope.own() or scope.it() or scope.the_input(),
        "{scope} {shape_noun}": TextScope.the_one_with,
        "{scope} {content}": lambda scope, noun: named(noun) if noun in scope.names else scope.described(singular(noun)),
    },
    "invalid": {
        "{subjects} (is|are) (invalid|unknown|out of (range|bounds)|not (valid|supported|recognized|recognised|(one of the|among the|a (valid|supported)) ~content+))": same,
        "a (invalid|unknown|unsupported) [value for] {subject} (is|was) (given|passed|provided|specified)": same,
    },
    # The start of a case that is about an argument, whether or not the rest can be read.
    "start_of_case": f"[raised] [{_IF}] ~subjects [is|are|was|were|does|do] [not]",
    "likely_case": {
        f"[raised] [{_IF}] ~subjects ((is|are|was|were|does|do) not|has|have|contains|contain|exceeds|~operator)": True,
        f"[raised] [{_IF}] (~clause|~subjects (is|are|was|were) (a|~order|~adjective))": True,
    },
    "refusal": {
        f"{{scope}} [~exception [:]|raised|thrown|or ,] [{_IF}] {{cases}} | {{scope}} (on|for) {{sample}}": in_raises,
        f"{{scope}} [{_IF}] {{invalid}}": _invalid,
    },
    # Only a `Raises` clause shows that no other type will do.
    "state": {"{scope} a {marked_class} [instance|object]": lambda scope, noun: noun if scope.context.exception else None},
    "statement": {
        f"{{raising}} {_IF} {{cases}} | {{raising}} (on|for) {{sample}}": lambda name, case: forbidden(case, name),
        "it is a error if {cases}": forbidden,
        "{raising} unless {cases}": lambda name, case: forbidden(Not(case), name),
        f"{_IF} {{cases}} [,] [then] {{raising}} | {{sample}} {{raising}}": forbidden,
        f"{{sample}} (is|are) {_REFUSED} | do not pass {{sample}}": forbidden,
        "{scope} only {things} (is|are) (allowed|permitted|accepted|supported|valid)":
            lambda scope, things: stated(scope, scope.own(), p.without_types(p.singular_of(things))),
        "{scope} only {choice_set} (is|are) [currently] (allowed|permitted|accepted|supported|valid|implemented|available)":
            lambda scope, choices: stated(scope, scope.own(), p.one_of(choices)),
    },
}  # fmt: skip
