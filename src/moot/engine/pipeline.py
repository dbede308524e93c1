"""A graph as a LangChain Runnable, whose runs are stored and tracked."""

import asyncio
import os
import secrets
import time
from collections.abc import Mapping
from typing import Any, cast

from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import ensure_config, patch_config

from moot import loop
from moot.engine.compiler import compile_graph, first_state
from moot.engine.results import summarize
from moot.engine.session import SESSION, Halted, Observer, Session
from moot.models.gateway import Gateway
from moot.models.options import Options
from moot.result import Result
from moot.spec import GraphSpec, load_spec
from moot.state import State
from moot.store import Store, StoredRun
from moot.tracking import Tracker
from moot.workspace import Workspace

Question = str | Mapping[str, Any]


class Pipeline(Runnable[Question, Result]):
    """Takes a question, or a mapping with `question`, `kind` and `choices`. Make one with `moot.load`."""

    def __init__(self, spec: GraphSpec, gateway: Gateway, tracker: Tracker) -> None:
        self._spec, self._gateway, self._tracker = spec, gateway, tracker
        self.name = spec.name
        self.graph = compile_graph(spec, gateway)

    def invoke(self, input: Question, config: RunnableConfig | None = None, **kwargs: Any) -> Result:
        return loop.wait(self._ask(input, config, kwargs.get("observer")))

    async def ainvoke(self, input: Question, config: RunnableConfig | None = None, **kwargs: Any) -> Result:
        return await self._ask(input, config, kwargs.get("observer"))

    async def _ask(self, given: Question, config: RunnableConfig | None, observer: Observer | None) -> Result:
        state = first_state(given, self._gateway.options.seed)
        session = Session.start(self._gateway, observer)
        config = patch_config(ensure_config(config), configurable={SESSION: session})
        config["recursion_limit"] = (self.graph.config or {})["recursion_limit"]
        run_id, started, warnings = secrets.token_hex(6), time.time(), []
        try:
            state = cast(State, await self.graph.ainvoke(state, config))
        except Halted as halt:
            state = halt.state
            if all(turn["error"] or turn["type"] != "position" for turn in state["turns"].values()):
                self._keep(run_id, started, state, session, [str(halt)], "failed")
                raise halt.cause from halt.cause.__cause__
            warnings = [str(halt)] if halt.reason == "budget" else []
        except asyncio.CancelledError:
            cut: State = {**state, "turns": session.turns, "stop_reason": "cancelled"}
            self._keep(run_id, started, cut, session, [], "cancelled")
            raise
        status = "failed" if state["stop_reason"] == "failed" else "done"
        return await asyncio.to_thread(self._keep, run_id, started, state, session, warnings, status)

    def _keep(
        self, run_id: str, started: float, state: State, session: Session, warnings: list[str], status: str
    ) -> Result:
        result = summarize(run_id, self._spec.name, state, session, time.time() - started)
        result.warnings.extend(text for text in warnings if not any(text in said for said in result.warnings))
        record = {
            "task": state["task"],
            "graph": self._spec.record(),
            "options": self._gateway.options.model_dump(exclude={"model"}, exclude_none=True),
            "result": result.to_dict(),
            "node_spans": session.node_spans,
            "call_spans": session.call_spans,
        }
        # A run that no model answered is a mistake in the set-up, and would only clutter MLflow.
        tracked = self._tracker.enabled and result.calls > 0
        self._gateway.store.put_run(StoredRun(run_id, "ask", started, status, record, unsynced=tracked))
        if tracked:
            self._tracker.notify()
        return result


def connect(spec: GraphSpec, workspace: Workspace, options: Options, *, track: bool = True) -> Pipeline:
    gateway = Gateway(options, workspace.settings, Store(workspace.home))
    for agent in spec.agents.values():
        gateway.router.backend(agent.endpoint, agent.model)  # a bad endpoint is refused before any call
    return Pipeline(spec, gateway, Tracker.of(workspace.home, enabled=track))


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
    `model_name`, `base_url`, `seed`, `concurrency`, `timeout`, `retries`, `max_calls`,
    `max_total_tokens`, `reply_tokens` and `temperature`.
    """
    options = Options.of(**{name: settings.pop(name) for name in Options.model_fields if name in settings})
    place = Workspace(workspace)
    return connect(load_spec(os.fspath(graph), place, settings), place, options, track=track)
