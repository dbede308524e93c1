"""Putting one question through one graph, and storing how it went."""

import asyncio
from dataclasses import dataclass
from typing import Protocol

from moot.core.records import Attempt
from moot.core.task import Kind
from moot.core.turns import Turn
from moot.engine.compiler import Graph, compile_graph
from moot.engine.results import IDENTICAL
from moot.engine.run_context import RunContext
from moot.engine.services import Services
from moot.errors import MootError
from moot.experiments.data.items import Item
from moot.experiments.run.attempts import IsRight, attempt, finished
from moot.models.limits.budget import Budget
from moot.spec import GraphSpec


@dataclass(frozen=True)
class Work:
    """What is done to each question of one data set: an arm, or a batch of a pool's samples."""

    part: str  # where its results are stored
    spec: GraphSpec
    data: int
    kind: Kind
    model: str | None
    first_samples: range  # one for each independent run
    only_turns: bool = False


@dataclass(frozen=True)
class Job:
    index: int
    item: Item
    rank: int


@dataclass(frozen=True)
class AttemptSummary:
    """What the runner must know of an attempt."""

    turns: list[Turn]  # without their words
    answer: str | None
    finished: bool
    identical: bool
    cause: MootError | None


class Workers(Protocol):
    """Whoever does the jobs: this process, or a cluster."""

    @property
    def fewest_jobs(self) -> int:
        """How many keep it occupied, where no endpoint's limit says."""

    async def do(self, work: Work, job: Job, is_right: IsRight) -> list[AttemptSummary]: ...


def _brief(made: Attempt, cause: MootError | None) -> AttemptSummary:
    result = made["result"]
    turns: list[Turn] = [{**turn, "text": "", "messages": []} for turn in result["turns"]]
    return AttemptSummary(turns, result["answer"], finished(made), IDENTICAL in result["warnings"], cause)


class LocalWorker:
    fewest_jobs = 4

    def __init__(self, run_id: str, services: Services, budget: Budget) -> None:
        self._id, self._services, self._budget = run_id, services, budget
        self._graphs: dict[str, Graph] = {}

    async def do(self, work: Work, job: Job, is_right: IsRight) -> list[AttemptSummary]:
        services, store = self._services, self._services.store
        if work.part not in self._graphs:
            self._graphs[work.part] = compile_graph(work.spec, services)
        graph = self._graphs[work.part]
        runs = (
            RunContext(work.spec, services, self._budget, first_sample=first, model=work.model, rank=job.rank)
            for first in work.first_samples
        )
        tried = await asyncio.gather(*(attempt(graph, run, work.kind, job.item, is_right) for run in runs))
        attempts = [made for made, _ in tried]
        value = attempts[0]["result"]["turns"] if work.only_turns else attempts
        await store.do(store.put_part, self._id, work.part, job.index, value)
        return [_brief(made, cause) for made, cause in tried]
