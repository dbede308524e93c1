"""Early stopping, replayed over recorded samples through the real `vote` graph.

Usage: python benchmarks/stopping.py [DATA_FOLDER] [--shuffles N] [--all]
"""

import argparse
import gzip
import json
import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from moot import loop
from moot.engine.compiler import compile_graph
from moot.models.backend import Backend, Limits
from moot.models.calls import Call, Reply
from moot.models.gateway import Gateway
from moot.models.options import Options
from moot.spec import load_spec
from moot.store import Store
from moot.workspace import Workspace

GOAL = ["agents=10", "stop=lead,lead=2,agents=40"]
OTHERS = ["agents=5", "agents=40", "stop=lead,lead=3,agents=40"]
OTHERS += [f"stop={rule},agents=40" for rule in ("beta", "window", "exact")]


class Recording(Backend):
    """Gives the i-th call of a question the i-th of its shuffled samples."""

    def __init__(self) -> None:
        super().__init__(None, Limits(64, None, 0))
        self.samples: list[str] = []

    async def default_model(self) -> str:
        return "recorded"

    async def send(self, call: Call) -> Reply:
        return Reply(self.samples.pop(), False, {"prompt": None, "completion": None, "cached": None})


async def replay(rows: list[dict[str, Any]], settings: list[str], shuffles: int, home: Path) -> None:
    workspace, recording = Workspace(), Recording()
    gateway = Gateway(Options.of(), workspace.settings, Store(home))
    gateway.router.backend = lambda endpoint, model: recording
    accuracy, samples = defaultdict(list), defaultdict(list)
    for setting in settings:
        graph = compile_graph(load_spec(f"vote:{setting}", workspace), gateway)
        for shuffle in range(shuffles):
            for row in rows:
                recording.samples = [sample["text"] for sample in row["samples"]]
                random.Random(f"{shuffle}|{row['id']}").shuffle(recording.samples)
                task = {"question": row["question"], "choices": row["choices"]}
                state = await graph.ainvoke({"task": task, "seed": shuffle})
                accuracy[setting].append(state["result"]["answer"] == row["gold"])
                samples[setting].append(len(state["turns"]))
        print(
            f"vote:{setting:<28} {fmean(samples[setting]):5.2f} samples  {fmean(accuracy[setting]):.2%}",
            flush=True,
        )
    fixed, lead = (100 * fmean(accuracy[setting]) for setting in GOAL)
    print(
        f"lead 2 against a fixed 10: {lead - fixed:+.2f} points (goal: within 0.5, with 4.5 samples or fewer)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--shuffles", type=int, default=20)
    parser.add_argument("--all", action="store_true", help="every rule, not just the two of the goal")
    args = parser.parse_args()
    with gzip.open(args.data / "samples/gpt35-exams.jsonl.gz", "rt") as lines, TemporaryDirectory() as home:
        rows = [json.loads(line) for line in lines]
        loop.wait(replay(rows, GOAL + (OTHERS if args.all else []), args.shuffles, Path(home)))


if __name__ == "__main__":
    main()
