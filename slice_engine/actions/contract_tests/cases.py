"""Decide what each witness should do, having seen what the function does with it."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

from slice_engine.base.errors import SliceError
from slice_engine.base.settings import Settings
from slice_engine.base.wording import one_line
from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import Arguments, Truth, judge
from slice_engine.contract.words import to_words
from slice_engine.decision.decide import Decision, State, decide, in_order
from slice_engine.emit.conventions import conventions_for
from slice_engine.emit.message import GOT
from slice_engine.emit.write import exception_for
from slice_engine.readers.docstring.specification import specify
from slice_engine.runtime.sandbox.snippets import Outcome, Raised
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import walk_scope
from slice_engine.witnesses.calls import call_code, callee_code, member_code
from slice_engine.witnesses.observe import observe
from slice_engine.witnesses.search import Search, Witnesses
from slice_engine.workspace.workspace import Workspace

_MOST_TRIALS = 40


@dataclass(frozen=True)
class Case:
    arguments: Arguments
    raised: Raised | None = None
    """For an outside witness, the refusal. For an inside one, the accident that it meets."""


@dataclass(frozen=True)
class Edge:
    words: str
    inside: tuple[Case, ...]
    outside: tuple[Case, ...]


@dataclass
class Suite:
    module: Module
    function: Function
    callee: str
    edges: list[Edge] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What is not tested, and which tests will fail."""


def suite_for(
    module: Module, function: Function, settings: Settings, workspace: Workspace | None = None
) -> Suite:
    spec = specify(function)
    if not spec.conditions:
        raise SliceError("no condition was read from its docstring")
    suite = Suite(module, function, _callee(module, function))
    search = Search(spec)
    workspace = workspace or Workspace(python=settings.python)
    decisions = decide(workspace, workspace.routine(module, function))
    for decision in in_order(decisions):
        suite.edges += _EdgeFinder(suite, search, decision, settings).edges()
    return suite


def is_generator(function: Function) -> bool:
    return any(isinstance(n, ast.Yield | ast.YieldFrom) for n in walk_scope(*function.node.body))


def _callee(module: Module, function: Function) -> str:
    if not all(scope.is_class for scope in function.scopes):
        raise SliceError("a test cannot reach a function that is defined inside another")
    if isinstance(function.node, ast.AsyncFunctionDef) and is_generator(function):
        raise SliceError("tests for asynchronous generators are not supported")
    reach = member_code if function.signature.is_setter else callee_code
    if function.is_declaration or not (callee := reach(module, function)):
        raise SliceError("there is no known way to call it; add an example that does")
    return callee


@dataclass
class _EdgeFinder:
    suite: Suite
    search: Search
    decision: Decision
    settings: Settings

    @property
    def condition(self) -> Condition:
        return self.decision.condition

    def edges(self) -> Iterator[Edge]:
        witnesses = self.search.around(self.condition)
        if not witnesses.outside:
            witnesses = self._by_trial(witnesses)
        inside = tuple(self._inside(witnesses.inside))
        outside = tuple(self._outside(witnesses.outside))
        if not witnesses.outside:
            self._note("no input was found that breaks it")
        if inside or outside:
            yield Edge(to_words(self.condition), inside, outside)

    def _by_trial(self, found: Witnesses) -> Witnesses:
        """For a pattern or a path, only the guard itself can tell which inputs are outside."""
        starts = self.search.starts[:1]
        if not starts or judge(self.condition, starts[0]) is not Truth.UNKNOWN:
            return found
        trials = [
            call for call in self.search.trials(self.condition) if self.search.is_valid(call)
        ][:_MOST_TRIALS]
        message = self.condition.message or to_words(self.condition)
        seen = zip(trials, self._observed(trials), strict=True)
        refused = [call for call, it in seen if it.raised and it.raised.message.startswith(message)]
        return Witnesses(tuple(starts), tuple(refused[:2]))

    def _inside(self, calls: tuple[Arguments, ...]) -> Iterator[Case]:
        for call, outcome in zip(calls, self._observed(calls), strict=True):
            raised = outcome.raised
            if outcome.passed:
                yield Case(call)
            elif not raised:
                self._note(f"{self._shown(call)} is left out, since {outcome.actual}")
            elif not (raised.is_deliberate and raised.is_own) or self.suite.function.is_stub:
                yield Case(call, raised)
            elif self.search.is_decided(call) and not self.search.guessed:
                self._note(
                    f"{self._shown(call)} keeps the contract but is refused, so a test fails"
                )
                yield Case(call)

    def _outside(self, calls: tuple[Arguments, ...]) -> Iterator[Case]:
        state = State.GUARD if self.suite.function.is_stub else self.decision.state
        for call, outcome in zip(calls, self._observed(calls), strict=True):
            raised = outcome.raised
            if raised and raised.is_deliberate and not self.suite.function.is_stub:
                yield Case(call, raised._replace(message=raised.message.partition(GOT)[0]))
            elif raised and state is State.ENFORCED:
                # A check such as operator.index(n) refuses in words that vary with the version.
                yield Case(call, raised._replace(message=""))
            elif state in (State.HELD_BACK, State.UNKNOWN):
                self._note(f"it is not enforced, since {self.decision.reason}")
            else:
                remedy = "slice guard adds its guard" if state is State.GUARD else "it is mended"
                self._note(f"its test fails until {remedy}")
                yield Case(call, self._refusal_to_come())

    def _refusal_to_come(self) -> Raised:
        style = conventions_for(self.suite.module.path, self.settings).style
        name = exception_for(self.condition, self.suite.module, style)
        if self.suite.function.signature.is_coercing and name == "AssertionError":
            name = "ValueError"  # pydantic wraps it in its ValidationError.
        origin = "" if name.partition(".")[0] in self.suite.module.bindings else "builtins"
        return Raised(origin, name, self.condition.message or to_words(self.condition), True, True)

    def _observed(self, calls: tuple[Arguments, ...] | list[Arguments]) -> list[Outcome]:
        suite = self.suite
        codes = [call_code(suite.callee, suite.function.signature, call) for call in calls]
        is_bound = suite.callee.endswith(f").{suite.function.name}")
        # The callee comes first by itself, so that its own failure is not taken for a refusal.
        first, *outcomes = observe(
            suite.module, suite.function, [suite.callee, *codes], self.settings, give_up=False
        )
        if not first.passed:
            advice = "; add an example that makes an instance" * is_bound
            raise SliceError(f"it cannot be called ({one_line(first.actual, 200)}){advice}")
        return outcomes

    def _shown(self, call: Arguments) -> str:
        signature = self.suite.function.signature
        return one_line(call_code(signature.called_as, signature, call), 80)

    def _note(self, remark: str) -> None:
        note = f"{to_words(self.condition)}: {remark}"
        self.suite.notes += [note] * (note not in self.suite.notes)
