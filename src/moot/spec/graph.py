"""A graph as it stands once it is checked."""

from dataclasses import dataclass, field
from typing import Any

from moot.nodes import Node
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


@dataclass
class GraphSpec:
    name: str  # as the user gave it, with its parameters
    document: Document
    description: str
    params: dict[str, Any]
    start: str
    nodes: dict[str, NodeSpec]
    prompts: Prompts
    agents: dict[str, Agent] = field(default_factory=dict)
    calls: tuple[int, int] = (0, 0)  # the least and most for one question

    def record(self) -> dict[str, Any]:
        """All that decides what the graph sends, to be kept with a run."""
        return {
            "name": self.name,
            "params": self.params,
            "source": self.document.text,
            "agents": {name: agent.model_dump() for name, agent in self.agents.items()},
            "prompts": {
                name: text for name, text in self.prompts.sources.items() if not name.startswith("@")
            },
        }
