"""Finding how many requests at once an endpoint bears."""

import math
from dataclasses import dataclass

# Against the best seen: below the first, the server has room; above the second, requests only queue there.
ROOMY, JAMMED = 1.5, 2.5
GROWTH = 1.5
_FEWEST_VISITS = 8


@dataclass
class Visit:
    """How one request went, filled in by whoever sent it."""

    seconds: float = 0.0  # these two are for a reply
    tokens: int = 0
    refused: bool = False  # the server said that it is too busy
    late: bool = False
    rest: float = 0.0  # how long its slot stays unused afterwards


class Pacing:
    """Judges a limit by about as many requests as it lets in, and then moves it."""

    def __init__(self, start: int, most: int) -> None:
        self.limit, self._start, self._most = start, start, most
        self.period = 0
        self._visits: list[Visit] = []
        self._best = math.inf

    def note(self, visit: Visit, period: int, in_flight: int, wanting: bool) -> None:
        """`period` is the one in which it was sent, and `wanting` says that the limit is what holds calls up."""
        if period != self.period or not (visit.tokens or visit.refused or visit.late):
            return
        self._visits.append(visit)
        if len(self._visits) >= max(self.limit, _FEWEST_VISITS):
            limit = self._after_trouble(in_flight) or self._by_speed(wanting)
            self.period += limit != self.limit
            self.limit, self._visits = limit, []

    def _after_trouble(self, in_flight: int) -> int | None:
        """What got through, and one more. So a stray fault costs little, and a hard cap is met in one step."""
        refused = sum(visit.refused for visit in self._visits) / len(self._visits)
        late = sum(visit.late for visit in self._visits) / len(self._visits)
        if not refused and not late:
            return None
        # Refusals come back sooner than replies, so those still in flight are the better count.
        borne = max(in_flight, self.limit * (1 - refused)) * (1 - late)
        return min(self.limit, int(borne) + 1)

    def _by_speed(self, wanting: bool) -> int:
        pace = sum(visit.seconds for visit in self._visits) / sum(visit.tokens for visit in self._visits)
        # Measured afresh at the starting limit, since longer prompts slow a server down too.
        self._best = pace if self.limit <= self._start else min(self._best, pace)
        if pace > JAMMED * self._best:
            return max(self._start, round(self.limit / GROWTH))
        if wanting and pace <= ROOMY * self._best:
            ceiling = self._start if self.limit < self._start else self._most
            return min(ceiling, math.ceil(self.limit * GROWTH))
        return self.limit
