"""The one state that every protocol shares. It is plain JSON, so any checkpointer can keep it."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, NotRequired, TypedDict, TypeVar

from moot.answers import Kind

T = TypeVar("T")
TurnType = Literal["position", "note", "critique", "verdict", "evidence"]


class Message(TypedDict):
    role: str
    content: str
    tool_calls: NotRequired[list[dict[str, Any]]]
    tool_call_id: NotRequired[str]


class Chat(TypedDict):
    """The conversation around a question that came from a chat application, in OpenAI's form."""

    system: str
    before: list[Message]
    after: list[Message]  # tool calls since the question, and their results
    tools: list[dict[str, Any]]
    tool_choice: Any
    schema: dict[str, Any] | None


class Task(TypedDict):
    """What the agents may know of a question. The gold answer and hidden tests are never here."""

    question: str
    kind: Kind
    choices: list[str]
    tests: str | None  # the visible ones
    chat: Chat | None


class Usage(TypedDict):
    """Token counts. None means that the server did not say, which is not the same as zero."""

    prompt: int | None
    completion: int | None
    cached: int | None


class Turn(TypedDict):
    """One contribution. It holds no clock times, so a seed gives the same transcript every time."""

    id: str
    node: str
    step: int  # how many nodes ran before this one
    index: int  # its place among the turns of that step
    round: int
    type: TurnType
    panel: int  # the step that seated its author; a newer panel's positions replace an older one's
    seat: int
    agent: str  # the author's name in this run, such as "solver-2"
    role: str  # the agent file
    model: str
    text: str
    answer: str | None
    error: str | None
    flags: list[str]
    shown: list[str]  # the turns that its prompt quoted
    about: list[str]  # the turns that it passes judgement on
    follows: str | None  # the turn whose conversation it continues
    messages: list[Message]  # what it added to that conversation before the reply
    calls: list[str]  # a fingerprint for each call that was answered
    usage: Usage
    data: dict[str, Any]


class Hold(TypedDict):
    """A lock on an agent."""

    turn: str  # the position that it holds
    lasting: bool  # for good, or for one round


def lock_key(position: Turn) -> str:
    return f"{position['panel']}/{position['seat']}"


class Outcome(TypedDict):
    answer: str | None
    text: str
    votes: dict[str, int]
    tie: bool
    ballot: list[str]  # the turns that were counted


def merge(old: dict[str, T], new: dict[str, T]) -> dict[str, T]:
    """Keyed by id, so that replays and finishing order change nothing."""
    return {**old, **new}


class State(TypedDict, total=False):
    task: Task
    seed: int
    kind: Kind  # how replies are read: the task's kind, or what the openings showed `auto` to be
    turns: Annotated[dict[str, Turn], merge]
    counters: Annotated[dict[str, int], merge]
    locks: dict[str, Hold]
    step: int
    exit: str
    stop_reason: str
    result: Outcome | None


def total_usage(usages: Iterable[Usage]) -> Usage:
    """The sum of each count, which is unknown as soon as one of its parts is."""
    rows = list(usages)

    def total(key: Literal["prompt", "completion", "cached"]) -> int | None:
        known = [count for row in rows if (count := row[key]) is not None]
        return sum(known) if len(known) == len(rows) else None

    return {"prompt": total("prompt"), "completion": total("completion"), "cached": total("cached")}
