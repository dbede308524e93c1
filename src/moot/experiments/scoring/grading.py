"""Reading and scoring one data set's stored turns. Only a model as rater can cause a call."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from moot.core.task import Kind, Task
from moot.core.turns import Flag, Turn
from moot.engine.services import TESTS_TOOL, Services
from moot.engine.tallying import Tallying
from moot.experiments.data.items import Item
from moot.experiments.scorers import Bench, Scorer, make_scorer
from moot.experiments.scoring.extractors import get_extractor
from moot.store.places import DEFAULT_EXTRACTOR
from moot.tools.base import Evidence, ToolInput

Rate = Callable[[Item, str], Awaitable[float | None]]
Score = Callable[[str | None], Awaitable[float | None]]


@dataclass(frozen=True)
class Plurality:
    """What a vote came to."""

    answer: str | None
    agreement: float


class Grader:
    def __init__(
        self, services: Services, kind: Kind, scorers: Sequence[str], seed: int, rate: Rate, extractor: str
    ) -> None:
        self._services, self.kind, self._seed = services, kind, seed
        self._extract = None if extractor == DEFAULT_EXTRACTOR else get_extractor(extractor)
        self.scorers = [
            make_scorer(name, kind, Bench(run_tests=self._run_tests, rate=rate)) for name in scorers
        ]
        self.main = self.scorers[0] if self.scorers else None
        if "tests" in scorers:
            services.ready(TESTS_TOOL)

    async def _run_tests(self, code: str, tests: str) -> Evidence:
        return await self._services.use_tool(TESTS_TOOL, ToolInput(code, tests), self._seed)

    def reread(self, item: Item, turns: list[Turn], kind: Kind) -> bool:
        """Put another extractor's answers into the turns, if one was chosen."""
        if self._extract is None:
            return False
        for turn in turns:
            if turn["type"] == "position" and turn["error"] is None:
                turn["answer"] = self._extract(
                    turn["text"], kind, item.choices, Flag.TRUNCATED in turn["flags"]
                )
        return True

    def tallying(self, item: Item, kind: Kind) -> Tallying:
        task = Task(
            question=item.question.strip(), kind=kind, choices=item.choices, tests=item.tests, chat=None
        )
        return Tallying(self._services, task, kind, self._seed)

    async def vote(self, item: Item, turns: Sequence[Turn], kind: Kind) -> Plurality:
        """By the same count and the same lots as a graph's own vote."""
        tally = await self.tallying(item, kind).tally(turns)
        return Plurality(None if tally.winner is None else turns[tally.winner]["answer"], tally.share)

    async def score(self, item: Item, answer: str | None, scorer: Scorer | None = None) -> float | None:
        """None if it cannot be scored. No answer scores 0."""
        scorer = scorer or self.main
        if scorer is None or (scorer.needs_label and not item.labelled):
            return None
        return 0.0 if answer is None else await scorer.score(item, answer)

    def remembering(self, item: Item) -> Score:
        """The main scorer for one question, which scores each distinct answer once."""
        known: dict[str | None, float | None] = {}

        async def score(answer: str | None) -> float | None:
            if answer not in known:
                known[answer] = await self.score(item, answer)
            return known[answer]

        return score

    async def is_right(self, item: Item, answer: str) -> bool:
        return await self.score(item, answer) == 1
