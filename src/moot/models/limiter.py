"""Caps on requests in flight that serve the oldest question first."""

import asyncio
import heapq
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import count

from moot.models.pacing import Pacing, Visit


class Limiter:
    """A started question's next round goes ahead of new questions, while the server still has its prefix."""

    def __init__(self, pacing: Pacing) -> None:
        self.pacing = pacing
        self._held = self._resting = 0
        self._waiting: list[tuple[int, int, asyncio.Future[None]]] = []
        self._arrivals = count()

    @property
    def queued(self) -> bool:
        return bool(self._waiting)

    def _admit(self) -> None:
        while self._waiting and self._held + self._resting < self.pacing.limit:
            *_, turn = heapq.heappop(self._waiting)
            if not turn.done():
                self._held += 1
                turn.set_result(None)

    def _wake(self) -> None:
        self._resting -= 1
        self._admit()

    async def enter(self, rank: int) -> None:
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (rank, next(self._arrivals), turn))
        self._admit()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():  # it was let in just before
                self.leave(Visit(), self.pacing.period)
            raise

    def leave(self, visit: Visit, period: int) -> None:
        self._held -= 1
        if visit.rest:
            # Handed on at once, the slot would feed the whole queue to a server that refuses everything.
            self._resting += 1
            asyncio.get_running_loop().call_later(visit.rest, self._wake)
        self.pacing.note(visit, period, self._held, self.queued and not self._resting)
        self._admit()


@dataclass(frozen=True)
class Lane:
    """An endpoint, as far as its limit goes."""

    name: str
    start: int
    most: int


class Slots:
    """A limiter for each endpoint, and one over them all."""

    def __init__(self, most: int | None) -> None:
        self._all = Limiter(Pacing(most, most)) if most else None
        self._lanes: dict[Lane, Limiter] = {}

    @property
    def capacity(self) -> int:
        """How many requests may be in flight just now."""
        lanes = sum(limiter.pacing.limit for limiter in self._lanes.values())
        return min(lanes, self._all.pacing.limit) if self._all else lanes

    @property
    def queued(self) -> bool:
        """Whether calls are waiting for a slot."""
        return any(limiter and limiter.queued for limiter in (self._all, *self._lanes.values()))

    @asynccontextmanager
    async def take(self, lane: Lane, rank: int) -> AsyncIterator[Visit]:
        if lane not in self._lanes:
            self._lanes[lane] = Limiter(Pacing(lane.start, lane.most))
        limiter, visit = self._lanes[lane], Visit()
        await limiter.enter(rank)
        period = limiter.pacing.period
        try:
            if self._all:
                await self._all.enter(rank)
            try:
                yield visit
            finally:
                if self._all:
                    self._all.leave(Visit(), 0)
        finally:
            limiter.leave(visit, period)
