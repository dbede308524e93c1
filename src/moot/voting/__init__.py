"""Counting weighted ballots, and deciding when there are enough."""

from moot.voting.similarity import Similarity, centrality, overlap
from moot.voting.stopping import Stopping, StopRule
from moot.voting.tally import Ballot, Tally, group, plurality

__all__ = [
    "Ballot",
    "Similarity",
    "StopRule",
    "Stopping",
    "Tally",
    "centrality",
    "group",
    "overlap",
    "plurality",
]
