"""The one message type. It has OpenAI's chat form, in which stored calls are keyed and traces are shown.

Types that are part of the graph's state come from typing_extensions, which pydantic needs on Python 3.11.
"""

import json
from collections.abc import Iterable, Sequence
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from moot.core.json import JsonObject, canonical


class TextPart(TypedDict):
    type: Literal["text"]
    text: str


class ImageUrl(TypedDict):
    url: str


class ImagePart(TypedDict):
    type: Literal["image_url"]
    image_url: ImageUrl


class FunctionCall(TypedDict):
    name: str
    arguments: str  # a JSON object


class ToolCall(TypedDict):
    id: str
    type: Literal["function"]
    function: FunctionCall


class Logprob(TypedDict):
    token: str
    logprob: float


class TokenLogprob(Logprob):
    top_logprobs: list[Logprob]


class ReplyFields(TypedDict, total=False):
    """What a model's message can hold beside its content. A field that it lacks is left out."""

    tool_calls: list[ToolCall]
    reasoning: str
    logprobs: list[TokenLogprob]
    finish_reason: str  # in OpenAI's words where it has them: stop, length, tool_calls
    provider_fields: JsonObject  # sent back unchanged with the message


class Message(ReplyFields):
    role: str
    content: str | list[TextPart | ImagePart]  # text alone is always a string
    tool_call_id: NotRequired[str]


class Function(TypedDict):
    name: str
    description: NotRequired[str]
    parameters: NotRequired[JsonObject]
    strict: NotRequired[bool | None]


class ToolSchema(TypedDict):
    """A tool that a model is offered."""

    type: Literal["function"]
    function: Function


ToolChoice = str | ToolSchema | None  # auto, none, required, or the one tool to call


class Usage(TypedDict):
    """Token counts. None means that the server did not say, which is not the same as zero."""

    prompt: int | None
    completion: int | None
    cached: int | None


def text_of(message: Message) -> str:
    content = message["content"]
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if part["type"] == "text")


def reply_fields(source: ReplyFields) -> ReplyFields:
    """Those of a message or of a turn."""
    fields: ReplyFields = {
        name: value for name, value in source.items() if name in ReplyFields.__optional_keys__
    }  # type: ignore[assignment]
    return fields


def tool_call(name: str, arguments: JsonObject, call_id: str = "") -> ToolCall:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": canonical(arguments)}}


def calls_as_text(calls: Sequence[ToolCall]) -> str:
    """For votes and quotations, and never read back. Agents that agree may differ in ids and order, so those go."""
    functions = (call["function"] for call in calls)
    named = ({"name": function["name"], "args": json.loads(function["arguments"])} for function in functions)
    return canonical({"tool_calls": sorted(named, key=canonical)})


def total_usage(usages: Iterable[Usage]) -> Usage:
    """The sum of each count, which is unknown as soon as one of its parts is."""
    rows = list(usages)

    def total(key: Literal["prompt", "completion", "cached"]) -> int | None:
        known = [count for row in rows if (count := row[key]) is not None]
        return sum(known) if len(known) == len(rows) else None

    return {"prompt": total("prompt"), "completion": total("completion"), "cached": total("cached")}
