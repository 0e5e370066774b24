"""Screening: try each guard by itself on the inputs of the examples that expect a result."""

import contextlib
from collections.abc import Mapping, Sequence

from slice_engine.base.errors import SliceError
from slice_engine.base.settings import Settings
from slice_engine.base.wording import one_line
from slice_engine.contract.conditions import Condition
from slice_engine.contract.fragments import UnwritableError
from slice_engine.contract.ordering import in_guard_order
from slice_engine.contract.words import to_words
from slice_engine.emit.conventions import Conventions, conventions_for
from slice_engine.emit.guard import Dropped, Guard
from slice_engine.emit.insertion import placing
from slice_engine.emit.write import GuardWriter
from slice_engine.readers.docstring.specification import Specification
from slice_engine.runtime.sandbox.inside.session import SCREEN
from slice_engine.runtime.sandbox.run import run_for_each
from slice_engine.runtime.sandbox.snippets import Outcome
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module


class Sieve:
    """One function's guards, in order, and those that have been dropped so far."""

    def __init__(
        self,
        conditions: Sequence[Condition],
        spec: Specification,
        module: Module,
        function: Function,
        conventions: Conventions,
    ) -> None:
        self.function = function
        self.snippets = [it.snippet for it in spec.examples if not it.expects_exception]
        self.guards: list[Guard] = []
        self.dropped: list[Dropped] = []
        self._writer = GuardWriter(spec.facts, module, function, conventions)
        self._conditions = list(dict.fromkeys(map(self._writer.in_place, conditions)))
        self._write()

    def sift(self, outcomes: Sequence[Outcome], first: int) -> bool:
        """Drop what stops an example, given our guards' first number. Say if some are new."""
        faults: dict[int, str] = {}
        for snippet, outcome in zip(self.snippets, outcomes, strict=True):
            # An example that catches an exception passes bad input on purpose.
            if not snippet.source.startswith(("try:", "with ")):
                example = one_line(snippet.source, 60)
                faults = {
                    n: f"it {how} the example {example}" for n, how in outcome.refusals
                } | faults
        own = {it.condition: faults[n] for n, it in enumerate(self.guards, first) if n in faults}
        # Later guards were written relying on the type checks, so without one they are redone.
        of_types = {it: why for it, why in own.items() if it.is_type_check}
        self._drop(of_types or own)
        self._write()
        return bool(of_types)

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
    """Return the guards that stop no example, in order, and the others with the reason."""
    if not conditions:
        return [], []
    sieve = Sieve(conditions, spec, module, function, conventions_for(module.path, settings))
    screen([sieve] * may_run, module, settings)
    return sieve.guards, sieve.dropped


def screen(sieves: Sequence[Sieve], module: Module, settings: Settings) -> None:
    """Run the examples of a module's functions together, since loading it is what takes time."""
    while sieves := [it for it in sieves if it.guards and it.snippets]:
        watched, firsts = _watched(sieves, module)
        functions = {it: watched.keyed(module.key_of(it.function)) for it in firsts}
        outcomes = run_for_each(watched, {functions[it]: it.snippets for it in firsts}, settings)
        sieves = [it for it, first in firsts.items() if it.sift(outcomes[functions[it]], first)]


def _watched(sieves: Sequence[Sieve], module: Module) -> tuple[Module, dict[Sieve, int]]:
    """Put hooks in place of the guards. Give the number that each function's first guard has."""
    watched, firsts, count = module, {}, 0
    for sieve in sieves:
        tests = ", ".join(f"lambda: ({guard.test})" for guard in sieve.guards)
        with contextlib.suppress(SliceError):  # Its guards cannot go in either, and will say so.
            function = watched.keyed(module.key_of(sieve.function))
            hook = f"{SCREEN}({count}, {tests})"
            watched, _ = placing([hook], sieve.guards, watched, function).applied(watched)
            firsts[sieve] = count
            count += len(sieve.guards)
    return watched, firsts
