"""LangChain's inputs, a question or a conversation, as the fields of a task."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, TypedDict, cast

from langchain_core.messages import BaseMessage, convert_to_openai_messages
from langchain_core.prompt_values import PromptValue

from moot.answers.schemas import check_schema
from moot.answers.structured import must_call
from moot.core.json import JsonObject, is_well_formed
from moot.core.messages import Message, ToolChoice, ToolSchema, text_of
from moot.core.task import Chat
from moot.errors import InputError


class ChatFields(TypedDict):
    question: str
    chat: Chat | None


def _text(content: Any) -> str:
    if isinstance(content, str | None):
        return content or ""
    # Tool calls stand in the message's own field too, and old reasoning is not sent again.
    content = [part for part in content if part.get("type") not in ("tool_call", "reasoning", "thinking")]
    if others := [str(part.get("type")) for part in content if part.get("type") != "text"]:
        raise InputError(
            f"Moot takes text only, and a message holds a part of type '{others[0]}'. Remove it."
        )
    return "\n".join(part["text"] for part in content)


def _messages(given: Sequence[Any] | BaseMessage) -> list[Message]:
    try:
        converted = convert_to_openai_messages([given] if isinstance(given, str | BaseMessage) else given)
    except (ValueError, NotImplementedError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"These are not chat messages: {str(error).splitlines()[0]}") from None
    messages: list[Message] = []
    for message in converted:
        kept = {key: message[key] for key in ("tool_calls", "tool_call_id") if message.get(key)}
        role, text = message["role"].replace("developer", "system"), _text(message.get("content"))
        messages.append(cast(Message, {"role": role, "content": text, **kept}))
    return messages


def _alternating(messages: list[Message]) -> list[Message]:
    """Some chat templates refuse two messages in a row from one side."""
    joined: list[Message] = []
    for (role, plain), run in groupby(
        messages, lambda message: (message["role"], "tool_calls" not in message)
    ):
        if plain and role != "tool":
            joined.append({"role": role, "content": "\n\n".join(text_of(message) for message in run)})
        else:
            joined += run
    return joined


def chat_fields(
    given: Sequence[Any] | BaseMessage,
    tools: Sequence[ToolSchema] = (),
    tool_choice: ToolChoice = None,
    schema: JsonObject | None = None,
) -> ChatFields:
    """The last user message is the question. What follows it is tool calls and their results."""
    everything = _messages(given)
    messages = _alternating([message for message in everything if message["role"] != "system"])
    asked = [index for index, message in enumerate(messages) if message["role"] == "user"]
    if not asked:
        raise InputError("The conversation holds no user message. Add the question as one.")
    after = messages[asked[-1] + 1 :]
    chat = Chat(
        system="\n\n".join(text_of(message) for message in everything if message["role"] == "system"),
        before=messages[: asked[-1]],
        # A closing assistant message would be continued and not answered.
        after=after[:-1] if after and after[-1]["role"] == "assistant" else after,
        tools=list(tools),
        tool_choice=tool_choice if tools else None,
        schema=schema,
    )
    if not is_well_formed(chat):
        raise InputError(
            "The conversation is not valid UTF-8 text: it holds half a character, such as a cut emoji. Remove that."
        )
    if isinstance(tool_choice, dict) and "name" not in tool_choice.get("function", ()):
        raise InputError(
            '`tool_choice` must be auto, none, required or {"type": "function", "function": {"name": ...}}.'
        )
    arguments = [tool["function"].get("parameters") for tool in tools if must_call(chat)]
    for given_schema in filter(None, [schema, *arguments]):
        check_schema(given_schema)
    # A lone question is sent just as `ask` sends it, and so shares its stored calls.
    plain = schema is None and not any(chat.values())
    return {"question": text_of(messages[asked[-1]]), "chat": None if plain else chat}


def task_fields(given: object) -> JsonObject:
    if isinstance(given, PromptValue):
        return chat_fields(given.to_messages())
    if isinstance(given, BaseMessage | list | tuple):
        return chat_fields(given)
    if isinstance(given, Mapping) and "messages" in given:
        return {
            **{key: value for key, value in given.items() if key != "messages"},
            **chat_fields(given["messages"]),
        }
    return dict(given) if isinstance(given, Mapping) else {"question": given}


def schema_of(response_format: JsonObject | None) -> JsonObject | None:
    """The JSON Schema in OpenAI's `response_format`."""
    kind = (response_format or {}).get("type", "text")
    if response_format is None or kind == "text":
        return None
    if kind == "json_object":
        return {"type": "object"}
    wrapper = response_format.get("json_schema")
    if (
        kind != "json_schema"
        or not isinstance(wrapper, Mapping)
        or not isinstance(wrapper.get("schema"), dict)
    ):
        raise InputError(
            "`response_format` must have the type text, json_object, or json_schema with a `schema`."
        )
    return dict(wrapper["schema"])
