"""A node's only way to the outside."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from moot.answers import Kind
from moot.state import Task, Turn, TurnType
from moot.transcript import Transcript
from moot.voting import Tally


@dataclass(frozen=True)
class Speaker:
    seat: int
    name: str
    role: str  # the agent file
    model: str | None = None

    @classmethod
    def author(cls, turn: Turn, model: str | None = None) -> "Speaker":
        return cls(turn["seat"], turn["agent"], turn["role"], model or turn["model"])

    @classmethod
    def numbered(cls, role: str, seat: int, *, alone: bool, model: str | None) -> "Speaker":
        name = role.rpartition("/")[2]
        return cls(seat, name if alone else f"{name}-{seat + 1}", role, model)


@dataclass(frozen=True)
class Speech:
    """A turn to be asked of a model."""

    speaker: Speaker
    prompt: str
    type: TurnType
    round: int
    # Other turns reach a prompt only through `quotes`, from which the turn's `shown` is made.
    quotes: Mapping[str, Turn | Sequence[Turn]] = field(default_factory=dict)
    variables: Mapping[str, Any] = field(default_factory=dict)
    follows: Turn | None = None  # continue this turn's conversation
    replaces: Turn | None = None  # take this position's place on its panel
    about: Sequence[Turn] = ()
    flags: Sequence[str] = ()
    # Reads the reply into the turn's `data`. None from it marks the turn as a fallback.
    read: Callable[[str], dict[str, Any] | None] | None = None


class Context(Protocol):
    task: Task
    kind: Kind
    transcript: Transcript  # as it stood when the node began
    forks: bool  # the node's exits lead to different places
    counter: int  # the node's own, kept between its visits
    stop_reason: str

    @property
    def visits(self) -> int:
        """How often this node has taken turns before."""

    def read(self, names: Sequence[str]) -> list[Turn]:
        """The latest turns of the named nodes."""

    async def speak(self, speeches: Sequence[Speech]) -> list[Turn]:
        """Make the calls together and add their turns, failed ones included, in the order given."""

    def same(self, a: str, b: str) -> bool:
        """Whether two answers are equivalent. It can be slow, so call it inside `compute`."""

    async def compute(self, work: Callable[[], Any]) -> Any:
        """Run work that compares answers without holding up other questions."""

    async def tally(self, turns: Sequence[Turn]) -> Tally: ...

    async def similarity(self, a: str, b: str) -> float: ...

    def conclude(self, turns: Sequence[Turn], tally: Tally) -> None:
        """Make this tally the result. It stands until some position changes."""
