import sqlite3

import pytest
from scripted import Say, answering

import moot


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


def test_a_store_from_a_newer_moot_is_refused_untouched(ask, workspace):
    (workspace / ".moot").mkdir()
    path = workspace / ".moot" / "moot.db"
    database = sqlite3.connect(path)
    database.executescript(
        "create table moot_version (version integer); insert into moot_version values (99)"
    )
    database.close()
    before = path.read_bytes()
    with pytest.raises(moot.InputError, match="newer Moot"):
        ask("single")
    assert path.read_bytes() == before
