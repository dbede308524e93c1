from moot.answers.reading.expression import read_expression
from moot.answers.registry import answer_kind
from moot.answers.symbolic import same_expression
from moot.answers.types.short import Short


@answer_kind("math")
class Math(Short):
    instruction = "Show your working briefly, then put the final result in \\boxed{}."
    slow = True

    def parse(self, text: str, *, truncated: bool) -> str | None:
        return read_expression(text, truncated=truncated)

    def gold(self, label: str) -> str | None:
        return self.read(label if "\\boxed" in label else f"\\boxed{{{label.strip('$')}}}")

    def _equal_in_words(self, a: str, b: str) -> bool:
        return same_expression(a, b)
