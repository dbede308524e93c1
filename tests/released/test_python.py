"""The names, keywords and fields that the docs of 49642f6 give in prose. Later releases only add to them."""

import json
from typing import TypedDict

import pytest
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.language_models import FakeListChatModel
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command
from pydantic import BaseModel
from scripted import Fail, answers, calling

import moot
from moot.answers import ends_with_answer, extract, infer_kind, read_value
from moot.tools.langchain import ObjectTool

QUESTION = "What is 6 * 7?"
TASK = {"task": {"question": QUESTION}}
THREAD = {"configurable": {"thread_id": "1"}}


def test_the_exports():
    names = "ChatMoot InputError MootError Pipeline Result RunError State Steps extract load"
    assert [name for name in names.split() if not (name in moot.__all__ and hasattr(moot, name))] == []
    assert [issubclass(error, moot.MootError) for error in (moot.InputError, moot.RunError)] == [True, True]
    assert (isinstance(moot.load(), moot.Pipeline), issubclass(moot.Pipeline, Runnable)) == (True, True)
    with pytest.raises(moot.InputError):
        moot.load("no-such-graph")


def test_the_result(server):
    server.script = answers(42, 41, 42, 42)
    result = moot.load("debate", agents=2, rounds=1, seed=3, concurrency=1).invoke(QUESTION)
    assert isinstance(result, moot.Result)
    expected = {
        "answer": "42",
        "votes": {"42": 2},
        "tie": False,
        "stop_reason": "rounds",
        "calls": 4,
        "failed": 0,
        "unanswered": 0,
        "warnings": [],
        "oracle": False,
        "simulated": False,
        "interrupt": None,
        "graph": "debate:agents=2,rounds=1",
        "kind": "number",
        "seed": 3,
    }
    assert {name: getattr(result, name) for name in expected} == expected
    used = server.prompt_tokens, server.completion_tokens
    assert [result.tokens[name] for name in ("prompt", "completion", "cached")] == [*used, None]
    assert (result.spent["calls"], result.spent["tokens"]) == (4, sum(used))
    (change,) = result.changes
    assert [change[name] for name in ("agent", "round", "before", "after")] == ["solver-2", 1, "41", "42"]
    first, _, *counted = result.turns
    said = [
        counted[1][name] for name in ("node", "round", "agent", "model", "type", "answer", "error", "flags")
    ]
    assert said == ["talk", 1, "solver-2", "scripted", "position", "42", None, []]
    assert (counted[1]["shown"], counted[1]["usage"]["completion"]) == ([first["id"]], 6)
    assert result.ballot == [turn["id"] for turn in counted]
    assert (result.text in [turn["text"] for turn in counted], result.seconds > 0) == (True, True)
    assert json.loads(json.dumps(result.to_dict()))["run_id"] == result.run_id


def test_the_keywords_for_a_server(other_server, write, workspace):
    write("elsewhere/graphs/ours.yaml", "params: {size: 1}\nnodes: {open: {kind: generate, count: $size}}")
    pipeline = moot.load(
        "ours",
        size=2,
        workspace=workspace / "elsewhere",
        track=False,
        base_url=other_server.url,
        api_key="sesame",
        model="large",
        seed=1,
        concurrency=1,
        max_calls=9,
        max_total_tokens=9000,
        reply_tokens=77,
        temperature=0.25,
        timeout=30,
        retries=0,
        patience=0,
        embeddings="overlap",
        docs=workspace,
        unsandboxed=False,
    )
    assert pipeline.invoke(QUESTION).calls == 2
    sent = other_server.seen[0]
    assert [sent.body[name] for name in ("model", "max_tokens", "temperature")] == ["large", 77, 0.25]
    assert sent.headers["Authorization"] == "Bearer sesame"


def test_the_keywords_for_objects(server):
    def load(said):
        model, embeddings = FakeListChatModel(responses=[said]), DeterministicFakeEmbedding(size=8)
        return moot.load("single", model=model, model_name="ours", embeddings=embeddings, seed=1)

    assert [load(said).invoke(QUESTION).answer for said in ("Answer: 1", "Answer: 2")] == ["1", "1"]
    seats = {"critic": FakeListChatModel(responses=["Answer: 7"])}
    debate = moot.load("debate", agents=3, rounds=0, personas=["solver", "solver", "critic"], seats=seats)
    assert debate.invoke(QUESTION).votes == {"42": 2, "7": 1}


def test_the_keys_of_an_input(server):
    single = moot.load("single")
    server.script = answers("argon", 42)
    assert single.invoke({"question": "Which?", "choices": ["nitrogen", "argon"]}).answer == "B"
    assert single.invoke({"question": "Write f.", "kind": "code", "tests": "assert f(1) == 2"}).kind == "code"
    assert "assert f(1) == 2" in server.seen[-1].last


def test_gold_reaches_the_oracle_in_an_input_or_under_configurable(server):
    pipeline = moot.load("debate-oracle", agents=2, rounds=1)
    result = pipeline.invoke({"question": QUESTION, "gold": "42"})
    assert (result.oracle, result.calls) == (True, 2)
    server.seen.clear()
    state = pipeline.graph.invoke(TASK, {"configurable": {"gold": "41"}})
    assert (state["result"]["answer"], len(server.seen)) == ("42", 4)


async def test_the_runnable_methods_work_inside_an_event_loop():
    vote = moot.load("vote", agents=2)
    results = [
        vote.invoke(QUESTION),
        await vote.ainvoke(QUESTION),
        *vote.batch([QUESTION]),
        *await vote.abatch([QUESTION]),
        [so_far async for so_far in vote.astream(QUESTION)][-1],
    ]
    assert [result.votes for result in results] == [{"42": 2}] * 5


def test_a_budget_ends_a_run_and_raises_on_the_bare_graph():
    debate = moot.load("debate", agents=2, max_calls=2)
    result = debate.invoke(QUESTION)
    assert (result.stop_reason, result.answer) == ("budget", "42")
    with pytest.raises(moot.RunError):
        debate.graph.invoke(TASK)


def test_a_run_that_breaks_off_is_a_result_but_raises_as_a_chat_model(server):
    server.script = lambda seen: Fail(400) if len(seen.messages) > 2 else "Answer: 42"
    result = moot.load("debate", agents=2).invoke(QUESTION)
    assert (result.stop_reason, result.answer, result.failed) == ("failed", "42", 2)
    with pytest.raises(moot.RunError):
        moot.ChatMoot("debate", agents=2).invoke(QUESTION)


@pytest.fixture
def vetted(write):
    write(
        "graphs/vetted.yaml",
        "nodes: {draft: {kind: generate, next: ask}, ask: {kind: human, message: Fine?}}",
    )
    return moot.load("vetted")


@pytest.mark.parametrize(
    ("reply", "reason", "answer"),
    [
        (True, "approved", "42"),
        (False, "rejected", "42"),
        ({"comment": "Count again."}, "rejected", "42"),
        ({"edit": "Answer: 43"}, "approved", "43"),
    ],
)
def test_a_person_replies_to_a_pipeline_or_to_the_bare_graph(vetted, reply, reason, answer):
    paused = vetted.invoke(QUESTION)
    request = [paused.interrupt[name] for name in ("node", "question", "message", "answer")]
    assert (paused.stop_reason, request) == ("interrupted", ["ask", QUESTION, "Fine?", "42"])
    assert paused.interrupt["text"] == paused.turns[0]["text"]
    result = vetted.resume(paused, reply)
    assert (result.stop_reason, result.answer) == (reason, answer)

    assert vetted.graph.invoke(TASK, THREAD)["__interrupt__"][0].value["message"] == "Fine?"
    state = vetted.graph.invoke(Command(resume=reply), THREAD)
    assert (state["stop_reason"], state["result"]["answer"]) == (reason, answer)


async def test_a_person_replies_in_async_code(vetted):
    assert (await vetted.aresume(await vetted.ainvoke(QUESTION), True)).stop_reason == "approved"


def test_a_person_interrupts_the_callers_graph(vetted):
    class Ticket(TypedDict):
        question: str
        answer: str

    builder = StateGraph(Ticket).add_node("decide", vetted.as_node()).add_edge(START, "decide")
    graph = builder.compile(checkpointer=InMemorySaver())
    assert graph.invoke({"question": QUESTION}, THREAD)["__interrupt__"][0].value["message"] == "Fine?"
    assert graph.invoke(Command(resume={"edit": "Answer: 43"}), THREAD)["answer"] == "43"


def test_a_node_for_messages():
    node = moot.load("single").as_node("messages", "messages")
    graph = StateGraph(MessagesState).add_node("decide", node).add_edge(START, "decide").compile()
    assert graph.invoke({"messages": [("user", QUESTION)]})["messages"][1].content.endswith("Answer: 42")


def test_steps_beside_a_node_of_ones_own():
    steps, states = moot.Steps(seed=1, kind="number"), []
    builder = StateGraph(moot.State)
    builder.add_node("open", steps.node("generate", count=2))
    builder.add_node("mine", lambda state: states.append(state) or {})
    builder.add_node("tally", steps.node("vote"))
    builder.add_edge(START, "open").add_edge("open", "mine").add_edge("mine", "tally")
    assert steps.compile(builder).invoke(TASK)["result"]["votes"] == {"42": 2}
    (state,) = states
    assert (state["task"]["question"], state["kind"], state["seed"]) == (QUESTION, "number", 1)
    assert [turn["answer"] for turn in state["turns"].values()] == ["42", "42"]


def test_the_chat_model(server):
    class City(BaseModel):
        name: str

    chat = moot.ChatMoot("vote", agents=2)
    reply = chat.invoke(QUESTION)
    facts = reply.response_metadata["moot"]
    assert (facts["answer"], facts["votes"], bool(facts["run_id"])) == ("42", {"42": 2}, True)
    assert reply.usage_metadata["input_tokens"] == server.prompt_tokens
    server.script = lambda seen: calling("City", name="Bern")
    assert chat.with_structured_output(City).invoke("Where?") == City(name="Bern")


def test_reading_answers():
    assert moot.extract("Answer: 3/4", "number") == "0.75"
    assert [extract("Answer: 12", "number", truncated=cut) for cut in (False, True)] == ["12", None]
    assert (read_value("1,250", "number"), read_value("blue", "choice", ["red", "blue"])) == ("1250", "B")
    assert read_value(value="blue", kind="choice", choices=["red", "blue"]) == "B"
    assert [ends_with_answer(f"Six sevens.\nAnswer: 42{end}") for end in ("\n", "")] == [True, False]
    assert infer_kind(QUESTION, ["Answer: 42"]) == "number"
    assert infer_kind("Who wrote Emma?", ["Answer: Jane Austen"]) == "short"


@tool
def glossary(language: str = "en", query: str = "") -> str:
    """Looks a term up."""
    return f"[{language}] {query} is known"


@pytest.mark.parametrize(
    ("search", "found"),
    [
        (ObjectTool.wrap(glossary, argument="query"), "[en] Moot is known"),
        (
            RunnableLambda(lambda text: [Document(f"{text} votes.", metadata={"source": "a"})]),
            "[a] Moot votes.",
        ),
    ],
    ids=["wrapped", "bare"],
)
def test_an_object_as_a_tool(write, search, found):
    write(
        "graphs/g.yaml",
        "nodes: {a: {kind: tool, tool: search, input: question, next: b}, b: {kind: generate}}",
    )
    evidence = moot.load("g", tools={"search": search}).invoke("Moot").turns[0]
    assert (evidence["type"], evidence["text"], evidence["data"]["passed"]) == ("evidence", found, True)
