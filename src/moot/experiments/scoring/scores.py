"""A stored experiment, scored from the store alone."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean, quantiles
from typing import Any, TypeVar

from moot.core.result import is_simulated
from moot.core.summary import Example, GraphSummary, Row, Summary
from moot.engine.services import Services
from moot.experiments.analysis.arms import ArmScores
from moot.experiments.baseline.pools import CURVE, Votes, hold_votes
from moot.experiments.costs import Cost
from moot.experiments.data.items import Item
from moot.experiments.run.attempts import Attempt, finished
from moot.experiments.scoring.attempts import ScoredAttempt, mark
from moot.experiments.scoring.grading import Grader, Rate
from moot.store import Store
from moot.store.places import attempts_part, items_part, rows_part, samples_part

# Transcripts in the report, for each graph; fewer when there are many graphs.
EXAMPLES = {"fixed": 8, "broke": 8, "none": 2}
_MOST_EXAMPLES = 200
_PAGE = 64  # questions in memory, and with a rater in flight, at one time

T = TypeVar("T")


@dataclass(frozen=True)
class Scored:
    summary: Summary
    examples: list[Example]


def graders_for(record: Mapping[str, Any], services: Services, rate: Rate, extractor: str) -> list[Grader]:
    return [
        Grader(services, data["kind"], data["scorers"], record["seed"], rate, extractor)
        for data in record["data"]
    ]


def stored_rows(store: Store, summary: Summary) -> Iterator[Row]:
    for arm in range(len(summary["graphs"])):
        yield from (row for _, row in store.parts(summary["run_id"], rows_part(arm, summary["extractor"])))


def _pages(count: int) -> Iterator[range]:
    return (range(first, min(first + _PAGE, count)) for first in range(0, count, _PAGE))


async def _each(grader: Grader, work: Callable[[int], Awaitable[T]], page: range) -> list[T]:
    """All at once where scoring waits for a model."""
    if all(scorer.cheap for scorer in grader.scorers):
        return [await work(index) for index in page]
    return await asyncio.gather(*map(work, page))


def _relate_to_cot(graphs: list[GraphSummary], record: Mapping[str, Any]) -> None:
    def group(arm: Mapping[str, Any]) -> tuple[int, str | None, str]:
        return arm["data"], arm["model"], arm["variant"]

    pairs = list(zip(graphs, record["arms"], strict=True))
    cot = {
        group(arm): graph["tokens"] for graph, arm in pairs if arm["graph"]["name"].partition(":")[0] == "cot"
    }
    for graph, arm in pairs:
        if graph["tokens"] and (unit := cot.get(group(arm))):
            graph["cost_versus_cot"] = round(graph["tokens"] / unit, 6)


class Scoring:
    def __init__(
        self,
        run_id: str,
        record: Mapping[str, Any],
        services: Services,
        graders: list[Grader],
        extractor: str,
    ) -> None:
        self._id, self._record, self._store, self._graders = run_id, record, services.store, graders
        self._prices = services.workspace.settings.prices
        self._items = [
            [Item(**item) for _, item in self._store.parts(run_id, items_part(n))]
            for n in range(len(graders))
        ]
        self._examples: list[Example] = []
        self._summary: Summary = {
            "run_id": run_id,
            "name": record["name"],
            "seed": record["seed"],
            "extractor": extractor,
            "simulated": False,
            "questions": sum(map(len, self._items)),
            "spent": record["spent"],
            "warnings": list(record["warnings"]),
            "data": [
                {
                    "name": data["name"],
                    "kind": data["kind"],
                    "scorer": grader.main.name if grader.main else None,
                    "questions": len(items),
                    "credit": data["credit"],
                }
                for data, grader, items in zip(record["data"], graders, self._items, strict=True)
            ],
            "graphs": [],
            "curves": [],
            "latency": [],
        }

    async def _stored(self, parts: list[str], page: range) -> dict[int, list[Any]]:
        """The parts' lists joined for each question, which leaves none for one that the run never reached."""
        found = [await self._store.do(self._store.page, self._id, part, page) for part in parts]
        return {index: [value for lists in found for value in lists.get(index, ())] for index in page}

    async def _vote_on(self, page: range, data: int, parts: list[str], votes: dict[int, Votes]) -> None:
        grader, items, samples = self._graders[data], self._items[data], await self._stored(parts, page)
        held = await _each(
            grader, lambda index: hold_votes(grader, items[index], samples[index], votes), page
        )
        for index, outcomes in zip(page, held, strict=True):
            for size, vote in votes.items():
                vote.add(samples[index][:size], outcomes.get(size))

    async def _mark(
        self, page: range, data: int, part: str
    ) -> Iterator[tuple[int, list[Attempt], list[ScoredAttempt]]]:
        grader, items, attempts = self._graders[data], self._items[data], await self._stored([part], page)

        async def runs(index: int) -> list[ScoredAttempt]:
            return [await mark(grader, items[index], made) for made in attempts[index] if finished(made)]

        return zip(page, attempts.values(), await _each(grader, runs, page), strict=True)

    async def _pool(self, number: int, pool: Mapping[str, Any]) -> dict[int, Votes]:
        grader, items = self._graders[pool["data"]], self._items[pool["data"]]
        arms = [arm for arm in self._record["arms"] if arm["pool"] == number]
        sizes = {size["samples"] for arm in arms for size in arm["sizes"].values() if size}
        if not (sizes and pool["batches"] and grader.main):
            return {}
        sizes |= {size for size in CURVE if size < max(sizes) and grader.main.cheap}
        votes = {size: Votes(Cost(self._prices)) for size in sorted(sizes)}
        for page in _pages(len(items)):
            await self._vote_on(
                page, pool["data"], [samples_part(number, first) for first in pool["batches"]], votes
            )
        points = [point for size, vote in votes.items() if (point := vote.point(size))]
        self._summary["curves"].append(
            {"data": self._record["data"][pool["data"]]["name"], "name": pool["name"], "points": points}
        )
        return votes

    async def _arm(self, number: int, arm: Mapping[str, Any], votes: dict[int, Votes]) -> None:
        record, summary, items = self._record, self._summary, self._items[arm["data"]]
        data = record["data"][arm["data"]]["name"]
        scores = ArmScores(arm, data, self._graders[arm["data"]], votes, self._prices)
        shown: Counter[str] = Counter()
        share = min(1.0, _MOST_EXAMPLES / (sum(EXAMPLES.values()) * len(record["arms"])))
        for page in _pages(len(items)):
            rows = []
            for index, attempts, runs in await self._mark(page, arm["data"], attempts_part(number)):
                rows.append((index, row := await scores.add(items[index], attempts, runs)))
                if attempts and shown[row["effect"]] < EXAMPLES[row["effect"]] * share:
                    shown[row["effect"]] += 1
                    self._examples.append({**row, "turns": attempts[0]["result"]["turns"]})
            await self._store.do(
                self._store.put_parts, self._id, rows_part(number, summary["extractor"]), rows
            )
        graph = scores.summary(items, record["split_by"], len(record["arms"]))
        summary["graphs"].append(graph)
        summary["simulated"] |= any(map(is_simulated, graph["models"]))
        if times := scores.latencies:
            slowest = quantiles(times, n=20, method="inclusive")[-1] if len(times) > 1 else times[0]
            summary["latency"].append(
                {"name": arm["name"], "data": data, "mean": fmean(times), "p95": slowest}
            )
        if graph["versus_vote"] and graph["versus_vote"]["capped"]:
            summary["warnings"].append(
                f"On {data}, the vote for {arm['name']} hit the cap of {record['max_samples']} samples and so "
                "spent less than the graph. Raise --max-samples for a fair match."
            )

    async def run(self) -> Scored:
        pools = [await self._pool(number, pool) for number, pool in enumerate(self._record["pools"])]
        for number, arm in enumerate(self._record["arms"]):
            await self._arm(number, arm, {} if arm["pool"] is None else pools[arm["pool"]])
        _relate_to_cot(self._summary["graphs"], self._record)
        return Scored(self._summary, self._examples)
