import json
import shutil

import pytest
from machines import ELSEWHERE, RAY_SETTINGS, ray_cluster
from scripted import Say, answering
from troubled import Weather, command, ending, results, running, stored_marks

pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="the far node needs bubblewrap")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ray_cluster(hidden=tmp_path_factory.getbasetemp()) as started:
        yield started


@pytest.fixture
def on_ray(cluster, postgres, monkeypatch):
    """The flags for a run on the cluster, whose store is from then on a new database."""

    def on_ray():
        for name, value in {**RAY_SETTINGS, "MOOT_STORE": postgres.new_database()}.items():
            monkeypatch.setenv(name, value)
        return ["--ray", cluster.address]

    return on_ray


def test_with_faults_and_a_killed_worker_the_results_are_the_clean_runs(
    cli, write, server, cluster, on_ray, workspace
):
    argv, server.script = command(write, server, 40), (calm := Weather())
    clean = cli(*argv).json
    server.script = weather = Weather(0.2, delay=0.05, mark=150)
    with running([*argv, *on_ray(), "--concurrency", "12", "--timeout", "3"]) as process:
        assert weather.at_mark.wait(200)
        workers = cluster.workers()
        workers[0].kill()
        stored = stored_marks(workspace)
        summary, err = ending(process)
    assert (len(workers), "A worker was lost" in err) == (2, True)
    assert results(summary) == results(clean)
    assert stored_marks(workspace) == set(calm.answered)
    assert {weather.answered[mark] for mark in stored} == {1}
    # Only a request that was in flight in the killed worker is sent again.
    assert summary["spent"]["calls"] == pytest.approx(calm.answered.total(), abs=12)
    assert weather.answered.total() <= calm.answered.total() + 12


def test_the_budget_and_the_endpoints_limit_hold_for_the_whole_cluster(write, server, on_ray, monkeypatch):
    monkeypatch.setenv("OWN_KEY", "sk-own")
    write(
        "moot.yaml", f"endpoints: {{own: {{base_url: '{server.url}', concurrency: 3, api_key_env: OWN_KEY}}}}"
    )
    write("agents/solver.yaml", "endpoint: own")
    server.script = Weather(delay=0.1)
    with running([*command(write, server, 60), *on_ray(), "--max-calls", "250"]) as process:
        out, err = process.communicate(timeout=300)
    assert (process.returncode, "--max-calls" in err) == (1, True)
    assert (len(server.seen), json.loads(out)["spent"]["calls"], server.most_in_flight) == (250, 250, 3)
    assert {seen.headers["Authorization"] for seen in server.seen} == {"Bearer sk-own"}


def test_own_files_the_sandbox_and_the_oracle_work_on_nodes_without_the_workspace(cli, write, server, on_ray):
    def script(seen):
        square = len(seen.messages) > 2 or seen.body["seed"] % 2
        return Say(f"```python\ndef f(x):\n    return {'x * x' if square else 'x + 1'}\n```", delay=0.2)

    rows = [
        {"question": f"Write f, {n}.", "tests": "assert f(3) == 9", "hidden_tests": "assert f(2) == 4"}
        for n in range(12)
    ]
    write("agents/solver.yaml", "system: You are a pirate.")
    data = write("c.jsonl", "\n".join(map(json.dumps, rows)))
    graphs = ("-g", "refine-code:rounds=1", "debate-oracle:agents=2,rounds=1", "--max-samples", "2")
    argv, server.script = ["run", "--data", str(data), *graphs, "--base-url", server.url, "--json"], script
    alone, sent = cli(*argv).json, len(server.seen)
    with running([*argv, *on_ray()]) as process:
        summary, _ = ending(process)
    assert (results(summary), len(server.seen)) == (results(alone), 2 * sent)
    assert any("pirate" in seen.text for seen in server.seen[sent:])
    assert results(cli("report", "--json").json) == results(alone)


def test_another_machine_is_refused_without_postgresql(write, server, on_ray, monkeypatch):
    server.script = lambda seen: Say(answering(1)(seen), delay=600)
    flags = on_ray()
    monkeypatch.delenv("MOOT_STORE")
    with running([*command(write, server), *flags]) as process:
        _, err = process.communicate(timeout=300)
    assert (process.returncode, ELSEWHERE in err, "Set MOOT_STORE" in err) == (2, True, True)


@pytest.mark.parametrize(
    ("flags", "fix"),
    [
        ("--ray {dead}", "ray start --head"),
        ("--ray head", "HOST:PORT"),
        ("--ray ray://{dead}", "HOST:PORT"),
        ("--ray {dead} --workers 0", "at least 1"),
        ("--workers 2", "Add --ray"),
    ],
)
def test_bad_flags_are_refused_before_any_call(cli, write, server, dead_url, flags, fix):
    ran = cli(*command(write, server), *flags.format(dead=dead_url.split("/")[2]).split())
    assert (ran.status, fix in ran.err, server.seen) == (2, True, [])
