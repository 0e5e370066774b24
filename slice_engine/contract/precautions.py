"""What a guard must ask of a value first, so that its test neither crashes nor consumes it."""

from collections.abc import Iterator

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import About, Condition, Of, Predicate
from slice_engine.contract.domains import domain_of, is_for_numbers
from slice_engine.contract.expressions import names_read_by
from slice_engine.contract.facts import NOT_BROADCAST, Facts, ValueFacts
from slice_engine.contract.kinds import ARRAYS, NUMBERS, SHAPED, Kind
from slice_engine.syntax.uses import Use

_SYMBOLIC = frozenset("sympy symengine casadi cvxpy z3 jax tensorflow".split())
_OTHER_ARRAYS = _SYMBOLIC | {"torch", "cupy"}
_NUMERIC = NUMBERS | {Kind.BOOL, Kind.LITERAL}
_TESTS_FOR_SEVERAL = (  # For each union of kinds, what tells several values from a single one.
    (NUMBERS | {Kind.BOOL, Kind.COLLECTION}, c.IsType((Kind.COLLECTION,))),
    ({Kind.STRING, Kind.LITERAL, Kind.COLLECTION}, c.Not(c.IsType((Kind.STRING,)))),
    (_NUMERIC | ARRAYS | {Kind.STRING}, c.IsType((Kind.ARRAY,))),
)
_ARRAY_DOMAINS = (Kind.NUMBER, Kind.ORDERED, Kind.COLLECTION, Kind.SIZED, Kind.ARRAY)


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
    if step in (c.Step.VALUES, c.Step.SUM) and facts[name].kind is Kind.MAPPING:
        needs[0] = name, Kind.SIZED  # Only a mapping has `values`, and they can be read twice.
    if isinstance(condition.predicate, c.Holds):
        # On a number, such a test is the model's mistake, and screening should see it crash.
        read = (facts[other] for other in names_read_by(condition.predicate.expression))
        given = (fact for fact in read if fact.name in facts and fact.kind is not Kind.NUMBER)
        needs += [(fact.name, Kind.COLLECTION) for fact in given]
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
    if isinstance(step, int) and not facts[name].is_reusable and name not in arrays:
        tests = [test for test in tests if test.parameter != name]
        tests.append(About(name, _is(Kind.SEQUENCE)))
    return replace(
        condition,
        only_for=tuple(dict.fromkeys([*condition.only_for, *tests])),
        arrays=tuple(dict.fromkeys(arrays)),
    )


def _with_plain_premise(condition: Condition, facts: Facts) -> Condition:
    """Replace "a collection and not a string" by one test, where the declared kinds allow."""
    name, parts = condition.parameter, c.conjuncts(condition.when or c.ANYTHING)
    many = (About(name, _is(Kind.COLLECTION)), About(name, c.Not(_is(Kind.STRING))))
    kinds = facts[name].declared
    if not (kinds and {*many} <= {*parts}):
        return condition
    tests = (test for allowed, test in _TESTS_FOR_SEVERAL if kinds <= allowed)
    if (test := next(tests, None)) is None:
        return condition
    others = (part for part in parts if part not in many)
    return replace(condition, when=c.all_of([About(name, test), *others]))


def is_symbolic(facts: Facts) -> bool:
    """Whether a symbol may stand for "a positive number". Comparing it gives no truth value."""
    return facts.imports_any(_SYMBOLIC)


def _needs(name: str, predicate: Predicate) -> Iterator[tuple[str, Kind]]:
    """Yield each parameter that a predicate works on, with what it must be for that."""
    match predicate:
        case c.Not(inner):
            yield from _needs(name, inner)
        case About(other, inner):
            yield from _needs(other, inner)
        case c.AnyOf(parts) | c.AllOf(parts):
            # Alternatives that test the type need no further precaution.
            if not any(isinstance(part, c.IsType) for part in c.walk(predicate)):
                yield from (need for part in parts for need in _needs(name, part))
        case c.OneOf(choices):
            if all(isinstance(choice.value, str) for choice in choices):
                yield name, Kind.ANY
        case _:
            domain = Kind.NUMBER if is_for_numbers(predicate) else domain_of(predicate)
            is_relation = domain is not domain_of(predicate)
            if domain is not Kind.ANY:
                yield name, Kind.ORDERED if is_relation else domain
            yield from _operand_needs(predicate)


def _operand_needs(predicate: Predicate) -> Iterator[tuple[str, Kind]]:
    for operand in c.operands(predicate):
        if isinstance(operand, c.LengthOf | c.SizeOf):
            yield operand.name, Kind.SIZED if isinstance(operand, c.LengthOf) else Kind.ARRAY
    for part in c.walk(predicate):
        match part:
            case c.MemberOf(container):
                yield container.name, Kind.COLLECTION
            case c.SameShape(other):
                yield other.name, Kind.ARRAY
            case c.Compare() | c.Between() | c.MultipleOf() if is_for_numbers(part):
                yield from ((limit, Kind.ORDERED) for limit in c.compared_with(part))


def _is_array(fact: ValueFacts, domain: Kind, facts: Facts) -> bool:
    if fact.is_array or domain is Kind.ARRAY:
        return True
    if fact.is_one_or_several:
        return domain is Kind.NUMBER
    if not facts.has_numpy or facts.imports_any(_OTHER_ARRAYS):
        return False
    if domain is Kind.COLLECTION:
        # A body could not do arithmetic on a generator or a set.
        is_computed_with = not fact.uses.isdisjoint({Use.IN_UFUNC, Use.IN_ARITHMETIC})
        return fact.may_be_array and is_computed_with and Use.ITERATED not in fact.uses
    # With nothing but a formula in the body, only the module's imports suggest arrays.
    in_maths = Use.IN_MATHS in fact.uses and not facts.imports_any({"math"})
    # "numeric" is what such a module says where "float" would be too narrow.
    is_numeric = Kind.NUMBER in fact.declared and not fact.annotation
    is_formula = (
        facts.imports_any({"numpy", "pandas"})
        and fact.declared <= {Kind.FLOAT, Kind.NUMBER}
        and fact.uses.isdisjoint(NOT_BROADCAST)
        and (in_maths or is_numeric or _is_only_in_arithmetic(fact, facts))
    )
    return domain is not Kind.SIZED and (fact.may_be_array or is_formula)


def _is_only_in_arithmetic(fact: ValueFacts, facts: Facts) -> bool:
    # Beside an array or an object, a number with a default is a setting.
    is_data = fact.is_required or all(other.kind is Kind.NUMBER for other in facts.parameters)
    uses = fact.uses - {Use.COUNTED, Use.AMONG_ARRAYS}
    if fact.is_float and fact.is_required:
        # The arithmetic may be in a callee, or be done on a copy under another name.
        uses = uses - {Use.PASSED_ON} | {Use.IN_ARITHMETIC}
    return is_data and not fact.annotation and uses == {Use.IN_ARITHMETIC}


def _test_for(domain: Kind, fact: ValueFacts, is_array: bool, facts: Facts) -> Predicate | None:
    if is_array:
        return _array_test(domain, fact, facts)
    match domain:
        case Kind.NUMBER | Kind.ORDERED if not _is_number(domain, fact, facts):
            return _is(Kind.NUMBER)
        case Kind.SIZED | Kind.COLLECTION | Kind.STRING | Kind.PATH if fact.may_be_path:
            is_sure = bool(fact.declared) and fact.declared <= {Kind.STRING, Kind.BYTES, Kind.PATH}
            is_sure |= domain is Kind.PATH and not fact.declared
            return None if is_sure else _is(Kind.STRING, Kind.PATH)
        case Kind.SIZED if not fact.is_sized:
            return _is(Kind.SIZED)
        case Kind.COLLECTION if not fact.is_reusable:
            return _is(Kind.COLLECTION)
        case Kind.STRING if not fact.is_text and fact.declared != {Kind.BYTES}:
            return _is(Kind.STRING)
        case Kind.PATH if fact.kind is Kind.MIXED:
            return _is(Kind.STRING)
        case Kind.ANY if not fact.declared <= {Kind.STRING, Kind.LITERAL, Kind.BYTES}:
            # It takes other types too, so the listed choices hold for strings alone.
            return _is(Kind.STRING)
    return None


def _is_number(domain: Kind, fact: ValueFacts, facts: Facts) -> bool:
    """Whether every working caller passes something that a comparison can be made with."""
    if Kind.DURATION in fact.declared and fact.declared <= _NUMERIC | {Kind.DURATION}:
        return True
    if fact.may_be_array or (is_symbolic(facts) and fact.name in facts.untyped):
        return False
    if fact.is_parsed and fact.kind is not Kind.COLLECTION:
        return False
    if domain is Kind.ORDERED:
        return fact.declared <= _NUMERIC or fact.declared.isdisjoint(NUMBERS)
    is_plural = len(fact.name) > 2 and fact.name.endswith("s") and not fact.name.endswith("ss")
    may_be_many = fact.kind is Kind.ANY and is_plural
    return fact.declared <= _NUMERIC and fact.kind is not Kind.MIXED and not may_be_many


def _array_test(domain: Kind, fact: ValueFacts, facts: Facts) -> Predicate | None:
    if fact.is_one_or_several and domain is Kind.NUMBER:
        return None
    others = fact.declared - ARRAYS - {Kind.COLLECTION}
    if fact.declared <= {Kind.ARRAY, Kind.COLLECTION} and fact.declared and not facts.has_numpy:
        return None if fact.is_reusable else _is(Kind.SEQUENCE)
    if domain is Kind.SIZED:
        is_shaped = bool(fact.declared) and fact.declared <= SHAPED
        return None if fact.is_sized or is_shaped else _is(Kind.SIZED)
    if domain in (Kind.NUMBER, Kind.ORDERED):
        others -= NUMBERS
        if others and others <= {Kind.STRING, Kind.LITERAL}:
            return c.Not(_is(Kind.STRING))
    # NumPy would crash on a generator or a set, or use it up.
    takes_iterators = Use.COPIED in fact.uses and fact.declared.isdisjoint(NUMBERS)
    if others or takes_iterators or not (facts.has_numpy or fact.annotation):
        return _is(Kind.ARRAY)
    return None


def _is(*kinds: Kind) -> c.IsType:
    return c.IsType(kinds)
