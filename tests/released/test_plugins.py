"""Packages that extend 49642f6. Node kinds are tried in a process of their own, as they cannot be unloaded."""

import json
import subprocess
import sys

import pytest

QUESTIONS = '{"question": "What is 6 * 7?", "answer": "42"}\n{"question": "What is 5 * 8?", "answer": "40"}\n'


def moot(*argv, typed=""):
    command = [sys.executable, "-m", "moot", *argv, "--json"]
    ran = subprocess.run(command, input=typed, capture_output=True, text=True, timeout=120)
    assert ran.stdout, ran.stderr
    return json.loads(ran.stdout)


@pytest.fixture
def audit(install, frozen, write):
    install("answered", frozen("examples/extending.py.txt"), "[moot.nodes]\nanswered = answered\n")
    install("auditor", frozen("frozen/auditor.py.txt"), "[moot.nodes]\nauditor = auditor\n")
    write("prompts/audit.md", "Mark {{ draft.agent }}'s {{ draft.answer }} out of {{ most }}.")
    write("prompts/digits.md", "Digits only.")
    write("prompts/again.md", "You got {{ most }}. Again?")
    write("tools/screen.yaml", "type: filter\nbanned: [Project Heron]")
    write(
        "graphs/audit.yaml",
        """
        params: {agents: 2, agent: critic, prompt: audit, tool: screen, of: open}
        nodes:
          open: {kind: generate, count: $agents, next: enough}
          enough: {kind: answered, at_least: 2, next: {yes: look}}
          look: {kind: second-look, agent: $agent, prompt: $prompt, model: strict, max_tokens: 99, next: sign}
          sign: {kind: sign-off, of: $of, tool: $tool}
        """,
    )


@pytest.mark.usefixtures("audit")
def test_node_kinds_are_checked():
    faults = {"agents=1": "an audit needs two agents"} | {
        f"{setting}=absent": "'absent'" for setting in ("agent", "prompt", "tool", "of")
    }
    sound, *broken = moot("check", "audit", *(f"audit:{fault}" for fault in faults))["graphs"]
    assert (sound["ok"], sound["calls"]["least"], sound["calls"]["most"]) == (True, 2, 8)
    for row, words in zip(broken, faults.values(), strict=True):
        assert words in row["error"]


@pytest.mark.slow
@pytest.mark.usefixtures("audit")
def test_node_kinds_run(server):
    replies = {"Mark someone's 41 out of 9.": "Poor.", "Digits only.": "3", "You got 3. Again?": "Answer: 42"}
    server.script = lambda seen: replies.get(seen.last.strip(), "Answer: 41")
    result = moot("ask", "What is 6 * 7?", "-g", "audit", "--gold", "42", typed="y\n")
    expected = {"votes": {"42": 2}, "calls": 8, "stop_reason": "approved", "oracle": True}
    assert {name: result.get(name) for name in expected} == expected, result
    opening, _, mark, _, again, _, note = result["turns"]
    assert (mark["agent"], mark["model"], mark["data"]["mark"]) == ("auditor", "strict", 3)
    assert (mark["shown"], mark["about"], mark["flags"]) == ([opening["id"]], [opening["id"]], ["repaired"])
    assert (again["agent"], again["round"], again["flags"]) == ("solver-1", 1, ["audited"])
    assert (server.seen[-1].messages[-2]["content"], server.seen[-1].body["max_tokens"]) == ("Answer: 41", 99)
    told = {
        "task": ["What is 6 * 7?", "auto", [], None],
        "kind": "number",
        "place": [False, 1, 0, {}],
        "read": ["41", "41"],
        "tally": [[[0, 1]], 1.0, False],
        "right": [True, False],
        "same": [True, False],
        "similar": [1, 0],
        "chance": [True, False],
        "evidence": [False, False, False],
        "registered": True,
    }
    assert (note["text"], {name: note["data"].get(name) for name in told}) == ("Noted.", told)


def test_the_example_scorer(install, frozen, write, cli, server):
    install("brevity", frozen("examples/scoring.py.txt"), "[moot.scorers]\nbrevity = brevity:Brevity\n")
    write("q.jsonl", '{"question": "Describe rain."}\n{"question": "Describe snow."}\n')
    server.script = lambda seen: "word " * (200 if "rain" in seen.last else 10)
    argv = ["run", "--data", "q.jsonl", "-g", "single", "--scorer", "brevity", "--no-baseline", "--json"]
    assert cli(*argv, "--kind", "text").json["graphs"][0]["accuracy"] == (0.25 + 1) / 2
    assert "'brevity' is for text" in cli(*argv, "--kind", "number").json["error"]


def test_a_scorer_reads_its_item_and_can_refuse(install, write, cli, server):
    source = """
        import moot
        from moot.experiments.scorers import Scorer


        class Wrong(Scorer):
            binary = True
            cheap = False

            def check(self):
                if self.kind != "number":
                    raise moot.InputError(f"{self.name} takes numbers.")

            async def score(self, item, answer):
                return float(answer != item.gold and item.question == "What is 5 * 8?" and not item.choices)
        """
    install("wrong", source, "[moot.scorers]\nwrong = wrong:Wrong\n")
    write("q.jsonl", QUESTIONS)
    argv = ["run", "--data", "q.jsonl", "-g", "vote:agents=2", "--scorer", "wrong", "--no-baseline", "--json"]
    assert ("wrong takes numbers." in cli(*argv, "--kind", "short").json["error"], server.seen) == (True, [])
    server.script = lambda seen: "Answer: 7"
    assert cli(*argv).json["graphs"][0]["accuracy"] == 0.5


def test_an_extractor_of_ones_own(install, write, cli, server):
    source = """
        def read(reply, kind, choices):
            return reply.split()[1] if kind == "number" and not choices else None
        """
    install("second_word", source, "")
    write("q.jsonl", QUESTIONS)
    server.script = lambda seen: "Maybe 40 or not.\nAnswer: 7"
    ran = cli("run", "--data", "q.jsonl", "-g", "vote:agents=2", "--no-baseline", "--json").json
    rescored = cli("report", "--extractor", "second_word:read", "--json").json
    assert (ran["graphs"][0]["accuracy"], rescored["graphs"][0]["accuracy"]) == (0, 0.5)
