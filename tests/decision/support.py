"""Ask what is decided and found in a small module, whose function under test is `f`."""

from slice_engine.base.settings import Code
from slice_engine.checks.run import findings_of
from slice_engine.decision.decide import decide
from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace
from tests.support import code, function_with

POSITIVE = "n must be positive."


def source_with(body, docstring=POSITIVE, parameters="n", above=""):
    return f"{code(above)}\n{function_with(docstring, parameters, code(body))}"


def opened(source, name="f"):
    workspace, module = Workspace(), Module(code(source))
    assert not module.broken
    return workspace, workspace.routine(module, module.find(name))


def decisions(source, name="f"):
    found = decide(*opened(source, name))
    assert found, "the docstring was not read"
    return found


def outcome(source, name="f"):
    """The state of the one condition, with "unenforced" for one that is reported."""
    (decision,) = decisions(source, name)
    return "unenforced" if decision.is_unenforced else decision.state.value


def findings(source, wanted=None):
    workspace, module = Workspace(), Module(code(source))
    assert not module.broken
    found = findings_of(workspace, workspace.open(module), [Code.CONTRACT_ONLY])
    return [finding for finding in found if wanted in (None, finding.code)]


def messages(source, wanted):
    return [finding.message for finding in findings(source, wanted)]
