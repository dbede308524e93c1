"""Graph files, loaded and checked before any call. Nothing here imports LangGraph."""

from moot.spec.graph import GraphSpec, NodeSpec, Placed
from moot.spec.loading import load_spec

__all__ = ["GraphSpec", "NodeSpec", "Placed", "load_spec"]
