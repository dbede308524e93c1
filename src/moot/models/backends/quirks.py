"""What a model turns out to refuse, learned from its 400s, and requests reshaped to suit it."""

import re
from dataclasses import dataclass
from typing import Any

from moot.core.calls import Call, digest
from moot.models.http import StatusError

_UNSUPPORTED = r"unsupported|not support|unknown|unrecognized|not permitted|not allowed"
_SIGNS = {
    "max_tokens": rf"(?=.*max_completion_tokens)(?=.*({_UNSUPPORTED}))",
    "system": rf"(?=.*\bsystem (role|message|prompt))(?=.*({_UNSUPPORTED}))|(?=.*roles must alternate)",
    "schema": r".*(response_format|json_schema|structured.output|grammar|guided)",
    **{name: rf"(?=.*\b{name}\b)(?=.*({_UNSUPPORTED}))" for name in ("temperature", "top_p", "seed")},
}


def _entry(name: str, call: Call) -> str:
    """A schema is remembered by itself, or one client's invalid schema would cost all the others theirs."""
    return f"schema:{digest(call.request.schema)}" if name == "schema" else name


@dataclass(frozen=True)
class Quirks:
    refused: frozenset[str] = frozenset()

    def learn(self, error: Exception, call: Call) -> "Quirks | None":
        """The quirks with one more that this error shows, or None if it shows nothing new."""
        if isinstance(error, StatusError) and error.status in (400, 422, 500):
            for name, sign in _SIGNS.items():
                entry = _entry(name, call)
                if entry not in self.refused and re.match(sign, error.body[:2000], re.I | re.S):
                    return Quirks(self.refused | {entry})
        return None

    def shape(self, call: Call) -> dict[str, Any]:
        """The request's body."""
        request = call.request
        messages = list(request.messages)
        if "system" in self.refused and messages[0]["role"] == "system":
            messages[:2] = [
                {"role": "user", "content": f"{messages[0]['content']}\n\n{messages[1]['content']}"}
            ]
        options: dict[str, Any] = {
            "temperature": request.temperature,
            "top_p": request.top_p,
            "seed": call.seed,
            "max_completion_tokens" if "max_tokens" in self.refused else "max_tokens": request.max_tokens,
        }
        if request.tools:
            options |= {
                "tools": request.tools,
                **({"tool_choice": request.tool_choice} if request.tool_choice else {}),
            }
        if request.schema and _entry("schema", call) not in self.refused:
            schema = {
                "name": "reply",
                "strict": request.schema.get("additionalProperties") is False,
                "schema": request.schema,
            }
            options["response_format"] = {"type": "json_schema", "json_schema": schema}
        taken = {name: value for name, value in options.items() if name not in self.refused}
        return {"model": call.model, "messages": messages, **taken}
