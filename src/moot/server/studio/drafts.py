"""Checking, previewing and exporting a graph that may not be saved yet."""

from dataclasses import asdict
from typing import Any, Literal

from fastapi import APIRouter
from pydantic import Field

from moot.core import loop
from moot.engine.dry_run import first_messages
from moot.errors import FileError, InputError, Problem
from moot.export import FORMATS
from moot.server.studio.files import Folder, checked_name
from moot.server.studio.state import Body, Draft, InStudio

router = APIRouter()


class Previewing(Body):
    draft: Draft
    node: str
    task: dict[str, Any]
    edits: dict[Folder, dict[str, str]] = Field({})


class Exporting(Body):
    draft: Draft
    format: Literal["mermaid", "python"]


@router.post("/check")
def check(studio: InStudio, draft: Draft) -> dict[str, Any]:
    try:
        spec = draft.spec(studio.workspace())
    except InputError as error:
        problems = error.problems if isinstance(error, FileError) else [Problem(draft.file, 1, str(error))]
        listed = [
            {**asdict(problem), "node": problem.through or problem.node, "here": problem.file == draft.file}
            for problem in problems
        ]
        return {"problems": listed, "calls": None, "needs_gold": False}
    return {
        "problems": [],
        "calls": {"least": spec.calls[0], "most": spec.calls[1]},
        "needs_gold": spec.needs_gold,
    }


@router.post("/preview")
def preview(studio: InStudio, asked: Previewing) -> dict[str, Any]:
    edits = {
        str(folder): {checked_name(name): text for name, text in texts.items()}
        for folder, texts in asked.edits.items()
    }
    with studio.workspace().overlaid(edits) as workspace:
        spec = asked.draft.spec(workspace)
        return {"turns": loop.wait(first_messages(spec, workspace, studio.options(), asked.node, asked.task))}


@router.post("/export")
def export(studio: InStudio, asked: Exporting) -> dict[str, str]:
    return {"text": FORMATS[asked.format](asked.draft.spec(studio.workspace()))}
