"""One experiment, run cleanly and then under trouble."""

import json
import subprocess
import sys
import threading
from collections import Counter
from contextlib import contextmanager
from random import Random

from scripted import CUT, DROP, GARBAGE, Fail, Say, answering
from sqlalchemy import select

from moot.store.connection import Database
from moot.store.schema import calls

FAULTS = (
    Fail(429, headers={"Retry-After": "0"}),
    Fail(500),
    Fail(503),
    Say("too late", delay=600),
    DROP,
    CUT,
    GARBAGE,
    Say(None),
)


def by_chance(seen, delay=0):
    """The same request gets the same reply, of a length and an answer that vary."""
    dice = Random(seen.body["seed"])
    return Say("Well. " * dice.randrange(40) + answering(dice.choice((1, 1, 2)))(seen), delay=delay)


class Weather:
    """A script that meets a share of the requests with a fault, by a seed and whatever their order."""

    def __init__(self, share=0, seed=0, delay=0, mark=None):
        self._share, self._seed, self._delay, self._mark = share, seed, delay, mark
        self._tries, self.faults, self.answered = Counter(), Counter(), Counter()
        self.at_mark = threading.Event()

    def __call__(self, seen):
        self._tries[seen.mark] += 1
        dice = Random(f"{self._seed} {seen.mark} {self._tries[seen.mark]}")
        if dice.random() < self._share:
            self.faults[kind := dice.randrange(len(FAULTS))] += 1
            return FAULTS[kind]
        self.answered[seen.mark] += 1
        if self.answered.total() == self._mark:
            self.at_mark.set()
        return by_chance(seen, self._delay)


def command(write, server, questions=12):
    rows = (json.dumps({"question": f"Q{n}?", "answer": "1"}) for n in range(questions))
    data = write("q.jsonl", "\n".join(rows))
    graphs = ("-g", "vote:agents=3", "debate:agents=3,rounds=1", "--max-samples", "9")
    return ["run", "--data", str(data), *graphs, "--base-url", server.url, "--json"]


def results(summary):
    """All but the run's id, its clock times and its bill."""
    return {key: value for key, value in summary.items() if key not in ("run_id", "latency", "spent")}


def stored_marks(home):
    with Database(home).connect() as connection:
        texts = [reply["message"]["content"] for reply in connection.scalars(select(calls.c.reply))]
    return {text.partition("I reason as ")[2].partition(".")[0] for text in texts}


@contextmanager
def running(argv):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "moot", *argv], **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def ending(process):
    out, err = process.communicate(timeout=300)
    assert process.returncode == 0, err
    return json.loads(out), err
