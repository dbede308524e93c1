import asyncio
import os
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from scripted import Say, answering
from sqlalchemy import inspect

import moot
from moot.core import loop
from moot.store import Store, StoredRun
from moot.store.connection import Database

pytestmark = pytest.mark.usefixtures("either_store")


def test_a_rerun_is_charged_in_full_and_spends_nothing(ask, server):
    first, second = ask("debate"), ask("debate")
    assert (second.calls, second.tokens, second.turns) == (first.calls, first.tokens, first.turns)
    assert second.spent == {"calls": 0, "tokens": 0}
    assert len(server.seen) == 15


def test_graphs_share_their_openings_and_their_early_rounds(ask):
    spent = [
        ask(graph).spent["calls"]
        for graph in ("single", "vote", "debate", "debate:rounds=5", "vote:agents=7")
    ]
    assert spent == [1, 4, 10, 15, 2]


def test_another_seed_model_or_temperature_is_another_call(ask):
    changes = [{}, {"seed": 2}, {"seed": None}, {"seed": None}, {"model": "other"}, {"temperature": 0.1}]
    assert [ask("single", **change).spent["calls"] for change in changes] == [1] * 6


def test_another_endpoint_is_another_call_with_the_same_seed(ask, server, other_server):
    ask("single")
    ask("single", base_url=other_server.url)
    assert server.seen[0].body == other_server.seen[0].body


def test_a_slot_that_repeats_a_request_gets_a_new_sample(ask, server, write):
    write("graphs/twice.yaml", "nodes: {a: {kind: generate, next: b}, b: {kind: generate}}")
    ask("twice")
    first, second = server.seen
    assert first.messages == second.messages
    assert first.body["seed"] != second.body["seed"]


def test_identical_calls_in_flight_are_sent_once(server):
    server.script = lambda seen: Say(answering(1)(seen), delay=0.1)
    results = moot.load("vote", base_url=server.url, seed=1).batch(["Q?"] * 3)
    assert ([result.calls for result in results], len(server.seen)) == ([5, 5, 5], 5)


def test_the_key_is_sent_and_never_stored(ask, server, workspace, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    ask("single")
    assert server.seen[0].headers["Authorization"] == "Bearer sk-very-secret"
    assert not any(b"very-secret" in path.read_bytes() for path in (workspace / ".moot").iterdir())


def test_a_key_passed_as_an_argument_is_not_stored_either(ask, server, workspace):
    ask("single", api_key="sk-very-secret")
    assert server.seen[0].headers["Authorization"] == "Bearer sk-very-secret"
    assert not any(b"very-secret" in path.read_bytes() for path in (workspace / ".moot").iterdir())


def test_any_text_comes_back_as_it_went_in(workspace):
    store, value = Store(workspace), {"text": "nul \0, half \ud83d, \N{GRINNING FACE}, '; --", "big": 10**30}
    store.put_call("k", value)
    store.put_part("run", "part", 3, [value])
    store.put_run(StoredRun("run", "ask", 1.7e9 + 0.123456, "done", value))
    assert (store.get_call("k"), list(store.parts("run", "part"))) == (value, [(3, [value])])
    assert store.run("ru") == StoredRun("run", "ask", 1.7e9 + 0.123456, "done", value)


def test_the_first_reply_to_be_stored_stands(workspace):
    one, other = Store(workspace), Store(workspace)
    assert (one.put_call("k", {"n": 1}), other.put_call("k", {"n": 2})) == ({"n": 1}, {"n": 1})


def test_many_may_make_the_store_at_once(workspace):
    homes = [workspace / (str(n) if os.getenv("MOOT_STORE") else "one") for n in range(6)]
    with ThreadPoolExecutor(6) as threads:
        replies = threads.map(lambda n: Store(homes[n]).put_call("k", {"n": n}), range(6))
    assert len({reply["n"] for reply in replies}) == 1


def test_each_machine_sends_only_its_own_runs_to_mlflow(workspace):
    here, there = Store(workspace / "here"), Store(workspace / "there")
    here.put_run(StoredRun("a", "ask", 1, "done", {}, unsynced=True))
    assert (here.unsynced(), there.unsynced()) == (["a"], [])


def test_a_store_from_a_newer_moot_is_refused_untouched(ask, workspace):
    (workspace / ".moot").mkdir()
    with Database(workspace / ".moot").connect() as connection:
        connection.exec_driver_sql("create table moot_version (version integer)")
        connection.exec_driver_sql("insert into moot_version values (99)")
        before = {path: path.read_bytes() for path in (workspace / ".moot").iterdir()}
        with pytest.raises(moot.InputError, match="newer Moot") as raised:
            ask("single")
        assert inspect(connection).get_table_names() == ["moot_version"]
    assert before == {path: path.read_bytes() for path in before}
    assert "very-secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("url", "fix"),
    [
        ("very-secret", "postgresql://user@host"),
        ("mysql://a:very-secret@127.0.0.1/b", "postgresql://user@host"),
        ("postgres://a:very-secret@{dead}/b?password=very-secret", "that it is running"),
    ],
)
def test_a_wrong_store_is_named_without_its_password(cli, monkeypatch, dead_url, url, fix):
    monkeypatch.setenv("MOOT_STORE", url.format(dead=dead_url.split("/")[2]))
    ran = cli("list", "runs")
    assert (ran.status > 0, fix in ran.err, "very-secret" in ran.err) == (True, True, False)


@pytest.mark.parametrize("command", [("ask", "Q?"), ("run", "--data", "q.csv", "--no-baseline")])
def test_a_locked_file_holds_up_no_other_work(cli, server, workspace, write, monkeypatch, command):
    monkeypatch.delenv("MOOT_STORE", raising=False)
    write("q.csv", "question,answer\nQ?,1\n")
    Store(workspace / ".moot")
    other = sqlite3.connect(workspace / ".moot/moot.db", isolation_level=None, check_same_thread=False)
    server.script = lambda seen: (seen.index or other.execute("BEGIN EXCLUSIVE")) and "Answer: 1"
    with ThreadPoolExecutor() as threads, closing(other):
        asking = threads.submit(cli, *command, "-g", "vote", "--base-url", server.url)
        while not (server.completion_tokens or asking.done()):
            time.sleep(0.01)
        # A blocked loop would wait for the lock for a minute.
        loop.start(asyncio.sleep(0.3)).result(timeout=30)
        assert not asking.done()
        other.execute("COMMIT")
    assert asking.result().status == 0
