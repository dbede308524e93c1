"""moot ask"""

import sys
from argparse import Namespace
from pathlib import Path

from moot.cli.arguments import model_options
from moot.models.options import Options
from moot.spec import load_spec
from moot.spec.tasks import MAX_QUESTION_CHARACTERS, make_task
from moot.tools.code import check_tests
from moot.workspace import Workspace
from moot.workspace.documents import read_text


def _piped() -> str:
    return sys.stdin.buffer.read(4 * MAX_QUESTION_CHARACTERS + 4).decode("utf-8-sig", "surrogateescape")


def main(args: Namespace) -> int:
    question = _piped() if args.question == "-" else args.question
    tests = read_text(Path(args.tests)) if args.tests else None
    if tests is not None:
        check_tests(tests)  # the engine checks too, but takes an empty file for no tests
    task = make_task({"question": question, "kind": args.kind, "choices": args.choice, "tests": tests})
    workspace, options = Workspace(), Options.of(**model_options(args))
    spec = load_spec(args.graph, workspace)

    # Only now, so that a mistake in the input is reported at once.
    from moot.cli.answering import see_through
    from moot.engine import Pipeline
    from moot.engine.services import Services

    pipeline = Pipeline(spec, Services(workspace, options))
    return see_through(
        lambda on_event: pipeline.invoke({**task, "gold": args.gold}, on_event=on_event),
        pipeline.resume,
        args,
    )
