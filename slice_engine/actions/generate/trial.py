"""Try a candidate on the examples, and on valid witnesses."""

from dataclasses import dataclass, replace
from functools import cached_property

from slice_engine.actions.generate.candidate import Body, UnusableError, body_from
from slice_engine.actions.probe.promises import broken_by, promises_of
from slice_engine.actions.results import ExampleResult
from slice_engine.base.settings import Settings
from slice_engine.contract.evaluate import Arguments, holds
from slice_engine.readers.docstring.examples import Example
from slice_engine.readers.docstring.specification import Specification
from slice_engine.readers.promises.reading import Promises
from slice_engine.runtime.models.protocol import Reply
from slice_engine.runtime.sandbox.run import run_snippets
from slice_engine.runtime.sandbox.snippets import Outcome
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import UNKNOWN, literal_value, parse_expression
from slice_engine.witnesses.calls import call_code, callee_code
from slice_engine.witnesses.observe import observe
from slice_engine.witnesses.search import Search
from slice_engine.witnesses.variety import valid_inputs


@dataclass(frozen=True)
class Candidate:
    number: int
    reply: Reply
    body: Body | None = None
    problem: str | None = None
    """Why there is no body."""
    score: int = 0
    failures: tuple[ExampleResult, ...] = ()
    observed: tuple[Outcome, ...] = ()
    """What it did on each witness. Only candidates that tie on the examples are tried."""
    broken_promises: int = 0
    """On how many witnesses its result was not what the docstring says of it."""
    diff_lp: float | None = None

    @property
    def crashes(self) -> int:
        return sum(not outcome.passed for outcome in self.observed)


class Trial:
    """Runs candidates in the function's place. Identical bodies run once."""

    def __init__(
        self, spec: Specification, module: Module, function: Function, settings: Settings
    ) -> None:
        self._spec, self._module, self._function, self._settings = spec, module, function, settings
        self._examples = [it for it in spec.examples if not _is_for_a_guard(it, spec)]
        self._scored: dict[Body, Candidate] = {}
        self._observed: dict[Body, tuple[Outcome, ...]] = {}

    def scored(self, number: int, reply: Reply) -> Candidate:
        try:
            body = body_from(reply, self._module, self._function)
        except UnusableError as error:
            return Candidate(number, reply, problem=str(error))
        if body not in self._scored:
            snippets = [example.snippet for example in self._examples]
            outcomes = run_snippets(*self._with(body), snippets, self._settings, give_up=True)
            pairs = list(zip(self._examples, outcomes, strict=True))
            score = sum(outcome.passed and not example.is_setup for example, outcome in pairs)
            failures = tuple(ExampleResult.of(*pair) for pair in pairs if not pair[1].passed)
            self._scored[body] = Candidate(number, reply, body, score=score, failures=failures)
        return replace(self._scored[body], number=number, reply=reply)

    def observed(self, candidate: Candidate) -> Candidate:
        body = candidate.body
        assert body
        if body not in self._observed:
            outcomes = observe(*self._with(body), self.calls, self._settings, give_up=True)
            self._observed[body] = tuple(outcomes)
        observed = self._observed[body]
        broken = sum(map(self._breaks_a_promise, self._inputs.values(), observed))
        return replace(candidate, observed=observed, broken_promises=broken)

    @property
    def calls(self) -> list[str]:
        return list(self._inputs)

    @cached_property
    def _inputs(self) -> dict[str, Arguments]:
        """The valid witnesses by their calls, the shortest first."""
        callee = callee_code(self._module, self._function)
        inputs = valid_inputs(Search(self._spec)) if callee else []
        calls = {call_code(callee or "", self._spec.signature, it): it for it in inputs}
        return {call: calls[call] for call in sorted(calls, key=len)}

    @cached_property
    def _promises(self) -> Promises:
        return promises_of(self._function)

    def _breaks_a_promise(self, arguments: Arguments, outcome: Outcome) -> bool:
        result = literal_value(parse_expression(outcome.actual)) if outcome.passed else UNKNOWN
        return result is not UNKNOWN and bool(
            broken_by(result, arguments, self._promises, self._spec.signature)
        )

    def _with(self, body: Body) -> tuple[Module, Function]:
        return body.change(self._module, self._function).applied(self._module)


def _is_for_a_guard(example: Example, spec: Specification) -> bool:
    """An expected exception is a guard's job where the input breaks, or may break, the contract."""
    if not example.expects_exception:
        return False
    return any(holds(it, call) is not True for it in spec.conditions for call in example.calls)
