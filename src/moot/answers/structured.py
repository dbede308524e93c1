"""Answers that are data: tool calls and JSON. Each has one spelling, so that equal ones vote together."""

import json
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from moot.answers import visible, well_formed
from moot.answers.verdicts import is_shallow, object_spans
from moot.core.state import Chat

_CALLS = '{"tool_calls": '


def _canonical(value: object) -> str:
    # 2.0 and 2 are the same argument.
    whole = json.loads(
        json.dumps(value),
        parse_float=lambda text: int(n) if (n := float(text)).is_integer() and abs(n) < 1e15 else n,
    )
    return well_formed(json.dumps(whole, sort_keys=True, ensure_ascii=False))


def write_calls(calls: Sequence[Mapping[str, Any]]) -> str:
    """Without their ids or their order, in which agents that agree may still differ."""
    return _canonical(
        {"tool_calls": sorted(({"name": c["name"], "args": c["args"]} for c in calls), key=_canonical)}
    )


def is_calls(answer: str | None) -> bool:
    return answer is not None and visible(answer).startswith(_CALLS)


def read_calls(answer: str) -> list[dict[str, Any]]:
    calls: list[dict[str, Any]] = json.loads(answer)["tool_calls"]
    return calls


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"JSON cannot hold {text}.")
    return number


def _last_object(text: str) -> dict[str, Any] | None:
    for span in object_spans(visible(text))[:-21:-1]:
        with suppress(ValueError, RecursionError):
            found: dict[str, Any] = json.loads(span, parse_float=_finite, parse_constant=_finite)
            return found if is_shallow(found) else None
    return None


def must_be_structured(chat: Chat) -> bool:
    return chat["schema"] is not None or chat["tool_choice"] not in (None, "auto", "none")


def read_structured(text: str, chat: Chat) -> str | None:
    """A reply's tool calls, or its JSON if the caller asked for that. Broken JSON is never guessed at."""
    found = _last_object(text) if chat["tools"] or chat["schema"] is not None else None
    if found is None:
        return None
    if chat["tools"] and isinstance(calls := found.get("tool_calls"), list):
        known = [tool["function"]["name"] for tool in chat["tools"]]
        sound = all(
            isinstance(c, dict) and c.get("name") in known and isinstance(c.get("args"), dict) for c in calls
        )
        return write_calls(calls) if calls and sound else None
    if chat["schema"] is None or any(key not in found for key in chat["schema"].get("required", ())):
        return None
    return _canonical(found)
