"""How many samples make a vote that costs what a graph does."""

from collections import defaultdict
from collections.abc import Mapping

from moot.core.records import VoteSize
from moot.core.summary import MatchedBy
from moot.experiments.baseline.matching import vote_size
from moot.experiments.costs import Cost
from moot.experiments.plan import Plan
from moot.experiments.run.workers import AttemptSummary
from moot.workspace.settings import Price

UNITS = ("tokens", "calls")


def match(cost: Cost, samples: list[Cost], unit: str, cap: int) -> VoteSize | None:
    """The vote of equal cost. Tokens of different models are not alike, so those are matched by price."""
    drawn = [sample for sample in samples if sample.questions]
    if not cost.questions or not drawn:
        return None

    def known(unit: str) -> bool:
        return all(part.mean(unit) for part in (cost, *drawn))

    label: MatchedBy = "tokens" if unit == "tokens" else "calls"
    if cost.models != drawn[0].models:
        unit, label = ("price", "price") if unit == "tokens" and known("price") else (unit, "unmatched")
    if not known(unit):
        unit, label = "calls", "calls" if label == "tokens" else label
    size, capped = vote_size(cost.mean(unit) or 0, [sample.mean(unit) or 0 for sample in drawn], cap)
    return {"samples": size, "capped": capped, "matched_by": label}


class Ledger:
    """What each arm, and each sample of each pool, has cost."""

    def __init__(self, plan: Plan, prices: Mapping[str, Price]) -> None:
        self._plan = plan
        self._arms = [Cost(prices) for _ in plan.arms]
        self._samples: list[defaultdict[int, Cost]] = [defaultdict(lambda: Cost(prices)) for _ in plan.pools]

    def add_attempt(self, arm: int, tried: AttemptSummary) -> None:
        if tried.finished:
            self._arms[arm].add_question(tried.turns)

    def add_samples(self, pool: int, first: int, tried: AttemptSummary) -> None:
        for turn in tried.turns:
            if turn["calls"]:
                self._samples[pool][first + turn["seat"]].add_question([turn])

    def sizes(self, arm: int) -> dict[str, VoteSize | None]:
        pool = self._plan.arms[arm].pool
        samples = [] if pool is None else [cost for _, cost in sorted(self._samples[pool].items())]
        return {
            unit: match(self._arms[arm], samples, unit, self._plan.settings.max_samples) for unit in UNITS
        }

    def wanted(self, pool: int) -> int:
        """The largest vote that an arm of this pool is held against."""
        arms = (number for number, arm in enumerate(self._plan.arms) if arm.pool == pool)
        return max((size["samples"] for arm in arms for size in self.sizes(arm).values() if size), default=0)
