import itertools
import random

import pytest
from scripted import Fail, Say, answering, answers, in_turn

HEARD = {
    "full": {0: {1, 2, 3, 4}, 1: {0, 2, 3, 4}, 2: {0, 1, 3, 4}, 3: {0, 1, 2, 4}, 4: {0, 1, 2, 3}},
    "ring": {0: {4, 1}, 1: {0, 2}, 2: {1, 3}, 3: {2, 4}, 4: {3, 0}},
    "hub": {0: {1, 2, 3, 4}, 1: {0}, 2: {0}, 3: {0}, 4: {0}},
}


@pytest.mark.parametrize("topology", HEARD)
def test_who_sees_what(ask, server, topology):
    result = ask(f"debate:topology={topology}")
    assert result.calls == len(server.seen) == 15
    for turn in result.turns:
        request = server.request_of(turn)
        quoted = [t for t in result.turns if t["text"] in request.last]
        expected = (
            {(turn["round"] - 1, seat) for seat in HEARD[topology][turn["seat"]]} if turn["round"] else set()
        )
        assert {(t["round"], t["seat"]) for t in quoted} == expected
        assert turn["shown"] == [t["id"] for t in quoted]
        anywhere = {t["seat"] for t in result.turns if t["text"] in request.text}
        assert anywhere <= HEARD[topology][turn["seat"]] | {turn["seat"]}


def test_each_request_begins_with_the_agents_last_one(ask, server):
    turns = [turn for turn in ask("debate:rounds=5,agents=3").turns if turn["seat"] == 1]
    for before, after in itertools.pairwise(turns):
        grown = [*server.request_of(before).messages, {"role": "assistant", "content": before["text"]}]
        assert server.request_of(after).messages[:-1] == grown
    assert len(turns) == 6


def test_token_totals_equal_the_servers(ask, server):
    tokens = ask("debate").tokens
    assert tokens == {"prompt": server.prompt_tokens, "completion": server.completion_tokens, "cached": None}


def test_same_seed_gives_the_same_transcript_whatever_order_replies_arrive_in(ask, server, monkeypatch):
    def run(timing, seed):
        monkeypatch.setenv("MOOT_HOME", f"home{timing}")
        delays = random.Random(timing)
        server.script = lambda seen: Say(answering(seen.body["seed"] % 3)(seen), delay=delays.random() / 30)
        result = ask("debate:agents=4", seed=seed)
        assert result.spent["calls"] == 12
        return result.turns, result.answer, result.votes

    assert run(0, seed=5) == run(1, seed=5) == run(2, seed=5) != run(3, seed=6)


def test_the_hubs_answer_is_final(ask, server):
    server.script = answers(1, 2, 2, 7, 2, 2)
    result = ask("debate:agents=3,rounds=1,topology=hub", concurrency=1)
    assert (result.answer, result.votes) == ("7", {"7": 1})
    assert result.changes == [{"agent": "solver-1", "round": 1, "before": "1", "after": "7"}]


def test_a_ring_of_two_shows_the_peer_once(ask, server):
    result = ask("debate:agents=2,rounds=1,topology=ring")
    assert server.request_of(result.turns[2]).last.count(result.turns[1]["text"]) == 1


def test_thinking_is_not_passed_on(ask, server):
    server.script = lambda seen: "<think>hidden plan</think>Answer: 4"
    assert ask("debate:agents=2,rounds=1").calls == 4
    assert not any("hidden plan" in seen.text for seen in server.seen)


def test_until_agreed_stops_early_and_the_default_does_not(ask, server):
    server.script = answers(1, 2, 2, 2, 2, 2, 2, 2, 2)
    early = ask("debate:agents=3,until=agreed", concurrency=1)
    assert (early.calls, early.stop_reason) == (6, "agreed")
    full = ask("debate:agents=3", concurrency=1)
    assert (full.calls, full.stop_reason) == (9, "rounds")


def test_an_agent_whose_call_fails_keeps_its_position_and_speaks_again(ask, server):
    server.script = lambda seen: Fail(400) if seen.index == 4 else answering(42)(seen)
    result = ask("debate:agents=3", concurrency=1)
    assert (result.calls, result.failed, result.votes) == (8, 1, {"42": 3})
    assert "solver-2" in result.warnings[0]
    assert result.turns[1]["id"] in result.turns[6]["shown"]


def test_a_round_in_which_every_call_fails_ends_the_run_with_what_there_is(ask, server):
    server.script = lambda seen: Fail(400) if seen.index >= 3 else answering(42)(seen)
    result = ask("debate:agents=3")
    assert (result.answer, result.stop_reason, result.failed, len(server.seen)) == ("42", "failed", 3, 6)


def test_template_syntax_in_questions_and_replies_stays_text(ask, server):
    odd = "{{ 7*7 }} {% raw %} $agents ${x} {question}"
    server.script = lambda seen: f"{odd} {seen.mark}\nAnswer: 1"
    ask("debate:agents=2,rounds=1", f"Q {odd}")
    assert f"Q {odd}" in server.seen[0].last
    assert f"{odd} mark" in server.seen[-1].last


def test_sharing_only_answers_leaves_the_notes_whole(ask, server, write):
    write(
        "graphs/g.yaml",
        """
        nodes:
          study: {kind: generate, writes: notes, prompt: cot, next: open}
          open: {kind: generate, count: 2, next: talk}
          talk: {kind: exchange, share: answers, reads: [study, positions]}
        """,
    )
    note, _, peer, *_, last = ask("g").turns
    sent = server.request_of(last).last
    assert (note["text"] in sent, peer["text"] in sent) == (True, False)


def test_key_points_do_not_vote(ask, write):
    write(
        "graphs/g.yaml",
        """
        nodes:
          open: {kind: generate, count: 2, next: talk}
          talk: {kind: exchange, share: key-points, next: tally}
          tally: {kind: vote, reads: talk, next: {split: again}}
          again: {kind: generate}
        """,
    )
    result = ask("g")
    assert (result.stop_reason, len(result.ballot)) == ("agreed", 2)


def test_one_failed_call_among_locked_agents_does_not_end_the_run(ask, server):
    server.script = in_turn("Answer: 1", "Answer: 1", "Answer: 2", Fail(400), "Answer: 1")
    result = ask("debate-conformist:agents=3", concurrency=1)
    assert (result.stop_reason, result.failed, result.votes) == ("rounds", 1, {"1": 3})
