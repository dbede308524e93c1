from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, Self

from pydantic import Field, model_validator

from moot.core.turns import Turn
from moot.errors import suggest
from moot.nodes.base import MAX_AGENTS, AgentNames, NodeNames, Speaking
from moot.nodes.context import Context, Speaker, Speech
from moot.nodes.items import EACH, MAX_ITEMS, items
from moot.nodes.planning import Branch, Shape, Site
from moot.nodes.references import AgentName, NodeName, PromptName
from moot.nodes.registry import node_kind
from moot.voting import Stopping, StopRule, Tally
from moot.workspace import Strict


class Seat(Strict):
    """One place at the table. What it leaves out comes from the node."""

    name: str | None = Field(None, pattern=r"^[\w-]+$")
    agent: AgentName | None = None
    prompt: PromptName | None = None
    model: str | None = None
    reads: NodeNames | None = None


@node_kind("generate")
class Generate(Speaking):
    """Agents answer without seeing each other. With a `stop` rule they are sampled in waves."""

    variables = ("peers", "item")

    agent: AgentName = Field("solver", description="Who answers.")
    prompt: PromptName = Field("solve", description="What they are asked.")
    count: int = Field(1, ge=1, le=MAX_AGENTS, description="How many answer; with `stop`, the cap.")
    personas: AgentNames = Field([], description="Agents dealt to the seats in turn, in place of `agent`.")
    models: dict[str, str | None] = Field({}, description="A model for the seats of each agent named here.")
    seats: list[Seat] = Field(
        [],
        max_length=MAX_AGENTS,
        description="In place of `count`: each with its own name, agent, prompt, model, reads.",
    )
    writes: Literal["positions", "notes"] = Field(
        "positions", description="Positions seat a new panel and can be voted on. Notes are for `reads`."
    )
    order: Literal["simultaneous", "sequential"] = Field(
        "simultaneous", description="With `sequential`, each is shown those before it, as `peers`."
    )
    each: NodeName | None = Field(None, description=f"{EACH} It writes a note for each `item`.")
    max_items: int = Field(5, ge=1, le=MAX_ITEMS, description="The cap for `each`.")
    stop: StopRule = Field("none", description="The early-stopping rule.")
    lead: int = Field(2, ge=1, description="For `lead`: the margin that ends the vote.")
    confidence: float = Field(0.95, gt=0.5, lt=1, description="For `beta`: the posterior that ends the vote.")
    window: int = Field(5, ge=1, description="For `window`: the size of the block that must be unanimous.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.seats and (self.count > 1 or self.personas):
            raise ValueError("`seats` already says who answers. Remove `count` and `personas`.")
        if self.stop != "none" and (self.writes == "notes" or self.order == "sequential"):
            raise ValueError("`stop` counts independent answers, so not notes or a sequence. Remove `stop`.")
        if self.each and (self.writes != "notes" or self.seats or self.count > 1):
            raise ValueError(
                "`each` has one agent write notes. Add `writes: notes`, with no `count` or `seats`."
            )
        roles = {seat.agent or self.agent for seat in self._seats()} | set(self.personas)
        if strangers := [role for role in self.models if role not in roles]:
            raise ValueError(
                f"`models`: no seat has the agent '{strangers[0]}'. {suggest(strangers[0], roles)}"
            )
        if twice := [name for name, uses in Counter(self.seat_names()).items() if uses > 1]:
            raise ValueError(f"two seats are named '{twice[0]}'. Rename one.")
        return self

    def _seats(self) -> list[Seat]:
        roles = self.personas or [self.agent]
        return self.seats or [Seat.model_construct(agent=roles[i % len(roles)]) for i in range(self.count)]

    def _speakers(self) -> list[Speaker]:
        seats = self._seats()
        roles = Counter(seat.agent or self.agent for seat in seats)
        speakers = []
        for index, seat in enumerate(seats):
            role = seat.agent or self.agent
            model = seat.model or self.models.get(role) or self.model
            numbered = Speaker.numbered(role, index, alone=roles[role] == 1, model=model)
            speakers.append(Speaker(index, seat.name, role, model) if seat.name else numbered)
        return speakers

    def seat_names(self) -> list[str]:
        return [speaker.name for speaker in self._speakers()]

    @property
    def _stopping(self) -> Stopping:
        return Stopping(self.stop, self.lead, self.confidence, self.window)

    def prompt_variables(self) -> set[str]:
        return super().prompt_variables() - (set() if self.each else {"item"})

    def gives_answers(self) -> bool:
        return self.writes == "positions"

    def plan(self, shape: Shape, site: Site) -> Iterator[Branch]:
        seats = len(self._seats())
        fewest, most = (
            (0, self.max_items) if self.each else (self._stopping.wave(Tally([], 0), [1] * seats), seats)
        )
        yield Branch("done", shape if self.writes == "notes" else Shape(fewest, most), fewest, most)

    def _speech(self, ctx: Context, seat: Seat, speaker: Speaker, peers: Sequence[Turn] = ()) -> Speech:
        notes = self.writes == "notes"
        return Speech(
            speaker=speaker,
            prompt=seat.prompt or self.prompt,
            type="note" if notes else "position",
            round=max(ctx.transcript.round, 0) if notes else ctx.transcript.round + 1,
            quotes={"peers": peers, **({} if seat.reads is None else {"notes": ctx.read(seat.reads)})},
        )

    def _item_speeches(self, ctx: Context, source: str) -> Iterator[Speech]:
        for index, (item, turn) in enumerate(items(ctx.read([source]), self.max_items)):
            speech = self._speech(
                ctx, Seat(), Speaker.numbered(self.agent, index, alone=False, model=self.model)
            )
            yield replace(speech, variables={"item": item}, quotes={"peers": [], "source": turn})

    async def _wave(self, ctx: Context, turns: list[Turn], left: int) -> int:
        if self.stop == "none" or not left:
            return left
        return self._stopping.wave(await ctx.tally(turns), [1] * left)

    async def run(self, ctx: Context) -> str:
        table = list(zip(self._seats(), self._speakers(), strict=True))
        turns: list[Turn] = []
        if self.each:
            await ctx.speak(list(self._item_speeches(ctx, self.each)))
        elif self.order == "sequential":
            for seat, speaker in table:
                speech = self._speech(ctx, seat, speaker, [turn for turn in turns if turn["error"] is None])
                turns.extend(await ctx.speak([speech], vital=len(turns) + 1 == len(table)))
        else:
            while wave := await self._wave(ctx, turns, len(table) - len(turns)):
                turns.extend(
                    await ctx.speak([self._speech(ctx, *place) for place in table[len(turns) :][:wave]])
                )
        if self.stop != "none":
            ctx.stop_reason = self.stop if len(turns) < len(table) else "cap"
        return "done"
