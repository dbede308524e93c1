"""What a caller asks of the embedded model, and what comes back."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from moot.errors import CallError

FinishReason = Literal["stop", "length"]


@dataclass(frozen=True)
class Job:
    prompt: list[int]
    temperature: float
    top_p: float
    max_tokens: int
    seed: int
    stop: tuple[str, ...] = ()
    stop_when: Callable[[str], bool] | None = None
    on_text: Callable[[str], None] | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.temperature < math.inf:
            raise CallError(f"temperature must be 0 or more, not {self.temperature}.")
        if not 0 < self.top_p <= 1:
            raise CallError(f"top_p must be above 0 and at most 1, not {self.top_p}.")
        if self.max_tokens < 1:
            raise CallError(f"max_tokens must be 1 or more, not {self.max_tokens}.")


@dataclass(frozen=True)
class Completion:
    text: str
    finish_reason: FinishReason
    prompt_tokens: int
    cached_tokens: int
    completion_tokens: int
