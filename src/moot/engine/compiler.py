"""A spec as a LangGraph graph: each node a real node, each exit a real edge."""

import secrets
import time
from collections.abc import Hashable
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from moot import loop
from moot.engine.context import NodeContext
from moot.engine.session import SESSION, Halted, Session
from moot.models.gateway import Gateway
from moot.spec import GraphSpec, NodeSpec
from moot.spec.flow import MAX_POINTS
from moot.state import State, merge
from moot.tasks import make_task

Graph = CompiledStateGraph[State, None, State, State]


def first_state(given: object, seed: int | None) -> State:
    return {"task": make_task(given), "seed": secrets.randbits(31) if seed is None else seed}


class Step(Runnable[State, State]):
    """Runs one node of the spec."""

    def __init__(self, spec: GraphSpec, node: NodeSpec, gateway: Gateway) -> None:
        self._spec, self._node, self._gateway = spec, node, gateway
        self.name = node.name

    def invoke(self, input: State, config: RunnableConfig | None = None, **kwargs: Any) -> State:
        return loop.wait(self._run(input, config or {}))

    async def ainvoke(self, input: State, config: RunnableConfig | None = None, **kwargs: Any) -> State:
        return await loop.at_home(self._run(input, config or {}))

    def _session(self, state: State, config: RunnableConfig) -> Session:
        session: Session | None = config.get("configurable", {}).get(SESSION)
        if session is None:
            # The bare graph was invoked, so what it has spent so far is read off its transcript.
            session = Session.start(self._gateway)
            for turn in state.get("turns", {}).values():
                usage = turn["usage"]
                session.budget.charge(len(turn["calls"]), (usage["prompt"] or 0) + (usage["completion"] or 0))
        return session

    async def _run(self, state: State, config: RunnableConfig) -> State:
        if not state.get("step"):
            state = {**state, **first_state(state.get("task"), state.get("seed", self._gateway.options.seed))}
        session = self._session(state, config)
        context = NodeContext(self._spec, self._node, state, session)
        span = {"node": context.name, "kind": self._node.kind, "step": context.step, "start": time.time()}
        session.observer.node_started(context.name)
        try:
            span["exit"] = exit_name = await self._node.node.run(context)
            if self._node.next[exit_name] is None:
                await context.finish()
            return {**context.update(), "exit": exit_name}
        except Halted as halt:
            context.stop_reason = halt.reason
            await context.finish()
            update = context.update()
            halt.state = {**update, "turns": merge(state.get("turns", {}), update["turns"])}
            raise
        finally:
            session.node_spans.append({**span, "end": time.time()})


class _Router(Runnable[State, str]):
    """Names the exit that was taken. As a plain function, it would cost LangGraph a thread hop."""

    name = "exit"

    def invoke(self, input: State, config: RunnableConfig | None = None, **kwargs: Any) -> str:
        return input["exit"]

    async def ainvoke(self, input: State, config: RunnableConfig | None = None, **kwargs: Any) -> str:
        return input["exit"]


def build_graph(spec: GraphSpec, gateway: Gateway) -> StateGraph[State, None, State, State]:
    builder = StateGraph(State)
    for name, node in spec.nodes.items():
        builder.add_node(name, Step(spec, node, gateway), metadata={"kind": node.kind})
    builder.add_edge(START, spec.start)
    for name, node in spec.nodes.items():
        targets: dict[Hashable, str] = {exit_name: target or END for exit_name, target in node.next.items()}
        if node.forks:
            builder.add_conditional_edges(name, _Router(), targets)
        else:
            builder.add_edge(name, next(iter(targets.values())))
    return builder


def compile_graph(spec: GraphSpec, gateway: Gateway) -> Graph:
    # The checker has proved that no run takes more steps than this.
    return build_graph(spec, gateway).compile(name=spec.name).with_config(recursion_limit=MAX_POINTS + 1)
