"""Try each guard, as written, on its witnesses. None of the user's code runs."""

import ast
import inspect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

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
from slice_engine.witnesses.search import Search, Witnesses, distinct
from slice_engine.witnesses.variety import valid_inputs

_MOST_INPUTS = 1500  # One letter each must fit into the sandbox's report.
_LITERALS = NUMBERS | LOOPED | {Kind.STRING, Kind.BYTES, Kind.BOOL, Kind.MAPPING, Kind.LITERAL}
_OWN_MODULES = frozenset(
    "builtins collections.abc datetime decimal itertools math numbers os os.path re".split()
)


@dataclass(frozen=True)
class _Sample:
    """The inputs that one guard is tried on."""

    witnesses: Witnesses
    valid: Sequence[Arguments] = ()
    trials: Sequence[Arguments] = ()
    about: Sequence[str] = ()
    """The only parameters to show, where others hold mere stand-ins."""

    @property
    def known(self) -> list[Arguments]:
        """The inputs whose right verdict is known. They go first, where not all can be tried."""
        return [*self.witnesses.inside, *self.witnesses.outside, *self.valid]


def with_evidence(
    guards: Sequence[Guard], spec: Specification, module: Module, settings: Settings
) -> tuple[list[Guard], list[Dropped]]:
    """Return the guards with their evidence, less those of a model that the evidence condemns."""
    samples = list(_samples(guards, spec))
    groups = [*(sample.known for sample in samples), *(sample.trials for sample in samples)]
    inputs = distinct(call for group in groups for call in group)[:_MOST_INPUTS]
    outcomes = _tried(guards, inputs, spec, module, settings)
    kept, dropped = list[Guard](), list[Dropped]()
    stopped: set[str] = set()
    for guard, sample, outcome in zip(guards, samples, outcomes, strict=False):
        letters = outcome.actual.strip("'") if outcome.passed else ""
        verdicts = dict(zip(map(repr, inputs), letters, strict=False))
        if needed := _needed_by(guard, spec):
            kept.append(replace(guard, evidence=f"it works on {needed}"))
            continue
        evidence = _Evidence(spec, sample, verdicts, stopped)
        fault = evidence.fault if outcome.passed else f"it cannot be tried ({outcome.actual})"
        if fault and guard.is_model_written:
            dropped.append(Dropped(guard.words, fault))
            continue
        kept.append(replace(guard, is_tried=evidence.is_complete, evidence=fault or evidence.words))
        stopped = stopped | {call for call, verdict in verdicts.items() if verdict == REFUSES}
    return kept, dropped


def _needed_by(guard: Guard, spec: Specification) -> str | None:
    """Name the values that a guard works on, if plain witnesses cannot stand for them."""
    if guard.is_model_written:
        return None
    sorts = spec.facts[guard.condition.parameter].declared
    if sorts & {Kind.DURATION, Kind.DATE}:
        return "dates or durations"
    return "arrays" if guard.condition.arrays or Kind.FRAME in sorts else None


def _tried(
    guards: Sequence[Guard],
    inputs: list[Arguments],
    spec: Specification,
    module: Module,
    settings: Settings,
) -> list[SnippetOutcome]:
    trials = [_trial_of(guard, spec, module) for guard in guards]
    if not inputs or all(_is_bounded(guard.condition) for guard in guards):
        return [SnippetOutcome(True, actual=harness.verdicts(*trial, inputs)) for trial in trials]
    table = ", ".join(value_code(dict(call)) for call in inputs)
    program = [Piece(1, f"{inspect.getsource(harness)}\nINPUTS = [{table}]")]
    snippets = [Snippet(Mode.OBSERVE, f"verdicts(*{trial!r}, INPUTS)") for trial in trials]
    return run_program(program, snippets, replace(settings, example_setup="", trusts_code=False))


def _is_bounded(condition: Condition) -> bool:
    """Whether its guard is wholly our own code, and so quick that it needs no sandbox."""
    predicates = [condition.predicate, *condition.unless, condition.when or c.ANYTHING]
    return not any(
        isinstance(part, c.Holds | c.Matches)
        or any(isinstance(value, c.Arithmetic) for value in _limits(part))
        for predicate in predicates
        for part in c.walk(predicate)
    )


def _limits(predicate: c.Predicate) -> Iterable[object]:
    return predicate.dimensions if isinstance(predicate, c.HasShape) else structs.astuple(predicate)


def _samples(guards: Sequence[Guard], spec: Specification) -> Iterator[_Sample]:
    meanings = {guard: _meaning(guard, spec) for guard in guards}
    stated = read_specification(spec.text, spec.signature).conditions
    by_rule = {it.rule: it for it in [*stated, *(it for m in meanings.values() for it in m)]}
    search = Search(spec, by_rule.values())
    for guard, meaning in meanings.items():
        found = [search.around(it) for it in meaning if not _needed_by(guard, spec)]
        witnesses = Witnesses(
            tuple(call for it in found for call in it.inside),
            tuple(call for it in found for call in it.outside),
        )
        if guard.is_model_written:
            is_sound = not search.guessed
            yield _Sample(
                witnesses if is_sound else Witnesses(),
                valid_inputs(search),
                search.trials(guard.condition),
            )
        else:
            own = guard.condition.parameters
            is_whole = all(spec.facts[it].declared <= _LITERALS for it in spec.signature.names)
            is_whole &= not search.guessed.difference(own)
            yield _Sample(witnesses, about=() if is_whole else own)


def _meaning(guard: Guard, spec: Specification) -> list[Condition]:
    """Return what the guard should do, in a form that does not come from its own code."""
    if guard.is_model_written:
        return typed_reading(guard.words, guard.condition.span, spec)
    return [guard.condition]


def _trial_of(guard: Guard, spec: Specification, module: Module) -> tuple[str, str]:
    """Return the imports and the code for one guard. The user's exceptions and sentinels get stand-ins."""
    tree = parse(guard.code)
    for node in ast.walk(tree):
        if isinstance(node, ast.Raise):
            node.exc = ast.Name(harness.REFUSAL)
    present = (item for _, statement in module.statements for item in imports_in(statement))
    used = names_in(tree) - set(spec.signature.names)
    imports = [
        item
        for item in (*present, *guard.imports)
        if item.binding in used and item.module in _OWN_MODULES
    ]
    defaults = (
        p for it in guard.condition.unless for p in c.walk(it) if isinstance(p, c.IsDefault)
    )
    sentinels = {it.name for it in defaults if it.name.isidentifier()}
    preamble = [*(it.statement for it in imports), *(f"{n} = object()" for n in sorted(sentinels))]
    return "\n".join(preamble), ast.unparse(tree)


@dataclass(frozen=True)
class _Evidence:
    spec: Specification
    sample: _Sample
    verdicts: dict[str, str]
    stopped: set[str]
    """The inputs that an earlier guard refuses, and that this one never sees."""

    @property
    def fault(self) -> str | None:
        inside, outside = self.sample.witnesses.inside, self.sample.witnesses.outside
        if crashed := self._those(CRASHES, [*inside, *self.sample.valid]):
            return f"it crashes on {self._shown(crashed[0])}"
        if refused := self._those(REFUSES, inside):
            return f"it refuses {self._shown(refused[0])}, which keeps the condition"
        tried = {self.verdicts.get(repr(call), UNKNOWN) for call in (*outside, *self.sample.trials)}
        if self.sample.trials and not tried & {REFUSES, UNKNOWN}:
            return f"it refused none of {len(self.sample.trials)} inputs made to break it"
        return None

    @property
    def is_complete(self) -> bool:
        inside, outside = self.sample.witnesses.inside, self.sample.witnesses.outside
        wanted = [*((call, ALLOWS) for call in inside), *((call, REFUSES) for call in outside)]
        return bool(inside and outside) and all(
            self.verdicts.get(repr(call)) == verdict for call, verdict in wanted
        )

    @property
    def words(self) -> str:
        inside, outside = self.sample.witnesses.inside, self.sample.witnesses.outside
        if self.is_complete:
            return f"it refuses {self._shown(outside[0])} and allows {self._shown(inside[0])}"
        for verdict, verb in ((ALLOWS, "allows"), (CRASHES, "crashes on")):
            if missed := self._those(verdict, outside):
                return f"it {verb} {self._shown(missed[0])}"
        if refused := self._those(REFUSES, self.sample.trials):
            return f"it refuses {self._shown(refused[0])}, but its edges are not known"
        sides = [side for side, found in (("inside", inside), ("outside", outside)) if not found]
        return f"no witness was found {listed(sides, 'or')} it" if sides else "it needs an object"

    def _those(self, verdict: str, calls: Sequence[Arguments]) -> list[Arguments]:
        reaching = (call for call in calls if repr(call) not in self.stopped)
        return [call for call in reaching if self.verdicts.get(repr(call)) == verdict]

    def _shown(self, arguments: Arguments) -> str:
        signature = self.spec.signature
        if self.sample.about:
            named = (name for name in self.sample.about if name in arguments)
            return one_line(", ".join(f"{it}={value_code(arguments[it])}" for it in named), 60)
        return one_line(call_code(signature.called_as, signature, arguments), 60)
