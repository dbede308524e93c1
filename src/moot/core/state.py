"""The one state that every protocol shares. It is plain JSON, so any checkpointer can keep it."""

from typing import Annotated, NotRequired, TypeVar

from typing_extensions import TypedDict

from moot.core.messages import ToolCall
from moot.core.task import Kind, Task
from moot.core.turns import Turn

T = TypeVar("T")


class Hold(TypedDict):
    """A lock on an agent."""

    turn: str  # the position that it holds
    lasting: bool  # for good, or for one round


def lock_key(position: Turn) -> str:
    return f"{position['panel']}/{position['seat']}"


class Outcome(TypedDict):
    answer: str | None
    text: str
    tool_calls: NotRequired[list[ToolCall]]
    votes: dict[str, int]
    tie: bool
    ballot: list[str]  # the turns that were counted


def merge(old: dict[str, T], new: dict[str, T] | None) -> dict[str, T]:
    """Keyed by id, so that replays and finishing order change nothing. None clears it for a new question."""
    return {} if new is None else {**old, **new}


def last(old: T, new: T) -> T:
    """Unlike LangGraph's default, it lets parallel nodes write in one step."""
    return new


class State(TypedDict, total=False):
    task: Annotated[Task, last]
    seed: Annotated[int | None, last]  # as a plain int, LangGraph would start it at 0
    run_id: Annotated[str, last]
    kind: Annotated[Kind, last]  # how replies are read: the task's, or what the openings showed `auto` to be
    turns: Annotated[dict[str, Turn], merge]
    counters: Annotated[dict[str, int], merge]
    locks: Annotated[dict[str, Hold], last]
    step: Annotated[int, last]
    exit: Annotated[str, last]
    stop_reason: Annotated[str, last]
    result: Annotated[Outcome | None, last]


def updated(state: State, update: State) -> State:
    """The state after a node, as LangGraph's reducers will make it."""
    return {
        **state,
        **update,
        "turns": merge(state["turns"], update.get("turns", {})),
        "counters": merge(state["counters"], update.get("counters", {})),
    }
