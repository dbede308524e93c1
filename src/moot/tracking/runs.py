"""A stored run as an MLflow run."""

import json
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Metric, Param
from mlflow.tracing.client import TracingClient

from moot.store import Store, StoredRun
from moot.tracking.traces import log_trace
from moot.tracking.tracker import local_uri

_STATUS = {"done": "FINISHED", "failed": "FAILED", "cancelled": "KILLED"}
_LONGEST_PARAM = 500


def _name(key: str) -> str:
    return re.sub(r"[^\w\-. /]", "_", key)


def graph_files(graph: Mapping[str, Any]) -> dict[str, str]:
    """The files that decided what a graph sent."""
    return {
        "graph.yaml": graph["source"],
        **{f"graphs/{name}.yaml": text for name, text in graph["graphs"].items()},
        **{f"prompts/{name}.md": text for name, text in graph["prompts"].items()},
        **{f"agents/{name}.json": json.dumps(agent, indent=2) for name, agent in graph["agents"].items()},
    }


class Exporter:
    def __init__(self, store: Store) -> None:
        self._store = store
        given = os.environ.get("MLFLOW_TRACKING_URI")
        uri = given or local_uri(store.home)
        self._client, self._tracing = MlflowClient(uri), TracingClient(uri)
        name = os.environ.get("MLFLOW_EXPERIMENT_NAME") or "moot"
        found = self._client.get_experiment_by_name(name)
        if found and found.lifecycle_stage != "active":
            self._client.restore_experiment(found.experiment_id)
        artifacts = None if given else (store.home / "artifacts").as_uri()
        self._experiment: str = (
            found.experiment_id if found else self._client.create_experiment(name, artifacts)
        )

    def sync(self) -> None:
        for run_id in self._store.unsynced():
            run = self._store.run(run_id)
            if run.mlflow_run and self._client.search_runs(
                [self._experiment], f"run_id = '{run.mlflow_run}'"
            ):
                self._client.delete_run(run.mlflow_run)  # half written when MLflow last failed
            self._export(run)

    def _log(self, run_id: str, at: float, params: Mapping[str, Any], metrics: Mapping[str, Any]) -> None:
        """Long values are cut here, and stand whole in the artifacts."""
        self._client.log_batch(
            run_id,
            params=[Param(_name(k), str(v)[:_LONGEST_PARAM]) for k, v in params.items() if v is not None],
            metrics=[
                Metric(_name(k), float(v), int(at * 1000), 0) for k, v in metrics.items() if v is not None
            ],
        )

    def _upload(self, run_id: str, files: Mapping[str, str]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            for name, text in files.items():
                path = Path(folder, name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8")
            self._client.log_artifacts(run_id, folder)

    def _export(self, run: StoredRun) -> None:
        record = run.record
        result, graph, task = record["result"], record["graph"], record["task"]
        ended = run.started + result["seconds"]
        tags = {"moot.run_id": run.id, "moot.answer": str(result["answer"])[:_LONGEST_PARAM]}
        tags["moot.stop_reason"] = result["stop_reason"]
        created = self._client.create_run(self._experiment, int(run.started * 1000), tags, graph["name"])
        run_id = created.info.run_id
        self._store.mark_synced(run.id, run_id, whole=False)
        params = {
            **record["options"],
            **graph["params"],
            "graph": graph["name"],
            "question": task["question"],
            "oracle": result["oracle"] or None,
            "kind": result["kind"],
            "seed": result["seed"],
            "model": ", ".join(sorted({turn["model"] for turn in result["turns"] if turn["model"]})),
        }
        votes = list(result["votes"].values())
        metrics = {
            **{name: result[name] for name in ("calls", "failed", "unanswered", "seconds")},
            **{f"{name}_tokens": count for name, count in result["tokens"].items()},
            **{f"spent_{name}": count for name, count in result["spent"].items()},
            "changes_of_mind": len(result["changes"]),
            "agreement": votes[0] / (sum(votes) + result["unanswered"]) if votes else None,
        }
        self._log(run_id, ended, params, metrics)
        self._upload(
            run_id, {**graph_files(graph), "result.json": json.dumps({"task": task, **result}, indent=2)}
        )
        log_trace(self._tracing, self._experiment, run_id, run.started, record)
        self._client.set_terminated(run_id, _STATUS[run.status], int(ended * 1000))
        self._store.mark_synced(run.id, run_id, whole=True)
