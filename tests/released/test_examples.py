"""Programs written against 49642f6. The files in examples/ and frozen/ never change.

examples/ holds every Python block of that commit's README and docs. Its `moot export` wrote frozen/escalate.py.txt
and frozen/vetted.py.txt, and frozen/format.md is its prompts/parts/format.md.
"""

import ast

import pytest
from autogen_ext.models.openai import OpenAIChatCompletionClient
from langchain_core.language_models import BaseChatModel, FakeListChatModel
from langgraph.types import Command
from scripted import calling

import moot


@pytest.fixture
def run(frozen, capsys):
    """Runs files one after another as one program, and gives the lines that each printed."""

    def run(name, **given):
        run.names.update(given)
        exec(frozen(f"{name}.py.txt"), run.names)
        return capsys.readouterr().out.splitlines()

    run.names = {"__name__": "example"}
    return run


@pytest.mark.parametrize(("page", "more"), [("readme", []), ("running", ["391"])])
def test_asking_a_question(run, page, more):
    chat_model = FakeListChatModel(responses=["Answer: 391"])
    assert run(f"examples/{page}", chat_model=chat_model) == ["391 {'391': 3} 6", *more]


def test_reading_answers(frozen):
    imports, *calls = filter(None, frozen("examples/answers.py.txt").splitlines())
    exec(imports, names := {})
    promised = [ast.literal_eval(call.rpartition("  # ")[2]) for call in calls]
    assert [eval(call, names) for call in calls] == promised == ["1250", "B", None, True]


def test_the_embedded_model_is_made_without_loading(frozen):
    exec(frozen("examples/embedded.py.txt").partition("reply =")[0], names := {})
    model = names["model"]
    assert (isinstance(model, BaseChatModel), callable(model.load)) == (True, True)
    assert model.model == "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_langchain(run):
    assert run("examples/langchain-1")[-1] == "Answer: 42"
    assert run("examples/langchain-2") == ["42", "1 None", "2 None", "3 None", "3 42"]
    assert run("examples/langchain-3")[-1] == "Answer: 42"
    assert run("examples/langchain-4") == ["42"]


def test_autogen(run, server):
    info = dict.fromkeys(("vision", "function_calling", "json_output", "structured_output"), True)

    def client():
        return OpenAIChatCompletionClient(
            model="theirs", base_url=server.url, api_key="none", model_info={**info, "family": "unknown"}
        )

    assert run("examples/autogen-1", model_client=client())[-1] == "Answer: 42"
    server.seen.clear()
    assert run("examples/autogen-2", model_client=client()) == ["42"]
    assert sorted(seen.body["model"] for seen in server.seen) == ["scripted"] * 4 + ["theirs"] * 2


def test_an_exported_graph_makes_the_requests_of_its_file(run, server, workspace, monkeypatch):
    def requests():
        sent = sorted(seen.text for seen in server.seen)
        server.seen.clear()
        return sent

    server.script = lambda seen: f"Answer: {41 if seen.index == 0 else 42}"
    run("frozen/escalate")
    state = run.names["build"](seed=1, concurrency=1).invoke({"task": {"question": "What is 6 * 7?"}})
    sent = requests()
    monkeypatch.setenv("MOOT_HOME", str(workspace / "empty"))
    result = moot.load("escalate", seed=1, concurrency=1).invoke("What is 6 * 7?")
    assert (state["result"]["answer"], len(sent) > 3) == ("42", True)
    assert (result.answer, requests()) == ("42", sent)


def test_an_exported_graph_waits_for_a_person(run):
    run("frozen/vetted")
    graph, thread = run.names["build"](), {"configurable": {"thread_id": "1"}}
    paused = graph.invoke({"task": {"question": "What is 6 * 7?"}}, thread)
    assert paused["__interrupt__"][0].value["answer"] == "42"
    assert graph.invoke(Command(resume={"edit": "Answer: 43"}), thread)["result"]["answer"] == "43"


@pytest.fixture
def own_format(write, frozen):
    """What `moot init` copied into a workspace, with an edit that shows that it was used."""
    write("prompts/parts/format.md", frozen("frozen/format.md") + "Our own.\n")


@pytest.mark.usefixtures("own_format")
@pytest.mark.parametrize(
    ("kind", "asked"),
    [
        ("number", "gives the number"),
        ("choice", "the letter of your choice"),
        ("math", r"\boxed{}"),
        ("short", "in a few words"),
        ("code", "one fenced code block"),
        ("text", "the finished text"),
        ("auto", "If this has a short answer"),
    ],
)
def test_a_copied_format_prompt_knows_the_kind(server, write, kind, asked):
    write("graphs/brief.yaml", "nodes: {open: {kind: generate, words: 30}}")
    moot.load("brief").invoke({"question": "Q?", "kind": kind, "choices": ["x", "y"] * (kind == "choice")})
    assert [part for part in (asked, "at most 30 words", "Our own.") if part not in server.seen[0].last] == []


@pytest.mark.usefixtures("own_format")
def test_a_copied_format_prompt_knows_of_tools_and_schemas(server):
    schema = {"title": "city", "type": "object", "properties": {"name": {"type": "string"}}}
    chat = moot.ChatMoot("single")
    server.script = lambda seen: calling("city", name="Bern")
    assert chat.bind_tools([schema]).invoke("Where?").tool_calls[0]["args"] == {"name": "Bern"}
    server.script = lambda seen: '{"name": "Bern"}'
    chat.invoke("Where?", response_format={"type": "json_schema", "json_schema": {"schema": schema}})
    with_tools, with_schema = (seen.last for seen in server.seen)
    assert "If a tool is needed, call it." in with_tools
    assert ("fits this schema: {" in with_schema, "properties" in with_schema) == (True, True)
    assert ("Our own." in with_tools, "Our own." in with_schema) == (True, True)
