"""ChatOpenAI, for any OpenAI-compatible server."""

import atexit
import json
import os
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.request import getproxies

import httpx2
import openai
from langchain_core.callbacks import AsyncCallbackManagerForLLMRun
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.messages.ai import UsageMetadata
from langchain_core.outputs import ChatResult
from langchain_openai import ChatOpenAI
from langchain_openai.chat_models.base import BaseChatOpenAI
from pydantic import TypeAdapter

from moot.core import loop
from moot.errors import CallError
from moot.models.messages import PROVIDER_FIELDS

# Room for the longest reply that Moot takes, with every character written as two escapes.
MAX_BODY_BYTES = 16 << 20
_USAGE = TypeAdapter(UsageMetadata)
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


async def _raise_for_status(response: httpx2.Response) -> None:
    if response.status_code >= 400:
        raise StatusError(
            response.status_code, await _read(response), response.headers.get("Retry-After", "")
        )


@cache
def _http_client(process: int, network_settings: str) -> httpx2.AsyncClient:
    """One pool of connections for the process, on aiohttp, which takes half the CPU of httpx's own transport."""
    client = openai.DefaultAioHttpClient(
        # uvicorn, which vLLM runs on, closes a connection that has been idle for 5 s.
        limits=httpx2.Limits(max_connections=0, keepalive_expiry=4),
        event_hooks={"response": [_raise_for_status]},
    )
    atexit.register(lambda: os.getpid() == process and loop.wait(client.aclose()))
    return client


class ChatEndpoint(ChatOpenAI):
    """It keeps reasoning and the provider's own fields, which ChatOpenAI drops, and never retries.

    It posts its payload as it stands and reads the reply as plain JSON. Passing both through the openai
    package's typed models would take more CPU than all the rest of a call.
    """

    @classmethod
    def at(cls, url: str, key: str, *, openai_account: bool, timeout: float | None) -> "ChatEndpoint":
        settings = repr((getproxies(), os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")))
        chat = cls(
            base_url=url,
            api_key=key or "none",
            timeout=timeout,
            max_retries=0,
            cache=False,
            disable_streaming=True,
            use_responses_api=False,
            openai_proxy=None,
            http_async_client=_http_client(os.getpid(), settings),
            http_socket_options=(),
        )
        if not openai_account:  # what the environment says of that account goes only where its key goes
            client = chat.root_async_client
            client.organization = client.project = None
            client._custom_headers = {}
        return chat

    async def request(self, method: str, path: str, **given: Any) -> Any:
        send = getattr(self.root_async_client, method)
        return json.loads(await _read(await send(path, cast_to=httpx2.Response, stream=True, **given)))

    def _get_request_payload(
        self, input_: LanguageModelInput, *, stop: list[str] | None = None, **kwargs: Any
    ) -> dict[str, Any]:
        # Past ChatOpenAI's own, which renames `max_tokens` to a field that Ollama ignores.
        payload = BaseChatOpenAI._get_request_payload(self, input_, stop=stop, **kwargs)
        for message, sent in zip(self._convert_input(input_).to_messages(), payload["messages"], strict=True):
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

    async def _agenerate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: AsyncCallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        payload = self._get_request_payload(messages, stop=stop, **kwargs)
        response = await self.request("post", "/chat/completions", body=payload)
        response["choices"][0]["message"]["role"] = "assistant"  # some servers leave it out
        return self._create_chat_result({"model": payload["model"], **response})
