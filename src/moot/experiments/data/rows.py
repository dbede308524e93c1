"""One row of any table, and the faults found in rows."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from moot.errors import FileError, InputError, Problem
from moot.experiments.data.files import MAX_ROWS

MAX_PROBLEMS = 20


@dataclass(frozen=True, slots=True)
class Row:
    file: Path
    line: int
    cells: dict[str, Any]  # text, or whatever JSON, Parquet or a workbook held
    separator: str = ""

    def text(self, column: str | None) -> str:
        return cell_text(self.cells.get(column)).strip() if column else ""


def cell_text(value: object) -> str:
    if value is None or value != value:  # pandas writes a missing value as NaN
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    # Text pasted from the web has no-break spaces, which models tokenise badly and Python rejects.
    return str(value).replace("\r\n", "\n").replace("\u00a0", " ")


def plain_name(name: str) -> str:
    """A column's name without case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def file_error(problems: Iterable[Problem]) -> FileError:
    found = sorted(problems, key=lambda problem: (problem.file, problem.line))
    if rest := found[MAX_PROBLEMS:]:
        found[MAX_PROBLEMS:] = [Problem(rest[0].file, rest[0].line, f"and {len(rest):,} more from here on.")]
    return FileError(*found)


class BadRows:
    """Gathers faults, so that one attempt shows the user all of them."""

    def __init__(self) -> None:
        self._problems: dict[tuple[Path, int], Problem] = {}

    def add(self, file: Path, line: int, message: str) -> None:
        self._problems.setdefault((file, line), Problem(str(file), line, message))
        if len(self._problems) > MAX_ROWS:
            self.check()

    @contextmanager
    def at(self, row: Row) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.add(row.file, row.line, str(error))

    def check(self) -> None:
        if self._problems:
            raise file_error(self._problems.values())
