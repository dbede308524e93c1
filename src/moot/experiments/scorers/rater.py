"""A model's rating."""

from moot.experiments.data.items import Item
from moot.experiments.scorers.base import Scorer


class Rater(Scorer):
    cheap = False
    needs_label = False

    async def score(self, item: Item, answer: str) -> float | None:
        return await self.bench.rate(item, answer)
