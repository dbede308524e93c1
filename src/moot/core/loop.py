"""Moot's own event loop.

Connection pools and limiters belong to one loop, while callers come from many: scripts, notebooks,
threads, servers. So every node runs on this one, and the sync API is a wait for the async one.
"""

import asyncio
import os
import sys
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Any, TypeVar

from moot.errors import InputError

T = TypeVar("T")

_caller: ContextVar[asyncio.AbstractEventLoop | None] = ContextVar("moot_caller", default=None)
_loops: dict[int, asyncio.AbstractEventLoop] = {}  # by process, since a fork leaves the thread behind
_starting = threading.Lock()


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop  # it takes less CPU for each call than asyncio's own loop

    return uvloop.new_event_loop()


def _home() -> asyncio.AbstractEventLoop:
    with _starting:
        if os.getpid() not in _loops:
            loop = _loops[os.getpid()] = _new_loop()
            threading.Thread(target=loop.run_forever, name="moot", daemon=True).start()
        return _loops[os.getpid()]


async def _run_on(loop: asyncio.AbstractEventLoop | None, work: Coroutine[Any, Any, T]) -> T:
    if loop is None or loop is asyncio.get_running_loop():
        return await work
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


async def at_home(work: Coroutine[Any, Any, T]) -> T:
    """Await work on Moot's loop."""
    if asyncio.get_running_loop() is _home():
        return await work
    token = _caller.set(asyncio.get_running_loop())
    try:
        return await _run_on(_home(), work)
    finally:
        _caller.reset(token)


async def at_caller(work: Coroutine[Any, Any, T]) -> T:
    """Await work on the loop that called Moot, to which a user's own objects may be bound."""
    return await _run_on(_caller.get(), work)


async def detached(work: Callable[[], T]) -> T:
    """Run blocking work in a thread that, unlike `asyncio.to_thread`'s, does not hold up Ctrl-C or exit."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


def start(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Set work going on Moot's loop, from any thread."""
    return asyncio.run_coroutine_threadsafe(work, _home())


def wait(work: Coroutine[Any, Any, T]) -> T:
    """Run work on Moot's loop and block until it ends. Ctrl-C cancels it and lets it clean up."""
    if threading.current_thread().name == "moot":
        work.close()
        raise InputError("A blocking call was made from inside a running graph. Use `await ...ainvoke(...)`.")
    ended = threading.Event()

    async def run() -> T:
        _caller.set(None)  # the caller's loop, if it has one, is blocked by this very wait
        try:
            return await work
        finally:
            ended.set()

    future = start(run())
    try:
        return future.result()
    finally:
        if future.cancel():
            ended.wait(5)


def iterate(items: AsyncIterator[T]) -> Iterator[T]:
    """The sync form of an async generator. Leaving it early closes the generator."""

    async def step() -> list[T]:
        async for item in items:
            return [item]
        return []

    try:
        while taken := wait(step()):
            yield taken[0]
    finally:
        if isinstance(items, AsyncGenerator):
            wait(items.aclose())
