"""Try each guard, as written, on its witnesses. None of the user's code runs."""

import ast
import inspect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from msgspec import structs

from slice_engine.actions.guard import verdicts as harness
from slice_engine.actions.guard.verdicts import ALLOWS, CRASHES, REFUSES, UNKNOWN
from slice_engine.base.settings import Settings
from slice_engine.base.wording import listed, one_line
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import Arguments
from slice_engine.contract.kinds import LOOPED, NUMBERS, Kind
from slice_engine.emit.guard import Dropped, Guard
from slice_engine.readers.docstring.model_reading import typed_reading
from slice_engine.readers.docstring.specification import Specification, read_specification
from slice_engine.runtime.sandbox.program import Piece
from slice_engine.runtime.sandbox.run import run_program
from slice_engine.runtime.sandbox.snippets import Mode, Snippet, SnippetOutcome
from slice_engine.syntax.imports import imports_in
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import names_in, parse
from slice_engine.witnesses.calls import call_code, value_code
from slice_engine.witnesses.exploration import valid_inputs
from slice_engine.witnesses.search import EdgeSearch, distinct

_MOST_INPUTS = 1500  # One letter each must fit into the sandbox's report.
_LITERALS = NUMBERS | LOOPED | {Kind.STRING, Kind.BYTES, Kind.BOOL, Kind.MAPPING, Kind.LITERAL}
_SAFE_TO_IMPORT = frozenset(
    "builtins collections.abc datetime decimal itertools math numbers os os.path re".split()
)


@dataclass
class _GuardTrial:
    """One guard, the inputs that it is tried on, and what it did with them."""

    guard: Guard
    spec: Specification
    inside: Sequence[Arguments] = ()
    outside: Sequence[Arguments] = ()
    valid: Sequence[Arguments] = ()
    suspect: Sequence[Arguments] = ()
    """Inputs that may break a condition whose meaning only the model's code gives."""
    shows_whole_call: bool = True
    """False if the other arguments are placeholders, which would mislead in a report."""
    verdicts: dict[str, str] = field(default_factory=dict)
    """By the `repr` of each input."""
    stopped: frozenset[str] = frozenset()
    """The inputs that an earlier guard refuses, so that this one would never see them."""

    @property
    def fault(self) -> str | None:
        if crashed := self._first(CRASHES, [*self.inside, *self.valid]):
            return f"it crashes on {crashed}"
        if refused := self._first(REFUSES, self.inside):
            return f"it refuses {refused}, which keeps the condition"
        if self.suspect and not self._verdicts_on([*self.outside, *self.suspect]) & {
            REFUSES,
            UNKNOWN,
        }:
            return f"it refused none of {len(self.suspect)} inputs made to break it"
        return None

    @property
    def is_complete(self) -> bool:
        inside, outside = self._verdicts_on(self.inside), self._verdicts_on(self.outside)
        return inside == {ALLOWS} and outside == {REFUSES}

    @property
    def evidence(self) -> str:
        if self.is_complete:
            refused, allowed = self._shown(self.outside[0]), self._shown(self.inside[0])
            return f"it refuses {refused} and allows {allowed}"
        for verdict, verb in ((ALLOWS, "allows"), (CRASHES, "crashes on")):
            if missed := self._first(verdict, self.outside):
                return f"it {verb} {missed}"
        if caught := self._first(REFUSES, self.suspect):
            return f"it refuses {caught}, but its edges are not known"
        sides = [side for side in ("inside", "outside") if not getattr(self, side)]
        return f"no witness was found {listed(sides, 'or')} it" if sides else "it needs an object"

    def _verdicts_on(self, calls: Iterable[Arguments]) -> set[str]:
        return {self.verdicts.get(repr(call), UNKNOWN) for call in calls}

    def _first(self, verdict: str, calls: Iterable[Arguments]) -> str | None:
        """Describe the first call that reaches the guard and gets that verdict."""
        for call in calls:
            if repr(call) not in self.stopped and self.verdicts.get(repr(call)) == verdict:
                return self._shown(call)
        return None

    def _shown(self, call: Arguments) -> str:
        if self.shows_whole_call:
            return one_line(call_code(self.spec.signature.called_as, self.spec.signature, call), 60)
        names = (name for name in self.guard.condition.parameters if name in call)
        shown = ", ".join(f"{name}={value_code(call[name])}" for name in names)
        return one_line(shown, 60) or "the defaults"


def with_evidence(
    guards: Sequence[Guard], spec: Specification, module: Module, settings: Settings
) -> tuple[list[Guard], list[Dropped]]:
    """Return the guards with their evidence. One that a model wrote is dropped if it fails."""
    trials = list(_trials(guards, spec))
    # The inputs with a known right verdict go first, in case there are too many.
    known = (call for trial in trials for call in (*trial.inside, *trial.outside, *trial.valid))
    inputs = distinct([*known, *(call for trial in trials for call in trial.suspect)])[
        :_MOST_INPUTS
    ]
    kept, dropped, stopped = list[Guard](), list[Dropped](), frozenset[str]()
    for trial, outcome in zip(trials, _run(guards, inputs, spec, module, settings), strict=True):
        guard, trial.stopped = trial.guard, stopped
        if values := _unavailable_values(guard, spec):
            kept.append(replace(guard, evidence=f"it works on {values}"))
            continue
        letters = outcome.actual.strip("'") if outcome.passed else ""
        trial.verdicts = dict(zip(map(repr, inputs), letters, strict=False))
        fault = trial.fault if outcome.passed else f"it cannot be tried ({outcome.actual})"
        if fault and guard.is_model_written:
            dropped.append(Dropped(guard.words, fault))
            continue
        kept.append(replace(guard, is_tried=trial.is_complete, evidence=fault or trial.evidence))
        stopped |= {call for call, verdict in trial.verdicts.items() if verdict == REFUSES}
    return kept, dropped


def _trials(guards: Sequence[Guard], spec: Specification) -> Iterator[_GuardTrial]:
    # A model's guard is held to what the rules read in its words, and not to its own code.
    meanings = {
        guard: typed_reading(guard.words, guard.condition.span, spec)
        if guard.is_model_written
        else [guard.condition]
        for guard in guards
    }
    stated = read_specification(spec.text, spec.signature).conditions
    search = EdgeSearch(
        spec,
        {condition.rule: condition for condition in chain(stated, *meanings.values())}.values(),
    )
    are_literals = all(spec.facts[name].declared <= _LITERALS for name in spec.signature.names)
    for guard in guards:
        trial = _GuardTrial(guard, spec)
        if guard.is_model_written:
            trial.valid, trial.suspect = valid_inputs(search), search.trials(guard.condition)
            has_witnesses = not search.guessed  # A guessed type is no ground to drop a guard.
        else:
            trial.shows_whole_call = are_literals and search.guessed <= {
                *guard.condition.parameters
            }
            has_witnesses = not _unavailable_values(guard, spec)
        for witnesses in map(search.around, meanings[guard] if has_witnesses else ()):
            trial.inside = [*trial.inside, *witnesses.inside]
            trial.outside = [*trial.outside, *witnesses.outside]
        yield trial


def _unavailable_values(guard: Guard, spec: Specification) -> str | None:
    """Name the values that a guard works on, if witnesses, being literals, cannot be those."""
    if guard.is_model_written:
        return None
    sorts = spec.facts[guard.condition.parameter].declared
    if sorts & {Kind.DURATION, Kind.DATE}:
        return "dates or durations"
    return "arrays" if guard.condition.arrays or Kind.FRAME in sorts else None


def _run(
    guards: Sequence[Guard],
    inputs: list[Arguments],
    spec: Specification,
    module: Module,
    settings: Settings,
) -> list[SnippetOutcome]:
    """Return an outcome for each guard, whose text has a verdict's letter for each input."""
    codes = [_standalone(guard, spec, module) for guard in guards]
    if not inputs or not any(_needs_sandbox(guard.condition) for guard in guards):
        return [SnippetOutcome(True, actual=harness.verdicts(*code, inputs)) for code in codes]
    table = ", ".join(value_code(dict(call)) for call in inputs)
    program = [Piece(1, f"{inspect.getsource(harness)}\nINPUTS = [{table}]")]
    snippets = [Snippet(Mode.OBSERVE, f"verdicts(*{code!r}, INPUTS)") for code in codes]
    return run_program(program, snippets, replace(settings, example_setup="", trusts_code=False))


def _needs_sandbox(condition: Condition) -> bool:
    """A model's code is not trusted, and a pattern or a calculation may take any time."""
    for predicate in (condition.predicate, *condition.unless, condition.when or c.ANYTHING):
        for part in c.walk(predicate):
            values = part.dimensions if isinstance(part, c.HasShape) else structs.astuple(part)
            if any(
                isinstance(value, c.Holds | c.Matches | c.Arithmetic) for value in (part, *values)
            ):
                return True
    return False


def _standalone(guard: Guard, spec: Specification, module: Module) -> tuple[str, str]:
    """Return a guard's imports and code, with stand-ins for the user's exceptions and sentinels."""
    tree = parse(guard.code)
    for node in ast.walk(tree):
        if isinstance(node, ast.Raise):
            node.exc = ast.Name(harness.REFUSAL)
    present = (item for _, statement in module.statements for item in imports_in(statement))
    used = names_in(tree) - set(spec.signature.names)
    imports = [
        item.statement
        for item in (*present, *guard.imports)
        if item.binding in used and item.module in _SAFE_TO_IMPORT
    ]
    exemptions = (part for exemption in guard.condition.unless for part in c.walk(exemption))
    defaults = (part.name for part in exemptions if isinstance(part, c.IsDefault))
    sentinels = [f"{name} = object()" for name in defaults if name.isidentifier()]
    return "\n".join([*imports, *sentinels]), ast.unparse(tree)
