from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from pydantic import Field

from moot.nodes.base import PromptName, Speaking, node_kind
from moot.nodes.context import Context, Speaker, Speech
from moot.nodes.planning import Branch, Shape, Site
from moot.state import Turn


@node_kind("exchange")
class Exchange(Speaking):
    """Each agent reads its peers' positions and answers again, in its own conversation."""

    variables = ("peers",)

    prompt: PromptName = Field("debate/update", description="What they are asked.")
    topology: Literal["full", "ring", "hub"] = Field(
        "full",
        description="Who reads whom: everyone; the two neighbours; or the first agent reads all, who read only it.",
    )

    def plan(self, shape: Shape, site: Site) -> Iterator[Branch]:
        shape.need_positions()
        yield Branch("done", replace(shape, critiqued=False), shape.fewest, shape.most)

    def _peers(self, index: int, panel: list[Turn]) -> list[Turn]:
        if self.topology == "ring":
            heard = {(index - 1) % len(panel), (index + 1) % len(panel)}
        elif self.topology == "hub" and index > 0:
            heard = {0}
        else:
            heard = set(range(len(panel)))
        return [panel[peer] for peer in sorted(heard - {index})]

    async def run(self, ctx: Context) -> str:
        panel, round_ = ctx.transcript.positions(), ctx.transcript.round + 1
        await ctx.speak(
            [
                Speech(
                    Speaker.author(own, self.model),
                    self.prompt,
                    "position",
                    round_,
                    quotes={"peers": self._peers(index, panel)},
                    follows=own,
                    replaces=own,
                    flags=["hub"] if self.topology == "hub" and index == 0 else [],
                )
                for index, own in enumerate(panel)
            ]
        )
        return "done"
