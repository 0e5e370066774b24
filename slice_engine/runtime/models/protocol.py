"""What the stages ask of a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from slice_engine.base.progress import Progress
from slice_engine.base.settings import Settings


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    most_tokens: int
    stage: str
    """What to call this work in progress reports."""
    temperatures: tuple[float, ...] = (0.0,)
    """One reply is made for each."""
    first: int = 0
    """How many replies to these messages were asked for before."""
    seconds: float | None = None
    """After this long, a reply that is not finished is given up."""
    followed_by: "Request | None" = None
    """What will be asked next, whatever the reply. A server is sent both at once."""
    # The rest steers the embedded model. A server cannot be relied on for any of it.
    opening: str = ""
    """Text that each reply is made to start with."""
    lead_in: str = ""
    """What is sure to follow the opening, which may share a token with it."""
    reused_messages: int = 0
    """How many of its messages later requests will begin with. The model keeps those in memory."""
    banned: tuple[str, ...] = ()
    """Text that no token of the reply may hold."""
    is_finished: Callable[[str], bool] | None = None
    """Says whether a reply already holds all that is needed. It must be picklable."""


class ReplyToken(NamedTuple):
    end: int
    """The offset in the reply's text at which the token ends."""
    log_probability: float | None


@dataclass(frozen=True)
class Reply:
    text: str
    tokens: tuple[ReplyToken, ...] = ()
    """Empty where the model gives no log-probabilities that can be trusted."""
    is_truncated: bool = False
    token_count: int = 0


class Model(Protocol):
    @property
    def name(self) -> str: ...

    def complete(self, request: Request) -> list[Reply]: ...


class Embedder(Protocol):
    def cosines(self, rows: Sequence[str], columns: Sequence[str]) -> list[list[float]] | None:
        """Return None if the embedder cannot be had."""


class Models(Protocol):
    progress: Progress

    def model(self, settings: Settings) -> Model: ...

    def embedder(self) -> Embedder | None: ...

    def now(self) -> float:
        """The clock of time budgets, in seconds."""
