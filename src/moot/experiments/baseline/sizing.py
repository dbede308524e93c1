"""How many samples make a vote that costs what a graph does."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, TypedDict

from moot.experiments.baseline.matching import vote_size
from moot.experiments.costs import Cost
from moot.experiments.plan import Plan
from moot.experiments.run.workers import AttemptSummary
from moot.workspace.settings import Price

UNITS = ("tokens", "calls")


class Size(TypedDict):
    """The vote that an arm is held against."""

    samples: int
    capped: bool
    matched_by: Any


def match(cost: Cost, slots: list[Cost], unit: str, cap: int) -> Size | None:
    """The vote of equal cost. Tokens of different models are not alike, so those are matched by price."""
    drawn = [slot for slot in slots if slot.questions]
    if not cost.questions or not drawn:
        return None

    def known(unit: str) -> bool:
        return all(part.mean(unit) for part in (cost, *drawn))

    label = unit
    if cost.models != drawn[0].models:
        unit, label = ("price", "price") if unit == "tokens" and known("price") else (unit, "unmatched")
    if not known(unit):
        unit, label = "calls", "calls" if label == "tokens" else label
    samples, capped = vote_size(cost.mean(unit) or 0, [slot.mean(unit) or 0 for slot in drawn], cap)
    return {"samples": samples, "capped": capped, "matched_by": label}


class Ledger:
    """What each arm, and each slot of each pool, has cost."""

    def __init__(self, plan: Plan, prices: Mapping[str, Price]) -> None:
        self._plan = plan
        self._arms = [Cost(prices) for _ in plan.arms]
        self._slots: list[defaultdict[int, Cost]] = [defaultdict(lambda: Cost(prices)) for _ in plan.pools]

    def add_attempt(self, arm: int, tried: AttemptSummary) -> None:
        if tried.finished:
            self._arms[arm].add_question(tried.turns)

    def add_samples(self, pool: int, first: int, tried: AttemptSummary) -> None:
        for turn in tried.turns:
            if turn["calls"]:
                self._slots[pool][first + turn["seat"]].add_question([turn])

    def sizes(self, arm: int) -> dict[str, Size | None]:
        pool = self._plan.arms[arm].pool
        slots = [] if pool is None else [cost for _, cost in sorted(self._slots[pool].items())]
        return {unit: match(self._arms[arm], slots, unit, self._plan.file.max_samples) for unit in UNITS}

    def wanted(self, pool: int) -> int:
        """The largest vote that an arm of this pool is held against."""
        arms = (number for number, arm in enumerate(self._plan.arms) if arm.pool == pool)
        return max((size["samples"] for arm in arms for size in self.sizes(arm).values() if size), default=0)
