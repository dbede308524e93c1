"""A run as the store holds it."""

from dataclasses import dataclass
from typing import Literal, TypedDict, cast

from moot.core.records import ExperimentRecord, QuestionRecord, Status

RunType = Literal["ask", "experiment"]


class Headline(TypedDict):
    type: RunType
    graph: str
    question: str  # for an experiment, its name
    answer: str | None


@dataclass(frozen=True)
class StoredRun:
    id: str
    type: RunType
    started: float
    status: Status
    record: QuestionRecord | ExperimentRecord
    unsynced: bool = False
    mlflow_run: str | None = None

    @property
    def question(self) -> QuestionRecord:
        assert self.type == "ask"
        return cast(QuestionRecord, self.record)

    @property
    def experiment(self) -> ExperimentRecord:
        assert self.type == "experiment"
        return cast(ExperimentRecord, self.record)

    def headline(self) -> Headline:
        """A few words on it, for a list of runs."""
        if self.type == "ask":
            asked = self.question
            graph, question, answer = (
                asked["graph"]["name"],
                asked["task"]["question"],
                asked["result"]["answer"],
            )
        else:
            names = dict.fromkeys(arm["name"] for arm in self.experiment["arms"])
            graph, question, answer = ", ".join(names), self.experiment["name"], None
        return {"type": self.type, "graph": graph, "question": question, "answer": answer}
