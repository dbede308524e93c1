"""Sending MLflow the runs that it lacks."""

from moot.store import StoredRun
from moot.tracking.client import Client
from moot.tracking.experiments import export_experiment
from moot.tracking.questions import export_question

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
