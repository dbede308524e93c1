"""Other ways to read the stored replies, to show how much of a result is due to the reading."""

import pkgutil
import re
from collections.abc import Callable
from string import ascii_uppercase

from moot.answers import answer_type, extract, read_value
from moot.core.task import Kind
from moot.errors import InputError, suggest

Extractor = Callable[[str, Kind, list[str], bool], str | None]

_ANSWER_LINE = re.compile(r"Answer: +(\S.*)")
_NUMBER = re.compile(r"(?:(?<!\w)-)?(?:\d+(?:,\d{3})*+(?:\.\d+)?|\.\d+)")
_LETTER = re.compile(r"\b[A-Z]\b")


def _moot(reply: str, kind: Kind, choices: list[str], truncated: bool) -> str | None:
    return extract(reply, kind, choices or None, truncated=truncated)


def _strict(reply: str, kind: Kind, choices: list[str], truncated: bool) -> str | None:
    if answer_type(kind).long:  # these have no answer line
        return _moot(reply, kind, choices, truncated)
    line = _ANSWER_LINE.fullmatch(reply.strip().rpartition("\n")[2].strip())
    if not line:
        return None
    if kind == "choice" or (kind == "auto" and choices):
        return line[1] if line[1] in _letters(choices) else None
    if kind == "number":
        return read_value(line[1], "number") if _NUMBER.fullmatch(line[1]) else None
    return line[1]


def _last(reply: str, kind: Kind, choices: list[str], truncated: bool) -> str | None:
    if answer_type(kind).long:
        return _moot(reply, kind, choices, truncated)
    if kind == "choice" or (kind == "auto" and choices):
        return next(filter(_letters(choices).__contains__, reversed(_LETTER.findall(reply))), None)
    numbers = _NUMBER.findall(reply)
    return read_value(numbers[-1], "number") if numbers else None


def _letters(choices: list[str]) -> set[str]:
    return set(ascii_uppercase[: len(choices) or None])


EXTRACTORS: dict[str, Extractor] = {"moot": _moot, "strict": _strict, "last": _last}


def get_extractor(name: str = "moot") -> Extractor:
    """A built-in extractor, or the user's `package.module:function`."""
    if name in EXTRACTORS:
        return EXTRACTORS[name]
    if ":" not in name:
        raise InputError(
            f"Unknown extractor '{name}'. {suggest(name, EXTRACTORS)} Name your own as package.module:function."
        )
    try:
        function = pkgutil.resolve_name(name)
    except Exception as error:
        raise InputError(
            f"Cannot load the extractor '{name}': {error}. Its module must be installed or on PYTHONPATH."
        ) from error
    if not callable(function):
        raise InputError(f"The extractor '{name}' must be a function of (reply, kind, choices).")

    def own(reply: str, kind: Kind, choices: list[str], truncated: bool) -> str | None:
        try:
            answer = function(reply, kind, choices)
        except Exception as error:
            raise InputError(
                f"The extractor '{name}', given (reply, kind, choices), raised {error!r} on {reply[-80:]!r}."
            ) from error
        if answer is not None and type(answer) not in (str, int, float):
            raise InputError(f"The extractor '{name}' must return a string or None, not {answer!r:.80}.")
        return None if answer is None else str(answer).strip() or None

    return own
