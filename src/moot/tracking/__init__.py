"""MLflow, fed from the run store by one writer off the hot path."""

from moot.tracking.tracker import Tracker

__all__ = ["Tracker"]
