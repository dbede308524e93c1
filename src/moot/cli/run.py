"""moot run"""

import gc
import json
import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from moot.cli.arguments import model_options
from moot.cli.signals import treat_endings_as_ctrl_c
from moot.cli.tables import print_estimate, print_summary
from moot.core import loop
from moot.errors import InputError
from moot.experiments.data import DataSpec
from moot.experiments.file import ExperimentFile
from moot.experiments.plan import Plan, base_of, make_plan
from moot.models.options import Options
from moot.workspace import Document, Workspace
from moot.workspace.validation import validated


def _data_changes(args: Namespace) -> dict[str, Any]:
    pairs = [text.partition("=") for text in args.column or ()]
    if any(not (field and equals) for field, equals, _ in pairs):
        raise InputError("Write --column as FIELD=NAME, as in --column question=Prompt.")
    changes = {
        "kind": args.kind,
        "sheet": args.sheet,
        "decimal": args.decimal,
        "gold_as": args.gold_as,
        "columns": {field: name for field, _, name in pairs},
    }
    return {key: value for key, value in changes.items() if value}


def _plan(args: Namespace, workspace: Workspace) -> Plan:
    if args.experiment:
        path = workspace.locate("experiments", args.experiment)
        name, fields = path.stem, dict(Document.read(path).validate(ExperimentFile))
    elif args.data and args.graph:
        path, name, fields = None, Path(args.data[0].rpartition(":")[2]).stem, {}
    else:
        raise InputError("Name an experiment (`moot list experiments`), or give --data FILE and -g GRAPH.")
    specs = [DataSpec.parse(text) for text in args.data] if args.data else fields["data"]
    base = Path.cwd() if args.data or not path else base_of(path, specs, workspace)
    changes = {
        "data": [{**spec.model_dump(exclude_defaults=True), **_data_changes(args)} for spec in specs],
        "graphs": args.graph,
        "models": [] if args.model else None,
        "baseline": False if args.no_baseline else None,
        "scorers": args.scorer,
        **{key: getattr(args, key) for key in ("limit", "max_samples", "split_by", "traces")},
    }
    file = validated(
        ExperimentFile, {**fields, **{key: value for key, value in changes.items() if value is not None}}
    )
    return make_plan(name, file, workspace, base, args.model)


@contextmanager
def _fewer_collections() -> Iterator[None]:
    """A run makes many short-lived objects and few cycles. At Python's usual pace, collecting takes a fifth of its CPU."""
    usual = gc.get_threshold()
    gc.set_threshold(30_000, 3, 10)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@_fewer_collections()
def main(args: Namespace) -> int:
    if args.workers is not None and args.ray is None:
        raise InputError("--workers is for a cluster. Add --ray ADDRESS, or use --concurrency.")
    workspace, options = Workspace(), Options.of(**model_options(args))
    plan = _plan(args, workspace)

    from moot.cli.bar import watching
    from moot.experiments.experiment import Experiment
    from moot.experiments.run.cluster import connected
    from moot.experiments.run.estimate import estimate
    from moot.store.places import report_folder

    if args.dry_run:
        guess = loop.wait(estimate(plan, workspace, options))
        if args.json:
            print(json.dumps(guess, indent=2))
        else:
            print_estimate(guess)
        return 0
    experiment = Experiment(plan, workspace, options)
    cluster = connected(args.ray, args.workers, experiment) if args.ray is not None else nullcontext()
    with cluster as workers, watching(experiment.progress):
        if threading.current_thread() is threading.main_thread():
            treat_endings_as_ctrl_c()  # after Ray has set its own handler, which prints a stack
        summary = loop.wait(experiment.conduct(workers))
    if args.json:
        print(json.dumps(summary, indent=2))
    print_summary(
        summary, report_folder(experiment.store.home, experiment.id) / "report.html", quiet=args.json
    )
    return 0 if experiment.status == "done" else 1
