"""The plain vote at several sizes, scored from a stored pool of samples."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from moot.core.summary import Point
from moot.core.turns import Turn
from moot.experiments.costs import Cost
from moot.experiments.data.items import Item
from moot.experiments.scoring.grading import Grader
from moot.experiments.statistics import mean_of

CURVE = (1, 2, 3, 5, 7, 10, 15, 20, 30, 40, 60, 100, 200)


@dataclass(frozen=True)
class Outcome:
    answer: str | None
    score: float | None


@dataclass
class Votes:
    """A vote of one size, on each question."""

    cost: Cost
    scores: list[float | None] = field(default_factory=list)
    answers: list[str | None] = field(default_factory=list)

    def add(self, samples: list[Turn], outcome: Outcome | None) -> None:
        if outcome:
            self.cost.add_question(samples)
        self.answers.append(outcome.answer if outcome else None)
        self.scores.append(outcome.score if outcome else None)

    def point(self, samples: int) -> Point | None:
        if (accuracy := mean_of(self.scores)) is None:
            return None
        return {"samples": samples, "tokens": self.cost.mean("tokens"), "accuracy": accuracy}


async def hold_votes(
    grader: Grader, item: Item, samples: list[Turn], sizes: Iterable[int]
) -> dict[int, Outcome]:
    """A vote of k is over samples 0 to k-1, the very samples that a graph with the same opening began from."""
    grader.reread(item, samples, grader.kind)
    score_of, outcomes = grader.remembering(item), {}
    for size in sizes:
        # A vote that lost samples to failed calls would flatter the graph, so it is left out.
        if len(samples) >= size and all(turn["error"] is None for turn in samples[:size]):
            answer = (await grader.vote(item, samples[:size], grader.kind)).answer
            outcomes[size] = Outcome(answer, await score_of(answer))
    return outcomes
