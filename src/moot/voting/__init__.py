"""Tallying votes, and deciding when there are enough."""

from moot.voting.stopping import Stopping, StopRule
from moot.voting.tally import Tally, central, group, overlap, plurality

__all__ = ["StopRule", "Stopping", "Tally", "central", "group", "overlap", "plurality"]
