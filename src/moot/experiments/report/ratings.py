"""A blinded sheet on which people rate answers, and their ratings summed up by graph."""

import hmac
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from string import ascii_uppercase
from typing import NamedTuple, TypedDict

from moot.core.summary import Row
from moot.errors import InputError
from moot.experiments.data import table_rows
from moot.experiments.data.rows import BadRows
from moot.experiments.report.text import is_formula, writable, write_csv
from moot.experiments.statistics import mean_interval

ID, RATING, ERROR = "id", "rating (1-5)", "ambiguity error (yes/no)"
HEADER = [ID, "question", "reference", "answer", RATING, ERROR]
FEW_VALUES = 12  # a column with more is not split by

_SHORT = {RATING: "rating", ERROR: "ambiguity error"}
_ANSWERS = dict.fromkeys(("yes", "y", "true", "1", "是"), True) | dict.fromkeys(
    ("no", "n", "false", "0", "否"), False
)
_RATING = re.compile(r"(\d(?:[.,]\d+)?)(?: ?/ ?5)?")


class Rated(TypedDict):
    rated: int  # answers with a rating
    rating: float | None  # their mean, from 1 to 5
    interval: list[float] | None  # 95%, from 1 to 5
    checked: int  # answers with a yes or no for an ambiguity error
    ambiguity_errors: float | None  # the share of those with a yes


class Ratings(Rated):
    name: str
    data: str
    splits: dict[str, dict[str, Rated]]  # by column, then by value


class _Mark(NamedTuple):
    rating: float | None = None
    error: bool | None = None


def write_sheet(path: Path, rows: Iterable[Row], key: str) -> int:
    """Writes each distinct answer to each question once, and returns how many there are."""
    render = {".csv": _csv, ".xlsx": _xlsx}.get(path.suffix.lower())
    if render is None:
        raise InputError(f"A rating sheet is a .csv or .xlsx file, and {path} is neither.")
    answers = {_id(row, key): row for row in rows if row["answer"] is not None}
    if not answers:
        raise InputError("This run has no answers to rate.")
    # Sorting by keyed hashes shuffles, yet keeps a question's answers together for the rater to compare.
    order = sorted(answers, key=lambda id_: (_digest(key, answers[id_]["data"], answers[id_]["id"]), id_))
    content = render([_cells(id_, answers[id_]) for id_ in order])
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        if isinstance(error, FileExistsError) and path.exists():
            raise InputError(f"{path} exists and may hold ratings. Choose another name.") from error
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another path.") from error
    return len(order)


def read_sheet(path: Path, rows: Iterable[Row], key: str) -> list[Ratings]:
    """The ratings of each graph on each data set. `rows` and `key` are those that the sheet was written from."""
    graphs: dict[tuple[str, str], list[tuple[Row, str]]] = defaultdict(list)
    for row in rows:
        graphs[row["graph"], row["data"]].append((row, _id(row, key)))
    marks = _marks(path, {id_ for members in graphs.values() for _, id_ in members})
    results = []
    for (name, data), members in graphs.items():
        marked = [(row, marks.get(id_, _Mark())) for row, id_ in members]
        overall = _sum_up([mark for _, mark in marked])
        results.append(Ratings(name=name, data=data, **overall, splits=_splits(marked)))
    return results


def _digest(key: str, *parts: str | None) -> str:
    return hmac.digest(key.encode(), json.dumps(parts).encode(), "sha256").hex()


def _id(row: Row, key: str) -> str:
    # The letter stops a spreadsheet from reading an id such as 12e345 as a number.
    return "r" + _digest(key, row["data"], row["id"], row["answer"])[:12]


def _cells(id_: str, row: Row) -> list[str]:
    choices = [f"{letter}. {choice}" for letter, choice in zip(ascii_uppercase, row["choices"], strict=False)]
    texts = ["\n".join([row["question"], *choices]), row["gold"] or "", row["answer"] or ""]
    return [id_, *map(writable, texts)]


def _csv(lines: list[list[str]]) -> bytes:
    text = io.StringIO()
    write_csv([HEADER, *([*line, "", ""] for line in lines)], text)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles all but ASCII


def _xlsx(lines: list[list[str]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment

    book = Workbook()
    sheet = book.worksheets[0]
    wrapped = Alignment(wrap_text=True, vertical="top")
    for number, line in enumerate([HEADER, *lines], 1):
        for column, text in enumerate(line, 1):
            cell = sheet.cell(number, column, text)
            cell.data_type, cell.alignment = "s", wrapped
            cell.quotePrefix = is_formula(text)  # so that it is still text after an edit
    for letter, width in zip("ABCDEF", (16, 50, 40, 50, 12, 24), strict=True):
        sheet.column_dimensions[letter].width = width
    sheet.freeze_panes = "A2"
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _marks(path: Path, known: set[str]) -> dict[str, _Mark]:
    bad = BadRows()
    table = table_rows(path, [*HEADER, *_SHORT.values()], bad=bad)
    columns = {name for row in table for name in row.cells}
    rating, error = (name if name in columns else _SHORT[name] for name in (RATING, ERROR))
    if table and not {ID, rating} <= columns:
        raise InputError(f"{path} needs the columns '{ID}' and '{RATING}'. Restore its header.")
    marks: dict[str, _Mark] = {}
    lines: dict[str, int] = {}
    for row in table:
        with bad.at(row):
            id_, mark = (
                row.text(ID).lower(),
                _Mark(_rating(row.text(rating)), _error(row.text(error).lower())),
            )
            if mark == _Mark() and (not id_ or id_ in known):
                continue
            if id_ not in known:
                raise InputError(
                    f"the id '{id_}' is not in this run. Restore it, or name the sheet's own run."
                )
            if marks.setdefault(id_, mark) != mark:
                raise InputError(
                    f"the id '{id_}' is rated otherwise on line {lines[id_]}. Keep one of the two."
                )
            lines.setdefault(id_, row.line)
    bad.check()
    return marks


def _rating(cell: str) -> float | None:
    if not cell:
        return None
    if (number := _RATING.fullmatch(cell)) and 1 <= (value := float(number[1].replace(",", "."))) <= 5:
        return value
    raise InputError(f"the rating '{cell}' must be a number from 1 to 5, or blank.")


def _error(cell: str) -> bool | None:
    if cell and cell not in _ANSWERS:
        raise InputError(f"the ambiguity error '{cell}' must be yes, no or blank.")
    return _ANSWERS.get(cell)


def _sum_up(marks: list[_Mark]) -> Rated:
    ratings = [mark.rating for mark in marks if mark.rating is not None]
    errors = [mark.error for mark in marks if mark.error is not None]
    return Rated(
        rated=len(ratings),
        rating=fmean(ratings) if ratings else None,
        interval=[1 + 4 * end for end in mean_interval([(r - 1) / 4 for r in ratings])] if ratings else None,
        checked=len(errors),
        ambiguity_errors=fmean(errors) if errors else None,
    )


def _splits(marked: list[tuple[Row, _Mark]]) -> dict[str, dict[str, Rated]]:
    columns: dict[str, dict[str, list[_Mark]]] = defaultdict(lambda: defaultdict(list))
    for row, mark in marked:
        for column, value in row["columns"].items():
            columns[column][value].append(mark)
    return {
        column: {value: _sum_up(values[value]) for value in sorted(values)}
        for column, values in columns.items()
        if 1 < len(values) <= FEW_VALUES and len(values) < len(marked)
    }
