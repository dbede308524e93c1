"""Exported Python, on what no built-in graph does."""

import pytest

import moot


@pytest.fixture
def sent_both_ways(cli, server, monkeypatch):
    def sent(graph):
        moot.load(graph, base_url=server.url, seed=1).invoke("Q?")
        calls, made = len(server.seen), {"__name__": "exported"}
        exec(cli("export", graph, "-f", "python").out, made)
        monkeypatch.setenv("MOOT_HOME", "other")
        made["build"](base_url=server.url, seed=1).invoke({"task": "Q?"})
        return server.seen[calls - 1].last, server.seen[-1].last

    return sent


@pytest.mark.parametrize(
    ("written", "shown"),
    [('"One\\nTwo 😀"', "One\nTwo 😀"), ('"a\\\\b \'c\' \\"d\\""', "a\\b 'c' \"d\""), (".inf", "inf")],
)
def test_a_value_comes_through_whole(write, sent_both_ways, written, shown):
    write("prompts/tell.md", "{{ told }}")
    write("graphs/g.yaml", f"nodes: {{a: {{kind: generate, prompt: tell, vars: {{told: {written}}}}}}}")
    assert sent_both_ways("g") == (shown, shown)


def test_inherited_positions_stand_for_an_inner_graphs_opening(write, server, sent_both_ways):
    write("graphs/inner.yaml", "nodes: {open: {kind: generate, next: b}, b: {kind: generate, reads: open}}")
    write("graphs/outer.yaml", "nodes: {a: {kind: generate, next: g}, g: {kind: graph, graph: inner}}")
    loaded, exported = sent_both_ways("outer")
    assert (server.seen[0].mark in exported, exported) == (True, loaded)
