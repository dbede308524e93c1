"""What a run reports as it goes, through LangGraph's stream writer: `stream_mode="custom"`."""

from typing import Literal, TypedDict, TypeGuard

from moot.core.records import CallSpan
from moot.core.turns import Turn


class NodeStarted(TypedDict):
    event: Literal["node_started"]
    node: str


class TurnStarted(TypedDict):
    event: Literal["turn_started"]
    turn: Turn


class TurnText(TypedDict):
    """From a model that writes piece by piece."""

    event: Literal["turn_text"]
    turn_id: str
    text: str  # so far


class TurnEnded(TypedDict):
    event: Literal["turn_ended"]
    turn: Turn
    calls: list[CallSpan]


Event = NodeStarted | TurnStarted | TurnText | TurnEnded


def is_event(written: object) -> TypeGuard[Event]:
    """A tool or a plug-in may write things of its own to the same stream."""
    names = ("node_started", "turn_started", "turn_text", "turn_ended")
    return isinstance(written, dict) and written.get("event") in names
