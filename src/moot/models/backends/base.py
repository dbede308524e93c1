"""A back end: a LangChain chat model, with its limits and its name in the store."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable

from moot.core.calls import Reply, Request
from moot.errors import CallError
from moot.models.limits.limiter import Capacity
from moot.models.messages import read_reply, to_langchain

ChatModel = Runnable[LanguageModelInput, AIMessage]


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
    growth: int = 1  # by what factor `concurrency` may be raised while latency holds
    patience: float = 0


class Backend(ABC):
    reads_hints = False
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
    async def send(self, request: Request) -> Reply:
        """Try once, through `invoke`. Raises TransientError, CallError or EndpointError."""


async def invoke(chat: ChatModel, request: Request, **options: Any) -> Reply:
    """Every call that Moot makes goes through here."""
    return read_reply(await chat.ainvoke(to_langchain(request.messages), **options))
