"""LangGraph's runtime context: what one run of one question carries beside its state."""

import asyncio
import secrets
import time
from dataclasses import dataclass, field
from itertools import count
from typing import Any
from weakref import WeakSet

from moot.core.records import CallSpan, NodeSpan
from moot.core.result import Interrupt, PersonReply, Result
from moot.core.state import State, updated
from moot.core.turns import Turn
from moot.engine.gold import Gold
from moot.engine.results import summarize
from moot.engine.services import Services
from moot.engine.tallying import Tallying
from moot.errors import MootError, RunError
from moot.models.limits.budget import Budget
from moot.spec import GraphSpec
from moot.spec.tasks import make_task

_ranks = count()


class Halted(RunError):
    """The graph cannot go on. The run's state so far may already hold an answer."""

    def __init__(self, reason: str, cause: MootError) -> None:
        super().__init__(str(cause))
        self.reason, self.cause = reason, cause


def new_seed(*given: int | None) -> int:
    """The first that is set, or else a fresh one."""
    return next(seed for seed in (*given, secrets.randbits(31)) if seed is not None)


def first_state(spec: GraphSpec, question: object, seed: int) -> State:
    task = make_task(question, spec.kind)
    return State(
        task=task,
        seed=seed,
        kind=task["kind"],
        turns={},
        counters={},
        locks={},
        step=0,
        stop_reason="done",
        result=None,
    )


def own_budget(services: Services) -> Budget:
    """For one question alone."""
    return Budget(services.options.max_calls, services.options.max_total_tokens)


def _check_seats(earlier: dict[str, Turn], new: dict[str, Turn]) -> None:
    seats = {
        (turn["step"], turn["seat"]): turn["node"] for turn in new.values() if turn["type"] == "position"
    }
    for turn in earlier.values() if seats else ():
        if (
            turn["type"] == "position"
            and (node := seats.get((turn["step"], turn["seat"]), turn["node"])) != turn["node"]
        ):
            raise RunError(
                f"'{turn['node']}' and '{node}' both gave one agent a position in the same step, so one would be lost. "
                "Run them one after the other, or let plain edges lead to each of them."
            )


@dataclass
class RunContext:
    spec: GraphSpec
    services: Services
    budget: Budget
    gold: Gold | None = None
    model: str | None = None  # for agents that name none, in place of the default
    reply_tokens: int | None = None
    rank: int = field(default_factory=lambda: next(_ranks))  # the question's place in the queue
    first_sample: int = 0  # shifts every seat's sample, for another independent run of the same graph
    approve: bool | None = None  # stands in for a person, in a dry run
    id: str = ""

    # The rest is filled in as it goes.
    state: State = field(default_factory=lambda: State(turns={}, counters={}))
    ended: bool = False  # a node has taken an exit that ends the graph
    awaited: Interrupt | None = None  # what a person was asked before this pass, until a node gets past it
    reply: PersonReply | None = None  # their reply to that, on its way to the node
    interrupt: Interrupt | None = None  # what a person has been asked in this pass
    tasks: "WeakSet[asyncio.Task[Any]]" = field(default_factory=WeakSet)  # its nodes, on Moot's loop
    turns: dict[str, Turn] = field(default_factory=dict)  # as they end, within a node too
    # Clock times and store hits differ between runs of one seed, so they stay out of the state.
    started: float = field(default_factory=time.time)
    node_spans: list[NodeSpan] = field(default_factory=list)
    call_spans: list[CallSpan] = field(default_factory=list)

    def charge_so_far(self, state: State) -> None:
        """For a run that is taken up in its middle."""
        for turn in state["turns"].values():
            usage = turn["usage"]
            self.budget.charge(len(turn["calls"]), (usage["prompt"] or 0) + (usage["completion"] or 0))

    async def enter(self, state: State) -> None:
        """A node is about to run."""
        self.state = updated(self.state, state)
        self.tasks.update(filter(None, [asyncio.current_task()]))

    def advance(self, update: State, next_node: str | None) -> None:
        _check_seats(self.state["turns"], update["turns"])
        self.state, self.ended, self.awaited = updated(self.state, update), next_node is None, None

    def tallying(self) -> Tallying:
        return Tallying(self.services, self.state["task"], self.state["kind"], self.state["seed"] or 0)

    async def summary(self) -> Result:
        tallying, seconds = self.tallying(), time.time() - self.started
        return await tallying.compute(
            lambda: summarize(self.id, self.spec, self.state, tallying.answer_type, self.call_spans, seconds)
        )
