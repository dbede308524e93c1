"""ChatOpenAI, for any OpenAI-compatible server."""

import atexit
import json
import os
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, cast
from urllib.request import getproxies

import httpx2
import openai
from langchain_core.callbacks import AsyncCallbackManagerForLLMRun, BaseCallbackManager
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.messages.ai import UsageMetadata
from langchain_core.outputs import ChatResult
from langchain_core.runnables.config import RunnableConfig, ensure_config
from langchain_openai import ChatOpenAI
from langchain_openai.chat_models.base import BaseChatOpenAI
from pydantic import TypeAdapter

from moot.core import loop
from moot.core.json import JsonObject
from moot.errors import CallError
from moot.models.messages import PROVIDER_FIELDS

# Room for the longest reply that Moot takes, with every character written as two escapes.
MAX_BODY_BYTES = 16 << 20
_USAGE = TypeAdapter(UsageMetadata)
_url = lru_cache(maxsize=256)(httpx2.URL)
_HEADERS = ("Accept", "Authorization", "Content-Type", "User-Agent")
_OWN_FIELDS = {"role", "content", "tool_calls", "refusal", "reasoning", "reasoning_content"}


@dataclass
class StatusError(Exception):
    status: int
    body: str
    retry_after: str


async def _read(response: httpx2.Response) -> str:
    """The openai client would read a body of any size."""
    content = bytearray()
    try:
        async for chunk in response.aiter_bytes():
            content += chunk
            if len(content) > MAX_BODY_BYTES:
                limit = f"the limit of {MAX_BODY_BYTES >> 20} MB"
                raise CallError(f"{response.url} sent more than {limit}. Lower --reply-tokens.")
    finally:
        await response.aclose()
    return content.decode(errors="replace")


@cache
def _http_client(process: int, network_settings: str) -> httpx2.AsyncClient:
    """One pool of connections for the process, on aiohttp, which takes half the CPU of httpx's own transport."""
    client = openai.DefaultAioHttpClient(
        # uvicorn, which vLLM runs on, closes a connection that has been idle for 5 s.
        limits=httpx2.Limits(max_connections=0, keepalive_expiry=4),
        timeout=None,  # the gateway's covers the whole call
    )
    atexit.register(lambda: os.getpid() == process and loop.wait(client.aclose()))
    return client


class ChatEndpoint(ChatOpenAI):
    """It keeps reasoning and the provider's own fields, which ChatOpenAI drops, and never retries.

    The payload and the reply stay plain JSON, sent on the openai package's connection pool. Its typed
    models and its request builder are where ChatOpenAI spends most of its CPU.
    """

    @classmethod
    def at(cls, url: str, key: str, *, openai_account: bool) -> "ChatEndpoint":
        """What the environment says of an OpenAI account, such as its project, goes only where its key goes."""
        network = repr((getproxies(), os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")))
        return cls(
            base_url=url,
            api_key=key or "none",
            openai_account=openai_account,
            cache=False,
            disable_streaming=True,
            use_responses_api=False,
            openai_proxy=None,
            client=object(),  # Moot only awaits it, and a blocking client would load its own certificates
            http_async_client=_http_client(os.getpid(), network),
            http_socket_options=(),
        )

    openai_account: bool = False

    @cached_property
    def _headers(self) -> httpx2.Headers:
        client = self.root_async_client
        given = {**client.default_headers, **client.auth_headers}
        return httpx2.Headers(
            {
                name: value
                for name, value in given.items()
                if isinstance(value, str)
                and (name in _HEADERS or (self.openai_account and not name.startswith("X-Stainless")))
            }
        )

    async def request(self, path: str, payload: JsonObject | None = None) -> Any:
        """A POST if there is a payload, or else a GET."""
        content = json.dumps(payload).encode() if payload else None
        request = httpx2.Request(
            "POST" if payload else "GET",
            _url(f"{self.openai_api_base}{path}"),
            headers=self._headers,
            content=content,
        )
        response = await cast(httpx2.AsyncClient, self.http_async_client).send(request, stream=True)
        body = await _read(response)
        if response.status_code >= 400:
            raise StatusError(response.status_code, body, response.headers.get("Retry-After", ""))
        return json.loads(body)

    def _get_request_payload(
        self, input_: LanguageModelInput, *, stop: list[str] | None = None, **kwargs: Any
    ) -> dict[str, Any]:
        # Past ChatOpenAI's own, which renames `max_tokens` to a field that Ollama ignores.
        prompt = self._convert_input(input_)
        payload = BaseChatOpenAI._get_request_payload(self, prompt, stop=stop, **kwargs)
        for message, sent in zip(prompt.to_messages(), payload["messages"], strict=True):
            sent.update(message.additional_kwargs.get(PROVIDER_FIELDS, ()))
        return payload

    def _create_chat_result(self, response: Any, generation_info: dict[str, Any] | None = None) -> ChatResult:
        result = super()._create_chat_result(response, generation_info)
        message, said = result.generations[0].message, response["choices"][0]["message"]
        assert isinstance(message, AIMessage)
        if reasoning := said.get("reasoning") or said.get("reasoning_content"):
            message.additional_kwargs["reasoning_content"] = reasoning
        if fields := {name: value for name, value in said.items() if value and name not in _OWN_FIELDS}:
            message.additional_kwargs[PROVIDER_FIELDS] = fields
        usage = response.get("usage") or {}
        known = usage.get("prompt_tokens") is not None and usage.get("completion_tokens") is not None
        # ChatOpenAI would count what is missing as 0, and takes whatever stands there for a number.
        message.usage_metadata = _USAGE.validate_python(message.usage_metadata) if known else None
        return result

    async def ainvoke(
        self,
        input: LanguageModelInput,
        config: RunnableConfig | None = None,
        *,
        stop: list[str] | None = None,
        **kwargs: Any,
    ) -> AIMessage:
        """With no callback or tracer to tell, LangChain's record of the run would be made for nobody."""
        config = ensure_config(config)
        callbacks = config.get("callbacks")  # within a graph's run, it holds the global ones too
        if not isinstance(callbacks, BaseCallbackManager) or callbacks.handlers:
            return await super().ainvoke(input, config, stop=stop, **kwargs)
        (generation,) = (
            await self._agenerate(self._convert_input(input).to_messages(), stop, **kwargs)
        ).generations
        generation.message.response_metadata.update(generation.generation_info or {})
        return cast(AIMessage, generation.message)

    async def _agenerate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: AsyncCallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        payload = self._get_request_payload(messages, stop=stop, **kwargs)
        response = await self.request("/chat/completions", payload)
        response["choices"] = response["choices"][:1]
        response["choices"][0]["message"]["role"] = "assistant"  # some servers leave it out
        return self._create_chat_result({"model": payload["model"], **response})
