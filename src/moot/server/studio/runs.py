"""Asking a question, following it, and looking back at any run."""

import secrets
from dataclasses import replace
from typing import Any

from fastapi import APIRouter

from moot.core import loop
from moot.core.transcript import Transcript
from moot.engine import Pipeline
from moot.engine.resuming import claimed, options_of, waiting_run
from moot.engine.run_context import new_seed
from moot.engine.services import Services
from moot.nodes.kinds.human import read_reply
from moot.server.guard import Refusal
from moot.server.studio.jobs import About, AskJob, ExperimentJob, Job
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
    run = studio.store.find_run(run_id)
    if run is None and job is None:
        raise Refusal(404, "There is no such run. It may belong to another workspace.")
    return run, job


@router.post("/runs")
def ask(studio: InStudio, asked: Asking) -> dict[str, str]:
    workspace, gold = studio.workspace(), asked.task.pop("gold", None) or None
    spec = asked.draft.spec(workspace)
    task = make_task(asked.task, spec.kind)
    seed, run_id = new_seed(asked.seed, studio.options().seed), secrets.token_hex(6)
    pipeline = Pipeline(spec, Services(workspace, studio.options(model=asked.model or None, seed=seed)))
    about = About(task=task, graph=spec.record(), seed=seed, model=asked.model, gold=gold)
    studio.check_room()
    return studio.start(
        AskJob(
            run_id,
            lambda on_event: pipeline.ainvoke({**task, "gold": gold}, on_event=on_event, run_id=run_id),
            about,
        )
    )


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
    run, job = find(studio, run_id)
    if job and not job.ended:
        job.stop()
    elif run and run.status == "waiting" and studio.store.claim(run_id):
        record = run.question
        record["result"] |= {"stop_reason": "cancelled", "interrupt": None}
        del record["suspension"]
        studio.store.put_run(replace(run, status="cancelled"))
    return {}


@router.post("/runs/{run_id}/reply")
def reply(studio: InStudio, run_id: str, given: dict[str, Any]) -> dict[str, Any]:
    find(studio, run_id)
    studio.check_room()
    run = loop.wait(waiting_run(studio.store, run_id))
    record, suspension = run.question, run.question["suspension"]
    options = options_of(run, defaults=studio.options())
    rest = loop.wait(claimed(run, read_reply(given), Services(studio.workspace(), options)))
    about = About(
        task=record["task"],
        graph=record["graph"],
        seed=record["result"]["seed"],
        model=suspension["run_model"] or suspension["model"],
        gold=suspension["gold"],
    )
    studio.start(AskJob(run_id, rest.ainvoke, about, record))
    return {}
