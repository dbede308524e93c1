"""Runs that are under way in this server. One that waits for a person is in the store alone."""

import asyncio
import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import TypedDict

from moot.core import loop
from moot.core.events import Event
from moot.core.records import CallSpan, GraphRecord, QuestionRecord
from moot.core.result import Result
from moot.core.task import Task
from moot.core.turns import Turn
from moot.engine.execution import OnEvent
from moot.errors import MootError
from moot.experiments.experiment import Experiment

log = logging.getLogger("moot")


class About(TypedDict):
    task: Task
    graph: GraphRecord
    seed: int
    model: str | None
    gold: str | None


class Job(ABC):
    def __init__(self, run_id: str) -> None:
        self.id, self.started = run_id, time.time()
        self.status = "running"
        self.error: str | None = None
        self._future: Future[None] = Future()

    @property
    def ended(self) -> bool:
        return self.status != "running"

    @abstractmethod
    async def work(self) -> str:
        """Its final status."""

    async def _run(self) -> None:
        try:
            self.status = await self.work()
        except asyncio.CancelledError:
            self.status = "cancelled"
        except Exception as error:
            if not isinstance(error, MootError):
                log.exception("The run %s crashed.", self.id)
            self.error, self.status = str(error), "failed"

    def start(self, on_end: Callable[["Job"], None]) -> None:
        self._future = loop.start(self._run())
        self._future.add_done_callback(lambda _: on_end(self))

    def stop(self) -> None:
        self._future.cancel()


class AskJob(Job):
    """`about` has what the page shows of a run before the store does, and `so_far` is a run that is taken up again."""

    def __init__(
        self,
        run_id: str,
        answer: Callable[[OnEvent], Awaitable[Result]],
        about: About,
        so_far: QuestionRecord | None = None,
    ) -> None:
        super().__init__(run_id)
        self._answer: Callable[[OnEvent], Awaitable[Result]] | None = answer
        self.about = about
        self.node: str | None = None
        self.visited = [span["node"] for span in so_far["node_spans"]] if so_far else []
        self.turns: list[Turn] = list(so_far["result"]["turns"]) if so_far else []
        self.spans: list[CallSpan] = list(so_far["call_spans"]) if so_far else []
        self.open: dict[str, Turn] = {}

    def _note(self, event: Event) -> None:
        if event["event"] == "node_started":
            self.visited += filter(None, [self.node])
            self.node, self.open = event["node"], {}
        elif event["event"] == "turn_started":
            self.open[event["turn"]["id"]] = event["turn"]
        elif event["event"] == "turn_ended":
            self.open.pop(event["turn"]["id"], None)
            self.spans += event["calls"]
            self.turns.append(event["turn"])
        elif turn := self.open.get(event["turn_id"]):
            self.open[turn["id"]] = {**turn, "text": event["text"]}

    async def work(self) -> str:
        answer, self._answer = self._answer, None  # it holds the graph and its services
        assert answer
        result = await answer(self._note)
        return "waiting" if result.interrupt else "failed" if result.stop_reason == "failed" else "done"


class ExperimentJob(Job):
    def __init__(self, experiment: Experiment) -> None:
        super().__init__(experiment.id)
        self.experiment = experiment

    async def work(self) -> str:
        await self.experiment.conduct()
        return self.experiment.status
