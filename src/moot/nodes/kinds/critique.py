from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from pydantic import Field

from moot.answers.verdicts import read_severity
from moot.core.turns import Turn, TurnData
from moot.nodes.base import Speaking
from moot.nodes.context import Context, Speaker, Speech
from moot.nodes.planning import Branch, Shape, Site, Unfit
from moot.nodes.references import AgentName, PromptName
from moot.nodes.registry import node_kind


def _severity(reply: str) -> TurnData | None:
    return {"severity": severity} if (severity := read_severity(reply)) else None


@node_kind("critique")
class Critique(Speaking):
    """Finds the faults that matter in each draft. It asks for a severity only if its exits lead apart."""

    exits = ("minor", "major")
    variables = ("drafts", "evidence", "focus", "ask_severity")

    agent: AgentName | None = Field(None, description="The critic. Default: each draft's own author.")
    prompt: PromptName = Field("critique/rules", description="What the critic is asked.")
    of: Literal["own", "peers"] = Field(
        "own", description="One call for each draft, or for each agent's peers."
    )
    isolated: bool = Field(
        True, description="The critic starts a conversation of its own and takes the draft for a rival's."
    )
    focus: list[str] = Field([], description="What to look at in each round; the last one goes on applying.")

    trust_tools: bool = Field(
        False, description="A draft that a tool has failed is `major`, whatever the critic says."
    )

    def gives_answers(self) -> bool:
        return False

    def plan(self, shape: Shape, site: Site) -> Iterator[Branch]:
        shape.need_positions()
        if self.agent and not self.isolated:
            raise Unfit(
                "another agent cannot speak in the author's conversation. Remove `agent` or `isolated`."
            )
        if self.of == "peers" and shape.most < 2:
            raise Unfit("one agent has no peers to review. Seat two or more, or use `of: own`.")
        for name in self.exits:
            yield Branch(name, replace(shape, critiqued=True), shape.fewest, shape.most)

    def _speech(self, ctx: Context, own: Turn, panel: list[Turn]) -> Speech:
        drafts = [own] if self.of == "own" else [turn for turn in panel if turn is not own]
        critic = Speaker.author(own, self.model)
        if self.agent:
            critic = Speaker.numbered(self.agent, own["seat"], alone=len(panel) == 1, model=self.model)
        return Speech(
            speaker=critic,
            prompt=self.prompt,
            type="critique",
            round=ctx.transcript.round + 1,
            quotes={
                "drafts": drafts,
                "evidence": [e for d in drafts for e in ctx.transcript.about(d, "evidence")],
            },
            variables={
                "focus": self.focus[min(ctx.visits, len(self.focus) - 1)] if self.focus else None,
                "ask_severity": ctx.forks,
            },
            follows=None if self.isolated else own,
            about=drafts,
            read=_severity if ctx.forks else None,
        )

    async def run(self, ctx: Context) -> str:
        panel = ctx.transcript.positions()
        turns = await ctx.speak([self._speech(ctx, own, panel) for own in panel])
        if self.trust_tools and any(map(ctx.transcript.refuted, panel)):
            return "major"
        # A critique that failed or gave no severity has not cleared its draft.
        if all(turn["data"].get("severity") == "minor" for turn in turns):
            ctx.stop_reason = "minor"
            return "minor"
        return "major"
