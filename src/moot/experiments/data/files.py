"""A data file's text, within limits."""

import gzip
import zlib
from pathlib import Path

from moot.errors import InputError

MAX_BYTES = 100 * 2**20
MAX_ROWS = 100_000


def check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path} holds more than the limit of {MAX_BYTES // 2**20} MB. Split it.")


def check_rows(path: Path, rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{path} has more than the limit of {MAX_ROWS:,} rows. Split it.")


def file_text(path: Path) -> str:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path} is not a whole gzip file. Copy or pack it again.") from None
    check_size(path, len(content))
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
