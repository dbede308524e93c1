"""Reading a critic's or a judge's verdict."""

import re
from typing import Literal

from moot.answers import visible

Severity = Literal["minor", "major"]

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
