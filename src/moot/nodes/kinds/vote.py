from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from moot.core.turns import Flag
from moot.nodes.base import POSITIONS, Node, NodeNames
from moot.nodes.context import Context
from moot.nodes.planning import Branch, Shape, Site
from moot.nodes.registry import node_kind


@node_kind("vote")
class Vote(Node):
    """Plurality over equivalent answers; it makes no call.

    Among free texts with equal votes, the most central wins.
    Programs vote together if they behave alike on the visible tests.
    """

    exits = ("agreed", "split")

    reads: NodeNames = Field([], description="Nodes whose latest turns vote. Default: the current positions.")
    threshold: float = Field(
        1.0, gt=0, le=1, description="The leader's share of all replies that means `agreed`."
    )
    among: Literal["auto", "all"] = Field(
        "auto", description="With `auto`, after a hub exchange only the hub votes."
    )

    def answers_from(self) -> list[str]:
        return list(self.reads)

    def gives_answers(self) -> bool:
        return False

    def plan(self, shape: Shape, site: Site) -> Iterator[Branch]:
        shape.need_positions()
        yield from (Branch(name, shape) for name in self.exits)

    async def run(self, ctx: Context) -> str:
        turns = ctx.read(self.reads or [POSITIONS])
        # An exchange that shares key points leaves notes among its turns.
        ballot = [turn for turn in turns if turn["type"] == "position"]
        if self.among == "auto":
            ballot = [turn for turn in ballot if Flag.HUB in turn["flags"]] or ballot
        tally = await ctx.tally(ballot)
        ctx.conclude(ballot, tally)
        verdict = "agreed" if tally.share >= self.threshold else "split"
        if ctx.forks:
            ctx.stop_reason = verdict
        return verdict
