"""One graph's try at one question, as it is run and as it is stored."""

import time
from collections.abc import Awaitable, Callable
from typing import Any, TypedDict

from moot.answers import Kind
from moot.core.state import Task
from moot.engine.compiler import Graph, first_state
from moot.engine.gold import Gold
from moot.engine.results import summarize
from moot.engine.session import SESSION, Halted, Session
from moot.errors import MootError
from moot.experiments.data.items import Item
from moot.spec import GraphSpec


class Attempt(TypedDict):
    """It has the keys of an `ask` run's record, so the same code shows it and traces it."""

    task: Task
    started: float
    result: dict[str, Any]
    node_spans: list[dict[str, Any]]
    call_spans: list[dict[str, Any]]


def finished(attempt: Attempt) -> bool:
    return attempt["result"]["stop_reason"] not in ("failed", "budget")


async def attempt(
    graph: Graph,
    spec: GraphSpec,
    kind: Kind,
    item: Item,
    session: Session,
    is_right: Callable[[str], Awaitable[bool]],
) -> tuple[Attempt, MootError | None]:
    """The attempt, and what stopped it if it did not finish."""
    given = {"question": item.question, "kind": kind, "choices": item.choices, "tests": item.tests}
    state: Any = first_state(spec, given, session.services.options.seed)
    session.gold = Gold(item.gold or "", is_right) if item.labelled else None
    started, cause = time.time(), None
    try:
        state = await graph.ainvoke(state, {"configurable": {SESSION: session}})
    except Halted as halt:
        state, cause = halt.state, halt.cause
    result = summarize("", spec, state, session, time.time() - started).to_dict()
    made = Attempt(
        task=state["task"],
        started=started,
        result=result,
        node_spans=session.node_spans,
        call_spans=session.call_spans,
    )
    return made, cause
