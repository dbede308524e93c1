"""The writer process: whenever its input stirs, it sends MLflow the runs that it lacks."""

import os
import signal
import sys
from pathlib import Path

from filelock import FileLock

from moot.store import Store, StoredRun
from moot.tracking.client import Client
from moot.tracking.experiments import export_experiment
from moot.tracking.questions import export_question
from moot.workspace.mlflow import tracking_uri

_MOST_FAILURES = 3


def _export(client: Client, run: StoredRun) -> None:
    if run.mlflow_run is not None:
        client.discard(run)
    client.store.mark_synced(run.id, "", whole=False)
    exported = (export_question if run.type == "ask" else export_experiment)(client, run)
    client.store.mark_synced(run.id, f"{client.experiment}/runs/{exported}", whole=True)


def sync(client: Client) -> None:
    """Newest first, so that a run which MLflow always rejects cannot hold up later ones."""
    failures: list[Exception] = []
    for run_id in reversed(client.store.unsynced()):
        try:
            if len(failures) < _MOST_FAILURES:
                _export(client, client.store.run(run_id))
        except Exception as error:
            failures.append(error)
    if failures:
        raise failures[0]


def main(home: Path) -> None:
    # Ctrl-C reaches the whole process group. The parent decides what it means for the writer.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Linking a prompt to a run ignores the client's own address and takes the global one.
    os.environ["MLFLOW_TRACKING_URI"] = tracking_uri(home)
    warned = False
    client: Client | None = None
    while os.read(sys.stdin.fileno(), 1 << 16):
        try:
            with FileLock(home / "mlflow.lock"):
                client = client or Client(Store(home))
                sync(client)
        except Exception as error:  # whatever goes wrong in MLflow, the runs are safe in the store
            if not warned:
                warned = True
                cause = " ".join(str(error).split())[:200]
                print(
                    f"moot: MLflow could not be updated ({cause}). The run is stored and goes there with "
                    "the next one. Check MLFLOW_TRACKING_URI.",
                    file=sys.stderr,
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
