"""`moot.load`."""

import logging
import os
from collections.abc import Callable, Mapping
from typing import Any, Literal

from langchain_core.embeddings import Embeddings
from langchain_core.runnables import Runnable
from langgraph.checkpoint.base import BaseCheckpointSaver
from pydantic import SecretStr

from moot.core.json import JsonObject
from moot.engine.pipeline import Pipeline
from moot.engine.services import Services, as_tools
from moot.errors import InputError
from moot.models.options import Options
from moot.spec import load_spec
from moot.spec.loading import open_params
from moot.spec.params import suits
from moot.workspace import Workspace

log = logging.getLogger("moot")


def share_out(
    options: JsonObject, declared: JsonObject, is_option: Callable[[str, object], bool]
) -> tuple[JsonObject, JsonObject]:
    """The options and the graph's parameters, where a keyword names both. It goes to each that can take its value."""
    params = {
        name: value for name, value in options.items() if name in declared and suits(value, declared[name])
    }
    for name in (both := [name for name, value in params.items() if is_option(name, value)]):
        log.warning(
            "`%s` is both an option and a parameter of this graph, so it sets both. "
            'To set them apart, give the parameter as params={"%s": ...}.',
            name,
            name,
        )
    return {name: value for name, value in options.items() if name not in params or name in both}, params


def _is_option(name: str, value: object) -> bool:
    try:
        Options.of(**{name: value})
    except InputError:
        return name not in Options.model_fields
    return True


def load(
    graph: str | os.PathLike[str] = "vote",
    /,
    *,
    model: str | os.PathLike[str] | Runnable[Any, Any] | None = None,
    model_name: str | None = None,
    base_url: str | None = None,
    api_key: str | SecretStr | None = None,
    seed: int | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    retries: int | None = None,
    patience: float | None = None,
    max_calls: int | None = None,
    max_total_tokens: int | None = None,
    reply_tokens: int | None = None,
    temperature: float | None = None,
    tools: Mapping[str, object] | None = None,
    seats: Mapping[str, object] | None = None,
    docs: str | os.PathLike[str] | None = None,
    embeddings: str | Embeddings | None = None,
    unsandboxed: bool | None = None,
    workspace: str | os.PathLike[str] | None = None,
    track: bool | None = None,
    checkpointer: BaseCheckpointSaver[Any] | Literal[False] | None = None,
    params: JsonObject | None = None,
    **more_params: object,
) -> Pipeline:
    """Load a graph by name or path, as a Runnable: `moot.load("debate", model=chat_model, rounds=3)`.

    Args:
        model: A model's name on the endpoint, or a LangChain chat model.
        model_name: The name under which a chat model's calls are stored. Without one, they are not.
        base_url: An OpenAI-compatible endpoint. Default: OPENAI_BASE_URL, moot.yaml, or the embedded model.
        api_key: For that endpoint, in place of OPENAI_API_KEY.
        seed: The same seed gives the same transcript, from the store where it can.
        concurrency: The most requests in flight.
        timeout: Seconds for one request.
        retries: Further tries after a transient error.
        patience: Seconds to wait for a busy or restarting server, or a full disk.
        max_calls: The most calls for one question.
        max_total_tokens: The most tokens for one question.
        reply_tokens: The longest reply, in place of each agent's.
        temperature: In place of each agent's.
        tools: LangChain tools or retrievers, by the name that the graph uses.
        seats: Chat models or AutoGen seats, by the agent that each plays.
        docs: The folder that the search tool reads.
        embeddings: A model's name, "overlap", or a LangChain Embeddings object.
        unsandboxed: With no sandbox, run model-written code anyway.
        workspace: The folder with your graphs, agents and prompts. Default: the current one.
        track: False keeps the runs out of MLflow.
        checkpointer: A LangGraph checkpointer, which then gets every step. False is for a server that brings its own.
        params: The graph's parameters. Any other keyword is one too.
    """
    named = {name: value for name, value in locals().items() if value is not None}
    reference, given = (
        os.fspath(graph),
        {name: named[name] for name in (*Options.model_fields, "track") if name in named},
    )
    place = Workspace(workspace, seats if isinstance(seats, Mapping) else ())
    if not isinstance(params, Mapping | None):  # the graph's own parameter of that name
        params = {"params": params}
    params = {**(params or {}), **more_params}
    declared = {
        name: default for name, default in open_params(reference, place).items() if name not in params
    }
    kept, shared = share_out(given, declared, _is_option)
    options = Options.of(**{name: value for name, value in kept.items() if name != "track"})
    spec = load_spec(reference, place, {**shared, **params}, as_tools(options.tools))
    return Pipeline(
        spec, Services(place, options), track=bool(kept.get("track", True)), checkpointer=checkpointer
    )
