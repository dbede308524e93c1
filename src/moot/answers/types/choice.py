from moot.answers.base import AnswerType
from moot.answers.reading.choice import read_choice
from moot.answers.registry import answer_kind

_EVERY_LETTER = [""] * 26


def _letter(text: str) -> str | None:
    return (
        text if len(text) == 1 and "A" <= text <= "Z" else read_choice(text, _EVERY_LETTER, truncated=False)
    )


@answer_kind("choice")
class Choice(AnswerType):
    instruction = (
        "Give your reasoning briefly, "
        'then end with one line that starts with "Answer:" and gives the letter of your choice.'
    )

    def parse(self, text: str, *, truncated: bool) -> str | None:
        return read_choice(text, self.choices or None, truncated=truncated)

    def equal(self, a: str, b: str) -> bool:
        return (first := _letter(a)) is not None and first == _letter(b)
