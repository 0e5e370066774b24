"""What a function's code shows about one documented condition."""

import builtins
import re
from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.implication import meaning
from slice_engine.contract.kinds import ARRAYS, NUMBERS, Kind
from slice_engine.contract.ordering import is_about_types
from slice_engine.contract.qualities import TRUTHY
from slice_engine.contract.words import to_words
from slice_engine.decision.enforcement.comparison import Comparison, is_decidable
from slice_engine.decision.reason import Reason
from slice_engine.decision.tracing.lifting import NOT_READ
from slice_engine.decision.tracing.refusals import trace_of
from slice_engine.decision.tracing.trace import Check, CheckChance, Handling, Source, SpecialCase
from slice_engine.decision.tracing.trials import Trial, trials_of
from slice_engine.readers.contract import Contract, Documented
from slice_engine.syntax.uses import Use, is_always_used
from slice_engine.workspace.file import Location, Routine
from slice_engine.workspace.workspace import Workspace

_FRACTIONAL = (NUMBERS | ARRAYS) - {Kind.INTEGER, Kind.SCALAR}
_RAISED_BY_OPERATIONS = re.compile(r"(?:Key|Index|Lookup|Attribute|OS|IO|File\w+)Error")
_DECLARED_BY: dict[c.Predicate, frozenset[Kind]] = {
    c.IsType((Kind.INTEGER,)): frozenset({Kind.INTEGER}),
    c.IsType((Kind.NUMBER,)): NUMBERS,
    c.IsType((Kind.STRING,)): frozenset({Kind.STRING, Kind.LITERAL}),
}
_OF_PRESENCE = c.About | c.Not | c.AllOf | c.IsNone | c.IsDefault | c.Holds
_SHAPES = (c.HasShape, c.SameShape)


class Evidence:
    def __init__(
        self,
        workspace: Workspace,
        routine: Routine,
        contract: Contract,
        item: Documented,
        guarded: Condition,
    ) -> None:
        """`guarded` is the condition with the exemptions that its guard would have."""
        self.workspace = workspace
        self.routine = routine
        self.contract = contract
        self.item, self.guarded = item, guarded
        self.names = frozenset(item.condition.parameters)
        self.trace = trace_of(workspace, routine).about(self.names)
        self.condition = condition = _as_the_checks_spell_it(item.condition, self.trace.checks)
        others = [other.condition for other in contract.documented if other is not item]
        self.own_guard = next(
            (check for check in self.trace.checks if _is_guard_of(check, condition, guarded)), None
        )
        self.checks = [check for check in self.trace.checks if check.is_enforced]
        # A guard that we wrote and cannot lift counts for its own condition alone.
        relevant = [
            check
            for check in self.checks
            if not _is_guard_of(check, *others) and self._may_bear(check)
        ]
        self.comparison = Comparison(condition, relevant, others, integers_of(contract))
        self.likely = replace(self.comparison, integers=integers_of(contract, condition))

    @cached_property
    def enforcer(self) -> Check | None:
        return self.comparison.enforcer() or self.own_guard

    @cached_property
    def trials(self) -> list[Trial]:
        condition, integers = self.item.condition, self.comparison.integers
        return trials_of(
            self.workspace, self.routine, self.contract, condition, self.trace, integers
        )

    def refused_at(self) -> Location | None:
        """Return the place of a check that we could not read, if it stops every tried value."""
        # Only single values are tried, and `np.all(x < 0)` stops those but not every array.
        is_of_arrays = any(
            Use.AMONG_ARRAYS in self.contract.facts[name].uses for name in self.names
        )
        if not (self._unread() or self.trace.escapes) or (is_of_arrays and self.checks):
            return None
        places = [trial.refused_at for trial in self.trials]
        return places[0] if places and all(places) else None

    def reaches_return(self) -> bool:
        """Whether a forbidden value reaches a normal return, and is neither stored nor sent on."""
        # A promised exception is due at once, but a later check may look into a container.
        is_kept = any(
            not (self.condition.exception and kept.attribute) for kept in self.trace.stored
        )
        is_sent = any(escape.check_chance >= CheckChance.SOME for escape in self.trace.escapes)
        if self._crashes() or is_kept or is_sent or self.condition.predicate == c.GIVEN:
            return False
        return self._passes(self.checks) if self.trials else not (self.trace.escapes or self.checks)

    def _passes(self, checks: Sequence[Check]) -> bool:
        """Whether a forbidden value passes these checks, and reaches no call that may check it."""
        possible_checks = {place for check in checks for place in (check.place, check.entry)}
        possible_checks |= {escape.entry for escape in self.trace.escapes}
        is_whole = self.names <= {*self.likely.integers}
        return any(
            trial.returns
            and possible_checks.isdisjoint(trial.doubts)
            and not (is_whole and trial.has_fraction)
            for trial in self.trials
        )

    def may_stop_it(self, check: Check) -> bool:
        """Whether a check may refuse a value that breaks the condition."""
        is_tried = NOT_READ in c.walk(check.refused) and self.trials
        return not is_tried or any(
            trial.doubts & {check.place, check.entry} for trial in self.trials
        )

    def _crashes(self) -> bool:
        return bool(self.trials) and not any(trial.returns for trial in self.trials)

    def deliberate_handling(self) -> Reason | None:
        """Find where the code handles a forbidden value on purpose."""
        condition = self.condition
        if found := self._special_case(
            Handling.BRANCH, *[Handling.CLAMP] * (not condition.is_type_check)
        ):
            if found.handling is not Handling.BRANCH:
                return Reason("the body brings the argument into range itself", found.place)
            is_listing = isinstance(condition.predicate, c.OneOf)
            words = _MORE_CHOICES if is_listing else "the body handles such values on purpose"
            return Reason(words, found.place)
        if isinstance(condition.predicate, c.OneOf):
            declared = [
                check
                for check in self.trace.checks
                if check.is_enforced or check.source is Source.ANNOTATION
            ]
            wider = replace(self.likely, checks=declared).looser()
            if condition.parameter in self.trace.respelled and not wider:
                return Reason(_MORE_CHOICES)
            if wider and self.mentions(wider.extras):
                return Reason(_MORE_CHOICES, wider.check.place)
        return None

    def doubt(self) -> Reason | None:
        """Say why we cannot tell whether a forbidden value gets through."""
        if reason := self._unread():
            return None if self._passes(self.comparison.checks) else reason
        if not self.comparison.checks:
            return None
        if check := self.likely.enforcer():
            return Reason("it is enforced if the argument is an integer", check.place)
        check = self.comparison.sometimes_enforced_by()
        is_used_anyway = is_always_used(self.routine.function.node, self.condition.parameter)
        if check and (check.helpers or not is_used_anyway or not _turns_on_arguments(check)):
            return Reason("it is checked on some paths only", check.place)
        # A rule on each item of a pair may be checked on `size[0]` and `size[1]`.
        is_itemised = not _is_about_length(self.condition) and any(
            _speaks_of_items(check.refused) for check in self.comparison.checks
        )
        if is_itemised or not (check or self.comparison.is_let_through()):
            return Reason(
                "a check here may enforce it in another form", self.comparison.checks[0].place
            )
        return None

    def is_stopped_anyway(self) -> bool:
        """Whether Python or a type checker stops a forbidden value, though no check does."""
        condition, function = self.condition, self.routine.function
        annotated = {
            parameter.name for parameter in function.signature.parameters if parameter.annotation
        }
        if condition.predicate in _DECLARED_BY and condition.parameter in annotated:
            return _DECLARED_BY[condition.predicate] >= self.contract.declared_kinds(
                condition.parameter
            )
        is_natural = _RAISED_BY_OPERATIONS.fullmatch(condition.exception or "")
        return (bool(is_natural) and function.uses(condition.parameter)) or self._crashes()

    def is_made_harmless(self) -> bool:
        """Whether the body makes every forbidden value harmless, as `abs(n)` or `n or 1` does."""
        found = self._special_case(Handling.WORKAROUND)
        return bool(found and self.likely.is_covered_by(found.test))

    def is_treated_as_absent(self) -> bool:
        """Whether the only special case is like `if length:`, which takes 0 for None."""
        name, found = self.condition.parameter, self._special_case(Handling.BRANCH, Handling.CLAMP)
        defaults = {own.name: own.default for own in self.routine.function.signature.parameters}
        is_of_truth = found and found.test == c.About(name, c.Not(TRUTHY))
        is_partial = is_of_truth and not self.likely.is_covered_by(c.About(name, c.Not(TRUTHY)))
        return bool(is_partial) and defaults.get(name) == "None" and not self.doubt()

    def may_raise(self, exception: str) -> bool:
        """Whether the body could give this exception for the argument, so that a guard would replace it."""
        is_natural = hasattr(builtins, exception) and any(
            map(self.routine.function.uses, self.names)
        )
        checks = trace_of(self.workspace, self.routine).checks
        return is_natural or bool(checks or self.trace.raised or self.trace.escapes)

    def mentions(self, choices: Sequence[object]) -> bool:
        """Whether the docstring names each of some choices, though perhaps not in its list."""
        return all(str(choice).lower() in self.contract.spec.text.lower() for choice in choices)

    def _special_case(self, *handlings: Handling) -> SpecialCase | None:
        for case in self.trace.special_cases:
            if case.handling is Handling.CLIP and Handling.CLAMP in handlings:
                return case
            is_of_values = case.handling in handlings and not all(
                isinstance(part, _OF_PRESENCE) for part in c.walk(case.test)
            )
            if is_of_values and self.likely.singles_out(case.test):
                return case
        return None

    def _unread(self) -> Reason | None:
        condition = self.condition
        if check := next(filter(self.is_unread, self.comparison.checks), None):
            return Reason("a check on the argument could not be read in full", check.place)
        least = CheckChance.CHOICES if condition.exception else CheckChance.LIKELY
        if isinstance(condition.predicate, c.OneOf):
            is_option = any(isinstance(choice.value, str) for choice in condition.predicate.choices)
            least = CheckChance.CHOICES if is_option else least
        for escape in self.trace.escapes:
            if escape.check_chance >= least:
                words = f"the argument goes to {escape.spelling}, which could not be read, and may check it"
                return Reason(words, escape.entry)
        if (name := (condition.exception or "").rpartition(".")[2]) and name in self.trace.raised:
            return Reason(f"the body raises {condition.exception} itself, perhaps for this")
        return None

    def is_unread(self, check: Check) -> bool:
        is_of_shape = is_about_shape(meaning(self.condition))
        return (
            not self.names.isdisjoint(check.unread)
            or not is_decidable(check.refused, self.names)
            or (is_of_shape and is_about_shape(check.refused, or_length=True))
            or (self._is_about_kind and not self.names.isdisjoint(check.untyped))
        )

    @property
    def _is_about_kind(self) -> bool:
        kinds = (c.IsType, c.InstanceOf, c.IsNone)
        parts = c.walk(c.AllOf((self.condition.predicate, self.condition.when or c.ANYTHING)))
        return any(isinstance(part, kinds) for part in parts)

    def _may_bear(self, check: Check) -> bool:
        """Whether a check is relevant. A test of an unknown class says nothing about a bound."""
        last = c.conjuncts(check.refused)[-1:]
        is_of_type = all(
            isinstance(
                node,
                c.About | c.Not | c.AllOf | c.AnyOf | c.InstanceOf | c.IsType | c.Holds | c.IsNone,
            )
            for part in last
            for node in c.walk(part)
        )
        return self._is_about_kind or not is_of_type or not self.names.isdisjoint(check.unread)


_MORE_CHOICES = "the body accepts more spellings or values than the docstring lists"


def integers_of(contract: Contract, by_the_look_of: Condition | None = None) -> set[str]:
    """Return the parameters that are declared to be integers.

    Given a condition, add its parameters too, unless something suggests a fraction.
    """
    names = set(filter(contract.is_integer, contract.types))
    whole = c.IsType((Kind.INTEGER,))
    names |= {
        item.condition.parameter
        for item in contract.documented
        if item.condition.predicate in (whole, c.Of(c.Step.EACH, whole)) and not item.condition.when
    }
    if condition := by_the_look_of:
        limits = [
            operand.number
            for operand in c.operands(condition.predicate)
            if isinstance(operand, c.Constant)
        ]
        if any(isinstance(limit, float) for limit in limits) or limits in ([0, 1], [-1, 1]):
            return names
        sorts = {
            name: contract.declared_kinds(name, may_guess=True) for name in condition.parameters
        }
        if _FRACTIONAL.isdisjoint(frozenset().union(*sorts.values())):
            names.update(sorts)
    return names


def _as_the_checks_spell_it(condition: Condition, checks: list[Check]) -> Condition:
    """The docstring's "L-BFGS" is the "l-bfgs" that `method.lower()` is compared with."""
    if not isinstance(condition.predicate, c.OneOf):
        return condition
    named = (
        operand for check in checks if check.is_case_blind for operand in c.operands(check.refused)
    )
    spellings = {
        str(operand.value).lower(): operand for operand in named if isinstance(operand, c.Constant)
    }
    choices = (
        spellings.get(str(choice.value).lower(), choice) for choice in condition.predicate.choices
    )
    return replace(condition, predicate=c.OneOf(tuple(dict.fromkeys(choices))))


def _is_guard_of(check: Check, *conditions: Condition) -> bool:
    """Recognise by its message a guard that we wrote, where its test cannot be lifted."""
    message = check.error.message
    for condition in conditions if message and not check.helpers else ():
        words = condition.message or to_words(condition)
        if message.startswith(words[:150]) and message[len(words) :][:1] in ",;:.":
            is_plain = is_decidable(c.AllOf((check.refused, meaning(condition))), None)
            if not is_plain or (not is_about_types(condition.predicate) and condition.only_for):
                return True
    return False


def _turns_on_arguments(check: Check) -> bool:
    """Whether a caller can tell from the arguments alone that the check will be passed over."""
    is_of_state = any("." in name for name in c.mentioned(check.refused))
    return not is_of_state and NOT_READ not in c.walk(check.refused)


def _is_about_length(condition: Condition) -> bool:
    return isinstance(condition.predicate, c.Of) and condition.predicate.step is c.Step.LENGTH


def _speaks_of_items(predicate: c.Predicate) -> bool:
    parts = c.walk(predicate)
    return any(isinstance(part, c.Of) and type(part.step) is int for part in parts)


def is_about_shape(predicate: c.Predicate, or_length: bool = False) -> bool:
    steps = (c.Step.NDIM, c.Step.LENGTH) if or_length else (c.Step.NDIM,)
    return any(
        isinstance(part, _SHAPES)
        or (isinstance(part, c.Of) and (part.step in steps or isinstance(part.step, c.Axis)))
        for part in c.walk(predicate)
    )
