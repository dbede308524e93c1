"""Places labels near their points, clear of each other."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

HEIGHT = 18


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def holds(self, other: "Box") -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom

    def nearest(self, x: float, y: float) -> tuple[float, float]:
        return min(max(x, self.left), self.right), min(max(y, self.top), self.bottom)


def width(text: str) -> float:
    """A generous guess, since the reader's font is unknown."""
    return 6 + sum(13 if unicodedata.east_asian_width(c) in "WF" or c in "MWmw" else 7.2 for c in text)


def place(
    labels: Sequence[tuple[float, float, str]], frame: Box, avoid: Sequence[Box], reach: int
) -> list[Box] | None:
    """A box for each (x, y, text), or None if one has no room within `reach` pixels of its point."""
    taken = [Box(x - 7, y - 7, x + 7, y + 7) for x, y, _ in labels]
    for x, y, text in labels:
        free = (
            box
            for box in _around(x, y, width(text), reach)
            if frame.holds(box) and not any(map(box.overlaps, taken))
        )
        best = min(
            free,
            key=lambda box: math.dist((x, y), box.nearest(x, y)) + 14 * min(sum(map(box.overlaps, avoid)), 3),
            default=None,
        )
        if best is None:
            return None
        taken.append(best)
    return taken[len(labels) :]


def _around(x: float, y: float, size: float, reach: int) -> Iterator[Box]:
    for gap in range(8, reach, 24):
        for rise in sorted(range(-reach // 10 * 10, reach, 10), key=abs):
            top = y + rise - HEIGHT / 2
            for left in (x + gap, x - gap - size):
                yield Box(round(left, 1), round(top, 1), round(left + size, 1), round(top + HEIGHT, 1))
