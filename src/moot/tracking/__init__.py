"""MLflow, fed from the run store by one writer off the hot path."""

from moot.tracking.tracker import Tracker, local_uri, quiet_environment

__all__ = ["Tracker", "local_uri", "quiet_environment"]
