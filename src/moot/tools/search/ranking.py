"""Orders an index's passages by keywords, by meaning, and by both."""

import sqlite3
from collections import defaultdict

from moot.tools.search.terms import terms

DEPTH = 50
_MAX_TERMS = 256
_DAMPING = 60  # the customary constant of reciprocal rank fusion


def by_keywords(db: sqlite3.Connection, query: str) -> list[int]:
    # Terms hold no quotes, and within quotes FTS5 reads no operators.
    quoted = [f'"{term}"' for term in dict.fromkeys(terms(query))][:_MAX_TERMS]
    if not quoted:
        return []
    rows = db.execute(
        "SELECT id FROM words JOIN passages ON id = words.rowid WHERE words MATCH ? "
        "ORDER BY bm25(words), file, id LIMIT ?",
        [" OR ".join(quoted), DEPTH],
    )
    return [number for (number,) in rows]


def by_meaning(db: sqlite3.Connection, query: list[float], model: str, floor: float) -> list[int]:
    """Some passage is always the nearest, so only those with a cosine of at least `floor` count."""
    import numpy as np

    rows = db.execute(
        "SELECT id, vector FROM vectors JOIN passages ON id = passage WHERE model = ? ORDER BY file, id",
        [model],
    ).fetchall()
    if not rows:
        return []
    vectors = np.frombuffer(b"".join(vector for _, vector in rows), np.float32).reshape(len(rows), -1)
    wanted = np.asarray(query, np.float32)
    cosines = vectors @ wanted / np.maximum(np.linalg.norm(vectors, axis=1) * np.linalg.norm(wanted), 1e-12)
    return [rows[at][0] for at in np.argsort(-cosines, kind="stable")[:DEPTH] if cosines[at] >= floor]


def fuse(rankings: list[list[int]]) -> list[int]:
    """Ranks are added rather than scores, since bm25 and cosines have no common scale."""
    scores: defaultdict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, number in enumerate(ranking, 1):
            scores[number] += 1 / (_DAMPING + rank)
    return sorted(scores, key=lambda number: -scores[number])
