"""Reading and writing the store."""

import asyncio
import hashlib
import json
import logging
import os
import socket
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import fields
from functools import cache, partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from filelock import FileLock
from sqlalchemy import Select, select
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_delay, wait_exponential

from moot.core.json import JsonObject
from moot.errors import InputError
from moot.store.connection import CONNECTIONS, LOCK_SECONDS, Database, StoreAway, StoreLocked
from moot.store.migrations import prepare
from moot.store.runs import StoredRun
from moot.store.schema import parts, runs

log = logging.getLogger("moot")

P = ParamSpec("P")
T = TypeVar("T")

_RUNS = select(*(runs.c[field.name] for field in fields(StoredRun)))
_PAGE = 50


@cache
def _sqlite_thread(process: int) -> ThreadPoolExecutor:
    """One thread keeps calls in the order in which they were made. A forked process needs its own."""
    return ThreadPoolExecutor(1, "moot-sqlite")


def _values(run_id: str, part: str) -> Select[int, Any]:
    return select(parts.c.number, parts.c.value).where(parts.c.run == run_id, parts.c.part == part)


class Store:
    def __init__(self, home: Path, patience: float = 0, *, inline: bool = False) -> None:
        """`patience` is how many seconds `do` waits for a full disk or a database that is away.

        With `inline`, it queries SQLite on the event loop, which over thousands of calls costs less than a thread.
        """
        self._inline = inline
        self.home, self._patience, self._warned = home, patience, False
        self._database = database = Database(home)
        weakref.finalize(self, database.dispose)
        self.shared, self._connect = database.shared, database.connect
        self._threads = ThreadPoolExecutor(CONNECTIONS, "moot-store")
        place = f"{socket.gethostname()}:{home}".encode(errors="replace")
        self._origin = hashlib.sha256(place).hexdigest() if self.shared else None
        self._insert = insert = import_module(f"sqlalchemy.dialects.{database.engine.name}").insert
        self._put_part = insert(parts).on_conflict_do_update(
            index_elements=list(parts.primary_key), set_={"value": insert(parts).excluded.value}
        )
        try:
            home.mkdir(parents=True, exist_ok=True)
            # SQLite does not wait its turn to switch to a write-ahead log.
            with FileLock(home / "store.lock"):
                prepare(database)
        except OSError as error:
            raise InputError(
                f"Cannot keep runs in {home}: {error.strerror}. Set MOOT_HOME to a folder that you can write."
            ) from None

    async def _when_unlocked(self, work: Callable[[], T]) -> T:
        """SQLite would hold a thread while it waits for a lock, so the waiting is done here."""

        async def attempt() -> T:
            if self._inline:
                return self._database.without_waiting(work, keep_connection=True)
            return await asyncio.wrap_future(
                _sqlite_thread(os.getpid()).submit(self._database.without_waiting, work)
            )

        with suppress(StoreLocked):
            return await attempt()
        again = AsyncRetrying(
            retry=retry_if_exception_type(StoreLocked),
            stop=stop_after_delay(LOCK_SECONDS),
            wait=wait_exponential(0.002, max=0.25),
            reraise=True,
        )
        return await again(attempt)

    async def do(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run one of the methods below from the event loop, which neither a round trip nor a lock may block."""
        bound = partial(work, *args, **kwargs)

        async def once() -> T:
            if self.shared:
                return await asyncio.wrap_future(self._threads.submit(bound))
            return await self._when_unlocked(bound)

        try:
            return await once()
        except StoreAway as away:
            if self._patience and not self._warned:
                self._warned = True
                log.warning("%s The run waits for up to %g s.", away, self._patience)
        again = AsyncRetrying(
            retry=retry_if_exception_type(StoreAway),
            stop=stop_after_delay(self._patience),
            wait=wait_exponential(0.25, max=5),
            reraise=True,
        )
        try:
            return await again(once)
        except StoreAway:
            self._patience = 0  # or each step of winding the run up would wait as long again
            raise

    def get_call(self, key: str) -> JsonObject | None:
        text, _ = self._database.execute("SELECT CAST(reply AS TEXT) FROM calls WHERE key = ?", key)
        return json.loads(text) if text else None

    def peek(self, key: str) -> JsonObject | None:
        """`get_call` for code on the event loop that cannot await. With a write-ahead log, a read waits for no lock."""
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(self.get_call, key).result()

    def put_call(self, key: str, reply: JsonObject) -> JsonObject:
        """Gives what is stored: if another process got there first, its reply stands for both."""
        statement = "INSERT INTO calls (key, reply) VALUES (?, ?) ON CONFLICT DO NOTHING"
        _, added = self._database.execute(statement, key, json.dumps(reply))
        return reply if added else self.get_call(key) or reply

    def put_parts(self, run_id: str, part: str, values: Iterable[tuple[int, Any]]) -> None:
        rows = ({"run": run_id, "part": part, "number": number, "value": value} for number, value in values)
        with self._connect() as connection:
            while page := list(islice(rows, _PAGE)):
                connection.execute(self._put_part, page)

    def put_part(self, run_id: str, part: str, number: int, value: Any) -> None:
        self.put_parts(run_id, part, [(number, value)])

    def parts(self, run_id: str, part: str) -> Iterator[tuple[int, Any]]:
        """In order, a page at a time, so that memory does not grow with the run."""
        query, first = _values(run_id, part), 0
        while True:
            with self._connect() as connection:
                page = connection.execute(
                    query.where(parts.c.number >= first).order_by(parts.c.number).limit(_PAGE)
                ).all()
            if not page:
                return
            yield from ((number, value) for number, value in page)
            first = page[-1].number + 1

    def page(self, run_id: str, part: str, numbers: range) -> dict[int, Any]:
        """Those of these numbers that are stored."""
        query = _values(run_id, part).where(parts.c.number.between(numbers.start, numbers.stop - 1))
        with self._connect() as connection:
            return dict(connection.execute(query).all())

    def part(self, run_id: str, part: str, number: int) -> Any:
        return self.page(run_id, part, range(number, number + 1)).get(number)

    def put_run(self, run: StoredRun) -> None:
        row = {**vars(run), "origin": self._origin}
        changes = {name: row[name] for name in ("status", "record", "unsynced", "origin")}
        with self._connect() as connection:
            connection.execute(
                self._insert(runs).values(row).on_conflict_do_update(index_elements=["id"], set_=changes)
            )

    def claim(self, run_id: str) -> bool:
        """Take a run that waits for a person. Of several processes that try at once, one gets it."""
        taken = runs.update().where(runs.c.id == run_id, runs.c.status == "waiting").values(status="running")
        with self._connect() as connection:
            return connection.execute(taken).rowcount == 1

    def find_run(self, run_id: str) -> StoredRun | None:
        with self._connect() as connection:
            row = connection.execute(_RUNS.where(runs.c.id == run_id)).first()
        return StoredRun(*row) if row else None

    def runs(self, limit: int, prefix: str = "", type: str | None = None) -> list[StoredRun]:
        """The newest runs whose id starts with the prefix."""
        query = _RUNS.where(runs.c.id.startswith(prefix, autoescape=True))
        query = query.where(runs.c.type == type) if type else query
        with self._connect() as connection:
            rows = connection.execute(query.order_by(runs.c.started.desc()).limit(limit))
            return [StoredRun(*row) for row in rows]

    def run(self, prefix: str | None = None, type: str | None = None) -> StoredRun:
        """The run with this id, or the start of it; with none given, the newest."""
        found = self.runs(2, prefix or "", type)
        where = self._database.name if self.shared else self.home
        if not found and prefix:
            raise InputError(f"There is no run '{prefix}' in {where}. `moot list runs` shows the ids.")
        if not found:
            raise InputError(
                f"There are no {type or 'run'}s in {where} yet. Make one with `moot {'run' if type else 'ask'}`."
            )
        if prefix and len(found) > 1:
            raise InputError(f"More than one run starts with '{prefix}'. Give more of the id.")
        return found[0]

    def unsynced(self) -> list[str]:
        """The runs that this machine's MLflow does not have yet, oldest first."""
        query = select(runs.c.id).where(runs.c.unsynced, runs.c.origin == self._origin)
        with self._connect() as connection:
            return list(connection.scalars(query.order_by(runs.c.started)))

    def mark_synced(self, run_id: str, mlflow_run: str, *, whole: bool) -> None:
        with self._connect() as connection:
            connection.execute(
                runs.update().where(runs.c.id == run_id).values(mlflow_run=mlflow_run, unsynced=not whole)
            )
