"""A cap on requests in flight that serves the oldest question first."""

import asyncio
import heapq
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count


class Limiter:
    """A started question's next round goes ahead of new questions, while the server still has its prefix."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._held = 0
        self._waiting: list[tuple[int, int, asyncio.Future[None]]] = []
        self._arrivals = count()

    def _admit(self) -> None:
        while self._waiting and self._held < self.limit:
            *_, turn = heapq.heappop(self._waiting)
            if not turn.done():
                self._held += 1
                turn.set_result(None)

    @asynccontextmanager
    async def slot(self, rank: int) -> AsyncIterator[None]:
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (rank, next(self._arrivals), turn))
        self._admit()
        try:
            await turn
            yield
        finally:
            if not turn.cancelled():
                self._held -= 1
                self._admit()
