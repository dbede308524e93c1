"""Generated sums of the form a+b*c+d-e/f."""

import random
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from moot.experiments.data.files import check_rows
from moot.experiments.data.rows import Row


def arithmetic_rows(count: int, seed: int) -> list[Row]:
    name = Path("arithmetics")
    check_rows(name, count)
    draw = random.Random(seed)
    rows: list[Row] = []
    while len(rows) < count:
        a, b, c, d, e, f = (draw.randrange(1, 30) for _ in range(6))
        value = a + b * c + d - Decimal(e) / f
        # A value such as 7.25 rounds two ways, and neither is wrong.
        if abs(value * 100) % 10 != 5:
            question = f"What is {a}+{b}*{c}+{d}-{e}/{f}? Round the result to one decimal."
            answer = value.quantize(Decimal("0.1"), ROUND_HALF_UP)
            rows.append(Row(name, len(rows) + 1, {"question": question, "answer": answer}))
    return rows
