"""Right if the answer is the gold one, however it is written."""

from functools import partial

from moot.answers import equivalent
from moot.core.loop import detached
from moot.experiments.data.items import Item
from moot.experiments.scorers.base import Scorer


class Equivalence(Scorer):
    binary = True

    async def score(self, item: Item, answer: str) -> float | None:
        if item.gold is None:
            return None
        same = partial(equivalent, answer, item.gold, self.kind)
        symbolic = self.kind == "math" or (self.kind == "auto" and "\\" in answer + item.gold)
        return float(await detached(same) if symbolic else same())
