"""Excel workbooks, read as their cells are shown."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import closing
from datetime import datetime, time
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from moot.errors import InputError, suggest
from moot.experiments.data.files import check_rows, check_size
from moot.experiments.data.grids import HEADER_WITHIN, Line, filled, find_header, named_rows, no_header
from moot.experiments.data.rows import BadRows, Row

# Stands for a formula that was saved without its value, which would otherwise read as an empty cell.
UNCOMPUTED = "#UNCOMPUTED!"


def _shown(cell: Any) -> object:
    value = cell.value
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    if isinstance(value, float):
        # Excel shows 15 digits, which hides the noise of its own arithmetic.
        value = float(f"{value:.15g}")
    if type(value) in (int, float) and "%" in cell.number_format:
        return f"{(Decimal(str(value)) * 100).normalize():f}%"
    return value


def _lines(sheet: Any, formulas: Any = None) -> Iterator[Line]:
    # Some writers state a wrong size, which would cut rows off.
    sheet.reset_dimensions()
    if formulas:
        formulas.reset_dimensions()
    written = formulas.iter_rows() if formulas else None
    for line, cells in enumerate(sheet.iter_rows(), 1):
        values = [_shown(cell) for cell in cells]
        for n, source in enumerate(next(written) if written else ()):
            if source.data_type == "f" and values[n] is None and cells[n].data_type == "n":
                values[n] = UNCOMPUTED
        if filled(values):
            yield line, values


def _choose(path: Path, book: Any, wanted: Mapping[str, str], name: str | None) -> tuple[str, int]:
    sheets = [
        sheet
        for sheet in book.worksheets
        if (sheet.title.casefold() == name.casefold() if name else sheet.sheet_state == "visible")
    ]
    if not sheets:
        raise InputError(f"{path} has no sheet '{name}'. {suggest(name, book.sheetnames)}")
    tops = {sheet.title: list(islice(_lines(sheet), HEADER_WITHIN)) for sheet in sheets}
    headers = {title: found[1] for title, top in tops.items() if (found := find_header(top, wanted))[0]}
    if not headers:
        raise no_header(path, [line for top in tops.values() for line in top], wanted)
    if len(headers) > 1:
        raise InputError(
            f"{path} has several sheets with such a table: {', '.join(headers)}. Pick one with --sheet."
        )
    return headers.popitem()


def workbook_rows(path: Path, wanted: Mapping[str, str], bad: BadRows, sheet: str | None) -> list[Row]:
    from openpyxl import load_workbook

    rows = []
    try:
        with ZipFile(path) as archive:
            check_size(path, sum(part.file_size for part in archive.infolist()))
        with (
            warnings.catch_warnings(action="ignore"),  # about styles and extensions, which are not read
            closing(load_workbook(path, read_only=True, data_only=True)) as book,
            closing(load_workbook(path, read_only=True)) as formulas,
        ):
            title, header = _choose(path, book, wanted, sheet)
            for row in named_rows(path, _lines(book[title], formulas[title]), header, wanted, bad):
                rows.append(row)
                check_rows(path, len(rows))
    except InputError:
        raise
    except (BadZipFile, KeyError, ValueError, SyntaxError):
        raise InputError(
            f"{path} is not a readable workbook. Save it again as .xlsx, with no password."
        ) from None
    return rows
