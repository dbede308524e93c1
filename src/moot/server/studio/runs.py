"""Asking a question, following it, and looking back at any run."""

import secrets
from typing import Any

from fastapi import APIRouter

from moot.core.transcript import Transcript
from moot.engine import Pipeline
from moot.engine.services import Services
from moot.errors import InputError
from moot.nodes.kinds.human import read_reply
from moot.server.guard import Refusal
from moot.server.studio.jobs import AskJob, ExperimentJob, Job
from moot.server.studio.state import Body, Draft, InStudio, Studio
from moot.server.studio.views import ask_view, entry, experiment_view, turns_of
from moot.spec.tasks import make_task
from moot.store import StoredRun

router = APIRouter()

NEWEST_RUNS = 200


class Asking(Body):
    draft: Draft
    task: dict[str, Any]
    model: str | None = None
    seed: int | None = None


def find(studio: Studio, run_id: str) -> tuple[StoredRun | None, Job | None]:
    job = studio.jobs.get(run_id)
    run = next((run for run in studio.store.runs(1, run_id) if run.id == run_id), None)
    if run is None and job is None:
        raise Refusal(404, "There is no such run. It may belong to another workspace.")
    return run, job


@router.post("/runs")
def ask(studio: InStudio, asked: Asking) -> dict[str, str]:
    workspace, gold = studio.workspace(), asked.task.pop("gold", None) or None
    spec = asked.draft.spec(workspace)
    task = make_task(asked.task, spec.kind)
    seed = next(
        seed for seed in (asked.seed, studio.options().seed, secrets.randbits(31)) if seed is not None
    )
    pipeline = Pipeline(spec, Services(workspace, studio.options(model=asked.model or None, seed=seed)))
    about = {"task": task, "graph": spec.record(), "seed": seed, "model": asked.model, "gold": gold}
    return studio.start(AskJob(pipeline, {**task, "gold": gold}, about))


@router.get("/runs")
def runs(studio: InStudio) -> dict[str, Any]:
    stored, jobs = {run.id: run for run in studio.store.runs(NEWEST_RUNS)}, dict(studio.jobs)
    entries = [entry(stored.get(run_id), jobs.get(run_id)) for run_id in {*stored, *jobs}]
    return {"runs": sorted(entries, key=lambda row: -row["started"])}


@router.get("/runs/{run_id}")
def view(studio: InStudio, run_id: str, cursor: int = 0) -> dict[str, Any]:
    job = studio.jobs.get(run_id)
    had_ended = job is None or job.ended
    run, job = find(studio, run_id)
    if job and job.ended != had_ended:
        run, job = find(studio, run_id)  # it was stored between the two looks
    if isinstance(job, AskJob) or (run and run.type == "ask"):
        return ask_view(
            run, job if isinstance(job, AskJob) else None, cursor, studio.workspace().settings.prices
        )
    return experiment_view(run, job if isinstance(job, ExperimentJob) else None)


@router.get("/runs/{run_id}/shown")
def shown(studio: InStudio, run_id: str, turn: str) -> dict[str, Any]:
    transcript = Transcript(turns_of(*find(studio, run_id)))
    if not any(other["id"] == turn for other in transcript.turns):
        raise Refusal(404, "That run has no such turn.")
    return {
        "messages": transcript.conversation(transcript[turn])[:-1] if transcript[turn]["messages"] else []
    }


@router.post("/runs/{run_id}/stop")
def stop(studio: InStudio, run_id: str) -> dict[str, Any]:
    if job := find(studio, run_id)[1]:
        job.stop()
    return {}


@router.post("/runs/{run_id}/reply")
def reply(studio: InStudio, run_id: str, given: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(job := find(studio, run_id)[1], AskJob):
        raise InputError("This run is not waiting for a reply.")
    job.reply(read_reply(given))
    return {}
