import pytest
from scripted import Fail, Say, answering, answers, calling, in_turn

import moot


@pytest.mark.parametrize(
    ("params", "script", "calls", "reason"),
    [
        ("stop=none", [1] * 5, 5, "done"),
        ("stop=lead,agents=40", [1, 1], 2, "lead"),
        ("stop=lead,agents=40", [1, 2, 1, 2, 2, 2], 6, "lead"),
        ("stop=lead,lead=3,agents=4", [1, 2, 1, 2], 4, "cap"),
        ("stop=beta,agents=40", [1] * 4, 4, "beta"),
        ("stop=window,agents=40", [1, 1, 1, 1, 2] + [1] * 5, 10, "window"),
        ("stop=exact,agents=7", [1, 1, 2, 1, 1], 5, "exact"),
    ],
)
def test_stopping_rules(ask, server, params, script, calls, reason):
    server.script = answers(*script)
    result = ask(f"vote:{params}", concurrency=1)
    assert (result.calls, len(server.seen), result.stop_reason) == (calls, calls, reason)


def test_samples_of_every_wave_get_one_prompt_and_their_own_seeds(ask, server):
    server.script = answers(1, 2, 1, 1)
    ask("vote:stop=lead,agents=9", concurrency=1)
    assert len({seen.text for seen in server.seen}) == 1
    seeds = {seen.body["seed"] for seen in server.seen}
    assert len(seeds) == 4
    assert all(0 <= seed < 2**31 for seed in seeds)


def test_equivalent_answers_vote_together_and_a_non_answer_never_votes(ask, server):
    cut = Say("First we take 9 and then", finish="length")
    server.script = in_turn(
        "Answer: $1,250.00", "Answer: 9", r"\boxed{1{,}250}", "I cannot help with that.", cut
    )
    result = ask("vote", concurrency=1)
    assert (result.answer, result.votes, result.unanswered, result.kind) == (
        "1250",
        {"1250": 2, "9": 1},
        2,
        "number",
    )
    assert "--reply-tokens" in result.warnings[0]


def test_a_tie_is_flagged_and_broken_by_the_seed(ask, server):
    server.script = lambda seen: answering(seen.index % 2)(seen)
    results = [ask("vote:agents=2", seed=seed) for seed in range(10)]
    assert all(result.tie for result in results)
    assert {result.answer for result in results} == {"0", "1"}


def test_choices_are_lettered_and_read(ask, server):
    server.script = lambda seen: "Answer: blue"
    assert ask("single", {"question": "The sky?", "choices": ["red", "blue"]}).answer == "B"
    assert "A. red\nB. blue" in server.seen[0].last


def test_free_text_gives_the_most_central_reply(ask, server):
    server.script = in_turn("the cat sat down", "a dog ran off and sat", "the cat ran off and sat down")
    result = ask("vote:agents=3", {"question": "Write a line.", "kind": "text"}, concurrency=1)
    assert result.answer == "the cat ran off and sat down"


def test_one_failed_agent_is_reported_and_the_others_go_on(ask, server):
    server.script = lambda seen: Fail(500) if seen.index == 2 else answering(42)(seen)
    result = ask("vote", concurrency=1, retries=0)
    assert (result.votes, result.failed, result.unanswered) == ({"42": 4}, 1, 0)
    assert "HTTP 500" in result.turns[2]["error"]


@pytest.mark.parametrize("graph", ["vote", "self-consistency", "parliament"])
def test_identical_samples_draw_a_warning(ask, server, graph):
    server.script = lambda seen: "The same long reasoning. " * 10 + "\nAnswer: 3"
    assert "identical text" in ask(graph).warnings[0]


def test_seats_read_notes_by_name(ask, server, write):
    write(
        "graphs/study.yaml",
        """
        nodes:
          study: {kind: generate, writes: notes, seats: [{name: terms}, {name: topic}], next: use}
          use: {kind: generate, seats: [{reads: study.terms}, {reads: study}, {}]}
        """,
    )
    terms, topic, *users = ask("study").turns
    assert [turn["shown"] for turn in users] == [[terms["id"]], [terms["id"], topic["id"]], []]
    assert topic["text"] not in server.request_of(users[0]).text
    assert terms["text"] in server.request_of(users[0]).text


def test_one_rambling_first_reply_does_not_settle_the_kind(ask, server, write):
    write("graphs/g.yaml", "nodes: {a: {kind: generate, count: 3, order: sequential}}")
    server.script = in_turn(
        "Sums are a fine old thing, and people love them dearly. " * 5, "Answer: 42", "Answer: 42.0"
    )
    result = ask("g")
    assert (result.kind, result.votes) == ("number", {"42": 2})


@pytest.mark.parametrize(
    ("texts", "calls", "votes"),
    [
        (["It is safe to go there.", "it is  safe to go there.", "No."], 2, [2]),
        (
            ["It is safe to go there.", "It is not safe to go there.", "It is now safe to go there."],
            3,
            [1, 1, 1],
        ),
    ],
)
def test_stopping_and_voting_agree_on_which_texts_are_equal(ask, server, texts, calls, votes):
    server.script = lambda seen: texts[seen.index]
    result = ask("vote:agents=3,stop=lead", {"question": "Is it safe?", "kind": "text"}, concurrency=1)
    assert (result.calls, list(result.votes.values())) == (calls, votes)


def test_stopping_goes_by_the_vote_on_tool_calls_too(server):
    server.script = lambda seen: calling("add", a=1 if seen.index else 1.0)
    chat = moot.ChatMoot("vote:agents=5,stop=lead", base_url=server.url).bind_tools(
        [{"name": "add", "parameters": {}}]
    )
    assert chat.invoke("Q?").response_metadata["moot"]["calls"] == 2
