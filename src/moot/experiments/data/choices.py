"""A row's choices, and which of them its answer names."""

import ast
import json
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from string import ascii_uppercase

from moot.errors import InputError
from moot.experiments.data.rows import cell_text
from moot.spec.tasks import MAX_QUESTION_CHARACTERS

_LABELLED = re.compile(r"\(?([A-Za-z])(?:[).:]\s*(.*))?", re.S)
_WAYS = {
    "letter": "a letter",
    "text": "a choice's text",
    "index0": "counted from 0",
    "index1": "counted from 1",
}


def read_choices(value: object) -> list[str]:
    if isinstance(value, str):
        value = _split(value.strip())
    if isinstance(value, dict):
        lettered = all(len(str(key)) == 1 for key in value)
        value = [value[key] for key in sorted(value, key=str)] if lettered else value.get("text", "?")
    if not cell_text(value):
        return []
    if not isinstance(value, list | tuple):
        raise InputError('the choices are not a list. Write them as ["red", "blue"].')
    parts = [part.get("text", part) if isinstance(part, dict) else part for part in value]
    if any(isinstance(part, list | dict) for part in parts):
        raise InputError('a choice is not text. Write the choices as ["red", "blue"].')
    choices = [cell_text(part).strip() for part in parts]
    while choices and not choices[-1]:
        choices.pop()
    if len(choices) == 1:
        raise InputError('there is only one choice. Write them as ["red", "blue"] or red|blue.')
    marks = [_LABELLED.fullmatch(choice) for choice in choices]
    # The prompt letters the choices itself.
    bare = [
        m[2]
        for m, letter in zip(marks, ascii_uppercase, strict=False)
        if m and m[2] and m[1].upper() == letter
    ]
    return bare if len(bare) == len(choices) else choices


def _split(text: str) -> object:
    if len(text) > MAX_QUESTION_CHARACTERS:
        raise InputError(f"the choices are over {MAX_QUESTION_CHARACTERS:,} characters long. Shorten them.")
    if text.startswith(("[", "{")):
        # pandas writes a list as Python does.
        for parse in (json.loads, ast.literal_eval):
            try:
                with warnings.catch_warnings(action="ignore"):
                    return parse(text)
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
        raise InputError('the list of choices is broken. Write it as ["red", "blue"].')
    return text.split(next((mark for mark in "\n|;" if mark in text), "\n"))


def readings(gold: str, choices: Sequence[str]) -> dict[str, str]:
    """The letter that the answer means, for each way in which it can be read."""
    letters = ascii_uppercase[: len(choices) or 16]
    texts = [_folded(choice) for choice in choices]
    found = {}
    if (mark := _LABELLED.fullmatch(gold)) and (letter := mark[1].upper()) in letters:
        agrees = not mark[2] or not choices or _folded(mark[2]) == texts[letters.index(letter)]
        if agrees:
            found["letter"] = letter
    if list(choices).count(gold) == 1:
        found["text"] = letters[choices.index(gold)]
    elif texts.count(_folded(gold)) == 1:
        found["text"] = letters[texts.index(_folded(gold))]
    if index := re.fullmatch(r"([0-9]{1,2})(?:\.0+)?", gold):
        for first in (0, 1):
            if 0 <= int(index[1]) - first < len(choices):
                found[f"index{first}"] = letters[int(index[1]) - first]
    return found


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def likeliest_ways(rows: Sequence[dict[str, str]]) -> list[str]:
    """One file names its choices one way, so the ways that fit the most rows settle the doubtful ones."""
    fits = Counter(way for row in rows for way in row)
    return [way for way, count in fits.items() if count == max(fits.values())]


def gold_letter(gold: str, found: dict[str, str], ways: Sequence[str]) -> str:
    meant = {way: found[way] for way in ways if way in found}
    meant = meant or {way: found[way] for way in ("letter", "text") if way in found}
    if not meant:
        raise InputError(f"the answer {gold!r:.60} names no single choice. Write the choice's letter.")
    if len(set(meant.values())) > 1:
        options = " or ".join(f"{letter} ({_WAYS[way]})" for way, letter in meant.items())
        raise InputError(
            f"the answer {gold!r:.60} could mean {options}. Say which with --gold-as {' or '.join(meant)}."
        )
    return next(iter(meant.values()))
