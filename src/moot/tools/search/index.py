"""A folder's passages, terms and vectors in one SQLite file, kept in step with the folder."""

import hashlib
import logging
import os
import sqlite3
from array import array
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from moot.errors import InputError
from moot.tools.search.passages import Passage
from moot.tools.search.ranking import by_keywords, by_meaning, fuse
from moot.tools.search.reading import documents, read
from moot.tools.search.terms import terms

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

log = logging.getLogger("moot")

# Raise it when the tables, the passages or the terms change. It is in the file's name, so that two
# releases can share a home.
FORMAT = 1

_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, stamp TEXT, digest TEXT, fault TEXT);
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY, file TEXT REFERENCES files ON DELETE CASCADE, source TEXT, text TEXT
);
CREATE INDEX IF NOT EXISTS passages_of_file ON passages (file);
CREATE TABLE IF NOT EXISTS vectors (
    passage INTEGER REFERENCES passages ON DELETE CASCADE, model TEXT, vector BLOB, PRIMARY KEY (passage, model)
);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(terms, tokenize='porter unicode61 remove_diacritics 2');
PRAGMA foreign_keys = ON;
"""
_BATCH = 64
_warned: set[tuple[Path, str]] = set()


def model_name(embeddings: "Embeddings | None") -> str:
    """LangChain's interface has no name for a model, so this goes by the attributes that are customary."""
    if embeddings is None:
        return ""
    names = ("model", "model_name", "model_id", "dimensions", "size")
    values = (getattr(embeddings, name, None) for name in names)
    return " ".join(
        [type(embeddings).__name__, *(str(each) for each in values if isinstance(each, str | int))]
    )


@dataclass(frozen=True)
class Index:
    folder: Path
    home: Path
    words: int
    max_megabytes: float

    @property
    def path(self) -> Path:
        key = _digest((str(self.folder), self.words, self.max_megabytes))
        return self.home / "search" / f"{key}.v{FORMAT}.sqlite"

    def build(self, embeddings: "Embeddings | None") -> None:
        with self._current(embeddings):
            pass

    def state(self) -> str:
        """A digest of what the documents say. Empty if none has any text."""
        with self._current(None) as db:
            files = db.execute("SELECT name, digest FROM files WHERE digest != '' ORDER BY name").fetchall()
        return _digest((FORMAT, files)) if files else ""

    def search(self, query: str, top: int, embeddings: "Embeddings | None", floor: float) -> list[Passage]:
        vector = embeddings.embed_query(query) if embeddings and terms(query) else None
        with self._current(embeddings) as db:
            rankings = [by_keywords(db, query)]
            if vector is not None:
                rankings.append(by_meaning(db, vector, model_name(embeddings), floor))
            found: dict[str, Passage] = {}
            for number in fuse(rankings):
                source, text = db.execute(
                    "SELECT source, text FROM passages WHERE id = ?", [number]
                ).fetchone()
                found.setdefault(text, Passage(source, text))
        return list(found.values())[:top]

    @contextmanager
    def _current(self, embeddings: "Embeddings | None") -> Iterator[sqlite3.Connection]:
        from filelock import FileLock

        self.path.parent.mkdir(parents=True, exist_ok=True)
        # SQLite's own lock would time out while another process embeds a large folder.
        with FileLock(self.path.with_suffix(".lock")), closing(sqlite3.connect(self.path)) as db:
            db.executescript(_SCHEMA)
            self._follow(db)
            if embeddings:
                self._embed(db, embeddings)
            yield db

    def _follow(self, db: sqlite3.Connection) -> None:
        known = {
            name: (stamp, fault) for name, stamp, fault in db.execute("SELECT name, stamp, fault FROM files")
        }
        with db:
            for path, unlisted in documents(self.folder):
                name = os.fsencode(path.relative_to(self.folder).as_posix()).decode(errors="backslashreplace")
                try:
                    if unlisted:
                        raise unlisted
                    status = path.stat()
                    # A copy can keep the size and the modification time, but not the change time.
                    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
                    before, fault = known.get(name, (None, None))
                    if stamp != before:
                        fault = self._store(db, path, name, stamp)
                    known.pop(name, None)
                except OSError as error:
                    fault = f"it cannot be read ({error.strerror}). Check its permissions."
                if fault and (path, fault) not in _warned:
                    _warned.add((path, fault))
                    log.warning("Search skips %s: %s", self.folder / name, fault)
            for name in known:
                self._forget(db, name)

    def _store(self, db: sqlite3.Connection, path: Path, name: str, stamp: str) -> str | None:
        """Returns why the document is skipped, if it is."""
        try:
            passages, fault = read(path, name, self.words, self.max_megabytes), None
        except InputError as error:
            passages, fault = [], str(error)
        self._forget(db, name)
        db.execute(
            "INSERT INTO files VALUES (?, ?, ?, ?)",
            [name, stamp, _digest(passages) if passages else "", fault],
        )
        for passage in passages:
            row = db.execute(
                "INSERT INTO passages VALUES (NULL, ?, ?, ?)", [name, passage.source, passage.text]
            )
            indexed = " ".join(terms(passage.text, characters=True))
            db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", [row.lastrowid, indexed])
        return fault

    def _forget(self, db: sqlite3.Connection, name: str) -> None:
        db.execute("DELETE FROM words WHERE rowid IN (SELECT id FROM passages WHERE file = ?)", [name])
        db.execute("DELETE FROM files WHERE name = ?", [name])

    def _embed(self, db: sqlite3.Connection, embeddings: "Embeddings") -> None:
        model = model_name(embeddings)
        rows = db.execute(
            "SELECT id, text FROM passages WHERE NOT EXISTS (SELECT 1 FROM vectors WHERE passage = id AND model = ?)",
            [model],
        ).fetchall()
        if len(rows) > 1000:
            log.warning(
                "Embedding %d passages from %s. The index is kept for later runs.", len(rows), self.folder
            )
        for start in range(0, len(rows), _BATCH):
            numbers, texts = zip(*rows[start : start + _BATCH], strict=True)
            vectors = zip(numbers, embeddings.embed_documents(list(texts)), strict=True)
            # One commit a batch, so that an interrupted build goes on where it stopped.
            with db:
                db.executemany(
                    "INSERT INTO vectors VALUES (?, ?, ?)",
                    [(number, model, array("f", vector).tobytes()) for number, vector in vectors],
                )


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:20]
