"""What a model turns out to refuse, learned from its 400s, and requests reshaped to suit it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from moot.core.calls import Request
from moot.core.json import JsonObject, digest
from moot.core.messages import Message, text_of

_UNSUPPORTED = r"unsupported|not support|unknown|unrecognized|not permitted|not allowed"
_SIGNS = {
    "max_tokens": rf"(?=.*max_completion_tokens)(?=.*({_UNSUPPORTED}))",
    "system": rf"(?=.*\bsystem (role|message|prompt))(?=.*({_UNSUPPORTED}))|(?=.*roles must alternate)",
    "schema": r".*(response_format|json_schema|structured.output|grammar|guided)",
    **{name: rf"(?=.*\b{name}\b)(?=.*({_UNSUPPORTED}))" for name in ("temperature", "top_p", "seed")},
}


def _entry(name: str, request: Request) -> str:
    """A schema is remembered by itself, or one client's invalid schema would cost all the others theirs."""
    return f"schema:{digest(request.schema)}" if name == "schema" else name


def response_format(schema: JsonObject) -> JsonObject:
    strict = schema.get("additionalProperties") is False
    return {"type": "json_schema", "json_schema": {"name": "reply", "strict": strict, "schema": schema}}


@dataclass(frozen=True)
class Quirks:
    refused: frozenset[str] = frozenset()

    def learn(self, refusal: str, request: Request, among: Iterable[str] = _SIGNS) -> "Quirks | None":
        """The quirks with one more that these words of a server's show, or None if they show nothing new."""
        for name in among:
            entry = _entry(name, request)
            if entry not in self.refused and re.match(_SIGNS[name], refusal[:2000], re.I | re.S):
                return Quirks(self.refused | {entry})
        return None

    def schema(self, request: Request) -> JsonObject | None:
        return request.schema if request.schema and _entry("schema", request) not in self.refused else None

    def reshaped(self, request: Request) -> Request:
        if "system" not in self.refused or request.messages[0]["role"] != "system":
            return request
        system, first, *rest = request.messages
        joined: Message = {"role": "user", "content": f"{text_of(system)}\n\n{text_of(first)}"}
        return replace(request, messages=[joined, *rest])

    def options(self, request: Request) -> dict[str, object]:
        """The fields of the request's body beside its messages."""
        options = {
            "model": request.model,
            "temperature": request.temperature,
            "top_p": request.top_p,
            "seed": request.seed,
            "max_completion_tokens" if "max_tokens" in self.refused else "max_tokens": request.max_tokens,
            "tools": request.tools or None,
            "tool_choice": request.tool_choice if request.tools else None,
            "response_format": response_format(schema) if (schema := self.schema(request)) else None,
        }
        return {
            name: value for name, value in options.items() if value is not None and name not in self.refused
        }
