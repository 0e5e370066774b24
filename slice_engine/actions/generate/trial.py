"""Try a candidate on the examples, and on valid witnesses."""

import ast
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

from slice_engine.actions.generate.candidate import Body, UnusableError, body_from
from slice_engine.actions.generate.loading import Loading
from slice_engine.actions.generate.own_checks import without_refuted_checks
from slice_engine.actions.generate.recursion import recurses
from slice_engine.actions.probe.promises import broken_by, promises_of
from slice_engine.actions.results import ExampleResult
from slice_engine.base.settings import Settings
from slice_engine.contract.evaluate import Arguments, holds
from slice_engine.readers.docstring.examples import Example
from slice_engine.readers.docstring.specification import Specification
from slice_engine.readers.promises.reading import Promises
from slice_engine.runtime.models.protocol import Reply
from slice_engine.runtime.sandbox.run import run_snippets
from slice_engine.runtime.sandbox.snippets import Mode, Snippet, SnippetOutcome
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import UNKNOWN, ImportNode, literal_value, parse, parse_expression
from slice_engine.syntax.text import Span
from slice_engine.witnesses.exploration import Call, Exploration
from slice_engine.witnesses.inputs import Inputs
from slice_engine.witnesses.observe import observe
from slice_engine.workspace.workspace import Workspace

_MOST_INPUTS = 50
NO_PLACE = Span(0, 0)
"""The span of a check that is not in the docstring."""


@dataclass(frozen=True)
class Candidate:
    number: int
    reply: Reply
    body: Body | None = None
    problem: str | None = None
    """Why there is no body."""
    score: int = 0
    failures: tuple[ExampleResult, ...] = ()
    observed: tuple[SnippetOutcome, ...] = ()
    """What it did on each witness. Only candidates that tie on the examples are tried."""
    broken_promises: int = 0
    """On how many witnesses its result was not what the docstring says of it."""
    overflows: bool = False
    """Whether it recurses too deeply on a large valid input."""
    diff_lp: float | None = None

    @property
    def merit(self) -> tuple[int, bool]:
        return self.score, not self.failures

    @property
    def crashes(self) -> int:
        return sum(not outcome.passed for outcome in self.observed)


@dataclass
class Trial:
    """Runs candidates in the function's place. Identical bodies run once."""

    spec: Specification
    module: Module
    function: Function
    settings: Settings
    drops_refuted_checks: bool = False

    def __post_init__(self) -> None:
        self.settings = replace(self.settings, trusts_code=False)
        self.loading = Loading(self.module, self.function, self.settings)
        self._examples = [e for e in self.spec.examples if not _is_for_a_guard(e, self.spec)]
        self._tried, self._seen = cache(self._score), cache(self._observe)

    def scored(self, number: int, reply: Reply) -> Candidate:
        try:
            body = body_from(reply, self.module, self.function)
        except UnusableError as error:
            return Candidate(number, reply, problem=str(error))
        if self.drops_refuted_checks and self._tried(body).failures:
            body = without_refuted_checks(body, lambda variant: self._tried(variant).score)
        return replace(self._tried(body), number=number, reply=reply)

    def observed(self, candidate: Candidate) -> Candidate:
        outcomes, overflows = self._seen(candidate.body)
        broken = sum(map(self._breaks_a_promise, self._valid.values(), outcomes))
        return replace(candidate, observed=outcomes, broken_promises=broken, overflows=overflows)

    def vouches_for(self, candidate: Candidate, *, with_witnesses: bool) -> bool:
        """Whether there is evidence for a candidate, and none against it."""
        answers = {_answer(it.snippet) for it in self._examples if not it.is_setup}
        # Half of all wrong predicates pass examples that expect one answer.
        is_telling = len(answers) > 1 or bool(answers - {"True", "False"})
        if not (is_telling and candidate.score) or candidate.failures:
            return False
        seen = self.observed(candidate) if with_witnesses else candidate
        return not (seen.crashes or seen.broken_promises or seen.overflows)

    def _score(self, body: Body) -> Candidate:
        candidate = Candidate(0, Reply(""))  # Many replies may hold this body.
        harm = self._harm(body)
        if harm and body.imports:
            harm = self._harm(body := body.with_imports_inside())
        if harm:
            return replace(candidate, problem=f"the module would no longer load: {harm}")
        examples = [*self._examples, *_imports_of(body)]
        snippets = [example.snippet for example in examples]
        outcomes = run_snippets(*self._with(body), snippets, self.settings, give_up=True)
        pairs = list(zip(examples, outcomes, strict=True))
        score = sum(outcome.passed and not example.is_setup for example, outcome in pairs)
        failures = tuple(ExampleResult.of(*pair) for pair in pairs if not pair[1].passed)
        return replace(candidate, body=body, score=score, failures=failures)

    def _harm(self, body: Body) -> str | None:
        if not (body.imports or body.state or self.loading.runs_the_function):
            return None
        return self.loading.harm(body.change(self.module, self.function))

    def _observe(self, body: Body) -> tuple[tuple[SnippetOutcome, ...], bool]:
        """Return what it does on the valid inputs, and whether a large one overflows the stack."""
        run = partial(observe, *self._with(body), settings=self.settings, give_up=True)
        large = _by_code(
            self._exploration.large_calls() if recurses(body.code, self.function) else []
        )
        errors = [outcome.raised.name for outcome in run([*large]) if outcome.raised]
        return tuple(run(self.calls)), "RecursionError" in errors

    @property
    def calls(self) -> list[str]:
        return list(self._valid)

    @cached_property
    def _valid(self) -> dict[str, Arguments]:
        calls = self._exploration.calls(_MOST_INPUTS)
        return _by_code([call for call in calls if call.is_small and not call.guessed])

    @cached_property
    def _exploration(self) -> Exploration:
        workspace = Workspace(python=self.settings.python)
        return Inputs(self.module, self.function, workspace, self.spec.conditions).exploration

    @cached_property
    def _promises(self) -> Promises:
        return promises_of(self.function)

    def _breaks_a_promise(self, arguments: Arguments, outcome: SnippetOutcome) -> bool:
        result = literal_value(parse_expression(outcome.actual)) if outcome.passed else UNKNOWN
        return result is not UNKNOWN and bool(
            broken_by(result, arguments, self._promises, self.spec.signature)
        )

    def _with(self, body: Body) -> tuple[Module, Function]:
        return body.change(self.module, self.function).applied(self.module)


def _by_code(calls: list[Call]) -> dict[str, Arguments]:
    """Return each call's arguments by its code, the shortest first."""
    shortest = sorted(calls, key=lambda call: len(call.code))
    return {"\n".join(call.source): call.arguments for call in shortest}


def _imports_of(body: Body) -> list[Example]:
    """An import that fails shows a body wrong, even where the docstring has no example."""
    imports = (it for it in parse(body.code).body if isinstance(it, ImportNode))
    return [Example(Snippet(Mode.SETUP, ast.unparse(it)), NO_PLACE) for it in imports]


def _answer(snippet: Snippet) -> str:
    if snippet.mode is not Mode.ASSERTION:
        return snippet.exception or snippet.expected.strip()
    match parse(snippet.source.strip()).body[-1]:
        case ast.Assert(test=ast.Compare() as test) | ast.Expr(value=ast.Compare() as test):
            return ast.unparse(test.comparators[-1])
        case ast.Assert(test=ast.UnaryOp()):
            return "False"
    return "True"


def _is_for_a_guard(example: Example, spec: Specification) -> bool:
    """An expected exception is a guard's job where the input breaks, or may break, the contract."""
    if not example.expects_exception:
        return False
    return any(holds(it, call) is not True for it in spec.conditions for call in example.calls)
