import contextlib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from moot import InputError
from moot.spec import load_spec
from moot.spec.params import split_reference
from moot.workspace import Workspace

OPEN = "nodes:\n  a: {kind: generate, next: b}\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
BROKEN = [
    (OPEN + "  b: {kind: vot}", 3, "Did you mean 'vote'"),
    (OPEN + "  c: {kind: vote}", 2, "no node 'b'"),
    (OPEN + "  b:\n    kind: vote\n    treshold: 1", 5, "Did you mean 'threshold'"),
    (OPEN + "  b: {kind: vote, next: {agred: a}}", 3, "Did you mean 'agreed'"),
    (OPEN + "  b: {kind: vote}\n  c: {kind: vote}", 4, "nothing leads to it"),
    (OPEN + "  b: {kind: exchange, next: b}", 3, "dead end"),
    (OPEN + "  b: {kind: vote, next: {split: a}}", "[23]", "nothing bounds the loop"),
    (OPEN + "  b: {kind: repeat, times: 2, next: {again: c}}\n  c: {kind: exchange}", 3, "never comes back"),
    (OPEN + "  b: {kind: revise}", 3, "no critique"),
    (OPEN + "  b: {kind: exchange, topology: star}", 3, "'full', 'ring'"),
    (OPEN + "  b: {kind: repeat, times: $n}", 3, "not declared"),
    (OPEN + "  b: {kind: generate, agent: solvr}", 3, "Did you mean 'solver'"),
    (OPEN + "  b: {kind: generate, prompt: ../../README}", 3, "unknown prompt"),
    (OPEN + "  b: {kind: generate, count: 100000}", 3, "less than or equal to 200"),
    (OPEN + "  b: {kind: generate, reads: c, next: c}\n  c: {kind: generate}", 3, "never runs before"),
    (OPEN + "  b: {kind: generate, reads: a.nobody}", 3, "no seat 'nobody'"),
    (OPEN + "  a: {kind: vote}", 3, "duplicate key"),
    (OPEN + "\tb: {kind: vote}", 3, "not valid YAML"),
    ("nodes:\n  a: {kind: vote}", 2, "no agent has answered"),
    ("nodes:\n  a: {kind: generate, writes: notes}", 2, "no answer"),
    ("version: 2\n" + OPEN, 1, "Upgrade Moot"),
    ("nodes: !!python/name:os.system x", 1, "tag"),
    ("version:\N{NO-BREAK SPACE}1\n" + OPEN, 2, "no-break spaces"),
    ("```yaml\n" + OPEN, 1, "Remove the"),
    ("nodes: {}", 1, "is empty"),
    ("", 1, "'nodes' is missing"),
    ("- a", 1, "key: value"),
    (OPEN + "  b: {kind: generate, models: {solvr: big}}", 3, "no seat has the agent 'solvr'. Did you"),
    (OPEN + "  b: {kind: generate, vars: {name: Bob}}", 3, "sets 'name'"),
    ("a: " + "[" * 5000, 1, "nested more than"),
    (BOMB, 5, "aliases"),
]


@pytest.mark.parametrize(("text", "line", "message"), BROKEN, ids=[case[2] for case in BROKEN])
def test_a_fault_is_reported_with_its_file_and_line(workspace, text, line, message):
    (workspace / "g.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"g\.yaml:{line}: .*{message}"):
        load_spec("g.yaml", Workspace())


@pytest.mark.parametrize(
    ("prompt", "message"),
    [
        ("Hi\n{{ questoin }}", r"solve\.md:2: .*Did you mean 'question'"),
        ("---\nversion: 1\n---\n{{ drafts }}", r"solve\.md:4: unknown variable"),
        ("---\nversion: 7\n---\nHi", "Upgrade Moot"),
        ("{% if %}", r"solve\.md:1: bad template"),
        ('{% include "solve" %}', "including itself"),
        (" \n", "empty"),
    ],
)
def test_a_fault_in_a_prompt_is_found_before_any_call(write, prompt, message):
    write("prompts/solve.md", prompt)
    with pytest.raises(InputError, match=message):
        load_spec("vote", Workspace())


def test_a_prompt_cannot_leave_the_sandbox(ask, server, write):
    write("prompts/solve.md", "{{ question.__class__.__mro__ }}")
    with pytest.raises(InputError, match="unsafe"):
        ask("single")
    assert server.seen == []


@pytest.mark.parametrize(
    ("graph", "calls"),
    [
        ("single", (1, 1)),
        ("vote:stop=lead,agents=40", (2, 40)),
        ("debate:rounds=3,agents=4", (16, 16)),
        ("debate:until=agreed", (5, 15)),
        ("debate:rounds=0", (5, 5)),
        ("debate:share=key-points", (25, 25)),
        ("refine", (2, 7)),
    ],
)
def test_least_and_most_calls(graph, calls):
    assert load_spec(graph, Workspace()).calls == calls


def test_nested_loops_multiply(ask, write):
    write(
        "graphs/nest.yaml",
        """
        nodes:
          task: {kind: generate, count: 2, next: step}
          step: {kind: repeat, times: 3, next: {again: result}}
          result: {kind: repeat, times: 4, next: {again: turns, done: step}}
          turns: {kind: exchange, next: result}
        """,
    )
    assert load_spec("nest", Workspace()).calls == (26, 26)
    assert ask("nest").calls == 26


def test_a_file_saved_on_windows_reads_the_same(workspace):
    source = Workspace().find("graphs", "debate").read_text()
    (workspace / "d.YML").write_bytes(b"\xef\xbb\xbf" + source.replace("\n", "\r\n").encode())
    assert load_spec("d.YML", Workspace()).nodes == load_spec("debate", Workspace()).nodes


def test_keywords_can_be_in_any_case(write):
    write("g.yaml", OPEN + "  b: {kind: Exchange, topology: RING}")
    assert load_spec("g.yaml", Workspace()).nodes["b"].node.topology == "ring"


def test_a_node_can_be_named_by_a_number(write):
    write("g.yaml", "nodes: {1: {kind: generate, next: 2}, 2: {kind: vote}}")
    assert load_spec("g.yaml", Workspace()).nodes["1"].next == {"done": "2"}


def test_a_typed_list_is_a_list(write):
    write("g.yaml", "params: {focus: [], sizes: [1]}\n" + OPEN + "  b: {kind: critique, focus: $focus}")
    spec = load_spec("g.yaml:focus=logic, style,sizes=[2,30]", Workspace())
    assert (spec.nodes["b"].node.focus, spec.params["sizes"]) == (["logic", "style"], [2, 30])


def test_an_empty_number_is_refused():
    with pytest.raises(InputError, match="'count' is ''"):
        load_spec("debate:agents=", Workspace())


def test_references():
    assert split_reference(r"C:\g\x.yaml: a = 1, p=x,y, m=qwen:7b") == (
        r"C:\g\x.yaml",
        {"a": "1", "p": "x,y", "m": "qwen:7b"},
    )


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.sampled_from([*":,=$[]- 1.", "rounds", "agents", "personas", "solver", "null"]), max_size=8)
)
def test_any_reference_loads_within_limits_or_is_refused(parts):
    with contextlib.suppress(InputError):
        least, most = load_spec("debate:" + "".join(parts), Workspace()).calls
        assert 1 <= least <= most <= 200 * 101


@pytest.mark.parametrize(
    "reader",
    [
        "{kind: vote, reads: b}",
        "{kind: vote, reads: b.solver}",
        "{kind: tool, tool: filter, input: answer, reads: b}",
    ],
)
@pytest.mark.parametrize(
    "source", ["kind: generate, writes: notes", "kind: critique", "kind: graph, graph: vote"]
)
def test_a_node_that_needs_answers_must_read_positions(write, source, reader):
    write(
        "graphs/g.yaml", f"nodes: {{a: {{kind: generate, next: b}}, b: {{{source}, next: c}}, c: {reader}}}"
    )
    with pytest.raises(InputError, match=r"node 'c': .*('b' gives none|has no seat)"):
        load_spec("g", Workspace())
