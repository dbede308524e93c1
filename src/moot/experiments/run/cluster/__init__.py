"""An experiment on a Ray cluster: workers run the graphs, and the driver keeps the budget and the limits."""

from moot.experiments.run.cluster.connection import connected

__all__ = ["connected"]
