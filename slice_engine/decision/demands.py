"""The whole contract that a caller is held to."""

from typing import NamedTuple

from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import Arguments, holds
from slice_engine.workspace.parts import Location, Routine
from slice_engine.workspace.workspace import Workspace


class Demand(NamedTuple):
    condition: Condition
    location: Location
    """The words or the code that state it."""

    def is_broken_by(self, arguments: Arguments) -> bool:
        return holds(self.condition, arguments) is False


def demands(workspace: Workspace, routine: Routine) -> tuple[Demand, ...]:
    def gather() -> tuple[Demand, ...]:
        documented = routine.contract.documented if routine.contract else ()
        return tuple(Demand(it, routine.at(it.span)) for it in documented)

    return workspace.memo.get(("demands", routine), gather)
