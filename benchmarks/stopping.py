"""Early stopping, replayed over recorded samples.

Usage: python benchmarks/stopping.py [DATA_FOLDER] [--blocks N] [--all]

Each sample's answer is read once, and the replay uses the stopping and voting code that the `vote`
graph uses. The first shuffle of the goal's rule also goes through the graph itself, which must agree.
"""

import argparse
import gzip
import json
import random
from operator import eq
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from langchain_core.language_models import FakeListChatModel

import moot
from moot.voting import Ballot, Stopping, plurality

SHUFFLES = 20
FIXED, LEAD = (Stopping("none"), 10), (Stopping("lead", lead=2), 40)  # each with its cap
OTHERS = [(Stopping("none"), 5), (Stopping("none"), 40), (Stopping("lead", lead=3), 40)]
OTHERS += [(Stopping("beta"), 40), (Stopping("window"), 40), (Stopping("exact"), 40)]

Row = dict[str, Any]


def shuffled(row: Row, shuffle: int) -> list[Row]:
    samples = list(row["samples"])
    random.Random(f"{shuffle}|{row['id']}").shuffle(samples)
    return samples[::-1]


def vote(row: Row, shuffle: int, rule: tuple[Stopping, int]) -> tuple[str | None, int]:
    ballots, taken = [Ballot(sample["read"]) for sample in shuffled(row, shuffle)], 0
    (stopping, cap), lot = rule, f"{shuffle}|{row['question'].strip()}"
    while wave := stopping.wave(tally := plurality(ballots[:taken], eq, lot), [1] * (cap - taken)):
        taken += wave
    return None if tally.winner is None else ballots[tally.winner].answer, taken


def check_against_graph(rows: list[Row]) -> None:
    chat = FakeListChatModel(responses=[""])
    with TemporaryDirectory() as folder:
        graph = moot.load(
            "vote:stop=lead,lead=2,agents=40",
            model=chat,
            seed=0,
            concurrency=1,
            workspace=folder,
            track=False,
        ).graph
        for row in rows:
            chat.responses, chat.i = [sample["text"] for sample in shuffled(row, 0)], 0
            state = graph.invoke({"task": {"question": row["question"], "choices": row["choices"]}})
            if (state["result"]["answer"], len(state["turns"])) != vote(row, 0, LEAD):
                raise SystemExit(f"The graph and the replay differ on {row['id']}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--blocks", type=int, default=10, help=f"how many times to take {SHUFFLES} shuffles")
    parser.add_argument("--all", action="store_true", help="every rule, not just the two of the goal")
    args = parser.parse_args()
    with gzip.open(args.data / "samples/gpt35-exams.jsonl.gz", "rt") as lines:
        rows = [json.loads(line) for line in lines]
    for row in rows:
        for sample in row["samples"]:
            sample["read"] = moot.extract(sample["text"], "choice", row["choices"])
    check_against_graph(rows)
    accuracy = {}
    for stopping in [FIXED, LEAD, *(OTHERS if args.all else [])]:
        shuffles = [range(SHUFFLES * block, SHUFFLES * (block + 1)) for block in range(args.blocks)]
        blocks = [
            [(row["gold"], *vote(row, n, stopping)) for n in block for row in rows] for block in shuffles
        ]
        accuracy[stopping] = [100 * fmean(gold == answer for gold, answer, _ in block) for block in blocks]
        samples = fmean(taken for block in blocks for *_, taken in block)
        print(f"{stopping}: {samples:.2f} samples, {fmean(accuracy[stopping]):.2f}%", flush=True)
    gaps = [lead - fixed for lead, fixed in zip(accuracy[LEAD], accuracy[FIXED], strict=True)]
    print(
        f"lead 2 against a fixed 10: {fmean(gaps):+.2f} points; by block:", *(f"{gap:+.2f}" for gap in gaps)
    )


if __name__ == "__main__":
    main()
