"""A call to a server, shown to the LangChain callbacks of the application around Moot."""

from collections.abc import Awaitable, Callable
from typing import Any

from langchain_core.messages import AIMessage, convert_to_messages
from langchain_core.outputs import ChatGeneration, LLMResult
from langchain_core.runnables.config import ensure_config, get_async_callback_manager_for_config


async def reported(send: Callable[[dict[str, Any]], Awaitable[AIMessage]], body: dict[str, Any]) -> AIMessage:
    """Tracers and token counters see it as a chat model's run."""
    callbacks = get_async_callback_manager_for_config(ensure_config())
    if not callbacks.handlers:
        return await send(body)
    callbacks.add_metadata({"ls_provider": "openai", "ls_model_type": "chat", "ls_model_name": body["model"]})
    settings = {name: value for name, value in body.items() if name != "messages"}
    (run,) = await callbacks.on_chat_model_start(
        {"name": body["model"]}, [convert_to_messages(body["messages"])], invocation_params=settings
    )
    try:
        message = await send(body)
    except BaseException as error:
        await run.on_llm_error(error)
        raise
    await run.on_llm_end(LLMResult(generations=[[ChatGeneration(message=message)]]))
    return message
