"""Decide what each witness should do, having seen what the function does with it."""

import ast
import re
from collections.abc import Iterator, Sequence

from slice_engine.actions.contract_tests.files import missing_import_folders
from slice_engine.base.errors import SliceError
from slice_engine.base.settings import Settings
from slice_engine.base.wording import one_line
from slice_engine.contract.evaluate import Arguments, Truth, judge
from slice_engine.contract.words import to_words
from slice_engine.decision.decide import Decision, State, decide, in_order
from slice_engine.emit.conventions import conventions_for
from slice_engine.emit.message import GOT
from slice_engine.emit.suite import Case, Edge, Suite
from slice_engine.emit.write import exception_for
from slice_engine.readers.docstring.specification import specify
from slice_engine.runtime.sandbox.snippets import RaisedException, SnippetOutcome
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import is_generator
from slice_engine.witnesses.calls import Made, call_code, static_callee, value_code
from slice_engine.witnesses.inputs import Inputs
from slice_engine.witnesses.observe import observe
from slice_engine.witnesses.search import Witnesses
from slice_engine.witnesses.values import NOTHING
from slice_engine.workspace.workspace import Workspace

_MOST_TRIALS = 40

_FROM_ICONTRACT = re.compile(r"File .*, line \d+ in .*:\n(.*?)(?:: |:?$)", re.MULTILINE)


def suite_for(
    module: Module, function: Function, settings: Settings, workspace: Workspace | None = None
) -> Suite:
    if not specify(function).conditions:
        raise SliceError("no condition was read from its docstring")
    if not all(scope.is_class for scope in function.scopes):
        raise SliceError("a test cannot reach a function that is defined inside another")
    if isinstance(function.node, ast.AsyncFunctionDef) and is_generator(function.node):
        raise SliceError("tests for asynchronous generators are not supported")
    if function.is_declaration:
        raise SliceError("there is no known way to call it; add an example that does")
    workspace = workspace or Workspace(python=settings.python)
    suite = Suite(module, function, Inputs(module, function, workspace))
    for name in suite.inputs.lacking:
        suite.notes.append(
            f"no {suite.inputs.unsupported[name]} can be made for {name}, so only refusals are tested; "
            "an example with literal arguments or a default would give one"
        )
    suite.import_folders = missing_import_folders(module, workspace)
    decisions = decide(workspace, workspace.routine(module, function))
    for decision in in_order(decisions):
        suite.edges += _EdgeFinder(suite, decision, settings).edges()
    return suite


class _EdgeFinder:
    def __init__(self, suite: Suite, decision: Decision, settings: Settings) -> None:
        self.suite, self.decision, self.settings = suite, decision, settings
        self.search, self.condition = suite.inputs.search, decision.condition

    def edges(self) -> Iterator[Edge]:
        inputs = self.suite.inputs
        unsupported = [name for name in self.condition.parameters if name in inputs.unsupported]
        if unsupported and not (self.condition.is_type_check or self.condition.is_about_presence):
            self._note(
                f"it is not tested, since no {inputs.unsupported[unsupported[0]]} can be made"
            )
            return
        witnesses = self.search.around(self.condition)
        if not witnesses.outside:
            witnesses = self._by_trial(witnesses)
        inside = () if inputs.lacking else tuple(self._inside(witnesses.inside))
        outside = tuple(self._outside(witnesses.outside))
        if not witnesses.outside:
            self._note("no input was found that breaks it")
        if inside or outside:
            yield Edge(to_words(self.condition), inside, outside)

    def _by_trial(self, found: Witnesses) -> Witnesses:
        """For a pattern, a path or an enum, only the guard itself can tell which inputs are outside."""
        starts = self.search.starts[:1]
        if not starts or judge(self.condition, starts[0]) is not Truth.UNKNOWN:
            return found
        name = self.condition.parameter
        values = self.suite.inputs.values.get(name, NOTHING)
        members = [] if values.edges else [own for own in values.ordinary if isinstance(own, Made)]
        others = [{**starts[0], name: value} for value in members] or self.search.trials(
            self.condition
        )
        trials = list(filter(self.search.is_valid, others))[:_MOST_TRIALS]
        message = self.condition.message or to_words(self.condition)
        seen = zip(trials, self._observed(trials), strict=True)
        refused = [
            call for call, end in seen if end.raised and end.raised.message.startswith(message)
        ]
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
                yield Case(call, raised._replace(message=_stable_part(raised.message)))
            elif raised and state is State.ENFORCED:
                # A check such as operator.index(n) refuses in words that vary with the version.
                # pydantic wraps a guard's own words in others.
                words = to_words(self.condition)
                yield Case(call, raised._replace(message=words * (words in raised.message)))
            elif state in (State.HELD_BACK, State.UNKNOWN):
                self._note(f"it is not enforced, since {self.decision.reason}")
            else:
                remedy = "slice guard adds its guard" if state is State.GUARD else "it is mended"
                self._note(f"its test fails until {remedy}")
                yield Case(call, self._refusal_to_come())

    def _refusal_to_come(self) -> RaisedException:
        style = conventions_for(self.suite.module.path, self.settings).style
        name = exception_for(self.condition, self.suite.module, style)
        if self.suite.function.signature.is_coercing and name == "AssertionError":
            name = "ValueError"  # pydantic wraps it in its ValidationError.
        origin = "" if name.partition(".")[0] in self.suite.module.bindings else "builtins"
        return RaisedException(
            origin, name, self.condition.message or to_words(self.condition), True, True
        )

    def _observed(self, calls: Sequence[Arguments]) -> list[SnippetOutcome]:
        inputs = self.suite.inputs
        # The holder comes first by itself, so that its own failure is not taken for a refusal.
        refer = inputs.refer_locally
        codes = [value_code(inputs.holder, refer)]
        codes += (inputs.call(inputs.converted(call), refer) for call in calls)
        first, *outcomes = observe(
            inputs.module, inputs.function, codes, self.settings, give_up=False
        )
        if not first.passed:
            advice = (
                "" if static_callee(inputs.function) else "; add an example that makes an instance"
            )
            raise SliceError(f"it cannot be called ({one_line(first.actual, 200)}){advice}")
        return outcomes

    def _shown(self, call: Arguments) -> str:
        inputs, signature = self.suite.inputs, self.suite.function.signature
        return one_line(call_code(signature.called_as, signature, inputs.converted(call)), 80)

    def _note(self, remark: str) -> None:
        note = f"{to_words(self.condition)}: {remark}"
        self.suite.notes += [note] * (note not in self.suite.notes)


def _stable_part(message: str) -> str:
    """Leave out the refused value, and the place that icontract puts in front."""
    described = _FROM_ICONTRACT.match(message)
    return described[1] if described else message.partition(GOT)[0]
