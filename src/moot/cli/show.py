"""moot show"""

import json
import secrets
from argparse import Namespace
from string import ascii_uppercase
from typing import cast

from rich.console import Console
from rich.text import Text

from moot.cli.render import print_result, print_transcript
from moot.cli.terminal import printable
from moot.core.records import QuestionRecord
from moot.core.result import Result
from moot.errors import InputError, suggest
from moot.store import Store, StoredRun
from moot.store.places import attempts_part, items_part
from moot.tracking import Tracker
from moot.workspace import Workspace


def _one_question(store: Store, run: StoredRun, args: Namespace) -> QuestionRecord:
    """An experiment's attempt at one question, in the form of an `ask` run's record."""
    names = [arm["name"] for arm in run.experiment["arms"]]
    if args.question is None or args.graph not in names:
        raise InputError(
            f"{run.id} is an experiment. `moot report` sums it up; for one transcript, give --question ID and "
            f"-g GRAPH. {suggest(args.graph or '', set(names))}"
        )
    for number, arm in enumerate(run.experiment["arms"]):
        for index, item in store.parts(run.id, items_part(arm["data"])) if arm["name"] == args.graph else ():
            if item["id"] == args.question and (attempts := store.part(run.id, attempts_part(number), index)):
                attempts[0]["result"]["run_id"] = run.id
                return cast(
                    QuestionRecord,
                    {**attempts[0], "graph": arm["graph"], "options": run.experiment["options"]},
                )
    raise InputError(
        f"{args.graph} did not run on a question with the id '{args.question}'. See `moot report --csv FILE`."
    )


def main(args: Namespace) -> int:
    store = Store(Workspace().home)
    run = store.run(args.run)
    record = run.question if run.type == "ask" else _one_question(store, run, args)
    if args.trace and run.type != "ask":
        store.put_run(
            StoredRun(secrets.token_hex(6), "ask", record["started"], "done", record, unsynced=True)
        )
        Tracker.of(store.home).notify()
    task, result = record["task"], Result(**record["result"])
    if args.json:
        files = {name: record["graph"].get(name) for name in ("source", "params", "agents", "prompts")}
        print(json.dumps({**result.to_dict(), "task": task, **files}, indent=2))
        return 0
    console = Console()
    choices = [f"{letter}. {text}" for letter, text in zip(ascii_uppercase, task["choices"], strict=False)]
    console.print(Text(printable("\n".join([task["question"], *choices, ""])), "bold"), soft_wrap=True)
    print_transcript(console, result.turns, prompts=args.prompts)
    print_result(console, result, with_text=False)
    return 0
