"""Any LangChain chat model that the user passes."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from langchain_core.exceptions import ContextOverflowError
from langchain_core.globals import get_llm_cache
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableSequence, RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase

from moot.core import loop
from moot.core.calls import Reply, Request
from moot.core.json import JsonObject
from moot.core.messages import ToolChoice
from moot.errors import CallError, ContextOverflow
from moot.models.backends.base import Backend, ChatModel, Limits, invoke
from moot.models.backends.quirks import Quirks, response_format

_REPLY = "reply"  # the schema's name, and the tool's where a provider gives structured output as a tool call


def _tool_choice(given: ToolChoice) -> str | None:
    """OpenAI's `tool_choice` in LangChain's own words, which every provider's class takes."""
    if isinstance(given, dict):
        return given["function"]["name"]
    return "any" if given == "required" else given


def _with_schema(chat: Any, schema: JsonObject, *, has_tools: bool) -> Any:
    """The model, asked in its provider's way for JSON that fits. Without a way, the prompt alone asks."""
    if hasattr(chat, "root_async_client") and not chat.use_responses_api:
        # ChatOpenAI's own way raises on a reply that is cut off, and then its tokens go uncounted.
        extra = {"response_format": response_format(schema), **(chat.extra_body or {})}
        return chat.model_copy(update={"extra_body": extra})
    if not has_tools and schema.get("type") == "object":
        with suppress(NotImplementedError):
            structured = chat.with_structured_output({"description": "", **schema, "title": _REPLY})
            if isinstance(structured, RunnableSequence):
                return structured.first  # without its parser: the answer type reads and checks the reply
    return chat


def _as_text(reply: Reply) -> Reply:
    message = reply.message.copy()
    if not (calls := message.pop("tool_calls", None)):
        return reply
    return replace(reply, message={**message, "content": calls[0]["function"]["arguments"]})


class ChatObject(Backend):
    """It brings its own client and its own retries."""

    def __init__(self, chat: ChatModel, name: str | None, limits: Limits) -> None:
        super().__init__(name and f"object:{name}", limits)
        self._chat, self._quirks = chat, Quirks()
        label = name or getattr(chat, "model_name", None) or getattr(chat, "model", None)
        self.label = label if isinstance(label, str) else type(chat).__name__

    async def default_model(self) -> str:
        return self.label

    def _tuned(self, chat: Any, request: Request, schema: JsonObject | None) -> Any:
        """The model with the agent's sampling wherever the user left it unset, and the call's own seed."""
        if isinstance(chat, RunnableBindingBase):  # from bind, with_config or with_retry
            return chat.model_copy(update={"bound": self._tuned(chat.bound, request, schema)})
        if isinstance(chat, RunnableWithFallbacks):
            first, *rest = (self._tuned(part, request, schema) for part in chat.runnables)
            return chat.model_copy(update={"runnable": first, "fallbacks": rest})
        if not isinstance(chat, BaseChatModel):
            if request.tools:
                raise TypeError("only a chat model can be given tools")
            return chat
        fields = type(chat).model_fields
        wanted = {"temperature": request.temperature, "max_tokens": request.max_tokens}
        changes: dict[str, Any] = {
            k: v for k, v in wanted.items() if k in fields and getattr(chat, k) is None
        }
        if "seed" in fields:
            changes["seed"] = request.seed
        if chat.cache or (chat.cache is None and get_llm_cache()):
            changes["cache"] = False  # it would collapse independent samples into one
        chat = chat.model_copy(update=changes) if changes else chat
        chat = _with_schema(chat, schema, has_tools=bool(request.tools)) if schema else chat
        return (
            chat.bind_tools(request.tools, tool_choice=_tool_choice(request.tool_choice))
            if request.tools
            else chat
        )

    async def send(self, request: Request) -> Reply:
        quirks = self._quirks
        schema = quirks.schema(request)
        try:
            reply = await loop.at_caller(invoke(self._tuned(self._chat, request, schema), request))
        except ContextOverflowError as error:
            raise ContextOverflow(f"The prompt does not fit the context of {self.label}: {error}") from error
        except Exception as error:
            if schema and (learned := quirks.learn(str(error), request, ["schema"])):
                self._quirks = learned
                return await self.send(request)
            raise CallError(f"{self.label} raised {type(error).__name__}: {error}") from error
        return _as_text(reply) if schema and not request.tools else reply
