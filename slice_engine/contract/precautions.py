"""What a guard must ask of a value first, so that its test neither crashes nor consumes it."""

from collections.abc import Iterator

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import About, Condition, Domain, Kind, Of, Predicate
from slice_engine.contract.domains import domain_of, is_for_numbers
from slice_engine.contract.facts import NOT_BROADCAST, Fact, Facts, Shape
from slice_engine.contract.model_tests import names_read_by
from slice_engine.contract.sorts import ARRAYS, NUMBERS, SHAPED, Sort
from slice_engine.syntax.uses import Use

_SYMBOLIC = frozenset("sympy symengine casadi cvxpy z3 jax tensorflow".split())
_OTHER_ARRAYS = _SYMBOLIC | {"torch", "cupy"}
_NUMERIC = NUMBERS | {Sort.BOOL, Sort.LITERAL}
_TELLS_MANY = (
    (NUMBERS | {Sort.BOOL, Sort.ITEMS}, c.IsType((Kind.COLLECTION,))),
    ({Sort.TEXT, Sort.LITERAL, Sort.ITEMS}, c.Not(c.IsType((Kind.STRING,)))),
    (_NUMERIC | ARRAYS | {Sort.TEXT}, c.IsType((Kind.ARRAY,))),
)
_ARRAY_DOMAINS = (Domain.NUMBER, Domain.ORDERED, Domain.COLLECTION, Domain.SIZED, Domain.ARRAY)


def with_precautions(condition: Condition, facts: Facts) -> Condition:
    """Say which parameters are taken as arrays, and which values must pass untested."""
    condition = _with_plain_premise(condition, facts)
    name, premise = condition.parameter, condition.when or c.ANYTHING
    typed = {
        part.parameter
        for part in c.conjuncts(premise)
        if isinstance(part, About) and isinstance(part.predicate, c.IsType | c.InstanceOf)
    }
    needs = [*_needs(name, condition.predicate), *_needs(name, premise)]
    step = condition.predicate.step if isinstance(condition.predicate, Of) else None
    if step in (c.Step.VALUES, c.Step.SUM) and facts[name].shape is Shape.MAPPING:
        needs[0] = name, Domain.SIZED  # Only a mapping has `values`, and they can be read twice.
    if isinstance(condition.predicate, c.Holds):
        # On a number, such a test is the model's mistake, and screening should see it crash.
        read = (facts[other] for other in names_read_by(condition.predicate.expression))
        given = (fact for fact in read if fact.name in facts and fact.shape is not Shape.NUMBER)
        needs += [(fact.name, Domain.COLLECTION) for fact in given]
    arrays = [
        other
        for other, domain in needs
        if domain in _ARRAY_DOMAINS and _is_array(facts[other], domain, facts)
    ]
    tests = [
        About(other, test)
        for other, domain in needs
        if other not in typed and (test := _test_for(domain, facts[other], other in arrays, facts))
    ]
    if _indexes(condition.predicate) and not facts[name].is_reusable and name not in arrays:
        tests = [test for test in tests if test.parameter != name]
        tests.append(About(name, _is(Kind.SEQUENCE)))
    return replace(
        condition,
        only_for=tuple(dict.fromkeys([*condition.only_for, *tests])),
        arrays=tuple(dict.fromkeys(arrays)),
    )


def _with_plain_premise(condition: Condition, facts: Facts) -> Condition:
    """Where one test tells the several values from the single one, do not make two."""
    name, parts = condition.parameter, c.conjuncts(condition.when or c.ANYTHING)
    many = (About(name, _is(Kind.COLLECTION)), About(name, c.Not(_is(Kind.STRING))))
    sorts = facts[name].sorts
    if not (sorts and {*many} <= {*parts}):
        return condition
    tests = (test for allowed, test in _TELLS_MANY if sorts <= allowed)
    if (test := next(tests, None)) is None:
        return condition
    others = (part for part in parts if part not in many)
    return replace(condition, when=c.all_of([About(name, test), *others]))


def is_computed_with(fact: Fact) -> bool:
    """Whether the body does arithmetic on it, which it could not on a generator or a set."""
    return not fact.uses.isdisjoint({Use.IN_UFUNC, Use.IN_ARITHMETIC})


def is_symbolic(facts: Facts) -> bool:
    """Whether a symbol may stand for "a positive number". Comparing it gives no truth value."""
    return facts.imports_any(_SYMBOLIC)


def _needs(name: str, predicate: Predicate) -> Iterator[tuple[str, Domain]]:
    """Yield each parameter that a predicate works on, with what it must be for that."""
    match predicate:
        case c.Not(inner):
            yield from _needs(name, inner)
        case About(other, inner):
            yield from _needs(other, inner)
        case c.AnyOf(parts) | c.AllOf(parts):
            # Alternatives that test the type sort the value out for themselves.
            if not any(isinstance(part, c.IsType) for part in c.walk(predicate)):
                yield from (need for part in parts for need in _needs(name, part))
        case c.OneOf(choices):
            if all(isinstance(choice.value, str) for choice in choices):
                yield name, Domain.ANY
        case _:
            domain = Domain.NUMBER if is_for_numbers(predicate) else domain_of(predicate)
            is_relation = domain is not domain_of(predicate)
            if domain is not Domain.ANY:
                yield name, Domain.ORDERED if is_relation else domain
            yield from _operand_needs(predicate)


def _operand_needs(predicate: Predicate) -> Iterator[tuple[str, Domain]]:
    for operand in c.operands(predicate):
        if isinstance(operand, c.LengthOf | c.SizeOf):
            yield operand.name, Domain.SIZED if isinstance(operand, c.LengthOf) else Domain.ARRAY
    for part in c.walk(predicate):
        match part:
            case c.MemberOf(container):
                yield container.name, Domain.COLLECTION
            case c.SameShape(other):
                yield other.name, Domain.ARRAY
            case c.Compare() | c.Between() | c.MultipleOf() if is_for_numbers(part):
                yield from ((limit, Domain.ORDERED) for limit in c.compared_with(part))


def _is_array(fact: Fact, domain: Domain, facts: Facts) -> bool:
    if fact.is_array or domain is Domain.ARRAY:
        return True
    if fact.is_one_or_several:
        return domain is Domain.NUMBER
    if not facts.has_numpy or facts.imports_any(_OTHER_ARRAYS):
        return False
    if domain is Domain.COLLECTION:
        return fact.may_be_array and is_computed_with(fact) and Use.ITERATED not in fact.uses
    # With nothing but a formula in the body, only the module shows that arrays are about.
    in_maths = Use.IN_MATHS in fact.uses and not facts.imports_any({"math"})
    # "numeric" is what such a module says where "float" would be too narrow.
    is_numeric = Sort.NUMBER in fact.sorts and not fact.annotation
    is_formula = (
        facts.imports_any({"numpy", "pandas"})
        and fact.sorts <= {Sort.FLOAT, Sort.NUMBER}
        and fact.uses.isdisjoint(NOT_BROADCAST)
        and (in_maths or is_numeric or _is_only_in_arithmetic(fact, facts))
    )
    return domain is not Domain.SIZED and (fact.may_be_array or is_formula)


def _is_only_in_arithmetic(fact: Fact, facts: Facts) -> bool:
    # Beside an array or an object, a number with a default is a setting.
    is_datum = fact.is_required or all(other.shape is Shape.NUMBER for other in facts.parameters)
    uses = fact.uses - {Use.COUNTED, Use.AMONG_ARRAYS}
    if fact.is_float and fact.is_required:
        # The formula may be a callee's, or have it under another name.
        uses = uses - {Use.PASSED_ON} | {Use.IN_ARITHMETIC}
    return is_datum and not fact.annotation and uses == {Use.IN_ARITHMETIC}


def _test_for(domain: Domain, fact: Fact, is_array: bool, facts: Facts) -> Predicate | None:
    if is_array:
        return _array_test(domain, fact, facts)
    match domain:
        case Domain.NUMBER | Domain.ORDERED if not _is_number(domain, fact, facts):
            return _is(Kind.NUMBER)
        case Domain.SIZED | Domain.COLLECTION | Domain.TEXT | Domain.PATH if fact.may_be_path:
            is_sure = bool(fact.sorts) and fact.sorts <= {Sort.TEXT, Sort.BYTES, Sort.PATH}
            is_sure |= domain is Domain.PATH and not fact.sorts
            return None if is_sure else _is(Kind.STRING, Kind.PATH)
        case Domain.SIZED if not fact.is_sized:
            return _is(Kind.SIZED)
        case Domain.COLLECTION if not fact.is_reusable:
            return _is(Kind.COLLECTION)
        case Domain.TEXT if not fact.is_text and fact.sorts != {Sort.BYTES}:
            return _is(Kind.STRING)
        case Domain.PATH if fact.shape is Shape.MIXED:
            return _is(Kind.STRING)
        case Domain.ANY if not fact.sorts <= {Sort.TEXT, Sort.LITERAL, Sort.BYTES}:
            # The listed words are then only the choices among strings.
            return _is(Kind.STRING)
    return None


def _is_number(domain: Domain, fact: Fact, facts: Facts) -> bool:
    """Whether every working caller passes something that a comparison can be made with."""
    if Sort.DURATION in fact.sorts and fact.sorts <= _NUMERIC | {Sort.DURATION}:
        return True
    if fact.may_be_array or (is_symbolic(facts) and fact.name in facts.untyped):
        return False
    if fact.is_parsed and fact.shape is not Shape.ITEMS:
        return False
    if domain is Domain.ORDERED:
        return fact.sorts <= _NUMERIC or fact.sorts.isdisjoint(NUMBERS)
    is_plural = len(fact.name) > 2 and fact.name.endswith("s") and not fact.name.endswith("ss")
    may_be_many = fact.shape is Shape.UNKNOWN and is_plural
    return fact.sorts <= _NUMERIC and fact.shape is not Shape.MIXED and not may_be_many


def _array_test(domain: Domain, fact: Fact, facts: Facts) -> Predicate | None:
    if fact.is_one_or_several and domain is Domain.NUMBER:
        return None
    others = fact.sorts - ARRAYS - {Sort.ITEMS}
    if fact.sorts <= {Sort.VECTOR, Sort.ITEMS} and fact.sorts and not facts.has_numpy:
        return None if fact.is_reusable else _is(Kind.SEQUENCE)
    if domain is Domain.SIZED:
        return None if fact.is_sized or (fact.sorts and fact.sorts <= SHAPED) else _is(Kind.SIZED)
    if domain in (Domain.NUMBER, Domain.ORDERED):
        others -= NUMBERS
        if others and others <= {Sort.TEXT, Sort.LITERAL}:
            return c.Not(_is(Kind.STRING))
    # NumPy would crash on a generator or a set, or use it up.
    takes_iterators = Use.COPIED in fact.uses and fact.sorts.isdisjoint(NUMBERS)
    if others or takes_iterators or not (facts.has_numpy or fact.annotation):
        return _is(Kind.ARRAY)
    return None


def _indexes(predicate: Predicate) -> bool:
    return isinstance(predicate, Of) and isinstance(predicate.step, int)


def _is(*kinds: Kind) -> c.IsType:
    return c.IsType(kinds)
