"""A run that waits for a person lives in the store alone."""

import asyncio
import gc
import io
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from langchain_core.callbacks import get_usage_metadata_callback
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import FakeListChatModel
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command
from scripted import answers

import moot
from moot.engine.recorder import RecordedRun
from moot.store import Store

GRAPH = """
nodes:
  draft: {kind: generate, next: ask}
  ask: {kind: human, next: {rejected: more}}
  more: {kind: repeat, times: 3, next: {again: mend}}
  mend: {kind: revise, prompt: mend, next: ask}
"""
THREAD = {"configurable": {"thread_id": "t"}}


@pytest.fixture(autouse=True)
def files(write, server):
    write("graphs/g.yaml", GRAPH)
    write("prompts/mend.md", "Mend it: {{ critiques[0].text }}")
    server.script = answers(1, 2, 3, 4)


@pytest.fixture
def load(server):
    return lambda **options: moot.load("g", base_url=server.url, **options)


def elsewhere(code):
    """What another process prints as JSON."""
    ran = subprocess.run([sys.executable, "-c", f"import json, moot\n{code}"], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)


@pytest.mark.slow
@pytest.mark.usefixtures("either_store")
def test_it_is_begun_by_one_process_and_ended_by_another(load, server):
    run_id = elsewhere(f"print(json.dumps(moot.load('g', base_url='{server.url}').invoke('Q?').run_id))")
    again = load().resume(run_id, {"comment": "Too low."})
    assert (again.interrupt["answer"], server.seen[1].last) == ("2", "Mend it: Too low.")
    last = elsewhere(f"print(json.dumps(moot.load('g').resume('{run_id}', True).to_dict()))")
    assert (last["run_id"], last["answer"], last["stop_reason"]) == (run_id, "2", "approved")
    assert (last["calls"], last["spent"]["calls"], len(server.seen)) == (2, 2, 2)


@pytest.mark.slow
def test_a_langgraph_interrupt_is_resumed_by_another_process_on_the_same_checkpointer(server, cli):
    def step(given):
        return elsewhere(
            "from langgraph.checkpoint.sqlite import SqliteSaver\nfrom langgraph.types import Command\n"
            "with SqliteSaver.from_conn_string('threads.db') as saver:\n"
            f"    graph = moot.load('g', base_url='{server.url}', checkpointer=saver).graph\n"
            f"    graph.invoke({given}, {THREAD})\n"
            f"    state = graph.get_state({THREAD})\n"
            "print(json.dumps([state.next, state.values['result']]))"
        )

    assert step("{'task': 'Q?'}") == [["ask"], None]
    ahead, result = step("Command(resume={'edit': 'Answer: 7'})")
    assert (ahead, result["answer"], len(server.seen)) == ([], "7", 1)
    assert [(run["status"], run["answer"]) for run in cli("list", "runs", "--json").json["runs"]] == [
        ("done", "7")
    ]


def test_the_command_line_leaves_a_run_waiting_and_takes_it_up(cli, server, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    left = cli("ask", "Q?", "-g", "g", "--base-url", server.url)
    (run,) = cli("list", "runs", "--json").json["runs"]
    assert (left.status, run["status"], f"moot resume {run['run_id']}" in left.err) == (2, "waiting", True)
    assert f"moot resume {run['run_id']}" in cli("show").out
    again = cli("resume", run["run_id"][:5], "--reject", "Too low.", "--json").json
    assert (again["stop_reason"], again["interrupt"]["answer"]) == ("interrupted", "2")
    monkeypatch.setattr("sys.stdin", io.StringIO("n\nStill low.\ny\n"))
    assert cli("resume", run["run_id"], "--json").json["answer"] == "3"
    refused = cli("resume", run["run_id"], "--approve")
    assert (refused.status, "it is done" in refused.err) == (2, True)


def test_it_goes_on_with_the_files_that_it_began_with(load, cli, server, workspace, write):
    waiting = load().invoke("Q?")
    (workspace / "graphs/g.yaml").unlink()
    write("prompts/mend.md", "Something else.")
    assert cli("resume", waiting.run_id, "--reject", "No.").status == 0
    assert server.seen[-1].last == "Mend it: No."


def test_it_holds_no_memory_while_it_waits(load):
    pipeline = load(
        model=FakeListChatModel(responses=["1"])
    )  # an idle connection would hold on to its last request
    run_id = pipeline.invoke("Q?").run_id
    gc.collect()
    held = [found for found in gc.get_objects() if type(found) is RecordedRun and found.id == run_id]
    assert (held, dict(pipeline.graph.checkpointer.storage)) == ([], {})


def test_a_model_that_is_not_stored_is_not_asked_again():
    chat = FakeListChatModel(responses=["Answer: 1", "Answer: 2"])
    waiting = moot.load("g", model=chat).invoke("Q?")
    assert (moot.load("g", model=chat).resume(waiting, True).answer, chat.i) == ("1", 1)


def test_no_other_model_takes_over_from_an_object_in_silence(cli):
    waiting = moot.load("g", model=FakeListChatModel(responses=["Answer: 1"])).invoke("Q?")
    refused = cli("resume", waiting.run_id, "--reject", "No.")
    assert (refused.status, "`model` as a Python object" in refused.err) == (2, True)
    assert cli("resume", waiting.run_id, "--approve", "--json").json["answer"] == "1"


def test_of_several_replies_at_once_one_counts(load):
    def reply(text):
        with suppress(moot.InputError):
            return load().resume(waiting, {"edit": text}).answer

    waiting = load().invoke("Q?")
    with ThreadPoolExecutor(4) as threads:
        assert (
            len([*filter(None, threads.map(reply, ["Answer: 5", "Answer: 6", "Answer: 7", "Answer: 8"]))])
            == 1
        )


def test_two_waiting_runs_of_one_seed_each_get_their_own_reply(load):
    one, other = (load(seed=1).invoke("Q?") for _ in range(2))
    assert (load().resume(one, True).answer, load().resume(other, {"edit": "Answer: 9"}).answer) == ("1", "9")


def test_the_budget_counts_the_calls_before_the_wait(load, cli, server):
    waiting = load(max_calls=1).invoke("Q?")
    assert (cli("resume", waiting.run_id, "--reject", "--json").json["stop_reason"], len(server.seen)) == (
        "budget",
        1,
    )


def test_resume_keeps_the_checkpointers_thread_up_to_date(load):
    pipeline = load(checkpointer=InMemorySaver())
    waiting = pipeline.invoke("Q?", THREAD)
    assert pipeline.graph.get_state(THREAD).interrupts[0].value == waiting.interrupt
    pipeline.resume(waiting, True)
    state = pipeline.graph.get_state(THREAD)
    assert (state.next, state.values["stop_reason"]) == ((), "approved")


def test_a_run_within_the_users_graph_is_one_record_and_is_resumed_only_there(load, cli):
    class Theirs(moot.State):
        question: str
        answer: str

    theirs = (
        StateGraph(Theirs).add_node("moot", load().as_node()).add_edge(START, "moot").compile(InMemorySaver())
    )
    theirs.invoke({"question": "Q?"}, THREAD)
    (run,) = cli("list", "runs", "--json").json["runs"]
    assert "Command(resume" in cli("resume", run["run_id"], "--approve").err
    theirs.invoke(Command(resume=True), THREAD)
    assert [(r["run_id"], r["status"]) for r in cli("list", "runs", "--json").json["runs"]] == [
        (run["run_id"], "done")
    ]


def test_another_graphs_run_is_refused_and_left_waiting(load):
    waiting = load().invoke("Q?")
    with pytest.raises(moot.InputError, match="of the graph 'g'"):
        moot.load("vote", model="sim").resume(waiting, True)
    assert load().resume(waiting, True).answer == "1"


def test_it_goes_on_with_the_settings_that_it_began_with(server, write):
    write(
        "graphs/g.yaml",
        "nodes: {a: {kind: generate, next: b}, b: {kind: human, next: {rejected: c}}, c: {kind: generate}}",
    )
    waiting = moot.load("g", base_url=server.url, model="small", temperature=0.1).invoke("Q?", model="big")
    with get_usage_metadata_callback() as counted:
        moot.load("g").resume(waiting.run_id, False, {"tags": ["later"]})
    assert [(seen.body["model"], seen.body["temperature"]) for seen in server.seen] == [("big", 0.1)] * 2
    assert list(counted.usage_metadata) == ["big"]


def test_a_reply_holds_only_for_the_draft_that_the_person_saw(write):
    class Favouring(Embeddings):
        embed_query = None

        def __init__(self, text):
            self.text = text

        def embed_documents(self, texts):
            others = iter([[1, 0], [0, 1]])
            return [[1, 1] if text == self.text else next(others) for text in texts]

    write("graphs/g.yaml", "{kind: text, nodes: {a: {kind: generate, count: 3, next: b}, b: {kind: human}}}")
    chat = FakeListChatModel(responses=["a", "b", "c"])
    waiting = moot.load("g", model=chat, embeddings=Favouring("b"), concurrency=1).invoke("Q?")
    with pytest.raises(moot.InputError, match="`embeddings` as a Python object"):
        moot.load("g", model=chat).resume(waiting, True)
    again = moot.load("g", model=chat, embeddings=Favouring("a")).resume(waiting, True)
    assert (waiting.interrupt["text"], again.stop_reason, again.interrupt["text"]) == (
        "b",
        "interrupted",
        "a",
    )


@pytest.mark.parametrize("where", ["claim", "find_run", "put_call"])
async def test_a_resume_that_is_cancelled_leaves_the_run_waiting(load, monkeypatch, where):
    def cancelling(*given):
        here.call_soon_threadsafe(resuming.cancel)
        time.sleep(0.05)
        return real(*given)

    pipeline, real, here = load(), getattr(Store, where), asyncio.get_running_loop()
    waiting = await pipeline.ainvoke("Q?")
    with monkeypatch.context() as patch:
        patch.setattr(Store, where, cancelling)
        resuming = asyncio.create_task(pipeline.aresume(waiting, {"edit": "Answer: 5"}))
        await asyncio.wait([resuming])
    assert (resuming.cancelled(), (await pipeline.aresume(waiting, {"edit": "Answer: 6"})).answer) == (
        True,
        "6",
    )


def test_it_still_waits_after_a_stream_is_left_at_the_interrupt_and_after_a_bad_reply(load, cli):
    graph = load().graph
    for update in graph.stream({"task": "Q?"}, THREAD):
        if "__interrupt__" in update:
            break
    assert cli("list", "runs", "--json").json["runs"][0]["status"] == "waiting"
    with pytest.raises(moot.InputError, match="Reply with"):
        graph.invoke(Command(resume="hm"), THREAD)
    assert load().resume(graph.get_state(THREAD).values["run_id"], True).answer == "1"
