"""An OpenAI-compatible server."""

import asyncio
import os
import time
from contextlib import suppress
from urllib.parse import urlsplit

from moot.core.calls import Reply, Request
from moot.errors import CallError, EndpointError, InputError
from moot.models.backends.base import Backend, Limits, TransientError, invoke
from moot.models.backends.chat_openai import ChatEndpoint, StatusError
from moot.models.backends.diagnosis import diagnose
from moot.models.backends.quirks import Quirks
from moot.models.backends.retries import Retries

RELIST_AFTER = 1.0  # seconds for which the callers that queued share one listing, or its failure


def check_url(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise InputError(f"'{url}' is not an endpoint's URL. Write it like http://localhost:8000/v1.")
    if parts.username or parts.password or parts.query:
        raise InputError("An endpoint's URL cannot hold a login or a query. Put the key in OPENAI_API_KEY.")
    return parts.geturl().rstrip("/").removesuffix("/chat/completions")


class Server(Backend):
    remote = True

    def __init__(
        self,
        name: str,
        url: str,
        key_variable: str | None,
        model: str | None,
        limits: Limits,
        key: str | None,
        has_answered: bool,
    ) -> None:
        super().__init__(name, limits)
        self.url, self.key_variable = url, key_variable
        self._key = (key or (os.environ.get(key_variable, "") if key_variable else "")).strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(
                f"{'`api_key`' if key else key_variable} holds characters that no key has. Copy the key again."
            )
        self._model = model
        self._listing = asyncio.Lock()
        self._has_answered = has_answered
        self._listed_at: float | None = None
        self._listing_fault: str | None = None
        self._contexts: dict[str, int | None] = {}
        self.quirks: dict[str, Quirks] = {}
        self._chat = ChatEndpoint.at(url, self._key, openai_account=key_variable == "OPENAI_API_KEY")

    def _diagnose(self, error: Exception, model: str | None) -> Exception:
        return diagnose(error, self.url, model, self.key_variable, self._key, self._has_answered)

    async def context(self, model: str) -> int | None:
        if self._listed_at is None and not self.limits.context:
            with suppress(EndpointError):
                await self.models()
        return self.limits.context or self._contexts.get(model)

    async def _list(self) -> dict[str, int | None]:
        tries = Retries(self)
        while True:
            try:
                async with asyncio.timeout(self.limits.timeout):
                    cards = (await self._chat.request("/models"))["data"]
                lengths = {str(card["id"]): card.get("max_model_len") for card in cards}  # vLLM's
                return {name: length if isinstance(length, int) else None for name, length in lengths.items()}
            except Exception as error:
                if not isinstance(fault := self._diagnose(error, None), TransientError):
                    raise fault from None
            await asyncio.sleep(tries.after(fault))

    async def models(self) -> list[str]:
        async with self._listing:
            if self._listed_at is None or time.monotonic() - self._listed_at >= RELIST_AFTER:
                try:
                    self._contexts, self._listing_fault = await self._list(), None
                    self._has_answered = True
                except EndpointError as fault:
                    self._listing_fault = str(fault)
                except CallError as fault:
                    self._listing_fault = f"{fault} Name the model with -m."
                self._listed_at = time.monotonic()
        if self._listing_fault:
            raise EndpointError(self._listing_fault)
        return sorted(self._contexts)

    async def default_model(self) -> str:
        if self._model is None:
            served = await self.models()
            if len(served) != 1:
                listed = ", ".join(served[:12]) or "none"
                raise EndpointError(f"Name a model with -m. {self.url} serves: {listed}.")
            self._model = served[0]
        return self._model

    async def send(self, request: Request) -> Reply:
        while True:
            quirks = self.quirks.get(request.model, Quirks())
            try:
                reply = await invoke(self._chat, quirks.reshaped(request), **quirks.options(request))
            except Exception as error:
                refusal = (
                    error.body if isinstance(error, StatusError) and error.status in (400, 422, 500) else ""
                )
                if (learned := quirks.learn(refusal, request)) is None:
                    raise self._diagnose(error, request.model) from None
                self.quirks[request.model] = learned
                continue
            self._has_answered = True
            if not (reply.text or reply.truncated or "tool_calls" in reply.message):
                raise TransientError(f"{self.url} sent an empty reply. Check the server's log.")
            return reply
