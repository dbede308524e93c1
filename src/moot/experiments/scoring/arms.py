"""One arm's scores and costs, question by question."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from moot.core.records import ArmRecord, Attempt
from moot.core.summary import Effect, Row
from moot.experiments.baseline.pools import Votes
from moot.experiments.costs import Cost
from moot.experiments.data.items import Item
from moot.experiments.scoring.attempts import ScoredAttempt
from moot.experiments.scoring.dynamics import DynamicsTotals
from moot.experiments.scoring.grading import Grader
from moot.experiments.statistics import Mean, mean_of
from moot.workspace.settings import Price


def longest_chain(attempt: Attempt) -> float:
    """Seconds along the calls that had to wait for one another."""
    took: defaultdict[str, float] = defaultdict(float)
    for span in attempt["call_spans"]:
        took[span["turn"]] += span["seconds"]
    ends: dict[str, float] = {}
    step, began = None, 0.0
    for turn in attempt["result"]["turns"]:
        if turn["step"] != step:
            step, began = turn["step"], max(ends.values(), default=0.0)
        ends[turn["id"]] = max([began, *(ends.get(shown, 0.0) for shown in turn["shown"])]) + took[turn["id"]]
    return max(ends.values(), default=0.0)


def _effect(before: float | None, after: float | None) -> Effect:
    if before is None or after is None or before == after:
        return "none"
    return "fixed" if after > before else "broke"


class ArmScores:
    def __init__(
        self,
        arm: ArmRecord,
        data: str,
        grader: Grader,
        votes: Mapping[int, Votes],
        prices: Mapping[str, Price],
    ) -> None:
        self.record, self.data, self.grader, self._votes, self._prices = arm, data, grader, votes, prices
        self.dynamics = DynamicsTotals(grader)
        self.cost, self.opening_cost = Cost(prices), Cost(prices)
        self.scores: list[float | None] = []
        self.opening_scores: list[float | None] = []
        self.others: defaultdict[str, Mean] = defaultdict(Mean)
        self.agreement, self.unreadable, self.wrong = Mean(), Mean(), Mean()
        self.counts: Counter[str] = Counter()
        self.latencies: list[float] = []

    def vote(self, unit: str) -> Votes | None:
        size = self.record["sizes"].get(unit)
        return self._votes.get(size["samples"]) if size else None

    async def _take_in(self, item: Item, scored: ScoredAttempt) -> None:
        await self.dynamics.add(item, scored, set(self.record["revisers"]))
        for scorer, score in scored.other_scores.items():
            self.others[scorer].add(score)
        self.cost.add_question(scored.transcript.turns)
        self.opening_cost.add_question(scored.openings.turns)
        self.latencies.append(longest_chain(scored.attempt))

    async def add(self, item: Item, attempts: list[Attempt], runs: list[ScoredAttempt]) -> Row:
        """Take in the next question. `runs` are its attempts that finished."""
        self.counts["failed_calls"] += sum(attempt["result"]["failed"] for attempt in attempts)
        cost = Cost(self._prices)
        for run in runs:
            await self._take_in(item, run)
            cost.add_question(run.transcript.turns)
        score, before = mean_of(run.score for run in runs), mean_of(run.openings_score for run in runs)
        agreement = mean_of(run.agreement for run in runs)
        index, vote = len(self.scores), self.vote("tokens")
        self.scores.append(score)
        self.opening_scores.append(before)
        self.counts["finished" if runs else "failed"] += 1
        self.agreement.add(agreement)
        self.unreadable.add(mean_of(run.answer is None for run in runs))
        self.wrong.add(mean_of(run.answer is not None and run.score == 0 for run in runs))
        self.counts[effect := _effect(before, score)] += 1
        answer = runs[0].answer if runs else None
        return {
            "graph": self.record["name"],
            "data": self.data,
            "id": item.id,
            "question": item.question,
            "choices": item.choices,
            "gold": item.gold,
            "answer": answer,
            "score": score,
            "status": "failed" if not runs else "unreadable" if answer is None else "answered",
            "openings_answer": runs[0].openings.vote.answer if runs else None,
            "vote_answer": vote.answers[index] if vote else None,
            "effect": effect,
            "agreement": agreement,
            "calls": cost.mean("calls") or 0.0,
            "tokens": cost.mean("tokens"),
            "columns": item.columns,
        }
