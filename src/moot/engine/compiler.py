"""A spec as a LangGraph graph: each node a real node, each exit a real edge."""

import secrets
import time
from collections.abc import Hashable
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from moot.core import loop
from moot.core.state import State, merge
from moot.engine.context import NO_GOLD, NodeContext
from moot.engine.gold import Gold
from moot.engine.services import TESTS_TOOL, Services
from moot.engine.session import SESSION, Halted, Session
from moot.errors import InputError, RunError
from moot.spec import GraphSpec, Placed
from moot.spec.flow import MAX_POINTS
from moot.spec.tasks import make_task
from moot.tools.code import check_tests
from moot.voting import Tally

Graph = CompiledStateGraph[State, None, State, State]


# The checker has proved that no run takes more steps than this.
RECURSION_LIMIT = MAX_POINTS + 1


def first_state(spec: GraphSpec, given: object, seed: int | None) -> State:
    return {"task": make_task(given, spec.kind), "seed": secrets.randbits(31) if seed is None else seed}


class Step(Runnable[State, State]):
    """Runs one node of the spec."""

    def __init__(self, spec: GraphSpec, node: Placed, services: Services) -> None:
        self._spec, self._node, self._services = spec, node, services
        self.name = node.name

    def invoke(self, input: State, config: RunnableConfig | None = None, **kwargs: Any) -> State:
        return loop.wait(self._run(input, config or {}))

    async def ainvoke(self, input: State, config: RunnableConfig | None = None, **kwargs: Any) -> State:
        return await loop.at_home(self._run(input, config or {}))

    def _session(self, state: State, config: RunnableConfig) -> Session:
        session: Session | None = config.get("configurable", {}).get(SESSION)
        if session is None:
            # The bare graph was invoked, so what it has spent so far is read off its transcript.
            session = Session.start(self._services)
            if (gold := config.get("configurable", {}).get("gold")) is not None:
                session.gold = Gold.read(gold, state["task"]["choices"])
            for turn in state.get("turns", {}).values():
                usage = turn["usage"]
                session.budget.charge(len(turn["calls"]), (usage["prompt"] or 0) + (usage["completion"] or 0))
        return session

    def _admit(self, state: State, session: Session) -> None:
        """Refuse, before any call, a question that the graph cannot take."""
        if self._spec.needs_gold and session.gold is None:
            raise InputError(NO_GOLD)
        if state["task"]["tests"]:
            check_tests(state["task"]["tests"])
            self._services.ready(TESTS_TOOL)

    async def _run(self, state: State, config: RunnableConfig) -> State:
        if not state.get("step"):
            state = {
                **state,
                **first_state(self._spec, state.get("task"), state.get("seed", self._services.options.seed)),
            }
        elif not isinstance(state["task"], dict) or "chat" not in state["task"]:
            raise InputError(
                "This thread already holds a question's run. Use a new `thread_id` for each question."
            )
        session = self._session(state, config)
        if not state.get("step"):
            self._admit(state, session)
        context = NodeContext(self._node, state, session)
        span = {"node": context.name, "kind": self._node.kind, "step": context.step, "start": time.time()}
        session.observer.node_started(context.name)
        try:
            span["exit"] = exit_name = await self._node.node.run(context)
            if exit_name not in self._node.next:
                raise RunError(
                    f"The node '{context.name}' ended with {exit_name!r}, which is no exit of the kind '{self._node.kind}'. "
                    f"Have its `run` return one of: {', '.join(self._node.next)}."
                )
            if self._node.next[exit_name] is None:
                await context.finish()
            return {**context.update(), "exit": exit_name}
        except Halted as halt:
            context.stop_reason = halt.reason
            if self._spec.redacts:
                context.conclude([], Tally([], 0))  # text that never reached the filter is not let through
            else:
                await context.finish()
            update = context.update()
            halt.state = {**update, "turns": merge(state.get("turns", {}), update["turns"])}
            raise
        finally:
            session.node_spans.append({**span, "end": time.time()})


class TakenExit(Runnable[State, str]):
    """Names the exit that was taken. As a plain function, it would cost LangGraph a thread hop."""

    name = "exit"

    def invoke(self, input: State, config: RunnableConfig | None = None, **kwargs: Any) -> str:
        return input["exit"]

    async def ainvoke(self, input: State, config: RunnableConfig | None = None, **kwargs: Any) -> str:
        return input["exit"]


def build_graph(spec: GraphSpec, services: Services) -> StateGraph[State, None, State, State]:
    builder = StateGraph(State)
    for name, node in spec.layout.items():
        builder.add_node(name, Step(spec, node, services), metadata={"kind": node.kind})
    builder.add_edge(START, spec.start)
    for name, node in spec.layout.items():
        targets: dict[Hashable, str] = {exit_name: target or END for exit_name, target in node.next.items()}
        if node.forks:
            builder.add_conditional_edges(name, TakenExit(), targets)
        else:
            builder.add_edge(name, next(iter(targets.values())))
    return builder


def compile_graph(
    spec: GraphSpec, services: Services, saver: BaseCheckpointSaver[Any] | None = None
) -> Graph:
    return (
        build_graph(spec, services)
        .compile(saver, name=spec.name)
        .with_config(recursion_limit=RECURSION_LIMIT)
    )
