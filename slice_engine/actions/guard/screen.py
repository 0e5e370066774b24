"""Screening: try each guard by itself on the inputs of the examples that expect a result."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from slice_engine.actions.guard.arguments import ArgumentCode
from slice_engine.base.errors import SliceError
from slice_engine.base.settings import Settings
from slice_engine.base.wording import one_line
from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import holds
from slice_engine.contract.fragments import UnwritableError
from slice_engine.contract.ordering import in_guard_order
from slice_engine.contract.words import to_words
from slice_engine.emit.conventions import Conventions, conventions_for
from slice_engine.emit.guard import Dropped, Guard
from slice_engine.emit.insertion import placing
from slice_engine.emit.write import GuardWriter
from slice_engine.readers.docstring.specification import Specification
from slice_engine.runtime.sandbox.inside.session import NEEDS_BODY, SCREEN, SKIPPED
from slice_engine.runtime.sandbox.run import run_for_each
from slice_engine.runtime.sandbox.snippets import Mode, Snippet, SnippetOutcome
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.witnesses.search import working_calls


class Sieve:
    """One function's guards, in order, and those that have been dropped so far."""

    def __init__(
        self,
        conditions: Sequence[Condition],
        spec: Specification,
        module: Module,
        function: Function,
        conventions: Conventions,
        *,
        runs_body: bool = False,
    ) -> None:
        self.function = function
        verdicts = [holds(rule, call) for rule in conditions for call in working_calls(spec)]
        self.needs_running = not (verdicts and all(verdicts))
        """False if the examples' arguments are literals that are known to keep the conditions."""
        self._code = None if runs_body else ArgumentCode(module, function)
        snippets = [example.snippet for example in spec.examples if not example.expects_exception]
        self._steps = [step for snippet in snippets for step in self._steps_for(snippet)]
        """Each snippet to run, with the example that it stands for."""
        self.guards: list[Guard] = []
        self.dropped: list[Dropped] = []
        self._writer = GuardWriter(spec.facts, module, function, conventions)
        self._conditions = list(dict.fromkeys(map(self._writer.in_place, conditions)))
        self._write()

    @property
    def has_work(self) -> bool:
        return bool(self.guards and (self._steps or (self._code and self._code.unknown_calls)))

    def snippets(self, first: int) -> list[Snippet]:
        """Return what to run, given our guards' first number."""
        opening = Snippet(Mode.SETUP, f"{SKIPPED} = {first if self._code else None}")
        return [opening, *(snippet for snippet, _ in self._steps)]

    def sift(self, outcomes: Sequence[SnippetOutcome], first: int) -> bool:
        """Drop what stops an example, given our guards' first number. Say if some are new."""
        numbered = dict(enumerate(self.guards, first))
        faults: dict[int, str] = {}
        for number, how, example in self._objections(outcomes[1:], numbered):
            # An example that catches an exception passes bad input on purpose.
            if not example.startswith(("try:", "with ")):
                faults.setdefault(number, f"it {how} the example {one_line(example, 60)}")
        own = {guard.condition: faults[n] for n, guard in numbered.items() if n in faults}
        # Later guards were written relying on the type checks, so without one they are redone.
        of_types = {it: why for it, why in own.items() if it.is_type_check}
        self._drop(of_types or own)
        self._write()
        return bool(of_types)

    def _steps_for(self, snippet: Snippet) -> list[tuple[Snippet, str]]:
        if not self._code:
            return [(snippet, snippet.source)]
        return [
            (Snippet(Mode.SETUP, code), snippet.source) for code in self._code.of(snippet.source)
        ]

    def _objections(
        self, outcomes: Sequence[SnippetOutcome], guards: Mapping[int, Guard]
    ) -> Iterator[tuple[int, str, str]]:
        """Yield a guard's number, what it does to an example, and that example."""
        runs = list(zip(self._steps, outcomes, strict=True))
        for (_, example), outcome in runs:
            yield from ((number, how, example) for number, how in outcome.refusals)
        if not self._code:
            return
        for (snippet, example), outcome in runs:
            # It failed on the skipped body's None, so its later calls were never made.
            if (
                outcome.raised
                and "NoneType" in outcome.actual
                and self._code.may_call_again(snippet.source)
            ):
                yield from ((number, NEEDS_BODY, example) for number in guards)
        for call in self._code.unknown_calls:
            at_risk = (number for number, guard in guards.items() if call.may_be_stopped_by(guard))
            yield from ((number, NEEDS_BODY, call.example) for number in at_risk)

    def _write(self) -> None:
        while True:
            self.guards, faults = [], {}
            for condition in in_guard_order(self._conditions):
                try:
                    self.guards.append(self._writer.write(condition))
                except UnwritableError as error:
                    faults[condition] = str(error)
            if not faults:
                # "1-D, of shape (n,)" says one thing twice.
                self.guards = list({it.test: it for it in self.guards}.values())
                return
            self._drop(faults)

    def _drop(self, faults: Mapping[Condition, str]) -> None:
        self.dropped += [Dropped(to_words(it), why) for it, why in faults.items()]
        unwanted = {(it.rule, it.when) for it in faults}
        self._conditions = [it for it in self._conditions if (it.rule, it.when) not in unwanted]


def screened_guards(
    conditions: Sequence[Condition],
    spec: Specification,
    module: Module,
    function: Function,
    settings: Settings,
    *,
    may_run: bool,
) -> tuple[list[Guard], list[Dropped]]:
    """Return the guards that stop no example, in order, and the others with the reason.

    This is for a new body, which has been run already, so the examples run whole.
    """
    if not conditions:
        return [], []
    conventions = conventions_for(module.path, settings)
    sieve = Sieve(conditions, spec, module, function, conventions, runs_body=True)
    screen([sieve] * may_run, module, settings)
    return sieve.guards, sieve.dropped


def screen(sieves: Sequence[Sieve], module: Module, settings: Settings) -> None:
    """Run the examples of a module's functions together, since loading it is what takes time."""
    if any(guard.is_model_written for sieve in sieves for guard in sieve.guards):
        settings = replace(settings, trusts_code=False)
    while sieves := [sieve for sieve in sieves if sieve.has_work]:
        watched, firsts = _watched(sieves, module)
        functions = {it: watched.keyed(module.key_of(it.function)) for it in firsts}
        snippets = {functions[sieve]: sieve.snippets(first) for sieve, first in firsts.items()}
        outcomes = run_for_each(watched, snippets, settings)
        sieves = [it for it, first in firsts.items() if it.sift(outcomes[functions[it]], first)]


def _watched(sieves: Sequence[Sieve], module: Module) -> tuple[Module, dict[Sieve, int]]:
    """Put hooks in place of the guards. Give the number that each function's first guard has."""
    watched, firsts, count = module, {}, 0
    for sieve in sieves:
        tests = ", ".join(f"lambda: ({guard.test})" for guard in sieve.guards)
        with contextlib.suppress(SliceError):  # Its guards cannot go in either, and will say so.
            function = watched.keyed(module.key_of(sieve.function))
            hook = f"if {SCREEN}({count}, {tests}):\n    return"
            watched, _ = placing([hook], sieve.guards, watched, function).applied(watched)
            firsts[sieve] = count
            count += len(sieve.guards)
    return watched, firsts
