"""The commands, flags, routes and JSON fields of 49642f6. Later releases only add to them.

frozen/flags.txt was read from that commit's argument parser, and frozen/fields.json from what it printed.
"""

import json
import re
from pathlib import Path

import httpx
import pytest
from scripted import Fail, answering, calling

FROZEN = Path(__file__).with_name("frozen")
FLAGS = dict(line.split(": ") for line in (FROZEN / "flags.txt").read_text().splitlines())
FIELDS = json.loads((FROZEN / "fields.json").read_text())
ASKED = {"model": "vote:agents=2", "messages": [{"role": "user", "content": "What is 6 * 7?"}]}


def paths(value, above=""):
    """Each field in a JSON document, as in `turns[].usage.prompt`."""
    if isinstance(value, list):
        return {path for item in value for path in paths(item, f"{above}[]")}
    if isinstance(value, dict):
        named = {f"{above}.{name}".lstrip("."): item for name, item in value.items()}
        return set(named).union(*(paths(item, path) for path, item in named.items()))
    return set()


def missing(printed):
    lost = {name: set(FIELDS[name].split()) - paths(document) for name, document in printed.items()}
    return {name: sorted(fields) for name, fields in lost.items() if fields}


@pytest.mark.parametrize("command", FLAGS)
def test_the_flags_and_their_choices(cli, capsys, command):
    with pytest.raises(SystemExit) as ended:
        cli(*command.split()[1:], "--help")
    offered = set(re.findall(r"[\w-]+", capsys.readouterr().out))
    assert (ended.value.code, sorted(set(FLAGS[command].split()) - offered)) == (0, [])


def test_the_exit_statuses(cli, server):
    server.script = lambda seen: Fail(400)
    failed, refused = cli("ask", "Q?", "--json"), cli("ask", "Q?", "-g", "absent", "--json")
    assert [(ran.status, "error" in ran.json) for ran in (failed, refused)] == [(1, True), (2, True)]
    server.script = answering(42)
    assert cli("ask", "Q?", "--max-calls", 2).status == 0


def test_the_fields_of_json_output(cli, server, write):
    write("graphs/broken.yaml", "nodes: {open: {kind: absent}}")
    write("moot.yaml", "prices: {scripted: {prompt: 1, completion: 2}}")
    write("q.csv", "id,question,answer,topic\na,What is 6 * 7?,42,x\nb,What is 5 * 8?,40,y\n")
    server.script = lambda seen: answering(41 if seen.index == 0 else 42)(seen)
    debate = "debate:agents=2,rounds=1"
    run = f"run --data q.csv -g {debate} -g cot --split-by topic --max-samples 4"
    commands = {
        "ask": f"ask Q? -g {debate}",
        "show": "show",
        "run --dry-run": f"{run} --dry-run",
        "run": run,
        "report": "report",
        "show --question": f"show --question a -g {debate}",
        "check": "check vote broken",
    }
    for what in ("graphs", "agents", "prompts", "tools", "experiments", "data", "runs"):
        commands[f"list {what}"] = f"list {what}"
    printed = {name: cli(*words.split(), "--json").json for name, words in commands.items()}
    assert missing(printed) == {}


def test_the_built_in_names_and_each_graphs_parameters(cli):
    released = json.loads((FROZEN / "library.json").read_text())
    for what, names in released.items():
        rows = cli("list", what, "--json").json[what]
        offered = {row["name"] for row in rows}
        offered |= {f"{row['name']}:{param}" for row in rows for param in row.get("params", ())}
        assert sorted(set(names.split()) - offered) == []


@pytest.mark.slow
def test_moot_serve(served, server, frozen, capsys):
    exec(frozen("examples/openai.py.txt").replace("http://127.0.0.1:8080", served), {})
    used = server.prompt_tokens + server.completion_tokens
    assert capsys.readouterr().out.endswith(f"Answer: 42 {used} {{'42': 3}}\n")

    with httpx.Client(base_url=served, timeout=60) as client:

        def post(**more):
            return client.post("/v1/chat/completions", json={**ASKED, **more})

        stream = post(stream=True, stream_options={"include_usage": True}).text
        *chunks, end = re.findall(r"^data: (.*)", stream, re.MULTILINE)
        printed = {
            "/v1/models": client.get("/v1/models").json(),
            "/health": client.get("/health").json(),
            "reply": post(seed=1, max_tokens=50, stop=["never"], n=1, temperature=0).json(),
            "stream": [json.loads(chunk) for chunk in chunks],
            "refusal": post(n=2).json(),
        }
        server.script = lambda seen: calling("now")
        printed["tool call"] = post(tools=[{"type": "function", "function": {"name": "now"}}]).json()
        server.script = lambda seen: Fail(400)
        assert (end, post().status_code) == ("[DONE]", 502)
    assert missing(printed) == {}
