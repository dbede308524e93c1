"""Moot beside its rivals, on the same debate (5 agents, 2 rounds) against a stand-in server in another process.

Usage: python benchmarks/speed.py [cpu] [rivals] [busy] [scale] [--questions N]

Each command starts in an empty folder, so set-up, imports, scoring, the report and MLflow all count.
"""

import json
import sqlite3
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import httpx
from rig.meter import Reading, measure

from moot.workspace.mlflow import quiet_environment

CALLS, CHAIN, SLOTS, REPLY_SECONDS = 15, 3, 64, 0.5
PAIRS = 5
ALONE = ("--no-baseline", "--concurrency", str(SLOTS))
ENVIRONMENT = {
    name: value
    for name, value in quiet_environment().items()
    if not name.startswith(("MOOT_", "OPENAI_", "PYTHON"))
} | {"PYTHONPATH": str(Path(__file__).parent), "MLFLOW_TRACKING_URI": ""}

_ONE_AT_A_TIME = """
import json, sys, time, moot
debate, times = moot.load("debate", base_url=sys.argv[1], model="stand-in"), []
for number in range(10):
    began = time.perf_counter()
    debate.invoke(f"What is {number} + 4?")
    times.append(time.perf_counter() - began)
print(json.dumps(times))
"""


@dataclass(frozen=True)
class Trial:
    reading: Reading
    calls: int
    busy: float
    traces: int


@contextmanager
def stand_in(seconds: float) -> Iterator[str]:
    argv = [sys.executable, "-m", "rig.server", str(seconds), str(SLOTS)]
    with subprocess.Popen(argv, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}/v1"
        finally:
            server.kill()


def trial(url: str, questions: int, *argv: str) -> Trial:
    with tempfile.TemporaryDirectory() as name:
        folder, traces = Path(name), 0
        rows = (
            {"question": f"A shop had {n + 4} pens and sold {n} of them. How many are left?", "answer": "4"}
            for n in range(questions)
        )
        (folder / "q.jsonl").write_text("\n".join(map(json.dumps, rows)))
        reading = measure([sys.executable, *argv], folder, ENVIRONMENT)
        for path in folder.rglob("mlflow.db"):
            with closing(sqlite3.connect(path)) as database:
                (traces,) = database.execute("select count(*) from trace_info").fetchone()
    return Trial(reading, traces=traces, **httpx.get(url.replace("/v1", "/stats")).json())


def moot(url: str, questions: int, *flags: str) -> Trial:
    run = ["-m", "moot", "run", "--data", "q.jsonl", "-g", "debate", "--base-url", url, "-m", "stand-in"]
    return trial(url, questions, *run, *flags)


def _milliseconds(made: Trial, questions: int) -> float:
    assert made.calls == CALLS * questions, f"{made.calls} calls were made"
    return 1000 * made.reading.cpu / made.calls


def _rival(name: str, url: str, questions: int) -> Trial:
    return trial(url, questions, "-m", "rig.rivals", name, url, "q.jsonl", str(SLOTS))


def cpu(questions: int) -> None:
    """In turns, since a shared machine's speed drifts by more than the margin."""
    print(f"\nCPU for each call, over {questions:,} questions")
    ratios = []
    with stand_in(0.02) as url:
        for _ in range(PAIRS):
            ours = _milliseconds(moot(url, questions, *ALONE), questions)
            theirs = _milliseconds(_rival("autogen", url, questions), questions)
            ratios.append(ours / theirs)
            print(f"moot {ours:.2f} ms, autogen {theirs:.2f} ms: {ratios[-1]:.3f}", flush=True)
    print(f"The median of {PAIRS} ratios: {median(ratios):.3f}")


def rivals(questions: int) -> None:
    with stand_in(0.02) as url:
        trials = {
            "moot": moot(url, questions, *ALONE),
            "moot, all traced": moot(url, questions, *ALONE, "--traces", str(questions)),
            **{name: _rival(name, url, questions) for name in ("bare", "langgraph", "autogen", "autolog")},
        }
    print(f"\nCPU for each call, over {questions:,} questions, one run of each")
    print(f"{'':<18}{'ms':>7}{'/ autogen':>11}{'/ autolog':>11}{'traced':>9}")
    for name, made in trials.items():
        ratios = "".join(
            f"{made.reading.cpu / trials[rival].reading.cpu:>11.3f}" for rival in ("autogen", "autolog")
        )
        print(f"{name:<18}{_milliseconds(made, questions):>7.2f}{ratios}{made.traces / questions:>9.0%}")


def busy(questions: int) -> None:
    print(f"\nA server with {SLOTS} slots and {REPLY_SECONDS} s replies, over {questions:,} questions")
    with stand_in(REPLY_SECONDS) as url:
        for flags in (ALONE, ("--no-baseline",), ("-g", "vote")):
            made = moot(url, questions, *flags)
            print(f"{' '.join(flags):<36}{made.calls:>8,} calls, {made.busy:.1%} busy", flush=True)
        first, *times = json.loads(trial(url, 0, "-c", _ONE_AT_A_TIME, url).reading.output)
    ratios = [seconds / (CHAIN * REPLY_SECONDS) for seconds in (first, median(times), max(times))]
    print(
        "One question against its longest chain: first {:.3f}, then median {:.3f}, most {:.3f}".format(
            *ratios
        )
    )


def scale(questions: int) -> None:
    with stand_in(0.02) as url:
        small, large = (moot(url, n, "--no-baseline").reading for n in (questions, 10 * questions))
    print(f"\nFrom {questions:,} to {10 * questions:,} questions")
    for name, unit, size in (
        ("seconds", "s", 1),
        ("cpu", "s", 1),
        ("own_memory", "MB", 1e6),
        ("all_memory", "MB", 1e6),
    ):
        before, after = (getattr(reading, name) / size for reading in (small, large))
        print(f"{name:<12}{before:>8.1f} to {after:>6.1f} {unit:<3}{after / before:>7.2f}x")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cpu, rivals, busy, scale)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)} (default: all)")
    parser.add_argument("--questions", type=int, default=1000)
    args = parser.parse_args()
    for name in args.parts or parts:
        parts[name](args.questions)
        sys.stdout.flush()
