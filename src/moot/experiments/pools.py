"""The plain vote at several sizes, scored from a stored pool of samples."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from moot.experiments.costs import Cost
from moot.experiments.dynamics import Mean
from moot.experiments.grading import Grader
from moot.experiments.items import Item
from moot.experiments.summary import Point
from moot.state import Turn

CURVE = (1, 2, 3, 5, 7, 10, 15, 20, 30, 40, 60, 100, 200)


@dataclass
class Votes:
    """A vote of one size, on each question."""

    cost: Cost
    scores: list[float | None] = field(default_factory=list)
    answers: list[str | None] = field(default_factory=list)

    def point(self, samples: int) -> Point | None:
        mean = Mean()
        for score in self.scores:
            mean.add(score)
        return (
            None
            if mean.value is None
            else {"samples": samples, "tokens": self.cost.mean("tokens"), "accuracy": mean.value}
        )


async def score_pool(
    grader: Grader, items: Sequence[Item], samples: Iterable[list[Turn]], votes: dict[int, Votes]
) -> None:
    """A vote of k is over slots 0 to k-1, the very samples that a graph with the same opening began from."""
    for item, turns in zip(items, samples, strict=True):
        grader.reread(item, turns, grader.kind)
        known: dict[str | None, float | None] = {}
        for size, vote in votes.items():
            # A vote that lost samples to failed calls would flatter the graph, so it is left out.
            whole = len(turns) >= size and all(turn["error"] is None for turn in turns[:size])
            answer = (await grader.vote(item, turns[:size], grader.kind)).answer if whole else None
            if whole:
                vote.cost.add_question(turns[:size])
                if answer not in known:
                    known[answer] = await grader.score(item, answer)
            vote.scores.append(known[answer] if whole else None)
            vote.answers.append(answer)
