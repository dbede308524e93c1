"""One graph's try at one question."""

from collections.abc import Awaitable, Callable

from moot.core.records import Attempt
from moot.core.task import Kind
from moot.engine.compiler import Graph
from moot.engine.gold import Gold
from moot.engine.run_context import Halted, RunContext
from moot.errors import MootError
from moot.experiments.data.items import Item

IsRight = Callable[[str], Awaitable[bool]]


def finished(attempt: Attempt) -> bool:
    return attempt["result"]["stop_reason"] not in ("failed", "budget")


async def attempt(
    graph: Graph, run: RunContext, kind: Kind, item: Item, is_right: IsRight
) -> tuple[Attempt, MootError | None]:
    """The attempt, and what stopped it if it did not finish."""
    task = {"question": item.question, "kind": kind, "choices": item.choices, "tests": item.tests}
    run.gold, cause = Gold(item.gold or "", is_right) if item.labelled else None, None
    try:
        await graph.ainvoke({"task": task}, context=run, stream_mode=[])  # type: ignore[call-overload]
    except Halted as halt:
        cause = halt.cause
    made = Attempt(
        task=run.state["task"],
        started=run.started,
        result=(await run.summary()).to_dict(),
        node_spans=run.node_spans,
        call_spans=run.call_spans,
    )
    return made, cause
