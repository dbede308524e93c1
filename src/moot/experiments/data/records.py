"""JSON and JSON Lines, with the line on which each record starts."""

import io
import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from moot.errors import FileError, InputError, Problem
from moot.experiments.data.files import check_rows, file_text
from moot.experiments.data.rows import BadRows, Row, plain_name

_GAP = re.compile(r"[\s\ufeff]*")
_COMMA = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder()


def _fault(error: Exception) -> str:
    cause = getattr(error, "msg", "it is nested too deeply, or a number is too long")
    return f"not valid JSON: {cause}. Use double quotes, close each bracket, and leave no comments or last comma."


def _by_line(path: Path, text: str, bad: BadRows) -> Iterator[tuple[int, object]]:
    for line, written in enumerate(io.StringIO(text, newline=None), 1):
        if record := written.strip().lstrip("\ufeff"):
            try:
                yield line, json.loads(record)
            except (ValueError, RecursionError) as error:
                bad.add(path, line, _fault(error))


def _from(text: str, at: int) -> Iterator[tuple[int, object]]:
    """The values from this place in sound JSON to the end of their list."""
    line, counted = 1, 0
    while (at := _skip(_COMMA, text, at)) < len(text) and text[at] != "]":
        line, counted = line + text.count("\n", counted, at), at
        value, at = _DECODER.raw_decode(text, at)
        yield line, value


def _skip(gap: re.Pattern[str], text: str, at: int) -> int:
    return match.end() if (match := gap.match(text, at)) else at


def _values(path: Path, wanted: Mapping[str, str], bad: BadRows) -> Iterator[tuple[int, object]]:
    text = file_text(path)
    start = _skip(_GAP, text, 0)
    if start == len(text):
        return iter(())
    try:
        first, end = _DECODER.raw_decode(text, start)
    except (ValueError, RecursionError) as error:
        if re.search(r"\.(jsonl|ndjson)", path.name, re.I):
            return _by_line(path, text, bad)
        raise FileError(Problem(str(path), getattr(error, "lineno", 1), _fault(error))) from None
    if _skip(_GAP, text, end) < len(text):
        return _by_line(path, text, bad)
    if isinstance(first, list):
        return _from(text, start + 1)
    if isinstance(first, dict) and not any(
        plain_name(key) in wanted and not isinstance(value, list) and plain_name(key) != "source"
        for key, value in first.items()
    ):
        # A wrapper, such as {"version": 2, "questions": [...]}.
        lists = [
            key
            for key, value in first.items()
            if isinstance(value, list) and value and isinstance(value[0], dict)
        ]
        if len(lists) > 1:
            raise InputError(
                f"{path} holds several lists: {', '.join(lists)}. Save one in a file of its own."
            )
        if lists:
            return _from(text, _member(text, start, lists[0]) + 1)
    return _from(text, start)


def _member(text: str, start: int, name: str) -> int:
    """Where the value of an object's member starts."""
    at, found = start + 1, start
    while text[at := _skip(_COMMA, text, at)] != "}":
        key, at = _DECODER.raw_decode(text, at)
        at = _skip(_GAP, text, text.index(":", at) + 1)
        found = at if key == name else found
        _, at = _DECODER.raw_decode(text, at)
    return found


def json_rows(path: Path, wanted: Mapping[str, str], bad: BadRows) -> Iterator[Row]:
    name = cache(lambda key: wanted.get(plain_name(key), key))
    for count, (line, value) in enumerate(_values(path, wanted, bad), 1):
        check_rows(path, count)
        if not isinstance(value, dict):
            bad.add(path, line, 'expected an object, such as {"question": "What is 2 + 2?", "answer": 4}.')
        elif value:
            cells = {name(key): cell for key, cell in value.items()}
            if len(cells) < len(value):
                bad.add(path, line, "two keys differ only in case or spacing. Rename one.")
            yield Row(path, line, cells)
