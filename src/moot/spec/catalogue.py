"""A workspace's files, described for a list."""

from typing import Any

from moot.errors import InputError
from moot.spec import load_spec
from moot.workspace import Document, Workspace


def _details(workspace: Workspace, folder: str, name: str) -> dict[str, Any]:
    if folder == "graphs":
        spec = load_spec(name, workspace)
        calls = {"least": spec.calls[0], "most": spec.calls[1]}
        return {"calls": calls, "description": spec.description, "params": spec.params}
    return {"description": str(Document.read(workspace.find(folder, name)).data.get("description") or "")}


def describe(workspace: Workspace, folder: str) -> list[dict[str, Any]]:
    rows = []
    for name in workspace.files(folder):
        try:
            details = {"description": ""} if folder == "prompts" else _details(workspace, folder, name)
        except InputError as error:
            details = {
                **({"calls": None, "params": {}} if folder == "graphs" else {}),
                "description": f"Broken: {error}",
            }
        rows.append({"name": name, **details, "origin": workspace.origin(folder, name)})
    return rows
