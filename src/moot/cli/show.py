"""moot show"""

import json
from argparse import Namespace
from string import ascii_uppercase

from rich.console import Console
from rich.text import Text

from moot.cli.render import print_result, print_transcript
from moot.cli.terminal import printable
from moot.result import Result
from moot.store import Store
from moot.workspace import Workspace


def main(args: Namespace) -> int:
    record = Store(Workspace().home).run(args.run).record
    task, result = record["task"], Result(**record["result"])
    if args.json:
        files = {name: record["graph"][name] for name in ("source", "params", "agents", "prompts")}
        print(json.dumps({**result.to_dict(), "task": task, **files}, indent=2))
        return 0
    console = Console()
    choices = [f"{letter}. {text}" for letter, text in zip(ascii_uppercase, task["choices"], strict=False)]
    console.print(Text(printable("\n".join([task["question"], *choices, ""])), "bold"), soft_wrap=True)
    print_transcript(console, result.turns, prompts=args.prompts)
    print_result(console, result, with_text=False)
    return 0
