"""A data file's text, within limits."""

import gzip
import zlib
from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path
from typing import IO

from moot.errors import InputError

MAX_BYTES = 100 * 2**20
MAX_ROWS = 100_000
MAX_CELLS = 5_000_000
# A parser makes an object for each of these, so a small file full of them would fill the memory.
_CELL_STARTS = b",;|\t\r\n[{"


def check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path} holds more than the limit of {MAX_BYTES // 2**20} MB. Split it.")


def check_rows(path: Path, rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{path} has more than the limit of {MAX_ROWS:,} rows. Split it.")


def check_cells(path: Path, cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(
            f"{path} has more than the limit of {MAX_CELLS:,} cells, empty ones included. "
            "Split it, or remove empty rows and columns."
        )


def pieces(file: BufferedIOBase | IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(2**20), b"")


def file_text(path: Path) -> str:
    size = cells = 0
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            for piece in pieces(file):
                check_size(path, size := size + len(piece))
                check_cells(path, cells := cells + len(piece) - len(piece.translate(None, _CELL_STARTS)))
            file.seek(0)
            content = file.read(size)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path} is not a whole gzip file. Copy or pack it again.") from None
    if (nul := content.find(b"\0")) >= 0:
        line = content.count(b"\n", 0, nul) + 1
        raise InputError(
            f"{path}:{line}: a NUL character. Remove it, or save the file with the encoding UTF-8."
        )
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}:{line}: this is not UTF-8 text. Save it again with the encoding UTF-8 (in Excel, CSV UTF-8)."
        ) from None
