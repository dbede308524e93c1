"""A graph as a LangChain Runnable, whose runs are stored and tracked."""

import re
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import aclosing
from typing import Any, Literal, TypedDict, Unpack

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver

from moot.core import loop
from moot.core.json import JsonObject
from moot.core.result import Result
from moot.engine.compiler import compile_graph
from moot.engine.execution import Execution, OnEvent
from moot.engine.gold import Gold
from moot.engine.inputs import task_fields
from moot.engine.recorded_graph import RecordedGraph
from moot.engine.results import finished
from moot.engine.resuming import claimed, options_of, waiting_run
from moot.engine.services import Services
from moot.errors import InputError
from moot.nodes.kinds.human import read_reply
from moot.spec import GraphSpec
from moot.spec.tasks import make_task

Question = LanguageModelInput | JsonObject


class RunSettings(TypedDict, total=False):
    """For one question, in place of the pipeline's."""

    seed: int | None
    model: str | None
    reply_tokens: int | None
    run_id: str


class Pipeline(Runnable[Question, Result]):
    """Takes a question, chat messages, or a mapping with `question` and any of `kind`, `choices`, `tests` and `gold`."""

    def __init__(
        self,
        spec: GraphSpec,
        services: Services,
        *,
        track: bool = True,
        checkpointer: BaseCheckpointSaver[Any] | Literal[False] | None = None,
    ) -> None:
        services.admit(spec)
        self._spec, self._services, self._track, self.name = spec, services, track, spec.name
        self._graph = RecordedGraph.of(
            compile_graph(spec, services, checkpointer=checkpointer or None), spec, services, track=track
        )
        # `resume` goes by the store, but `Command(resume=...)` on the bare graph needs a checkpointer.
        in_memory = spec.needs_person and checkpointer is None
        self.graph = self._graph.copy({"checkpointer": InMemorySaver()}) if in_memory else self._graph

    def _begin(self, question: Question, config: RunnableConfig | None, settings: RunSettings) -> Execution:
        if unknown := set(settings) - set(RunSettings.__annotations__):
            raise InputError(f"One run cannot set '{min(unknown)}'. Pass it to `moot.load`.")
        fields = dict(task_fields(question))
        gold = fields.pop("gold", None)
        task, run = make_task(fields, self._spec.kind), self._graph.new_run()
        run.id, run.model, run.reply_tokens = (
            settings.get("run_id", run.id),
            settings.get("model"),
            settings.get("reply_tokens"),
        )
        run.gold = None if gold is None else Gold.read(gold, task["choices"])
        return Execution(self._graph, run, {"task": task, "seed": settings.get("seed")}, config)

    def invoke(  # type: ignore[override]
        self,
        input: Question,
        config: RunnableConfig | None = None,
        *,
        on_event: OnEvent | None = None,
        **settings: Unpack[RunSettings],
    ) -> Result:
        return self._begin(input, config, settings).invoke(on_event)

    async def ainvoke(  # type: ignore[override]
        self,
        input: Question,
        config: RunnableConfig | None = None,
        *,
        on_event: OnEvent | None = None,
        **settings: Unpack[RunSettings],
    ) -> Result:
        return await self._begin(input, config, settings).ainvoke(on_event)

    def stream(  # type: ignore[override]
        self, input: Question, config: RunnableConfig | None = None, **settings: Unpack[RunSettings]
    ) -> Iterator[Result]:
        """The turns and the cost so far after each turn, with `stop_reason` "running", and then the result."""
        yield from self._begin(input, config, settings).stream()

    async def astream(  # type: ignore[override]
        self, input: Question, config: RunnableConfig | None = None, **settings: Unpack[RunSettings]
    ) -> AsyncIterator[Result]:
        results: Any = self._begin(input, config, settings).astream()
        async with aclosing(results):
            async for so_far in results:
                yield so_far

    async def _take_up(
        self, paused: Result | str, reply: bool | JsonObject, config: RunnableConfig | None
    ) -> Execution:
        checked = read_reply(reply)
        stored = await waiting_run(self._services.store, paused if isinstance(paused, str) else paused.run_id)
        name = stored.question["graph"]["name"]
        if name.partition(":")[0] != self._spec.name.partition(":")[0]:
            raise InputError(
                f"The run {stored.id} is of the graph '{name}', not '{self.name}'. Load that one."
            )
        services, options = self._services, options_of(stored, given=self._services.options)
        if options != services.options:
            services = await loop.detached(lambda: Services(self._services.workspace, options))
        return await claimed(
            stored, checked, services, track=self._track, checkpointer=self._graph.checkpointer, config=config
        )

    def resume(
        self,
        paused: Result | str,
        reply: bool | JsonObject,
        config: RunnableConfig | None = None,
        *,
        on_event: OnEvent | None = None,
    ) -> Result:
        """Go on from a `human` node, given the result or its `run_id`, which another process may have made.

        True approves, `{"comment": ...}` rejects and `{"edit": ...}` replaces.
        """
        return loop.wait(self._take_up(paused, reply, config)).invoke(on_event)

    async def aresume(
        self,
        paused: Result | str,
        reply: bool | JsonObject,
        config: RunnableConfig | None = None,
        *,
        on_event: OnEvent | None = None,
    ) -> Result:
        return await (await self._take_up(paused, reply, config)).ainvoke(on_event)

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

    def as_node(self, input_key: str = "question", output_key: str = "answer") -> Runnable[Any, JsonObject]:
        """A node for the caller's own StateGraph, whose checkpointer then covers each step of this graph."""

        def update(result: Result) -> JsonObject:
            return {output_key: [AIMessage(result.text)] if output_key == "messages" else result.answer}

        return (
            RunnableLambda(
                lambda state: state[input_key] if isinstance(state, Mapping) else getattr(state, input_key)
            )
            | self
            | finished
            | update
        )
