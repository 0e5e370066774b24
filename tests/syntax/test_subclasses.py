"""A base's fields are also its subclasses', wherever in the project those are."""

import pytest

from slice_engine.base.settings import Code
from slice_engine.checks.run import findings_of
from slice_engine.decision.decide import State, decide
from slice_engine.workspace.workspace import Workspace
from tests.support import code

BASE = '''
    from dataclasses import dataclass

    @dataclass
    class Base:
        """A base.

        Attributes:
            size: Must be positive.
        """

        size: int = 1
'''
OPENING = "from dataclasses import dataclass, field\nfrom base import Base\n"
CHILD = "@dataclass\nclass Child(Base):\n    name: str = ''\n"
HOOKED = "class Hooked:\n    def __post_init__(self): ...\n"


@pytest.mark.parametrize(
    ("other", "reason", "warnings"),
    [
        (f"{CHILD}Child(2, '')\nChild(name='')", "", 0),
        (f"{CHILD}Child(0, 'a')\nChild(size=-1)", "it would stop a call in which size is 0", 2),
        (f"{CHILD}    size: int = 3", "", 0),
        (f"{CHILD}    size: int = 0\nChild(0)", "its subclass Child declares size again", 0),
        (f"{CHILD}    size: int = field(init=False)", "its subclass Child declares size again", 0),
        (f"{HOOKED}class Both(Hooked, Base): ...", "", 0),
        (
            f"{HOOKED}@dataclass\nclass Both(Base, Hooked): ...",
            "a new hook would hide the one of another base of Both",
            0,
        ),
    ],
)
def test_a_subclass_in_another_file(tmp_path, other, reason, warnings):
    (tmp_path / "base.py").write_text(code(BASE))
    (tmp_path / "other.py").write_text(f"{OPENING}{other}\n")
    workspace = Workspace([tmp_path])
    [routine] = workspace.file(tmp_path / "base.py").routines
    [decision] = decide(workspace, routine)
    assert (decision.state, decision.reason) == (State.HELD_BACK if reason else State.GUARD, reason)
    findings = findings_of(workspace, workspace.file(tmp_path / "other.py"))
    assert [finding.code for finding in findings] == [Code.VIOLATING_CALL] * warnings
