"""Running a graph on the simulated model and with no tools, to see what it would send."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from moot.core.transcript import Transcript
from moot.engine.compiler import compile_graph, first_state
from moot.engine.gold import Gold
from moot.engine.services import Services
from moot.engine.session import SESSION, Halted, Session
from moot.errors import InputError
from moot.models.backends.simulated import Simulated
from moot.models.limits.budget import Budget
from moot.models.options import Options
from moot.spec import GraphSpec
from moot.tools.base import Evidence, Tool, ToolInput
from moot.workspace import Workspace

_TRIES = 12
_MOST_CALLS = 400
_MOST_SHOWN = 8


class DryRun(Services):
    def __init__(self, workspace: Workspace, options: Options) -> None:
        super().__init__(workspace, options.model_copy(update={"embeddings": "overlap", "seed": 0}))
        self.gateway.router.stand_in = Simulated(
            str(options.model or workspace.settings.model or "the default model")
        )

    def ready(self, name: str, tool: Tool | None = None) -> None: ...

    async def use_tool(self, name: str, given: ToolInput, seed: int) -> Evidence:
        return Evidence(False, f"(What the tool '{name}' gives stands here.)")


async def first_messages(
    spec: GraphSpec, workspace: Workspace, options: Options, node: str, task: Mapping[str, Any]
) -> list[dict[str, Any]]:
    """The conversations of a node's first turns. Seeds are tried until one takes the path to it."""
    services = DryRun(workspace, options)
    graph, given = compile_graph(spec, services), {key: value for key, value in task.items() if key != "gold"}
    for seed in range(_TRIES):
        state = first_state(spec, given, seed)
        gold = Gold("A" if state["task"]["choices"] else "42")
        session = Session(services, Budget(_MOST_CALLS), gold=gold, approve=bool(seed % 2))
        with suppress(Halted):
            await graph.ainvoke(state, {"configurable": {SESSION: session}})
        transcript = Transcript(session.turns.values())
        turns = [turn for turn in transcript if turn["node"].partition("/")[0] == node and turn["messages"]]
        if turns:
            first = [turn for turn in turns if turn["step"] == turns[0]["step"]][:_MOST_SHOWN]
            return [
                {"agent": turn["agent"], "messages": transcript.conversation(turn)[:-1]} for turn in first
            ]
    raise InputError(
        f"'{node}' sent nothing in a rehearsal, so there is no preview. Run a question to see its messages."
    )
