"""The right answer, which is kept out of the state so that no prompt can reach it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from moot.answers import read_value
from moot.engine.tallying import Tallying
from moot.errors import InputError


@dataclass(frozen=True)
class Gold:
    answer: str
    check: Callable[[str], Awaitable[bool]] | None = None  # an experiment's scorer, such as hidden tests

    @classmethod
    def read(cls, given: object, choices: list[str]) -> "Gold":
        answer = read_value(given, "choice", choices) if choices else str(given).strip()
        if not answer:
            raise InputError(
                f"The gold answer '{given}' is empty or none of the choices. Give its letter or text."
            )
        return cls(answer)

    async def matches(self, answer: str, tallying: Tallying) -> bool:
        if self.check:
            return await self.check(answer)
        answers = tallying.answer_type  # the kind may have been unknown when the gold answer was given
        golds = filter(None, (self.answer, answers.gold(self.answer)))
        return await tallying.compute(lambda: any(answers.score(answer, gold) == 1 for gold in golds))
