from moot.answers.inference import infer_kind
from moot.answers.registry import answer_kind, answer_type
from moot.answers.symbolic import same_expression
from moot.answers.types.short import Short


@answer_kind("auto")
class Auto(Short):
    """Reads each reply as the kind that it shows. A run settles on one kind once it has its openings."""

    instruction = (
        "If this has a short answer, work it out first, "
        'then end with one line that starts with "Answer:" and gives it.'
    )
    slow = True

    def read(self, reply: str, *, truncated: bool = False) -> str | None:
        kind = "choice" if self.choices else infer_kind("", [reply])
        return answer_type(kind, self.choices).read(reply, truncated=truncated)

    def _equal_in_words(self, a: str, b: str) -> bool:
        return same_expression(a, b) if "\\" in a + b else super()._equal_in_words(a, b)
