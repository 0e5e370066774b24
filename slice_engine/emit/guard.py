"""A guard, and a condition that got none."""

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
    """Python code for the message, which may be an f-string."""
    imports: tuple[Import, ...] = ()
    decorator: str = ""
    """Under `--style icontract`, the decorator that is written in place of `code`."""
    decorator_imports: tuple[Import, ...] = ()
    remark: str = ""
    """Under `--style icontract`, why it has no decorator, or what the decorator needs."""
    is_tried: bool = False
    evidence: str = ""
    """What trying it on its witnesses showed."""

    @property
    def words(self) -> str:
        return to_words(self.condition)

    @property
    def report(self) -> str:
        heading = f"{self.words} (written by the model)" if self.is_model_written else self.words
        doubt = "" if self.is_tried else "not tried, as "
        return f"{heading}: {doubt}{self.evidence}" if self.evidence else heading

    @property
    def is_model_written(self) -> bool:
        return isinstance(self.condition.predicate, Holds)


@dataclass(frozen=True)
class Dropped:
    """A condition that gets no guard."""

    words: str
    reason: str
