"""What one run of one question carries beside its state."""

from dataclasses import dataclass, field
from itertools import count
from typing import Any

from moot.core.state import State, Turn
from moot.engine.gold import Gold
from moot.engine.services import Services
from moot.errors import MootError, RunError
from moot.models.limits.budget import Budget

SESSION = "moot_session"

_ranks = count()


class Observer:
    """Follows a run as it happens. Its methods are called from Moot's own threads."""

    def run_started(self, session: "Session") -> None: ...

    def node_started(self, node: str) -> None: ...

    def turn_started(self, turn: Turn) -> None: ...

    def turn_grew(self, turn: Turn, text: str) -> None: ...

    def turn_ended(self, turn: Turn) -> None: ...


@dataclass
class Session:
    services: Services
    budget: Budget
    observer: Observer = field(default_factory=Observer)
    gold: Gold | None = None
    model: str | None = None  # for agents that name none, in place of the default
    reply_tokens: int | None = None
    rank: int = 0  # the question's place in the queue
    approve: bool | None = None  # stands in for a person, in a rehearsal
    first_slot: int = 0  # shifts every seat, for another independent run of the same graph
    # Clock times and store hits differ between runs of one seed, so they stay out of the state.
    node_spans: list[dict[str, Any]] = field(default_factory=list)
    call_spans: list[dict[str, Any]] = field(default_factory=list)
    turns: dict[str, Turn] = field(default_factory=dict)  # as they end, for a run that is cut short

    @classmethod
    def start(cls, services: Services, observer: Observer | None = None) -> "Session":
        budget = Budget(services.options.max_calls, services.options.max_total_tokens)
        session = cls(services, budget, observer or Observer(), rank=next(_ranks))
        session.observer.run_started(session)
        return session


class Halted(RunError):
    """The graph cannot go on. It carries the state so far, which may already hold an answer."""

    def __init__(self, reason: str, cause: MootError) -> None:
        super().__init__(str(cause))
        self.reason, self.cause = reason, cause
        self.state: State = {}
