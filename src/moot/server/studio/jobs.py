"""Runs that are under way. They live in the server, so a reload of the page loses nothing."""

import asyncio
import logging
import secrets
import time
from abc import ABC, abstractmethod
from concurrent.futures import Future
from typing import Any

from moot.core import loop
from moot.core.state import Turn
from moot.engine import Observer, Pipeline
from moot.engine.session import Session
from moot.errors import InputError, MootError
from moot.experiments.experiment import Experiment

log = logging.getLogger("moot")


class Job(ABC):
    def __init__(self, run_id: str) -> None:
        self.id, self.started = run_id, time.time()
        self.status = "running"
        self.error: str | None = None
        self._future: Future[None] = Future()

    @property
    def ended(self) -> bool:
        return self.status not in ("running", "waiting")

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

    def start(self) -> None:
        self._future = loop.start(self._run())

    def stop(self) -> None:
        self._future.cancel()


class AskJob(Job, Observer):
    def __init__(self, pipeline: Pipeline, question: dict[str, Any], about: dict[str, Any]) -> None:
        super().__init__(secrets.token_hex(6))
        self._pipeline, self._question, self.about = pipeline, question, about
        self.session: Session | None = None
        self.node: str | None = None
        self.turns: list[Turn] = []
        self.open: dict[str, Turn] = {}
        self.interrupt: dict[str, Any] | None = None
        self._reply: Future[dict[str, Any]] = Future()

    def run_started(self, session: Session) -> None:
        self.session = session

    def node_started(self, node: str) -> None:
        self.node, self.open = node, {}

    def turn_started(self, turn: Turn) -> None:
        self.open[turn["id"]] = turn

    def turn_grew(self, turn: Turn, text: str) -> None:
        if turn["id"] in self.open:
            self.open[turn["id"]] = {**turn, "text": text}

    def turn_ended(self, turn: Turn) -> None:
        self.open.pop(turn["id"], None)
        self.turns.append(turn)

    def reply(self, reply: dict[str, Any]) -> None:
        if self.status != "waiting" or self._reply.done():
            raise InputError("This run is not waiting for a reply.")
        self.interrupt, self.status = None, "running"
        self._reply.set_result(reply)

    async def work(self) -> str:
        result = await self._pipeline.ainvoke(self._question, observer=self, run_id=self.id)
        while result.interrupt:
            self._reply = Future()
            self.interrupt, self.status = result.interrupt, "waiting"
            result = await self._pipeline.aresume(result, await asyncio.wrap_future(self._reply))
        return "failed" if result.stop_reason == "failed" else "done"


class ExperimentJob(Job):
    def __init__(self, experiment: Experiment) -> None:
        super().__init__(experiment.id)
        self.experiment = experiment

    async def work(self) -> str:
        await self.experiment.run()
        return self.experiment.status
