"""A graph as it stands once it is checked."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from moot.core.json import JsonObject
from moot.core.records import GraphRecord
from moot.core.task import Kind
from moot.errors import Problem
from moot.nodes import Node
from moot.tools.base import Tool
from moot.workspace import Agent, Document, Prompts


@dataclass(frozen=True)
class NodeSpec:
    name: str
    kind: str
    node: Node
    next: dict[str, str | None]  # every exit; None ends the graph

    @property
    def forks(self) -> bool:
        return len(set(self.next.values())) > 1


@dataclass(frozen=True)
class Placed(NodeSpec):
    """A node in the flat layout, where its name and its targets carry their prefix."""

    owner: "GraphSpec" = field(repr=False, compare=False)
    prefix: str
    model: str | None  # for agents that name none
    # These keep a parallel branch's agents and samples apart from those of the others.
    first_seat: int = 0
    first_sample: int = 0

    def problem(self, message: str) -> Problem:
        problem = self.owner.document.problem(("nodes", self.name.removeprefix(self.prefix)), message)
        return replace(problem, through=self.name.partition("/")[0])


@dataclass(kw_only=True)
class GraphSpec:
    name: str  # as the user gave it, with its parameters
    document: Document
    description: str = ""
    kind: Kind  # for a question that names none
    params: JsonObject = field(default_factory=dict)
    start: str = ""
    nodes: dict[str, NodeSpec] = field(default_factory=dict)
    # These three are shared with the graphs within it.
    prompts: Prompts
    agents: dict[str, Agent]
    tools: dict[str, Tool]
    children: dict[str, "GraphSpec"] = field(default_factory=dict)
    layout: dict[str, Placed] = field(default_factory=dict)
    runs: int = 1  # an experiment takes the mean of this many independent runs
    calls: tuple[int, int] = (0, 0)  # the least and most for one question

    @property
    def needs_gold(self) -> bool:
        return any(placed.node.needs_gold() for placed in self.layout.values())

    @property
    def needs_person(self) -> bool:
        return any(placed.node.needs_person() for placed in self.layout.values())

    @property
    def redacts(self) -> bool:
        return any(placed.node.redacts() for placed in self.layout.values())

    @property
    def models(self) -> set[str]:
        """Those that its nodes name."""
        named: set[str | None] = set()
        for node in (placed.node for placed in self.layout.values()):
            named |= {getattr(part, "model", None) for part in (node, *getattr(node, "seats", ()))}
            named |= set(getattr(node, "models", {}).values())
        return {model for model in named if model}

    def _descendants(self) -> Iterator["GraphSpec"]:
        for child in self.children.values():
            yield child
            yield from child._descendants()

    def record(self) -> GraphRecord:
        return {
            "name": self.name,
            "params": self.params,
            "source": self.document.text,
            "graphs": {child.name: child.document.text for child in self._descendants()},
            "agents": {name: agent.model_dump() for name, agent in self.agents.items()},
            "prompts": {
                name: text for name, text in self.prompts.sources.items() if not name.startswith("@")
            },
            "tools": {name: tool.description for name, tool in self.tools.items()},
        }
