"""How alike texts are. Likeness may choose among answers with equal votes, but never counts as agreement."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

Similarity = Callable[[str, str], float]

# Chinese and Japanese are written without spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")


@lru_cache(maxsize=16)  # Each text is held against all the others.
def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(text.casefold()))


def overlap(a: str, b: str) -> float:
    """The share of words that two texts have in common (Dice), from 0 to 1."""
    left, right = _words(a), _words(b)
    words = left.total() + right.total()
    return 2 * (left & right).total() / words if words else float(a == b)


def centrality(texts: Sequence[str], similarity: Similarity) -> Callable[[str], float]:
    """How like all of these texts one of them is."""
    measure = cache(similarity)
    return lambda text: round(sum(measure(min(text, other), max(text, other)) for other in texts), 9)
