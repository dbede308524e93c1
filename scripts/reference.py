"""Writes the pages of docs/ that come from the node kinds and the graph files."""

import inspect
import json
from pathlib import Path
from typing import Any

from moot.cli.terminal import call_range
from moot.export import mermaid
from moot.nodes import Speaking, node_kinds
from moot.spec import load_spec
from moot.workspace import Workspace

DOCS = Path(__file__).resolve().parents[1] / "docs"
NOTICE = "<!-- Written by scripts/reference.py. Edit its sources, then run it. -->\n"
CHOOSING = """\
| Your task | Start with | Compare it with |
|---|---|---|
| Short answers that can be counted | `vote`, with `stop=lead` to save calls | `debate`, `debate-conformist` |
| Trick questions, where the model is sure and wrong | `judged-debate` | `self-consistency`, `self-reflect` |
| Code with tests | `refine-code` | `peer-review` |
| Sums that a program can redo | `refine-math` | `debate-verified` |
| A text that must agree with your documents | `refine-facts` | `refine` |
| Translation | `maps` | `rerank`, `judged-debate` |
| Mostly easy questions, and a dear model for the rest | `escalate` | `debate-then-refine` |
| A decision on which roles or knowledge differ | `parliament` | `vote` |

Calls are per question, with the default parameters. The upper figure includes repairs of unreadable verdicts.
"""


def _code(names: Any) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _settings(schema: dict[str, Any], skip: set[str]) -> list[str]:
    rows = []
    for name, field in schema["properties"].items():
        if name not in skip:
            default = "required" if name in schema.get("required", ()) else ""
            if field.get("default") not in (None, [], {}):
                default = f"`{json.dumps(field['default']).strip(chr(34))}`"
            choices = f" One of {_code(field['enum'])}." if "enum" in field else ""
            rows.append(f"| `{name}` | {default} | {field.get('description', '')}{choices} |")
    return ["| Setting | Default | Meaning |", "|---|---|---|", *rows, ""] if rows else []


def nodes_page() -> str:
    shared = Speaking.model_json_schema()
    lines = [NOTICE, "# Node kinds", "", "Every kind that calls a model takes these settings:", ""]
    lines += _settings(shared, set())
    for name, kind in sorted(node_kinds().items()):
        if kind.__module__.startswith("moot."):
            schema = kind.model_json_schema()
            same = {
                key for key, field in shared["properties"].items() if schema["properties"].get(key) == field
            }
            facts = f"Exits: {_code(kind.exits)}."
            if variables := getattr(kind, "variables", ()):
                facts += f" Prompt variables: {_code(variables)}."
            lines += [
                f"## {name}",
                "",
                inspect.cleandoc(kind.__doc__ or ""),
                "",
                facts,
                "",
                *_settings(schema, same),
            ]
    return "\n".join(lines)


def protocols_page() -> str:
    workspace = Workspace(DOCS.parent)
    specs = [load_spec(name, workspace) for name in workspace.files("graphs")]
    lines = [
        NOTICE,
        "# Choosing a protocol",
        "",
        CHOOSING,
        "| Graph | Calls | What it does |",
        "|---|---|---|",
    ]
    lines += [
        f"| [`{spec.name}`](#{spec.name}) | {call_range(*spec.calls)} | {spec.description} |"
        for spec in specs
    ]
    for spec in specs:
        params = _code(
            f"{key}={json.dumps(value).replace(chr(34), '')}" for key, value in spec.params.items()
        )
        lines += ["", f"## {spec.name}", "", f"{spec.description} It takes {call_range(*spec.calls)}.", ""]
        lines += [f"Parameters: {params}.", "", f"```mermaid\n{mermaid(spec)}```"]
    return "\n".join(lines) + "\n"


PAGES = {"nodes.md": nodes_page, "protocols.md": protocols_page}

if __name__ == "__main__":
    for page, write in PAGES.items():
        (DOCS / page).write_text(write(), encoding="utf-8")
