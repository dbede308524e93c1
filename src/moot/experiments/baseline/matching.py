"""Sets a graph against the plain vote of the same cost."""

import math
from collections.abc import Sequence
from itertools import accumulate
from statistics import fmean

from moot.core.summary import MatchedBy, Versus
from moot.experiments.statistics import paired

_RIVALS: dict[MatchedBy, str] = {
    "tokens": "a {size}-sample vote of about the same tokens",
    "calls": "a {size}-sample vote of about the same calls",
    "price": "a {size}-sample vote of about the same price",
    "openings": "the vote over its own openings",
    "unmatched": "a {size}-sample vote",
}
_RIGHT_OR_WRONG = (None, "equivalence", "tests")


def vote_size(cost: float, sample_costs: Sequence[float], cap: int) -> tuple[int, bool]:
    """The size of the vote whose cost is nearest to `cost`, and whether `cap` cut it.

    Samples beyond `sample_costs` cost their mean. A tie goes to the larger vote, so it never flatters the graph.
    """
    totals = list(accumulate(sample_costs))
    by_size = dict(enumerate(totals, 1))
    if (mean := fmean(sample_costs)) > 0 and cost > totals[-1]:
        extra = math.floor((cost - totals[-1]) / mean + 0.5)
        by_size[len(totals) + extra] = totals[-1] + extra * mean
    # Among sizes of one cost the smallest wins, or free samples would make the size depend on the pool's.
    size = min(by_size, key=lambda size: (abs(by_size[size] - cost), -by_size[size], size))
    return max(1, min(size, cap)), size > cap


def versus(
    graph: Sequence[float | None],
    vote: Sequence[float | None],
    *,
    samples: int,
    tokens: float | None,
    matched_by: MatchedBy,
    capped: bool,
    comparisons: int,
) -> Versus | None:
    """The comparison over the questions that both sides scored, or None if there are none."""
    pairs = [(a, b) for a, b in zip(graph, vote, strict=True) if a is not None and b is not None]
    if not pairs:
        return None
    ours, theirs = zip(*pairs, strict=True)
    found = paired(ours, theirs, comparisons)
    fair = matched_by != "unmatched"
    return Versus(
        samples=samples,
        tokens=tokens,
        accuracy=fmean(theirs),
        questions=len(pairs),
        difference=found.difference,
        interval=found.interval,
        verdict=found.verdict if fair else "unclear",
        more_questions=found.more_questions if fair else None,
        matched_by=matched_by,
        capped=capped,
    )


def sentence(
    name: str,
    accuracy: float | None,
    versus: Versus | None,
    *,
    scorer: str | None,
    oracle: bool,
    simulated: bool,
) -> str:
    """The verdict in plain words, and then whatever should temper it."""
    notes = []
    if accuracy is None:
        reason = "the questions have no labels" if scorer is None else "none of its answers could be scored"
        verdict = f"{name} has no score, because {reason}."
    elif versus is None:
        verdict = f"{name} scored {_score(accuracy, scorer)}, with no vote to compare it with."
    else:
        verdict = _comparison(name, versus, scorer)
        if versus["matched_by"] == "unmatched":
            notes.append("the costs are unmatched, so there is no verdict: give each model a price")
        elif more := versus["more_questions"]:
            notes.append(f"about {_questions(more, 'more ')} would tell")
        if versus["capped"]:
            notes.append("the vote was capped by max_samples, so it cost less than the graph")
    if oracle:
        notes.append("the graph used the gold answers (oracle), which real use cannot")
    if simulated:
        notes.append("the model was simulated, so this says nothing of a real one")
    rest = "; ".join(notes)
    return f"{verdict} {rest[0].upper()}{rest[1:]}." if rest else verdict


def _comparison(name: str, versus: Versus, scorer: str | None) -> str:
    rival = _RIVALS["unmatched" if versus["capped"] else versus["matched_by"]].format(size=versus["samples"])
    if rival.startswith(("a 8", "a 11-", "a 18-")):
        rival = f"an{rival[1:]}"
    claim = {
        "better": f"{name} beat {rival}",
        "worse": f"{name} did worse than {rival}",
        "unclear": f"It is unclear whether {name} beats {rival}",
    }[versus["verdict"]]
    # The graph's own accuracy may cover questions that the vote failed, and then the figures would not add up.
    ours = max(0.0, versus["accuracy"] + versus["difference"])
    low, high = versus["interval"]
    return (
        f"{claim}: {_score(ours, scorer)} against {_score(versus['accuracy'], scorer)}"
        f" on {_questions(versus['questions'])}"
        f" ({100 * versus['difference']:+.1f} points, 95% interval {100 * low:+.1f} to {100 * high:+.1f})."
    )


def _score(value: float, scorer: str | None) -> str:
    return f"{value:.1%}" if scorer in _RIGHT_OR_WRONG else f"{100 * value:.1f} {scorer}"


def _questions(count: int, adjective: str = "") -> str:
    return f"{count:,} {adjective}question{'' if count == 1 else 's'}"
