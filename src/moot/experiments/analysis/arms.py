"""One arm's stored attempts, summed up."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from moot.core.result import is_simulated
from moot.core.summary import Effect, GraphSummary, Row, Split, Versus
from moot.experiments.analysis.dynamics import DynamicsTotals
from moot.experiments.analysis.statistics import Mean, mean_interval, mean_of
from moot.experiments.baseline.matching import sentence, versus
from moot.experiments.baseline.pools import Votes
from moot.experiments.costs import Cost
from moot.experiments.data.items import Item
from moot.experiments.run.attempts import Attempt
from moot.experiments.scoring.attempts import ScoredAttempt
from moot.experiments.scoring.grading import Grader
from moot.workspace.settings import Price

MAX_SPLIT_VALUES = 50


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
        arm: Mapping[str, Any],
        data: str,
        grader: Grader,
        votes: Mapping[int, Votes],
        prices: Mapping[str, Price],
    ) -> None:
        self._arm, self._data, self._grader, self._votes, self._prices = arm, data, grader, votes, prices
        self._dynamics = DynamicsTotals(grader)
        self._cost, self._opening_cost = Cost(prices), Cost(prices)
        self._scores: list[float | None] = []
        self._opening_scores: list[float | None] = []
        self._others: defaultdict[str, Mean] = defaultdict(Mean)
        self._agreement, self._unreadable, self._wrong = Mean(), Mean(), Mean()
        self._counts: Counter[str] = Counter()
        self.latencies: list[float] = []

    def _vote(self, unit: str) -> Votes | None:
        size = self._arm["sizes"].get(unit)
        return self._votes.get(size["samples"]) if size else None

    async def _take_in(self, item: Item, scored: ScoredAttempt) -> None:
        await self._dynamics.add(item, scored, set(self._arm["revisers"]))
        for scorer, score in scored.other_scores.items():
            self._others[scorer].add(score)
        self._cost.add_question(scored.transcript.turns)
        self._opening_cost.add_question(scored.openings.turns)
        self.latencies.append(longest_chain(scored.attempt))

    async def add(self, item: Item, attempts: list[Attempt], runs: list[ScoredAttempt]) -> Row:
        """Take in the next question. `runs` are its attempts that finished."""
        self._counts["failed_calls"] += sum(attempt["result"]["failed"] for attempt in attempts)
        cost = Cost(self._prices)
        for run in runs:
            await self._take_in(item, run)
            cost.add_question(run.transcript.turns)
        score, before = mean_of(run.score for run in runs), mean_of(run.openings_score for run in runs)
        agreement = mean_of(run.agreement for run in runs)
        index, vote = len(self._scores), self._vote("tokens")
        self._scores.append(score)
        self._opening_scores.append(before)
        self._counts["finished" if runs else "failed"] += 1
        self._agreement.add(agreement)
        self._unreadable.add(mean_of(run.answer is None for run in runs))
        self._wrong.add(mean_of(run.answer is not None and run.score == 0 for run in runs))
        self._counts[effect := _effect(before, score)] += 1
        answer = runs[0].answer if runs else None
        return {
            "graph": self._arm["name"],
            "data": self._data,
            "id": item.id,
            "question": item.question,
            "choices": item.choices,
            "gold": item.gold,
            "answer": answer,
            "score": score,
            "status": "failed" if not runs else "unreadable" if answer is None else "answered",
            "openings_answer": runs[0].openings.ballot.answer if runs else None,
            "vote_answer": vote.answers[index] if vote else None,
            "effect": effect,
            "agreement": agreement,
            "calls": cost.mean("calls") or 0.0,
            "tokens": cost.mean("tokens"),
            "columns": item.columns,
        }

    def _versus(self, unit: str, comparisons: int) -> Versus | None:
        if (vote := self._vote(unit)) is None:
            return None
        size = self._arm["sizes"][unit]
        return versus(
            self._scores, vote.scores, tokens=vote.cost.mean("tokens"), comparisons=comparisons, **size
        )

    def _is_the_vote(self) -> bool:
        vote, cost = self._vote("tokens"), self._cost
        only_openings = cost.calls == self._opening_cost.calls
        return bool(vote and only_openings and (vote.cost.tokens, vote.scores) == (cost.tokens, self._scores))

    def _splits(self, items: list[Item], wanted: list[str]) -> dict[str, dict[str, Split]]:
        vote, splits = self._vote("tokens"), {}
        for column in wanted:
            groups = defaultdict(list)
            for index, item in enumerate(items):
                value = next(
                    (text for name, text in item.columns.items() if name.casefold() == column.casefold()), ""
                )
                if value and self._scores[index] is not None:
                    groups[value].append(index)
            splits[column] = {
                value: Split(
                    questions=len(groups[value]),
                    accuracy=mean_of(self._scores[index] for index in groups[value]),
                    vote_accuracy=mean_of(vote.scores[index] for index in groups[value]) if vote else None,
                )
                for value in sorted(sorted(groups, key=lambda value: -len(groups[value]))[:MAX_SPLIT_VALUES])
            }
        return {column: values for column, values in splits.items() if values}

    def summary(self, items: list[Item], split_by: list[str], comparisons: int) -> GraphSummary:
        main, counts, arm = self._grader.main, self._counts, self._arm
        simulated = any(map(is_simulated, self._cost.models))
        scored = [score for score in self._scores if score is not None]
        accuracy, matched = mean_of(self._scores), self._versus("tokens", comparisons)
        by_calls = self._versus("calls", comparisons)
        against_openings = versus(
            self._scores,
            self._opening_scores,
            samples=round(self._opening_cost.mean("calls") or 1),
            tokens=self._opening_cost.mean("tokens"),
            matched_by="openings",
            capped=False,
            comparisons=comparisons,
        )
        words = sentence(
            arm["name"],
            accuracy,
            matched,
            scorer=main.name if main else None,
            oracle=arm["oracle"],
            simulated=simulated,
        )
        if matched and self._is_the_vote():
            for same in filter(None, (matched, by_calls, against_openings)):
                same["more_questions"] = None
            label = " (simulated)" * simulated
            words = f"{arm['name']} is itself the plain vote of its cost, and scores {matched['accuracy']:.1%}{label}."
        return {
            "name": arm["name"],
            "data": self._data,
            "models": sorted(self._cost.models),
            "oracle": arm["oracle"],
            "sentence": words,
            "questions": counts["finished"],
            "failed": counts["failed"],
            "failed_calls": counts["failed_calls"],
            "unreadable": round(self._unreadable.total, 6),
            "wrong": round(self._wrong.total, 6) if main and main.binary else None,
            "accuracy": accuracy,
            "interval": mean_interval(scored) if scored else None,
            "scores": {
                s.name: accuracy if s is main else self._others[s.name].value for s in self._grader.scorers
            },
            "agreement": self._agreement.value,
            "calls": self._cost.mean("calls") or 0.0,
            "tokens": self._cost.mean("tokens"),
            "money": self._cost.mean("price"),
            "cost_versus_cot": None,
            "versus_vote": matched,
            "versus_vote_by_calls": by_calls,
            "versus_openings": against_openings,
            "rounds": self._dynamics.rounds(),
            "dynamics": self._dynamics.dynamics(counts["fixed"], counts["broke"]),
            "splits": self._splits(items, split_by),
        }
