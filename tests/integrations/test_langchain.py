import json
from typing import TypedDict

import pytest
from langchain.agents import create_agent
from langchain_core.caches import InMemoryCache
from langchain_core.callbacks import BaseCallbackHandler, get_usage_metadata_callback
from langchain_core.documents import Document
from langchain_core.language_models import FakeListChatModel
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command
from pydantic import BaseModel
from scripted import Fail, calling, in_turn

import moot
from moot.engine.results import summarize
from moot.tools.langchain import ObjectTool


@pytest.fixture(autouse=True)
def endpoint(server, workspace, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)


def test_it_pipes_after_a_template_with_callbacks_and_tags(server):
    class Watcher(BaseCallbackHandler):
        def on_chat_model_start(self, serialized, messages, *, tags, metadata, **rest):
            started.append(("mine" in tags, metadata["team"]))

    started = []
    chain = ChatPromptTemplate([("system", "Be terse."), ("user", "What is {sum}?")]) | moot.load(
        "vote", agents=2
    )
    result = chain.invoke(
        {"sum": "6 * 7"}, {"callbacks": [Watcher()], "tags": ["mine"], "metadata": {"team": "a"}}
    )
    assert (result.answer, started) == ("42", [(True, "a")] * 2)
    assert [message["role"] for message in server.seen[0].messages] == ["system", "user"]
    assert "Be terse." in server.seen[0].messages[0]["content"]


async def test_a_stream_grows_turn_by_turn_and_ends_in_the_result():
    debate = moot.load("debate", agents=2, rounds=1)
    expected = [(1, "running"), (2, "running"), (3, "running"), (4, "running"), (4, "rounds")]
    assert [(len(part.turns), part.stop_reason) for part in debate.stream("Q?")] == expected
    assert [(len(part.turns), part.stop_reason) async for part in debate.astream("Q?")] == expected
    assert [result.answer for result in await debate.abatch(["A?", "B?"])] == ["42", "42"]


def test_a_stream_keeps_count_without_summing_up_all_turns_each_time(server, monkeypatch):
    summed = []
    monkeypatch.setattr("moot.engine.run_context.summarize", lambda *run: summed.append(1) or summarize(*run))
    server.script = lambda seen: Fail(400) if seen.index == 1 else "Answer: 1"
    *parts, final = moot.load("vote", agents=6, concurrency=1).stream("Q?")
    assert ([part.calls for part in parts], len(summed)) == ([1, 1, 2, 3, 4, 5], 2)
    for name in ("turns", "tokens", "spent", "failed"):
        assert getattr(parts[-1], name) == getattr(final, name)


def test_langchains_cache_keeps_differently_set_graphs_apart():
    cache = InMemoryCache()
    one, two = (FakeListChatModel(responses=[f"Answer: {number}"]) for number in (1, 2))
    chats = [moot.ChatMoot("single", model=model, cache=cache) for model in (one, two)]
    chats.append(moot.ChatMoot("single", model=one, cache=cache, stop=[":"]))
    assert [chat.invoke("Q?").text for chat in chats] == ["Answer: 1", "Answer: 2", "Answer"]


def test_history_reaches_the_agents_and_the_critic_and_usage_is_counted_once(server):
    with get_usage_metadata_callback() as counted:
        reply = moot.ChatMoot("refine", rounds=1).invoke(
            [("user", "I am Zed."), ("ai", "Hi."), ("user", "Who am I?")]
        )
    assert [message["role"] for message in server.seen[0].messages] == ["system", "user", "assistant", "user"]
    assert all("I am Zed." in seen.text for seen in server.seen)
    total = server.prompt_tokens + server.completion_tokens
    assert [usage["total_tokens"] for usage in (reply.usage_metadata, *counted.usage_metadata.values())] == [
        total
    ] * 2


def test_in_an_agent_the_agents_vote_on_tool_calls_and_on_structured_output(server):
    class Total(BaseModel):
        value: int

    def add(a: int, b: int) -> int:
        """Adds."""
        used.append((a, b))
        return a + b

    used = []
    first = [
        calling("add", a=9, b=9),
        calling("add", a=2, b=3),
        "No idea.",
        calling("add", b=3.0, a=2),
        calling("rm", a=1),
    ]
    second = [calling("Total", value=value) for value in (4, 5, 5, 5, 6)]
    server.script = in_turn(*first, *second)
    agent = create_agent(moot.ChatMoot("vote", concurrency=1), [add], response_format=Total)
    assert agent.invoke({"messages": [("user", "2 + 3?")]})["structured_response"] == Total(value=5)
    assert (used, server.seen[5].messages[-1]["role"], server.seen[5].last) == ([(2, 3)], "tool", "5")


def test_most_agents_replying_in_words_outvote_a_tool_call(server):
    server.script = in_turn(
        calling("add"), calling("add"), "Good morning to you.", "Morning, friend.", "Hello there."
    )
    reply = moot.ChatMoot("vote", concurrency=1).bind_tools([{"name": "add", "parameters": {}}]).invoke("Hi.")
    assert (reply.tool_calls, bool(reply.content)) == ([], True)


def test_json_that_never_matches_exactly_gives_the_most_typical(server):
    replies = [
        {"city": city, "why": why}
        for city, why in (("Rome", "big"), ("Oslo", "cold north"), ("Oslo", "cold"))
    ]
    server.script = in_turn(*map(json.dumps, replies))
    reply = moot.ChatMoot("vote:agents=3").invoke("Where?", response_format={"type": "json_object"})
    assert json.loads(reply.content)["city"] == "Oslo"


def test_a_graph_is_a_tool():
    tool = moot.load("vote").as_tool()
    message = tool.invoke({"type": "tool_call", "id": "1", "name": tool.name, "args": {"question": "Q?"}})
    assert (tool.name, message.artifact.votes, "Answer: 42" in message.content) == (
        "moot_vote",
        {"42": 5},
        True,
    )


def test_a_tool_gives_no_text_that_waits_for_a_person_or_comes_from_a_broken_run(server, write):
    write(
        "graphs/vetted.yaml",
        "nodes: {a: {kind: generate, next: b}, b: {kind: vote, next: c}, c: {kind: human}}",
    )
    with pytest.raises(moot.RunError, match="waits for a person"):
        moot.load("vetted").as_tool().invoke({"question": "Q?"})
    server.script = lambda seen: Fail(400) if len(seen.messages) > 2 else "Answer: 1"
    with pytest.raises(moot.RunError, match="did not finish"):
        moot.load("debate").as_tool().invoke({"question": "Q?"})


def test_as_a_node_it_pauses_and_resumes_on_the_users_checkpointer(server, write):
    class Theirs(TypedDict):
        question: str
        answer: str

    def theirs():
        builder = StateGraph(Theirs).add_node("moot", moot.load("g").as_node()).add_edge(START, "moot")
        return builder.compile(saver)

    write("graphs/g.yaml", "nodes: {a: {kind: generate, count: 3, next: b}, b: {kind: human}}")
    saver, thread = InMemorySaver(), {"configurable": {"thread_id": "t"}}
    assert theirs().invoke({"question": "Q?"}, thread)["__interrupt__"][0].value["answer"] == "42"
    assert theirs().invoke(Command(resume={"edit": "Answer: 7"}), thread)["answer"] == "7"
    assert len(server.seen) == 3


def test_their_retriever_is_the_search_tool(server):
    class Library(BaseRetriever):
        def _get_relevant_documents(self, query):
            return [Document("The hall seats 90.", metadata={"source": "hall.pdf"})]

    moot.load("refine-facts", tools={"search": Library()}).invoke("Report.")
    assert ("hall.pdf" in server.seen[2].last, "seats 90" in server.seen[2].last) == (True, True)


def test_a_wrapped_tool_keeps_its_settings(write):
    @tool
    def look(where: str = "here", what: str = "") -> str:
        """Looks."""
        return f"{what} {where}"

    write(
        "graphs/g.yaml", "nodes: {t: {kind: tool, tool: look, input: question, next: a}, a: {kind: generate}}"
    )
    result = moot.load("g", tools={"look": ObjectTool.wrap(look, argument="what")}).invoke("Q?")
    assert result.turns[0]["text"] == "Q? here"
