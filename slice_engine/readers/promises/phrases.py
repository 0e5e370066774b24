"""What a phrase says of the result, in the docstring reader's own forms and a few more."""

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Predicate
from slice_engine.contract.kinds import Kind
from slice_engine.readers.docstring.document import DocstringDocument
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.constraints import stated, to_checked
from slice_engine.readers.docstring.rules.forms import FORMS
from slice_engine.readers.docstring.rules.grammar import Grammar, Tables, same
from slice_engine.readers.docstring.rules.parser import Parser
from slice_engine.readers.docstring.rules.scope import COLLECTIONS, TextScope, named
from slice_engine.readers.docstring.rules.tokens import tokenize
from slice_engine.readers.docstring.segments import Context, Section
from slice_engine.syntax.signature import Signature
from slice_engine.syntax.text import Span

RESULT = "the_result"
"""The parameter that stands for the result."""


def _container(thing: Predicate) -> Predicate | None:
    """ "The negative value of x" is a calculation, and "the sorted list" is a promise."""
    noun = p.type_of(thing)
    return thing if noun and noun.kind in (*COLLECTIONS, Kind.STRING) else None


def _count(scope: TextScope, amount: Predicate) -> Predicate | None:
    """In "a set of visited nodes", visited is no number, although it may name a parameter."""
    kinds = {scope.kind(name) for name in c.compared_with(amount)}
    return p.length(amount) if kinds <= {Kind.NUMBER, Kind.ANY} else None


def _absolute(rule: Predicate) -> Predicate | None:
    """ "The distance between a and b" does not lie between them."""
    return None if any(c.mentioned(rule)) else rule


_FORM: Tables = {
    "noun": {"copy | iterator | generator": p.SEQUENCE},
    "nominal": {"(new|random|single) {nominal}": same},
    "plural": lambda token: (token.word.isalpha() and token.word.endswith("s")) or None,
    "detail": {
        "of {scope} {amount} [random] ~plural": _count,
        "of (unique|distinct) ~plural": p.Mutual(p.Relation.DIFFERENT),
        "of {adjective} ~plural | [,] (each|all) [of (them|which)] [is|are] {complement}": p.each,
        "of [the] ~plural | of ~name": c.ANYTHING,
        "whose (items|elements|values) are {complement}": p.each,
        "whose length is {amount}": p.length,
        "[,] [sorted] in {direction} order": same,
    },
    "fact": {
        "always {fact} | is always {complement} | (will|is guaranteed to) [always] {verbs}": same,
        "(never|will (never|not)) {refused}": same,
    },
    "said": {
        "[always|all] ({finite}|{demand}|{complement}|{verbs})": same,
        "[always|will] (sum|sums|add|adds) [up] to exactly {operand}":
            lambda total: c.Of(c.Step.SUM, c.Compare("==", total)),
        "(never exceeds|(will|does) (never|not) exceed) {operand} (characters|items|elements)":
            lambda most: p.length(c.Compare("<=", most)),
    },
    "result": {
        "[a] {phrase} [(giving|representing|containing|holding) ~plain+] | {size}": same,
        "{choice_list}": p.one_of,
        "the {phrase}": _container,
        "(a|the) [~content] ~content ({range}|that {finite})": _absolute,
        "a ~content that {finite}": same,
        "~plain+ , (each|all) {complement}": p.each,
        # In "the root of n, a positive integer", it is n that is positive.
        "[~plain+] ~unnamed (,|:|-|--) ({said}|{phrase})": same,
        "~plain+ (,|:|-|--) ({bound}|always {complement}|never {refused}|in {direction} order)": same,
    },
    "unnamed": lambda token: (token.word.isalpha() and not token.name) or None,
}  # fmt: skip
_GRAMMAR = Grammar(*FORMS, _FORM)


def read_description(text: str, signature: Signature) -> list[Condition] | None:
    """Read a noun phrase that names the result."""
    return _read("result", text, signature)


def read_clauses(text: str, signature: Signature) -> list[Condition] | None:
    """Read what follows "the result"."""
    # "Has no duplicates" shows that a result of no declared type is a collection.
    return _read("said", text, signature) or _read("result", f"a list that {text}", signature)


def _read(table: str, text: str, signature: Signature) -> list[Condition] | None:
    span, context = Span(0, len(text)), Context(Section.PARAMETERS, (RESULT,))
    scope = TextScope(DocstringDocument(text, signature), context, text)
    tokens = tokenize(text, 0, scope.document.spellings)
    said = dict(Parser(_GRAMMAR, tokens, scope).matches(table, 0)).get(len(tokens))
    # A bare value, as in "Returns 0", names the result of one case only.
    constraints = (
        stated(scope, named(RESULT), said) if said and len(p.values_of(said)) != 1 else None
    )
    rules = [
        rule
        for constraint in constraints or ()
        for rule in to_checked(constraint, span, scope) or ()
    ]
    own = (rule for rule in rules if rule.parameter == RESULT and not _is_of_type(rule))
    return [rule for rule in own if RESULT not in c.mentioned(rule.predicate)] or None


def _is_of_type(condition: Condition) -> bool:
    """A type in prose is loose, and is the type checker's business."""
    return any(isinstance(part, c.IsType | c.InstanceOf) for part in c.walk(condition.predicate))
