"""Node kinds, and what it takes to write one. See docs/extending.md."""

from moot.nodes.base import AgentName, Node, NodeName, PromptName, Speaking, ToolName, node_kind, node_kinds
from moot.nodes.context import Context, Entry, Speaker, Speech
from moot.nodes.planning import Branch, Shape, Site, Unfit

__all__ = [
    "AgentName",
    "Branch",
    "Context",
    "Entry",
    "Node",
    "NodeName",
    "PromptName",
    "Shape",
    "Site",
    "Speaker",
    "Speaking",
    "Speech",
    "ToolName",
    "Unfit",
    "node_kind",
    "node_kinds",
]
