"""The driver's budget and permits, leased to a worker and taken back if it dies."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from itertools import count
from typing import Any, Generic, TypeVar

from moot.experiments.run.cluster.messages import GiveBack, Grant, Message, Take, Want

T = TypeVar("T")


class Outbox(Generic[T]):
    """All that has piled up goes in one trip, so a busier run needs no more trips."""

    def __init__(self) -> None:
        self._items: list[T] = []
        self._filled = asyncio.Event()

    def put(self, item: T) -> None:
        self._items.append(item)
        self._filled.set()

    async def drain(self) -> list[T]:
        await self._filled.wait()
        self._filled.clear()
        items, self._items = self._items, []
        return items


class LeaseClient:
    def __init__(self) -> None:
        self.outbox: Outbox[Message] = Outbox()
        self._tickets = count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}

    def receive(self, grants: list[Grant]) -> None:
        for ticket, held in grants:
            if (waiting := self._waiting.get(ticket)) and not waiting.done():
                waiting.set_result(held)

    @asynccontextmanager
    async def lease(self, want: Want) -> AsyncIterator[Any]:
        """A copy of what the driver's own `async with` gave. Changes to it go back at the end."""
        ticket, outcome = next(self._tickets), None
        self._waiting[ticket] = asyncio.get_running_loop().create_future()
        self.outbox.put(Take(ticket, want))
        try:
            if isinstance(held := await self._waiting[ticket], Exception):
                raise held
            outcome = vars(held)
            yield held
        finally:
            del self._waiting[ticket]
            self.outbox.put(GiveBack(ticket, outcome))


class LeaseServer:
    def __init__(self, source: Callable[[Want], AbstractAsyncContextManager[Any]]) -> None:
        self.outbox: Outbox[Grant] = Outbox()
        self._source = source
        self._loans: dict[int, tuple[asyncio.Task[None], asyncio.Future[dict[str, object]]]] = {}

    async def _hold(self, take: Take, returned: asyncio.Future[dict[str, object]]) -> None:
        try:
            async with self._source(take.want) as held:
                self.outbox.put((take.ticket, held))
                vars(held).update(await returned)
        except Exception as refusal:  # raised again in the worker, which would otherwise wait for ever
            self.outbox.put((take.ticket, refusal))

    def receive(self, message: Take | GiveBack) -> None:
        if isinstance(message, Take):
            returned = asyncio.get_running_loop().create_future()
            self._loans[message.ticket] = asyncio.create_task(self._hold(message, returned)), returned
            return
        task, returned = self._loans.pop(message.ticket)
        if message.outcome is None:
            task.cancel()
        else:
            returned.set_result(message.outcome)

    def recall(self) -> None:
        """What was reserved from the budget stays charged, since those calls may have been sent."""
        for task, _ in self._loans.values():
            task.cancel()
        self._loans.clear()
