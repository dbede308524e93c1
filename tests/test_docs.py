"""The docs' examples run, and their generated pages are current."""

import re
import runpy
from pathlib import Path

import pytest
from autogen_ext.models.openai import OpenAIChatCompletionClient
from langchain_core.language_models import FakeListChatModel
from serving import serving

from moot.answers import answer_kinds
from moot.models.options import Options
from moot.nodes import node_kinds
from moot.server.completions import completions_app
from moot.server.guard import Access
from moot.spec import load_spec
from moot.workspace import Agent, Document, Settings, Workspace

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("**/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_generated_pages_are_current():
    for page, write in runpy.run_path(ROOT / "scripts/reference.py")["PAGES"].items():
        assert (ROOT / "docs" / page).read_text() == write(), "run scripts/reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("page", ["README.md", "docs/running.md"])
def test_the_python_example(page, capsys):
    exec(blocks(page, "python")[0], {"chat_model": FakeListChatModel(responses=["Answer: 391"])})
    assert capsys.readouterr().out.startswith("391 {'391': 3} 6")


def test_the_example_files(write):
    graph, agent = blocks("docs/graphs.md", "yaml")[:2]
    assert load_spec(str(write("g.yaml", graph)), Workspace()).calls == (15, 15)
    assert "warfarin" in Document(agent, "agent").validate(Agent).knowledge
    assert Document(blocks("docs/models.md", "yaml")[0], "settings").validate(Settings).endpoint == "main"


def test_the_example_answer_type(cli, server, write):
    exec(blocks("docs/extending.md", "python")[1], {"__name__": "example"})
    try:
        server.script = lambda seen: ["Answer: #F80", "So it is #ff8800.", "Answer: #000 or #fff"][seen.index]
        write("q.csv", "question,answer\nOrange?,#f80\n")
        flags = ("-g", "vote:agents=3", "--kind", "colour", "--base-url", server.url, "--seed", 0, "--json")
        assert cli("ask", "Orange?", *flags).json["votes"] == {"#ff8800": 2}
        ran = cli("run", "--data", "q.csv", *flags)
        assert ran.json["graphs"][0]["accuracy"] == 1
        assert (len(server.seen), server.seen[0].last.endswith("the hex code.")) == (3, True)
    finally:
        del answer_kinds()["colour"]


def test_the_files_that_the_architecture_names_exist():
    named = re.findall(r"`([\w/]+/\w+\.py)`", (ROOT / "docs/architecture.md").read_text())
    assert [
        name for name in named if not any((base / name).exists() for base in (ROOT, ROOT / "src/moot"))
    ] == []
    assert len(named) > 10


def test_the_example_node_kind(ask, write):
    exec(blocks("docs/extending.md", "python")[0], {"__name__": "example"})
    try:
        nodes = "a: {kind: generate, next: b}, b: {kind: answered, at_least: 2, next: {no: c}}, c: {kind: generate}"
        write("graphs/g.yaml", f"nodes: {{{nodes}}}")
        assert ask("g").calls == 2
    finally:
        del node_kinds()["answered"]


@pytest.mark.parametrize("page", ["langchain", "langgraph", "autogen", "openai"])
def test_the_integration_examples(page, server, workspace, monkeypatch, capsys):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    info = dict.fromkeys(("vision", "function_calling", "json_output", "structured_output"), True)
    client = OpenAIChatCompletionClient(model="m", api_key="k", model_info={**info, "family": "unknown"})
    names = {"model_client": client}
    with serving(completions_app(workspace, Options.of(), Access())) as url:
        for block in blocks(f"docs/integrations/{page}.md", "python"):
            exec(block.replace("http://127.0.0.1:8080", url), names)
            assert "42" in capsys.readouterr().out
