"""A graph as a Python file that builds the same StateGraph node by node."""

import json
import math
from typing import Any

from moot.spec import GraphSpec, Placed

_WIDTH = 100
_FILE = '''\
"""A Moot graph, built node by node. Its agents, prompts and tools come from the workspace."""

import sys

from langgraph.graph import END, START, StateGraph

import moot


def build(**options):
    """Takes the same options as moot.load, such as model and base_url."""
    steps = moot.Steps({kind}**options)
    builder = StateGraph(moot.State)

{nodes}

{edges}
    return steps.compile(builder, name={name}{saver})


if __name__ == "__main__":
    state = build().invoke({{"task": {{"question": " ".join(sys.argv[1:])}}}}{thread})
    print(state.get("__interrupt__") or state["result"]["answer"])
'''


def _literal(value: Any) -> str:
    """Text from a graph file only ever becomes a string literal."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_literal, value)) + "]"
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    # JSON gives double quotes, but would escape an emoji as two halves, which Python does not join.
    if isinstance(value, str) and value.isprintable():
        return json.dumps(value, ensure_ascii=False)
    return repr(value)


def _call(function: str, arguments: list[str], indent: int) -> str:
    line = f"{function}({', '.join(arguments)})"
    if indent + len(line) <= _WIDTH and "\n" not in line:
        return line
    margin = " " * indent
    return f"{function}(\n" + "".join(f"{margin}    {argument},\n" for argument in arguments) + f"{margin})"


def _node(placed: Placed) -> str:
    settings = placed.node.model_dump(exclude_unset=True)
    if placed.kind == "graph":
        # Its nodes follow, with its parameters and its model already put in.
        settings = {key: value for key, value in settings.items() if key not in ("params", "model")}
    if placed.model:
        settings["default_model"] = placed.model
    arguments = [f"{key}={_literal(value)}" for key, value in settings.items() if value not in ([], {})]
    step = _call("steps.node", [_literal(placed.kind), *arguments], 8)
    return "    " + _call("builder.add_node", [_literal(placed.name), step], 4)


def _edge(placed: Placed) -> str:
    targets = {name: _literal(target) if target else "END" for name, target in placed.next.items()}
    if not placed.forks:
        return f"    builder.add_edge({_literal(placed.name)}, {next(iter(targets.values()))})"
    ends = ", ".join(f"{_literal(name)}: {target}" for name, target in targets.items())
    return "    " + _call(
        "builder.add_conditional_edges", [_literal(placed.name), "steps.taken_exit", f"{{{ends}}}"], 4
    )


def python(spec: GraphSpec) -> str:
    pauses, layout = spec.needs_person, spec.layout.values()
    saver_import = "from langgraph.checkpoint.memory import InMemorySaver\n" * pauses
    return _FILE.replace("from langgraph.graph", saver_import + "from langgraph.graph").format(
        kind="" if spec.kind == "auto" else f"kind={_literal(spec.kind)}, ",
        nodes="\n".join(map(_node, layout)),
        edges="\n".join([f"    builder.add_edge(START, {_literal(spec.start)})", *map(_edge, layout)]),
        name=_literal(spec.name),
        saver=", checkpointer=InMemorySaver()" * pauses,
        thread=', {"configurable": {"thread_id": "1"}}' * pauses,
    )
