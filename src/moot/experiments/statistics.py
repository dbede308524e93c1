"""Means and error bars over questions, for scores from 0 to 1. docs/scoring.md gives the methods and their calibration."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean, pstdev

from moot.core.summary import Verdict

ALPHA = 0.05
POWER = 0.8
# A difference near 0 would need endless questions, so the advice aims at this one instead.
WORTH_FINDING = 0.02


@dataclass(frozen=True)
class Paired:
    difference: float
    interval: list[float]
    verdict: Verdict
    more_questions: int | None


class Mean:
    """Of the known values, taken in one at a time."""

    def __init__(self) -> None:
        self.total, self.count = 0.0, 0

    def add(self, value: float | None) -> None:
        if value is not None:
            self.total += value
            self.count += 1

    @property
    def value(self) -> float | None:
        return round(self.total / self.count, 10) if self.count else None


def mean_of(values: Iterable[float | None]) -> float | None:
    mean = Mean()
    for value in values:
        mean.add(value)
    return mean.value


def mean_interval(scores: Sequence[float]) -> list[float]:
    """A 95% interval for the mean score. With no scores it is all of 0 to 1."""
    from scipy.special import betaincinv  # scipy.stats takes far longer to import

    if len(scores) == 0:
        return [0.0, 1.0]
    if _binary(scores):
        right, wrong = sum(scores), len(scores) - sum(scores)  # Clopper and Pearson's exact interval
        return [
            float(betaincinv(right, wrong + 1, ALPHA / 2)) if right else 0.0,
            float(betaincinv(right + 1, wrong, 1 - ALPHA / 2)) if wrong else 1.0,
        ]
    # Agresti and Coull's four extra scores: a few alike scores do not show that all are alike.
    padded = [*scores, 0.0, 0.0, 1.0, 1.0]
    centre, margin = fmean(padded), _margin(pstdev(padded), len(padded), len(scores), ALPHA)
    return [max(0.0, centre - margin), min(1.0, centre + margin)]


def paired(graph: Sequence[float], vote: Sequence[float], comparisons: int) -> Paired:
    """The graph's mean less the vote's, on the same questions, as one of `comparisons` such verdicts."""
    differences = [float(ours - theirs) for ours, theirs in zip(graph, vote, strict=True)]
    if not differences:
        raise ValueError("A paired difference needs at least one question.")
    alpha = ALPHA / max(1, comparisons)
    # Bonett and Price's extra win and loss keep the interval honest when few pairs differ.
    swing = _swing([*graph, *vote], len(differences))
    padded = [*differences, swing, -swing]
    centre, spread = fmean(padded), pstdev(padded)
    margin = _margin(spread, len(padded), len(differences), alpha)
    low, high = max(-1.0, centre - margin), min(1.0, centre + margin)
    if low > 0 or high < 0:
        return Paired(fmean(differences), [low, high], "better" if low > 0 else "worse", None)
    effect = max(abs(centre), min(WORTH_FINDING, margin / 2))
    needed = ((NormalDist().inv_cdf(1 - alpha / 2) + NormalDist().inv_cdf(POWER)) * spread / effect) ** 2
    return Paired(fmean(differences), [low, high], "unclear", _roughly(needed - len(differences)))


def _binary(scores: Sequence[float]) -> bool:
    return all(score in (0, 1) for score in scores)


def _swing(scores: Sequence[float], questions: int) -> float:
    """How far apart two scores may be. Metrics such as ROUGE use little of 0 to 1, as enough of them show."""
    if _binary(scores):
        return 1.0
    return min(1.0, max(max(scores) - min(scores), 2 / math.sqrt(questions)))


def _margin(spread: float, padded: int, questions: int, alpha: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(max(1, questions - 1), 1 - alpha / 2)) * spread / math.sqrt(padded)


def _roughly(count: float) -> int:
    """Rounded up to two figures, since it is an estimate."""
    whole = max(1, math.ceil(count))
    step: int = 10 ** max(0, len(str(whole)) - 2)
    return math.ceil(whole / step) * step
