from functools import lru_cache

from moot.answers.base import AnswerType
from moot.answers.reading.marks import LONGEST
from moot.answers.reading.number import bare_number, read_number
from moot.answers.registry import answer_kind


def _value(text: str) -> str | None:
    return bare_number(text) or read_number(text, truncated=False)


_remembered = lru_cache(maxsize=4096)(_value)  # the same few answers meet again in every round's count


@answer_kind("number")
class Number(AnswerType):
    instruction = (
        'Show your working briefly, then end with one line that starts with "Answer:" and gives the number.'
    )

    def parse(self, text: str, *, truncated: bool) -> str | None:
        return read_number(text, truncated=truncated)

    def equal(self, a: str, b: str) -> bool:
        first, second = ((_remembered if len(text) <= LONGEST else _value)(text) for text in (a, b))
        return first is not None and first == second
