"""An OpenAI-compatible server, reached through ChatOpenAI."""

import asyncio
import atexit
import os
from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import openai
from langchain_core.outputs import ChatResult
from langchain_openai.chat_models.base import BaseChatOpenAI

from moot import loop
from moot.errors import EndpointError, InputError
from moot.models.backend import Backend, Limits, PassingFault, read_reply
from moot.models.calls import Call, Reply
from moot.models.faults import diagnose
from moot.models.quirks import Quirks


class _Chat(BaseChatOpenAI):
    """ChatOpenAI's engine, without its renaming of `max_tokens` (which Ollama then ignores)."""

    def _create_chat_result(
        self, response: dict[str, Any] | openai.BaseModel, generation_info: dict[str, Any] | None = None
    ) -> ChatResult:
        result = super()._create_chat_result(response, generation_info)
        if isinstance(response, openai.types.chat.ChatCompletion):
            extra = response.choices[0].message.model_extra or {}
            if reasoning := extra.get("reasoning") or extra.get("reasoning_content"):
                result.generations[0].message.additional_kwargs["reasoning_content"] = reasoning
        return result


@cache
def _connections(process: int) -> Any:
    """One pool for the process, on aiohttp, which takes half the CPU of the default client."""
    client = openai.DefaultAioHttpClient()
    atexit.register(lambda: os.getpid() == process and loop.wait(client.aclose()))
    return client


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
    def __init__(
        self,
        name: str,
        url: str,
        key_variable: str | None,
        model: str | None,
        limits: Limits,
        key: str | None,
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
        self._has_answered = False
        self._contexts: dict[str, int | None] | None = None
        self.quirks: dict[str, Quirks] = {}
        client = openai.AsyncOpenAI(
            base_url=url,
            api_key=self._key or "none",
            http_client=_connections(os.getpid()),
            timeout=limits.timeout,
            max_retries=0,
        )
        self._client = client
        self._chat = _Chat(
            base_url=url,
            api_key=self._no_key,
            root_async_client=client,
            async_client=client.chat.completions,
            use_responses_api=False,
            disable_streaming=True,
            cache=False,  # a LangChain cache would collapse independent samples into one
        )

    @staticmethod
    async def _no_key() -> str:
        """Keeps LangChain from building a sync client: the async one above has the key."""
        return ""

    def _diagnose(self, error: Exception, model: str | None) -> Exception:
        return diagnose(error, self.url, model, self.key_variable, self._key, self._has_answered)

    async def context(self, model: str) -> int | None:
        if self._contexts is None and not self.limits.context:
            with suppress(EndpointError):
                await self.models()
        return self.limits.context or (self._contexts or {}).get(model)

    async def models(self) -> list[str]:
        self._contexts = self._contexts or {}
        try:
            async for card in self._client.with_options(max_retries=2).models.list():
                length = getattr(card, "max_model_len", None)  # vLLM's
                self._contexts[card.id] = length if isinstance(length, int) else None
            return sorted(self._contexts)
        except Exception as error:
            fault = self._diagnose(error, None)
            hint = "" if isinstance(fault, EndpointError) else " Name the model with -m."
            raise EndpointError(f"{fault}{hint}") from None

    async def default_model(self) -> str:
        async with self._listing:
            if self._model is None:
                served = await self.models()
                if len(served) != 1:
                    listed = ", ".join(served[:12]) or "none"
                    raise EndpointError(f"Name a model with -m. {self.url} serves: {listed}.")
                self._model = served[0]
            return self._model

    async def send(self, call: Call) -> Reply:
        while True:
            quirks = self.quirks.get(call.model, Quirks())
            messages, options = quirks.shape(call)
            try:
                message = await self._chat.ainvoke(messages, model=call.model, **options)
            except Exception as error:
                if (learned := quirks.learn(error, call)) is None:
                    raise self._diagnose(error, call.model) from None
                self.quirks[call.model] = learned
                continue
            self._has_answered = True
            reply = read_reply(message)
            if not reply.text and not reply.truncated:
                raise PassingFault(f"{self.url} sent an empty reply. Check the server's log.")
            return reply
