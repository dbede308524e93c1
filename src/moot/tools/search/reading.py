"""Finds a folder's documents and reads them into passages."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path

from moot.errors import InputError
from moot.tools.search.passages import Passage, split

SUFFIXES = (".md", ".markdown", ".txt", ".pdf")


def documents(folder: Path) -> Iterator[tuple[Path, OSError | None]]:
    """The documents under a resolved folder, and the subfolders that could not be listed, with the error."""
    errors: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            path = Path(parent, name)
            if not name.startswith(".") and path.suffix.lower() in SUFFIXES and _belongs(path, folder):
                yield path, None
    for error in errors:
        yield Path(error.filename), error


def _belongs(path: Path, folder: Path) -> bool:
    if not path.is_symlink():
        return path.is_file()
    target = Path(os.path.realpath(path))
    return (
        target.is_relative_to(folder)
        and target.is_file()
        and not any(part.startswith(".") for part in target.relative_to(folder).parts)
    )


def read(path: Path, name: str, words: int, max_megabytes: float) -> list[Passage]:
    """Raises InputError, with the cause and the fix, for a document that has to be skipped."""
    if path.stat().st_size > max_megabytes * 1e6:
        raise InputError(
            f"it is over {max_megabytes:g} MB. Split it, or raise `max_megabytes` in the tool's file."
        )
    if path.suffix.lower() == ".pdf":
        return [
            Passage(f"{name}, page {number}", text)
            for number, page in enumerate(_pages(path), 1)
            for _, text in split(page, words)
        ]
    return [Passage(f"{name}:{line}", text) for line, text in split(_text(path), words)]


def _text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError("it is not UTF-8. Save it as UTF-8.") from error
    if "\0" in text:
        raise InputError("it holds NUL bytes, so it is not UTF-8 text. Save it as UTF-8.")
    return text


def _pages(path: Path) -> list[str]:
    from pypdf import PdfReader
    from pypdf.errors import DependencyError, FileNotDecryptedError

    # pypdf logs every flaw that it works around, without the file's name.
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    with path.open("rb") as file:
        try:
            pages = [page.extract_text() for page in PdfReader(file).pages]
        except (FileNotDecryptedError, DependencyError) as error:
            raise InputError("it is encrypted. Save a copy without a password.") from error
        except Exception as error:
            raise InputError(f"it is not a readable PDF ({error}). Export it again.") from error
    if not any(page.strip() for page in pages):
        raise InputError("it has no text, as is the case with a scan. Run OCR on it.")
    # A broken font map yields lone surrogates, which SQLite refuses.
    return [page.encode(errors="replace").decode() for page in pages]
