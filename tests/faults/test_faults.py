"""Whatever transient trouble a run meets, its results are the clean run's and no stored call is paid twice."""

import resource
import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest
from scripted import Fail, Say
from troubled import FAULTS, Weather, by_chance, command, ending, results, running, stored_marks

from moot.tracking import Tracker


@pytest.fixture
def clean(cli, write, server, workspace, monkeypatch):
    argv, server.script = command(write, server), (weather := Weather())
    with monkeypatch.context() as apart:
        apart.setenv("MOOT_HOME", "clean")
        apart.delenv("MOOT_STORE", raising=False)
        summary = cli(*argv).json
    assert weather.answered.total() == summary["spent"]["calls"] == 12 * (9 + 3)
    return SimpleNamespace(
        argv=argv, results=results(summary), spent=summary["spent"], marks=set(weather.answered)
    )


def wait_for_words(process, words):
    assert any(words in line for line in process.stderr)


@pytest.mark.parametrize("seed", range(2))
def test_a_fifth_of_the_requests_meet_faults(clean, cli, server, workspace, pauses, either_store, seed):
    server.script = weather = Weather(0.2, seed)
    summary = cli(*clean.argv, "--timeout", 3).json
    assert len(weather.faults) >= len(FAULTS) - 1
    assert (results(summary), summary["spent"]) == (clean.results, clean.spent)
    assert (stored_marks(workspace / ".moot"), max(weather.answered.values())) == (clean.marks, 1)


def test_overflow_shortens_a_prompt_or_fails_a_question_and_is_never_a_wrong_answer(cli, write, server):
    def script(seen):
        if "Q0?" in seen.text or (len(seen.messages) > 2 and "[...]" not in seen.text):
            return Fail(400, "This model's maximum context length is 512 tokens.")
        return "So. " * 100 + "\nAnswer: 1"

    server.script = script
    ran = cli(*command(write, server))
    assert [(graph["failed"], graph["accuracy"]) for graph in ran.json["graphs"]] == [(1, 1), (1, 1)]
    assert (ran.status, "longer context" in ran.err) == (1, True)


def test_a_server_restart_outlasts_the_retries_and_not_the_run(clean, cli, server, workspace, pauses):
    server.script = weather = Weather(delay=0.02, mark=40)
    with ThreadPoolExecutor() as threads:
        run = threads.submit(cli, *clean.argv, "--retries", 4, "--concurrency", 4)
        assert weather.at_mark.wait(60)
        server.stop()
        while len(pauses) < 100 and not run.done():
            time.sleep(0.01)
        stored = stored_marks(workspace / ".moot")
        server.start()
    assert results(run.result().json) == clean.results
    assert {weather.answered[mark] for mark in stored} == {1}


def test_a_server_that_stays_away_stops_the_run_and_the_same_command_goes_on(clean, cli, server, pauses):
    weather = Weather()
    server.script = lambda seen: Fail(503) if len(weather.answered) >= 40 else weather(seen)
    ran = cli(*clean.argv, "--patience", 0.5)
    assert (ran.status, "stopped early" in ran.err, "--patience" in ran.err) == (1, True, True)
    server.script = weather
    assert (results(cli(*clean.argv).json), max(weather.answered.values())) == (clean.results, 1)


def test_mlflow_down_costs_one_warning_and_the_run_goes_there_later(clean, workspace, dead_url, monkeypatch):
    monkeypatch.delenv("MOOT_TRACKING")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", dead_url.removesuffix("/v1"))
    with running(clean.argv) as process:
        summary, err = ending(process)
    assert (results(summary), err.count("MLflow could not be updated")) == (clean.results, 1)
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    tracker = Tracker.of(workspace / ".moot")
    tracker.notify(), tracker.close()
    with closing(sqlite3.connect(workspace / ".moot" / "mlflow.db")) as mlflow:
        counts = mlflow.execute("select count(*), (select count(*) from trace_info) from runs").fetchone()
    assert counts == (3, 20)


def fill_disk(process, size):
    """No file of the process may grow past this size."""
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@pytest.mark.skipif(sys.platform != "linux", reason="prlimit is Linux's")
class TestFullDisk:
    def test_the_run_waits_for_room_and_loses_no_reply(self, clean, server):
        server.script = weather = Weather(delay=0.05, mark=40)
        with running([*clean.argv, "--concurrency", "4"]) as process:
            assert weather.at_mark.wait(120)
            fill_disk(process, 1)
            wait_for_words(process, "free space")
            fill_disk(process, resource.RLIM_INFINITY)
            summary, _ = ending(process)
        assert (results(summary), max(weather.answered.values())) == (clean.results, 1)

    def test_without_room_it_says_so_and_the_same_command_goes_on(self, clean, cli, server, workspace):
        server.script = weather = Weather(delay=0.05, mark=40)
        with running([*clean.argv, "--concurrency", "4", "--patience", "0.5"]) as process:
            assert weather.at_mark.wait(120)
            fill_disk(process, 1)
            _, err = process.communicate(timeout=120)
        assert (process.returncode, "free space" in err, "Traceback" in err) == (1, True, False)
        stored = stored_marks(workspace / ".moot")
        assert len(stored) >= len(weather.answered) - 4
        assert results(cli(*clean.argv).json) == clean.results
        assert {weather.answered[mark] for mark in stored} == {1}


def test_a_database_restart_loses_no_reply(clean, server, postgres, monkeypatch):
    monkeypatch.setenv("MOOT_STORE", postgres.new_database())
    server.script = weather = Weather(delay=0.05, mark=40)
    with running([*clean.argv, "--concurrency", "4"]) as process:
        assert weather.at_mark.wait(120)
        postgres.stop()
        try:
            wait_for_words(process, "that it is running")
        finally:
            postgres.start()
        summary, _ = ending(process)
    assert (results(summary), max(weather.answered.values())) == (clean.results, 1)


def test_two_runs_on_one_store_agree_though_the_server_ignores_seeds(write, server, either_store):
    server.script = lambda seen: Say(f"Answer: {seen.index % 3}", delay=0.05)
    argv = [*command(write, server, 30), "--concurrency", "8"]
    with running(argv) as one, running(argv) as other:
        (first, _), (second, _) = ending(one), ending(other)
    assert results(first) == results(second)
    assert first["spent"]["calls"] + second["spent"]["calls"] == len(server.seen)


def test_a_server_that_bears_few_at_once_is_backed_off_from(cli, write, server):
    server.script = lambda seen: Fail(429) if server.in_flight >= 6 else by_chance(seen, delay=0.05)
    summary = cli(*command(write, server, 30)).json
    refused = [seen.index for seen in server.seen if seen.reply is None]
    assert [graph["failed_calls"] for graph in summary["graphs"]] == [0, 0]
    assert sum(index > 100 for index in refused) < 0.1 * len(server.seen)
