"""A result as the one chat message that a caller gets."""

import json
import secrets
from collections.abc import Sequence

from langchain_core.messages import AIMessage
from langchain_core.messages.ai import UsageMetadata

from moot.answers.structured import is_structured
from moot.core.result import Result
from moot.core.task import Chat
from moot.core.turns import Flag
from moot.engine.results import finished
from moot.errors import RunError

_FACTS = (
    "run_id",
    "answer",
    "votes",
    "tie",
    "stop_reason",
    "calls",
    "failed",
    "warnings",
    "oracle",
    "simulated",
)


def _usage(result: Result) -> UsageMetadata | None:
    prompt, completion, cached = result.tokens["prompt"], result.tokens["completion"], result.tokens["cached"]
    if prompt is None or completion is None:
        return None
    usage = UsageMetadata(input_tokens=prompt, output_tokens=completion, total_tokens=prompt + completion)
    if cached is not None:
        usage["input_token_details"] = {"cache_read": cached}
    return usage


def as_message(result: Result, chat: Chat | None, stop: Sequence[str] = ()) -> AIMessage:
    """Its usage is that of every agent together."""
    finished(result)
    structured = is_structured(chat)
    if structured and result.answer is None:
        raise RunError(
            "No agent gave the JSON or the tool call that was asked for, in a form that fits its schema. "
            "Try a stronger model or longer replies."
        )
    calls = [
        {
            "name": function["name"],
            "args": json.loads(function["arguments"]),
            "id": f"call_{secrets.token_hex(8)}",
        }
        for function in (call["function"] for call in result.tool_calls)
    ]
    text = "" if calls else str(result.answer) if structured else result.text
    for mark in filter(None, stop):
        text = text.partition(mark)[0]
    cut = any(
        Flag.TRUNCATED in turn["flags"] and turn["text"].strip().endswith(result.text)
        for turn in result.turns
    )
    metadata = {
        "model_name": result.graph,
        "finish_reason": "tool_calls" if calls else "length" if cut else "stop",
        "moot": {name: getattr(result, name) for name in _FACTS},
    }
    return AIMessage(text, tool_calls=calls, usage_metadata=_usage(result), response_metadata=metadata)
