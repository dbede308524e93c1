import asyncio
import json

import pytest
from langchain_core.caches import InMemoryCache
from langchain_core.language_models import BaseChatModel, FakeListChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver

import moot


def test_any_chat_model_will_do():
    result = moot.load("debate", model=FakeListChatModel(responses=["Answer: 391"]), rounds=3).invoke(
        "17 * 23?"
    )
    assert (result.answer, result.text, len(result.turns)) == ("391", "Answer: 391", 20)


async def test_it_works_inside_a_running_loop_both_ways(server):
    vote = moot.load("vote", base_url=server.url)
    assert vote.invoke("Q?").answer == "42"
    assert [result.calls for result in await asyncio.gather(vote.ainvoke("A?"), vote.ainvoke("B?"))] == [5, 5]


def test_one_pipeline_outlives_many_loops(server):
    single = moot.load("single", base_url=server.url)
    assert [asyncio.run(single.ainvoke("Q?")).answer for _ in range(2)] == ["42", "42"]


async def test_a_users_model_runs_on_the_users_loop():
    loops = []

    class Watcher(BaseChatModel):
        _llm_type = "watcher"
        _generate = None

        async def _agenerate(self, messages, stop=None, run_manager=None):
            loops.append(asyncio.get_running_loop())
            return ChatResult(generations=[ChatGeneration(message=AIMessage("Answer: 1"))])

    await moot.load("single", model=Watcher()).ainvoke("Q?")
    assert loops == [asyncio.get_running_loop()]


def test_a_chat_model_is_stored_only_under_a_name():
    def spent(**name):
        return (
            moot.load("single", model=FakeListChatModel(responses=["1"]), seed=1, **name)
            .invoke("Q?")
            .spent["calls"]
        )

    assert [spent(), spent(), spent(model_name="mine"), spent(model_name="mine")] == [1, 1, 1, 0]


def test_a_chat_models_own_seed_and_cache_cannot_collapse_the_samples(server):
    chat = ChatOpenAI(
        model="m", base_url=server.url, api_key="k", seed=3, temperature=0.2, cache=InMemoryCache()
    )
    moot.load("vote", model=chat, concurrency=1).invoke("Q?")
    assert len({seen.body["seed"] for seen in server.seen}) == 5
    assert {seen.body["temperature"] for seen in server.seen} == {0.2}


def test_the_graph_is_a_real_langgraph(server):
    graph = moot.load("debate", base_url=server.url, agents=2, rounds=1).graph
    edges = {(edge.source, edge.data, edge.target) for edge in graph.get_graph().edges}
    assert {("more", "again", "talk"), ("more", "done", "tally"), ("talk", None, "more")} <= edges
    steps = [next(iter(update)) for update in graph.stream({"task": {"question": "Q?"}})]
    assert steps == ["open", "more", "talk", "more", "tally"]


def test_the_bare_graph_resumes_from_a_checkpoint_and_keeps_its_budget(server):
    builder = moot.load("debate", base_url=server.url, agents=2, rounds=1).graph.builder
    graph, thread = (
        builder.compile(InMemorySaver(), interrupt_before=["talk"]),
        {"configurable": {"thread_id": 1}},
    )
    assert len(graph.invoke({"task": "Q?"}, thread)["turns"]) == 2
    state = graph.invoke(None, thread)
    assert (state["result"]["answer"], len(server.seen)) == ("42", 4)
    assert json.loads(json.dumps(state)) == state
    with pytest.raises(moot.RunError, match="budget"):
        moot.load("debate", base_url=server.url, max_calls=6).graph.invoke({"task": "Q?"})
    assert len(server.seen) == 10


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"round": 3}, "Did you mean 'rounds'"),
        ({"concurrency": 0}, "concurrency"),
        ({"model": 3}, "chat model"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(moot.InputError, match=message):
        moot.load("debate", **settings)


@pytest.mark.parametrize(
    "wrap", [lambda chat: chat.with_retry(), lambda chat: chat.bind(top_p=0.5).with_fallbacks([chat])]
)
def test_a_wrapped_chat_model_gets_its_seeds_and_tools_too(server, wrap):
    chat = wrap(ChatOpenAI(model="m", base_url=server.url, api_key="k", cache=InMemoryCache()))
    moot.ChatMoot("vote", model=chat, concurrency=1).bind_tools([{"name": "add", "parameters": {}}]).invoke(
        "Q?"
    )
    assert len({seen.body["seed"] for seen in server.seen if seen.body["tools"]}) == 5


def test_messages_can_be_one_string(ask, server):
    assert ask("single", {"messages": "Why?"}).answer == "42"
    assert server.seen[0].last.startswith("Why?")


@pytest.mark.parametrize(
    ("extra", "message"), [({"chat": "hi"}, "as `messages`"), ({1: 2, "z": 3}, "input '1'")]
)
def test_a_stray_input_is_named(ask, extra, message):
    with pytest.raises(moot.InputError, match=message):
        ask("single", {"question": "Q?", **extra})
