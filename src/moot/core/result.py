"""What a run gives back."""

from dataclasses import dataclass, field, fields
from typing import Any

from moot.answers import Kind
from moot.core.state import Turn, Usage
from moot.core.transcript import Change


def is_simulated(model: str | None) -> bool:
    return (model or "").partition(":")[0] == "sim"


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
    spent: dict[str, int | None] = field(repr=False)  # the calls and tokens that were really sent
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
    interrupt: dict[str, Any] | None = None  # what a `human` node is waiting to be told

    def to_dict(self) -> dict[str, Any]:
        """The JSON that `moot ask --json` prints."""
        return {part.name: getattr(self, part.name) for part in fields(self)}
