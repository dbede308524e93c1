"""A reply in OpenAI's chat format."""

import json
from typing import Any

from langchain_core.messages import AIMessage


def _usage(message: AIMessage) -> dict[str, Any] | None:
    if (usage := message.usage_metadata) is None:
        return None
    cached = usage.get("input_token_details", {}).get("cache_read")
    return {
        "prompt_tokens": usage["input_tokens"],
        "completion_tokens": usage["output_tokens"],
        "total_tokens": usage["total_tokens"],
        **({} if cached is None else {"prompt_tokens_details": {"cached_tokens": cached}}),
    }


def _said(message: AIMessage) -> dict[str, Any]:
    calls = [
        {
            "index": index,
            "id": call["id"],
            "type": "function",
            "function": {"name": call["name"], "arguments": json.dumps(call["args"])},
        }
        for index, call in enumerate(message.tool_calls)
    ]
    return (
        {"role": "assistant", "content": None, "tool_calls": calls}
        if calls
        else {"role": "assistant", "content": message.content}
    )


def _head(message: AIMessage, kind: str, model: str, created: int) -> dict[str, Any]:
    return {
        "id": f"chatcmpl-{message.response_metadata['moot']['run_id']}",
        "object": kind,
        "created": created,
        "model": model,
    }


def completion(message: AIMessage, model: str, created: int) -> dict[str, Any]:
    details = message.response_metadata
    choice = {"index": 0, "message": _said(message), "finish_reason": details["finish_reason"]}
    return {
        **_head(message, "chat.completion", model, created),
        "choices": [choice],
        "usage": _usage(message),
        "moot": details["moot"],
    }


def chunks(message: AIMessage, model: str, created: int, *, with_usage: bool) -> list[dict[str, Any]]:
    head, details = _head(message, "chat.completion.chunk", model, created), message.response_metadata
    return [
        {**head, "choices": [{"index": 0, "delta": _said(message), "finish_reason": None}]},
        {
            **head,
            "choices": [{"index": 0, "delta": {}, "finish_reason": details["finish_reason"]}],
            "moot": details["moot"],
        },
        *([{**head, "choices": [], "usage": _usage(message)}] if with_usage else []),
    ]
