"""Plurality over equivalent answers, and the most central of several texts."""

import random
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

Equivalence = Callable[[str, str], bool]

# Texts at least this alike count as taking the same side.
ALIKE = 0.8
# Chinese and Japanese are written without spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")


@dataclass(frozen=True)
class Tally:
    """Replies grouped by answer, as indexes into the ballot. The winning group comes first."""

    groups: list[list[int]]
    replies: int
    tie: bool = False

    @property
    def winner(self) -> int | None:
        return self.groups[0][0] if self.groups else None

    @property
    def share(self) -> float:
        """The leader's share of all replies, those with no answer included."""
        return len(self.groups[0]) / self.replies if self.groups else 0.0


def group(answers: Sequence[str | None], same: Equivalence) -> list[list[int]]:
    """Groups of equivalent answers, largest first. A missing answer joins none."""
    leaders: dict[str, list[int]] = {}
    for index, answer in enumerate(answers):
        if answer is not None:
            leader = answer if answer in leaders else next((a for a in leaders if same(a, answer)), answer)
            leaders.setdefault(leader, []).append(index)
    return sorted(leaders.values(), key=len, reverse=True)


def _draw(seed: str, answer: str | None) -> float:
    """An answer's lot in a tie. It depends on the answer, so the order of the ballot cannot matter."""
    return random.Random(f"{seed}|{answer}").random()


def plurality(answers: Sequence[str | None], same: Equivalence, seed: str) -> Tally:
    groups = group(answers, same)
    groups.sort(key=lambda members: (-len(members), _draw(seed, min(str(answers[i]) for i in members))))
    return Tally(groups, len(answers), tie=len(groups) > 1 and len(groups[0]) == len(groups[1]))


@lru_cache(maxsize=16)  # Each text is held against all the others.
def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(text.casefold()))


def overlap(a: str, b: str) -> float:
    """The share of words that two texts have in common (Dice), from 0 to 1."""
    left, right = _words(a), _words(b)
    words = left.total() + right.total()
    return 2 * (left & right).total() / words if words else float(a == b)


def central(texts: Sequence[str | None], similarity: Callable[[str, str], float], seed: str) -> Tally:
    """The text that is most like the others wins, and those much like it count as its votes."""
    given = {index: text for index, text in enumerate(texts) if text is not None}
    if not given:
        return Tally([], len(texts))
    measure = cache(similarity)
    alike = {i: {j: measure(min(a, b), max(a, b)) for j, b in given.items()} for i, a in given.items()}
    score = {i: round(sum(row.values()), 9) for i, row in alike.items()}
    best, *rest = sorted(given, key=lambda i: (-score[i], _draw(seed, given[i])))
    backers = [i for i in rest if alike[best][i] >= ALIKE]
    others = group([None if i == best or i in backers else text for i, text in enumerate(texts)], str.__eq__)
    tie = any(score[members[0]] == score[best] for members in others)
    return Tally([[best, *backers], *others], len(texts), tie)
