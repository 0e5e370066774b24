"""Screening: run a function's examples, and drop each guard that would stop one of them.

The sandbox gets a copy of the module in which a hook stands in for each function's guards. The hook
tries every test by itself, so that one guard cannot hide the next.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from slice_engine.actions.guard.arguments import ArgumentCode
from slice_engine.base.settings import Settings
from slice_engine.base.wording import one_line
from slice_engine.contract.conditions import Condition
from slice_engine.contract.fragments import UnwritableError
from slice_engine.contract.ordering import in_guard_order
from slice_engine.contract.words import to_words
from slice_engine.emit.conventions import Conventions, conventions_for
from slice_engine.emit.guard import Dropped, Guard
from slice_engine.emit.insertion import with_stand_ins
from slice_engine.emit.write import GuardWriter
from slice_engine.readers.docstring.specification import Specification
from slice_engine.runtime.sandbox.inside.session import NEEDS_BODY, SCREEN, SCREENED
from slice_engine.runtime.sandbox.run import run_for_each
from slice_engine.runtime.sandbox.snippets import Mode, Snippet, SnippetOutcome
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module


class Screening:
    """One function's remaining guards, in order, and those that have been dropped."""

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
        self.key = module.key_of(function)
        self.guards: list[Guard] = []
        self.dropped: list[Dropped] = []
        self._writer = GuardWriter(spec.facts, module, function, conventions)
        self._conditions = list(dict.fromkeys(map(self._writer.with_precautions, conditions)))
        self._write_guards()
        self._arguments = None if runs_body else ArgumentCode(module, function)
        examples = [example.snippet for example in spec.examples if not example.expects_exception]
        self._steps = [
            (snippet, example.source)
            for example in examples
            for snippet in (self._arguments.cut_down(example) if self._arguments else [example])
        ]

    @property
    def has_work(self) -> bool:
        return bool(self.guards and (self._steps or (self._arguments and self._arguments.calls)))

    @property
    def hook(self) -> str:
        tests = ", ".join(f"lambda: ({guard.test})" for guard in self.guards)
        return f"if {SCREEN}({tuple(self.key)}, {tests}):\n    return"

    @property
    def snippets(self) -> list[Snippet]:
        opening = f"{SCREENED} = {tuple(self.key)}, {self._arguments is not None}"
        return [Snippet(Mode.SETUP, opening), *(snippet for snippet, _ in self._steps)]

    def drop_refusing(self, outcomes: Sequence[SnippetOutcome]) -> bool:
        """Drop the guards that stop an example. Return whether the rest must be screened again."""
        reasons: dict[int, str] = {}
        for index, how, example in self._objections(outcomes[1:]):
            # An example that catches an exception passes bad input on purpose.
            if not example.startswith(("try:", "with ")):
                reasons.setdefault(index, f"it {how} the example {one_line(example, 60)}")
        faults = {self.guards[index].condition: reasons[index] for index in sorted(reasons)}
        # The other guards were written relying on the type checks, so they change without one.
        of_types = {condition: why for condition, why in faults.items() if condition.is_type_check}
        self._drop(of_types or faults)
        self._write_guards()
        return bool(of_types)

    def _objections(self, outcomes: Sequence[SnippetOutcome]) -> Iterator[tuple[int, str, str]]:
        """Yield a guard's index, what it does to an example, and that example."""
        runs = list(zip(self._steps, outcomes, strict=True))
        for (_, example), outcome in runs:
            yield from ((index, how, example) for index, how in outcome.refusals)
        if not self._arguments:
            return
        for (snippet, example), outcome in runs:
            # If it failed on the None that the skipped body gave, its later calls were never made.
            failed_on_none = outcome.raised and "NoneType" in outcome.actual
            if failed_on_none and self._arguments.may_call_again(snippet.source):
                yield from ((index, NEEDS_BODY, example) for index in range(len(self.guards)))
        for call in self._arguments.calls:
            for index, guard in enumerate(self.guards):
                if call.may_be_stopped_by(guard):
                    yield index, NEEDS_BODY, call.example

    def _write_guards(self) -> None:
        """A guard may rely on earlier ones, so all are written again if one cannot be written."""
        guards, faults = {}, {}
        for condition in in_guard_order(self._conditions):
            try:
                guard = self._writer.write(condition)
                guards[guard.test] = guard  # "1-D" and "of shape (n,)" give the same test.
            except UnwritableError as error:
                faults[condition] = str(error)
        self.guards = list(guards.values())
        if faults:
            self._drop(faults)
            self._write_guards()

    def _drop(self, faults: Mapping[Condition, str]) -> None:
        self.dropped += [Dropped(to_words(condition), why) for condition, why in faults.items()]
        unwanted = {(condition.rule, condition.when) for condition in faults}
        self._conditions = [
            condition
            for condition in self._conditions
            if (condition.rule, condition.when) not in unwanted
        ]


def screened_guards(
    conditions: Sequence[Condition],
    spec: Specification,
    module: Module,
    function: Function,
    settings: Settings,
    *,
    may_run: bool,
) -> tuple[list[Guard], list[Dropped]]:
    """Screen the guards of a generated body. It has been run already, so its examples run whole."""
    if not conditions:
        return [], []
    conventions = conventions_for(module.path, settings)
    screening = Screening(conditions, spec, module, function, conventions, runs_body=True)
    if may_run:
        screen([screening], module, settings)
    return screening.guards, screening.dropped


def screen(screenings: Sequence[Screening], module: Module, settings: Settings) -> None:
    """Run the examples of a module's functions together, since loading it is what takes time."""
    if any(guard.is_model_written for screening in screenings for guard in screening.guards):
        settings = replace(settings, trusts_code=False)
    while screenings:
        hooked, ready = module, []
        for screening in (screening for screening in screenings if screening.has_work):
            if changed := with_stand_ins([screening.hook], screening.guards, hooked, screening.key):
                hooked = changed
                ready.append(screening)
        outcomes = run_for_each(
            hooked, {screening.key: screening.snippets for screening in ready}, settings
        )
        screenings = [
            screening for screening in ready if screening.drop_refusing(outcomes[screening.key])
        ]
