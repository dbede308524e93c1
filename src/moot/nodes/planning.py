"""The terms in which a node tells the checker what it needs and what it can cost."""

from dataclasses import dataclass


class Unfit(Exception):
    """The node cannot run at this point of the graph. The message says why, and the fix."""


@dataclass(frozen=True)
class Shape:
    """All that is known about a run before it starts, at one point of its graph."""

    fewest: int = 0  # agents that hold a position
    most: int = 0
    critiqued: bool = False  # the current positions have a critique
    locked: bool = False  # some agents may be locked

    def need_positions(self) -> None:
        if not self.most:
            raise Unfit("no agent has answered yet at this point. Put a `generate` node before it.")


@dataclass(frozen=True)
class Site:
    """Where the node stands."""

    forks: bool  # its exits lead to different places
    counter: int  # its own loop counter


@dataclass(frozen=True)
class Branch:
    """One way that a node can end, with the least and most calls that it takes when none fails."""

    exit: str
    shape: Shape
    least: int = 0
    most: int = 0
    counter: int = 0
