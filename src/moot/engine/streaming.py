"""A run's result as it grows, turn by turn."""

import asyncio
import time
from bisect import insort
from collections.abc import AsyncIterator
from dataclasses import replace

from moot.core.result import Result, is_simulated
from moot.core.state import Turn, total_usage
from moot.engine.keeping import Run
from moot.engine.results import spending
from moot.engine.session import Observer


class News(Observer):
    def __init__(self) -> None:
        self._turns: asyncio.Queue[Turn | None] = asyncio.Queue()
        self._loop = asyncio.get_running_loop()

    def turn_ended(self, turn: Turn) -> None:
        self._loop.call_soon_threadsafe(self._turns.put_nowait, turn)

    def close(self) -> None:
        self._turns.put_nowait(None)

    async def results(self, run: Run, so_far: Result) -> AsyncIterator[Result]:
        """Each is the one before plus a turn, since summing up the whole transcript each time is quadratic."""
        counted = 0
        while turn := await self._turns.get():
            spans = run.session.call_spans[counted:]
            counted += len(spans)
            insort(turns := list(so_far.turns), turn, key=lambda turn: (turn["step"], turn["index"]))
            so_far = replace(
                so_far,
                turns=turns,
                calls=so_far.calls + len(turn["calls"]),
                tokens=total_usage([so_far.tokens, turn["usage"]]),
                spent={
                    unit: None if (before := so_far.spent[unit]) is None or more is None else before + more
                    for unit, more in spending(spans).items()
                },
                failed=so_far.failed + (turn["error"] is not None),
                simulated=so_far.simulated or is_simulated(turn["model"]),
                seconds=round(time.time() - run.started, 3),
            )
            yield so_far
