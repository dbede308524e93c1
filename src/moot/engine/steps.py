"""Moot's node kinds in a StateGraph that is built in code."""

import os
from dataclasses import replace
from typing import Any

from langchain_core.runnables import Runnable
from langgraph.graph import END, StateGraph

from moot.answers import Kind
from moot.core.state import State
from moot.engine.compiler import RECURSION_LIMIT, Graph, Step, TakenExit
from moot.engine.pipeline import seated_workspace
from moot.engine.services import Services, as_tools
from moot.errors import InputError, suggest
from moot.models.options import Options
from moot.nodes import Node, node_kinds
from moot.nodes.kinds.graph import START, Subgraph
from moot.nodes.references import references
from moot.spec import GraphSpec, Placed
from moot.spec.library import Library
from moot.workspace import Document
from moot.workspace.validation import validated


class _Unplaced(Step):
    """A step that learns its name and its wiring when the graph is compiled."""

    def __init__(self, kind: str, node: Node, model: str | None) -> None:
        self.settings = kind, node, model


class Steps:
    """Takes the same options as `moot.load`. `kind` is how answers are read when a question does not say."""

    taken_exit: Runnable[State, str] = TakenExit()

    def __init__(
        self, *, kind: Kind = "auto", workspace: str | os.PathLike[str] | None = None, **options: Any
    ) -> None:
        chosen = Options.of(**options)
        self._services, self._kind = Services(seated_workspace(workspace, chosen), chosen), kind

    def node(
        self, kind: str, /, *, default_model: str | None = None, **settings: Any
    ) -> Runnable[State, State]:
        """A node of this kind, with the settings that it takes in a graph file."""
        if kind not in (kinds := node_kinds()):
            raise InputError(f"Unknown kind '{kind}'. {suggest(kind, kinds)}")
        return _Unplaced(kind, validated(kinds[kind], settings), default_model)

    def compile(self, builder: StateGraph[State, None, State, State], **options: Any) -> Graph:
        """Check the nodes' agents, prompts and tools, and compile. `options` go to LangGraph."""
        services = self._services
        library = Library(services.workspace, as_tools(services.options.tools))
        spec = GraphSpec(
            name="steps",
            document=Document("", "code"),
            kind=self._kind,
            prompts=library.prompts,
            agents=library.agents,
            tools=library.tools,
        )
        edges = dict(builder.edges)
        owners: dict[str, GraphSpec] = {}
        for name, added in builder.nodes.items():
            if isinstance(step := added.runnable, _Unplaced):
                kind, node, model = step.settings
                for _, reference in references(node):
                    library.fetch(reference, node)
                wired = {
                    str(k): v
                    for branch in builder.branches[name].values()
                    for k, v in (branch.ends or {}).items()
                }
                ends = {**dict.fromkeys(node.ways_out(), edges.get(name, END)), **wired}
                targets = {exit_name: None if target == END else target for exit_name, target in ends.items()}
                if isinstance(node, Subgraph):
                    # An inner graph's nodes may read its start, for which inherited positions stand in.
                    owners[f"{name}/"] = replace(spec, start=ends[START].removeprefix(f"{name}/"))
                prefix = name[: name.rfind("/") + 1]
                spec.layout[name] = Placed(name, kind, node, targets, owners.get(prefix, spec), prefix, model)
                Step.__init__(step, spec, spec.layout[name], services)
        services.admit(spec)
        return builder.compile(**options).with_config(recursion_limit=RECURSION_LIMIT)
