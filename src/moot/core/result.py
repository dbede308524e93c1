"""What a run gives back."""

from dataclasses import dataclass, field, fields
from typing import NotRequired, TypedDict, cast

from moot.core.messages import ToolCall, Usage
from moot.core.state import Outcome
from moot.core.task import Kind
from moot.core.transcript import Change
from moot.core.turns import Turn


def is_simulated(model: str | None) -> bool:
    return (model or "").partition(":")[0] == "sim"


class Sent(TypedDict):
    """What did not come from the store."""

    calls: int
    tokens: int | None


class Review(TypedDict):
    """What a person is shown."""

    message: str
    text: str
    answer: NotRequired[str | None]


class Interrupt(Review):
    node: str
    question: str


class PersonReply(TypedDict):
    approve: bool
    comment: str
    edit: str


class ResultRecord(Outcome):
    """A Result as JSON."""

    run_id: str
    stop_reason: str
    calls: int
    tokens: Usage
    spent: Sent
    failed: int
    unanswered: int
    warnings: list[str]
    changes: list[Change]
    graph: str
    kind: Kind
    seed: int
    seconds: float
    turns: list[Turn]
    oracle: bool
    simulated: bool
    interrupt: Interrupt | None


@dataclass(frozen=True)
class Result:
    run_id: str
    answer: str | None
    text: str = field(repr=False)  # the reply that gave the answer
    votes: dict[str, int]
    tie: bool
    ballot: list[str] = field(repr=False)  # the ids of the turns that were counted
    stop_reason: str
    calls: int  # those that were answered, from the store or not: what the graph costs alone
    tokens: Usage
    spent: Sent = field(repr=False)
    failed: int  # turns whose call failed for good
    unanswered: int  # final positions with no readable answer
    warnings: list[str]
    changes: list[Change] = field(repr=False)
    graph: str = field(repr=False)
    kind: Kind = field(repr=False)
    seed: int = field(repr=False)
    seconds: float = field(repr=False)
    turns: list[Turn] = field(repr=False)
    oracle: bool = False  # the gold answer helped, so this is a diagnostic and not a fair result
    simulated: bool = False
    interrupt: Interrupt | None = None  # what a `human` node is waiting to be told
    tool_calls: list[ToolCall] = field(default_factory=list, repr=False)  # those that won the vote

    def to_dict(self) -> ResultRecord:
        """The JSON that `moot ask --json` prints."""
        return cast(ResultRecord, {part.name: getattr(self, part.name) for part in fields(self)})
