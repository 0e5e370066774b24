"""A guard, and the reasons that one may be left out."""

from dataclasses import dataclass

from slice_engine.contract.conditions import Condition, Holds
from slice_engine.contract.words import to_words
from slice_engine.syntax.imports import Import


@dataclass(frozen=True)
class Guard:
    """One check at a function's entry."""

    condition: Condition
    test: str
    """The expression that a valid call makes true."""
    code: str
    """The whole statement."""
    exception: str
    message: str
    """The code of what it raises, and of the message."""
    imports: tuple[Import, ...] = ()
    decorator: str = ""
    """What is written in place of the statement, if anything is."""
    decorator_imports: tuple[Import, ...] = ()
    remark: str = ""
    """What the user should know of the style that it is written in."""
    is_tried: bool = False
    evidence: str = ""
    """What trying it on its witnesses showed."""

    @property
    def words(self) -> str:
        return to_words(self.condition)

    @property
    def report(self) -> str:
        origin = " (written by the model)" * self.is_model_written
        doubt = "" if self.is_tried else "not tried, as "
        return f"{self.words}{origin}" + f": {doubt}{self.evidence}" * bool(self.evidence)

    @property
    def is_model_written(self) -> bool:
        return isinstance(self.condition.predicate, Holds)


@dataclass(frozen=True)
class Dropped:
    words: str
    reason: str
