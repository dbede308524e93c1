"""Early stopping for a vote: when to stop, and how many samples to launch next."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb
from typing import Literal

from moot.voting.tally import Equivalence, group

StopRule = Literal["none", "lead", "beta", "window", "exact"]


@dataclass(frozen=True)
class Stopping:
    rule: StopRule
    cap: int
    lead: int = 2
    confidence: float = 0.95
    window: int = 5

    def wave(self, answers: Sequence[str | None], same: Equivalence) -> int:
        """The fewest further samples that could end the vote; 0 when it is over."""
        left = self.cap - len(answers)
        if self.rule == "window":
            block = group(answers[-self.window :], same)
            return 0 if block and len(block[0]) == self.window else min(self.window, left)
        first, second, *_ = [*map(len, group(answers, same)), 0, 0]
        # The quickest end is the one in which every further sample backs the leader.
        return next((more for more in range(left) if self._decided(first + more, second, left - more)), left)

    def _decided(self, first: int, second: int, left: int) -> bool:
        match self.rule:
            case "lead":
                return first - second >= self.lead
            case "exact":
                return first - second > left
            case "beta":
                # P(p > 1/2) under Beta(first + 1, second + 1) equals this binomial tail.
                trials = first + second + 1
                return sum(comb(trials, k) for k in range(first + 1)) / (1 << trials) >= self.confidence
        return False
