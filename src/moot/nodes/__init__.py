"""Node kinds, and what it takes to write one. See docs/extending.md."""

from moot.nodes.base import Node, Speaking
from moot.nodes.context import Context, Entry, Speaker, Speech
from moot.nodes.planning import Branch, Shape, Site, Unfit
from moot.nodes.references import AgentName, NodeName, PromptName, ToolName
from moot.nodes.registry import node_kind, node_kinds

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
