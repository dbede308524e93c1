"""Runs every arm on every question, then draws the baseline's pool to match what they cost."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypedDict

from moot.engine.compiler import Graph, compile_graph
from moot.engine.results import IDENTICAL
from moot.engine.services import Services
from moot.engine.session import Session
from moot.errors import BudgetError, EndpointError, MootError
from moot.experiments.attempts import Attempt, attempt, finished
from moot.experiments.costs import Cost
from moot.experiments.grading import Grader
from moot.experiments.items import Item
from moot.experiments.matching import vote_size
from moot.experiments.plan import Arm, Plan
from moot.models.budget import Budget
from moot.models.routing import CONCURRENCY
from moot.spec import GraphSpec

# When this many attempts in a row fail, the endpoint is gone and the rest would only wait for it.
GIVE_UP_AFTER = 100


class Size(TypedDict):
    """The vote that an arm is held against."""

    samples: int
    capped: bool
    matched_by: Any


@dataclass
class Progress:
    spent: Cost
    phase: str = "graphs"
    done: int = 0
    total: int = 0
    scored: int = 0
    score: float = 0.0
    began: float = field(default_factory=time.monotonic)

    def begin(self, phase: str, total: int) -> None:
        self.phase, self.done, self.total, self.began = phase, 0, total, time.monotonic()

    @property
    def seconds_left(self) -> float | None:
        """In this phase."""
        return (time.monotonic() - self.began) * (self.total - self.done) / self.done if self.done else None


def match(cost: Cost, slots: list[Cost], unit: str, cap: int) -> Size | None:
    """The vote of equal cost. Tokens of different models are not alike, so those are matched by price."""
    drawn = [slot for slot in slots if slot.questions]
    if not cost.questions or not drawn:
        return None

    def known(unit: str) -> bool:
        return all(part.mean(unit) for part in (cost, *drawn))

    label = unit
    if cost.models != drawn[0].models:
        unit, label = ("price", "price") if unit == "tokens" and known("price") else (unit, "unmatched")
    if not known(unit):
        unit, label = "calls", "calls" if label == "tokens" else label
    samples, capped = vote_size(cost.mean(unit) or 0, [slot.mean(unit) or 0 for slot in drawn], cap)
    return {"samples": samples, "capped": capped, "matched_by": label}


async def _each(jobs: Iterable[Callable[[], Coroutine[Any, Any, None]]], workers: int) -> None:
    """A new job starts whenever one ends, so there is no barrier and only the started ones take memory."""
    waiting = iter(jobs)

    async def work() -> None:
        for job in waiting:
            await job()

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(workers):
                group.create_task(work())
    except BaseExceptionGroup as errors:
        raise errors.exceptions[0] from None


class Runner:
    def __init__(
        self, run_id: str, plan: Plan, services: Services, graders: list[Grader], budget: Budget
    ) -> None:
        self._id, self._plan, self._services, self._graders, self._budget = (
            run_id,
            plan,
            services,
            graders,
            budget,
        )
        self._prices = services.workspace.settings.prices
        self._costs = [Cost(self._prices) for _ in plan.arms]
        self._slots: list[list[Cost]] = [[] for _ in plan.pools]
        self._failures_in_a_row = 0
        self._answered = False
        self.batches: list[list[int]] = [[] for _ in plan.pools]  # the first slot of each batch of a pool
        self.progress = Progress(Cost(self._prices))
        self.troubles: Counter[str] = Counter()
        self.identical = 0
        self.stopped: MootError | None = None
        declared = sum(
            endpoint.concurrency or 0 for endpoint in services.workspace.settings.endpoints.values()
        )
        self._workers = 2 * (services.options.concurrency or max(declared, CONCURRENCY))

    async def _try(
        self, graph: Graph, spec: GraphSpec, data: int, index: int, model: str | None, slot: int
    ) -> Attempt:
        dataset = self._plan.datasets[data]
        item = dataset.items[index]
        session = Session(self._services, self._budget, first_slot=slot, model=model, rank=index)
        is_right: Callable[[str], Awaitable[bool]] = partial(self._graders[data].is_right, item)
        made, cause = await attempt(graph, spec, dataset, item, session, is_right)
        self.progress.spent.add_sent(made["result"]["turns"], made["call_spans"])
        self._answered |= made["result"]["spent"]["calls"] > 0
        self._failures_in_a_row = self._failures_in_a_row + 1 if cause else 0
        self.troubles.update({turn["error"] for turn in made["result"]["turns"] if turn["error"]})
        self.identical += IDENTICAL in made["result"]["warnings"]
        if isinstance(cause, EndpointError) and not self._answered:
            raise cause
        if isinstance(cause, BudgetError | EndpointError) or self._failures_in_a_row >= GIVE_UP_AFTER:
            self.stopped = self.stopped or cause
        return made

    async def _watch(self, data: int, item: Item, answer: str | None) -> None:
        grader = self._graders[data]
        if grader.main and grader.main.cheap and (score := await grader.score(item, answer)) is not None:
            self.progress.scored += 1
            self.progress.score += score

    async def _question(self, number: int, arm: Arm, graph: Graph, index: int) -> None:
        if self.stopped:
            return
        slots = range(0, arm.spec.runs * arm.spec.calls[1], arm.spec.calls[1])
        made = await asyncio.gather(
            *(self._try(graph, arm.spec, arm.data, index, arm.model, slot) for slot in slots)
        )
        self._services.store.put_part(self._id, f"arm/{number}", index, made)
        for one in filter(finished, made):
            self._costs[number].add_question(one["result"]["turns"])
            await self._watch(arm.data, self._plan.datasets[arm.data].items[index], one["result"]["answer"])
        self.progress.done += 1

    async def _samples(self, number: int, graph: Graph, spec: GraphSpec, first: int, index: int) -> None:
        if self.stopped:
            return
        pool = self._plan.pools[number]
        made = await self._try(graph, spec, pool.data, index, pool.model, first)
        self._services.store.put_part(self._id, f"pool/{number}/{first}", index, made["result"]["turns"])
        for turn in made["result"]["turns"]:
            if turn["calls"]:
                self._slots[number][first + turn["seat"]].add_question([turn])
        self.progress.done += 1

    def sizes(self, number: int) -> dict[str, Size | None]:
        pool = self._plan.arms[number].pool
        slots, cap = [] if pool is None else self._slots[pool], self._plan.file.max_samples
        return {unit: match(self._costs[number], slots, unit, cap) for unit in ("tokens", "calls")}

    def _grow(self, number: int) -> list[Callable[[], Coroutine[Any, Any, None]]]:
        """Jobs for the samples that the pool lacks. Its first sample tells what one costs."""
        pool, first = self._plan.pools[number], len(self._slots[number])
        arms = [n for n, arm in enumerate(self._plan.arms) if arm.pool == number and self._costs[n].questions]
        wanted = max(
            (size["samples"] for n in arms for size in self.sizes(n).values() if size), default=len(arms[:1])
        )
        if wanted <= first:
            return []
        spec = pool.spec(wanted - first)
        graph = compile_graph(spec, self._services)
        self._slots[number] += [Cost(self._prices) for _ in range(wanted - first)]
        self.batches[number].append(first)
        return [
            partial(self._samples, number, graph, spec, first, i)
            for i in range(len(self._plan.datasets[pool.data].items))
        ]

    async def run(self) -> None:
        plan, progress = self._plan, self.progress
        graphs = [compile_graph(arm.spec, self._services) for arm in plan.arms]
        progress.begin("graphs", sum(len(plan.datasets[arm.data].items) for arm in plan.arms))
        # Question by question, so that graphs meet their shared calls together and an early stop leaves pairs.
        jobs = (
            partial(self._question, number, arm, graphs[number], index)
            for index in range(max(len(dataset.items) for dataset in plan.datasets))
            for number, arm in enumerate(plan.arms)
            if index < len(plan.datasets[arm.data].items)
        )
        await _each(jobs, self._workers)
        while not self.stopped and (more := [job for n in range(len(plan.pools)) for job in self._grow(n)]):
            progress.begin("baseline", len(more))
            await _each(more, self._workers)
        progress.phase = "scoring"
