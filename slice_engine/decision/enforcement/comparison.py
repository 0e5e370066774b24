"""Compare one documented condition with the checks that were found. Nothing here looks anything up."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.atoms import Atom, Term, atoms_in, flatten
from slice_engine.contract.conditions import Condition, Predicate, Step
from slice_engine.contract.implication import Answer, Example, meaning, satisfy
from slice_engine.contract.kinds import Kind
from slice_engine.contract.logic import opposite
from slice_engine.contract.qualities import TRUTHY
from slice_engine.contract.spelling import literal_code
from slice_engine.decision.tracing.lifting import NOT_READ
from slice_engine.decision.tracing.trace import Check, Error
from slice_engine.workspace.file import Location

_JUST_INSIDE = 0.001
"""Closer to an open end than this, a check such as `x < 1e-8` only keeps clear of rounding."""


class Difference(NamedTuple):
    check: Check
    value: str
    """A value on which the check and the docstring disagree, in words."""
    is_stricter: bool
    """True if the check refuses the value and the docstring allows it. False for the reverse."""
    is_only_at_the_end: bool = False
    """Whether the limit itself is the only such value."""
    extras: tuple[object, ...] = ()
    """The choices that the check knows, and the docstring does not list."""


class Bound(NamedTuple):
    """One simple test within a condition, and the steps from the parameter to what is tested."""

    parameter: str
    steps: tuple[Step | int | c.Axis, ...]
    test: Predicate

    def about(self, test: Predicate) -> Predicate:
        for step in reversed(self.steps):
            test = c.Of(step, test)
        return c.About(self.parameter, test)

    @property
    def subject(self) -> Term:
        return next(atoms_in(flatten(self.about(c.IsNone()), Term("")))).subject


class Comparison(Struct, frozen=True, dict=True):
    condition: Condition
    checks: Sequence[Check]
    """The checks on the condition's parameters, in the order that they run."""
    others: Sequence[Condition]
    """The rest of what is documented."""
    integers: Collection[str]

    def enforcer(self) -> Check | None:
        """Return a check that enforces the condition, alone or together with the others."""
        tested = {atom.subject for check in self.checks for atom in _atoms(check.refused)}
        for spelling in _spellings(self.condition) if self.checks else ():
            broken = c.Not(meaning(spelling))
            if spelling is not self.condition and _atoms(broken)[-1].subject not in tested:
                continue
            # Each check is tried by itself first, since many together can be too much to decide.
            if alone := next(
                (check for check in self.checks if self._is_stopped(broken, [check])), None
            ):
                return alone
            if len(self.checks) > 1 and self._is_stopped(broken, self.checks):
                sharing = (
                    check for check in self.checks if self._ask(broken, check.refused).is_possible
                )
                if found := next(sharing, None):
                    return found
        return None

    def stricter(self) -> Difference | None:
        """Find a check that refuses what the docstring allows, at the very edge that it names.

        A check that adds a limit elsewhere says more than the docstring, but nothing against it.
        """
        allowed = [
            meaning(condition)
            for condition in self.others
            if condition.parameter == self.condition.parameter
        ]
        premise = c.About(self.condition.parameter, self.condition.when or c.ANYTHING)
        for check in self.checks:
            if self._ask(meaning(self.condition), check.refused).is_possible is False:
                continue  # They agree, as nearly all do.
            # A NotImplementedError counts only if it covers a whole side of the condition.
            sides = (c.Not(meaning(self.condition)), meaning(self.condition))
            if not (check.is_final or any(self._is_stopped(test, [check]) for test in sides)):
                continue
            for bound in bounds_of(self.condition):
                for refused in _alike(check, bound):
                    # Two tests that were not read look the same, and may seem to cancel out.
                    for edge in () if NOT_READ in c.walk(refused) else self._edges(bound):
                        wanted = c.AllOf((edge, meaning(self.condition), premise, *allowed))
                        example = self._ask(wanted, refused).example
                        if example and self._ask(wanted, c.Not(refused)).is_possible is False:
                            is_narrow = self._is_only_at_the_end(refused)
                            return Difference(check, _in_words(example, bound), True, is_narrow)
        return None

    def looser(self) -> Difference | None:
        """Find a check on the same bound as the docstring, whose limit lets more through."""
        premise = c.About(self.condition.parameter, self.condition.when or c.ANYTHING)
        passing = [c.Not(check.refused) for check in self.checks]
        for check in (check for check in self.checks if check.is_final and check.is_meant):
            for bound in bounds_of(self.condition):
                for refused in _alike(check, bound):
                    beyond = _beyond(bound, refused)
                    if not (beyond and self._ask(beyond, premise, refused).is_possible):
                        continue
                    if self._ask(beyond, premise, c.Not(refused)).is_possible is False:
                        broken = c.Not(bound.about(bound.test)), c.Not(meaning(self.condition))
                        if example := self._ask(*broken, *passing).example:
                            extras = _extras(bound, refused)
                            return Difference(
                                check, _in_words(example, bound), False, False, extras
                            )
        return None

    def overlapping(self) -> list[Check]:
        """Return the checks that may refuse a value that breaks the condition."""
        broken = c.Not(meaning(self.condition))
        return [
            check
            for check in self.checks
            if self._ask(broken, check.refused).is_possible is not False
        ]

    def is_let_through(self) -> bool:
        """Whether some value is known to break the condition and to pass every check."""
        passing = [c.Not(check.refused) for check in self.checks]
        broken = c.Not(meaning(self.condition))
        if not any(atom.operator == "free" for atom in atoms_in(flatten(broken, Term("")))):
            return bool(self._ask(broken, *passing).is_possible)
        # What we cannot evaluate, such as "sorted", does not follow from checks that we can.
        return bool(self._ask(*passing).is_possible)

    def sometimes_enforced_by(self) -> Check | None:
        """Return a check that enforces part of the condition, but only if another test holds."""
        for check in self.checks:
            own = parts_about(check.refused, self.condition.parameters)
            if own not in (c.ANYTHING, check.refused):
                bare = replace(self, checks=[check._replace(refused=own)])
                for bound in bounds_of(self.condition):
                    part = replace(self.condition, predicate=bound.about(bound.test))
                    if replace(bare, condition=part).enforcer():
                        return check
        return None

    def singles_out(self, test: Predicate) -> bool:
        """Whether a test, or one of its alternatives, is true only of forbidden values."""
        kept = meaning(replace(self.condition, unless=()))
        for option in c.disjuncts(test):
            if not set(self.condition.parameters).intersection(c.mentioned(option)):
                continue
            is_apart = self._ask(option, kept).is_possible is False
            if (
                is_apart
                and self._ask(option, c.Not(meaning(self.condition))).is_possible is not False
            ):
                return True
        return False

    def is_settled_by(self, found: Difference, test: Predicate) -> bool:
        """Whether another test tells the values in dispute from those that both sides accept."""
        kept, refused = meaning(self.condition), found.check.refused
        disputed = (kept, refused) if found.is_stricter else (c.Not(kept), c.Not(refused))
        return any(
            self._ask(way, *disputed).is_possible
            and self._ask(way, kept, c.Not(refused)).is_possible is False
            for way in (test, c.Not(test))
        )

    def is_covered_by(self, test: Predicate) -> bool:
        """Whether a test is true of every value that breaks the condition."""
        return self._ask(c.Not(meaning(self.condition)), c.Not(test)).is_possible is False

    def _is_only_at_the_end(self, refused: Predicate) -> bool:
        ends = [end for end in bounds_of(self.condition) if isinstance(end.test, c.Compare)]
        inside = [end.about(replace(end.test, operator="!=")) for end in ends]
        return (
            bool(ends) and self._ask(meaning(self.condition), *inside, refused).is_possible is False
        )

    def _is_stopped(self, broken: Predicate, checks: Sequence[Check]) -> bool:
        return self._ask(broken, *(c.Not(check.refused) for check in checks)).is_possible is False

    def _ask(self, *predicates: Predicate) -> Answer:
        """Ask of ordinary values, and so not of None or of a sentinel that stands for "not given"."""
        ordinary: list[Predicate] = []
        for predicate in predicates:
            for part in c.walk(predicate):
                if isinstance(part, c.About) and part.parameter in self.condition.parameters:
                    ordinary += (
                        c.About(part.parameter, c.Not(node))
                        for node in c.walk(part.predicate)
                        if isinstance(node, c.IsDefault)
                        or (isinstance(node, c.IsNone) and not self._is_about_presence)
                    )
        ordinary += self._flags
        is_of_types = any(isinstance(part, c.IsType) for part in c.walk(self.condition.predicate))
        integers = () if is_of_types else self.integers
        return satisfy(c.AllOf((*dict.fromkeys(ordinary), *predicates)), integers)

    @property
    def _flags(self) -> Iterator[Predicate]:
        """A docstring's "if sparse is True" is about a bool, so `sparse is True` tests the same."""
        for atom in _atoms(meaning(self.condition)):
            is_flag = atom.operator == "truth" or type(atom.operand) is bool
            if is_flag and not atom.subject.path and TRUTHY not in c.walk(self.condition.predicate):
                yield c.About(atom.subject.parameter, c.IsType((Kind.BOOL,)))

    @property
    def _is_about_presence(self) -> bool:
        premise = c.walk(self.condition.when or c.ANYTHING)
        return self.condition.is_about_presence or any(
            isinstance(part, c.IsNone) for part in premise
        )

    def _edges(self, bound: Bound) -> Iterator[Predicate]:
        """Yield the allowed values that are nearest to a bound, and then all that lie within it."""
        match bound.test:
            case c.OneOf(choices):
                yield from (bound.about(c.OneOf((choice,))) for choice in choices)
            case c.Compare("<=" | ">=" as sign, limit):
                yield bound.about(c.Compare("==", limit))
                yield bound.about(c.Compare("<" if sign == "<=" else ">", limit))
            case c.Compare("<" | ">" as sign, c.Constant(int() | float() as limit)):
                is_whole = bound.subject.is_size or bound.parameter in self.integers
                step = 1 if is_whole and limit % 1 == 0 else _JUST_INSIDE
                inside = limit + step if sign == ">" else limit - step
                yield bound.about(c.Compare("==", c.Constant(inside)))
                yield bound.about(c.Compare(sign, c.Constant(inside)))
        yield bound.about(bound.test)


def parts_about(refused: Predicate, names: Collection[str]) -> Predicate:
    """Leave out what a check tests of other things."""
    return c.all_of(part for part in c.conjuncts(refused) if {*c.mentioned(part)} & {*names})


def plain_check(refused: Predicate, place: Location, is_case_blind: bool) -> Check:
    """Make a check of a test that was read in full, outside the trace."""
    concerns, nothing = frozenset(c.mentioned(refused)), frozenset[str]()
    return Check(
        refused, concerns, nothing, nothing, place, place, Error(), is_case_blind=is_case_blind
    )


def is_decidable(predicate: Predicate, parameters: Collection[str] | None) -> bool:
    """Whether each test of these parameters can be evaluated. None stands for all parameters."""
    free = (atom for atom in _atoms(predicate) if atom.operator == "free")
    if parameters is None:
        return not any(free)
    harmless = c.InstanceOf | c.IsDefault | Kind
    return all(
        atom.subject.parameter not in parameters or isinstance(atom.operand, harmless)
        for atom in free
    )


def _extras(bound: Bound, refused: Predicate) -> tuple[object, ...]:
    if not isinstance(bound.test, c.OneOf):
        return ()
    listed = [choice.value for choice in bound.test.choices]
    named = [
        atom.operand
        for atom in _atoms(refused)
        if atom.subject == bound.subject and atom.operator in ("==", "!=")
    ]
    return tuple(operand for operand in named if operand not in listed and operand is not None)


def _spellings(condition: Condition) -> Iterator[Condition]:
    """Yield the forms in which a check may say the same thing."""
    yield condition
    predicate = condition.predicate
    if predicate == c.IsType((Kind.INTEGER,)):
        yield replace(condition, predicate=c.MultipleOf(c.Constant(1)))
    elif predicate in (c.NON_EMPTY, c.Not(c.EMPTY)):
        yield replace(condition, predicate=c.Compare("!=", c.Constant("")))
    elif isinstance(predicate, c.Of) and predicate.step is Step.EACH:
        # `np.any(x < 0)` is lifted as a bound on x, and so is a bound on an array in prose.
        yield replace(condition, predicate=predicate.predicate)
    elif isinstance(predicate, c.Compare | c.Between):
        yield replace(condition, predicate=c.Of(Step.EACH, predicate))


def bounds_of(condition: Condition) -> Iterator[Bound]:
    def within(bound: Bound) -> Iterator[Bound]:
        match bound.test:
            case c.AllOf(parts):
                for part in parts:
                    yield from within(bound._replace(test=part))
            case c.Between():
                yield from (bound._replace(test=end) for end in bound.test.ends)
            case c.Not(c.Compare() as inner):
                yield bound._replace(test=opposite(inner))
            case c.About(parameter, inner):
                yield from within(Bound(parameter, (), inner))
            case c.Of(Step() | int() | c.Axis() as step, inner) if step is not Step.SOME:
                yield from within(Bound(bound.parameter, (*bound.steps, step), inner))
            case _:
                yield bound

    return within(Bound(condition.parameter, (), condition.predicate))


def _atoms(predicate: Predicate) -> list[Atom]:
    return list(atoms_in(flatten(predicate, Term(""))))


def _topic(atom: Atom) -> tuple[str, frozenset[Term]]:
    sort = "value" if atom.operator in c.COMPARISONS or atom.operator == "truth" else atom.operator
    others = [atom.operand] if type(atom.operand) is Term else []
    return sort, frozenset([atom.subject, *others])


def _alike(check: Check, bound: Bound) -> Iterator[Predicate]:
    """Yield the ways in which a check refuses that test the same thing as the bound does."""
    topics = {_topic(atom) for atom in _atoms(bound.about(bound.test)) if atom.operator != "free"}
    if bound.about(bound.test) == c.About(bound.parameter, c.NON_EMPTY):
        topics.add(("value", frozenset([Term(bound.parameter)])))  # As in `if items:`.
    *premises, last = c.conjuncts(check.refused) or (c.ANYTHING,)
    for option in c.disjuncts(last):
        refused = c.all_of([*premises, option])
        if any(_topic(atom) in topics for atom in _atoms(refused)):
            yield refused


def _beyond(bound: Bound, refused: Predicate) -> Predicate | None:
    """Return the values that break a bound and lie past every limit that a check names."""
    atoms = [atom for atom in _atoms(refused) if atom.subject == bound.subject]
    constants = [atom.operand for atom in atoms if atom.operator in c.COMPARISONS]
    match bound.test:
        case c.OneOf(choices):
            named = [c.Constant(constant) for constant in constants if type(constant) is not Term]
            is_listing = any(atom.operator in ("==", "!=") for atom in atoms)
            return bound.about(c.Not(c.OneOf((*choices, *named)))) if is_listing else None
        case c.Compare("<" | "<=" | ">" | ">=" as sign, c.Constant(int() | float() as limit)):
            limits = [atom.operand for atom in atoms if atom.operator[0] in "<>"]
            limits = [limit for limit in limits if isinstance(limit, int | float)]
            if not limits:
                return None
            if sign[0] == "<":
                return bound.about(c.Compare(">", c.Constant(max(limit, *limits))))
            return bound.about(c.Compare("<", c.Constant(min(limit, *limits))))
        case c.Compare("<" | ">" as sign, other):
            return bound.about(c.Compare(c.MIRRORED[sign], other))
    return None


def _in_words(example: Example, bound: Bound) -> str:
    subjects = {subject for atom in _atoms(bound.about(bound.test)) for subject in _topic(atom)[1]}
    shown = [subject for subject in example if subject in subjects] or list(example)
    if shown == [Term(bound.parameter)]:
        return literal_code(example[shown[0]])
    return " with ".join(
        f"{spelled(subject)} == {literal_code(example[subject])}" for subject in shown
    )


def spelled(subject: Term) -> str:
    code = subject.parameter
    for step in subject.path:
        match step:
            case Step.LENGTH | Step.SUM:
                code = f"{'len' if step is Step.LENGTH else 'sum'}({code})"
            case Step.NDIM:
                code += ".ndim"
            case c.Axis(index):
                code += f".shape[{index}]"
            case _:
                code += f"[{step if isinstance(step, int) else 'i'}]"
    return code
