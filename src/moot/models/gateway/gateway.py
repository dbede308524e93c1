"""The one path to a model: budget, store lookup, limiter, model, store."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from weakref import WeakValueDictionary

from moot.core.calls import Call, Reply
from moot.core.state import Usage
from moot.errors import CallError
from moot.models.backends.base import Backend, Busy, Outage, TimedOut, TransientError, Unreachable
from moot.models.backends.retries import Retries
from moot.models.gateway.routing import Router
from moot.models.limits.budget import Budget
from moot.models.limits.concurrency import Permit
from moot.models.limits.limiter import Limiters
from moot.models.options import Options
from moot.store import Store, StoreAway
from moot.workspace import Settings


class Gateway:
    def __init__(self, options: Options, settings: Settings, store: Store) -> None:
        self.options, self.store = options, store
        self.router = Router(options, settings)
        self.limiters = Limiters(options.concurrency)
        # A cluster's worker replaces these two, so that the driver keeps the limits and the bill.
        self.slot: Callable[[Backend, int], AbstractAsyncContextManager[Permit]] = self._own_slot
        self.on_paid: Callable[[str, Usage, int], None] = lambda model, usage, calls: None
        self._in_flight: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def _own_slot(self, backend: Backend, rank: int) -> AbstractAsyncContextManager[Permit]:
        return self.limiters.take(backend.capacity, rank)

    async def call(self, backend: Backend, call: Call, budget: Budget) -> tuple[Reply, bool]:
        """The reply, and whether it came from the store."""
        if not budget.limited:
            return await self._merged(backend, call)
        async with budget.hold(call.request.most_tokens) as charge:
            try:
                reply, stored = await self._merged(backend, call)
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

    async def _merged(self, backend: Backend, call: Call) -> tuple[Reply, bool]:
        if backend.name is None:
            return await self._persist(backend, call, None)
        key = call.key(backend.name)
        # An identical call in flight holds this lock, and leaves its reply in the store.
        async with self._in_flight.setdefault(key, asyncio.Lock()):
            if found := await self.store.do(self.store.get_call, key):
                return Reply(**found), True
            return await self._persist(backend, call, key)

    async def _persist(self, backend: Backend, call: Call, key: str | None) -> tuple[Reply, bool]:
        tries = None
        while True:
            async with self.slot(backend, call.rank) as permit:
                # Another process may have stored it while this one queued.
                if key and (found := await self.store.do(self.store.get_call, key)):
                    return Reply(**found), True
                try:
                    return await self._send(backend, call, key, permit), False
                except StoreAway:
                    permit.rest = 1  # the run is ending, and the next reply could not be kept either
                    raise
                except TransientError as fault:
                    permit.late = isinstance(fault, TimedOut)
                    permit.refused = isinstance(fault, Busy) and not isinstance(fault, Unreachable)
                    tries = tries or Retries(backend)
                    pause = tries.after(fault)
                    permit.rest = pause if isinstance(fault, Busy) else 0
            await asyncio.sleep(pause)

    async def _send(self, backend: Backend, call: Call, key: str | None, permit: Permit) -> Reply:
        started = time.monotonic()
        try:
            async with asyncio.timeout(backend.limits.timeout):
                reply = await backend.send(call)
        except TimeoutError:
            raise TimedOut(
                f"{call.model} did not reply within {backend.limits.timeout:g} s. "
                "Raise --timeout, or lower --concurrency."
            ) from None
        permit.seconds, permit.tokens = time.monotonic() - started, reply.usage["completion"] or 1
        reply, backend.outage = replace(reply, seconds=round(permit.seconds, 4)), Outage()
        self.on_paid(call.model, reply.usage, reply.calls)
        # Stored before the slot is freed, so a crash loses at most the calls in flight.
        return Reply(**await self.store.do(self.store.put_call, key, vars(reply))) if key else reply
