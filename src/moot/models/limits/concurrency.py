"""Adaptive concurrency: the cap on requests in flight is raised until latency grows."""

import math
from dataclasses import dataclass

# Against the best seen: below the first, the server has room; above the second, requests only queue there.
ROOMY, JAMMED = 1.5, 2.5
GROWTH = 1.5
_FEWEST_REQUESTS = 8


@dataclass
class Permit:
    """Leave to send one request. Whoever holds it fills in how the request went."""

    seconds: float = 0.0  # these two are for a reply
    tokens: int = 0
    refused: bool = False  # the server said that it is too busy
    late: bool = False
    rest: float = 0.0  # how long its place stays unused afterwards


class AdaptiveConcurrency:
    """Judges a limit by about as many requests as it lets in, and then moves it."""

    def __init__(self, start: int, most: int) -> None:
        self.limit, self._start, self._most = start, start, most
        self.period = 0
        self._permits: list[Permit] = []
        self._best = math.inf

    def note(self, permit: Permit, period: int, in_flight: int, wanting: bool) -> None:
        """`period` is the one in which it was sent, and `wanting` says that the limit is what holds calls up."""
        if period != self.period or not (permit.tokens or permit.refused or permit.late):
            return
        self._permits.append(permit)
        if len(self._permits) >= max(self.limit, _FEWEST_REQUESTS):
            limit = self._after_trouble(in_flight) or self._by_speed(wanting)
            self.period += limit != self.limit
            self.limit, self._permits = limit, []

    def _after_trouble(self, in_flight: int) -> int | None:
        """What got through, and one more. So a stray fault costs little, and a hard cap is met in one step."""
        refused = sum(permit.refused for permit in self._permits) / len(self._permits)
        late = sum(permit.late for permit in self._permits) / len(self._permits)
        if not refused and not late:
            return None
        # Refusals come back sooner than replies, so those still in flight are the better count.
        borne = max(in_flight, self.limit * (1 - refused)) * (1 - late)
        return min(self.limit, int(borne) + 1)

    def _by_speed(self, wanting: bool) -> int:
        pace = sum(permit.seconds for permit in self._permits) / sum(
            permit.tokens for permit in self._permits
        )
        # Measured afresh at the starting limit, since longer prompts slow a server down too.
        self._best = pace if self.limit <= self._start else min(self._best, pace)
        if pace > JAMMED * self._best:
            return max(self._start, round(self.limit / GROWTH))
        if wanting and pace <= ROOMY * self._best:
            ceiling = self._start if self.limit < self._start else self._most
            return min(ceiling, math.ceil(self.limit * GROWTH))
        return self.limit
