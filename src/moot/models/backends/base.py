"""What the gateway needs from anything that answers calls."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from langchain_core.messages import AIMessage

from moot.answers.structured import write_calls
from moot.core.calls import Call, Reply
from moot.errors import CallError
from moot.models.limits.limiter import Capacity

MAX_REPLY_CHARACTERS = 1_000_000


class TransientError(CallError):
    """A failure that another try may not meet."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class TimedOut(TransientError):
    """No reply came in time."""


class Busy(TransientError):
    """The server turned the request away, for no fault of the request's."""


class Unreachable(Busy):
    """The server took no connection."""


@dataclass
class Outage:
    """Since when an endpoint has done nothing but turn requests away."""

    began: float | None = None
    told: bool = False


@dataclass(frozen=True)
class Limits:
    concurrency: int
    timeout: float | None
    retries: int
    context: int | None = None  # as declared
    growth: int = 1  # how many times `concurrency` it may be found to bear
    patience: float = 0


class Backend(ABC):
    reads_metadata = False
    remote = False  # all processes of a cluster reach the same one

    def __init__(self, name: str | None, limits: Limits) -> None:
        self.name = name  # its part in a call's identity; with None, its calls are not stored
        self.limits = limits
        self.capacity = Capacity(
            name or str(id(self)), limits.concurrency, limits.concurrency * limits.growth
        )
        self.outage = Outage()

    @abstractmethod
    async def default_model(self) -> str: ...

    async def models(self) -> list[str]:
        """Those on offer."""
        return [await self.default_model()]

    async def context(self, model: str) -> int | None:
        """The model's context in tokens, where it can be known."""
        return self.limits.context

    @abstractmethod
    async def send(self, call: Call) -> Reply:
        """Try once. Raises TransientError, CallError or EndpointError."""


def read_reply(message: AIMessage) -> Reply:
    """A LangChain message as a reply, whichever provider's words it uses."""
    details = message.response_metadata
    finish = details.get("finish_reason") or details.get("stop_reason") or details.get("done_reason")
    truncated = str(finish).lower() in ("length", "max_tokens")
    text = write_calls(message.tool_calls) if message.tool_calls else str(message.text)
    if not text.strip() and (reasoning := message.additional_kwargs.get("reasoning_content")):
        # Reasoning that was cut off is an unclosed thought, in which nothing counts as an answer.
        text = f"<think>{reasoning}" if truncated else str(reasoning)
    text = text or message.additional_kwargs.get("refusal") or ""
    if len(text) > MAX_REPLY_CHARACTERS:
        raise CallError(f"A reply was longer than {MAX_REPLY_CHARACTERS:,} characters. Lower --reply-tokens.")
    usage = message.usage_metadata
    return Reply(
        # JSON can carry half of a surrogate pair, which no file or terminal can.
        text=text.encode(errors="replace").decode(),
        truncated=truncated,
        usage={
            "prompt": usage["input_tokens"] if usage else None,
            "completion": usage["output_tokens"] if usage else None,
            "cached": usage.get("input_token_details", {}).get("cache_read") if usage else None,
        },
    )
