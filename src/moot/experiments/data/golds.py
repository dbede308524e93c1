"""A column of answers: its kind, and each answer in the form that scoring compares."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from moot.answers import answer_type
from moot.core.task import Kind
from moot.errors import InputError
from moot.experiments.data.choices import gold_letter, likeliest_ways, readings
from moot.experiments.data.numbers import decimal_marks, gold_number, is_number
from moot.experiments.data.rows import cell_text

_BLANKS = {"n/a", "#n/a", "na", "null", "nan", "none", "-", "–", "—", "?", "\\n"}
_MATH = re.compile(r"\\[a-zA-Z]{2,}|\w\^[\w{(-]|\bsqrt\(|[√π]|^\$.+\$$")
_SHORT_WORDS = 6


@dataclass(frozen=True, slots=True)
class Gold:
    text: str
    typed: bool  # the file held a number, so no decimal mark is in doubt


def read_gold(value: object) -> Gold:
    if isinstance(value, list) and len(value) <= 1:
        value = value[0] if value else None
    if isinstance(value, list | dict):
        raise InputError("the answer is a list or an object. Give one answer, or pick --column answer=NAME.")
    text = cell_text(value).strip()
    if isinstance(value, date):
        text = value.isoformat()
    worked = re.search(r"(?:^|\s)#### *([^\n#]{1,40})\Z", text)
    return Gold(worked[1] if worked else text, isinstance(value, int | float | Decimal))


def infer_gold_kind(golds: Sequence[Gold]) -> Kind:
    texts = [gold.text for gold in golds if gold.text and gold.text.lower() not in _BLANKS]
    if not texts:
        return "auto"
    numbers = sum(map(is_number, texts))
    formulas = sum(bool(_MATH.search(text)) for text in texts)
    if formulas and 2 * (numbers + formulas) > len(texts):
        return "math"
    # A stray word among numbers is likelier a slip than an answer, so it gets reported.
    if 3 * numbers > 2 * len(texts):
        return "number"
    # Chinese and Japanese have no spaces to count words by.
    long = sum(len(text.split()) + len(re.findall("[ぁ-鿿]", text)) / 2 > _SHORT_WORDS for text in texts)
    return "text" if 2 * long >= len(texts) else "short"


class GoldColumn:
    """Reads each answer in the light of all the others."""

    def __init__(
        self,
        kind: Kind,
        rows: Sequence[tuple[Gold, Sequence[str]]],
        *,
        decimal: str | None,
        gold_as: str | None,
        separator: str,
    ) -> None:
        self._kind, self._mark, self._ways = kind, decimal, [gold_as] if gold_as else []
        if kind == "choice" and not gold_as:
            self._ways = likeliest_ways([readings(gold.text, choices) for gold, choices in rows if gold.text])
        if kind == "number" and not decimal:
            marks = decimal_marks(gold.text for gold, _ in rows if not gold.typed)
            # Spreadsheets separate by semicolons where the comma is the decimal mark.
            if not marks and separator != ";":
                marks = {"."}
            self._mark = marks.pop() if len(marks) == 1 else None

    def read(self, gold: Gold, choices: Sequence[str]) -> str | None:
        text = gold.text
        if not text or self._kind in ("code", "auto"):
            return None
        blank = text.lower() in _BLANKS
        if self._kind == "choice":
            found = readings(text, choices)
            return None if blank and not found else gold_letter(text, found, self._ways)
        if self._kind == "number":
            return None if blank else gold_number(text, "." if gold.typed else self._mark)
        # "None" and "Na" can be right answers in words.
        if text in ("N/A", "n/a", "#N/A", "NULL", "NaN"):
            return None
        if (answer := answer_type(self._kind).gold(text)) is None:
            wanted = "an expression" if self._kind == "math" else f"of the kind {self._kind}"
            raise InputError(f"the answer {text!r:.60} is not {wanted}. Correct it, or pass --kind short.")
        return answer
