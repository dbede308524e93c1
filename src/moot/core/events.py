"""What a run reports as it goes, through LangGraph's stream writer: `stream_mode="custom"`."""

from typing import Literal, TypedDict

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
