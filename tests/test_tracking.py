import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

from scripted import Fail

from moot.tracking import local_uri, quiet_environment


def test_runs_reach_mlflow_even_those_it_was_down_for(server, other_server, workspace, monkeypatch):
    def ask(*argv):
        command = [
            sys.executable,
            "-m",
            "moot",
            "ask",
            "Q " * 4000,
            "--base-url",
            server.url,
            "--json",
            *argv,
        ]
        return subprocess.run(command, capture_output=True, text=True, check=True)

    monkeypatch.delenv("MOOT_TRACKING")
    other_server.script = lambda seen: Fail()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", other_server.url)
    missed = ask("-g", "single")
    assert missed.stderr.count("MLflow could not be updated") == 1
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    ran = ask("-g", "debate:agents=2,rounds=1")
    assert "MLflow" not in ran.stderr
    result = json.loads(ran.stdout)

    for name, value in quiet_environment().items():
        monkeypatch.setenv(name, value)
    from mlflow import MlflowClient

    client = MlflowClient(local_uri(workspace / ".moot"))
    experiment = client.get_experiment_by_name("moot").experiment_id
    run, earlier = client.search_runs([experiment])
    assert earlier.data.tags["moot.run_id"] == json.loads(missed.stdout)["run_id"]
    assert (run.info.status, run.data.params["agents"], run.data.params["model"]) == (
        "FINISHED",
        "2",
        "scripted",
    )
    assert (run.data.metrics["calls"], run.data.metrics["prompt_tokens"]) == (4, result["tokens"]["prompt"])
    files = Path(client.download_artifacts(run.info.run_id, ""))
    assert "kind: exchange" in (files / "graph.yaml").read_text()
    assert "peer.text" in (files / "prompts/debate/update.md").read_text()

    (trace,) = client.search_traces(locations=[experiment], run_id=run.info.run_id)
    names = {span.span_id: span.name for span in trace.data.spans}
    calls = [span for span in trace.data.spans if span.span_type == "CHAT_MODEL"]
    assert Counter(names[span.parent_id] for span in calls) == {"open": 2, "talk": 2}
    assert [span.name for span in trace.data.spans if span.span_type == "CHAIN"].count("more") == 2
    assert sorted(json.dumps(span.inputs["messages"], sort_keys=True) for span in calls) == sorted(
        json.dumps(seen.messages, sort_keys=True) for seen in server.seen[1:]
    )
    assert trace.info.token_usage["output_tokens"] == result["tokens"]["completion"]
