"""Uploading questions, running an experiment and reading its report."""

import hashlib
import re
from pathlib import Path
from typing import Any, Literal

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, HTMLResponse
from pydantic import Field

from moot.core import loop
from moot.errors import InputError
from moot.experiments.data import SOURCES, DataSpec, read_data
from moot.experiments.experiment import Experiment
from moot.experiments.file import ExperimentFile
from moot.experiments.plan import Plan, base_of, make_plan
from moot.experiments.run.estimate import estimate
from moot.server.guard import Refusal
from moot.server.studio.files import inside, write
from moot.server.studio.jobs import ExperimentJob
from moot.server.studio.library import UPLOADS
from moot.server.studio.runs import find
from moot.server.studio.state import Body, InStudio, Studio
from moot.store.places import report_folder
from moot.workspace import Document, Workspace
from moot.workspace.folders import typed_path
from moot.workspace.validation import validated

router = APIRouter()

_TABLE = re.compile(r"(.+?)((?:\.(?:csv|tsv|xlsx|json|jsonl|parquet))(?:\.gz)?)", re.IGNORECASE)


class Comparison(Body):
    data: str | None = None
    experiment: str | None = None
    graphs: list[str] = Field([])
    limit: int | None = None
    model: str | None = None
    baseline: bool = True
    max_samples: int | None = None


def _keep_upload(workspace: Workspace, name: str, content: bytes) -> dict[str, Any]:
    if not (match := _TABLE.fullmatch(name[-120:])):
        raise InputError("Upload a .csv, .tsv, .xlsx, .json, .jsonl or .parquet file.")
    # A file's name is limited in bytes, of which a letter can take four.
    stem = re.sub(r"[^\w-]+", "-", match[1]).encode()[:200].decode(errors="ignore").strip("-") or "questions"
    suffix = match[2].lower()
    path = workspace.root / UPLOADS / f"{stem}{suffix}"
    if stem in SOURCES or (inside(workspace, "experiments", path).exists() and path.read_bytes() != content):
        path = path.with_name(f"{stem}-{hashlib.sha256(content).hexdigest()[:6]}{suffix}")
    is_new = not path.exists()
    write(inside(workspace, "experiments", path), content)
    try:
        dataset = read_data(DataSpec(source=str(path)), workspace.root, workspace.home)
    except InputError:
        if is_new:
            path.unlink()
        raise
    return {
        "name": f"{UPLOADS}/{path.name}",
        "questions": len(dataset.items),
        "labelled": sum(item.labelled for item in dataset.items),
        "kind": dataset.kind,
        "sample": [{"question": item.question[:500], "gold": item.gold} for item in dataset.items[:3]],
    }


@router.post("/uploads")
async def upload(studio: InStudio, name: str, request: Request) -> dict[str, Any]:
    return await run_in_threadpool(_keep_upload, studio.workspace(), name, await request.body())


def _plan(workspace: Workspace, asked: Comparison, model: str | None) -> Plan:
    path = workspace.find("experiments", asked.experiment) if asked.experiment else None
    fields = dict(Document.read(path).validate(ExperimentFile)) if path else {}
    changes = {
        "data": asked.data,
        "graphs": asked.graphs,
        "limit": asked.limit,
        "max_samples": asked.max_samples,
    }
    fields |= {key: value for key, value in changes.items() if value not in (None, [])}
    fields |= ({} if asked.baseline else {"baseline": False}) | ({"models": []} if asked.model else {})
    file = validated(ExperimentFile, fields)
    base = base_of(path, file.data, workspace) if path and not asked.data else workspace.root
    # The page may come from another machine, so it reads nothing outside the workspace.
    for entry in file.graphs:
        workspace.find("graphs", entry.graph.partition(":")[0])
    for source in (spec.file or spec.source for spec in file.data):
        if source not in SOURCES and not typed_path(source, base).resolve().is_relative_to(workspace.root):
            raise Refusal(403, f"{source} is outside the workspace. Upload it, or use `moot run`.")
    return make_plan(asked.experiment or Path(asked.data or "").stem, file, workspace, base, model)


@router.post("/estimate")
def estimated(studio: InStudio, asked: Comparison) -> Any:
    workspace, options = studio.workspace(), studio.options(model=asked.model or None)
    return loop.wait(estimate(_plan(workspace, asked, options.model), workspace, options))


@router.post("/experiments")
def compare(studio: InStudio, asked: Comparison) -> dict[str, str]:
    studio.check_room()
    workspace, options = studio.workspace(), studio.options(model=asked.model or None)
    return studio.start(ExperimentJob(Experiment(_plan(workspace, asked, options.model), workspace, options)))


def _report_file(studio: Studio, run_id: str, name: str) -> Path:
    find(studio, run_id)
    if not (path := report_folder(studio.store.home, run_id) / name).exists():
        raise Refusal(
            404, f"This run has no report yet. `moot report {run_id}` writes one from what is stored."
        )
    return path


@router.get("/runs/{run_id}/report")
def report(studio: InStudio, run_id: str, theme: Literal["light", "dark"] = "light") -> HTMLResponse:
    page = _report_file(studio, run_id, "report.html").read_text(encoding="utf-8")
    headers = {"Content-Security-Policy": "script-src 'none'; frame-ancestors 'self'"}
    return HTMLResponse(page.replace("<html", f'<html data-theme="{theme}"', 1), headers=headers)


@router.get("/runs/{run_id}/answers.csv")
def answers(studio: InStudio, run_id: str) -> FileResponse:
    return FileResponse(_report_file(studio, run_id, "answers.csv"), filename=f"answers-{run_id}.csv")
