"""A stored experiment, scored from the store alone."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from statistics import fmean, quantiles
from typing import Any

from moot.engine.services import Services
from moot.experiments.arms import ArmScores
from moot.experiments.costs import Cost
from moot.experiments.grading import Grader, Rate
from moot.experiments.items import Item
from moot.experiments.pools import CURVE, Votes, score_pool
from moot.experiments.summary import Example, GraphSummary, Row, Summary
from moot.models.simulated import is_simulated
from moot.state import Turn
from moot.store import Store

# Transcripts in the report, for each graph; fewer when there are many graphs.
EXAMPLES = {"fixed": 8, "broke": 8, "none": 2}
_MOST_EXAMPLES = 200


@dataclass(frozen=True)
class Scored:
    summary: Summary
    examples: list[Example]


def graders_for(record: Mapping[str, Any], services: Services, rate: Rate, extractor: str) -> list[Grader]:
    return [
        Grader(services, data["kind"], data["scorers"], record["seed"], rate, extractor)
        for data in record["data"]
    ]


def _rows_part(extractor: str, arm: int) -> str:
    return f"rows/{extractor}/{arm}"


def stored_rows(store: Store, summary: Summary) -> Iterator[Row]:
    for arm in range(len(summary["graphs"])):
        yield from (row for _, row in store.parts(summary["run_id"], _rows_part(summary["extractor"], arm)))


def _dense(store: Store, run_id: str, part: str, count: int) -> Iterator[list[Any]]:
    """A list for each question, which is empty if the run never reached it."""
    stored = store.parts(run_id, part)
    index, value = next(stored, (count, []))
    for wanted in range(count):
        yield value if index == wanted else []
        if index == wanted:
            index, value = next(stored, (count, []))


def _samples(store: Store, run_id: str, number: int, batches: list[int], count: int) -> Iterator[list[Turn]]:
    for parts in zip(
        *(_dense(store, run_id, f"pool/{number}/{first}", count) for first in batches), strict=True
    ):
        yield list(chain(*parts))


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
            [Item(**item) for _, item in self._store.parts(run_id, f"items/{n}")] for n in range(len(graders))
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

    async def _pool(self, number: int, pool: Mapping[str, Any]) -> dict[int, Votes]:
        grader, items = self._graders[pool["data"]], self._items[pool["data"]]
        arms = [arm for arm in self._record["arms"] if arm["pool"] == number]
        sizes = {size["samples"] for arm in arms for size in arm["sizes"].values() if size}
        if not (sizes and pool["batches"] and grader.main):
            return {}
        sizes |= {size for size in CURVE if size < max(sizes) and grader.main.cheap}
        votes = {size: Votes(Cost(self._prices)) for size in sorted(sizes)}
        await score_pool(
            grader, items, _samples(self._store, self._id, number, pool["batches"], len(items)), votes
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
        for index, attempts in enumerate(_dense(self._store, self._id, f"arm/{number}", len(items))):
            row = await scores.add(items[index], attempts)
            await self._store.do(
                self._store.put_part, self._id, _rows_part(summary["extractor"], number), index, row
            )
            if attempts and shown[row["effect"]] < EXAMPLES[row["effect"]] * share:
                shown[row["effect"]] += 1
                self._examples.append({**row, "turns": attempts[0]["result"]["turns"]})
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
