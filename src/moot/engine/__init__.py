"""Checked specs, compiled to LangGraph and run."""

from moot.engine.loading import load
from moot.engine.pipeline import Pipeline
from moot.engine.steps import Steps

__all__ = ["Pipeline", "Steps", "load"]
