"""The driver: it deals jobs to the workers, and replaces those that die."""

import asyncio
import logging
import os
import socket
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import ray
from ray.exceptions import OutOfMemoryError, RayActorError

from moot.cluster.leases import Lender
from moot.cluster.messages import Briefing, Farewell, Notice, Paid, Want, WantBudget, WantOracle, WantSlot
from moot.cluster.worker import SHARED_VARIABLES, Worker
from moot.errors import MootError, RunError
from moot.experiments.crew import IsRight, Job, Tried, Work
from moot.experiments.dispatch import MOST_JOBS
from moot.experiments.experiment import Experiment
from moot.models.pacing import Visit

log = logging.getLogger("moot")

MOST_DEATHS = 5  # in a row for one worker as it starts, or under one job
_JOBS_FOR_EACH_WORKER = 16
_LEAST_WAIT = 120.0  # for a worker to start, however little the patience
_LAST_WAIT = 30.0  # for a worker's last messages

# Ray has an error of its own for a worker that it kills on a node short of memory.
_LOST = (RayActorError, OutOfMemoryError)

_Actor: Any = ray.remote(Worker).options(
    num_cpus=1, max_concurrency=2 * MOST_JOBS, scheduling_strategy="SPREAD"
)


@dataclass(eq=False)
class _Hand:
    actor: Any
    lender: Lender
    questions: Counter[str] = field(default_factory=Counter)  # its open jobs
    heard_out: asyncio.Event = field(default_factory=asyncio.Event)


def _briefing(experiment: Experiment) -> Briefing:
    services = experiment.services
    keys = {endpoint.api_key_env for endpoint in services.workspace.settings.endpoints.values()}
    return Briefing(
        version=version("moot"),
        run_id=experiment.id,
        workspace=services.workspace,
        options=services.options,
        tools=services.tools,
        budget_is_limited=experiment.budget.limited,
        host=socket.gethostname(),
        folder=Path.cwd(),
        home=services.store.home,
        environment={k: v for k, v in os.environ.items() if k.startswith(SHARED_VARIABLES) or k in keys},
    )


def _cannot_start(death: BaseException) -> RunError:
    if isinstance(death, OutOfMemoryError):
        return RunError(
            "Ray kills each worker that starts, for want of memory. Free some, or lower --workers."
        )
    cause = str(death).strip().rpartition("\n")[2]
    return RunError(f"Ray cannot start a worker ({cause}). Install Moot with the extra `ray` on every node.")


class Driver:
    def __init__(self, experiment: Experiment, workers: int) -> None:
        self._budget, self._gateway = experiment.budget, experiment.services.gateway
        self._briefing, self._workers = _briefing(experiment), workers
        self._hands: list[_Hand] = []
        self._joined = asyncio.Event()
        self._works: dict[str, Any] = {}
        self._oracles: dict[int, IsRight] = {}
        self._answered: set[str] = set()  # endpoints

    @property
    def fewest_jobs(self) -> int:
        return _JOBS_FOR_EACH_WORKER * max(len(self._hands), 1)

    @asynccontextmanager
    async def _oracle(self, want: WantOracle) -> AsyncIterator[SimpleNamespace]:
        yield SimpleNamespace(right=await self._oracles[want.rank](want.answer))

    @asynccontextmanager
    async def _slot(self, want: WantSlot) -> AsyncIterator[Visit]:
        async with self._gateway.slots.take(want.lane, want.rank) as visit:
            yield visit
        if visit.tokens:
            self._answered.add(want.lane.name)

    def _source(self, want: Want) -> AbstractAsyncContextManager[Any]:
        match want:
            case WantBudget():
                return self._budget.hold(want.most_tokens)
            case WantSlot():
                return self._slot(want)
        return self._oracle(want)

    async def _speak(self, hand: _Hand) -> None:
        while True:
            await hand.actor.deliver.remote(await hand.lender.outbox.drain())

    async def _listen(self, hand: _Hand) -> None:
        while True:
            for message in await hand.actor.collect.remote():
                match message:
                    case Paid():
                        self._gateway.on_paid(message.model, message.usage, message.calls)
                    case Notice():
                        log.warning("%s", message.text)
                    case Farewell():
                        hand.heard_out.set()
                    case _:
                        hand.lender.receive(message)

    async def _hear_out(self, hand: _Hand) -> None:
        """A job's result can overtake the bills for its calls."""
        with suppress(TimeoutError, *_LOST):
            async with asyncio.timeout(_LAST_WAIT):
                await hand.actor.finish.remote()
                await hand.heard_out.wait()

    def _retire(self, hand: _Hand) -> None:
        hand.heard_out.set()
        if hand in self._hands:
            self._hands.remove(hand)
        ray.kill(hand.actor)  # it may only be out of reach, and must not go on spending

    async def _keep_one_worker(self) -> None:
        deaths = 0
        while True:
            hand = _Hand(_Actor.remote(), Lender(self._source))
            briefing = replace(self._briefing, answered=frozenset(self._answered))
            try:
                if refusal := await hand.actor.start.remote(briefing):
                    raise refusal
                deaths = 0
                self._hands.append(hand)
                self._joined.set()
                async with asyncio.TaskGroup() as talk:
                    talk.create_task(self._speak(hand))
                    talk.create_task(self._listen(hand))
            except* _LOST as died:
                deaths += 1
                if deaths >= MOST_DEATHS:
                    raise _cannot_start(died.exceptions[0]) from None
                log.warning(
                    "A worker was lost. Its questions go on elsewhere, from the calls that are stored."
                )
            finally:
                self._retire(hand)
                hand.lender.recall()

    async def _hand_for(self, question: str) -> _Hand:
        """A question's open jobs stay on one worker, which sends the calls that they share once."""
        wait = max(self._briefing.options.patience or 0, _LEAST_WAIT)
        try:
            async with asyncio.timeout(wait):
                while not self._hands:
                    self._joined.clear()
                    await self._joined.wait()
        except TimeoutError:
            raise RunError(f"Ray had no free CPU for a worker in {wait:g} s. See `ray status`.") from None
        return min(self._hands, key=lambda hand: (question not in hand.questions, hand.questions.total()))

    async def _give(self, hand: _Hand, work: Work, job: Job, is_right: IsRight) -> list[Tried]:
        if work.part not in self._works:
            self._works[work.part] = ray.put(work)
        own = Counter([job.item.question])
        hand.questions += own
        self._oracles[job.rank] = is_right
        try:
            done: list[Tried] | MootError = await hand.actor.do.remote(
                work.part, [self._works[work.part]], job
            )
        finally:
            hand.questions -= own
            del self._oracles[job.rank]
        if isinstance(done, MootError):
            raise done
        return done

    async def do(self, work: Work, job: Job, is_right: IsRight) -> list[Tried]:
        for _ in range(MOST_DEATHS):
            hand = await self._hand_for(job.item.question)
            with suppress(*_LOST):
                return await self._give(hand, work, job, is_right)
            self._retire(hand)
        raise RunError(
            f"{MOST_DEATHS} workers died on question {job.item.id}. Check the nodes' memory and Ray's logs. "
            "The same command goes on from here."
        )

    @asynccontextmanager
    async def working(self) -> AsyncIterator["Driver"]:
        try:
            async with asyncio.TaskGroup() as group:
                keepers = [group.create_task(self._keep_one_worker()) for _ in range(self._workers)]
                yield self
                await asyncio.gather(*map(self._hear_out, self._hands))
                for keeper in keepers:
                    keeper.cancel()
        except BaseExceptionGroup as errors:
            raise errors.exceptions[0] from None
