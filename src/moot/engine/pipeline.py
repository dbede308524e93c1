"""A graph as a LangChain Runnable, whose runs are stored and tracked."""

import asyncio
import os
import re
import secrets
from collections.abc import AsyncIterator, Iterator, Mapping
from dataclasses import replace
from typing import Any

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.runnables.config import ensure_config, patch_config
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from moot.core import loop
from moot.core.result import Result
from moot.core.state import State
from moot.engine.compiler import RECURSION_LIMIT, compile_graph, first_state
from moot.engine.gold import Gold
from moot.engine.inputs import task_fields
from moot.engine.keeping import Run
from moot.engine.results import finished
from moot.engine.services import Services, as_tools
from moot.engine.session import SESSION, Halted, Observer, Session
from moot.engine.streaming import News
from moot.errors import InputError
from moot.models.options import Options
from moot.nodes.kinds.human import read_reply
from moot.spec import GraphSpec, load_spec
from moot.tracking import Tracker
from moot.workspace import Workspace

Question = LanguageModelInput | Mapping[str, Any]


class Pipeline(Runnable[Question, Result]):
    """Takes a question, chat messages, or a mapping with `question` and any of `kind`, `choices`, `tests` and `gold`."""

    def __init__(self, spec: GraphSpec, services: Services, *, track: bool = True) -> None:
        services.admit(spec)
        self._spec, self._services = spec, services
        self._tracker = Tracker.of(services.workspace.home, enabled=track)
        self._saver = InMemorySaver() if spec.needs_person else None
        self._paused: dict[str, Run] = {}
        self.name = spec.name
        self.graph = compile_graph(spec, services, self._saver)

    def invoke(self, input: Question, config: RunnableConfig | None = None, **kwargs: Any) -> Result:
        run = self._begin(input, config, **kwargs)
        return loop.wait(self._advance(run, run.state, blocking=run.nested))

    async def ainvoke(self, input: Question, config: RunnableConfig | None = None, **kwargs: Any) -> Result:
        run = self._begin(input, config, **kwargs)
        return await self._advance(run, run.state)

    async def astream(
        self, input: Question, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AsyncIterator[Result]:
        """The turns and the cost so far after each turn, with `stop_reason` "running", and then the result."""
        news = News()
        run = self._begin(input, config, **{**kwargs, "observer": news})
        blank = replace(run, state={**run.state, "stop_reason": "running"}).summary()
        work = asyncio.create_task(self._advance(run, run.state))
        work.add_done_callback(lambda _: news.close())
        try:
            async for so_far in news.results(run, blank):
                yield so_far
            yield await work
        finally:
            work.cancel()

    def stream(
        self, input: Question, config: RunnableConfig | None = None, **kwargs: Any
    ) -> Iterator[Result]:
        yield from loop.iterate(self.astream(input, ensure_config(config), **kwargs))

    def as_tool(
        self, args_schema: Any = None, *, name: str | None = None, description: str | None = None, **_: Any
    ) -> BaseTool:
        """A tool that takes a question. Its content is the winning reply, and its artifact the whole result."""

        def ask(question: str) -> tuple[str, Result]:
            return (result := finished(self.invoke(question))).text, result

        async def ask_async(question: str) -> tuple[str, Result]:
            return (result := finished(await self.ainvoke(question))).text, result

        return StructuredTool.from_function(
            ask,
            ask_async,
            name or "moot_" + re.sub(r"\W", "_", self._spec.name.partition(":")[0], flags=re.ASCII)[:58],
            description or f"Answers a hard, self-contained question with care. {self._spec.description}",
            args_schema=args_schema,
            response_format="content_and_artifact",
        )

    def as_node(
        self, input_key: str = "question", output_key: str = "answer"
    ) -> Runnable[Any, dict[str, Any]]:
        """A node for the caller's own StateGraph, whose checkpointer then covers each step of this graph."""

        def update(result: Result) -> dict[str, Any]:
            return {output_key: [AIMessage(result.text)] if output_key == "messages" else result.answer}

        return (
            RunnableLambda(
                lambda state: state[input_key] if isinstance(state, Mapping) else getattr(state, input_key)
            )
            | self
            | finished
            | update
        )

    def resume(self, paused: Result, reply: bool | Mapping[str, Any]) -> Result:
        """Go on from a `human` node: True approves, `{"comment": ...}` rejects, `{"edit": ...}` replaces."""
        return loop.wait(self.aresume(paused, reply))

    async def aresume(self, paused: Result, reply: bool | Mapping[str, Any]) -> Result:
        checked = read_reply(reply)
        if paused.run_id not in self._paused:
            raise InputError(
                "That run is not waiting for a person. Resume a result whose `interrupt` is set."
            )
        return await self._advance(self._paused.pop(paused.run_id), Command(resume=checked))

    def _begin(
        self,
        given: Question,
        config: RunnableConfig | None,
        *,
        observer: Observer | None = None,
        run_id: str | None = None,
        seed: int | None = None,
        reply_tokens: int | None = None,
        model: str | None = None,
    ) -> Run:
        fields = task_fields(given)
        gold = fields.pop("gold", None)
        state = first_state(self._spec, fields, self._services.options.seed if seed is None else seed)
        session = Session.start(self._services, observer)
        session.reply_tokens, session.model = reply_tokens, model
        if gold is not None:
            session.gold = Gold.read(gold, state["task"]["choices"])
        run = Run(run_id or secrets.token_hex(6), self._spec, state, session, ensure_config(config))
        own = {SESSION: session, **({"thread_id": run.id} if self._saver and not run.nested else {})}
        run.config = patch_config(run.config, recursion_limit=RECURSION_LIMIT, configurable=own)
        return run

    async def _advance(self, run: Run, given: State | Command[Any], *, blocking: bool = False) -> Result:
        """`blocking` is for a caller's graph that runs synchronously, whose checkpointer may have no async side."""
        try:
            work = (
                asyncio.to_thread(lambda: self.graph.invoke(given, run.config))
                if blocking
                else self.graph.ainvoke(given, run.config)
            )
            final: Any = await work
            if interrupts := final.pop("__interrupt__", None):
                self._paused[run.id] = run
                run.state = final
                run.state["stop_reason"] = "interrupted"
                return replace(run.summary(), interrupt=interrupts[0].value)
            run.state = final
            return await asyncio.to_thread(run.keep, self._tracker)
        except Halted as halt:
            run.state = halt.state
            if all(turn["error"] or turn["type"] != "position" for turn in halt.state["turns"].values()):
                run.state["stop_reason"] = "failed"
                run.keep(self._tracker, str(halt))
                raise halt.cause from halt.cause.__cause__
            return run.keep(self._tracker, str(halt))
        except asyncio.CancelledError:
            run.state = {**run.state, "turns": run.session.turns, "stop_reason": "cancelled"}
            run.keep(self._tracker)
            raise
        finally:
            if self._saver and run.id not in self._paused:
                self._saver.delete_thread(run.id)


def seated_workspace(root: str | os.PathLike[str] | None, options: Options) -> Workspace:
    """A workspace in which the agents that were passed as objects need no file."""
    workspace = Workspace(root)
    workspace.seated = set(options.seats)
    return workspace


def load(
    graph: str | os.PathLike[str] = "vote",
    /,
    *,
    workspace: str | os.PathLike[str] | None = None,
    track: bool = True,
    **settings: Any,
) -> Pipeline:
    """Load a graph by name or path, as a Runnable.

    `settings` holds the graph's parameters and any of: `model` (a name or a LangChain chat model),
    `model_name`, `base_url`, `api_key`, `seed`, `concurrency`, `timeout`, `retries`, `max_calls`,
    `max_total_tokens`, `reply_tokens`, `temperature`, `tools` (LangChain tools or retrievers by
    name), `seats` (chat models or AutoGen seats by agent), `docs`, `embeddings` and `unsandboxed`.
    """
    options = Options.of(**{name: settings.pop(name) for name in Options.model_fields if name in settings})
    place = seated_workspace(workspace, options)
    spec = load_spec(os.fspath(graph), place, settings, as_tools(options.tools))
    return Pipeline(spec, Services(place, options), track=track)
