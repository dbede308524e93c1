import json

import pytest
from langchain_core.callbacks import BaseCallbackHandler, get_usage_metadata_callback
from scripted import CUT, DROP, ENDLESS, GARBAGE, Fail, Say, answering, in_turn

import moot

MISSHAPEN = [
    {},
    {"error": {"message": "upstream"}},
    {"choices": []},
    {"choices": [{"message": None}]},
    {"choices": [{"message": {"content": 4}}]},
    {
        "choices": [{"message": {"content": "Answer: 5"}}],
        "usage": {"prompt_tokens": "a", "completion_tokens": "b"},
    },
]


@pytest.mark.parametrize(
    "fault",
    [Fail(429), Fail(500), Fail(503), DROP, CUT, GARBAGE, *MISSHAPEN, Say(None), Say("late", delay=9)],
)
def test_a_transient_error_is_tried_again_with_the_same_request(ask, server, pauses, fault):
    server.script = in_turn(fault, "Answer: 4")
    result = ask("single", timeout=1)
    assert (result.answer, result.calls, result.failed) == ("4", 1, 0)
    assert server.seen[0].body == server.seen[1].body


def test_retry_after_is_honoured(ask, server, pauses):
    server.script = in_turn(Fail(429, headers={"Retry-After": "7"}), "Answer: 4")
    ask("single")
    assert pauses == [7]


def test_retries_run_out(ask, server, pauses):
    server.script = lambda seen: Fail(500)
    with pytest.raises(moot.RunError, match="HTTP 500"):
        ask("single", retries=2)
    assert len(server.seen) == 3


@pytest.mark.parametrize(
    ("fault", "fix"),
    [
        (Fail(401, "bad key sk-mine"), "OPENAI_API_KEY"),
        (Fail(404, "no such model for sk-mine"), "model's name"),
        (Fail(429, "You exceeded your current quota"), "Add credit"),
    ],
)
def test_a_lasting_fault_fails_at_once_and_hides_the_key(ask, server, monkeypatch, fault, fix):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-mine")
    server.script = lambda seen: fault
    with pytest.raises(moot.InputError, match=fix) as raised:
        ask("single")
    assert len(server.seen) == 1
    assert "sk-mine" not in str(raised.value)


def test_concurrency_caps_the_requests_in_flight(ask, server):
    server.script = lambda seen: Say(answering(1)(seen), delay=0.15)
    ask("vote:agents=9", concurrency=3)
    assert server.most_in_flight == 3


def test_the_call_budget_is_checked_before_the_request(ask, server):
    result = ask("debate", max_calls=7)
    assert (len(server.seen), result.calls, result.stop_reason, result.answer) == (7, 7, "budget", "42")
    assert [turn["seat"] for turn in result.turns] == [0, 1, 2, 3, 4, 0, 1]
    assert "--max-calls" in result.warnings[0]


def test_the_token_budget_is_never_overrun_and_is_not_left_unused(ask, server):
    result = ask("vote:agents=40", max_total_tokens=1000)
    assert result.stop_reason == "budget"
    assert 300 < server.prompt_tokens + server.completion_tokens <= 1000


def test_a_budget_too_small_for_one_call_sends_nothing(ask, server):
    with pytest.raises(moot.RunError, match="--max-total-tokens"):
        ask("vote", max_total_tokens=50)
    assert server.seen == []


def test_missing_usage_is_unknown_not_zero(ask, server):
    server.script = in_turn("Answer: 1", Say("Answer: 1", usage=False))
    result = ask("vote:agents=2")
    assert (result.tokens["prompt"], result.spent["tokens"]) == (None, None)


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_text_in_a_reasoning_field_is_read_unless_it_was_cut_off(ask, server, field):
    extra = {field: "So.\nAnswer: 8\nWait"}
    server.script = in_turn(Say(None, extra={field: "Answer: 8"}), Say(None, finish="length", extra=extra))
    assert [turn["answer"] for turn in ask("vote:agents=2", concurrency=1).turns] == ["8", None]


def test_the_token_limit_goes_in_the_field_that_the_server_takes(ask, server):
    refusal = Fail(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    server.script = lambda seen: refusal if "max_tokens" in seen.body else "Answer: 1"
    ask("vote:agents=2", concurrency=1, reply_tokens=99)
    limits = [{key: value for key, value in seen.body.items() if "tokens" in key} for seen in server.seen]
    assert limits == [{"max_tokens": 99}, {"max_completion_tokens": 99}, {"max_completion_tokens": 99}]


def test_a_refused_system_role_moves_into_the_first_message(ask, server):
    server.script = in_turn(Fail(400, "System role not supported"), "Answer: 1")
    ask("single")
    system, user = server.seen[0].messages
    assert server.seen[1].messages == [
        {"role": "user", "content": f"{system['content']}\n\n{user['content']}"}
    ]


def test_each_agent_can_have_its_own_model_endpoint_and_key(ask, server, other_server, write, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "main-key")
    monkeypatch.setenv("BIG_KEY", "big-key")
    write("moot.yaml", f"endpoints: {{big: {{base_url: '{other_server.url}', api_key_env: BIG_KEY}}}}")
    write("agents/named.yaml", "{endpoint: big, model: large}")
    write("agents/stranger.yaml", f"{{endpoint: '{other_server.url}', model: odd}}")
    result = ask("debate:agents=3,rounds=1,personas=solver,named,stranger", model="small")
    assert [turn["model"] for turn in result.turns] == ["small", "large", "odd"] * 2
    sent = {(seen.body["model"], seen.headers["Authorization"]) for seen in other_server.seen}
    assert sent == {("large", "Bearer big-key"), ("odd", "Bearer none")}
    assert len(server.seen) == 2


def test_one_agents_dead_endpoint_does_not_stop_the_others(ask, write, dead_url):
    write("agents/gone.yaml", f"endpoint: {dead_url}")
    result = ask("debate:agents=3,rounds=1,personas=solver,gone,solver")
    assert (result.votes, result.failed) == ({"42": 2}, 1)


def test_with_several_models_on_offer_one_must_be_named(ask, server):
    server.models = [{"id": "b"}, {"id": "a"}]
    with pytest.raises(moot.InputError, match=r"-m.*a, b"):
        ask("single")


def wordy(seen):
    return f"{seen.mark} " + "and so on " * 100 + f"\nAnswer: {seen.index}"


@pytest.mark.parametrize("listed", [None, 2000])
def test_on_overflow_the_oldest_peer_text_is_cut_and_never_the_question(ask, server, listed):
    server.models = [{"id": "scripted", "max_model_len": listed}]
    overflow = Fail(400, "This model's maximum context length is 2000 tokens.")
    server.script = lambda seen: overflow if len(seen.text) > 6000 else wordy(seen)
    question = "Why? " * 40 + "Say."
    result = ask("debate:agents=3", question)
    assert (result.failed, [turn["flags"] for turn in result.turns]) == (0, [[]] * 6 + [["shortened"]] * 3)
    request = server.request_of(result.turns[-1])
    assert ("[...]" in request.messages[3]["content"], request.text.count(question)) == (True, 3)


def test_a_declared_context_is_kept_to_without_waiting_for_an_error(ask, server, write):
    write("moot.yaml", f"{{endpoint: a, endpoints: {{a: {{base_url: '{server.url}', context: 1500}}}}}}")
    server.script = wordy
    result = ask("debate:agents=3,rounds=1", base_url=None)
    assert (result.turns[-1]["flags"], len(server.seen)) == (["shortened"], 6)


def test_a_question_that_cannot_fit_fails_with_the_fix(ask, server):
    server.script = lambda seen: Fail(400, "the request exceeds the available context size")
    with pytest.raises(moot.RunError, match="longer context"):
        ask("single")


def test_questions_spread_over_replicas_and_each_stays_on_one(server, other_server, dead_url, write):
    write(
        "moot.yaml",
        f"{{endpoint: a, endpoints: {{a: {{base_url: ['{server.url}', '{other_server.url}', '{dead_url}']}}}}}}",
    )
    results = moot.load("debate", agents=2, rounds=1).batch([f"Q{n}?" for n in range(12)])
    here, there = (
        {seen.messages[1]["content"] for seen in replica.seen} for replica in (server, other_server)
    )
    assert (len(here | there), here & there, sum(result.failed for result in results)) == (12, set(), 0)
    assert here and there


def test_a_reply_cut_short_by_a_full_context_is_asked_for_again_with_less(ask, server):
    server.models = [{"id": "scripted", "max_model_len": 1500}]
    server.script = lambda seen: Say("So the", finish="length") if len(seen.text) > 3000 else wordy(seen)
    result = ask("debate:agents=3,rounds=1")
    assert (result.unanswered, result.turns[-1]["flags"], result.calls) == (0, ["shortened"], 9)


@pytest.mark.parametrize(
    ("reply", "limit"), [(ENDLESS, "16 MB"), (Say("x" * 1_000_001), "1,000,000 characters")]
)
def test_a_reply_past_the_limit_is_refused_and_not_asked_for_again(ask, server, reply, limit):
    server.script = lambda seen: reply
    with pytest.raises(moot.RunError, match=limit):
        ask("single")
    assert len(server.seen) == 1


def test_content_in_parts_and_usage_by_halves_are_read(ask, server):
    parts = [{"type": "thinking", "thinking": "Answer: 3"}, {"type": "text", "text": "Answer: 4"}]
    server.script = lambda seen: {"choices": [{"message": {"content": parts}}], "usage": {"prompt_tokens": 9}}
    result = ask("single")
    assert (result.text, result.tokens["completion"]) == ("Answer: 4", None)


def test_langchains_callbacks_see_each_call(ask, server):
    with get_usage_metadata_callback() as counter:
        ask("debate")
    assert (
        counter.usage_metadata["scripted"]["total_tokens"] == server.prompt_tokens + server.completion_tokens
    )


@pytest.mark.parametrize("bypass", ["", "127.0.0.1"])
def test_the_environments_proxy_is_used(ask, server, other_server, monkeypatch, bypass):
    monkeypatch.setenv("http_proxy", other_server.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", bypass)
    ask("single")
    assert (len(server.seen), len(other_server.seen)) == ((1, 0) if bypass else (0, 1))


def test_https_to_a_plain_server_names_the_cause(ask, server):
    with pytest.raises(moot.InputError, match="TLS"):
        ask("single", base_url=server.url.replace("http", "https"))


def test_the_model_is_found_on_a_replica_that_is_up(server, dead_url, write):
    write("moot.yaml", f"{{endpoint: a, endpoints: {{a: {{base_url: ['{dead_url}', '{server.url}']}}}}}}")
    assert moot.load("single").invoke("Q?").turns[0]["model"] == "scripted"


@pytest.mark.parametrize("status", [408, 500, 503, 504])
def test_a_server_that_took_too_long_is_not_a_full_context(ask, server, pauses, status):
    server.script = in_turn(Fail(status, "The upstream took too long to respond."), "Answer: 4")
    assert ask("single").answer == "4"


def test_agents_that_need_the_context_at_once_all_learn_it(ask, server):
    server.models = [{"id": "scripted", "max_model_len": 1500}]
    server.script = lambda seen: Say("So the", finish="length") if len(seen.text) > 3000 else wordy(seen)
    result = ask("debate:agents=3,rounds=1", model="scripted")
    assert ([turn["flags"] for turn in result.turns[3:]], server.listings) == ([["shortened"]] * 3, 1)


def test_a_list_of_models_that_fails_is_not_tried_again_for_each_agent(ask, server, pauses):
    server.models = Fail(500)
    with pytest.raises(moot.InputError, match="Name the model with -m"):
        ask("vote", retries=2)
    assert server.listings == 3


def test_a_server_that_was_mended_is_listed_again(server, pauses, monkeypatch):
    monkeypatch.setattr("moot.models.backends.server.RELIST_AFTER", 0)
    single, served, server.models = moot.load("single", base_url=server.url), server.models, Fail(500)
    with pytest.raises(moot.InputError):
        single.invoke("Q?")
    server.models = served
    assert single.invoke("Q?").turns[0]["model"] == "scripted"


def test_calls_go_through_chat_openai(server):
    class Watcher(BaseCallbackHandler):
        def on_chat_model_start(self, serialized, messages, *, metadata, invocation_params, **rest):
            started.append((invocation_params["_type"], metadata["ls_model_name"]))

    started = []
    moot.load("single", base_url=server.url).invoke("Q?", {"callbacks": [Watcher()]})
    assert started == [("openai-chat", "scripted")]


def test_a_turn_keeps_the_reasoning_the_log_probabilities_and_the_providers_fields(ask, server):
    message = {"content": "Answer: 4", "reasoning": "Two twos.", "signature": "abc", "audio": None}
    token = {"token": "4", "logprob": -0.1, "top_logprobs": [{"token": "5", "logprob": -2.4}]}
    choice = {
        "message": message,
        "finish_reason": "stop",
        "logprobs": {"content": [{**token, "bytes": [52]}]},
    }
    server.script = lambda seen: {"choices": [choice]}
    sent, stored = (ask("debate:agents=2,rounds=1").turns[0] for _ in range(2))
    kept = [sent[name] for name in ("text", "reasoning", "logprobs", "finish_reason", "provider_fields")]
    assert (kept, stored) == (["Answer: 4", "Two twos.", [token], "stop", {"signature": "abc"}], sent)
    assert not any("Two twos" in json.dumps(seen.body) for seen in server.seen)


def test_an_openai_accounts_headers_go_only_where_its_key_goes(ask, server, other_server, write, monkeypatch):
    for name, value in {"ORG_ID": "mine1", "PROJECT_ID": "mine2", "CUSTOM_HEADERS": "X-Own: mine3"}.items():
        monkeypatch.setenv(f"OPENAI_{name}", value)
    write("agents/stranger.yaml", f"endpoint: '{other_server.url}'")
    ask("debate:agents=2,rounds=0,personas=solver,stranger")
    assert [str(place.seen[0].headers).count("mine") for place in (server, other_server)] == [3, 0]
