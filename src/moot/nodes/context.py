"""A node's only way to the outside."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, Protocol

from moot.answers import Kind
from moot.core.state import Hold, Task, Turn, TurnType
from moot.core.transcript import Transcript
from moot.tools.base import Evidence
from moot.voting import Tally

View = dict[str, Any]


@dataclass(frozen=True)
class Speaker:
    seat: int
    name: str
    role: str = ""  # the agent file; a tool or a person has none
    model: str | None = None

    @classmethod
    def author(cls, turn: Turn, model: str | None = None) -> "Speaker":
        return cls(turn["seat"], turn["agent"], turn["role"], model or turn["model"])

    @classmethod
    def numbered(cls, role: str, seat: int, *, alone: bool, model: str | None) -> "Speaker":
        name = role.rpartition("/")[2]
        return cls(seat, name if alone else f"{name}-{seat + 1}", role, model)


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A turn's place in the transcript."""

    speaker: Speaker
    type: TurnType
    round: int
    follows: Turn | None = None  # continue this turn's conversation
    replaces: Turn | None = None  # take this position's place on its panel, and not seat a new one
    about: Sequence[Turn] = ()
    flags: Sequence[str] = ()

    @classmethod
    def instead_of(cls, own: Turn, round: int, flag: str) -> "Entry":
        """An agent's next position, reached without a call."""
        return cls(
            speaker=Speaker.author(own), type="position", round=round, follows=own, replaces=own, flags=[flag]
        )


@dataclass(frozen=True, kw_only=True)
class Speech(Entry):
    """A turn to be asked of a model."""

    prompt: str
    # Other turns reach a prompt only through `quotes`, from which the turn's `shown` is made.
    quotes: Mapping[str, Turn | Sequence[Turn]] = field(default_factory=dict)
    variables: Mapping[str, Any] = field(default_factory=dict)
    mask: Callable[[View], View] | None = None  # hides part of each quoted turn
    # Reads the reply into the turn's `data`. If it gives None, even after `repair`, the turn is a fallback.
    read: Callable[[str], dict[str, Any] | None] | None = None
    schema: dict[str, Any] | None = None
    repair: str | None = None  # the prompt for one more try


class Context(Protocol):
    task: Task
    kind: Kind
    transcript: Transcript  # as it stood when the node began
    forks: bool  # the node's exits lead to different places
    counter: int  # the node's own, kept between its visits
    locks: dict[str, Hold]  # by `lock_key`
    stop_reason: str

    @property
    def visits(self) -> int:
        """How often this node has taken turns before."""

    def read(self, names: Sequence[str]) -> list[Turn]:
        """The latest turns of the named nodes."""

    async def speak(
        self, speeches: Sequence[Speech], *, quorum: int | None = None, vital: bool = True
    ) -> list[Turn]:
        """Make the calls together and add their turns, failed ones included, in the order given.

        With a `quorum`, the calls still open once that many have replied are cancelled and leave no
        turn. If `vital` and every call of this node has failed, the run stops.
        """

    def record(self, entry: Entry, text: str, answer: str | None = None, **data: Any) -> Turn:
        """Add a turn that takes no call."""

    async def use_tool(self, name: str, text: str) -> Evidence:
        """Never raises: a tool that fails gives broken evidence."""

    def ask_person(self, request: dict[str, Any], read: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
        """Pause for a person's reply, unless the store has it. The node then runs again from its start.

        Only for a kind whose `needs_person` says so. The person is shown the request's `text` and `message`.
        """

    async def is_right(self, answer: str) -> bool:
        """Ask the oracle. Only for a kind whose `needs_gold` says so."""

    def random(self, label: str) -> Random:
        """Chance that depends only on the seed, the question and the label."""

    def same(self, a: str, b: str) -> bool:
        """Whether two answers are equivalent. It can be slow, so call it inside `compute`."""

    async def compute(self, work: Callable[[], Any]) -> Any:
        """Run work that compares answers without holding up other questions."""

    async def tally(self, turns: Sequence[Turn]) -> Tally: ...

    async def similarity(self, a: str, b: str) -> float: ...

    def conclude(self, turns: Sequence[Turn], tally: Tally) -> None:
        """Make this tally the result. It stands until some position changes."""

    def reset_inner_loops(self) -> None:
        """Zero the counters of the graph that this node stands for."""
