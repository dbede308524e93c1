"""Writes the pages of docs/ that come from the node kinds and the graph files."""

import inspect
import json
from pathlib import Path
from typing import Any

from moot.nodes import Speaking, node_kinds

DOCS = Path(__file__).resolve().parents[1] / "docs"
NOTICE = "<!-- Written by scripts/reference.py. Edit its sources, then run it. -->\n"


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


PAGES = {"nodes.md": nodes_page}

if __name__ == "__main__":
    for page, write in PAGES.items():
        (DOCS / page).write_text(write(), encoding="utf-8")
