"""Reading a critic's or a judge's verdict."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal

from moot.answers import visible

Severity = Literal["minor", "major"]

_MOST_OBJECTS = 20
_LONGEST_OBJECT = 20_000

# The look-ahead rejects an echo of the instruction, "Severity: minor or major".
_SEVERITY = re.compile(
    r"\bseverity\b(?: is| level)?\W{1,12}(minor|major|none)\b(?!\W{0,6}(?:or\W{1,6}|/\W{0,3}|\|\W{0,3})(?:sev|m[ai]))",
    re.IGNORECASE,
)


def read_severity(reply: str) -> Severity | None:
    """The last severity that a critique states."""
    stated = [match for line in visible(reply).split("\n\n") for match in _SEVERITY.finditer(line)]
    if not stated:
        return None
    last = stated[-1]
    if re.search(
        r"\bm(in|aj)or\W{1,6}or\W{1,6}$", last.string[max(0, last.start() - 20) : last.start()], re.I
    ):
        return None
    return "major" if last[1].lower() == "major" else "minor"


def object_spans(text: str) -> list[str]:
    """The outermost {...} spans, the last one perhaps left open by a token limit."""
    spans, depth, start, quoted = [], 0, 0, False
    for token in re.finditer(r'\\.|["{}]', text):
        if token[0] == '"' and depth:
            quoted = not quoted
        elif token[0] == "{" and not quoted:
            start, depth = start if depth else token.start(), depth + 1
        elif token[0] == "}" and not quoted and depth:
            depth -= 1
            if not depth:
                spans.append(text[start : token.end()])
    return [*spans, text[start:]] if depth else spans


def read_objects(reply: str, quoted: Sequence[str] = ()) -> Iterator[dict[str, Any]]:
    """The JSON objects or Python dicts in a reply, last first, with their keys in lower case.

    One that merely repeats part of a `quoted` text is someone else's, unless it is the whole reply.
    """
    from json_repair import loads

    text = visible(reply).strip()
    others = ["".join(other.split()) for other in quoted]
    for span in object_spans(text)[: -_MOST_OBJECTS - 1 : -1]:
        alone = len(text) - len(span) <= len("```json\n\n```")
        if len(span) > _LONGEST_OBJECT or (
            not alone and any("".join(span.split()) in other for other in others)
        ):
            continue
        with suppress(ValueError, RecursionError):
            if isinstance(found := loads(span), dict):
                yield {str(key).strip().lower(): value for key, value in found.items()}


def as_flag(value: object) -> bool | None:
    return {"true": True, "yes": True, "false": False, "no": False}.get(str(value).strip().lower())


def as_score(value: object, best: int) -> float | None:
    """A number from 0 to `best`, written as 7, "7" or "7/10"."""
    match = re.fullmatch(rf"([0-9]{{1,3}}(?:\.[0-9]{{1,9}})?)(?: ?/ ?{best})?", str(value).strip())
    return float(match[1]) if match and float(match[1]) <= best else None


def read_rating(reply: str, quoted: Sequence[str] = (), best: int = 10) -> float | None:
    """The `score` of a rater's JSON, or of its closing line "Score: 7"."""
    for found in read_objects(reply, quoted):
        if (score := as_score(found.get("score"), best)) is not None:
            return score
    line = visible(reply).strip().rpartition("\n")[2]
    match = re.fullmatch(r"\W{0,4}(?:(?:score|rating)\W{1,6})?([0-9][0-9./ ]{0,12}?)\W{0,4}", line, re.I)
    return (
        as_score(match[1], best)
        if match and not any(line in other for other in quoted if len(line) > 4)
        else None
    )


def object_schema(**fields: dict[str, Any]) -> dict[str, Any]:
    """A JSON Schema in the strict form that every server with structured output accepts."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
