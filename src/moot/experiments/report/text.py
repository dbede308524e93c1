"""Keeps text as text in a page or a spreadsheet."""

import csv
import re
from collections.abc import Iterable
from typing import TextIO

# XML forbids these even when escaped, and a lone surrogate cannot be written to a file.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NEGATIVE = re.compile(r"-(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
# Spreadsheets skip leading blanks before they look for a formula.
_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@＝＋－＠]")


def writable(text: str) -> str:
    return _UNWRITABLE.sub("\ufffd", text)


def is_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _NEGATIVE.fullmatch(text)


def _as_text(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = cell.encode(errors="replace").decode()  # JSON data can hold half of a surrogate pair
    return f"'{text}" if is_formula(text) else text


def write_csv(lines: Iterable[Iterable[object]], out: TextIO) -> None:
    # All text is quoted, or a spreadsheet that also splits at semicolons could start a formula inside one.
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_as_text, line) for line in lines)
