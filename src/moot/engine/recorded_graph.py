"""A compiled graph that gives each run its context, and records it."""

import secrets
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import aclosing, closing
from typing import Any, NotRequired, cast

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import ensure_config, get_callback_manager_for_config, patch_config
from langgraph.callbacks import GraphCallbackHandler
from langgraph.graph.state import CompiledStateGraph
from pydantic import TypeAdapter
from typing_extensions import TypedDict

from moot.core import loop
from moot.core.state import State, updated
from moot.engine.compiler import Graph
from moot.engine.recorder import RecordedRun
from moot.engine.run_context import RunContext, new_seed, own_budget
from moot.engine.services import Services
from moot.engine.step import RUN_KEY
from moot.spec import GraphSpec
from moot.tracking import Tracker


class TaskInput(TypedDict):
    question: str
    kind: NotRequired[str]
    choices: NotRequired[list[str]]
    tests: NotRequired[str]


class GraphInput(TypedDict):
    task: TaskInput | str
    seed: NotRequired[int]


class _Watcher(GraphCallbackHandler):
    """How the graph as a whole ends, which no node of Moot's can see if one of the user's comes after it."""

    run_inline = True

    def __init__(self, run: RecordedRun) -> None:
        self._run = run

    def on_interrupt(self, event: object) -> None:
        self._run.paused = True

    def on_chain_end(self, outputs: Any, **_: Any) -> None:
        if isinstance(outputs, dict) and outputs.get("step"):
            self._run.state = updated(self._run.state, cast(State, outputs))


class RecordedGraph(CompiledStateGraph[State, Any, State, State]):
    """LangGraph's `invoke`, `batch` and `astream_events` all go through the two methods that this wraps."""

    def __init__(self, *, new_run: Callable[[], RecordedRun], **attributes: Any) -> None:
        super().__init__(**attributes)
        self.new_run = new_run

    @classmethod
    def of(cls, graph: Graph, spec: GraphSpec, services: Services, *, track: bool) -> "RecordedGraph":
        tracker = Tracker.of(services.workspace.home, enabled=track)

        def new_run() -> RecordedRun:
            return RecordedRun(spec, services, own_budget(services), id=secrets.token_hex(6), tracker=tracker)

        return cls(
            new_run=new_run,
            **{name: value for name, value in vars(graph).items() if name != "__orig_class__"},
        )

    def get_input_jsonschema(self, config: RunnableConfig | None = None) -> dict[str, Any]:
        if self.builder.input_schema is State:
            return TypeAdapter(GraphInput).json_schema()
        return super().get_input_jsonschema(config)

    def get_context_jsonschema(self) -> dict[str, Any] | None:
        """A RunContext is made here, so a caller has nothing to fill in."""
        return None if self.context_schema is RunContext else super().get_context_jsonschema()

    def _begin(
        self, given: Any, config: RunnableConfig | None, options: Any
    ) -> tuple[RecordedRun, Any, RunnableConfig]:
        context, config = options.get("context"), ensure_config(config)
        run = context if isinstance(context, RecordedRun) else self.new_run()
        settings = config.get("configurable", {})
        run.nested = bool(settings.get("checkpoint_ns"))
        run.thread_id = str(settings["thread_id"]) if "thread_id" in settings else None
        if self.context_schema is RunContext and (context is None or context is run or context == {}):
            options["context"] = run
        else:
            config = patch_config(config, configurable={RUN_KEY: run})
        if isinstance(given, Mapping) and not given.get("step"):
            # A new question clears what its thread holds, and parallel first nodes must share one seed.
            seed = new_seed(given.get("seed"), run.services.options.seed)
            given = {"turns": None, "counters": None, **given, "step": 0, "seed": seed, "run_id": run.id}
        callbacks = get_callback_manager_for_config(config)
        callbacks.add_handler(_Watcher(run), inherit=False)
        return run, given, {**config, "callbacks": callbacks}

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Iterator[Any]:
        run, given, config = self._begin(input, config, options)
        chunks: Any = super().stream(given, config, **options)
        try:
            with closing(chunks):
                for chunk in chunks:
                    try:
                        yield chunk
                    except GeneratorExit:
                        loop.wait(run.cancel_nodes())  # or LangGraph would wait for their calls
                        raise
        except BaseException as error:
            loop.wait(run.close(error))
            raise
        loop.wait(run.close(None))

    async def astream(
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> AsyncIterator[Any]:
        run, given, config = self._begin(input, config, options)
        chunks: Any = super().astream(given, config, **options)
        try:
            async with aclosing(chunks):
                async for chunk in chunks:
                    yield chunk
        except BaseException as error:
            await loop.at_home(run.close(error))
            raise
        await loop.at_home(run.close(None))
