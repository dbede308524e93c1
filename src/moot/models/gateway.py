"""The one path to a model: budget, store lookup, limiter, chat model, store."""

import asyncio
import sys
import time
from dataclasses import asdict, replace
from weakref import WeakValueDictionary

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    stop_after_attempt,
    wait_exponential,
    wait_random,
)

from moot.errors import CallError
from moot.models.backend import Backend, PassingFault
from moot.models.budget import Budget
from moot.models.calls import Call, Reply
from moot.models.limiter import Limiter
from moot.models.options import Options
from moot.models.routing import Router
from moot.store import Store
from moot.workspace import Settings

LONGEST_WAIT = 120.0

_backoff = wait_exponential(multiplier=0.5, max=30) + wait_random(0, 0.25)


def _pause(attempt: RetryCallState) -> float:
    asked = getattr(attempt.outcome and attempt.outcome.exception(), "retry_after", None)
    return _backoff(attempt) if asked is None else min(float(asked), LONGEST_WAIT)


class Gateway:
    def __init__(self, options: Options, settings: Settings, store: Store) -> None:
        self.options, self.store = options, store
        self.router = Router(options, settings)
        self._slots = Limiter(options.concurrency or sys.maxsize)
        self._in_flight: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def call(self, backend: Backend, call: Call, budget: Budget) -> tuple[Reply, bool]:
        """The reply, and whether it came from the store."""
        async with budget.hold(call.request.most_tokens) as charge:
            try:
                reply, stored = await self._recall_or_send(backend, call)
            except CallError:
                charge.tokens = 0
                raise
            prompt, completion = reply.usage["prompt"], reply.usage["completion"]
            charge.calls = reply.calls
            if stored and budget.replays_are_free:
                charge.calls = charge.tokens = 0
            elif prompt is not None and completion is not None:
                charge.tokens = prompt + completion
            return reply, stored

    async def _recall_or_send(self, backend: Backend, call: Call) -> tuple[Reply, bool]:
        if backend.name is None:
            return await self._send(backend, call, None), False
        key = call.key(backend.name)
        # An identical call in flight holds this lock, and leaves its reply in the store.
        async with self._in_flight.setdefault(key, asyncio.Lock()):
            if found := self.store.get_call(key):
                return Reply(**found), True
            return await self._send(backend, call, key), False

    async def _send(self, backend: Backend, call: Call, key: str | None) -> Reply:
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(PassingFault),
            stop=stop_after_attempt(backend.limits.retries + 1),
            wait=_pause,
            reraise=True,
        )
        return await retrying(self._try, backend, call, key)

    async def _try(self, backend: Backend, call: Call, key: str | None) -> Reply:
        async with backend.slots.slot(call.rank), self._slots.slot(call.rank):
            started = time.monotonic()
            try:
                async with asyncio.timeout(backend.limits.timeout):
                    reply = await backend.send(call)
            except TimeoutError:
                raise PassingFault(
                    f"{call.model} did not reply within {backend.limits.timeout:g} s. "
                    "Raise --timeout, or lower --concurrency."
                ) from None
            reply = replace(reply, seconds=round(time.monotonic() - started, 4))
            # Stored before the slot is freed, so a crash loses at most the calls in flight.
            if key:
                self.store.put_call(key, asdict(reply))
            return reply
