"""An experiment on a Ray cluster: workers run the graphs, and the driver keeps the budget and the limits."""

from moot.cluster.connection import connected

__all__ = ["connected"]
