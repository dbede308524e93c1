"""A `human` node's question, asked at the terminal."""

import sys

from moot.cli.terminal import printable
from moot.core.json import JsonObject
from moot.core.result import Interrupt
from moot.errors import InputError


def how_to_resume(run_id: str) -> str:
    return f"`moot resume {run_id}` with --approve, --reject COMMENT or --edit TEXT"


def ask_person(request: Interrupt, run_id: str) -> JsonObject:
    def line(prompt: str) -> str:
        print(prompt, end="", file=sys.stderr, flush=True)
        if not (typed := sys.stdin.readline()):
            print(file=sys.stderr)
            raise InputError(
                f"This graph asks a person, but standard input has ended. The run waits: go on by {how_to_resume(run_id)}."
            )
        return typed.rstrip("\r\n")

    print(printable(f"\n{request['text']}\n\n{request['message']}"), file=sys.stderr)
    while (choice := line("[y]es, [n]o or [e]dit: ").strip().lower()[:1]) not in ("y", "n", "e"):
        pass
    if choice == "e":
        print("Type the new text, and end it with a line that holds only a full stop.", file=sys.stderr)
        return {"approve": True, "edit": "\n".join(iter(lambda: line(""), "."))}
    return {"approve": choice == "y", "comment": line("What is wrong? ") if choice == "n" else ""}
