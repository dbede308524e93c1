"""Starting jobs as fast as the endpoints take their calls, and no faster."""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine, Hashable
from contextlib import suppress
from typing import Any

from moot.models.limits.limiter import Limiters

MOST_JOBS = 2048
_TOP_UP = 8
_SECONDS_BETWEEN_LOOKS = 0.05

Ready = tuple[Hashable, Coroutine[Any, Any, None]]  # a job's question, and its work


class Dispatcher:
    """Only started jobs take memory, and the fewer questions are open, the more prefixes stay cached."""

    def __init__(self, limiters: Limiters, fewest: Callable[[], int]) -> None:
        self._limiters, self._fewest = limiters, fewest
        self._running = 0
        self._questions: Counter[Hashable] = Counter()
        self._ended = asyncio.Event()

    def _room(self) -> int:
        usual = max(self._limiters.limit, self._fewest())
        # Jobs that wait for a tool, or for a call that they share, leave permits unused.
        starved = not self._limiters.queued and len(self._questions) < 2 * usual
        return min(max(usual - self._running, _TOP_UP * starved), MOST_JOBS - self._running)

    def _end(self, question: Hashable) -> None:
        self._running -= 1
        self._questions[question] -= 1
        if not self._questions[question]:
            del self._questions[question]
        self._ended.set()

    async def _fill(self, group: asyncio.TaskGroup, take: Callable[[], Ready | None]) -> None:
        while True:
            for _ in range(self._room()):
                if (ready := take()) is None:
                    break
                question, work = ready
                self._running += 1
                self._questions[question] += 1
                group.create_task(work).add_done_callback(lambda _, own=question: self._end(own))  # type: ignore[misc]
            if not self._running:
                return
            self._ended.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_BETWEEN_LOOKS):
                    await self._ended.wait()

    async def run(self, take: Callable[[], Ready | None]) -> None:
        """`take` gives the next job, or None if there is none before another has ended."""
        try:
            async with asyncio.TaskGroup() as group:
                await self._fill(group, take)
        except BaseExceptionGroup as errors:
            raise errors.exceptions[0] from None
