"""Running a graph on the simulated model and with no tools, to see what it would send."""

from contextlib import suppress
from typing import TypedDict

from moot.core.json import JsonObject
from moot.core.messages import Message
from moot.core.transcript import Transcript
from moot.engine.compiler import compile_graph
from moot.engine.gold import Gold
from moot.engine.run_context import Halted, RunContext
from moot.engine.services import Services
from moot.errors import InputError
from moot.models.backends.simulated import Simulated
from moot.models.gateway.routing import Router
from moot.models.limits.budget import Budget
from moot.models.options import Options
from moot.spec import GraphSpec
from moot.spec.tasks import make_task
from moot.tools.base import Evidence, Tool, ToolInput
from moot.workspace import Workspace

_TRIES = 12
_MOST_CALLS = 400
_MOST_SHOWN = 8


class Preview(TypedDict):
    agent: str
    messages: list[Message]


class DryRun(Services):
    def __init__(self, workspace: Workspace, options: Options) -> None:
        model = Simulated(str(options.model or workspace.settings.model or "the default model"))
        options = options.model_copy(update={"embeddings": "overlap", "seed": 0})
        super().__init__(workspace, options, router=Router(options, workspace.settings, stand_in=model))

    def ready(self, name: str, tool: Tool | None = None) -> None: ...

    async def use_tool(self, name: str, given: ToolInput, seed: int) -> Evidence:
        return Evidence(False, f"(What the tool '{name}' gives stands here.)")


async def first_messages(
    spec: GraphSpec, workspace: Workspace, options: Options, node: str, asked: JsonObject
) -> list[Preview]:
    """The conversations of a node's first turns. Seeds are tried until one takes the path to it."""
    services = DryRun(workspace, options)
    graph, task = (
        compile_graph(spec, services),
        make_task({k: v for k, v in asked.items() if k != "gold"}, spec.kind),
    )
    for seed in range(_TRIES):
        run = RunContext(
            spec,
            services,
            Budget(_MOST_CALLS),
            Gold("A" if task["choices"] else "42"),
            approve=bool(seed % 2),
        )
        with suppress(Halted):
            await graph.ainvoke({"task": task, "seed": seed}, context=run)
        transcript = Transcript(run.turns.values())
        turns = [turn for turn in transcript if turn["node"].partition("/")[0] == node and turn["messages"]]
        if turns:
            first = [turn for turn in turns if turn["step"] == turns[0]["step"]][:_MOST_SHOWN]
            return [
                {"agent": turn["agent"], "messages": transcript.conversation(turn)[:-1]} for turn in first
            ]
    raise InputError(
        f"'{node}' sent nothing in a dry run, so there is no preview. Run a question to see its messages."
    )
