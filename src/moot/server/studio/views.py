"""A run as the page shows it, whether it is under way or stored."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from moot.answers import Kind, equivalent
from moot.core.state import Turn
from moot.experiments.costs import Cost
from moot.server.studio.jobs import AskJob, ExperimentJob, Job
from moot.store import StoredRun
from moot.voting import group
from moot.workspace.settings import Price

LOCAL_MLFLOW = "http://127.0.0.1:5000"


def _mlflow_url(run: StoredRun) -> str | None:
    server = os.environ.get("MLFLOW_TRACKING_URI", "")
    scheme, _, address = server.partition("://")
    # A login in the address is a key, and the page is shown none.
    base = (
        f"{scheme}://{address.rpartition('@')[2].rstrip('/')}"
        if scheme in ("http", "https")
        else LOCAL_MLFLOW
    )
    return f"{base}/#/experiments/{run.mlflow_run}" if run.mlflow_run else None


def entry(run: StoredRun | None, job: Job | None) -> dict[str, Any]:
    """The store knows a question only once it has ended, and never knows whether its process still lives."""
    known: dict[str, Any] = {"answer": None, "mlflow_url": None}
    if isinstance(job, AskJob):
        known |= {
            "type": "ask",
            "graph": job.about["graph"]["name"],
            "question": job.about["task"]["question"],
        }
    if run:
        status = "unfinished" if run.status == "running" else run.status
        known |= {
            **run.headline(),
            "id": run.id,
            "status": status,
            "started": run.started,
            "mlflow_url": _mlflow_url(run),
        }
    if job:
        known |= {"id": job.id, "status": job.status, "started": job.started}
    return {"type": "experiment", "graph": "", "question": "", **known}


def _turn_views(
    turns: Sequence[Turn], spans: Sequence[Mapping[str, Any]], kind: Kind
) -> list[dict[str, Any]]:
    sent = {span["turn"] for span in spans if not span["stored"]}
    answers = [turn["answer"] for turn in turns]
    groups = sorted(
        group(answers, lambda a, b: kind not in ("auto", "text") and equivalent(a, b, kind)), key=min
    )
    numbers = {index: number for number, members in enumerate(groups) for index in members}
    return [
        {
            **turn,
            "messages": [],
            "stored": bool(turn["calls"]) and turn["id"] not in sent,
            "group": numbers.get(index),
        }
        for index, turn in enumerate(turns)
    ]


def _cost(
    turns: Sequence[Turn], spans: Sequence[Mapping[str, Any]], prices: Mapping[str, Price]
) -> dict[str, Any]:
    charged, spent = Cost(prices), Cost(prices)
    charged.add_question(turns)
    spent.add_sent(turns, spans)
    money = spent.money if prices else None
    return {
        "calls": charged.calls,
        "tokens": charged.tokens,
        "spent_calls": spent.calls,
        "spent_tokens": spent.tokens,
        "money": money,
    }


def turns_of(run: StoredRun | None, job: Job | None) -> list[Turn]:
    if run and run.type == "ask":
        return list(run.record["result"]["turns"])
    return [*job.turns, *list(job.open.values())] if isinstance(job, AskJob) else []


def ask_view(
    run: StoredRun | None, job: AskJob | None, cursor: int, prices: Mapping[str, Price]
) -> dict[str, Any]:
    live = job if job and not job.ended else None
    record = run.record if run and not live else job.about if job else {}
    result: Any = record.get("result")
    graph = record["graph"]
    turns = result["turns"] if result else list(job.turns) if job else []
    spans = record["call_spans"] if result else list(job.session.call_spans) if job and job.session else []
    nodes = record["node_spans"] if result else list(job.session.node_spans) if job and job.session else []
    kind = result["kind"] if result else record["task"]["kind"]
    answered = result and any(turn["type"] == "position" and not turn["error"] for turn in turns)
    return {
        **entry(run, job),
        **({"status": live.status} if live else {}),
        "draft": {
            "name": graph["name"].partition(":")[0],
            "text": graph["source"],
            "params": graph["params"],
        },
        "task": {**record["task"], "gold": job.about["gold"] if job else None},
        "seed": result["seed"] if result else record["seed"],
        "model": job.about["model"]
        if job
        else next((turn["model"] for turn in turns if turn["model"]), None),
        "prompts": graph["prompts"],
        "visited": list(dict.fromkeys(span["node"] for span in nodes)),
        "node": live.node if live else None,
        "turns": _turn_views(turns, spans, kind)[cursor if live else 0 :],
        "cursor": len(turns),
        "open": _turn_views(list(live.open.values()), [], "auto") if live else [],
        "cost": _cost(turns, spans, prices),
        "interrupt": live.interrupt if live else None,
        "result": {**result, "turns": []} if answered and result["stop_reason"] != "cancelled" else None,
        "error": (job and job.error)
        or ("\n".join(result["warnings"]) if result and not answered else None)
        or None,
    }


def experiment_view(run: StoredRun | None, job: ExperimentJob | None) -> dict[str, Any]:
    progress, spent = None, run.record["spent"] if run else {"calls": 0, "tokens": 0, "money": None}
    if job and not job.ended:
        now = job.experiment.progress
        accuracy = now.score / now.scored if now.scored else None
        progress = {
            "phase": now.phase,
            "done": now.done,
            "total": now.total,
            "accuracy": accuracy,
            "seconds_left": now.seconds_left,
        }
        spent = {
            "calls": now.spent.calls,
            "tokens": now.spent.tokens,
            "money": now.spent.money if now.spent.prices else None,
        }
    return {
        **entry(run, job),
        "progress": progress,
        "cost": {**spent, "spent_calls": spent["calls"], "spent_tokens": spent["tokens"]},
        "has_report": bool(run and "summary" in run.record),
        "error": job.error if job else None,
    }
