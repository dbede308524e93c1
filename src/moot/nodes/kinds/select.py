import asyncio
from collections.abc import Iterator
from functools import partial
from typing import Literal, Self

from pydantic import Field, model_validator

from moot.answers.verdicts import object_schema, read_rating
from moot.core.turns import Flag, Turn, TurnData, spoken
from moot.nodes.base import Speaking
from moot.nodes.context import Context, Entry, Speaker, Speech
from moot.nodes.planning import Branch, Shape, Site
from moot.nodes.references import AgentName, PromptName, ToolName
from moot.nodes.registry import node_kind

_SCHEMA = object_schema(reason={"type": "string"}, score={"type": "integer"})


def _rating(candidate: Turn, reply: str) -> TurnData | None:
    return None if (score := read_rating(reply, [candidate["text"]])) is None else {"score": score}


@node_kind("select")
class Select(Speaking):
    """The best candidate, by a model's rating or a tool's score, becomes the only position.

    Among equals, the latest wins, and then the most common answer.
    """

    variables = ("candidate",)

    agent: AgentName = Field("rater", description="Who rates each candidate, from 1 to 10.")
    prompt: PromptName = Field("rate/score", description="What the rater is asked.")
    repair: PromptName = Field("rate/repair", description="What it is asked after an unreadable rating.")
    tool: ToolName | None = Field(None, description="A tool that scores, in place of the rater.")
    among: Literal["positions", "history"] = Field(
        "positions", description="The current positions or, with a tool, every draft so far."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.among == "history" and not self.tool:
            raise ValueError("`among: history` needs a `tool` to score the drafts. Add one.")
        return self

    def plan(self, shape: Shape, site: Site) -> Iterator[Branch]:
        shape.need_positions()
        yield Branch("done", Shape(1, 1), *((0, 0) if self.tool else (shape.fewest, 2 * shape.most)))

    async def _scores(self, ctx: Context, candidates: list[Turn]) -> list[float | None]:
        if self.tool:
            results = await asyncio.gather(
                *(ctx.use_tool(self.tool, turn["answer"] or "") for turn in candidates)
            )
            return [
                None if evidence.broken else evidence.score or float(evidence.passed) for evidence in results
            ]
        speeches = [
            Speech(
                speaker=Speaker.numbered(
                    self.agent, turn["seat"], alone=len(candidates) == 1, model=self.model
                ),
                prompt=self.prompt,
                type="verdict",
                round=ctx.transcript.round,
                quotes={"candidate": turn},
                about=[turn],
                read=partial(_rating, turn),
                schema=_SCHEMA,
                repair=self.repair,
            )
            for turn in candidates
        ]
        return [turn["data"].get("score") for turn in await ctx.speak(speeches)]

    async def run(self, ctx: Context) -> str:
        candidates = ctx.transcript.history() if self.among == "history" else ctx.transcript.positions()
        scores = await self._scores(ctx, candidates)
        ranks = [
            (turn["answer"] is not None, -1 if score is None else score, turn["round"])
            for turn, score in zip(candidates, scores, strict=True)
        ]
        equals = [turn for turn, rank in zip(candidates, ranks, strict=True) if rank == max(ranks)]
        best = equals[(await ctx.tally(equals)).winner or 0]
        score = scores[candidates.index(best)]
        flags = [Flag.SELECTED, *([Flag.FALLBACK] if score is None else [])]
        entry = Entry(
            speaker=Speaker.author(best),
            type="position",
            round=ctx.transcript.round,
            follows=best,
            flags=flags,
        )
        ctx.record(entry, spoken(best), best["answer"], score=score)
        return "done"
