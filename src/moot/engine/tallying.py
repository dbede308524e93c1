"""Comparing and counting one question's answers, whatever their kind."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from moot.answers import Kind, equivalent
from moot.answers.structured import is_calls, must_be_structured
from moot.core import loop
from moot.core.state import Task, Turn
from moot.engine.services import TESTS_TOOL, Services
from moot.tools.base import Evidence, ToolInput
from moot.voting import Tally, central, overlap, plurality


class Tallying:
    def __init__(self, services: Services, task: Task, kind: Kind, seed: int) -> None:
        self._services, self.task, self.kind, self.seed = services, task, kind, seed

    def same(self, a: str, b: str) -> bool:
        return a == b or equivalent(a, b, self.kind)

    async def compute(self, work: Callable[[], Any]) -> Any:
        return await loop.detached(work) if self.kind in ("math", "text") else work()

    async def use_tool(self, name: str, text: str) -> Evidence:
        return await self._services.use_tool(name, ToolInput(text, self.task["tests"]), self.seed)

    async def similarity(self, a: str, b: str) -> float:
        return await loop.detached(lambda: self._services.similarity.over([a, b])(a, b))

    async def _behaviours(self, programs: Sequence[str | None]) -> list[str | None]:
        distinct = [program for program in dict.fromkeys(programs) if program is not None]
        if len(distinct) < 2:
            return list(programs)
        results = await asyncio.gather(*(self.use_tool(TESTS_TOOL, program) for program in distinct))
        seen = {
            program: result.data.get("behaviour", program)
            for program, result in zip(distinct, results, strict=True)
        }
        return [None if program is None else seen[program] for program in programs]

    def _central(self, texts: Sequence[str | None], lot: str) -> Tally:
        similarity = self._services.similarity
        return central(
            texts, similarity.over([text for text in texts if text]) if similarity.set_up else overlap, lot
        )

    def _most_typical(self, answers: Sequence[str | None], tied: Tally) -> Tally:
        """JSON with a free-text field rarely matches exactly, so a tie goes to the one most like the rest."""

        def rank(members: list[int]) -> tuple[int, float]:
            return len(members), round(
                sum(overlap(str(answers[members[0]]), other) for other in answers if other), 9
            )

        return replace(tied, groups=sorted(tied.groups, key=rank, reverse=True))

    async def count(self, answers: Sequence[str | None]) -> Tally:
        lot = f"{self.seed}|{self.task['question']}"
        if chat := self.task["chat"]:
            # First whether to call a tool at all, so that agents who word a reply differently still count together.
            callers = sum(map(is_calls, answers))
            calling = 2 * callers > len(answers) or (
                callers and not any(a for a in answers if not is_calls(a))
            )
            answers = [answer if is_calls(answer) == bool(calling) else None for answer in answers]
            if calling or must_be_structured(chat):
                exact = plurality(answers, str.__eq__, lot)
                return self._most_typical(answers, exact) if exact.tie else exact
        if self.kind == "code" and self.task["tests"]:
            return plurality(await self._behaviours(answers), str.__eq__, lot)
        tally: Tally = await self.compute(
            lambda: self._central(answers, lot) if self.kind == "text" else plurality(answers, self.same, lot)
        )
        return tally

    async def tally(self, turns: Sequence[Turn]) -> Tally:
        return await self.count([turn["answer"] for turn in turns])
