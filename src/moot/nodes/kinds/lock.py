from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from pydantic import Field

from moot.core.state import lock_key
from moot.core.turns import Turn
from moot.nodes.base import Node
from moot.nodes.context import Context
from moot.nodes.planning import Branch, Shape, Site
from moot.nodes.registry import node_kind


@node_kind("lock")
class Lock(Node):
    """Lock-correct: a locked agent keeps its answer in the next `exchange` and makes no call.

    `oracle` locks an answer that matches gold, and `verified` one that a tool has passed, both for
    good. `conformist` locks those who agree with the majority, and `follower` has agents adopt it by
    chance, both for one round. A tie is no majority.
    """

    rule: Literal["oracle", "conformist", "follower", "verified"] = Field(description="Who is locked.")
    chance: float = Field(
        0.3, ge=0, le=1, description="For `follower`: how likely an agent is to adopt the majority."
    )

    def needs_gold(self) -> bool:
        return self.rule == "oracle"

    def gives_answers(self) -> bool:
        return False

    def plan(self, shape: Shape, site: Site) -> Iterator[Branch]:
        shape.need_positions()
        yield Branch("done", replace(shape, locked=True))

    async def _proven(self, ctx: Context, answer: str) -> bool:
        if self.rule == "oracle":
            return await ctx.is_right(answer)
        passed = [
            turn["answer"]
            for turn in ctx.transcript.history()
            if any(evidence["data"]["passed"] for evidence in ctx.transcript.about(turn, "evidence"))
        ]
        return bool(await ctx.compute(lambda: any(other and ctx.same(other, answer) for other in passed)))

    async def _holds(self, ctx: Context, panel: list[Turn]) -> list[tuple[Turn, Turn]]:
        """Each agent to lock, with the position that it is to hold."""
        if self.rule in ("oracle", "verified"):
            return [(own, own) for own in panel if own["answer"] and await self._proven(ctx, own["answer"])]
        tally = await ctx.tally(panel)
        if tally.winner is None or tally.tie:
            return []
        majority = tally.groups[0]
        if self.rule == "conformist":
            return [(panel[index], panel[index]) for index in majority]
        return [
            (own, own if index in majority else panel[tally.winner])
            for index, own in enumerate(panel)
            if ctx.random(f"follow|{ctx.transcript.round}|{own['seat']}").random() < self.chance
        ]

    async def run(self, ctx: Context) -> str:
        for own, held in await self._holds(ctx, ctx.transcript.positions()):
            ctx.locks.setdefault(
                lock_key(own), {"turn": held["id"], "lasting": self.rule in ("oracle", "verified")}
            )
        return "done"
