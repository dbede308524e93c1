"""Moot's messages as LangChain's, and LangChain's replies as Moot's."""

import json
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, convert_to_messages

from moot.core.calls import Reply
from moot.core.json import well_formed
from moot.core.messages import Message, TokenLogprob, tool_call
from moot.errors import CallError

MAX_REPLY_CHARACTERS = 1_000_000
PROVIDER_FIELDS = "provider_fields"  # their place in an AIMessage's `additional_kwargs`

_CLASSES = {"system": SystemMessage, "user": HumanMessage, "assistant": AIMessage}
_FINISH_REASONS = {
    "max_tokens": "length",
    "end_turn": "stop",
    "stop_sequence": "stop",
    "tool_use": "tool_calls",
}


def to_langchain(messages: Sequence[Message]) -> list[BaseMessage]:
    """LangChain's own conversion takes several times as long, so plain text goes round it."""
    return [
        _CLASSES[message["role"]](content=content)
        if len(message) == 2
        and message["role"] in _CLASSES
        and isinstance(content := message["content"], str)
        else convert_to_messages([dict(message)])[0]
        for message in messages
    ]


def _logprobs(given: Any) -> list[TokenLogprob]:
    """OpenAI's form, without each token's bytes."""
    return [
        {
            "token": well_formed(token["token"]),
            "logprob": token["logprob"],
            "top_logprobs": [
                {"token": well_formed(other["token"]), "logprob": other["logprob"]}
                for other in token.get("top_logprobs") or ()
            ],
        }
        for token in (given.get("content") or () if isinstance(given, dict) else ())
    ]


def _reasoning(message: AIMessage) -> str:
    if isinstance(message.content, str):
        return str(message.additional_kwargs.get("reasoning_content") or "")
    return "".join(
        block.get("reasoning", "") for block in message.content_blocks if block["type"] == "reasoning"
    )


def read_reply(given: AIMessage) -> Reply:
    """A chat model's message as a reply, whichever provider's words it uses."""
    details, extras, usage = given.response_metadata, given.additional_kwargs, given.usage_metadata
    finish = str(
        details.get("finish_reason") or details.get("stop_reason") or details.get("done_reason") or ""
    ).lower()
    finish, text, reasoning = _FINISH_REASONS.get(finish, finish), str(given.text), _reasoning(given)
    if reasoning and not (text.strip() or given.tool_calls):
        # Some servers put the whole reply there. If it was cut off, nothing in it counts as an answer.
        text = f"<think>{reasoning}" if finish == "length" else reasoning
    text = text or str(extras.get("refusal") or "")
    if max(len(text), len(reasoning), len(json.dumps(given.tool_calls))) > MAX_REPLY_CHARACTERS:
        raise CallError(f"A reply was longer than {MAX_REPLY_CHARACTERS:,} characters. Lower --reply-tokens.")
    # JSON can carry half of a surrogate pair, which no file or terminal can.
    message: Message = {"role": "assistant", "content": text.encode(errors="replace").decode()}
    if given.tool_calls:
        message["tool_calls"] = [
            tool_call(well_formed(call["name"]), call["args"], well_formed(call["id"] or ""))
            for call in given.tool_calls
        ]
    if reasoning:
        message["reasoning"] = well_formed(reasoning)
    if logprobs := _logprobs(details.get("logprobs")):
        message["logprobs"] = logprobs
    if finish:
        message["finish_reason"] = well_formed(finish)
    if fields := extras.get(PROVIDER_FIELDS):
        message["provider_fields"] = json.loads(well_formed(json.dumps(fields, ensure_ascii=False)))
    return Reply(
        message,
        {
            "prompt": usage["input_tokens"] if usage else None,
            "completion": usage["output_tokens"] if usage else None,
            "cached": usage.get("input_token_details", {}).get("cache_read") if usage else None,
        },
        calls=details.get("model_calls", 1),
    )
