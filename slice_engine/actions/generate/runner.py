"""Gather the evidence on a candidate: run it on the examples and on valid inputs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

from slice_engine.actions.generate.body import Body, UnusableError, body_from
from slice_engine.actions.generate.candidate import Candidate, Observation
from slice_engine.actions.generate.examples import (
    are_discriminating,
    examples_for_a_body,
    imports_as_examples,
)
from slice_engine.actions.generate.loading import Loading
from slice_engine.actions.generate.own_checks import without_refuted_checks
from slice_engine.actions.generate.promises import with_reworded_promises
from slice_engine.actions.generate.recursion import recurses
from slice_engine.actions.probe.attempts import attempt, promised_type
from slice_engine.actions.probe.promises import broken_in, promises_of
from slice_engine.actions.results import ExampleResult
from slice_engine.base.errors import SliceError
from slice_engine.base.settings import Settings
from slice_engine.base.wording import one_line
from slice_engine.checks.violating_call import violating_calls
from slice_engine.readers.docstring.specification import Specification, specify
from slice_engine.readers.promises.reading import Promises, promise_words
from slice_engine.runtime.models.protocol import Model, Reply
from slice_engine.runtime.sandbox.run import run_snippets
from slice_engine.runtime.sandbox.snippets import SnippetOutcome
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import parse
from slice_engine.witnesses.contrasts import contrasting_calls
from slice_engine.witnesses.doubts import doubted
from slice_engine.witnesses.exploration import Call, Exploration
from slice_engine.witnesses.inputs import Inputs
from slice_engine.witnesses.observe import observe
from slice_engine.witnesses.usages import starts_in_project
from slice_engine.workspace.workspace import Workspace

_MOST_INPUTS = 50
_MOST_WRITTEN_CALLS = 80
_SHARE_OF_TIMEOUT_FOR_GUESSES = 0.25  # An odd input often makes a right body loop for ever.


@dataclass
class CandidateRunner:
    """Runs candidates in the function's place. Identical bodies run once."""

    spec: Specification
    module: Module
    function: Function
    settings: Settings
    workspace: Workspace
    drops_refuted_checks: bool = False

    def __post_init__(self) -> None:
        self.settings = replace(self.settings, trusts_code=False)
        self.loading = Loading(self.module, self.function, self.settings)
        self._examples = examples_for_a_body(self.spec)
        self._model: Model | None = None
        self._scored, self._observed = cache(self._score), cache(self._observe)
        self._contrasted = cache(self._contrast)

    def read_promises_with(self, model: Model) -> None:
        """The model is asked later, and only if a candidate gets as far as the valid inputs."""
        self._model = model

    def scored(self, number: int, reply: Reply) -> Candidate:
        try:
            body = body_from(reply, self.module, self.function)
        except UnusableError as error:
            return Candidate(number, reply, problem=str(error))
        if self.drops_refuted_checks and self._scored(body).failures:
            body = without_refuted_checks(body, lambda variant: self._scored(variant).score)
        return replace(self._scored(body), number=number, reply=reply)

    def observed(self, candidate: Candidate) -> Candidate:
        return replace(
            self._observed(candidate.body), number=candidate.number, reply=candidate.reply
        )

    def contrasted(self, tied: list[Candidate]) -> list[Candidate]:
        """Run the candidates on more inputs, which are made from their own code."""
        bodies = tuple(dict.fromkeys(candidate.body for candidate in tied))
        more = self._contrasted(bodies)
        return [
            replace(candidate, observations=(*candidate.observations, *more[candidate.body]))
            for candidate in tied
            if candidate.body
        ]

    def accepts_at_once(self, candidate: Candidate, *, with_inputs: bool) -> bool:
        """Whether there is evidence for a candidate, and none against it."""
        if not (are_discriminating(self._examples) and candidate.score) or candidate.failures:
            return False
        seen = self.observed(candidate) if with_inputs else candidate
        faults = seen.faults if seen.can_be_called else seen.failing_calls
        return not (faults or seen.overflows)

    def _score(self, body: Body) -> Candidate:
        candidate = Candidate(0, Reply(""))  # Many replies may hold this body.
        error = self._loading_error(body)
        if error and body.imports:
            error = self._loading_error(body := body.with_imports_inside())
        if error:
            return replace(candidate, problem=f"the module would no longer load: {error}")
        examples = [*self._examples, *imports_as_examples(body)]
        snippets = [example.snippet for example in examples]
        outcomes = run_snippets(*self._with(body), snippets, self.settings, give_up=True)
        pairs = list(zip(examples, outcomes, strict=True))
        score = sum(outcome.passed and not example.is_setup for example, outcome in pairs)
        failures = tuple(ExampleResult.of(*pair) for pair in pairs if not pair[1].passed)
        return replace(candidate, body=body, score=score, failures=failures)

    def _loading_error(self, body: Body) -> str | None:
        if not (body.imports or body.state or self.loading.runs_the_function):
            return None
        return self.loading.error_after(body.change(self.module, self.function))

    def _observe(self, body: Body) -> Candidate:
        module, function = self._with(body)
        run = partial(observe, module, function, settings=self.settings, give_up=True)
        large = self._exploration.large_calls() if recurses(body.code, function) else []
        errors = [outcome.raised.name for outcome in run([*_by_code(large)]) if outcome.raised]
        outcomes = dict(zip(self._calls, run([*self._calls]), strict=True))
        broken = self._broken_promises(body, self._calls)
        # The examples' own results are right, so a promise that they break was misread.
        examples = (code for code, call in self._calls.items() if _is_an_example(call))
        misread = {words for code in examples for words in broken[code]}
        observations = (
            Observation(
                code,
                outcome,
                is_crash=self._is_crash(outcome),
                is_guess=bool(self._calls[code].guessed),
                broken_promise=min(broken[code] - misread, default=""),
            )
            for code, outcome in outcomes.items()
        )
        return replace(
            self._scored(body),
            observations=tuple(observations),
            failing_calls=self._failing_calls(module, function),
            overflows="RecursionError" in errors,
        )

    def _contrast(self, bodies: tuple[Body, ...]) -> dict[Body, list[Observation]]:
        routine = self.workspace.routine(self.module, self.function)
        written = starts_in_project(self.workspace, routine, _MOST_WRITTEN_CALLS)
        trees = [parse(body.code) for body in bodies]
        calls = _by_code(contrasting_calls(self._exploration, written, trees))
        # A body is given up once it hangs, which is likeliest on a negative or a large number.
        codes = [code for code in calls if code not in self._calls]
        codes.sort(key=lambda code: (not calls[code].is_small, "-" in code))
        return {body: self._guesses(body, {code: calls[code] for code in codes}) for body in bodies}

    def _guesses(self, body: Body, calls: dict[str, Call]) -> list[Observation]:
        timeout = self.settings.example_timeout * _SHARE_OF_TIMEOUT_FOR_GUESSES
        settings = replace(self.settings, example_timeout=timeout)
        outcomes = observe(*self._with(body), [*calls], settings, give_up=True)
        broken = self._broken_promises(body, calls)
        return [
            Observation(call, outcome, self._is_crash(outcome), True, min(broken[call], default=""))
            for call, outcome in zip(calls, outcomes, strict=True)
        ]

    def _failing_calls(self, module: Module, function: Function) -> tuple[str, ...]:
        routine = self.workspace.routine(module, function)
        return tuple(
            f"`{one_line(finding.location.text, 100)}`: {finding.message}"
            for finding in violating_calls(self.workspace, routine.part)
            # A recursion may leave the contract, since it will run behind the guards.
            if finding.location.span.overlaps(function.span) and finding.routine is not routine
        )

    def _is_crash(self, outcome: SnippetOutcome) -> bool:
        raised = outcome.raised
        is_documented = raised and raised.is_deliberate and raised.name in self.spec.text
        return not (outcome.passed or is_documented)

    def _broken_promises(self, body: Body, calls: dict[str, Call]) -> dict[str, set[str]]:
        """Return, for each call, the promises that its result breaks, as `probe` finds them."""
        broken: dict[str, set[str]] = {code: set() for code in calls}
        annotation = promised_type(self.function)
        if not (calls and (annotation or self._promises.conditions)):
            return broken
        try:
            attempts = attempt(*self._with(body), [*calls.values()], self.settings)
        except SliceError:  # The module did not load, which the crashes of these calls show.
            return broken
        for words, made in zip(broken.values(), attempts, strict=True):
            words.update(map(promise_words, broken_in(made, self._promises, self.spec.signature)))
            if made.wrong_type:
                words.add(f"the result must be {annotation}")
        return broken

    @cached_property
    def _calls(self) -> dict[str, Call]:
        return _by_code(call for call in self._exploration.calls(_MOST_INPUTS) if call.is_small)

    @cached_property
    def _exploration(self) -> Exploration:
        # Inputs come from typed conditions, which the rules give whatever the reader is.
        conditions = self.spec.conditions or None
        inputs = Inputs(self.module, self.function, self.workspace, conditions)
        # A sentence that the model has read leaves no more doubt than one that the rules have.
        spec = self.spec if conditions else specify(self.function)
        promised = (promise.span for promise in self._promises.conditions)
        return replace(inputs.exploration, held=doubted(spec, promised))

    @cached_property
    def _promises(self) -> Promises:
        read = promises_of(self.function)
        if not self._model:
            return read
        return with_reworded_promises(read, self._model, self.module, self.function)

    def _with(self, body: Body) -> tuple[Module, Function]:
        return body.change(self.module, self.function).applied(self.module)


def _by_code(calls: Iterable[Call]) -> dict[str, Call]:
    """Key the calls by their code, the shortest first."""
    return {"\n".join(call.source): call for call in sorted(calls, key=lambda call: len(call.code))}


def _is_an_example(call: Call) -> bool:
    return call.start.is_example and not call.changed
