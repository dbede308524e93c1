"""A worker: a Ray actor that does jobs as the driver would, on borrowed budget and slots."""

import asyncio
import logging
import os
import socket
import tempfile
from contextlib import AbstractAsyncContextManager
from importlib.metadata import version

import ray

from moot import loop
from moot.cluster.leases import Borrower
from moot.cluster.messages import (
    Briefing,
    Farewell,
    Grant,
    Message,
    Notice,
    Paid,
    WantBudget,
    WantOracle,
    WantSlot,
)
from moot.engine.services import Services
from moot.errors import InputError, MootError
from moot.experiments.crew import Job, OwnCrew, Tried, Work
from moot.models.backend import Backend
from moot.models.budget import Budget, Charge
from moot.models.pacing import Visit
from moot.store import STORE_VARIABLE

SHARED_VARIABLES = ("MOOT_", "OPENAI_")


class _BorrowedBudget(Budget):
    def __init__(self, borrower: Borrower, limited: bool) -> None:
        super().__init__(replays_are_free=True)
        self._borrower, self.limited = borrower, limited

    def hold(self, most_tokens: int) -> AbstractAsyncContextManager[Charge]:  # type: ignore[override]
        return self._borrower.lease(WantBudget(most_tokens))


class _Relay(logging.Handler):
    def __init__(self, borrower: Borrower) -> None:
        super().__init__()
        self._borrower, self._loop = borrower, asyncio.get_running_loop()

    def emit(self, record: logging.LogRecord) -> None:
        self._loop.call_soon_threadsafe(self._borrower.outbox.put, Notice(record.getMessage()))


def _settle_in(briefing: Briefing) -> None:
    """Take on the driver's settings, and its folders where this machine has them."""
    if version("moot") != briefing.version:
        raise InputError(
            f"Moot is {version('moot')} there and {briefing.version} here. Install the same on all."
        )
    if not briefing.environment.get(STORE_VARIABLE) and (
        socket.gethostname() != briefing.host or not briefing.home.is_dir()
    ):
        raise InputError(
            f"It is another machine, which cannot share a SQLite store. Set {STORE_VARIABLE} to a PostgreSQL URL."
        )
    for name in [name for name in os.environ if name.startswith(SHARED_VARIABLES)]:
        del os.environ[name]
    home = briefing.home if briefing.home.is_dir() else tempfile.mkdtemp(prefix="moot-")
    os.environ.update(briefing.environment, MOOT_HOME=str(home))
    if briefing.folder.is_dir():
        os.chdir(briefing.folder)


class Worker:
    """Moot's errors are returned and not raised, since Ray would wrap them in a traceback."""

    def __init__(self) -> None:
        self._borrower = Borrower()
        self._works: dict[str, Work] = {}

    def _slot(self, backend: Backend, rank: int) -> AbstractAsyncContextManager[Visit]:
        if backend.remote:
            return self._borrower.lease(WantSlot(backend.lane, rank))
        return self._services.gateway.slots.take(backend.lane, rank)

    async def _start(self, briefing: Briefing) -> None:
        _settle_in(briefing)
        logging.getLogger("moot").handlers = [_Relay(self._borrower)]
        self._services = services = Services(briefing.workspace, briefing.options)
        if not services.store.runs(1, briefing.run_id):
            raise InputError(
                f"It reaches another database than the driver. Name the host in {STORE_VARIABLE}."
            )
        for name, tool in briefing.tools.items():
            services.ready(name, tool)
        services.gateway.router.answered = briefing.answered
        services.gateway.slot = self._slot
        services.gateway.on_paid = lambda *bill: self._borrower.outbox.put(Paid(*bill))
        budget = _BorrowedBudget(self._borrower, briefing.budget_is_limited)
        self._crew = OwnCrew(briefing.run_id, services, budget)

    async def start(self, briefing: Briefing) -> MootError | None:
        try:
            await loop.at_home(self._start(briefing))
        except MootError as error:
            return InputError(f"The worker on {socket.gethostname()} cannot take part. {error}")
        return None

    async def do(self, part: str, work: "list[ray.ObjectRef[Work]]", job: Job) -> list[Tried] | MootError:
        """`work` is in a list so that Ray does not fetch it for every job."""
        if part not in self._works:
            self._works[part] = await work[0]

        async def is_right(answer: str) -> bool:
            async with self._borrower.lease(WantOracle(job.rank, answer)) as oracle:
                return bool(oracle.right)

        try:
            return await loop.at_home(self._crew.do(self._works[part], job, is_right))
        except MootError as error:
            return error

    async def collect(self) -> list[Message]:
        return await loop.at_home(self._borrower.outbox.drain())

    async def deliver(self, grants: list[Grant]) -> None:
        async def receive() -> None:
            self._borrower.receive(grants)

        await loop.at_home(receive())

    async def finish(self) -> None:
        async def send() -> None:
            self._borrower.outbox.put(Farewell())

        await loop.at_home(send())
