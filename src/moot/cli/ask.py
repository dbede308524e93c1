"""moot ask"""

import json
import sys
from argparse import Namespace

from moot.cli.arguments import model_options
from moot.cli.terminal import printable
from moot.models.options import Options
from moot.spec import load_spec
from moot.tasks import MAX_QUESTION_CHARACTERS, make_task
from moot.workspace import Workspace


def main(args: Namespace) -> int:
    question = sys.stdin.read(MAX_QUESTION_CHARACTERS + 1) if args.question == "-" else args.question
    task = make_task({"question": question, "kind": args.kind, "choices": args.choice})
    workspace, options = Workspace(), Options.of(**model_options(args))
    spec = load_spec(args.graph, workspace)

    # Only now, so that a mistake in the input is reported at once.
    from rich.console import Console

    from moot.cli.progress import live_progress
    from moot.cli.render import print_result, print_transcript
    from moot.engine.pipeline import connect

    pipeline = connect(spec, workspace, options)
    with live_progress() as progress:
        result = pipeline.invoke(task, observer=progress)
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
