import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from scripted import Fail

from moot.tracking import tracker
from moot.workspace.mlflow import local_uri, quiet_environment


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
    assert "peer.text" in (files / "prompts/parts/peers.md").read_text()

    (trace,) = client.search_traces(locations=[experiment], run_id=run.info.run_id)
    names = {span.span_id: span.name for span in trace.data.spans}
    calls = [span for span in trace.data.spans if span.span_type == "CHAT_MODEL"]
    assert Counter(names[span.parent_id] for span in calls) == {"open": 2, "talk": 2}
    assert [span.name for span in trace.data.spans if span.span_type == "CHAIN"].count("more") == 2
    assert sorted(json.dumps(span.inputs["messages"], sort_keys=True) for span in calls) == sorted(
        json.dumps(seen.messages, sort_keys=True) for seen in server.seen[1:]
    )
    assert trace.info.token_usage["output_tokens"] == result["tokens"]["completion"]


def test_an_experiment_has_a_child_per_graph_and_its_prompts_can_be_named(
    server, workspace, write, ask, monkeypatch
):
    data = write("q.csv", "question,answer\nA?,42\nB?,1\nC?,42\n")
    monkeypatch.delenv("MOOT_TRACKING")
    command = [sys.executable, "-m", "moot", "run", "--data", data, "-g", "vote", "debate:agents=2,rounds=1"]
    ran = subprocess.run(
        [*command, "--traces", "2", "--base-url", server.url], capture_output=True, text=True, check=True
    )
    assert "MLflow" not in ran.stderr
    for name, value in {**quiet_environment(), "MOOT_TRACKING": "off"}.items():
        monkeypatch.setenv(name, value)
    from mlflow import MlflowClient

    uri = local_uri(workspace / ".moot")
    client = MlflowClient(uri, uri)
    experiment = client.get_experiment_by_name("moot").experiment_id
    runs = {run.info.run_name: run for run in client.search_runs([experiment])}
    parent, debate = runs["q"].info.run_id, runs["debate:agents=2,rounds=1"]
    assert debate.data.tags["mlflow.parentRunId"] == runs["vote"].data.tags["mlflow.parentRunId"] == parent
    assert round(debate.data.metrics["versus_vote.accuracy"], 2) == 0.67
    assert [metric.step for metric in client.get_metric_history(debate.info.run_id, "round_accuracy")] == [
        0,
        1,
    ]
    assert {"report.html", "graphs.json"} <= {file.path for file in client.list_artifacts(parent)}
    assert len(client.search_traces(locations=[experiment], run_id=debate.info.run_id)) == 2

    assert client.register_prompt("moot.solve", "From the registry: {{ question }}").version == 2
    client.set_prompt_alias("moot.solve", "best", 2)
    ask("single:prompt=prompts:/moot.solve@best", "Why?")
    assert server.seen[-1].last == "From the registry: Why?"


@pytest.mark.parametrize(("pulses", "finishes"), [(12, True), (0, False)])
def test_the_writer_is_waited_for_as_long_as_it_gets_on(workspace, monkeypatch, caplog, pulses, finishes):
    script = (
        f"for n in $(seq {pulses}); do touch {tracker.PULSE}; sleep 0.2; done; sleep {0 if pulses else 5}"
    )
    monkeypatch.setattr(tracker, "LONGEST_SILENCE", 1)
    waiting = tracker.Tracker(workspace)
    with subprocess.Popen(["sh", "-c", script], stdin=subprocess.PIPE) as waiting._writer:
        writer = waiting._writer
        waiting.close()
    assert (writer.returncode == 0, "MLflow does not have" not in caplog.text) == (finishes, finishes)


@pytest.mark.skipif(sys.platform != "linux", reason="prlimit is Linux's")
def test_a_database_that_was_being_made_when_the_disk_filled_is_made_again(workspace):
    make = "import sys, pathlib, moot.workspace.mlflow as m; m.prepared_uri(pathlib.Path(sys.argv[1]))"
    argv = [sys.executable, "-B", "-c", make, workspace]
    cut = subprocess.run(["prlimit", "--fsize=200000", *argv], capture_output=True, env=quiet_environment())
    assert (b"OperationalError" in cut.stderr, (workspace / "mlflow.db").exists()) == (True, False)
    subprocess.run(argv, check=True, env=quiet_environment())
    assert (workspace / "mlflow.db").stat().st_size > 200_000
