"""A run as the store holds it."""

from dataclasses import dataclass
from typing import Any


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
