"""The result of one check."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "warn", "fail"]  # `warn`: Moot works around it, or only some graphs meet it
    found: str
    fix: str | None = None
