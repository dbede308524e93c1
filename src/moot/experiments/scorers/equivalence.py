"""Right if the answer is the gold one, however it is written."""

from functools import partial

from moot.answers import answer_type
from moot.core.loop import detached
from moot.experiments.data.items import Item
from moot.experiments.scorers.base import Scorer


class Equivalence(Scorer):
    binary = True

    async def score(self, item: Item, answer: str) -> float | None:
        if item.gold is None:
            return None
        answers = answer_type(self.kind, item.choices)
        score = partial(answers.score, answer, item.gold)
        return await detached(score) if answers.slow else score()
