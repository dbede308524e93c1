"""The items of a list that a model wrote."""

import re

_MARKER = re.compile(r"(?:[-*•+]|\d{1,3}[.)])\s+")


def list_items(text: str) -> list[str]:
    """Its bulleted or numbered lines, or else all its lines, without repeats."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    marked = [line[marker.end() :] for line in lines if (marker := _MARKER.match(line))]
    return list(dict.fromkeys(marked or [line for line in lines if not line.endswith(":")]))
