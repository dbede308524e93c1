"""Node kinds from another package."""

import sys

import pytest

import moot
from moot.nodes import registry

PLUGIN = """
from moot.nodes import Branch, Node, node_kind


@node_kind("gate")
class Gate(Node):
    exits = ("open", "shut")

    def needs_person(self):
        return True

    def plan(self, shape, site):
        return [Branch(name, shape) for name in self.exits]

    async def run(self, ctx):
        return ctx.ask_person({"text": "", "message": "Which exit?"}, dict)["comment"]
"""


@pytest.fixture
def install(write, workspace, monkeypatch):
    def install(source):
        write("site/gates.py", source)
        write("site/gates-1.dist-info/METADATA", "Name: gates\nVersion: 1\n")
        write("site/gates-1.dist-info/entry_points.txt", "[moot.nodes]\ngate = gates\n")
        write(
            "graphs/g.yaml",
            "nodes: {a: {kind: generate, next: b}, b: {kind: gate, next: {open: c}}, c: {kind: exchange}}",
        )
        monkeypatch.syspath_prepend(workspace / "site")
        registry._import_kinds.cache_clear()

    kinds = registry.node_kinds()
    yield install
    kinds.pop("gate", None)
    sys.modules.pop("gates", None)


def test_a_kind_from_an_entry_point_can_pause_and_branch(install, server):
    install(PLUGIN)
    pipeline = moot.load("g", base_url=server.url)
    calls = [pipeline.resume(pipeline.invoke("Q?"), {"comment": way}).calls for way in ("open", "shut")]
    assert calls == [2, 1]


def test_an_exit_that_the_kind_lacks_is_named(install, server):
    install(PLUGIN)
    pipeline = moot.load("g", base_url=server.url)
    with pytest.raises(moot.RunError, match=r"'ajar'.*one of: open, shut"):
        pipeline.resume(pipeline.invoke("Q?"), {"comment": "ajar"})


def test_a_package_that_cannot_be_loaded_is_named(install, cli):
    install("import no_such_module")
    ran = cli("check", "vote")
    assert (ran.status, "from gates" in ran.err, "no_such_module" in ran.err) == (2, True, True)


WEIGHING = """
from moot.nodes import AgentName, Branch, PromptName, Shape, Speaker, Speaking, Speech, node_kind

@node_kind("gate")
class Weighed(Speaking):
    variables = ("peers",)
    agent: AgentName = "solver"
    prompt: PromptName = "solve"

    def plan(self, shape, site):
        return [Branch("done", Shape(3, 3), 3, 3)]

    async def run(self, ctx):
        await ctx.speak([
            Speech(
                speaker=Speaker(seat, f"s{seat}", self.agent), prompt=self.prompt, type="position", round=0,
                quotes={"peers": []}, weight=weight,
            )
            for seat, weight in enumerate([3, None, None])
        ])
        return "done"
"""


def test_a_position_keeps_its_weight_through_a_debate(install, server, write):
    install(WEIGHING)
    write("graphs/g.yaml", "nodes: {a: {kind: gate, next: b}, b: {kind: exchange}}")
    server.script = lambda seen: f"Answer: {min(seen.index % 3, 1)}"
    result = moot.load("g", base_url=server.url, concurrency=1).invoke("How many?")
    assert (result.answer, result.votes) == ("0", {"0": 1, "1": 2})
