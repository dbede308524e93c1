"""A graph as a stored run had it, whatever has become of its files since."""

import json
from collections.abc import Mapping

from moot.core.records import GraphRecord
from moot.spec.graph import GraphSpec
from moot.spec.loading import build_spec
from moot.tools.base import Tool
from moot.workspace import Document, Workspace


def recorded_spec(record: GraphRecord, workspace: Workspace, tools: Mapping[str, Tool]) -> GraphSpec:
    """Tools are not stored, since a tool file can import code. They come from the workspace, or from `tools`."""
    files = {
        "graphs": record["graphs"],
        "agents": {name: json.dumps(agent, ensure_ascii=False) for name, agent in record["agents"].items()},
        "prompts": {name: f"---\nversion: 1\n---\n{text}" for name, text in record["prompts"].items()},
    }
    name = record["name"].partition(":")[0]
    with workspace.overlaid(files) as as_it_was:
        spec = build_spec(
            Document(record["source"], f"{name}.yaml"), name, as_it_was, record["params"], tools
        )
    spec.name = record["name"]
    return spec
