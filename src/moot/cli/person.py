"""A `human` node's question, asked at the terminal."""

import sys
from typing import Any

from moot.cli.terminal import printable
from moot.errors import InputError


def _line(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    if not (line := sys.stdin.readline()):
        raise InputError("This graph asks a person, but standard input has ended. Run it at a terminal.")
    return line.rstrip("\r\n")


def ask_person(request: dict[str, Any]) -> dict[str, Any]:
    print(printable(f"\n{request['text']}\n\n{request['message']}"), file=sys.stderr)
    while (choice := _line("[y]es, [n]o or [e]dit: ").strip().lower()[:1]) not in ("y", "n", "e"):
        pass
    if choice == "e":
        print("Type the new text, and end it with a line that holds only a full stop.", file=sys.stderr)
        return {"approve": True, "edit": "\n".join(iter(lambda: _line(""), "."))}
    return {"approve": choice == "y", "comment": _line("What is wrong? ") if choice == "n" else ""}
