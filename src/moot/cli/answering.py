"""One question at the terminal: its progress, a person's replies and its result."""

import json
from argparse import Namespace
from collections.abc import Callable

from rich.console import Console

from moot.cli.person import ask_person
from moot.cli.progress import Progress
from moot.cli.render import print_result, print_transcript
from moot.cli.terminal import printable
from moot.core.result import Result
from moot.engine.execution import OnEvent


def see_through(
    begin: Callable[[OnEvent], Result], resume: Callable[..., Result], args: Namespace, *, asking: bool = True
) -> int:
    """Without `asking`, a run that comes to wait for a person is shown as it stands."""
    progress = Progress()
    with progress.live():
        result = begin(progress.note)
    while result.interrupt and asking:
        reply = ask_person(result.interrupt, result.run_id)
        with progress.live():
            result = resume(result, reply, on_event=progress.note)
    if args.json:
        print(json.dumps(result.to_dict(), indent=2))
        for warning in result.warnings:
            Console(stderr=True).out(printable(warning), highlight=False)
    else:
        console = Console()
        console.print()
        if args.transcript:
            print_transcript(console, result.turns)
        print_result(console, result, with_text=not args.transcript)
    return 1 if result.stop_reason == "failed" else 0
