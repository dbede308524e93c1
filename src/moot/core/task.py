"""A question, as the agents may know it."""

from typing_extensions import TypedDict

from moot.core.json import JsonObject
from moot.core.messages import Message, ToolChoice, ToolSchema

Kind = str  # the name of an answer type


class Chat(TypedDict):
    """The conversation around a question that came from a chat application."""

    system: str
    before: list[Message]
    after: list[Message]  # tool calls since the question, and their results
    tools: list[ToolSchema]
    tool_choice: ToolChoice
    schema: JsonObject | None


class Task(TypedDict):
    """The gold answer and hidden tests are never here."""

    question: str
    kind: Kind
    choices: list[str]
    tests: str | None  # the visible ones
    chat: Chat | None
