"""A call to a model, and the rule that gives it an identity."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from moot.core.state import Message, Usage


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Request:
    messages: list[Message]
    temperature: float
    top_p: float
    max_tokens: int
    # Only the embedded model can act on this; a server sends the whole reply.
    stop_at_answer: bool = False
    schema: dict[str, Any] | None = None  # asked of a server that has structured output
    tools: list[dict[str, Any]] | None = None
    tool_choice: Any = None

    def fingerprint(self, model: str, slot: int) -> str:
        """What makes two calls repeats of each other. Unused options stay out, so new ones change no key."""
        used = {name: value for name, value in vars(self).items() if value is not None and value is not False}
        return digest(model, slot, used)[:32]

    @property
    def most_tokens(self) -> int:
        """A cautious estimate of what the call can cost, made without the model's tokenizer."""
        tools = len(json.dumps(self.tools)) // 3 if self.tools else 0
        return (
            self.max_tokens
            + tools
            + sum(len(message["content"].encode()) // 3 + 16 for message in self.messages)
        )


@dataclass(frozen=True)
class Call:
    model: str
    request: Request
    fingerprint: str
    run_seed: int
    repeat: int  # how often this slot has already sent this request for this question
    on_text: Callable[[str], None] | None = None
    metadata: dict[str, Any] = field(default_factory=dict)  # for the simulated model alone
    affinity: int = 0  # the same for all of a question's calls
    rank: int = 0  # lower goes first when calls queue

    @cached_property
    def _identity(self) -> str:
        return digest(self.fingerprint, self.run_seed, self.repeat)

    @property
    def seed(self) -> int:
        """31 bits, which every server accepts. Hashed, since servers treat neighbouring seeds as related."""
        return int(self._identity[:8], 16) >> 1

    def key(self, endpoint: str) -> str:
        return digest(endpoint, self._identity)


@dataclass(frozen=True)
class Reply:
    text: str
    truncated: bool
    usage: Usage
    calls: int = 1  # an agent with its own tools makes several for one turn
    seconds: float = 0.0  # what the request took when it was made
