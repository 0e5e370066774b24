"""Join a predicate to its subjects, in the sense that suits what they are.

Every function here returns None where the words do not fit the subject. The sentence is then
left unread rather than guessed at.
"""

import re
from collections.abc import Iterable
from itertools import combinations, pairwise

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import About, Not, Of, Predicate, Step
from slice_engine.contract.domains import domain_of
from slice_engine.contract.kinds import PANDAS, Kind
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.predicates import (
    Counted,
    Mutual,
    Plural,
    Relation,
    TypeNoun,
)
from slice_engine.readers.docstring.rules.scope import (
    COLLECTIONS,
    Part,
    Subject,
    Subjects,
    TextScope,
    singular,
)

_ORDERING_PARAMETERS = {"key", "cmp", "reverse", "descending", "ascending"}
_ITEM_NOUNS = {"element", "item", "entry", "value", "member", "coordinate", "component"}
_ARRAY_MEASURES: dict[str, Part] = {"row": c.Axis(0), "column": c.Axis(1), "dimension": Step.NDIM}
MEASURES = {*_ITEM_NOUNS, *_ARRAY_MEASURES, "character", "char", "byte"}
"""What a subject can be counted in."""
_UNFIT = {
    Kind.NUMBER: {Kind.STRING, Kind.CALLABLE},
    Kind.STRING: {Kind.NUMBER, Kind.MAPPING, Kind.ARRAY, Kind.CALLABLE},
    Kind.PATH: {Kind.NUMBER, Kind.MAPPING, Kind.ARRAY, Kind.CALLABLE, Kind.COLLECTION},
    Kind.SIZED: {Kind.NUMBER, Kind.CALLABLE, Kind.OBJECT},
    Kind.COLLECTION: {Kind.NUMBER, Kind.CALLABLE, Kind.OBJECT},
    Kind.FRAME: {Kind.NUMBER, Kind.STRING, Kind.MAPPING, Kind.CALLABLE},
}


def attach(scope: TextScope, subjects: Subjects, predicate: Predicate) -> Predicate | None:
    """Apply a predicate to the subjects, as a demand."""
    members = subjects.members
    if subjects.is_denied:
        return attach(scope, subjects._replace(is_denied=False), p.negation(predicate))
    match predicate:
        case c.AllOf(parts) if not (subjects.is_either or _is_gathered(scope, subjects)):
            scope = learn(scope, subjects, predicate)
            return _all(attach(scope, subjects, part) for part in parts)
        case Mutual(relation) if len(members) > 1:
            return _between(scope, members, relation)
        case Not(Mutual(relation)) if len(members) > 1:
            return (related := _between(scope, members, relation)) and Not(related)
        case Plural(inner) if len(members) > 1 and not _is_about_items(scope, members, inner):
            return attach(scope, subjects, inner)
        case Of(Step.SUM) if not subjects.says_each:
            # "The entries must sum to 1" is about the whole, and "each entry must" is not.
            members = tuple(map(_owner, members))
    said = [_apply(scope, member, predicate) for member in members]
    # "a or b must not be negative" forbids it of both.
    is_either = subjects.is_either and (not isinstance(predicate, Not) or predicate == c.GIVEN)
    return _any(said) if is_either else _all(said)


def situation(scope: TextScope, subjects: Subjects, predicate: Predicate) -> Predicate | None:
    """Apply a predicate to the subjects, as a case. "If xs is negative" holds if any item is."""
    is_of_several = len(subjects.members) > 1 and not subjects.is_either
    is_of_all = subjects.says_all or subjects.says_each or is_of_several
    is_denial = isinstance(predicate, Not) and predicate not in (c.GIVEN, Not(p.PASSED))
    if subjects.is_denied or (is_of_all and not is_denial):
        return attach(scope, subjects, predicate)
    allowed = attach(scope, subjects._replace(is_either=False), p.negation(predicate))
    return allowed and Not(allowed)


def passed(scope: TextScope, subjects: Subjects | None) -> Predicate | None:
    """Return the test that the caller gave these arguments."""
    return subjects and attach(scope, subjects, p.PASSED)


def learn(scope: TextScope, subjects: Subjects, predicate: Predicate) -> TextScope:
    """Record in the scope that, after "xs must be a list", xs is a list."""
    kinds = {noun and noun.kind for noun in map(p.type_of, c.disjuncts(p.singular_of(predicate)))}
    kind = kinds.pop() if len(kinds) == 1 else None
    for member in subjects.members if kind not in (None, Kind.ANY, Kind.OBJECT) else ():
        is_of_items = isinstance(predicate, Plural) and _is_about_items(scope, [member], predicate)
        is_settled = scope.kind(member) is Kind.ARRAY or _is_gathered(scope, Subjects((member,)))
        if kind and not (is_of_items or is_settled):
            scope = scope.knowing(member, kind)
            # After "a list of tuples", "each tuple" is each item.
            items = (
                part.predicate
                for part in c.conjuncts(p.singular_of(predicate))
                if isinstance(part, Of)
            )
            if any((noun := p.type_of(item)) and noun.kind is Kind.COLLECTION for item in items):
                scope = scope.knowing(member.then(Step.EACH), Kind.COLLECTION)
    return scope


def _is_gathered(scope: TextScope, subjects: Subjects) -> bool:
    return bool(subjects.whole and scope.fact(subjects.whole).is_gathered)


def _is_about_items(scope: TextScope, members: Iterable[Subject], plural: Predicate) -> bool:
    noun = p.type_of(plural)
    is_of_containers = noun and noun.kind in COLLECTIONS
    return not is_of_containers and all(scope.kind(member) in COLLECTIONS for member in members)


def _apply(scope: TextScope, subject: Subject, predicate: Predicate) -> Predicate | None:
    name, steps = subject
    if steps[-1:] in ((Step.EACH,), (Step.ROWS,)) and _is_collective(predicate, steps[-1]):
        return _apply(scope, Subject(name, steps[:-1]), predicate)
    if not steps and scope.fact(name).is_gathered:
        return _apply_to_starred(scope, subject, predicate)
    if steps and not _fits(scope, Subject(name), Of(steps[0], c.ANYTHING)):
        return None
    resolved = _resolve(scope, subject, predicate)
    for step in reversed(steps):
        resolved = resolved and _of(step, resolved)
    return resolved and About(name, resolved)


def _apply_to_starred(scope: TextScope, subject: Subject, predicate: Predicate) -> Predicate | None:
    """In "names must be a string", `*names` stands for each name. "A list" could mean either."""
    inner = p.singular_of(predicate.predicate if isinstance(predicate, Not) else predicate)
    noun = p.type_of(inner)
    if scope.kind(subject) is Kind.MAPPING or (noun and noun.kind in COLLECTIONS):
        return None
    if isinstance(inner, Counted | Mutual) or domain_of(inner) in (Kind.SIZED, Kind.COLLECTION):
        return (said := _resolve(scope, subject, predicate)) and About(subject.parameter, said)
    return None if inner == p.PASSED else _apply(scope, subject.then(Step.EACH), predicate)


def _resolve(scope: TextScope, subject: Subject, predicate: Predicate) -> Predicate | None:
    kind = scope.kind(subject)
    match predicate:
        case c.AllOf(parts):
            scope = learn(scope, Subjects((subject,)), predicate)
            return _all(_resolve(scope, subject, part) for part in parts)
        case c.AnyOf(parts):
            return _any(_resolve(scope, subject, part) for part in parts)
        case Not(c.AnyOf(parts)):
            return _all(_resolve(scope, subject, p.negation(part)) for part in parts)
        case About(name, inner):
            return _apply(scope, Subject(name), inner)
        case Plural(inner):
            is_itself = subject.steps or kind in (Kind.NUMBER, Kind.STRING)
            return _resolve(scope, subject, inner if is_itself else Of(Step.EACH, inner))
        case TypeNoun():
            # "Must be a float", of an array, is about a dtype.
            is_in_array = scope.kind(subject.parameter) is Kind.ARRAY
            return p.VALUE if is_in_array and predicate.kind is Kind.NUMBER else predicate
        case _ if kind in (Kind.COLLECTION, Kind.ARRAY) and _is_for_items(predicate):
            return _of_each_number(scope, subject, predicate)
        case Not(inner):
            return (positive := _resolve(scope, subject, inner)) and Not(positive)
        case p.Supplied():
            return _given(scope, subject)
        case p.Character(inner):
            is_item = subject.steps[-1:] in ((Step.EACH,), (Step.SOME,))
            return inner if is_item else _resolve(scope, subject, Of(Step.EACH, inner))
        case p.Divides(dividend):
            multiple = About(dividend, c.MultipleOf(c.Argument(subject.parameter)))
            return None if subject.steps else multiple
        case Counted(amount, noun):
            if subject.steps[-1:] == (Step.LENGTH,):
                return amount if singular(noun) in (*_ITEM_NOUNS, "character") else None
            measure = _measure(scope, subject, singular(noun))
            return _resolve(scope, subject, Of(measure, amount)) if measure else None
        case Mutual(relation):
            return _among_items(subject, kind, relation)
        case _ if not _fits(scope, subject, predicate):
            return None
        case Of(step, inner):
            return (part := _resolve(scope, subject.then(step), inner)) and _of(step, part)
        case c.Between(p.ZERO, p.ONE, True, True) if _holds_integers(scope, subject):
            return c.Between(p.ZERO, p.ONE)  # No integer lies within (0, 1), so it lists the two.
        case c.Compare(operator, c.Argument(other)) if subject.steps[-1:] == (Step.LENGTH,):
            # In "its length must equal heights", the other collection stands for its own length.
            if scope.kind(other) in COLLECTIONS and other != subject.parameter:
                return c.Compare(operator, c.LengthOf(other))
    return predicate if _operands_fit(scope, subject, predicate) else None


def holds_texts(scope: TextScope, name: str) -> bool:
    items = scope.fact(name).items
    return scope.kind(name) is Kind.COLLECTION and bool(items) and items <= {Kind.STRING, Kind.PATH}


def _holds_integers(scope: TextScope, subject: Subject) -> bool:
    fact = scope.fact(subject.parameter)
    declared = fact.items if subject.steps else fact.declared
    return bool(declared) and declared <= {Kind.INTEGER, Kind.BOOL}


def _of(step: Part, inner: Predicate) -> Predicate:
    return c.ANYTHING if inner == c.ANYTHING else Of(step, inner)


def _of_each_number(scope: TextScope, subject: Subject, predicate: Predicate) -> Predicate | None:
    simple = predicate.predicate if isinstance(predicate, Not) else predicate
    if isinstance(simple, c.Compare) and simple.operator in ("==", "!="):
        return None  # A non-zero vector may hold zeros.
    if scope.fact(subject.parameter).has_no_numbers and not isinstance(simple, c.MemberOf):
        # "Folders, must be at least one" counts them.
        is_count = isinstance(simple, c.Compare | c.Between) and set(c.constants(simple)) - {p.ZERO}
        return (
            p.length(predicate)
            if is_count and holds_texts(scope, subject.parameter) and not subject.steps
            else None
        )
    return (each := _resolve(scope, subject.then(Step.EACH), predicate)) and Of(Step.EACH, each)


def _given(scope: TextScope, subject: Subject) -> Predicate | None:
    parameter, fact = scope.parameter(subject.parameter), scope.fact(subject.parameter)
    if subject.steps:
        return None
    if parameter.default in (None, "None"):
        return c.Compare("==", c.Constant(True)) if fact.is_flag and parameter.default else c.GIVEN
    # A flag that is off was not "given". Any other default may have been passed or not.
    return c.Compare("==", c.Constant(True)) if parameter.default == "False" else None


def _measure(scope: TextScope, subject: Subject, noun: str) -> Part | None:
    kind = scope.kind(subject)
    if noun in ("character", "char"):
        return Step.LENGTH if kind not in COLLECTIONS else None
    if noun == "byte":
        return Step.LENGTH if scope.fact(subject.parameter).declared == {Kind.BYTES} else None
    if noun in _ARRAY_MEASURES:
        return _ARRAY_MEASURES[noun] if not subject.steps else None
    owner = scope.collection_of(noun)
    is_own = noun in _ITEM_NOUNS or (owner and owner.whole == subject.parameter)
    return Step.LENGTH if is_own and kind is not Kind.STRING else None


def _among_items(subject: Subject, kind: Kind, relation: Relation) -> Predicate | None:
    # "A unique name" is about the world, and not about its letters.
    is_plural = not subject.steps and singular(subject.parameter) != subject.parameter
    if not (kind in (Kind.COLLECTION, Kind.ARRAY) or (kind is Kind.ANY and is_plural)):
        return None
    return {Relation.DIFFERENT: q.UNIQUE, Relation.SAME_LENGTH: q.EVEN_LENGTHS}.get(relation)


def _between(
    scope: TextScope, members: tuple[Subject, ...], relation: Relation
) -> Predicate | None:
    names = [member.parameter for member in members]
    if {member.steps for member in members} == {(Step.LENGTH,)}:
        lengths = _between(scope, tuple(map(Subject, names)), Relation.SAME_LENGTH)
        return {Relation.EQUAL: lengths, Relation.DIFFERENT: lengths and Not(lengths)}.get(relation)
    if any(member.steps or scope.fact(member.parameter).is_gathered for member in members):
        return None
    pairs = combinations(names, 2) if relation is Relation.DIFFERENT else pairwise(names)
    return _all(_apply(scope, Subject(one), _related(relation, other)) for one, other in pairs)


def _related(relation: Relation, other: str) -> Predicate:
    if relation is Relation.SAME_LENGTH:
        return p.length(c.Compare("==", c.LengthOf(other)))
    if relation is Relation.SAME_SHAPE:
        return c.SameShape(c.Argument(other))
    return c.Compare("==" if relation is Relation.EQUAL else "!=", c.Argument(other))


def _is_for_items(predicate: Predicate) -> bool:
    simple = predicate.predicate if isinstance(predicate, Not) else predicate
    return domain_of(simple) is Kind.NUMBER or isinstance(simple, c.MemberOf)


def _owner(subject: Subject) -> Subject:
    name, steps = subject
    return Subject(name, steps[:-1]) if steps[-1:] in ((Step.EACH,), (Step.VALUES,)) else subject


def _is_collective(predicate: Predicate, step: Part) -> bool:
    simple = predicate.predicate if isinstance(predicate, Not | Plural) else predicate
    if step is Step.ROWS:
        return simple == Mutual(Relation.SAME_LENGTH)
    return isinstance(simple, Mutual) or simple in q.ORDERS


def _fits(scope: TextScope, subject: Subject, predicate: Predicate) -> bool:
    name, kind, domain = subject.parameter, scope.kind(subject), domain_of(predicate)
    if domain is Kind.ARRAY:
        return not subject.steps and scope.may_be_array(name)
    declared = scope.fact(name).declared
    if domain is Kind.FRAME and not subject.steps and not declared <= PANDAS:
        return False  # Other tables name their columns in other ways.
    match predicate:
        case Of(Step.EACH | Step.SOME) if kind is Kind.MAPPING:
            return False
        case Of(c.Arithmetic((c.Argument(), "/", c.Argument()))):
            return False  # "width/height" is as often each of the two as their ratio.
        case Of(c.Arithmetic()):
            return kind not in COLLECTIONS
        case c.OneOf() if kind in (*COLLECTIONS, Kind.CALLABLE):
            return Kind.BYTES in declared
        case q.FILE | q.DIRECTORY | q.ABSOLUTE if kind is Kind.OBJECT:
            return Kind.PATH in declared
        case q.EXISTS:
            # A user or a theme can exist too.
            return bool(re.search("(?i)path|file|dir|folder", name + scope.declared(name)))
        case _ if predicate in q.ORDERS and _ORDERING_PARAMETERS.intersection(scope.names):
            return False
    is_of_number = domain is Kind.NUMBER and kind is Kind.OBJECT and not subject.steps
    if is_of_number and declared & {Kind.BOOL, Kind.DATE, Kind.PATH}:
        return False
    return kind not in _UNFIT.get(domain, ())


def _operands_fit(scope: TextScope, subject: Subject, predicate: Predicate) -> bool:
    others = c.compared_with(predicate)
    measured = c.compared_with(predicate, c.LengthOf)
    if subject.parameter in others or any(scope.kind(name) is Kind.NUMBER for name in measured):
        return False
    if isinstance(predicate, c.MemberOf):
        container = predicate.container.name
        return not scope.fact(container).is_flag and scope.kind(container) is not Kind.NUMBER
    if isinstance(predicate, c.SameShape):
        return scope.may_be_array(predicate.other.name)
    if not (others and isinstance(predicate, c.Compare | c.Between | c.MultipleOf)):
        return True
    kinds = {scope.kind(subject), *map(scope.kind, others)}
    is_measure = subject.steps and scope.kind(subject) is Kind.NUMBER
    if is_measure and kinds & {Kind.STRING, Kind.OBJECT}:
        return False
    return not kinds & {*COLLECTIONS, Kind.CALLABLE, Kind.MIXED}


def _all(parts: Iterable[Predicate | None]) -> Predicate | None:
    found = list(parts)
    return None if None in found else c.all_of(part for part in found if part)


def _any(parts: Iterable[Predicate | None]) -> Predicate | None:
    found = list(parts)
    return None if None in found else c.any_of(part for part in found if part)
