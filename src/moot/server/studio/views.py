"""A run as the page shows it, whether it is under way or stored."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from moot.answers import answer_type_for
from moot.core.records import CallSpan, QuestionRecord
from moot.core.turns import Turn, whole_text
from moot.experiments.costs import Cost
from moot.server.studio.jobs import About, AskJob, ExperimentJob, Job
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
    """The store cannot know whether the process of a run that is under way still lives."""
    known: dict[str, Any] = {"answer": None, "mlflow_url": None}
    if isinstance(job, AskJob):
        known |= {
            "type": "ask",
            "graph": job.about["graph"]["name"],
            "question": job.about["task"]["question"],
        }
    if run:
        status = "unfinished" if run.status in ("running", "paused") else run.status
        known |= {
            **run.headline(),
            "id": run.id,
            "status": status,
            "started": run.started,
            "mlflow_url": _mlflow_url(run),
        }
    if job and job.status != "waiting":
        known |= {"id": job.id, "status": job.status, "started": run.started if run else job.started}
    return {"type": "experiment", "graph": "", "question": "", **known}


def _turn_views(
    turns: Sequence[Turn], spans: Sequence[CallSpan], same: Callable[[str, str], bool]
) -> list[dict[str, Any]]:
    sent = {span["turn"] for span in spans if not span["stored"]}
    answers = [turn["answer"] for turn in turns]
    groups = group(answers, same)
    numbers = {index: number for number, members in enumerate(groups) for index in members}
    return [
        {
            **turn,
            "text": whole_text(turn),
            "messages": [],
            "stored": bool(turn["calls"]) and turn["id"] not in sent,
            "group": numbers.get(index),
        }
        for index, turn in enumerate(turns)
    ]


def _cost(turns: Sequence[Turn], spans: Sequence[CallSpan], prices: Mapping[str, Price]) -> dict[str, Any]:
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
    if isinstance(job, AskJob) and not job.ended:
        return [*job.turns, *list(job.open.values())]
    return list(run.question["result"]["turns"]) if run and run.type == "ask" else []


def _about(record: QuestionRecord) -> About:
    result = record["result"]
    model = next((turn["model"] for turn in result["turns"] if turn["model"]), None)
    gold = record["suspension"]["gold"] if "suspension" in record else None
    return About(task=record["task"], graph=record["graph"], seed=result["seed"], model=model, gold=gold)


def ask_view(
    run: StoredRun | None, job: AskJob | None, cursor: int, prices: Mapping[str, Price]
) -> dict[str, Any]:
    live = job if job and not job.ended else None
    record = run.question if run and not live else None
    if record:
        result, about = record["result"], job.about if job else _about(record)
        turns, spans, visited = (
            result["turns"],
            record["call_spans"],
            [span["node"] for span in record["node_spans"]],
        )
    else:
        assert job
        result, about = None, job.about
        turns, spans, visited = list(job.turns), list(job.spans), list(job.visited)
    graph, task, asked = about["graph"], about["task"], result["interrupt"] if result else None
    ended = result if result and result["stop_reason"] not in ("running", "interrupted") else None
    answered = any(turn["type"] == "position" and not turn["error"] for turn in turns)
    same = answer_type_for(task, result["kind"] if result else task["kind"]).same
    return {
        **entry(run, job),
        **({"status": "running"} if live else {}),
        "draft": {
            "name": graph["name"].partition(":")[0],
            "text": graph["source"],
            "params": graph["params"],
        },
        "task": {**task, "gold": about["gold"]},
        "seed": about["seed"],
        "model": about["model"],
        "prompts": graph["prompts"],
        "visited": list(dict.fromkeys(visited)),
        "node": live.node if live else asked["node"] if asked else None,
        "turns": _turn_views(turns, spans, same)[cursor if live else 0 :],
        "cursor": len(turns),
        "open": _turn_views(list(live.open.values()), [], same) if live else [],
        "cost": _cost(turns, spans, prices),
        "interrupt": asked,
        "result": {**ended, "turns": []}
        if ended and answered and ended["stop_reason"] != "cancelled"
        else None,
        "error": (job and job.error)
        or ("\n".join(ended["warnings"]) if ended and not answered else None)
        or None,
    }


def experiment_view(run: StoredRun | None, job: ExperimentJob | None) -> dict[str, Any]:
    progress, spent = None, run.experiment["spent"] if run else Cost({}).spent()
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
        spent = now.spent.spent()
    return {
        **entry(run, job),
        "progress": progress,
        "cost": {**spent, "spent_calls": spent["calls"], "spent_tokens": spent["tokens"]},
        "has_report": bool(run and "summary" in run.record),
        "error": job.error if job else None,
    }
