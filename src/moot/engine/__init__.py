"""Checked specs, compiled to LangGraph and run."""

from moot.engine.pipeline import Pipeline, load
from moot.engine.session import Observer

__all__ = ["Observer", "Pipeline", "load"]
