"""Early stopping for a vote. It goes by the vote's own tally, so the two cannot disagree on what is equal."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from moot.voting.tally import Tally

StopRule = Literal["none", "lead", "beta", "window", "exact"]


@dataclass(frozen=True)
class Stopping:
    rule: StopRule
    lead: float = 2
    confidence: float = 0.95
    window: int = 5

    def wave(self, tally: Tally, upcoming: Sequence[float]) -> int:
        """The fewest further samples that could end the vote; 0 when it is over.

        `upcoming` has the weight of each sample that can still be drawn, in order.
        """
        if self.rule == "window":
            block = set(range(tally.replies)[-self.window :])
            unanimous = len(block) == self.window and any(block <= set(members) for members in tally.groups)
            return 0 if unanimous else min(self.window, len(upcoming))
        first, second, *_ = [*map(tally.weight, tally.groups), 0, 0]
        # The quickest end is the one in which every further sample backs the leader.
        gains = list(accumulate(upcoming, initial=0.0))
        ends = (
            more for more, gain in enumerate(gains) if self._decided(first + gain, second, gains[-1] - gain)
        )
        return next(ends, len(upcoming))

    def _decided(self, first: float, second: float, left: float) -> bool:
        margin = round(first - second, 9)
        match self.rule:
            case "lead":
                return margin >= self.lead
            case "exact":
                return margin > round(left, 9)
            case "beta":
                from scipy.special import betainc

                # The chance that the leader's true share is over a half, under Beta(first + 1, second + 1).
                return bool(round(betainc(second + 1, first + 1, 0.5), 12) >= self.confidence)
        return False
