"""The one path to a model: budget, store lookup, limiter, model, store."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from weakref import WeakValueDictionary

from moot.core.calls import Reply, Request
from moot.core.messages import Usage
from moot.errors import CallError
from moot.models.backends.base import Backend, Busy, Outage, TimedOut, TransientError, Unreachable
from moot.models.backends.retries import Retries
from moot.models.limits.budget import Budget
from moot.models.limits.concurrency import Permit
from moot.store import Store, StoreAway
from moot.store.replies import reply_from, reply_record

TakePermit = Callable[[Backend, int], AbstractAsyncContextManager[Permit]]  # given a request's rank
OnPaid = Callable[[str, Usage, int], None]  # given the model, and the usage and calls that were really sent


class Gateway:
    def __init__(self, store: Store, take_permit: TakePermit, on_paid: OnPaid | None = None) -> None:
        self._store, self._take_permit, self._on_paid = store, take_permit, on_paid
        self._in_flight: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def call(self, backend: Backend, request: Request, budget: Budget) -> tuple[Reply, bool]:
        """The reply, and whether it came from the store."""
        if not budget.limited:
            return await self._stored_or_sent(backend, request)
        async with budget.hold(request.most_tokens) as charge:
            try:
                reply, stored = await self._stored_or_sent(backend, request)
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

    async def _look_up(self, request: Request, key: str | None) -> Reply | None:
        found = await self._store.do(self._store.get_call, key) if key else None
        return reply_from(found, request) if found else None

    async def _stored_or_sent(self, backend: Backend, request: Request) -> tuple[Reply, bool]:
        if backend.name is None:
            return await self._send_with_retries(backend, request, None)
        key = request.key(backend.name)
        # An identical call in flight holds this lock, and leaves its reply in the store.
        async with self._in_flight.setdefault(key, asyncio.Lock()):
            if found := await self._look_up(request, key):
                return found, True
            return await self._send_with_retries(backend, request, key)

    async def _send_with_retries(
        self, backend: Backend, request: Request, key: str | None
    ) -> tuple[Reply, bool]:
        retries = None
        while True:
            async with self._take_permit(backend, request.rank) as permit:
                # Another process may have stored it while this one queued.
                if found := await self._look_up(request, key):
                    return found, True
                try:
                    return await self._send(backend, request, key, permit), False
                except StoreAway:
                    permit.rest = 1  # the run is ending, and the next reply could not be kept either
                    raise
                except TransientError as error:
                    permit.late = isinstance(error, TimedOut)
                    permit.refused = isinstance(error, Busy) and not isinstance(error, Unreachable)
                    retries = retries or Retries(backend)
                    pause = retries.after(error)
                    permit.rest = pause if isinstance(error, Busy) else 0
            await asyncio.sleep(pause)

    async def _send(self, backend: Backend, request: Request, key: str | None, permit: Permit) -> Reply:
        started = time.monotonic()
        try:
            async with asyncio.timeout(backend.limits.timeout):
                reply = await backend.send(request)
        except TimeoutError:
            raise TimedOut(
                f"{request.model} did not reply within {backend.limits.timeout:g} s. "
                "Raise --timeout, or lower --concurrency."
            ) from None
        permit.seconds, permit.tokens = time.monotonic() - started, reply.usage["completion"] or 1
        reply, backend.outage = replace(reply, seconds=round(permit.seconds, 4)), Outage()
        if self._on_paid:
            self._on_paid(request.model, reply.usage, reply.calls)
        if key is None:
            return reply
        # Stored before the permit is given back, so a crash loses at most the calls in flight.
        return reply_from(await self._store.do(self._store.put_call, key, reply_record(reply)), request)
