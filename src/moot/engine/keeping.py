"""One question's run, and its record in the store."""

import time
from dataclasses import dataclass, field

from langchain_core.runnables import RunnableConfig

from moot.core.result import Result
from moot.core.state import State
from moot.engine.results import summarize
from moot.engine.session import Session
from moot.spec import GraphSpec
from moot.store import StoredRun
from moot.tracking import Tracker


@dataclass
class Run:
    id: str
    spec: GraphSpec
    state: State
    session: Session
    config: RunnableConfig
    started: float = field(default_factory=time.time)

    @property
    def nested(self) -> bool:
        """Whether it is a step of the caller's own LangGraph."""
        return "checkpoint_ns" in self.config.get("configurable", {})

    def summary(self) -> Result:
        return summarize(self.id, self.spec, self.state, self.session, time.time() - self.started)

    def keep(self, tracker: Tracker, trouble: str | None = None) -> Result:
        result, services = self.summary(), self.session.services
        if trouble and not any(trouble in warning for warning in result.warnings):
            result.warnings.append(trouble)
        record = {
            "task": self.state["task"],
            "graph": self.spec.record(),
            "options": services.options.record(),
            "result": result.to_dict(),
            "node_spans": self.session.node_spans,
            "call_spans": self.session.call_spans,
        }
        status = result.stop_reason if result.stop_reason in ("failed", "cancelled") else "done"
        # A run that no model answered is a mistake in the set-up, and would only clutter MLflow.
        tracked = tracker.enabled and result.calls > 0
        services.store.put_run(StoredRun(self.id, "ask", self.started, status, record, unsynced=tracked))
        if tracked:
            tracker.notify()
        return result
