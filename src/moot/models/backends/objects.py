"""Any LangChain chat model that the user passes."""

from typing import Any

from langchain_core.exceptions import ContextOverflowError
from langchain_core.globals import get_llm_cache
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import Runnable, RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase

from moot.core import loop
from moot.core.calls import Call, Reply
from moot.errors import CallError, ContextOverflow
from moot.models.backends.base import Backend, Limits, read_reply


def _tool_choice(given: Any) -> Any:
    """OpenAI's `tool_choice` in LangChain's own words, which every provider's class takes."""
    if isinstance(given, dict):
        return given["function"]["name"]
    return "any" if given == "required" else given


class ChatObject(Backend):
    """It brings its own client and its own retries."""

    def __init__(self, chat: Runnable[Any, Any], name: str | None, limits: Limits) -> None:
        super().__init__(name and f"object:{name}", limits)
        self._chat = chat
        label = name or getattr(chat, "model_name", None) or getattr(chat, "model", None)
        self.label = label if isinstance(label, str) else type(chat).__name__

    async def default_model(self) -> str:
        return self.label

    def _tuned(self, chat: Runnable[Any, Any], call: Call) -> Runnable[Any, Any]:
        """The model with the agent's sampling wherever the user left it unset, and the call's own seed."""
        request = call.request
        if isinstance(chat, RunnableBindingBase):  # from bind, with_config or with_retry
            return chat.model_copy(update={"bound": self._tuned(chat.bound, call)})
        if isinstance(chat, RunnableWithFallbacks):
            first, *rest = (self._tuned(part, call) for part in chat.runnables)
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
            changes["seed"] = call.seed
        if chat.cache or (chat.cache is None and get_llm_cache()):
            changes["cache"] = False  # it would collapse independent samples into one
        chat = chat.model_copy(update=changes) if changes else chat
        if not request.tools:
            return chat
        return chat.bind_tools(request.tools, tool_choice=_tool_choice(request.tool_choice))

    async def send(self, call: Call) -> Reply:
        messages = [dict(message) for message in call.request.messages]
        try:
            return read_reply(await loop.at_caller(self._tuned(self._chat, call).ainvoke(messages)))
        except ContextOverflowError as error:
            raise ContextOverflow(f"The prompt does not fit the context of {self.label}: {error}") from error
        except Exception as error:
            raise CallError(f"{self.label} raised {type(error).__name__}: {error}") from error
