"""A call to a model: one request in, one reply out, and the rule that gives it an identity."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from moot.core.json import JsonObject, digest
from moot.core.messages import Message, ToolChoice, ToolSchema, Usage, text_of
from moot.core.turns import TurnType

# These decide a reply. One that is unused stays out of the fingerprint, so adding one changes no stored key.
_FINGERPRINTED = (
    "messages",
    "temperature",
    "top_p",
    "max_tokens",
    "stop_at_answer",
    "schema",
    "tools",
    "tool_choice",
)


@dataclass(frozen=True)
class Hints:
    """What the simulated model goes by, as it reads no prompt."""

    question: str
    choices: Sequence[str]
    gold: str | None
    type: TurnType
    heard: Sequence[str | None] = ()  # the answers that it is shown
    about: Sequence[str | None] = ()  # the answers that it judges


@dataclass(frozen=True)
class Request:
    model: str
    messages: list[Message]
    temperature: float
    top_p: float
    max_tokens: int
    stop_at_answer: bool = False  # only the embedded model can act on this
    schema: JsonObject | None = None  # asked of a model that has structured output
    tools: list[ToolSchema] | None = None
    tool_choice: ToolChoice = None

    # With the fields above, these three make its identity.
    run_seed: int = 0
    sample: int = 0  # which of a question's independent samples it is: as a rule, the agent's seat
    repeat: int = 0  # how often that sample has already sent this request for this question

    rank: int = 0  # lower goes first when calls queue
    affinity: int = 0  # the same for all of a question's calls, which keeps them on one replica
    hints: Hints | None = None
    on_text: Callable[[str], None] | None = field(default=None, compare=False)  # gets the text so far

    @cached_property
    def fingerprint(self) -> str:
        """What makes two calls repeats of each other."""
        settings = {name: getattr(self, name) for name in _FINGERPRINTED}
        used = {name: value for name, value in settings.items() if value is not None and value is not False}
        return digest(self.model, self.sample, used)[:32]

    @cached_property
    def _identity(self) -> str:
        return digest(self.fingerprint, self.run_seed, self.repeat)

    @property
    def seed(self) -> int:
        """31 bits, which every server accepts. Hashed, since servers treat neighbouring seeds as related."""
        return int(self._identity[:8], 16) >> 1

    def key(self, endpoint: str) -> str:
        return digest(endpoint, self._identity)

    @property
    def most_tokens(self) -> int:
        """A cautious estimate of what the call can cost, made without the model's tokenizer."""
        tools = len(json.dumps(self.tools)) // 3 if self.tools else 0
        return (
            self.max_tokens
            + tools
            + sum(len(text_of(message).encode()) // 3 + 16 for message in self.messages)
        )


@dataclass(frozen=True)
class Reply:
    message: Message
    usage: Usage
    calls: int = 1  # an agent with its own tools makes several for one turn
    seconds: float = 0.0  # what the request took when it was made

    @property
    def text(self) -> str:
        return text_of(self.message)

    @property
    def truncated(self) -> bool:
        return self.message.get("finish_reason") == "length"
