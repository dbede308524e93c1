"""Limits on calls and tokens, checked before each request."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from moot.errors import BudgetError


@dataclass
class Charge:
    """What one call costs: the estimate at first, then what it turned out to be."""

    calls: int
    tokens: int


class Budget:
    """Admits calls in the order that they ask, so the same calls get through whatever their timing."""

    def __init__(
        self, max_calls: int | None = None, max_tokens: int | None = None, *, replays_are_free: bool = False
    ) -> None:
        self.replays_are_free = replays_are_free
        self.limited = max_calls is not None or max_tokens is not None
        self._max_calls, self._max_tokens = max_calls, max_tokens
        self._calls = self._tokens = self._open = 0
        self._queue = asyncio.Lock()
        self._settled = asyncio.Event()

    def charge(self, calls: int, tokens: int) -> None:
        self._calls += calls
        self._tokens += tokens

    def _overrun(self, charge: Charge) -> str | None:
        if self._max_calls is not None and self._calls + charge.calls > self._max_calls:
            return f"The budget of {self._max_calls:,} calls is spent. Raise --max-calls to go further."
        if self._max_tokens is not None and self._tokens + charge.tokens > self._max_tokens:
            return (
                f"The next call could take {charge.tokens:,} tokens, more than is left of the budget of "
                f"{self._max_tokens:,}. Raise --max-total-tokens or lower --reply-tokens to go further."
            )
        return None

    @asynccontextmanager
    async def hold(self, most_tokens: int) -> AsyncIterator[Charge]:
        """Reserve one call. The caller corrects the charge once the real cost is known."""
        charge = Charge(1, most_tokens)
        async with self._queue:
            while overrun := self._overrun(charge):
                if not self._open:
                    raise BudgetError(overrun)
                # Calls in flight may cost less than was reserved for them.
                self._settled.clear()
                await self._settled.wait()
            self.charge(1, most_tokens)
            self._open += 1
        try:
            yield charge
        finally:
            self.charge(charge.calls - 1, charge.tokens - most_tokens)
            self._open -= 1
            self._settled.set()
