"""How often the verdict is wrong, and how often it finds a true gain. Exits 1 if a target is missed.

python benchmarks/calibration.py [--experiments 4000] [--seed 0]
"""

import argparse
import sys
import time
from functools import cache
from itertools import product

import numpy as np
from scipy.optimize import brentq

from moot.experiments.baseline.matching import versus, vote_size
from moot.voting import Ballot, plurality

LETTERS = "ABCD"
ACCURACY = 0.6  # of a vote of 5
DISCORDANT = 0.25
POOL = 9
# Questions, each graph's cost in samples, and the first graph's true gain. The others have none.
SETTINGS = [
    *[(questions, [5], 0.0) for questions in (300, 60, 20, 5)],
    *[(questions, [5, 3, 7], 0.0) for questions in (300, 20)],
    *[(questions, [5], 0.1) for questions in (300, 60, 20)],
    (300, [5, 3, 7], 0.1),
]


@cache
def ballots(size: int) -> tuple[np.ndarray, np.ndarray]:
    """Every ballot of this size, with the winner that the real vote gives it."""
    every = np.array(list(product(range(len(LETTERS)), repeat=size)))
    winners = [winner(tuple(sorted(ballot))) for ballot in every.tolist()]
    return every, np.array(winners)


@cache
def winner(ballot: tuple[int, ...]) -> int:
    return ballot[plurality([Ballot(LETTERS[i]) for i in ballot], str.__eq__, "calibration").winner]


@cache
def vote_accuracy(chance: float, size: int) -> float:
    """Exactly, where a sample is right by `chance`, and the gold letter and the wrong ones are uniform."""
    every, winners = ballots(size)
    weights = [
        np.where(every[winners == gold] == gold, chance, (1 - chance) / (len(LETTERS) - 1)).prod(axis=1).sum()
        for gold in range(len(LETTERS))
    ]
    return float(np.mean(weights))


def sample_chances(gain: float) -> list[float]:
    """A sample's chance on an easy and on a hard question, set to give ACCURACY and DISCORDANT."""

    def discordant(spread: float) -> float:
        vote = np.array([ACCURACY + spread, ACCURACY - spread])
        graph = vote + np.array([0, 2 * gain])
        return float(np.mean(graph * (1 - vote) + vote * (1 - graph)))

    spread = brentq(lambda spread: discordant(spread) - DISCORDANT, 0, 1 - ACCURACY)
    return [
        brentq(lambda chance, target=target: vote_accuracy(chance, 5) - target, 0, 1)
        for target in (ACCURACY + spread, ACCURACY - spread)
    ]


def simulate(rng: np.random.Generator, questions: int, costs: list[int], gain: float, runs: int) -> dict:
    chances = sample_chances(gain)
    false, found, covered, accuracy, discordant = [], [], [], [], []
    for _ in range(runs):
        hard = rng.integers(2, size=questions)
        gold = rng.integers(len(LETTERS), size=(questions, 1))
        wrong = (gold + rng.integers(1, len(LETTERS), size=(questions, POOL))) % len(LETTERS)
        pool = np.where(rng.random((questions, POOL)) < np.take(chances, hard)[:, None], gold, wrong)
        slot_costs = rng.gamma(25, 8, size=(questions, POOL)).mean(axis=0).tolist()
        mistakes, hits = [], []
        for index, cost in enumerate(costs):
            truth = gain if index == 0 else 0.0
            size, capped = vote_size(rng.gamma(25 * cost, 8, size=questions).mean(), slot_costs, POOL)
            number = pool[:, :size] @ len(LETTERS) ** np.arange(size)[::-1]
            vote = ballots(size)[1][number] == gold[:, 0]
            expected = np.take([vote_accuracy(chance, size) for chance in chances], hard)
            graph = rng.random(questions) < expected + 2 * truth * hard
            result = versus(
                graph.astype(float).tolist(),
                vote.astype(float).tolist(),
                samples=size,
                tokens=sum(slot_costs[:size]),
                matched_by="tokens",
                capped=capped,
                comparisons=len(costs),
            )
            mistakes.append(result["verdict"] not in ("unclear", "better" if truth else "unclear"))
            hits.append(result["interval"][0] <= truth <= result["interval"][1])
            if index == 0:
                found.append(result["verdict"] == "better")
                accuracy.append(result["accuracy"])
                discordant.append(np.mean(graph != vote))
        false.append(any(mistakes))
        covered.append(all(hits))
    figures = {
        "accuracy": accuracy,
        "discordant": discordant,
        "false": false,
        "found": found,
        "covered": covered,
    }
    return {name: float(np.mean(values)) for name, values in figures.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", type=int, default=4000, help="for each setting")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng, met = np.random.default_rng(options.seed), True
    print(
        "| Questions | Graphs | True gain | Vote | Discordant | Any false verdict | Gain found | All intervals hold |"
    )
    print("|---" * 8 + "|")
    for questions, costs, gain in SETTINGS:
        got = simulate(rng, questions, costs, gain, options.experiments)
        found = f"{got['found']:.1%}" if gain else ""
        print(
            f"| {questions} | {len(costs)} | {100 * gain:.0f} | {got['accuracy']:.1%} | {got['discordant']:.1%}"
            f" | {got['false']:.1%} | {found} | {got['covered']:.1%} |"
        )
        met &= got["false"] <= 0.06 and (not gain or questions < 300 or got["found"] >= 0.8)
    print(f"\nTargets {'met' if met else 'MISSED'}, in {time.process_time():.0f} s of CPU.")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
