"""Reading and writing the store."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import URL, Connection, bindparam, create_engine, event, func, inspect, select
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.exc import DBAPIError

from moot.errors import InputError, RunError
from moot.store.schema import VERSION, calls, metadata, parts, runs, versions

_GET_CALL = select(calls.c.reply).where(calls.c.key == bindparam("key"))
_PUT_CALL = insert(calls).on_conflict_do_nothing()
_PUT_PART = insert(parts).on_conflict_do_update(
    list(parts.primary_key), set_={"value": insert(parts).excluded.value}
)
_PAGE = 50


@dataclass(frozen=True)
class StoredRun:
    id: str
    type: str
    started: float
    status: str
    record: dict[str, Any]
    unsynced: bool = False
    mlflow_run: str | None = None

    def headline(self) -> dict[str, Any]:
        """A few words on it, for a list of runs."""
        record = self.record
        if self.type == "ask":
            graph, question, answer = (
                record["graph"]["name"],
                record["task"]["question"],
                record["result"]["answer"],
            )
        else:
            graph, question, answer = (
                ", ".join(dict.fromkeys(a["name"] for a in record["arms"])),
                record["name"],
                None,
            )
        return {"type": self.type, "graph": graph, "question": question, "answer": answer}


class Store:
    def __init__(self, home: Path) -> None:
        self.home = home
        self._path = home / "moot.db"
        self._engine = create_engine(
            URL.create("sqlite", database=str(self._path)), connect_args={"timeout": 60}
        )
        # With a write-ahead log this survives a killed process, without a disk flush for each call.
        event.listen(self._engine, "connect", lambda driver, _: driver.execute("PRAGMA synchronous=NORMAL"))
        try:
            home.mkdir(parents=True, exist_ok=True)
            with FileLock(home / "store.lock"), self._transaction() as connection:
                self._prepare(connection)
        except OSError as error:
            raise InputError(
                f"Cannot keep runs in {home}: {error.strerror}. Set MOOT_HOME to a folder that you can write."
            ) from None

    def _prepare(self, connection: Connection) -> None:
        found = None
        if inspect(connection).has_table(versions.name):
            found = connection.scalar(select(func.max(versions.c.version)))
        if found is None:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            metadata.create_all(connection)
            connection.execute(insert(versions), {"version": VERSION})
        elif found > VERSION:
            raise InputError(
                f"{self._path} is from a newer Moot (store version {found}; this one reads {VERSION}). "
                "Upgrade Moot, or set MOOT_HOME to another folder."
            )

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except DBAPIError as error:
            raise RunError(
                f"The run store {self._path} failed: {error.orig}. "
                "Check the disk's free space and the file, or set MOOT_HOME to another folder."
            ) from None

    def get_call(self, key: str) -> dict[str, Any] | None:
        with self._transaction() as connection:
            reply: dict[str, Any] | None = connection.scalar(_GET_CALL, {"key": key})
        return reply

    def put_call(self, key: str, reply: dict[str, Any]) -> None:
        with self._transaction() as connection:
            connection.execute(_PUT_CALL, {"key": key, "reply": reply})

    def put_parts(self, run_id: str, part: str, values: Iterable[tuple[int, Any]]) -> None:
        rows = ({"run": run_id, "part": part, "number": number, "value": value} for number, value in values)
        with self._transaction() as connection:
            while page := list(islice(rows, _PAGE)):
                connection.execute(_PUT_PART, page)

    def put_part(self, run_id: str, part: str, number: int, value: Any) -> None:
        self.put_parts(run_id, part, [(number, value)])

    def parts(self, run_id: str, part: str, first: int = 0) -> Iterator[tuple[int, Any]]:
        """In order, a page at a time, so that memory does not grow with the run."""
        query = select(parts.c.number, parts.c.value).where(parts.c.run == run_id, parts.c.part == part)
        while True:
            with self._transaction() as connection:
                page = connection.execute(
                    query.where(parts.c.number >= first).order_by(parts.c.number).limit(_PAGE)
                ).all()
            if not page:
                return
            yield from ((number, value) for number, value in page)
            first = page[-1].number + 1

    def part(self, run_id: str, part: str, number: int) -> Any:
        found, value = next(self.parts(run_id, part, number), (None, None))
        return value if found == number else None

    def put_run(self, run: StoredRun) -> None:
        row = asdict(run)
        changes = {name: row[name] for name in ("status", "record", "unsynced")}
        with self._transaction() as connection:
            connection.execute(insert(runs).values(row).on_conflict_do_update(["id"], set_=changes))

    def runs(self, limit: int, prefix: str = "", type: str | None = None) -> list[StoredRun]:
        """The newest runs whose id starts with the prefix."""
        query = select(runs).where(runs.c.id.startswith(prefix, autoescape=True))
        query = query.where(runs.c.type == type) if type else query
        with self._transaction() as connection:
            rows = connection.execute(query.order_by(runs.c.started.desc()).limit(limit))
            return [StoredRun(*row) for row in rows]

    def run(self, prefix: str | None = None, type: str | None = None) -> StoredRun:
        """The run with this id, or the start of it; with none given, the newest."""
        found = self.runs(2, prefix or "", type)
        if not found and prefix:
            raise InputError(f"There is no run '{prefix}' in {self.home}. `moot list runs` shows the ids.")
        if not found:
            raise InputError(
                f"There are no {type or 'run'}s in {self.home} yet. Make one with `moot {'run' if type else 'ask'}`."
            )
        if prefix and len(found) > 1:
            raise InputError(f"More than one run starts with '{prefix}'. Give more of the id.")
        return found[0]

    def unsynced(self) -> list[str]:
        """The runs that MLflow does not have yet, oldest first."""
        with self._transaction() as connection:
            return list(connection.scalars(select(runs.c.id).where(runs.c.unsynced).order_by(runs.c.started)))

    def mark_synced(self, run_id: str, mlflow_run: str, *, whole: bool) -> None:
        with self._transaction() as connection:
            connection.execute(
                runs.update().where(runs.c.id == run_id).values(mlflow_run=mlflow_run, unsynced=not whole)
            )
