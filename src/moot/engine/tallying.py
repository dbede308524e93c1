"""Counting one question's answers, with the embeddings or the test runs that their type calls for."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from moot.answers import answer_type_for
from moot.core import loop
from moot.core.state import Outcome
from moot.core.task import Kind, Task
from moot.core.turns import Turn, spoken
from moot.engine.services import TESTS_TOOL, Services
from moot.tools.base import Evidence, ToolInput
from moot.voting import Ballot, Tally, overlap, plurality

T = TypeVar("T")


def outcome_of(turns: Sequence[Turn], tally: Tally) -> Outcome:
    # With no answer anywhere, the first reply still shows the user what was said.
    winner = turns[tally.winner or 0] if turns else None
    outcome = Outcome(
        answer=winner["answer"] if winner else None,
        text=spoken(winner) if winner else "",
        votes={str(turns[members[0]]["answer"]): len(members) for members in tally.groups},
        tie=tally.tie,
        ballot=[turn["id"] for turn in turns],
    )
    if winner and winner["answer"] is not None and "tool_calls" in winner:
        outcome["tool_calls"] = winner["tool_calls"]
    return outcome


class Tallying:
    def __init__(self, services: Services, task: Task, kind: Kind, seed: int) -> None:
        self._services, self.task, self.kind, self.seed = services, task, kind, seed
        self.answer_type = answer_type_for(task, kind)

    def same(self, a: str, b: str) -> bool:
        return self.answer_type.same(a, b)

    async def compute(self, work: Callable[[], T]) -> T:
        return await loop.detached(work) if self.answer_type.slow else work()

    async def use_tool(self, name: str, text: str) -> Evidence:
        return await self._services.use_tool(name, ToolInput(text, self.task["tests"]), self.seed)

    async def similarity(self, a: str, b: str) -> float:
        return await loop.detached(lambda: self._services.similarity.over([a, b])(a, b))

    async def _by_behaviour(self, ballots: Sequence[Ballot]) -> Sequence[Ballot]:
        programs = list(dict.fromkeys(ballot.answer for ballot in ballots if ballot.answer is not None))
        if len(programs) < 2:
            return ballots
        results = await asyncio.gather(*(self.use_tool(TESTS_TOOL, program) for program in programs))
        seen: dict[str | None, str] = {
            program: str(result.data.get("behaviour", program))
            for program, result in zip(programs, results, strict=True)
        }
        return [replace(ballot, answer=seen.get(ballot.answer)) for ballot in ballots]

    def _combine(self, ballots: Sequence[Ballot], lot: str) -> Tally:
        chosen, texts = self._services.similarity, [ballot.answer for ballot in ballots if ballot.answer]
        similarity = chosen.over(texts) if self.answer_type.by_likeness and chosen.set_up else overlap
        return self.answer_type.combine(ballots, lot, similarity)

    async def count(self, ballots: Sequence[Ballot]) -> Tally:
        if not ballots:
            return Tally([], 0)
        lot = f"{self.seed}|{self.task['question']}"
        if (
            self.answer_type.by_behaviour
            and self.task["tests"]
            and not any(ballot.calls_tool for ballot in ballots)
        ):
            return plurality(await self._by_behaviour(ballots), str.__eq__, lot)
        return await self.compute(lambda: self._combine(ballots, lot))

    async def tally(self, turns: Sequence[Turn]) -> Tally:
        return await self.count([Ballot.of(turn) for turn in turns])
