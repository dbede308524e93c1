"""Checked specs, compiled to LangGraph and run."""

from moot.engine.pipeline import Pipeline, load
from moot.engine.session import Observer
from moot.engine.steps import Steps

__all__ = ["Observer", "Pipeline", "Steps", "load"]
