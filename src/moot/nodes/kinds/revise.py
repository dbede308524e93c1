from collections.abc import Iterator
from dataclasses import replace

from pydantic import Field

from moot.core.turns import Turn
from moot.nodes.base import Speaking
from moot.nodes.context import Context, Speaker, Speech
from moot.nodes.planning import Branch, Shape, Site, Unfit
from moot.nodes.references import AgentName, PromptName
from moot.nodes.registry import node_kind


@node_kind("revise")
class Revise(Speaking):
    """Rewrites each draft: keeps what is right and answers each point of its critiques."""

    variables = ("draft", "critiques", "evidence")

    agent: AgentName | None = Field(
        None, description="Who rewrites. Default: the author, in its own conversation."
    )
    prompt: PromptName = Field("revise", description="What the writer is asked.")

    def plan(self, shape: Shape, site: Site) -> Iterator[Branch]:
        shape.need_positions()
        if not shape.critiqued:
            raise Unfit(
                "it can be reached with no critique of the current drafts. Put a `critique` node before it."
            )
        yield Branch("done", replace(shape, critiqued=False), shape.fewest, shape.most)

    def _speech(self, ctx: Context, draft: Turn, critiques: list[Turn], *, alone: bool) -> Speech:
        writer, follows = Speaker.author(draft, self.model), None
        if self.agent and self.agent != draft["role"]:
            writer = Speaker.numbered(self.agent, draft["seat"], alone=alone, model=self.model)
        else:
            # An author that criticised in its own conversation goes on from there.
            follows = next(
                (turn for turn in reversed([*ctx.transcript]) if turn["follows"] == draft["id"]), draft
            )
        return Speech(
            speaker=writer,
            prompt=self.prompt,
            type="position",
            round=ctx.transcript.round + 1,
            quotes={
                "draft": draft,
                "critiques": critiques,
                "evidence": ctx.transcript.about(draft, "evidence"),
            },
            follows=follows,
            replaces=draft,
        )

    async def run(self, ctx: Context) -> str:
        panel = ctx.transcript.positions()
        speeches = []
        for draft in panel:
            if critiques := ctx.transcript.about(draft, "critique"):
                speeches.append(self._speech(ctx, draft, critiques, alone=len(panel) == 1))
        await ctx.speak(speeches)
        return "done"
