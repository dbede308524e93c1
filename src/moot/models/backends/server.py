"""An OpenAI-compatible server."""

import asyncio
import os
import time
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from langchain_core.messages import AIMessage
from langchain_core.messages.ai import UsageMetadata
from langchain_core.messages.tool import default_tool_parser

from moot.core.calls import Call, Reply
from moot.errors import CallError, EndpointError, InputError
from moot.models.backends.base import Backend, Limits, TransientError, read_reply
from moot.models.backends.diagnosis import diagnose
from moot.models.backends.quirks import Quirks
from moot.models.backends.retries import Retries
from moot.models.callbacks import reported
from moot.models.http import Client

RELIST_AFTER = 1.0  # seconds for which the callers that queued share one listing, or its failure

_OPENAI_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


def _usage(given: dict[str, Any]) -> UsageMetadata | None:
    prompt, completion = given.get("prompt_tokens"), given.get("completion_tokens")
    if prompt is None or completion is None:
        return None
    cached = (given.get("prompt_tokens_details") or {}).get("cached_tokens")
    return UsageMetadata(
        input_tokens=prompt,
        output_tokens=completion,
        total_tokens=prompt + completion,
        input_token_details={} if cached is None else {"cache_read": cached},
    )


def _message(completion: dict[str, Any], model: str) -> AIMessage:
    """Whatever it raises means that this is no chat completion."""
    choice = completion["choices"][0]
    said = choice["message"]
    calls = [
        {**call, "function": {**call["function"], "arguments": call["function"].get("arguments") or "{}"}}
        for call in said.get("tool_calls") or ()
    ]
    reasoning = said.get("reasoning") or said.get("reasoning_content")
    return AIMessage(
        said.get("content") or "",
        tool_calls=default_tool_parser(calls)[0],
        additional_kwargs={"reasoning_content": reasoning, "refusal": str(said.get("refusal") or "")},
        response_metadata={"finish_reason": choice.get("finish_reason"), "model_name": model},
        usage_metadata=_usage(completion.get("usage") or {}),
    )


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
        headers = {"Authorization": f"Bearer {self._key or 'none'}"}
        if key_variable == "OPENAI_API_KEY":
            headers |= {
                name: os.environ[source] for name, source in _OPENAI_HEADERS.items() if os.getenv(source)
            }
        self._client = Client(url, headers, limits.timeout)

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
                cards = (await self._client.request("/models"))["data"]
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

    async def _complete(self, body: dict[str, Any]) -> AIMessage:
        return _message(await self._client.request("/chat/completions", body), body["model"])

    async def send(self, call: Call) -> Reply:
        while True:
            quirks = self.quirks.get(call.model, Quirks())
            try:
                message = await reported(self._complete, quirks.shape(call))
            except Exception as error:
                if (learned := quirks.learn(error, call)) is None:
                    raise self._diagnose(error, call.model) from None
                self.quirks[call.model] = learned
                continue
            self._has_answered = True
            reply = read_reply(message)
            if not reply.text and not reply.truncated:
                raise TransientError(f"{self.url} sent an empty reply. Check the server's log.")
            return reply
